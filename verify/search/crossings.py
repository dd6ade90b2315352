"""Points with no closed form at which two sides are equal. Each is caught between two short ones, by bisection."""

from collections.abc import Callable, Iterator

import numpy as np

from verify.backends.evaluation import Array, Sizes
from verify.backends.floats import Floats
from verify.kernel.crossings import has_convex_values
from verify.kernel.witness import Point
from verify.language.sorts import is_scalar
from verify.language.terms import Term, apply, substitute, walk
from verify.operators import expand
from verify.operators.logic import FALSE, TRUE, all_of, eq, not_
from verify.search import exact
from verify.search.draws import Dice
from verify.search.optimise import simplicity_order
from verify.search.space import Batch, Space

_DRAWN, _HALVINGS = 96, 36
_MOST_TIES = 4
_DIGITS = (3, 6, 9)


def ties(space: Space) -> list[Term]:
    """The equations of the givens, and those at which a strict part of the statement fails."""
    relations = [part for part in walk(space.statement) if part.op in ("lt", "ne", "eq")]
    relations += (part for part in walk(space.given) if part.op == "eq")
    symbols = {*space.claim.symbols, *space.variables}
    usable = (part for part in relations if part.free and part.free <= symbols and is_scalar(part.args[0].sort))
    return list(dict.fromkeys(eq(*part.args) for part in usable))[:_MOST_TIES]


def brackets(
    space: Space, tie: Term, sizes: Sizes, rng: np.random.Generator, spend: Callable[[Batch], None]
) -> Iterator[tuple[Point, Point]]:
    """Pairs of near points, between which the equation holds and the claim seems to fail."""
    gap = expand(tie.args[0] - tie.args[1])

    def signs(batch: Batch) -> Array:
        spend(batch)
        return np.sign(np.broadcast_to(Floats(batch.values, sizes).margin(gap), batch.count))

    start, other = (space.within_bounds(Dice(rng, _DRAWN), sizes) for _ in range(2))
    moving = [x for x in start.values if has_convex_values(x)]
    end = Batch(sizes, start.values | {x: other.values[x] for x in moving}, _DRAWN)
    rows = np.flatnonzero(signs(start) * signs(end) < 0)
    if not len(rows):
        return
    start, end = start.take(rows), end.take(rows)
    first, low, high = signs(start), np.zeros(len(rows)), np.ones(len(rows))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_before = signs(_towards(start, end, middle)) == first
        low, high = np.where(is_before, middle, low), np.where(is_before, high, middle)
    roots = _towards(start, end, low)
    fails = Floats(roots.values, sizes).margin(_tied(all_of(space.given, not_(space.statement)), tie)) > 0
    for row in simplicity_order(start, np.flatnonzero(np.broadcast_to(fails, len(rows))))[:3]:
        stride = max(np.abs(end.values[x][row] - start.values[x][row]).max() for x in moving)
        for digits in _DIGITS:
            places = (low[[row]] + side * 10.0**-digits / stride for side in (-1, 1))
            near = (_towards(start.take([row]), end.take([row]), place.clip(0, 1)) for place in places)
            before, after = (_rounded(batch, digits) for batch in near)
            if before is not None and after is not None:
                is_rising = (end.values[moving[0]] - start.values[moving[0]])[row].flat[0] > 0
                yield (before, after) if is_rising else (after, before)


def _towards(start: Batch, end: Batch, shares: Array) -> Batch:
    shares = shares.reshape(-1, 1, 1)
    values = {x: v + shares * (end.values[x] - v) if has_convex_values(x) else v for x, v in start.values.items()}
    return Batch(start.sizes, values, start.count)


def _rounded(batch: Batch, digits: int) -> Point | None:
    short = {x: value.round(digits) if has_convex_values(x) else value for x, value in batch.values.items()}
    values = exact.rounded(Batch(batch.sizes, short, 1))
    return None if values is None else exact.as_point(batch.sizes, exact.with_unit_sums(values, batch.sizes))


def _tied(statement: Term, tie: Term) -> Term:
    truths = {"eq": TRUE, "le": TRUE, "lt": FALSE, "ne": FALSE}
    orders = (tie.args, tie.args[::-1])
    return substitute(statement, {apply(op, *sides): truth for op, truth in truths.items() for sides in orders})
