"""Tactics that prove a comparison of sums from one inequality for each letter."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

from verify.kernel import logic
from verify.kernel.logic import cut
from verify.kernel.sums.lowering import slack
from verify.language.claims import Claim, Prose
from verify.language.terms import Number, Symbol, Term, has, substitute
from verify.operators.arithmetic import ONE, product_of
from verify.operators.elementary import log
from verify.operators.logic import TRUE, eq, ge, gt, le, negation
from verify.operators.tables import alphabet_of, letters, total
from verify.provers import by, first
from verify.provers.alphabets.algebra.forms import forms_of, smaller_first
from verify.provers.alphabets.algebra.polynomials import Polynomial, added
from verify.provers.alphabets.derived.inequalities import by_signs, positive_sum, summed
from verify.provers.alphabets.linearising import Merged, frozen, linear_summand, merged, summands
from verify.provers.alphabets.shapes import flags_in, test_of
from verify.provers.alphabets.steps import Method, Steps, Summing, quietly
from verify.provers.alphabets.tangents import Tangent, tangents
from verify.provers.sketches import Sketch

_U = Symbol("u")
_TANGENT = Claim(ge(log(_U), 1 - 1 / _U), (gt(_U, 0),))
_PAIRS = _A, _B, _C, _D, _E, _F = tuple(map(Symbol, ("a", "b", "c", "a'", "b'", "c'")))
_CROSS_TERMS = Claim(
    le(2 * _C * _F, _A * _E + _D * _B),
    (le(_C**2, _A * _B), le(_F**2, _D * _E), *(ge(factor, 0) for factor in (_A, _B, _D, _E))),
)


class Summands(Steps):
    def directly(self, goal: Claim) -> Sketch | None:
        return self.once(goal, self._directly)

    def _directly(self, goal: Claim) -> Sketch | None:
        if found := by(by_signs, goal):
            return found
        if goal.statement.op == "eq":
            return first(self.by_summand(goal, merger, self.pointwise) for merger in chain(frozen(goal), merged(goal)))
        mergers = list(merged(goal))
        found = first(self._by_tangents(goal, merger) for merger in chain(mergers, frozen(goal)))
        return found or first(self.by_summand(goal, merger, self.pointwise) for merger in mergers)

    def by_summand(self, goal: Claim, merger: Merged, method: Method) -> Sketch | None:
        relation, forms = eq if goal.statement.op == "eq" else ge, forms_of(goal)
        for summand, left in summands(goal, merger):
            fact, result = relation(summand, 0), relation(total(merger.letters, summand), 0) if left else goal.statement
            if forms.evident(relation(left.term, 0)) and self.plausible(goal.showing(fact)):
                found = self.adding(
                    goal, [Summing(merger.letters, ONE, fact, result)], method, partial(adding_up, (result,))
                )
                if found:
                    return found
        return None

    def _by_tangents(self, goal: Claim, merger: Merged) -> Sketch | None:
        laws = merger.laws if merger.remainder else merger.laws[:1]
        spread = (forms_of(goal).of(merger.summand + merger.remainder.term * law) for law in laws)
        return first(self._bounding_logs(goal, merger.letters, summand) for summand in spread)

    def _bounding_logs(self, goal: Claim, point: tuple[Symbol, ...], summand: Polynomial) -> Sketch | None:
        forms = forms_of(goal)
        for chosen in tangents(forms, summand):
            self.budget.spend(3 * len(chosen))
            sums = [_tangent_sum(goal, point, tangent) for tangent in chosen]
            results = tuple(one.result for one in sums)
            left = forms.of(slack(goal.statement)) - added(forms.of(slack(result)) for result in results)
            if not left and len(sums) == 1 and goal.statement.op in ("le", "ge"):
                sums = [sums[0]._replace(result=goal.statement)]
            if forms.evident(rest := ge(left.term, 0)):
                finish: Method = partial(adding_up, results)
            elif not has(rest, "log") and self.plausible(goal.showing(rest)):
                method = self.directly if point else self.by_reals
                finish = partial(self._leaving, rest, method, results)
            else:
                continue
            if found := self.adding(goal, sums, self._tangent_line, finish):
                return found
        return None

    def _leaving(self, rest: Term, method: Method, results: tuple[Term, ...], goal: Claim) -> Sketch | None:
        def before(remaining: Claim) -> Sketch | None:
            return method(remaining) or self.by_reals(remaining)

        return self.step(cut, goal, rest, before=before, then=partial(adding_up, (*results, rest)))

    def _tangent_line(self, goal: Claim) -> Sketch | None:
        values = ((_U, goal.statement.args[0].args[0]),)
        return quietly(self.by_instance(goal, _TANGENT, values, self.real_goal))

    def adding(self, goal: Claim, sums: Sequence[Summing], method: Method, then: Method) -> Sketch | None:
        if not sums:
            return then(goal)
        (*data, remark), rest = sums[0], partial(self.adding, sums=sums[1:], method=method, then=then)
        if remark is None:
            return self.step(summed, goal, *data, before=method, then=rest)

        def lemma(reduced: Claim) -> Sketch | None:
            return quietly(self.step(summed, reduced, *data, before=method, then=partial(adding_up, ())), remark)

        return self.step(cut, goal, sums[0].result, before=lemma, then=rest)

    def pointwise(self, goal: Claim) -> Sketch | None:
        """With every sum taken as an unknown."""
        if found := by(logic.assumption, goal) or by(by_signs, goal):
            return found
        weak = goal.statement.op in ("le", "ge") and has(goal.statement, "log", "weighted_log")
        return (
            self._bounding_logs(goal, (), forms_of(goal).of(slack(goal.statement))) if weak else None
        ) or self.by_reals(goal)

    def by_products(self, goal: Claim) -> Sketch | None:
        """Cauchy–Schwarz in the form (Σ c)² ≤ Σ a Σ b, for summands with c² ≤ a b."""
        small, large = smaller_first(goal.statement)
        if small.op != "pow" or small.args[1] != Number(2) or large.op != "mul":
            return None
        sides = small.args[0], product_of(large.args[:-1]), large.args[-1]
        pieces = list(filter(None, (linear_summand(goal, side) for side in sides)))
        if len(pieces) < len(sides) or len({point for point, _ in pieces}) > 1:
            return None
        point, (c, a, b) = pieces[0][0], (summand for _, summand in pieces)
        if not self.plausible(goal.showing(le(c**2, a * b))):
            return None
        copy = letters(map(alphabet_of, point), *goal.parts, *point)
        others = (substitute(summand, dict(zip(point, copy, strict=True))) for summand in (a, b, c))
        values = tuple(zip(_PAIRS, (a, b, c, *others), strict=True))
        remark = Prose(
            "At each letter {0}, so the Cauchy–Schwarz inequality gives {1}.", le(c**2, a * b), goal.statement
        )
        fact = substitute(_CROSS_TERMS.statement, dict(values))
        summing = Summing((*point, *copy), ONE / 2, fact, goal.statement)
        method = partial(self.by_instance, lemma=_CROSS_TERMS, values=values, method=self.real_goal)
        return quietly(self.adding(goal, [summing], method, partial(adding_up, ())), remark)

    def positivity(self, goal: Claim) -> Sketch | None:
        return self.once(goal, self._positivity)

    def _positivity(self, goal: Claim) -> Sketch | None:
        if found := by(by_signs, goal) or self.by_reals(goal):
            return found
        for merger in merged(goal):
            for summand in (summand for summand, left in summands(goal, merger) if not left):
                tests = [test_of(flag) for flag in flags_in([forms_of(goal).of(summand)])]
                for test in (TRUE, *tests, *map(negation, tests)):
                    data = merger.letters, summand, test
                    needs = self.leaves(positive_sum, goal, *data)
                    hopeful = needs is not None and all(map(self.plausible, needs))
                    if hopeful and (found := by(positive_sum, goal, *data, then=self._condition)):
                        return found
        return None

    def _condition(self, goal: Claim) -> Sketch | None:
        return self.by_reals(goal) or (self.side(goal) if goal.statement.op not in ("gt", "lt") else None)


def adding_up(results: tuple[Term, ...], goal: Claim) -> Sketch | None:
    return by(logic.assumption, goal) or combining(tuple((ONE, result) for result in results), goal)


def combining(multiples: tuple[tuple[Term, Term], ...], goal: Claim) -> Sketch | None:
    return by(by_signs, goal, multiples)


def _tangent_sum(goal: Claim, point: tuple[Symbol, ...], tangent: Tangent) -> Summing:
    weight, u = tangent
    lower = forms_of(goal).of(total(point, weight * (1 - 1 / u))).term
    return Summing(point, weight, substitute(_TANGENT.statement, {_U: u}), ge(total(point, weight * log(u)), lower))
