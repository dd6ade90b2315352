"""What an experiment is: a sampler, the parameters of its grid, and a claim about each quantity that it measures."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from verify.language.errors import InputError
from verify.simulation.parameters import Point, span, values_of

if TYPE_CHECKING:
    import numpy as np

    from verify.simulation.charts import Chart

# A number, or a function that names the parameters it needs, such as `lambda lam: 1 - 1 / lam**2`.
Formula = float | Callable[..., float]
Samples = dict[str, "np.ndarray"]

RELATIONS = {"=": "equals", "<=": "is at most", ">=": "is at least"}
STATISTICS = ("mean", "variance")


@dataclass(frozen=True)
class Claim:
    """That a statistic of a quantity stands in `relation` to `theory`, up to `allowance`.

    With `above` the statistic is P(quantity > t), and with `deviation` it is P(|quantity − its mean| ≥ t). The theory
    may then name t. An allowance may name the `mean` and `std` of the sample. `unit` is the size of a substantial
    error for a quantity whose prediction can vanish.
    """

    quantity: str
    theory: Formula | None = None
    relation: str = "="
    allowance: Formula = 0.0
    statistic: str = "mean"
    above: Formula | None = None
    deviation: Formula | None = None
    unit: float = 0.0
    label: str | None = None

    def __post_init__(self) -> None:
        if self.relation not in RELATIONS:
            raise InputError(f"relation is {self.relation!r}. Choose from: {', '.join(RELATIONS)}.")
        if self.statistic not in STATISTICS:
            raise InputError(f"statistic is {self.statistic!r}. Choose mean or variance, or give above or deviation.")
        if (self.statistic != "mean") + (self.above is not None) + (self.deviation is not None) > 1:
            raise InputError("statistic, above and deviation each say what is predicted. Give only one of them.")

    @property
    def level(self) -> Formula | None:
        """The t of a claim about a tail."""
        return self.deviation if self.above is None else self.above

    @property
    def subject(self) -> str:
        quantity = "the " + self.quantity.replace("_", " ")
        if self.above is not None:
            return f"the chance that {quantity} exceeds its level"
        if self.deviation is not None:
            return f"the chance that {quantity} deviates from its mean"
        return f"the {self.statistic} of {quantity}"


@dataclass(frozen=True)
class Parameter:
    """`read(name, value)` checks one value. Without a default the parameter is left out unless it is given.

    A default may be a function of the values of earlier parameters.
    """

    read: Callable[[str, Any], Any]
    default: Any = None
    label: str | None = None


@dataclass(frozen=True)
class Experiment:
    """`draw(rng, count, **point)` returns `count` independent values of each quantity.

    `footprint` is the bytes that one sample needs, and `batch` the most samples in one task; by default as many as fit
    in the processor's cache. `size` names the parameter in which predictions are asymptotic, and `axis` the one to plot
    against. `complete` fills in and checks what depends on several parameters. `extras` makes further charts.
    """

    name: str
    draw: Callable[..., Samples]
    parameters: Mapping[str, Parameter]
    claims: tuple[Claim, ...]
    samples: int
    footprint: Formula = 8
    batch: Formula | None = None
    size: str | None = None
    axis: str | None = None
    complete: Callable[[Point], Point] = dict
    extras: Callable[[list[Point], int], list["Chart"]] | None = None
    identity: Callable[[], bytes] = field(default=bytes, compare=False)

    def points(self, grid: Mapping[str, Any]) -> list[Point]:
        for name in grid.keys() - self.parameters.keys():
            raise InputError(f"{self.name} has no parameter {name}. It takes: {', '.join(self.parameters) or 'none'}.")
        axes: dict[str, list[Any]] = {}
        for name, parameter in self.parameters.items():
            given = evaluate(parameter.default, axes) if grid.get(name) is None else grid[name]
            if given is not None:
                axes[name] = [parameter.read(name, value) for value in values_of(name, given)]
        return [self.complete(point) for point in span(axes)]


def evaluate(formula: Any, values: Point) -> Any:
    """Call a formula with the values that it names."""
    return formula(**arguments_for(formula, values)) if callable(formula) else formula


def arguments_for(function: Callable[..., Any], values: Point) -> Point:
    named, required, takes_any = _parameters_of(function)
    for name in required - values.keys():
        title = getattr(function, "__name__", "the function")
        raise InputError(f"{title} needs {name}, which is not among the parameters ({', '.join(values) or 'none'}).")
    return values if takes_any else {name: values[name] for name in named & values.keys()}


@lru_cache(maxsize=256)
def _parameters_of(function: Callable[..., Any]) -> tuple[set[str], set[str], bool]:
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    required = {p.name for p in named if p.default is p.empty}
    return {p.name for p in named}, required, any(p.kind is p.VAR_KEYWORD for p in parameters)
