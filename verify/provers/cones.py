"""Exact conic combinations: a floating-point LP finds which vectors to use, and rational elimination weighs them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import flint
import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

from verify.runtime.budget import Budget

Vector = Mapping[Any, Fraction]
_NEGLIGIBLE = 1e-9


def conic_weights(
    target: Vector, vectors: Sequence[Vector], budget: Budget, costs: Sequence[float] | None = None
) -> dict[int, Fraction] | None:
    """Positive weights, by index, with which some of the vectors add up to the target; the cheapest that there are."""
    if not target:
        return {}
    rows = {key: i for i, key in enumerate(dict.fromkeys(key for vector in vectors for key in vector))}
    if not rows.keys() >= target.keys():
        return None
    budget.spend(3 + len(rows) * len(vectors) / 4000)
    row, column, value = zip(
        *((rows[k], j, float(x)) for j, v in enumerate(vectors) for k, x in v.items()), strict=True
    )
    solution = linprog(
        np.ones(len(vectors)) if costs is None else costs,
        A_eq=csc_array((value, (row, column)), shape=(len(rows), len(vectors))),
        b_eq=[float(target.get(key, 0)) for key in rows],
        method="highs-ds",
        options={"time_limit": budget.seconds_left},
    )
    if not solution.success:
        budget.spend(0)  # it may be the clock that stopped it
        return None
    used = [int(j) for j in np.flatnonzero(solution.x > _NEGLIGIBLE)]
    weights = _solve(target, [vectors[j] for j in used])
    return None if weights is None else {j: weight for j, weight in zip(used, weights, strict=True) if weight}


def _solve(target: Vector, vectors: Sequence[Vector]) -> list[Fraction] | None:
    """The vectors at a vertex are independent, so their weights are the one solution of a linear system."""
    columns, count = (*vectors, target), len(vectors)
    rows = {key: i for i, key in enumerate(dict.fromkeys(key for column in columns for key in column))}
    system = flint.fmpq_mat(len(rows), count + 1)
    for j, column in enumerate(columns):
        for key, value in column.items():
            system[rows[key], j] = flint.fmpq(value.numerator, value.denominator)
    reduced, rank = system.rref()
    if rank != count or any(reduced[j, j] != 1 or reduced[j, count] < 0 for j in range(count)):
        return None
    return [Fraction(int(reduced[j, count].p), int(reduced[j, count].q)) for j in range(count)]
