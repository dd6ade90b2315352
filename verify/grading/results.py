"""The record of one grading run. Every gradebook and page is made from it."""

import hashlib
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError, computed_field, model_validator

from verify.grading.marks import Outcome
from verify.grading.submissions.records import Answer, Platform
from verify.language.errors import InputError


def rounded(score: float) -> float:
    return round(float(score), 2)


class QuestionResult(BaseModel):
    id: str
    outcome: Outcome
    score: float
    points: float
    answer: str = ""
    source: str = ""
    reading: str = ""
    message: str = ""
    detail: str = ""
    overridden: bool = False
    # Names this student's answer to this question, and changes when the answer does.
    ticket: str = ""


class StudentResult(BaseModel):
    id: str
    name: str = ""
    platform: Platform = "plain"
    late: bool = False
    identity_problem: str = ""
    questions: list[QuestionResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        """The points awarded so far."""
        return rounded(sum(question.score for question in self.questions))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def pending(self) -> float:
        """The points that wait for a person's review."""
        return rounded(sum(question.points for question in self.questions if question.outcome is Outcome.REVIEW))

    @property
    def is_final(self) -> bool:
        return not (self.pending or self.identity_problem)


class WrongGroup(BaseModel):
    """Students whose answers are equal to one another, and not right."""

    reading: str
    score: float = 0.0
    message: str = ""
    diagnosis: str
    students: list[str]


class QuestionSummary(BaseModel):
    id: str
    points: float
    extra_credit: bool = False
    prompt: str = ""
    key: str = ""
    wrong_groups: list[WrongGroup] = []


class Worksheet(BaseModel):
    """Moodle's offline grading worksheet, as the instructor downloaded it."""

    header: list[str]
    rows: list[list[str]]


class Results(BaseModel):
    format: Literal[1] = 1
    title: str
    total: float
    reveal_key: bool = False
    notices: list[str] = []
    questions: list[QuestionSummary]
    students: list[StudentResult]
    worksheet: Worksheet | None = None

    @model_validator(mode="after")
    def _is_a_full_table(self) -> Self:
        ids = [question.id for question in self.questions]
        for student in self.students:
            if [question.id for question in student.questions] != ids:
                raise ValueError(f"{student.id} does not have one mark for each question")
        return self


def ticket_of(student: str, question: str, answer: Answer) -> str:
    parts = student, question, " ".join(answer.text.split()), answer.problem
    # The letter stops a spreadsheet from reading the digits as a number.
    return "t" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


Stored = TypeVar("Stored", bound=BaseModel)


def load(model: type[Stored], path: Path) -> Stored:
    """Read one of the JSON files that we write."""
    try:
        return model.model_validate_json(path.read_bytes().decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            raise InputError(f"{path} was written by a newer version of verify. Upgrade to read it.") from error
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"{path} cannot be read: {place}: {first['msg']}. Mend it or move it away.") from error
