"""Tactics that replace a sum by a bound from Jensen's inequality: data processing, convexity, two-point reduction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from verify.explain.sums import is_flag, tidy
from verify.kernel.instances import Values
from verify.kernel.logic import cut
from verify.kernel.sums.lowering import slack
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, apply, fresh, has, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ONE, sum_of, weighted_log
from verify.operators.collections import series
from verify.operators.logic import TRUE, eq, ge, gt, le, negation
from verify.operators.tables import total
from verify.provers import by
from verify.provers.alphabets import bounds
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.averages import (
    Jensen,
    Letters,
    chords,
    means,
    mergings,
    powers,
    quotient,
    spreading,
    without_channel,
)
from verify.provers.alphabets.bounds import same_gap
from verify.provers.alphabets.derived.convexity import by_jensen
from verify.provers.alphabets.derived.inequalities import by_signs, positive_sum, somewhere_or_nowhere, summed
from verify.provers.alphabets.shapes import masses_at, open_sum, outer_sums, outside_sums, test_of
from verify.provers.alphabets.steps import Method, quietly
from verify.provers.alphabets.summands import Summands, adding_up
from verify.provers.sketches import Sketch

_P, _Q, _U = Symbol("p"), Symbol("q"), Symbol("u")
# Lower bounds on p log(p/q), from the Padé approximants of the logarithm at 1.
_BELOW_LOG = (
    (_P - _Q) * (5 * _P + _Q) / (2 * (_P + 2 * _Q)),
    (_P - _Q) * (10 * _P**2 + 19 * _P * _Q + _Q**2) / (3 * (_P**2 + 6 * _P * _Q + 3 * _Q**2)),
)


@dataclass(frozen=True)
class Bound:
    """A comparison of one of the goal's sums, on its left, with something simpler; and the way to prove it."""

    fact: Term
    method: Method


def _bending(jensen: Jensen) -> str:
    return "As {0} is " + ("convex" if jensen.convex else "concave") + " in {1}, Jensen's inequality"


class Convexity(Summands):
    def _jensen(self, jensen: Jensen, goal: Claim) -> Sketch | None:
        f = jensen.f if jensen.convex else tidy(-jensen.f)
        data = jensen.letters, jensen.points, jensen.u, f, jensen.positive
        remark = Prose(_bending(jensen) + " gives {2}.", jensen.f, jensen.u, goal.statement)
        return quietly(by(by_jensen, goal, *data, then=self.side), remark)

    def by_spreading(self, goal: Claim) -> Sketch | None:
        """Bound each sum over mixtures, or over the outputs of a channel, by one over their ingredients."""
        found = []
        for whole in outer_sums(goal.statement):
            if spread := spreading(goal, whole):
                point, jensen = spread
                relation = le if jensen.convex else ge
                method = partial(self._summing, point, relation(jensen.together, jensen.apart), jensen)
                found.append(Bound(relation(whole, total(point, jensen.apart)), method))
            elif (before := without_channel(goal, whole)) is not None and not same_gap(goal, le(whole, before)):
                found.append(Bound(le(whole, before), self.directly))
        if len(found) == 1 and (direct := found[0].method(goal)):
            return direct
        return self.replacing(goal, found, self.attack) if found else None

    def by_chords(self, goal: Claim) -> Sketch | None:
        """A convex function of a bounded one lies below its chord, whose mean is that of a law on the two ends."""
        known = []
        for point, weight, jensen, whole in chords(goal):
            relation = le if jensen.convex else ge
            mean = tidy(forms_of(goal).of(total(point, weight * jensen.apart)).term)
            method = partial(self._summing, point, relation(jensen.together, jensen.apart), jensen, weight=weight)
            known.append(Bound(relation(whole, mean), method))
        ranges = [fact for fact in bounds.mean_ranges(goal) if known]
        return self.having(
            goal, ranges, lambda g: quietly(self.directly(g)), lambda g: self.replacing(g, known, self.attack)
        )

    def by_means(self, goal: Claim) -> Sketch | None:
        """One summand is a convex or concave function of another, relative to a law or a third, as in Hölder's."""
        for jensen in chain(means(goal), powers(goal)):
            fact = (ge if jensen.convex else le)(jensen.apart, jensen.together)
            method = partial(self._jensen, jensen)
            if jensen.apart in outer_sums(goal.statement):
                found = self.replacing(goal, [Bound(fact, method)], self.by_reals)
            else:
                found = self.step(cut, goal, fact, before=method, then=self.by_reals)
            if found:
                return found
        return None

    def _summing(self, point: Letters, fact: Term, jensen: Jensen, goal: Claim, weight: Term = ONE) -> Sketch | None:
        data = point, weight, fact, goal.statement
        found = self.step(summed, goal, *data, before=partial(self._jensen, jensen), then=partial(adding_up, ()))
        template = _bending(jensen) + " gives {2}. Summing over {3}" + " with weights {4}" * (weight != ONE) + ", {5}."
        return quietly(found, Prose(template, jensen.f, jensen.u, fact, series(*point), weight, goal.statement))

    def merged_bound(self, goal: Claim, whole: Term, blocks: Sequence[Term], point: Letters) -> Bound | None:
        found = mergings(goal, whole, blocks, point)
        if not found:
            return None
        relation = ge if found[0].convex else le
        facts = [relation(jensen.apart, jensen.together) for jensen in found]
        fact = relation(whole, sum_of(jensen.together for jensen in found))

        def method(reduced: Claim, done: int = 0) -> Sketch | None:
            if done == len(found):
                return adding_up(tuple(facts), reduced)
            before, then = partial(self._jensen, found[done]), partial(method, done=done + 1)
            return self.step(cut, reduced, facts[done], before=before, then=then)

        template = (
            _bending(found[0]) + " for {1} = {2}" + ", on the event and off it," * (len(blocks) > 1) + " gives {3}."
        )
        remark = Prose(template, found[0].f, found[0].u, found[0].points[0][1], fact)
        return Bound(fact, lambda reduced: quietly(method(reduced), remark))

    def two_points_suffice(self, goal: Claim) -> bool:
        """True if the goal has one event, and merging the letters on it and off it seems only to sharpen the goal."""
        events = bounds.events(goal) or bounds.soft_events(goal)
        if len(events) != 1:
            return False
        ((point, flag),) = events
        merged = [self.merged_bound(goal, whole, (flag, 1 - flag), point) for whole in outer_sums(goal.statement)]
        return bool(self._sharpening(goal, list(filter(None, merged))))

    def on_events(self, goal: Claim) -> Sketch | None:
        """Set aside the cases where the goal's one event is empty or full; then every law gives both sides mass."""
        events = bounds.events(goal) or bounds.soft_events(goal)
        if len(events) != 1:
            return None
        ((point, flag),) = events
        test = test_of(flag) if is_flag(flag) else TRUE
        sides = {
            gt(forms_of(goal).of(total(point, mass * block)).term, 0): (mass * block, passes)
            for mass in masses_at(goal, point)
            for block, passes in ((flag, test), (1 - flag, negation(test) if is_flag(flag) else test))
        }

        def positive(side: Claim) -> Sketch | None:
            return by(positive_sum, side, point, *sides[side.statement], then=self.side) or self.positivity(side)

        def finish(reduced: Claim) -> Sketch | None:
            return self._on_two_points(events[0], reduced) or self.directly(reduced)

        def proper(reduced: Claim) -> Sketch | None:
            return self.having(reduced, list(sides), lambda side: quietly(positive(side)), finish)

        if not is_flag(flag):
            return proper(goal)
        simple = partial(by, by_signs), self.absurd, self.on_one_point, self.attack

        def degenerate(remark: Prose | None, reduced: Claim) -> Sketch | None:
            return quietly(self.in_turn(reduced, *simple), remark)

        def nonempty(reduced: Claim) -> Sketch | None:
            data = point, negation(test)
            return self.step(somewhere_or_nowhere, reduced, *data, before=partial(degenerate, None), then=proper)

        event = flag.args[0] if flag.op == "at" else apply("event_where", apply("tuple", *point), test)
        remark = Prose("The cases where the event {0} is empty or full are simpler, and are checked apart.", event)
        return self.step(somewhere_or_nowhere, goal, point, test, before=partial(degenerate, remark), then=nonempty)

    def _on_two_points(self, event: bounds.Event, goal: Claim) -> Sketch | None:
        """Data processing through an event: what is left is a claim about two Bernoulli laws."""
        (point, flag), wholes = event, outer_sums(goal.statement)
        for whole in wholes if has(goal.statement, "exp") else ():
            affinity = [Bound(fact, self.directly) for fact in islice(bounds.algebraic_bounds(goal, whole), 1)]
            if found := self.replacing(goal, affinity, partial(self._on_two_points, event)):
                return found
        merged = [self.merged_bound(goal, whole, (flag, 1 - flag), point) for whole in wholes]
        return self.replacing(goal, list(filter(None, merged)), self._for_two_points)

    def _for_two_points(self, goal: Claim) -> Sketch | None:
        """If the reals do not manage the logarithms at once, put rational functions in their place."""
        if found := self.by_reals(goal, hurried=True):
            return found
        logs = [part.args for part in outside_sums(goal.statement) if part.op == "weighted_log"]
        for rational in _BELOW_LOG:
            lemma = Claim(ge(weighted_log(_P, _U), rational), (gt(_P, 0), gt(_Q, 0), eq(_U, _P / _Q)))
            remark = Prose("For all positive p and q, {0}.", ge(weighted_log(_P, _P / _Q), rational))
            known = []
            for values in (((_P, p), (_Q, quotient(p, u)), (_U, u)) for p, u in logs):
                method = partial(self._below_log, lemma, values, remark)
                known.append(Bound(substitute(lemma.statement, dict(values)), method))
            if found := self.replacing(goal, known, self.by_reals):
                return found
        return self.by_reals(goal)

    def _below_log(self, lemma: Claim, values: Values, remark: Prose, goal: Claim) -> Sketch | None:
        return quietly(self.by_instance(goal, lemma, values, self.real_goal), remark)

    def on_one_point(self, goal: Claim) -> Sketch | None:
        """Data processing through the channel that forgets everything."""
        wholes = [whole for whole in outer_sums(goal.statement) if forms_of(goal).of(whole).atoms]
        merged = [self.merged_bound(goal, whole, (ONE,), open_sum(whole, goal)[0]) for whole in wholes]
        return self.replacing(goal, list(filter(None, merged)), self.by_reals) if merged and all(merged) else None

    def replacing(self, goal: Claim, known: Sequence[Bound], then: Method) -> Sketch | None:
        """Put bounds in the place of the sums in which the statement is monotone the right way."""
        used = self._sharpening(goal, known)
        return self._replaced(used, then, goal) if used else None

    def _sharpening(self, goal: Claim, known: Sequence[Bound]) -> list[Bound]:
        sharper, used = goal.statement, list[Bound]()
        for bound in known:
            changed = substitute(sharper, {bound.fact.args[0]: bound.fact.args[1]})
            if self.plausible(self._monotonicity(goal.showing(sharper), bound.fact)[0]):
                sharper, used = changed, [*used, bound]
        return used if used and self.plausible(goal.showing(sharper)) else []

    def _replaced(self, used: Sequence[Bound], then: Method, goal: Claim) -> Sketch | None:
        if not used:
            return quietly(by(by_signs, goal)) or then(goal)
        fact, (whole, value) = used[0].fact, used[0].fact.args
        sharper = substitute(goal.statement, {whole: value})
        lemma, values = self._monotonicity(goal, fact)

        def monotone(reduced: Claim) -> Sketch | None:
            gain = slack(goal.statement) - slack(sharper)
            for scale in bounds.proportion(goal, gain, slack(fact)):
                return quietly(by(by_signs, reduced, ((ONE, sharper), (scale, fact))))
            return quietly(self.by_instance(reduced, lemma, values, self.by_reals))

        def bounded(reduced: Claim) -> Sketch | None:
            return self.step(cut, reduced, sharper, before=partial(self._replaced, used[1:], then), then=monotone)

        return self.step(cut, goal, fact, before=used[0].method, then=bounded)

    def _monotonicity(self, goal: Claim, fact: Term) -> tuple[Claim, Values]:
        """That the statement follows from itself with a bound for a sum, whatever numbers the two are."""
        s, t = (fresh(name, REAL, *goal.parts) for name in ("s_{0}", "s_{1}"))
        shape = substitute(goal.statement, {fact.args[0]: s})
        sign = [ge(s, 0)] * forms_of(goal).evident(ge(fact.args[0], 0))
        lemma = goal.showing(shape).assuming(apply(fact.op, s, t), substitute(shape, {s: t}), *sign, *conditions(shape))
        return lemma, ((s, fact.args[0]), (t, fact.args[1]))
