"""`verify check` and `verify compare`."""

from typing import TYPE_CHECKING, Annotated

import typer

from verify.cli.app import ALL_WELL, REFUTED, UNDECIDED, AsJson, Given, LogBase, Seed, Timeout, app, print_json

if TYPE_CHECKING:
    from verify.engine.verdict import Verdict

# A formula may start with a minus sign, and is then no option.
FORMULAS = {"ignore_unknown_options": True}
AsLatex = Annotated[bool, typer.Option("--latex", help="Print the result as LaTeX.")]


@app.command(context_settings=FORMULAS)
def check(
    statement: str,
    given: Given = None,
    timeout: Timeout = 10,
    seed: Seed = 0,
    log_base: LogBase = None,
    latex: AsLatex = False,
    as_json: AsJson = False,
) -> None:
    """Prove a statement, or find a counterexample."""
    import verify

    _finish(verify.check(statement, given or (), timeout=timeout, seed=seed, log_base=log_base), latex, as_json)


@app.command(context_settings=FORMULAS)
def compare(
    answer: str,
    reference: str,
    given: Given = None,
    timeout: Timeout = 10,
    seed: Seed = 0,
    log_base: LogBase = None,
    latex: AsLatex = False,
    as_json: AsJson = False,
) -> None:
    """Tell whether an answer equals a reference."""
    import verify

    verdict = verify.compare(answer, reference, given or (), timeout=timeout, seed=seed, log_base=log_base)
    _finish(verdict, latex, as_json)


def _finish(verdict: "Verdict", latex: bool, as_json: bool) -> None:
    if as_json:
        print_json(verdict.to_json())
    else:
        print(verdict.latex() if latex else verdict)
    raise typer.Exit({"refuted": REFUTED, "undecided": UNDECIDED}.get(verdict.status, ALL_WELL))
