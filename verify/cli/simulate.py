"""`verify simulate`: Monte Carlo checks of the built-in predictions, with their figures."""

import sys
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import shared
from verify.cli.shared import ALL_WELL, REFUTED, cli, print_json
from verify.language.errors import InputError, LimitError
from verify.simulation.parameters import MOST_POINTS

if TYPE_CHECKING:
    from verify.simulation import Simulation

_HOMEWORK = ("spiked", "lasso", "logdet", "logdet_uniform", "overlap")
_ROWS_SHOWN = 24
_FALSE_ALARM = "Largest chance that a true prediction anywhere in the run is rejected."


@cli.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", default="homework")
@click.argument("grid_options", nargs=-1)
@shared.output(None, "Folder for figures and CSVs.")
@click.option("--samples", type=int, help="Independent samples at each grid point.")
@click.option("--false-alarm", default=0.01, help=_FALSE_ALARM)
@shared.seed
@shared.jobs(1)
@shared.scheduler
@shared.as_json
def simulate(
    name: str, grid_options: tuple[str, ...], output: Path | None, false_alarm: float, as_json: bool, **options: Any
) -> None:
    """Sample an experiment, test its predictions and draw them.

    NAME is one of these, or homework (the default) for the first five.

    \b
    spiked          --n --lam
    lasso           --d --lam --delta --sigma2, and --eps or --prior=-1:0.1,0:0.8,1:0.1
    logdet          --n --lam --gamma
    logdet_uniform  --n --lam --gamma
    overlap         --n --lam --beta
    lasso_law       as lasso, and --t
    gaussian_norm   --d --decay --delta
    covariance      --n --d --decay --delta --constant
    pac_bayes       --n --m --delta
    adaptive_bias   --m --n --sigma2

    A grid option takes numbers (--n 200,800) or START:STOP:STEP (--lam 0:3:0.1). With -o, an interrupted run resumes
    when it is given again.
    """
    if name.startswith("-") or (name == "homework" and grid_options):
        raise InputError("Grid options belong to one experiment. Name it first, as in: verify simulate spiked --n 200")
    grid = _read_grid(grid_options)

    from verify.simulation import simulate as run
    from verify.simulation.experiments import named

    names = _HOMEWORK if name == "homework" else (name,)
    options |= {"checkpoint": output and output / ".checkpoint", "false_alarm": false_alarm / len(names)}
    results = []
    for each in names:
        named(each).points(grid)
        results.append(result := run(each, **options, **grid))
        if not as_json:
            _print(result)
        if output:
            click.echo(f"Wrote {len(result.write(output))} files to {output}", err=True)
    if as_json:
        reports = [result.as_dict() for result in results]
        rows = [{"experiment": report["experiment"]} | row for report in reports for row in report["rows"]]
        verdicts = {report["experiment"]: report["verdicts"] for report in reports}
        print_json(reports[0] if len(reports) == 1 else {"verdicts": verdicts, "rows": rows})
    if not output and not as_json:
        click.echo("Add -o FOLDER to write the figures and their tables.", err=True)
    sys.exit(REFUTED if any(result.status == "inconsistent" for result in results) else ALL_WELL)


def _read_grid(arguments: tuple[str, ...]) -> dict[str, Any]:
    """Options as `--n 50,200`, `--n 50 200`, `--n=50` or `--n 50 --n 200`."""
    grid: dict[str, list[Any]] = {}
    name = None
    for argument in arguments:
        if argument.startswith("--"):
            name, _, argument = argument[2:].partition("=")
            grid.setdefault(name, [])
        if name is None:
            raise InputError(f"{argument} belongs to no option. Write a grid option as --n 200,800.")
        if words := argument.replace(",", " ").split():
            grid[name] += (
                [_read_atoms(words)] if name == "prior" else [x for w in words for x in _read_numbers(name, w)]
            )
    return grid


def _read_atoms(words: list[str]) -> list[tuple[float, ...]]:
    atoms = [tuple(map(float, _decimals("prior", word))) for word in words]
    if any(len(atom) != 2 for atom in atoms):
        raise InputError("--prior takes VALUE:PROBABILITY pairs, as in --prior=-1:0.1,0:0.8,1:0.1")
    return atoms


def _read_numbers(name: str, word: str) -> list[float]:
    # Decimal steps land on 0.3 itself, so a point has the same samples however its grid was written.
    match _decimals(name, word):
        case [value]:
            return [float(value)]
        case [start, stop, step] if step > 0 and stop >= start:
            if stop - start > step * MOST_POINTS:
                raise LimitError(f"--{name} {word} has more than {MOST_POINTS:,} values. Use a longer step.")
            return [float(start + k * step) for k in range(int((stop - start) / step) + 1)]
    raise InputError(f"--{name} {word} is not a range. Write START:STOP:STEP, rising, as in 0:3:0.1.")


def _decimals(name: str, word: str) -> list[Decimal]:
    try:
        numbers = [Decimal(part) for part in word.split(":")]
    except InvalidOperation:
        numbers = []
    if not numbers or not all(number.is_finite() and abs(number.adjusted()) < 300 for number in numbers):
        raise InputError(f"--{name} takes finite numbers, and {word!r} is not one.")
    return numbers


def _print(result: "Simulation") -> None:
    from verify.simulation.parameters import describe_point

    click.echo(f"{result.experiment.name}: {result.status}")
    for quantity, finding in result.findings.items():
        click.echo(f"  {quantity}: {finding.status}. {finding.summary}")
        for row in finding.comparisons if len(result.points) <= _ROWS_SHOWN else ():
            theory = "infinite" if row.theory is None else f"{row.theory:.6g}"
            click.echo(f"    {describe_point(row.point)}: {row.mean:.6g} ± {row.std:.2g}, theory {theory}")
