"""A user's own sampler as an experiment.

`sampler(rng, **point)` returns one sample: a number, or a mapping from names to numbers. A sampler with a parameter
`size` returns that many samples at once, as arrays. Booleans are events, and get an exact test.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import cloudpickle
import numpy as np

from verify.language.errors import InputError
from verify.simulation.checkpoints import sources_of
from verify.simulation.experiment import Experiment, Parameter, Samples
from verify.simulation.parameters import describe_point

SOLE_QUANTITY = "value"


def custom_experiment(sampler: Callable[..., Any], grid: Mapping[str, Any]) -> Experiment:
    name = getattr(sampler, "__name__", "sampler").strip("<>")
    signature = inspect.signature(sampler)
    vectorised = "size" in signature.parameters and "size" not in grid
    try:
        signature.bind(None, **grid, **({"size": 1} if vectorised else {}))
    except TypeError as error:
        raise InputError(f"{name} must take a random generator and then the grid's parameters: {error}.") from None
    return Experiment(
        name,
        partial(_draw, sampler, vectorised),
        {parameter: Parameter(_as_given) for parameter in grid},
        claims=(),
        samples=10_000 if vectorised else 200,
        batch=10_000 if vectorised else 10,
        identity=partial(_identity, sampler),
    )


def _as_given(name: str, value: Any) -> Any:
    if not isinstance(value, int | float | str):
        raise InputError(f"A value of {name} is a {type(value).__name__}, but a grid holds numbers and strings only.")
    return value


def _draw(
    sampler: Callable[..., Any], vectorised: bool, rng: np.random.Generator, count: int, /, **point: Any
) -> Samples:
    if vectorised:
        columns = _by_name(sampler(rng, size=count, **point))
    else:
        draws = [_by_name(sampler(rng, **point)) for _ in range(count)]
        columns = {name: [draw.get(name) for draw in draws] for name in draws[0]}
    samples = {str(name): np.asarray(column) for name, column in columns.items()}
    for name, values in samples.items():
        if values.shape != (count,) or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            wanted = "an array of `size` finite real numbers" if vectorised else "one finite real number a call"
            raise InputError(f"At {describe_point(point)} the sampler's {name} is not {wanted}.")
    return {name: values if values.dtype == bool else values.astype(float) for name, values in samples.items()}


def _by_name(result: Any) -> Mapping[str, Any]:
    return result if isinstance(result, Mapping) and result else {SOLE_QUANTITY: result}


def _identity(sampler: Callable[..., Any]) -> bytes:
    """A function in an importable module pickles as its name, so add the text of the user's modules."""
    return b"".join([cloudpickle.dumps(sampler), *sources_of(sampler)])
