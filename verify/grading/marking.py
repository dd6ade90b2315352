"""Marking one student, and a class. Each answer is marked in a worker with hard limits on its time and memory."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from verify.grading.assignment import Assignment
from verify.grading.marks import Mark, Outcome, earned, for_review
from verify.grading.questions.base import Question
from verify.grading.questions.formula import FormulaQuestion
from verify.grading.results import QuestionResult, StudentResult, rounded, ticket
from verify.grading.setting import Setting, spelled_out
from verify.grading.submissions.records import Answer, Submission
from verify.language.errors import InputError, ShapeError
from verify.notation import to_latex
from verify.operators.arithmetic import ZERO
from verify.runtime import workers
from verify.runtime.parallel import parallel_map

# After this many of one student's answers have been stopped, the rest go to review untried.
MAX_STOPPED = 2
# The share of an answer's time limit that any one verdict on it may take.
_VERDICT_SHARE = 0.2


@dataclass(frozen=True)
class Marker:
    """An assignment whose keys have been read, with everything drawn that its simulations need."""

    assignment: Assignment
    seed: int
    ready: dict[str, Question]
    keys: dict[str, str]  # the LaTeX of the key of each expression and bound

    def setting(self, question: Question) -> Setting:
        return setting_of(self.assignment, question, self.seed)


def setting_of(assignment: Assignment, question: Question, seed: int = 0) -> Setting:
    seconds = assignment.time_limit * _VERDICT_SHARE
    return Setting(assignment.given + question.given, assignment.log_base, seed, seconds)


def prepare(assignment: Assignment, seed: int = 0) -> Marker:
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
            raise InputError(f"question {question.id}:\n{error}") from error
    return marker


def mark_class(
    marker: Marker, submissions: list[Submission], jobs: int | None, scheduler: str | None
) -> list[StudentResult]:
    return parallel_map(partial(mark_student, marker), submissions, jobs=jobs, scheduler=scheduler, progress="Marking")


def mark_student(marker: Marker, submission: Submission) -> StudentResult:
    marks: dict[str, Mark] = {}
    results, stopped = [], 0
    for question in marker.ready.values():
        answer = submission.answer_to(question.id)
        try:
            mark = _unmarked(question, answer, stopped) or _marked(marker, question, answer.text, marks)
        except workers.WorkerStopped:
            stopped += 1
            mark = for_review(f"Marking this took over {marker.assignment.time_limit:g} s or too much memory.")
        except RuntimeError as error:
            mark = for_review("The marker failed on this answer.", str(error).strip().splitlines()[-1])
        marks[question.id] = mark
        results.append(_result(submission, question, answer, mark))
    identity = {name: getattr(submission, name) for name in ("id", "name", "platform", "late", "identity_problem")}
    return StudentResult(**identity, questions=results)


def _unmarked(question: Question, answer: Answer, stopped: int) -> Mark | None:
    if answer.problem:
        return for_review(answer.problem)
    if is_blank(answer.text, question):
        return Mark(Outcome.MISSING)
    return (
        for_review("Not tried, since other answers of this student ran too long.") if stopped >= MAX_STOPPED else None
    )


def is_blank(text: str, question: Question) -> bool:
    """Nothing, or only what the template put there."""
    return re.sub(r"\\[][()]|[\s$`]", "", text) in ("", question.blank().replace(" ", ""))


def _marked(marker: Marker, question: Question, text: str, earlier: dict[str, Mark]) -> Mark:
    setting, seconds = marker.setting(question), marker.assignment.time_limit
    mark = workers.call(mark_answer, question, text, setting, seconds=seconds)
    original = marker.assignment[question.id]
    if mark.outcome is Outcome.CORRECT or not mark.reading or not isinstance(original, FormulaQuestion):
        return mark
    own = {id: earlier[id] for id in original.carry.values() if _departs_from_key(earlier[id])}
    if any(source.outcome is Outcome.REVIEW and not source.reading for source in own.values()):
        return replace(mark, outcome=Outcome.REVIEW, credit=0, message="This may follow from an answer in review.")
    if not own:
        return mark
    values = {id: source.reading for id, source in own.items()}
    carried = workers.call(_carried, original, text, setting, marker.keys, values, seconds=seconds)
    return carried if carried.credit > mark.credit or carried.outcome is Outcome.REVIEW else mark


def _departs_from_key(mark: Mark) -> bool:
    return mark.outcome is not Outcome.MISSING and (mark.outcome is not Outcome.CORRECT or mark.carried)


@lru_cache(maxsize=20_000)
def mark_answer(question: Question, text: str, setting: Setting) -> Mark:
    try:
        reading = question.read(text, setting)
    except ShapeError as error:
        return earned(0, f"The answer has no value: {error.cause}")
    except InputError as error:
        return for_review(unreadable(error))
    try:
        mark = question.mark(text, setting)
    except InputError as error:  # The key took part in this reading, so the cause is not for the student.
        mark = for_review("The answer could not be set beside the key.", error.cause)
    return mark if mark.reading else replace(mark, reading=reading)


def unreadable(error: InputError) -> str:
    place = (error.source or "")[error.position or 0 :][:30].strip()
    return f"Could not read this{f' at “{place}”' if place else ''}: {error.cause}"


def _carried(question: FormulaQuestion, text: str, setting: Setting, keys: dict[str, str], own: dict[str, str]) -> Mark:
    """The mark against a key that is rebuilt from the student's own earlier answers."""
    try:
        mark = mark_answer(question.carrying(keys | own, setting), text, setting)
        pairs = [setting.pair(value, keys[id]) for id, value in own.items()]
    except InputError:  # The earlier answer is of the wrong kind, so nothing can follow from it.
        return earned(0)
    sources = " and ".join(own)
    if not mark.credit:
        return mark if mark.outcome is Outcome.REVIEW else earned(0)
    # An earlier answer of 0 would make every later part trivial.
    if any(pair.reference.free - pair.answers[-1].free or pair.answers[-1] == ZERO for pair in pairs):
        message = f"This follows from your answer to {sources}, which may have made it easier."
        return replace(for_review(message), reading=mark.reading)
    followed = earned(
        mark.credit * question.carry_credit, f"This follows from your answer to {sources}. {mark.message}"
    )
    return replace(followed, message=followed.message.strip(), reading=mark.reading, carried=True)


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
        ticket=ticket(submission.id, question.id, " ".join(answer.text.split()), answer.problem),
    )
