"""Seeded points of a region, in ball arithmetic. They steer the search and spare it false goals; they prove nothing."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul, neg, truediv
from random import Random

from flint import arb, fmpq

from verify.backends import smt
from verify.kernel.signs import Region
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import OPERATORS, Symbol, Term
from verify.operators import expand
from verify.operators.arithmetic import rational
from verify.provers.reals.shapes import bounds, in_order

BITS = 192
_POINTS, _ROUNDS, _TINY = 48, 8, 2.0**-100
_CONNECTIVES: dict[str, Callable[[list[int]], int]] = {
    "and": min,
    "or": max,
    "not": lambda a: -a[0],
    "implies": lambda a: max(-a[0], a[1]),
    "true": lambda _: 1,
}


def _power(base: arb, exponent: arb) -> arb:
    if base > 0 or base.is_zero():
        return base**exponent
    if not exponent.is_integer():
        return arb.nan()
    if base < 0:
        return base**exponent
    # Arb gives no power of a ball around zero.
    reach = base.abs_upper() ** exponent if exponent > 0 else arb.nan()
    return reach.union(0 if (exponent / 2).is_integer() else -reach)


_ARITHMETIC: dict[str, Callable[..., arb]] = {
    "add": lambda *terms: reduce(add, terms), "mul": lambda *factors: reduce(mul, factors),
    "neg": neg, "div": truediv, "pow": _power, "weighted_log": lambda w, u: w * u.log(), "pi": arb.pi,
    "max": lambda *xs: reduce(arb.max, xs), "min": lambda *xs: reduce(arb.min, xs), "abs": abs, "floor": arb.floor,
}  # fmt: skip


def _sign(value: arb) -> int:
    return (value > 0) - (value < 0)


def _compare(op: str, left: arb, right: arb) -> int:
    if op in ("eq", "ne"):
        return ((left == right) - (left != right)) * (1 if op == "eq" else -1)
    return (left < right) - (left >= right) if op == "lt" else (left <= right) - (left > right)


class Sample:
    def __init__(self, columns: dict[Term, list[arb]], count: int) -> None:
        self._columns, self.count = columns, count

    def values(self, term: Term) -> list[arb]:
        return self._values(expand(term))

    def _values(self, term: Term) -> list[arb]:
        if term not in self._columns:
            self._columns[term] = self._computed(term)
        return self._columns[term]

    def _computed(self, term: Term) -> list[arb]:
        if (value := rational(term)) is not None:
            return [arb(fmpq(value.numerator, value.denominator))] * self.count
        if term.op == "cases":
            column = [arb.nan()] * self.count
            for branch, test in zip(term.args[-2::-2], term.args[::-2], strict=True):
                rows = zip(self.truths(test), self._values(branch), column, strict=True)
                column = [yes if truth > 0 else no if truth < 0 else arb.nan() for truth, yes, no in rows]
            return column
        operation = _ARITHMETIC.get(term.op) or (OPERATORS[term.op].ball if term.args else None)
        if operation is None:
            return [arb.nan()] * self.count
        return list(map(operation, *map(self._values, term.args))) if term.args else [arb.pi()] * self.count

    def signs(self, term: Term) -> list[int]:
        """0 where the value is zero, too small to tell, or undefined."""
        return list(map(_sign, self.values(term)))

    def sign(self, term: Term) -> int:
        """The sign that the term has throughout, or 0."""
        seen = set(self.signs(term)) - {0}
        return seen.pop() if len(seen) == 1 else 0

    def is_defined(self, term: Term) -> bool:
        return all(value.is_finite() for value in self.values(term))

    def vanishes(self, term: Term) -> bool:
        return not any(self.signs(term)) and 2 * sum(value.is_finite() for value in self.values(term)) > self.count

    def meets(self, fact: Term) -> list[bool]:
        """Balls cannot confirm an equality, so sides that agree to a hundred bits count as equal."""
        truths = self.truths(fact)
        if fact.op not in ("eq", "le"):
            return [truth > 0 for truth in truths]
        rows = zip(truths, *map(self._values, fact.args), strict=True)
        return [truth > 0 or (truth == 0 and abs(a - b) < _TINY) for truth, a, b in rows]

    def truths(self, statement: Term) -> list[int]:
        """1 where a statement certainly holds, -1 where it certainly fails, and otherwise 0."""
        statement = expand(statement)
        if statement.op in _CONNECTIVES:
            columns = [self.truths(part) for part in statement.args]
            return [_CONNECTIVES[statement.op]([column[i] for column in columns]) for i in range(self.count)]
        if not smt.is_expressible(statement):
            return [0] * self.count
        return [_compare(statement.op, *sides) for sides in zip(*map(self._values, statement.args), strict=True)]


@lru_cache(maxsize=1 << 8)
def sample_of(region: Region, symbols: frozenset[Symbol], edges: bool = False) -> Sample:
    """Points that meet the hypotheses: generic ones, or else with many coordinates on `edges`. There may be none.

    Work inside `flint.ctx.workprec(BITS)`.
    """
    random = Random(0)
    order = [x for x in in_order(symbols.union(*(fact.free for fact in region.facts))) if is_scalar(x.sort)]
    found: dict[Term, list[arb]] = {x: [] for x in order}
    count = 0
    for _ in range(_ROUNDS):
        columns: dict[Term, list[arb]] = {}
        batch = Sample(columns, _POINTS if order else 1)
        for i, x in enumerate(order):
            columns[x] = _column(x, region, batch, frozenset(order[:i]), random, edges)
        verdicts = [batch.meets(fact) for fact in region.facts]
        inside = [i for i in range(batch.count) if all(verdict[i] for verdict in verdicts)]
        for x in order:
            found[x] += (columns[x][i] for i in inside)
        if (count := count + len(inside)) >= batch.count * 3 / 4 or edges:
            break
        random.shuffle(order)
    return Sample(found, count)


def _column(
    x: Symbol, region: Region, batch: Sample, drawn: frozenset[Symbol], random: Random, edges: bool
) -> list[arb]:
    usable = [bound for bound in bounds(x, region) if bound.term.free <= drawn]
    ends = {side: [batch.values(bound.term) for bound in usable if bound.side == side] for side in (1, -1)}
    places = [(i + random.random()) / batch.count for i in range(batch.count)]
    random.shuffle(places)
    column = []
    for i, place in enumerate(places):
        low = max((float(values[i]) for values in ends[1]), default=-math.inf)
        high = min((float(values[i]) for values in ends[-1]), default=math.inf)
        value = _spread(place, low, high)
        if edges:
            ties = [float(batch.values(y)[i]) for y in in_order(drawn)[-1:]]
            special = [v for v in (low, high, 0.0, 1.0, *ties) if low <= v <= high and math.isfinite(v)]
            value = random.choice([value] * len(special) + special or [value])
        column.append(arb(round(value) if x.sort == INTEGER and math.isfinite(value) else value))
    return column


def _spread(place: float, low: float, high: float) -> float:
    """From (0, 1) to an interval: mostly at moderate scales, with a few points very near each end."""
    odds = min(place / (1 - place), 1e3) if place > 1e-3 else 1e-3
    odds *= math.exp(math.log(odds) ** 3 / 12)
    odds = min(max(odds, 1e-8), 1e8)
    if math.isinf(low) and math.isinf(high):
        return math.copysign(_spread(abs(2 * place - 1) * 0.999, 0, math.inf), place - 0.5)
    if math.isinf(low) or math.isinf(high):
        return low + min(odds, 1e4) if math.isinf(high) else high - min(odds, 1e4)
    return low + (high - low) * odds / (1 + odds)


def simplest_between(low: float, high: float) -> Fraction:
    """A fraction with a small denominator, strictly between two numbers."""
    middle = Fraction(low + high) / 2
    nearby = (middle.limit_denominator(2**k) for k in range(64))
    return next((value for value in nearby if low < value < high), middle)
