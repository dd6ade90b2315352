"""Scores that a person set. They live in the results folder and outlast any number of regrades.

An override is tied to the answer that the person saw: if that answer or its points change, it goes back to review.
"""

from typing import Literal

from pydantic import BaseModel, Field

from verify.grading.marks import Outcome
from verify.grading.results import QuestionResult, Results, StudentResult, rounded
from verify.grading.sheets import csv_text
from verify.language.errors import InputError

OVERRIDES_FILE = "overrides.json"
QUEUE_FILE = "review.csv"
QUEUE_HEADER = ["student", "question", "points", "score", "comment", "reason", "answer", "source", "ticket"]
_PLAIN_PUNCTUATION = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-", "—": "-"})


class Override(BaseModel):
    student: str
    question: str
    score: float = Field(ge=0, allow_inf_nan=False)
    comment: str = ""
    ticket: str
    points: float | None = None  # what the score is out of. Where a file lacks it, results.json has it.

    def fits(self, question: QuestionResult) -> bool:
        return self.ticket == question.ticket and self.points == question.points and self.score <= question.points


class Overrides(BaseModel):
    format: Literal[1] = 1
    overrides: list[Override] = []

    def find(self, student: str, question: str) -> Override | None:
        return next((old for old in self.overrides if old.student == student and old.question == question), None)

    def fitting(self, student: StudentResult, question: QuestionResult) -> Override | None:
        override = self.find(student.id, question.id)
        return override if override and override.fits(question) else None

    def fill_in_points(self, results: Results) -> None:
        points = {question.id: question.points for question in results.questions}
        for override in self.overrides:
            override.points = override.points or points.get(override.question)

    def withdraw(self, student: str, question: str) -> None:
        self.overrides = [old for old in self.overrides if (old.student, old.question) != (student, question)]

    def set(self, student: StudentResult, question: QuestionResult, score: float, comment: str) -> None:
        if not 0 <= score <= question.points:
            raise InputError(f"{student.id}, question {question.id}: give a score from 0 to {question.points:g}.")
        self.withdraw(student.id, question.id)
        tie = {"student": student.id, "question": question.id, "ticket": question.ticket, "points": question.points}
        self.overrides.append(Override.model_validate(tie | {"score": score, "comment": comment}))


def overridden(results: Results, overrides: Overrides) -> Results:
    """The results as they stand once the overrides are applied."""
    unused = {(override.student, override.question): override for override in overrides.overrides}
    students, notices = [], []
    for student in results.students:
        questions = []
        for question in student.questions:
            override = unused.pop((student.id, question.id), None)
            questions.append(_apply(override, question) if override else question)
            if override and not override.fits(question):
                notices.append(f"{student.id}, question {question.id} is back in review. {_misfit(override, question)}")
        students.append(student.model_copy(update={"questions": questions}))
    notices += [f"The override for {student}, question {question} matches no answer." for student, question in unused]
    return results.model_copy(update={"students": students, "notices": results.notices + notices})


def _misfit(override: Override, question: QuestionResult) -> str:
    given = f"A person gave {override.score:g}" + (f" out of {override.points:g}" if override.points else "")
    if override.ticket != question.ticket:
        return f"{given} for another answer."
    return f"{given}, and the question is now out of {question.points:g}."


def _apply(override: Override, question: QuestionResult) -> QuestionResult:
    if not override.fits(question):
        message = "The answer or its points changed after a person scored it."
        comment = f" The comment was: {override.comment}" if override.comment else ""
        detail = f"{_misfit(override, question)} The automatic mark is {question.outcome}.{comment}"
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
        [student.id, q.id, q.points, "", "", _reason(q), q.answer, q.source, q.ticket]
        for position in range(len(results.questions))
        for student in results.students
        if (q := student.questions[position]).outcome is Outcome.REVIEW
    ]
    # Without the byte-order mark, Excel would garble the symbols and save the file in another encoding.
    return "\ufeff" + csv_text([QUEUE_HEADER, *rows])


def _reason(question: QuestionResult) -> str:
    """Our own punctuation is ASCII, which reads the same in whatever encoding the queue is saved."""
    return f"{question.message} {question.detail}".strip().translate(_PLAIN_PUNCTUATION)
