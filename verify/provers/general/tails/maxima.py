"""The mean of a maximum of N variables: exp(λ E max) ≤ Σ E exp(λXᵢ), at the best λ."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Term, fresh, has, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, mean
from verify.operators.arithmetic import ONE, ZERO, abs_, is_finite, max_, sqrt
from verify.operators.elementary import exp, log
from verify.operators.functions import for_each, function_of
from verify.operators.logic import all_of, conjuncts, eq, forall, implies, le, lt
from verify.operators.sigma_algebras import sigma
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.bounds import GAUSSIAN, Kind, Rate, Shape, Showing, random, shown
from verify.provers.general.tails.combinations import bounds_on
from verify.provers.general.tails.forms import (
    affine,
    as_a_choice,
    body_of,
    comparison_with,
    last_index,
    logarithm,
    opened_norm,
    plain,
    tidy,
)
from verify.provers.general.tails.knowledge import (
    greatest,
    has_light_tails,
    mean_of,
    quick_first,
    show,
    show_values,
    sign_of,
    valued,
    with_index,
    would_hold,
)
from verify.provers.general.tails.nets import on_a_net
from verify.provers.general.tails.norms import Size, given_sizes, show_signs_of_sizes
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_CHOICES = 4


class _Envelope(NamedTuple):
    """E exp(λX) ≤ exp(l + λ m + v λ²/(2(1 − bλ))) for 0 < λ < 1/b, where l is the logarithm of a count."""

    variable: Term
    offset: Term  # l
    m: Term
    v: Term
    b: Term
    steps: Showing

    @property
    def numbers(self) -> tuple[Term, Term, Term, Term]:
        return self.offset, self.m, self.v, self.b

    def exponent(self, rate: Term) -> Term:
        return self.offset + rate * self.m + self.v * (rate**2 / (2 * (1 - self.b * rate)))

    def statement(self, rate: Term) -> Term:
        return le(mean(exp(rate * self.variable)), exp(self.exponent(rate)))

    def show_as(self, wider: "_Envelope", argument: Argument, rate: Rate) -> None:
        """Show the bound of this variable with the numbers of another."""
        self.steps(argument, rate)
        own = argument.have(self.statement(rate.value))
        if self.numbers != wider.numbers:
            x, p = random(rate.value * self.variable), own.args[1].args[0]
            argument.use("generating_shift", quiet=True, X=x, Y=x, c=0, p=p, q=wider.exponent(rate.value))


def _envelopes(term: Term, goal: Claim, budget: Budget) -> Iterator[_Envelope]:
    weights, constant = affine(term)
    if (choice := as_a_choice(term)) is not None:
        yield from _of_many(term, choice[1], choice[1].args[2], choice[0], goal, budget)
    elif list(weights) != [term]:
        for atom, weight in weights.items() if len(weights) == 1 and _is_a_maximum(next(iter(weights))) else ():
            if sign_of(weight, goal, budget) > 0:
                yield from (_scaled(term, inner, weight, constant) for inner in _envelopes(atom, goal, budget))
    elif term.op == "abs":
        yield from _of_two(term, term.args[0], -term.args[0], goal, budget)
    elif term.op == "max" and len(term.args) == 2:
        yield from _of_two(term, term.args[0], term.args[1], goal, budget)
    elif (largest := opened_norm(term)).op == "sup":
        n = last_index(largest.args[0], list(conjuncts(largest.args[1])))
        yield from () if n is None else _of_many(term, largest, n, None, goal, budget)
    yield from (_Envelope(term, offset, ZERO, v, b, steps) for offset, v, b, steps in on_a_net(term, goal, budget))
    for size in given_sizes(2, term.args[0] if term.op == "neg" else term, goal, budget):
        if mean_of(term, goal) != ZERO:
            yield _Envelope(term, ZERO, size.value, tidy(5 * size.value**2), ZERO, partial(_by_its_norm, term, size))
    for bound in bounds_on(term, 1, goal, budget):
        if bound.shape.kind in (Kind.GAUSSIAN, Kind.EXPONENTIAL, Kind.GAMMA):
            b = bound.shape.scale
            wide = bound if bound.shape == GAUSSIAN else bound.widened(Shape(Kind.GAMMA, b))
            yield _Envelope(term, ZERO, bound.mean, bound.proxy, b, wide.show)


def _by_its_norm(term: Term, size: Size, argument: Argument, rate: Rate) -> None:
    size.steps(argument)
    if term.op == "neg":
        argument.use("psi2_le_of_dominated", quiet=True, X=random(term.args[0]), Y=random(term), c=1, K=size.value)
    argument.use("psi2_generating_of_any_mean", X=random(term), K=size.value, lam=rate.value)


def _is_a_maximum(term: Term) -> bool:
    return term.op in ("abs", "max", "operator_norm") or opened_norm(term).op == "sup"


def _scaled(term: Term, inner: _Envelope, weight: Term, constant: Term) -> _Envelope:
    def steps(argument: Argument, rate: Rate) -> None:
        own = rate.times(weight, weight)
        inner.show_as(inner, argument, own)
        exponents = {"p": inner.exponent(own.value), "q": whole.exponent(rate.value), "c": rate.value * constant}
        variables = {"X": random(own.value * inner.variable), "Y": random(rate.value * term)}
        argument.use("generating_shift", quiet=True, **variables, **exponents)

    m, v, b = map(tidy, (weight * inner.m + constant, weight**2 * inner.v, weight * inner.b))
    whole = _Envelope(term, inner.offset, m, v, b, steps)
    return whole


def _of_two(term: Term, first: Term, second: Term, goal: Claim, budget: Budget) -> Iterator[_Envelope]:
    def steps(one: _Envelope, other: _Envelope, common: _Envelope, argument: Argument, rate: Rate) -> None:
        one.show_as(common, argument, rate)
        other.show_as(common, argument, rate)
        values = {"X": random(first), "lam": rate.value, "p": common.exponent(rate.value)}
        if term.op == "abs":
            argument.use("generating_abs", **values)
        else:
            argument.use("generating_max_of_two", Y=random(second), **values)

    for one, other in zip(*(islice(_envelopes(x, goal, budget), _MOST_CHOICES) for x in (first, second)), strict=False):
        offset, m, v, b = (x if x == y else max_(x, y) for x, y in zip(one.numbers, other.numbers, strict=True))
        common = _Envelope(term, offset, m, v, b, one.steps)
        yield common._replace(offset=tidy(offset + log(2)), steps=partial(steps, one, other, common))


def _of_many(term: Term, binder: Term, n: Term, index: Term | None, goal: Claim, budget: Budget) -> Iterator[_Envelope]:
    """For the largest of n members, or the one that a random index picks."""
    i, body, inside = with_index(binder, n, goal)

    def steps(member: _Envelope, common: _Envelope, argument: Argument, rate: Rate) -> None:
        shown(argument, for_each(i, n, common.statement(rate.value)), partial(member.show_as, common, rate=rate))
        q = common.exponent(rate.value)
        if index is None:
            argument.use("generating_max", X=function_of(i, OMEGA, body), n=n, lam=rate.value, p=q)
        else:
            family, chosen = function_of(i, OMEGA, rate.value * body), random(rate.value * term)
            argument.use("generating_any_choice", X=family, T=random(index), Z=chosen, n=n, q=q)

    for member, common in _for_all_members(body, i, n, inside, budget):
        yield common._replace(variable=term, offset=tidy(common.offset + log(n)), steps=partial(steps, member, common))


def _for_all_members(
    body: Term, i: Term, n: Term, inside: Claim, budget: Budget
) -> Iterator[tuple[_Envelope, _Envelope]]:
    """The envelope of a member, and one whose numbers serve at every index."""
    for member in islice(_envelopes(body, inside, budget), _MOST_CHOICES):
        for offset, m, v, b in islice(
            product(*(list(greatest(x, i, n, inside, budget)) for x in member.numbers)), _MOST_CHOICES
        ):
            yield member, _Envelope(body, offset, m, v, b, member.steps)


class _Estimate(NamedTuple):
    value: Term  # above the mean
    steps: Callable[[Argument], object]


def _at_every_rate(envelope: _Envelope, rate: Term, fact: Term) -> Term:
    return forall(rate, implies(all_of(lt(0, rate), lt(envelope.b * rate, 1)), fact))


def _by_counting(envelope: _Envelope, argument: Argument) -> None:
    rate = fresh(r"\lambda", REAL, *argument.goal.symbols)
    x, offset, m, v, b, steps = envelope
    shown(argument, _at_every_rate(envelope, rate, envelope.statement(rate)), lambda a: steps(a, Rate(rate, rate)))
    if x.op == "operator_norm":
        argument.use("integrable_of_generating", quiet=True, X=random(x), l=offset, m=m, v=v, b=b)
    argument.use("mean_le_of_generating", X=random(x), l=offset, m=m, v=v, b=b)


def _by_information(term: Term, information: Term, goal: Claim, budget: Budget) -> Iterator[_Estimate]:
    """The logarithm of the count gives way to the information that the index holds about the members."""
    if (choice := as_a_choice(term)) is None:
        return
    index, members = choice
    n, rate = members.args[2], fresh(r"\lambda", REAL, *goal.symbols)
    known = _other_side(information, index)
    i, body, inside = with_index(members, n, goal)

    def steps(member: _Envelope, common: _Envelope, argument: Argument) -> None:
        each = for_each(i, n, common.statement(rate))
        shown(argument, _at_every_rate(common, rate, each), partial(member.show_as, common, rate=Rate(rate, rate)))
        values = {"X": function_of(i, OMEGA, body), "T": random(index), "Z": random(term), "G": known, "n": n}
        argument.use("mean_le_of_information", m=common.m, v=common.v, b=common.b, **values)

    for member, common in _for_all_members(body, i, n, inside, budget):
        if common.offset == ZERO:
            yield _Estimate(_estimate(common._replace(offset=information)), partial(steps, member, common))


def _other_side(information: Term, index: Term) -> Term:
    return next((side for side in information.args if side != sigma(index)), information.args[0])


def _show_finite_informations(argument: Argument, term: Term, target: Term) -> None:
    if (choice := as_a_choice(term)) is not None:
        index, members = choice
        for part in (part for part in walk(target) if part.op == "information_between"):
            known, n = _other_side(part, index), members.args[2]
            argument.use("information_of_an_index_is_finite", quiet=True, G=known, T=random(index), n=n)


def _estimate(envelope: _Envelope) -> Term:
    offset, m, v, b = envelope.numbers
    return m + sqrt(2 * v * offset) + b * offset


def _show_mean(argument: Argument, term: Term, target: Term) -> None:
    goal, budget = argument.goal, argument.budget
    informed = (_by_information(term, part, goal, budget) for part in walk(target) if part.op == "information_between")
    counted = (_Estimate(_estimate(e), partial(_by_counting, e)) for e in _envelopes(term, goal, budget))
    for closer, estimate in quick_first(islice(chain(*informed, counted), _MOST_CHOICES)):
        enough = le(estimate.value, valued(target, goal))
        if would_hold(enough, goal, budget.share(0.3), closer) and argument.can(estimate.steps, argument):
            show_values(argument, target)
            show(argument, enough)
            return
    raise Rejected("no maximal inequality is strong enough")


@method(rank=30, share=0.7)
def by_maximal_inequality(goal: Claim, budget: Budget) -> Sketch | None:
    """A bound on the mean of a maximum or of a choice, or on the size of that mean."""
    if goal.statement.op not in ("le", "ge"):
        return None
    statement = plain(goal.statement)
    means = [part for part in walk(statement) if is_mean(part) and _picks_one(body_of(part))]
    if len(means) != 1 or not has_light_tails(means[0], goal):
        return None
    term, is_two_sided = body_of(means[0]), abs_(means[0]) in walk(statement)
    line = comparison_with(abs_(means[0]) if is_two_sided else means[0], statement)
    if line is None or sign_of(line[0], goal, budget) >= 0:
        return None
    argument, target = Argument(goal, budget), tidy(-line[1] / line[0])
    argument.suffices(statement)
    show_signs_of_sizes(argument)
    _show_finite_informations(argument, term, target)
    for side in (term, -term) if is_two_sided else (term,):
        shown(argument, le(mean(side), target), partial(_show_mean, term=side, target=target))
    if is_two_sided:
        argument.have(is_finite(mean(term)))
        argument.have(eq(mean(-term), -mean(term)))
    return argument.finish()


@method(rank=31, share=0.7)
def by_soft_maximum(goal: Claim, budget: Budget) -> Sketch | None:
    """A bound on E exp(λ max), or on exp(λ E max), which lies below it."""
    if goal.statement.op not in ("le", "ge") or not has(goal.statement, "exp") or not has(goal.statement, "average"):
        return None
    low, high = plain(goal.statement).args[:: 1 if goal.statement.op == "le" else -1]
    is_inside = is_mean(low) and low.args[2].op == "exp"
    means = [part for part in walk(low) if is_mean(part)]
    if len(means) != 1 or not (is_inside or low.op == "exp") or has(high, "average"):
        return None
    term = body_of(low).args[0] if is_inside else body_of(means[0])
    if not _picks_one(term):
        return None
    argument, exponent = Argument(goal, budget), logarithm(high)
    argument.suffices(le(low, high))
    if is_inside:
        for envelope in islice(_envelopes(term, goal, budget), _MOST_CHOICES):
            enough = all_of(lt(envelope.b, 1), le(envelope.exponent(ONE), exponent))
            if would_hold(enough, goal, budget.share(0.3)):
                show(argument, enough)
                envelope.show_as(envelope._replace(offset=exponent, m=ZERO, v=ZERO), argument, Rate(ONE, ONE))
                return argument.finish()
        return None
    for envelope in islice(_envelopes(term, goal, budget), _MOST_CHOICES):
        facts = [le(means[0], _estimate(envelope)), le(envelope.m, means[0])]
        if would_hold(le(low.args[0], exponent), goal.assuming(*facts), budget.share(0.3)):
            shown(argument, facts[0], partial(_by_counting, envelope))
            if term.op == "sup":
                first = mean(substitute(term.args[2], {term.args[0]: ONE}))
                argument.can(argument.have, le(first, means[0]), prove)
                show_values(argument, first)
            show(argument, le(low.args[0], exponent))
            argument.have(le(low, exp(exponent)))
            argument.have(eq(exp(exponent), high))
            return argument.finish()
    return None


def _picks_one(term: Term) -> bool:
    return any(map(_is_a_maximum, affine(term).weights)) or as_a_choice(term) is not None
