"""A class's answers as one table: a `student` column, then a column per question."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from verify.grading.sheets import Cell, Sheet, read_sheet
from verify.grading.submissions.records import MAX_ANSWER_LENGTH, Answer, QuestionIds, Roll, Submission
from verify.language.errors import InputError

_STUDENT_COLUMNS = ("student", "studentid", "students", "id")
SUMMARY = re.compile(
    r"(?:(?:grand|class|overall) )?(?:(?:sub)?totals?|sum|mean|average|avg|median|count|std|stdev|standard deviation"
    r"|minimum|maximum|points possible|summe|gesamt|mittelwert|durchschnitt|somme|moyenne|promedio|totale|totaal)"
    r"(?: (?:score|points|marks)| ?\(.*\))?\W*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-+\d.,% ]*|=[A-Z.]+\(.*\)|#.*")
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])(\d+),(?!000\b)(\d+)(?![\d.,])")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet makes of a typed 1/2.
_DATE = re.compile(rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d?|\d\d?[/.]\d\d?[/.]20\d\d|20\d\d-\d\d-\d\d", re.IGNORECASE)


def read_table(path: Path, questions: QuestionIds) -> Roll:
    sheet = read_sheet(path, _STUDENT_COLUMNS)
    student_column, name_column = sheet.column(*_STUDENT_COLUMNS), sheet.column("name", "full name", "student name")
    roll = Roll()
    columns = _question_columns(sheet, questions, {student_column, name_column}, roll.notices)
    absent = [id for id in questions.ids if id not in columns.values()]
    with_points = any(re.fullmatch(r"-?\d+\.\d+", str(cell).strip()) for _, cells in sheet.rows for cell in cells)
    for number, cells in sheet.rows:
        if [str(cell).strip() for cell in cells] == sheet.header:
            roll.notices.append(f"{path.name}, row {number} repeats the header and was skipped.")
            continue
        name = "" if name_column is None else str(cells[name_column]).strip()
        submission = Submission(_student_id(cells[student_column or 0]), name)
        is_summary = SUMMARY.fullmatch(submission.id or name or str(cells[0]).strip())
        if is_summary and all(_FIGURE.fullmatch(text) or SUMMARY.fullmatch(text) for text in _texts(cells, columns)):
            roll.notices.append(f"{path.name}, row {number} is a summary, not a student, and was skipped.")
            continue
        if not submission.id:
            submission.id, submission.identity_problem = f"row {number}", f"Row {number} names no student."
        elif is_summary:
            submission.identity_problem = f"Row {number} looks like a summary, not a student."
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", submission.id, re.IGNORECASE):
            submission.identity_problem = f"The spreadsheet rounded the id in row {number}. Format the column as text."
        shifted = _shift(sheet, number, cells)
        for column, question in columns.items():
            answer = _answer(cells[column], f"row {number}, column {column + 1}")
            # A spreadsheet separates by semicolons where the comma is the decimal mark. Beside 0.5, though, 1,234 may
            # count thousands.
            if sheet.separator == ";" and not (with_points and re.search(r"[1-9]\d*,\d{3}\b", answer.text)):
                answer = replace(answer, text=with_decimal_points(answer.text))
            if shifted or not questions.is_blank(question, answer.text):
                submission.add(question, Answer(answer.text, answer.source, shifted or answer.problem))
        submission.answers |= {id: Answer(problem="The table has no column for this question.") for id in absent}
        roll.submissions.append(submission)
    if absent:
        roll.notices.append(f"{path.name} has no column for {', '.join(absent)}.")
    return roll


def _student_id(cell: Cell) -> str:
    """Without a spreadsheet's mark for text, or the decimals that a column of numbers may have been given."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", str(cell).strip().removeprefix("'"))


def loose_id(id: str) -> str:
    """What is left of an id after a spreadsheet has saved it, which turns 007 into 7."""
    return re.sub(r"^0+(?=\d+$)", "", " ".join(_student_id(id).split())).casefold()


def with_decimal_points(text: str) -> str:
    """0,5 becomes 0.5, except within brackets, where the comma may separate two numbers, as in [0,1]."""

    def pointed(match: re.Match[str]) -> str:
        before = text[: match.start()]
        enclosed = sum(map(before.count, "([{")) != sum(map(before.count, ")]}"))
        return match[0] if enclosed else f"{match[1]}.{match[2]}"

    return _DECIMAL_COMMA.sub(pointed, text) if len(text) <= MAX_ANSWER_LENGTH else text


def _texts(cells: list[Cell], columns: Iterable[int]) -> list[str]:
    return [str(cells[column]).strip() for column in columns]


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
