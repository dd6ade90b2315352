"""Hypotheses that bound every moment by a k! bᵏ, and moments from a bound on the generating function."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Number, Term, fresh, has, substitute
from verify.operators.any_law import OMEGA, is_mean, mean
from verify.operators.arithmetic import ONE, ZERO, abs_, max_, product_of, sum_of
from verify.operators.calculus import sum_
from verify.operators.elementary import exp, factorial
from verify.operators.functions import function_of
from verify.operators.logic import conjuncts, eq, forall, le
from verify.provers.general.arguments import Argument
from verify.provers.general.means.reasons import Reason, because, instance_of
from verify.provers.general.means.sight import Sight, inequalities
from verify.provers.general.methods import routine
from verify.provers.general.tails.bounds import Bound, Kind, Rate, Shape, generating_source, random, shown
from verify.provers.general.tails.combinations import rescaled
from verify.provers.general.tails.forms import (
    affine,
    are_alike,
    body_of,
    is_a_sample_sum,
    opened_norm,
    powers_in,
    tidy,
    weight_in,
)
from verify.provers.general.tails.knowledge import facts_on, gaps_of, with_index
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


class Growth(NamedTuple):
    """A hypothesis that a moment of order k, or a sum of such, is at most a k! bᵏ."""

    fact: Term
    k: Term
    moment: Term
    a: Term
    b: Term

    def shows(self, goal: Claim, budget: Budget) -> Sketch | None:
        """A method for the hypotheses of a lemma, one of which is this one in another form."""
        if goal.statement.op != "forall" or not has(goal.statement, "factorial"):
            return routine(goal, budget)
        argument = Argument(goal, budget)
        (k,) = argument.introduce()
        argument.specialise(argument.have(self.fact), k)
        if is_mean(self.moment) and (body := body_of(self.moment)).args[1] != self.k:
            x = body.args[0]
            even = forall(OMEGA, eq((x**2) ** k, x ** (2 * k)))
            shown(argument, even, lambda each: each.use("even_power", quiet=True, x=x, k=k))
        return argument.finish()


def growths(term: Term, goal: Claim) -> Iterator[Growth]:
    if not any(has(fact, "factorial") for fact in goal.hypotheses):
        return
    k = fresh("k", INTEGER, *goal.symbols, term)
    for fact in (fact for fact in facts_on(term, goal) if fact.op == "forall" and fact.args[0].sort == INTEGER):
        stated = _conclusion(substitute(fact.args[1], {fact.args[0]: k}))
        if stated.op in ("le", "ge"):
            moment, bound = stated.args[:: 1 if stated.op == "le" else -1]
            if (ratio := _geometric(tidy(bound / factorial(k)), k)) is not None:
                yield Growth(fact, k, moment, *ratio)


def _conclusion(statement: Term) -> Term:
    """Past its conditions, and those under which it is defined."""
    return _conclusion(statement.args[-1]) if statement.op in ("implies", "and") else statement


def _geometric(term: Term, k: Term) -> tuple[Term, Term] | None:
    """The a and b of a bᵏ."""
    first, ratio = [], []
    for factor, count in powers_in(term):
        if k not in factor.free:
            first.append(factor**count)
        elif factor.op == "pow" and k not in factor.args[0].free and (line := weight_in(factor.args[1], k, k)):
            ratio.append(factor.args[0] ** tidy(count * line[0]))
            first.append(factor.args[0] ** tidy(count * line[1]))
        else:
            return None
    return tidy(product_of(first)), tidy(product_of(ratio))


def base_of(moment: Term, k: Term) -> Term | None:
    """The Y of E Yᵏ."""
    if not is_mean(moment) or (body := body_of(moment)).op != "pow" or not (line := weight_in(body.args[1], k, k)):
        return None
    x = body.args[0]
    if line == (Number(2), ZERO):
        return (x.args[0] if x.op == "abs" else x) ** 2
    return x if line == (ONE, ZERO) else None


def by_series(growth: Growth, y: Term, rate: Term, argument: Argument) -> Term:
    """Add E exp(uY) ≤ 1 + abu/(1 − bu)."""
    return argument.use("generating_le_of_moments", growth.shows, X=random(y), a=growth.a, b=growth.b, u=rate)


@inequalities(rank=0)
def generating_by_moments(sight: Sight) -> Iterator[Reason]:
    for body in (substitute(body, {sight.outcome: OMEGA}) for body in sight.wanted if body.op == "exp"):
        for growth in growths(body, sight.goal):
            y = base_of(growth.moment, growth.k)
            if y is not None and (line := weight_in(body.args[0], y)) and line[1] == ZERO:
                ratio = growth.b * line[0]
                fact = le(mean(body), 1 + growth.a * ratio / (1 - ratio))
                yield Reason(fact, (), partial(by_series, growth, y, line[0]))


@generating_source(rank=17)
def of_its_moments(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """Bernstein's condition: E |X − c|ᵏ ≤ k! v bᵏ⁻²/2 for every k ≥ 2."""
    for growth in growths(term, goal):
        size = base_of(growth.moment, growth.k)
        if size is not None and size.op == "abs" and (line := weight_in(size.args[0], term)) and line[0] == ONE:
            y, v = size.args[0], tidy(2 * growth.a * growth.b**2)
            bound = Bound(y, mean(y), v, Shape(Kind.GAMMA, growth.b), partial(_by_its_condition, growth, y, v))
            yield rescaled(term, bound, ONE, 1, tidy(-line[1]), goal)


def _by_its_condition(growth: Growth, term: Term, v: Term, argument: Argument, rate: Rate) -> None:
    argument.use("bernstein_generating", growth.shows, X=random(term), v=v, b=growth.b, lam=rate.value, u=rate.size)


@generating_source(rank=44)
def of_summed_moments(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """Bernstein's condition on a whole sum: Σ E Xᵢ² ≤ v, and Σ E (Xᵢ)₊ᵏ ≤ k! v bᵏ⁻²/2 for every k ≥ 3."""
    if not sign or not is_a_sample_sum(term):
        return
    n = term.args[2]
    i, whole, _ = with_index(term, n, goal)
    weights, constant = affine(whole)
    body = sum_of(tidy(weight * atom) for atom, weight in weights.items())
    x = body if sign > 0 else -body
    for growth in growths(term, goal):
        if not is_a_sample_sum(growth.moment) or growth.moment.args[2] != n:
            continue
        y = base_of(substitute(growth.moment.args[3], {growth.moment.args[0]: i}), growth.k)
        if y is None or not any(are_alike(size, opened_norm(y)) for size in (max_(x, 0), abs_(body))):
            continue
        v = tidy(2 * growth.a * growth.b**2)
        steps = partial(_by_the_summed_condition, growth, i, x, y, n, v)
        bound = Bound(sum_(i, 1, n, body), sum_(i, 1, n, mean(body)), v, Shape(Kind.GAMMA, growth.b), steps)
        yield rescaled(term, bound, ONE, 1, ZERO if constant == ZERO else sum_(i, 1, n, constant), goal)


def _by_the_summed_condition(
    growth: Growth, i: Term, x: Term, y: Term, n: Term, v: Term, argument: Argument, rate: Rate
) -> None:
    argument.can(argument.specialise, argument.have(growth.fact), 2)
    families = {"X": function_of(i, OMEGA, x), "Y": function_of(i, OMEGA, y)}
    argument.use("bernstein_sum_generating", growth.shows, **families, n=n, v=v, b=growth.b, u=rate.size)


@inequalities(rank=2)
def moments_by_generating(sight: Sight) -> Iterator[Reason]:
    """E Xᵏ ≤ k! E exp(uX) / uᵏ, at a rate in sight or at half the largest that a hypothesis speaks of."""
    for body in sight.wanted:
        if body.op != "pow" or body.args[1].sort != INTEGER or not sight.place.is_nonnegative(x := body.args[0]):
            continue
        values = {**sight.functions(X=x), "k": body.args[1]}
        for other in (other for other in sight.values if other.op == "exp"):
            if (line := weight_in(other.args[0], x, sight.outcome)) and line[1] == ZERO:
                yield instance_of("moment_le_generating", u=line[0], **values)
        for fact, rate, bound in _at_half_the_rate(substitute(x, {sight.outcome: OMEGA}), sight.goal):
            first = instance_of("moment_le_generating", u=rate, **values)
            given = Reason(le(mean(exp(rate * x), sight.outcome), bound), (), partial(_specialised, fact, rate))
            yield because(le(first.fact.args[0], factorial(body.args[1]) / rate ** body.args[1] * bound), first, given)


def _specialised(fact: Term, value: Term, argument: Argument) -> None:
    argument.specialise(fact, value)


def _at_half_the_rate(x: Term, goal: Claim) -> Iterator[tuple[Term, Term, Term]]:
    """Each hypothesis on E exp(uX) for the u up to some end, half that end, and the bound there."""
    u = fresh("u", REAL, *goal.symbols)
    for fact in (fact for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == REAL):
        body = substitute(fact.args[1], {fact.args[0]: u})
        stated = _conclusion(body)
        if body.op != "implies" or stated.op != "le" or not are_alike(stated.args[0], mean(exp(u * x))):
            continue
        lines = (weight_in(gap, u, u) for condition in conjuncts(body.args[0]) for gap in gaps_of(condition))
        for rate in (tidy(-line[1] / line[0] / 2) for line in lines if line and line[1] != ZERO):
            yield fact, rate, tidy(substitute(stated.args[1], {u: rate}))
