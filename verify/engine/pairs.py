"""Sending an answer and its reference to a worker, which keeps the limits on time and memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from verify.engine.answers import Pair, read_pair
from verify.engine.checking import in_worker, known, validate
from verify.engine.verdict import Diagnosis, Verdict, cut_short
from verify.language.claims import Claim
from verify.language.errors import ShapeError
from verify.notation import LogBase, read_expression
from verify.operators.collections import same_as
from verify.operators.logic import TRUE, not_
from verify.runtime.workers import WorkerStopped


def compare_texts(
    answer: str,
    reference: str,
    given: Sequence[str] | str,
    timeout: float,
    seed: int,
    log_base: LogBase,
    rounding: bool,
) -> Verdict:
    validate(timeout, seed)
    try:
        pair = read_pair(answer, reference, given, log_base)
    except ShapeError as error:
        if error.source != answer:
            raise
        # A product whose shapes do not fit has no value, so it is not the reference's.
        frame = read_expression(reference, given, log_base)
        diagnosis = Diagnosis("shape", f"The answer has no value: {error.cause}")
        verdict = quickly(frame.showing(not_(TRUE)), timeout, seed)
        return replace(verdict, asked=frame, find_diagnosis=partial(known, diagnosis))
    return compare_pair(pair if rounding else replace(pair, last_place=None), timeout=timeout, seed=seed)


def compare_pair(pair: Pair, *, timeout: float, seed: int) -> Verdict:
    try:
        verdict: Verdict = in_worker("agreement.verdict_on", pair, timeout, seed, seconds=timeout)
    except WorkerStopped as stopped:
        return cut_short(Verdict(pair.frame.showing(same_as(pair.answers[-1], pair.reference))), str(stopped))
    return verdict


def quickly(claim: Claim, timeout: float, seed: int) -> Verdict:
    """The search that `compare` makes, on a statement."""
    try:
        verdict: Verdict = in_worker("agreement.by_search_alone", claim, timeout, seed, seconds=timeout)
    except WorkerStopped as stopped:
        return cut_short(Verdict(claim), str(stopped))
    return verdict
