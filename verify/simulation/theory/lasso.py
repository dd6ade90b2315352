"""State evolution for min ½‖y − Ax‖² + λ‖x‖₁, with A of N(0, 1/n) entries, δ = n/d and noise of variance σ².

In the limit a coordinate of the solution is η(X₀ + τZ; ατ), for soft thresholding η, X₀ from the prior and Z standard
normal. The pair (α, τ) solves τ² = σ² + risk/δ and λ = ατ(1 − P(η ≠ 0)/δ). We solve the second for α inside a search
for τ: the usual order, τ(α) first, has a pole at α_min and loses every digit when the noise is small.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import erfcx, ndtr

from verify.language.errors import InputError
from verify.simulation.parameters import NON_NEGATIVE, POSITIVE, SIGN_MASS, Prior, read_prior

DELTA, SIGMA2, EPS = 0.64, 0.2, 0.064

_TINY = 1e-100


@dataclass(frozen=True)
class LassoState:
    """A fixed point of state evolution. `risk` is the limit of ‖x̂ − x₀‖²/d."""

    lam: float
    alpha: float
    tau: float
    risk: float
    nonzero_fraction: float
    prior: Prior

    @property
    def theta(self) -> float:
        return self.alpha * self.tau if self.alpha else 0.0  # least squares has no threshold, even where τ = ∞

    def cdf(self, t: Any) -> Any:
        """The limiting share of the coordinates of x̂ that are at most t, for a number or an array."""
        before = t + np.where(np.asarray(t) >= 0, self.theta, -self.theta)
        return sum(mass * ndtr((before - atom) / self.tau) for atom, mass in self.prior)


def lasso_state(
    lam: float, delta: float = DELTA, sigma2: float = SIGMA2, eps: float | None = None, prior: Any = None
) -> LassoState:
    """The fixed point at penalty λ. At λ = 0 it is the limit λ ↓ 0, whose risk is infinite for δ = 1.

    The prior is a mapping from values to probabilities, or else has mass `eps` at each of ±1 and the rest at 0.
    """
    return _state(NON_NEGATIVE("lam", lam), *_model(delta, sigma2, eps, prior))


def lasso_optimal(
    delta: float = DELTA, sigma2: float = SIGMA2, eps: float | None = None, prior: Any = None
) -> LassoState:
    """The fixed point at the λ of least risk. For a signal that is always 0, that λ is infinite."""
    delta, sigma2, law = _model(delta, sigma2, eps, prior)
    if not any(atom for atom, _ in law):
        return LassoState(math.inf, math.inf, math.sqrt(sigma2), 0.0, 0.0, law)
    return _fixed_point(lambda tau: _best_alpha(tau, law), delta, sigma2, law)


def lasso_calibration(
    alpha: float, delta: float = DELTA, sigma2: float = SIGMA2, eps: float | None = None, prior: Any = None
) -> LassoState:
    """The fixed point at threshold α > α_min. Its `lam` is the penalty λ(α), which is negative just above α_min."""
    if NON_NEGATIVE("alpha", alpha) <= (least := lasso_alpha_min(delta)):
        raise InputError(f"alpha is {alpha:g}, but state evolution has a fixed point only above {least:.9g}.")
    return _fixed_point(lambda tau: alpha, *_model(delta, sigma2, eps, prior))


def lasso_alpha_min(delta: float = DELTA) -> float:
    """The threshold at which pure noise has risk δτ²; it is 0 for δ ≥ 1."""
    if POSITIVE("delta", delta) >= 1:
        return 0.0
    return _root(lambda alpha: delta - _scalar_risk(0.0, alpha), 0.0, 1.0)


def prior_of(eps: float | None = None, prior: Any = None) -> Prior:
    if prior is None:
        eps = SIGN_MASS("eps", EPS if eps is None else eps)
        return tuple(pair for pair in ((-1.0, eps), (0.0, 1 - 2 * eps), (1.0, eps)) if pair[1] > 0)
    if eps is not None:
        raise InputError("eps and prior both describe the signal. Give only one of them.")
    return read_prior("prior", prior)


def _model(delta: float, sigma2: float, eps: float | None, prior: Any) -> tuple[float, float, Prior]:
    return POSITIVE("delta", delta), NON_NEGATIVE("sigma2", sigma2), prior_of(eps, prior)


@lru_cache(maxsize=4096)
def _state(lam: float, delta: float, sigma2: float, prior: Prior) -> LassoState:
    if lam == 0 and delta >= 1:  # least squares
        inflation = delta / (delta - 1) if delta > 1 else math.inf
        risk = sigma2 * inflation if sigma2 else 0.0
        return LassoState(0.0, 0.0, max(math.sqrt(risk), _TINY), risk, 1.0, prior)

    def calibrated(tau: float) -> float:
        if lam == 0:
            return _root(lambda alpha: delta - _nonzero(alpha, tau, prior), 0.0, 1.0)
        return _root(lambda alpha: _penalty(alpha, tau, delta, prior) - lam, 0.0, max(2.0, 2 * lam / tau))

    return replace(_fixed_point(calibrated, delta, sigma2, prior), lam=lam)


def _fixed_point(alpha_at: Callable[[float], float], delta: float, sigma2: float, prior: Prior) -> LassoState:
    def risk(tau: float) -> float:
        alpha = alpha_at(tau)
        return tau**2 * sum(mass * _scalar_risk(abs(atom) / tau, alpha) for atom, mass in prior)

    def surplus(log_tau: float) -> float:
        tau = math.exp(log_tau)
        return 1 - (sigma2 + risk(tau) / delta) / tau**2

    low = math.log(max(math.sqrt(sigma2), _TINY))
    # Without noise the signal may be recovered exactly, and then τ = 0 is the only fixed point.
    tau = math.exp(low if surplus(low) >= 0 else _root(surplus, low, 1.0, tolerance=1e-15))
    alpha = alpha_at(tau)
    return LassoState(_penalty(alpha, tau, delta, prior), alpha, tau, risk(tau), _nonzero(alpha, tau, prior), prior)


def _root(rising: Callable[[float], float], low: float, width: float, tolerance: float = _TINY) -> float:
    """The point past `low` at which a function turns positive."""
    while rising(low + width) < 0:
        low, width = low + width, 2 * width
    return brentq(rising, low, low + width, xtol=tolerance, maxiter=1000)


def _penalty(alpha: float, tau: float, delta: float, prior: Prior) -> float:
    return alpha * tau * (1 - _nonzero(alpha, tau, prior) / delta)


def _nonzero(alpha: float, tau: float, prior: Prior) -> float:
    return sum(mass * (_tail(alpha - atom / tau) + _tail(alpha + atom / tau)) for atom, mass in prior)


def _scalar_risk(m: float, alpha: float) -> float:
    """E(η(m + Z; α) − m)² for m ≥ 0."""
    near, far = alpha - m, alpha + m
    alive, dead = _tail(near) + _tail(far), _tail(-near) - _tail(far)
    return (1 + alpha**2) * alive + m**2 * dead - near * _density(far) - far * _density(near)


def _best_alpha(tau: float, prior: Prior) -> float:
    """The α of least risk at this τ: the root of E[α·P(Z > α ∓ m) − φ(α ∓ m)], summed over both signs, for m = X₀/τ."""
    sides = [(sign * atom / tau, mass) for atom, mass in prior for sign in (-1, 1)]
    largest = max(m for m, _ in sides)

    def slope(alpha: float) -> float:
        if alpha <= largest:
            return sum(mass * (alpha * _tail(alpha - m) - _density(alpha - m)) for m, mass in sides)
        # A weak signal puts α so far out that every term underflows, so divide by the largest density.
        return sum(
            mass * _density(0) * math.exp((m - largest) * (alpha - (m + largest) / 2)) * (alpha * _mills(alpha - m) - 1)
            for m, mass in sides
        )

    return _root(slope, 0.0, 2.0)


def _tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


def _density(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def _mills(z: float) -> float:
    return math.sqrt(math.pi / 2) * float(erfcx(z / math.sqrt(2)))
