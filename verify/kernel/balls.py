"""Arb balls that hold a term's value at every point of a box. A ball is finite only if the term is defined there."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import add, mul, neg, truediv

from flint import arb, fmpq

from verify.language.terms import OPERATORS, Term
from verify.operators.arithmetic import rational


def ball_of(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def exact(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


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


def on_balls(op: str) -> Callable[..., arb] | None:
    """What an operation of real arithmetic, or a primitive function, does to balls. None for any other operator."""
    return _ARITHMETIC.get(op) or (OPERATORS[op].ball if op in OPERATORS else None)


def enclose(term: Term, known: dict[Term, arb]) -> arb:
    """The ball of an expanded term. `known` gives the symbols' balls, and gathers those of the subterms."""
    if term not in known:
        if (value := rational(term)) is not None:
            known[term] = ball_of(value)
        elif (operation := on_balls(term.op)) and all(enclose(arg, known).is_finite() for arg in term.args):
            known[term] = operation(*(known[arg] for arg in term.args))
        else:
            known[term] = arb.nan()
    return known[term]


def rational_bounds(term: Term) -> tuple[Fraction, Fraction] | None:
    """Short rationals strictly below and above a constant of moderate size."""
    value = enclose(term, {})
    if not 1e-100 < abs(value) < 1e100:
        return None
    slack = abs(value) * 2.0**-30
    low, high = exact((value - slack).lower()), exact((value + slack).upper())
    unit = Fraction(2) ** (low.numerator.bit_length() - low.denominator.bit_length() - 30)
    return low // unit * unit, -(-high // unit) * unit
