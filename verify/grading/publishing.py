"""The results folder: gradebooks, feedback, the class page, the review queue, and the record that they come from."""

import hashlib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from verify.grading import moodle, pages
from verify.grading.gradebooks import GRADEBOOKS
from verify.grading.overrides import OVERRIDES_FILE, QUEUE_FILE, Overrides, overridden, review_queue
from verify.grading.results import Results, StudentResult, load, rounded
from verify.grading.sheets import csv_text
from verify.grading.typed import TypedScores
from verify.grading.typed.cells import MEMORY_FILE, Memory, digest
from verify.grading.typed.columns import scores_shown
from verify.language.errors import InputError
from verify.runtime.files import write_together

RESULTS_FILE = "results.json"
NOTES_FILE = "sheet-notes.txt"
FILES = (OVERRIDES_FILE, RESULTS_FILE, MEMORY_FILE, NOTES_FILE, *GRADEBOOKS, "class.html", QUEUE_FILE)
_MOST_NAMED = 10


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Commands on one folder take turns, so that none writes over what another has just stored."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        yield


class ResultsFolder:
    """What earlier runs and their reviewers left in a folder. Hold `locked` from opening it until it is published."""

    def __init__(self, path: Path, inputs: Collection[Path] = ()) -> None:
        self.path = path
        self.earlier = Results(title="", total=0, questions=[], students=[])
        if (path / RESULTS_FILE).exists():
            self.earlier = load(Results, path / RESULTS_FILE)
        stored = load(Overrides, path / OVERRIDES_FILE) if (path / OVERRIDES_FILE).exists() else Overrides()
        stored.fill_in_points(self.earlier)
        self._stored, self.overrides = stored, stored.model_copy(deep=True)
        self._shown = overridden(self.earlier, stored)
        self._memory = load(Memory, path / MEMORY_FILE) if (path / MEMORY_FILE).exists() else None
        self.typed = TypedScores(path, self.earlier, stored, self._memory, inputs)

    def take_typed_scores(self) -> None:
        self.typed.store_in(self.overrides)

    def publish(self, automatic: Results, news: Collection[str] = ()) -> Results:
        """Write everything for these marks, or nothing, and return them with the overrides applied.

        `news` are notices about this run alone, which are returned and not stored.
        """
        self.overrides.fill_in_points(automatic)
        results = overridden(automatic, self.overrides)
        results.notices = list(dict.fromkeys(results.notices + moodle.notices(results)))
        feedback = {student.id: feedback_file(student.id) for student in results.students}
        gradebooks = {name: csv_text(table(results)) for name, table in GRADEBOOKS.items()}
        # In this order, even if the process is killed halfway, no score leaves a sheet before it is stored.
        texts = {
            OVERRIDES_FILE: self.overrides.model_dump_json(indent=2) + "\n",
            RESULTS_FILE: automatic.model_dump_json(indent=1) + "\n",
            **self._notes(),
            **gradebooks,
            MEMORY_FILE: self._memory_after(results, gradebooks).model_dump_json() + "\n",
            "class.html": pages.class_page(results, feedback),
            QUEUE_FILE: review_queue(results),
            **{feedback[student.id]: pages.feedback(results, student) for student in results.students},
        }
        try:
            write_together(self.path, texts)
        except OSError as error:
            raise InputError(
                f"{error.filename or self.path} cannot be written ({error.strerror or 'it is in use'}), so nothing was "
                "changed. If it is open in a spreadsheet, close it and run this again."
            ) from error
        for student in self.earlier.students:
            if student.id not in feedback:
                (self.path / feedback_file(student.id)).unlink(missing_ok=True)
        if self.typed.notes:
            results.notices.append(f"The words in added columns set no score, and are now in {self.path / NOTES_FILE}.")
        results.notices += [*self.typed.notices, *news, *self._roundings(), *self._changes(results)]
        return results

    def _notes(self) -> dict[str, str]:
        if not self.typed.notes:
            return {}
        path = self.path / NOTES_FILE
        earlier = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []
        lines = earlier + [note for note in self.typed.notes if note not in earlier]
        return {NOTES_FILE: "".join(f"{line}\n" for line in lines)}

    def _memory_after(self, results: Results, gradebooks: dict[str, str]) -> Memory:
        former = set(self._memory.former if self._memory else []) | scores_shown(self._shown)
        seen = {name: sorted(entries) for name, entries in self.typed.seen.items()}
        digests = [digest(text.encode()) for text in gradebooks.values()]
        return Memory(former=sorted(former - scores_shown(results)), seen=seen, digests=digests)

    def _roundings(self) -> list[str]:
        return [
            f"{new.student}, question {new.question}: {new.score:g} counts as {rounded(new.score):g}."
            for new in self.overrides.overrides
            if new.score != rounded(new.score) and new not in self._stored.overrides
        ]

    def _changes(self, results: Results) -> list[str]:
        """A grade that was final may have been uploaded or handed back."""
        before = {student.id: student.score for student in self._shown.students if student.is_final}
        changes = [
            f"{student.id} from {before[student.id]:g} to {_standing(student)}"
            for student in results.students
            if student.id in before and not (student.is_final and student.score == before[student.id])
        ]
        if not changes:
            return []
        notices = [f"Totals that changed: {first_few(changes)}."]
        if results.worksheet and results.worksheet == self.earlier.worksheet:
            notices.append(
                "Moodle skips a grade that is newer than the worksheet. If you have uploaded grades since you "
                "downloaded it, download it again, and grade with --worksheet FILE."
            )
        return notices


def _standing(student: StudentResult) -> str:
    return f"{student.score:g}" if student.is_final else "not final"


def first_few(items: list[str]) -> str:
    return ", ".join(items[:_MOST_NAMED]) + (f" and {len(items) - _MOST_NAMED} more" if items[_MOST_NAMED:] else "")


def feedback_file(student: str) -> str:
    """A name that is safe, and that no other student has even where the file system ignores case."""
    name = re.sub(r"[^a-z0-9_@.-]", "_", student.lower())[:80].lstrip(".")
    if name != student or re.match(r"(con|prn|aux|nul|com\d|lpt\d)\b", name):
        name = f"{name.replace('.', '_')}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
    return f"feedback/{name}.html"


def override(folder: Path | str, student_id: str, question_id: str, score: float | None, comment: str = "") -> Results:
    """Set one score by hand, or with `None` go back to the automatic mark, and rewrite the results."""
    folder = Path(folder)
    if not (folder / RESULTS_FILE).exists():
        raise InputError(f"{folder} holds no {RESULTS_FILE}. Run verify grade first.")
    with locked(folder):
        opened = ResultsFolder(folder)
        student = next((student for student in opened.earlier.students if student.id == student_id), None)
        question = next((q for q in student.questions if q.id == question_id), None) if student else None
        stored = opened.overrides.find(student_id, question_id)
        if student and question and score is not None:
            opened.overrides.set(student, question, score, comment)
        elif score is None and (question or stored):
            opened.overrides.withdraw(student_id, question_id)
        else:
            raise InputError(f"There is no student {student_id!r} with a question {question_id!r}. See gradebook.csv.")
        opened.typed.settle(student_id, question_id, score)
        opened.take_typed_scores()
        news = []
        if stored and stored.score != score:
            news.append(f"{student_id} had {stored.score:g} from a person for question {question_id}.")
        return opened.publish(opened.earlier, news)
