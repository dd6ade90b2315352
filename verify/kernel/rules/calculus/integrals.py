"""Integrals, and what they share with sums and averages: linearity, splitting the range, and divergence."""

from contextlib import suppress

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.calculus.convergence import majorants, oscillates, require_joint_mean
from verify.kernel.rules.calculus.evaluation import identity
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import formula, is_finite, multiplied_out, neat, need_equal
from verify.kernel.rules.calculus.limits import ENDLESS, LIMITS, limit_value
from verify.kernel.rules.calculus.paths import inside_range
from verify.kernel.rules.common import signed_infinity
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Symbol, Term, apply, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, sum_of
from verify.operators.laws import FAMILIES, density, support
from verify.operators.logic import eq, ge, gt, le, lt

LINEARITY = Axiom("linearity of integrals and sums", "They are linear in the body and additive in the range.")
FUNDAMENTAL = Axiom(
    "the fundamental theorem of calculus",
    "If F' = f is continuous between a and b, the (improper) integral of f is the limit of F at b less that at a.",
)
SUBSTITUTION = Axiom("substitution", "A smooth, strictly monotone change of variable keeps the value of an integral.")
DIVERGENCE = Axiom(
    "divergence", "A sum or integral of non-negative terms is infinite if they fall no faster than 1/x at infinity."
)


def _parts(term: Term, *ops: str) -> tuple[Symbol, Term, Term, Term]:
    require(term.op in ops and term.sort in (REAL, INTEGER), f"this is not a number given by {' or '.join(ops)}")
    x, low, high, body = term.args
    assert isinstance(x, Symbol)
    require(all(end in ENDLESS or is_finite(end) for end in (low, high)), "an end is not in closed form")
    require(term.op != "integral" or x.sort == REAL, "an integral is taken in a real variable")
    return x, low, high, body


def range_of(term: Term, facts: Facts, *ops: str) -> tuple[Symbol, Term, Term, Facts]:
    """The variable and the ends, and the facts between the ends. An integral must run from left to right."""
    x, low, high, _ = _parts(term, *ops)
    facts.need(*conditions(low), *conditions(high))
    require(low != INFINITY and high != -INFINITY, "the range is reversed")
    if term.op != "integral":
        require(all(end in ENDLESS or facts.raw(end).is_integer for end in (low, high)), "an end is not an integer")
        return x, low, high, facts.assuming(*inside_range(term))
    if low not in ENDLESS and high not in ENDLESS:
        facts.need(le(low, high))
    return x, low, high, facts.assuming(*[lt(low, x)] * (low not in ENDLESS), *[lt(x, high)] * (high not in ENDLESS))


def body_formula(term: Term, within: Facts) -> Expr:
    """An integrand must be smooth between the ends; a summand need only be defined."""
    x = term.args[0]
    assert isinstance(x, Symbol)
    return formula(term.args[3], within, *[x] * (term.op == "integral"))


@identity(LIMITS)
def against_density(term: Term, facts: Facts) -> tuple[Term, Prose]:
    require(term.op == "average" and term.args[1].op in FAMILIES, "this is not a mean under a named law")
    x, law, body = term.args
    require(all(map(is_finite, law.args)), "a parameter is not in closed form")
    require_joint_mean(term, facts.hypotheses)
    facts.need(*conditions(law))
    new = apply("sum" if FAMILIES[law.op].discrete else "integral", x, *support(law), body * density(law, x))
    ends = [end for end in support(law) if end in ENDLESS]
    if (ends or new.op == "integral") and oscillates(body, x, facts):
        within = range_of(new, facts, new.op)[3]
        for size in majorants(body_formula(new, within), within.raw(x), within):
            require(all(limit_value(x**2 * size, x, end, 1, facts) == ZERO for end in ends), "a tail is too heavy")
    return new, Prose("By the definition of the law, {0}.", eq(term, new))


@identity(LINEARITY)
def reverse(term: Term, _facts: Facts) -> tuple[Term, None]:
    x, low, high, body = _parts(term, "integral")
    return -apply("integral", x, high, low, body), None


@identity(LINEARITY)
def empty_range(term: Term, facts: Facts) -> tuple[Term, None]:
    _, low, high, _ = _parts(term, "integral", "sum", "product")
    require(low not in ENDLESS and high not in ENDLESS, "the range is not empty")
    facts.need(*conditions(low), *conditions(high), eq(low, high) if term.op == "integral" else lt(high, low))
    return ONE if term.op == "product" else ZERO, None


@identity(LINEARITY)
def split_range(term: Term, facts: Facts, point: Term) -> tuple[Term, Prose]:
    """The second part starts at the point."""
    x, low, high, _ = range_of(term, facts, "integral", "sum", "product")
    require(is_finite(point) and x not in point.free, "the point is not a constant")
    require(term.op == "integral" or facts.raw(point).is_integer is True, "the point is not an integer")
    last = point if term.op == "integral" else from_sympy(facts.raw(point - 1))
    facts.need(*conditions(point), *[le(low, point)] * (low not in ENDLESS), *[le(last, high)] * (high not in ENDLESS))
    first, second = (apply(term.op, x, *ends, term.args[3]) for ends in ((low, last), (point, high)))
    return first * second if term.op == "product" else first + second, Prose("Split the range at {0}.", eq(x, point))


@identity(LINEARITY)
def term_by_term(term: Term, facts: Facts, parts: tuple[tuple[Term, Term], ...]) -> tuple[Term, Prose]:
    """The body is a sum of constants times simpler bodies."""
    x, low, high, within = range_of(term, facts, "integral", "sum")
    require(all(x not in constant.free for constant, _ in parts), "a coefficient is not constant")
    total = sum(formula(constant, facts) * formula(body, within) for constant, body in parts)
    need_equal(formula(term.args[3], within), sympy.sympify(total, strict=True), within)
    pieces = ((constant, apply(term.op, x, low, high, body)) for constant, body in parts)
    new = sum_of(piece if constant == ONE else constant * piece for constant, piece in pieces)
    return new, Prose("By linearity, {0}.", eq(term, new))


@identity(FUNDAMENTAL, LIMITS)
def by_antiderivative(term: Term, facts: Facts, antiderivative: Term) -> tuple[Term, Prose]:
    value = _change_of(antiderivative, ZERO, term, facts)
    return value, Prose("An antiderivative is {0}, so {1}.", antiderivative, eq(term, value))


@identity(FUNDAMENTAL, LINEARITY, LIMITS)
def by_parts(term: Term, facts: Facts, product: Term, rest: Term) -> tuple[Term, Prose]:
    new = _change_of(product, rest, term, facts) + apply("integral", *term.args[:3], rest)
    return new, Prose("Integrating by parts, {0}.", eq(term, new))


def _change_of(antiderivative: Term, rest: Term, term: Term, facts: Facts) -> Term:
    """F(high) - F(low), where the integrand is F' + rest."""
    x, low, high, within = range_of(term, facts, "integral")
    primitive = formula(antiderivative, within, x)
    need_equal(primitive.diff(within.raw(x)) + formula(rest, within, x), body_formula(term, within), within)
    # A formula with no case and no condition on x is continuous everywhere.
    entire = not any(x in c.free for c in conditions(antiderivative)) and not any(
        part.op in ("cases", "floor", "weighted_log") for part in walk(expand(antiderivative))
    )
    if not entire and low not in ENDLESS and high not in ENDLESS:
        require(facts.decide(lt(low, high)), "the range is empty")
    top, bottom = (
        substitute(antiderivative, {x: end})
        if entire and end not in ENDLESS
        else _limit_by_terms(primitive, within.raw(x), end, side, facts)
        for end, side in ((high, -1), (low, 1))
    )
    require(top not in ENDLESS or top != bottom, "this is ∞ - ∞")
    if top in ENDLESS or bottom in ENDLESS:
        return top if top in ENDLESS else signed_infinity(-1 if bottom == INFINITY else 1)
    return neat(formula(top - bottom, facts), facts)


def _limit_by_terms(expr: Expr, symbol: Expr, end: Term, side: int, facts: Facts) -> Term:
    """Where each term has a finite limit, the signs of their coefficients need not be known."""
    x, total = from_sympy(symbol), sympy.S.Zero
    with suppress(Rejected):
        for part in sympy.Add.make_args(multiplied_out(expr)):
            constant, moving = part.as_independent(symbol, as_Add=False)
            if end not in ENDLESS or not _is_squeezed(moving, symbol, end, facts):
                total += constant * formula(limit_value(from_sympy(moving), x, end, side, facts), facts)
        return from_sympy(total)
    return limit_value(from_sympy(expr), x, end, side, facts)


def _is_squeezed(expr: Expr, x: Expr, end: Term, facts: Facts) -> bool:
    """A damped wave tends to zero, whatever its frequency is."""
    if not expr.has(sympy.sin, sympy.cos):
        return False
    return all(limit_value(size, from_sympy(x), end, 1, facts) == ZERO for size in majorants(expr, x, facts))


@identity(SUBSTITUTION, LIMITS)
def by_substitution(term: Term, facts: Facts, old: Term, start: Term, stop: Term, slope: int) -> tuple[Term, Prose]:
    """Put `old`, a function of the new variable (which keeps the name), for x; it runs from `start` to `stop`."""
    x, low, high, _ = range_of(term, facts, "integral")
    *_, within = range_of(apply("integral", x, start, stop, old), facts, "integral")
    require(slope in (1, -1) and x not in start.free | stop.free, "this is no change of variable")
    facts.need(*[lt(start, stop)] * (start not in ENDLESS and stop not in ENDLESS))
    stretch = neat(slope * formula(old, within, x).diff(within.raw(x)), within)
    within.need(gt(stretch, 0))
    for end, side, image in zip((start, stop), (1, -1), (low, high)[::slope], strict=True):
        reached = limit_value(old, x, end, side, facts)
        require(reached == image or (is_finite(reached) and is_finite(image)), "the ends do not match")
        if reached != image:
            need_equal(formula(reached, facts), formula(image, facts), facts)
    body = neat(formula(substitute(term.args[3], {x: old}) * stretch, within), within)
    new = apply("integral", x, start, stop, body)
    return new, Prose("Substituting {0} for {1}, {2}.", old, x, eq(term, new))


@identity(DIVERGENCE, LIMITS)
def diverges(term: Term, facts: Facts, sign: int, side: int) -> tuple[Term, Prose]:
    """The body keeps one sign and is too large near the upper end (side 1) or the lower one (side -1)."""
    x, low, high, within = range_of(term, facts, "integral", "sum")
    require(sign in (1, -1) and side in (1, -1), "these are not signs")
    end, body = high if side > 0 else low, from_sympy(sign * body_formula(term, within))
    require(term.op == "integral" or end in ENDLESS, "a finite sum converges")
    facts.need(*[lt(low, high)] * (low not in ENDLESS and high not in ENDLESS))
    within.need(ge(body, 0))
    size = limit_value(body * side * (x if end in ENDLESS else end - x), x, end, -side, facts)
    require(size == INFINITY or (is_finite(size) and facts.holds(gt(size, 0))), "the body is small enough")
    value = signed_infinity(sign)
    return value, Prose("Comparing with the harmonic case, {0}.", eq(term, value))
