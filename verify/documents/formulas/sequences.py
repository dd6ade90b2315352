"""Families such as X_1, …, X_n, written out at a small length so that each member is a symbol of its own."""

import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from verify.documents.formulas.drafts import ARRAYS, DISTRIBUTIONS, Draft
from verify.documents.formulas.grouping import is_capital
from verify.documents.formulas.indices import value_of
from verify.documents.formulas.trees import (
    DOTS,
    LIST,
    RELATIONS,
    SEPARATORS,
    Is,
    Node,
    Row,
    free_letters,
    fresh_index,
    group,
    has_sign,
    joined,
    letter,
    letters,
    nodes,
    number,
    rewritten,
    show,
    sign,
    split,
    substituted,
    unwrapped,
    within_limits,
)

LENGTH = 3
MOST_TERMS = 12
JOINERS = {r"\sum": "+", r"\prod": r"\cdot", r"\bigcup": r"\cup", r"\bigcap": r"\cap", LIST: ","}

_INDICES = tuple("ijk")
_LENGTHS = tuple("nNmKdT")
_COMPARISONS = {"<": operator.lt, r"\le": operator.le, ">": operator.gt, r"\ge": operator.ge, r"\ne": operator.ne}
_INDEXED = (*JOINERS, r"\max", r"\min")


def with_blocks_listed(row: Row) -> Row:
    """Inside an entropy, X^n is X_1, …, X_n and X_a^b is X_a, …, X_b. Dots between two variables make a list."""

    def with_commas(argument: Row) -> Row:
        found: list[Node] = []
        for node in argument:
            touching = found and DOTS in (node.text, found[-1].text) and Is.LETTER in (node.kind, found[-1].kind)
            found += [sign(","), node] if touching else [node]
        return tuple(found)

    def listed(node: Node) -> list[Node] | None:
        if not (is_capital(node) and letters(node.sup)):
            return None
        index = fresh_index(row)
        low = (letter(index), sign("="), *(node.sub or (number(1),)))
        return [Node(Is.BINDER, LIST, ((letter(node.text, (letter(index),)),),), sub=low, sup=node.sup, bound=(index,))]

    def entropy(node: Node) -> list[Node] | None:
        if node.text not in ("H", "I") or not node.call:
            return None
        return [node.calling(rewritten(with_commas(node.argument), listed))]

    return rewritten(row, entropy)


def write_out(draft: Draft, everything: bool) -> None:
    """Fix the lengths that the step's families have. With `everything`, a sum over a set gets three terms too."""
    draft.rows = [_with_own_indices(row, _free_indices(row)) for row in draft.rows]
    binders = [node for node in nodes(draft.sides) if _runs_over_family(node, draft)]
    if everything:
        draft.rewrite(lambda node: _over_three_elements(node, draft))
    if not binders:
        return
    free = {node.name for node in free_letters(draft.sides, subscripts=True)}
    limits = [node.name for binder in binders for node in letters((*binder.sup, *binder.sub))]
    lengths = [name for name in dict.fromkeys(limits) if name in free]
    if any(not binder.sup for binder in binders) and not set(lengths) & set(_LENGTHS):
        lengths += [name for name in _LENGTHS if name in free][:1]
        draft.guesses += ["the sum does not say how many terms it has"] * (len(free & set(_LENGTHS)) > 1)
    lengths.sort(key=lambda name: _LENGTHS.index(name) if name in _LENGTHS else len(_LENGTHS))
    values = dict(zip([name for name in _INDICES if name in _free_indices(draft.sides)], (2, 1, 3), strict=False))
    values |= {name: LENGTH if position == 0 else 2 for position, name in enumerate(lengths)}
    rows = {name: (number(value),) for name, value in values.items()}
    sizes = {name: row for name, row in rows.items() if name not in _INDICES}
    hypotheses = []
    for row in draft.rows[2:]:
        if {node.name for node in free_letters(row)} - sizes.keys():
            hypotheses.append(substituted(row, sizes))
        elif _holds(substituted(row, sizes)) is False:
            draft.guesses.append(f"{show(row)} rules out the length at which it was written out")
    sides = [substituted(row, rows) for row in draft.rows[:2]]
    draft.rows = [within_limits(expanded(row, draft)) for row in (*sides, *hypotheses)]
    unsized = any(not binder.sup for binder in binders) and not lengths
    draft.instance += [f"{name} = {value}" for name, value in values.items()] + ["three terms"] * unsized


def _free_indices(row: Row) -> set[str]:
    free = {node.name for node in free_letters(row, subscripts=True)} & set(_INDICES)
    return free & {inner.name for node in letters(row) for inner in letters(node.sub)}


def _with_own_indices(row: Row, outer: set[str]) -> Row:
    """In a sum over j ≠ i, the i is bound only if nothing else has it. A double subscript gets its comma."""

    def change(node: Node) -> list[Node] | None:
        texts = [part.text for part in node.sub]
        if node.kind is Is.LETTER and len(texts) == 2 and texts[0] in (*_INDICES, "1") and texts[1] in (*_INDICES, "l"):
            return [replace(node, sub=(node.sub[0], sign(","), node.sub[1]))]
        if node.kind is Is.BINDER:
            bound = tuple(name for name in node.bound if name not in outer) or node.bound
            return [replace(node.mapped(lambda inner: _with_own_indices(inner, outer | set(bound))), bound=bound)]
        return None

    return rewritten(row, change)


def _runs_over_family(node: Node, draft: Draft) -> bool:
    if node.kind is not Is.BINDER or node.text not in _INDEXED or any(p.text == r"\infty" for p in node.sup):
        return False
    if node.text in (LIST, r"\bigcup", r"\bigcap") or has_sign(node.sub, [r"\ne"]):
        return True
    if node.sup and _points(node) and any(part.call and part.text != r"\log" for part in nodes(node.body)):
        return True
    counted = bool(node.sup) or set(node.bound) <= {*_INDICES, "l", "n", "m", "t", "r"}
    members = (part for part in letters(node.body) if {inner.name for inner in letters(part.sub)} & set(node.bound))
    return counted and any(draft.sorts.get(part.text) not in (*ARRAYS, *DISTRIBUTIONS) for part in members)


def expanded(row: Row, draft: Draft | None = None) -> Row:
    """The row with its short sums and lists written out, and with its subscripts worked out."""

    def change(node: Node) -> Row | None:
        if node.kind is Is.LETTER and node.sub:
            parts = [(number(v),) if (v := value_of(part)) is not None else part for part in split(node.sub, [","])]
            return (replace(node, sub=joined(parts, ",")).mapped(lambda inner: expanded(inner, draft), False),)
        if node.kind is not Is.BINDER or node.text not in _INDEXED or not node.bound:
            return None
        if not (node.sup or set(node.bound) <= set(_INDICES) or (draft and _runs_over_family(node, draft))):
            return None
        if (points := _points(node)) is None or (not points and node.text not in (r"\sum", r"\prod", LIST)):
            return None
        return _joined(node, [within_limits(expanded(substituted(node.body, point), draft)) for point in points])

    return rewritten(_without_empty_lists(row), change)


def _without_empty_lists(row: Row) -> Row:
    if not any(node.text == LIST for node in nodes(row)):
        return row
    kept = [node.mapped(_without_empty_lists) for node in row if not (node.text == LIST and _points(node) == [])]
    return _without_gaps(tuple(kept)) if len(kept) < len(row) else tuple(kept)


def _without_gaps(row: Row) -> Row:
    """H(X_1 | ) and H(X | , Y) are what an empty list leaves."""
    kept: list[Node] = []
    for node in row:
        if not (node.text == "," and kept and kept[-1].text in SEPARATORS and kept[-1].kind is Is.SIGN):
            kept.append(node)
    return tuple(kept[:-1] if has_sign(kept[-1:], (",", "|")) else kept)


def _joined(binder: Node, terms: list[Row]) -> Row:
    if binder.text == LIST:
        return joined(terms, ",")
    if binder.text not in JOINERS:
        return terms[0] if len(terms) == 1 else (Node(Is.COMMAND, binder.text).calling(joined(terms, ",")),)
    if not terms:
        return (number(int(binder.text == r"\prod")),)
    parts = [(group(term),) if has_sign(term, ("+", "-")) else term for term in terms]
    return (group(joined(parts, JOINERS[binder.text])),)


def _points(binder: Node) -> list[dict[str, Row]] | None:
    """The values that the indices take, if they are few and known."""
    first, *others = split(binder.sub, [",", ":"])
    _, *start = split(first, ["="])
    clauses = [clause for clause in (others if start else [first, *others]) if has_sign(clause, RELATIONS)]
    low, high = value_of(start[0]) if start else 1, value_of(binder.sup) if binder.sup else LENGTH
    if low is None or high is None:
        return None
    if (high - low + 1) ** len(binder.bound) > MOST_TERMS:
        return None
    values = product(range(low, high + 1), repeat=len(binder.bound))
    points: list[dict[str, Row]] = [
        {name: (number(v),) for name, v in zip(binder.bound, point, strict=True)} for point in values
    ]
    truths = [[_holds(substituted(clause, point)) for clause in clauses] for point in points]
    if any(None in truth for truth in truths):
        return None
    return [point for point, truth in zip(points, truths, strict=True) if all(truth)]


def _holds(clause: Row) -> bool | None:
    sides, signs = split(clause, RELATIONS), [node.text for node in clause if node.text in RELATIONS]
    if signs == [r"\in"] and [node.text for node in sides[1]] == ["["]:  # i ∈ [n]
        sides, signs = [sides[0], unwrapped(sides[1])], [r"\le"]
    values = [value for side in sides if (value := value_of(side)) is not None]
    if len(values) < len(sides) or not signs or not set(signs) <= _COMPARISONS.keys():
        return None
    return all(_COMPARISONS[text](*pair) for text, pair in zip(signs, pairwise(values), strict=True))


def _over_three_elements(node: Node, draft: Draft) -> Row | None:
    """A sum over x in some set, as one over x_1, x_2 and x_3. Different sets get different elements."""
    if node.text not in (r"\sum", r"\prod") or node.kind is not Is.BINDER or node.sup or not 0 < len(node.bound) < 3:
        return None
    if set(node.bound) <= set(_INDICES) and _points(node) is not None:
        return None
    where = () if is_whole_range(node) else (sign(","), draft.name_for(rf"\{{{show(node.sub)}\}}").sub[0])
    terms = []
    for point in product(range(1, LENGTH + 1), repeat=len(node.bound)):
        elements = {
            x: (letter(r"\xi", (letter(x), number(k), *where)),) for x, k in zip(node.bound, point, strict=True)
        }
        terms.append(rewritten(substituted(node.body, elements), lambda inner: _over_three_elements(inner, draft)))
        within_limits(terms[-1])
    draft.instance.append("three terms")
    draft.guesses.append("the text does not say what the sum runs over")
    return _joined(node, terms)


def is_whole_range(binder: Node) -> bool:
    """Whether a sum runs over all the values of its letters: `x`, `x, y`, `x ∈ 𝒳`, or `x : p(x) > 0`."""
    for clause in split(binder.sub, [",", ":"]):
        subject, *rest = split(clause, RELATIONS)
        if has_sign(clause, [r"\in"]) and len(rest) == 1:
            capitals = {node.text.upper() for node in letters(subject)} | {r"\Omega"}
            sets = [node for node in nodes(rest[0]) if node.kind is Is.LETTER]
            if not sets or not all(node.text.startswith(r"\mathcal") or node.text in capitals for node in sets[-1:]):
                return False
        elif rest and not (len(subject) == 1 and subject[0].call and rest == [(number(0),)]):
            return False
    return not binder.sup


def for_each_member(draft: Draft) -> None:
    """What a hypothesis says of X_i, or of X_1, …, X_n, is said of each member that the step mentions."""
    mentioned = [node for node in letters(draft.sides) if node.sub]
    draft.rows[2:] = [member for row in draft.rows[2:] for member in _instances(row, mentioned)]


def as_generic(row: Row) -> Row:
    """X_1, …, X_n ∼ P as X_i ∼ P."""
    subject = unwrapped(row[:1])
    if len(row) > 1 and len(subject) == 1 and subject[0].text == LIST and row[1].text not in (r"\perp", r"\to", "="):
        return (*substituted(subject[0].body, {subject[0].bound[0]: (letter("i"),)}), *row[1:])
    return row


def _instances(row: Row, mentioned: list[Node]) -> Iterator[Row]:
    generic = [node for node in free_letters(row) if node.sub in ((letter("i"),), (letter("j"),), (letter("k"),))]
    stems = {node.text for node in generic}
    subscripts = list(dict.fromkeys(node.sub for node in mentioned if node.text in stems))
    if len({node.sub for node in generic}) != 1 or not subscripts:
        yield row
        return
    index = generic[0].sub[0].text
    members = [expanded(substituted(row, {index: sub})) for sub in subscripts if not has_sign(sub, [","])]
    if row[1:2] == (sign(":"),) and members:
        yield (*joined([member[:1] for member in members], ","), *row[1:])
    else:
        yield from members
