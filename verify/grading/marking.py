"""Marking one student, and a class. Each answer is marked in a worker with hard limits on its time and memory."""

import re
from dataclasses import dataclass, replace
from functools import partial

from verify.grading.assignment import Assignment
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Question
from verify.grading.questions.formula import FormulaQuestion
from verify.grading.results import QuestionResult, StudentResult, rounded, ticket_of
from verify.grading.setting import Interrupted, Setting, spelled_out
from verify.grading.submissions.records import Answer, Submission
from verify.language.errors import InputError
from verify.notation import to_latex
from verify.operators.arithmetic import ZERO
from verify.runtime import workers
from verify.runtime.parallel import parallel_map

# After this many of one student's answers have been stopped, the rest go to review untried.
MAX_STOPPED = 2
# The share of an answer's time limit that any one verdict on it may take.
_VERDICT_SHARE = 0.3
# A fresh worker first loads its libraries. That must not count against the answer which happens to come next.
LOADING_SECONDS = 10

_NATURAL = re.compile(r"\bnatural log|\b(?:are|is) natural\b|\bnats\b|\\ln\b", re.IGNORECASE)
_UNFINISHED = "The marking of this answer could not be finished."
_KNOWN: dict[tuple[Question, str, Setting], Mark] = {}
_MOST_KEPT = 20_000


@dataclass(frozen=True)
class Marker:
    """An assignment whose keys have been read."""

    assignment: Assignment
    seed: int
    ready: dict[str, Question]
    keys: dict[str, str]  # the LaTeX of the key of each expression and bound

    def setting(self, question: Question) -> Setting:
        return setting_of(self.assignment, question, self.seed)

    def sampled(self, jobs: int | None = 1, scheduler: str | None = None) -> "Marker":
        return replace(self, ready={id: q.sampled(self.seed, jobs, scheduler) for id, q in self.ready.items()})


def setting_of(assignment: Assignment, question: Question, seed: int = 0) -> Setting:
    seconds = assignment.time_limit * _VERDICT_SHARE
    states_base = bool(assignment.log_base or _NATURAL.search(f"{assignment.instructions} {question.prompt}"))
    return Setting(assignment.given + question.given, assignment.log_base, seed, seconds, states_base)


def prepare(assignment: Assignment, seed: int = 0) -> Marker:
    """Read every key. The result can write a handout, but must be `sampled` before it marks."""
    if assignment.keyless:
        raise InputError("This is the students' copy of the assignment, with no key. Give the original.")
    marker = Marker(assignment, seed, {}, {})
    for question in assignment.question:
        setting = marker.setting(question)
        try:
            if isinstance(question, FormulaQuestion):
                question = question.carrying(marker.keys, setting)
                marker.keys[question.id] = to_latex(spelled_out(setting.pair("0", question.answer).reference))
            marker.ready[question.id] = question.prepared(setting)
        except InputError as error:
            separator = " " if error.source is None else "\n"
            raise InputError(f"question {question.id}:{separator}{error}") from error
    return marker


def mark_class(
    marker: Marker, submissions: list[Submission], jobs: int | None, scheduler: str | None
) -> list[StudentResult]:
    each = partial(mark_student, marker)
    return parallel_map(each, submissions, jobs=jobs, scheduler=scheduler, progress="Marking", threads=True)


def mark_student(marker: Marker, submission: Submission) -> StudentResult:
    marks: dict[str, Mark] = {}
    results, stopped = [], 0
    for question in marker.ready.values():
        answer = submission.answer_to(question.id)
        try:
            mark = _unmarked(answer, stopped) or _marked(marker, question, answer.text, marks)
        except workers.WorkerStopped as error:
            stopped += not error.trace
            mark = for_review(_UNFINISHED, f"It was stopped: {error}.")
        marks[question.id] = mark
        results.append(_result(submission, question, answer, mark))
    identity = {name: getattr(submission, name) for name in ("id", "name", "platform", "late", "identity_problem")}
    return StudentResult(**identity, questions=results)


def _unmarked(answer: Answer, stopped: int) -> Mark | None:
    if answer.problem:
        return for_review(answer.problem)
    if not answer.text:
        return Mark(Outcome.MISSING)
    if stopped >= MAX_STOPPED:
        return for_review("Not tried, since other answers of this student ran too long.")
    return None


def _marked(marker: Marker, question: Question, text: str, earlier: dict[str, Mark]) -> Mark:
    setting, seconds = marker.setting(question), marker.assignment.time_limit + LOADING_SECONDS
    mark = _in_worker(question, text, setting, seconds)
    original = marker.assignment[question.id]
    if mark.outcome is Outcome.CORRECT or not mark.reading or not isinstance(original, FormulaQuestion):
        return mark
    # Even a right answer may differ from its key, as a rounded one does.
    own = {id: earlier[id] for id in original.carry.values() if earlier[id].reading not in ("", marker.keys[id])}
    carried = workers.call(_carried, original, text, setting, marker.keys, own, seconds=seconds) if own else earned(0)
    if carried.credit > mark.credit or carried.outcome is Outcome.REVIEW:
        return replace(carried, reading=mark.reading)
    if any(earlier[id].outcome is Outcome.REVIEW for id in original.carry.values()):
        return replace(mark, outcome=Outcome.REVIEW, credit=0, message="This may follow from an answer in review.")
    return mark


def _in_worker(question: Question, text: str, setting: Setting, seconds: float) -> Mark:
    """Students who give the same text share a mark, unless the clock had a part in it."""
    mark = _KNOWN.get((question, text, setting)) or workers.call(mark_answer, question, text, setting, seconds=seconds)
    if not mark.interrupted and len(_KNOWN) < _MOST_KEPT:
        _KNOWN[question, text, setting] = mark
    return mark


def mark_answer(question: Question, text: str, setting: Setting) -> Mark:
    try:
        mark = question.mark(text, setting)
    except InputError as error:  # The key took part in this reading, so the cause is not for the student.
        mark = for_review("The answer could not be set beside the key.", error.cause)
    except Interrupted as error:
        mark = replace(for_review(_UNFINISHED, f"It was stopped: {error}."), interrupted=True)
    try:
        return mark if mark.reading else replace(mark, reading=question.read(text, setting))
    except InputError as error:
        return for_review(unreadable(error))


def unreadable(error: InputError) -> str:
    place = (error.source or "")[error.position or 0 :][:30].strip()
    return f"Could not read this{f' at “{place}”' if place else ''}: {error.cause}"


def _carried(
    question: FormulaQuestion, text: str, setting: Setting, keys: dict[str, str], own: dict[str, Mark]
) -> Mark:
    """The mark against a key that is rebuilt from the student's own earlier answers."""
    readings = {id: source.reading for id, source in own.items()}
    try:
        mark = mark_answer(question.carrying(keys | readings, setting), text, setting)
        pairs = [setting.pair(reading, keys[id]) for id, reading in readings.items()]
    except InputError:  # The earlier answer is of the wrong kind, so nothing can follow from it.
        return earned(0)
    if not mark.credit:
        return mark
    follows = f"This follows from your answer to {' and '.join(own)}"
    # An earlier answer of 0, or one that has lost a symbol, could make every later part trivial.
    if any(pair.reference.free - pair.answers[-1].free or pair.answers[-1] == ZERO for pair in pairs):
        return for_review(f"{follows}, which may have made it easier.")
    erred = any(source.outcome is not Outcome.CORRECT or source.carried for source in own.values())
    credit = mark.credit * (question.carry_credit if erred else 1)
    return replace(earned(credit, f"{follows}. {mark.message}".strip()), carried=erred)


def _result(submission: Submission, question: Question, answer: Answer, mark: Mark) -> QuestionResult:
    return QuestionResult(
        id=question.id,
        outcome=mark.outcome,
        score=rounded(mark.credit * question.points),
        points=question.points,
        answer=answer.text,
        source=answer.source,
        reading=mark.reading,
        message=mark.message,
        detail=mark.detail,
        ticket=ticket_of(submission.id, question.id, answer),
    )
