"""A claim under a brace inside a sum or an integral is about the running variable, not an outer one of that name."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from verify.documents.context import Knowledge
from verify.documents.displays import BRACE_MARK, Chain
from verify.documents.facts import Fact, Reach, Role
from verify.documents.located import Place
from verify.notation.letters import stem_of
from verify.notation.mentions import bound_by, parameters_of, stems_in, text_of
from verify.notation.parser import RELATION_SIGNS
from verify.notation.surface import Node, Row, has_sign, names, split, surface_of


class Binder(NamedTuple):
    sign: str
    names: tuple[str, ...]
    range: tuple[tuple[Role, str], ...]  # the sort and the hypotheses that its limits give its variables

    @property
    def stems(self) -> frozenset[str]:
        return frozenset().union(*(stems_in(text) for role, text in self.range if role is Role.HYPOTHESIS))


def binders_around(chain: Chain) -> list[Binder]:
    """The sums, integrals, extrema and means that enclose the chain's brace, outermost first."""
    return list(_around(surface_of(chain.surroundings), chain.surroundings))


def _around(row: Row, source: str) -> Iterator[Binder]:
    at = next((i for i, node in enumerate(row) if any(x.name == BRACE_MARK for x in names([node]))), None)
    if at is None:
        return
    for i, node in enumerate(row[: at + 1]):
        later = zip(row[i:], row[i + 1 :], strict=False)
        differentials = [x for d, x in later if d.text == r"\dd"] if node.text == r"\int" else []
        if bound := tuple(x.name for x in differentials[:1] or bound_by(node)):
            yield Binder(node.text, bound, tuple(_range(node, bound, source)))
    for inner in (*row[at].args, row[at].argument, row[at].sup):
        yield from _around(inner, source)


def _range(binder: Node, bound: tuple[str, ...], source: str) -> Iterator[tuple[Role, str]]:
    high = text_of(binder.sup, source)
    if binder.text == r"\int":
        yield from _between(text_of(binder.sub, source), bound[0], high, "<") if high else ()
        return
    if binder.text == r"\lim" or not has_sign(binder.sub, RELATION_SIGNS) or has_sign(binder.sub, [r"\sim"]):
        return
    if (binder.text in (r"\sum", r"\prod") or set(bound) <= set("ijk")) and not has_sign(binder.sub, [r"\in"]):
        yield Role.SORT, "integer"
    indices, *start = split(binder.sub, ["="])
    if start and all(node.text in (*bound, ",") for node in indices):  # i, j = 1, and perhaps i ≠ j after it
        low, *conditions = (text_of(part, source) for part in split(binder.sub[len(indices) + 1 :], [","]))
        for name in bound:
            yield from _between(low, name, high, r"\le")
        yield from ((Role.HYPOTHESIS, condition) for condition in conditions)
    else:
        yield Role.HYPOTHESIS, text_of(split(binder.sub, [":"])[-1], source)


def _between(low: str, name: str, high: str, sign: str) -> Iterator[tuple[Role, str]]:
    ends = [end for end in (low, name, high) if end and r"\infty" not in end]
    if len(ends) > 1:
        yield Role.HYPOTHESIS, f" {sign} ".join(ends)


def inside(binder: Binder, knowledge: Knowledge, place: Place) -> Knowledge:
    """What is known under a binder: its range, and all that was known but for what was said of its variable."""
    stems = frozenset(map(stem_of, binder.names))
    known = (*knowledge.in_force, *knowledge.spare)
    pinned = any(fact.role is Role.DEFINITION and set(fact.subjects) & set(binder.names) for fact in known)
    outer = [fact for fact in known if _is_about(fact, binder.names, pinned)]
    ranges = [
        Fact(role, text, binder.names, stems | binder.stems, place, Reach.SENTENCE) for role, text in binder.range
    ]
    # A binder with no range may leave it to the text: such a fact can excuse a step, but not prove it.
    shadowed = [] if ranges else [replace(fact, shadowed=True) for fact in outer if not fact.exact]
    if binder.sign == r"\lim":
        ranges = [Fact(Role.TIE, "in the limit", binder.names, stems, place, Reach.SENTENCE, restricts=True)]
    return Knowledge(
        (*(fact for fact in knowledge.in_force if fact not in outer), *ranges),
        (*(fact for fact in knowledge.spare if fact not in outer), *shadowed),
        knowledge.ended,
    )


def _is_about(fact: Fact, bound: tuple[str, ...], pinned: bool) -> bool:
    """f(x) > 0 is said of every x, unless the text has given x a value. A shape holds for any x."""
    if fact.is_declaration:
        return fact.text == "integer" and bool(set(fact.subjects) & set(bound))
    if fact.role is not Role.HYPOTHESIS:
        return bool(set(fact.subjects) & set(bound))
    mentioned = names(surface_of(fact.text), subscripts=pinned)
    general = [] if pinned else [x for call in mentioned for x in parameters_of(call)]
    return any(x.name in bound and x not in general for x in mentioned)
