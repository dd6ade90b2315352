"""`check`: read a statement here, and settle it in a worker that keeps the limits on time and memory."""

import importlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verify.engine.verdict import Verdict, cut_short
from verify.kernel.verdict import Status
from verify.language.claims import Claim, Prose
from verify.language.errors import InputError
from verify.notation import LogBase, read_claim
from verify.runtime import workers

DEFAULT_TIMEOUT = 10.0
GRACE = 0.5  # seconds past its budget after which a worker is stopped
_REPAIR_SECONDS = 3.0


def check(
    statement: str,
    given: Sequence[str] | str = (),
    *,
    timeout: float = DEFAULT_TIMEOUT,
    seed: int = 0,
    log_base: LogBase = None,
) -> Verdict:
    r"""Prove a statement, or refute it, or say how far it was tested.

    >>> check(r"\log x \le x - 1").conditions
    ['x > 0']

    Raises InputError if the input cannot be read, or if its givens contradict one another.
    """
    return check_claim(read_claim(statement, given, log_base), timeout=timeout, seed=seed)


def check_claim(claim: Claim, *, timeout: float = DEFAULT_TIMEOUT, seed: int = 0) -> Verdict:
    validate(timeout, seed)
    try:
        verdict: Verdict = in_worker("settling.verdict_on", claim, timeout, seed, seconds=timeout)
    except workers.WorkerStopped as stopped:
        verdict = cut_short(Verdict(claim) if stopped.checkpoint is None else stopped.checkpoint, str(stopped))
    return with_repair(verdict, timeout, seed)


def with_repair(verdict: Verdict, timeout: float, seed: int) -> Verdict:
    if verdict.status is not Status.REFUTED:
        return verdict
    return replace(verdict, find_repair=partial(_repair, verdict.claim, min(timeout, _REPAIR_SECONDS), seed))


def validate(timeout: float, seed: int) -> None:
    if not isinstance(timeout, int | float) or not (0 < timeout < math.inf) or timeout > 1e6:
        raise InputError(f"timeout is {timeout!r}, but it must be a positive number of seconds, up to a million.")
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"seed is {seed!r}, but it must be a whole number from 0 up.")


def _repair(claim: Claim, seconds: float, seed: int) -> Prose | None:
    try:
        repair: Prose | None = in_worker("settling.repair_for", claim, seconds, seed, seconds=seconds)
    except workers.WorkerStopped:
        return None
    return repair


def in_worker(name: str, *args: object, seconds: float) -> Any:
    """Call a function of this package by name, so that only the worker imports the libraries that it needs."""
    return workers.call(_call_by_name, name, args, seconds=seconds + GRACE)


def _call_by_name(name: str, args: tuple[object, ...]) -> object:
    module, function = name.rsplit(".", 1)
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)(*args)
