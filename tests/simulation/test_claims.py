"""Predictions that the catalogue proves or does not simulate. Each is consistent, and its false neighbour is not."""

from math import log, sqrt

import pytest

from verify.simulation import Prediction, lasso_state

L = log(1 / 0.05)

# The true prediction, then what the false variant changes in it.
CLAIMS = {
    "adaptive bias": (Prediction("adaptive_bias", m=[10, 1000]), {"theory": lambda m: sqrt(log(m))}),
    "union bound": (
        Prediction(
            "adaptive_bias", theory=0.05, above=lambda m: (2 * log(m) + L) / sqrt(2 * log(m)), m=20, samples=9000
        ),
        {"above": lambda m: (log(m) + L) / sqrt(2 * log(m))},
    ),
    "PAC-Bayes": (Prediction("pac_bayes", "violation"), {"theory": 1e-5, "delta": 0.5}),
    "law of the LASSO": (
        Prediction("lasso_law", d=2000, t=[-0.5, -0.1, 0, 0.3]),
        {"theory": lambda t: lasso_state(1, sigma2=0.1).cdf(t)},
    ),
    "least squares": (
        Prediction("lasso", "risk", d=60, delta=2, lam=0, samples=100),
        {"theory": lambda sigma2: sigma2},
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_is_consistent_and_its_false_variant_is_not(name):
    true, changes = CLAIMS[name]
    for prediction, status in ((true, "consistent"), (true.but(**changes), "inconsistent")):
        result = prediction.run(seed=0)
        assert result.status == status, result.summary
