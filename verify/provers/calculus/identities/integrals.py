"""Integrals, and what they share with sums and means: linearity, splitting the range, and divergence."""

from contextlib import suppress

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus import integrals as rules
from verify.kernel.calculus.closing import spelled_out
from verify.kernel.calculus.equations import ENDLESS, at, in_order, span_of
from verify.kernel.calculus.integrals import Combination, combined
from verify.kernel.calculus.limits import Approach
from verify.kernel.infinities import absorbed
from verify.kernel.rejection import Rejected, require
from verify.kernel.rewriting import rewrite
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term, apply
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.logic import TRUE, eq, ge, gt, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, multiplied_out, neat, need_equal
from verify.provers.calculus.identities.framework import (
    SAME_SIDES,
    Rewriting,
    Sides,
    Value,
    applied,
    as_combination,
    by_linearity,
    identity,
    via,
    with_body,
)
from verify.provers.calculus.identities.limits import limit_value, with_constants
from verify.provers.sketches import AUTO, Sketch


def range_of(term: Term, facts: Facts, *ops: str) -> tuple[Symbol, Term, Term, Facts]:
    """The variable and the ends, and the facts between the ends. An integral must run from left to right."""
    require(term.op in ops, f"this is not given by {' or '.join(ops)}")
    span = span_of(Claim(TRUE, facts.hypotheses), with_body(term, ZERO))
    facts.need(*(need.statement for need in span.needs))
    return span.x, span.low, span.high, facts.assuming(*span.inside.hypotheses)


def body_formula(term: Term, within: Facts) -> Expr:
    """An integrand must be smooth between the ends; a summand need only be defined."""
    x = term.args[0]
    assert isinstance(x, Symbol)
    return formula(term.args[3], within, x) if term.op == "integral" else formula(term.args[3], within)


@identity
def against_density(term: Term, facts: Facts) -> Rewriting:
    new = applied(rules.mean_as_integral, term, with_constants(facts, *term.args))
    return Rewriting(new, Prose("By the definition of the law, {0}.", eq(term, new)), via(rules.mean_as_integral))


@identity
def reverse(term: Term, facts: Facts) -> Rewriting:
    return Rewriting(applied(rules.reverse_integral, term, facts), None, via(rules.reverse_integral))


@identity
def empty_range(term: Term, facts: Facts) -> Rewriting:
    return Rewriting(applied(rules.each_term, term, facts, 0), None, via(rules.each_term, 0))


@identity
def split_range(term: Term, facts: Facts, point: Term) -> Rewriting:
    """The second part starts at the point."""
    last = point if term.op == "integral" else from_sympy(facts.raw(point - 1))
    new = applied(rules.additivity, term, facts, last, point)
    return Rewriting(new, Prose("Split the range at {0}.", eq(term.args[0], point)), via(rules.additivity, last, point))


@identity
def term_by_term(term: Term, facts: Facts, parts: Combination) -> Rewriting:
    """The body is a sum of constants times simpler bodies."""
    x, _, _, within = range_of(term, facts, "integral", "sum")
    require(all(x not in constant.free for constant, _ in parts), "a coefficient is not constant")
    total = sum(formula(constant, facts) * formula(body, within) for constant, body in parts)
    need_equal(formula(term.args[3], within), sympy.sympify(total, strict=True), within)
    new = spelled_out(combined(tuple((constant, with_body(term, body)) for constant, body in parts)))
    reason = Prose("By linearity, {0}.", eq(term, new))
    return Rewriting(new, reason, lambda rest, _: by_linearity(parts, rest) if parts else _of_zero(rest))


def _of_zero(rest: Sketch) -> Sketch:
    return Sketch(rules.telescoping, (ZERO,), (rest,))


@identity
def by_antiderivative(term: Term, facts: Facts, antiderivative: Term) -> Rewriting:
    value, parts = _change_of(antiderivative, ZERO, term, facts)
    reason = Prose("An antiderivative is {0}, so {1}.", antiderivative, eq(term, value))
    return Rewriting(value, reason, via(rules.fundamental_theorem, parts, ZERO))


@identity
def by_parts(term: Term, facts: Facts, product: Term, remainder: Term) -> Rewriting:
    value, parts = _change_of(product, remainder, term, facts)
    new = value + with_body(term, remainder)

    def proof(rest: Sketch, _: Sides) -> Sketch:
        return Sketch(
            rules.fundamental_theorem, (parts, remainder), (Sketch(rewrite, (0, (0, 0), value), (AUTO, rest)),)
        )

    return Rewriting(new, Prose("Integrating by parts, {0}.", eq(term, new)), proof)


def _change_of(antiderivative: Term, rest: Term, term: Term, facts: Facts) -> tuple[Term, Combination]:
    """F(high) - F(low), where the integrand is F' + rest; and the terms of F whose limits give it."""
    x, low, high, within = range_of(term, facts, "integral")
    primitive = formula(antiderivative, within, x)
    need_equal(primitive.diff(within.raw(x)) + formula(rest, within, x), body_formula(term, within), within)
    whole = from_sympy(primitive)
    if not rules.is_entire(whole, x):
        require(all(map(facts.decide, in_order(low, high, strict=True))), "the range is empty")
    elif low not in ENDLESS and high not in ENDLESS:
        return neat(formula(at(whole, x, high) - at(whole, x, low), facts), facts), ((ONE, whole),)
    # Where each term has finite limits, the signs of their coefficients need not be known.
    with suppress(Rejected):
        pairs = (p.as_independent(within.raw(x), as_Add=False) for p in sympy.Add.make_args(multiplied_out(primitive)))
        parts = tuple((from_sympy(constant), from_sympy(part)) for constant, part in pairs)
        if rules.is_entire(combined(parts), x) or all(map(facts.holds, in_order(low, high, strict=True))):
            changes = tuple((constant, _change(part, term, facts)) for constant, part in parts)
            return neat(formula(combined(changes), facts), facts), parts
    change = _change(whole, term, facts)
    require(change not in (INFINITY - INFINITY, -INFINITY - -INFINITY), "this is ∞ - ∞")
    value = neat(formula(change, facts), facts) if is_closed(change) else absorbed(change, facts.hypotheses)
    return value, ((ONE, whole),)


def _change(function: Term, integral: Term, facts: Facts) -> Term:
    x, low, high, _ = integral.args
    known = with_constants(facts, x, function).hypotheses
    return rules.end_value(function, Approach(x, high, -1, known)) - rules.end_value(
        function, Approach(x, low, 1, known)
    )


@identity
def by_substitution(term: Term, facts: Facts, old: Term, start: Term, stop: Term, slope: int) -> Rewriting:
    """Put `old`, a function of the new variable (which keeps the name), for x; it runs from `start` to `stop`."""
    x, low, high, _ = range_of(term, facts, "integral")
    *_, within = range_of(apply("integral", x, start, stop, old), facts, "integral")
    facts.need(*in_order(start, stop, strict=True))
    stretch = neat(slope * formula(old, within, x).diff(within.raw(x)), within)
    within.need(gt(stretch, 0))
    for end, side, image in zip((start, stop), (1, -1), (low, high) if slope > 0 else (high, low), strict=True):
        if (reached := limit_value(old, x, end, side, facts)) != image:
            need_equal(formula(reached, facts), formula(image, facts), facts)
    body = neat(formula(at(term.args[3], x, old) * stretch, within), within)
    new = apply("integral", x, start, stop, body)
    reason = Prose("Substituting {0} for {1}, {2}.", old, x, eq(term, new))
    return Rewriting(new, reason, via(rules.change_of_variable, old, start, stop, slope > 0, body))


@identity
def diverges(term: Term, facts: Facts, sign: int, side: int) -> Rewriting:
    """The body keeps one sign and is too large near the upper end (side 1) or the lower one (side -1)."""
    x, _, _, within = range_of(term, facts, "integral", "sum")
    body = from_sympy(sign * body_formula(term, within))
    known = with_constants(facts, x, body)
    reduction = rules.harmonic_comparison(Claim(eq(with_body(term, body), ZERO), known.hypotheses), side > 0)
    *order, large, _ = (need.statement for need in reduction.needs)
    require(large == lt(0, INFINITY) or (is_closed(large) and facts.holds(large)), "the body is small enough")
    facts.need(*order)
    within.need(ge(body, 0))
    value = INFINITY if sign > 0 else -INFINITY
    infinite = Value(INFINITY, Sketch(rules.harmonic_comparison, (side > 0,), (SAME_SIDES,)))
    reason = Prose("Comparing with the harmonic case, {0}.", eq(term, value))
    return Rewriting(
        value, reason, lambda rest, _: as_combination(term, [(from_sympy(sympy.Integer(sign)), body, infinite)], rest)
    )
