"""Finding the entries of the library from which a claim follows."""

from verify.explain.proofs import Proof
from verify.kernel import logic
from verify.language.claims import Claim
from verify.provers import attempt, by, proof_of
from verify.provers.lemmas.joining import Joiner, descending
from verify.provers.lemmas.side_conditions import SideConditions
from verify.provers.lemmas.supports import Support, of_library
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_ROUNDS = 3  # the lemmas of one bring in the quantities for those of the next
_CONNECTIVES = {"and": logic.each_conjunct, "implies": logic.suppose_antecedent, "forall": logic.arbitrary_value}


def proof_from_library(claim: Claim, budget: Budget) -> Proof | None:
    side = SideConditions(claim)
    return proof_of(claim, budget, lambda goal, share: by_lemmas(side, goal, share), side.of_one)


def by_lemmas(side: SideConditions, goal: Claim, budget: Budget) -> Sketch | None:
    """By a chain or by algebra from instances that fit; or so inside the sum or the function that both sides share."""
    if connective := _CONNECTIVES.get(goal.statement.op):
        return by(connective, goal, then=lambda part: by_lemmas(side, part, budget) or side.of_one(part, budget))
    used: list[Support] = []
    for _ in range(_ROUNDS):
        budget.spend(10)
        new = [support for support in of_library(goal, used) if attempt(side.allow, goal, budget, 0.1, support)]
        if not new:
            break
        used += new
        if found := attempt(Joiner(side, used, used).by_fewest, goal, budget, 0.5):
            return found
    return descending(side, lambda inner, share: by_lemmas(side, inner, share), goal, budget)
