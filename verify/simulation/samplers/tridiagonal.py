"""Batches of symmetric tridiagonal matrices, and the Dumitriu–Edelman models that reduce Gaussian matrices to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from verify.simulation.samplers.chi_squared import chi_squared

_EDGE_ROWS = 20
_POSITIVE = 1e-200  # keeps a fast-decaying eigenvector from underflowing to zero
_SHIFT_MARGIN = 1e-14
_SHIFT_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Tridiagonal:
    """One matrix a row. `beside` ends in 0, so the flattened batch is one block-diagonal matrix for LAPACK.

    The signs beside the diagonal affect no eigenvalue and no squared entry of an eigenvector, so none is kept.
    """

    diagonal: np.ndarray
    beside: np.ndarray

    def __mul__(self, factor: float) -> Self:
        return type(self)(self.diagonal * factor, self.beside * abs(factor))

    def leading(self, rows: int) -> Self:
        beside = self.beside[:, :rows].copy()
        beside[:, -1] = 0
        return type(self)(self.diagonal[:, :rows], beside)

    def log_det(self, shift: float | np.ndarray) -> np.ndarray:
        """log det(shift + T), which must be positive definite."""
        shifted = shift + self.diagonal
        pivots, _, failed = lapack.dpttrf(shifted.ravel(), self._couplings(), overwrite_d=True)
        if failed:
            raise ArithmeticError("a shifted tridiagonal matrix is not positive definite")
        # A logarithm costs more than a product, and eight pivots cannot overflow one.
        groups = np.multiply.reduceat(pivots.reshape(shifted.shape), np.arange(0, shifted.shape[1], 8), axis=1)
        return np.log(groups).sum(axis=1)

    def top_eigenpair(self) -> tuple[np.ndarray, np.ndarray]:
        """The largest eigenvalues and their unit eigenvectors, by Noda's iteration.

        This is inverse iteration whose shift is the Collatz–Wielandt bound max_i (Tx)_i/x_i. With `beside` non-negative
        that bound falls to the top eigenvalue from above, quadratically, so no other eigenvalue can attract it.
        """
        row_sums = self.diagonal + self.beside
        row_sums[:, 1:] += self.beside[:, :-1]
        shift = row_sums.max(axis=1, keepdims=True)
        scale = 1 + np.abs(shift)
        margin, tolerance = _SHIFT_MARGIN * scale, _SHIFT_TOLERANCE * scale
        couplings = -self._couplings()
        vector = np.ones_like(row_sums)
        while True:
            shift += margin
            shifted = (shift - self.diagonal).ravel()
            *_, image, failed = lapack.dptsv(shifted, couplings, vector.ravel(), overwrite_d=True)
            if failed:
                raise ArithmeticError("the shift fell below the top eigenvalue")
            image = image.reshape(vector.shape)
            squared_norm = np.vecdot(image, image)[:, None]
            excess = np.vecdot(image, vector)[:, None] / squared_norm  # of the shift over the Rayleigh quotient
            if (excess < tolerance).all():
                return (shift - excess)[:, 0], image / np.sqrt(squared_norm)
            shift -= (vector / image).min(axis=1, keepdims=True)
            vector = image / np.sqrt(squared_norm) + _POSITIVE

    def _couplings(self) -> np.ndarray:
        # SciPy's wrappers want one entry even for a 1×1 matrix.
        return self.beside.ravel()[: max(1, self.beside.size - 1)]


def edge_rows(n: int) -> int:
    """How many leading rows of the spiked model fix its top eigenpair.

    At row c·n^(1/3) the eigenvector has decayed like exp(−2c^(3/2)/3), which is also the order of the chance that later
    rows hold a larger eigenvalue. At c = 20 both are far below rounding error.
    """
    return min(n, int(_EDGE_ROWS * n ** (1 / 3)))


def spiked_goe(rng: np.random.Generator, count: int, n: int, lam: float, rows: int) -> Tridiagonal:
    """The leading rows of λvvᵀ + W in the Lanczos basis that starts at v, so that v is the first unit vector."""
    diagonal = rng.normal(scale=np.sqrt(2 / n), size=(count, rows))
    diagonal[:, 0] += lam
    freedom = n - 1.0 - np.arange(rows)
    freedom[-1] = 0
    return Tridiagonal(diagonal, np.sqrt(chi_squared(rng, count, freedom, 1 / n)))


def wishart(rng: np.random.Generator, count: int, n: int, d: int) -> Tridiagonal:
    """BBᵀ for the bidiagonal B with the min(n, d) singular values of an n×d matrix of N(0, 1/d) entries."""
    steps = np.arange(min(n, d), dtype=float)
    on, below = np.hsplit(chi_squared(rng, count, np.concatenate([max(n, d) - steps, steps[::-1]]), 1 / d), 2)
    beside = on * below
    on[:, 1:] += below[:, :-1]
    return Tridiagonal(on, np.sqrt(beside, out=beside))


def log_dets(rng: np.random.Generator, count: int, n: int, d: int, lams: Iterable[float]) -> list[np.ndarray]:
    """(1/n) log det(λI + XXᵀ) at each λ, for the same matrices X. Their n − d zero eigenvalues each give log λ."""
    gram = wishart(rng, count, n, d)
    return [(gram.log_det(lam) + max(n - d, 0) * np.log(lam)) / n for lam in lams]
