"""Rational combinations of monomials, whose factors (the atoms) are terms raised to rational powers."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias

from verify.explain.sums import is_flag
from verify.language.terms import Number, Symbol, Term, substitute
from verify.operators.arithmetic import product_of, sum_of

Monomial: TypeAlias = frozenset[tuple[Term, Fraction]]
UNIT: Monomial = frozenset()

spelling = lru_cache(maxsize=1 << 14)(repr)


def monomial(*groups: Iterable[tuple[Term, Fraction]]) -> Monomial:
    powers: dict[Term, Fraction] = {}
    for group in groups:
        for atom, power in group:
            powers[atom] = powers[atom] + power if atom in powers else power
    return frozenset(
        (atom, Fraction(1) if power > 0 and is_flag(atom) else power) for atom, power in powers.items() if power
    )


def raised(factors: Monomial, exponent: Fraction | int) -> Monomial:
    return frozenset((atom, power * exponent) for atom, power in factors)


@lru_cache(maxsize=1 << 14)
def in_order(factors: Monomial) -> tuple[tuple[Term, Fraction], ...]:
    return tuple(sorted(factors, key=lambda factor: spelling(factor[0])))


class Polynomial:
    def __init__(self, terms: Iterable[tuple[Monomial, Fraction | int]] = ()) -> None:
        collected: dict[Monomial, Fraction | int] = {}
        for factors, coefficient in terms:
            collected[factors] = collected[factors] + coefficient if factors in collected else coefficient
        self.coefficients = {m: c if isinstance(c, Fraction) else Fraction(c) for m, c in collected.items() if c}

    @cached_property
    def _key(self) -> frozenset[tuple[Monomial, Fraction]]:
        return frozenset(self.coefficients.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self._key == other._key

    def __len__(self) -> int:
        return len(self.coefficients)

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        return iter(self._ordered)

    @cached_property
    def _ordered(self) -> list[tuple[Monomial, Fraction]]:
        """The same order in every process, with the constant last."""
        return sorted(
            self.coefficients.items(),
            key=lambda item: (not item[0], [(spelling(atom), power) for atom, power in in_order(item[0])]),
        )

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial([*self.coefficients.items(), *other.coefficients.items()])

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + other.scaled(-1)

    def __repr__(self) -> str:
        return repr(self.term)

    def scaled(self, factor: Fraction | int) -> "Polynomial":
        if factor == 1:
            return self
        return Polynomial((factors, coefficient * factor) for factors, coefficient in self.coefficients.items())

    def renamed(self, names: Mapping[Symbol, Symbol]) -> "Polynomial":
        return Polynomial((monomial((substitute(a, names), k) for a, k in factors), c) for factors, c in self)

    @property
    def leading(self) -> Fraction:
        return self._ordered[0][1] if self else Fraction(1)

    @property
    def constant(self) -> Fraction:
        return self.coefficients.get(UNIT, Fraction(0))

    @cached_property
    def atoms(self) -> list[Term]:
        return list(dict.fromkeys(atom for factors, _ in self for atom, _ in in_order(factors)))

    @cached_property
    def term(self) -> Term:
        return sum_of(_written(factors, coefficient) for factors, coefficient in self)


def _written(factors: Monomial, coefficient: Fraction) -> Term:
    powers = [atom if power == 1 else atom**power for atom, power in in_order(factors)]
    size = product_of([Number(abs(coefficient))] * (abs(coefficient) != 1) + powers)
    return size if coefficient > 0 else -size


def constant(value: Fraction | int) -> Polynomial:
    return Polynomial([(UNIT, value)])


@lru_cache(maxsize=1 << 14)
def single(atom: Term, power: Fraction | int = 1) -> Polynomial:
    return Polynomial([(frozenset({(atom, Fraction(power))}), 1)])


@lru_cache(maxsize=1 << 16)
def times(first: Monomial, second: Monomial) -> Monomial:
    return monomial(first, second)


def added(parts: Iterable[Polynomial]) -> Polynomial:
    return Polynomial(item for part in parts for item in part.coefficients.items())


def common_factor(form: Polynomial) -> Monomial:
    powers = [dict(m) for m in form.coefficients]
    return monomial((atom, min(m.get(atom, Fraction(0)) for m in powers)) for atom in form.atoms)


ZERO, ONE = constant(0), constant(1)
