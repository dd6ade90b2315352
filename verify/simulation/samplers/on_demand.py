"""Gaussian matrices that are drawn one row at a time, only as far as an iteration looks at them.

Least squares does not change when the rows of A are rotated, so we may choose their basis as we go. Suppose that the
rows not yet drawn vanish on the span of orthonormal v₁…v_k and are independent Gaussians across it. For a unit v
orthogonal to that span, rotate them so that only the first is non-zero at v. That row is χ·v plus a Gaussian vector
orthogonal to v₁…v_k and v, and the others now vanish on v too. This is Bartlett's decomposition in an adaptive basis.

For x in the span, Ax and AᵀAx therefore involve the drawn rows alone, and they are exact.
"""

import numpy as np

_LOST_TO_ROUNDING = 1e-24


def apply(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Ax for each matrix and vector of a batch."""
    return (rows @ vectors[:, :, None])[:, :, 0]


def apply_transposed(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Aᵀr for each matrix and vector of a batch."""
    return (vectors[:, None, :] @ rows)[:, 0, :]


def bartlett(rng: np.random.Generator, n: int, d: int) -> np.ndarray:
    """The triangular R with min(n, d) rows for which RᵀR has the law of GᵀG, where G is n×d standard normal."""
    rows = min(n, d)
    factor = np.triu(rng.standard_normal((rows, d)))
    np.fill_diagonal(factor, np.sqrt(rng.chisquare(n - np.arange(rows))))
    return factor


class OnDemandGaussian:
    """A batch of n×d matrices with N(0, 1/n) entries. Row 0 is drawn at once, so it can carry a fixed direction."""

    def __init__(self, rng: np.random.Generator, count: int, n: int, d: int, capacity: int) -> None:
        self._rng, self._n = rng, n
        self._most = min(n, d + 1)
        self._rows, self._basis = np.empty((2, count, min(capacity, self._most), d))
        self._rows[:, 0] = rng.normal(scale=n**-0.5, size=(count, d))
        self._drawn = 1

    @property
    def rows(self) -> np.ndarray:
        return self._rows[:, : self._drawn]

    @property
    def complete(self) -> bool:
        """Whether every row that is not zero has been drawn."""
        return self._drawn == self._most

    def reveal(self, directions: np.ndarray) -> None:
        """Draw one more row of each matrix, after which its products with its direction are exact."""
        if self.complete:
            return
        if self._drawn == self._rows.shape[1]:
            self.keep(np.arange(len(directions)), capacity=min(self._drawn * 3 // 2 + 1, self._most))
        known = self._drawn - 1
        unit = self._basis[:, known] = self._new_unit(directions, self._basis[:, :known])
        row = self._rng.standard_normal(directions.shape)
        basis = self._basis[:, : known + 1]
        along = apply(basis, row)
        along[:, known] -= np.sqrt(self._rng.chisquare(self._n - self._drawn, len(unit)))
        row -= apply_transposed(basis, along)
        np.multiply(row, self._n**-0.5, out=self._rows[:, self._drawn])
        self._drawn += 1

    def keep(self, members: np.ndarray, capacity: int | None = None) -> None:
        """Go on with these members of the batch only."""
        _, room, d = self._rows.shape
        rows, basis = np.empty((2, len(members), capacity or room, d))
        for new, old in enumerate(members):
            rows[new, : self._drawn] = self._rows[old, : self._drawn]
            basis[new, : self._drawn - 1] = self._basis[old, : self._drawn - 1]
        self._rows, self._basis = rows, basis

    def _new_unit(self, vectors: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Gram–Schmidt, repeated while cancellation leaves doubt about the orthogonality of the remainder."""
        before = original = np.vecdot(vectors, vectors)
        while True:
            vectors = vectors - apply_transposed(basis, apply(basis, vectors))
            after = np.vecdot(vectors, vectors)
            if (after > before / 4).all():
                return vectors / np.sqrt(after)[:, None]
            # A vector that was in the span already needs nothing, and any other direction will do.
            spanned = after <= _LOST_TO_ROUNDING * original
            if spanned.any():
                vectors[spanned] = self._rng.standard_normal((spanned.sum(), vectors.shape[1]))
                after = np.vecdot(vectors, vectors)
            before = after
