"""Exact edge cases, drawn and shrunk by Hypothesis: on a bound or a hair from it, and past the range of floats."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

import numpy as np
from flint import ctx, fmpq
from hypothesis import Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.strategies import DrawFn

from verify.backends import scalars
from verify.backends.closed_forms import ONE, ZERO, Exact
from verify.backends.evaluation import Array, Sizes
from verify.backends.scalars import Scalar
from verify.kernel.witness import Counterexample, Point
from verify.language.sorts import INTEGER, Kind, Matrix, is_scalar
from verify.language.terms import Symbol
from verify.runtime.budget import OutOfBudget
from verify.search import exact
from verify.search.space import Batch, Space, Values, row_length
from verify.search.strategies import channels, one_of, positive_definite_matrices

_POWERS = [fmpq(10) ** k for k in (1, 2, 3, 4, 6, 12, 25, 50, 100, 500, 5000)]
_STEPS: list[Scalar] = [ZERO, ONE, ONE / 2, fmpq(2), fmpq(40), fmpq(300)]
_STEPS += [step for p in _POWERS for step in (1 / p, p)]
_STEPS += [scalars.exp(fmpq(sign * 10**k)) for k in (6, 25) for sign in (-1, 1)]
_TINY = [ONE, *(1 / p for p in _POWERS), *(scalars.exp(-fmpq(10**k)) for k in (6, 25))]
_WHOLE_STEPS = [fmpq(n) for n in (0, 1, 2, 30, 300)] + _POWERS
_rational = np.frompyfunc(lambda q: fmpq(q.numerator, q.denominator), 1, 1)


def _number(draw: DrawFn, space: Space, x: Symbol, values: Values, sizes: Sizes) -> Scalar:
    """A step inwards from one of x's bounds, or a step either way from zero or from an earlier number."""
    balls = exact.evaluator(values, sizes)
    anchors = [(balls.value(bound).item(), -side) for bound, side in space.limits[x]]
    earlier = [values[y].item() for y in space.variables[: space.variables.index(x)] if y.sort == x.sort]
    anchors += [(anchor, sense) for anchor in [ZERO] * (not anchors) + earlier[-1:] for sense in (1, -1)]
    anchor, sense = draw(one_of(anchors))
    value = scalars.add(anchor, scalars.mul(fmpq(sense), draw(one_of(_WHOLE_STEPS if x.sort == INTEGER else _STEPS))))
    value = scalars.floor(value) if x.sort == INTEGER else value
    return value if isinstance(value, Exact) else values[x].item()


def _masses(draw: DrawFn, x: Symbol, value: Array, length: int) -> Array:
    """New rows, or the old ones; with one mass of the first row made tiny."""
    positive = getattr(x.sort, "kind", None) in (Kind.POSITIVE_DISTRIBUTION, Kind.POSITIVE_CHANNEL)
    rows = value.reshape(-1, length).copy()
    if draw(st.booleans()):
        rows = _rational(draw(channels(len(rows), length, positive=positive, exact=True)))
    rows = exact.summing_to_one(rows, length)
    largest, other = rows[0].argmax(), draw(one_of(range(length)))
    if other != largest:
        mass = scalars.mul(rows[0, other], draw(one_of(_TINY)))
        rows[0, largest], rows[0, other] = scalars.sub(rows[0, largest] + rows[0, other], mass), mass
    return rows.reshape(value.shape)


def _changed(draw: DrawFn, space: Space, x: Symbol, values: Values, sizes: Sizes) -> Array:
    value = values[x]
    if is_scalar(x.sort):
        return np.full(value.shape, _number(draw, space, x, values, sizes), object)
    if length := row_length(x, sizes):
        return _masses(draw, x, value, length)
    if isinstance(x.sort, Matrix) and x.sort.rows == x.sort.columns and draw(st.booleans()):
        value = _rational(draw(positive_definite_matrices(value.shape[1], singular=True, exact=True)))[None]
    scalable = isinstance(x.sort, Matrix) or getattr(x.sort, "kind", None) is Kind.FUNCTION
    return value * draw(one_of([ONE, *_POWERS[:8]])) ** draw(one_of([1, -1])) if scalable else value


def _point(draw: DrawFn, space: Space, bases: Batch) -> Point | None:
    """A point that meets the givens, with some of its values replaced."""
    values = exact.rounded(bases.take([draw(one_of(range(min(bases.count, 8))))]))
    if values is None:
        return None
    with ctx.workprec(128):
        for x in space.variables:
            if len(space.variables) == 1 or draw(one_of([False, True, True, True])):
                values[x] = _changed(draw, space, x, values, bases.sizes)
    return exact.completed(space, bases.sizes, values)


class _Drawn:
    """Hides a point from Hypothesis, which would print it, and its numbers may be too long to print."""

    def __init__(self, point: Point | None) -> None:
        self.point = point


def edge_case(
    space: Space, bases: Batch, seed: int, examples: int, judge: Callable[[Point], Counterexample | bool]
) -> Counterexample | None:
    found: list[Counterexample] = []
    spent: list[OutOfBudget] = []

    @st.composite
    def points(draw: DrawFn) -> _Drawn:
        return _Drawn(_point(draw, space, bases))

    def refutes(drawn: _Drawn) -> bool:
        try:
            verdict = drawn.point is not None and judge(drawn.point)
        except OutOfBudget as stop:  # Hypothesis would take an exception for a failure, and try to shrink it
            spent.append(stop)
            return not found
        if isinstance(verdict, Counterexample):
            found.append(verdict)
        return isinstance(verdict, Counterexample)

    phases = (Phase.generate, Phase.shrink)
    options = settings(max_examples=examples, database=None, deadline=None, phases=phases, verbosity=Verbosity.quiet)
    with suppress(NoSuchExample, Flaky):  # a replay fails if the budget has run out since
        find(points(), refutes, settings=options, random=Random(seed))
    if spent and not found:
        raise spent[0]
    return found[-1] if found else None
