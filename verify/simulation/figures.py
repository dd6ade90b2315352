"""The chart of a finding: the samples against one parameter, a series for each value of the others, and the theory."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from verify.language.errors import InputError
from verify.simulation.charts import Chart, Curve, ErrorBars, as_text
from verify.simulation.experiment import Claim, Experiment
from verify.simulation.findings import Comparison, Finding, predicted
from verify.simulation.parameters import Point, describe_value

_CURVE_POINTS = 151
_LOG_RANGE = 50


def chart_of(experiment: Experiment, finding: Finding, samples: int) -> Chart:
    claim, comparisons = finding.claim, finding.comparisons
    points = [comparison.point for comparison in comparisons]
    axis, others = _layout(experiment, points)
    values = list(dict.fromkeys(point.get(axis, "") for point in points))
    names = [] if len(values) > 1 and all(isinstance(value, int | float) for value in values) else values
    # A few sizes, such as 50, 200 and 800, are usually a geometric series.
    log_x = not names and _spans_decades(values, 10 if len(values) < 5 else _LOG_RANGE)
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for comparison in comparisons if names else sorted(comparisons, key=lambda c: c.point[axis]):
        groups[caption(experiment, comparison.point, others)].append(comparison)
    by_interval = claim.level is not None or claim.statistic != "mean" or finding.counts_events
    bars, curves = [], {}
    for legend, group in groups.items():
        x = [names.index(c.point.get(axis, "")) if names else c.point[axis] for c in group]
        bars.append(ErrorBars(legend or "simulation", x, *zip(*(_bar(c, by_interval) for c in group), strict=True)))
        if claim.theory is not None:
            curves[legend] = _theory(claim, group, axis, x, log_x)
    series: list[ErrorBars | Curve] = [*bars, *_distinct(curves, "prediction" if claim.relation == "=" else "bound")]
    fixed = caption(experiment, points[0], [n for n in points[0] if all(p[n] == points[0][n] for p in points)])
    meaning = "confidence intervals from" if by_interval else "mean ± standard deviation of"
    return Chart(
        re.sub(r"[^\w-]", "_", f"{experiment.name}-{claim.quantity}"),
        _label(experiment, axis) if axis else "",
        _y_label(claim),
        series,
        "\n".join(filter(None, [fixed, f"{meaning} {samples:,} samples"])),
        log_x,
        all(min(each.low) > 0 for each in bars) and _spans_decades([y for each in series for y in each.y]),
        [as_text(describe_value(name)) for name in names],
        [comparison.point | comparison.as_dict() for comparison in comparisons],
    )


def _layout(experiment: Experiment, points: list[Point]) -> tuple[str, list[str]]:
    """The parameter along the axis, and those that tell the series apart."""
    counts = {name: len({point[name] for point in points}) for name in points[0]}
    varying = [name for name, count in counts.items() if count > 1]
    preferred = experiment.axis or next(reversed(counts), "")
    axis = preferred if experiment.axis in varying or not varying else max(reversed(varying), key=counts.__getitem__)
    # A parameter that only follows the axis, as β follows λ by default, starts no series.
    return axis, [name for name in varying if len({(point[axis], point[name]) for point in points}) > counts[axis]]


def _spans_decades(values: list[Any], ratio: float = _LOG_RANGE) -> bool:
    return min(values) > 0 and max(values) >= ratio * min(values)


def _bar(comparison: Comparison, by_interval: bool) -> tuple[float, float, float]:
    if by_interval:
        return comparison.interval or (math.nan, math.nan, math.nan)
    return comparison.mean, comparison.mean - comparison.std, comparison.mean + comparison.std


def _theory(claim: Claim, group: list[Comparison], axis: str, x: list[Any], log_x: bool) -> tuple[Any, np.ndarray]:
    """The theory between the points too, where the axis is continuous and the theory is defined there."""
    at_points = x, np.array([comparison.theory for comparison in group], dtype=float)
    if len(x) == 1 or not any(isinstance(comparison.point[axis], float) for comparison in group):
        return at_points
    fine = (np.geomspace if log_x else np.linspace)(x[0], x[-1], _CURVE_POINTS).tolist()
    first = group[0].point
    moving = [name for name in first if all(c.point[name] == c.point[axis] for c in group)]
    try:
        return fine, np.array([predicted(claim, first | dict.fromkeys(moving, value)) for value in fine], dtype=float)
    except (InputError, LookupError):
        return at_points


def _distinct(curves: dict[str, tuple[Any, np.ndarray]], word: str) -> list[Curve]:
    if len({y.tobytes() for _, y in curves.values()}) == 1:
        return [Curve(word, *next(iter(curves.values())))]
    return [Curve(f"{word}, {legend}", *curve) for legend, curve in curves.items()]


def caption(experiment: Experiment, point: Point, names: list[str]) -> str:
    return ", ".join(f"{_label(experiment, name)} = {as_text(describe_value(point[name]))}" for name in names)


def _label(experiment: Experiment, name: str) -> str:
    return experiment.parameters[name].label or as_text(name)


def _y_label(claim: Claim) -> str:
    quantity = claim.label or as_text(claim.quantity)
    if claim.level is not None:
        return f"chance that {quantity}\n{'deviates from its mean' if claim.above is None else 'exceeds the level'}"
    return quantity if claim.statistic == "mean" else f"variance of {quantity}"
