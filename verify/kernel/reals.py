"""The rules that close a goal about real numbers: ranges, z3, the normal form and interval arithmetic."""

from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import TypeAlias

from flint import ctx

from verify.backends import smt
from verify.backends.balls import ball_between, holds_over
from verify.kernel.derivatives import derivative_of
from verify.kernel.facts import ELEMENTARY
from verify.kernel.rejection import Rejected, require
from verify.kernel.ring import factored
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.terms import Symbol, Term, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, difference, sum_of
from verify.operators.elementary import is_formula
from verify.operators.logic import and_, lt, or_

ARB = Axiom("Arb", "The library Arb encloses each value in a ball, and the mean value theorem bounds it on a box.")
_BITS = 128

Box: TypeAlias = dict[Symbol, tuple[Fraction, Fraction]]  # the ends of each variable
# No cut, or a variable that is halved and the cuts of the two halves.
Cuts: TypeAlias = "tuple[()] | tuple[Symbol, Cuts, Cuts]"


def sides(statement: Term) -> tuple[str, Term, Term]:
    """A comparison of finite numbers, as one of = ≠ < ≤ and its two sides."""
    statement = expand(statement)
    require(statement.op in smt.RELATIONS and smt.is_expressible(statement), "this does not compare finite numbers")
    return statement.op, statement.args[0], statement.args[1]


@rule(ELEMENTARY, where_defined=True)
def by_ranges(goal: Claim) -> Reduction:
    """Infer Γ ⊢ φ if the ranges that Γ gives its terms show φ."""
    require(region_of(goal.hypotheses).evidently(goal.statement), "the ranges of the terms do not show this")
    return Reduction()


@rule(*AXIOMS, where_defined=True)
def by_solver(goal: Claim, steps: int) -> Reduction:
    """Infer Γ ⊢ φ if z3 finds, within so many steps, that Γ, ¬φ and the facts of their functions cannot all hold."""
    require(region_of(goal.hypotheses).shows(goal.statement, steps), "z3 does not show this")
    return Reduction()


@rule(*AXIOMS, where_defined=True)
def by_normal_form(goal: Claim) -> Reduction:
    """Infer Γ ⊢ a = b or Γ ⊢ a ≤ b if the normal form of b − a under Γ is 0."""
    op, left, right = sides(goal.statement)
    require(op in ("eq", "le"), "equal sides do not show this")
    require(factored(difference(left, right), region_of(goal.hypotheses)).constant == 0, "the sides differ")
    return Reduction()


@rule(ARB, ELEMENTARY, where_defined=True)
def by_boxes(goal: Claim, cuts: Cuts) -> Reduction:
    """Infer Γ ⊢ a < b, a ≤ b or a ≠ b if the variables' ranges are cut into boxes, where b − a > 0 or Γ fails."""
    pieces, boxes = [(box_of(goal), cuts)], []
    while pieces:
        box, cuts = pieces.pop()
        if cuts:
            x, *inner = cuts
            require(x in box, "this is not a variable of the goal")
            pieces += zip(halves(box, x), inner, strict=True)
        else:
            boxes.append(box)
    require(all(holds_on(goal, boxes)), "the balls do not show this on one of the boxes")
    return Reduction()


def box_of(goal: Claim) -> Box:
    op, left, right = sides(goal.statement)
    require(op != "eq" and is_formula(left) and is_formula(right), "this is no inequality between formulas")
    box: Box = {}
    for x in sorted(left.free | right.free, key=repr):
        (low, _), (high, _) = region_of(goal.hypotheses).range(x)
        require(-inf < low and high < inf, "the region is not bounded")
        box[x] = Fraction(low), Fraction(high)
    return box


def halves(box: Box, x: Symbol) -> tuple[Box, Box]:
    low, high = box[x]
    return box | {x: (low, (low + high) / 2)}, box | {x: ((low + high) / 2, high)}


def holds_on(goal: Claim, boxes: list[Box]) -> list[bool]:
    """For each box, whether Arb shows that the gap is positive throughout it, or that a hypothesis fails throughout."""
    gap = difference(*sides(goal.statement)[1:])
    orders = (fact.args for fact in region_of(goal.hypotheses).facts if fact.op in ("le", "lt") and len(fact.free) > 1)
    tests = [lt(0, gap), *(lt(b, a) for a, b in orders if is_formula(a) and is_formula(b))]
    centres = {x: Symbol(f"#{i}") for i, x in enumerate(boxes[0])}
    with suppress(Rejected):  # the mean value form: where the gap and its slopes are finite on a box, it is smooth
        change = sum_of(derivative_of(gap, x) * (x - centre) for x, centre in centres.items())
        tests.append(and_(lt(gap, INFINITY), lt(0, substitute(gap, centres) + change)))
    with ctx.workprec(_BITS):
        columns = {x: [ball_between(*box[x]) for box in boxes] for x in centres}
        columns |= {centre: [ball.mid() for ball in columns[x]] for x, centre in centres.items()}
        return holds_over(or_(*tests), columns)
