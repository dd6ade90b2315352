"""`verify lint`: check the formulas in documents."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.app import ALL_WELL, REFUTED, AsJson, Jobs, Seed, Timeout, app, print_json
from verify.language.errors import InputError


@app.command()
def lint(
    files: Annotated[list[Path], typer.Argument(help="LaTeX, Markdown or notebook files.", show_default=False)],
    everything: Annotated[bool, typer.Option("--all", "-a", help="List every step, not only those flagged.")] = False,
    html: Annotated[Path | None, typer.Option("--html", "-o", help="Also write the steps to this HTML page.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail on a suspect step or a warning.")] = False,
    log_base: Annotated[str | None, typer.Option(help="Base of a bare log; by default read from the document.")] = None,
    use_cache: Annotated[
        bool, typer.Option("--cache/--no-cache", help="Reuse the outcomes of unchanged steps.")
    ] = True,
    timeout: Timeout = 2.0,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check each step of the displayed formulas in .tex, .md and .ipynb files."""
    from verify.documents import linting
    from verify.documents.cache import default_folder
    from verify.documents.outcomes import StepStatus

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{html} is not the name of an HTML page. Give --html a name that ends in .html.")
    cache = default_folder() if use_cache else None
    report = linting.lint(*files, log_base=log_base, timeout=timeout, seed=seed, jobs=jobs, cache=cache)
    if as_json:
        print_json(report.to_json())
    else:
        print(*report.diagnostics(everything), report.summary, sep="\n")
    if html:
        from verify.documents.page import write_page

        write_page(report, html)
    failed = report.counts[StepStatus.REFUTED] or (strict and (report.flagged or report.problems))
    raise typer.Exit(REFUTED if failed else ALL_WELL)
