"""The results folder: gradebooks, feedback, the class page, the review queue, and the record that they come from."""

import hashlib
import re
import tempfile
from pathlib import Path

from verify.grading import gradebooks, pages
from verify.grading.overrides import OVERRIDES_FILE, QUEUE_FILE, Overrides, overridden, read_overrides, review_queue
from verify.grading.results import Results, load
from verify.language.errors import InputError
from verify.runtime.files import write_text

RESULTS_FILE = "results.json"
_GRADEBOOKS = {
    "gradebook.csv": gradebooks.plain,
    "gradebook-canvas.csv": gradebooks.canvas,
    "gradebook-moodle.csv": gradebooks.moodle,
}
FILES = (*_GRADEBOOKS, "class.html", RESULTS_FILE, QUEUE_FILE)


class ResultsFolder:
    """Opening it reads what an earlier run and its reviewers left there, so that a fault shows before any marking."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. Give a folder for the results.")
        self.path = path
        self.earlier = load(Results, path / RESULTS_FILE) if (path / RESULTS_FILE).exists() else None
        self.overrides: Overrides = read_overrides(path, self.earlier)

    def publish(self, automatic: Results) -> Results:
        """Write everything for these marks, and return them with the overrides applied.

        All files are made in a scratch folder and only then moved in, so an interruption leaves the earlier ones.
        """
        write_text(self.path / OVERRIDES_FILE, self.overrides.model_dump_json(indent=2) + "\n")
        results = overridden(automatic, self.overrides)
        feedback = {student.id: feedback_file(student.id) for student in results.students}
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".") as scratch:
            staged = Path(scratch)
            for student in results.students:
                write_text(staged / feedback[student.id], pages.feedback(results, student))
            for name, form in _GRADEBOOKS.items():
                write_text(staged / name, form(results))
            write_text(staged / "class.html", pages.class_page(results, feedback))
            write_text(staged / QUEUE_FILE, review_queue(results))
            write_text(staged / RESULTS_FILE, automatic.model_dump_json(indent=1) + "\n")
            (self.path / "feedback").mkdir(exist_ok=True)
            for name in (*feedback.values(), *FILES):
                (staged / name).replace(self.path / name)
        for student in self.earlier.students if self.earlier else []:
            if student.id not in feedback:
                (self.path / feedback_file(student.id)).unlink(missing_ok=True)
        self.earlier = automatic
        return results


def feedback_file(student: str) -> str:
    """A name that is safe, and that no other student has even where the file system ignores case."""
    name = re.sub(r"[^a-z0-9_@.-]", "_", student.lower())[:80].lstrip(".")
    if name != student or re.match(r"(con|prn|aux|nul|com\d|lpt\d)\b", name):
        name = f"{name.replace('.', '_')}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
    return f"feedback/{name}.html"


def override(folder: Path | str, student_id: str, question_id: str, score: float | None, comment: str = "") -> Results:
    """Set one score by hand, or with `None` go back to the automatic mark, and rewrite the results."""
    results_folder = ResultsFolder(Path(folder))
    results = results_folder.earlier
    if results is None:
        raise InputError(f"{folder} holds no {RESULTS_FILE}. Run verify grade first.")
    student = next((student for student in results.students if student.id == student_id), None)
    question = next((q for q in student.questions if q.id == question_id), None) if student else None
    if student is None or question is None:
        raise InputError(f"There is no student {student_id!r} with a question {question_id!r}. See gradebook.csv.")
    if score is None:
        results_folder.overrides.withdraw(student_id, question_id)
    else:
        results_folder.overrides.set(student, question, score, comment)
    return results_folder.publish(results)
