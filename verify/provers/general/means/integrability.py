"""That a mean is finite: its body is bounded, or is built from terms whose moments are known to be finite.

A product is split by Hölder's inequality, a lower moment follows from a higher one, and all of them from an exponential
moment. The plan is made from the look of the terms, and only then proved.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache

from verify.kernel import logic
from verify.kernel.domains import finite, meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Number, Term, as_term, has, substitute
from verify.operators import unfold
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, is_finite, max_, product_of, rational, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import exp
from verify.operators.functions import for_each, function_of
from verify.operators.logic import RELATIONS, TRUE, all_of, eq, forall, le, lt, ne
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.likeness import fingerprint
from verify.provers.general.means.bounds import AtAnOutcome, rebuild_from, span_of
from verify.provers.general.means.forms import Form, factors_of, form_of, scaled, shallow_form_of
from verify.provers.general.means.known import Known, from_hypotheses, from_sources
from verify.provers.general.means.reasons import (
    BY_FORM,
    Reason,
    apart_from_goal,
    because,
    by_entry,
    by_linearity,
    constant_leaves,
    finite_as,
    for_all,
)
from verify.provers.general.methods import method, routine
from verify.provers.general.unknowns import leaves
from verify.provers.lemmas.infinite import absorbing
from verify.provers.lemmas.side_conditions import chained
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_QUESTIONS = 150  # in one plan
_FEW_FACTS = 1  # that are not worth setting aside

# Further ways to a finite mean, such as the law of the one variable in it.
WAYS: list[Callable[["Integrability", Term], Reason | None]] = []
# What else a finite mean makes finite, such as the mean length of a vector.
CONSEQUENCES: list[Callable[[Known, "Integrability"], Iterator[Known]]] = []


def why_finite(term: Term, goal: Claim) -> Reason | None:
    """For a mean, or for another leaf whose form shows it."""
    if finite(term, goal.hypotheses):
        return because(is_finite(term), by=BY_FORM)
    return _why_finite(apart_from_goal(term, goal), goal.showing(TRUE)) if is_mean(term) else None


@lru_cache(maxsize=1 << 11)
def _why_finite(term: Term, goal: Claim) -> Reason | None:
    outcome, _, body = term.args
    return Integrability(AtAnOutcome(goal, outcome, body)).integrable(body)


@method(rank=5)
def finite_mean(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op not in ("is_finite", "is_defined"):
        return _short_of_infinity(goal, budget)
    found = leaves(goal.statement.args[0])
    if len(found) != 1 or meaning(found[0]) != meaning(goal.statement.args[0]):
        return None
    budget.spend(3)
    lean = _without_other_means(goal)
    is_enough = len(lean) + _FEW_FACTS < len(goal.hypotheses) and why_finite(found[0], Claim(goal.statement, lean))
    if is_enough and (proof := by(logic.weaken, goal, lean, then=lambda claim: routine(claim, budget))):
        return proof
    reason = why_finite(found[0], goal)
    return reason and reason(goal, budget)


def _without_other_means(goal: Claim) -> tuple[Term, ...]:
    """The hypotheses that bear on the statement and hold no mean. A proof from these serves in many contexts."""
    plain, reached = [fact for fact in goal.hypotheses if not has(fact, "average")], set(goal.statement.free)
    for _ in range(2):
        reached.update(*(fact.free for fact in plain if fact.free & reached))
    return tuple(fact for fact in plain if fact.free <= reached)


def _short_of_infinity(goal: Claim, budget: Budget) -> Sketch | None:
    """A statement such as E X² < ∞."""
    if goal.statement.op not in RELATIONS or {INFINITY, -INFINITY}.isdisjoint(goal.statement.args):
        return None
    argument = Argument(goal, budget)
    for side in goal.statement.args:
        if side not in (INFINITY, -INFINITY):
            argument.have(is_finite(side))
    return argument.finish(lambda claim, _: absorbing(claim, chained))


def _all(reasons: Iterator[Reason | None]) -> list[Reason] | None:
    found = []
    for reason in reasons:
        if reason is None:
            return None
        found.append(reason)
    return found


class Integrability:
    def __init__(self, place: AtAnOutcome, asked: list[Term] | None = None) -> None:
        self.place = place
        self._answers: dict[tuple[Term, Term | None], Reason | None] = {}
        self._asked = [] if asked is None else asked

    @cached_property
    def known(self) -> list[Known]:
        self.known = stated = from_hypotheses(self.place)  # these alone, while their consequences are drawn
        return [*stated, *(new for known in stated for draw in CONSEQUENCES for new in draw(known, self))]

    def integrable(self, body: Term) -> Reason | None:
        """For E[body] being finite."""
        return self._remembered(body, None, self._integrable(body))

    def moment(self, term: Term, p: Term) -> Reason | None:
        """For E|term|ᵖ being finite, where p > 0."""
        return self._remembered(term, p, self._moment(term, p))

    def _remembered(self, term: Term, p: Term | None, ways: Iterator[Reason | None]) -> Reason | None:
        if (term, p) not in self._answers and len(self._asked) < _MOST_QUESTIONS:
            self._asked.append(term)
            self._answers[term, p] = None  # so that no plan goes round in a circle
            with suppress(Rejected):
                self._answers[term, p] = next(filter(None, ways), None)
        return self._answers.get((term, p))

    def function(self, body: Term) -> Term:
        return function_of(self.place.outcome, body)

    def constants(self, *bodies: Term) -> list[Reason] | None:
        """That the means inside them are finite."""
        inner = (leaf for body in bodies for leaf in constant_leaves(body, self.place.outcome))
        doubtful = [leaf for leaf in inner if not finite(leaf, self.place.goal.hypotheses)]
        return _all(self._constant(leaf) for leaf in doubtful)

    def _constant(self, leaf: Term) -> Reason | None:
        if is_mean(leaf):
            return self.integrable(substitute(leaf.args[2], {leaf.args[0]: self.place.outcome}))
        if (span := self.place.each(leaf)) is None:
            return None
        inside, i, low, high, body = span
        needs = Integrability(inside, self._asked).constants(body)
        each = needs is not None and for_all(for_each(i, high, is_finite(body), low), because(is_finite(body), *needs))
        return because(is_finite(leaf), each) if each else None

    def within(self, binder: Term, ask: Callable[["Integrability", Term], Reason | None]) -> Reason | None:
        """That something holds of each term of a sum or a maximum from 1 to n."""
        if (span := self.place.each(binder)) is None:
            return None
        inside, i, low, high, body = span
        reason = ask(Integrability(inside, self._asked), body)
        return reason and for_all(for_each(i, high, reason.fact, low), reason)

    def termwise(self, total: Term, constants: list[Reason], may_be_infinite: bool = False) -> Reason | None:
        """E Σ Xᵢ = Σ E Xᵢ, for terms that are integrable, or else are not negative."""
        if (span := self.place.each(total)) is None:
            return None
        inside, i, low, high, body = span
        fact = eq(self.place.mean(total), sum_(i, low, high, self.place.mean(body)))
        if each := self.within(total, Integrability.integrable):
            needs, suffix = [*constants, each], ""
        elif may_be_infinite and inside.is_nonnegative(body):
            needs, suffix = constants, "_nonneg"
        else:
            return None
        if low == ONE and self.place.shows(le(1, high)):
            return by_entry(fact, f"mean_sum{suffix}", *needs, **self.family(total))
        return by_entry(fact, f"mean_sum_between{suffix}", *needs, X=self.family(total)["X"], k=low, l=high)

    def family(self, binder: Term) -> dict[str, Term]:
        span = self.place.each(binder)
        assert span is not None
        _, i, _, high, body = span
        return {"X": function_of(i, self.place.outcome, body), "n": high}

    def _integrable(self, body: Term) -> Iterator[Reason | None]:
        term = self.place.mean(body)
        fact = is_finite(term)
        if finite(term, self.place.goal.hypotheses):
            yield because(fact, by=BY_FORM)
        yield from (because(fact, known.reason) for known in self.known if meaning(known.body) == meaning(body))
        if not is_scalar(body.sort):
            yield from (way(self, body) for way in WAYS)
            return
        if (constants := self.constants(body)) is None:
            return
        if body.op == "sum" and (equation := self.termwise(body, constants)):
            yield finite_as(equation)
        if (span := span_of(body)) and body.op != "sum" and span[1] == ONE:
            name, each = {"sup": "maximum", "inf": "minimum"}[body.op], self.within(body, Integrability.integrable)
            yield each and by_entry(fact, f"integrable_{name}", *constants, each, **self.family(body))
        if not has(body, "sum", "sup", "inf"):  # a bound on one of these is dearer than its parts
            yield self._of_bounded(body, constants)
        for shape in (form_of, shallow_form_of):
            form = shape(body, self.place.outcome)
            if not form.is_just(body) and (parts := _all(self.integrable(m) for _, m in form.parts)) is not None:
                yield finite_as(by_linearity(term, form, (*constants, *parts)))
        yield self._of_bounded(body, constants)
        yield from self._from_known(body, constants)
        yield from (way(self, body) for way in WAYS)
        base, p = as_moment(body)
        if self.place.shows(lt(0, p)) and (moment := self.moment(base, p)):
            yield self._dominated(body, Known(abs_(base) ** p, moment), constants)
        yield from self._by_comparison(body, constants)

    def _of_bounded(self, body: Term, constants: list[Reason]) -> Reason | None:
        if (bounded := self._bounded(body)) is None:
            return None
        fact, (size, reason) = is_finite(self.place.mean(body)), bounded
        return by_entry(fact, "integrable_of_bounded", *constants, reason, X=self.function(body), c=size)

    def _dominated(self, body: Term, larger: Known, needs: list[Reason]) -> Reason:
        values = {"X": self.function(larger.body), "Y": self.function(body)}
        return by_entry(is_finite(self.place.mean(body)), "integrable_of_le_abs", *needs, larger.reason, **values)

    def _bounded(self, term: Term) -> tuple[Term, Reason] | None:
        if (bound := self.place.bound(term)) is None or (needs := self.constants(bound.size)) is None:
            return None
        everywhere = for_all(forall(self.place.outcome, bound.reason.fact), bound.reason)
        return bound.size, everywhere._replace(needs=tuple(needs))

    def _from_known(self, body: Term, constants: list[Reason]) -> Iterator[Reason | None]:
        """A monomial of a known body, whose other monomials are integrable; or a smaller exponential."""
        for known in (*self.known, *from_sources(body, self.place)):
            if known.body.free.isdisjoint(body.free - {self.place.outcome}) or not is_scalar(known.body.sort):
                continue
            if meaning(known.body) == meaning(body):
                yield known.reason
            if (inner := self.constants(known.body)) is None:
                continue
            for shape in (form_of, shallow_form_of):
                parts, constant = shape(known.body, self.place.outcome)
                own = [c for c, m in parts if meaning(m) == meaning(body)]
                others = [(c, m) for c, m in parts if meaning(m) != meaning(body)]
                if len(own) != 1 or not self.place.shows(ne(own[0], 0)):
                    continue
                if (rest := _all(self.integrable(m) for _, m in others)) is not None:
                    solved = ((1 / own[0], known.body), *((-c / own[0], m) for c, m in others))
                    form = Form(solved, constant if constant == ZERO else -constant / own[0])
                    needs = *constants, *inner, known.reason, *rest
                    yield finite_as(by_linearity(self.place.mean(body), form, needs))
            line = self._affine(body.args[0], known.body.args[0]) if body.op == "exp" == known.body.op else None
            if line and self.place.shows(all_of(le(0, line[0]), le(line[0], 1))):
                values = {"X": self.function(known.body.args[0]), "Y": self.function(body.args[0])}
                fact, needs = is_finite(self.place.mean(body)), (*constants, *inner, known.reason)
                yield by_entry(fact, "integrable_smaller_exponential", *needs, **values, a=line[0], b=line[1])

    def _by_comparison(self, body: Term, constants: list[Reason]) -> Iterator[Reason | None]:
        """What z3 can put below the known bodies together, as X is below e + X log X, or Y in 0 ≤ Y ≤ X."""
        near = {leaf for fact in self.place.facts if {*leaves(fact)} & {*leaves(body)} for leaf in leaves(fact)}
        near = {leaf for leaf in (*near, *leaves(body)) if self.place.is_random(leaf)}
        related = [known for known in self.known if is_scalar(known.body.sort) and near & {*leaves(known.body)}]
        related = [known for known in related if known.body.op != "indicator"]
        if not related or (inner := self.constants(*(known.body for known in related))) is None:
            return
        sizes = [Known(abs_(known.body), self._dominated(abs_(known.body), known, inner)) for known in related]
        form = Form(tuple((Number(2), size.body) for size in sizes), Number(4))
        larger = form.random + form.constant
        if self.place.shows(le(abs_(body), larger)):
            total = finite_as(by_linearity(self.place.mean(larger), form, (size.reason for size in sizes)))
            yield self._dominated(body, Known(larger, total), constants)

    def _affine(self, u: Term, v: Term) -> tuple[Term, Term] | None:
        """The a and b of u = a v + b."""
        first, second = form_of(u, self.place.outcome), form_of(v, self.place.outcome)
        if not first.parts or [meaning(m) for _, m in first.parts] != [meaning(m) for _, m in second.parts]:
            return None
        mine, theirs = first.parts[0][0], second.parts[0][0]
        slope = ONE if mine == theirs else mine if theirs == ONE else mine / theirs
        if fingerprint(first.random) != fingerprint(slope * second.random):
            return None
        if mine != theirs and not self.place.shows(ne(theirs, 0)):
            return None
        return slope, first.constant if second.constant == ZERO else first.constant - scaled(slope, second.constant)

    def _moment(self, u: Term, p: Term) -> Iterator[Reason | None]:
        fact, x = is_finite(self.place.mean(abs_(u) ** p)), self.function(u)
        if (constants := self.constants(u)) is None:
            return
        if bounded := self._bounded(u):
            yield by_entry(fact, "moment_of_bounded", *constants, bounded[1], X=x, c=bounded[0], p=p)
        for known in (*self.known, *from_sources(u, self.place)):
            if is_scalar(known.body.sort) and not known.body.free.isdisjoint(u.free - {self.place.outcome}):
                yield self._from_higher(u, p, known, constants)
        for reason in self._by_parts(u, p):
            yield reason and because(fact, *constants, reason)
        for larger in self.place.dominators(u):
            everywhere = for_all(forall(self.place.outcome, larger.reason.fact), larger.reason)
            yield self._below(u, p, larger.size, self.moment(larger.size, p), *constants, everywhere)
        yield self._from_exponentials(u, p, constants)
        power = u if p == ONE else u**p if (rational(p) or 1) % 2 == 0 else abs_(u) ** p
        if reason := self.integrable(power):
            yield self._dominated(abs_(u) ** p, Known(power, reason), constants)

    def _below(
        self,
        u: Term,
        p: Term,
        v: Term,
        reason: Reason | None,
        *needs: Reason,
        a: Term = ONE,
        b: Term = ZERO,
        q: Term | None = None,
    ) -> Reason | None:
        """From |u| ≤ a |v| + b, and the reason for a moment of v that is at least as high."""
        values = {"X": self.function(v), "Y": self.function(u), "a": a, "b": b, "p": p, "q": p if q is None else q}
        return reason and by_entry(is_finite(self.place.mean(abs_(u) ** p)), "moment_of_le", *needs, reason, **values)

    def _from_higher(self, u: Term, p: Term, known: Known, constants: list[Reason]) -> Reason | None:
        v, q = as_moment(known.body)
        line = (ONE, ZERO) if meaning(u) == meaning(v) else self._affine(u, v)
        if line is None or not (p == q or self.place.shows(le(p, q))) or (inner := self.constants(v)) is None:
            return None
        is_plain = meaning(known.body) == meaning(abs_(v) ** q)
        reason = known.reason if is_plain else self._dominated(abs_(v) ** q, known, inner)
        if meaning(u) == meaning(v) and p == q:
            return reason
        return self._below(u, p, v, reason, *constants, *inner, a=abs_(line[0]), b=abs_(line[1]), q=q)

    def _by_parts(self, u: Term, p: Term) -> Iterator[Reason | None]:
        fact = is_finite(self.place.mean(abs_(u) ** p))
        match u.op, u.args:
            case "neg" | "abs", (v,):
                yield self._below(u, p, v, self.moment(v, p))
            case "add" | "max" | "min", (v, *others) if others:
                w = rebuild_from(u, others)
                if (first := self.moment(v, p)) and (second := self.moment(w, p)):
                    x, y, z = map(self.function, (v, w, u))
                    yield by_entry(fact, "moment_add", first, second, X=x, Y=y, Z=z, p=p)
            case "div", (v, w) if bounded := self._bounded(1 / w):
                yield self._below(u, p, v, self.moment(v, p), bounded[1], a=bounded[0])
            case "mul", _:
                yield from self._of_product(u, p)
            case "pow", (v, k) if not self.place.is_random(k) and self.place.shows(lt(0, k)):
                if reason := self.moment(v, _times(k, p)):
                    yield by_entry(
                        fact,
                        "moment_of_power",
                        reason,
                        X=self.function(v),
                        Y=self.function(u),
                        k=k,
                        p=p,
                        q=_times(k, p),
                    )
            case "exp", (v,) if p != ONE and (reason := self.integrable(exp(p * v))):
                yield by_entry(fact, "moment_of_exponential", reason, X=self.function(v), p=p)
            case "sum" | "sup" | "inf", _ if each := self.within(u, lambda inside, body: inside.moment(body, p)):
                name = {"sum": "moment_sum", "sup": "moment_maximum", "inf": "moment_minimum"}[u.op]
                yield by_entry(fact, name, each, **self.family(u), p=p)
            case "defined" | "call" | "sqrt" | "positive_part" | "only_if", _ if (plain := unfold(u)) is not None:
                yield self.moment(plain, p)

    def _of_product(self, u: Term, p: Term) -> Iterator[Reason | None]:
        bounded = [factor for factor in u.args if self.place.bound(factor)]
        v, *others = [factor for factor in u.args if factor not in bounded] or [ONE]
        if bounded and (bound := self._bounded(product_of(bounded))):
            rest = product_of([v, *others])
            yield self._below(u, p, rest, self.moment(rest, p), bound[1], a=bound[0])
        if bounded or not others:
            return
        w, fact = product_of(others), is_finite(self.place.mean(abs_(u) ** p))
        # Hölder's exponents: in proportion to the degrees, or as far as a known moment of the first factor allows.
        mine, theirs = (sum(times for _, times in factors_of(part)) for part in (v, w))
        shares = [(_times(Fraction(mine + theirs, mine), p), _times(Fraction(mine + theirs, theirs), p))]
        powers = (as_moment(known.body) for known in self.known if is_scalar(known.body.sort))
        shares += [(q, p * q / (q - p)) for base, q in powers if base == v and self.place.shows(lt(p, q))]
        for q, r in shares:
            if (first := self.moment(v, q)) and (second := self.moment(w, r)):
                yield by_entry(fact, "moment_mul", first, second, X=self.function(v), Y=self.function(w), p=p, q=q, r=r)

    def _from_exponentials(self, u: Term, p: Term, constants: list[Reason]) -> Reason | None:
        """The positive part of an exponent has all moments, and |u| may lie below a multiple of some of these."""
        exponents: dict[Term, tuple[Term, Reason]] = {}
        for known in (*self.known, *from_sources(u, self.place)):
            if known.body.op == "exp" and {*leaves(known.body)} >= {*leaves(u)}:
                form = form_of(known.body.args[0], self.place.outcome)
                scale = form.parts[0][0] if len(form.parts) == 1 else ZERO
                if self.place.shows(ne(scale, 0)) and (reason := self.integrable(exp(form.random))):
                    exponents[form.random] = scale, reason
        if not exponents:
            return None
        a = sum_of(1 / abs_(scale) for scale, _ in exponents.values())
        for exponent, (_, reason) in exponents.items():
            fact = is_finite(self.place.mean(abs_(max_(exponent, 0)) ** p))
            values = {"X": self.function(exponent), "p": p}
            self._answers[max_(exponent, 0), p] = by_entry(fact, "moments_from_exponential", reason, **values)
        larger = sum_of(max_(exponent, 0) for exponent in exponents)
        if not self.place.shows(le(abs_(u), a * abs_(larger) + 1)):
            return None
        return self._below(u, p, larger, self.moment(larger, p), *constants, a=a, b=ONE)


def as_moment(body: Term) -> tuple[Term, Term]:
    """The v and q of |body| = |v|^q."""
    base, q = body.args if body.op == "pow" and not has(body.args[1], "call") else (body, ONE)
    return base.args[0] if base.op == "abs" else base, q


def _times(first: Term | Fraction, second: Term) -> Term:
    product = as_term(first) if second == ONE else as_term(first) * second
    return product if (value := rational(product)) is None else Number(value)
