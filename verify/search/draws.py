"""Random values of each sort, weighted towards where claims fail: simple numbers, extreme scales, ties and zeros.

Each point of a batch has a temper that most of its values share, so that whole points are simple, or tame, or wild.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.random import Generator

from verify.backends.evaluation import Array

SIMPLE, TAME, WILD = range(3)
_POOL = 2048


@cache
def _pools() -> dict[str, Array]:
    """Numbers to pick from, one row for each temper."""
    rng = np.random.default_rng(0)

    def mixed(*parts: Array) -> Array:
        return np.choose(rng.integers(len(parts), size=_POOL), parts)

    def powers(low: float, high: float) -> Array:
        return 10 ** rng.uniform(low, high, _POOL)

    uniform = rng.random(_POOL)
    simple = rng.choice([0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 10, 1 / 2, 1 / 2, 1 / 3, 1 / 4, 3 / 2, 1 / 10], _POOL)
    size = [simple, mixed(4 * uniform, 1.5 * uniform, powers(-1.5, 1.5))]
    size.append(
        mixed(powers(-4, 3), powers(-4, 3), powers(-12, 12), powers(-90, 90), 1 + powers(-6, -1) * (uniform - 0.5))
    )
    small = mixed(powers(-4, -1), powers(-12, -1), powers(-150, -1))
    unit = [rng.choice([0, 1, 1 / 2, 1 / 2, 1 / 3, 2 / 3, 1 / 4, 3 / 4, 1 / 10, 9 / 10], _POOL), uniform]
    unit.append(mixed(small, 1 - powers(-12, -1), 0.5 + powers(-5, -1) * (uniform - 0.5)))
    whole = [rng.integers(4, size=_POOL), mixed(12 * uniform, 50 * uniform), mixed(powers(1, 2.3), powers(0, 9))]
    pools = {"size": np.array(size), "unit": np.array(unit), "count": np.floor(whole)}
    signs = rng.choice([-1, 1], (3, _POOL), p=[0.45, 0.55])
    return pools | {"real": pools["size"] * signs + 0.0, "integer": pools["count"] * signs + 0.0}


class Dice:
    """Draws arrays of shape (points, rows, columns)."""

    def __init__(self, rng: Generator, count: int) -> None:
        self.rng, self.count = rng, count
        self.temper = np.array([SIMPLE, TAME, WILD, SIMPLE, TAME, TAME, WILD])[np.arange(count) % 7].reshape(-1, 1, 1)

    def chance(self, p: float, shape: Sequence[int] = (1, 1)) -> Array:
        return self.rng.random((self.count, *shape)) < p

    def numbers(self, pool: str, shape: Sequence[int] = (1, 1)) -> Array:
        """From the pool "real", "size" (≥ 0), "unit" (in [0, 1]), "integer" or "count" (≥ 0)."""
        picks = (self.rng.random((self.count, *shape)) * 3 * _POOL).astype(int)
        temper = np.where((self.temper == WILD) & (picks % 2 == 0), picks % 3, self.temper)
        return _pools()[pool][temper, picks // 3]

    def one_of(self, *options: Array) -> Array:
        return np.choose(self.rng.integers(len(options), size=(self.count, 1, 1)), options)

    def nudge(self, shape: Sequence[int] = (1, 1)) -> Array:
        """Small relative changes, of any order of magnitude; none at a simple point."""
        size = 10 ** self.rng.uniform(-5, 0, (self.count, 1, 1)) * (self.temper != SIMPLE)
        return size * self.rng.standard_normal((self.count, *shape))

    def near(self, values: Array, others: Sequence[Array], share: float = 0.25) -> Array:
        """Move some of the points onto, or close to, other values or their negatives."""
        if not others:
            return values
        others = others[-20:]  # np.choose takes at most 64 arrays
        target = self.one_of(*others, *others, *(-other for other in others)) * (1 + self.nudge(values.shape[1:]))
        return np.where(self.chance(share), target, values)

    def matrix(self, shape: tuple[int, int]) -> Array:
        """Dense, sparse, diagonal, constant, non-negative or of rank one, and at any scale."""
        simple = self.rng.integers(-2, 3, (self.count, *shape))
        dense = np.where(self.temper == SIMPLE, simple, self.rng.standard_normal((self.count, *shape)))
        uneven = np.where(self.temper == WILD, dense * 10 ** self.rng.uniform(-3, 3, dense.shape), dense)
        unit = np.eye(*shape) if min(shape) > 1 else np.ones(shape)
        signs = np.where(dense < 0, -1.0, 1.0)
        structured = [unit * (1 + self.nudge(shape)), unit * signs, unit * uneven, unit * (dense > 0), dense**0]
        structured += [dense * self.chance(0.4, shape), np.abs(uneven), signs, dense[:, :, :1] * dense[:, :1, :]]
        scale = np.where(self.chance(0.6), 1.0, np.clip(self.numbers("size"), 1e-8, 1e8).round(9))
        return np.where(self.chance(0.55), uneven, self.one_of(*structured)) * np.where(scale > 1e-8, scale, 1.0) + 0.0

    def weights(self, shape: tuple[int, int]) -> Array:
        """Rows of masses, not yet scaled to sum to one: flat, peaked, sparse, nearly uniform or with tiny entries."""
        size = (self.count, *shape)
        flat, first = self.rng.exponential(size=size), np.arange(shape[1]) == 0
        height = self.numbers("size") * np.where(self.chance(0.5), shape[1] - 1, 1)  # against one other, or all
        spike = np.where(first, height, 1.0) + np.zeros(size)
        simple = self.one_of(
            self.rng.integers(4, size=size), self.rng.integers(1, 4, size), self.chance(0.6, shape), spike
        )
        tame = self.one_of(flat, flat, flat**3, flat * self.chance(0.6, shape), np.exp(self.nudge(shape)), spike)
        wild = self.one_of(
            self.numbers("unit", shape), flat**10, flat * np.where(first, self.numbers("unit"), 1.0), tame
        )
        return np.choose(self.temper, [simple, tame, wild])

    def related(self, weights: Array, others: Sequence[Array]) -> Array:
        """Make some of the rows equal to others, or nearly so, or a reordering or a restriction of them."""
        if not others:
            return weights
        other, shape = self.one_of(*others), weights.shape[1:]
        relatives = [other * np.exp(self.nudge(shape)), other + np.abs(self.nudge()) * normalised(weights)]
        relatives += [
            other[..., ::-1],
            other * self.chance(0.7, shape),
            np.where(self.chance(0.5, shape), other, weights),
        ]
        return np.where(self.chance(0.4), self.one_of(*relatives), weights)

    def joint_weights(self, axes: Sequence[int]) -> Array:
        """Variables that are functions of a few hidden digits: copies, parities and others; some with noise added."""
        digits = min(len(axes), 4)
        bases = {min(max(axes), 3) if max(axes) != 4 else 2, min(max(axes), 8 if digits < 4 else 4)}
        return self.one_of(*(self._from_digits(axes, base, digits) for base in sorted(bases)))

    def _from_digits(self, axes: Sequence[int], base: int, digits: int) -> Array:
        hidden = np.indices((base,) * digits).reshape(digits, -1)
        used = np.arange(digits) < self.rng.integers(1, digits + 1, (self.count, 1, 1))
        linear, cells = self.chance(0.6)[:, 0], np.zeros((self.count, hidden.shape[1]), int)
        for size in axes:
            forms = (self.rng.integers(base, size=(self.count, 2, digits)) * used) @ hidden % base
            letters = forms[:, 0] + base * forms[:, 1] * (size >= base**2)
            outcome = (used * base ** np.arange(digits))[:, 0] @ hidden
            arbitrary = np.take_along_axis(self.rng.integers(size, size=cells.shape), outcome, 1)
            cells = cells * size + np.where(linear, letters, arbitrary) % size
        bias = np.where(self.temper == SIMPLE, 1.0, np.clip(self.numbers("size", (digits, 1)), 1e-6, 1e6))
        law = np.zeros((self.count, int(np.prod(axes))))
        np.add.at(law, (np.arange(self.count)[:, None], cells), np.prod(bias**hidden, axis=1))
        dense = self.weights((1, law.shape[1]))
        noisy = normalised(law[:, None, :]) + np.abs(self.nudge()) * self.chance(0.4) * normalised(dense)
        return np.where(self.chance(0.6), noisy, dense)


def normalised(weights: Array) -> Array:
    """Rows that sum to one; a row of zeros becomes uniform."""
    weights = np.where(weights.any(axis=-1, keepdims=True), weights, 1.0)
    return weights / weights.sum(axis=-1, keepdims=True)
