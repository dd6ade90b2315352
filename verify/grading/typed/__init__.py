"""The scores that people typed into the sheets of a results folder. Each is used, or the run stops and says why.

A cell counts as typed if we did not write it so, and it was not so when the sheet was last read. Our own sheets are
written again by each run. Any other is left as it is, and `sheets.json` remembers what it held.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from verify.grading.gradebooks import GRADEBOOKS, PLAIN_FILE, plain_header
from verify.grading.marks import Outcome
from verify.grading.overrides import OVERRIDES_FILE, QUEUE_FILE, QUEUE_HEADER, Overrides, overridden
from verify.grading.results import QuestionResult, Results, StudentResult, rounded
from verify.grading.sheets import Sheet, csv_text, number_in, read_sheets, title_of
from verify.grading.submissions.tables import SUMMARY, loose_id
from verify.grading.typed.cells import Cells, Entry, Memory, digest, garbled, may_be_score, spelled
from verify.grading.typed.columns import (
    DESCRIBES,
    ID_TITLES,
    entries_of,
    question_columns,
    row_id,
    scores_shown,
    written_entries,
)
from verify.grading.typed.files import UNREADABLE, is_named_like_ours, sheet_files
from verify.language.errors import InputError

_MOST_LINES = 20

Place = tuple[StudentResult, QuestionResult]


@dataclass(frozen=True)
class _Typed:
    where: str
    score: float
    comment: str = ""
    doubt: str = ""  # why it cannot be used
    in_queue: bool = False


class TypedScores:
    """What the sheets hold beyond `automatic` and `overrides`, from which ours were written. `inputs` are not ours."""

    def __init__(
        self, folder: Path, automatic: Results, overrides: Overrides, memory: Memory | None, inputs: Collection[Path]
    ) -> None:
        self.seen: dict[str, set[Entry]] = {}
        self.notices: list[str] = []
        self.notes: list[str] = []  # the words in columns that a person added to the queue or the gradebook
        self._folder, self._automatic, self._overrides, self._memory = folder, automatic, overrides, memory
        self._shown = overridden(automatic, overrides)
        self._written = written_entries(self._shown)
        self._totals = {"score", "grade", "total", "points", "mark", "marks", title_of(automatic.title)} - {""}
        self._former = set(memory.former if memory else []) | scores_shown(automatic)
        self._tickets = {q.ticket: (s, q) for s in self._shown.students for q in s.questions}
        self._students = defaultdict(list)
        for student in self._shown.students:
            self._students[loose_id(student.id)].append(student)
        self._typed: dict[str, list[_Typed]] = defaultdict(list)  # by ticket
        self._others: list[tuple[str, Entry, str]] = []  # where, what, and the text of a cell that scores no answer
        self._faults: list[str] = []
        within = [path for path in inputs if path.is_relative_to(folder.resolve())]
        for path in sheet_files(folder):
            self._read(path, is_input=any(map(path.resolve().is_relative_to, within)))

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
                if not entries[0].in_queue:
                    used.append(
                        f"{entries[0].where}: {student.id} now has {entries[0].score:g} for question {question.id}."
                    )
        # A total that a person added up is in order if the scores now add up to it.
        coming = written_entries(overridden(self._automatic, overrides)) if self._others else set()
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
        is_ours, is_copy = name in (*GRADEBOOKS, QUEUE_FILE), is_named_like_ours(path)
        may_score = not is_input and (is_copy or bool(self._shown.students))
        if path.suffix.lower() in UNREADABLE:
            if may_score:
                self._faults.append(f"{path} may hold scores, but cannot be read. Save it as xlsx or CSV in its place.")
            return
        before = set(self._memory.seen.get(name, []) if self._memory else [])
        cells = Cells(path, is_ours, before if may_score else None)
        # Ids and scores are ASCII, so they survive a spreadsheet that saves in another encoding.
        sheets = read_sheets(path, ("ticket", *ID_TITLES), errors="replace")
        if name in (QUEUE_FILE, PLAIN_FILE):
            for sheet in sheets:
                self._take_notes(sheet)
        unread = [sheet for sheet in sheets if not (sheet.header and self._read_sheet(sheet, cells, is_copy))]
        if may_score and is_copy and len(unread) == len(sheets):
            if re.search(rb"\d", path.read_bytes()):
                self._faults.append(f"{path} has lost its header, or is not UTF-8. Mend that, and save it again.")
        elif may_score and (unread or not sheets):
            tabs = "".join(f", sheet {sheet.tab}" for sheet in unread if sheet.tab)
            self.notices.append(f"{path}{tabs} was not read: it has no columns for students and their scores.")
        if cells.entries and not is_ours:
            self.seen[name] = cells.entries

    def _take_notes(self, sheet: Sheet) -> None:
        """Take the words out of the columns that are not ours. What may be a score stays, and stops the run."""
        is_queue = sheet.name == QUEUE_FILE
        titles = QUEUE_HEADER if is_queue else plain_header(self._shown)
        ours = {sheet.column(title) for title in titles} | question_columns(sheet, self._shown).keys()
        question = sheet.column("question")
        for _, row in sheet.rows:
            whose = row_id(sheet, row) + ("" if question is None else f", question {row[question]}")
            for column, cell in enumerate(row):
                text = " ".join(str(cell).split())
                if column in ours or not text or "\ufffd" in text:
                    continue
                title = "".join(sheet.header[column : column + 1]) or f"column {column + 1}"
                describes = DESCRIBES.fullmatch(title_of(title))
                if describes or not (may_be_score(text) or self._totals & {*title.casefold().split()}):
                    self.notes.append(f"{whose} ({title} in {sheet.name}): {text}")
                    if is_queue or not describes:  # A gradebook's rows may be known by such a column.
                        row[column] = ""

    def _is_untouched(self, path: Path) -> bool:
        ours = [digest(csv_text(GRADEBOOKS[path.name](self._shown)).encode())]
        # If the overrides are gone, the gradebook is the last record of them.
        if self._memory and path.with_name(OVERRIDES_FILE).exists():
            ours += self._memory.digests
        return digest(path.read_bytes()) in ours

    def _read_sheet(self, sheet: Sheet, cells: Cells, is_copy: bool) -> bool:
        titles = {title_of(title) for title in sheet.header}
        questions = question_columns(sheet, self._shown)
        if titles & {"ticket", "question"} and "outof" not in titles:
            self._read_queue(sheet, cells)
        elif is_copy or questions or titles & self._totals:
            self._read_gradebook(sheet, cells, questions, has_scores=is_copy or bool(titles & self._totals))
        else:
            return False
        return True

    def _read_queue(self, sheet: Sheet, cells: Cells) -> None:
        columns = {title: sheet.column(title) for title in QUEUE_HEADER}
        for number, row in sheet.rows:
            text = {title: "" if at is None else str(row[at]).strip() for title, at in columns.items()}
            is_summary = SUMMARY.fullmatch(text["student"]) and not (text["ticket"] or self._student(text["student"]))
            if is_summary or title_of(text["score"]) == "score":  # Two queues that were joined repeat the header.
                continue
            where, who = cells.where(sheet, number), text["ticket"] or f"{text['student']} {text['question']}"
            new = {
                title for title in ("points", "score", "comment") if cells.is_new((who, title, spelled(text[title])))
            }
            words = {columns["reason"], columns["source"]}
            # A spreadsheet makes numbers of answers such as (2) and 50%, but of none that has a letter or is empty.
            if who in self._tickets and not re.fullmatch(r"(?i)[\W\de]+", self._tickets[who][1].answer):
                words.add(columns["answer"])
            for column, cell in enumerate(row):
                is_ours = number_in(cell) is None if column in words else column in columns.values()
                if not is_ours and cells.is_new((who, f"column {column}", spelled(cell))) and cells.would_lose(cell):
                    self._faults.append(
                        f"{where}: {str(cell)[:40]!r} is outside the columns score and comment, and would be lost."
                    )
            try:
                self._read_queue_row(where, who, text, new, cells)
            except InputError as error:
                self._faults.append(f"{where}: {error.cause}")

    def _read_queue_row(self, where: str, who: str, text: dict[str, str], new: set[str], cells: Cells) -> None:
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
                f"Put {question.points:g} back in the points column, and type a score out of that in the score column."
            )
        if not is_typed:
            return
        if not text["score"]:
            raise InputError("there is a comment, but no score. Type one in, or move the words to a new column.")
        if "\ufffd" in text["comment"]:
            raise InputError("the comment is not UTF-8 text. Save the sheet as CSV UTF-8.")
        score = _score(text["score"], question)
        doubt = self._conflict(student, question, score, cells, (who, "score"))
        in_queue = cells.path == self._folder / QUEUE_FILE
        self._typed[question.ticket].append(_Typed(where, score, text["comment"], doubt, in_queue))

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
        alike = [garbled(text["student"]), garbled(text["question"])] == [garbled(part.id) for part in ticketed]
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
        self, student: StudentResult, question: QuestionResult, score: float, cells: Cells, cell: tuple[str, str]
    ) -> str:
        """A stored score may be corrected in the sheet that it came from. Any other sheet may be older than it."""
        stored = self._overrides.fitting(student, question)
        if stored is None or rounded(stored.score) == rounded(score) or cells.held((*cell, spelled(stored.score))):
            return ""
        return (
            f"{student.id} has {score:g} for question {question.id}, but a person already gave {stored.score:g}. "
            "Clear the cell to keep that, or change it with verify override."
        )

    def _read_gradebook(self, sheet: Sheet, cells: Cells, questions: dict[int, int], *, has_scores: bool) -> None:
        out_of = sheet.column("out_of")
        for number, row in sheet.rows:
            who = row_id(sheet, row)
            student = self._student(who)
            if student is None and who.casefold() != "points possible" and SUMMARY.fullmatch(who):
                continue
            where = cells.where(sheet, number)
            for column, entry in entries_of(sheet, row, self._shown, skip=questions):
                text = str(row[column]).strip()
                is_total = entry[1] in self._totals
                is_typed = cells.is_new(entry) and entry not in self._written and not text.upper().startswith("=SUM(")
                if is_typed and (is_total or (has_scores and cells.would_lose(entry[2]))):
                    self._others.append((f"{where}, column {column + 1}", entry, text[:40]))
            for column, position in questions.items():
                text, id = str(row[column]).strip(), self._shown.questions[position].id
                if not cells.is_new((student.id if student else who, id, spelled(text))) or text.lower() == "review":
                    continue
                question = student.questions[position] if student else None
                if not has_scores:
                    if number_in(text) is not None and (not question or spelled(text) != spelled(question.answer)):
                        self._faults.append(
                            f"{where}: {text} may be an answer or a score. Type scores in {PLAIN_FILE}."
                        )
                elif student is None or question is None:
                    self._faults.append(f"{where}: there is no student {who!r}. Mend the id, or grade that work first.")
                    break
                else:
                    is_rescaled = out_of is not None and number_in(row[out_of]) not in (None, self._shown.total)
                    self._read_score(where, text, (student, question), cells, is_rescaled=is_rescaled)

    def _read_score(self, where: str, text: str, place: Place, cells: Cells, *, is_rescaled: bool) -> None:
        student, question = place
        is_marked = question.outcome is not Outcome.REVIEW
        if is_marked and spelled(text) == spelled(question.score):
            return
        try:
            score = _score(text, question)
        except InputError as error:
            self._faults.append(f"{where}: {error.cause}")
            return
        doubt = self._conflict(student, question, score, cells, (student.id, question.id))
        # Without a memory, nothing is known of the runs from which a copy may date.
        is_undated = self._memory is None and is_marked and not cells.is_ours
        if not doubt and (is_rescaled or is_undated or (student.id, question.id, spelled(score)) in self._former):
            doubt = (
                f"{student.id} has {score:g} for question {question.id}, which may be left from an earlier run. "
                "If it is meant, set it with verify override."
            )
        self._typed[question.ticket].append(_Typed(where, score, doubt=doubt))


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_LINES:
        return lines
    return [*lines[:_MOST_LINES], f"There are {len(lines) - _MOST_LINES} more like these."]


def _score(text: str, question: QuestionResult) -> float:
    score = number_in(text)
    if score is None:
        raise InputError(f"the score {text[:40]!r} is not a number. Type one in.")
    if not 0 <= score <= question.points:
        raise InputError(f"question {question.id} has {score:g}. Give a score from 0 to {question.points:g}.")
    return score
