"""The application object, the exit statuses and the options that several commands share."""

import json
from typing import Annotated

import typer

ALL_WELL, REFUTED, BAD_INPUT, UNDECIDED = range(4)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Given = Annotated[list[str] | None, typer.Option("--given", "-g", help="A declaration or hypothesis; repeatable.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Timeout = Annotated[float, typer.Option(help="Seconds allowed for one statement.")]
LogBase = Annotated[str | None, typer.Option(help="Base of a bare log and of entropies; natural by default.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Worker processes on this machine.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")]


@app.callback()
def _verify() -> None:
    """Prove, refute, print and grade claims in information theory and high-dimensional statistics."""


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
