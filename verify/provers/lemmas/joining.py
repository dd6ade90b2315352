"""Proving one line of a derivation from earlier lines and earlier theorems. The kernel replays whatever is found."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from verify.explain.proofs import Proof
from verify.kernel import logic
from verify.kernel.order import bound_on_all, congruence
from verify.kernel.reals import by_solver
from verify.kernel.rejection import Rejected
from verify.kernel.scope import missing_sizes, on_spaces_of
from verify.kernel.signs import QUICK
from verify.language.claims import Claim
from verify.operators import conditions
from verify.operators.logic import TRUE
from verify.provers import attempt, by, proof_of, prove_stated, theorem_of
from verify.provers.lemmas.infinite import by_extended_algebra
from verify.provers.lemmas.side_conditions import SideConditions, chained
from verify.provers.lemmas.supports import Support
from verify.provers.lemmas.unknowns import Test, is_algebraic, is_arithmetic, with_unknowns
from verify.provers.sketches import Sketch
from verify.provers.tactics import granted, with_sizes
from verify.runtime.budget import Budget

Method = Callable[[Claim, Budget], Sketch | None]


class Joiner:
    """The ways to prove a line, cheapest first.

    `cited` are the theorems that it names and `lines` those above it. `results` say the same with each finished chain
    cut down to its two ends, since the provers are quicker with fewer facts. `named` proves it from the entries of
    the library that it names.
    """

    def __init__(
        self,
        side: SideConditions,
        lines: Sequence[Support],
        results: Sequence[Support] = (),
        cited: Sequence[Support] = (),
        named: Method | None = None,
        concluding: bool = False,
    ) -> None:
        self.lines = tuple(lines)
        self.known, self._brief, self._cited = (*lines, *cited), (*results, *cited), tuple(cited)
        self._side, self._named, self._concluding = side, named, concluding

    def defining(self, line: Claim, budget: Budget) -> Claim:
        """The line, granted those of its conditions that the lines above it or the givens show."""
        shown = []
        for condition in conditions(line.statement):
            need = on_spaces_of(line, granted(with_sizes(line).showing(TRUE)).showing(condition))
            by_shape = attempt(theorem_of, need, budget, 0.1, self.by_shape, self._side.of_one)
            if by_shape or attempt(theorem_of, need, budget, 0.25, self._side.from_givens, self._side.of_one):
                shown.append(need.statement)
        return line.assuming(*shown)

    def proof_of(self, goal: Claim, budget: Budget) -> Proof | None:
        return proof_of(goal, budget, self.prove, self._side.of_one)

    @property
    def names_entries(self) -> bool:
        return self._named is not None

    def proof_by_entries(self, goal: Claim, budget: Budget) -> Proof | None:
        assert self._named is not None
        return proof_of(goal, budget, partial(self._supported, self._brief, self._named), self._side.of_one)

    def prove(self, goal: Claim, budget: Budget) -> Sketch | None:
        if goal.statement.op == "and":
            return by(logic.each_conjunct, goal, then=lambda part: self.prove(part, budget))
        # A line is tried alone before it is tried with the earlier ones; the statement, the other way round.
        choices = [self._cited, (), self._brief]
        if self._concluding:
            choices.insert(0, choices.pop())
        first, *others = (partial(self._supported, supports, prove_stated) for supports in dict.fromkeys(choices))
        shares: list[tuple[Method, float]] = [
            (self.by_shape, 0.5),
            (partial(self._by_algebra, is_algebraic), 0.3),
            (self._for_every_value, 0.5),
            (first, 0.6 if others else 0.9),
            (partial(self._by_algebra, is_arithmetic), 0.5),
            *((method, 0.7) for method in others),
        ]
        # Two sums are seldom compared term by term, but what two sides share is seldom needed.
        shares.insert(4 if _compares_terms(goal) else 1, (partial(descending, self._side, self.prove), 0.6))
        for method, share in shares:
            if found := attempt(method, goal, budget, share):
                return found
        return None

    def by_shape(self, goal: Claim, budget: Budget) -> Sketch | None:
        """What is known chains from one side to the other, or does so at the one place where the two sides differ."""
        if not chained(_granting(goal, self.known)):
            return descending(self._side, self.by_shape, goal, budget)
        needed = _fewest(self.known, lambda supports: chained(_granting(goal, supports)) is not None)
        return self._supported(needed, lambda claim, _: chained(claim), goal, budget)

    def _by_algebra(self, kept: Test, goal: Claim, budget: Budget) -> Sketch | None:
        """It follows from what is known, with all but the operations that are kept taken as unknown numbers."""
        hoped = with_unknowns(_granting(goal, self._brief), kept)
        if hoped is None or not self._side.lemma(hoped[0], budget):
            return None
        return self._supported(self._brief, partial(self._side.by_unknowns, kept), goal, budget)

    def by_fewest(self, goal: Claim, budget: Budget) -> Sketch | None:
        """By shape or by algebra, from as few of the supports as will do."""
        if found := self.by_shape(goal, budget):
            return found
        for kept, test in product((is_algebraic, is_arithmetic), (_by_solver, self._side.lemma)):

            def suffice(supports: Sequence[Support], kept: Test = kept, test: Method = test) -> bool:
                hoped = with_unknowns(_granting(goal, supports), kept)
                return hoped is not None and attempt(test, hoped[0], budget, 0.2) is not None

            if suffice(self.known):
                last = partial(by_extended_algebra, self._side, kept)
                return self._supported(_fewest(self.known, suffice), last, goal, budget)
        return None

    def _for_every_value(self, goal: Claim, budget: Budget) -> Sketch | None:
        """An earlier line bounds whatever a supremum ranges over."""
        return by(bound_on_all, goal, then=lambda claim: self.by_shape(claim, budget))

    def _supported(self, supports: Sequence[Support], last: Method, goal: Claim, budget: Budget) -> Sketch | None:
        """Add each support to the goal, passing over those whose conditions cannot be shown, and end with `last`."""
        if not supports:
            return last(goal, budget)
        support, others = supports[0], supports[1:]
        for size in missing_sizes(goal, *support.facts):
            if shown := self._side.of_all([goal.showing(size)], budget):
                found = self._supported(supports, last, goal.assuming(size), budget)
                return found and Sketch(logic.cut, (size,), (*shown, found))
            return self._supported(others, last, goal, budget)
        if (premises := self._side.allow(goal, budget, support)) is None:
            return self._supported(others, last, goal, budget)
        found = self._supported(others, last, support.rule(goal, *support.data).goals[-1], budget)
        return found and Sketch(support.rule, support.data, (*premises[:-1], found), support.remark)


def descending(side: SideConditions, method: Method, goal: Claim, budget: Budget) -> Sketch | None:
    """Go on at the one place where the two sides differ, if they are monotone in it."""
    try:
        *signs, inner = congruence(goal).goals
    except Rejected:
        return None
    if (proof := method(inner, budget)) is None or (premises := side.of_all(signs, budget)) is None:
        return None
    return Sketch(congruence, (), (*premises, proof))


def _by_solver(goal: Claim, budget: Budget) -> Sketch | None:
    """It fails far sooner than a search does, which counts when the supports are left out one by one."""
    budget.spend(5)
    return by(by_solver, goal, QUICK)


def _fewest(supports: Sequence[Support], suffice: Callable[[Sequence[Support]], bool]) -> list[Support]:
    needed = list(supports)
    for support in reversed(supports):
        others = [other for other in needed if other is not support]
        if suffice(others):
            needed = others
    return needed


def _granting(goal: Claim, supports: Sequence[Support]) -> Claim:
    return goal.assuming(*(fact for support in supports for fact in support.facts))


def _compares_terms(goal: Claim) -> bool:
    try:
        return not congruence(goal).goals[-1].statement.free <= goal.statement.free
    except Rejected:
        return False
