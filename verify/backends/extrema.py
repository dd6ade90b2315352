"""Floating-point suprema and quantifiers over numbers, vectors and tables, for a whole batch of points at once."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import prod

import numpy as np

from verify.backends.approximations import NODES, STEP, first_copy, spread, stretch, within_error
from verify.backends.binders import limits_of
from verify.backends.evaluation import Array, Evaluator, Unevaluable, axes_of, shape_of
from verify.language.sorts import INTEGER, Kind, Matrix, Table, is_scalar
from verify.language.terms import Term
from verify.operators.logic import TRUE, conjuncts, not_

_ZOOMS, _ZOOM_POINTS = 9, 17
_GENERATIONS, _OFFSPRING = 100, 24
Bindings = Mapping[Term, Array]
Objective = Callable[[Bindings], tuple[Array, Array]]


def extremum(scope: Evaluator, term: Term) -> Array:
    if term.op in ("sup", "inf"):
        value = maximise(scope, term)[0]
        return value if term.op == "sup" else -value
    x, body = term.args
    if term.op == "exists":  # an equation is met only to within the error of the search
        best = first_copy(_maximise(scope, x, TRUE, body, limits_of(x, body))[0])
        return np.nan_to_num(np.where(np.abs(best) < 1e-6, np.where(best != 0, 1e-100, 0.0), best))
    within, claim = body.args if body.op == "implies" else (TRUE, body)
    worst = _maximise(scope, x, within, not_(claim), limits_of(x, within))[0]
    return np.nan_to_num(-first_copy(worst), posinf=1.0, neginf=-1.0)


def maximise(scope: Evaluator, term: Term) -> tuple[Array, Bindings]:
    """The supremum of the body of a sup, or of minus the body of an inf; and where it is nearly attained."""
    x, within, body = term.args
    value, where, error = _maximise(scope, x, within, body if term.op == "sup" else -body, limits_of(x, within))
    value = np.where(value == -np.inf, np.nan, np.where(value > 1e30, np.inf, value))
    return within_error(value, error, 10 * (1 + np.abs(value))), where


def _maximise(
    scope: Evaluator, x: Term, within: Term, body: Term, limits: tuple[Term, Term]
) -> tuple[Array, Bindings, Array]:
    def objective(bindings: Bindings) -> tuple[Array, Array]:
        """The values, and scores that discount what may be rounding error."""
        inner = scope.bind(bindings, max(map(len, bindings.values())))
        values = np.where(inner.value(within) > 0, inner.spread(inner.value(body)), np.nan)
        scores = first_copy(values) - 8 * spread(values)
        return np.where(np.isnan(values), -np.inf, values), np.where(np.isnan(scores), -np.inf, scores)

    if is_scalar(x.sort):
        return _zoom(scope, x, objective, *(first_copy(scope.value(limit)) for limit in limits))
    return _evolve(scope, x, objective, within)


def _pick(values: Array, index: Array) -> Array:
    return np.take_along_axis(values, index, 0)[0]


def _zoom(scope: Evaluator, x: Term, objective: Objective, low: Array, high: Array) -> tuple[Array, Bindings, Array]:
    """Look along a grid that reaches far towards both ends, then again and again around its best point."""
    t, step, at_the_edge = scope.along(NODES), STEP, np.zeros(1)
    for zoom in range(_ZOOMS):
        points = stretch(t, low, high)[0]
        points = np.clip(np.rint(points), np.ceil(low), np.floor(high)) if x.sort == INTEGER else points
        values, scores = objective({x: points})
        best = scores.argmax(axis=0, keepdims=True)
        value, where = _pick(values, best), _pick(points, best)
        drops = [_pick(scores, best) - _pick(scores, np.clip(best + i, 0, len(t) - 1)) for i in (-1, 1)]
        error = np.maximum(*(np.where(np.isfinite(drop), drop, 0.0) for drop in drops))
        if zoom == 0:
            at_the_edge = np.where((best[0] == 0) | (best[0] == len(t) - 1), error, 0.0)
        t = _pick(t, best) + step * scope.along(np.linspace(-1, 1, _ZOOM_POINTS))
        step *= 2 / (_ZOOM_POINTS - 1)
    unbounded = at_the_edge > 1e-2 * (1 + np.abs(value))
    error = np.where(x.sort == INTEGER, 0.0, error) + 10 * at_the_edge
    # The grid misses 0 and 1, where 0 log 0, 0⁰ or a logarithm may give the body a value that it has nowhere near.
    for special in (0.0, 1.0):
        values, scores = (found[0] for found in objective({x: scope.along(np.array([special]))}))
        better = scores > first_copy(value + error)
        value, where = np.where(better, values, value), np.where(better, special, where)
    return np.where(unbounded, np.inf, value), {x: where}, error


def _decode(scope: Evaluator, x: Term, genes: Array, within: Term) -> Bindings:
    """Turn free numbers into values of x's sort, and scale those to meet a bound on a norm."""
    if x.args:
        return {symbol: genes[..., i : i + 1, :] for i, symbol in enumerate(x.args)}
    if isinstance(x.sort, Table) and x.sort.kind is not Kind.FUNCTION:
        length = axes_of(x.sort.alphabets, scope.sizes)[-1] if "channel" in x.sort.kind else genes.shape[-2]
        rows = (genes**2).reshape(*genes.shape[:-2], -1, length)
        return {x: (rows / rows.sum(axis=-1, keepdims=True)).reshape(genes.shape)}
    for part in conjuncts(within):
        if part.op in ("eq", "le") and is_scalar(part.args[0].sort) and not x.free & part.args[1].free:
            once, twice = (first_copy(scope.bind({x: k * genes}, len(genes)).value(part.args[0])) for k in (1, 2))
            factor = (first_copy(scope.value(part.args[1])) / once) ** (1 / np.log2(twice / once))
            genes = genes * np.nan_to_num(factor if part.op == "eq" else np.minimum(factor, 1), nan=1.0)
    return {x: genes}


def _evolve(scope: Evaluator, x: Term, objective: Objective, within: Term) -> tuple[Array, Bindings, Array]:
    """An evolution strategy with momentum. Its error is judged by the progress that it was still making."""
    if not x.args and not isinstance(x.sort, Matrix | Table):
        raise Unevaluable(f"it ranges over {x.sort}")
    shape = (len(x.args), 1) if x.args else shape_of(x.sort, scope.sizes)
    rng, history = np.random.default_rng(0), []
    parent = scope.constant(Fraction(1, 2)) * np.ones(shape)
    drift, step = 0 * parent, np.ones(1)
    for _ in range(_GENERATIONS):
        stride = scope.along(np.r_[0.0, 2 ** rng.uniform(-3, 2, _OFFSPRING - 1)])
        sparse = rng.random((_OFFSPRING, *shape)) < max(0.5, 1 / prod(shape))
        noise = scope.along(rng.standard_normal((_OFFSPRING, *shape)) * sparse)
        push = scope.along(np.r_[0.0, rng.uniform(0, 3, _OFFSPRING - 1) * (np.arange(1, _OFFSPRING) % 2)])
        genes = parent + step * stride * noise + push * drift
        bindings = _decode(scope, x, genes, within)
        values, scores = objective(bindings)
        best = scores.argmax(axis=0, keepdims=True)
        child = _pick(genes, best)
        step = step * np.where(best[0] == 0, 0.5, _pick(stride, best) ** 0.5 * 1.2)
        parent, drift = child, 0.7 * drift + 0.6 * (child - parent)
        history.append(_pick(values, best))
    value = history[-1]
    error = 10 * np.abs(value - history[_GENERATIONS // 2]) + 1e-5 * (1 + np.abs(value))
    return value, {symbol: _pick(points, best) for symbol, points in bindings.items()}, error
