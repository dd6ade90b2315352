"""Running an experiment over a grid, and what comes of it: rows, verdicts and figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from verify.language.errors import InputError
from verify.language.statuses import Status
from verify.simulation.charts import Chart
from verify.simulation.custom import SOLE_QUANTITY, custom_experiment
from verify.simulation.experiment import Claim, Experiment, Formula, Samples
from verify.simulation.experiments import named
from verify.simulation.figures import chart_of
from verify.simulation.findings import Finding, judge, predicted
from verify.simulation.parameters import CHANCE, POSITIVE, SIZE, Point, Range
from verify.simulation.sweep import Sweep

_SEED = Range(0, 2**128, whole=True)


@dataclass(frozen=True)
class Simulation:
    """`samples[i][quantity]` holds the raw values at `points[i]`, and `findings[quantity]` the test of its claim."""

    experiment: Experiment = field(repr=False)
    seed: int
    points: list[Point] = field(repr=False)
    samples: list[Samples] = field(repr=False)
    findings: dict[str, Finding]

    def __bool__(self) -> bool:
        raise TypeError('A simulation has three outcomes. Write `result.status == "consistent"`.')

    @property
    def status(self) -> Status:
        """The worst status among the quantities that have a prediction."""
        statuses = {finding.status for finding in self.findings.values() if finding.claim.theory is not None}
        if Status.INCONSISTENT in statuses:
            return Status.INCONSISTENT
        return Status.CONSISTENT if statuses == {Status.CONSISTENT} else Status.UNDECIDED

    @property
    def summary(self) -> str:
        return "\n".join(finding.summary for finding in self.findings.values())

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """A grid point, and for each quantity its `mean`, `std` (divided by the number of samples) and `theory`."""
        return [
            point | {name: finding.comparisons[index].as_dict() for name, finding in self.findings.items()}
            for index, point in enumerate(self.points)
        ]

    def as_dict(self) -> dict[str, Any]:
        verdicts = {name: {"status": each.status, "summary": each.summary} for name, each in self.findings.items()}
        return {
            "experiment": self.experiment.name,
            "seed": self.seed,
            "samples": self._count,
            "status": self.status,
            "verdicts": verdicts,
            "rows": self.rows,
        }

    def save_figure(self, path: str | Path, quantity: str | None = None) -> None:
        """Draw one quantity, by default the first, as PNG, PDF or SVG."""
        name = _known(quantity or next(iter(self.findings)), self.findings, self.experiment)
        self._chart(name).save(Path(path))

    def write(self, folder: str | Path) -> list[Path]:
        """Write every figure as PNG and PDF, each with its CSV."""
        extras = self.experiment.extras(self.points, self.seed) if self.experiment.extras else []
        return [path for chart in [*map(self._chart, self.findings), *extras] for path in chart.write(Path(folder))]

    @property
    def _count(self) -> int:
        return len(next(iter(self.samples[0].values())))

    def _chart(self, quantity: str) -> Chart:
        return chart_of(self.experiment, self.findings[quantity], self._count)


def simulate(
    name: str | Callable[..., Any],
    *,
    theory: Formula | Mapping[str, Formula] | None = None,
    relation: str | None = None,
    allowance: Formula | None = None,
    samples: int | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    false_alarm: float = 0.01,
    resolution: float = 0.5,
    **grid: Any,
) -> Simulation:
    """Sample a built-in experiment, or your own `sampler(rng, **point)`, at every point of a grid, and test the means.

    A list among the `grid` keywords is swept. `theory` is a number or a function of some of the parameters, or a
    mapping from quantities to those; it replaces the built-in prediction. `relation` is "=", "<=" or ">=". `allowance`
    is the finite-size bias to forgive. `false_alarm` bounds the chance that any true prediction of the run is rejected,
    and `resolution` is the relative error that must have been visible for a verdict of consistent. Finished work is
    kept in the folder `checkpoint`, from which an interrupted sweep resumes.

    >>> simulate("spiked", n=10**6, lam=2).status
    <Status.CONSISTENT: 'consistent'>
    """
    experiment = experiment_for(name, grid)
    theories = theory if isinstance(theory, Mapping) else {} if theory is None else {None: theory}
    claims = {claim.quantity: claim for claim in experiment.claims}
    for quantity, formula in (theories or dict.fromkeys(claims)).items():
        claim = claim_for(experiment, quantity, theory=formula, relation=relation, allowance=allowance)
        claims[claim.quantity] = claim
    where = {"jobs": jobs, "scheduler": scheduler, "checkpoint": None if checkpoint is None else Path(checkpoint)}
    return run(experiment, list(claims.values()), grid, samples, seed, false_alarm, resolution, **where)


def experiment_for(source: str | Callable[..., Any], grid: Mapping[str, Any]) -> Experiment:
    return custom_experiment(source, grid) if callable(source) else named(source)


def claim_for(experiment: Experiment, quantity: str | None, **changes: Any) -> Claim:
    """The experiment's own claim about a quantity, with the changes that are not None."""
    changes = {name: value for name, value in changes.items() if value is not None}
    if not experiment.claims:
        return Claim(quantity or SOLE_QUANTITY, **changes)
    own = {claim.quantity: claim for claim in experiment.claims}
    claim = own[_known(next(iter(own)) if quantity is None and len(own) == 1 else quantity, own, experiment)]
    changed = replace(claim, **changes)
    if changed.statistic != "mean" or changed.level is not None:
        # The built-in theory, relation and allowance are about the mean.
        return Claim(claim.quantity, label=claim.label, **changes)
    return changed if changed.relation == claim.relation else replace(changed, allowance=changes.get("allowance", 0.0))


def run(
    experiment: Experiment,
    claims: Sequence[Claim],
    grid: Mapping[str, Any],
    samples: int | None,
    seed: int,
    false_alarm: float,
    resolution: float,
    **where: Any,
) -> Simulation:
    points = experiment.points(grid)
    count, seed = SIZE("samples", experiment.samples if samples is None else samples), _SEED("seed", seed)
    false_alarm, resolution = CHANCE("false_alarm", false_alarm), POSITIVE("resolution", resolution)
    plan = Sweep(experiment, points, count, seed, **where)
    for claim in claims:
        for point in points:
            predicted(claim, point)  # a theory that fails should do so before the work
    drawn = plan.run([claim.quantity for claim in claims])
    unclaimed = [Claim(name) for name in drawn[0] if name not in {claim.quantity for claim in claims}]
    findings = {
        claim.quantity: judge(
            experiment,
            claim,
            points,
            [each[claim.quantity] for each in drawn],
            false_alarm=false_alarm,
            claims_in_run=max(1, len(claims)),
            resolution=resolution,
        )
        for claim in [*claims, *unclaimed]
    }
    return Simulation(experiment, seed, points, drawn, findings)


def _known(quantity: str | None, quantities: Mapping[str, Any], experiment: Experiment) -> str:
    if quantity is None or quantity not in quantities:
        raise InputError(f"{experiment.name} measures {', '.join(quantities)}. Name the one that the theory predicts.")
    return quantity
