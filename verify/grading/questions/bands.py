"""Where the mean and the standard deviation of an honest student's samples will fall, judged from many of our own.

The limits are Chernoff's, with the generating function of our samples in place of the true one. They assume no
normality, which matters for a skewed quantity such as an overlap near zero.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_TILTS = np.geomspace(1e-2, 1e4, 150)[:, None]


@dataclass(frozen=True)
class Band:
    low: float
    high: float

    def distance(self, value: float) -> float:
        return max(self.low - value, value - self.high, 0.0)


def mean_band(values: NDArray[np.float64], count: int, chance: float) -> Band:
    """A band that the mean of `count` new values leaves with probability at most about `chance`."""
    # Our own mean is uncertain too, as if the student had averaged slightly fewer values.
    rate = np.log(2 / chance) * (1 / count + 1 / len(values))
    return Band(-_upper_limit(-values, rate), _upper_limit(values, rate))


def std_band(values: NDArray[np.float64], count: int, chance: float) -> Band:
    """The same for their standard deviation, with either divisor."""
    # The sample variance is the average of (x − y)²/2 over all pairs. By Hoeffding's argument for U-statistics, it
    # obeys the Chernoff bound for a mean over count // 2 independent pairs.
    pairs = np.concatenate([(values - np.roll(values, shift)) ** 2 / 2 for shift in range(1, 5)])
    variance = mean_band(pairs, count // 2, chance)
    # Squares have tails too heavy for our samples to cover: one value beyond them all can break the upper limit.
    # Doubled, it keeps to its chance for a chi-squared quantity, the most skewed of the experiments.
    return Band(float(np.sqrt(max(variance.low, 0) * (count - 1) / count)), 2 * float(np.sqrt(variance.high)))


def _upper_limit(values: NDArray[np.float64], rate: float) -> float:
    """The least x with tx − log E e^{tX} ≥ rate for some t > 0."""
    top, spread = values.max(), values.std()
    if spread == 0:
        return float(top)
    log_mgf = np.log(np.exp(_TILTS * (values - top) / spread).mean(axis=1, keepdims=True))
    return float(top + spread * ((log_mgf + rate) / _TILTS).min())
