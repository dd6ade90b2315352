"""The file names of a Canvas bulk download: `name[_LATE]_user_attachment_file`, or `name[_LATE]_user_text.html`.

A group's work has the group's name and the user id of one member. Canvas removes a number from the middle of a name,
but not from its end. So `team_1_107_9007_a.md` is either the file a.md of the group Team_1 and the user 107, or the
file 9007_a.md of the user 1. The rest of the download usually tells which. If not, no grade is exported.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from verify.grading.submissions.records import Submission

_AFTER_ID = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{{5}}){_AFTER_ID}")
_NAMED = re.compile(rf"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_AFTER_ID}")
_NUMBERED = re.compile(rf"(?P<name>[^/]*?_\d+)(?P<late>)_(?P<id>[1-9]\d*){_AFTER_ID}")
_GROUP = re.compile(r"(?:team|group|grp|gruppe|groupe|grupo|gruppo|groep|equipo|[eé]quipe|pair|project|section)_\d+$")


@dataclass(frozen=True)
class _Reading:
    name: str
    id: str
    late: bool
    attachment: str
    file: str


def is_download_name(path: str) -> bool:
    return bool(_readings(path))


def owners(paths: list[str]) -> dict[str, tuple[Submission, str]]:
    """For each path of a download, its owner and the name that the owner gave the file."""
    readings = {path: found for path in paths if (found := _readings(path))}
    download = _Download(list(readings.values()))
    result, files = {}, defaultdict(set)
    for path, found in readings.items():
        if reading := found[0] if len(found) == 1 else download.choice(*found):
            result[path] = Submission(reading.id, reading.name, "canvas", reading.late), reading.file
            if reading.attachment:
                files[reading.attachment].add(reading.file)
        else:
            result[path] = _in_doubt(path, *found), found[0].file
    # Canvas numbers every upload. Names like `hw_2024_3_s001.tex` fit its pattern, but repeat the number.
    return result if all(len(names) == 1 for names in files.values()) else {}


def _readings(path: str) -> list[_Reading]:
    """With two, the second has the number as a part of the name."""
    first = _ANONYMOUS.fullmatch(path) or _NAMED.fullmatch(path)
    if first is None:
        return []
    second = _NUMBERED.fullmatch(path)
    matches = [first, second] if second and second["name"] == f"{first['name']}_{first['id']}" else [first]
    return [
        _Reading(m["name"], m["id"], bool(m["late"]), m["attachment"] or "", m["file"] or m["typed"]) for m in matches
    ]


class _Download:
    """What the names that have only one reading, and the others taken together, say of a doubtful one."""

    def __init__(self, readings: list[list[_Reading]]) -> None:
        certain = [found[0] for found in readings if len(found) == 1]
        self._owners = {(reading.name, reading.id) for reading in certain}
        # The uploads to one assignment are numbered at about the same time, so their numbers are about as long.
        self._lengths = {len(reading.attachment) for reading in certain if reading.attachment}
        self._numbers = defaultdict(set)
        for found in readings:
            if len(found) == 2:
                self._numbers[found[0].name].add(found[0].id)

    def choice(self, student: _Reading, group: _Reading) -> _Reading | None:
        for reading in (student, group):
            if (reading.name, reading.id) in self._owners:
                return reading
        if _GROUP.search(group.name):
            return group
        # Groups are numbered from 1, or carry the number of a course or a year.
        if len(student.id) > 3 and not re.fullmatch(r"20\d\d", student.id):
            return student
        if not group.attachment:
            return group
        fitting = [reading for reading in (student, group) if len(reading.attachment) in self._lengths]
        if len(fitting) == 1:
            return fitting[0]
        if len(group.attachment) < min(3, len(student.attachment)):  # a file named after its problem, as 1_proof.tex
            return student
        return group if len(self._numbers[student.name]) > 1 else None


def _in_doubt(path: str, student: _Reading, group: _Reading) -> Submission:
    as_student = f"{student.name}_{student.id}_{student.attachment}_{student.file.replace('_', '-', 1)}"
    as_group = f"{student.name}{student.id}{path.removeprefix(group.name)}"
    problem = (
        f"{path} may be the work of Canvas's user {student.id}, or of user {group.id} for the group {group.name}. "
        f"Rename it {as_student} or {as_group}, and grade again."
    )
    return Submission(f"{student.id} or {group.id}", student.name, "canvas", identity_problem=problem)
