"""Wrong answers, grouped by equivalence.

Comparing every pair would take quadratic time. So answers are first sorted by their values at a few fixed points, and
each is then compared only with the first answer that had the same values.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from verify.backends.floats import Floats
from verify.grading.marks import Outcome
from verify.grading.questions.forms import shape
from verify.grading.results import StudentResult, WrongGroup
from verify.grading.setting import Setting, holds
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term
from verify.operators import expand
from verify.operators.logic import all_of, eq
from verify.runtime import workers
from verify.search.draws import TAME, Dice
from verify.search.space import Space

_POINTS = 14


def wrong_answers(students: list[StudentResult], position: int) -> list[WrongGroup]:
    """The students who gave each reading that was not right, most common first."""
    groups: dict[str, WrongGroup] = {}
    for student in students:
        result = student.questions[position]
        if result.outcome in (Outcome.WRONG, Outcome.PARTIAL) and result.reading:
            group = WrongGroup(reading=result.reading, diagnosis=result.detail or result.message, students=[])
            groups.setdefault(result.reading, group).students.append(student.id)
    return sorted(groups.values(), key=lambda group: -len(group.students))


def merged(groups: list[WrongGroup], key: str, setting: Setting) -> list[WrongGroup]:
    """Merge the groups whose readings are equal. If that takes too long, they stay as they are."""
    readings = [group.reading for group in groups]
    leaders = list(range(len(groups)))
    if len(groups) > 1:
        with suppress(workers.WorkerStopped, RuntimeError):
            leaders = workers.call(_leaders, readings, key, setting, seconds=30 + len(groups) / 10)
    members = defaultdict[int, list[str]](list)
    for leader, group in zip(leaders, groups, strict=True):
        members[leader] += group.students
    together = [groups[leader].model_copy(update={"students": students}) for leader, students in members.items()]
    return sorted(together, key=lambda group: -len(group.students))


def _leaders(readings: list[str], key: str, setting: Setting) -> list[int]:
    """For each reading, the position of the first one that equals it."""
    firsts: dict[Hashable, tuple[int, Claim]] = {}
    leaders = list(range(len(readings)))
    with np.errstate(all="ignore"):
        floats = _fixed_points(setting.read(key)[0])
        for position, reading in enumerate(readings):
            with suppress(InputError):
                claim = setting.read(reading, key)[0]
                first, known = firsts.setdefault(_signature(claim.statement, floats), (position, claim))
                if first != position and holds(setting.equal(claim.statement, known)):
                    leaders[position] = first
    return leaders


def _is_numerical(term: Term) -> bool:
    return is_scalar(term.sort) or isinstance(term.sort, Matrix)


def _fixed_points(key: Claim) -> Floats | None:
    if not _is_numerical(key.statement):
        return None
    numerical = [term for term in (key.statement, *key.symbols) if _is_numerical(term)]
    space = Space(key.showing(all_of(*(eq(term, term) for term in numerical))))
    dice = Dice(np.random.default_rng(0), _POINTS)
    dice.temper[:] = TAME
    return next((Floats(space.draw(dice, s).values, s) for s in space.size_choices([[3, 2]])), None)


def _signature(term: Term, floats: Floats | None) -> Hashable:
    if floats is None or not _is_numerical(term):
        return term.sort
    with suppress(KeyError):  # a size that the key does not have
        values = floats.plain(expand(term)).ravel()
        if np.isfinite(values).any():
            return tuple(f"{value:.5g}" if abs(value) > 1e-9 else "0" for value in values)
    return shape(term)
