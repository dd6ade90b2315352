"""The commands for homework: handing it out, previewing answers, testing the key, marking and overriding."""

import sys
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verify.cli import shared
from verify.cli.shared import ALL_WELL, BAD_INPUT, PATH, REFUTED, UNDECIDED, cli, print_json
from verify.language.errors import InputError
from verify.runtime.terminal import printable

if TYPE_CHECKING:
    from verify.grading.results import Results

_printable = partial(printable, keep="\n")
assignment_file = click.argument("assignment", type=PATH)
when_visible = click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published", "hidden"]),
    default="after_published",
    help="When students see their marks.",
)


@cli.command()
@assignment_file
@click.argument("submissions", type=PATH)
@shared.output("grades", "The folder for the results.")
@click.option("--reveal-key", is_flag=True, help="Show the key in students' feedback.")
@click.option("--worksheet", type=PATH, help="Moodle's offline grading worksheet, to fill in.")
@click.option("--replace", is_flag=True, help="Drop the students of earlier runs who are not among these submissions.")
@click.option("--plain-names", is_flag=True, help="Take file names as student ids, even if they look like Canvas's.")
@shared.seed
@shared.jobs()
@shared.scheduler
@shared.as_json
def grade(assignment: Path, submissions: Path, output: Path, as_json: bool, **options: Any) -> None:
    """Mark a class.

    Writes gradebooks, feedback, a class page and a review queue.
    ASSIGNMENT is a TOML file. SUBMISSIONS is a folder, a zip (Canvas, Moodle), or a CSV or xlsx table.
    """
    from verify import grading

    results = grading.grade(assignment, submissions, output, **options)
    if as_json:
        _print_notices(results.notices)
        print_json(results.model_dump(mode="json", exclude={"worksheet"}))
    else:
        _summarise(results, output)


@cli.command()
@click.argument("results", type=PATH)
@click.argument("student")
@click.argument("question")
@click.argument("score", type=float, required=False)
@click.option("--comment", default="", help="Shown in the student's feedback.")
@click.option("--clear", is_flag=True, help="Go back to the automatic mark.")
def override(results: Path, student: str, question: str, score: float | None, comment: str, clear: bool) -> None:
    """Set one score by hand. It is kept when the class is marked again.

    RESULTS is the folder that verify grade wrote, and SCORE is in points.
    """
    from verify import grading

    if clear == (score is not None):
        raise InputError("Give either a score or --clear.")
    changed = grading.override(results, student, question, score, comment)
    _summarise(changed, results)


@cli.command("check-key")
@assignment_file
@shared.seed
@shared.as_json
def check_key(assignment: Path, seed: int, as_json: bool) -> None:
    """Test an assignment's key before it goes out.

    Its known mistakes and test answers are marked too. Check that each formula is read as you meant it.
    """
    from verify import grading
    from verify.grading.keys import Unfinished

    faults = grading.check_key(assignment, seed=seed)
    readings = grading.key_readings(assignment)
    if as_json:
        print_json({"questions": [{"id": id, "faults": faults[id], "readings": readings[id]} for id in faults]})
    else:
        for id, found in faults.items():
            print("\n".join(f"{id}: {fault}" for fault in found or ["ok"]))
            for reading in readings[id]:
                print(f"    {reading['role']} read as  {reading['reading']}")
                for part in ("given", "presumed"):
                    if reading[part]:
                        print(f"        {part}  {'; '.join(reading[part])}")
    unfinished = [isinstance(fault, Unfinished) for found in faults.values() for fault in found]
    if unfinished:
        sys.exit(UNDECIDED if all(unfinished) else REFUTED)


@cli.command()
@assignment_file
@shared.output("handout", "The folder for the files.")
def handout(assignment: Path, output: Path) -> None:
    """Write the students' handout.

    With it come answer templates, and the keyless file for verify preview.
    """
    from verify import grading

    print(*grading.write_handout(assignment, output), sep="\n")


@cli.command()
@click.argument("questions", type=PATH)
@click.argument("answers", type=PATH)
@shared.output(None, "Also typeset them in this HTML file.")
@shared.as_json
def preview(questions: Path, answers: Path, output: Path | None, as_json: bool) -> None:
    """Show how your answers will be read. It does not say whether they are right.

    QUESTIONS is questions.toml, from the handout. ANSWERS is a file, a zip or a folder.
    """
    from verify import grading

    readings = grading.preview(questions, answers, output)
    if as_json:
        print_json({"questions": [reading._asdict() for reading in readings]})
    else:
        for reading in readings:
            shown = "\n    ".join(filter(None, [reading.reading, reading.problem])) or "no answer found"
            print(f"{reading.id}: {_printable(shown)}")
    sys.exit(BAD_INPUT if any(reading.problem for reading in readings) else ALL_WELL)


@cli.command()
@assignment_file
@shared.output("autograder.zip", "The zip to write.")
@when_visible
@shared.seed
def gradescope(assignment: Path, output: Path, visibility: str, seed: int) -> None:
    """Build a Gradescope autograder zip."""
    from verify.grading.gradescope import build_zip

    build_zip(assignment, output, visibility=visibility, seed=seed)
    print(output)


@cli.command(hidden=True)
@click.argument("root", type=PATH)
@when_visible
@shared.seed
def autograde(root: Path, visibility: str, seed: int) -> None:
    """What the autograder zip runs inside Gradescope."""
    from verify.grading import gradescope

    gradescope.autograde(root, visibility=visibility, seed=seed)


def _print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"notice: {_printable(notice)}", file=sys.stderr)


def _summarise(results: "Results", folder: Path) -> None:
    """What stops an upload comes last, where no other line hides it."""
    from verify.grading.moodle import NEEDS_WORKSHEET

    _print_notices(notice for notice in results.notices if notice != NEEDS_WORKSHEET)
    counts = Counter(question.outcome for student in results.students for question in student.questions)
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    print(f"{_printable(results.title)}: {len(results.students)} students; {outcomes}.")
    print(f"Open {folder / 'class.html'}; scores are in {folder / 'gradebook.csv'}.")
    if any(student.pending for student in results.students):
        print(f"Fill in the score column of {folder / 'review.csv'}, then grade again.")
    if NEEDS_WORKSHEET in results.notices:
        print(f"\n{NEEDS_WORKSHEET}", file=sys.stderr)
