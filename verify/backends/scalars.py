"""Rigorous arithmetic on one extended real: exact while that is cheap, and an Arb ball after that.

Any result but UNKNOWN is a promise: the operation is defined, and its value is, or lies in, the result.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.backends import closed_forms
from verify.backends.closed_forms import LONGEST_RATIONAL, ONE, ZERO, Closed, Exact, TooLong, ball
from verify.language.terms import OPERATORS, Term
from verify.operators import expand
from verify.operators.arithmetic import rational

UNKNOWN = math.nan  # undefined, or beyond us
_LARGEST_EXPONENT = fmpq(2) ** 100  # past this, exp is only bounded from one side
_LARGEST_EXACT_FACTORIAL = 2000


@dataclass(frozen=True)
class Span:
    """Somewhere from `low` to `high`, both included. Unlike a ball, it can be a half-line."""

    low: Any
    high: Any


# A float is ±∞ or UNKNOWN, and a ball is finite.
Scalar: TypeAlias = fmpq | Closed | arb | Span | float


def is_unknown(x: Scalar) -> bool:
    return isinstance(x, float) and math.isnan(x)


def is_sharp(x: Scalar) -> bool:
    """Whether x is known to many digits."""
    return isinstance(x, Exact) or (isinstance(x, arb) and x.rel_accuracy_bits() > 50)


def checked(x: arb) -> Scalar:
    return x if x.is_finite() else UNKNOWN


def inexact(x: Scalar) -> Scalar:
    return checked(ball(x)) if isinstance(x, Exact) else x


def ends(x: Scalar) -> tuple[Scalar, Scalar]:
    """A lower and an upper bound, each a single point."""
    if isinstance(x, Span):
        return x.low, x.high
    x = inexact(x) if isinstance(x, Closed) else x
    return (x.lower(), x.upper()) if isinstance(x, arb) else (x, x)


def _below(x: Any, y: Any) -> bool:
    """x < y, for two single points."""
    if isinstance(x, float) or isinstance(y, float):
        return (x if isinstance(x, float) else 0) < (y if isinstance(y, float) else 0)
    return bool(x < y)


def hull(*values: Scalar) -> Scalar:
    """A scalar that contains all of these."""
    lows, highs = zip(*(ends(inexact(x)) for x in values), strict=True)
    if any(map(is_unknown, lows)):
        return UNKNOWN
    low = reduce(lambda x, y: x if _below(x, y) else y, lows)
    high = reduce(lambda x, y: y if _below(x, y) else x, highs)
    return low if isinstance(low, float) and low == high else Span(low, high)


def _finite(exact: Callable[..., Exact], rounded: Callable[..., arb], *args: Any) -> Scalar:
    if all(isinstance(x, Exact) for x in args):
        with suppress(TooLong):
            return exact(*args)
    return checked(rounded(*map(ball, args)))


def _short(x: fmpq) -> Scalar:
    return x if x.height_bits() <= LONGEST_RATIONAL else arb(x)


def sign(x: Scalar) -> int | None:
    """-1, 0 or 1; None if we cannot tell."""
    if isinstance(x, Span):
        return sign(x.low) if sign(x.low) == sign(x.high) else None
    if isinstance(x, Closed):
        with suppress(TooLong):
            return sign(x.ball) or (0 if closed_forms.is_zero(x) else None)
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def signs(x: Scalar) -> tuple[int, int] | None:
    """The least and the greatest sign that x may have; None if it is unknown."""
    if (known := sign(x)) is not None:
        return known, known
    low, high = map(sign, ends(x))
    return None if low is None or high is None else (low, high)


def add(x: Scalar, y: Scalar) -> Scalar:
    if type(x) is fmpq and type(y) is fmpq:
        return _short(x + y)
    if isinstance(x, Span) or isinstance(y, Span):
        return hull(*(add(a, b) for a in ends(x) for b in ends(y)))
    if isinstance(x, float) or isinstance(y, float):
        return sum(a for a in (x, y) if isinstance(a, float))
    return _finite(closed_forms.add, arb.__add__, x, y)


def mul(x: Scalar, y: Scalar) -> Scalar:
    if type(x) is fmpq and type(y) is fmpq:
        return _short(x * y)
    if isinstance(x, Span) or isinstance(y, Span):
        return hull(*(mul(a, b) for a in ends(x) for b in ends(y)))
    if isinstance(x, float) or isinstance(y, float):
        s, t = sign(x), sign(y)
        return UNKNOWN if s is None or t is None else s * t * math.inf if s * t else ZERO
    return _finite(closed_forms.mul, arb.__mul__, x, y)


def neg(x: Scalar) -> Scalar:
    return mul(-ONE, x)


def sub(x: Scalar, y: Scalar) -> Scalar:
    return add(x, neg(y))


def gap(x: Scalar, y: Scalar) -> Scalar:
    """A scalar with the sign of y - x, in the order of the extended reals."""
    if isinstance(x, Span) or isinstance(y, Span):
        return hull(*(gap(a, b) for a in ends(x) for b in ends(y)))
    return ZERO if isinstance(x, float) and isinstance(y, float) and x == y else sub(y, x)


def _may_be_infinite(x: Scalar) -> bool:
    return any(isinstance(end, float) for end in ends(x))


def div(x: Scalar, y: Scalar) -> Scalar:
    return UNKNOWN if _may_be_infinite(y) and _may_be_infinite(x) else mul(x, power(y, -ONE))


def maximum(x: Scalar, y: Scalar) -> Scalar:
    order = signs(gap(x, y))
    if order is None:
        return UNKNOWN
    if order[0] >= 0 or order[1] <= 0:
        return y if order[0] >= 0 else x
    return hull(*(b if _below(a, b) else a for a, b in zip(ends(inexact(x)), ends(inexact(y)), strict=True)))


def minimum(x: Scalar, y: Scalar) -> Scalar:
    return neg(maximum(neg(x), neg(y)))


def absolute(x: Scalar) -> Scalar:
    return maximum(maximum(x, neg(x)), ZERO)


def whole(x: Scalar) -> int | None:
    """The integer that x is exactly, if it is one of moderate length."""
    if isinstance(x, arb) and x.is_integer() and abs(x) < _LARGEST_EXPONENT:
        return int(x.mid().fmpq().p)
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 else None


def floor(x: Scalar) -> Scalar:
    if isinstance(x, Span):
        return hull(floor(x.low), floor(x.high))
    if isinstance(x, fmpq | float):
        return fmpq(x.floor()) if isinstance(x, fmpq) else UNKNOWN
    value = checked(ball(x).floor())
    return value if (k := whole(value)) is None else fmpq(k)


def exp(x: Scalar) -> Scalar:
    if isinstance(x, Span):
        return hull(exp(x.low), exp(x.high))
    if isinstance(x, float):
        return ZERO if x < 0 else x
    if ball(x) > _LARGEST_EXPONENT:
        return hull(arb(_LARGEST_EXPONENT).exp(), math.inf)
    if ball(x) < -_LARGEST_EXPONENT:
        return hull(ZERO, arb(-_LARGEST_EXPONENT).exp())
    return _finite(closed_forms.exp, arb.exp, x)


def log(x: Scalar, rounded: bool = False) -> Scalar:
    if sign(x) != 1:
        return UNKNOWN
    if isinstance(x, Span):
        return hull(log(x.low), log(x.high))
    if isinstance(x, Exact) and not rounded:
        with suppress(TooLong):
            return closed_forms.log(x)
    return x if isinstance(x, float) else checked(closed_forms.ball_log(x))


def weighted_log(weight: Scalar, x: Scalar, rounded: bool = False) -> Scalar:
    return ZERO if sign(weight) == 0 else mul(weight, log(x, rounded))


def _whole_power(x: Scalar, k: int) -> Scalar:
    if is_unknown(x) or (k < 0 and not sign(x)):
        return UNKNOWN
    if k == 0:
        return ONE
    if isinstance(x, float):
        return ZERO if k < 0 else x if k % 2 else math.inf
    if isinstance(x, Span) or (isinstance(x, arb) and sign(x) is None):
        inside = [ZERO] if sign(x) is None else []
        return hull(*(_whole_power(end, k) for end in ends(x)), *inside)
    return _finite(lambda a: closed_forms.power(a, k), lambda a: a**k, x)


def power(x: Scalar, y: Scalar) -> Scalar:
    """A whole exponent takes any base; any other needs a base ≥ 0."""
    k = whole(y)
    if k is not None and abs(k) < _LARGEST_EXPONENT:
        return _whole_power(x, k)
    if isinstance(y, float):
        return UNKNOWN
    if sign(x) == 1:
        return exp(mul(y, log(x)))
    if sign(y) == 1 and (order := signs(x)) and order[0] == 0:
        return ZERO if order[1] == 0 else hull(ZERO, power(ends(x)[1], y))
    return UNKNOWN


def pi() -> Scalar:
    return closed_forms.atom("pi", (), arb.pi())


def _constant(term: Term) -> Scalar:
    """A value in an operator's record."""
    if (value := rational(term)) is not None:
        return fmpq(value.numerator, value.denominator)
    parts = map(_constant, term.args)
    match term.op:
        case "pi":
            return pi()
        case "infinity":
            return math.inf
        case "add" | "mul":
            return reduce(add if term.op == "add" else mul, parts)
    operations: dict[str, Callable[..., Scalar]] = {"neg": neg, "div": div, "pow": power, "exp": exp, "log": log}
    return operations[term.op](*parts) if term.op in operations else UNKNOWN


def _exact_value(function: str, x: Exact) -> Scalar | None:
    """The values that textbook equalities turn on."""
    record = OPERATORS[function]
    if function == "gamma" and isinstance(x, fmpq) and x.q <= 2 and 0 < x < _LARGEST_EXACT_FACTORIAL:
        k = int(x.floor())
        if x.q == 1:
            return fmpq(math.factorial(k - 1))
        return mul(fmpq(math.perm(2 * k, k), 4**k), power(pi(), ONE / 2))
    if function in ("sin", "cos") and (quarters := whole(div(add(x, x), pi()))) is not None:
        return fmpq((0, 1, 0, -1)[(quarters + (function == "cos")) % 4])
    if record.symmetry and sign(x) == -1:  # so that 1 - Φ(x) cancels exactly, however far out x is
        return add(mul(fmpq(record.symmetry.sign), special(function, neg(x))), fmpq(record.symmetry.shift))
    for point, value in record.values.items():
        if rational(point) is not None and x == _constant(point):
            return _constant(expand(value))
    return None


def special(function: str, x: Scalar) -> Scalar:
    """A primitive function of one real number, by its record."""
    record = OPERATORS[function]
    if isinstance(x, Span):
        if record.monotone or (function == "gamma" and x.low >= 2):
            return hull(special(function, x.low), special(function, x.high))
        return UNKNOWN if _may_be_infinite(x) else special(function, x.low.union(x.high))
    if isinstance(x, float):
        end = record.at_infinity.get(sign(x) or 0)
        return UNKNOWN if end is None else _constant(expand(end))
    if isinstance(x, Exact) and (known := _exact_value(function, x)) is not None:
        return known
    value = checked(record.ball(ball(x))) if record.ball else UNKNOWN
    return closed_forms.atom(function, (x,), value) if isinstance(x, Exact) and isinstance(value, arb) else value
