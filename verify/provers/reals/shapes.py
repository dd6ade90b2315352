"""Reading a normal form: which parts of it are transcendental, and where it vanishes or changes sign."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor, inf
from typing import NamedTuple

from verify.explain.reals import collected
from verify.kernel.facts import atoms_of
from verify.kernel.polynomials import Monomial, Polynomial, monomial_term, polynomial_term
from verify.kernel.rejection import Rejected
from verify.kernel.ring import factored, simplified
from verify.kernel.signs import Region
from verify.language.sorts import INTEGER
from verify.language.terms import OPERATORS, Number, Symbol, Term, size
from verify.operators import conditions, expand
from verify.operators.arithmetic import ZERO, difference, rational, sqrt
from verify.operators.elementary import PI, exp, log
from verify.operators.logic import le, lt

_DEEPEST, _LARGEST_SOLVED = 4, 30


def in_order(symbols: frozenset[Symbol]) -> list[Symbol]:
    return sorted(symbols, key=repr)


def functions_in(term: Term, x: Symbol | None = None) -> list[Term]:
    """The transcendental parts that vary: with x, if it is given."""
    return [atom for atom in atoms_of(expand(term)) if atom.args and (atom.free if x is None else x in atom.free)]


def product_term(powers: Monomial) -> Term:
    return monomial_term(Fraction(1), powers)


@lru_cache(maxsize=1 << 12)
def roots(term: Term, x: Symbol, region: Region, depth: int = 0) -> tuple[Term, ...]:
    """Values of x at which the term may vanish. They are guesses, and may even be undefined."""
    found: list[Term] = []
    with suppress(Rejected):
        for polynomial, _ in factored(term, region).factors if depth <= _DEEPEST else ():
            for guess in _equivalents(polynomial, x):
                with suppress(Rejected):
                    found += roots(guess, x, region, depth + 1) if x in guess.free else [simplified(guess, region)]
    return tuple(dict.fromkeys(found))


def _equivalents(polynomial: Polynomial, x: Symbol) -> Iterator[Term]:
    """Roots of an irreducible polynomial, or simpler terms in x that have the same ones."""
    parts = {powers: polynomial_term(c) for powers, c in collected(polynomial, lambda b, _: x in b.free).items()}
    constant = parts.pop((), ZERO)
    bases = list(dict.fromkeys(base for powers in parts for base, _ in powers))
    if len(parts) == 1 and len(bases) == 1:
        ((((base, exponent),), coefficient),) = parts.items()
        yield from _inverted(base, exponent, -constant / coefficient, x)
    elif len(parts) == 2 and len(bases) == 1 and len(exponents := sorted(powers[0][1] for powers in parts)) == 2:
        if exponents[1] == 2 * exponents[0]:
            b, a = (parts[((bases[0], exponent),)] for exponent in exponents)
            for sign in (1, -1):
                yield from _inverted(bases[0], exponents[0], (sign * sqrt(b**2 - 4 * a * constant) - b) / (2 * a), x)
    elif parts and all(len(powers) == 1 and powers[0][0].op == "log" and powers[0][1] == 1 for powers in parts):
        yield exp(polynomial_term(polynomial) / next(iter(parts.values()))) - 1
    elif len(parts) + (constant != ZERO) == 2 and all(base.op == "exp" for base in bases):
        one, other = (*(c * product_term(powers) for powers, c in parts.items()), constant)[:2]
        yield log(-one / other)
    elif len(halves := collected(polynomial, lambda b, k: x in b.free and k.denominator == 2)) == 2:
        one, other = (polynomial_term(c) * product_term(powers) for powers, c in halves.items())
        yield one**2 - other**2


def _inverted(base: Term, exponent: Fraction, value: Term, x: Symbol) -> Iterator[Term]:
    """From base^exponent = value."""
    for sign in (1, -1) if exponent % 2 == 0 and base.op != "exp" else (1,):
        target = value if exponent == 1 else sign * value ** (1 / exponent)
        if base == x:
            yield target
        elif base.args and (inverse := OPERATORS[base.op].inverse):
            yield base.args[0] - inverse(target)
        elif base.op in ("sin", "cos"):
            yield from (base.args[0] - k * PI / 2 for k in (0, 1, 2, -1))
        elif exponent != 1:
            yield base - target


class Bound(NamedTuple):
    """x lies on one side of a term: above it if `side` is 1."""

    term: Term
    side: int
    strict: bool

    def on(self, x: Term) -> Term:
        return (lt if self.strict else le)(*(self.term, x)[:: self.side])


@lru_cache(maxsize=1 << 12)
def bounds(x: Symbol, region: Region) -> tuple[Bound, ...]:
    """The bounds on x that the hypotheses give, leaving out those that another evidently improves on."""
    found = [bound for fact in region.facts if x in fact.free for bound in _bounds_from(fact, x, region)]
    for (value, nudge), side in zip(region.range(x), (1, -1), strict=True):
        if abs(value) != inf and Fraction(value).denominator < 10**6:
            found.append(Bound(monomial_term(Fraction(value), ()), side, bool(nudge)))
    if x.sort == INTEGER:
        found = [_rounded(bound) for bound in found]
    kept: list[Bound] = []
    for bound in dict.fromkeys(found):
        if not any(_improves(other, bound, region) for other in kept):
            kept = [*(other for other in kept if not _improves(bound, other, region)), bound]
    return tuple(kept)


def _improves(a: Bound, b: Bound, region: Region) -> bool:
    """A constant bound is kept beside a better one that varies: a proof may forget the latter."""
    comparable = a.side == b.side and bool(a.term.free) == bool(b.term.free)
    return comparable and region.evidently(b._replace(strict=b.strict and not a.strict).on(a.term))


def _rounded(bound: Bound) -> Bound:
    if (value := rational(bound.term)) is None:
        return bound
    edge = bound.side * value
    return Bound(Number(bound.side * (floor(edge) + 1 if bound.strict else ceil(edge))), bound.side, False)


def _bounds_from(fact: Term, x: Symbol, region: Region) -> Iterator[Bound]:
    if fact.op not in ("le", "lt", "ne"):
        return
    for side in (1, -1):
        other, this = fact.args[::side]
        if fact.op != "ne" and this == x and x not in other.free:
            yield Bound(other, side, fact.op == "lt")
            return
    for root in roots(difference(*fact.args), x, region) if size(fact) <= _LARGEST_SOLVED else ():
        options = (Bound(root, side, fact.op != "le") for side in (1, -1))
        if all(map(region.shows, conditions(root))):
            yield from (bound for bound in options if region.shows(bound.on(x)))
