"""The commands for homework: handing it out, previewing answers, testing the key, marking and overriding."""

import sys
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verify.cli.app import ALL_WELL, BAD_INPUT, REFUTED, AsJson, Jobs, Scheduler, Seed, app, print_json
from verify.language.errors import InputError

if TYPE_CHECKING:
    from verify.grading.results import Results

AssignmentFile = Annotated[Path, typer.Argument(metavar="ASSIGNMENT", help="The assignment's TOML file.")]


class Visibility(StrEnum):
    VISIBLE = "visible"
    AFTER_DUE_DATE = "after_due_date"
    AFTER_PUBLISHED = "after_published"
    HIDDEN = "hidden"


WhenVisible = Annotated[Visibility, typer.Option(help="When students see their marks.")]


@app.command()
def grade(
    assignment: AssignmentFile,
    submissions: Annotated[Path, typer.Argument(help="A folder, a zip (Canvas, Moodle), or a CSV or xlsx table.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results.")] = Path("grades"),
    reveal_key: Annotated[bool, typer.Option("--reveal-key", help="Show the key in students' feedback.")] = False,
    worksheet: Annotated[Path | None, typer.Option(help="Moodle's offline grading worksheet, to fill in.")] = None,
    plain_names: Annotated[
        bool, typer.Option("--plain-names", help="Take file names as student ids, even if they look like Canvas's.")
    ] = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Mark a class, and write gradebooks, feedback, a class page and a review queue."""
    from verify import grading

    results = grading.grade(
        assignment,
        submissions,
        output,
        reveal_key=reveal_key,
        worksheet=worksheet,
        plain_names=plain_names,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
    )
    for notice in results.notices:
        print(f"notice: {_printable(notice)}", file=sys.stderr)
    if as_json:
        print_json(results.model_dump(mode="json", exclude={"worksheet"}))
    else:
        _summarise(results, output)


@app.command()
def override(
    results: Annotated[Path, typer.Argument(help="The folder that verify grade wrote.")],
    student: str,
    question: str,
    score: Annotated[float | None, typer.Argument(help="In points.")] = None,
    comment: Annotated[str, typer.Option(help="Shown in the student's feedback.")] = "",
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the automatic mark.")] = False,
) -> None:
    """Set one score by hand. It is kept when the class is marked again."""
    from verify import grading

    if clear == (score is not None):
        raise InputError("Give either a score or --clear.")
    _summarise(grading.override(results, student, question, score, comment), results)


@app.command("check-key")
def check_key(assignment: AssignmentFile, seed: Seed = 0, as_json: AsJson = False) -> None:
    """Test an assignment's key, known mistakes and test answers before it goes out."""
    from verify import grading

    faults = grading.check_key(assignment, seed=seed)
    if as_json:
        print_json({"questions": [{"id": id, "faults": found} for id, found in faults.items()]})
    else:
        for id, found in faults.items():
            print("\n".join(f"{id}: {fault}" for fault in found or ["ok"]))
    raise typer.Exit(REFUTED if any(faults.values()) else ALL_WELL)


@app.command()
def handout(
    assignment: AssignmentFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the files.")] = Path("handout"),
) -> None:
    """Write the students' handout, answer templates, and the keyless file for verify preview."""
    from verify import grading

    print(*grading.write_handout(assignment, output), sep="\n")


@app.command()
def preview(
    questions: Annotated[Path, typer.Argument(help="questions.toml, from the handout.")],
    answers: Annotated[Path, typer.Argument(help="Your answers: a file, a zip or a folder.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Also typeset them in this HTML file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show how your answers will be read. It does not say whether they are right."""
    from verify import grading

    readings = grading.preview(questions, answers, output)
    if as_json:
        print_json({"questions": [reading._asdict() for reading in readings]})
    else:
        for reading in readings:
            print(f"{reading.id}: {_printable(reading.reading or reading.problem or 'no answer found')}")
    raise typer.Exit(BAD_INPUT if any(reading.problem for reading in readings) else ALL_WELL)


@app.command()
def gradescope(
    assignment: AssignmentFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The zip to write.")] = Path("autograder.zip"),
    visibility: WhenVisible = Visibility.AFTER_PUBLISHED,
    seed: Seed = 0,
) -> None:
    """Build a Gradescope autograder zip."""
    from verify.grading.gradescope import build_zip

    build_zip(assignment, output, visibility=visibility, seed=seed)
    print(output)


@app.command(hidden=True)
def autograde(root: Path, visibility: WhenVisible = Visibility.AFTER_PUBLISHED, seed: Seed = 0) -> None:
    """What the autograder zip runs inside Gradescope."""
    from verify.grading import gradescope

    gradescope.autograde(root, visibility=visibility, seed=seed)


def _summarise(results: "Results", folder: Path) -> None:
    counts = Counter(question.outcome for student in results.students for question in student.questions)
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    print(f"{_printable(results.title)}: {len(results.students)} students; {outcomes}.")
    print(f"Open {folder / 'class.html'}; scores are in {folder / 'gradebook.csv'}.")
    if any(student.pending for student in results.students):
        print(f"Fill in the score column of {folder / 'review.csv'}, then grade again.")


def _printable(text: str) -> str:
    """Students' text must not drive the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)
