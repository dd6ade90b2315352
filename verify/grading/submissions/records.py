"""What is kept of a student's work once its files have been read."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

Platform = Literal["plain", "canvas", "moodle"]

MAX_ANSWER_LENGTH = 20_000

_EMPTINESS = re.compile(r"\\[][()]|\\boxed\{\s*\}|[\s$`]")


@dataclass(frozen=True)
class Answer:
    """The text given for one question. With a `problem`, a person has to look at it."""

    text: str = ""
    source: str = ""
    problem: str = ""


@dataclass
class Submission:
    id: str
    name: str = ""
    platform: Platform = "plain"
    late: bool = False
    answers: dict[str, Answer] = field(default_factory=dict)
    # Why part of the work went unread. An answer that we did not find may be in that part.
    unread: list[str] = field(default_factory=list)
    # Set when we cannot tell whose work this is, so that no score may be uploaded for it.
    identity_problem: str = ""

    def add(self, question: str, answer: Answer) -> None:
        """Record an answer. Of two that differ, neither is chosen."""
        if len(answer.text) > MAX_ANSWER_LENGTH:
            problem = f"The answer is longer than {MAX_ANSWER_LENGTH:,} characters."
            answer = Answer(answer.text[:200] + "…", answer.source, problem)
        first = self.answers.setdefault(question, answer)
        if first.text.split() != answer.text.split() and not first.problem:
            problem = f"There are two different answers, in {first.source} and in {answer.source}."
            self.answers[question] = Answer(f"{first.text}\n\n{answer.text}", first.source, problem)

    def answer_to(self, question: str) -> Answer:
        return self.answers.get(question) or Answer(problem=" ".join(self.unread[:3]))


@dataclass
class Roll:
    """A class's submissions, and what the instructor should know about the files that held them."""

    submissions: list[Submission] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def spelling(label: str) -> str:
    """One form for the ways in which people write a label: `1a`, `1(a)`, `1 A.`"""
    return re.sub(r"[\s()]", "", unicodedata.normalize("NFKC", label)).casefold().rstrip(".:")


class QuestionIds:
    """Finds the question that a label names. `blanks` holds what the answer template has under each id."""

    def __init__(self, blanks: dict[str, str]) -> None:
        self.ids = list(blanks)
        self._blanks = blanks
        self._by_spelling = {spelling(id): id for id in self.ids}

    def is_blank(self, question: str, text: str) -> bool:
        """Nothing, or only what the template put there."""
        return _EMPTINESS.sub("", text) in ("", _EMPTINESS.sub("", self._blanks[question]))

    def find(self, label: str) -> str | None:
        plain = spelling(label)
        bare = re.sub(r"^(question|problem|exercise|answer|q)[_.-]?", "", plain)
        # A spreadsheet may write the id 3 as 3.0.
        forms = (plain, bare, bare.removesuffix(".0"))
        return next((self._by_spelling[form] for form in forms if form in self._by_spelling), None)
