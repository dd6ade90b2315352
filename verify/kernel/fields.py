"""Fractions of FLINT's polynomials, in generators that stand for powers of terms."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from verify.kernel.polynomials import Factored, Polynomial, common_step, precedence
from verify.kernel.rejection import require
from verify.language.terms import Term

_MOST_PRODUCTS, _MOST_MONOMIALS, _MOST_GENERATORS, _HIGHEST_FACTORED_DEGREE = 400_000, 3_000, 256, 100


class Restart(Exception):
    """A finer step or a larger ring is needed; the field has noted which."""


@dataclass(frozen=True)
class Ratio:
    above: Any
    below: Any

    def __add__(self, other: "Ratio") -> "Ratio":
        common = self.below.gcd(other.below)
        mine, theirs = self.below / common, other.below / common
        return _lowest(_times(self.above, theirs) + _times(other.above, mine), _times(self.below, theirs))

    def __neg__(self) -> "Ratio":
        return Ratio(-self.above, self.below)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        return _lowest(_times(self.above, other.above), _times(self.below, other.below))

    def __pow__(self, times: int) -> "Ratio":
        require(self.can_raise(times), "this power is too large to multiply out")
        above, below = (self.above, self.below) if times >= 0 else (self.below, self.above)
        return _lowest(above ** abs(times), below ** abs(times))

    def can_raise(self, times: int) -> bool:
        size, times = max(len(self.above), len(self.below)), abs(times)
        bits = max(c.height_bits() for part in (self.above, self.below) for c in part.coeffs()) - 1
        few = size == 1 or (times <= _HIGHEST_FACTORED_DEGREE and comb(size + times - 1, times) <= 10 * _MOST_MONOMIALS)
        return times <= 1 or (few and bits * times <= 10_000)

    @property
    def constant(self) -> Fraction | None:
        return _fraction(self.above.leading_coefficient()) if self.above.is_constant() and self.below.is_one() else None


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _times(a: Any, b: Any) -> Any:
    require(len(a) * len(b) <= _MOST_PRODUCTS, "this is too large to multiply out")
    return a * b


def _lowest(above: Any, below: Any) -> Ratio:
    require(not below.is_zero(), "this divides by zero")
    if not below.is_constant():
        require(len(below) == 1 or max(above.total_degree(), below.total_degree()) < 10_000, "the degree is too high")
        common = above.gcd(below)
        above, below = above / common, below / common
    return Ratio(above / below.leading_coefficient(), below / below.leading_coefficient())


class Field:
    """Each generator is base^step. A relation between generators is led by the latest of them."""

    def __init__(self) -> None:
        self._size = 8
        self._steps: dict[Any, Fraction] = {}

    def start(self) -> None:
        self._ring = fmpq_mpoly_ctx.get(("g", self._size), "lex")
        self._generators: dict[tuple[Term, bool], Any] = {}
        self._meanings: list[tuple[Term, Fraction]] = []
        self._relations: dict[int, Any] = {}
        self._abbreviations: dict[int, Ratio] = {}

    def number(self, value: Fraction | int) -> Ratio:
        return self.whole(self._ring.constant(fmpq(value.numerator, value.denominator)))

    def whole(self, polynomial: Any) -> Ratio:
        return Ratio(polynomial, self._ring.constant(1))

    def step(self, key: Any, wanted: Fraction) -> Fraction:
        """A rational that divides all those ever wanted under this key."""
        old = self._steps.setdefault(key, abs(wanted))
        self._steps[key] = common_step(old, wanted)
        if self._steps[key] != old:
            raise Restart
        return old

    def generator(self, base: Term, step: Fraction = Fraction(1), order: int = 0, value: Ratio | None = None) -> Ratio:
        """The generator base^step, whose power of some order may be a polynomial `value` in earlier ones."""
        key = base, step == 1
        if key not in self._generators:
            if len(self._meanings) == self._size:
                self._size *= 2
                require(self._size <= _MOST_GENERATORS, "this has too many different parts")
                raise Restart
            self._meanings.append((base, step))
            self._generators[key] = generator = self._ring.gen(index := self._size - len(self._meanings))
            if value is not None:
                self._relations[index] = generator**order - value.above
        return self.whole(self._generators[key])

    def relate(self, generator: Ratio, zero: Ratio) -> None:
        """Record a polynomial in one generator that vanishes."""
        self._relations[generator.above.degrees().index(1)] = zero.above

    def abbreviation(self, base: Term, value: Ratio) -> Ratio:
        """A generator that equals a polynomial in earlier ones, for powers too high to multiply out."""
        require(value.below.is_one(), "only a polynomial is abbreviated")
        generator = self.generator(base)
        self._abbreviations[generator.above.degrees().index(1)] = value
        return generator

    def _spelled_out(self, polynomial: Any, index: int) -> Any:
        """Put back an abbreviation's value, apart from a high power of it that all the terms share."""
        generator, value = self._ring.gen(index), self._abbreviations[index]
        if (high := int(polynomial.degrees()[index])) <= 0:
            return polynomial
        shared = 0 if value.can_raise(high) else int(polynomial.term_content().degrees()[index])
        if not value.can_raise(high - shared):
            return polynomial
        return polynomial / generator**shared % (generator - value.above) * generator**shared

    def reduced(self, ratio: Ratio) -> Ratio:
        for index in sorted(self._abbreviations):
            ratio = _lowest(self._spelled_out(ratio.above, index), self._spelled_out(ratio.below, index))
        for index, relation in sorted(self._relations.items()):
            order, above, below = relation.degrees()[index], ratio.above, ratio.below
            if relation.degrees().count(0) == self._size - 1:  # a surd leaves the denominator
                missing = self._ring.gen(index) ** (-below.term_content().degrees()[index] % order)
                above, below = above * missing, below * missing
            if max(above.degrees()[index], below.degrees()[index]) >= order:
                require(max(above.total_degree(), below.total_degree()) < 1000, "the degree is too high")
                ratio = _lowest(above % relation, below % relation)
        return ratio

    def factored(self, ratio: Ratio) -> Factored:
        constant, factors = Fraction(1), []
        for part, side in ((ratio.above, 1), (ratio.below, -1)):
            require(len(part) <= _MOST_MONOMIALS, "this is too long to factor")
            content, pieces = self._pieces(part)
            constant *= _fraction(content) ** side
            for piece, times in pieces:
                polynomial = self._polynomial(piece)
                sign = 1 if polynomial[0][0] > 0 else -1
                constant *= sign ** int(times)
                factors.append((tuple((sign * c, powers) for c, powers in polynomial), side * int(times)))
        return Factored(constant, tuple(factors))

    @staticmethod
    def _pieces(polynomial: Any) -> tuple[Any, list[tuple[Any, int]]]:
        common = polynomial.term_content()
        if polynomial.is_zero() or (polynomial / common).total_degree() <= _HIGHEST_FACTORED_DEGREE:
            with suppress(OverflowError):  # python-flint cannot sort factors that have large coefficients
                return polynomial.factor()
        return fmpq(1), [*common.factor()[1], (polynomial / common, 1)]

    def _polynomial(self, piece: Any) -> Polynomial:
        monomials = []
        for degrees, coefficient in piece.terms():
            powers: dict[Term, Fraction] = {}
            for (base, step), degree in zip(self._meanings, reversed(degrees), strict=False):
                if degree:
                    powers[base] = powers.get(base, 0) + step * int(degree)
            monomials.append((_fraction(coefficient), tuple(sorted(powers.items(), key=lambda p: precedence(p[0])))))
        return tuple(sorted(monomials, key=lambda m: [(precedence(base), exponent) for base, exponent in m[1]]))
