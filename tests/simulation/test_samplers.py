"""The fast samplers against the plain dense models, which live here as the reference."""

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import eigh_tridiagonal
from scipy.optimize import linprog
from scipy.special import gammaln, hyp1f1

from verify import InputError
from verify.simulation import simulate
from verify.simulation.samplers import lasso
from verify.simulation.samplers.chi_squared import chi_squared
from verify.simulation.samplers.on_demand import OnDemandGaussian
from verify.simulation.samplers.sphere import sphere_averages
from verify.simulation.samplers.tridiagonal import Tridiagonal, edge_rows, spiked_goe


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def assert_same_law(fast, dense):
    for name, values in dense.items():
        # Rounding keeps the atoms of a discrete law together.
        assert stats.ks_2samp(fast[name].round(9), values.round(9), method="asymp").pvalue > 1e-4, name


def dense_spiked(rng, count, n, lam):
    v = rng.standard_normal(n)
    v /= np.linalg.norm(v)
    noise = rng.standard_normal((count, n, n))
    return lam * np.outer(v, v) + (noise + noise.mT) / np.sqrt(2 * n), v


def dense_lasso(rng, d, delta, sigma2=0.2):
    n = round(delta * d)
    matrix = rng.normal(scale=n**-0.5, size=(n, d))
    signal = rng.choice([-1.0, 0, 1], d, p=[0.064, 0.872, 0.064])
    return matrix, matrix @ signal + rng.normal(scale=sigma2**0.5, size=n), signal


def plain_gap(matrix, y, x, lam):
    residual = y - matrix @ x
    dual = residual * min(1, lam / np.abs(matrix.T @ residual).max())
    return (residual @ residual / 2 + lam * np.abs(x).sum() - (dual @ y - dual @ dual / 2)) / (y @ y)


def test_chi_squared_has_its_law_and_independent_rows(rng):
    freedom = np.array([0, 1, 2, 3, 5, 30, 1e9])
    draws = chi_squared(rng, 200_001, freedom, 3.0) / 3
    assert not draws[:, 0].any()
    for column, k in zip(draws.T[1:], freedom[1:], strict=True):
        assert stats.kstest(column, stats.chi2(k).cdf).pvalue > 1e-3
    halves = draws[:100_000, -1] - 1e9, draws[100_001:, -1] - 1e9
    assert abs(np.corrcoef(np.square(halves))[0, 1]) < 0.015


@pytest.mark.parametrize(("n", "lam"), [(1, 1), (2, 0), (3, 0.5), (12, 1), (12, 3)])
def test_spiked_has_the_dense_law(rng, n, lam):
    matrices, v = dense_spiked(rng, 5000, n, lam)
    values, vectors = np.linalg.eigh(matrices)
    dense = {"top_eigenvalue": values[:, -1], "overlap": (vectors[:, :, -1] @ v) ** 2}
    assert_same_law(simulate("spiked", n=n, lam=lam, samples=20_000).samples[0], dense)


@pytest.mark.parametrize("n", [150, 5000])
@pytest.mark.parametrize("lam", [0, 1, 2, 1e6])
def test_the_leading_rows_fix_the_top_eigenpair(rng, n, lam):
    full = spiked_goe(rng, 5, n, lam, n)
    for diagonal, beside, *pair in zip(
        full.diagonal, full.beside, *full.leading(edge_rows(n)).top_eigenpair(), strict=True
    ):
        value, vector = eigh_tridiagonal(diagonal, beside[:-1], select="i", select_range=(n - 1, n - 1))
        assert pair[0] == pytest.approx(value[0], rel=1e-13)
        assert pair[1][0] ** 2 == pytest.approx(vector[0, 0] ** 2, rel=1e-8)


@pytest.mark.parametrize(("n", "d", "lam"), [(1, 1, 1), (2, 2, 1e-6), (3, 7, 0.5), (8, 3, 0.01), (10, 10, 2)])
def test_logdet_has_the_dense_law(rng, n, d, lam):
    x = rng.normal(scale=d**-0.5, size=(10_000, n, d))
    dense = {"logdet": np.linalg.slogdet(lam * np.eye(n) + x @ x.mT)[1] / n}
    assert_same_law(simulate("logdet", n=n, gamma=n / d, lam=lam, samples=20_000).samples[0], dense)


@pytest.mark.parametrize(("n", "d", "decay"), [(1, 4, 0), (5, 5, 0), (30, 3, 0), (3, 6, 1), (20, 4, 2)])
def test_covariance_error_has_the_dense_law(rng, n, d, decay):
    spectrum = np.arange(1.0, d + 1) ** -decay
    x = rng.standard_normal((4000, n, d)) * np.sqrt(spectrum)
    dense = {"error": np.abs(np.linalg.eigvalsh(x.mT @ x / n - np.diag(spectrum))).max(axis=1)}
    assert_same_law(simulate("covariance", n=n, d=d, decay=decay, samples=2000).samples[0], dense)


def test_adaptive_bias_has_the_law_of_a_maximum(rng):
    dense = {"bias": rng.normal(scale=2, size=(5000, 7, 3)).mean(axis=2).max(axis=1)}
    assert_same_law(simulate("adaptive_bias", m=7, n=3, sigma2=4, samples=5000).samples[0], dense)


@pytest.mark.parametrize("n", [1, 2, 3, 20, 2000])
@pytest.mark.parametrize("strength", [1e-4, 1.0, 10.0, 500.0])
def test_the_contour_integral_of_a_rank_one_matrix_is_kummers_function(n, strength):
    diagonal = np.zeros((1, n))
    diagonal[0, 0] = strength
    log_mean, overlap = sphere_averages(Tridiagonal(diagonal, 0 * diagonal), np.array([strength]))
    mean = hyp1f1(0.5, n / 2, strength)
    assert log_mean[0] == pytest.approx(np.log(mean), abs=1e-8)
    assert overlap[0] == pytest.approx(hyp1f1(1.5, n / 2 + 1, strength) / (n * mean), rel=1e-8)


@pytest.mark.parametrize(("lam", "beta"), [(0.5, 0.5), (2, 2), (0.5, 5), (4, 0.3)])
def test_the_contour_integral_agrees_with_a_vertical_contour(rng, lam, beta):
    n = 300
    matrix = spiked_goe(rng, 1, n, lam, n) * (n * beta / 2)
    values, vectors = eigh_tridiagonal(matrix.diagonal[0], matrix.beside[0, :-1])
    line = values[-1] + np.geomspace(0.5, n, 200)
    z = line[np.argmin(line - np.log(line[:, None] - values).sum(axis=1) / 2)] + 0.1j * (np.arange(3000) + 0.5)
    exponent = z - np.log(z[:, None] - values).sum(axis=1) / 2
    weights = np.exp(exponent - exponent[0].real)
    log_mean, overlap = sphere_averages(matrix, values[-1:])
    assert log_mean[0] == pytest.approx(gammaln(n / 2) + exponent[0].real + np.log(weights.sum().real * 0.1 / np.pi))
    corner = (vectors[0] ** 2 / (z[:, None] - values)).sum(axis=1)
    assert overlap[0] == pytest.approx((weights @ corner).real / (2 * weights.sum().real))


@pytest.mark.parametrize(("lam", "beta"), [(2, 2), (0, 0), (1, 0.2)])
def test_the_posterior_has_the_dense_law_on_the_circle(rng, lam, beta):
    matrices, v = dense_spiked(rng, 4000, 2, lam)
    angles = np.pi * np.arange(64) / 64
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    energy = np.einsum("ai,sij,aj->sa", circle, matrices, circle)
    weights = np.exp(beta * energy)
    free_energy = np.log(weights.mean(axis=1)) / (2 * beta) if beta else energy.mean(axis=1) / 2
    dense = {"free_energy": free_energy, "overlap": weights @ (circle @ v) ** 2 / weights.sum(axis=1)}
    assert_same_law(simulate("overlap", n=2, lam=lam, beta=beta, samples=4000).samples[0], dense)


@pytest.mark.parametrize(("n", "d"), [(3, 5), (9, 4)])
def test_a_matrix_drawn_along_its_own_power_iteration_is_wishart(rng, n, d):
    matrix = OnDemandGaussian(rng, 5000, n, d, capacity=2)
    direction = np.ones((5000, d))
    while not matrix.complete:
        matrix.reveal(direction)
        direction = np.einsum("ski,skj,sj->si", matrix.rows, matrix.rows, direction)
    grams = [rows.mT @ rows for rows in (matrix.rows, rng.normal(scale=n**-0.5, size=(5000, n, d)))]
    assert_same_law(*({"on": g[:, 0, 0], "off": g[:, 1, 2], "top": np.linalg.eigvalsh(g)[:, -1]} for g in grams))


@pytest.mark.parametrize(
    ("d", "delta", "lam"),
    [(2, 0.5, 0.1), (8, 0.64, 1e-3), (6, 3, 0.3), (30, 0.64, 0.05), (60, 0.75, 0.7), (45, 2, 0.4)],
)
def test_lasso_has_the_dense_law(rng, monkeypatch, d, delta, lam):
    rows = []
    for _ in range(1000):
        matrix, y, signal = dense_lasso(rng, d, delta)
        x, _ = lasso.solve_dense(matrix, y, lam)
        assert plain_gap(matrix, y, x, lam) <= 1e-8
        rows.append((np.mean((x - signal) ** 2), np.mean(x != 0)))
    dense = dict(zip(("risk", "nonzero_fraction"), np.transpose(rows), strict=True))
    for every_row in (True, False):
        monkeypatch.setattr(lasso, "draws_every_row", lambda *_, answer=every_row: answer)
        assert_same_law(simulate("lasso", d=d, delta=delta, lam=lam, samples=1000).samples[0], dense)


@pytest.mark.parametrize(("n", "lam", "sigma2"), [(192, 0.1, 0.2), (192, 1, 0.2), (60, 0.01, 0.2), (600, 0.01, 1e-4)])
def test_the_certificate_holds_for_the_whole_matrix(rng, monkeypatch, n, lam, sigma2):
    """Draw the rows that the solver never looked at, and compute its gap again from the definition."""
    matrices = []
    monkeypatch.setattr(lasso, "OnDemandGaussian", lambda *a: matrices.append(OnDemandGaussian(*a)) or matrices[0])
    signal = rng.choice([-1.0, 0, 1], (1, 300), p=[0.064, 0.872, 0.064])
    noise = np.sqrt(sigma2 * np.random.default_rng(1).chisquare(n))
    solutions = lasso.solve_instances(np.random.default_rng(1), signal, n, sigma2, lam, iterations=50)
    while not matrices[0].complete:
        matrices[0].reveal(rng.standard_normal((1, 300)))
    matrix = matrices[0].rows[0]
    y = matrix @ signal[0] + noise * np.eye(len(matrix))[0]
    gap = plain_gap(matrix, y, solutions.estimate[0], lam)
    assert gap <= 1e-8
    assert gap == pytest.approx(solutions.gap[0], abs=1e-12)


def test_no_penalty_gives_the_least_l1_interpolant_or_least_squares(rng):
    matrix, y, _ = dense_lasso(rng, 60, 0.64)
    parts = linprog(np.ones(120), A_eq=np.hstack([matrix, -matrix]), b_eq=y).x
    assert lasso.solve_dense(matrix, y, 0)[0] == pytest.approx(parts[:60] - parts[60:], abs=1e-5)
    matrix, y, _ = dense_lasso(rng, 30, 2)
    assert lasso.solve_dense(matrix, y, 0)[0] == pytest.approx(np.linalg.lstsq(matrix, y)[0], abs=1e-7)


def test_least_squares_on_a_nearly_singular_square_matrix_is_exact():
    result = simulate("lasso", d=100, lam=0, delta=1, seed=55)
    assert (result.status, result.rows[0]["nonzero_fraction"]["mean"]) == ("undecided", 1)
    assert simulate("lasso_law", d=30, lam=0, delta=1, t=0).status == "undecided"


@pytest.mark.parametrize("lam", [0, 1e-12, 1e-9, 1e-7])
def test_a_tiny_penalty_on_an_ill_conditioned_matrix_has_its_closed_form(rng, lam):
    """For A = U·diag(s) the coordinates separate: each is a soft thresholding of Uᵀy/s at λ/s²."""
    rotation, scales = np.linalg.qr(rng.standard_normal((30, 30)))[0], np.geomspace(1, 1e-6, 30)
    y = rng.standard_normal(30)
    x, gap = lasso.solve_dense(rotation * scales, y, lam)
    assert x == pytest.approx(lasso.soft_threshold(y @ rotation / scales, lam / scales**2), rel=1e-6)
    assert gap <= lasso.GAP_TOLERANCE


def test_noise_and_penalty_below_the_rounding_of_the_signal_are_refused():
    with pytest.raises(InputError, match="rounding error decides"):
        simulate("lasso", d=30, lam=0, sigma2=1e-300)


def test_an_uncertified_solution_is_an_error(monkeypatch):
    monkeypatch.setattr(lasso, "_active_set", lambda matrix, y, lam: np.zeros(matrix.shape[1]))
    with pytest.raises(ArithmeticError, match="duality gap"):
        simulate("lasso", d=20, lam=0.1)
