"""The two checks that a step's readings get, each in a worker: a quick search, and the full attempt of `check`."""

from dataclasses import dataclass

from verify.engine.verdict import Verdict, cut_short
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.runtime import workers
from verify.runtime.budget import Budget

_SCREENING_SHARE = 0.15
# The allowance is counted in work. The clock only stops what runs away, and leaves room for a busy machine.
_CLOCK_SLACK = 8
_STARTING_SECONDS = 7


@dataclass(frozen=True)
class Settings:
    timeout: float = 1.0
    seed: int = 0


def check(claim: Claim, settings: Settings, thoroughly: bool) -> Verdict:
    seconds = _CLOCK_SLACK * settings.timeout + _STARTING_SECONDS
    try:
        return workers.call(_verdict, claim, settings, thoroughly, seconds=seconds)
    except workers.WorkerStopped as stopped:
        return cut_short(Verdict(claim) if stopped.checkpoint is None else stopped.checkpoint, str(stopped))
    except InputError as error:  # The hypotheses that were gathered contradict one another.
        return Verdict(claim, reason=error.problem.rstrip(".").replace("givens", "hypotheses"))


def _verdict(claim: Claim, settings: Settings, thoroughly: bool) -> Verdict:
    from verify.engine.settling import by_search, settle
    from verify.search import Depth

    budget = Budget(settings.timeout, parent=Budget(_CLOCK_SLACK * settings.timeout))
    if thoroughly:
        verdict = settle(claim, budget, settings.seed, depth=Depth.COVER_AND_GO_ON)
    else:
        unsettled = Verdict(claim, reason="out of time")
        verdict = by_search(unsettled, claim, budget.share(_SCREENING_SHARE), settings.seed, Depth.COVER)
    return cut_short(verdict) if budget.interrupted else verdict
