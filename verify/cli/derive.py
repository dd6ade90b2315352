"""`verify derive`."""

import sys
from typing import Any

import click

import verify
from verify.cli import shared
from verify.cli.shared import ALL_WELL, UNDECIDED, cli, print_json


@cli.command(cls=shared.TakesFormulas)
@click.argument("expression")
@shared.given
@click.option("--fisher", metavar="PARAMETERS", help="EXPRESSION is a named law: give its Fisher information.")
@click.option("--family", metavar="PARAMETERS", help="EXPRESSION is the partition function of an exponential family.")
@shared.timeout()
@shared.seed
@shared.log_base
@shared.as_latex
@shared.as_json
def derive(
    expression: str,
    fisher: str | None,
    family: str | None,
    log_base: str | None,
    latex: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Work out a closed form, with its steps, and check it."""
    if family is not None and (fisher is not None or log_base is not None):
        raise verify.InputError("--family gives the Fisher information too, in nats. Drop --fisher and --log-base.")
    derived = (
        verify.derive(expression, fisher=fisher, log_base=log_base, **options)
        if family is None
        else verify.derive_family(expression, family, **options)
    )
    if as_json:
        print_json(derived.to_json())
    else:
        print(derived.latex() if latex else derived)
    sys.exit(UNDECIDED if derived.status == "undecided" else ALL_WELL)
