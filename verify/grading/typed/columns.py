"""The rows and columns of a gradebook, ours or a person's, and what ours hold."""

import re
from collections.abc import Collection, Iterator

from verify.grading import moodle
from verify.grading.gradebooks import GRADEBOOKS
from verify.grading.marks import Outcome
from verify.grading.results import Results
from verify.grading.sheets import Cell, Sheet, title_of
from verify.grading.submissions.records import QuestionIds
from verify.grading.submissions.tables import loose_id
from verify.grading.typed.cells import Entry, garbled, spelled

ID_TITLES = ("student", "student id", "Identifier", "username", "id", "name")
_CANVAS_IDS = ("ID", "SIS Login ID", "Student")
DESCRIBES = re.compile(
    r"identifier|id|sis\w+id|student|studentid|username|name|fullname|emailaddress|idnumber|section|group|status"
    r"|lastmodified\w+|onlinetext|gradecanbechanged|\w*date"
)


def scores_shown(results: Results) -> set[Entry]:
    return {
        (student.id, question.id, spelled(question.score))
        for student in results.students
        for question in student.questions
        if question.outcome is not Outcome.REVIEW
    }


def row_id(sheet: Sheet, row: list[Cell]) -> str:
    titles = ID_TITLES if sheet.column("SIS Login ID") is None else _CANVAS_IDS
    ids = (str(row[column]).strip() for title in titles if (column := sheet.column(title)) is not None)
    return next(filter(None, ids), "")


def question_columns(sheet: Sheet, results: Results) -> dict[int, int]:
    """For a column, the position of its question. They are taken in order, since a spreadsheet saves 1.10 as 1.1."""
    columns: dict[int, int] = {}
    if sheet.column("SIS Login ID", "Last modified (grade)", f"{results.title} (feedback)") is not None:
        return columns  # An import has only totals, whatever the assignment is called.
    ids = QuestionIds({question.id: "" for question in results.questions})
    for spelling in (str.strip, garbled, ids.find):
        for position, question in enumerate(results.questions):
            alike = [at for at, title in enumerate(sheet.header) if spelling(title) == spelling(question.id)]
            free = [column for column in alike if column not in columns]
            if free and position not in columns.values():
                columns[free[0]] = position
    return columns


def entries_of(sheet: Sheet, row: list[Cell], results: Results, skip: Collection[int]) -> Iterator[tuple[int, Entry]]:
    """The cells of a gradebook's row, but for those that only describe the student."""
    who = loose_id(row_id(sheet, row))
    for column, cell in enumerate(row):
        title = title_of(sheet.header[column]) if column < len(sheet.header) else ""
        if column not in skip and (title == title_of(results.title) or not DESCRIBES.fullmatch(title)):
            if "feedback" in title:  # A spreadsheet may have saved it in another encoding.
                cell = re.sub(r"[^ -~]|\?", "", moodle.with_summary(str(cell), "", results))
            yield column, (who, title, spelled(cell))


def written_entries(results: Results) -> set[Entry]:
    """What our gradebooks hold for these results, and what Moodle's worksheet held before it was filled in."""
    tables = [table(results) for table in GRADEBOOKS.values()]
    if results.worksheet:
        tables.append([list(row) for row in (results.worksheet.header, *results.worksheet.rows)])
    # Version 0.1 gave each folder's grade to the participant with that number, with a worksheet or without.
    tables.append([["Identifier", "Grade", "Maximum Grade"]])
    tables[-1] += [
        [f"Participant {student.id}", min(student.score, results.total), results.total]
        for student in results.students
        if student.platform == "moodle"
    ]
    written = set()
    for header, *rows in tables:
        sheet = Sheet("", list(map(str, header)), [])
        questions = question_columns(sheet, results)
        written |= {entry for row in rows for _, entry in entries_of(sheet, row, results, skip=questions)}
    return written
