"""The value of a derivative: of a formula, of a difference quotient, of an integral and of a power series."""

from verify.kernel.calculus.equations import at, constants, each, left_side, span_of, with_left_side
from verify.kernel.calculus.limits import LIMIT_AXIOMS, Approach
from verify.kernel.derivatives import derivative_of, smoothness
from verify.kernel.domains import finite
from verify.kernel.rejection import require
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Symbol, Term, apply, fresh, walk
from verify.operators import conditions
from verify.operators.arithmetic import ZERO, abs_, product_of
from verify.operators.logic import all_of, eq, le, lt, or_
from verify.operators.meaning import lost_conditions

DIFFERENTIATION = Axiom(
    "rules of differentiation", "The chain, product and quotient rules, and the slopes of the elementary functions."
)
FUNDAMENTAL = Axiom("the fundamental theorem of calculus", "Integration and differentiation undo each other.")
TERMWISE = Axiom("termwise differentiation", "A power series is differentiated term by term where it converges.")


def smooth(term: Term, x: Symbol) -> tuple[Term, ...]:
    """The conditions under which a term is a real number, and a smooth function near x."""
    require(finite(term), "this is not in closed form")
    require(not any(part.op == "sum_over" and x in part.free for part in walk(term)), "this may be an integral")
    lost = lost_conditions(term)  # the mean of Bern(x) is the formula x, but it ends at 0 and at 1
    bounds = [condition for condition in lost if x in condition.free]
    require(all(bound.op in ("lt", "le", "gt", "ge", "ne") for bound in bounds), "the domain may not be open")
    clear = (need for bound in bounds for need in smoothness(abs_(bound.args[0] - bound.args[1]), x))
    return (*smoothness(term, x), *clear, *lost)


def _around(goal: Claim, y: Symbol, point: Term, formula: Term, near: tuple[Term, ...]) -> tuple[Claim, list[Term]]:
    """The goal for a y in an open set on which the formula is smooth, and that the point lies in that set."""
    require(isinstance(y, Symbol) and y == fresh(y.name, REAL, *goal.symbols), "the variable is not a new real one")
    require(all(fact.op in ("lt", "ne") for fact in near), "a condition is not strict")
    facts = [*(c for fact in near for side in fact.args for c in smooth(side, y)), *near, *smooth(formula, y)]
    return goal.assuming(*facts), [*constants(y, point), *(at(fact, y, point) for fact in facts)]


@rule(DIFFERENTIATION)
def derivative_of_formula(goal: Claim, y: Symbol, formula: Term, near: tuple[Term, ...]) -> Reduction:
    """From f(y) = g(y) for every y near a, with g smooth there, and g′(a) = v, infer f′(a) = v."""
    x, body, point = left_side(goal, "derivative").args
    around, needs = _around(goal, y, point, formula, near)
    agree = around.showing(eq(at(body, x, y), formula))
    return Reduction((agree, with_left_side(goal, at(derivative_of(formula, y), y, point))), needs=each(goal, *needs))


@rule(*LIMIT_AXIOMS)
def derivative_as_limit(goal: Claim) -> Reduction:
    """From L = v, where (f(a + h) - f(a))/h tends to a real L from both sides, infer f′(a) = v."""
    term = left_side(goal, "derivative")
    x, body, point = term.args
    h = fresh("h", REAL, body, *goal.symbols)
    quotient = (at(body, x, point + h) - at(body, x, point)) / h
    above, below = (Approach(h, ZERO, side, goal.hypotheses).defined_limit(quotient) for side in (1, -1))
    needs = (*constants(h, point, above, below), *conditions(term), eq(above, below))
    return Reduction((with_left_side(goal, above),), needs=each(goal, *needs))


@rule(FUNDAMENTAL, DIFFERENTIATION)
def derivative_of_integral(goal: Claim) -> Reduction:
    """From f(b) b′ - f(a) a′ = v, with f smooth from a to b and free of x, infer d/dx ∫_a^b f = v."""
    x, integral, point = left_side(goal, "derivative").args
    require(integral.op == "integral" and point == x and x.sort == REAL, "this is not the slope of an integral at x")
    assert isinstance(x, Symbol)
    variable, low, high, body = integral.args
    t = fresh("t", REAL, body, *goal.symbols)
    f = at(body, variable, t)
    require(x not in f.free, "the integrand moves")
    inside = goal.assuming(or_(all_of(le(low, t), le(t, high)), all_of(le(high, t), le(t, low))))
    slope = at(f, t, high) * derivative_of(high, x) - at(f, t, low) * derivative_of(low, x)
    needs = (*each(goal, *smooth(low, x), *smooth(high, x)), *each(inside, *smooth(f, t)))
    return Reduction((with_left_side(goal, slope),), needs=needs)


@rule(TERMWISE, DIFFERENTIATION)
def derivative_of_series(
    goal: Claim, y: Symbol, point: Term, factors: tuple[Term, ...], formula: Term, near: tuple[Term, ...]
) -> Reduction:
    """From Σ c_k y^(e_k) = g(y) for every y near a, and a g′(a) = v, infer Σ e_k c_k a^(e_k) = v.

    The factors are those of c_k, and then y^(e_k). The exponents e_k are natural numbers that rise with k.
    """
    span = span_of(goal, left_side(goal, "sum"))
    *coefficient, power = factors
    require(power.op == "pow" and power.args[0] == y and power.args[1].sort == INTEGER, "this is not a power of y")
    exponent = power.args[1]
    require(all(y not in part.free for part in (exponent, *coefficient)), "this is not a power series")
    require(span.x not in point.free | formula.free, "the sum depends on its index")
    around, needs = _around(goal, y, point, formula, near)
    series = around.showing(eq(apply("sum", span.x, span.low, span.high, product_of(factors)), formula))
    same = eq(span.body, product_of([exponent, *coefficient, point**exponent]))
    inside = each(span.inside, same, le(0, exponent), lt(exponent, at(exponent, span.x, span.x + 1)))
    slope = with_left_side(goal, point * at(derivative_of(formula, y), y, point))
    return Reduction((series, slope), needs=(*span.needs, *each(goal, *needs), *inside))
