"""The means of a search: applying rules, adding lemmas, and handing real goals over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from verify import provers
from verify.explain.sums import sentence
from verify.kernel import logic
from verify.kernel.instances import Values
from verify.kernel.logic import cut
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Rule
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term, size
from verify.operators.logic import TRUE
from verify.provers import by, sketches
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.derived.inequalities import by_signs, impossible, instance
from verify.provers.alphabets.derived.unknowns import as_reals
from verify.provers.alphabets.sampling import plausible
from verify.provers.sketches import Sketch, Tactic
from verify.runtime.budget import Budget, OutOfBudget

Method: TypeAlias = Callable[[Claim], Sketch | None]
_DEEPEST = 12
_HURRIED_WORK = 200


class Summing(NamedTuple):
    """The data of the rule `summed`, and the remark, if any, that the reader gets in place of that step."""

    letters: tuple[Symbol, ...]
    weight: Term
    fact: Term
    result: Term
    remark: Prose | None = None


def quietly(sketch: Sketch | None, remark: Prose | None = None) -> Sketch | None:
    """The same proof, told in one readable remark or not at all."""
    return sketch and sketches.quietly(sketch, remark and sentence(remark.template, *remark.terms))


class Steps(ABC):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._tried: dict[tuple[Claim, str], Sketch | None] = {}
        self._real: dict[Claim, tuple[Sketch | None, bool]] = {}  # with whether it was tried in a hurry
        self._depth = 0

    @abstractmethod
    def solve(self, goal: Claim) -> Sketch | None:
        """Any goal, from the beginning."""

    @abstractmethod
    def attack(self, goal: Claim) -> Sketch | None:
        """A comparison of finite sums."""

    def once(self, goal: Claim, method: Method) -> Sketch | None:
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
        self.budget.spend(4)
        return plausible(goal)

    def side(self, goal: Claim) -> Sketch | None:
        """A side condition, which the reader is spared."""
        return quietly(self.if_plausible(goal))

    def if_plausible(self, goal: Claim) -> Sketch | None:
        return by(logic.assumption, goal) or by(by_signs, goal) or (self.solve(goal) if self.plausible(goal) else None)

    def leaves(self, rule: Rule | Tactic, goal: Claim, *data: Hashable) -> tuple[Any, ...] | None:
        self.budget.spend(1 + size(goal.statement) / 20)
        try:
            return rule(goal, *data).goals
        except Rejected:
            return None

    def step(
        self, rule: Rule | Tactic, goal: Claim, *data: Hashable, then: Method, before: Method | None = None
    ) -> Sketch | None:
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
        return Sketch(rule, data, tuple(reversed(premises)))

    def in_turn(self, goal: Claim, *tactics: Method) -> Sketch | None:
        """The first that succeeds. One that meets a term with no normal form has only failed."""
        for tactic in tactics:
            with suppress(Rejected):
                if found := tactic(goal):
                    return found
        return None

    def having(self, goal: Claim, facts: Sequence[Term], method: Method, then: Method) -> Sketch | None:
        """Add those of the facts that the method proves, and go on."""
        for index, fact in enumerate(facts):
            goals = self.leaves(cut, goal, fact) if fact not in goal.hypotheses and fact != goal.statement else None
            if goals and self.plausible(goals[-2]) and method(goals[-2]) and all(map(self.side, goals[:-2])):
                rest = partial(self.having, facts=facts[index + 1 :], method=method, then=then)
                return self.step(cut, goal, fact, before=method, then=rest)
        return then(goal)

    def by_instance(self, goal: Claim, lemma: Claim, values: Values, method: Method) -> Sketch | None:
        return by(instance, goal, lemma, values, then=lambda claim: (method if claim == lemma else self.side)(claim))

    def by_reals(self, goal: Claim, hurried: bool = False) -> Sketch | None:
        """Leave it to the reals, with as few hypotheses as make it plausible."""
        real = self.leaves(as_reals, goal)
        if not real:
            return None
        unknowns, hypotheses = real[0].statement.free, _essential(real[0].hypotheses)
        for _ in range(3):
            kept = tuple(fact for fact in hypotheses if fact.free <= unknowns)
            if self.plausible(Claim(real[0].statement, kept)):
                return by(as_reals, goal, kept, then=partial(self.real_goal, hurried=hurried))
            wider = unknowns.union(*(fact.free for fact in hypotheses if fact.free & unknowns))
            if wider == unknowns:
                break
            unknowns = wider
        return None

    def absurd(self, goal: Claim) -> Sketch | None:
        """The hypotheses, taken at the letters that they name, contradict one another."""

        def contradiction(reduced: Claim) -> Sketch | None:
            real = self.leaves(as_reals, reduced)
            hopeful = real and self.plausible(real[0])
            return by(as_reals, reduced, then=partial(self.real_goal, hurried=True)) if hopeful else None

        return quietly(by(impossible, goal, then=contradiction), Prose("The hypotheses rule this case out."))

    def real_goal(self, goal: Claim, hurried: bool = False) -> Sketch | None:
        """What the other provers can do with half of the budget that is left, or with very little if hurried."""
        if goal not in self._real or (self._real[goal] == (None, True) and not hurried):
            share = min(0.5, _HURRIED_WORK / max(self.budget.work, 1)) if hurried else 0.5
            self._real[goal] = None, hurried
            with suppress(OutOfBudget):
                self._real[goal] = provers.prove(goal, self.budget.share(share)), hurried
        return self._real[goal][0]


def _essential(hypotheses: tuple[Term, ...]) -> list[Term]:
    """Leave out those that the strict bounds on single unknowns make evident."""
    strict = tuple(h for h in hypotheses if h.op in ("lt", "gt") and len(h.free) == 1 and size(h) < 7)
    forms = forms_of(Claim(TRUE, strict))
    return [fact for fact in hypotheses if fact in strict or not forms.evident(fact)]
