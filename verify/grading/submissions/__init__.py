"""Reading a class's submissions: a table, or a folder or zip of files, as it comes from Canvas or Moodle or by hand."""

import re
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from verify.grading.submissions.documents import READABLE, TABLES, find_answers
from verify.grading.submissions.files import (
    EMPTY_FOLDER,
    MEGABYTE,
    File,
    folder_files,
    open_zip,
    single_file,
    zip_files,
)
from verify.grading.submissions.owners import by_owner, under_own_name, without_wrapper
from verify.grading.submissions.records import Answer, QuestionIds, Roll, Submission
from verify.grading.submissions.tables import read_table
from verify.language.errors import InputError
from verify.runtime import workers

MAX_TEXT_BYTES = 2 * MEGABYTE
MAX_STUDENT_BYTES = 50 * MEGABYTE
MAX_STUDENT_FILES = 1000
READING_SECONDS = 20

# Code, and what TeX leaves behind: no answer is expected there, so passing over them calls for no review.
_BESIDE_THE_POINT = re.compile(
    r"\.(aux|bbl|bib|blg|bst|fdb_latexmk|fls|log|out|toc|gz|py|pyc|r|jl|m|c|cpp|h|sh|npy|npz|json|toml|ya?ml)"
)


def read_submissions(
    path: Path, questions: QuestionIds, *, plain_names: bool = False, skip: Path | None = None
) -> Roll:
    """Every student under `path`, in the order of a table's rows or of the files' names. `skip` is a folder to omit."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a folder, a zip, or a CSV or xlsx table.")
    if path.is_file() and path.suffix.lower() in (*TABLES, ".xlsx"):
        roll = read_table(path, questions)
    else:
        with ExitStack() as stack:
            owned = by_owner(_files(path, skip, stack), plain_names=plain_names)
            roll = Roll([_with_answers(submission, files, questions) for submission, files in owned])
        if len(owned) == 1 and len(owned[0][1]) > 1 and owned[0][0].platform == "plain":
            roll.notices.append(
                f"All the files were taken as one student's, {owned[0][0].id}. If that is the class, give that folder."
            )
    if not roll.submissions:
        raise InputError(f"{path} holds no submissions.")
    _keep_namesakes_apart(roll.submissions)
    roll.notices += [
        f"{s.id}: {note}" for s in roll.submissions for note in (s.identity_problem, *s.unread[:3]) if note
    ]
    return roll


def read_one(path: Path, questions: QuestionIds) -> Submission:
    """A file, zip or folder that is all one student's work."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    files = folder_files(path) if path.is_dir() else [single_file(path.resolve(), path.name)]
    return _with_answers(Submission(path.stem), files, questions)


def _files(path: Path, skip: Path | None, stack: ExitStack) -> list[File]:
    try:
        if path.is_dir():
            return without_wrapper(under_own_name(path.resolve().name, folder_files(path, skip)), zipped=False)
        if path.suffix.lower() == ".zip":
            return without_wrapper(zip_files(stack.enter_context(open_zip(path))), zipped=True)
    except InputError as error:
        raise type(error)(f"{path}: {error.cause}") from error
    if path.suffix.lower() not in READABLE:
        raise InputError(f"{path} is not a folder, a zip, or a CSV or xlsx table. Save it as one of those.")
    return [single_file(path.resolve(), path.name)]


def _with_answers(submission: Submission, files: list[File], questions: QuestionIds) -> Submission:
    files = [file for file in _unzipped(files, submission.unread) if file.path.name != EMPTY_FOLDER]
    if len(files) > MAX_STUDENT_FILES:
        submission.unread.append(f"There are more than {MAX_STUDENT_FILES:,} files, so none was read.")
        return submission
    try:
        found = workers.call(find_answers, _contents(files, submission.unread), questions, seconds=READING_SECONDS)
    except workers.WorkerStopped as error:
        submission.unread.append(f"The files could not be read: {error}.")
        return submission
    submission.unread += found.problems
    for question, answer in found.answers:
        submission.add(question, answer)
    if len(submission.answers) < len(questions.ids):
        submission.unread += _passed_over(files)
    if files and not found.has_marks and not submission.unread:
        first = questions.ids[0]
        submission.unread.append(rf"No answer is marked with \begin{{answer}}{{{first}}} or 'Answer {first}:'.")
    for question, doubt in found.doubts.items():
        submission.answers.setdefault(question, Answer(problem=doubt))
    return submission


def _unzipped(files: list[File], unread: list[str]) -> list[File]:
    """Replace a student's own zips by their members. A zip within those is not opened."""
    result, allowance = [], MAX_STUDENT_BYTES
    for file in files:
        if file.suffix != ".zip":
            result.append(file)
            continue
        try:
            members = zip_files(open_zip(file.read(allowance)))
            allowance -= file.size
            result += [replace(member, path=file.path / member.path) for member in members]
        except InputError as error:
            unread.append(f"{file.path}: {error.cause}")
    return result


def _contents(files: list[File], unread: list[str]) -> dict[str, bytes]:
    contents: dict[str, bytes] = {}
    allowance = MAX_STUDENT_BYTES
    for file in (file for file in files if file.suffix in READABLE):
        name = file.path.as_posix()
        try:
            data = file.read(allowance if file.suffix == ".ipynb" else min(allowance, MAX_TEXT_BYTES))
        except InputError as error:
            unread.append(f"{name}: {error.cause}")
            continue
        allowance -= len(data)
        contents[f"{len(contents)}/{name}" if name in contents else name] = data
    return contents


def _passed_over(files: list[File]) -> list[str]:
    """The files that we cannot read and that may hold an answer. A PDF beside its source holds no more than that."""
    sources = {file.path.stem for file in files if file.suffix in READABLE}
    return [
        f"Only a PDF was handed in ({file.path}, {file.size:,} bytes); answers are read from its source."
        if file.suffix == ".pdf" and not sources
        else f"{file.path} ({file.size:,} bytes) is of a kind that is not read."
        for file in files
        if file.path.stem not in sources and not _BESIDE_THE_POINT.fullmatch(file.suffix)
    ]


def _keep_namesakes_apart(submissions: list[Submission]) -> None:
    """Submissions under one id are all marked, each under an id of its own, and a person chooses among them."""
    alike = defaultdict(list)
    for submission in submissions:
        alike[re.sub(r" \(\d+\)$", "", submission.id.casefold())].append(submission)
    seen = Counter(submission.id for submission in submissions)
    for group in (group for group in alike.values() if len(group) > 1):
        for submission in group:
            submission.identity_problem = f"Duplicate: {len(group)} submissions have the id {group[0].id!r}."
        for copy, submission in enumerate(group[1:], 2):
            if seen[submission.id] > 1:
                submission.id = f"{submission.id} (duplicate {copy})"
