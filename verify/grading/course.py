"""Grading a class from end to end."""

from functools import partial
from pathlib import Path

from verify.grading import additions, grouping, moodle
from verify.grading.assignment import load_assignment
from verify.grading.marking import Marker, mark_class, prepare
from verify.grading.publishing import FILES, ResultsFolder, first_few, locked
from verify.grading.results import QuestionSummary, Results, WrongGroup
from verify.grading.submissions import read_one, read_submissions
from verify.grading.submissions.records import QuestionIds, Roll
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
    replace: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Mark every submission, write the results into the folder `output`, and return them with overrides applied.

    Students of earlier runs into that folder stay in the class, unless `replace` is set.
    """
    submissions, output = Path(submissions), Path(output)
    inputs = {Path(path).resolve() for path in (submissions, worksheet) if path}
    if inputs & {(output / name).resolve() for name in ("", "feedback", *FILES)}:
        raise InputError(f"The results in {output} would be written over the input. Choose another folder.")
    loaded = load_assignment(Path(assignment))
    sheet = moodle.read_worksheet(Path(worksheet), loaded.total) if worksheet else None
    marker = prepare(loaded, seed)
    roll = read_submissions(submissions, loaded.ids, plain_names=plain_names, skip=output)
    with locked(output):
        folder = ResultsFolder(output, inputs)
        folder.take_typed_scores()  # A fault in what reviewers typed should show before the marking, not after it.
        earlier = folder.earlier
        if additions.has_no_names(earlier, roll.submissions, loaded.ids.ids):
            roll = _under_folders_name(submissions, loaded.ids)
        whole = additions.joined(earlier, roll.submissions, loaded.ids.ids, replace=replace)
        if earlier.students and earlier.title != loaded.title and not replace:
            _refuse_another_assignment(folder, whole)
        news = _comings_and_goings(whole)
        if sheet is None and earlier.worksheet:
            if earlier.title == loaded.title and moodle.other_maximum(earlier.worksheet, loaded.total) is None:
                sheet = earlier.worksheet
            else:
                news.append("The title or the total has changed, so download Moodle's worksheet again.")
        marker = marker.sampled(jobs, scheduler)
        students = mark_class(marker, whole.submissions, jobs, scheduler)
        wrong = [(id, grouping.wrong_answers(students, position)) for position, id in enumerate(marker.ready)]
        doubtful = [f"{s.id}: {s.identity_problem}" for s in students if s.identity_problem and s.id in whole.kept]
        results = Results(
            title=loaded.title,
            total=loaded.total,
            reveal_key=reveal_key,
            notices=roll.notices + doubtful,
            questions=parallel_map(partial(_summary, marker), wrong, jobs=jobs, scheduler=scheduler, threads=True),
            students=students,
            worksheet=sheet,
        )
        folder = ResultsFolder(output, inputs)  # Someone may have saved a sheet during the marking.
        folder.take_typed_scores()
        news += additions.carry_over(folder.overrides, earlier, whole.successors)
        return folder.publish(results, news)


def _under_folders_name(path: Path, questions: QuestionIds) -> Roll:
    """Otherwise each late student would be called "answers", and take the place of the one before."""
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        raise InputError(f"{path} does not say whose work it is. Name the file after the student, or give its folder.")
    submission = read_one(path.resolve(), questions)
    if path.is_dir():
        submission.id = path.resolve().name  # an id may have a dot in it
    return Roll([submission], [f"{submission.id}: {note}" for note in submission.unread[:3]])


def _refuse_another_assignment(folder: ResultsFolder, whole: additions.Joined) -> None:
    """A new title may be a correction, or the next homework, which must not inherit students and scores."""
    if whole.kept or not additions.keeps_scored_answers(folder.overrides, folder.earlier, whole.successors):
        raise InputError(
            f"{folder.path} holds the results of {folder.earlier.title!r}. Choose another folder. "
            "If only the title has changed, grade the whole class with --replace."
        )


def _comings_and_goings(whole: additions.Joined) -> list[str]:
    renamed = [f"{id} is now {successor.id}" for id, successor in whole.successors.items() if successor.id != id]
    lists = {
        "Added to the class": whole.added,
        "Kept from earlier runs, and marked again (--replace drops them)": whole.kept,
        "No longer in the class": whole.dropped,
        "Answers that changed": whole.changed,
        "Ids that changed": renamed,
    }
    return [f"{heading}: {first_few(items)}." for heading, items in lists.items() if items]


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
