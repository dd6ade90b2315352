"""Arb balls that hold a term's value at every point of a box. A ball is finite only if the term is defined there."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import add, mul, neg, truediv

from flint import arb, fmpq

from verify.language.terms import Term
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


OPERATIONS: dict[str, Callable[..., arb]] = {
    "add": lambda *terms: reduce(add, terms), "mul": lambda *factors: reduce(mul, factors),
    "neg": neg, "div": truediv, "pow": _power,
    "max": lambda *xs: reduce(arb.max, xs), "min": lambda *xs: reduce(arb.min, xs), "abs": abs, "floor": arb.floor,
    "weighted_log": lambda w, u: w * u.log(), "pi": arb.pi, "exp": arb.exp, "log": arb.log, "sin": arb.sin,
    "cos": arb.cos, "arctan": arb.atan, "arcsin": arb.asin, "erfc": arb.erfc, "gamma": arb.gamma,
    "digamma": arb.digamma,
}  # fmt: skip


def enclose(term: Term, known: dict[Term, arb]) -> arb:
    """The ball of an expanded term. `known` gives the symbols' balls, and gathers those of the subterms."""
    if term not in known:
        if (value := rational(term)) is not None:
            known[term] = ball_of(value)
        elif term.op in OPERATIONS and all(enclose(arg, known).is_finite() for arg in term.args):
            known[term] = OPERATIONS[term.op](*(known[arg] for arg in term.args))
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
