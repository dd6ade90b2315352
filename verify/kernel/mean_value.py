"""Inequalities from derivatives. The gap f between the sides is a function of one variable; the others stay fixed.

An end is a point and whether f is followed to it as a limit, as it must be to ±∞. Otherwise f is evaluated there.
"""

from typing import TypeAlias

from verify.kernel.derivatives import continuity, derivative_of, smoothness
from verify.kernel.domains import finite
from verify.kernel.facts import atoms_of
from verify.kernel.limits import EXPANSIONS, limit_of
from verify.kernel.reals import sides
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, difference, signed_infinity
from verify.operators.elementary import is_elementary
from verify.operators.logic import TRUE, ge, gt, le, lt, ne, or_

MEAN_VALUE = Axiom(
    "monotonicity", "A function that is continuous on an interval rises where its derivative is positive."
)
MINIMUM = Axiom(
    "interior minimum",
    "A smooth function that dips below both its ends is not concave, and has a minimum where f′ = 0 ≤ f″.",
)
End: TypeAlias = tuple[Term, bool]


@rule(MEAN_VALUE, *AXIOMS, where_defined=True)
def from_anchor(goal: Claim, x: Symbol, anchor: End, side: int, stops: tuple[Term, ...], steep: bool) -> Reduction:
    """From f(anchor) ≥ 0, and that f rises from the anchor to the `stops`, infer Γ ⊢ f(x) ≥ 0 for x between them.

    x is above the anchor if `side` is 1, and below it if that is −1. For f(x) > 0 the rise must be `steep`, or else
    f(anchor) > 0.
    """
    require(side in (1, -1), "a side is 1 or -1")
    start, as_limit = anchor
    f, t, strict = _function(goal, x, start, *stops)
    placed = _beyond(start, x, side, steep or as_limit), *(_beyond(stop, x, -side, False) for stop in stops)
    between = _beyond(start, t, side, True), *(_beyond(stop, t, -side, True) for stop in stops)
    smooth, interval = _inside(goal, f, x, t, between)
    order = ("gt" if steep else "ge") if side > 0 else ("lt" if steep else "le")
    rise = interval.showing(apply(order, _slope(f, t, interval), 0))
    goals = (*map(goal.showing, placed), *smooth, *_at_end(goal, f, t, anchor, side, strict and not steep), rise)
    return Reduction(goals, axioms=(EXPANSIONS,) if as_limit else ())


@rule(MINIMUM, *AXIOMS, where_defined=True)
def between_ends(goal: Claim, x: Symbol, low: End, high: End, concave: bool) -> Reduction:
    """From f ≥ 0 at two ends, and that f is concave or has no failing minimum between, infer Γ ⊢ f(x) ≥ 0 there."""
    (a, a_as_limit), (b, b_as_limit) = low, high
    f, t, strict = _function(goal, x, a, b)
    placed = _beyond(a, x, 1, strict or a_as_limit), _beyond(b, x, -1, strict or b_as_limit)
    smooth, interval = _inside(goal, f, x, t, (_beyond(a, t, 1, True), _beyond(b, t, -1, True)))
    slope = _slope(f, t, interval)
    bend = _slope(slope, t, interval)
    order = lt if strict else le
    shape = order(bend, 0) if concave else or_(ne(slope, 0), lt(bend, 0), order(0, f))
    *near_a, at_a = _at_end(goal, f, t, low, 1, False)
    *near_b, at_b = _at_end(goal, f, t, high, -1, False)
    goals = (*map(goal.showing, placed), *smooth, *near_a, *near_b, at_a, at_b, interval.showing(shape))
    return Reduction(goals, axioms=(EXPANSIONS,) if a_as_limit or b_as_limit else ())


def _function(goal: Claim, x: Symbol, *points: Term) -> tuple[Term, Symbol, bool]:
    """f, its real variable, and whether the goal is strict. Being a normal form, f is continuous on its domain."""
    op, left, right = sides(goal.statement)
    require(op in ("le", "lt") and isinstance(x, Symbol) and is_scalar(x.sort), "this is not an inequality in a number")
    require(all(x not in point.free for point in points), "the ends depend on the variable")
    t = Symbol(x.name)
    require(t == x or not any(t in part.free for part in (*goal.parts, *points)), "the name is taken")
    f = simplified(difference(left, right), region_of(goal.hypotheses))
    moving = (atom for atom in atoms_of(expand(f)) if atom.args and x in atom.free)
    require(all(map(is_elementary, moving)), "the normal form does not see into a part that varies")
    return substitute(f, {x: t}), t, op == "lt"


def _beyond(a: Term, b: Term, side: int, strictly: bool) -> Term:
    """That b lies on the given side of a."""
    order = lt if strictly else le
    if a == signed_infinity(-side):
        return TRUE
    return order(a, b) if side > 0 else order(b, a)


def _at_end(goal: Claim, f: Term, t: Symbol, end: End, side: int, strictly: bool) -> tuple[Claim, ...]:
    """The goals that f is not negative at an end, which t approaches from the given side."""
    point, as_limit = end
    order = gt if strictly else ge
    require(
        finite(point, goal.hypotheses) or (as_limit and point == signed_infinity(-side)), "this end may be infinite"
    )
    if as_limit:
        value = limit_of(f, t, point, side, region_of(goal.hypotheses))
        require(value != -INFINITY, "the function falls without bound")
        return (goal.showing(TRUE if value == INFINITY else order(value, 0)),)
    continuous = [substitute(condition, {t: point}) for condition in continuity(f, t)]
    there = goal.assuming(*continuous)
    value = simplified(substitute(f, {t: point}), region_of(there.hypotheses))
    return *map(goal.showing, continuous), there.showing(order(value, 0))


def _inside(goal: Claim, f: Term, x: Symbol, t: Symbol, ends: tuple[Term, ...]) -> tuple[tuple[Claim, ...], Claim]:
    """The goals that f is smooth on an open interval, and the setting in which its derivatives are studied."""
    interval = Claim(TRUE).assuming(*(h for h in goal.hypotheses if x not in h.free), *(e for e in ends if e != TRUE))
    smooth, region = smoothness(f, t), region_of(interval.hypotheses)
    return tuple(map(interval.showing, smooth)), interval.assuming(*(c for c in smooth if not region.evidently(c)))


def _slope(f: Term, t: Symbol, setting: Claim) -> Term:
    return simplified(derivative_of(f, t), region_of(setting.hypotheses))
