"""Bounds on means under named laws: functions above the indicator of a tail, and tangents."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import sympy

from verify import provers
from verify.backends.symbolic import Unsupported, from_sympy
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Symbol, Term, fresh, has, length, rebuild, substitute, walk
from verify.operators import expand
from verify.operators.arithmetic import ONE, sqrt, sum_of
from verify.operators.calculus import derivative
from verify.operators.elementary import exp, log
from verify.operators.logic import gt
from verify.provers.calculus import estimates as rules
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, neat
from verify.provers.calculus.suggestions import roots, without_abs
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget, OutOfBudget


def majorants(mean: Term, bound: Term, facts: Facts, budget: Budget) -> Iterator[Term]:
    """Functions above the indicator of a tail, or of two, the likeliest to meet the bound first."""
    x, body = mean.args[0], expand(mean.args[2])
    if body.op != "cases" or body.args[1].op not in ("le", "lt") or not is_closed(bound):
        return
    small, large = map(facts.raw, body.args[1].args)
    symbol, evaluator = facts.raw(x), Evaluator(budget)
    # On the event, one of these is not negative.
    excesses = without_abs(large - small)
    if any(excess.diff(symbol).has(symbol) for excess in excesses):
        return
    levels = [sympy.factor(-excess.subs(symbol, 0) / excess.diff(symbol)) for excess in excesses]
    sides = [facts.sign(from_sympy(excess.diff(symbol))) for excess in excesses]

    def chernoff(rates: tuple[Term, ...]) -> Term:
        return sum_of(exp(rate * (x - from_sympy(level))) for rate, level in zip(rates, levels, strict=True))

    centre = evaluator.value(rebuild(mean, (x, mean.args[1], x)), facts.hypotheses)
    if centre is None:
        return
    if any(part.op == "exp" or (part.op == "pow" and part.args[1].free) for part in walk(bound)):
        guesses = _rates_from_bound(bound, levels, facts.raw(centre.term), facts)
        plain = {tuple(neat(rate, facts) for rate in rates) for rates in guesses if _are_outward(rates, sides, facts)}
        yield from map(chernoff, sorted(plain, key=lambda rates: (sum(map(length, rates)), repr(rates))))
        if None not in (best := [_best_rate(mean, level, facts, evaluator) for level in levels]):
            yield chernoff(tuple(neat(rate, facts) for rate in best))
    distance = neat(levels[0] - facts.raw(centre.term), facts)
    yield ((x - centre.term) / distance) ** 2  # Chebyshev
    yield x / from_sympy(levels[0])  # Markov
    if variance := evaluator.value(rebuild(mean, (x, mean.args[1], (x - centre.term) ** 2)), facts.hypotheses):
        offset = variance.term / distance
        yield ((x - centre.term + offset) / (distance + offset)) ** 2  # Cantelli


def _rates_from_bound(bound: Term, levels: list[Expr], centre: Expr, facts: Facts) -> Iterator[list[Expr]]:
    """If a tail is at most exp(-I(level)), the best rate for that bound is the slope of I. Plainer ones may do."""
    cost = -facts.raw(simplified(log(bound), facts.region))
    for mover in levels[0].free_symbols & cost.free_symbols:
        if not mover.is_integer:
            yield [cost.diff(mover) / level.diff(mover) for level in levels]
    if len(levels) == 1:
        yield [2 * cost / (levels[0] - centre)]  # the slope if I were quadratic
        if facts.holds(gt(from_sympy(centre), 0)) and facts.holds(gt(from_sympy(levels[0]), 0)):
            yield [sympy.log(sympy.cancel(levels[0] / centre))]  # the best for a Poisson law of that mean


def _are_outward(rates: list[Expr], sides: list[int], facts: Facts) -> bool:
    if any(rate.has(sympy.zoo, sympy.nan) or rate == 0 for rate in rates):
        return False
    return all(facts.region.sign(neat(side * rate, facts)) > 0 for side, rate in zip(sides, rates, strict=True))


def tangents(mean: Term, facts: Facts, budget: Budget) -> Iterator[Term]:
    """Jensen's inequality: the tangent of the body, or of its outer function, at the mean of what is inside."""
    x, law, body = mean.args
    u, evaluator = fresh("u", REAL, mean, body, *facts.hypotheses), Evaluator(budget)
    views = [(x, substitute(body, {x: u}))]
    if body.op in ("abs", "sqrt", "log", "exp"):
        views.insert(0, (body.args[0] ** 2, sqrt(u)) if body.op == "abs" else (body.args[0], rebuild(body, [u])))
    for inner, outer in dict.fromkeys(views):
        centre = evaluator.value(rebuild(mean, (x, law, inner)), facts.hypotheses)
        if centre and (slope := evaluator.value(derivative(u, outer, centre.term), facts.hypotheses)):
            yield substitute(outer, {u: centre.term}) + slope.term * (inner - centre.term)


def _best_rate(mean: Term, level: Expr, facts: Facts, evaluator: Evaluator) -> Expr | None:
    """The rate at which the tilted law has the level for its mean."""
    x, law, _ = mean.args
    rate = fresh("s", REAL, mean, x, *facts.hypotheses)
    found = evaluator.value(rebuild(mean, (x, law, exp(rate * x))), facts.hypotheses)
    if found is None:
        return None
    finite = next(part for part in _branches(found.term) if is_closed(part))
    moment, s = facts.raw(finite), facts.raw(rate)
    slope = sympy.cancel(sympy.powsimp(moment.diff(s) / moment))
    return next(iter(roots(slope - level, s, evaluator.budget)), None)


def _branches(term: Term) -> Iterator[Term]:
    yield from (part for value in term.args[::2] for part in _branches(value)) if term.op == "cases" else [term]


def prove_exponential_bound(claim: Claim, budget: Budget) -> Sketch | None:
    """Compare exponents, per trial: what is left of Chernoff's bound is then free of the number of trials."""
    facts = Facts(claim.hypotheses)
    for divisor in _scales(claim, facts):
        share = budget.share(0.8)
        with suppress(OutOfBudget, Rejected, Unsupported):
            if found := provers.by(rules.take_logarithms, claim, divisor, then=partial(_rescaled, budget=share)):
                return found
    return provers.prove(claim, budget)


def _scales(claim: Claim, facts: Facts) -> Iterator[Term]:
    if claim.statement.op in ("le", "lt", "ge", "gt") and has(claim.statement, "exp", "pow"):
        sizes = [s for s in sorted(claim.statement.free, key=repr) if s.sort == INTEGER and facts.holds(gt(s, 0))]
        yield sizes[0] if sizes else ONE


def _rescaled(claim: Claim, budget: Budget) -> Sketch | None:
    """Measure one parameter in units of another, if the other then drops out."""
    facts, symbols = Facts(claim.hypotheses), sorted(claim.statement.free, key=repr)
    with suppress(Rejected, Unsupported):
        gap = formula(claim.statement.args[0], facts)
        for old, unit in ((a, b) for a in symbols for b in symbols if a != b and a.sort == REAL):
            new = fresh("u", REAL, *claim.parts)
            if facts.holds(gt(unit, 0)) and _drops_out(gap, old, new, unit, facts):
                change = (old, new, unit * new, old / unit)
                return provers.by(rules.change_parameter, claim, *change, then=lambda g: provers.prove(g, budget))
    return provers.prove(claim, budget)


def _drops_out(gap: Expr, old: Symbol, new: Symbol, unit: Symbol, facts: Facts) -> bool:
    """Whether the gap is a function of the unit times one of the new parameter, as far as a few values show."""
    scaled = gap.subs(facts.raw(old), facts.raw(unit * new))
    others = {s: sympy.Float(0.3 + 0.07 * i) for i, s in enumerate(sorted(scaled.free_symbols, key=str))}
    a, b, c, d = (
        sympy.N(scaled.xreplace(others | {facts.raw(unit): sympy.Float(size), facts.raw(new): sympy.Float(ratio)}))
        for size in (0.6, 0.9)
        for ratio in (0.1, 0.2)
    )
    return all(value.is_real for value in (a, b, c, d)) and bool(abs(a * d - b * c) <= 1e-9 * abs(a * d))
