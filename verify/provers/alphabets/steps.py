"""The means of a search: applying rules, adding lemmas, and handing real goals over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeAlias

from verify import provers
from verify.kernel.certificates import Certificate, Rejected, Rule
from verify.kernel.rules import logic
from verify.kernel.rules.alphabets.forms import forms_of
from verify.kernel.rules.alphabets.inequalities import as_reals, by_signs
from verify.kernel.rules.derivations import cut
from verify.language.claims import Claim
from verify.language.terms import Term
from verify.operators.logic import TRUE
from verify.provers import by
from verify.runtime.budget import Budget, OutOfBudget

Method: TypeAlias = Callable[[Claim], Certificate | None]
_DEEPEST = 12


class Steps(ABC):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._tried: dict[tuple[Claim, str], Certificate | None] = {}
        self._depth = 0

    @abstractmethod
    def solve(self, goal: Claim) -> Certificate | None:
        """Any goal, from the beginning."""

    def once(self, goal: Claim, method: Method) -> Certificate | None:
        """Remember the outcome. While it is being sought it counts as a failure, which ends circles."""
        key = goal, method.__name__
        if key not in self._tried and self._depth < _DEEPEST:
            self.budget.spend(2)
            self._tried[key] = None
            self._depth += 1
            try:
                self._tried[key] = method(goal)
            except Rejected:  # some part has no normal form
                pass
            finally:
                self._depth -= 1
        return self._tried.get(key)

    def plausible(self, goal: Claim) -> bool:
        from verify.provers.alphabets.sampling import plausible

        self.budget.spend(4)
        return plausible(goal)

    def side(self, goal: Claim) -> Certificate | None:
        return by(logic.assumption, goal) or by(by_signs, goal) or (self.solve(goal) if self.plausible(goal) else None)

    def leaves(self, rule: Rule, goal: Claim, *data: Hashable) -> tuple[Any, ...] | None:
        self.budget.spend()
        try:
            return rule(goal, *data).goals
        except Rejected:
            return None

    def step(
        self, rule: Rule, goal: Claim, *data: Hashable, then: Method, before: Method | None = None
    ) -> Certificate | None:
        """Prove the last goal that a rule leaves with `then`, the one before with `before`, and the side conditions."""
        goals = self.leaves(rule, goal, *data)
        if goals is None:
            return None
        methods = [then, before or self.side, *[self.side] * len(goals)]
        premises = []
        for remaining, method in zip(reversed(goals), methods, strict=False):
            if (premise := method(remaining)) is None:
                return None
            premises.append(premise)
        return Certificate(rule, data, tuple(reversed(premises)))

    def first(self, attempts: Iterable[Certificate | None]) -> Certificate | None:
        return next(filter(None, attempts), None)

    def having(self, goal: Claim, facts: Sequence[Term], method: Method, then: Method) -> Certificate | None:
        """Add those of the facts that the method proves, and go on."""
        for index, fact in enumerate(facts):
            goals = self.leaves(cut, goal, fact) if fact not in goal.hypotheses and fact != goal.statement else None
            if goals and self.plausible(goals[-2]) and method(goals[-2]) and all(map(self.side, goals[:-2])):
                rest = facts[index + 1 :]
                return self.step(cut, goal, fact, before=method, then=lambda g: self.having(g, rest, method, then))  # noqa: B023
        return then(goal)

    def by_reals(self, goal: Claim) -> Certificate | None:
        """Leave it to the reals, with as few hypotheses as make it plausible."""
        real = self.leaves(as_reals, goal)
        if not real:
            return None
        unknowns, hypotheses = real[0].statement.free, _essential(real[0].hypotheses)
        for _ in range(3):
            kept = tuple(fact for fact in hypotheses if fact.free <= unknowns)
            if self.plausible(Claim(real[0].statement, kept)):
                return by(as_reals, goal, kept, then=self.real_goal)
            wider = unknowns.union(*(fact.free for fact in hypotheses if fact.free & unknowns))
            if wider == unknowns:
                break
            unknowns = wider
        return None

    def real_goal(self, goal: Claim) -> Certificate | None:
        return self.once(goal, self._real_goal)

    def _real_goal(self, goal: Claim) -> Certificate | None:
        try:
            return provers.prove(goal, self.budget.share(0.5))
        except OutOfBudget:
            return None


def _essential(hypotheses: tuple[Term, ...]) -> list[Term]:
    """Leave out those that the strict bounds on single unknowns make evident."""
    strict = tuple(fact for fact in hypotheses if fact.op in ("lt", "gt") and not any(side.args for side in fact.args))
    forms = forms_of(Claim(TRUE, strict))
    return [fact for fact in hypotheses if fact in strict or not forms.evident(fact)]
