"""Each claim that rests on simulation is consistent, and each of its false neighbours is inconsistent."""

from math import exp, log, log1p, sqrt

import pytest
from scipy.stats import norm

from verify import simulation
from verify.simulation import Prediction, lasso_optimal, lasso_state, logdet_limit

L = log(1 / 0.05)


def goe(rng, size, n):
    g = rng.standard_normal((size, n, n))
    w = (g + g.mT) / sqrt(2 * n)
    return {"diagonal": w[:, 0, 0], "off_diagonal": w[:, 0, 1]}


def reparametrised_gradient(rng, size, m, s):
    noise = rng.standard_normal(size)
    return 2 * (m + s * noise) * noise


def inside_ellipse(rng, size, d, scale, s2):
    """Whether ZᵀΣZ ≤ 2‖Σ‖, for Σ = scale·I and Z ∼ N(0, s²I)."""
    return scale * s2 * rng.chisquare(d, size) <= 2 * scale


def truncated_log_ratio(rng, size, s):
    """log dρ/dπ at a draw of ρ, the law of e₁ + Z given ‖Z‖² ≤ 2 in the plane, for π = N(0, s²I)."""
    z = rng.normal(scale=s, size=(4 * size, 2))
    first = z[(z**2).sum(axis=1) <= 2][:size, 0]
    return (1 + 2 * first) / (2 * s**2) - log1p(-exp(-1 / s**2))


def thresholded_share(tau, theta):
    return sum(p * (norm.sf((theta - x) / tau) + norm.sf((theta + x) / tau)) for x, p in lasso_state(1).prior)


def logdet_without_atom(lam, gamma):
    return logdet_limit(lam, gamma) - max(0, 1 - 1 / gamma) * log(lam)


def load(n, d):
    return (d + L) / n


SUPPORT = Prediction("lasso", "nonzero_fraction", d=4000, lam=1, samples=20)

# The true prediction, then what each false variant changes in it.
CLAIMS = {
    "vae.reparam": (
        Prediction(reparametrised_gradient, theory=lambda s: 2 * s, m=0.5, s=1.5),
        {"theory": lambda s: 4 * s**3},
        {"theory": lambda m: 2 * m},
    ),
    "adaptive.finite": (Prediction("adaptive_bias", m=[10, 1000]), {"theory": lambda m: sqrt(log(m))}),
    "pacbayes.bound": (
        Prediction(
            "adaptive_bias", theory=0.05, above=lambda m: (2 * log(m) + L) / sqrt(2 * log(m)), m=20, samples=9000
        ),
        {"above": lambda m: (log(m) + L) / sqrt(2 * log(m))},
    ),
    "pacbayes.square_bound": (Prediction("pac_bayes", "violation"), {"theory": 1e-5, "delta": 0.5}),
    "pacbayes.gaussian_norm": (
        Prediction("gaussian_norm", "violation", d=[1, 100], decay=[0, 1, 2]),
        {"quantity": "norm", "theory": 0.05, "above": 1 + sqrt(2 * L)},
        {"quantity": "norm", "theory": 1e-6, "above": 1 + sqrt(log(1e6)), "d": 1, "decay": 0, "samples": 20_000_000},
    ),
    "pacbayes.cov_truncation": (
        Prediction(inside_ellipse, theory=0.5, relation=">=", d=2, scale=0.1, s2=0.5),
        {"s2": 2},
        {"s2": 50},  # Σ⁻¹ in the event
    ),
    "pacbayes.cov_kl": (
        Prediction(truncated_log_ratio, theory=lambda s: 1 / (2 * s**2) - log1p(-exp(-1 / s**2)), s=[0.7, 1]),
        {"theory": lambda s: 1 / (2 * s**2)},
    ),
    "pacbayes.covariance": (
        Prediction("covariance", "violation", n=[5, 500], d=[2, 30], decay=[0, 2], constant=2, samples=300),
        {
            "quantity": "error",
            "theory": 0.05,
            "above": lambda n, d: 112 * sqrt(load(n, d)),
            "n": 1,
            "d": 10**5,
            "decay": 0,
        },
        {"quantity": "error", "theory": 0.05, "above": lambda n, d: 112 * load(n, d), "n": 10**6, "d": 1},
    ),
    "spiked.goe diagonal": (
        Prediction(goe, "diagonal", lambda n: 2 / n, statistic="variance", n=4),
        {"theory": lambda n: 1 / n},
    ),
    "spiked.goe off diagonal": (
        Prediction(goe, "off_diagonal", lambda n: 1 / n, statistic="variance", n=4),
        {"theory": lambda n: 1 / (2 * n)},
    ),
    "spiked.concentration variance": (
        Prediction(
            "spiked", "top_eigenvalue", lambda n: 2 / n, statistic="variance", relation="<=", n=400, lam=2, samples=3000
        ),
        {"theory": lambda n: 1 / n},
    ),
    "spiked.concentration tail": (
        Prediction(
            "spiked", "top_eigenvalue", lambda n, t: 2 * exp(-n * t**2 / 4), deviation=0.15, n=400, lam=2, samples=3000
        ),
        {"theory": lambda n, t: 2 * exp(-n * t**2)},
    ),
    "spiked.concentration overlap": (
        Prediction(
            "spiked",
            "overlap",
            lambda n: 1 / n,
            statistic="variance",
            relation="<=",
            n=[100, 10**4],
            lam=2,
            samples=500,
        ),
        {"theory": 1e-3, "relation": ">="},
    ),
    "spiked.eigenvalue": (
        Prediction("spiked", "top_eigenvalue", n=10**5, lam=[0.5, 1, 1.5, 3]),
        {"theory": lambda lam: lam + 1 / lam},
        {"theory": lambda lam: max(2, lam)},
        {"theory": sqrt(2), "lam": 0},
    ),
    "spiked.overlap": (
        Prediction("spiked", "overlap", n=10**5, lam=[0.5, 1.5, 3]),
        {"theory": lambda lam: max(0, 1 - 1 / lam)},
        {"theory": lambda lam: sqrt(max(0, 1 - 1 / lam**2))},
    ),
    "lasso.calibration": (SUPPORT, {"theory": 0.145}),
    "lasso.risk": (
        Prediction("lasso", "risk", d=20_000, lam=1, samples=40),
        {"theory": lambda lam: lasso_state(lam).tau ** 2 - 0.2, "d": 2000},
        {"theory": 0.099273},
    ),
    "lasso.distribution support": (
        SUPPORT,
        {"theory": thresholded_share(sqrt(0.2), lasso_state(1).theta)},
        {"theory": lambda eps: 2 * eps},
    ),
    "lasso.distribution": (
        Prediction("lasso_law", d=2000, t=[-0.5, -0.1, 0, 0.3]),
        {"theory": lambda t: lasso_state(1, sigma2=0.1).cdf(t)},
    ),
    "lasso.small_lambda": (Prediction("lasso", "risk", d=100, lam=0, samples=300), {"theory": 0.273636}),
    "lasso.small_lambda least squares": (
        Prediction("lasso", "risk", d=60, delta=2, lam=0, samples=100),
        {"theory": lambda sigma2: sigma2},
    ),
    "lasso.optimal_lambda": (
        Prediction("lasso", "risk", lasso_optimal().risk, d=2000, lam=lasso_optimal().lam, samples=30),
        {"lam": 2},
    ),
    "lasso.risk_vs_eps": (
        Prediction("lasso", "risk", d=2000, lam=0.561782, eps=[0, 0.032], samples=20),
        {"theory": 0, "eps": 0},
        {"theory": lambda lam, eps: lasso_state(lam, eps=eps / 2).risk},
    ),
    "logdet.pointwise variance": (
        Prediction(
            "logdet", theory=lambda n: 1 / n**2, statistic="variance", relation="<=", n=[20, 200], lam=1, samples=500
        ),
        {"theory": lambda n: 0.315 / (20 * n), "relation": "="},
    ),
    "logdet.pointwise tail": (
        Prediction(
            "logdet", theory=lambda n, t: 2 * exp(-(n**2) * t**2 / 2), deviation=0.06, n=20, lam=1, samples=3000
        ),
        {"theory": lambda n, t: 2 * exp(-(n**4) * t**2 / 2)},
    ),
    "logdet.uniform": (
        Prediction(
            "logdet_uniform",
            "deviation",
            simulation.logdet_uniform_bound,
            above=lambda n: 8 / n,
            n=[80, 160],
            samples=500,
        ),
        {"quantity": "distance_from_log"},
    ),
    "logdet.limit": (
        Prediction("logdet", n=400, lam=[0.1, 1], gamma=[0.5, 2]),
        {"theory": lambda lam, gamma: logdet_limit(lam, 1 / gamma)},
        {"theory": logdet_without_atom},
    ),
    "overlap.free_energy_concentration variance": (
        Prediction(
            "overlap",
            "free_energy",
            lambda n: 1 / (2 * n),
            statistic="variance",
            relation="<=",
            n=40,
            lam=2,
            samples=2000,
        ),
        {"theory": lambda n: 1 / (8 * n)},
    ),
    "overlap.free_energy_concentration tail": (
        Prediction(
            "overlap", "free_energy", lambda n, t: 2 * exp(-n * t**2), deviation=0.15, n=40, lam=2, samples=1000
        ),
        {"theory": lambda n, t: 2 * exp(-(n**2) * t**2)},
    ),
    "overlap.concentration": (
        Prediction(
            "overlap", "overlap", lambda n: 3 / n, statistic="variance", relation="<=", n=[40, 400], lam=2, samples=200
        ),
        {"statistic": None, "relation": None, "theory": 0.5625 / 2},
    ),
    "overlap.free_energy_limit": (
        Prediction("overlap", "free_energy", n=2000, lam=[0.5, 2], beta=[0.5, 3]),
        {"theory": lambda beta: beta / 4},
        {"theory": lambda lam: simulation.spiked_eigenvalue(lam) / 2},
    ),
    "overlap.limit": (
        Prediction("overlap", "overlap", n=2000, lam=[0.7, 2]),
        {"theory": simulation.spiked_overlap},
        {"theory": lambda lam: (1 - 1 / lam**2) ** 2},
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_is_consistent_and_its_false_variants_are_not(name):
    true, *variants = CLAIMS[name]
    result = true.run(seed=0)
    assert result.status == "consistent", result.summary
    for changes in variants:
        result = true.but(**changes).run(seed=0)
        assert result.status == "inconsistent", result.summary
