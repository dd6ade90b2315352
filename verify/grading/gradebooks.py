"""Gradebook CSVs: a plain one, and the forms that Canvas and Moodle import.

A student with an answer still in review has a blank score in the imports, never a low one.
"""

import re
from pathlib import Path

from verify.grading.marks import Outcome
from verify.grading.results import Results, StudentResult, Worksheet
from verify.grading.sheets import Cell, Sheet, csv_text, read_sheet
from verify.language.errors import InputError

_MOODLE_REQUIRED = ("Identifier", "Grade", "Last modified (grade)")


def plain(results: Results) -> str:
    ids = [question.id for question in results.questions]
    rows = [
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
    return csv_text([["student", "name", *ids, "score", "pending", "out_of", "late"], *rows])


def canvas(results: Results) -> str:
    """Canvas finds a row's student by its own user id, or else by the login id."""
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", results.title],
        ["    Points Possible", "", "", "", "", results.total],
    ]
    for student in results.students:
        user_id, login = (student.id, "") if student.platform == "canvas" else ("", student.id)
        rows.append([student.name or student.id, user_id, "", login, "", _final(student)])
    return csv_text(rows)


def moodle(results: Results) -> str:
    """The offline grading worksheet for a Moodle download; otherwise a file for Moodle's gradebook import."""
    if results.worksheet:
        return _filled(results.worksheet, results)
    if any(student.platform == "moodle" for student in results.students):
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)", "Feedback comments"]
        rows = [
            [f"Participant {student.id}", student.name, "", str(results.total), "-", ""]
            for student in results.students
            if student.platform == "moodle"
        ]
        return _filled(Worksheet(header=header, rows=rows), results)
    grades = [[student.id, _final(student), _summary(student)] for student in results.students]
    return csv_text([["username", results.title, f"{results.title} (feedback)"], *grades])


def read_worksheet(path: Path, total: float) -> Worksheet:
    sheet = read_sheet(path, _MOODLE_REQUIRED[:1])
    if absent := [title for title in _MOODLE_REQUIRED if sheet.column(title) is None]:
        raise InputError(f"{path.name} has no {absent[0]!r} column. Download the worksheet with Moodle in English.")
    if (column := sheet.column("Maximum Grade")) is not None:
        for _, cells in sheet.rows:
            maximum = str(cells[column]).strip().replace(",", ".")
            if re.fullmatch(r"\d+(\.\d+)?", maximum) and float(maximum) != total:
                raise InputError(
                    f"{path.name}: Moodle's maximum grade is {maximum}, but the assignment is out of {total:g}. "
                    "Change one of them."
                )
    return Worksheet(header=sheet.header, rows=[[str(cell) for cell in cells] for _, cells in sheet.rows])


def worksheet_notices(worksheet: Worksheet, results: Results) -> list[str]:
    listed = {student.id for student in _row_owners(worksheet, results) if student}
    return [
        f"{student.id} has no row in the Moodle worksheet." for student in results.students if student.id not in listed
    ]


def _row_owners(worksheet: Worksheet, results: Results) -> list[StudentResult | None]:
    """A participant id belongs to one assignment's download, so other ids are matched by email or ID number."""
    sheet = Sheet("", worksheet.header, [])
    participants = {student.id: student for student in results.students if student.platform == "moodle"}
    others = {student.id.casefold(): student for student in results.students if student.platform != "moodle"}
    columns = [column for title in ("Email address", "ID number") if (column := sheet.column(title)) is not None]
    return [
        participants.get(re.sub(r"\D", "", row[sheet.column("Identifier") or 0]))
        or next((others[key] for column in columns if (key := row[column].strip().casefold()) in others), None)
        for row in worksheet.rows
    ]


def _filled(worksheet: Worksheet, results: Results) -> str:
    sheet = Sheet("", worksheet.header, [])
    rows: list[list[Cell]] = [list(row) for row in worksheet.rows]
    for row, student in zip(rows, _row_owners(worksheet, results), strict=True):
        if student and student.is_final:
            # Moodle silently skips a grade above the maximum, which extra credit could give.
            row[sheet.column("Grade") or 0] = min(student.score, results.total)
            if (comments := sheet.column("Feedback comments")) is not None and not row[comments]:
                row[comments] = _summary(student)
    return csv_text([worksheet.header, *rows])


def _final(student: StudentResult) -> Cell:
    return student.score if student.is_final else ""


def _summary(student: StudentResult) -> str:
    return "; ".join(
        f"{q.id}: in review" if q.outcome is Outcome.REVIEW else f"{q.id}: {q.score:g}/{q.points:g}"
        for q in student.questions
    )
