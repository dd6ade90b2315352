"""Wrong answers, grouped by equivalence.

Comparing every pair would take quadratic time. So answers are first sorted by their values at a few fixed points, and
each is then compared only with the first answer that had the same values.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from itertools import permutations

from verify.grading.fingerprints import fingerprint
from verify.grading.forms import shape
from verify.grading.marks import Outcome
from verify.grading.results import StudentResult, WrongGroup
from verify.grading.setting import Interrupted, Setting, holds
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.runtime import workers


def wrong_answers(students: list[StudentResult], position: int) -> list[WrongGroup]:
    """The students who gave each reading that was not right, most common first."""
    groups: dict[tuple[str, float], WrongGroup] = {}
    for student in students:
        result = student.questions[position]
        if result.outcome in (Outcome.WRONG, Outcome.PARTIAL) and result.reading:
            group = WrongGroup(
                reading=result.reading, score=result.score, message=result.message, diagnosis=result.detail, students=[]
            )
            groups.setdefault((result.reading, result.score), group).students.append(student.id)
    return sorted(groups.values(), key=lambda group: -len(group.students))


def merged(groups: list[WrongGroup], key: str, setting: Setting) -> list[WrongGroup]:
    """Merge the groups whose readings are equal and earned the same. If that takes too long, they stay as they are."""
    readings = [group.reading for group in groups]
    leaders = list(range(len(groups)))
    if len(groups) > 1:
        with suppress(workers.WorkerStopped):
            leaders = workers.call(_leaders, readings, key, setting, seconds=30 + len(groups) / 10)
    members = defaultdict[tuple[int, float], list[WrongGroup]](list)
    for leader, group in zip(leaders, groups, strict=True):
        members[leader, group.score].append(group)
    together = [
        alike[0].model_copy(update={"students": [id for group in alike for id in group.students]})
        for alike in members.values()
    ]
    return sorted(together, key=lambda group: -len(group.students))


def _leaders(readings: list[str], key: str, setting: Setting) -> list[int]:
    """For each reading, the position of the first one that equals it."""
    firsts: dict[Hashable, tuple[int, Claim]] = {}
    leaders = list(range(len(readings)))
    frame = setting.read(key)[0]
    for position, reading in enumerate(readings):
        with suppress(InputError, Interrupted):
            claim = setting.read(reading)[0]
            signature = fingerprint(claim.statement, frame) or shape(claim.statement)
            first, known = firsts.setdefault(signature, (position, claim))
            # Equality is judged on the reference's domain, so it is asked both ways.
            if first != position and all(holds(setting.equal(a.statement, b)) for a, b in permutations((claim, known))):
                leaders[position] = first
    return leaders
