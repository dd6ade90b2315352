"""Confidence intervals. Each end is wrong with probability about `miss`."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betainccinv, betaincinv, stdtrit

# Enough for laws as skewed as χ² with one degree of freedom: see tests/benchmarks/simulation_allowances.py.
_UNSEEN_SKEWNESS = 50


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def mean_interval(values: np.ndarray, miss: float, *, wary: bool) -> Interval:
    """Student's interval, lengthened on the side of the longer tail by the first Cornish–Fisher term.

    A skewed sample that misses its tail has both a low mean and a low spread, which Student's interval alone trusts.
    A small one also understates its skewness, so for a law that we know nothing about, `wary` adds to both sides.
    """
    count = len(values)
    mean = float(values.sum()) / count
    centred = values - mean
    squares = centred * centred
    variance = float(squares.sum()) / count
    if variance == 0:
        return Interval(mean, mean, mean)
    quantile = -float(stdtrit(count - 1, miss))
    skewness = float((squares * centred).sum()) / count / variance / math.sqrt(variance)
    unseen = _UNSEEN_SKEWNESS / count if wary else 0
    lean = (2 * quantile**2 + 1) / (6 * math.sqrt(count))
    error = math.sqrt(variance / (count - 1))
    below, above = (error * (quantile + lean * (max(side * skewness, 0) + unseen)) for side in (-1, 1))
    return Interval(mean, mean - below, mean + above)


def variance_interval(values: np.ndarray, miss: float) -> Interval:
    """The interval for the mean of the squared deviations, which does not assume a normal law."""
    count = len(values)
    estimate, low, high = mean_interval((values - values.mean()) ** 2 * (count / (count - 1)), miss, wary=True)
    return Interval(estimate, max(low, 0.0), high)


def chance_interval(events: np.ndarray, miss: float) -> Interval:
    """The exact binomial interval of Clopper and Pearson."""
    hits, count = int(events.sum()), len(events)
    low = betaincinv(hits, count - hits + 1, miss) if hits else 0
    high = betainccinv(hits + 1, count - hits, miss) if hits < count else 1
    return Interval(hits / count, float(low), float(high))


def deviation_interval(values: np.ndarray, level: float, miss: float) -> Interval:
    """For P(|X − EX| ≥ level). EX is unknown, so count the samples that deviate from all, or any, of its interval."""
    mean, low, high = mean_interval(values, miss / 4, wary=True)
    surely = chance_interval((values >= high + level) | (values <= low - level), miss / 2)
    possibly = chance_interval((values >= low + level) | (values <= high - level), miss / 2)
    return Interval(float(np.mean(np.abs(values - mean) >= level)), surely.low, possibly.high)
