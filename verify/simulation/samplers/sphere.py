"""Exact averages over the unit sphere under the weight exp(σᵀAσ), for tridiagonal A, in time linear in n.

With w(z) = e^z·det(z − A)^(−1/2), the mean of the weight is Γ(n/2)/(2πi)·∫w dz along a contour that passes upwards to
the right of the spectrum, and ⟨σ₁²⟩ = ∫w·(z − A)⁻¹₁₁ dz / (2∫w dz).

The contour is a hyperbola through the saddle z* of w. Write ζ = z − z* and d_i = z* − a_i. Then log w(z) − log w(z*) is
½Σ[ζ/d_i − log(1 + ζ/d_i)], and no term has a positive real part between the vertical and 45° to its left. The hyperbola
bisects that wedge, so nothing cancels and the trapezoid rule converges geometrically.
"""

import numpy as np
from scipy.special import gammaln

from verify.simulation.samplers.tridiagonal import Tridiagonal

_STEP = 0.1  # the error is about exp(−2π·(π/8)/step)
_NODES = _STEP * (np.arange(56) + 0.5)
_LEAN = np.tan(np.pi / 8)
_CONTOUR = 1j * np.sinh(_NODES) - _LEAN * (np.cosh(_NODES) - 1)
_TANGENT = 1j * np.cosh(_NODES) - _LEAN * np.sinh(_NODES)
_BLOCK_ENTRIES = 20_000


def sphere_averages(matrix: Tridiagonal, top_eigenvalue: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of the mean of exp(σᵀAσ) over the sphere, and the mean of σ₁² under that weight."""
    saddle, width = _saddle(matrix, top_eigenvalue)
    z = saddle[:, None] + width[:, None] * _CONTOUR
    log_det, corner = _resolvent(matrix, z)
    exponent = z - log_det / 2
    peak = exponent[:, 0].real
    weights = np.exp(exponent - peak[:, None]) * _TANGENT
    # The lower half of the contour mirrors the upper half.
    integral = weights.sum(axis=1).imag
    log_mean = gammaln(matrix.diagonal.shape[1] / 2) + peak + np.log(integral * width * _STEP / np.pi)
    return log_mean, (weights * corner).sum(axis=1).imag / (2 * integral)


def _saddle(matrix: Tridiagonal, top_eigenvalue: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The root of g(z) = ½Σ1/(z − a_i) = 1, and the width of the peak of w there. Neither needs to be precise."""
    negated = matrix * -1
    distance = np.full_like(top_eigenvalue, 0.5)
    while True:
        h = distance / 100
        below, at, above = (negated.log_det((top_eigenvalue + distance + k * h)[:, None]) / 2 for k in (-1, 0, 1))
        slope, curvature = (above - below) / (2 * h), (2 * at - above - below) / h**2
        # 1/g is concave, so Newton's method on it climbs to the root without passing it.
        move, width = slope * (slope - 1) / curvature, curvature**-0.5
        if not (move > width / 10).any():
            return top_eigenvalue + distance, width
        distance += np.maximum(move, 0)


def _resolvent(matrix: Tridiagonal, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """log det(z − A) and (z − A)⁻¹₁₁, by elimination from the last row.

    Every pivot stays in the upper half plane with z, so principal logarithms add up to the continuous branch.
    """
    diagonal, coupling = matrix.diagonal.T[::-1, :, None], matrix.beside.T[::-1, :, None] ** 2
    log_det, pivot = np.zeros_like(z), np.ones_like(z)
    rows = max(1, _BLOCK_ENTRIES // z.size)
    for start in range(0, len(diagonal), rows):
        pivots = z - diagonal[start : start + rows]
        for row, squared in zip(pivots, coupling[start : start + rows], strict=True):
            row -= squared / pivot
            pivot = row
        log_det += np.log(np.abs(pivots)).sum(axis=0) + 1j * np.angle(pivots).sum(axis=0)
    return log_det, 1 / pivot
