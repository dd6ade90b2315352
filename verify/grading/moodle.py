"""Moodle's offline grading worksheet, which says whose grade each folder of a download is.

A folder's name holds a student's name and participant id, or a team's name and group id, and nothing says which. So
no participant is named in a file of our own making. Only Moodle's worksheet lists the members of each team, and holds
the dates without which Moodle skips everyone who already has a grade.
"""

import html
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from verify.grading.results import Results, StudentResult, Worksheet
from verify.grading.sheets import Cell, Sheet, number_in, read_sheet
from verify.language.errors import InputError

NEEDS_WORKSHEET = (
    "Nothing can be uploaded to Moodle yet, since only its grading worksheet tells teams from students.\n"
    "1. In the assignment's settings in Moodle, under 'Feedback types', turn on 'Offline grading worksheet'.\n"
    "2. On its page of submissions, choose the action 'Download grading worksheet'.\n"
    "3. Run verify grade as before, with --worksheet FILE. Scores that people set are kept.\n"
    "4. On that page, choose 'Upload grading worksheet', and give it gradebook-moodle.csv."
)

_REQUIRED = ("Identifier", "Grade", "Last modified (grade)")
_PART = r"[A-Za-z0-9][\w.()-]*: (?:in review|\d+(?:\.\d+)?/\d+(?:\.\d+)?)"


def needs_worksheet(results: Results) -> bool:
    return results.worksheet is None and any(student.platform == "moodle" for student in results.students)


def read_worksheet(path: Path, total: float) -> Worksheet:
    sheet = read_sheet(path, _REQUIRED[:1])
    if absent := [title for title in _REQUIRED if sheet.column(title) is None]:
        raise InputError(f"{path.name} has no {absent[0]!r} column. Download the worksheet with Moodle in English.")
    if sheet.column("Scale") is not None:
        raise InputError(f"{path.name}: Moodle grades this assignment on a scale. Set its grade type to points.")
    width = len(sheet.header)
    identifier = sheet.column("Identifier") or 0
    rows = [(number, cells) for number, cells in sheet.rows if re.search(r"\d", str(cells[identifier]))]
    for number, cells in rows:
        if any(str(cell).strip() for cell in cells[width:]):
            raise InputError(f"{path.name}, row {number} has more cells than the header. Download it again.")
    # Moodle finds a column by its exact title, and refuses a row of another width.
    exact = {sheet.column(title): title for title in (*_REQUIRED, "Feedback comments")}
    worksheet = Worksheet(
        header=[exact.get(column, title) for column, title in enumerate(sheet.header)],
        rows=[[str(cell) for cell in cells[:width]] for _, cells in rows],
    )
    if (maximum := other_maximum(worksheet, total)) is not None:
        raise InputError(
            f"{path.name}: Moodle's maximum grade is {maximum:g}, but the assignment is out of {total:g}. "
            "Change one of them."
        )
    return worksheet


def other_maximum(worksheet: Worksheet, total: float) -> float | None:
    maxima = map(number_in, _column(worksheet, "Maximum Grade"))
    return next((maximum for maximum in maxima if maximum not in (None, total)), None)


def filled(worksheet: Worksheet, results: Results) -> list[list[Cell]]:
    """The header and the rows, with each final grade. Every other cell, and any comment by a person, is kept."""
    sheet = Sheet("", worksheet.header, [])
    rows: list[list[Cell]] = [list(row) for row in worksheet.rows]
    for row, student in zip(rows, _row_owners(worksheet, results), strict=True):
        if student and student.is_final:
            # Moodle silently skips a grade above the maximum, which extra credit could give.
            row[sheet.column("Grade") or 0] = min(student.score, results.total)
            if (column := sheet.column("Feedback comments")) is not None:
                row[column] = with_summary(str(row[column]), summary(student), results)
    return [list(worksheet.header), *rows]


def summary(student: StudentResult) -> str:
    return "; ".join(f"{question.id}: {question.score:g}/{question.points:g}" for question in student.questions)


def with_summary(comment: str, new: str, results: Results) -> str:
    """The comment, with `new` in place of the summary that an earlier upload left in it."""
    ids = {question.id for question in results.questions}
    for found in re.finditer(rf"(?<![\w.()-]){_PART}(?:; {_PART})*", comment):
        named = {part.partition(":")[0] for part in found[0].split("; ")}
        if named == ids or (len(named) > 1 and found[0] == comment.strip()):
            return comment[: found.start()] + new + comment[found.end() :]
    return comment if comment.strip() else new


def notices(results: Results) -> list[str]:
    """The grades that will not reach Moodle as they stand, and those there that an upload would replace."""
    worksheet = results.worksheet
    if worksheet is None:
        return [NEEDS_WORKSHEET] if needs_worksheet(results) else []
    owners = _row_owners(worksheet, results)
    listed = {student.id for student in owners if student}
    found = [
        f"{student.id} has no row in the Moodle worksheet."
        + (f" No participant or group there is just {student.name!r}." if student.platform == "moodle" else "")
        for student in results.students
        if student.id not in listed
    ]
    columns = (_column(worksheet, title) for title in ("Identifier", "Grade", "Grade can be changed"))
    for student, participant, grade, changeable in zip(owners, *columns, strict=True):
        if not (student and student.is_final):
            continue
        score = min(student.score, results.total)
        if score < student.score:
            found.append(f"{participant} earned {student.score:g}, but Moodle takes no more than {score:g}.")
        if number_in(grade) != score and changeable.casefold() == "no":
            found.append(f"The grade of {participant} is locked in Moodle, which will skip the new one, {score:g}.")
        elif grade and number_in(grade) != score:
            found.append(f"{participant} has {grade} in Moodle. Uploading the worksheet makes that {score:g}.")
    return found


def _column(worksheet: Worksheet, title: str) -> list[str]:
    column = Sheet("", worksheet.header, []).column(title)
    return ["" if column is None else row[column].strip() for row in worksheet.rows]


def _row_owners(worksheet: Worksheet, results: Results) -> list[StudentResult | None]:
    """Whose grade each row gets. Ids that did not come from a Moodle download are matched by email or ID number."""
    downloaded = [student for student in results.students if student.platform == "moodle"]
    groups = _column(worksheet, "Group")
    owners = _teams(groups, downloaded)
    if not {_folder_name(student.name) for student in downloaded} & {*map(_folder_name, filter(None, groups))}:
        owners = _participants(worksheet, downloaded)
    others = {student.id.casefold(): student for student in results.students if student.platform != "moodle"}
    keys = zip(*(_column(worksheet, title) for title in ("Email address", "ID number", "Username")), strict=True)
    return [
        next((others[key.casefold()] for key in row if key.casefold() in others), owner)
        for owner, row in zip(owners, keys, strict=True)
    ]


def _teams(groups: list[str], downloaded: list[StudentResult]) -> list[StudentResult | None]:
    """The worksheet has a team's name and not its id, so two teams whose folders are named alike get nothing."""
    folders, spellings = defaultdict(list), defaultdict(set)
    for student in downloaded:
        folders[_folder_name(student.name)].append(student)
    names = list(map(_folder_name, groups))
    for name, group in zip(names, groups, strict=True):
        spellings[name].add(group)
    return [folders[name][0] if name and len(folders[name]) == len(spellings[name]) == 1 else None for name in names]


def _participants(worksheet: Worksheet, downloaded: list[StudentResult]) -> list[StudentResult | None]:
    """The name must agree too, since a team's id may also be some participant's."""
    by_id = {student.id: student for student in downloaded}
    owners = []
    columns = (_column(worksheet, title) for title in ("Identifier", "Full name", "Group"))
    for identifier, name, group in zip(*columns, strict=True):
        student = by_id.get(re.sub(r"\D", "", identifier))
        owners.append(student if student and _is_named(student, name, in_team=bool(group)) else None)
    return owners


def _is_named(student: StudentResult, full_name: str, *, in_team: bool) -> bool:
    if student.name == "Participant" or not (full_name or in_team):  # blind marking
        return True
    # A site may add a username or a middle name to either, and a zip may garble the letters beyond ASCII.
    ours, theirs = _plain_words(student.name), _plain_words(full_name)
    if not (ours and theirs):
        return _folder_name(student.name) == _folder_name(full_name)
    return ours <= theirs or theirs <= ours


def _plain_words(name: str) -> set[str]:
    return set(re.sub(r"[^a-z ]", "", _folder_name(name).replace("-", " ")).split())


def _folder_name(name: str) -> str:
    """What is left of a name in the name of a folder. Moodle escapes & for HTML, and then deletes the &."""
    kept = re.sub(r"""amp;|[&<>"`|':\\/]""", "", html.unescape(name)).replace("_", " ")
    return " ".join(unicodedata.normalize("NFC", kept).casefold().split())
