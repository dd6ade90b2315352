"""Generating functions that the hypotheses bound: by a class, a formula for every λ, or the entropy."""

from collections.abc import Iterator
from functools import partial

from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, REAL, is_scalar
from verify.language.terms import Term, fresh, has, substitute
from verify.operators.any_law import OMEGA, entropy_functional, is_mean, mean
from verify.operators.arithmetic import ONE, ZERO, abs_, is_finite
from verify.operators.elementary import exp
from verify.operators.logic import TRUE, all_of, conjuncts, forall, implies, le, lt
from verify.provers.general.arguments import Argument
from verify.provers.general.means.known import integrable_bodies
from verify.provers.general.methods import method
from verify.provers.general.tails.bounds import (
    GAUSSIAN,
    Bound,
    Kind,
    Rate,
    Shape,
    generating_source,
    random,
    shown,
    sub_exponential_bound,
    sub_gaussian_bound,
)
from verify.provers.general.tails.forms import (
    affine,
    apart_from,
    are_alike,
    body_of,
    logarithm,
    summands,
    tidy,
    weight_in,
)
from verify.provers.general.tails.knowledge import facts_on, gaps_of, holds, said_of
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_CLASSES = ("sub_gaussian", "sub_exponential")


@generating_source(rank=10)
def of_a_class(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    for fact in said_of(term, "sub_gaussian", goal):
        yield sub_gaussian_bound(term, fact.args[1])
    for fact in said_of(term, "sub_exponential", goal):
        yield sub_exponential_bound(term, fact.args[1], fact.args[2])


def _classes_of(term: Term, goal: Claim) -> list[Term]:
    if not any(has(fact, *_CLASSES) for fact in goal.hypotheses):
        return []
    return [fact for op in _CLASSES for fact in said_of(term, op, goal)]


@method(rank=3)
def finite_by_class(goal: Claim, budget: Budget) -> Sketch | None:
    """A variable of a class has a mean, and so has its exponential at the rates that the class allows."""
    if goal.statement.op != "is_finite" or not is_mean(term := goal.statement.args[0]):
        return None
    body, argument = body_of(term), Argument(goal, budget)
    for fact in _classes_of(body, goal):
        argument.unfold(argument.have(fact))
        return argument.finish()
    weights = affine(body.args[0]).weights if body.op == "exp" else {}
    for x, rate in weights.items() if len(weights) == 1 else ():
        for bound in of_a_class(x, 0, goal, budget) if _classes_of(x, goal) and are_alike(body, exp(rate * x)) else ():
            bound.show(argument, Rate(rate, abs_(rate)))
            return argument.finish()
    return None


@integrable_bodies
def light_tailed(term: Term, goal: Claim) -> Iterator[Term]:
    """All moments follow from these."""
    outcomes = [x for x in term.free if x.sort == OUTCOME]
    for fact in _classes_of(substitute(term, dict.fromkeys(outcomes, OMEGA)), goal) if is_scalar(term.sort) else ():
        rate = ONE if fact.op == "sub_gaussian" else 1 / (abs_(fact.args[2]) + 1)
        yield from (term, exp(rate * term), exp(-rate * term))


@generating_source(rank=16)
def of_a_formula(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """A hypothesis such as ∀λ: E exp(λX) ≤ exp(λ²σ²/2), or the same of its logarithm."""
    rate = fresh(r"\lambda", REAL, *goal.symbols, term)
    for fact in facts_on(term, goal):
        if fact.op != "forall" or fact.args[0].sort != REAL:
            continue
        body = substitute(fact.args[1], {fact.args[0]: rate})
        condition, stated = body.args if body.op == "implies" else (TRUE, body)
        if (exponent := _exponent(stated, term, rate)) is None:
            continue

        def steps(argument: Argument, at: Rate, fact: Term = fact, exponent: Term = exponent) -> None:
            argument.specialise(argument.have(fact), at.value)

        for m, v, shape in shapes_within(exponent, rate, condition, sign, goal, budget):
            yield Bound(term, m, v, shape, steps)


def shapes_within(
    exponent: Term, rate: Term, condition: Term, sign: int, goal: Claim, budget: Budget
) -> Iterator[tuple[Term, Term, Shape]]:
    """The exponent as λ m + v φ(λ), where the rates of this sign in the domain of φ meet the condition."""
    size = sign * rate if sign else abs_(rate)
    for m, v, shape in _shapes(exponent, rate, condition, sign):
        inside = goal.assuming(shape.domain(Rate(rate, size)), *([lt(0, size)] if sign else []))
        if condition == TRUE or holds(condition, inside, budget):
            yield m, v, shape


def _exponent(statement: Term, term: Term, rate: Term) -> Term | None:
    """The q of E exp(λ term) ≤ exp q, if the statement says that."""
    if statement.op not in ("le", "ge", "eq"):
        return None
    low, high = statement.args[:: -1 if statement.op == "ge" else 1]
    low, exponent = (low.args[0], high) if low.op == "log" else (low, logarithm(high))
    if not is_mean(low) or (body := body_of(low)).op != "exp" or (line := weight_in(body.args[0], term)) is None:
        return None
    return tidy(exponent - line[1]) if line[0] == rate else None


def _shapes(exponent: Term, rate: Term, condition: Term, sign: int) -> Iterator[tuple[Term, Term, Shape]]:
    """The exponent as λ m + v φ(λ)."""
    parts = [apart_from(rate, part) for part in summands(exponent)]
    m = tidy(sum((weight for weight, part in parts if part == rate), ZERO))
    curved = [(weight, part) for weight, part in parts if part != rate]
    if len(curved) != 1:
        return
    ((weight, part),) = curved
    v, size = tidy(2 * weight), abs_(rate)
    if are_alike(part, rate**2):
        yield m, v, GAUSSIAN
        lines = (
            weight_in(gap, x, rate) for fact in conjuncts(condition) for gap in gaps_of(fact) for x in (rate, size)
        )
        for c, d in (line for line in lines if line and line[1] != ZERO):
            yield m, v, Shape(Kind.EXPONENTIAL, tidy(-c / d))
    for c, d in (line for x in (rate, size) if (line := weight_in(tidy(rate**2 / part), x, rate)) and line[1] != ZERO):
        yield m, tidy(v / d), Shape(Kind.GAMMA, tidy(-c / d))


@generating_source(rank=18)
def of_its_entropy(term: Term, sign: int, goal: Claim, budget: Budget) -> Iterator[Bound]:
    """Herbst's argument, from ∀λ: Ent exp(λX) ≤ (λ² v/2) E exp(λX)."""
    if not any(has(fact, "entropy_functional") for fact in goal.hypotheses):
        return
    rate = fresh(r"\lambda", REAL, *goal.symbols, term)
    for_all_rates = [fact for fact in facts_on(term, goal) if fact.op == "forall" and fact.args[0].sort == REAL]
    for fact in for_all_rates:
        body = substitute(fact.args[1], {fact.args[0]: rate})
        condition, stated = body.args if body.op == "implies" else (TRUE, body)
        if stated.op not in ("le", "ge"):
            continue
        low, high = stated.args[:: 1 if stated.op == "le" else -1]
        if low.op != "entropy_functional" or not are_alike(body_of(low), exp(rate * term)):
            continue
        v = tidy(2 * high / (rate**2 * mean(exp(rate * term))))
        inside = goal.assuming(lt(0, sign * rate)) if sign else goal
        if rate not in v.free and (condition == TRUE or holds(condition, inside, budget)):
            yield Bound(term, mean(term), v, GAUSSIAN, partial(_by_herbst, for_all_rates, term, v))


def _by_herbst(facts: list[Term], term: Term, v: Term, argument: Argument, rate: Rate) -> None:
    u = fresh("u", REAL, *argument.goal.symbols, term)
    tilted = exp(u * rate.value * term)

    def specialised(inner: Argument) -> None:
        for fact in facts:
            inner.can(inner.specialise, inner.have(fact), u * rate.value)

    entropy = le(entropy_functional(OMEGA, tilted), v * (u * rate.value) ** 2 / 2 * mean(tilted))
    for each in (is_finite(mean(tilted)), entropy):
        shown(argument, forall(u, implies(all_of(lt(0, u), le(u, 1)), each)), specialised)
    argument.use("herbst_generating", X=random(term), v=v, lam=rate.value)
