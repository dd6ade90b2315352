"""Gradebooks: a plain one, and the forms that Canvas and Moodle import.

Their gradebook imports take a blank cell as an order to remove the grade. So a student whose score is not final has no
row in them.
"""

from verify.grading import moodle
from verify.grading.marks import Outcome
from verify.grading.results import Results
from verify.grading.sheets import Cell

Table = list[list[Cell]]


def plain_header(results: Results) -> list[str]:
    return ["student", "name", *(question.id for question in results.questions), "score", "pending", "out_of", "late"]


def _plain(results: Results) -> Table:
    rows: Table = [
        [
            student.id,
            student.name,
            *("review" if q.outcome is Outcome.REVIEW else q.score for q in student.questions),
            student.score,
            student.pending,
            results.total,
            "late" if student.late else "",
        ]
        for student in results.students
    ]
    return [[*plain_header(results)], *rows]


def _for_canvas(results: Results) -> Table:
    """Canvas finds a row's student by its own user id, or else by the login id.

    A group's work comes under the id of one member, and Canvas gives that member's grade to the whole group.
    """
    rows: Table = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", results.title],
        ["    Points Possible", "", "", "", "", results.total],
    ]
    for student in results.students:
        if student.is_final:
            user_id, login = (student.id, "") if student.platform == "canvas" else ("", student.id)
            rows.append([student.name or student.id, user_id, "", login, "", student.score])
    return rows


def _for_moodle(results: Results) -> Table:
    """The offline grading worksheet, which a Moodle download needs; otherwise a file for Moodle's gradebook import."""
    if results.worksheet:
        return moodle.filled(results.worksheet, results)
    if moodle.needs_worksheet(results):
        return [[line] for line in moodle.NEEDS_WORKSHEET.splitlines()]
    grades: Table = [[s.id, s.score, moodle.summary(s)] for s in results.students if s.is_final]
    return [["username", results.title, f"{results.title} (feedback)"], *grades]


PLAIN_FILE = "gradebook.csv"
GRADEBOOKS = {PLAIN_FILE: _plain, "gradebook-canvas.csv": _for_canvas, "gradebook-moodle.csv": _for_moodle}
