"""The body of a mean as a combination of random monomials, with coefficients that do not depend on the outcome.

Nothing here proves anything. Exponentials are gathered into one, and indicators multiply as events intersect.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

from verify.kernel.domains import meaning
from verify.kernel.polynomials import monomial_term
from verify.kernel.rejection import require
from verify.language.sorts import is_scalar
from verify.language.terms import Number, Term, rebuild
from verify.operators import unfold
from verify.operators.arithmetic import ONE, ZERO, abs_, product_of, rational, sum_of
from verify.operators.elementary import exp
from verify.operators.logic import all_of, conjuncts, indicator

Monomial: TypeAlias = tuple[tuple[Term, int], ...]
Polynomial: TypeAlias = dict[Monomial, Fraction]
Part: TypeAlias = tuple[Term, Term]  # a coefficient, and a random term
_MOST_MONOMIALS, _HIGHEST_POWER = 200, 8
_ABBREVIATIONS = ("defined", "call")

# Ways to write a number that is made of vectors as a polynomial in simpler ones.
EXPANDERS: list[Callable[[Term, Term], Term | None]] = []


class Form(NamedTuple):
    """Σ c·m + constant."""

    parts: tuple[Part, ...]
    constant: Term = ZERO

    @property
    def random(self) -> Term:
        return sum_of(scaled(c, m) for c, m in self.parts)

    def is_just(self, term: Term) -> bool:
        return self.constant == ZERO and [(c, meaning(m)) for c, m in self.parts] == [(ONE, meaning(term))]


def scaled(coefficient: Term, term: Term) -> Term:
    return term if coefficient == ONE else coefficient * term


@lru_cache(maxsize=1 << 12)
def form_of(body: Term, outcome: Term) -> Form:
    """With everything multiplied out. Raises Rejected if that is too long."""
    return _collected(_Expansion(outcome).of(body), outcome)


@lru_cache(maxsize=1 << 12)
def coarse_form_of(body: Term, outcome: Term) -> Form:
    """With the random terms of each sum kept together: X + Y may have a mean though X has none."""
    return _collected(_Expansion(outcome, keeps_sums=True).of(body), outcome)


@lru_cache(maxsize=1 << 12)
def shallow_form_of(body: Term, outcome: Term) -> Form:
    """With only sums and constant factors opened."""
    parts = list(_summands(body, ONE, outcome))
    constant = sum_of(scaled(c, term) for c, term in parts if outcome not in term.free)
    return Form(tuple(part for part in parts if outcome in part[1].free), constant)


def _summands(term: Term, scale: Term, outcome: Term) -> Iterator[Part]:
    random = [arg for arg in term.args if outcome in arg.free] if outcome in term.free else []
    if random and term.op in ("add", "defined"):
        for arg in term.args if term.op == "add" else term.args[:1]:
            yield from _summands(arg, scale, outcome)
    elif random and term.op == "neg":
        yield from _summands(random[0], -scale, outcome)
    elif term.op == "div" and random == [term.args[0]]:
        yield from _summands(random[0], scale / term.args[1], outcome)
    elif term.op == "mul" and 0 < len(random) < len(term.args):
        constants = product_of(arg for arg in term.args if outcome not in arg.free)
        yield from _summands(product_of(random), scaled(scale, constants), outcome)
    else:
        yield scale, term


def put_for(part: Term, value: Term, term: Term) -> Term:
    """The term with a value wherever it has a random part, outside its inner means."""
    if meaning(term) == meaning(part):
        return value
    if term.free.isdisjoint(part.free) or not part.free <= term.free or not term.args or term.op == "call":
        return term
    return rebuild(term, (put_for(part, value, arg) for arg in term.args))


def factors_of(monomial: Term) -> list[tuple[Term, int]]:
    """Its bases and their whole exponents."""
    return [_as_power(factor) for factor in (monomial.args if monomial.op == "mul" else (monomial,))]


def _as_power(term: Term) -> tuple[Term, int]:
    times = rational(term.args[1]) if term.op == "pow" else None
    return (term.args[0], int(times)) if times and times.denominator == 1 and times > 0 else (term, 1)


class _Expansion:
    def __init__(self, outcome: Term, keeps_sums: bool = False) -> None:
        self._outcome, self._keeps_sums = outcome, keeps_sums
        self._atoms: dict[Term, Term] = {}

    def of(self, term: Term) -> Polynomial:
        if (value := rational(term)) is not None:
            return {(): value} if value else {}
        is_random = self._outcome in term.free
        match term.op, term.args:
            case "add", parts:
                random = [part for part in parts if self._outcome in part.free] if self._keeps_sums else []
                if len(random) > 1:
                    return _added([self._atom(sum_of(random)), *(self.of(x) for x in parts if x not in random)])
                return _added(map(self.of, parts))
            case "neg", (u,):
                return _times({(): Fraction(-1)}, self.of(u))
            case "mul" | "inner", parts if all(is_scalar(part.sort) for part in parts):
                return reduce(_times, map(self.of, parts))
            case "div", (u, v):
                return _times(self.of(u), self._reciprocal(v))
            case "pow", (u, v) if (times := rational(v)) and times.denominator == 1 and 0 < times <= _HIGHEST_POWER:
                if (plain := self._expanded_by_others(term)) is not None:
                    return self.of(plain)
                return reduce(_times, [self.of(u.args[0] if u.op == "abs" and times % 2 == 0 else u)] * int(times))
            case "indicator", (event,) if is_random:
                return self._event(event)
            case "abs", (u,) if is_random and (part := self._multiple(u)):
                return _times(self._size(part[0]), self._atom(abs_(part[1])))
            case "pow", (u, p) if u.op == "abs" and self._outcome not in p.free and (part := self._multiple(u.args[0])):
                return _times(self._atom(abs_(part[0]) ** p), self._atom(abs_(part[1]) ** p))
            case op, _ if op in _ABBREVIATIONS and (unfolded := unfold(term)) is not None:
                return self.of(unfolded)
        return self._atom(term) if (plain := self._expanded_by_others(term)) is None else self.of(plain)

    def _expanded_by_others(self, term: Term) -> Term | None:
        found = (expander(term, self._outcome) for expander in EXPANDERS if self._outcome in term.free)
        return next((plain for plain in found if plain is not None and plain != term), None)

    def _atom(self, term: Term, times: int = 1) -> Polynomial:
        return {((self._atoms.setdefault(meaning(term), term), times),): Fraction(1)}

    def _size(self, constant: Term) -> Polynomial:
        value = rational(constant)
        return self._atom(abs_(constant)) if value is None else {(): abs(value)}

    def _multiple(self, term: Term) -> Part | None:
        """The term as a constant other than 1 times another."""
        parts, constant = shallow_form_of(term, self._outcome)
        return parts[0] if len(parts) == 1 and constant == ZERO and parts[0][0] != ONE else None

    def _reciprocal(self, term: Term) -> Polynomial:
        below = self.of(term)
        if len(below) != 1:
            return self._atom(term, -1)
        ((monomial, value),) = below.items()
        return {tuple((base, -times) for base, times in monomial): 1 / value}

    def _event(self, event: Term) -> Polynomial:
        def opposite(polynomial: Polynomial) -> Polynomial:
            return _added([{(): Fraction(1)}, {monomial: -value for monomial, value in polynomial.items()}])

        match event.op, event.args:
            case "not", (inner,):
                return opposite(self._event(inner))
            case "and", parts:
                return reduce(_times, map(self._event, parts))
            case "or", parts:
                return opposite(reduce(_times, (opposite(self._event(part)) for part in parts)))
        return self._atom(indicator(event))


def _added(polynomials: Iterable[Polynomial]) -> Polynomial:
    total: defaultdict[Monomial, Fraction] = defaultdict(Fraction)
    for polynomial in polynomials:
        for monomial, value in polynomial.items():
            total[monomial] += value
    require(len(total) <= _MOST_MONOMIALS, "this has too many terms")
    return {monomial: value for monomial, value in total.items() if value}


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    return _added({_merged((*m, *n)): a * b} for m, a in first.items() for n, b in second.items())


def _merged(powers: Iterable[tuple[Term, int]]) -> Monomial:
    total: defaultdict[Term, int] = defaultdict(int)
    for base, times in powers:
        total[base] = 1 if base.op == "indicator" and times > 0 else total[base] + times
    return tuple(sorted(((base, times) for base, times in total.items() if times), key=repr))


def _collected(polynomial: Polynomial, outcome: Term) -> Form:
    coefficients: defaultdict[Term, list[Polynomial]] = defaultdict(list)
    for monomial, value in polynomial.items():
        constants = [(base, times) for base, times in monomial if outcome not in base.free]
        random = [(base, times) for base, times in monomial if outcome in base.free]
        if exponents := [scaled(Number(times), base.args[0]) for base, times in random if base.op == "exp"]:
            exponent = form_of(sum_of(exponents), outcome)
            random = [power for power in random if power[0].op != "exp"]
            random += [(exp(exponent.random), 1)] if exponent.parts else []
            constants += [(exp(exponent.constant), 1)] if exponent.constant != ZERO else []
        if events := [part for base, _ in random if base.op == "indicator" for part in conjuncts(base.args[0])]:
            random = [*(power for power in random if power[0].op != "indicator"), (indicator(all_of(*events)), 1)]
        coefficients[_product(random)].append({_merged(constants): value})
    written = {monomial: _written(_added(parts)) for monomial, parts in coefficients.items()}
    constant = written.pop(ONE, ZERO)
    return Form(tuple((written[m], m) for m in sorted(written, key=repr) if written[m] != ZERO), constant)


def _product(powers: list[tuple[Term, int]]) -> Term:
    above = product_of(base if times == 1 else base**times for base, times in powers if times > 0)
    below = product_of(base if times == -1 else base**-times for base, times in powers if times < 0)
    return above if below == ONE else above / below


def _written(polynomial: Polynomial) -> Term:
    def term(monomial: Monomial, value: Fraction) -> Term:
        if not monomial:
            return monomial_term(value, ())
        size = scaled(monomial_term(abs(value), ()), _product(list(monomial)))
        return size if value > 0 else -size

    return sum_of(term(*item) for item in sorted(polynomial.items(), key=lambda item: (item[1] < 0, repr(item[0]))))
