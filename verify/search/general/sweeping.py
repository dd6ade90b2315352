"""Many values for a threshold, a starting point or a bound, with the laws and functions of a batch held as they are.

Meeting the givens is what makes a point dear, and these changes leave the dear ones alone.
"""

import numpy as np
from numpy.random import Generator

from verify.backends.evaluation import Array
from verify.backends.floats import TIE
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, walk
from verify.operators.any_law import is_mean
from verify.search.general.building import Builder, Points
from verify.search.general.genes import TIGHT, Genes, taken, value_sort
from verify.search.general.models import Models
from verify.search.general.numbers import outward, short
from verify.search.general.setting import Given, is_random
from verify.search.general.shapes import is_coefficient, is_continuous

_KEPT = 6
_SLACK = 100.0  # the most by which a bound is loosened


def swept(builder: Builder, points: Points, count: int, rng: Generator) -> Genes | None:
    """The few points that come closest to failing, of so many. None if there is nothing to vary."""
    setting, rows = builder.frame.setting, np.resize(np.flatnonzero(np.isfinite(points.margins)), count)
    dear = [given for given in builder.givens if _is_dear(given)]
    held = frozenset().union(builder.fixed, *(given.free for given in dear))
    unknowns = [x for x in (*setting.plain, *setting.tabled) if is_continuous(value_sort(x))]
    unknowns = [x for x in unknowns if not is_random(x) and not is_coefficient(x)]
    models, values = points.models.take(rows), {}
    for x in unknowns:
        old = models.values[x]
        each = (count, *(1,) * (old.ndim - 1))
        if x not in held:
            start = np.where(rng.random(each) < 0.5, old, rng.choice([1, 1, -1], old.shape))
            new = start * np.exp(rng.normal(0.3, 1.2, each))
            if (atoms := _at_atoms(models, setting.statement, x, rng)) is not None:
                new = np.where(rng.random(each) < 0.4, atoms, new)
        elif x.sort == REAL and x not in builder.fixed:
            new = old * _SLACK ** (rng.random(each) * _room(builder, points, x, dear)[rows].reshape(each))
        else:
            continue
        values[x] = np.where((rng.random(each) < 0.6) & (new != old), short(new), old)
    if not values:
        return None
    models = builder.unrolled(models.changed(values)) if builder.steps else models.changed(values)
    margins = models.margin(setting.statement)
    margins = np.where(np.abs(margins) > TIE, margins, np.inf)
    for given in builder.givens:
        if given not in (*dear, *builder.steps) and not given.free.isdisjoint(values):
            margins = np.where(builder.holds(given, models), margins, np.inf)
    best = margins.argsort(kind="stable")[:_KEPT]
    genes = taken(points.genes, rows[best])
    return {**genes, **{x: value[best] for x, value in values.items()}, TIGHT: genes[TIGHT] & False}


def _at_atoms(models: Models, statement: Term, x: Symbol, rng: Generator) -> Array | None:
    """A tail is largest for its threshold at a value of the variable: the greatest, or any other."""
    for mean in (part for part in walk(statement) if is_mean(part) and x.sort == REAL):
        tests = (part for part in walk(mean) if part.op in ("le", "lt") and x in part.args)
        for side in (side for test in tests for side in test.args if mean.args[0] in side.free):
            if side.free - {mean.args[0]} <= statement.free:
                inner, count = models.outcomes(mean.args[0]), len(models.values[x])
                values = np.nan_to_num(inner.spread(inner.value(side))[:, 0, :, 0, 0]) + np.zeros(count)
                picked = values[rng.integers(len(values), size=count), np.arange(count)]
                return outward(np.where(rng.random(count) < 0.5, values.max(axis=0), picked), -1).reshape(-1, 1, 1)
    return None


def _is_dear(given: Given) -> bool:
    return any(is_continuous(x.sort) for x in given.bound) or any(map(is_random, given.free))


def _room(builder: Builder, points: Points, x: Symbol, dear: list[Given]) -> Array:
    """At each point: 1 if the dear givens hold for a much larger constant, −1 if for a much smaller one, or else 0."""
    room = np.zeros(len(points.valid))
    for sense in (-1, 1):
        models = points.models.changed({x: points.models.values[x] * _SLACK**sense})
        room = np.where(np.all([builder.holds(g, models) for g in dear if x in g.free], axis=0), sense, room)
    return room
