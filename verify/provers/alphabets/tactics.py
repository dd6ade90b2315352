"""The order in which tactics are tried on a comparison of finite sums, and those that add lemmas about the sums."""

from fractions import Fraction
from functools import partial
from itertools import chain, islice, product

from verify.explain.sums import tidy
from verify.kernel.logic import cut, weaken
from verify.kernel.sums.lowering import is_comparison, letters_in, lowered, slack
from verify.language.claims import Claim
from verify.language.terms import Term, apply, has, rebuild, substitute
from verify.operators.arithmetic import ONE
from verify.operators.logic import eq, ge, gt, le
from verify.provers import by, first
from verify.provers.alphabets import bounds
from verify.provers.alphabets.algebra.forms import forms_of, smaller_first
from verify.provers.alphabets.algebra.signs import NONZERO
from verify.provers.alphabets.convexity import Bound, Convexity
from verify.provers.alphabets.derived.inequalities import at_exception, by_signs, somewhere_or_nowhere
from verify.provers.alphabets.linearising import as_written, merged, summands
from verify.provers.alphabets.shapes import outer_sums, outside_sums, without_sums
from verify.provers.alphabets.squares import gram_inequalities
from verify.provers.alphabets.steps import Method, Summing, quietly
from verify.provers.alphabets.summands import combining
from verify.provers.sketches import Sketch


class Tactics(Convexity):
    def attack(self, goal: Claim) -> Sketch | None:
        return self.once(goal, self._attack)

    def _attack(self, goal: Claim) -> Sketch | None:
        if found := by(by_signs, goal):
            return found
        if letters_in(goal.statement) and (found := self.pointwise(goal) or self._from_single_terms(goal)):
            return found
        if not outer_sums(goal.statement):
            tactics = self.pointwise, self._from_lemmas, self._from_vanishing_sums, self.absurd
            return self.in_turn(goal, *tactics)
        if found := self.in_turn(goal, self.from_hypotheses, self._by_oscillation):
            return found
        if (kink := _kink(goal)) is not None:
            return self._around(kink, goal)
        positive = [gt(part, 0) for part in bounds.delicate_parts(goal)]
        return self.having(
            goal, positive, lambda side: quietly(self.positivity(side) or self._by_squares(side)), self._prepared
        )

    def _around(self, kink: tuple[Term, Term, Term], goal: Claim) -> Sketch | None:
        """An absolute value, a maximum or a minimum is one of two things: prove the statement for each, or by cases."""
        part, one, other = kink
        variants = [substitute(goal.statement, {part: option}) for option in (one, other)]
        likely = [variant for variant in variants if self.plausible(goal.showing(variant))]
        if likely and goal.statement.op != "eq" and self.by_reals(goal.assuming(*likely)):
            found = self.having(goal, likely, self.attack, lambda reduced: quietly(self.by_reals(reduced)))
            if found:
                return found
        gap = one if part.op == "abs" else one - other

        def either_way(reduced: Claim) -> Sketch | None:
            if _kink(reduced) != kink:
                return self.attack(reduced)
            return by(somewhere_or_nowhere, reduced, (), ge(gap, 0), then=self.attack)

        return self.having(goal, [ge(gap, 0), le(gap, 0)], self.directly, either_way)

    def _prepared(self, goal: Claim) -> Sketch | None:
        statement = goal.statement
        if statement.op == "eq":
            halves = [le(*statement.args), ge(*statement.args)]
            return self.directly(goal) or self.having(goal, halves, self.attack, self.by_reals)
        if statement.op == "ne":
            return self.having(goal, [gt(*statement.args), gt(*reversed(statement.args))], self.attack, self.by_reals)
        if statement.op in ("lt", "gt"):
            return self._strictly(goal) or self.positivity(goal) or self._from_lemmas(goal)
        if (simpler := _rationalised(statement)) is not None and (found := self._through(goal, simpler, self.attack)):
            return found
        if (cleared := _without_denominator(goal)) is not None:
            return self._through(goal, lowered(cleared), self.attack)
        tactics = [self.by_spreading, self._by_squares, self.by_means, self.directly, self._eliminating]
        tactics += [self.on_one_point, self.by_chords, self._from_lemmas, self._through_algebra]
        tactics.insert(0 if self.two_points_suffice(goal) else len(tactics), self.on_events)
        return self.in_turn(goal, *tactics)

    def _through(self, goal: Claim, fact: Term, method: Method, then: Method | None = None) -> Sketch | None:
        """Prove a fact from which the goal follows, by the algebra of real numbers unless `then` says otherwise."""
        if not self.plausible(goal.showing(fact)):
            return None
        return self.step(cut, goal, fact, before=method, then=then or (lambda rest: quietly(self.by_reals(rest))))

    def from_hypotheses(self, goal: Claim) -> Sketch | None:
        """What follows from facts about the same sums, with no look inside them."""
        found = first(by(by_signs, goal, (multiple,)) for multiple in bounds.eliminations(goal))
        return found or self.by_reals(goal)

    def _from_single_terms(self, goal: Claim) -> Sketch | None:
        sums = list(bounds.single_terms(goal))
        return self._with_fewest(goal, sums) if sums else None

    def _from_one_term(self, goal: Claim, comparison: Term) -> Sketch | None:
        """The slack of a comparison is a sum of terms that are not negative, so it bounds the one at the goal's letter.

        That gives cases of equality, where a hypothesis makes the slack small, and strict inequalities.
        """
        named = letters_in(*goal.parts)
        gap = goal.showing(comparison).assuming(*(eq(letter, letter) for letter in named))  # to keep their names free
        for letter, merger in product(named, merged(gap)):
            for summand, left in summands(gap, merger) if [x.sort for x in merger.letters] == [letter.sort] else ():
                if not left and self.plausible(without_sums(goal.showing(ge(summand, 0)))):
                    bound = bounds.single_term(letter, merger.letters[0], summand)
                    term = bound.result.args[0]
                    sign = gt(term, 0) if outer_sums(goal.statement) else le(term, 0)
                    return self.adding(goal, [bound], self.pointwise, partial(self._by_sign_of_term, sign))
        return None

    def _by_sign_of_term(self, sign: Term, goal: Claim) -> Sketch | None:
        return self.step(cut, goal, sign, before=self.by_reals, then=self.by_reals)

    def _from_vanishing_sums(self, goal: Claim) -> Sketch | None:
        facts = (fact for fact in goal.hypotheses if is_comparison(fact) and outer_sums(fact))
        return first(self._from_one_term(goal, op(*fact.args)) for fact in facts for op in (ge, le))

    def _strictly(self, goal: Claim) -> Sketch | None:
        for fact in (fact for fact in goal.hypotheses if self.leaves(at_exception, goal, fact)):
            return self.step(at_exception, goal, fact, then=partial(self._from_one_term, comparison=goal.statement))
        return None

    def _through_algebra(self, goal: Claim) -> Sketch | None:
        """Go by way of a bound on a relative entropy that holds no logarithm."""
        facts = (fact for whole in outer_sums(goal.statement) for fact in bounds.algebraic_bounds(goal, whole))
        others = (fact for fact in facts if not bounds.same_gap(goal, fact) and self.plausible(goal.showing(fact)))
        return first(self.replacing(goal, [Bound(fact, self.attack)], self.attack) for fact in others)

    def _eliminating(self, goal: Claim) -> Sketch | None:
        """Fold a hypothesis on sums into the statement, which can then do without it."""
        for factor, fact in bounds.eliminations(goal):
            rest = ge(slack(goal.statement) - factor * slack(fact), 0)
            finish = partial(combining, ((factor, fact), (ONE, rest)))
            if found := self._through(goal, rest, self._unaided, finish):
                return found
        return first(self._through(goal, sharper, self._unaided) for sharper in bounds.substitutions(goal))

    def _unaided(self, goal: Claim) -> Sketch | None:
        bare = without_sums(goal)
        return by(weaken, goal, bare.hypotheses, then=self.solve) if self.plausible(bare) else None

    # Lemmas about the sums, and then algebra

    def _by_squares(self, goal: Claim) -> Sketch | None:
        """An algebraic statement that is not linear in its sums is most often a case of Cauchy–Schwarz."""
        outside = [part.op for part in outside_sums(goal.statement) if outer_sums(part)]
        if has(goal.statement, "log", "weighted_log", "exp") or {"sqrt", "pow"}.isdisjoint(outside):
            return None
        found = first(self.adding(goal, [one], self.pointwise, self.by_reals) for one in gram_inequalities(goal))
        return found or (self.by_products(goal) if goal.statement.op in ("le", "ge") else None)

    def _by_oscillation(self, goal: Claim) -> Sketch | None:
        """Where a divergence bounds a difference of means, go by way of the total variation."""
        facts = bounds.oscillations(goal) if has(goal.statement, "weighted_log", "sqrt") else ()
        return self.replacing(goal, [Bound(fact, self.attack) for fact in facts], self.attack)

    def _from_lemmas(self, goal: Claim) -> Sketch | None:
        sums = [s for s in bounds.averaged_hypotheses(goal) if self.plausible(goal.showing(s.fact))]
        sums += [*gram_inequalities(goal), *(bounds.truncations(goal) if has(goal.statement, "abs") else ())]
        self.budget.spend(10 * len(sums))
        if found := first(self.adding(goal, [one], self.pointwise, self.by_reals) for one in sums):
            return found
        if found := self._with_fewest(goal, sums):
            return found
        if goal.statement.op not in ("le", "ge"):
            return None
        mergers = chain(islice(merged(goal, Fraction(1, 2)), 1), as_written(goal))
        found = first(self.by_summand(goal, merger, self._from_single_terms) for merger in mergers)
        return found or self._by_truncation(goal)

    def _by_truncation(self, goal: Claim) -> Sketch | None:
        """Cauchy–Schwarz against the indicator of a tail, as in the inequalities of Cantelli and Paley–Zygmund."""

        def squares(reduced: Claim) -> Sketch | None:
            found = list(gram_inequalities(reduced))
            return self._with_fewest(reduced, found[-1:]) or self._with_fewest(reduced, found)

        tails = () if has(goal.statement, "abs") else bounds.truncations(goal)
        return first(self.adding(goal, [one], self.pointwise, squares) for one in tails)

    def _with_fewest(self, goal: Claim, sums: list[Summing]) -> Sketch | None:
        """Leave it to the reals, given these sums, and then their ranges too. Keep only the lemmas that are needed."""
        facts = [one.result for one in sums]
        if not self.by_reals(goal.assuming(*facts)):
            ranges = [fact for fact in bounds.ranges(goal) if self.plausible(without_sums(goal.showing(fact)))]
            facts += [fact for fact in ranges if fact != goal.statement and self.directly(goal.showing(fact))]
            if not self.by_reals(goal.assuming(*facts)):
                return None
        for fact in reversed(facts.copy()):
            fewer = [other for other in facts if other != fact]
            facts = fewer if self.by_reals(goal.assuming(*fewer), hurried=True) else facts
        used = [one for one in sums if one.result in facts]
        ranges = [fact for fact in facts if all(fact != one.result for one in used)]
        return self.adding(goal, used, self.pointwise, lambda g: self.having(g, ranges, self._range, self.by_reals))

    def _range(self, goal: Claim) -> Sketch | None:
        return self.directly(goal) if has(goal.statement, "log", "weighted_log") else quietly(self.directly(goal))


def _kink(goal: Claim) -> tuple[Term, Term, Term] | None:
    """An absolute value, a maximum or a minimum of sums whose outcome is not known, and the two that it may have."""
    for part in outside_sums(goal.statement):
        if part.op in ("abs", "max", "min") and outer_sums(part) and len(part.args) <= 2:
            one, other = part.args if len(part.args) == 2 else (part.args[0], -part.args[0])
            if forms_of(goal).sign(forms_of(goal).of(one - other)) >= NONZERO:
                return part, one, other
    return None


def _without_denominator(goal: Claim) -> Term | None:
    """The statement times a positive logarithm that divides some of its sums."""
    fractions = (part for part in outside_sums(goal.statement) if part.op == "div" and outer_sums(part.args[0]))
    below = next((part.args[1] for part in fractions if has(part.args[1], "log")), None)
    if below is None:
        return None

    def multiplied(term: Term) -> Term:
        if term.op in ("add", "neg"):
            return rebuild(term, map(multiplied, term.args))
        return term.args[0] if term.op == "div" and term.args[1] == below else tidy(term * below)

    cleared = rebuild(goal.statement, map(multiplied, goal.statement.args))
    return None if any(part.op == "div" and part.args[1] == below for part in outside_sums(cleared)) else cleared


def _rationalised(statement: Term) -> Term | None:
    """a ≤ b for log a ≤ log b, and a² ≤ b for a ≤ √b, where the root may have factors."""
    small, large = smaller_first(statement)
    if small.op == large.op == "log":
        return le(*small.args, *large.args)
    factors = large.args if large.op in ("mul", "div") else (large,)
    if all(factor.op != "sqrt" for factor in factors):
        return le(small.args[0], large**2) if small.op == "sqrt" else None
    squares = [factor.args[0] if factor.op == "sqrt" else factor**2 for factor in factors]
    below = small.args[0] if small.op == "sqrt" else (small.args[0] if small.op == "abs" else small) ** 2
    return le(below, apply(large.op, *squares) if len(factors) > 1 else squares[0])
