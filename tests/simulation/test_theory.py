import json
import math
from pathlib import Path

import mpmath as mp
import pytest

from verify import InputError, simulation

REFERENCE = json.loads(Path(__file__).with_name("reference_values.json").read_text(encoding="utf-8"))
STATE = ("alpha", "tau", "theta", "risk", "nonzero_fraction")
LOPSIDED = {-3: 0.01, 0: 0.7, 0.2: 0.25, 40: 0.04}


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-90)


def test_lasso_matches_the_reference():
    for row in REFERENCE["lasso"]:
        state = simulation.lasso_state(row["lambda"], row["delta"], row["sigma2"], row["eps"])
        assert [getattr(state, name) for name in STATE] == close([row[name] for name in STATE])
        if "alpha_min" in row:
            assert simulation.lasso_alpha_min(row["delta"]) == close(row["alpha_min"])


def test_optimal_penalty_matches_the_reference():
    for row in REFERENCE["lasso_optimal"]:
        state = simulation.lasso_optimal(row["delta"], row["sigma2"], row["eps"])
        assert [getattr(state, name) for name in ("lam", *STATE)] == close([row[name] for name in ("lambda", *STATE)])


def test_matrix_limits_match_the_reference():
    for row in REFERENCE["logdet"]:
        assert simulation.logdet_limit(row["lambda"], row["gamma"]) == close(row["limit"])
        assert simulation.marchenko_pastur_stieltjes(row["lambda"], row["gamma"]) == close(row["stieltjes"])
        assert simulation.logdet_variance(row["lambda"], row["gamma"]) == close(row["variance_of_logdet"])
    for row in REFERENCE["spherical"]:
        assert simulation.spherical_free_energy(row["lambda"], row["beta"]) == close(row["free_energy"])
        assert simulation.spherical_overlap(row["lambda"], row["beta"]) == close(row["overlap"])
    for row in REFERENCE["spiked"]:
        assert simulation.spiked_eigenvalue(row["lambda"]) == close(row["top_eigenvalue"])
        assert simulation.spiked_overlap(row["lambda"]) == close(row["overlap"])


def precise_averages(alpha, tau, prior):
    """The risk and the non-zero share, from truncated normal moments rather than from the formula under test."""

    def beyond(m):  # E[(Z − α)²; Z > α − m]
        edge = alpha - m
        return (1 + alpha**2) * mp.ncdf(-edge) + (edge - 2 * alpha) * mp.npdf(edge)

    risk = share = 0
    for atom, mass in prior:
        m = atom / tau
        risk += mass * tau**2 * (beyond(m) + beyond(-m) + m**2 * (mp.ncdf(alpha - m) - mp.ncdf(-alpha - m)))
        share += mass * (mp.ncdf(m - alpha) + mp.ncdf(-m - alpha))
    return risk, share


def assert_precise(state, delta, sigma2, second_equation):
    def equations(a, t):
        alpha, tau = state.alpha * a, state.tau * t
        risk, share = precise_averages(alpha, tau, state.prior)
        return (sigma2 + risk / delta) / tau**2 - 1, second_equation(alpha, tau, share)

    with mp.workdps(50):
        a, t = mp.findroot(equations, (1, 1), tol=1e-40)
        risk, share = precise_averages(state.alpha * a, state.tau * t, state.prior)
    assert (1, 1, state.risk, state.nonzero_fraction) == close(tuple(map(float, (a, t, risk, share))))


@pytest.mark.parametrize("delta", [1e-3, 0.3, 1, 1e3])
@pytest.mark.parametrize("sigma2", [1e-10, 0.2, 1e4])
def test_lasso_keeps_its_accuracy_far_from_the_defaults(delta, sigma2):
    for signal in ({"eps": 1e-6}, {"eps": 0.5}, {"prior": LOPSIDED}):
        for lam in (1e-5, 1, 300):
            state = simulation.lasso_state(lam, delta, sigma2, **signal)
            assert_precise(state, delta, sigma2, lambda a, t, share, lam=lam: a * t * (1 - share / delta) / lam - 1)


@pytest.mark.parametrize(("delta", "sigma2"), [(0.01, 0.2), (0.5, 1e-6), (100, 3)])
@pytest.mark.parametrize("signal", [{"eps": 1e-3}, {"eps": 0.4}, {"prior": LOPSIDED}])
def test_the_optimal_threshold_is_stationary_and_least(delta, sigma2, signal):
    best = simulation.lasso_optimal(delta, sigma2, **signal)

    def slope(alpha, tau, share):
        return mp.diff(lambda a: precise_averages(a, tau, best.prior)[0], alpha) / (share * tau**2)

    assert_precise(best, delta, sigma2, slope)
    for factor in (0.1, 0.9, 1.1, 10):
        assert simulation.lasso_state(best.lam * factor, delta, sigma2, **signal).risk >= best.risk * (1 - 1e-14)


def test_calibration_inverts_the_penalty():
    for lam in (0.01, 1, 5):
        assert simulation.lasso_calibration(simulation.lasso_state(lam).alpha).lam == close(lam)
    assert simulation.lasso_calibration(0.27).lam == pytest.approx(-0.4348, abs=1e-4)
    with pytest.raises(InputError, match=r"only above 0\.267155826"):
        simulation.lasso_calibration(0.2)


def test_degenerate_lasso_models():
    assert simulation.lasso_state(0, delta=1).risk == math.inf
    assert simulation.lasso_state(0, sigma2=0).risk == close(0)  # exact recovery
    assert simulation.lasso_state(0, delta=0.2, sigma2=0).risk > 0.01  # too few rows for it
    assert (simulation.lasso_optimal(eps=0).lam, simulation.lasso_optimal(eps=0).risk) == (math.inf, 0)


@pytest.mark.parametrize("gamma", [1e-6, 0.5, 1, 3, 1e6])
@pytest.mark.parametrize("lam", [1e-8, 2, 1e8])
def test_logdet_is_the_marchenko_pastur_integral(lam, gamma):
    with mp.workdps(25):
        root = mp.sqrt(gamma)

        def integrand(angle):
            x = (1 - root) ** 2 + 4 * root * mp.sin(angle / 2) ** 2
            return mp.log(lam + x) * 2 * mp.sin(angle) ** 2 / (mp.pi * x)

        integral = mp.quad(integrand, [0, 1e-4, 1e-2, mp.pi]) + max(0, 1 - 1 / mp.mpf(gamma)) * mp.log(lam)
    assert simulation.logdet_limit(lam, gamma) == close(float(integral))
