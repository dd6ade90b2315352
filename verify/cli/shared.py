"""The application object, the exit statuses and the options that several commands share."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

ALL_WELL, REFUTED, BAD_INPUT, UNDECIDED, CRASHED = range(5)
INTERRUPTED, BROKEN_PIPE, TERMINATED = 130, 141, 143  # as a shell reports SIGINT, SIGPIPE and SIGTERM

PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
as_latex = click.option("--latex", is_flag=True, help="Print the result as LaTeX.")
given = click.option("--given", "-g", multiple=True, help="A declaration or hypothesis; repeatable.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of every random choice.")
log_base = click.option("--log-base", help="Base of a bare log and of entropies; natural by default.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class TakesFormulas(click.Command):
    r"""A formula may start with a minus sign. A space before it keeps -\log x from being read as options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for parameter in self.params for name in parameter.opts}
        return super().parse_args(ctx, [f" {a}" if re.match("-[^-]", a) and a not in options else a for a in args])


def timeout(default: float = 10) -> Decorator:
    return click.option("--timeout", type=float, default=default, help="Seconds allowed for one statement.")


def jobs(default: int | None = None) -> Decorator:
    return click.option("--jobs", "-j", type=click.IntRange(1), default=default, help="Worker processes to use.")


def output(default: str | None, help: str) -> Decorator:
    return click.option("--output", "--out", "-o", type=PATH, default=default, help=help)


@contextmanager
def _aborting_on_broken_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError as error:
        raise click.Abort from error


class _Commands(click.Group):
    """Click answers a broken pipe with status 1, which says "refuted". An Abort it leaves to its caller."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _aborting_on_broken_pipe():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _aborting_on_broken_pipe():
            return super().invoke(ctx)


@click.group(cls=_Commands, context_settings={"show_default": True, "max_content_width": 120})
@click.version_option(package_name="verify-proofs")
def cli() -> None:
    """Prove, refute, print and grade claims in information theory and high-dimensional statistics."""


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
