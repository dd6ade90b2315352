"""Guesses at the mean and the variance of a combination of independent terms."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from verify import provers
from verify.language.claims import Claim
from verify.language.sorts import Table, is_scalar
from verify.language.terms import Term, has, walk
from verify.operators.any_law import OMEGA, mean, variance_of
from verify.operators.arithmetic import sum_of
from verify.operators.functions import function_of, is_general
from verify.operators.laws import average, sample_symbol
from verify.operators.logic import eq, le
from verify.provers.general.arguments import Argument
from verify.provers.general.means.closed_forms import value_of
from verify.provers.general.means.forms import put_for
from verify.provers.general.means.linearity import Normalised
from verify.provers.general.methods import prove
from verify.provers.general.tails.bounds import random
from verify.provers.general.tails.forms import affine, are_alike, body_of, is_a_sample_sum, summed, tidy
from verify.provers.general.tails.knowledge import (
    facts_on,
    first_member,
    greatest_size,
    mean_of,
    upper_bounds,
    with_index,
)
from verify.runtime.budget import Budget
from verify.search import Depth, search


class Moments(NamedTuple):
    mean: Term
    variance: Term  # or a bound on it
    is_exact: bool
    steps: Callable[[Argument], object]  # they show that E (X − mean)² ≤ variance


def moments_of(term: Term, goal: Claim, budget: Budget, in_sight: Sequence[Term] = ()) -> Moments | None:
    """The mean is written as one of the entropies or divergences `in_sight`, if it seems equal to one."""
    weights, constant = affine(term)
    if list(weights) != [term]:
        parts = [(weight, moments_of(atom, goal, budget, in_sight)) for atom, weight in weights.items()]
        found = [(weight, part) for weight, part in parts if part is not None]
        if not found or len(found) < len(parts):
            return None
        centre = tidy(sum_of(weight * part.mean for weight, part in found) + mean_of(constant, goal))
        variance = tidy(sum_of(weight**2 * part.variance for weight, part in found))
        return _by_any_method(term, centre, variance, all(part.is_exact for _, part in found))
    if not is_a_sample_sum(term):
        return _of_one(term, goal, budget)
    n = term.args[2]
    i, body, inside = with_index(term, n, goal)
    if (each := moments_of(body, inside, budget)) is None:
        return None
    centre = _as_in_sight(each.mean, in_sight, budget)
    whole = _by_any_method(term, summed(i, n, centre), summed(i, n, each.variance), each.is_exact)
    if i in (each.mean + each.variance).free or not any(fact.op == "independent_family" for fact in goal.hypotheses):
        return whole

    def steps(argument: Argument) -> None:
        if centre != each.mean:
            argument.have(eq(each.mean, centre), prove, None)
        values = {"X": function_of(i, OMEGA, body), "Z": random(term - whole.mean)}
        argument.use("spread_of_a_sample", prove, **values, n=n, m=each.mean, v=each.variance)

    return whole._replace(steps=steps)


def _by_any_method(term: Term, centre: Term, variance: Term, is_exact: bool) -> Moments:
    fact = le(mean((term - centre) ** 2), variance)
    return Moments(centre, variance, is_exact, lambda argument: argument.have(fact, prove, None))


def _of_one(term: Term, goal: Claim, budget: Budget) -> Moments | None:
    if has(term, "sum", "sup", "inf") or not is_scalar(term.sort):
        return None
    closed, spread = in_closed_form(term, goal), variance_of(OMEGA, term)
    centre = mean_of(term, goal) if closed is None else closed
    facts = facts_on(spread, goal)
    for bound in upper_bounds(spread, goal):
        is_exact = any(fact.op == "eq" and are_alike(fact.args[0], spread) for fact in facts)
        return _by_any_method(term, centre, bound, is_exact)
    if (square := in_closed_form((term - centre) ** 2, goal)) is not None:
        return _by_any_method(term, centre, square, True)
    for bound in upper_bounds(mean(term**2), goal):
        return _by_any_method(term, centre, bound, False)
    if (size := greatest_size(term, goal, budget)) is not None:
        return _by_any_method(term, centre, tidy(size**2), False)
    first = first_member(term, goal)
    return None if first is None else _by_any_method(term, centre, mean((first - centre) ** 2), True)


def _as_in_sight(value: Term, in_sight: Sequence[Term], budget: Budget) -> Term:
    parts = (part for whole in in_sight for part in walk(whole) if is_scalar(part.sort))
    named = [part for part in parts if any(isinstance(arg.sort, Table) for arg in part.args)]
    for candidate in (signed for part in named for signed in (part, -part) if has(value, "sum_over")):
        findings = provers.attempt(search, Claim(eq(value, candidate)), budget, 0.1, 0, Depth.GLANCE)
        if findings and not findings.counterexample:
            return candidate
    return value


def in_closed_form(body: Term, goal: Claim) -> Term | None:
    """The mean of a formula in one variable whose law is given."""
    for fact in facts_on(body, goal):
        if fact.op == "has_masses" and not is_general(value := Normalised(goal, [mean(body)])(mean(body))):
            return value
        if fact.op == "has_law":
            x = sample_symbol(fact.args[1], body)
            if not is_general(formula := put_for(body_of(fact), x, body)):
                return value_of(average(x, fact.args[1], formula), goal)
    return None
