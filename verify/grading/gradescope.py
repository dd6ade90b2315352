"""A Gradescope autograder: the zip to upload, and the run inside Gradescope's container."""

import importlib.metadata
import json
import re
import sys
import zipfile
from pathlib import Path

import verify
from verify.grading.assignment import load_assignment
from verify.grading.marking import mark_student, prepare
from verify.grading.marks import Outcome
from verify.grading.results import QuestionResult, StudentResult
from verify.grading.submissions import read_one
from verify.runtime.files import replacing, write_text

# Gradescope's default image has a Python that is too old for us, so uv fetches another.
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
apt-get update
apt-get install -y python3-venv
python3 -m venv "$source/installer"
"$source/installer/bin/pip" install uv
"$source/installer/bin/uv" venv --python {python} "$source/venv"
"$source/installer/bin/uv" pip install --python "$source/venv" --compile-bytecode -r "$source/requirements.txt"
"""
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
cd "$root/source"
export PYTHONPATH="$root/source"
exec venv/bin/python -c 'from verify.cli import main; main()' autograde "$root" --visibility {visibility} --seed {seed}
"""


def build_zip(assignment: Path, output: Path, *, visibility: str = "after_published", seed: int = 0) -> None:
    """Pack the assignment with this very copy of verify, and pin its libraries, so that both give the same marks."""
    prepare(load_assignment(assignment), seed)
    scripts = {
        "setup.sh": _SETUP.format(python=f"{sys.version_info.major}.{sys.version_info.minor}"),
        "run_autograder": _RUN.format(visibility=visibility, seed=seed),
    }
    package = Path(verify.__file__).parent
    with (
        replacing(output) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zip,
    ):
        for name, script in scripts.items():
            executable = zipfile.ZipInfo(name)
            executable.create_system, executable.external_attr = 3, 0o100755 << 16
            zip.writestr(executable, script)
        zip.writestr("requirements.txt", _pinned_requirements())
        zip.write(assignment, "assignment.toml")
        for path in sorted(package.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                zip.write(path, path.relative_to(package.parent))


def _pinned_requirements() -> str:
    required = (line for line in importlib.metadata.requires("verify-proofs") or [] if "extra ==" not in line)
    names = (re.split(r"[^\w.-]", line)[0] for line in required)
    return "".join(f"{name}=={importlib.metadata.version(name)}\n" for name in names)


def autograde(root: Path, *, visibility: str = "after_published", seed: int = 0) -> None:
    """Mark `root/submission` against `root/source/assignment.toml`, and write `root/results/results.json`."""
    marker = prepare(load_assignment(root / "source" / "assignment.toml"), seed).sampled()
    submission = read_one(root / "submission", marker.assignment.ids)
    student = mark_student(marker, submission)
    results = {
        "score": student.score,
        "output": "\n".join([*submission.unread, *map(_reading, student.questions)]),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": _tests(student, visibility),
    }
    write_text(root / "results" / "results.json", json.dumps(results, indent=2) + "\n")


def _reading(question: QuestionResult) -> str:
    """What a student sees at once: how the answer was read, which says nothing of whether it is right."""
    if question.outcome is Outcome.MISSING:
        return f"{question.id}: no answer found"
    return f"{question.id}: read as {question.reading}" if question.reading else f"{question.id}: {question.message}"


def _tests(student: StudentResult, visibility: str) -> list[dict[str, object]]:
    """Gradescope has no state for "needs review", so that goes in the test's name and tags."""
    return [
        {
            "name": f"Question {question.id}"
            + (" (to be marked by hand)" if question.outcome is Outcome.REVIEW else ""),
            "number": str(number),
            "score": question.score,
            "max_score": question.points,
            "output": question.message or question.outcome.capitalize(),
            "tags": [question.outcome],
            "visibility": visibility,
        }
        for number, question in enumerate(student.questions, 1)
    ]
