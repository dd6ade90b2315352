"""Hypotheses that put a tail below 2 exp(−(t/K)ᵏ) for every t, or E exp(|X/t|ᵏ) below 2, where k is 1 or 2."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Number, Term, fresh, substitute
from verify.operators.any_law import chance, is_mean, mean
from verify.operators.arithmetic import ZERO, abs_, sqrt
from verify.operators.elementary import exp, log
from verify.operators.logic import forall, gt, implies, le, lt
from verify.provers.general.arguments import Argument
from verify.provers.general.tails.bounds import GAUSSIAN, Bound, Kind, Rate, Shape, generating_source, random, shown
from verify.provers.general.tails.combinations import root_of
from verify.provers.general.tails.forms import apart_from, are_alike, body_of, logarithm, tidy, weight_in
from verify.provers.general.tails.knowledge import facts_on, mean_of, show_values
from verify.provers.general.tails.moments import base_of, by_series, growths
from verify.runtime.budget import Budget


class Scale(NamedTuple):
    """A t, and steps that bound E exp(|X/t|ᵏ)."""

    value: Term
    steps: Callable[[Argument], object]


def _size(k: int, term: Term) -> Term:
    return abs_(term) if k == 1 else term**2


def _from_tails(k: int, c: int, term: Term, goal: Claim, budget: Budget) -> Iterator[Scale]:
    """Scales at which the mean is at most 1 + 2/(c − 1)."""
    t = fresh("s", REAL, *goal.symbols)
    for fact in (fact for fact in facts_on(term, goal) if fact.op == "forall" and fact.args[0].sort == REAL):
        body = substitute(fact.args[1], {fact.args[0]: t})
        stated = body.args[1] if body.op == "implies" else body
        if stated.op != "le" or not is_mean(stated.args[0]) or (inside := body_of(stated.args[0])).op != "indicator":
            continue
        event = inside.args[0]
        if event.op not in ("gt", "ge") or event.args[1] != t or not are_alike(event.args[0], abs_(term)):
            continue
        rate, power = apart_from(t, tidy(log(2) - logarithm(stated.args[1])))
        if power == (t if k == 1 else t**2):
            unit = tidy(1 / rate) if k == 1 else root_of(tidy(1 / rate), goal, budget)
            scale = tidy(c * unit) if k == 1 else sqrt(Number(c)) * unit
            yield Scale(
                scale, partial(_by_layers, k, c, term, fact, substitute(event, {t: _point(k, unit, t)}), t, unit, scale)
            )


def _point(k: int, unit: Term, s: Term) -> Term:
    return unit * (s if k == 1 else sqrt(s))


def _by_layers(
    k: int, c: int, x: Term, fact: Term, event: Term, s: Term, unit: Term, scale: Term, argument: Argument
) -> None:
    z, y = (_size(k, x) / (t if k == 1 else t**2) for t in (unit, scale))

    def at_a_level(inner: Argument) -> None:
        inner.specialise(inner.have(fact), _point(k, unit, s))
        inner.use("chance_le_of_subset", quiet=True, A=random(gt(z, s)), B=random(event), p=2 * exp(-s))

    shown(argument, forall(s, implies(lt(0, s), le(chance(gt(z, s)), 2 * exp(-s)))), at_a_level)
    argument.use("exp_mean_of_tail", X=random(z), Y=random(y), c=c)


def admissible_scales(k: int, term: Term, goal: Claim, budget: Budget) -> Iterator[Scale]:
    """Those at which the mean is at most 2."""
    for fact in facts_on(term, goal):
        if fact.op == "le" and fact.args[1] == Number(2) and is_mean(fact.args[0]):
            body = body_of(fact.args[0])
            if body.op == "exp" and (line := weight_in(body.args[0], _size(k, term))) and line[1] == ZERO:
                yield Scale(tidy(1 / line[0]) if k == 1 else root_of(tidy(1 / line[0]), goal, budget), lambda _: None)
    yield from _from_tails(k, 3, term, goal, budget)
    for growth in growths(term, goal):
        if (y := base_of(growth.moment, growth.k)) is not None and are_alike(y, _size(k, term)):
            reach = tidy((1 + growth.a) * growth.b)
            scale = reach if k == 1 else root_of(reach, goal, budget)
            yield Scale(scale, partial(by_series, growth, _size(k, term), 1 / (scale if k == 1 else scale**2)))


@generating_source(rank=18)
def of_a_tail(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    def centred(scale: Scale, argument: Argument, rate: Rate) -> None:
        scale.steps(argument)
        show_values(argument, mean(term))
        argument.use("psi2_centred_generating", X=random(term), t=scale.value, lam=rate.value)

    def near_zero(scale: Scale, argument: Argument, rate: Rate) -> None:
        scale.steps(argument)
        argument.use("psi1_generating", X=random(term), t=scale.value, c=2, lam=rate.value)

    for scale in admissible_scales(2, term, goal, budget):
        if mean_of(term, goal) == ZERO:
            yield Bound(term, ZERO, tidy(4 * scale.value**2 / 3), GAUSSIAN, partial(centred, scale))
    for scale in _from_tails(1, 2, term, goal, budget):
        shape = Shape(Kind.EXPONENTIAL, scale.value)
        yield Bound(term, mean(term), tidy(4 * scale.value**2), shape, partial(near_zero, scale))
