"""Exact interval arithmetic with open and infinite ends: the quick way to the sign of an expanded term."""

from fractions import Fraction
from functools import reduce
from math import inf
from typing import NamedTuple, TypeAlias

from verify.kernel.rules.reals.balls import rational_bounds
from verify.language.sorts import INTEGER
from verify.language.terms import Term
from verify.operators.arithmetic import rational

# An end is (value, nudge). The nudge is 1 at an open lower end and -1 at an open upper one, so ends compare as tuples.
End: TypeAlias = tuple[Fraction | float, int]
AT_ZERO, AT_ONE = (0, 0), (1, 0)
_HIGHEST_POWER = 8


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
        corners = [(_product(a[0], b[0]), AT_ZERO not in (a, b) and bool(a[1] or b[1])) for a in self for b in other]
        return Range(min((v, int(is_open)) for v, is_open in corners), max((v, -is_open) for v, is_open in corners))

    def size(self) -> "Range":
        return Range(max(self.low, self.negated().low, AT_ZERO), max(self.high, self.negated().high))

    def reciprocal(self) -> "Range":
        """Where it is defined."""
        if self.low >= AT_ZERO and self.high > AT_ZERO:
            low = (0, 1) if self.high[0] == inf else (1 / Fraction(self.high[0]), -self.high[1])
            return Range(low, (1 / Fraction(self.low[0]), -self.low[1]) if self.low[0] else (inf, -1))
        return self.negated().reciprocal().negated() if self.high <= AT_ZERO and self.low < AT_ZERO else Range()

    def through(self, old: End, new: End) -> "Range":
        """The image under an increasing function that takes `old` to `new`."""
        low = (new[0], int(self.low > old)) if self.low >= old else (-inf, 1)
        return Range(low, (new[0], -(self.high < old)) if self.high <= old else (inf, -1))


POSITIVE, NONNEGATIVE = Range((0, 1)), Range(AT_ZERO)


def _sum(a: End, b: End) -> End:
    infinite = [value for value in (a[0], b[0]) if value in (inf, -inf)]
    return infinite[0] if infinite else a[0] + b[0], a[1] or b[1]


def _product(a: Fraction | float, b: Fraction | float) -> Fraction | float:
    if a and b and inf in (abs(a), abs(b)):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b if a and b else 0


def _power(base: Range, exponent: Fraction | None, whole: bool) -> Range:
    if exponent is not None and exponent < 0:
        return _power(base, -exponent, whole).reciprocal()
    if exponent and exponent.denominator == 1 and exponent <= _HIGHEST_POWER:
        return reduce(Range.times, [base if exponent % 2 else base.size()] * int(exponent))
    if base.low < AT_ZERO and whole:
        return Range()
    sign = POSITIVE if base.low > AT_ZERO else NONNEGATIVE
    return sign.meet(base.through(AT_ONE, AT_ONE)) if exponent else sign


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
            exponent = rational(term.args[1])
            return _power(next(parts), exponent, exponent is None or exponent.denominator == 1)
        case "max" | "min":
            return Range(*map(max if term.op == "max" else min, zip(*parts, strict=True)))
        case "exp":
            return POSITIVE.meet(next(parts).through(AT_ZERO, AT_ONE))
        case "log":
            return next(parts).through(AT_ONE, AT_ZERO)
        case "weighted_log":
            weight, logarithm = next(parts), next(parts).through(AT_ONE, AT_ZERO)
            return weight.times(logarithm)
        case "erfc":
            return Range((0, 1), (2, -1))
        case "gamma" if next(parts).low > AT_ZERO:
            return POSITIVE
    return Range()
