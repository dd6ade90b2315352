"""The finite-sample bounds. A `violation` is the event that a bound fails, and its chance must be at most δ."""

import math

import numpy as np
from scipy.special import logsumexp, ndtri_exp

from verify.simulation.experiment import Claim, Experiment, Parameter, Samples
from verify.simulation.parameters import CHANCE, NON_NEGATIVE, POSITIVE, SIZE
from verify.simulation.samplers.on_demand import bartlett
from verify.simulation.samplers.tridiagonal import wishart
from verify.simulation.theory import bounds

_DECAY = Parameter(NON_NEGATIVE, (0.0, 2.0))
_DELTA = Parameter(CHANCE, 0.05, r"$\delta$")
_VIOLATION = Claim("violation", lambda delta: delta, "<=", label="share of samples past the bound")


def _draw_norm(rng: np.random.Generator, count: int, d: int, decay: float, delta: float) -> Samples:
    squared = rng.standard_normal((count, d)) ** 2 @ bounds.spectrum(d, decay) if decay else rng.chisquare(d, count)
    norm = np.sqrt(squared)
    return {"norm": norm, "violation": norm > bounds.gaussian_norm_bound(d, decay, delta)}


GAUSSIAN_NORM = Experiment(
    "gaussian_norm",
    _draw_norm,
    {"d": Parameter(SIZE, (1, 3, 10, 30, 100, 300), "$d$"), "decay": _DECAY, "delta": _DELTA},
    (Claim("norm", lambda d, decay: math.sqrt(bounds.effective_rank(d, decay)), "<=", label=r"$\|X\|$"), _VIOLATION),
    samples=2000,
    footprint=lambda d, decay: 32 * d if decay else 32,
    axis="d",
)


def _draw_covariance(
    rng: np.random.Generator, count: int, n: int, d: int, decay: float, delta: float, constant: float
) -> Samples:
    if decay:
        error = np.array([_covariance_error(rng, n, bounds.spectrum(d, decay)) for _ in range(count)])
    else:
        estimate = wishart(rng, count, d, n)
        least = 0 if n < d else -(estimate * -1).top_eigenpair()[0]
        error = np.maximum(estimate.top_eigenpair()[0] - 1, 1 - least)
    return {"error": error, "violation": error > _covariance_bound(n, d, decay, delta, constant)}


def _covariance_error(rng: np.random.Generator, n: int, spectrum: np.ndarray) -> float:
    factor = bartlett(rng, n, len(spectrum)) * np.sqrt(spectrum / n)
    return np.abs(np.linalg.eigvalsh(factor.T @ factor - np.diag(spectrum))).max()


def _covariance_bound(n: int, d: int, decay: float, delta: float, constant: float) -> float:
    return constant * bounds.covariance_rate(n, d, decay, delta)


COVARIANCE = Experiment(
    "covariance",
    _draw_covariance,
    {
        "n": Parameter(SIZE, (10, 100, 1000, 10_000), "$n$"),
        "d": Parameter(SIZE, 50, "$d$"),
        "decay": _DECAY,
        "delta": _DELTA,
        "constant": Parameter(POSITIVE, 112.0, "$C$"),
    },
    (Claim("error", _covariance_bound, "<=", label=r"$\|\hat\Sigma - \Sigma\|$"), _VIOLATION),
    samples=200,
    footprint=lambda n, d, decay: 48 * d**2 if decay else 200 * min(n, d),
    axis="n",
)


def _draw_pac_bayes(rng: np.random.Generator, count: int, n: int, m: int, delta: float) -> Samples:
    """m hypotheses whose losses are independent fair bits, under the uniform prior π.

    With Z the error of a mean loss, the largest 1.5n·E_ρ Z² − D(ρ‖π) over posteriors ρ is log E_π exp(1.5n·Z²).
    """
    errors = rng.binomial(n, 0.5, (count, m)) / n - 0.5
    worst = logsumexp(1.5 * n * errors**2, axis=1) - math.log(m)
    return {"worst_posterior": worst, "violation": worst > math.log(2 / delta)}


PAC_BAYES = Experiment(
    "pac_bayes",
    _draw_pac_bayes,
    {"n": Parameter(SIZE, (10, 100, 1000), "$n$"), "m": Parameter(SIZE, (1, 20), "$m$"), "delta": _DELTA},
    (
        Claim("worst_posterior", math.log(2), "<=", label=r"$\sup_\rho\ 1.5 n \mathbb{E}_\rho Z^2 - D(\rho \| \pi)$"),
        _VIOLATION,
    ),
    samples=2000,
    footprint=lambda m: 64 * m,
    axis="n",
)


def _draw_adaptive_bias(rng: np.random.Generator, count: int, m: int, n: int, sigma2: float) -> Samples:
    """The largest of m independent Gaussian means. Its cdf is N(x)^m, which can be inverted."""
    return {"bias": math.sqrt(sigma2 / n) * ndtri_exp(-rng.standard_exponential(count) / m)}


ADAPTIVE_BIAS = Experiment(
    "adaptive_bias",
    _draw_adaptive_bias,
    {
        "m": Parameter(SIZE, (2, 10, 100, 1000, 10_000), "$m$"),
        "n": Parameter(SIZE, 1, "$n$"),
        "sigma2": Parameter(POSITIVE, 1.0, r"$\sigma^2$"),
    },
    (Claim("bias", bounds.adaptive_bias_bound, "<=", label="largest of $m$ sample means"),),
    samples=1000,
    footprint=32,
    axis="m",
)
