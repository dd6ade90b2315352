"""What students get: the handout, answer templates, and a preview of how their answers are read. None holds the key."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from verify.grading import pages
from verify.grading.assignment import Assignment, load_assignment
from verify.grading.marking import prepare, setting_of, unreadable
from verify.grading.questions.base import Question
from verify.grading.setting import Setting
from verify.grading.submissions import read_one
from verify.grading.submissions.records import Answer
from verify.language.errors import InputError
from verify.notation.tex import escape
from verify.reports.html import mathml
from verify.runtime.files import write_text

_HOW_TO_ANSWER = (
    "Put each answer in its place in answers.tex or answers.md, and hand in that file: a PDF alone has to be marked by "
    "hand. Write LaTeX, or plain text such as exp(-t^2/2). Write a list as (a, b, c), a set as {a, b} and a matrix as "
    "[[a, b], [c, d]]. Give exact values unless a question says how to round. "
    "If you show working, put the final formula in \\boxed. "
    "To see how your answers will be read, run: verify preview questions.toml answers.tex"
)
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage{amsmath,amssymb}
\usepackage[margin=1in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\emergencystretch}{3em}
\newenvironment{answer}[1]{\par\textbf{Answer.}}{\par}
\begin{document}
"""

Section = tuple[str, list[str]]


class Reading(NamedTuple):
    id: str
    reading: str = ""
    problem: str = ""


def write_handout(assignment: Path | str, output: Path | str) -> list[Path]:
    path, folder = Path(assignment), Path(output)
    if (folder / "questions.toml").resolve() == path.resolve():
        raise InputError(f"The handout would overwrite {path}. Choose another folder.")
    marker = prepare(load_assignment(path))
    public = marker.assignment.model_copy(update={"question": tuple(marker.ready.values())})
    preface = [*filter(None, [public.instructions]), _HOW_TO_ANSWER]
    sections = [_section(question, marker.setting(question)) for question in public.question]
    files = {
        "handout.html": pages.render("handout.html", assignment=public, preface=preface, sections=sections),
        "handout.tex": _tex(public, preface, sections, blanks=False),
        "answers.tex": _tex(public, preface, sections, blanks=True),
        "answers.md": _markdown(public, preface, sections),
        "questions.toml": _keyless(public),
    }
    for name, text in files.items():
        write_text(folder / name, text)
    return [folder / name for name in files]


def _section(question: Question, setting: Setting) -> Section:
    worth = f"{question.points:g} point{'s' * (question.points != 1)}{', extra credit' * question.extra_credit}"
    givens = [_given(text) for text in setting.given]
    paragraphs = [question.prompt, f"Given: {'; '.join(givens)}." if givens else "", question.instructions().strip()]
    return f"Question {question.id} ({worth})", [paragraph for paragraph in paragraphs if paragraph]


def _given(text: str) -> str:
    """`P, Q: distribution` is symbols, then words."""
    declared = re.fullmatch(r"([^:]*):\s*([a-z]{4,}[a-z ]*)(.*)", text)
    return f"${declared[1]}$: {declared[2]}" + (f"${declared[3]}$" if declared[3] else "") if declared else f"${text}$"


def _as_tex(text: str) -> str:
    """Words are escaped. So is a formula, unless the MathML converter accepts it, which knows only mathematics."""
    parts = pages.INLINE_MATHS.split(text)
    return "".join(f"${part}$" if i % 2 and _is_mathematics(part) else escape(part) for i, part in enumerate(parts))


def _is_mathematics(formula: str) -> bool:
    plain = formula.isascii() and not re.search(r"(?<!\\)[%#]|\^\^|command|\\def|\\let", formula)
    return plain and mathml(formula).startswith("<math")


def _tex(assignment: Assignment, preface: list[str], sections: list[Section], *, blanks: bool) -> str:
    blocks = [rf"\section*{{{escape(assignment.title)}}}", *map(_as_tex, preface)]
    for question, (heading, paragraphs) in zip(assignment.question, sections, strict=True):
        blocks += [rf"\subsection*{{{escape(heading)}}}", *map(_as_tex, paragraphs)]
        if blanks:
            blocks.append(f"\\begin{{answer}}{{{question.id}}}\n{question.blank()}\n\\end{{answer}}")
    return _PREAMBLE + "\n\n".join(blocks) + "\n\\end{document}\n"


def _markdown(assignment: Assignment, preface: list[str], sections: list[Section]) -> str:
    blocks = [f"# {assignment.title}", *preface]
    for question, (heading, paragraphs) in zip(assignment.question, sections, strict=True):
        blocks += [f"## {heading}", *paragraphs, f"Answer {question.id}:\n{question.blank()}"]
    return "\n\n".join(blocks) + "\n"


def _keyless(assignment: Assignment) -> str:
    """The assignment file again, with only the fields that each kind of question declares public."""
    lines = _toml(assignment.model_dump(mode="json", exclude={"question"}, exclude_none=True) | {"keyless": True})
    for question in assignment.question:
        fields = question.model_dump(mode="json", include=question.PUBLIC, exclude_defaults=True)
        lines += ["", "[[question]]", *_toml(fields | {"answer": ""})]
    return "\n".join(lines) + "\n"


def _toml(table: dict[str, object]) -> list[str]:
    """JSON's strings, numbers and lists are also TOML's."""
    return [
        f"{name} = {{ {', '.join(_toml(value))} }}"
        if isinstance(value, dict)
        else f"{name} = {json.dumps(value, ensure_ascii=False)}"
        for name, value in table.items()
    ]


def preview(questions: Path | str, answers: Path | str, page: Path | str | None = None) -> list[Reading]:
    """How each answer in a student's file, zip or folder is read; typeset in the HTML file `page`, if given."""
    assignment = load_assignment(Path(questions))
    submission = read_one(Path(answers), assignment.ids)
    asked = assignment.question if assignment.keyless else prepare(assignment).ready.values()
    readings = [_reading(q, submission.answer_to(q.id), setting_of(assignment, q)) for q in asked]
    if page is not None:
        write_text(Path(page), pages.render("preview.html", title=assignment.title, readings=readings))
    return readings


def _reading(question: Question, answer: Answer, setting: Setting) -> Reading:
    if answer.problem or not answer.text:
        return Reading(question.id, problem=answer.problem)
    try:
        return Reading(question.id, question.read(answer.text, setting), question.warning(answer.text, setting))
    except InputError as error:
        return Reading(question.id, problem=unreadable(error))
