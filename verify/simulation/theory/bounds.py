"""Finite-sample bounds. Σ is d×d with eigenvalues j^(−decay), so ‖Σ‖ = 1, and δ is the chance that a bound may fail."""

import math

import numpy as np

from verify.simulation.parameters import CHANCE, NON_NEGATIVE, POSITIVE, SIZE


def spectrum(d: int, decay: float) -> np.ndarray:
    return np.arange(1.0, SIZE("d", d) + 1) ** -NON_NEGATIVE("decay", decay)


def effective_rank(d: int, decay: float = 0.0) -> float:
    """tr Σ/‖Σ‖."""
    return float(spectrum(d, decay).sum() if decay else SIZE("d", d))


def gaussian_norm_bound(d: int, decay: float = 0.0, delta: float = 0.05) -> float:
    """√tr Σ + √(2‖Σ‖ log(1/δ)), which bounds ‖X‖ for X ∼ N(0, Σ)."""
    return math.sqrt(effective_rank(d, decay)) + math.sqrt(-2 * math.log(CHANCE("delta", delta)))


def covariance_rate(n: int, d: int, decay: float = 0.0, delta: float = 0.05) -> float:
    """√x + x for x = (r + log(1/δ))/n and the effective rank r. A constant times this bounds ‖Σ̂ − Σ‖."""
    load = (effective_rank(d, decay) - math.log(CHANCE("delta", delta))) / SIZE("n", n)
    return math.sqrt(load) + load


def adaptive_bias_bound(m: int, n: int = 1, sigma2: float = 1.0) -> float:
    """√(2σ² log m/n), which bounds the bias of one of m σ²-sub-Gaussian means of n points, however it is chosen."""
    return math.sqrt(2 * POSITIVE("sigma2", sigma2) * math.log(SIZE("m", m)) / SIZE("n", n))


def logdet_uniform_bound(t: float, n: int, lam: float, gamma: float = 1.0) -> float:
    """A bound on the chance that (1/n) log det(λ′I + XXᵀ) is at least t from its mean at some λ′ ≥ λ."""
    t, lam, entries = POSITIVE("t", t), POSITIVE("lam", lam), SIZE("n", n) ** 2 / POSITIVE("gamma", gamma)
    return min(1.0, 2 * math.ceil(2 / (t * lam)) * math.exp(-lam * entries * t**2 / 8) + math.exp(-entries / 8))
