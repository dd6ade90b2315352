"""Testing an answer key before the assignment goes out."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from verify.engine.verdict import Verdict
from verify.grading.assignment import load_assignment
from verify.grading.marking import LOADING_SECONDS, mark_answer, prepare
from verify.grading.questions.base import Question, Reading
from verify.grading.setting import Interrupted, Setting
from verify.language.errors import InputError
from verify.notation import prose_to_text
from verify.runtime import workers

# A key is checked against its quantity once, so it can be given more time than an answer.
_PATIENCE = 5


class Unfinished(str):
    """In a list of faults, a test that was cut short and so found nothing wrong."""


def check_key(assignment: Path | str, *, seed: int = 0) -> dict[str, list[str]]:
    """For each question, what is wrong with its key, its known mistakes or its test answers."""
    marker = prepare(load_assignment(Path(assignment)), seed).sampled()
    faults = {}
    for id, question in marker.ready.items():
        seconds = LOADING_SECONDS + marker.assignment.time_limit * (_PATIENCE + len(question.examples()))
        try:
            faults[id] = workers.call(_faults, question, marker.setting(question), seconds=seconds)
        except workers.WorkerStopped as error:
            faults[id] = [_stopped(error)]
    return faults


def key_readings(assignment: Path | str) -> dict[str, list[dict[str, Any]]]:
    """For each question, how its formulas are read: their symbols' sorts, the givens, and all that is presumed."""
    marker = prepare(load_assignment(Path(assignment)))
    return {id: list(map(_told, q.readings(marker.setting(q)))) for id, q in marker.ready.items()}


def _told(reading: Reading) -> dict[str, Any]:
    verdict = Verdict(reading.frame)
    given = list(map(prose_to_text, verdict.givens))
    return {"role": reading.role, "reading": reading.formula, "given": given, "presumed": verdict.conditions}


def _stopped(error: Exception) -> Unfinished:
    return Unfinished(f"The test was stopped: {error}. Raise time_limit, or simplify the question.")


def _faults(question: Question, setting: Setting) -> list[str]:
    try:
        faults = question.key_faults(replace(setting, seconds=setting.seconds * _PATIENCE))
    except InputError as error:
        faults = [error.cause]
    except Interrupted as error:
        faults = [_stopped(error)]
    for example in question.examples():
        mark = mark_answer(question, example.answer, setting)
        if mark.outcome is not example.outcome:
            answer = "The key" if example.answer == question.answer else f"The answer {example.answer}"
            faults.append(
                f"{answer} is marked {mark.outcome}, not {example.outcome}. {mark.message} {mark.detail}".strip()
            )
    return faults
