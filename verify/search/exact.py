"""Exact points: floats rounded to fractions, with every equation among the givens then restored exactly."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from flint import ctx, fmpq

from verify.backends import scalars
from verify.backends.balls import Balls, balls_at
from verify.backends.closed_forms import ZERO, Closed
from verify.backends.evaluation import Array, Sizes, each
from verify.backends.floats import TIE, Floats
from verify.backends.scalars import Scalar
from verify.kernel.witness import Point, sizes_at
from verify.language.sorts import REAL, Matrix, Table
from verify.language.terms import Number, Symbol, Term, apply
from verify.search.draws import Dice
from verify.search.moves import Move
from verify.search.rounding import as_term, fraction, intricacy
from verify.search.space import Batch, Space, Values, row_length

Rounding = Callable[[float], Scalar]
_BITS = 128
_MOST_TERMS = 4


def rounded(batch: Batch, number: Rounding = fraction) -> Values | None:
    """The first point of a batch in exact numbers. `number` rounds those that stand alone."""
    if not all(np.isfinite(value[0]).all() for value in batch.values.values()):
        return None
    with ctx.workprec(_BITS):
        return {
            x: each(number if x.sort == REAL else fraction, value[:1].astype(float))
            for x, value in batch.values.items()
        }


def is_intricate(batch: Batch) -> bool:
    return any(intricacy(value)[0] > 2.5 * value.size for value in batch.values.values())


def has_long_numbers(batch: Batch) -> bool:
    """Whether some entry of the first point takes five digits or more."""
    return any(intricacy(value[0].reshape(-1, 1, 1)).max() > 14 for value in batch.values.values())


def truths(space: Space, point: Point) -> tuple[float, bool]:
    """The three-valued truth of the givens at a point, and whether the statement is true there or too close to call."""
    sizes = sizes_at(space.claim, point)
    with ctx.workprec(_BITS):
        balls = balls_at({x: point[x] for x in space.variables}, sizes)
        sides = space.statement.args if space.statement.op in ("eq", "le") else ()
        close = bool(sides) and all(scalars.is_sharp(x) for side in sides for x in balls.value(side).flat)
        return balls.value(space.given).item(), close or balls.value(space.statement).item() > 0


def ties(space: Space, batch: Batch) -> list[Term]:
    """The edges that the first point of a batch lies on, as far as floats can tell."""
    floats = Floats(batch.values, batch.sizes)
    return [edge for edge in space.edges if floats.margin(edge)[0] == TIE]


def completed(space: Space, sizes: Sizes, values: Values, edges: Iterable[Term] = ()) -> Point | None:
    """A point for the kernel to check, from exact values that nearly meet the givens and lie on the edges."""
    values = with_unit_sums(values, sizes)
    with ctx.workprec(_BITS):
        if all(isinstance(entry, fmpq) for c in space.constraints for entry in values[c.law].flat):
            space.impose(values, sizes, lambda term: _rational(evaluator(values, sizes).value(term)[0]))
        for fact, options in space.repairs:
            values = _moved(space, sizes, values, fact, options)
        for edge in edges:
            values = _moved(space, sizes, values, edge, space.moves_for(edge, space.facts))
    return as_point(sizes, values)


def with_unit_sums(values: Values, sizes: Sizes) -> Values:
    return {x: summing_to_one(value, row_length(x, sizes)) for x, value in values.items()}


def as_point(sizes: Sizes, values: Values) -> Point | None:
    with ctx.workprec(_BITS):
        terms = {x: _written(x, value[0]) for x, value in values.items()}
    point = {x: term for x, term in terms.items() if term is not None}
    return point | {x: Number(size) for x, size in sizes.items()} if len(point) == len(terms) else None


def evaluator(values: Values, sizes: Sizes) -> Balls:
    return Balls({x: value[None] for x, value in values.items()}, sizes, ties=True)


def _rational(values: Array) -> Array:
    return each(lambda x: x if isinstance(x, fmpq) else ZERO, values)


def summing_to_one(value: Array, length: int | None) -> Array:
    """The largest mass of each row takes up the rounding."""
    if length is None:
        return value
    rows = value.reshape(-1, length).copy()
    for row in (row for row in rows if all(isinstance(mass, fmpq) for mass in row)):
        row[row.argmax()] += 1 - row.sum()
    return rows.reshape(value.shape)


def _moved(space: Space, sizes: Sizes, values: Values, fact: Term, options: Sequence[tuple[Move, Term]]) -> Values:
    if not options or evaluator(values, sizes).value(fact).item() > 0:
        return values
    dice = Dice(np.random.default_rng(0), 1)
    for move, outcome in options:
        spare = rounded(Batch(sizes, space.spares(move, dice, sizes), 1)) or {}
        spare = {x: 0 * v if x.sort == REAL else summing_to_one(v, row_length(x, sizes)) for x, v in spare.items()}
        balls = evaluator(values | spare, sizes)
        changed = {x: np.broadcast_to(balls.value(value)[0], values[x].shape) for x, value in move.items()}
        short = all(_is_short(entry) for value in changed.values() for entry in value.flat)
        if short and evaluator(values | changed, sizes).value(outcome).item() > 0:
            return values | changed
    return values


def _is_short(x: Scalar) -> bool:
    return isinstance(x, fmpq) or (isinstance(x, Closed) and len(x.terms) <= _MOST_TERMS)


def _written(x: Symbol, value: Array) -> Term | None:
    if x.sort != REAL and value.size == 1 and (k := scalars.whole(value.item())) is not None and not _is_array(x):
        return Number(k)
    entries = [entry for entry in map(as_term, value.flat) if entry is not None]
    if len(entries) < value.size:
        return None
    return apply("tuple", *entries) if _is_array(x) else entries[0]


def _is_array(x: Symbol) -> bool:
    return isinstance(x.sort, Matrix | Table)
