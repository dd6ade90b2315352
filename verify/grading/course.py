"""Grading a class from end to end."""

from functools import partial
from pathlib import Path

from verify.grading import gradebooks, grouping
from verify.grading.assignment import load_assignment
from verify.grading.marking import Marker, mark_class, prepare
from verify.grading.overrides import OVERRIDES_FILE
from verify.grading.publishing import FILES, ResultsFolder
from verify.grading.results import QuestionSummary, Results, WrongGroup
from verify.grading.submissions import read_submissions
from verify.language.errors import InputError
from verify.runtime.parallel import parallel_map


def grade(
    assignment: Path | str,
    submissions: Path | str,
    output: Path | str,
    *,
    reveal_key: bool = False,
    worksheet: Path | str | None = None,
    plain_names: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Mark every submission, write the results into the folder `output`, and return them with overrides applied."""
    submissions, output = Path(submissions), Path(output)
    inputs = {Path(path).resolve() for path in (submissions, worksheet) if path}
    if inputs & {(output / name).resolve() for name in ("", "feedback", OVERRIDES_FILE, *FILES)}:
        raise InputError(f"The results in {output} would be written over the input. Choose another folder.")
    loaded = load_assignment(Path(assignment))
    sheet = gradebooks.read_worksheet(Path(worksheet), loaded.total) if worksheet else None
    ResultsFolder(output)  # A fault in what reviewers typed should show before the marking, not after it.
    marker = prepare(loaded, seed)
    roll = read_submissions(submissions, loaded.ids, plain_names=plain_names, skip=output)
    marker = marker.sampled(jobs, scheduler)
    students = mark_class(marker, roll.submissions, jobs, scheduler)
    wrong = [(id, grouping.wrong_answers(students, position)) for position, id in enumerate(marker.ready)]
    results = Results(
        title=loaded.title,
        total=loaded.total,
        reveal_key=reveal_key,
        notices=roll.notices,
        questions=parallel_map(partial(_summary, marker), wrong, jobs=jobs, scheduler=scheduler, threads=True),
        students=students,
        worksheet=sheet,
    )
    if sheet:
        results.notices += gradebooks.worksheet_notices(sheet, results)
    return ResultsFolder(output).publish(results)


def _summary(marker: Marker, wrong: tuple[str, list[WrongGroup]]) -> QuestionSummary:
    id, groups = wrong
    question = marker.ready[id]
    setting = marker.setting(question)
    if id in marker.keys:
        groups = grouping.merged(groups, marker.keys[id], setting)
    return QuestionSummary(
        **question.model_dump(include={"id", "points", "extra_credit", "prompt"}),
        key=marker.keys.get(id) or (question.answer and question.read(question.answer, setting)),
        wrong_groups=groups if question.answer else [],  # no two tables of samples are the same answer
    )
