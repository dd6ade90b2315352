"""What stands in a probability: relations between random variables, or events under any name."""

from collections.abc import Callable
from dataclasses import replace

from verify.documents.formulas.drafts import DISTRIBUTIONS, DRAWN, EVENT, RANDOM, Draft
from verify.documents.formulas.grouping import EXPECTATION, INDICATOR, PROBABILITY, is_capital
from verify.documents.formulas.masses import variable_of
from verify.documents.formulas.trees import (
    RELATIONS,
    UNKNOWN,
    Is,
    Node,
    Row,
    free_letters,
    group,
    has_sign,
    joined,
    letter,
    letters,
    nodes,
    show,
    sign,
    split,
    unknown,
    unwrapped,
)
from verify.language.errors import InputError

# The sign for events, the sign in logic, and any other spelling.
_CONNECTIVES = ((r"\cup", r"\lor"), (r"\cap", r"\land", ","))
_COMPARISONS = {"=", "<", ">", r"\le", r"\ge", r"\ne"}
_COMPLEMENT = (letter("c"),)


def find_events(draft: Draft) -> None:
    """If every probability is of comparisons that can be evaluated, they stay so. If not, all of them become events."""
    if has_sign(nodes(draft.sides), (r"\cup", r"\cap")) and all(map(_is_of_sets, nodes(draft.sides))):
        draft.rows[:2] = [_combined(row, lambda atom: _event(atom, draft), as_events=True) for row in draft.rows[:2]]
    bound = {name: node for node in draft.nodes() for name in node.bound}
    atoms: list[Row] = []

    def note(atom: Row) -> Row:
        atoms.append(atom)
        return atom

    for node in nodes(draft.sides):
        if node.text == PROBABILITY:
            for part in split(node.argument, ["|"]):
                _combined(part, note, as_events=False)
    as_events = not all(_is_comparison(atom, draft, bound) for atom in atoms)

    tabled = "P" in draft.sorts

    def comparison(atom: Row) -> Row:
        if not _is_comparison(atom, draft, bound):
            raise InputError("a hypothesis is about particular values of a variable that has no named law.")
        return atom

    def change(node: Node) -> list[Node] | None:
        parts = split(node.argument, ["|"])
        if node.text == EXPECTATION and len(parts) == 2:
            known = all(_is_condition(part, draft, bound) for part in split(unwrapped(parts[1]), [","]))
            return None if known else [unknown(node)]
        if node.text == INDICATOR and not has_sign(nodes((*node.sub, *node.argument)), _COMPARISONS):
            return [unknown(node)]
        if node.text == UNKNOWN:
            return [node]
        if not node.call or not (node.text == PROBABILITY or (as_events and node.name == "P" and not tabled)):
            return None
        if not as_events:
            return [node.calling(joined((_combined(part, comparison, as_events) for part in parts), "|"))]
        if len(parts) > 2 or {x.name for x in free_letters(node.argument, subscripts=True)} & bound.keys():
            return [unknown(node)]
        draft.sorts.setdefault("P", DISTRIBUTIONS[0])
        events = (_combined(part, lambda atom: _event(atom, draft), as_events) for part in parts)
        return [letter("P").calling(joined(events, "|"))]

    draft.rewrite(change)
    for node in letters(draft.sides):
        if node.call and draft.sorts.get(node.name) in DISTRIBUTIONS:
            draft.sorts |= {
                x.name: EVENT for x in letters(node.argument) if is_capital(x) and x.name not in draft.sorts
            }


def _is_of_sets(node: Node) -> bool:
    signs = ("(", "[", "{", "c", r"\cup", r"\cap", r"\setminus", r"\emptyset", r"\bar")
    return node.text in signs or (is_capital(node) and not node.call)


def _combined(row: Row, atom: Callable[[Row], Row], as_events: bool) -> Row:
    """A union, intersection or complement of atoms, in the signs of events or in those of logic."""
    if len(row) == 1 and row[0].text == r"\{" and not has_sign(row[0].body, RELATIONS):
        return atom(row)
    row = unwrapped(row)
    for spellings in _CONNECTIVES:
        parts = split(row, spellings)
        listed = has_sign(row, [","]) and has_sign(row, RELATIONS) and not all(has_sign(p, RELATIONS) for p in parts)
        if len(parts) > 1 and all(parts) and not listed and not has_sign(row, [":"]):
            return (group(joined((_combined(p, atom, as_events) for p in parts), spellings[not as_events])),)
    if len(row) > 1 and all(is_capital(node) and not node.call for node in row):
        return _combined(joined([(node,) for node in row], r"\cap"), atom, as_events)
    if len(parts := split(row, [r"\setminus"])) == 2 and as_events:
        return (group(joined((_combined(part, atom, as_events) for part in parts), r"\setminus")),)
    if (opposite := _opposite(row)) is not None:
        inner = _combined(opposite, atom, as_events)
        return (replace(group(inner), sup=_COMPLEMENT),) if as_events else (sign(r"\neg"), group(inner))
    return atom(row)


def _opposite(row: Row) -> Row | None:
    if row[:1] == (sign(r"\neg"),):
        return row[1:]
    if len(row) != 1:
        return None
    node = row[0]
    if [part.text for part in node.sup] in (["c"], ["C"]):
        return (replace(node, sup=()),)
    if node.text.startswith(r"\bar{") and is_capital(node):
        return (replace(node, text=node.text[5:-1]),)
    return node.body if node.text == r"\bar" else None


def _event(atom: Row, draft: Draft) -> Row:
    named = len(atom) == 1 and atom[0].is_plain and is_capital(atom[0]) and atom[0].text not in ("P", "S", r"\Omega")
    named = named and not atom[0].marks and draft.sorts.get(atom[0].name, EVENT) == EVENT
    event = atom[0] if named else draft.name_for(show(atom))
    draft.sorts[event.name] = EVENT
    if show(atom) == r"\Omega":
        return (group([event, sign(r"\cup"), replace(event, sup=_COMPLEMENT)]),)
    return (event,)


def _is_comparison(atom: Row, draft: Draft, bound: dict[str, Node]) -> bool:
    """A variable with no named law has no particular values, so it can only equal an outcome of its own."""
    signs = {node.text for node in atom if node.kind is Is.SIGN} & RELATIONS
    sorts = {draft.sorts.get(x.name) for x in letters(atom)} & {RANDOM, DRAWN}
    if not signs or not sorts or any(node.kind is Is.WORDS for node in nodes(atom)):
        return False
    if sorts == {DRAWN} or not signs & {"=", r"\ne"}:
        return signs <= _COMPARISONS or (signs == {r"\in"} and has_sign(atom[-1].body if atom[-1].args else (), [","]))
    if len(atom) != 3 or atom[1].text != "=" or not atom[2].is_plain or variable_of(atom[2]) != atom[0]:
        return False
    if binder := bound.get(atom[2].name):
        return binder.text == r"\sum" and not has_sign(binder.sub, RELATIONS)
    if len(atom[0].text) == 1:
        draft.givens.append(rf"{atom[2].name} \in \mathcal{{{atom[0].text}}}{atom[0].name[1:]}")
    return len(atom[0].text) == 1


def _is_condition(part: Row, draft: Draft, bound: dict[str, Node]) -> bool:
    variable = len(part) == 1 and part[0].is_plain and draft.sorts.get(part[0].name) == RANDOM
    return variable or _is_comparison(part, draft, bound)
