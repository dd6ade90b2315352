"""Dots among the terms of a sum or the factors of a product: 1 + 2 + ⋯ + n, x + x² + ⋯ and n(n − 1)⋯(n − k + 1).

Wherever two terms differ there must stand an integer, and each of those must advance by a fixed step.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from verify.language.errors import InputError
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, Term, apply, fresh, rebuild, substitute
from verify.notation.linear import Linear, combined, linear, written
from verify.operators import arithmetic
from verify.operators.arithmetic import INFINITY, ONE, ZERO

if TYPE_CHECKING:
    from verify.notation.parser import Parser

Hole = tuple[Linear, Linear]


class _Pattern(NamedTuple):
    """The general term, its index at the term just before the dots, and its last index."""

    term: Term
    at: Linear
    high: Term
    shown: int  # how many terms before the dots must fit for it to be beyond doubt


def filled(p: "Parser", op: str, before: Sequence[Term], last: Term | None) -> list[Term]:
    """The terms before the dots, with a sum or a product in place of those that belong to the progression."""
    k = fresh("k", INTEGER, *before, ONE if last is None else last, *p.scope.bound.values())
    for pattern in _patterns(k, before, last):
        count = 0
        while count < len(before) and _fits(pattern, k, -count, before[-1 - count]):
            count += 1
        # In 1 + 2 + 4 + ⋯ + 64 the 1 shows that the step is not 2.
        is_cut_short = count < len(before) and _holes(before[-1 - count], before[-count]) is not None
        if count >= pattern.shown and not (is_cut_short and count < 3):
            for letter in p.scope.undeclared(pattern.high):
                p.infer(letter, INTEGER)
            if pattern.at or count == 1:
                return [*before[:-count], apply(op, k, _index(pattern, 1 - count), pattern.high, pattern.term)]
            term = _plainest(substitute(pattern.term, {k: k - (count - 1)}))
            high = INFINITY if pattern.high == INFINITY else _plainest(pattern.high + (count - 1))
            return [*before[:-count], apply(op, k, ZERO, high, term)]
    cause, advice = "the pattern behind these dots is not clear.", r"Write it with \sum or \prod."
    raise InputError(cause, p.source, p.token.position, advice=advice)


def _index(pattern: _Pattern, shift: int) -> Term:
    return written(combined((1, pattern.at), (shift, {ONE: 1})) or {})


def _fits(pattern: _Pattern, k: Symbol, shift: int, term: Term) -> bool:
    return _plainest(substitute(pattern.term, {k: _index(pattern, shift)})) == _plainest(term)


def _patterns(k: Symbol, before: Sequence[Term], last: Term | None) -> Iterator[_Pattern]:
    nearest, earlier = before[-1], before[-2] if len(before) > 1 else None
    alternates = earlier is not None and (nearest.op == "neg") != (earlier.op == "neg")
    if alternates and last is None and earlier is not None:
        for pattern in _patterns(k, [_unsigned(earlier), _unsigned(nearest)], None):
            if pattern.at.keys() - {ONE}:
                continue
            shift = combined((1, {k: 1}), ((pattern.at.get(ONE, 0) + (nearest.op == "neg")) % 2, {ONE: 1})) or {}
            yield pattern._replace(term=(-ONE) ** written(shift) * pattern.term, shown=3)
    seen = _holes(earlier, nearest) if earlier is not None else None
    steps = [_constant(combined((1, b), (-1, a))) for a, b in seen or ()]
    if last is None and earlier is not None and seen and all(steps):
        is_plain = set(steps) == {1} and bool(nearest.free)
        yield _general(k, nearest, earlier, steps, None)._replace(shown=2 if is_plain else 3)
    if last is None and earlier is not None:
        a, b = arithmetic.rational(earlier), arithmetic.rational(nearest)
        yield from [_Pattern(Number(b) * Number(b / a) ** k, {}, INFINITY, 3)] if a and b else []
    if last is None:
        return
    gaps = [combined((1, b), (-1, a)) or {} for a, b in _holes(nearest, last) or ()]
    directions = [1 if next((c for x, c in gap.items() if x != ONE), gap.get(ONE, 0)) > 0 else -1 for gap in gaps]
    if len(steps) == len(gaps) and all(steps):
        yield from _with_an_end(k, nearest, last, steps, gaps, 2)
    yield from _with_an_end(k, nearest, last, directions, gaps, 1)
    for n in sorted((x for x in last.free if x.name in tuple("nNmk")), key=repr):  # 1 + 2 + 4 + ⋯ + 2ⁿ
        general = substitute(last, {n: k})
        yield from (_Pattern(general, {ONE: at} if at else {}, n, min(len(before), 2)) for at in range(5))


def _with_an_end(
    k: Symbol, nearest: Term, last: Term, steps: list[int], gaps: list[Linear], shown: int
) -> Iterator[_Pattern]:
    counts = [{x: Fraction(c, step) for x, c in gap.items()} for gap, step in zip(gaps, steps, strict=True)]
    if counts and all(count == counts[0] for count in counts) and all(c.denominator == 1 for c in counts[0].values()):
        yield _general(k, nearest, last, steps, {x: int(c) for x, c in counts[0].items()})._replace(shown=shown)


def _general(k: Symbol, nearest: Term, other: Term, steps: list[int], count: Linear | None) -> _Pattern:
    first = (_holes(nearest, other) or [({}, {})])[0][0]
    at = first if steps[0] == 1 and all(x.sort == INTEGER for x in first) else {}
    remaining = iter(steps)

    def fill(here: Linear, _there: Linear) -> Term:
        step = next(remaining)
        return written(combined((1, here), (step, {k: 1}), (-step, at)) or {})

    term = _merged(nearest, other, fill)
    assert term is not None
    return _Pattern(term, at, INFINITY if count is None else written(combined((1, at), (1, count)) or {}), 1)


def _constant(form: Linear | None) -> int:
    return form.get(ONE, 0) if form is not None and form.keys() <= {ONE} else 0


def _unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term


def _holes(first: Term, second: Term) -> list[Hole] | None:
    holes: list[Hole] = []

    def note(a: Linear, b: Linear) -> Term:
        holes.append((a, b))
        return written(a)

    return None if _merged(first, second, note) is None else holes


def _merged(first: Term, second: Term, fill: Callable[[Linear, Linear], Term]) -> Term | None:
    """What two terms have in common, with `fill` for each pair of integers in which they differ."""
    a, b = linear(first), linear(second)
    if first == second or (a is not None and a == b):
        return first
    if a is not None and b is not None:
        return fill(a, b) if a.keys() - {ONE} <= b.keys() or b.keys() - {ONE} <= a.keys() else None
    first, second = _weighted_like(first, second), _weighted_like(second, first)
    if (first.op == "pow") != (second.op == "pow"):
        first, second = (x if x.op == "pow" else apply("pow", x, ONE) for x in (first, second))
    if first.op != second.op or len(first.args) != len(second.args) or not first.args:
        return None
    parts = [_merged(x, y, fill) for x, y in zip(first.args, second.args, strict=True)]
    try:
        return None if any(part is None for part in parts) else rebuild(first, [x for x in parts if x is not None])
    except InputError:
        return None


def _weighted_like(member: Term, other: Term) -> Term:
    """r₁ + γ r₂ + ⋯ starts with γ⁰ r₁."""
    if other.op == "mul" and member.op == other.args[-1].op == "call" and isinstance(other.args[0], Symbol):
        return apply("mul", apply("pow", other.args[0], ZERO), member)
    return member


def _plainest(term: Term) -> Term:
    """As one writes a first term: with no x¹, x⁰, 1!, or factor 1, and with its sign in front."""
    if term.op == "defined":
        return _plainest(term.args[0])
    if (form := linear(term)) is not None:
        return written(dict(sorted(form.items(), key=lambda part: (part[1] < 0, repr(part[0])))))
    if not term.args:
        return term
    args = [_plainest(arg) for arg in term.args]
    if term.op == "factorial" and args[0] in (ZERO, ONE, Number(2)):
        return ONE if args[0] == ZERO else args[0]
    if term.op == "pow" and args[1] in (ZERO, ONE):
        return ONE if args[1] == ZERO else args[0]
    if term.op == "div" and args[1] == ONE:
        return args[0]
    if not term.free and (value := arithmetic.rational(rebuild(term, args))) is not None:
        return Number(value)
    if term.op == "mul":
        factors = [x for arg in args for x in (arg.args if arg.op == "mul" else [arg]) if x != ONE]
        rest = arithmetic.product_of([x for x in factors if x != Number(-1)])
        return _plainest(-rest) if factors.count(Number(-1)) % 2 else rest
    return rebuild(term, args)
