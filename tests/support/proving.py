"""The provers alone, with no search for counterexamples, on budgets that a loaded machine does not shorten."""

from contextlib import suppress

from verify import provers
from verify.kernel.rejection import Rejected
from verify.notation import read_claim
from verify.provers.sketches import Sketch
from verify.provers.tactics import provisos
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


def within_domain(claim):
    """The claim with those conditions of its statement that do not follow from its givens, as `check` adds them."""
    for condition in provisos(claim):
        if not proof_of(claim.showing(condition), 100):
            claim = claim.assuming(condition)
    return claim


def proof_of(claim, work, prover=provers.prove):
    """What the kernel makes of the prover's certificate; None if it finds none with that much work."""
    with suppress(OutOfBudget):
        return provers.proof_of(claim, work_of(work), prover)
    return None


def follows(rule, goal, *data, work=300):
    """Whether the rule applies, and the provers prove each goal that it leaves."""
    try:
        step = rule(goal, *data)
    except Rejected:
        return False
    with suppress(OutOfBudget):
        premises = tuple(provers.prove(left, work_of(work)) for left in step.goals)
        return all(premises) and bool(proof_of(goal, work, lambda *_: Sketch(rule, data, premises)))
    return False


def is_proved_within(statement, given, seconds):
    try:
        return provers.theorem_of(read_claim(statement, given), Budget(seconds, clock=lambda: 0.0)) is not None
    except OutOfBudget:
        return False
