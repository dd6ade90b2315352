"""Finding the marked answers in one student's .tex, .md, .txt, .ipynb and .html files.

In LaTeX an answer is `\\begin{answer}{1a} ... \\end{answer}` or `\\answer{1a}{...}`. Elsewhere it follows a line that
begins `Answer 1a:`, up to the next such line, heading or rule. The student's macros are expanded; nothing is run.
"""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path, PurePosixPath

from verify.documents.expansion import expand
from verify.documents.located import Located, Source
from verify.documents.macros import DEFINERS, Macros
from verify.documents.sources import MARKDOWN_SUFFIXES, as_tex
from verify.documents.tex import DIRECTIVE, argument_at
from verify.grading.submissions.records import Answer, QuestionIds
from verify.language.errors import InputError

TEX_SUPPORT = (".sty", ".cls")
TABLES = (".csv", ".tsv")
READABLE = (".tex", ".txt", ".ipynb", ".html", ".htm", *MARKDOWN_SUFFIXES, *TEX_SUPPORT, *TABLES)

# Renamed before macros are expanded, so that however a student defines them, they still mark answers.
_TEX_MARK = re.compile(r"\\(begin|end)\s*\{answer\}|\\answer(?=\s*\{)")
_RENAMED_MARK = re.compile(r"\\(?P<environment>begin)@answer|\\one@answer")
_ENDS_ENVIRONMENT = re.compile(r"\\(end|begin)@answer|\Z")
_LINE_MARK = re.compile(
    r"[\s#>*_-]*(?P<word>answer\s+(?:to\s+)?(?:question\s+)?)?(?P<label>[^\W_][\w.-]*(?: ?\(\w+\))?)"
    r"[*_]*\s*(?:(?P<colon>:)(?!=)(?:\*\*|__)?|$)",
    re.IGNORECASE,
)
_BREAK = re.compile(r"#{1,6}\s|(?:-{3,}|\*{3,}|_{3,}|={3,})\s*$")


@dataclass
class Found:
    """The answers in a student's files, by question, and what stood in the way of finding more."""

    answers: list[tuple[str, Answer]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def find_answers(files: dict[str, bytes], questions: QuestionIds) -> Found:
    # A byte of another encoding becomes U+FFFD: harmless in prose, and refused by the reader in a formula.
    texts = {name: re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace")) for name, data in files.items()}
    found = Found()
    for name, text in texts.items():
        try:
            for label, answer in _labelled(name, text, texts, questions):
                if question := questions.find(label):
                    found.answers.append((question, answer))
                elif answer.text:
                    found.problems.append(f"{answer.source} answers {label[:40]!r}, which is not a question's id.")
        except InputError as error:
            found.problems.append(f"{name}: {error.cause}")
    return found


def expanded(text: str, macros: Macros | None = None) -> str:
    """`text` with the given macros and the customary ones (`\\abs`, `\\R`, ...) written out."""
    return expand(Located.of(Source(Path(), text)), macros).text.text if "\\" in text else text


def _labelled(name: str, text: str, texts: dict[str, str], questions: QuestionIds) -> Iterator[tuple[str, Answer]]:
    path = PurePosixPath(name)
    suffix = path.suffix.lower()
    if "\0" in text:
        raise InputError('it is not UTF-8 text. If it was saved as UTF-16 ("Unicode"), save it as UTF-8.')
    if suffix in TABLES:
        if not questions.find(path.stem):
            raise InputError("a table is read only if it is named after its question, as in 1c.csv.")
        yield path.stem, Answer(text.strip(), name)
    elif suffix == ".tex":
        if not _is_included(name, texts):
            yield from _in_tex(name, texts)
    elif suffix not in TEX_SUPPORT:
        parts = _notebook_parts(text) if suffix == ".ipynb" else [_html_text(text) if ".htm" in suffix else text]
        yield from _in_prose(name, "\n---\n".join(parts), questions)


def _included_file(name: str, wanted: str, texts: dict[str, str]) -> str | None:
    base = posixpath.normpath(posixpath.join(posixpath.dirname(name), wanted.strip()))
    return next((base + suffix for suffix in ("", ".tex", *TEX_SUPPORT) if base + suffix in texts), None)


def _is_included(name: str, texts: dict[str, str]) -> bool:
    """Whether a main file reads this one, and so supplies its macros."""
    return any(
        _included_file(parent, wanted, texts) == name
        for parent, text in texts.items()
        if parent != name and r"\documentclass" in text
        for wanted in re.findall(r"^[^%\n]*?\\(?:input|include|subfile)\s*\{([^{}]*)\}", text, re.MULTILINE)
    )


def _in_tex(name: str, texts: dict[str, str]) -> Iterator[tuple[str, Answer]]:
    absent = []

    def source(file: str) -> Located:
        return as_tex(Source(Path(file), texts[file])).sub(_TEX_MARK, lambda mark: rf"\{mark[1] or 'one'}@answer")

    def include(command: str, wanted: Located) -> Located | None:
        if file := _included_file(name, wanted.text, texts):
            return source(file)
        if command in (r"\input", r"\include", r"\subfile"):
            absent.append(wanted.text)
        return None

    document = expand(source(name), include=include).text.sub(DIRECTIVE, "")
    body = document.text.partition(r"\end{document}")[0]
    for mark in _RENAMED_MARK.finditer(body):
        place = document.place(mark.start())
        label, text = _tex_answer(body, mark, place.line)
        yield label, Answer(text.strip(), f"{place.file.as_posix()}, line {place.line}")
    if absent:
        raise InputError(f"it reads {absent[0][:80]!r}, which was not handed in.")


def _tex_answer(body: str, mark: re.Match[str], line: int) -> tuple[str, str]:
    if label := argument_at(body, mark.end()):
        end = _ENDS_ENVIRONMENT.search(body, label[1]) if mark["environment"] else None
        if end and end[1] == "end":
            return body[label[0]], body[label[1] : end.start()]
        if not mark["environment"] and (text := argument_at(body, label[1])):
            return body[label[0]], body[text[0]]
    raise InputError(f"the answer that opens on line {line} is not closed.")


def _in_prose(name: str, text: str, questions: QuestionIds) -> Iterator[tuple[str, Answer]]:
    defines = any(command in text for command in DEFINERS)
    macros = expand(as_tex(Source(Path("answers.md"), text))).macros if defines else {}
    lines = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.S).split("\n")
    marks = _line_marks(lines, questions)
    for start, mark in marks.items():
        block = [lines[start][mark.end() :]]
        for number in range(start + 1, len(lines)):
            if number in marks or _BREAK.match(lines[number]):
                break
            block.append(lines[number])
        place = name if name.lower().endswith((".ipynb", ".html")) else f"{name}, line {start + 1}"
        yield mark["label"], Answer(expanded("\n".join(block), macros).strip(), place)


def _line_marks(lines: list[str], questions: QuestionIds) -> dict[int, re.Match[str]]:
    """The lines that open an answer. A bare `1a:` counts only in a file that never says `Answer 1a`."""
    marks = {
        number: mark
        for number, line in enumerate(lines)
        if (mark := _LINE_MARK.match(line[:200].rstrip()))
        and (questions.find(mark["label"]) or re.search(r"\d", mark["label"]))
    }
    worded = {number: mark for number, mark in marks.items() if mark["word"]}
    return worded or {number: mark for number, mark in marks.items() if mark["colon"]}


def _notebook_parts(text: str) -> list[str]:
    """Markdown and raw cells, and what code cells printed when the student ran them."""
    try:
        parts = []
        for cell in json.loads(text)["cells"]:
            if cell["cell_type"] != "code":
                parts.append("".join(cell["source"]))
            elif printed := [out["text"] for out in cell.get("outputs", []) if out.get("name") == "stdout"]:
                parts.append("".join("".join(piece) for piece in printed))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError("it is not a notebook of format 4. Open it in Jupyter and save it.") from None
    return [part.replace("\r\n", "\n") for part in parts]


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


def _html_text(page: str) -> str:
    parser = _TextOfHtml()
    parser.feed(page)
    parser.close()
    return "".join(parser.pieces)
