"""Adding a run's submissions to the class that the results folder holds already.

The others are marked again from their stored answers, so that one key and one set of points hold for everyone.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from verify.grading.overrides import Override, Overrides
from verify.grading.results import QuestionResult, Results, StudentResult, ticket_of
from verify.grading.submissions.records import Answer, Submission
from verify.grading.submissions.tables import SUMMARY, loose_id, with_decimal_points


@dataclass(frozen=True)
class Joined:
    submissions: list[Submission]
    kept: list[str]  # the earlier students who are not among the new submissions
    added: list[str]  # to a class that there was before
    dropped: list[str]
    changed: list[str]  # those whose answers are not as before
    successors: dict[str, Submission]  # by the id that the student had before


def joined(earlier: Results, submissions: list[Submission], questions: list[str], *, replace: bool) -> Joined:
    new = {submission.id: submission for submission in submissions}
    known = {student.id for student in earlier.students}
    successors = {
        student.id: successor
        for student in earlier.students
        if (successor := new.get(student.id) or _under_another_id(student, submissions, known))
    }
    absent = [student for student in earlier.students if student.id not in successors]
    # When the whole class is graded again, a row with no name or a second copy that has gone was taken out on purpose.
    is_whole_class = bool(successors) and all(student.identity_problem for student in absent)
    kept = {s.id: _stored(s, questions) for s in absent if not (replace or is_whole_class or _is_summary(s))}
    dropped = [student.id for student in absent if student.id not in kept]
    staying = {successor.id for successor in successors.values()}
    added = [id for id in new if id not in staying] if known else []
    if kept:
        in_place = (kept.get(student.id) or successors.get(student.id) for student in earlier.students)
        submissions = list(({s.id: s for s in in_place if s} | new).values())
    changed = [
        successor.id
        for student in earlier.students
        if (successor := successors.get(student.id))
        and not all(
            _is_same(_stored_answer(student, q), successor.answer_to(q.id))
            for q in student.questions
            if q.id in questions
        )
    ]
    return Joined(submissions, list(kept), added, dropped, changed, successors)


def has_no_names(earlier: Results, submissions: list[Submission], questions: list[str]) -> bool:
    """Whether these are one student's files, such as answers.tex and 1c.csv, each taken for a student of that name."""
    sources = (question.source for student in earlier.students for question in student.questions)
    usual = {"answers", "main", *(PurePosixPath(source).stem for source in sources)}
    usual -= {student.id for student in earlier.students}
    answering = {s.id for s in submissions if s.answers and s.id not in questions}
    is_download = any(submission.platform != "plain" for submission in submissions)
    return bool(earlier.students and answering) and answering <= usual and not is_download


def carry_over(overrides: Overrides, earlier: Results, successors: dict[str, Submission]) -> list[str]:
    """Keep each person's score with its answer, where only the id or our way of reading it has changed."""
    notices = []
    for override, student, question in _scored(overrides, earlier):
        if (successor := successors.get(student.id)) is None:
            continue
        answer = successor.answer_to(question.id)
        ticket = ticket_of(successor.id, question.id, answer)
        is_same = _is_same(_stored_answer(student, question), answer)
        other = overrides.find(successor.id, question.id) if successor.id != student.id else None
        if other and (other.ticket == ticket or not is_same):
            continue
        if other:
            notices.append(f"{successor.id}, question {question.id}: the answer that had {other.score:g} is gone.")
            overrides.withdraw(successor.id, question.id)
        override.student = successor.id
        if is_same:
            override.ticket = ticket
    return notices


def keeps_scored_answers(overrides: Overrides, earlier: Results, successors: dict[str, Submission]) -> bool:
    """Whether every answer that a person scored is among the new submissions."""
    return all(
        student.id in successors and _is_same(_stored_answer(student, q), successors[student.id].answer_to(q.id))
        for _, student, q in _scored(overrides, earlier)
    )


def _scored(overrides: Overrides, results: Results) -> list[tuple[Override, StudentResult, QuestionResult]]:
    by_ticket = {q.ticket: (student, q) for student in results.students for q in student.questions}
    return [(override, *by_ticket[override.ticket]) for override in overrides.overrides if override.ticket in by_ticket]


def _under_another_id(student: StudentResult, submissions: list[Submission], known: set[str]) -> Submission | None:
    """The same work, once a duplicate or a missing id is mended, or an id that was misread is read rightly."""
    if student.identity_problem:
        first_id = re.sub(r" \((?:duplicate )?\d+\)$", "", student.id).casefold()
        found = [s for s in submissions if s.id.casefold() == first_id]
        found = found or [s for s in submissions if s.id not in known and _has_answers_of(s, student)]
    else:
        found = [s for s in submissions if s.id not in known and _was_called(s, student)]
    return found[0] if len(found) == 1 else None


def _was_called(submission: Submission, student: StudentResult) -> bool:
    if student.platform == submission.platform == "canvas":
        # A group's work may come under another member's id, or the number in its name was taken for the id.
        is_group = re.search(r"_\d+$", submission.name)
        return bool(is_group) and submission.name in (student.name, f"{student.name}_{student.id}")
    if student.platform == "plain" != submission.platform:  # the whole name of the file was
        return student.id.startswith(f"{submission.name}_") and f"_{submission.id}_" in f"_{student.id}"
    return student.platform == submission.platform and loose_id(student.id) == loose_id(submission.id)


def _has_answers_of(submission: Submission, student: StudentResult) -> bool:
    answered = [question for question in student.questions if question.answer]
    return bool(answered) and all(submission.answer_to(q.id).text == q.answer for q in answered)


def _is_summary(student: StudentResult) -> bool:
    return bool(student.identity_problem and SUMMARY.fullmatch(student.id))


def _is_same(old: Answer, new: Answer) -> bool:
    if not old.text:
        return (new.text, new.problem) == ("", old.problem)
    spellings = (old.text, with_decimal_points(old.text), re.sub(r"^(-?\d+)\.0$", r"\1", old.text))
    return new.text in spellings


def _stored(student: StudentResult, questions: list[str]) -> Submission:
    unread = Answer(problem="This question was added after the work was read. Grade the student's files again.")
    answers = dict.fromkeys(questions, unread) | {q.id: _stored_answer(student, q) for q in student.questions}
    return Submission(
        student.id, student.name, student.platform, student.late, answers, identity_problem=student.identity_problem
    )


def _stored_answer(student: StudentResult, question: QuestionResult) -> Answer:
    """The ticket tells whether the message was a problem with the files, and not a mark."""
    answer = Answer(question.answer, question.source)
    if ticket_of(student.id, question.id, answer) == question.ticket:
        return answer
    return Answer(question.answer, question.source, question.message)
