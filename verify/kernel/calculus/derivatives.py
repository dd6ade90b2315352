"""The value of a derivative: from a formula, or from a difference quotient."""

from verify.kernel.calculus.equations import at, constants, each, left_side, with_left_side
from verify.kernel.calculus.limits import LIMIT_AXIOMS, Approach
from verify.kernel.derivatives import DIFFERENTIATION, derivative_of, smooth
from verify.kernel.rejection import require
from verify.kernel.theorem import Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, fresh
from verify.operators import conditions
from verify.operators.arithmetic import ZERO
from verify.operators.logic import eq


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
