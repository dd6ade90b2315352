"""The text within a notebook, and within what a student typed into a course site's editor."""

import json
import re
from html.parser import HTMLParser
from typing import Any

from verify.grading.submissions.prose import CELL_BREAK, NO_TEXT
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
    code = "".join(cell["source"])
    shown = "".join(_output_text(output) for output in cell.get("outputs", []))
    if not shown.strip() and (cell.get("outputs") or re.search(r"(?m)^\s*[^\s#]", code)):
        shown = NO_TEXT
    elif any(not _output_text(output) for output in cell.get("outputs", [])):
        shown += f"\n{NO_TEXT}"
    # An answer left in the code is not read, but the line that names it shows that there is one.
    named = re.findall(r"(?i)\banswer[ _]*(\w[\w.()]*)", code)
    return shown + "".join(f"\n{CELL_BREAK}\n# Code for answer {label}" for label in named)


def _output_text(output: dict[str, Any]) -> str:
    """One output comes in several forms. The plain text beside a picture only names it, or draws it in letters."""
    if output.get("name") == "stdout":
        return "".join(output["text"])
    data = output.get("data", {})
    forms = ["text/markdown", "text/latex"]
    if not any(form.startswith("image/") for form in data):
        forms.append("text/plain")
    return next(("\n" + "".join(data[form]) + "\n" for form in forms if form in data), "")


class _TextOfHtml(HTMLParser):
    """What a student typed into the course site's editor, with its superscripts, tables and equation images."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._title = ""
        self._opened: dict[str, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._opened[tag] = len(self.pieces)
        if tag == "img":
            equation = dict(attrs).get("data-equation-content")
            self.pieces.append(f"${equation}$" if equation else r"\includegraphics")
        else:
            self.pieces.append({"sup": "^{", "sub": "_{", "br": "\n", "tr": "\n|"}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("title", "style", "script", "h1") and tag in self._opened:
            start = self._opened.pop(tag)
            words = " ".join("".join(self.pieces[start:]).split())
            if tag == "title":
                self._title = words
            # Canvas heads a text entry with "Assignment: Student", as the page's title and again as its heading.
            if tag != "h1" or (words == self._title and ":" in words):
                del self.pieces[start:]
        block = "\n" if re.fullmatch(r"p|div|li|pre|table|h\d", tag) else ""
        self.pieces.append({"sup": "}", "sub": "}", "td": "|", "th": "|"}.get(tag, block))

    def handle_data(self, data: str) -> None:
        self.pieces.append(data.replace("\xa0", " ") if data.strip() else " ")


def html_text(page: str) -> str:
    parser = _TextOfHtml()
    parser.feed(page)
    parser.close()
    return "".join(parser.pieces)
