"""Models with densities or heavy tails: each random number is an affine function of a few independent continuous ones.

Entropies and moments then have closed forms. The laws get short numbers, and the claim's other numbers are left for the
search among numbers to find.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from verify.backends.evaluation import Unevaluable
from verify.backends.models.chance import Grounding
from verify.backends.models.folding import chosen, folded, put
from verify.backends.models.integrals import EXPONENTIAL, LAPLACE, NORMAL, UNIFORM
from verify.backends.models.spaces import Space
from verify.language.claims import Claim
from verify.language.models import Entries, Factor, Model, Values, coordinates
from verify.language.sorts import INTEGER, OUTCOME, PROPOSITION, REAL, Function, Letter, Matrix, Table
from verify.language.terms import Number, Symbol, Term, apply, has, substitute, walk
from verify.operators import expand
from verify.operators.any_law import OMEGA
from verify.operators.arithmetic import ONE, ZERO, rational
from verify.operators.functions import function_of
from verify.operators.laws import normal
from verify.search.general.frames import GAUSSIAN, Frame, is_finite_law, variable_of
from verify.search.general.genes import value_sort
from verify.search.general.setting import KEPT, OF_DENSITIES, Given, densities_in, is_sampled
from verify.search.general.shapes import is_coefficient, takes_a_shape

T = TypeVar("T")
_SLOPES: tuple[int | Fraction, ...] = (1, 1, 1, 0, 0, 0, -1, 2, Fraction(1, 2), Fraction(-1, 2), 10, Fraction(1, 10))
_SHIFTS = (0, 0, 0, 0, 0, 1, 1, -1, Fraction(1, 2), Fraction(1, 10), 5)
# The weights of a normal variable and of a sign that take its place. The first two keep its variance.
_BUMPS = (None, (Fraction(3, 5), Fraction(4, 5)), (Fraction(7, 25), Fraction(24, 25)), (1, 3), (1, 30))
_PARAMETERS = (
    1,
    1,
    2,
    Fraction(1, 2),
    Fraction(1, 2),
    4,
    Fraction(1, 4),
    10,
    Fraction(1, 10),
    Fraction(9, 10),
    -Fraction(1, 2),
)
# Uᵃ has moments of order below −1/a only.
_TAIL_POWERS = (Fraction(-1, 2), -1, Fraction(-1, 4), Fraction(-1, 3))


def needs_densities(claim: Claim) -> bool:
    """Whether finite spaces and quadrature cannot serve: it speaks of densities, or conditions on a continuous law."""
    parts = [part for whole in claim.parts for part in walk(expand(whole, KEPT))]
    laws = [part for part in parts if part.op == "has_law"]
    conditions = any(
        part.op in ("information_between", "entropy_in", "mean_given", "independent_given") for part in parts
    )
    if is_a_worst_risk(claim) or any(law.args[1].op == "vector_normal" and variable_of(law) is None for law in laws):
        return True
    return bool(densities_in(claim) or (has_continuous_laws(claim) and conditions)) or any(
        part.op in OF_DENSITIES for part in parts
    )


def has_continuous_laws(claim: Claim) -> bool:
    return any(t.op == "has_law" and not is_finite_law(t.args[1]) for part in claim.parts for t in walk(part))


def is_a_worst_risk(claim: Claim) -> bool:
    """Whether it takes an extremum of a function's mean under a continuous law, which quadrature is too slow for."""
    return has_continuous_laws(claim) and any(map(takes_a_shape, claim.symbols)) and is_sampled(claim.statement)


def bounds_a_mean_by_infinity(claim: Claim) -> bool:
    """Whether it says that something random has a finite mean, which is so on every finite space."""
    relations = [part for part in walk(expand(claim.statement, KEPT)) if part.op in ("lt", "ne")]
    return any(part.args[1].op == "infinity" and has(part.args[0], "probability_measure") for part in relations)


def needs_heavy_tails(claim: Claim) -> bool:
    """Any other statement that a heavy tail refutes is, as a rule, refuted by a truncation of it."""
    sides = (side for part in walk(claim.statement) if part.sort == PROPOSITION for side in part.args)
    return has(claim.statement, "is_finite") or any(side.op == "infinity" for side in sides)


class Draft:
    """One model in the making. Variables share continuous factors just where the frame has them share a finite one."""

    def __init__(self, frame: Frame, rng: Generator, is_heavy: bool, is_plainest: bool) -> None:
        self.frame, self.rng, self.is_heavy, self.is_plainest = frame, rng, is_heavy, is_plainest
        self.factors: list[Factor] = []
        self.entries: dict[Symbol, Entries] = {}
        self._bundles: dict[Hashable, Term] = {}
        self._choices: dict[Hashable, Term] = {}
        self._law = UNIFORM if is_heavy else self.pick((NORMAL, NORMAL, NORMAL, NORMAL, UNIFORM, EXPONENTIAL))
        self._settled: dict[tuple[Term, tuple[int, ...]], Term] = {}  # the members that a joint law names
        self._last: Values = ()
        # In some models one bit shifts a variable, or turns a normal one over, so that not all is jointly normal.
        self._has_a_bit = self._law == NORMAL and self.pick((False, False, True))

    def pick(self, options: tuple[T, ...]) -> T:
        return options[0 if self.is_plainest else self.rng.integers(len(options))]

    def _number(self, key: Hashable, options: tuple[int | Fraction, ...]) -> Term:
        return self._choices.setdefault(key, Number(self.pick(options)))

    def _factor(self, key: Hashable, law: Factor) -> Term:
        if (key, law) not in self._bundles:
            self.factors.append(law)
            self._bundles[key, law] = coordinates(self.factors)[-1]
        return self._bundles[key, law]

    def model(self) -> Model:
        """Raises Unevaluable."""
        frame, setting = self.frame, self.frame.setting
        laws = [given.relation for given in setting.givens if given.relation.op == "has_law"]
        parameters = {x for law in laws for x in law.args[1].free}
        # Conditioning needs numbers, and so does merging a long sum of normal variables into one.
        are_chosen = self.is_heavy or max(frame.sizes.values(), default=1) > 8 or self.pick((False, False, True))
        for x in (*setting.plain, *setting.coefficients, *(f for f in setting.tabled if f not in frame.variables)):
            self._fixed(x, are_chosen or x in parameters)
        for law in (law for law in laws if law.args[1].op == "vector_normal" and variable_of(law) is None):
            self._jointly_normal(*law.args[1:])
        for x in sorted(frame.variables, key=lambda x: (x not in parameters, frame.dependence.law_of(x) is None)):
            members = product(*(range(low, high + 1) for low, high in self._extents(x)))
            formulas = (y for member, at in enumerate(members) for y in self._member(x, member, at))
            self.entries[x] = Entries(self._extents(x), tuple(formulas))
        formulas_of = dict(setting.formulas) | {p: self._density(p) for p in densities_in(setting.claim)}
        return Model(frame.sizes, tuple(self.factors), formulas_of, self.entries)

    def _extents(self, x: Symbol) -> tuple[tuple[int, int], ...]:
        outcomes = self.frame.outcome_axes(x)
        return tuple(extent for axis, extent in enumerate(self.frame.extents.get(x, ())) if axis not in outcomes)

    def _fixed(self, x: Symbol, is_chosen: bool) -> None:
        sort, (rows, columns) = value_sort(x), self.frame.value_shape(x)
        if sort == PROPOSITION or isinstance(sort, Table | Letter):
            raise Unevaluable("a density is mixed with an alphabet")
        places = product(range(prod(high - low + 1 for low, high in self._extents(x))), range(rows), range(columns))
        formulas: list[Term] = []
        for k, i, j in places:
            if is_coefficient(x):  # the plainest affine function is the average of its arguments
                plainest = (0, 0, 1) if x.name[0] == "k" else (Fraction(1, rows), 1, 2, 0, Fraction(1, 2), -1)
                formulas.append(self._number((x, k, i * self.pick((0, 0, 1))), plainest))
            elif not is_chosen:
                formulas.append(Symbol(f"{x.name} {k} {i} {j}", INTEGER if sort == INTEGER else REAL))
            elif rows == columns and i != j:
                formulas.append(ZERO)
            else:
                formulas.append(self._number((x, k, i), (1, 2, 3) if sort == INTEGER else _PARAMETERS))
        self.entries[x] = Entries(self._extents(x), tuple(formulas))

    def _member(self, x: Symbol, member: int, at: tuple[int, ...]) -> Values:
        frame, variable = self.frame, self.frame.variables[x]
        count, law = prod(variable.shape), frame.dependence.law_of(x)
        owns = [int(variable.own[member, min(place, variable.own.shape[1] - 1)]) for place in range(count)]
        if (x, at) in self._settled:
            return (self._settled[x, at],)
        if law is not None:
            return self._with_law(x, law, owns, at)
        if value_sort(x) != REAL and not isinstance(value_sort(x), Matrix):
            raise Unevaluable("a density is mixed with an alphabet")
        gene = variable.gene if variable.is_tied else (x, member)
        values = tuple(self._entry(gene, own, place, count) for place, own in enumerate(owns))
        if (
            frame.layout.kind == "close"
            and self._law == NORMAL
            and x not in frame.dependence.indexed | set(frame.dependence.alike)
        ):
            friends = (y for y in frame.dependence.laws if y in self.entries and (x, y) not in frame.dependence.rivals)
            for y in friends:
                link, other = self._number((gene, y), (0, *_SLOPES)), self.entries[y].formulas[0]
                other = folded("pow", other, self._number((gene, y, "power"), (1, 1, 1, 1, 2)))
                values = tuple(folded("add", value, folded("mul", link, other)) for value in values)
        if frame.layout.kind == "chain" and len(self._last) == count:
            link = self._number((gene, "link"), _SLOPES)
            values = tuple(folded("add", y, folded("mul", link, z)) for y, z in zip(values, self._last, strict=True))
        if self._has_a_bit and (mix := self.pick(_BUMPS)) is not None:
            z, self._has_a_bit = self._factor((owns[0], 0), NORMAL), False
            bumpy = folded("add", folded("mul", mix[0], z), folded("mul", mix[1], self._sign(owns[0])))
            values = (put(values[0], {z: bumpy}), *values[1:])
        self._last = values
        return values

    def _sign(self, key: Hashable) -> Term:
        return chosen(self._factor(key, (Fraction(1, 2),) * 2), 0, (Number(-1), ONE))

    def _entry(self, gene: Hashable, own: int, place: int, count: int) -> Term:
        numerals = self.frame.setting.numerals
        law, shift = self._law, self._number((gene, place), (*_SHIFTS, *numerals * 3))
        if self.is_heavy and self._number((gene, "has all moments"), (0, 0, 1)) == ONE:
            tail = folded("pow", self._factor((own, place), EXPONENTIAL), 2)  # but no generating function
            return folded("mul", self._number((gene, "scale"), (Fraction(1, 20), 1)), tail)
        if self.is_heavy:
            tail = folded("pow", self._factor((own, place), law), self._number((gene, "power"), _TAIL_POWERS))
            return folded("mul", self._number((gene, "scale"), (1, 1, Fraction(1, 2), Fraction(1, 4), -1)), tail)
        slope = self._number((gene, place, "own"), (*(c for c in _SLOPES if c), *numerals))
        if numerals and self._number((gene, place, "variance"), (0, 0, 0, 1)) == ONE:
            slope = folded("pow", self._number((gene, place, "square"), tuple(numerals)), Fraction(1, 2))
        terms = [folded("mul", slope, self._factor((own, place), law))]
        if law != NORMAL:  # either centred, or on one side of 0
            terms.append(
                folded("mul", slope, self._number((gene, "at"), (0, Fraction(-1, 2) if law == UNIFORM else -1)))
            )
        elif self.frame.layout.kind == "close":
            others = [*range(place), count] if self._last or place else []
            terms += (
                folded("mul", self._number((gene, place, k), _SLOPES), self._factor((own, k), law)) for k in others
            )
        return folded("add", *terms, shift)

    def _parameters(self, law: Term, scope: dict[Term, Values]) -> list[Values]:
        """A law inside a law may have a random mean."""
        values = Grounding(Model(self.frame.sizes, tuple(self.factors), {}, self.entries))
        return [values.of(parameter, {OMEGA: coordinates(self.factors), **scope}) for parameter in law.args]

    def _normal(self, keys: Sequence[Hashable], mean: Values, covariance: Values) -> Values:
        """By the factors L D Lᵀ of the covariance, which are rational."""
        n, xs = len(mean), list(mean)
        if not all(isinstance(entry, Number) for entry in covariance):
            raise Unevaluable("a covariance is not rational")
        rest = np.array([rational(entry) for entry in covariance]).reshape(n, n)
        for k, key in enumerate(keys):
            if (variance := rest[k, k]) <= 0:
                raise Unevaluable("a covariance is not positive")
            root = folded("pow", variance, Fraction(1, 2))
            z = self._factor((key, k), NORMAL if isinstance(root, Number) else normal(0, variance))
            step = folded("mul", root, z) if isinstance(root, Number) else z
            for j in (others := np.flatnonzero(rest[:, k])):
                xs[j] = folded("add", xs[j], folded("mul", rest[j, k] / variance, step))
            rest[np.ix_(others, others)] -= np.outer(rest[others, k], rest[others, k]) / variance
        return tuple(xs)

    def _jointly_normal(self, law: Term, whole: Term) -> None:
        mean, covariance = self._parameters(law, {})
        members = whole.args[1:]
        if whole.op == "vector":
            members = tuple(substitute(whole.args[2], {whole.args[0]: Number(k + 1)}) for k in range(len(mean)))
        if whole.op in ("matrix", "vector") and all(member.op == "call" for member in members):
            for member, y in zip(members, self._normal([whole] * len(mean), mean, covariance), strict=True):
                self._settled[member.args[0], tuple(int(rational(i) or 0) for i in member.args[1:-1])] = y

    def _with_law(self, x: Symbol, law: Term, owns: list[int], at: tuple[int, ...]) -> Values:
        given = self.frame.dependence.laws.get(x) or self.frame.dependence.laws[self.frame.dependence.alike[x]]
        parameters = self._parameters(law, _indices(given, at))
        if law.op == "normal" and len(owns) > 1:
            return tuple(y for own in owns for y in self._normal([own], *parameters))
        if (
            law.op == "normal"
            and self._has_a_bit
            and any(((owns[0], 0), own) in self._bundles for own in (NORMAL, normal(0, *parameters[1])))
        ):
            self._has_a_bit, (centred,) = False, self._normal(owns, (ZERO,), parameters[1])
            return (folded("add", parameters[0][0], folded("mul", self._sign(owns[0]), centred)),)
        if law.op in GAUSSIAN:
            return self._normal(owns, *parameters)
        a, b = parameters[0][0] if parameters else ONE, parameters[-1][0] if parameters else ONE
        if law.op == "uniform":
            width = folded("add", b, folded("neg", a))
            return tuple(folded("add", a, folded("mul", width, self._factor((own, 0), UNIFORM))) for own in owns)
        if law.op == "exponential":
            return tuple(folded("div", self._factor((own, 0), EXPONENTIAL), a) for own in owns)
        if law.op == "laplace":
            return tuple(folded("add", a, folded("mul", b, self._factor((own, 0), LAPLACE))) for own in owns)
        if law.op == "rademacher":
            return tuple(map(self._sign, owns))
        return tuple(self._factor(own, apply(law.op, *(parameter[0] for parameter in parameters))) for own in owns)

    def _density(self, p: Symbol) -> Term:
        """That of the variable which is said to have it, or else one of its own. A family has one for each member."""
        assert isinstance(p.sort, Function)
        *indices, point = (Symbol("i" if sort == INTEGER else "x", sort) for sort in p.sort.arguments)
        count = self.frame.value_shape(point)[0]
        places = (point,) if point.sort == REAL else tuple(apply("entry", point, k + 1) for k in range(count))
        givens = (g for g in self.frame.setting.givens if g.relation.op == "has_density" and p in g.free)
        if (given := next(givens, None)) is None:
            xs = tuple(self._entry(p, -1, place, count) for place in range(count))
            return function_of(*indices, point, Space(self.factors, "#").density(xs, places))
        outcome, _, x = given.relation.args
        values = Grounding(Model(self.frame.sizes, tuple(self.factors), {}, self.entries))
        members = range(1, max(self.frame.sizes.values(), default=1) + 1) if indices else [1]
        scopes = ({outcome: coordinates(self.factors), **_indices(given, (k,))} for k in members)
        densities = [Space(self.factors, "#").density(values.of(x, scope), places) for scope in scopes]
        return function_of(*indices, point, chosen(indices[0], 1, densities) if indices else densities[0])


def _indices(given: Given, at: tuple[int, ...]) -> dict[Term, Values]:
    indices = [x for x in given.bound if x.sort != OUTCOME]
    return {i: (Number(k),) for i, k in zip(indices, (*at, 1, 1), strict=False)}


def completed(model: Model, point: dict[Symbol, Term]) -> Model:
    """The model with these values for the numbers that it left open, and 1 for the rest."""
    known = set(coordinates(model.factors))
    left_open = {y for entries in model.entries.values() for formula in entries.formulas for y in formula.free} - known
    values: dict[Term, Term] = {y: point.get(y, ONE) for y in left_open}
    entries = {x: e._replace(formulas=tuple(put(y, values) for y in e.formulas)) for x, e in model.entries.items()}
    return replace(model, entries=entries)
