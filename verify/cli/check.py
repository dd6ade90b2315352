"""`verify check` and `verify compare`."""

import sys
from typing import TYPE_CHECKING, Any

import click

import verify
from verify.cli import shared
from verify.cli.shared import ALL_WELL, REFUTED, UNDECIDED, cli, print_json

if TYPE_CHECKING:
    from verify.engine.verdict import Verdict


@cli.command(cls=shared.TakesFormulas)
@click.argument("statement")
@shared.given
@shared.timeout()
@shared.seed
@shared.log_base
@shared.as_latex
@shared.as_json
def check(statement: str, latex: bool, as_json: bool, **options: Any) -> None:
    """Prove a statement, or find a counterexample."""
    _finish(verify.check(statement, **options), latex, as_json)


@cli.command(cls=shared.TakesFormulas)
@click.argument("answer")
@click.argument("reference")
@shared.given
@shared.timeout()
@shared.seed
@shared.log_base
@shared.as_latex
@shared.as_json
def compare(answer: str, reference: str, latex: bool, as_json: bool, **options: Any) -> None:
    """Tell whether an answer equals a reference."""
    _finish(verify.compare(answer, reference, **options), latex, as_json)


def _finish(verdict: "Verdict", latex: bool, as_json: bool) -> None:
    if as_json:
        print_json(verdict.to_json())
    else:
        print(verdict.latex() if latex else verdict)
    sys.exit({"refuted": REFUTED, "undecided": UNDECIDED}.get(verdict.status, ALL_WELL))
