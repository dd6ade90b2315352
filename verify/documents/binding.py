"""A claim under a brace inside a sum or an integral is about the running variable, not an outer one of that name."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.documents.context import Knowledge, is_declaration
from verify.documents.displays import BRACE_MARK, Chain
from verify.documents.facts import Fact, Reach, Role
from verify.documents.formulas.grouping import Grouper
from verify.documents.formulas.symbols import parameters_of, stem_of, stems_in, tree_of
from verify.documents.formulas.trees import (
    AT,
    RELATIONS,
    Node,
    Row,
    bound_by,
    free_letters,
    has_sign,
    letters,
    nodes,
    rewritten,
    show,
    split,
)
from verify.documents.located import Place
from verify.language.errors import InputError


def binders_around(chain: Chain) -> list[Node]:
    """The sums, integrals, extrema and means that enclose the chain's brace, outermost first."""
    with suppress(InputError, RecursionError):
        binders = [node for node in nodes(Grouper()(tree_of(chain.surroundings))) if bound_by(node)]
        return [node for node in binders if any(x.name == BRACE_MARK for x in letters([node]))]
    return []


def inside(binder: Node, knowledge: Knowledge, place: Place) -> Knowledge:
    """What is known under a binder: its range, and all that was known but for what was said of its variable."""
    names = bound_by(binder)
    stems = frozenset(map(stem_of, names))
    known = (*knowledge.in_force, *knowledge.spare)
    pinned = any(fact.role is Role.DEFINITION and set(fact.subjects) & set(names) for fact in known)
    outer = [fact for fact in known if _is_about(fact, names, pinned)]
    ranges = [
        Fact(role, text, names, stems | (stems_in(text) if role is Role.HYPOTHESIS else stems), place, Reach.SENTENCE)
        for role, text in _range(binder)
    ]
    # A binder with no range may leave it to the text: such a fact can excuse a step, but not prove it.
    shadowed = [] if ranges else [replace(fact, shadowed=True) for fact in outer if not fact.exact]
    if binder.text == r"\lim":
        ranges = [Fact(Role.TIE, show(binder.sub), names, stems, place, Reach.SENTENCE, restricts=True)]
    return Knowledge(
        (*(fact for fact in knowledge.in_force if fact not in outer), *ranges),
        (*(fact for fact in knowledge.spare if fact not in outer), *shadowed),
        knowledge.ended,
    )


def _is_about(fact: Fact, names: tuple[str, ...], pinned: bool) -> bool:
    """f(x) > 0 is said of every x, unless the text has given x a value. A shape holds for any x."""
    if is_declaration(fact):
        return fact.text == "integer" and bool(set(fact.subjects) & set(names))
    if fact.role is not Role.HYPOTHESIS:
        return bool(set(fact.subjects) & set(names))
    row = tree_of(fact.text)
    if not pinned:
        row = rewritten(row, lambda node: [replace(node, call=None)] if parameters_of(node) else None)
    return any(x.name in names for x in free_letters(row, subscripts=pinned))


def _range(binder: Node) -> Iterator[tuple[Role, str]]:
    """The sort and the hypotheses that the binder's limits give its variables."""
    if binder.text == r"\int":
        yield from _between(binder.sub, binder.bound[0], binder.sup, "<") if binder.sup else ()
        return
    if binder.text in (r"\lim", AT) or not binder.bound or not has_sign(binder.sub, RELATIONS):
        return
    counts = binder.text in (r"\sum", r"\prod") or set(binder.bound) <= set("ijk")
    if counts and not has_sign(binder.sub, [r"\in"]) and not any(node.call for node in binder.sub):
        yield Role.SORT, "integer"
    indices, *start = split(binder.sub, ["="])
    if start and all(node.name in (*binder.bound, ",") for node in indices):  # i, j = 1, and perhaps i ≠ j after it
        low, *conditions = split(binder.sub[len(indices) + 1 :], [","])
        for name in binder.bound:
            yield from _between(low, name, binder.sup, r"\le")
        yield from ((Role.HYPOTHESIS, show(condition)) for condition in conditions)
    else:
        yield Role.HYPOTHESIS, show(split(binder.sub, [":"])[-1])


def _between(low: Row, name: str, high: Row, sign: str) -> Iterator[tuple[Role, str]]:
    ends = [end for end in (show(low), name, show(high)) if end and r"\infty" not in end]
    if len(ends) > 1:
        yield Role.HYPOTHESIS, f" {sign} ".join(ends)
