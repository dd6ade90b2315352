"""The far side of an extremum over one number: a bound on each piece of the line, refined where it is worst."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb, ctx, fmpq

from verify.backends import scalars
from verify.backends.balls import Balls
from verify.backends.enclosures import to_floats
from verify.backends.evaluation import Array, Evaluator, Unevaluable, each
from verify.backends.scalars import Scalar
from verify.language.terms import OPERATORS, Term, has, walk
from verify.operators import expand, necessary_conditions
from verify.operators.arithmetic import rational
from verify.operators.logic import all_of

Piece = tuple[float, float]

_CUTS = (-math.inf, -1.0, 0.0, 1.0, math.inf)
_ROUNDS, _MOST_SPLIT = 30, 24
_BITS = 64


class _WhereDefined(Balls):
    """A value holds those that a term takes where it is defined. A statement is -1 only if it is nowhere true."""

    def _compute(self, term: Term) -> Array:
        match term.op, term.args:
            case "log", (u,):
                return each(_log, self.value(u))
            case "weighted_log", (w, u) if (scale := _ratio(u, w)) is not None:
                linear = self.call("mul", self.value(w), self.call("log", self.constant(scale)))
                return self.call("add", linear, each(_x_log_x, self.value(w)))
            case "weighted_log", (w, u):
                return self.call("mul", self.value(w), each(_log, self.value(u)))
            case "sin" | "cos", _:
                return each(
                    lambda y: scalars.hull(fmpq(-1), fmpq(1)) if scalars.is_unknown(y) else y, super()._compute(term)
                )
            case "pow", (u, k) if (rational(k) or Fraction(1)).denominator > 1:
                return self.call("pow", self.call("max", self.value(u), self.constant(Fraction(0))), self.value(k))
        return super()._compute(term)


def _ratio(u: Term, w: Term) -> Fraction | None:
    """u / w, if it is written as a positive number."""
    if u == w:
        return Fraction(1)
    if u.op == "mul" and u.args[1:] == (w,) and (c := rational(u.args[0])) and c > 0:
        return c
    if u.op == "div" and u.args[0] == w and (c := rational(u.args[1])) and c > 0:
        return 1 / c
    return None


def _log(x: Scalar) -> Scalar:
    if scalars.sign(x) == 1:
        return scalars.log(x)
    high = scalars.ends(x)[1]
    return -math.inf if scalars.sign(high) in (0, -1) else scalars.hull(-math.inf, scalars.log(high))


def _x_log_x(x: Scalar) -> Scalar:
    """It falls from 0 to -1/e at 1/e, and then rises."""
    ends = scalars.ends(scalars.maximum(x, fmpq(0)))
    lowest = arb(-1).exp()
    is_aside = scalars.sign(scalars.gap(scalars.hull(*ends), lowest)) in (1, -1)
    return scalars.hull(*(scalars.weighted_log(end, end) for end in ends), *([] if is_aside else [-lowest]))


def far_bound(scope: Evaluator, extremum: Term) -> Scalar:
    """A number that a supremum does not exceed, or that an infimum is not below. The scope holds one point."""
    x, within, body = extremum.args
    sense = 1 if extremum.op == "sup" else -1
    if any(part.args and OPERATORS[part.op].scope for part in (*walk(within), *walk(body))) or has(body, "mass"):
        return sense * math.inf
    counted = expand(all_of(within, *necessary_conditions(within), *necessary_conditions(body)))
    outside = _WhereDefined({symbol: scope.value(symbol) for symbol in extremum.free}, scope.sizes)

    def heights(pieces: list[Piece]) -> dict[Piece, float]:
        """A float above the body, or above minus the body, on each piece that may count."""
        spans = [scalars.hull(*(end if math.isinf(end) else arb(end) for end in piece)) for piece in pieces]
        inner = outside.bind({x: outside.along(np.array(spans, object))}, len(pieces))
        truths, values = (inner.spread(inner.value(part)).ravel() for part in (counted, -sense * body))
        tops = np.nextafter(-np.nan_to_num(to_floats(values), nan=-np.inf, posinf=1e300, neginf=-np.inf), np.inf)
        return {piece: top for piece, top, holds in zip(pieces, tops.tolist(), truths, strict=True) if holds >= 0}

    try:
        with ctx.workprec(_BITS):
            found = heights(list(pairwise(_CUTS)))
            for _ in range(_ROUNDS):
                if worst := sorted(found, key=found.__getitem__)[-_MOST_SPLIT:]:
                    found = {piece: top for piece, top in found.items() if piece not in worst}
                    found |= heights([half for piece in worst for half in _halves(*piece)])
    except Unevaluable:
        return sense * math.inf
    top = max(found.values(), default=-math.inf)
    return sense * top if math.isinf(top) else arb(sense * top)


def _halves(low: float, high: float) -> tuple[Piece, Piece]:
    middle = 4 * high if low == -math.inf else 4 * low if high == math.inf else (low + high) / 2
    return (low, middle), (middle, high)
