"""Integrals, and what they share with sums and means: linearity, splitting the range, and divergence."""

from contextlib import suppress

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus import integrals as rules
from verify.kernel.calculus.closing import spelled_out
from verify.kernel.calculus.equations import ENDLESS, at, constants, integers
from verify.kernel.calculus.integrals import Combination, combined
from verify.kernel.infinities import absorbed
from verify.kernel.rejection import Rejected, require
from verify.kernel.rewriting import rewrite
from verify.language.claims import Claim, Prose
from verify.language.terms import Symbol, Term, apply
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, between
from verify.operators.logic import eq, ge, gt, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, multiplied_out, neat, need_equal
from verify.provers.calculus.identities.framework import (
    Rewriting,
    Sides,
    Value,
    applied,
    as_combination,
    by_linearity,
    by_theorem,
    identity,
    in_order,
    via,
    with_body,
)
from verify.provers.calculus.identities.limits import limit_value, with_constants
from verify.provers.schemas import SAME_SIDES, applying, expanded, with_limits
from verify.provers.sketches import AUTO, Sketch


def range_of(term: Term, facts: Facts, *ops: str) -> tuple[Symbol, Term, Term, Facts]:
    """The variable and the ends, and the facts between the ends. An integral must run from left to right."""
    require(term.op in ops, f"this is not given by {' or '.join(ops)}")
    x, low, high, _ = term.args
    assert isinstance(x, Symbol)
    require(low != INFINITY and high != -INFINITY, "the range is reversed")
    ends = [end for end in (low, high) if end not in ENDLESS]
    facts.need(*constants(x, *ends), *(in_order(low, high) if term.op == "integral" else integers(*ends)))
    return x, low, high, facts.assuming(*between(low, x, high, strict=term.op == "integral"))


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
    new, proof = by_theorem("reversed_integral", term, facts)
    return Rewriting(new, None, proof)


@identity
def empty_range(term: Term, facts: Facts) -> Rewriting:
    if term.op == "integral":
        new, proof = by_theorem("empty_integral", term, facts)
        return Rewriting(new, None, proof)
    return Rewriting(applied(rules.each_term, term, facts, 0), None, via(rules.each_term, 0))


@identity
def split_range(term: Term, facts: Facts, point: Term) -> Rewriting:
    """The second part starts at the point."""
    cut = {"p": point} if term.op == "integral" else {"m": from_sympy(facts.raw(point - 1)), "n": point}
    new, proof = by_theorem(f"split_{term.op}", term, facts, **cut)
    return Rewriting(new, Prose("Split the range at {0}.", eq(term.args[0], point)), proof)


@identity
def term_by_term(term: Term, facts: Facts, parts: Combination) -> Rewriting:
    """The body is a sum of constants times simpler bodies."""
    x, _, _, within = range_of(term, facts, "integral", "sum")
    require(all(x not in constant.free for constant, _ in parts), "a coefficient is not constant")
    total = sum(formula(constant, facts) * formula(body, within) for constant, body in parts)
    need_equal(formula(term.args[3], within), sympy.sympify(total, strict=True), within)
    new = spelled_out(combined(tuple((constant, with_body(term, body)) for constant, body in parts)))
    reason = Prose("By linearity, {0}.", eq(term, new))
    return Rewriting(new, reason, lambda rest, _: by_linearity(parts, rest) if parts else _of_zero(term, rest))


def _of_zero(term: Term, rest: Sketch) -> Sketch:
    return telescoped(term, ZERO, rest)


def telescoped(term: Term, partial: Term, rest: Sketch) -> Sketch:
    if term.args[2] == INFINITY:
        return applying(f"telescoping_infinite_{term.op}", with_limits(rest), P=partial)
    return applying(f"telescoping_{term.op}", rest, P=partial)


@identity
def by_antiderivative(term: Term, facts: Facts, antiderivative: Term) -> Rewriting:
    value, parts = _change_of(antiderivative, ZERO, term, facts)
    reason = Prose("An antiderivative is {0}, so {1}.", antiderivative, eq(term, value))
    return Rewriting(value, reason, lambda rest, _: _integrated(term, parts, ZERO, rest))


@identity
def by_parts(term: Term, facts: Facts, product: Term, remainder: Term) -> Rewriting:
    value, parts = _change_of(product, remainder, term, facts)
    new = value + with_body(term, remainder)

    def proof(rest: Sketch, _: Sides) -> Sketch:
        if remainder != ZERO:
            rest = Sketch(rewrite, (0, (0, 0), value), (AUTO, rest))
        return _integrated(term, parts, remainder, rest)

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
    top, bottom = (
        at(expand(function), x, end) if _reaches(function, x, end) else limit_value(function, x, end, side, facts)
        for end, side in ((high, -1), (low, 1))
    )
    return top - bottom


def _reaches(function: Term, x: Term, end: Term) -> bool:
    """Whether a function that is smooth inside a range is plainly so at an end."""
    assert isinstance(x, Symbol)
    return end not in ENDLESS and rules.is_entire(function, x)


def _integrated(integral: Term, parts: Combination, remainder: Term, rest: Sketch) -> Sketch:
    """By the fundamental theorem, for an antiderivative whose terms are followed to an end one by one if need be."""
    x, low, high, _ = integral.args
    name, others = ("antiderivative", {}) if remainder == ZERO else ("by_parts", {"g": remainder})
    if _reaches(combined(parts), x, low) and high not in ENDLESS:
        return applying(f"{name}_to_ends", rest, G=combined(parts), **others)
    *earlier, (constant, last) = parts
    sums = [last if constant == ONE and not earlier else constant * last + ZERO]
    for constant, part in reversed(earlier):
        sums.append(apply("add", apply("mul", constant, part), sums[-1]))

    def at_end(goal: Claim) -> tuple[Term, Sketch]:
        y, end, side, body = goal.statement.args[0].args
        way = "above" if side == ONE else "below"
        if _reaches(body, y, end):
            return at(body, y, end), applying(f"continuous_from_{way}", SAME_SIDES, x=y, G=body, p=end)
        if at(body, y, x) not in sums or body == last:
            return expanded(goal)
        with suppress(Rejected):
            if is_closed((whole := expanded(goal))[0]):
                return whole
        (scale, first), others = body.args[0].args, body.args[1]
        limits = {part: at_end(goal.showing(eq(*[apply("limit", y, end, side, part)] * 2))) for part in (first, others)}
        each = with_limits(SAME_SIDES, lambda part: limits[part.statement.args[0].args[3]])
        proof = applying(f"linear_from_{way}", each, x=y, a=low, b=high, s=scale, G=first, H=others)
        return apply("add", apply("mul", scale, limits[first][0]), limits[others][0]), proof

    return applying(name, with_limits(rest, at_end), G=sums[-1], **others)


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
    name = "rising_substitution" if slope > 0 else "falling_substitution"
    return Rewriting(new, reason, lambda rest, _: applying(name, rest, G=old, c=start, d=stop, g=body))


@identity
def diverges(term: Term, facts: Facts, sign: int, side: int) -> Rewriting:
    """The body keeps one sign and is too large near the upper end (side 1) or the lower one (side -1)."""
    x, low, high, within = range_of(term, facts, "integral", "sum")
    body, end = from_sympy(sign * body_formula(term, within)), high if side > 0 else low
    require(term.op == "integral" or end in ENDLESS, "a finite sum converges")
    large = lt(0, limit_value(body * (abs_(x) if end in ENDLESS else side * (end - x)), x, end, -side, facts))
    require(large == lt(0, INFINITY) or (is_closed(large) and facts.holds(large)), "the body is small enough")
    facts.need(*in_order(low, high, strict=True))
    within.need(ge(body, 0))
    value = INFINITY if sign > 0 else -INFINITY
    places = ("infinity", "minus_infinity") if end in ENDLESS else ("upper_end", "lower_end")
    infinite = Value(INFINITY, applying(f"{term.op}_diverges_at_{places[side < 0]}", SAME_SIDES))
    reason = Prose("Comparing with the harmonic case, {0}.", eq(term, value))
    return Rewriting(
        value, reason, lambda rest, _: as_combination(term, [(from_sympy(sympy.Integer(sign)), body, infinite)], rest)
    )
