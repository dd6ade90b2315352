"""Ways to prove a comparison of finite sums."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, product

from verify.kernel.certificates import Certificate
from verify.kernel.rules import logic
from verify.kernel.rules.alphabets.forms import forms_of, is_comparison, slack
from verify.kernel.rules.alphabets.inequalities import by_signs, instance, positive_sum, somewhere_or_nowhere, summed
from verify.kernel.rules.alphabets.polynomials import Polynomial, added, letters_in
from verify.kernel.rules.alphabets.signs import NONZERO
from verify.kernel.rules.derivations import cut, weaken
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, apply, fresh, substitute
from verify.operators.arithmetic import ONE
from verify.operators.elementary import log
from verify.operators.logic import TRUE, eq, ge, gt, le, negation
from verify.operators.tables import total
from verify.provers import by
from verify.provers.alphabets import bounds
from verify.provers.alphabets.linearising import Merged, merged, summands
from verify.provers.alphabets.shapes import flags_in, has, masses_at, outer_sums, outside_sums, test_of, without_sums
from verify.provers.alphabets.squares import Summing, gram_inequalities
from verify.provers.alphabets.steps import Method, Steps
from verify.provers.alphabets.tangents import Tangent, tangents

_U = Symbol("u")
_TANGENT = Claim(ge(log(_U), 1 - 1 / _U), (gt(_U, 0),))


class Tactics(Steps):
    def attack(self, goal: Claim) -> Certificate | None:
        return self.once(goal, self._attack)

    def _attack(self, goal: Claim) -> Certificate | None:
        if found := by(by_signs, goal):
            return found
        if letters_in(goal.statement) and (found := self.pointwise(goal) or self._from_single_terms(goal)):
            return found
        if not outer_sums(goal.statement):
            return self.pointwise(goal) or self._from_lemmas(goal) or self._from_vanishing_sums(goal)
        if found := self.from_hypotheses(goal):
            return found
        if (test := _kink(goal)) is not None:
            return self.having(goal, [test, le(*test.args)], self.directly, partial(self._either_way, test))
        return self.having(goal, [gt(part, 0) for part in bounds.delicate_parts(goal)], self.positivity, self._prepared)

    def _either_way(self, test: Term, goal: Claim) -> Certificate | None:
        return by(somewhere_or_nowhere, goal, (), test, then=self.attack) if _kink(goal) == test else self.attack(goal)

    def _prepared(self, goal: Claim) -> Certificate | None:
        statement = goal.statement
        if statement.op == "eq":
            halves = [le(*statement.args), ge(*statement.args)]
            return self.directly(goal) or self.having(goal, halves, self.attack, self.by_reals)
        if statement.op == "ne":
            return self.having(goal, [gt(*statement.args), gt(*reversed(statement.args))], self.attack, self.by_reals)
        if statement.op in ("lt", "gt"):
            return self.positivity(goal) or self._from_lemmas(goal)
        if (simpler := _rationalised(statement)) is not None and (found := self._through(goal, simpler, self.attack)):
            return found
        return self.directly(goal) or self._eliminating(goal) or self._from_lemmas(goal) or self._on_events(goal)

    def _through(self, goal: Claim, fact: Term, method: Method, then: Method | None = None) -> Certificate | None:
        """Prove a fact from which the goal follows, by the algebra of real numbers unless `then` says otherwise."""
        if not self.plausible(goal.showing(fact)):
            return None
        return self.step(cut, goal, fact, before=method, then=then or self.by_reals)

    def from_hypotheses(self, goal: Claim) -> Certificate | None:
        """What follows from facts about the same sums, with no look inside them."""
        found = self.first(by(by_signs, goal, (multiple,)) for multiple in bounds.eliminations(goal))
        return found or self.by_reals(goal)

    # One summand

    def directly(self, goal: Claim) -> Certificate | None:
        return self.once(goal, self._directly)

    def _directly(self, goal: Claim) -> Certificate | None:
        if found := by(by_signs, goal):
            return found
        mergers = list(merged(goal))
        found = self.first(self._by_tangents(goal, merger) for merger in mergers if goal.statement.op != "eq")
        return found or self.first(self._by_summand(goal, merger, self.pointwise) for merger in mergers)

    def _by_summand(self, goal: Claim, merger: Merged, method: Method) -> Certificate | None:
        relation, forms = eq if goal.statement.op == "eq" else ge, forms_of(goal)
        for summand, left in summands(goal, merger):
            fact, result = relation(summand, 0), relation(total(merger.letters, summand), 0) if left else goal.statement
            if forms.evident(relation(left.term, 0)) and self.plausible(goal.showing(fact)):
                found = self._adding(goal, [(merger.letters, ONE, fact, result)], method, partial(_finish, (result,)))
                if found:
                    return found
        return None

    def _by_tangents(self, goal: Claim, merger: Merged) -> Certificate | None:
        laws = merger.laws if merger.remainder else merger.laws[:1]
        spread = (forms_of(goal).of(merger.summand + merger.remainder.term * law) for law in laws)
        return self.first(self._bounding_logs(goal, merger.letters, summand) for summand in spread)

    def _bounding_logs(self, goal: Claim, point: tuple[Symbol, ...], summand: Polynomial) -> Certificate | None:
        forms = forms_of(goal)
        for chosen in tangents(forms, summand):
            self.budget.spend(3 * len(chosen))
            sums = [_tangent_sum(goal, point, tangent) for tangent in chosen]
            results = tuple(result for *_, result in sums)
            left = forms.of(slack(goal.statement)) - added(forms.of(slack(result)) for result in results)
            if forms.evident(rest := ge(left.term, 0)):
                finish: Method = partial(_finish, results)
            elif not has(rest, "log") and self.plausible(goal.showing(rest)):
                method = self.directly if point else self.by_reals
                finish = partial(self._leaving, rest, method, results)
            else:
                continue
            if found := self._adding(goal, sums, self._tangent_line, finish):
                return found
        return None

    def _leaving(self, rest: Term, method: Method, results: tuple[Term, ...], goal: Claim) -> Certificate | None:
        def before(remaining: Claim) -> Certificate | None:
            return method(remaining) or self.by_reals(remaining)

        return self.step(cut, goal, rest, before=before, then=partial(_finish, (*results, rest)))

    def _tangent_line(self, goal: Claim) -> Certificate | None:
        values = ((_U, goal.statement.args[0].args[0]),)
        return by(instance, goal, _TANGENT, values, then=lambda g: self.real_goal(g) if g == _TANGENT else self.side(g))

    def _adding(self, goal: Claim, sums: Sequence[Summing], method: Method, then: Method) -> Certificate | None:
        if not sums:
            return then(goal)
        return self.step(summed, goal, *sums[0], before=method, then=lambda g: self._adding(g, sums[1:], method, then))

    def pointwise(self, goal: Claim) -> Certificate | None:
        """With every sum taken as an unknown."""
        if found := by(logic.assumption, goal) or by(by_signs, goal):
            return found
        weak = goal.statement.op in ("le", "ge") and has(goal.statement, "log", "weighted_log")
        return (
            self._bounding_logs(goal, (), forms_of(goal).of(slack(goal.statement))) if weak else None
        ) or self.by_reals(goal)

    def _from_single_terms(self, goal: Claim) -> Certificate | None:
        sums = list(bounds.single_terms(goal))
        return self._adding(goal, sums, self.pointwise, self.by_reals) if sums else None

    def _from_vanishing_sums(self, goal: Claim) -> Certificate | None:
        """Cases of equality: a hypothesis makes a sum small whose terms are not negative, so each term is small."""
        for fact, letter in product(filter(is_comparison, goal.hypotheses), letters_in(goal.statement)):
            for gap in (goal.showing(op(*fact.args)) for op in (ge, le) if outer_sums(fact)):
                for merger in (merger for merger in merged(gap) if [x.sort for x in merger.letters] == [letter.sort]):
                    for summand, left in summands(gap, merger):
                        if not left and self.plausible(without_sums(goal.showing(ge(summand, 0)))):
                            bound = bounds.single_term(letter, merger.letters[0], summand)
                            vanishes = le(bound[3].args[0], 0)
                            return self._adding(
                                goal,
                                [bound],
                                self.pointwise,
                                partial(self._through, fact=vanishes, method=self.by_reals),
                            )
        return None

    def positivity(self, goal: Claim) -> Certificate | None:
        return self.once(goal, self._positivity)

    def _positivity(self, goal: Claim) -> Certificate | None:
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

    def _condition(self, goal: Claim) -> Certificate | None:
        return self.by_reals(goal) or (self.side(goal) if goal.statement.op not in ("gt", "lt") else None)

    def _eliminating(self, goal: Claim) -> Certificate | None:
        """Fold a hypothesis on sums into the statement, which can then do without it."""
        for factor, fact in bounds.eliminations(goal):
            rest = ge(slack(goal.statement) - factor * slack(fact), 0)
            finish = partial(_combining, ((factor, fact), (ONE, rest)))
            if found := self._through(goal, rest, self._unaided, finish):
                return found
        return self.first(self._through(goal, sharper, self._unaided) for sharper in bounds.substitutions(goal))

    def _unaided(self, goal: Claim) -> Certificate | None:
        bare = without_sums(goal)
        return by(weaken, goal, bare.hypotheses, then=self.solve) if self.plausible(bare) else None

    # Lemmas about the sums, and then algebra

    def _from_lemmas(self, goal: Claim) -> Certificate | None:
        sums = [s for s in bounds.averaged_hypotheses(goal) if self.plausible(goal.showing(s[2]))]
        sums += gram_inequalities(goal)
        self.budget.spend(10 * len(sums))
        if found := self.first(self._adding(goal, [one], self.pointwise, self.by_reals) for one in sums):
            return found
        if found := self._adding(goal, sums, self.pointwise, self._within_ranges):
            return found
        if goal.statement.op not in ("le", "ge"):
            return None
        mergers = islice(merged(goal, Fraction(1, 2)), 1)
        found = self.first(self._by_summand(goal, merger, self._from_single_terms) for merger in mergers)
        return found or self._by_truncation(goal)

    def _by_truncation(self, goal: Claim) -> Certificate | None:
        """Cauchy–Schwarz against the indicator of a tail, as in the inequalities of Cantelli and Paley–Zygmund."""

        def squares(reduced: Claim) -> Certificate | None:
            largest = list(gram_inequalities(reduced))[-1:]
            return self._adding(reduced, largest, self.pointwise, self._within_ranges) if largest else None

        return self.first(self._adding(goal, [one], self.pointwise, squares) for one in bounds.truncations(goal))

    def _within_ranges(self, goal: Claim) -> Certificate | None:
        return self.by_reals(goal) or self.having(goal, list(bounds.ranges(goal)), self.directly, self.by_reals)

    def _on_events(self, goal: Claim) -> Certificate | None:
        events = bounds.events(goal)
        if len(events) != 1:
            return None
        point, flag = events[0]
        masses = [
            gt(side, 0)
            for mass in masses_at(goal, point)
            for side in (total(point, mass * flag), 1 - total(point, mass * flag))
        ]
        finish = partial(self._coarsening, events[0])

        def proper(reduced: Claim) -> Certificate | None:
            return self.having(reduced, masses, self.positivity, lambda g: self.directly(g) or finish(g))

        def nonempty(reduced: Claim) -> Certificate | None:
            return self.step(
                somewhere_or_nowhere, reduced, point, negation(test_of(flag)), before=self.attack, then=proper
            )

        return self.step(somewhere_or_nowhere, goal, point, test_of(flag), before=self.attack, then=nonempty)

    def _coarsening(self, event: bounds.Event, goal: Claim) -> Certificate | None:
        """Data processing through an event: what is left is a claim about two Bernoulli laws."""
        wholes = outer_sums(goal.statement)
        for whole in wholes if has(goal.statement, "exp") else ():
            bound = bounds.by_affinity(goal, whole)
            if bound is not None and (
                found := self._replacing(goal, [(whole, bound)], partial(self._coarsening, event))
            ):
                return found
        pairs = [(whole, bound) for whole in wholes if (bound := bounds.coarsened(goal, whole, event)) is not None]
        return self._replacing(goal, pairs, self.by_reals) if pairs else None

    def _replacing(self, goal: Claim, pairs: list[tuple[Term, Term]], then: Method) -> Certificate | None:
        """Put bounds in the place of sums in which the statement is monotone."""
        if not pairs:
            return then(goal)
        (whole, bound), *rest = pairs
        sharper = substitute(goal.statement, {whole: bound})
        fact = next((f for f in (ge(whole, bound), le(whole, bound)) if self.plausible(goal.showing(f))), None)
        if fact is None or not self.plausible(goal.showing(sharper)):
            return None
        s = fresh("s", REAL, *goal.parts)
        b = fresh("b", REAL, *goal.parts)
        shape = substitute(goal.statement, {whole: s})
        lemma = Claim(shape, (apply(fact.op, s, b), substitute(shape, {s: b})))

        def monotone(reduced: Claim) -> Certificate | None:
            values = ((s, whole), (b, bound))
            return by(instance, reduced, lemma, values, then=lambda g: self.by_reals(g) if g == lemma else self.side(g))

        def bounded(reduced: Claim) -> Certificate | None:
            return self.step(cut, reduced, sharper, before=lambda g: self._replacing(g, rest, then), then=monotone)

        return self.step(cut, goal, fact, before=self.directly, then=bounded)


def _finish(results: tuple[Term, ...], goal: Claim) -> Certificate | None:
    return by(logic.assumption, goal) or _combining(tuple((ONE, result) for result in results), goal)


def _combining(multiples: tuple[tuple[Term, Term], ...], goal: Claim) -> Certificate | None:
    return by(by_signs, goal, multiples)


def _kink(goal: Claim) -> Term | None:
    """The test that an absolute value, a maximum or a minimum of sums turns on."""
    for part in outside_sums(goal.statement):
        if part.op in ("abs", "max", "min") and outer_sums(part) and len(part.args) <= 2:
            gap = part.args[0] if len(part.args) == 1 else part.args[0] - part.args[1]
            if forms_of(goal).sign(forms_of(goal).of(gap)) >= NONZERO:
                return ge(gap, 0)
    return None


def _tangent_sum(goal: Claim, point: tuple[Symbol, ...], tangent: Tangent) -> Summing:
    weight, u = tangent
    lower = forms_of(goal).of(total(point, weight * (1 - 1 / u))).term
    return point, weight, substitute(_TANGENT.statement, {_U: u}), ge(total(point, weight * log(u)), lower)


def _rationalised(statement: Term) -> Term | None:
    """a² ≤ b for a ≤ √b, where the root may have factors; and a c ≤ b for a ≤ b/c, where c holds a logarithm."""
    small, large = statement.args if statement.op == "le" else reversed(statement.args)
    if large.op == "div" and has(large.args[1], "log") and outer_sums(large.args[1]):
        return le(small * large.args[1], large.args[0])
    factors = large.args if large.op in ("mul", "div") else (large,)
    if all(factor.op != "sqrt" for factor in factors):
        return le(small.args[0], large**2) if small.op == "sqrt" else None
    squares = [factor.args[0] if factor.op == "sqrt" else factor**2 for factor in factors]
    below = small.args[0] if small.op == "sqrt" else (small.args[0] if small.op == "abs" else small) ** 2
    return le(below, apply(large.op, *squares) if len(factors) > 1 else squares[0])
