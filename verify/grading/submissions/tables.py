"""A class's answers as one table: a `student` column, then a column per question."""

import datetime
import re
from pathlib import Path

from verify.grading.sheets import Cell, Sheet, read_sheet
from verify.grading.submissions.records import Answer, QuestionIds, Roll, Submission
from verify.language.errors import InputError

_STUDENT_COLUMNS = ("student", "studentid", "students", "id")
_SUMMARY = re.compile(r"totals?|sum|mean|average|points possible", re.IGNORECASE)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet makes of a typed 1/2.
_DATE = re.compile(rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d?|\d\d?[/.]\d\d?[/.]20\d\d|20\d\d-\d\d-\d\d", re.IGNORECASE)


def read_table(path: Path, questions: QuestionIds) -> Roll:
    sheet = read_sheet(path, _STUDENT_COLUMNS)
    student_column, name_column = sheet.column(*_STUDENT_COLUMNS), sheet.column("name", "full name", "student name")
    roll = Roll()
    columns = _question_columns(sheet, questions, {student_column, name_column}, roll.notices)
    absent = [id for id in questions.ids if id not in columns.values()]
    for number, cells in sheet.rows:
        if [str(cell).strip() for cell in cells] == sheet.header:
            roll.notices.append(f"{path.name}, row {number} repeats the header and was skipped.")
            continue
        name = "" if name_column is None else str(cells[name_column]).strip()
        submission = Submission(str(cells[student_column or 0]).strip(), name)
        if not submission.id:
            submission.id, submission.identity_problem = f"row {number}", f"Row {number} names no student."
        elif _SUMMARY.fullmatch(submission.id):
            submission.identity_problem = f"Row {number} looks like a summary, not a student."
        shifted = _shift(sheet, number, cells)
        for column, question in columns.items():
            answer = _answer(cells[column], f"row {number}, column {column + 1}")
            if shifted or not questions.is_blank(question, answer.text):
                submission.add(question, Answer(answer.text, answer.source, shifted or answer.problem))
        submission.answers |= {id: Answer(problem="The table has no column for this question.") for id in absent}
        roll.submissions.append(submission)
    if absent:
        roll.notices.append(f"{path.name} has no column for {', '.join(absent)}.")
    return roll


def _question_columns(
    sheet: Sheet, questions: QuestionIds, taken: set[int | None], notices: list[str]
) -> dict[int, str]:
    columns: dict[int, str] = {}
    for column, title in enumerate(sheet.header):
        if column in taken:
            continue
        if question := questions.find(title):
            if question in columns.values():
                notices.append(f"{sheet.name} has two columns for question {question}.")
            columns[column] = question
        elif title:
            notices.append(f"{sheet.name}: the column {title!r} is not a question of this assignment.")
    if not columns:
        raise InputError(f"{sheet.name}: no column is named after a question. Use {', '.join(questions.ids)}.")
    return columns


def _shift(sheet: Sheet, number: int, cells: list[Cell]) -> str:
    """An unquoted comma in an answer pushes the rest of its row to the right, past the last titled column."""
    width = max(column for column, title in enumerate(sheet.header) if title) + 1
    if not any(str(cell).strip() for cell in cells[width:]):
        return ""
    return f"Row {number} has more cells than the header. Put quotes round an answer that holds a separator."


def _answer(cell: Cell, source: str) -> Answer:
    text = str(cell).strip()
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta) or _DATE.fullmatch(text):
        return Answer(text, source, "The spreadsheet turned this answer into a date. Format the column as text.")
    if text.startswith("#") or re.match(r"=.*\b[A-Z]{1,2}\$?\d+\b", text):
        return Answer(text, source, "The spreadsheet took this answer for a formula. Format the column as text.")
    # A leading apostrophe is a spreadsheet's mark for text.
    return Answer(text.removeprefix("'"), source)
