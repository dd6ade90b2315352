"""`verify lint`: check the formulas in documents."""

import glob
import sys
from pathlib import Path

import click

from verify.cli import shared
from verify.cli.shared import ALL_WELL, PATH, REFUTED, cli, print_json
from verify.language.errors import InputError


@cli.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--all", "-a", "everything", is_flag=True, help="List every step, not only those flagged.")
@click.option("--html", "-o", type=PATH, help="Also write the steps to this HTML page.")
@click.option("--strict", is_flag=True, help="Also fail on a suspect step or a warning.")
@click.option("--log-base", help="Base of a bare log; by default read from the document.")
@click.option("--cache/--no-cache", "use_cache", default=True, help="Reuse the outcomes of unchanged steps.")
@shared.timeout(1)
@shared.seed
@shared.jobs()
@shared.as_json
def lint(
    files: tuple[Path, ...],
    everything: bool,
    html: Path | None,
    strict: bool,
    log_base: str | None,
    use_cache: bool,
    timeout: float,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Check the formulas in .tex, .md and .ipynb files."""
    from verify.documents import linting
    from verify.documents.cache import default_folder
    from verify.documents.outcomes import StepStatus

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{html} is not the name of an HTML page. Give --html a name that ends in .html.")
    cache = default_folder() if use_cache else None
    documents = [match for file in files for match in _matches(file)]
    report = linting.lint(*documents, log_base=log_base, timeout=timeout, seed=seed, jobs=jobs, cache=cache)
    if as_json:
        print_json(report.to_json())
    else:
        print(*report.diagnostics(everything), report.summary, sep="\n")
    if html:
        from verify.documents.page import write_page

        write_page(report, html)
    failed = report.counts[StepStatus.REFUTED] or (strict and (report.flagged or report.problems))
    sys.exit(REFUTED if failed else ALL_WELL)


def _matches(file: Path) -> list[Path]:
    """The shells of Windows leave a pattern such as *.tex to the program."""
    if file.exists():
        return [file]
    return sorted(map(Path, glob.glob(str(file), recursive=True))) or [file]
