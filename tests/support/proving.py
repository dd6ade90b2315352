"""The provers alone, with no search for counterexamples, on budgets that a loaded machine does not shorten."""

from contextlib import suppress

from verify import provers
from verify.kernel.certificates import Rejected, check
from verify.runtime.budget import WORK_PER_SECOND, Budget, OutOfBudget


def work_of(units, stop_after=None):
    """A budget with no clock. With `stop_after` it is shared out as usual, but ends once that much is spent."""
    budget = None

    def clock():
        if budget and stop_after is not None and units - budget.work > stop_after:
            raise OutOfBudget
        return 0.0

    budget = Budget(units / WORK_PER_SECOND, clock=clock)
    return budget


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
