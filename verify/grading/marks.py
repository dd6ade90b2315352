"""What one answer earned."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    WRONG = "wrong"
    MISSING = "missing"
    REVIEW = "review"

    @classmethod
    def of(cls, credit: float) -> "Outcome":
        return cls.CORRECT if credit >= 1 else cls.PARTIAL if credit > 0 else cls.WRONG


UNDECIDED = "It could not be decided whether this is right."


@dataclass(frozen=True)
class Mark:
    """`message` is for the student and never holds the key. `detail` is for staff, and may."""

    outcome: Outcome
    credit: float = 0.0
    message: str = ""
    detail: str = ""
    reading: str = ""
    carried: bool = False  # earned by following on from the student's own earlier error
    differs: bool = False  # wrong because its value is not the key's, and not for its form or as a known mistake
    interrupted: bool = False  # in review because the clock cut a verdict short, so another try may decide it


def earned(credit: float, message: str = "", detail: str = "") -> Mark:
    return Mark(Outcome.of(credit), credit, message, detail)


def for_review(message: str, detail: str = "") -> Mark:
    return Mark(Outcome.REVIEW, 0.0, message, detail)
