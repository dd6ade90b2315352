"""The provers and the search, each run on a claim without the other."""

import logging
import time
from collections import Counter

from verify import InputError
from verify.kernel.rejection import Rejected
from verify.notation import to_latex
from verify.provers import attempt, theorem_of
from verify.provers.tactics import provisos
from verify.runtime import workers
from verify.runtime.budget import Budget
from verify.search import Depth, search

OUTCOMES = {(True, True): "conflict", (True, False): "proved", (False, True): "refuted", (False, False): "open"}


class Raise(logging.Handler):
    """A prover that breaks is only logged. Here it counts as a crash; a sketch that cannot be completed does not."""

    def emit(self, record):
        if not isinstance(record.exc_info[1], Rejected):
            raise record.exc_info[1]


def work(seconds):
    """A budget that a busy machine does not shrink."""
    return Budget(seconds, clock=lambda: time.process_time() / 1.5)


def outcome(claim, seconds, thorough):
    logger = logging.getLogger("verify.provers")
    logger.addHandler(Raise())
    logger.setLevel(logging.DEBUG)
    claim = claim.assuming(*provisos(claim))
    try:
        proved = attempt(theorem_of, claim, work(seconds), 1) is not None
    finally:
        logger.handlers = []
    depth = Depth.THOROUGH if proved and thorough else Depth.GLANCE
    findings = attempt(search, claim, work(seconds), 0.5, 0, depth)
    return OUTCOMES[proved, findings is not None and findings.counterexample is not None]


def examined(claim, seconds, thorough):
    try:
        return workers.call(outcome, claim, seconds, thorough, seconds=5 + 2 * seconds), claim
    except workers.WorkerStopped as stopped:
        return f"crashed: {stopped}" if stopped.trace else "stopped", claim
    except InputError as error:
        return f"crashed: {error!r}", claim


def cross_examine(claims, seconds, thorough=True, jobs=1):
    """The count of each outcome, and a line for each conflict or crash. `thorough` is for what was proved."""
    counts, faults = Counter(), []
    for result, claim in workers.thread_map(lambda claim: examined(claim, seconds, thorough), claims, jobs):
        counts[result.partition(":")[0]] += 1
        if result not in ("proved", "refuted", "open", "stopped"):
            faults.append(f"{to_latex(claim.statement)} given {list(map(to_latex, claim.hypotheses))}: {result}")
    return counts, faults
