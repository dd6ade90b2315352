"""Testing a claim against the samples of a grid.

At each point a confidence interval is set against the prediction and its allowance. The false-alarm rate is shared
evenly between all the tests of a run (Bonferroni). One miss makes the claim inconsistent. With no miss it is consistent
only if the test was sharp: at half of the points of the largest size, it would have exposed an error of `resolution`
times the prediction's scale.
"""

import math
from dataclasses import dataclass, field
from numbers import Real
from statistics import median_low

import numpy as np

from verify.language.errors import InputError
from verify.language.statuses import Status
from verify.simulation.experiment import Claim, Experiment, Formula, evaluate
from verify.simulation.intervals import Interval, chance_interval, deviation_interval, mean_interval, variance_interval
from verify.simulation.parameters import Point, describe_point

_ROUNDING = 1e-12
_NOUNS = {"=": "prediction", "<=": "upper bound", ">=": "lower bound"}


@dataclass(frozen=True)
class Comparison:
    """One point. Without a finite prediction or enough samples it has no interval, and takes no part in the verdict."""

    point: Point
    mean: float
    std: float
    theory: float | None
    allowance: float
    interval: Interval | None
    excess: float = 0.0  # how far the interval lies beyond the allowance, on a side that the claim forbids
    reach: float = math.inf  # the largest error of the claim that the sample leaves open

    def as_dict(self) -> dict[str, float | None]:
        estimate, low, high = self.interval or (None, None, None)
        test = {"estimate": estimate, "low": low, "high": high, "allowance": self.allowance}
        return {"mean": self.mean, "std": self.std, "theory": self.theory} | test


@dataclass(frozen=True)
class Finding:
    claim: Claim = field(repr=False)
    comparisons: list[Comparison] = field(repr=False)
    status: Status
    summary: str
    counts_events: bool = field(default=False, repr=False)


def judge(
    experiment: Experiment,
    claim: Claim,
    points: list[Point],
    samples: list[np.ndarray],
    *,
    false_alarm: float,
    claims_in_run: int,
    resolution: float,
) -> Finding:
    miss = false_alarm / (claims_in_run * len(points) * (2 if claim.relation == "=" else 1))
    test, fewest = _test_for(claim, samples[0])
    count = len(samples[0])
    comparisons = [
        _compare(claim, point, values, miss if count >= fewest else None, wary=not experiment.claims)
        for point, values in zip(points, samples, strict=True)
    ]
    if claim.theory is None:
        return Finding(claim, comparisons, Status.UNDECIDED, f"No prediction was given for {claim.quantity}.")
    if count < fewest:
        status, outcome = Status.UNDECIDED, f"cannot be tested on fewer than {fewest} samples a point"
    else:
        status, outcome = _decide(claim, [c for c in comparisons if c.interval], experiment.size, resolution)
    allowance = max(comparison.allowance for comparison in comparisons)
    method = (
        f"{test}; {count:,} samples at {len(points)} point{'s' * (len(points) > 1)}; "
        f"false-alarm rate {false_alarm:g} over the run; "
        + (f"finite-size allowance up to {allowance:.2g}" if allowance else "no finite-size allowance")
    )
    summary = f"The {_NOUNS[claim.relation]} for {claim.subject} {outcome} ({method})."
    return Finding(claim, comparisons, status, summary, samples[0].dtype == bool)


def predicted(claim: Claim, point: Point) -> float | None:
    """The claim's theory at a point, if it is finite."""
    if claim.theory is None:
        return None
    if claim.level is not None:
        point = point | {"t": _number("level", claim.level, point)}
    value = _number("theory", claim.theory, point)
    return value if math.isfinite(value) else None


def _number(role: str, formula: Formula, point: Point) -> float:
    try:
        value = evaluate(formula, point)
    except InputError:
        raise
    except (ArithmeticError, ValueError) as error:
        raise InputError(f"The {role} fails at {describe_point(point)}: {error}.") from error
    value = value.item() if isinstance(value, np.ndarray) and value.size == 1 else value
    if not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"The {role} is {value!r} at {describe_point(point)}. It must be a number.")
    return float(value)


def _test_for(claim: Claim, values: np.ndarray) -> tuple[str, int]:
    """The name of the test, and the fewest samples on which it can be trusted."""
    if claim.deviation is not None:
        return "exact binomial test about a Student interval for the mean", 30
    if claim.statistic == "variance":
        return "skew-corrected Student test on squared deviations", 30
    if claim.above is not None or values.dtype == bool:
        return "exact binomial test", 1
    return "skew-corrected Student test", 5


def _interval(claim: Claim, point: Point, values: np.ndarray, miss: float, wary: bool) -> Interval:
    if claim.above is not None:
        return chance_interval(values > _number("level", claim.above, point), miss)
    if claim.deviation is not None:
        return deviation_interval(values, _number("level", claim.deviation, point), miss)
    if claim.statistic == "variance":
        return variance_interval(values, miss)
    return chance_interval(values, miss) if values.dtype == bool else mean_interval(values, miss, wary=wary)


def _compare(claim: Claim, point: Point, values: np.ndarray, miss: float | None, wary: bool) -> Comparison:
    mean, std, theory = float(values.mean()), float(values.std()), predicted(claim, point)
    if theory is None or miss is None:
        return Comparison(point, mean, std, theory, 0.0, None)
    allowance = _number("allowance", claim.allowance, {"mean": mean, "std": std} | point)
    if not 0 <= allowance < math.inf:
        raise InputError(
            f"The allowance is {allowance:g} at {describe_point(point)}. It must be finite, and at least 0."
        )
    interval = _interval(claim, point, values, miss, wary)
    too_high, too_low = interval.low - theory, theory - interval.high
    distance, reach = {
        "=": (max(too_high, too_low), (interval.high - interval.low) / 2),
        "<=": (too_high, max(-too_low, 0.0)),
        ">=": (too_low, max(-too_high, 0.0)),
    }[claim.relation]
    excess = max(distance - allowance - _ROUNDING * abs(theory), 0.0)
    if excess and interval.high - interval.low <= _ROUNDING * abs(interval.estimate):
        # Samples that are all equal say nothing about how large the values are that they missed.
        return Comparison(point, mean, std, theory, allowance, interval)
    return Comparison(point, mean, std, theory, allowance, interval, excess, reach + allowance)


def _decide(claim: Claim, tested: list[Comparison], size: str | None, resolution: float) -> tuple[Status, str]:
    if not tested:
        return Status.UNDECIDED, "cannot be tested, since it is infinite"
    worst = max(tested, key=lambda comparison: comparison.excess)
    if worst.excess:
        misses = sum(comparison.excess > 0 for comparison in tested)
        where = f" at {misses} of {len(tested)} points" * (len(tested) > 1)
        return Status.INCONSISTENT, f"is rejected{where}: {_contrast(worst)}"
    for comparison in tested:
        if comparison.reach == math.inf:
            return Status.UNDECIDED, f"cannot be tested where every sample is the same: {_contrast(comparison)}"
    if size is not None:
        largest = max(comparison.point[size] for comparison in tested)
        tested = [comparison for comparison in tested if comparison.point[size] == largest]
    reach = median_low(comparison.reach for comparison in tested)
    scale = max(claim.unit, median_low(abs(comparison.theory or 0) for comparison in tested))
    if claim.statistic == "mean" and claim.level is None:
        scale = scale or median_low(comparison.std for comparison in tested)
    if reach > resolution * scale:
        more = "samples or a larger size" if size and any(comparison.allowance for comparison in tested) else "samples"
        return Status.UNDECIDED, f"needs more {more} to tell, since an error of {reach:.2g} could go unseen"
    return Status.CONSISTENT, "agrees with the sample" + (f", typically to within {reach:.2g}" if reach else "")


def _contrast(comparison: Comparison) -> str:
    assert comparison.interval is not None
    estimate, low, high = comparison.interval
    place = describe_point(comparison.point)
    return (
        f"at {place} the sample gives {estimate:.4g}, between {low:.4g} and {high:.4g}, against {comparison.theory:.4g}"
    )
