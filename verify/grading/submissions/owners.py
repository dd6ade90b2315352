"""Whose file is this? The names that Canvas and Moodle give in a bulk download, and plain ones."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from verify.grading.submissions.files import EMPTY_FOLDER, File
from verify.grading.submissions.records import Platform, Submission

_CANVAS = re.compile(
    r"(?:(?P<late_anonymous>LATE_)?(?P<anonymous>anon_[A-Za-z0-9]{5})|(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
    r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>[^/]*)_(?P<id>\d+)_assignsubmission_[a-z]+[_/]+(?P<file>.+)")

Owned = tuple[Submission, list[File]]


def by_owner(files: list[File], *, plain_names: bool = False) -> list[Owned]:
    """Group files by student. Each file's path becomes its path within that student's work."""
    canvas = not plain_names and _attachments_are_distinct(files)
    owners: dict[tuple[Platform, str], Owned] = {}
    for file in files:
        path = file.path.as_posix()
        owner, own_path = (not plain_names and _moodle(path)) or (canvas and _canvas(path)) or _plain(file.path)
        submission, owned = owners.setdefault((owner.platform, owner.id), (owner, []))
        submission.late |= owner.late
        owned.append(replace(file, path=PurePosixPath(own_path)))
    return list(owners.values())


def without_wrapper(files: list[File], *, zipped: bool) -> list[File]:
    """Drop the outer folder that zipping a folder adds, or that unzipping a course site's download does."""
    tops = {file.path.parts[0] for file in files}
    if len(tops) != 1 or any(len(file.path.parts) == 1 or _moodle(file.path.as_posix()) for file in files):
        return files
    inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
    names = [file.path.as_posix() for file in inner]
    unwrap = (zipped and names != [EMPTY_FOLDER]) or all(_moodle(name) or _canvas(name) for name in names)
    return without_wrapper(inner, zipped=False) if unwrap else files


def _attachments_are_distinct(files: list[File]) -> bool:
    """Canvas numbers every upload. Names like `hw_2024_3_s001.tex` fit its pattern, but repeat the number."""
    names = defaultdict(set)
    for file in files:
        if (match := _CANVAS.fullmatch(file.path.as_posix())) and match["attachment"]:
            names[match["attachment"]].add(match["file"])
    return all(len(found) == 1 for found in names.values())


def _canvas(path: str) -> tuple[Submission, str] | None:
    if not (match := _CANVAS.fullmatch(path)):
        return None
    late = bool(match["late"] or match["late_anonymous"])
    owner = Submission(match["id"] or match["anonymous"], match["name"] or "", "canvas", late)
    return owner, match["file"] or match["typed"]


def _moodle(path: str) -> tuple[Submission, str] | None:
    match = _MOODLE.fullmatch(path)
    return (Submission(match["id"], match["name"], "moodle"), match["file"]) if match else None


def _plain(path: PurePosixPath) -> tuple[Submission, str]:
    if len(path.parts) == 1:
        return Submission(path.name.removesuffix(".synctex.gz") if path.suffix == ".gz" else path.stem), path.name
    return Submission(path.parts[0]), "/".join(path.parts[1:])
