"""Scores that a person set. They live in the results folder and outlast any number of regrades.

An override is tied to the answer that the person saw: if that answer changes, it goes back to review.
"""

import unicodedata
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from verify.grading.marks import Outcome
from verify.grading.results import QuestionResult, Results, StudentResult, load, rounded
from verify.grading.sheets import csv_text, read_sheet
from verify.language.errors import InputError

OVERRIDES_FILE = "overrides.json"
QUEUE_FILE = "review.csv"
_QUEUE_HEADER = ["student", "question", "points", "score", "comment", "reason", "answer", "source", "ticket"]


class Override(BaseModel):
    student: str
    question: str
    score: float = Field(ge=0, allow_inf_nan=False)
    comment: str = ""
    ticket: str


class Overrides(BaseModel):
    format: Literal[1] = 1
    overrides: list[Override] = []

    def withdraw(self, student: str, question: str) -> None:
        self.overrides = [old for old in self.overrides if (old.student, old.question) != (student, question)]

    def set(self, student: StudentResult, question: QuestionResult, score: float, comment: str) -> None:
        if not 0 <= score <= question.points:
            raise InputError(f"{student.id}, question {question.id}: give a score from 0 to {question.points:g}.")
        self.withdraw(student.id, question.id)
        self.overrides.append(
            Override(student=student.id, question=question.id, score=score, comment=comment, ticket=question.ticket)
        )


def read_overrides(folder: Path, earlier: Results | None) -> Overrides:
    """The stored overrides, with any scores that have since been typed into the review queue."""
    stored, queue = folder / OVERRIDES_FILE, folder / QUEUE_FILE
    overrides = load(Overrides, stored) if stored.exists() else Overrides()
    if queue.exists():
        _take_from_queue(queue, earlier, overrides)
    return overrides


def _take_from_queue(path: Path, earlier: Results | None, overrides: Overrides) -> None:
    sheet = read_sheet(path, ["ticket"])
    columns = [column for title in ("ticket", "score", "comment") if (column := sheet.column(title)) is not None]
    if len(columns) < 3:
        raise InputError(f"{path} has lost its score or comment column. Put it back, or delete the file.")
    students = earlier.students if earlier else []
    queued = {question.ticket: (student, question) for student in students for question in student.questions}
    for number, cells in sheet.rows:
        ticket, score, comment = (str(cells[column]).strip() for column in columns)
        if not (score or comment):
            continue
        if ticket not in queued:
            raise InputError(f"{path}, row {number}: this ticket is not in results.json. Restore it or clear the row.")
        try:
            value = float(unicodedata.normalize("NFKC", score).replace(",", "."))
        except ValueError:
            raise InputError(f"{path}, row {number}: the score {score!r} is not a number. Type one in.") from None
        overrides.set(*queued[ticket], value, comment)


def overridden(results: Results, overrides: Overrides) -> Results:
    """The results as they stand once the overrides are applied."""
    unused = {(override.student, override.question): override for override in overrides.overrides}
    students = []
    for student in results.students:
        questions = [_apply(unused.pop((student.id, q.id), None), q) for q in student.questions]
        students.append(student.model_copy(update={"questions": questions}))
    notices = [f"The override for {student}, question {question} matches no answer." for student, question in unused]
    return results.model_copy(update={"students": students, "notices": results.notices + notices})


def _apply(override: Override | None, question: QuestionResult) -> QuestionResult:
    if override is None:
        return question
    if override.ticket != question.ticket or override.score > question.points:
        message = "The answer or its points changed after a person scored it."
        detail = f"The override was {override.score:g}; the automatic mark is {question.outcome}."
        return question.model_copy(
            update={"outcome": Outcome.REVIEW, "score": 0.0, "message": message, "detail": detail}
        )
    outcome = Outcome.of(override.score / question.points)
    message = override.comment or "Marked by a person."
    return question.model_copy(
        update={"outcome": outcome, "score": rounded(override.score), "message": message, "overridden": True}
    )


def review_queue(results: Results) -> str:
    """A row for each answer that needs a person, question by question, with the score left to fill in."""
    rows = [
        [student.id, q.id, q.points, "", "", f"{q.message} {q.detail}".strip(), q.answer, q.source, q.ticket]
        for position in range(len(results.questions))
        for student in results.students
        if (q := student.questions[position]).outcome is Outcome.REVIEW
    ]
    # Without the byte-order mark, Excel would garble the symbols and save the file in another encoding.
    return "\ufeff" + csv_text([_QUEUE_HEADER, *rows])
