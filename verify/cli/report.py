"""`verify report`: check a catalogue of theorems and print it."""

import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from verify.cli import shared
from verify.cli.shared import ALL_WELL, REFUTED, UNDECIDED, cli, print_json

if TYPE_CHECKING:
    from verify.engine.outcomes import TheoremResult


@cli.command()
@click.argument("source", default="proofs_checks")
@shared.output("report", "Folder to write to.")
@click.option("--only", metavar="ID", multiple=True, help="Only this theorem; repeatable.")
@click.option("--pdf", is_flag=True, help="Also compile report.pdf, with pdflatex.")
@click.option("--fragments", is_flag=True, help=r"Also write each theorem alone, for \input.")
@shared.jobs()
@shared.as_json
def report(
    source: str, output: Path, only: tuple[str, ...], pdf: bool, fragments: bool, jobs: int | None, as_json: bool
) -> None:
    """Check a catalogue, and write report.tex and report.html.

    SOURCE is a module, file or folder of theorems; ours by default.
    """
    from verify.reports import printing
    from verify.reports.book import check_catalogue
    from verify.reports.catalogue import load
    from verify.runtime.files import write_text

    catalogue = load(source).only(only) if only else load(source)
    output.mkdir(parents=True, exist_ok=True)
    book = check_catalogue(
        catalogue, jobs, lambda result: print(f"{result.status:12} {result.theorem.id}", file=sys.stderr)
    )
    book.draw_figures(output)
    write_text(output / "report.tex", printing.as_tex(book))
    write_text(output / "report.html", printing.as_html(book, output))
    for entry in book.entries if fragments else ():
        write_text(output / "fragments" / f"{entry.file_stem}.tex", printing.as_fragment(book, entry))
    if pdf:
        printing.compile_pdf(output / "report.tex")
    if as_json:
        results = {
            kind: [e.result.to_json() for e in book.entries if (e.theorem.kind == "erratum") == (kind == "errata")]
            for kind in ("claims", "errata")
        }
        print_json(results)
    else:
        for entry in book.failures:
            print(f"\n{entry.theorem.id} fails:\n" + textwrap.indent("\n".join(entry.result.problems()), "  "))
        counts = ", ".join(f"{count} {status}" for status, count in book.counts.items())
        print(f"{counts or 'Checked'}. Wrote report.tex, report.html{', report.pdf' * pdf} to {output}.")
    sys.exit(_exit_status([entry.result for entry in book.failures]))


def _exit_status(failures: list["TheoremResult"]) -> int:
    """A check that the clock or a stopped worker cut short has refuted nothing."""
    from verify.engine.outcomes import REJECTED

    if not failures:
        return ALL_WELL
    if any(result.status in REJECTED for result in failures):
        return REFUTED
    parts = [part for result in failures for part in (*result.parts, *result.false_variants)]
    verdicts = [verdict for part in parts for verdict in (part.verdict, *(step.verdict for step in part.steps))]
    return UNDECIDED if any(verdict is not None and verdict.interrupted for verdict in verdicts) else REFUTED
