"""Whose file is this? The names that Canvas and Moodle give in a bulk download, and plain ones."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from verify.grading.submissions import canvas
from verify.grading.submissions.files import EMPTY_FOLDER, File
from verify.grading.submissions.records import Platform, Submission

# The number is a participant's or a team's, and the team of those who are in no group has none.
_MOODLE = re.compile(r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+[_/]+(?P<file>.+)")

Owned = tuple[Submission, list[File]]


def by_owner(files: list[File], *, plain_names: bool = False) -> list[Owned]:
    """Group files by student. Each file's path becomes its path within that student's work."""
    from_canvas = {} if plain_names else canvas.owners([file.path.as_posix() for file in files])
    owners: dict[tuple[Platform, str], Owned] = {}
    for file in files:
        path = file.path.as_posix()
        owner, own_path = (not plain_names and _moodle(path)) or from_canvas.get(path) or _plain(file.path)
        submission, owned = owners.setdefault((owner.platform, owner.id), (owner, []))
        submission.late |= owner.late
        owned.append(replace(file, path=PurePosixPath(own_path)))
    return list(owners.values())


def under_own_name(folder: str, files: list[File]) -> list[File]:
    """A folder taken out of a Moodle download is one student's work, and its name says whose."""
    if not _moodle(f"{folder}/file"):
        return files
    return [replace(file, path=folder / file.path) for file in files]


def without_wrapper(files: list[File], *, zipped: bool) -> list[File]:
    """Drop the outer folder that zipping a folder adds, or that unzipping a course site's download does."""
    tops = {file.path.parts[0] for file in files}
    if len(tops) != 1 or any(len(file.path.parts) == 1 or _moodle(file.path.as_posix()) for file in files):
        return files
    inner = [replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files]
    names = [file.path.as_posix() for file in inner]
    unwrap = (zipped and names != [EMPTY_FOLDER]) or all(
        _moodle(name) or canvas.is_download_name(name) for name in names
    )
    return without_wrapper(inner, zipped=False) if unwrap else files


def _moodle(path: str) -> tuple[Submission, str] | None:
    match = _MOODLE.fullmatch(path)
    return (Submission(match["id"] or match["name"], match["name"], "moodle"), match["file"]) if match else None


def _plain(path: PurePosixPath) -> tuple[Submission, str]:
    if len(path.parts) == 1:
        return Submission(path.name.removesuffix(".synctex.gz") if path.suffix == ".gz" else path.stem), path.name
    return Submission(path.parts[0]), "/".join(path.parts[1:])
