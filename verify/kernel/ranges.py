"""Exact interval arithmetic with open and infinite ends: the quick way to the sign of an expanded term."""

from fractions import Fraction
from functools import reduce
from itertools import starmap
from math import inf
from typing import NamedTuple, TypeAlias

from verify.backends.balls import rational_bounds
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Interval, Number, Operator, Term
from verify.operators.arithmetic import rational

# An end is (value, nudge). The nudge is 1 at an open lower end and -1 at an open upper one, so ends compare as tuples.
End: TypeAlias = tuple[Fraction | float, int]
AT_ZERO, AT_ONE = (0, 0), (1, 0)
_HIGHEST_POWER = 8


def lower(value: Fraction | float, is_open: bool) -> End:
    return value, 1 if is_open else 0


def upper(value: Fraction | float, is_open: bool) -> End:
    return value, -1 if is_open else 0


class Range(NamedTuple):
    low: End = (-inf, 1)
    high: End = (inf, -1)

    def meet(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))

    def negated(self) -> "Range":
        return Range((-self.high[0], -self.high[1]), (-self.low[0], -self.low[1]))

    def plus(self, other: "Range") -> "Range":
        return Range(_sum(self.low, other.low), _sum(self.high, other.high))

    def times(self, other: "Range") -> "Range":
        """A corner is attained if both its ends are, or if one of them is an attained 0."""
        corners = [(_product(a[0], b[0]), AT_ZERO not in (a, b) and bool(a[1] or b[1])) for a in self for b in other]
        return Range(min(starmap(lower, corners)), max(starmap(upper, corners)))

    def size(self) -> "Range":
        return Range(max(self.low, self.negated().low, AT_ZERO), max(self.high, self.negated().high))

    def reciprocal(self) -> "Range":
        """Where it is defined."""
        if self.low >= AT_ZERO and self.high > AT_ZERO:
            low = (0, 1) if self.high[0] == inf else (1 / Fraction(self.high[0]), -self.high[1])
            return Range(low, (1 / Fraction(self.low[0]), -self.low[1]) if self.low[0] else (inf, -1))
        return self.negated().reciprocal().negated() if self.high <= AT_ZERO and self.low < AT_ZERO else Range()

    def through(self, old: Fraction | int, new: Fraction | int) -> "Range":
        """The image under an increasing function that takes `old` to `new`."""
        low = lower(new, self.low > (old, 0)) if self.low >= (old, 0) else (-inf, 1)
        high = upper(new, self.high < (old, 0)) if self.high <= (old, 0) else (inf, -1)
        return Range(low, high)


POSITIVE, NONNEGATIVE = Range((0, 1)), Range(AT_ZERO)


def _sum(a: End, b: End) -> End:
    infinite = [value for value in (a[0], b[0]) if value in (inf, -inf)]
    return infinite[0] if infinite else a[0] + b[0], a[1] or b[1]


def _product(a: Fraction | float, b: Fraction | float) -> Fraction | float:
    if a and b and inf in (abs(a), abs(b)):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b if a and b else 0


def _power(base: Range, exponent: Fraction | None) -> Range:
    """The exponent is None if it is not a numeral."""
    if exponent is not None and exponent < 0:
        return _power(base, -exponent).reciprocal()
    if exponent and exponent.denominator == 1 and exponent <= _HIGHEST_POWER:
        return reduce(Range.times, [base if exponent % 2 else base.size()] * int(exponent))
    if base.low < AT_ZERO and (exponent is None or exponent.denominator == 1):
        return Range()
    sign = POSITIVE if base.low > AT_ZERO else NONNEGATIVE
    return sign.meet(base.through(1, 1)) if exponent else sign


def _of_interval(interval: Interval) -> Range:
    ends = Range(lower(interval.low, not interval.closed), upper(interval.high, not interval.closed))
    return ends.meet(Range())


def _image(function: Operator, argument: Range) -> Range:
    assert function.interval is not None
    if not function.monotone and argument.meet(_of_interval(function.interval)) != argument:
        return Range()  # the function may be defined beyond its interval
    image = _of_interval(function.range)
    for point, value in function.values.items() if function.monotone else ():
        if isinstance(point, Number) and isinstance(value, Number):
            rising = argument if function.monotone > 0 else argument.negated()
            image = image.meet(rising.through(function.monotone * point.value, value.value))
    return image


def range_of(term: Term, known: dict[Term, Range], found: dict[Term, Range]) -> Range:
    """The range of a finite term where it is defined, given those `known`. `found` gathers the answers."""
    if term not in found:
        found[term] = _structural(term, known, found).meet(known.get(term, Range()))
        if term.sort == INTEGER and found[term].low == (0, 1):
            found[term] = found[term].meet(Range(AT_ONE))
    return found[term]


def _structural(term: Term, known: dict[Term, Range], found: dict[Term, Range]) -> Range:
    if (value := rational(term)) is not None:
        return Range((value, 0), (value, 0))
    if not term.free and (bounds := rational_bounds(term)):
        return Range((bounds[0], 1), (bounds[1], -1))
    parts = (range_of(arg, known, found) for arg in term.args)
    match term.op:
        case "add" | "mul":
            return reduce(Range.plus if term.op == "add" else Range.times, parts)
        case "neg" | "abs":
            return next(parts).negated() if term.op == "neg" else next(parts).size()
        case "div":
            return next(parts).times(next(parts).reciprocal())
        case "pow":
            return _power(next(parts), rational(term.args[1]))
        case "max" | "min":
            return Range(*map(max if term.op == "max" else min, zip(*parts, strict=True)))
        case "cases":
            values = [range_of(value, known, found) for value in term.args[::2]]
            return Range(min(value.low for value in values), max(value.high for value in values))
        case "weighted_log":
            return next(parts).times(_image(OPERATORS["log"], next(parts)))
    return _image(OPERATORS[term.op], next(parts)) if term.args and OPERATORS[term.op].interval else Range()
