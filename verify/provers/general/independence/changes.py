"""How far a formula can move when one member of a family is changed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from verify.language.claims import Claim
from verify.language.sorts import INTEGER, OUTCOME, is_scalar
from verify.language.terms import Number, Symbol, Term, fresh, substitute
from verify.operators.arithmetic import ONE, ZERO, abs_, max_, sum_of
from verify.operators.functions import for_each, function_of, in_range
from verify.operators.logic import TRUE, all_of, eq, forall, implies, le, ne
from verify.operators.matrices import vector_norm
from verify.operators.sigma_algebras import agree, generated, join_over
from verify.provers.general.arguments import Argument
from verify.provers.general.families.equations import around
from verify.provers.general.families.spans import Span, span_of
from verify.provers.general.independence.parts import is_evident, lies_in, plainly
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.forms import scaled, shallow_form_of
from verify.provers.general.means.reasons import Reason, because, by_entry, for_all
from verify.provers.general.tails.forms import tidy
from verify.provers.tactics import ASSUMED


class Change(NamedTuple):
    size: Term
    reason: Reason  # for |t(u) − t(v)| ≤ size


class Outcomes(NamedTuple):
    """Two outcomes that agree on all members but the i-th. Terms are written at u."""

    u: Symbol
    v: Symbol
    i: Symbol
    others: Term
    goal: Claim

    def assuming(self, *facts: Term) -> "Outcomes":
        return self._replace(goal=self.goal.assuming(*facts))

    def moved(self, term: Term) -> Term:
        return substitute(term, {self.u: self.v})

    def is_fixed(self, term: Term) -> bool:
        return lies_in(generated(self.u, term), self.others, self.goal)

    def same(self, term: Term) -> Reason:
        agreed = because(agree(generated(self.u, term), self.u, self.v))
        return because(eq(term, self.moved(term)), agreed, by=ASSUMED)

    def gap(self, term: Term) -> Term:
        difference = term - self.moved(term)
        return abs_(difference) if is_scalar(term.sort) else vector_norm(difference, 2)

    def by(self, term: Term, size: Term, *needs: Reason) -> Change:
        return Change(size, because(le(self.gap(term), size), *needs))

    def change(self, term: Term) -> Change | None:
        term = plainly(term)
        if self.is_fixed(term):
            return self.by(term, ZERO, self.same(term))
        stated = self._by_its_range(term, AtAnOutcome(self.goal, self.u, term))
        return stated or next(filter(None, self._by_parts(term)), None) or self._by_its_size(term)

    def _by_its_range(self, term: Term, place: AtAnOutcome) -> Change | None:
        low, high = (
            (ZERO, ONE) if term.op == "indicator" else place.ends(term) if is_scalar(term.sort) else (None, None)
        )
        return None if low is None or high is None else self.by(term, high - low)

    def _by_its_size(self, term: Term) -> Change | None:
        size = term if is_scalar(term.sort) else vector_norm(term, 2)
        places = [AtAnOutcome(self.goal, w, substitute(size, {self.u: w})) for w in (self.u, self.v)]
        if not is_scalar(term.sort):
            _, high = places[0].ends(size)
            if high is None:
                return None
            values = {"x": term, "y": self.moved(term), "b": high}
            return Change(2 * high, by_entry(le(self.gap(term), 2 * high), "distance_within_a_ball", **values))
        here, there = (place.bound(place.terms[0]) for place in places)
        if here is None or there is None:
            return None
        return self.by(term, here.size if places[0].is_nonnegative(term) else 2 * here.size, here.reason, there.reason)

    def _by_parts(self, term: Term) -> Iterator[Change | None]:
        parts, _ = form = shallow_form_of(term, self.u)
        if is_scalar(term.sort) and not form.is_just(term):
            changes = [(c, self.change(part)) for c, part in parts]
            if all(change for _, change in changes):
                size = sum_of(scaled(self.magnitude(c), change.size) for c, change in changes if change)
                yield self.by(term, size, *(change.reason for _, change in changes if change))
            return
        match term.op, term.args:
            case "abs" | "max" | "min", operands if all(each := [self.change(x) for x in operands]):
                sizes = list(dict.fromkeys(change.size for change in each if change and change.size != ZERO))
                reasons = (change.reason for change in each if change)
                yield self.by(term, max_(*sizes) if sizes[1:] else sizes[0], *reasons)
            case "sum", _ if is_scalar(term.sort) and (span := span_of(term)):
                yield self._of_a_sum(span.apart_from(self.goal))
            case "sup" | "inf", _ if span := span_of(term):
                yield self._of_an_extremum(span.apart_from(self.goal))
            case "vector_norm", (vector, p) if p == Number(2):
                yield self._of_a_norm(term, vector)
            case "call", (f, argument):
                yield from self._of_a_call(term, f, argument)

    def magnitude(self, constant: Term) -> Term:
        is_positive = AtAnOutcome(self.goal, self.u, constant).shows(le(0, constant))
        return constant if is_positive else abs_(constant)

    def _on_a_range(self, span: Span) -> Change | None:
        """The same bound for each term, as a fact about them all."""
        each = self.assuming(le(span.low, span.index), le(span.index, span.high)).change(span.body)
        if each is None or span.index in each.size.free:
            return None
        return Change(each.size, for_all(for_each(span.index, span.high, each.reason.fact, span.low), each.reason))

    def _of_a_range(self, span: Span) -> Change | None:
        if self.is_fixed(span.term):
            return self.by(span.term, ZERO, self.same(span.term))
        if not is_evident(le(span.low, span.high + 1), self.goal) or (each := self._on_a_range(span)) is None:
            return None
        size = span.count * each.size
        terms = {"a": function_of(span.index, span.body), "b": function_of(span.index, self.moved(span.body))}

        def step(argument: Argument) -> None:  # where the terms are not defined at every index, routine takes over
            argument.can(argument.use, "gap_of_sums", quiet=True, k=span.low, l=span.high, c=each.size, **terms)

        return Change(size, Reason(le(self.gap(span.term), size), (each.reason,), step))

    def _of_a_sum(self, span: Span) -> Change | None:
        """The terms before the i-th, the i-th and those after it."""
        if not is_evident(in_range(self.i, span.high, span.low), self.goal):
            return self._of_a_range(span)
        before, after = span.between(span.low, self.i - 1), span.between(self.i + 1, span.high)
        changes = [self._of_a_range(before), self.change(span.at(self.i)), self._of_a_range(after)]
        found = [change for change in changes if change]
        if len(found) < len(changes):
            return None
        size = sum_of(change.size for change in found if change.size != ZERO)
        fact = le(self.gap(span.term), size)

        def step(argument: Argument) -> None:
            for whole in (span, replace(span, body=self.moved(span.body))):
                around(whole, self.i, argument)

        return Change(size, Reason(fact, tuple(change.reason for change in found), step))

    def _of_an_extremum(self, span: Span) -> Change | None:
        each = self._on_a_range(span)
        return each and self.by(span.term, each.size, each.reason)

    def _of_a_norm(self, term: Term, vector: Term) -> Change | None:
        parts, _ = shallow_form_of(vector, self.u)
        span = span_of(parts[0][1]) if len(parts) == 1 and parts[0][1].op == "sum" else None
        if span is None or span.low != ONE:
            return None
        span, scale = span.apart_from(self.goal), parts[0][0]
        j, own = span.index, self.change(span.at(self.i))
        elsewhere = self.assuming(le(1, j), le(j, span.high), ne(j, self.i))
        if own is None or not elsewhere.is_fixed(span.body):
            return None
        same = elsewhere.same(span.body)
        unchanged = for_all(for_each(j, span.high, implies(ne(j, self.i), same.fact)), same)
        size = scaled(self.magnitude(scale), own.size)
        values = {"x": function_of(j, span.body), "y": function_of(j, self.moved(span.body)), "n": span.high}
        values |= {"s": vector, "t": self.moved(vector), "c": scale, "k": self.i}
        return Change(
            size, by_entry(le(self.gap(term), size), "length_with_one_term_changed", own.reason, unchanged, **values)
        )

    def _of_a_call(self, term: Term, f: Term, argument: Term) -> Iterator[Change]:
        for fact in self.goal.hypotheses:
            if fact.op == "lipschitz" and fact.args[0] == f and is_scalar(argument.sort):
                if inner := self.change(argument):
                    size = self.magnitude(fact.args[1]) * inner.size
                    points: tuple[Term, ...] = argument, self.moved(argument)
                    yield Change(
                        size, Reason(le(self.gap(term), size), (inner.reason,), partial(_instance, fact, points))
                    )
            elif fact.op == "bounded_differences" and fact.args[1] == f:
                size, points = (
                    substitute(fact.args[2], {fact.args[0]: self.i}),
                    (self.i, argument, self.moved(argument)),
                )
                yield Change(size, Reason(le(self.gap(term), size), (), partial(_instance, fact, points)))


def _instance(fact: Term, values: tuple[Term, ...], argument: Argument) -> None:
    argument.specialise(argument.unfold(fact), *values)


def changes_of(term: Term, w: Term, family: Term, n: Term, goal: Claim) -> tuple[Term, Change] | None:
    """The function cᵢ, and the reason that the term moves by no more when member i of an independent family does."""
    index, _, member = family.args
    taken = (*goal.symbols, term, family)
    i, u, v = fresh("i", INTEGER, *taken), fresh("u", OUTCOME, *taken), fresh("v", OUTCOME, *taken)
    j = fresh("j", INTEGER, i, *taken)
    others = join_over(j, all_of(le(1, j), le(j, n), ne(j, i)), substitute(member, {index: j}))
    inside = goal.showing(TRUE).assuming(le(1, i), le(i, n), agree(others, u, v))
    change = Outcomes(u, v, i, others, inside).change(substitute(term, {w: u}))
    if change is None:
        return None
    if i in change.size.free and fingerprint(first := substitute(change.size, {i: ONE})) == fingerprint(change.size):
        change = Outcomes(u, v, i, others, inside).by(substitute(term, {w: u}), tidy(first), change.reason)
    fact = for_each(i, n, forall(u, forall(v, implies(agree(others, u, v), change.reason.fact))))
    return i, Change(change.size, for_all(fact, change.reason))
