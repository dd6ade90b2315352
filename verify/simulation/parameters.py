"""The parameters of experiments and predictions: what values each may take, and the grid that they span."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from verify.language.errors import InputError, LimitError

Point = dict[str, Any]
Prior = tuple[tuple[float, float], ...]

MOST_POINTS = 100_000
LARGEST = 1e9


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`. Calling it checks a value and returns it as a plain int or float."""

    low: float
    high: float = LARGEST
    whole: bool = False

    def __call__(self, name: str, value: Any) -> Any:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if is_number and self.low <= value <= self.high and (not self.whole or value == int(value)):
            return int(value) if self.whole else float(value) + 0.0
        kind = "a whole number" if self.whole else "a number"
        shown = value if is_number else repr(value)
        raise InputError(f"{name} is {shown}, but it must be {kind} from {self.low:g} to {self.high:g}.")


SIZE = Range(1, whole=True)
NON_NEGATIVE = Range(0)
POSITIVE = Range(1 / LARGEST)
ANY_SIGN = Range(-LARGEST)
CHANCE = Range(1e-15, 0.999)
SIGN_MASS = Range(0, 0.5)


def read_prior(name: str, value: Any) -> Prior:
    """A finitely supported law, from a mapping or pairs of value and probability, as its sorted atoms."""
    try:
        pairs = [(atom, mass) for atom, mass in (value.items() if isinstance(value, Mapping) else value)]
    except (TypeError, ValueError):
        raise InputError(f"{name} must give each value its probability, such as {{0: 0.9, 1: 0.1}}.") from None
    pairs = [(ANY_SIGN(f"A value of {name}", a), Range(0, 1)(f"The probability of {a}", p)) for a, p in pairs]
    total = math.fsum(mass for _, mass in pairs)
    if abs(total - 1) > 1e-9:
        raise InputError(f"The probabilities in {name} sum to {total:.10g}. They must sum to 1.")
    return tuple(sorted(pair for pair in pairs if pair[1] > 0))


def values_of(name: str, given: Any) -> list[Any]:
    """The values that one axis of a grid takes: a list, range or array is swept, and anything else is held fixed."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        return [given]
    values = list(itertools.islice(given, MOST_POINTS + 1))
    if not values:
        raise InputError(f"{name} has no values. Give at least one.")
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def span(axes: Mapping[str, list[Any]]) -> list[Point]:
    """Every distinct combination of the values, with the last axis running fastest."""
    if math.prod(map(len, axes.values())) > MOST_POINTS:
        raise LimitError(f"The grid has more than {MOST_POINTS:,} points. Use fewer values.")
    distinct = [{repr(value): value for value in values}.values() for values in axes.values()]
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*distinct)]


def describe_point(point: Point) -> str:
    return ", ".join(f"{name} = {describe_value(value)}" for name, value in point.items()) or "the only point"


def describe_value(value: Any) -> str:
    if isinstance(value, tuple):  # a prior
        return "{" + ", ".join(f"{atom:g}: {mass:g}" for atom, mass in value) + "}"
    return f"{value:g}" if isinstance(value, float) else str(value)
