"""The text within a notebook, and within what a student typed into a course site's editor."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from verify.grading.submissions.prose import CELL_BREAK
from verify.language.errors import InputError


def notebook_text(notebook: str) -> str:
    """Markdown and raw cells, and what code cells showed when the student ran them."""
    try:
        cells = [_shown(cell) for cell in json.loads(notebook)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("it is not a notebook of format 4. Open it in Jupyter and save it.") from None
    # JSON can spell half of a surrogate pair, which no file could then hold.
    return f"\n{CELL_BREAK}\n".join(cells).replace("\r\n", "\n").encode(errors="replace").decode()


def _shown(cell: dict[str, Any]) -> str:
    if cell["cell_type"] != "code":
        return "".join(cell["source"])
    pieces = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if output.get("name") == "stdout":
            pieces.append("".join(output["text"]))
        elif formats := [name for name in ("text/markdown", "text/latex", "text/plain") if name in data]:
            pieces.append("" if "image/png" in data else "\n" + "".join(data[formats[0]]) + "\n")
    # An answer left in the code is not read, but the line that names it shows that there is one.
    named = re.findall(r"(?i)\banswer[ _]*(\w[\w.()]*)", "".join(cell["source"]))
    return "".join(pieces) + "".join(f"\n{CELL_BREAK}\n# Code for answer {label}" for label in named)


class _TextOfHtml(HTMLParser):
    """What a student typed into the course site's editor, with its superscripts, tables and equation images."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            equation = dict(attrs).get("data-equation-content")
            self.pieces.append(f"${equation}$" if equation else r"\includegraphics")
        else:
            self.pieces.append({"sup": "^{", "sub": "_{", "br": "\n", "tr": "\n|"}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        block = "\n" if re.fullmatch(r"p|div|li|pre|table|title|h\d", tag) else ""
        self.pieces.append({"sup": "}", "sub": "}", "td": "|", "th": "|"}.get(tag, block))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data.replace("\xa0", " ") if data.strip() else " ")


def html_text(page: str) -> str:
    parser = _TextOfHtml()
    parser.feed(page)
    parser.close()
    return "".join(parser.pieces)
