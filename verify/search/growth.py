"""Inequalities that hold at every size that can be tried, and plainly not at all sizes, such as H(P) ≤ 20."""

from collections.abc import Iterator, Sequence

import numpy as np

from verify.backends.evaluation import Sizes, axes_of
from verify.backends.floats import TIE
from verify.language.sorts import INTEGER, Kind, Table
from verify.language.terms import Term, has
from verify.operators.logic import conjuncts
from verify.search.draws import Dice
from verify.search.space import Batch, Space

_LENGTHS = (40, 80, 160, 320)  # floats add up at most 400 terms
_POINTS = 40
_UNIFORM, _MOST_CONSTANT = 3, 4  # points of each kind among the extremes


def growing(
    space: Space, batches: list[Batch], rng: np.random.Generator
) -> Iterator[tuple[Sequence[int], list[Batch]]]:
    """Four growing scales with a batch at each: for all the sizes together, and for each integer that may end a sum."""
    if not _inequalities(space) or not batches:
        return
    even = [batch.sizes for batch in batches if len(set(batch.sizes.values())) == 1][-4:]
    if len(even) == 4:
        # Random points would make the trend ragged, and these are the usual extremes.
        yield [max(sizes.values()) for sizes in even], [_extremes(space, sizes, rng) for sizes in even]
    if not has(space.statement, "sum", "product") or space.needs_analysis:
        return
    start = batches[0].take(np.arange(min(batches[0].count, _POINTS)))
    for x in space.variables:
        if x.sort == INTEGER and all(side < 0 for _, side in space.limits[x]):
            moved = (start.values | {x: np.full_like(start.values[x], length)} for length in _LENGTHS)
            points = (Batch(start.sizes, values, start.count) for values in moved)
            yield _LENGTHS, [space.project(batch, Dice(rng, batch.count)) for batch in points]


def _inequalities(space: Space) -> list[Term]:
    return [part for part in conjuncts(space.statement) if part.op in ("le", "lt")]


def _extremes(space: Space, sizes: Sizes, rng: np.random.Generator) -> Batch:
    """The uniform points; and, for each of a few laws or random variables, one at which it alone is constant."""
    laws = [x for x in space.variables if isinstance(x.sort, Table) and x.sort.kind is Kind.DISTRIBUTION]
    axes = [(x, x.sort.alphabets, i) for x in laws if isinstance(x.sort, Table) for i in range(len(x.sort.alphabets))]
    axes = axes[:_MOST_CONSTANT]
    dice = Dice(rng, _UNIFORM + len(axes))
    batch = space.uniform_points(sizes, dice)
    values = {x: np.array(value) for x, value in batch.values.items()}
    for row, (law, alphabets, axis) in enumerate(axes, start=_UNIFORM):
        for other in laws:
            values[other][row] = values[other][0]
        values[law][row] = (np.indices(axes_of(alphabets, sizes))[axis] == 0).reshape(-1, 1)
    return space.project(Batch(sizes, values, dice.count), dice)


def runs_out_of_room(space: Space, scales: Sequence[int], batches: list[Batch]) -> bool:
    """Whether the least margin falls with the logarithm of the scale, and shows no sign of levelling off."""
    for softness in (0.0, 1e9):  # relative, then absolute
        assessed = [space.assess(batch, softness) for batch in batches]
        for inequality in _inequalities(space):
            margins = (np.where(np.isnan(whole), np.nan, floats.margin(inequality)) for whole, floats in assessed)
            rooms = np.array([margin.min(where=margin > TIE, initial=np.inf) for margin in margins]) * (softness or 1)
            slopes = np.diff(rooms) / np.diff(np.log(scales))
            if rooms[-1] > 0 and slopes[0] < -1e-6 and (slopes[1:] < 0.9 * slopes[:-1]).all():
                return True
    return False
