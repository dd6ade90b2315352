"""Large-n limits for the spiked matrix Y = λvvᵀ + W, its spherical posterior, and the Wishart log-determinant.

W is symmetric Gaussian, with variance 1/n above the diagonal and 2/n on it, and v is a unit vector.
"""

import math

from verify.simulation.parameters import NON_NEGATIVE, POSITIVE


def spiked_eigenvalue(lam: float) -> float:
    """The top eigenvalue of Y: 2 up to λ = 1, then λ + 1/λ."""
    outlier = max(NON_NEGATIVE("lam", lam), 1.0)
    return outlier + 1 / outlier


def spiked_overlap(lam: float) -> float:
    """⟨v̂, v⟩² for the top eigenvector v̂ of Y: 0 up to λ = 1, then 1 − 1/λ²."""
    return 1 - max(NON_NEGATIVE("lam", lam), 1.0) ** -2


def spherical_free_energy(lam: float, beta: float | None = None) -> float:
    """(1/(nβ)) log of the mean of exp(nβ·σᵀYσ/2) over the sphere. The posterior has β = λ, the default."""
    lam, beta = _temperatures(lam, beta)
    g = 1 / max(1.0, lam)
    if beta <= g:
        return beta / 4
    return (g + 1 / g) / 2 - (g**2 / 4 + math.log(beta / g) / 2 + 1 / 2) / beta


def spherical_overlap(lam: float, beta: float | None = None) -> float:
    """The mean of (σ·v)² under that weight: (1 − 1/λ²)(1 − 1/(βλ)) where both factors are positive, and else 0."""
    lam, beta = _temperatures(lam, beta)
    return spiked_overlap(lam) * (1 - 1 / max(beta * lam, 1.0))


def marchenko_pastur_stieltjes(lam: float, gamma: float = 1.0) -> float:
    """(1/n) tr (λI + XXᵀ)⁻¹ for n×d X with N(0, 1/d) entries, γ = n/d: the positive root of γλm² + (λ+1−γ)m = 1."""
    lam, gamma = POSITIVE("lam", lam), POSITIVE("gamma", gamma)
    linear = lam + (1 - gamma)
    root = math.sqrt(linear**2 + 4 * gamma * lam)
    # Of the two forms of the root, take the one that subtracts nothing.
    return 2 / (linear + root) if linear > 0 else (root - linear) / (2 * gamma * lam)


def logdet_limit(lam: float, gamma: float = 1.0) -> float:
    """(1/n) log det(λI + XXᵀ)."""
    m = marchenko_pastur_stieltjes(lam, gamma)
    return -math.log(m) + math.log1p(gamma * m) / gamma - m / (1 + gamma * m)


def logdet_variance(lam: float, gamma: float = 1.0) -> float:
    """The variance of log det(λI + XXᵀ), which stays bounded. Its mean exceeds n·`logdet_limit` by −1/4 of this."""
    m = marchenko_pastur_stieltjes(lam, gamma)
    return -2 * math.log1p(-gamma * (m / (1 + gamma * m)) ** 2)


def _temperatures(lam: float, beta: float | None) -> tuple[float, float]:
    return NON_NEGATIVE("lam", lam), NON_NEGATIVE("beta", lam if beta is None else beta)
