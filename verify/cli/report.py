"""`verify report`: check a catalogue of theorems and print it."""

import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from verify.cli.app import ALL_WELL, REFUTED, AsJson, Jobs, app, print_json


@app.command()
def report(
    source: Annotated[
        str, typer.Argument(help="A module, file or folder of theorems; ours by default.")
    ] = "proofs_checks",
    out: Annotated[Path, typer.Option("--out", "--output", "-o", help="Folder to write to.")] = Path("report"),
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this theorem; repeatable.")] = None,
    pdf: Annotated[bool, typer.Option("--pdf", help="Also compile report.pdf, with pdflatex.")] = False,
    fragments: Annotated[bool, typer.Option("--fragments", help=r"Also write each theorem alone, for \input.")] = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check a catalogue, and write report.tex and report.html."""
    from verify.reports import printing
    from verify.reports.book import check_catalogue
    from verify.reports.catalogue import load
    from verify.runtime.files import write_text

    catalogue = load(source).only(only) if only else load(source)
    out.mkdir(parents=True, exist_ok=True)
    book = check_catalogue(
        catalogue, jobs, lambda result: print(f"{result.status:12} {result.theorem.id}", file=sys.stderr)
    )
    book.draw_figures(out)
    write_text(out / "report.tex", printing.as_tex(book))
    write_text(out / "report.html", printing.as_html(book, out))
    for entry in book.entries if fragments else ():
        write_text(out / "fragments" / f"{entry.file_stem}.tex", printing.as_fragment(book, entry))
    if pdf:
        printing.compile_pdf(out / "report.tex")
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
        print(f"{counts or 'Checked'}. Wrote report.tex, report.html{', report.pdf' * pdf} to {out}.")
    raise typer.Exit(REFUTED if book.failures else ALL_WELL)
