"""Local search: down the statement's margin towards a violation, and from a violation towards a simple one."""

from collections.abc import Callable

import numpy as np

from verify.backends.evaluation import Array
from verify.backends.floats import TIE, Floats
from verify.language.sorts import INTEGER, REAL, Kind, Letter, Table
from verify.language.terms import Symbol, Term
from verify.operators.logic import all_of, conjuncts
from verify.search.draws import Dice
from verify.search.rounding import intricacy, roundings
from verify.search.space import Batch, Space, row_length

Spend = Callable[[Batch], None]
_LONGEST_ENTRYWISE = 16
_NEIGHBOURS = 24
_STRIDES = np.geomspace(1e-5, 1, 40)[:, None]


def simplicity_order(batch: Batch, rows: Array) -> Array:
    """These rows of the batch, the simplest point first."""
    lengths = sum((intricacy(value[rows]) for value in batch.values.values()), np.zeros(len(rows)))
    return rows[np.argsort(lengths, kind="stable")]


def _mutated(batch: Batch, dice: Dice, step: Array, movable: dict[Symbol, Array]) -> Batch:
    """Each point changes in a few entries or in all, by sums or by factors, or all its values are rescaled at once."""
    values, density = {}, dice.one_of(np.ones(1), np.full(1, 0.3))
    rescaling = np.where(dice.chance(0.1), np.exp(step * dice.rng.standard_normal(step.shape)), 1.0)
    for x, value in batch.values.items():
        shape = value.shape[1:]
        noise = step * dice.rng.standard_normal(value.shape) * (dice.rng.random(value.shape) < density)
        noise = np.where(rescaling == 1, noise, 0.0)
        if isinstance(x.sort, Letter):
            changed = value
        elif isinstance(x.sort, Table) and x.sort.kind is Kind.EVENT:
            changed = np.where(dice.chance(0.05, shape), 1 - value, value)
        else:
            size = np.abs(value).max(axis=(1, 2), keepdims=True)
            size = size / shape[0] if row_length(x, batch.sizes) else size + (size == 0) + 3 * (x.sort == INTEGER)
            edge = 1 - (1 - value) * np.exp(noise)
            changed = dice.one_of(
                value * np.exp(noise), value + size * noise, edge if shape == (1, 1) else value + size * noise
            )
            changed = changed * rescaling
        values[x] = np.where(movable[x], changed, value)
    return Batch(batch.sizes, values, batch.count)


def nudged(space: Space, batch: Batch, dice: Dice) -> Batch:
    """Each point with one of its variables moved a little."""
    chosen = dice.rng.integers(len(batch.values), size=(batch.count, 1, 1))
    step = 10 ** dice.rng.uniform(-4, -0.5, chosen.shape)
    return space.project(_mutated(batch, dice, step, {x: chosen == i for i, x in enumerate(batch.values)}), dice)


def descend(
    space: Space, start: Batch, dice: Dice, generations: int, spend: Spend, only: Array | None = None
) -> tuple[Batch, Array]:
    """Evolve each starting point by itself; return the points reached and their margins.

    Half of the points follow the relative margin and half the absolute one. A tie is no progress, unless `only` gives
    for each point the one variable to move, or -1 for all: that is the search for a point of equality.
    """
    litter = dice.count // start.count
    parents = np.repeat(np.arange(start.count), litter)
    softness = np.ones(start.count) if only is not None else np.arange(start.count) % 2 * 1e3
    movable = {
        x: np.reshape(np.isin(only[parents], (i, -1)) if only is not None else True, (-1, 1, 1))
        for i, x in enumerate(start.values)
    }

    def scored(batch: Batch, soft: Array) -> Array:
        margin = space.assess(batch, soft)[0]
        return np.where(np.isnan(margin) | ((np.abs(margin) == TIE) & (only is None)), np.inf, margin)

    best, scores, steps, previous = start, scored(start, softness), np.full(start.count, 0.3), start
    for _ in range(generations):
        step = steps[parents, None, None] * 10 ** dice.rng.uniform(-1.2, 0.8, (dice.count, 1, 1))
        children = _mutated(best.take(parents), dice, np.minimum(step, 8), movable)
        push = dice.chance(0.3) * dice.rng.uniform(0, 3, step.shape)
        for x in (x for x in best.values if not isinstance(x.sort, Letter)):
            children.values[x] = children.values[x] + push * (best.values[x] - previous.values[x])[parents]
        spend(children)
        children = space.project(children, dice)
        trial = scored(children, softness[parents])
        winners = trial.reshape(-1, litter).argmin(axis=1) + litter * np.arange(start.count)
        better = trial[winners] < scores
        previous = best.where(better & (dice.rng.random(start.count) < 0.5), previous)
        best, scores = children.take(winners).where(better, best), np.minimum(trial[winners], scores)
        steps = np.where(better, np.sqrt(steps * step[winners, 0, 0]) * 1.3, steps * 0.4)
        steps = np.where(steps < 1e-9, 1.0, steps)
        if only is None and (scores < 0).any():
            break
    return best, space.assess(best, float(only is not None))[0]


def slide(space: Space, start: Batch, rng: np.random.Generator, steps: int, spend: Spend) -> tuple[Batch, Array]:
    """Follow conjugate gradients from one point. In many dimensions, that finds a valley which mutations do not."""
    moving = [x for x in start.values if x.sort == REAL]

    def assessed(points: Array) -> tuple[Batch, Array]:
        batch = start.take(np.zeros(len(points), int))
        batch.values.update(zip(moving, points.T.reshape(len(moving), -1, 1, 1), strict=True))
        spend(batch)
        batch = space.project(batch, Dice(rng, batch.count))
        margin = space.assess(batch)[0]
        return batch, np.where(np.isnan(margin), np.inf, margin)

    best, margin = start, space.assess(start)[0]
    direction = before = np.zeros(len(moving))
    for _ in range(steps):
        here = np.concatenate([best.values[x].ravel() for x in moving])
        scale = np.abs(here).max() or 1.0
        slope = assessed(here + 1e-7 * scale * np.eye(len(here)))[1] - margin
        slope = np.where(np.isfinite(slope), slope, 0.0)
        # Polak and Ribière's rule
        direction = max(0.0, slope @ (slope - before) / (before @ before or np.inf)) * direction - slope
        if not direction.any():
            break
        line, margins = assessed(here + scale * _STRIDES * direction / np.abs(direction).max())
        if margins.min() >= margin[0]:
            break
        lowest = margins.argmin(axis=0, keepdims=True)
        best, margin, before = line.take(lowest), margins[lowest], slope
        if margin[0] < -TIE:
            break
    return best, margin


def is_strict(statement: Term) -> bool:
    """Whether an expanded statement excludes a boundary."""
    if statement.op in ("and", "or", "forall"):
        return any(map(is_strict, statement.args))
    if statement.op == "implies":
        return is_strict(statement.args[1])
    return statement.op in ("lt", "ne", "prec", "not")


def touching(space: Space, batch: Batch, rng: np.random.Generator, spend: Spend) -> Array:
    """The rows at which the two sides meet, away from infinity and from any bound that the givens exclude.

    Where sides only draw together, as e⁻ˣ and 0 do, a small step changes the gap by a small factor. Where they meet,
    it opens the gap by orders of magnitude.
    """
    strict = all_of(*filter(is_strict, conjuncts(space.statement)))
    margin, floats = space.assess(batch, 1.0)
    inside = ~np.isnan(margin) & (np.abs(floats.margin(strict)) < 1e-9)
    for fact in space.facts:
        if is_strict(fact):
            inside = inside & (floats.margin(fact) > 1e-3)
    for x, value in batch.values.items():
        inside = inside & (np.abs(value) < 1e3).all(axis=(1, 2))
        if getattr(x.sort, "kind", None) in (Kind.POSITIVE_DISTRIBUTION, Kind.POSITIVE_CHANNEL):
            inside = inside & (value > 1e-3).all(axis=(1, 2))
    rows = np.flatnonzero(inside)
    if not len(rows):
        return rows
    around = batch.take(np.repeat(rows, _NEIGHBOURS))
    spend(around)
    dice, every = Dice(rng, around.count), dict.fromkeys(batch.values, np.array(True))
    around = space.project(_mutated(around, dice, np.full((around.count, 1, 1), 0.03), every), dice)
    gaps = np.abs(Floats(around.values, around.sizes, 1.0).margin(strict))
    return rows[gaps.reshape(len(rows), -1).max(axis=1) > 1e-5]


def shrink(space: Space, point: Batch, rng: np.random.Generator, spend: Spend, passes: int) -> Batch:
    """Round one value at a time, or all at once, for as long as the statement stays false."""
    for _ in range(passes):
        candidates = simpler(point)
        spend(candidates)
        candidates = space.project(candidates, Dice(rng, candidates.count))
        kept = np.flatnonzero(space.assess(candidates)[0] < -TIE)
        if not len(kept):
            break
        best = simplicity_order(candidates, kept)[0]
        if best == 0:
            break
        point = candidates.take([best])
    return point


def simpler(point: Batch) -> Batch:
    """The point itself, then its neighbours."""
    options = {x: _summed_roundings(x, point) for x in point.values if not isinstance(x.sort, Letter)}
    changes: list[dict[Symbol, Array]] = [{}, options, *({x: values} for x, values in options.items())]
    for x, values in options.items():
        value = point.values[x]
        if 1 < value.size <= _LONGEST_ENTRYWISE:
            single = np.eye(value.size, dtype=bool).reshape(-1, *value.shape[1:])
            single = single | single.swapaxes(1, 2) if value.shape[1] == value.shape[2] else single
            changes.append({x: np.concatenate([np.where(single, new, value) for new in (0, values[0], values[8])])})
    counts = [max(map(len, change.values()), default=1) for change in changes]
    joined = {
        x: np.concatenate([change.get(x, value.repeat(n, 0)) for change, n in zip(changes, counts, strict=True)])
        for x, value in point.values.items()
    }
    return Batch(point.sizes, joined, sum(counts))


def _summed_roundings(x: Symbol, point: Batch) -> Array:
    """Roundings of x's value; in a distribution, the largest mass takes up the change."""
    options = roundings(point.values[x][0])
    if length := row_length(x, point.sizes):
        rows = options.reshape(len(options), -1, length)
        total, largest = rows.sum(axis=-1, keepdims=True), np.arange(length) == rows.argmax(axis=-1, keepdims=True)
        options = (rows + largest * np.where(total < 1.5, 1 - total, 0)).reshape(options.shape)
    return options
