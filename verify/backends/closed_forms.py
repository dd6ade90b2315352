"""Exact irrational numbers, in a normal form that shows when two of them are equal. Balls can never show that.

A closed form is a sum of terms c · exp(F) · ∏ aᵏ: c is rational, F is exact, and each atom a is π, the logarithm of a
prime, or a function's value that we leave alone. So √2 is exp(½ log 2), and an entropy of a rational law is a
combination of logarithms of primes. Every rewriting is an identity: equal forms are equal numbers, though equal numbers
may have different forms. Callers check domains first.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from math import prod
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

LONGEST_RATIONAL = 1 << 16  # bits
_MOST_TERMS = 100
_HIGHEST_POWER = 32
_LONGEST_FACTORED = 512  # bits
ZERO, ONE = fmpq(0), fmpq(1)


class TooLong(Exception):
    """The exact form is not worth keeping: go on with a ball."""


@dataclass(frozen=True)
class Atom:
    """The value of a function at exact arguments. The function "group" is the identity: it lets us divide by a sum."""

    function: str
    arguments: tuple[Any, ...]
    ball: arb = field(compare=False)


Monomial: TypeAlias = tuple["Exact", frozenset[tuple[Atom, int]]]
_UNIT: Monomial = (ZERO, frozenset())


@dataclass(frozen=True)
class Closed:
    terms: frozenset[tuple[Monomial, fmpq]]

    @cached_property
    def ball(self) -> arb:
        values = (c * ball(f).exp() * prod(_ball_power(a.ball, k) for a, k in atoms) for (f, atoms), c in self.terms)
        return sum(values, arb(0))


Exact: TypeAlias = fmpq | Closed


def ball(x: Exact | arb) -> arb:
    return x.ball if isinstance(x, Closed) else arb(x)


def ball_log(x: Exact | arb) -> arb:
    """The logarithm, without rounding away the difference of an exact number from 1."""
    if not isinstance(x, arb) and abs(ball(x) - 1) < 2**-20:
        with suppress(TooLong):
            return ball(x - 1 if isinstance(x, fmpq) else add(x, -ONE)).log1p()
    return ball(x).log()


def _ball_power(x: arb, k: int) -> arb:
    return prod([x if k > 0 else 1 / x] * abs(k), start=arb(1))


def terms_of(x: Exact) -> Iterable[tuple[Monomial, fmpq]]:
    return x.terms if isinstance(x, Closed) else [(_UNIT, x)]


def _collect(terms: Iterable[tuple[Monomial, fmpq]]) -> Exact:
    sums: dict[Monomial, fmpq] = {}
    for monomial, c in terms:
        sums[monomial] = sums.get(monomial, ZERO) + c
    kept = [(monomial, c) for monomial, c in sums.items() if c != 0]
    if len(kept) > _MOST_TERMS or any(c.height_bits() > LONGEST_RATIONAL for _, c in kept):
        raise TooLong
    return sums.get(_UNIT, ZERO) if all(monomial == _UNIT for monomial, _ in kept) else Closed(frozenset(kept))


def _monomial(c: fmpq, exponent: Exact, atoms: Iterable[tuple[Atom, int]]) -> Exact:
    """c · exp(exponent) · ∏ aᵏ, after moving whole multiples of logarithms out of the exponent."""
    powers: dict[Atom, int] = {}
    for a, k in atoms:
        powers[a] = powers.get(a, 0) + k
    if any(abs(k) > _HIGHEST_POWER for k in powers.values()):
        raise TooLong
    factors, rest = [], []
    for monomial, multiple in terms_of(exponent):
        inner, logs = monomial
        if inner == ZERO and [(a.function, k) for a, k in logs] == [("log", 1)] and (whole := multiple.floor()):
            factors.append(power(next(iter(logs))[0].arguments[0], int(whole)))
            multiple -= whole
        rest.append((monomial, multiple))
    return reduce(mul, factors, _collect([((_collect(rest), frozenset(p for p in powers.items() if p[1])), c)]))


def atom(function: str, arguments: tuple[Any, ...], value: arb) -> Exact:
    return _monomial(ONE, ZERO, [(Atom(function, arguments, value), 1)])


def add(x: Exact, y: Exact) -> Exact:
    return _collect([*terms_of(x), *terms_of(y)])


def mul(x: Exact, y: Exact) -> Exact:
    if isinstance(x, fmpq):
        return _collect((monomial, x * c) for monomial, c in terms_of(y))
    if isinstance(y, fmpq):
        return mul(y, x)
    if len(x.terms) * len(y.terms) > _MOST_TERMS:
        raise TooLong
    products = (_monomial(c * d, add(f, g), [*a, *b]) for (f, a), c in x.terms for (g, b), d in y.terms)
    return _collect(term for product in products for term in terms_of(product))


def _rational_power(x: fmpq, k: int) -> fmpq:
    if abs(k) * (x.height_bits() - 1) > LONGEST_RATIONAL or k.bit_length() > 62:
        raise TooLong
    return x**k


def power(x: Exact, k: int) -> Exact:
    """A whole power; x is not zero if k is negative."""
    if isinstance(x, fmpq):
        return _rational_power(x, k)
    if len(x.terms) == 1:
        (((exponent, atoms), c),) = x.terms
        return _monomial(_rational_power(c, k), mul(fmpq(k), exponent), [(a, j * k) for a, j in atoms])
    if k < 0:
        return _monomial(ONE, ZERO, [(Atom("group", (x,), x.ball), k)])
    if k > _HIGHEST_POWER:
        raise TooLong
    factors: list[Exact] = [ONE, *[x] * k]
    return reduce(mul, factors)


def exp(x: Exact) -> Exact:
    return _monomial(ONE, x, [])


def log(x: Exact) -> Exact:
    """The logarithm of a positive number."""
    ((exponent, atoms), c), *others = terms_of(x)
    if others or not all(a.ball > 0 for a, _ in atoms):
        return atom("log", (x,), ball_log(x))
    factors = [(fmpq(p), sign * k) for sign, n in ((1, c.p), (-1, c.q)) for p, k in _factors(n)]
    logs = [mul(fmpq(k), atom("log", (p,), arb(p).log())) for p, k in factors]
    logs += [mul(fmpq(k), atom("log", (_ungrouped(a),), a.ball.log())) for a, k in atoms]
    return reduce(add, logs, exponent)


def _factors(n: fmpz) -> list[tuple[fmpz, int]]:
    """A large factor may be composite, which can only hide an equality."""
    if n.bit_length() > _LONGEST_FACTORED:
        raise TooLong
    return n.factor() if n.bit_length() <= 62 else n.factor_smooth(12)


def _ungrouped(a: Atom) -> Exact:
    return a.arguments[0] if a.function == "group" else atom(a.function, a.arguments, a.ball)


def is_zero(x: Exact, rounds: int = 4) -> bool:
    """Whether the form vanishes once its denominators are cleared."""
    groups = [(a, k) for (_, atoms), _ in terms_of(x) for a, k in atoms if a.function == "group"]
    if not groups or not rounds:
        return x == ZERO
    group, lowest = min(groups, key=lambda pair: pair[1])
    cleared = (
        mul(
            _monomial(c, exponent, [(a, k) for a, k in atoms if a != group]),
            power(group.arguments[0], dict(atoms).get(group, 0) - min(lowest, 0)),
        )
        for (exponent, atoms), c in terms_of(x)
    )
    return is_zero(reduce(add, cleared), rounds - 1)
