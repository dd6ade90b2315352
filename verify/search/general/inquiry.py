"""What every general search keeps: its count of work and of valid points, and its doubts."""

import numpy as np

from verify.kernel.witness import Counterexample
from verify.language.claims import Claim, Prose
from verify.language.models import Model
from verify.language.terms import Term
from verify.runtime.budget import Budget
from verify.search.examiner import Found
from verify.search.general.confirming import Helper, confirmed
from verify.search.general.continuous import bounds_a_mean_by_infinity
from verify.search.general.trials import Plan

UNCONFIRMED = Prose("in floating point the statement fails, but that could not be confirmed")
GLANCE, PERSISTENCE = 20, 400  # units of work: for a first look, and for finding any point that meets the givens
_MANY_POINTS = 150
_MOST_DOUBTS = 4  # models that the provers are asked about in vain


class Inquiry:
    def __init__(self, claim: Claim, budget: Budget, seed: int, helper: Helper | None) -> None:
        self.claim, self.budget, self.helper = claim, budget, helper
        self.rng, self.plan = np.random.default_rng(abs(seed)), Plan(claim, self.spend)
        self.points, self.spent, self.doubts = 0, 0.0, 0
        self._shapes: set[frozenset[Term]] = set()  # of the functions in the models that were put to the kernel
        self.sizes: set[int] = set()
        self.suspicion: Prose | None = None
        self.obstacle: str | None = None

    def spend(self, work: float) -> None:
        self.spent += work
        self.budget.spend(work)

    def conclude(self, model: Model) -> bool:
        """True if the model is no counterexample, and False if we cannot tell. Raises Found if it is one."""
        shape = frozenset(model.formulas.values())
        is_hopeful = self.doubts < _MOST_DOUBTS or shape not in self._shapes
        self._shapes.add(shape)
        verdict = confirmed(self.claim, model, self.budget, self.helper if is_hopeful else None)
        if isinstance(verdict, Counterexample):
            raise Found(verdict)
        self.doubts += not verdict
        return verdict

    def scarcity(self) -> str | None:
        return f"too few valid points were found, only {self.points}" if self.points < _MANY_POINTS else None

    def shortfall(self) -> Prose | None:
        """Why the search is no test of the claim, if it is not."""
        setting, dependence = self.plan.setting(self.plan.shapes()[0])
        if not self.points:
            unevaluated = f"the statement could not be evaluated: {self.obstacle}"
            nowhere = "no point was found that meets the givens and at which the statement is defined"
            return Prose(unevaluated if self.obstacle else nowhere)
        if scarcity := self.scarcity():
            return Prose(scarcity)
        if bounds_a_mean_by_infinity(self.claim) and any(dependence.law_of(x) is None for x in setting.random):
            return Prose("every mean is finite on a finite space, and few heavy tails were tried")
        if (setting.integers or setting.alphabets) and len(self.sizes) < 2:
            return Prose("valid points were found at one size only")
        return None
