"""What an old rule takes for granted."""

from verify.language.claims import Claim
from verify.operators import conditions, necessary_conditions
from verify.operators.logic import ge


def granted(goal: Claim) -> Claim:
    """The goal with all that it may take for granted: its hypotheses and its statement are defined."""
    sizes = (ge(n, 1) for n in sorted(goal.dimensions, key=repr))
    needs = (c for hypothesis in goal.hypotheses for c in necessary_conditions(hypothesis))
    return goal.assuming(*sizes, *needs, *conditions(goal.statement))
