"""The spiked matrix, its spherical posterior and the Wishart log-determinant.

An allowance has the order of the known finite-size bias. Its constant covers the largest bias that
tests/benchmarks/simulation_allowances.py measures.
"""

import math

import numpy as np

from verify.language.errors import LimitError
from verify.simulation.experiment import Claim, Experiment, Parameter, Samples
from verify.simulation.parameters import NON_NEGATIVE, POSITIVE, SIZE, Point, Range
from verify.simulation.samplers.sphere import sphere_averages
from verify.simulation.samplers.tridiagonal import edge_rows, log_dets, spiked_goe
from verify.simulation.theory import limits

TENTHS = tuple(k / 10 for k in range(31))

_N = Parameter(SIZE, (50, 200, 800), "$n$")
_SIGNAL = Parameter(NON_NEGATIVE, TENTHS, r"$\lambda$")
_GAMMA = Parameter(Range(1e-6, 1e6), 1.0, r"$\gamma$")
_PENALTIES_FOR_SUPREMUM = 40
_HOTTEST, _COLDEST = 1e-5, 1e10  # the range of nβ(1 + λ) in which doubles resolve the contour integral


def _critical(n: int, distance: float, power: int) -> float:
    """A bias of order 1/(n·distance^power), which levels off within the window n^(−1/3) about the transition."""
    return 1 / (n * max(min(abs(distance), 1), n ** (-1 / 3)) ** power)


def _draw_spiked(rng: np.random.Generator, count: int, n: int, lam: float) -> Samples:
    value, vector = spiked_goe(rng, count, n, lam, edge_rows(n)).top_eigenpair()
    return {"top_eigenvalue": value, "overlap": vector[:, 0] ** 2}


def _eigenvalue_allowance(n: int, lam: float) -> float:
    """Below the transition the Tracy–Widom law shifts the mean by −1.2·n^(−2/3)."""
    return 2.5 * _critical(n, max(lam - 1, 0), 1)


SPIKED = Experiment(
    "spiked",
    _draw_spiked,
    {"n": _N, "lam": _SIGNAL},
    (
        Claim(
            "top_eigenvalue",
            limits.spiked_eigenvalue,
            allowance=_eigenvalue_allowance,
            label=r"top eigenvalue $\lambda_{\max}(Y)$",
        ),
        Claim(
            "overlap",
            limits.spiked_overlap,
            allowance=lambda n, lam: 2.5 * _critical(n, lam - 1, 2),
            unit=0.25,
            label=r"overlap $\langle \hat v, v \rangle^2$",
        ),
    ),
    samples=20,
    footprint=lambda n: 200 * edge_rows(n),
    size="n",
    axis="lam",
)


def _draw_overlap(rng: np.random.Generator, count: int, n: int, lam: float, beta: float) -> Samples:
    matrix = spiked_goe(rng, count, n, lam, n)
    if n * beta * (1 + lam) < _HOTTEST:
        return {"free_energy": matrix.diagonal.mean(axis=1) / 2, "overlap": np.full(count, 1 / n)}
    top, _ = matrix.leading(edge_rows(n)).top_eigenpair()
    log_mean, overlap = sphere_averages(matrix * (n * beta / 2), top * (n * beta / 2))
    return {"free_energy": log_mean / (n * beta), "overlap": overlap}


def _with_beta(point: Point) -> Point:
    point = point | {"beta": point.get("beta", point["lam"])}
    if point["n"] * point["beta"] * (1 + point["lam"]) > _COLDEST:
        raise LimitError(f"n·beta·(1 + lam) is past {_COLDEST:g}. So cold a posterior is the eigenvector: use spiked.")
    return point


def _free_energy_allowance(n: int, lam: float, beta: float) -> float:
    """Half the bias of the top eigenvalue, and the log(n)/n that Laplace's method leaves."""
    coldness = beta * (1 + lam)
    laplace = min(math.log(n * (2 + coldness)), 1 / (1 - coldness) if coldness < 1 else math.inf)
    return _eigenvalue_allowance(n, lam) / 2 + (1 + lam) * laplace / (n * max(coldness, 1))


OVERLAP = Experiment(
    "overlap",
    _draw_overlap,
    {"n": _N, "lam": _SIGNAL, "beta": Parameter(NON_NEGATIVE, label=r"$\beta$")},
    (
        Claim(
            "free_energy",
            limits.spherical_free_energy,
            allowance=_free_energy_allowance,
            unit=0.25,
            label="free energy",
        ),
        Claim(
            "overlap",
            limits.spherical_overlap,
            allowance=lambda n, lam, beta: 2.5 * _critical(n, lam * min(beta, 1) - 1, 2),
            unit=0.25,
            label=r"overlap $\langle (\sigma \cdot v)^2 \rangle$",
        ),
    ),
    samples=20,
    footprint=lambda n: 80 * n + 10_000,
    batch=lambda n: min(200, 2e6 / n),  # a row costs a turn of a Python loop, which many samples should share
    size="n",
    axis="lam",
    complete=_with_beta,
)


def _columns(n: int, gamma: float) -> int:
    return max(1, round(n / gamma))


def _draw_logdet(rng: np.random.Generator, count: int, n: int, lam: float, gamma: float) -> Samples:
    return {"logdet": log_dets(rng, count, n, _columns(n, gamma), [lam])[0]}


def _logdet_mean(n: int, lam: float, gamma: float) -> float:
    """The mean up to O(1/n²), at the ratio that whole numbers of rows and columns allow."""
    ratio = n / _columns(n, gamma)
    return limits.logdet_limit(lam, ratio) - limits.logdet_variance(lam, ratio) / (4 * n)


def _logdet_allowance(n: int, lam: float, gamma: float) -> float:
    """The known bias, and its 1/n part once more for the higher orders."""
    bias = _logdet_mean(n, lam, gamma) - limits.logdet_limit(lam, gamma)
    return abs(bias) + limits.logdet_variance(lam, n / _columns(n, gamma)) / (4 * n)


def _wishart_bytes(n: int, gamma: float) -> int:
    return 200 * min(n, _columns(n, gamma))


LOGDET = Experiment(
    "logdet",
    _draw_logdet,
    {"n": _N, "lam": Parameter(POSITIVE, TENTHS[1:], r"$\lambda$"), "gamma": _GAMMA},
    (
        Claim(
            "logdet",
            limits.logdet_limit,
            allowance=_logdet_allowance,
            unit=0.25,
            label=r"$\frac{1}{n} \log\det(\lambda I + XX^\top)$",
        ),
    ),
    samples=20,
    footprint=_wishart_bytes,
    size="n",
    axis="lam",
)


def _draw_logdet_uniform(rng: np.random.Generator, count: int, n: int, lam: float, gamma: float) -> Samples:
    """Suprema over λ′ ≥ λ, on a logarithmic grid that ends where both deviations have died away like 1/λ′."""
    lams = np.geomspace(lam, max(lam, min(100 * max(lam, 1 + gamma), POSITIVE.high)), _PENALTIES_FOR_SUPREMUM)
    values = np.transpose(log_dets(rng, count, n, _columns(n, gamma), lams))
    return {
        "deviation": np.abs(values - [_logdet_mean(n, each, gamma) for each in lams]).max(axis=1),
        "distance_from_log": np.abs(values - np.log(lams)).max(axis=1),
    }


def _mean_supremum_bound(n: int, lam: float, gamma: float) -> float:
    """The supremum is at most ∫|∂G − E∂G| dλ′, and Poincaré's inequality bounds that spread by c·λ′^(−3/2).

    The gradient of ∂G = (1/n)Σ1/(λ′ + s²) in a singular value s is at most (3√3/8)·λ′^(−3/2)/n.
    """
    return 3 * math.sqrt(3) / 4 / math.sqrt(lam * n * max(n, _columns(n, gamma)))


LOGDET_UNIFORM = Experiment(
    "logdet_uniform",
    _draw_logdet_uniform,
    {
        "n": Parameter(SIZE, (10, 20, 40, 80, 160, 320, 640), "$n$"),
        "lam": Parameter(POSITIVE, 0.5, r"$\lambda_0$"),
        "gamma": Parameter(_GAMMA.read, 0.5, _GAMMA.label),
    },
    (
        Claim("deviation", _mean_supremum_bound, "<=", label=r"$\sup_{\lambda \geq \lambda_0} |G_n - \mathbb{E} G_n|$"),
        Claim(
            "distance_from_log",
            lambda lam: math.log1p(1 / lam),
            "<=",
            label=r"$\sup_{\lambda \geq \lambda_0} |G_n - \log \lambda|$",
        ),
    ),
    samples=100,
    footprint=lambda n, gamma: _wishart_bytes(n, gamma) + 32 * _PENALTIES_FOR_SUPREMUM,
    axis="n",
)
