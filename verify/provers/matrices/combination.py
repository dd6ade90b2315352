"""An LP that writes a number as a sum of known non-negative ones, each times a non-negative monomial."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import sympy

from verify.language.terms import Term
from verify.operators.arithmetic import ONE, product_of, sum_of
from verify.provers.cones import conic_weights
from verify.provers.matrices.algebra import Sign
from verify.provers.matrices.facts import Step
from verify.provers.matrices.gram import Column
from verify.provers.matrices.reasons import Scalar
from verify.provers.matrices.setting import Setting
from verify.provers.matrices.words import UNIT, expanded
from verify.runtime.budget import Budget

Vector = dict[Scalar, Fraction]
_ROUNDS = 2
_MOST_COLUMNS = 2500
_MARGIN = Fraction(1, 1000)
_STRICT = "strict"


@lru_cache(maxsize=1 << 14)
def monomials(value: Scalar) -> Vector:
    terms = (term.as_coeff_Mul(rational=True) for term in sympy.Add.make_args(expanded(value)))
    return {monomial: Fraction(c.p, c.q) for c, monomial in terms if c}


def _times(multiplier: Scalar, value: Scalar) -> Vector:
    vector: Vector = {}
    for monomial, c in monomials(value).items():
        for key, weight in _product(multiplier, monomial).items():
            vector[key] = vector[key] + c * weight if key in vector else c * weight
    return {key: weight for key, weight in vector.items() if weight}


@lru_cache(maxsize=1 << 15)
def _product(multiplier: Scalar, monomial: Scalar) -> Vector:
    return monomials(multiplier * monomial)


def combinations(
    target: Scalar, columns: list[Column], setting: Setting, strict: bool, budget: Budget
) -> Iterator[tuple[Term, list[Step]]]:
    """Sums that equal the target and whose signs are evident, each with the steps that it rests on."""
    by_value = {c.value: c for c in sorted(columns, key=lambda c: -len(c.steps)) if c.value != 0}
    columns = [Column(UNIT, lambda: ONE), *(c for c in by_value.values() if c.value != 1)]
    numbers = {atom for term, atom in setting.atoms.items() if term.op == "symbol"}
    determinants = {atom for term, atom in setting.atoms.items() if term.op == "det"}
    bounds = [c.value for c in columns if c.value.is_Add and c.value.free_symbols <= numbers]
    chosen = {(UNIT, j): monomials(c.value) for j, c in enumerate(columns)}
    frontier = list(monomials(target))
    seen: set[Scalar] = set()
    for _ in range(_ROUNDS):
        pairs = [pair for pair in _multiples(frontier, columns, numbers, determinants, bounds) if pair not in chosen]
        pairs = pairs[: max(0, _MOST_COLUMNS - len(chosen))]
        if seen and not pairs:
            return
        budget.spend(len(pairs) / 4)
        added = {(q, j): _times(q, columns[j].value) for q, j in pairs}
        chosen |= added
        seen |= set(frontier)
        touching = (vector for vector in chosen.values() if not seen.isdisjoint(vector))
        frontier = [m for m in dict.fromkeys(m for vector in touching for m in vector) if m not in seen]
        if found := _solve(target, chosen, columns, setting, strict, budget):
            yield found


def _multiples(
    wanted: list[Scalar], columns: list[Column], numbers: set[Scalar], determinants: set[Scalar], bounds: list[Scalar]
) -> Iterator[tuple[Scalar, int]]:
    """Multipliers that bring a monomial of a column to a wanted one."""
    holders: dict[Scalar, list[int]] = {}
    for j, c in enumerate(columns):
        for monomial in monomials(c.value):
            holders.setdefault(monomial, []).append(j)
    atoms = {monomial: monomial.free_symbols - numbers for monomial in holders}
    for goal in wanted:
        within = goal.free_symbols
        for monomial in (m for m in holders if atoms[m] - determinants <= within):
            q = goal / monomial
            usable = holders[monomial] if atoms[monomial] or not within - numbers else [0] * (monomial == 1)
            if usable and all(map(_is_nonnegative, sympy.Mul.make_args(q))):
                for multiplier in (q, *(q * bound for bound in bounds if monomial != 1)):
                    yield from ((multiplier, j) for j in usable)


def _is_nonnegative(factor: Scalar) -> bool:
    base, exponent = factor.as_base_exp()
    is_root = exponent.is_Rational and not exponent.is_Integer
    return bool(base.is_positive or (exponent.is_positive and (is_root or factor.is_nonnegative)))


def _solve(
    target: Scalar,
    chosen: dict[tuple[Scalar, int], Vector],
    columns: list[Column],
    setting: Setting,
    strict: bool,
    budget: Budget,
) -> tuple[Term, list[Step]] | None:
    keys, vectors, wanted = list(chosen), list(chosen.values()), monomials(target)
    if strict:
        positive = [not c.is_pair and setting.sign(c.term()) == Sign.POSITIVE for c in columns]
        vectors = [v | {_STRICT: Fraction(1)} if positive[j] and q.is_positive else v for (q, j), v in chosen.items()]
        vectors, wanted = [*vectors, {_STRICT: Fraction(-1)}], wanted | {_STRICT: _MARGIN}
    costs = [1 + len(columns[j].steps) + len(chosen[q, j]) / 10 for q, j in keys] + [0] * strict
    weights = conic_weights(wanted, vectors, budget, costs)
    if weights is None:
        return None
    used = [(weight, *keys[i]) for i, weight in weights.items() if i < len(keys)]
    parts = []
    for weight, q, j in used:
        multiplier = sympy.Mul(sympy.Rational(weight.numerator, weight.denominator), q, evaluate=not q.is_Add)
        parts.append(product_of(t for t in (setting.scalar_term(multiplier), columns[j].term()) if t != ONE))
    return sum_of(parts), list(dict.fromkeys(step for _, _, j in used for step in columns[j].steps))
