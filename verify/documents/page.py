"""A report as one HTML page: each display's steps, marked by status."""

from itertools import groupby
from pathlib import Path

from verify.documents.linting import Report
from verify.reports.html import page_environment
from verify.runtime.files import write_text


def write_page(report: Report, path: Path) -> None:
    files = [
        (file, [list(steps) for _, steps in groupby(results, key=lambda result: result.step.display)])
        for file, results in groupby(report.results, key=lambda result: result.step.place.file)
    ]
    template = page_environment(__package__).get_template("lint.html")
    page = template.render(report=report, files=files)
    write_text(path, page.encode(errors="replace").decode())  # a file's name may hold bytes of another encoding
