"""Rigorous regularised incomplete gamma and beta functions. Arb's own lose every digit, or take minutes, in far tails.

The smaller tail is a leading factor times a series of positive terms, and the larger is one minus that.
"""

from collections.abc import Callable

from flint import arb, ctx

from verify.backends.closed_forms import ball
from verify.backends.scalars import UNKNOWN, Scalar, Span, checked

_MOST_TERMS = 20_000
_LARGEST_SHAPE = 10**6  # that is left to Arb


def incomplete(function: str, *args: Scalar) -> Scalar:
    """gamma_lower(a, x), gamma_upper(a, x) or beta_lower(a, b, x)."""
    with ctx.workprec(192):
        balls = [ball(x) for x in args if not isinstance(x, Span | float)]
        if len(balls) < len(args) or not all(a > 0 for a in balls[:-1]) or not balls[-1] >= 0:
            return UNKNOWN
        if function == "beta_lower":
            return checked(_beta(*balls))
        return checked(_gamma(balls[0], balls[1], lower=function == "gamma_lower"))


def _series(ratio: Callable[[int], arb], limit: arb) -> arb:
    """1 + r₀ + r₀r₁ + ⋯, for ratios that move monotonically towards their limit; NaN if that takes too long."""
    total, term = arb(0), arb(1)
    for k in range(_MOST_TERMS):
        if term < 2**-120 and (largest := ratio(k).max(limit)) < 1:
            return total + term / (1 - largest) * arb(0, 1)
        total, term = total + term, term * ratio(k)
    return arb.nan()


def _gamma(a: arb, x: arb, lower: bool) -> arb:
    if x < a:
        tail = (a * x.log() - x - (a + 1).lgamma()).exp() * _series(lambda k: x / (a + k + 1), arb(0))
        return tail if lower else 1 - tail
    tail = x.gamma_upper(a, regularized=1) if a < _LARGEST_SHAPE else arb.nan()
    return 1 - tail if lower else tail


def _beta(a: arb, b: arb, x: arb) -> arb:
    return _small_beta(a, b, x) if x * (a + b) < a else 1 - _small_beta(b, a, 1 - x)


def _small_beta(a: arb, b: arb, x: arb) -> arb:
    if x == 0:
        return x
    leading = (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()).exp()
    if b.is_integer():  # a sum of binomial masses, which ends, and falls fast even for x near 1
        return leading / (1 - x) * _series(lambda k: (b - 1 - k).max(0) / (a + k + 1) * x / (1 - x), arb(0))
    return leading * _series(lambda k: x * (a + b + k) / (a + k + 1), x)
