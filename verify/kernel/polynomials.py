"""Factored polynomials in opaque bases, and the terms that a person would write for them."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm
from typing import NamedTuple, TypeAlias

from flint import fmpz_poly

from verify.language.terms import Number, Term
from verify.operators.arithmetic import ONE, product_of, sqrt, sum_of
from verify.operators.elementary import exp

Monomial: TypeAlias = tuple[tuple[Term, Fraction], ...]  # bases and their exponents
Polynomial: TypeAlias = tuple[tuple[Fraction, Monomial], ...]


class Factored(NamedTuple):
    constant: Fraction
    factors: tuple[tuple[Polynomial, int], ...]

    @property
    def term(self) -> Term:
        constant = self.constant
        powers: dict[Term, Fraction] = {}
        for polynomial, times in self.factors:
            if len(polynomial) == 1:
                constant *= polynomial[0][0] ** times
                for base, exponent in polynomial[0][1]:
                    powers[base] = powers.get(base, 0) + exponent * times
                continue
            sign = -1 if constant < 0 and times % 2 and any(c < 0 for c, _ in polynomial) else 1
            constant, base = sign * constant, polynomial_term(polynomial, sign)
            powers[base] = powers.get(base, 0) + Fraction(times)
        return monomial_term(constant, powers.items())


def common_step(a: Fraction, b: Fraction) -> Fraction:
    """The largest rational of which both are whole multiples."""
    return Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator))


def cosine_polynomial(n: int) -> list[int]:
    """The coefficients, lowest first, of the minimal polynomial of cos(π/n)."""
    return [int(c) << k for k, c in enumerate(fmpz_poly.cos_minpoly(2 * n).coeffs())]


@lru_cache(maxsize=1 << 14)
def precedence(base: Term) -> tuple[bool, bool, bool, str]:
    """A fixed order of bases: constants, symbols, the rest, and logarithms last."""
    return base.op == "log", bool(base.free), bool(base.args), repr(base)


def monomial_term(coefficient: Fraction, powers: Iterable[tuple[Term, Fraction]]) -> Term:
    if coefficient <= 0:
        return -monomial_term(-coefficient, powers) if coefficient else Number(0)
    above: list[Term] = [] if coefficient.numerator == 1 else [Number(coefficient.numerator)]
    below: list[Term] = [] if coefficient.denominator == 1 else [Number(coefficient.denominator)]
    for base, exponent in sorted(powers, key=lambda power: precedence(power[0])):
        if base.op == "exp" and exponent:
            above.append(exp(monomial_term(exponent, _powers_in(base.args[0]))))
        elif size := abs(exponent):
            power = base if size == 1 else sqrt(base) if 2 * size == 1 else base ** monomial_term(size, ())
            (above if exponent > 0 else below).append(power)
    return product_of(above) / product_of(below) if below else product_of(above)


def _powers_in(term: Term) -> list[tuple[Term, Fraction]]:
    if term.op == "div":
        return _powers_in(term.args[0]) + [(base, -exponent) for base, exponent in _powers_in(term.args[1])]
    return [(factor, Fraction(1)) for factor in (term.args if term.op == "mul" else (term,)) if factor != ONE]


@lru_cache(maxsize=1 << 14)
def polynomial_term(polynomial: Polynomial, sign: int = 1) -> Term:
    """The polynomial or its negative, with the positive monomials first."""
    return sum_of(monomial_term(sign * c, powers) for c, powers in sorted(polynomial, key=lambda m: sign * m[0] < 0))
