"""Finding the marked answers in one student's .tex, .md, .txt, .ipynb and .html files.

In LaTeX an answer is `\\begin{answer}{1a} ... \\end{answer}` or `\\answer{1a}{...}`. Elsewhere, and in LaTeX that has
neither, it is marked by a line of text. The student's macros are expanded; nothing is run.
"""

import posixpath
import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from verify.documents.expansion import expand
from verify.documents.located import Located, Source
from verify.documents.macros import DEFINERS, Macros
from verify.documents.sources import MARKDOWN_SUFFIXES, as_tex
from verify.documents.tex import DIRECTIVE, argument_at
from verify.grading.submissions.containers import html_text, notebook_text
from verify.grading.submissions.prose import NO_TEXT, marked_answers, mentioned, says_answer
from verify.grading.submissions.records import Answer, QuestionIds
from verify.language.errors import InputError

TEX_SUPPORT = (".sty", ".cls")
TABLES = (".csv", ".tsv")
READABLE = (".tex", ".txt", ".ipynb", ".html", ".htm", *MARKDOWN_SUFFIXES, *TEX_SUPPORT, *TABLES)

# Renamed before macros are expanded, so that however a student defines them, they still mark answers.
_TEX_MARK = re.compile(r"\\(begin|end)\s*\{answer\}|\\answer(?=\s*\{)")
_RENAMED_MARK = re.compile(r"\\(?P<environment>begin)@answer|\\one@answer")
_ENDS_ENVIRONMENT = re.compile(r"\\(end|begin)@answer|\Z")
_TEX_HEADING = re.compile(r"\\(?:(?:sub)*section|paragraph)\*?\s*\{([^{}]*)\}")
_TEX_LABEL = re.compile(r"\\item\s*\[([^][]*)\]")
_TEX_DRESS = re.compile(
    r"^[ \t]*(?:\\(?:noindent|par|item|(?:med|big|small)skip)\b\s*)*(?:\\(?:textbf|textit|emph|underline)\{([^{}]*)\})?"
    r"|\\(?:begin|end)\{(?:enumerate|itemize|description|document)\}",
    re.MULTILINE,
)
_BOX = re.compile(r"\\boxed\s*\{\s*[^\s}]")


@dataclass
class Found:
    """The answers in a student's files, by question, and what stood in the way of finding more."""

    answers: list[tuple[str, Answer]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # For a question: why the files may hold an answer to it that was not marked as one.
    doubts: dict[str, str] = field(default_factory=dict)
    has_marks: bool = False


@dataclass(frozen=True)
class _Document:
    text: str
    answers: list[tuple[str, Answer]]  # by the label that the student wrote
    problem: str = ""
    guessed: bool = False  # the answers go by headings or numbers, not by marks that say "answer"


def find_answers(files: dict[str, bytes], questions: QuestionIds) -> Found:
    # A byte of another encoding becomes U+FFFD: harmless in prose, and refused by the reader in a formula.
    texts = {name: re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace")) for name, data in files.items()}
    documents = _documents(texts, questions)
    if any(document.text and document.answers and not document.guessed for document in documents.values()):
        documents |= {name: replace(document, answers=[]) for name, document in documents.items() if document.guessed}
    found = Found()
    for name, document in documents.items():
        found.problems += [f"{name}: {document.problem}"] if document.problem else []
        found.has_marks |= bool(document.answers)
        found.doubts |= _doubts(name, document, questions)
        for label, answer in document.answers:
            question = questions.find(label)
            if question and answer.text == NO_TEXT:
                found.doubts[question] = f"In {name}, this answer is a picture, or code that showed nothing."
            elif question and not questions.is_blank(question, answer.text):
                found.answers.append((question, answer))
            elif question and name.lower().endswith(TABLES):
                found.doubts[question] = f"{name} was handed in, but has no rows."
            elif answer.text and not question:
                found.problems.append(f"{answer.source} answers {label[:40]!r}, which is not a question's id.")
    return found


def _documents(texts: dict[str, str], questions: QuestionIds) -> dict[str, _Document]:
    """A file that another one reads, at whatever depth, is a part of that one and no document by itself."""
    documents = {}
    parts: set[str] = set()
    for name in sorted(texts, key=lambda name: r"\documentclass" not in texts[name]):
        if name not in parts:
            try:
                documents[name] = _document(name, texts, questions, parts)
            except InputError as error:
                documents[name] = _Document("", [], error.cause)
    return {name: documents[name] for name in texts if name not in parts}


def _doubts(name: str, document: _Document, questions: QuestionIds) -> dict[str, str]:
    boxes_inside = sum(len(_BOX.findall(answer.text)) for _, answer in document.answers)
    if len(_BOX.findall(document.text)) > boxes_inside:
        return dict.fromkeys(questions.ids, f"{name} has a boxed formula outside its marked answers.")
    marked = {questions.find(label) for label, _ in document.answers}
    unmarked = mentioned(document.text, questions) - marked
    return {id: f"{name} names this question, but has no line 'Answer {id}:'." for id in unmarked}


def _document(name: str, texts: dict[str, str], questions: QuestionIds, parts: set[str]) -> _Document:
    path, text = PurePosixPath(name), texts[name]
    suffix = path.suffix.lower()
    if "\0" in text:
        raise InputError('it is not UTF-8 text. If it was saved as UTF-16 ("Unicode"), save it as UTF-8.')
    if suffix in TABLES:
        if not questions.find(path.stem):
            raise InputError("a table is read only if it is named after its question, as in 1c.csv.")
        return _Document("", [(path.stem, Answer(text.strip(), name))])
    if suffix in TEX_SUPPORT:
        return _Document("", [])
    if suffix == ".tex":
        return _tex_document(name, texts, questions, parts)
    shown = notebook_text(text) if suffix == ".ipynb" else html_text(text) if ".htm" in suffix else text
    defines = any(command in shown for command in DEFINERS)
    macros = expand(as_tex(Source(Path("answers.md"), shown))).macros if defines else {}
    answers = [
        (label, Answer(_expanded(answer, macros), f"{name}, line {line}" if shown is text else name))
        for label, answer, line in marked_answers(shown, questions)
    ]
    return _Document(shown, answers, guessed=not says_answer(shown, questions))


def _expanded(text: str, macros: Macros) -> str:
    """`text` with the given macros and the customary ones (`\\abs`, `\\R`, ...) written out."""
    return expand(Located.of(Source(Path(), text)), macros).text.text.strip() if "\\" in text else text


def _included_file(wanted: str, readers: list[str], texts: dict[str, str]) -> str | None:
    """The file beside one of `readers`. On most students' machines, the case of a name does not matter."""
    bases = [posixpath.normpath(posixpath.join(posixpath.dirname(reader), wanted.strip())) for reader in readers]
    names = [base + suffix for base in bases for suffix in ("", ".tex", *TEX_SUPPORT)]
    exact = (name for name in names if name in texts)
    alike = (file for name in names for file in texts if file.casefold() == name.casefold())
    return next(exact, None) or next(alike, None)


def _tex_document(name: str, texts: dict[str, str], questions: QuestionIds, parts: set[str]) -> _Document:
    """The files that it reads are added to `parts`."""
    absent = []

    def source(file: str) -> Located:
        return as_tex(Source(Path(file), texts[file])).sub(_TEX_MARK, lambda mark: rf"\{mark[1] or 'one'}@answer")

    def include(command: str, wanted: Located) -> Located | None:
        readers = [name, wanted.place(0).file.as_posix()] if wanted.text else []
        if file := _included_file(wanted.text, readers, texts):
            if file != name and file.lower().endswith(".tex"):
                parts.add(file)
            return source(file)
        if command in (r"\input", r"\include", r"\subfile"):
            absent.append(wanted.text)
        return None

    document = expand(source(name), include=include).text.sub(DIRECTIVE, "")
    body = document.text.partition(r"\end{document}")[0]
    problem = f"it reads {absent[0][:80]!r}, which was not handed in." if absent else ""
    answers = []
    for mark in _RENAMED_MARK.finditer(body):
        place = document.place(mark.start())
        if marked := _tex_answer(body, mark):
            answers.append((marked[0], Answer(marked[1].strip(), f"{place.file.as_posix()}, line {place.line}")))
        else:
            problem = f"the answer that opens on line {place.line} has no id, or is not closed."
    prose = _TEX_HEADING.sub(r"\n# \1\n", _TEX_LABEL.sub(r"\n\1:", body.split(r"\begin{document}")[-1]))
    prose = _TEX_DRESS.sub(lambda dress: dress[1] or "", prose).replace(".:", ":").replace("::", ":")
    if _RENAMED_MARK.search(body):
        return _Document(prose, answers, problem)
    answers = [(label, Answer(text, name)) for label, text, _ in marked_answers(prose, questions)]
    return _Document(prose, answers, problem, guessed=not says_answer(prose, questions))


def _tex_answer(body: str, mark: re.Match[str]) -> tuple[str, str] | None:
    if label := argument_at(body, mark.end()):
        end = _ENDS_ENVIRONMENT.search(body, label[1]) if mark["environment"] else None
        if end and end[1] == "end":
            return body[label[0]], body[label[1] : end.start()]
        if not mark["environment"] and (text := argument_at(body, label[1])):
            return body[label[0]], body[text[0]]
    return None
