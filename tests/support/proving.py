"""The provers alone, with no search for counterexamples, on budgets that a loaded machine does not shorten."""

from contextlib import suppress

from verify import provers
from verify.kernel.certificates import Rejected, check
from verify.runtime.budget import WORK_PER_SECOND, Budget, OutOfBudget


def work_of(units):
    return Budget(units / WORK_PER_SECOND, clock=lambda: 0.0)


def proof_of(claim, work, prover=provers.prove):
    """What the kernel makes of the prover's certificate; None if it finds none with that much work."""
    with suppress(OutOfBudget):
        if certificate := prover(claim, work_of(work)):
            return check(claim, certificate)
    return None


def follows(rule, goal, *data, work=300):
    """Whether the rule applies, and the provers prove each goal that it leaves."""
    try:
        goals = rule(goal, *data).goals
    except Rejected:
        return False
    return all(proof_of(left, work) for left in goals)
