"""`verify derive`."""

from typing import Annotated

import typer

from verify.cli.app import ALL_WELL, UNDECIDED, AsJson, Given, LogBase, Seed, Timeout, app, print_json
from verify.cli.check import FORMULAS, AsLatex
from verify.language.errors import InputError

Fisher = Annotated[
    str | None, typer.Option(metavar="PARAMETERS", help="The expression is a named law: give its Fisher information.")
]
Family = Annotated[
    str | None,
    typer.Option(
        metavar="PARAMETERS", help="The expression is the partition function of an exponential family: work that out."
    ),
]


@app.command(context_settings=FORMULAS)
def derive(
    expression: str,
    given: Given = None,
    fisher: Fisher = None,
    family: Family = None,
    timeout: Timeout = 10,
    seed: Seed = 0,
    log_base: LogBase = None,
    latex: AsLatex = False,
    as_json: AsJson = False,
) -> None:
    """Work out a closed form, with its steps, and check it."""
    import verify

    if family is not None and (fisher is not None or log_base is not None):
        raise InputError("--family gives the Fisher information too, and works in nats. Drop --fisher and --log-base.")
    derived = (
        verify.derive(expression, given or (), fisher=fisher, timeout=timeout, seed=seed, log_base=log_base)
        if family is None
        else verify.derive_family(expression, family, given or (), timeout=timeout, seed=seed)
    )
    if as_json:
        print_json(derived.to_json())
    else:
        print(derived.latex() if latex else derived)
    raise typer.Exit(UNDECIDED if derived.status == "undecided" else ALL_WELL)
