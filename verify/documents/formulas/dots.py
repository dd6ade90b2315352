"""Finding the pattern behind an ellipsis: a_1 + ⋯ + a_n is a sum, and X_1, …, X_n a list, over an index."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from verify.documents.formulas.indices import Linear, linear
from verify.documents.formulas.sequences import JOINERS, expanded
from verify.documents.formulas.trees import (
    DOTS,
    LIST,
    RELATIONS,
    SEPARATORS,
    Is,
    Node,
    Row,
    fresh_index,
    group,
    has_sign,
    joined,
    letter,
    letters,
    number,
    raised,
    sign,
    split,
    substituted,
    unwrapped,
)

_BINDERS = {joiner: binder for binder, joiner in JOINERS.items()}
_TIMES = (r"\cdot", r"\times", "*")
_INFINITY = (Node(Is.COMMAND, r"\infty"),)
Fill = Callable[[Linear, Linear], Row]


@dataclass(frozen=True)
class _Pattern:
    """The general term, with the first and last values of its index. Too few terms may leave it in doubt."""

    term: Callable[[Linear], Row]
    low: Linear
    high: Linear | None
    sure: bool = True


def without_dots(row: Row, doubt: Callable[[str], None]) -> Row:
    """Replace each ellipsis whose pattern can be found by a binder. `doubt` is told of one that is only a guess."""
    row = tuple(node.mapped(lambda inner: without_dots(inner, doubt)) for node in row)
    for position in reversed([index for index, node in enumerate(row) if node.text == DOTS]):
        if position < len(row) and row[position].text == DOTS:
            row = _resolved(row, position, doubt)
    return row


def _resolved(row: Row, position: int, doubt: Callable[[str], None]) -> Row:
    row, position = _with_plus_signs(row, position)
    neighbours = [node.text for node in row[max(position - 1, 0) : position + 2] if node.text in _BINDERS]
    joiner = neighbours[0] if neighbours and neighbours[0] not in _TIMES else r"\cdot"
    before = _terms(row[:position][::-1], joiner)
    after = _terms(row[position + 1 :], joiner)[:1]
    if before and joiner == "+" and row[: position - before[-1][1]][-1:] == (sign("-"),):
        before.pop()
    if not before:
        return row
    shown = [term[::-1] for term, _ in before]
    index = fresh_index(row)
    last = after[0][0] if after else None
    pattern = _by_differences(shown, last) or (_by_last_term(shown[0], last) if last else None)
    if pattern is None:
        return row
    low, used = pattern.low, 1
    while used < len(shown) and _same(pattern.term(low - Linear.of(1)), shown[used]):
        low, used = low - Linear.of(1), used + 1
    if not pattern.sure and used < 3:
        doubt("the pattern behind the dots is a guess")
    limits = (letter(index), sign("="), *low.row), pattern.high.row if pattern.high else _INFINITY
    body = unwrapped(pattern.term(Linear.of(index))) if joiner != "," else pattern.term(Linear.of(index))
    binder = Node(Is.BINDER, _BINDERS[joiner], (body,), sub=limits[0], sup=limits[1], bound=(index,))
    tail = row[position + 1 + (after[0][1] if after else 0) :]
    if not after and tail[:1] == (sign(joiner),):
        tail = tail[1:]
    return (*row[: position - before[used - 1][1]], binder, *tail)


def _with_plus_signs(row: Row, position: int) -> tuple[Row, int]:
    """-a - b - ⋯ as (-a) + (-b) + ⋯, if each term before the dots is subtracted."""
    terms = split(row[: position - 1], ["-"])
    if position < 3 or row[position - 1].text != "-" or len(terms) < 3 or any(has_sign(t, ["+"]) for t in terms[1:]):
        return row, position
    negated = [(group((sign("-"), *term)),) for term in terms[1:]]
    rest = split(row[position + 1 :], ["-"])
    after = [(group((sign("-"), *rest[1])),)] if len(rest) == 2 and not rest[0] else []
    if row[position + 1 :] and not after:
        return row, position
    head = joined([*terms[:1] * bool(terms[0]), *negated, row[position : position + 1]], "+")
    return joined([head, *after], "+"), len(head) - 1


def _terms(row: Row, joiner: str) -> list[tuple[Row, int]]:
    """The terms that the joiner joins from the start of the row, each with the index at which it ends."""
    if joiner == r"\cdot":
        ends = [i + 1 for i, node in enumerate(row) if node.text not in _TIMES]
        stop = next((i for i, end in enumerate(ends) if row[end - 1].kind is Is.SIGN), len(ends))
        return [((row[end - 1],), end) for end in ends[:stop]]
    stops = {joiner, DOTS, *RELATIONS, *SEPARATORS, "&", "\\\\"} | ({"-"} if joiner == "+" else set())
    found, start = [], int(row[:1] == (sign(joiner),))
    for end, node in enumerate((*row, sign("&"))[start:], start):
        if node.kind is Is.SIGN and node.text in stops:
            found += [(row[start:end], end)] * (end > start)
            if node.text != joiner:
                break
            start = end + 1
    return found


def _by_differences(shown: list[Row], last: Row | None) -> _Pattern | None:
    """Wherever two terms differ there must stand an index, and each of those must advance by a fixed step."""
    nearest = shown[0]
    earlier = _differences(nearest, shown[1]) if len(shown) > 1 else None
    steps = [(a - b).value for a, b in earlier] if earlier else []
    other = shown[1] if last is None and earlier else last
    holes = _differences(nearest, other) if other else None
    if not holes or other is None:
        return None
    if len(steps) != len(holes) or None in steps:
        if last is None or all(a.value is None and b.value is None for a, b in holes[:1]):
            return None
        steps = [1 if (b - a).ordered[0][1] > 0 else -1 for a, b in holes]
    sizes = [step or 1 for step in steps]
    counts = {(b - a).divided(step) for (a, b), step in zip(holes, sizes, strict=True)}
    if last is not None and (len(counts) > 1 or None in counts):
        return None
    low = holes[0][0] if sizes[0] == 1 else Linear()

    def term(index: Linear) -> Row:
        remaining = iter(sizes)
        return _merged(nearest, other, lambda a, _: (a + (index - low) * next(remaining)).row) or ()

    count = counts.pop() if last is not None else None
    sure = all(abs(step) == 1 for step in sizes) and (last is not None or _only_in_scripts(nearest, other))
    return _Pattern(term, low, count and low + count, sure)


def _only_in_scripts(first: Row, second: Row) -> bool:
    """1/2 + 1/3 + ⋯ could go on in several ways, but x_1 + x_2 + ⋯ in only one."""
    return [(node.text, node.args) for node in first] == [(node.text, node.args) for node in second]


def _by_last_term(nearest: Row, last: Row) -> _Pattern | None:
    """The last term as the general one, if some small n turns it into the term before the dots."""
    for name in dict.fromkeys(node.name for node in letters(last, subscripts=True) if node.name in tuple("nNmk")):

        def term(index: Linear, name: str = name) -> Row:
            return substituted(last, {name: index.row})

        for low in range(4):
            if _same(term(Linear.of(low)), nearest):
                return _Pattern(term, Linear.of(low), Linear.of(name))
    return None


def _same(general: Row, written: Row) -> bool:
    return _differences(expanded(general), written) == []


def _differences(first: Row, second: Row) -> list[tuple[Linear, Linear]] | None:
    holes: list[tuple[Linear, Linear]] = []

    def note(a: Linear, b: Linear) -> Row:
        holes.append((a, b))
        return a.row

    return None if _merged(first, second, note) is None else holes


def _merged(first: Row, second: Row, fill: Fill) -> Row | None:
    """What two rows have in common, with `fill` for each pair of indices in which they differ."""
    if first == second:
        return first
    a, b = linear(first), linear(second)
    if a is not None and b is not None:
        return first if a == b else fill(a, b)
    if len(first) != len(second):
        return None
    merged = [_merged_nodes(x, y, fill) for x, y in zip(first, second, strict=True)]
    return None if None in merged else tuple(node for node in merged if node)


def _merged_nodes(first: Node, second: Node, fill: Fill) -> Node | None:
    if first == second:
        return first
    powers = [node.sup or (number(1),) for node in (first, second)] if first.sup != second.sup else [first.sup] * 2
    bases = [replace(node, sup=()) for node in (first, second)]
    if first.kind is not Is.BINDER and all(linear((base,)) is not None for base in bases):
        base, power = _merged((bases[0],), (bases[1],), fill), _merged(powers[0], powers[1], fill)
        return None if base is None or power is None else raised(base, power)
    shapes = [(node.text, node.marks, len(node.args), bool(node.call)) for node in (first, second)]
    if shapes[0] != shapes[1] or first.text == LIST:
        return None
    pairs = [(first.sub, second.sub), *zip(first.args, second.args, strict=True), (first.argument, second.argument)]
    parts = [_merged(a, b, fill) for a, b in (*pairs, (powers[0], powers[1]))]
    if None in parts:
        return None
    sub, *args, argument, sup = (part or () for part in parts)
    merged = replace(first, sub=sub, args=tuple(args), sup=sup)
    return merged.calling(argument) if first.call else merged
