"""Sums of martingale differences that are bounded, or have light tails given the past, as in Azuma's bound."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeAlias

from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Term, fresh, substitute
from verify.operators.any_law import OMEGA, almost_surely, mean
from verify.operators.arithmetic import ONE, ZERO, is_finite
from verify.operators.elementary import exp
from verify.operators.functions import for_each, function_of
from verify.operators.logic import TRUE, all_of, le
from verify.operators.sigma_algebras import mean_given
from verify.provers.general.arguments import Argument
from verify.provers.general.tails.bounds import GAUSSIAN, Bound, Rate, Shape, generating_source, random, shown
from verify.provers.general.tails.classes import shapes_within
from verify.provers.general.tails.combinations import shapes_for_all
from verify.provers.general.tails.forms import (
    affine,
    are_alike,
    body_of,
    is_a_sample_sum,
    logarithm,
    summed,
    tidy,
)
from verify.provers.general.tails.knowledge import ends_of, facts_on, with_index
from verify.runtime.budget import Budget

Steps: TypeAlias = Callable[[Argument, Term], object]  # they bound E[exp(λX) | 𝒢] at a rate λ


def _conditional_bounds(x: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[tuple[Term, Term, Shape, Steps]]:
    """Each 𝒢, v and φ with E[exp(λX) | 𝒢] ≤ exp(v φ(λ))."""
    rate = fresh(r"\lambda", REAL, *goal.symbols)
    for fact in facts_on(x, goal):
        is_universal = fact.op == "forall" and fact.args[0].sort == REAL
        stated = substitute(fact.args[1], {fact.args[0]: rate}) if is_universal else fact
        condition, stated = stated.args if is_universal and stated.op == "implies" else (TRUE, stated)
        if stated.op != "almost_surely" or (event := body_of(stated)).op not in ("eq", "le"):
            continue
        left, right = event.args
        if left.op != "mean_given":
            continue
        known, body = left.args[1], body_of(left)
        if is_universal and are_alike(body, exp(rate * x)):
            for m, v, shape in shapes_within(logarithm(right), rate, condition, sign, goal, budget):
                if m == ZERO:
                    yield known, v, shape, partial(_as_given, fact)
        elif event.op == "eq" and right == ZERO and are_alike(body, x):
            for a, b in zip(ends_of(x, -1, goal, budget), ends_of(x, 1, goal, budget), strict=False):
                yield known, tidy((b - a) ** 2 / 4), GAUSSIAN, partial(_by_hoeffding, known, x, a, b)


def _as_given(fact: Term, argument: Argument, rate: Term) -> None:
    argument.specialise(argument.have(fact), rate)


def _by_hoeffding(known: Term, x: Term, a: Term, b: Term, argument: Argument, rate: Term) -> None:
    argument.use("conditional_hoeffding", G=known, X=random(x), lam=rate, a=a, b=b)


@generating_source(rank=45)
def of_martingale_differences(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    if not is_a_sample_sum(term):
        return
    n = term.args[2]
    i, body, inside = with_index(term, n, goal)
    weights, constant = affine(body)
    for x, weight in weights.items() if len(weights) == 1 and constant == ZERO else ():
        for known, v, shape, steps in _conditional_bounds(x, sign if weight == ONE else 0, inside, budget):
            if shape == GAUSSIAN or weight == ONE:
                for common in shapes_for_all(shape, i, n, inside, budget):
                    yield _of_a_sum(term, i, x, weight, known, v, common, steps)


def _of_a_sum(
    term: Term, i: Term, x: Term, weight: Term, known: Term, v: Term, shape: Shape, conditionally: Steps
) -> Bound:
    n = term.args[2]

    def steps(argument: Argument, rate: Rate) -> None:
        own = tidy(rate.value * weight)
        y, q = own * x, v * shape.at(Rate(own, rate.size))

        def each(inner: Argument) -> None:
            conditionally(inner, own)

        bounded = almost_surely(OMEGA, le(mean_given(OMEGA, known, OMEGA, exp(y)), exp(q)))
        shown(argument, for_each(i, n, all_of(is_finite(mean(exp(y))), bounded)), each)
        families = {"X": function_of(i, OMEGA, y), "F": function_of(i, known), "q": function_of(i, q)}
        argument.use("generating_sum_adapted", Z=random(rate.value * term), r=whole.exponent(rate), n=n, **families)

    whole = Bound(term, ZERO, summed(i, n, weight**2 * v), shape, steps)
    return whole
