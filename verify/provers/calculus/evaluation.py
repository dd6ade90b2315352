"""Finding the closed form of a term, innermost operator first, with the proof that it is right."""

from collections.abc import Callable, Iterator
from functools import partial

import sympy

from verify import provers
from verify.backends.symbolic import Unsupported, to_sympy
from verify.kernel.calculus.closing import ANALYTIC, has_analytic_part
from verify.kernel.domains import Hypotheses
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import Path, locate, put, renamed
from verify.kernel.signs import NeedsCase
from verify.language.claims import Claim
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Term
from verify.operators.logic import TRUE, cases, eq, negation
from verify.provers.calculus import extrema, integrals, series
from verify.provers.calculus.facts import Facts
from verify.provers.calculus.formulas import innermost
from verify.provers.calculus.identities import arithmetic as rules
from verify.provers.calculus.identities import limits
from verify.provers.calculus.identities.framework import Value
from verify.provers.calculus.steps import Step, split_at
from verify.provers.calculus.suggestions import as_term, roots
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget

_DEEPEST = 24
_STEP_WORK = 10


class Evaluator:
    """`guesses` are formulas from the claim, which may be what a sum telescopes to."""

    def __init__(self, budget: Budget, guesses: tuple[Term, ...] = ()) -> None:
        self.budget, self.guesses = budget, guesses
        self._values: dict[tuple[Term, Hypotheses], Value | None] = {}
        self._proofs: dict[Claim, Sketch | None] = {}
        self._depth = 0

    def prove(self, goal: Claim) -> Sketch | None:
        if goal not in self._proofs:
            try:
                self._proofs[goal] = provers.prove(goal, self.budget.share(0.4))
            except OutOfBudget:
                self.budget.spend(0)
                self._proofs[goal] = None
        return self._proofs[goal]

    @property
    def unproved(self) -> list[Claim]:
        """The side conditions that stopped a step."""
        return [goal for goal, sketch in self._proofs.items() if sketch is None]

    def value(self, term: Term, hypotheses: Hypotheses) -> Value | None:
        key = term, hypotheses
        if key not in self._values and self._depth < _DEEPEST:
            self._values[key] = None  # a step that leads back here is no use
            self._depth += 1
            try:
                self._values[key] = self._find(term, hypotheses)
            finally:
                self._depth -= 1
        return self._values.get(key)

    def _find(self, term: Term, hypotheses: Hypotheses) -> Value | None:
        path = next(innermost(term), None)
        if path is None:
            return None if has_analytic_part(term) else self._tidied(term, hypotheses)
        if path:
            return self._inside_first(term, path, hypotheses)
        term = renamed(term, hypotheses)
        if (equation := _pinned(hypotheses)) is not None and (found := self._by_cases(term, equation, hypotheses)):
            return found
        for method in self._methods(term):
            try:
                for step in method(term, Facts(hypotheses), self.budget):
                    if found := self._after(step, term, hypotheses, self.value):
                        return found
            except NeedsCase as open_case:
                if found := self._by_cases(term, open_case.condition, hypotheses):
                    return found
            except (Rejected, Unsupported):
                continue
        given = (h for h in hypotheses if h.op == "eq" and h.args[0] in term.free and not h.args[1].free)
        return next(filter(None, (self._by_cases(term, equation, hypotheses) for equation in given)), None)

    def _methods(self, term: Term) -> list[Callable[[Term, Facts, Budget], Iterator[Step]]]:
        match term.op:
            case "integral":
                return [integrals.steps]
            case "sum" | "product":
                return [partial(series.steps, guesses=self.guesses)]
            case "sup" | "inf":
                return [extrema.steps]
            case "average":
                return [integrals.mean_steps]
            case "limit":
                return [lambda *_: (Step(limits.take_limit, sides) for sides in ((1, -1), (1,), (-1,)))]
        methods = (limits.variable_ends, limits.differentiate, limits.difference_quotient)
        return [lambda *_, method=method: iter([Step(method)]) for method in methods]

    def _after(
        self, step: Step, term: Term, hypotheses: Hypotheses, then: Callable[[Term, Hypotheses], Value | None]
    ) -> Value | None:
        """Take a step and go on from its result. Raises NeedsCase, which is for the caller to split on."""
        self.budget.spend(_STEP_WORK)
        try:
            new, goals, *_ = step.identity.compute(term, hypotheses, *step.data)
        except NeedsCase:
            raise
        except Rejected:
            return None
        premises = []
        for goal in goals:
            if (premise := self.prove(goal)) is None:
                return None
            premises.append(premise)
        # A step that ends in a formula has already put it in its best form.
        rest = (self._finished if step.final and not has_analytic_part(new) else then)(new, hypotheses)
        return rest and Value(rest.term, Sketch(step.identity.tactic, step.data, (*premises, rest.sketch)))

    def _inside_first(self, term: Term, path: Path, hypotheses: Hypotheses) -> Value | None:
        try:
            inner = self.value(*locate(term, path, hypotheses, *term.free))
            filled = inner and put(term, path, inner.term, hypotheses, *term.free)
        except Rejected:
            return None
        if inner is None or filled is None or (rest := self.value(filled, hypotheses)) is None:
            return None
        return Value(rest.term, Sketch(rules.inner_value, (path, inner.term), (inner.sketch, rest.sketch)))

    def _tidied(self, term: Term, hypotheses: Hypotheses) -> Value | None:
        try:
            found = self._after(Step(rules.arithmetic), term, hypotheses, self._finished)
        except NeedsCase as open_case:
            found = self._by_cases(term, open_case.condition, hypotheses)
        return found or self._finished(term, hypotheses)

    def _finished(self, term: Term, hypotheses: Hypotheses) -> Value | None:
        sketch = provers.by(rules.evaluated, Claim(eq(term, term), hypotheses), then=self.prove)
        return Value(term, sketch) if sketch else None

    def _by_cases(self, term: Term, test: Term, hypotheses: Hypotheses) -> Value | None:
        facts = Facts(hypotheses)
        if term.op in ANALYTIC - {"derivative"} and test.free & term.args[0].free:
            steps = split_at(term, test, facts, self.budget)
        elif test.op == "eq" and facts.holds(test):
            steps = self._solutions(test, term)
        elif test.free <= term.free.union(*(h.free for h in hypotheses)):
            return self._both_cases(term, test, hypotheses)
        else:
            return None
        try:
            return next(filter(None, (self._after(step, term, hypotheses, self.value) for step in steps)), None)
        except NeedsCase as open_case:
            return None if open_case.condition == test else self._by_cases(term, open_case.condition, hypotheses)

    def _solutions(self, equation: Term, term: Term) -> Iterator[Step]:
        gap = to_sympy(equation.args[0] - equation.args[1])
        for symbol in sorted(equation.free & term.free, key=lambda s: (s.sort != REAL, s.name)):
            for root in roots(gap, to_sympy(symbol), self.budget) if is_scalar(symbol.sort) else ():
                yield Step(rules.at_value, symbol, as_term(sympy.expand(root)), final=False)

    def _both_cases(self, term: Term, test: Term, hypotheses: Hypotheses) -> Value | None:
        if test in hypotheses or negation(test) in hypotheses:
            return None
        holding, failing = rules.on_each_side(test, hypotheses)
        first = self.value(term, holding)
        second = first and self.value(term, failing)
        if not first or not second:
            return None
        value = first.term if first.term == second.term else cases(first.term, test, second.term, TRUE)
        data = (test, first.term, second.term)
        needs = rules.two_cases(Claim(eq(term, value), hypotheses), *data).goals[:-2]
        proofs = [proof for proof in map(self.prove, needs) if proof]
        if len(proofs) < len(needs):
            return None
        return Value(value, Sketch(rules.two_cases, data, (*proofs, first.sketch, second.sketch)))


def _pinned(hypotheses: Hypotheses) -> Term | None:
    """The equation that is left once the cases above and below have been taken."""
    equation = eq(*hypotheses[-1].args) if hypotheses and hypotheses[-1].op in ("le", "ge") else None
    return equation if equation is not None and Facts(hypotheses).holds(equation) else None
