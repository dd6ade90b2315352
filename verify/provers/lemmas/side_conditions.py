"""The small goals of one derivation. The same ones come back on line after line, so their theorems are kept."""

from collections.abc import Sequence
from functools import partial

from verify.explain.proofs import SILENT
from verify.kernel import logic
from verify.kernel.domains import is_granted
from verify.kernel.infinities import limit_exists
from verify.kernel.instances import use_theorem
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Theorem, by_theorem
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators.logic import TRUE
from verify.provers import attempt, by, prove, theorem_of
from verify.provers.lemmas.supports import Support
from verify.provers.lemmas.unknowns import Test, is_algebraic, with_unknowns
from verify.provers.sketches import AUTO, Prover, Sketch
from verify.provers.tactics import definedness, granted, transitivity, with_sizes
from verify.runtime.budget import Budget


def chained(goal: Claim) -> Sketch | None:
    return by(logic.assumption, goal) or by(transitivity, goal)


class SideConditions:
    def __init__(self, theorem: Claim) -> None:
        self._givens = granted(with_sizes(theorem).showing(TRUE)).hypotheses
        self._theorems: dict[Claim, Theorem] = {}
        self._lemmas: dict[Claim, Sketch] = {}

    def of_all(self, needs: Sequence[Claim], budget: Budget) -> tuple[Sketch, ...] | None:
        found = []
        for need in needs:
            if (proof := self.of_one(need, budget)) is None:
                return None
            found.append(proof)
        return tuple(found)

    def of_one(self, need: Claim, budget: Budget) -> Sketch | None:
        algebra = partial(self._settled, partial(self.by_unknowns, is_algebraic))
        return self._recalled(need) or attempt(algebra, need, budget, 0.2) or self._directly(need, budget)

    def allow(self, goal: Claim, budget: Budget, support: Support) -> tuple[Sketch, ...] | None:
        """Proofs of the goals that a support leaves, but for the last, for which AUTO stands; None if one fails."""
        try:
            step = support.rule(goal, *support.data)
        except Rejected:
            return None
        known = () if support.proof is None else (support.proof,)
        needs = support.rule.open_needs(goal, step)
        shown = self.of_all([*needs, *step.goals[len(known) : -1]], budget)
        return None if shown is None else (*known, *shown[len(needs) :], AUTO)

    def _directly(self, need: Claim, budget: Budget) -> Sketch | None:
        """From the theorem's own givens if they are enough, since fewer facts are quicker to use."""
        if found := self._recalled(need):
            return found
        if need.statement.op in ("is_defined", "is_finite") and (found := definedness(need, budget, self._directly)):
            return found
        found = attempt(self.from_givens, need, budget, 0.5) or attempt(
            partial(self._settled, prove), need, budget, 0.3
        )
        return found or by(limit_exists, need)

    def from_givens(self, need: Claim, budget: Budget) -> Sketch | None:
        return by(logic.weaken, need, self._granted(need), then=lambda claim: self._settled(prove, claim, budget))

    def _granted(self, need: Claim) -> tuple[Term, ...]:
        return tuple(given for given in self._givens if is_granted(need.showing(given)))

    def _recalled(self, need: Claim) -> Sketch | None:
        return self._kept(need) or chained(need) or by(logic.weaken, need, self._granted(need), then=self._kept)

    def _kept(self, claim: Claim) -> Sketch | None:
        return Sketch(by_theorem, (self._theorems[claim],)) if claim in self._theorems else None

    def _settled(self, prover: Prover, claim: Claim, budget: Budget) -> Sketch | None:
        """A finished proof, so that another way can be tried if a sketch cannot be completed."""
        side = prove if prover is prove else self._directly
        if claim not in self._theorems and (theorem := theorem_of(claim, budget, prover, side)):
            self._theorems[claim] = theorem
        return self._kept(claim)

    def lemma(self, claim: Claim, budget: Budget) -> Sketch | None:
        """A claim about real numbers, whose proof the reader will see."""
        if claim not in self._lemmas and (found := prove(claim, budget)):
            self._lemmas[claim] = found
        return self._lemmas.get(claim)

    def by_unknowns(self, kept: Test, goal: Claim, budget: Budget) -> Sketch | None:
        """As an instance of a claim about real numbers."""
        general = with_unknowns(goal, kept)
        if general is None or (proof := self.lemma(general[0], budget)) is None:
            return None
        try:
            step = use_theorem(goal, *general)
        except Rejected:
            return None
        needs, shown = use_theorem.open_needs(goal, step), []
        for need in (*needs, *step.goals[1:-1]):
            if (found := self._directly(need, budget)) is None:
                return None
            shown.append(found)
        rest = chained(step.goals[-1])
        return rest and Sketch(use_theorem, general, (proof, *shown[len(needs) :], rest), SILENT)
