"""Answers that are marked by a line of text: `Answer 1a:`, or failing that a heading or a numbered line.

An answer runs to the next mark, heading or rule, or to the end of its notebook cell.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from verify.grading.submissions.records import QuestionIds

CELL_BREAK = "\f"
# The line that stands for a picture in a notebook, or for code that showed nothing.
NO_TEXT = "\ufffc"

_DRESS = r"(?:[\s#>*_]|-\s)*"
_LABEL = r"\(?(?P<label>[^\W_](?:[\w.-]*[^\W_])?(?: ?\(\w+\))?)\)?"
_NOUN = r"(?:question|problem|exercise|solution|part)"
_WORTH = r"(?:\s*[(\[][\d.]+ (?:points?|pts?|marks?)[^)\]]*[)\]])?"
_CLOSE = r"[*_]*\s*(?::(?!=)|[.)](?=[\s*_]|$)|$)(?:\*\*|__|[*_](?=\s|$))?"
_ANSWER = re.compile(rf"{_DRESS}(?:final\s+)?answer(?:\s+(?:(?:to|for)\s+)?(?:{_NOUN}\s+)?{_LABEL})?{_CLOSE}", re.I)
_HEADING = re.compile(rf"(?:{_DRESS}{_NOUN}\s*|\s*#+[\s*_]*){_LABEL}{_WORTH}{_CLOSE}", re.I)
_BARE = re.compile(rf"{_DRESS}{_LABEL}[*_]*\s*(?:(?P<colon>:)(?!=)(?:\*\*|__)?|[.)][*_]*(?=\s+\S))")
_BREAK = re.compile(r" {0,3}(?:#{1,6}\s|(?:-{3,}|\*{3,}|_{3,}|={3,})\s*$)")
_NAMED = re.compile(rf"\b(?:answer|{_NOUN})\s+(?:(?:to|for)\s+)?{_LABEL}", re.I)
_OPENING = re.compile(rf"^[ \t#>*_-]{{0,20}}{_LABEL}(?P<sign>[*_]*[:.)]\s)?", re.M)


class _Style(IntEnum):
    """Only the marks of a file's plainest style open answers: `2.` may also number a step."""

    ANSWER = 0
    HEADING = 1
    COLON = 2
    NUMBER = 3


@dataclass(frozen=True)
class _Mark:
    style: _Style
    label: str
    rest: str


def marked_answers(text: str, questions: QuestionIds) -> Iterator[tuple[str, str, int]]:
    """The label, the text and the line number of each answer. One that is only a picture or code is `NO_TEXT`."""
    lines = _lines(text)
    marks = dict(_marks(lines, questions))
    style = min((mark.style for mark in marks.values()), default=_Style.ANSWER)
    ends = {number for number, mark in marks.items() if mark.style <= max(style, _Style.HEADING)}
    for start, mark in marks.items():
        if mark.style is not style:
            continue
        below: list[str] = []
        unread = False
        for number in range(start + 1, len(lines)):
            begun = lines[number] == CELL_BREAK and (mark.rest + "".join(below)).strip()
            if number in ends or _BREAK.match(lines[number]) or begun:
                break
            if lines[number] == NO_TEXT:
                unread = True
            else:
                below.append(lines[number])
        # What follows the label in a heading is a title, unless nothing comes under it.
        titled = style is _Style.HEADING and lines[start].lstrip().startswith("#") and "".join(below).strip()
        answer = "\n".join(below if titled else [mark.rest, *below]).strip()
        yield mark.label, NO_TEXT if unread and not answer else answer, start + 1


def says_answer(text: str, questions: QuestionIds) -> bool:
    """Whether the marks are lines such as `Answer 1a:`, which a copy of the handout or a README would not have."""
    return any(mark.style is _Style.ANSWER for _, mark in _marks(_lines(text), questions))


def mentioned(text: str, questions: QuestionIds) -> set[str]:
    """The questions that the text names in any way that might introduce an answer."""
    labels = [found["label"] for found in _NAMED.finditer(text)]
    # A line may well open with a bare number that is no label.
    labels += [
        found["label"] for found in _OPENING.finditer(text) if found["sign"] or re.search(r"[^\d.]", found["label"])
    ]
    return {question for label in labels if (question := questions.find(label))}


def _lines(text: str) -> list[str]:
    return re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.S).split("\n")


def _marks(lines: list[str], questions: QuestionIds) -> Iterator[tuple[int, _Mark]]:
    section = ""
    for number, line in enumerate(lines):
        opening = line[:200].rstrip()
        if (found := _ANSWER.match(opening)) and _is_label(label := found["label"] or section, questions):
            yield number, _Mark(_Style.ANSWER, label, line[found.end() :])
        elif (found := _HEADING.match(opening)) and _is_label(found["label"], questions):
            section = found["label"]
            yield number, _Mark(_Style.HEADING, section, line[found.end() :])
        elif (found := _BARE.match(opening)) and (questions.find(found["label"]) or _is_stray(found)):
            section = found["label"] if questions.find(found["label"]) else section
            yield number, _Mark(_Style.COLON if found["colon"] else _Style.NUMBER, found["label"], line[found.end() :])
        elif _BREAK.match(line):
            section = ""


def _is_label(label: str, questions: QuestionIds) -> bool:
    """A label with a digit in it is taken as meant for a question, so that a wrong id is reported."""
    return bool(questions.find(label) or re.search(r"\d", label))


def _is_stray(bare: re.Match[str]) -> bool:
    return bool(bare["colon"]) and bare["label"][0].isdigit()
