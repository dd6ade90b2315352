"""Floating-point values of general terms, on a batch of finite probability spaces.

An outcome is its index. A family or a random variable is an array of shape (points, *arguments, rows, columns), and is
constant beyond its ends. A quantifier over a continuum is tried at some probes only, so it errs towards holding.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Self

import numpy as np

from verify.backends.approximations import first_copy
from verify.backends.binders import limits_of
from verify.backends.evaluation import Array, Sizes, Unevaluable, shape_of
from verify.backends.floats import TIE, Floats
from verify.language.sorts import INTEGER, OUTCOME, Function, Letter, Matrix
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute
from verify.operators import expand, unfold
from verify.operators.any_law import PROBABILITY, apart, chance, is_mean, mean
from verify.operators.arithmetic import INFINITY, between, product_of, whole
from verify.operators.entropies import TRIVIAL, information_in
from verify.operators.functions import for_each
from verify.operators.laws import FAMILIES, density, support
from verify.operators.logic import TRUE, all_of, conjuncts, eq, forall, indicator, le, not_
from verify.operators.sigma_algebras import agree
from verify.runtime.budget import OutOfBudget
from verify.search.general import probes
from verify.search.general.setting import KEPT, LONGEST, Given, Range, endless, is_random, relations_in
from verify.search.general.shapes import is_continuous

_U, _V = Symbol("the one outcome", OUTCOME), Symbol("the other outcome", OUTCOME)
_COPIES = np.array([0.0, 1.0, -1.0]).reshape(3, 1, 1, 1)


@dataclass
class Meter:
    """The work of evaluating, counted by the operations on arrays and by their entries."""

    work: float = 0.0
    limit: float = np.inf  # one batch of nested extrema can take many times the whole budget


@dataclass(frozen=True)
class Stage:
    """What the points of a batch share."""

    sizes: Sizes
    extents: Mapping[Symbol, Sequence[Range]]
    meter: Meter
    weights: Array  # (points, outcomes)
    # Where the outcomes are nodes of a quadrature: ±1 on the two halves whose difference tells its error.
    halves: Array | None = None
    # Where an outcome only counts the successes in a sample: the weights that give the law of one member.
    marginal: Array | None = None
    probes: int = probes.FEW


class Models(Floats):
    longest_sum = LONGEST + 2

    def __init__(self, values: Mapping[Symbol, Array], stage: Stage) -> None:
        super().__init__({x: v for x, v in values.items() if not isinstance(x.sort, Function)}, stage.sizes)
        self.values, self.stage, self._points = values, stage, len(stage.weights)

    def _compute(self, term: Term) -> Array:
        value = super()._compute(term)
        self.stage.meter.work += 0.028 + 1.0e-5 * value.size
        if self.stage.meter.work > self.stage.meter.limit:
            raise OutOfBudget
        return value

    def changed(self, values: Mapping[Symbol, Array], stage: Stage | None = None) -> "Models":
        """With other values for some symbols. What does not depend on them is not worked out again."""
        other = Models({**self.values, **values}, stage or self.stage)
        if stage is None:
            other._known.update({t: v for t, v in self._known.items() if t.args and t.free.isdisjoint(values)})
            other.obstacles = self.obstacles
        return other

    def take(self, rows: Array) -> "Models":
        marginal = None if self.stage.marginal is None else self.stage.marginal[rows]
        stage = replace(self.stage, weights=self.stage.weights[rows], marginal=marginal)
        return Models({x: v[rows] for x, v in self.values.items()}, stage)

    def place(self, f: Symbol, axis: int, index: Term) -> Array:
        """Where an argument falls on an axis of the function's array."""
        length = self.values[f].shape[1 + axis]
        start = 0 if index.sort == OUTCOME else self.stage.extents[f][axis][0]
        places = np.nan_to_num(first_copy(self.value(index))[..., 0, 0], posinf=1e9, neginf=-1e9)
        return (places - start).clip(0, length - 1).astype(int)

    def _call(self, term: Term) -> Array:
        f, *arguments = term.args
        if not isinstance(f, Symbol) or f not in self.values:
            raise Unevaluable(f"no formula is known that could stand for {f}")
        places = (self.place(f, axis, x) for axis, x in enumerate(arguments))
        return self.values[f][(np.arange(self._points)[None], *places)]

    def _vector(self, term: Term) -> Array:
        length, _ = shape_of(term.sort, self.sizes)
        inner = self.bind({term.args[0]: self.along(np.arange(1.0, length + 1))}, length)
        return np.moveaxis(inner.spread(inner.value(term.args[2]))[..., 0], 0, -2)

    # Means

    def outcomes(self, x: Term) -> Self:
        count = self.stage.weights.shape[1]
        return self.bind({x: self.along(np.arange(count))}, count)

    def _weights(self, body: Term, outcome: Term) -> Array:
        """Along the axis of a binder of this outcome."""
        stage = self.stage
        weights = stage.weights if stage.marginal is None or is_of_all(body, outcome) else stage.marginal
        return weights.T.reshape(-1, *(1,) * (len(self._axes) + 1), self._points, 1, 1)

    def _average(self, term: Term) -> Array:
        outcome, law, body = term.args
        if isinstance(outcome.sort, Matrix) and len(self._axes) > 1:  # one batch would outlast the whole budget
            raise Unevaluable("it has a mean over a normal vector inside two other binders")
        if law != PROBABILITY:
            return super()._average(term)
        if outcome not in body.free:
            return self.value(body)
        stage, inner = self.stage, self.outcomes(outcome)
        terms = self.call("mul", inner.spread(inner.value(body)), self._weights(body, outcome))
        total = terms.sum(axis=0)
        if stage.halves is None:
            return total
        error = np.abs(np.tensordot(stage.halves, first_copy(terms), 1)) + np.abs(first_copy(terms)[[0, -1]]).sum(0)
        return total + _COPIES * np.where(np.isfinite(total), error / 3, 0.0)

    def _integral(self, term: Term) -> Array:
        inside = _with_the_mean_outside(term)
        return super()._integral(term) if inside is None else self.value(inside)

    def _finite_space(self) -> None:
        if self.stage.halves is not None or self.stage.marginal is not None:
            raise Unevaluable("it compares outcomes, and a law is not finite")

    def _by_meaning(self, term: Term) -> Array:
        if term.op not in ("almost_surely", "reads_sequences"):
            self._finite_space()
        return self.value(_on_a_finite_space(term))

    _mean_given = _same_law = _has_law = _independent_family = _almost_surely = _reads_sequences = _by_meaning

    _stationary = _information_between = _independent_given = _by_meaning

    def _cells(self, known: Term) -> Array:
        """For each two outcomes, whether the σ-algebra fails to tell them apart: (…, copies, points, u, v)."""
        inner, count = self.outcomes(_U).outcomes(_V), self.stage.weights.shape[1]
        same = inner.spread(inner.value(expand(agree(known, _U, _V), KEPT)))[..., 0, 0] > 0
        return np.moveaxis(np.broadcast_to(same, (count, count, *same.shape[2:])), (0, 1), (-2, -1))

    def _entropy_in(self, term: Term) -> Array:
        self._finite_space()
        weights = self.stage.weights[:, :, None]
        masses = np.where(weights > 0, self._cells(term.args[0]) @ weights, 1.0)
        entropy = -(weights * np.log(masses)).sum(axis=-2, keepdims=True)
        return np.where(entropy < 1e-14, 0.0, entropy + 1e-15 * _COPIES)

    def _psi1_norm(self, term: Term) -> Array:
        """By Newton's method on log E exp(s Y) = log 2, which is convex in s, from a start that is too large."""
        outcome, x = term.args
        power, inner = 2 if term.op == "psi2_norm" else 1, self.outcomes(outcome)
        weights = self._weights(x, outcome)
        sizes = np.where(weights > 0, np.abs(inner.spread(inner.value(x))) ** power, 0.0)
        rate = np.where(sizes > 0, np.log(2 / weights) / sizes, np.inf).min(axis=0)
        for _ in range(7):
            terms = weights * np.exp(rate * sizes)
            rate = rate - np.log(terms.sum(axis=0) / 2) * terms.sum(axis=0) / (terms * sizes).sum(axis=0)
        error = _COPIES * (1e-12 if self.stage.halves is None else 1e-2)
        return np.where(sizes.max(axis=0) == 0, 0.0, rate ** (-1 / power) * (1 + error))

    _psi2_norm = _psi1_norm

    def _are_independent(self, term: Term) -> Array:
        self._finite_space()
        cells = list(map(self._cells, term.args))
        first, second = cells[0] * self.stage.weights[:, None, :], cells[1].swapaxes(-1, -2).astype(float)
        apart_ = first.sum(axis=-1, keepdims=True) * (self.stage.weights[:, None, :] @ second)
        gap = np.abs(first @ second - apart_).max(axis=(-2, -1), keepdims=True)
        return np.where(gap < 1e-13, TIE, -gap)

    # Quantifiers

    def _enumerated(self, x: Term, within: Term = TRUE) -> tuple[Self, Array] | None:
        if x.sort == OUTCOME:
            inner, stage = self.outcomes(x), self.stage
            truth = inner.value(within)
            if stage.marginal is None and not stage.weights.all():  # a named law may leave some atoms without mass
                truth = np.minimum(truth, np.where(self._weights(within, x) > 0, np.inf, -np.inf))
            return inner, truth
        return super()._enumerated(x, within)

    def ranging(self, given: Given) -> tuple[Self, Array]:
        """The scope of a given's relation, and the truth of its guards there. Continuous symbols share one axis."""
        scope, guards = self, np.full((1,) * 4, np.inf)
        probed: list[Array] = []
        depth = 0
        for place, x in enumerate(given.binders):
            within = all_of(*(guard for guard in given.binders[place + 1 :] if not isinstance(guard, Symbol)))
            later = {y for y in given.binders[place + 1 :] if isinstance(y, Symbol)}
            if not isinstance(x, Symbol):
                guards = np.minimum(guards, scope.value(x))
            elif is_continuous(x.sort):
                depth = depth or len(scope._axes) + 1
                probed.append(probes.values_for(scope, x, _about(within, later), depth, probed))
                scope = scope.bind({x: probed[-1]}, len(probed[-1]) if len(probed) == 1 else None)
            else:
                limited = _bounded(x, _about(within, later), endless(self.sizes)) if x.sort == INTEGER else TRUE
                found = scope._enumerated(x, limited)
                if found is None:
                    raise Unevaluable(f"it ranges over {x.sort}")
                scope, guards = found[0], np.minimum(guards, found[1])
        return scope, guards

    def truth(self, given: Given) -> Array:
        """The least margin of the relation over its range. A probe at which floats give out is passed over."""
        scope, guards = self.ranging(given)
        value = scope.value(given.relation)
        truths = np.where(guards < 0, np.inf, np.where(guards > 0, value, np.maximum(value, 0.0)))
        axes = tuple(range(max(0, truths.ndim - 4 - len(self._axes))))
        if any(is_continuous(x.sort) for x in given.bound):
            truths = np.where((truths == 0) & (truths != 0).any(axis=axes, keepdims=True), np.inf, truths)
        return np.minimum(truths.min(axis=axes), 1.0)

    def holds(self, given: Given) -> Array:
        """At each point."""
        try:
            return np.broadcast_to(self.truth(given)[0, :, 0, 0] > 0, self._points)
        except Unevaluable as obstacle:
            self.obstacles.append(str(obstacle))
            return np.zeros(self._points, bool)

    def _forall(self, term: Term) -> Array:
        truth = np.ones((1,) * 4)
        for given in relations_in(term):
            truth = np.minimum(truth, self.truth(given))
        return truth

    def _exists(self, term: Term) -> Array:
        x, body = term.args
        if x.sort == OUTCOME or isinstance(x.sort, Letter):
            return -self.value(forall(x, not_(body)))
        return super()._forall(term)


def _about(guards: Term, later: set[Symbol]) -> Term:
    return all_of(*(guard for guard in conjuncts(guards) if guard.free.isdisjoint(later)))


@lru_cache(maxsize=1 << 10)
def _bounded(index: Term, within: Term, most: int) -> Term:
    """The range, cut short where it has no end."""
    low, high = limits_of(index, within)
    if low == -INFINITY:
        ends = between(-1, index, most) if high == INFINITY else [le(high - most, index)]
        return all_of(within, *ends)
    return all_of(within, le(index, low + (most - 1))) if high == INFINITY else within


@lru_cache(maxsize=1 << 10)
def _with_the_mean_outside(integral: Term) -> Term | None:
    """∫ g(t) E h(t) dt as E ∫ g(t) h(t) dt, in which quadrature can see where h jumps."""
    *head, body = integral.args
    if not has(body, "average"):
        return None
    if body.op in ("add", "neg"):
        return apply(body.op, *(apply("integral", *head, part) for part in body.args))
    factors = list(_factors(body))
    means = [factor for factor in factors if has(factor, "average") and head[0] in factor.free]
    if len(means) != 1 or not is_mean(means[0]):
        return None
    outcome, inner = apart(means[0].args[0], means[0].args[2], integral)
    return mean(apply("integral", *head, product_of(inner if f == means[0] else f for f in factors)), outcome)


def _factors(term: Term) -> Iterator[Term]:
    if term.op == "mul":
        for arg in term.args:
            yield from _factors(arg)
    else:
        yield term


@lru_cache(maxsize=1 << 10)
def is_of_all(body: Term, outcome: Term) -> bool:
    """Whether the body runs over the indices of a family at this outcome, and so is not about one member."""
    if outcome not in body.free:
        return False
    if body.op == "call" and is_random(body.args[0]):
        return False
    binds = body.op in ("sum", "product", "sup", "inf", "forall", "exists", "vector") and body.args[0].sort == INTEGER
    return (binds and _picks(body.args[-1], body.args[0])) or any(is_of_all(arg, outcome) for arg in body.args)


def _picks(term: Term, index: Term) -> bool:
    if term.op == "call" and is_random(term.args[0]):
        return index in term.free
    return index in term.free and any(_picks(arg, index) for arg in term.args)


@lru_cache(maxsize=1 << 10)
def _on_a_finite_space(term: Term) -> Term:
    """What an operator comes to where every outcome has positive mass."""
    u = fresh("u", OUTCOME, term)
    match term.op, term.args:
        case "mean_given", (outcome, known, at, x):
            outcome, x = apart(outcome, x, known, at)
            cell = agree(known, outcome, at)
            meaning = mean(indicator(cell) * x, outcome) / chance(cell, outcome)
        case "same_law", (outcome, x, y):
            value = substitute(x, {outcome: u})
            meaning = forall(u, eq(chance(eq(x, value), outcome), chance(eq(y, value), outcome)))
        case "has_law", (outcome, law, x) if law.op in FAMILIES and FAMILIES[law.op].discrete:
            value, (low, high) = substitute(x, {outcome: u}), support(law)
            mass = eq(chance(eq(x, value), outcome), density(law, value))
            meaning = forall(u, all_of(whole(value), *between(low, value, high), mass))
        case "information_between", (first, second):
            meaning = information_in(first, second, TRIVIAL)
        case "independent_given", (first, second, given):
            meaning = le(information_in(first, second, given), Fraction(1, 10**12))
        case "stationary", (point, length, x):
            j, v = fresh("j", INTEGER, term), fresh("v", OUTCOME, term)
            here, early, late = (
                substitute(x, dict(zip(point.args, at, strict=True))) for at in ((j, u), (j, v), (j + 1, v))
            )
            meaning = forall(u, eq(*(chance(for_each(j, length - 1, eq(y, here)), v) for y in (early, late))))
        case "has_law", _:
            meaning = not_(TRUE)
        case _:
            unfolded = unfold(term)
            assert unfolded is not None
            meaning = unfolded
    return expand(meaning, KEPT)
