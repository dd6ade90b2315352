"""Joining known relations end to end, whatever their sides are."""

from verify.language.claims import Claim
from verify.operators.logic import RELATIONS
from verify.provers.general.methods import method
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


@method(rank=98, share=0.9)
def by_a_chain(goal: Claim, _budget: Budget) -> Sketch | None:
    return chained(goal) if goal.statement.op in RELATIONS else None
