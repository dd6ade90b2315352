"""The LASSO: its risk, its support and the law of its coordinates, and the charts of its optimal penalty."""

import math
from typing import Any

import numpy as np

from verify.language.errors import InputError
from verify.simulation.charts import Chart, Curve, Histogram
from verify.simulation.experiment import Claim, Experiment, Parameter, Samples
from verify.simulation.experiments.matrices import TENTHS
from verify.simulation.figures import caption
from verify.simulation.parameters import ANY_SIGN, NON_NEGATIVE, POSITIVE, SIGN_MASS, SIZE, Point, Prior, read_prior
from verify.simulation.samplers.lasso import Solutions, draws_every_row, soft_threshold, solve_instances
from verify.simulation.sweep import generator
from verify.simulation.theory.lasso import DELTA, EPS, SIGMA2, LassoState, lasso_optimal, lasso_state, prior_of

_MODEL = {
    "delta": Parameter(POSITIVE, DELTA, r"$\delta$"),
    "sigma2": Parameter(NON_NEGATIVE, SIGMA2, r"$\sigma^2$"),
    "eps": Parameter(SIGN_MASS, label=r"$\varepsilon$"),
    "prior": Parameter(read_prior),
}
_RESOLVED = 1e-10  # the least penalty or noise that doubles tell from 0, as a share of the signal
_LAM = r"$\lambda$"
_RISK = r"risk $\|\hat x - x_0\|^2 / d$"


def _model(point: Point) -> Point:
    return {name: point[name] for name in _MODEL if name in point}


def _state(point: Point) -> LassoState:
    return lasso_state(point["lam"], **_model(point))


def _complete(point: Point) -> Point:
    signal = max(abs(atom) for atom, _ in prior_of(point.get("eps"), point.get("prior")))
    if max(point["lam"], math.sqrt(point["sigma2"])) <= _RESOLVED * signal:
        raise InputError(
            "With lam and sigma2 both 0, or so small beside the signal, rounding error decides the support. "
            f"Make lam or the root of sigma2 larger than {_RESOLVED * signal:g}."
        )
    return point if "prior" in point else {**point, "eps": point.get("eps", EPS)}


def _default_penalties(d: list[int]) -> tuple[float, ...]:
    """λ = 0 needs the whole matrix and cubic time, so at large sizes it must be asked for."""
    return TENTHS if max(d) <= 1000 else TENTHS[1:]


def _rows(point: Point) -> int:
    return max(1, round(point["delta"] * point["d"]))


def _iterations(point: Point) -> float:
    """About how long message passing takes: each iteration shrinks the error by √b, for b = support/n."""
    load = _state(point).nonzero_fraction / point["delta"]
    return 12 - 42 / math.log(max(load, 1e-9)) if point["lam"] and load < 1 else math.inf


def _footprint(**point: Any) -> float:
    n, d, iterations = _rows(point), point["d"], _iterations(point)
    return 8 * d * (8 * min(n, d) if draws_every_row(n, d, iterations) else 2 * iterations + 12)


def _sample_prior(rng: np.random.Generator, prior: Prior, shape: tuple[int, ...]) -> np.ndarray:
    atoms, masses = zip(*prior, strict=True)
    return rng.choice(atoms, size=shape, p=masses)


def _solve(rng: np.random.Generator, count: int, point: Point) -> Solutions:
    signal = _sample_prior(rng, _state(point).prior, (count, point["d"]))
    return solve_instances(rng, signal, _rows(point), point["sigma2"], point["lam"], _iterations(point))


def _draw(rng: np.random.Generator, count: int, **point: Any) -> Samples:
    solutions = _solve(rng, count, point)
    return {
        "risk": np.mean((solutions.estimate - solutions.signal) ** 2, axis=1),
        "nonzero_fraction": np.mean(solutions.estimate != 0, axis=1),
    }


def _second_order(mean: float, std: float) -> float:
    """A smooth function of averages has a bias of the order of its variance, which grows near a phase transition."""
    return std**2 / mean if mean else 0.0


def _rounding(quantity: str, mean: float, point: Point) -> float:
    """How far the prediction moves when δ is replaced by the ratio that a whole number of rows gives."""
    asked, drawn = (
        getattr(_state(point | {"delta": x}), quantity) for x in (point["delta"], _rows(point) / point["d"])
    )
    return abs(drawn - asked) if math.isfinite(drawn) else mean + asked


def _risk_allowance(mean: float, std: float, **point: Any) -> float:
    """Also the error of one coordinate, and the 1/(n − d) of least squares when the support nearly fills a square A."""
    state, d = _state(point), point["d"]
    spare = _rows(point) + d - 2 * state.nonzero_fraction * d
    granular = min(state.tau**2 / d, state.risk) + 2 * state.risk / max(spare, 1)
    return _second_order(mean, std) + _rounding("risk", mean, point) + granular


def _share_allowance(mean: float, std: float, **point: Any) -> float:
    return 3 * _second_order(min(mean, 1 - mean), std) + _rounding("nonzero_fraction", mean, point) + 2 / point["d"]


def _extras(points: list[Point], seed: int) -> list[Chart]:
    """The charts that belong to the model rather than to the grid; they take the model of the first point."""
    model = _model(points[0])
    lam = min((point["lam"] for point in points), key=lambda lam: abs(lam - 1))
    histogram = _histogram({"d": max(point["d"] for point in points), "lam": lam, **model}, seed)
    if lasso_optimal(**model).lam > NON_NEGATIVE.high or not model["sigma2"]:
        return histogram  # with next to no signal, or without noise, no positive penalty in range is best
    return [*histogram, *_optimum_charts(model), _sparsity_chart(model)]


def _title(point: Point, *varied: str) -> str:
    return caption(LASSO, point, [name for name in point if name not in varied])


def _histogram(point: Point, seed: int) -> list[Chart]:
    state, rng = _state(point), generator(seed, "histogram", sorted(point.items()))
    if math.isinf(state.tau):
        return []
    estimate = _solve(rng, 1, point).estimate[0]
    noisy = _sample_prior(rng, state.prior, estimate.shape) + state.tau * rng.standard_normal(estimate.shape)
    draws = soft_threshold(noisy, state.theta)
    series = (
        Histogram(r"LASSO solution $\hat x$", estimate[estimate != 0]),
        Histogram(r"draws of $\eta(X_0 + \tau_* Z;\ \theta_*)$", draws[draws != 0]),
    )
    return [Chart("lasso-histogram", "non-zero value", "number of coordinates", series, _title(point))]


def _optimum_charts(model: Point) -> list[Chart]:
    deltas = np.geomspace(0.1, 10, 61)
    best = [lasso_optimal(**model | {"delta": delta}) for delta in deltas]
    title = _title(model, "delta")
    return [
        Chart(f"lasso-{name}", r"$\delta = n/d$", label, (Curve("state evolution", deltas, values),), title, log_x=True)
        for name, label, values in (
            ("optimal_lambda", r"optimal penalty $\lambda^*(\delta)$", [state.lam for state in best]),
            ("optimal_risk", r"risk at $\lambda^*(\delta)$", [state.risk for state in best]),
        )
    ]


def _sparsity_chart(model: Point) -> Chart:
    """The risk as the non-zero part of the prior is thinned, under both readings of "the optimal penalty"."""
    held = lasso_optimal(**model)
    nonzero = [(atom, mass) for atom, mass in held.prior if atom]
    total, shares = sum(mass for _, mass in nonzero), np.linspace(0, 1, 33)
    models: list[Point] = [
        model | {"eps": None, "prior": [(0, max(0, 1 - share * total)), *((a, share * p) for a, p in nonzero)]}
        for share in shares
    ]
    x, label = (shares * model["eps"], r"$\varepsilon$") if "eps" in model else (shares * total, r"$P(X_0 \neq 0)$")
    series = (
        Curve(f"{_LAM} held at {held.lam:.4g}", x, [lasso_state(held.lam, **each).risk for each in models]),
        Curve(f"{_LAM} optimal at each point", x, [lasso_optimal(**each).risk for each in models]),
    )
    return Chart("lasso-risk_vs_eps", label, "risk", series, _title(model, "eps", "prior"))


LASSO = Experiment(
    "lasso",
    _draw,
    {"d": Parameter(SIZE, (50, 200, 800), "$d$"), "lam": Parameter(NON_NEGATIVE, _default_penalties, _LAM), **_MODEL},
    (
        Claim("risk", lambda **point: _state(point).risk, allowance=_risk_allowance, label=_RISK),
        Claim(
            "nonzero_fraction",
            lambda **point: _state(point).nonzero_fraction,
            allowance=_share_allowance,
            unit=0.05,
            label=r"non-zero share $\|\hat x\|_0 / d$",
        ),
    ),
    samples=10,
    footprint=_footprint,
    size="d",
    axis="lam",
    complete=_complete,
    extras=_extras,
)


def _draw_law(rng: np.random.Generator, count: int, **point: Any) -> Samples:
    return {"cdf": np.mean(_solve(rng, count, point).estimate <= point["t"], axis=1)}


def _limiting_cdf(**point: Any) -> float:
    """Least squares on a square matrix has no limiting law, and so no finite prediction."""
    state = _state(point)
    return math.inf if math.isinf(state.tau) else state.cdf(point["t"])


LASSO_LAW = Experiment(
    "lasso_law",
    _draw_law,
    {
        "d": Parameter(SIZE, 4000, "$d$"),
        "lam": Parameter(NON_NEGATIVE, 1.0, _LAM),
        "t": Parameter(ANY_SIGN, (-1, -0.75, -0.5, -0.3, -0.15, -0.05, 0, 0.05, 0.15, 0.3, 0.5, 0.75, 1), "$t$"),
        **_MODEL,
    },
    (
        Claim(
            "cdf",
            _limiting_cdf,
            allowance=_share_allowance,
            unit=0.05,
            label=r"share of $\hat x_i \leq t$",
        ),
    ),
    samples=20,
    footprint=_footprint,
    size="d",
    axis="t",
    complete=_complete,
)
