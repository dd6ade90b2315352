"""One prediction about one quantity, as a value that a theorem can carry for its evidence."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from verify.language.errors import InputError
from verify.simulation.experiment import RELATIONS, Formula
from verify.simulation.parameters import describe_value, values_of

if TYPE_CHECKING:
    from verify.simulation.experiment import Claim, Experiment
    from verify.simulation.runs import Simulation

_VALUES_SHOWN = 4


class Prediction:
    """That the mean of `quantity` equals `theory` at every point of the grid. Making one loads no numerical library.

    `experiment` is a built-in name, whose own theory is the default, or a `sampler(rng, **point)`. To predict something
    other than the mean, give one of:

    - `statistic="variance"`;
    - `above=t`, for P(quantity > t);
    - `deviation=t`, for P(|quantity − its mean| ≥ t).

    The level t is a number or a function of the parameters, and the theory may name `t`. `relation` is "=", "<=" or
    ">="; for a tail it defaults to "<=". The other options are those of `simulate`.

    >>> Prediction("spiked", "top_eigenvalue", lambda n: 2 / n, statistic="variance", relation="<=",
    ...            n=200, lam=2, samples=2000).run().status
    <Status.CONSISTENT: 'consistent'>
    """

    def __init__(
        self,
        experiment: str | Callable[..., Any],
        quantity: str | None = None,
        theory: Formula | None = None,
        *,
        relation: str | None = None,
        statistic: str | None = None,
        above: Formula | None = None,
        deviation: Formula | None = None,
        allowance: Formula | None = None,
        samples: int | None = None,
        false_alarm: float = 0.001,
        resolution: float = 0.5,
        **grid: Any,
    ) -> None:
        self._settings: dict[str, Any] = {"experiment": experiment, "quantity": quantity, "samples": samples}
        self._settings |= {"false_alarm": false_alarm, "resolution": resolution}
        self._claim: dict[str, Any] = {
            "theory": theory,
            "relation": relation,
            "statistic": statistic,
            "allowance": allowance,
            "above": above,
            "deviation": deviation,
        }
        self._grid: dict[str, Any] = {name: values_of(name, values) for name, values in grid.items()}

    def but(self, **changes: Any) -> "Prediction":
        """The same prediction with some arguments changed: the short way to write a false variant."""
        return Prediction(**self._settings | self._claim | self._grid | changes)

    def run(self, seed: int = 0, *, jobs: int | None = 1, scheduler: str | None = None) -> "Simulation":
        from verify.simulation.runs import run

        experiment, claim = self._resolved()
        options = (self._settings[name] for name in ("false_alarm", "resolution"))
        result = run(
            experiment, [claim], self._grid, self._settings["samples"], seed, *options, jobs=jobs, scheduler=scheduler
        )
        return replace(result, findings={claim.quantity: result.findings[claim.quantity]})

    def describe(self) -> str:
        experiment, claim = self._resolved()
        grid = "; ".join(f"{name} = {_listed(values)}" for name, values in self._grid.items())
        setting = f"The experiment is {experiment.name}" + f", with {grid}" * bool(grid)
        if callable(claim.theory):
            return f"{setting}."
        return (
            f"{setting}. The claim is that {claim.subject} {RELATIONS[claim.relation]} {describe_value(claim.theory)}."
        )

    def _resolved(self) -> tuple["Experiment", "Claim"]:
        from verify.simulation.runs import claim_for, experiment_for

        experiment = experiment_for(self._settings["experiment"], self._grid)
        is_tail = self._claim["above"] is not None or self._claim["deviation"] is not None
        changes = self._claim | {"relation": self._claim["relation"] or ("<=" if is_tail else None)}
        claim = claim_for(experiment, self._settings["quantity"], **changes)
        if claim.theory is None:
            raise InputError(f"Nothing predicts {claim.subject} in {experiment.name}. Give a theory.")
        return experiment, claim

    # Theories are usually lambdas, which only cloudpickle can carry to another process.
    def __getstate__(self) -> bytes:
        import cloudpickle

        return cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        import cloudpickle

        vars(self).update(cloudpickle.loads(state))


def _listed(values: list[Any]) -> str:
    shown = [describe_value(value) for value in values]
    return ", ".join(shown if len(shown) <= _VALUES_SHOWN else [*shown[:2], "...", shown[-1]])
