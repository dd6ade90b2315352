"""The scores that people typed into the sheets of a results folder. Each is used, or the run stops and says why.

A cell counts as typed if we did not write it so, and it was not so when the sheet was last read. Our own sheets are
written again by each run. Any other is left as it is, and `sheets.json` remembers what it held.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from verify.grading import moodle
from verify.grading.gradebooks import GRADEBOOKS, PLAIN_FILE
from verify.grading.marks import Outcome
from verify.grading.overrides import OVERRIDES_FILE, QUEUE_FILE, QUEUE_HEADER, Overrides, overridden
from verify.grading.results import QuestionResult, Results, StudentResult, rounded
from verify.grading.sheets import Cell, Sheet, csv_text, number_in, read_sheets, title_of
from verify.grading.submissions.tables import SUMMARY, loose_id
from verify.language.errors import InputError

MEMORY_FILE = "sheets.json"

_READABLE = (".csv", ".tsv", ".xlsx", ".xlsm")
_UNREADABLE = (".xls", ".xlsb", ".ods", ".fods", ".numbers")
_IDS = ("student", "student id", "Identifier", "username", "id", "name")
_CANVAS_IDS = ("ID", "SIS Login ID", "Student")
_DESCRIBES = re.compile(
    r"identifier|id|sis\w+id|student|studentid|username|name|fullname|emailaddress|idnumber|section|group|status"
    r"|lastmodified\w+|onlinetext|gradecanbechanged|\w*date"
)
_MOST_LINES = 20

# Whose row, which column, and what it holds.
Entry = tuple[str, str, str]
Place = tuple[StudentResult, QuestionResult]


class Memory(BaseModel):
    format: Literal[1] = 1
    # The scores that gradebook.csv showed once and shows no longer. A sheet that has one may be an old copy.
    former: list[Entry] = []
    seen: dict[str, list[Entry]] = {}
    # Of our gradebooks. With them, one that a killed run left behind is not taken for an edit.
    digests: list[str] = []


@dataclass(frozen=True)
class _Typed:
    where: str
    score: float
    comment: str = ""
    doubt: str = ""  # why it cannot be used


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def scores_shown(results: Results) -> set[Entry]:
    return {
        (student.id, question.id, _value(question.score))
        for student in results.students
        for question in student.questions
        if question.outcome is not Outcome.REVIEW
    }


class TypedScores:
    """What the sheets hold beyond `automatic` and `overrides`, from which ours were written. `inputs` are not ours."""

    def __init__(
        self, folder: Path, automatic: Results, overrides: Overrides, memory: Memory | None, inputs: Collection[Path]
    ) -> None:
        self.seen: dict[str, set[Entry]] = {}
        self.notices: list[str] = []
        self._folder, self._automatic, self._overrides, self._memory = folder, automatic, overrides, memory
        self._shown = overridden(automatic, overrides)
        self._written = _written(self._shown)
        self._totals = {"score", "grade", "total", "points", "mark", "marks", title_of(automatic.title)} - {""}
        self._former = set(memory.former if memory else []) | scores_shown(automatic)
        self._tickets = {q.ticket: (s, q) for s in self._shown.students for q in s.questions}
        self._students = defaultdict(list)
        for student in self._shown.students:
            self._students[loose_id(student.id)].append(student)
        self._typed: dict[str, list[_Typed]] = defaultdict(list)  # by ticket
        self._others: list[tuple[str, Entry, str]] = []  # where, what, and the text of a cell that scores no answer
        self._faults: list[str] = []
        for path in _sheet_files(folder):
            self._read(path, is_input=path.resolve() in inputs)

    def settle(self, student: str, question: str, score: float | None) -> None:
        """A command that names an answer has the last word on it."""
        for ticket, (owner, asked) in self._tickets.items():
            if (owner.id, asked.id) == (student, question):
                others = [typed for typed in self._typed.pop(ticket, []) if typed.score != score]
                self.notices += [f"{typed.where}: this command replaces the score {typed.score:g}." for typed in others]

    def store_in(self, overrides: Overrides) -> None:
        faults, used = list(self._faults), []
        for ticket, entries in self._typed.items():
            student, question = self._tickets[ticket]
            if doubts := [f"{typed.where}: {typed.doubt}" for typed in entries if typed.doubt]:
                faults += doubts
            elif len({typed.score for typed in entries}) > 1:
                scores = " and ".join(f"{typed.score:g} in {typed.where}" for typed in entries)
                faults.append(f"{student.id}, question {question.id} has the scores {scores}. Keep one.")
            else:
                stored = overrides.fitting(student, question)
                comment = " ".join(dict.fromkeys(typed.comment for typed in entries if typed.comment))
                if stored and stored.score == entries[0].score:
                    comment = comment or stored.comment
                overrides.set(student, question, entries[0].score, comment)
                if not entries[0].where.startswith(f"{self._folder / QUEUE_FILE},"):
                    used.append(
                        f"{entries[0].where}: {student.id} now has {entries[0].score:g} for question {question.id}."
                    )
        # A total that a person added up is in order if the scores now add up to it.
        coming = _written(overridden(self._automatic, overrides)) if self._others else set()
        faults += [
            f"{where}: {text!r} is not what was written there, and is no score for one question. "
            f"Type scores in a question's column of {PLAIN_FILE}."
            for where, entry, text in self._others
            if entry not in coming
        ]
        if faults:
            advice = "Nothing was changed. Mend the sheet, or move it out of the folder if it is out of date."
            raise InputError("\n".join([*_shortened(faults), advice]))
        self.notices += _shortened(used)

    def _read(self, path: Path, *, is_input: bool) -> None:
        name = path.relative_to(self._folder).as_posix()
        if name in GRADEBOOKS and self._is_untouched(path):
            return
        is_ours, is_copy = name in (*GRADEBOOKS, QUEUE_FILE), _is_named_like_ours(path)
        may_score = not is_input and (is_copy or bool(self._shown.students))
        if path.suffix.lower() in _UNREADABLE:
            if may_score:
                self._faults.append(f"{path} may hold scores, but cannot be read. Save it as xlsx or CSV in its place.")
            return
        before = set(self._memory.seen.get(name, []) if self._memory else [])
        cells = _Cells(path, is_ours, before if may_score else None)
        # Ids and scores are ASCII, so they survive a spreadsheet that saves in another encoding.
        sheets = read_sheets(path, ("ticket", *_IDS), errors="replace")
        unread = [sheet for sheet in sheets if not (sheet.header and self._read_sheet(sheet, cells, is_copy))]
        if may_score and is_copy and len(unread) == len(sheets):
            if re.search(rb"\d", path.read_bytes()):
                self._faults.append(f"{path} has lost its header, or is not UTF-8. Mend that, and save it again.")
        elif may_score and (unread or not sheets):
            tabs = "".join(f", sheet {sheet.tab}" for sheet in unread if sheet.tab)
            self.notices.append(f"{path}{tabs} was not read: it has no columns for students and their scores.")
        if cells.entries and not is_ours:
            self.seen[name] = cells.entries

    def _is_untouched(self, path: Path) -> bool:
        ours = [digest(csv_text(GRADEBOOKS[path.name](self._shown)).encode())]
        # If the overrides are gone, the gradebook is the last record of them.
        if self._memory and path.with_name(OVERRIDES_FILE).exists():
            ours += self._memory.digests
        return digest(path.read_bytes()) in ours

    def _read_sheet(self, sheet: Sheet, cells: "_Cells", is_copy: bool) -> bool:
        titles = {title_of(title) for title in sheet.header}
        questions = _question_columns(sheet, self._shown)
        if titles & {"ticket", "question"} and "outof" not in titles:
            self._read_queue(sheet, cells)
        elif is_copy or questions or titles & self._totals:
            self._read_gradebook(sheet, cells, questions, has_scores=is_copy or bool(titles & self._totals))
        else:
            return False
        return True

    def _read_queue(self, sheet: Sheet, cells: "_Cells") -> None:
        columns = {title: sheet.column(title) for title in QUEUE_HEADER}
        words = {columns["reason"], columns["source"]}
        for number, row in sheet.rows:
            text = {title: "" if at is None else str(row[at]).strip() for title, at in columns.items()}
            is_summary = SUMMARY.fullmatch(text["student"]) and not (text["ticket"] or text["question"])
            if is_summary or title_of(text["score"]) == "score":  # Two queues that were joined repeat the header.
                continue
            where, who = cells.where(sheet, number), text["ticket"] or f"{text['student']} {text['question']}"
            new = {title for title in ("points", "score", "comment") if cells.is_new((who, title, _value(text[title])))}
            for column, cell in enumerate(row):
                is_ours = number_in(cell) is None if column in words else column in columns.values()
                if not is_ours and cells.is_new((who, f"column {column}", _value(cell))) and cells.would_lose(cell):
                    self._faults.append(
                        f"{where}: {str(cell)[:40]!r} is outside the columns score and comment, and would be lost."
                    )
            try:
                self._read_queue_row(where, who, text, new, cells)
            except InputError as error:
                self._faults.append(f"{where}: {error.cause}")

    def _read_queue_row(self, where: str, who: str, text: dict[str, str], new: set[str], cells: "_Cells") -> None:
        score, points = number_in(text["score"]), number_in(text["points"])
        is_typed = bool(new & {"score", "comment"} or ("points" in new and text["score"]))
        taken = next((old for old in self._overrides.overrides if old.ticket == text["ticket"]), None)
        if taken and taken.score == score and points == taken.points and text["comment"] in ("", taken.comment):
            return
        if not (is_typed or ("points" in new and (who in self._tickets or not text["ticket"]))):
            if text["score"] and not taken and who in self._tickets:
                self.notices.append(f"{where}: the score {text['score']} was cleared since, and is not used again.")
            return
        student, question = self._queued(text)
        if text["points"] and points != question.points:
            raise InputError(
                f"the points are {text['points']}, but question {question.id} is out of {question.points:g}. "
                f"Type the score in the score column, out of {question.points:g}, and put that in the points column."
            )
        if not is_typed:
            return
        if "\ufffd" in text["comment"]:
            raise InputError("the comment is not UTF-8 text. Save the sheet as CSV UTF-8.")
        score = _score(text["score"], question)
        doubt = self._conflict(student, question, score, cells, (who, "score"))
        self._typed[question.ticket].append(_Typed(where, score, text["comment"], doubt))

    def _queued(self, text: dict[str, str]) -> Place:
        """A spreadsheet may garble the ids, so the ticket decides. A row that a person adds needs none."""
        named = self._named(text["student"], text["question"])
        if not text["ticket"]:
            if named is None:
                raise InputError(f"there is no student {text['student']!r} with a question {text['question']!r}.")
            return named
        ticketed = self._tickets.get(text["ticket"].lower())
        if ticketed is None:
            raise InputError("this ticket is not in results.json, so the answer has changed since. Clear the row.")
        alike = [_garbled(text["student"]), _garbled(text["question"])] == [_garbled(part.id) for part in ticketed]
        if named and not alike:
            student, question = ticketed
            raise InputError(f"the ticket belongs to {student.id}, question {question.id}. Clear it if that is wrong.")
        return ticketed

    def _student(self, id: str) -> StudentResult | None:
        found = self._students.get(loose_id(id), [])
        return found[0] if len(found) == 1 else next((student for student in found if student.id == id), None)

    def _named(self, student_id: str, question_id: str) -> Place | None:
        student = self._student(student_id)
        found = [q for q in student.questions if q.id.casefold() == question_id.casefold()] if student else []
        return (student, found[0]) if student and found else None

    def _conflict(
        self, student: StudentResult, question: QuestionResult, score: float, cells: "_Cells", cell: tuple[str, str]
    ) -> str:
        """A stored score may be corrected in the sheet that it came from. Any other sheet may be older than it."""
        stored = self._overrides.fitting(student, question)
        if stored is None or rounded(stored.score) == rounded(score) or cells.held((*cell, _value(stored.score))):
            return ""
        return (
            f"{student.id} has {score:g} for question {question.id}, but a person already gave {stored.score:g}. "
            "Clear the cell to keep that, or change it with verify override."
        )

    def _read_gradebook(self, sheet: Sheet, cells: "_Cells", questions: dict[int, int], *, has_scores: bool) -> None:
        out_of = sheet.column("out_of")
        for number, row in sheet.rows:
            who = _row_id(sheet, row)
            student = self._student(who)
            if student is None and who.casefold() != "points possible" and SUMMARY.fullmatch(who):
                continue
            where = cells.where(sheet, number)
            for column, entry in _entries(sheet, row, self._shown, skip=questions):
                text = str(row[column]).strip()
                is_total = entry[1] in self._totals
                is_typed = cells.is_new(entry) and entry not in self._written and not text.upper().startswith("=SUM(")
                if is_typed and (is_total or (has_scores and cells.would_lose(text))):
                    self._others.append((f"{where}, column {column + 1}", entry, text[:40]))
            for column, position in questions.items():
                text, id = str(row[column]).strip(), self._shown.questions[position].id
                if not cells.is_new((student.id if student else who, id, _value(text))) or text.lower() == "review":
                    continue
                question = student.questions[position] if student else None
                if not has_scores:
                    if number_in(text) is not None and (not question or _value(text) != _value(question.answer)):
                        self._faults.append(
                            f"{where}: {text} may be an answer or a score. Type scores in {PLAIN_FILE}."
                        )
                elif student is None or question is None:
                    self._faults.append(f"{where}: there is no student {who!r}. Mend the id, or grade that work first.")
                    break
                else:
                    is_rescaled = out_of is not None and number_in(row[out_of]) not in (None, self._shown.total)
                    self._read_score(where, text, (student, question), cells, is_rescaled=is_rescaled)

    def _read_score(self, where: str, text: str, place: Place, cells: "_Cells", *, is_rescaled: bool) -> None:
        student, question = place
        is_marked = question.outcome is not Outcome.REVIEW
        if is_marked and _value(text) == _value(question.score):
            return
        try:
            score = _score(text, question)
        except InputError as error:
            self._faults.append(f"{where}: {error.cause}")
            return
        doubt = self._conflict(student, question, score, cells, (student.id, question.id))
        # Without a memory, nothing is known of the runs from which a copy may date.
        is_undated = self._memory is None and is_marked and not cells.is_ours
        if not doubt and (is_rescaled or is_undated or (student.id, question.id, _value(score)) in self._former):
            doubt = (
                f"{student.id} has {score:g} for question {question.id}, which may be left from an earlier run. "
                "If it is meant, set it with verify override."
            )
        self._typed[question.ticket].append(_Typed(where, score, doubt=doubt))


class _Cells:
    """The entries of one file, beside those that it had `before`. With None for that, none of them counts as new."""

    def __init__(self, path: Path, is_ours: bool, before: set[Entry] | None) -> None:
        self.path, self.is_ours, self._before = path, is_ours, before
        self.entries: set[Entry] = set()

    def where(self, sheet: Sheet, number: int) -> str:
        return f"{self.path}, {f'sheet {sheet.tab}, ' if sheet.tab else ''}row {number}"

    def is_new(self, entry: Entry) -> bool:
        if not entry[2]:
            return False
        self.entries.add(entry)
        return not self.held(entry)

    def held(self, entry: Entry) -> bool:
        return self._before is None or entry in self._before

    def would_lose(self, cell: Cell) -> bool:
        """A number may be a score. Words are lost only with a sheet that is written again."""
        return self.is_ours or number_in(cell) is not None


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    return [*lines[:_MOST_LINES], f"There are {len(lines) - _MOST_LINES} more like these."]


def _is_named_like_ours(path: Path) -> bool:
    return bool(re.search("(?<!p)review|gradebook", path.stem, re.IGNORECASE))


def _sheet_files(folder: Path) -> Iterator[Path]:
    """Below the top, there may be students' own tables and other results, so only copies of our sheets count."""
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        suffix = path.suffix.lower()
        is_sheet = suffix in (*_READABLE, *_UNREADABLE) or (suffix == ".txt" and _is_named_like_ours(path))
        if not is_sheet or any(part.startswith((".", "~$")) for part in parts):
            continue
        is_copy = _is_named_like_ours(path) and not path.with_name("results.json").exists()
        if (path.parent == folder or is_copy) and (path.is_file() or suffix == ".numbers"):
            yield path


def _value(cell: Cell) -> str:
    """One spelling for a cell, however a spreadsheet has saved it."""
    number = number_in(cell)
    return " ".join(str(cell).split()).removeprefix("'") if number is None else f"{number:.10g}"


def _garbled(id: str) -> str:
    return loose_id(_value(id))


def _score(text: str, question: QuestionResult) -> float:
    score = number_in(text)
    if score is None:
        raise InputError(f"the score {text[:40]!r} is not a number. Type one in.")
    if not 0 <= score <= question.points:
        raise InputError(f"question {question.id} has {score:g}. Give a score from 0 to {question.points:g}.")
    return score


def _row_id(sheet: Sheet, row: list[Cell]) -> str:
    titles = _IDS if sheet.column("SIS Login ID") is None else _CANVAS_IDS
    ids = (str(row[column]).strip() for title in titles if (column := sheet.column(title)) is not None)
    return next(filter(None, ids), "")


def _question_columns(sheet: Sheet, results: Results) -> dict[int, int]:
    """For a column, the position of its question. They are taken in order, since a spreadsheet saves 1.10 as 1.1."""
    columns: dict[int, int] = {}
    if sheet.column("SIS Login ID", "Last modified (grade)", f"{results.title} (feedback)") is not None:
        return columns  # An import has only totals, whatever the assignment is called.
    for spelling in (str.strip, _garbled):
        for position, question in enumerate(results.questions):
            alike = [at for at, title in enumerate(sheet.header) if spelling(title) == spelling(question.id)]
            free = [column for column in alike if column not in columns]
            if free and position not in columns.values():
                columns[free[0]] = position
    return columns


def _entries(sheet: Sheet, row: list[Cell], results: Results, skip: Collection[int]) -> Iterator[tuple[int, Entry]]:
    """The cells of a gradebook's row, but for those that only describe the student."""
    who = loose_id(_row_id(sheet, row))
    for column, cell in enumerate(row):
        title = title_of(sheet.header[column]) if column < len(sheet.header) else ""
        if column not in skip and (title == title_of(results.title) or not _DESCRIBES.fullmatch(title)):
            if "feedback" in title:  # A spreadsheet may have saved it in another encoding.
                cell = re.sub(r"[^ -~]|\?", "", moodle.with_summary(str(cell), "", results))
            yield column, (who, title, _value(cell))


def _written(results: Results) -> set[Entry]:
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
        questions = _question_columns(sheet, results)
        written |= {entry for row in rows for _, entry in _entries(sheet, row, results, skip=questions)}
    return written
