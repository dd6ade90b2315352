"""Rules that prove an inequality f ≥ 0 from the derivatives of f in one variable, with the others held fixed."""

from typing import NamedTuple

from verify.kernel.derivatives import continuity, derivative_of, smoothness
from verify.kernel.limits import EXPANSIONS, limit_of
from verify.kernel.rejection import require
from verify.kernel.ring import simplified
from verify.kernel.rules.common import difference, signed_infinity
from verify.kernel.rules.reals.algebra import sides
from verify.kernel.rules.reals.cases import defined
from verify.kernel.rules.reals.wording import readable, readable_relation
from verify.kernel.signs import AXIOMS, region_of
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators.arithmetic import INFINITY
from verify.operators.logic import TRUE, eq, ge, gt, le, lt, ne, or_

MEAN_VALUE = Axiom(
    "monotonicity", "A function that is continuous on an interval rises where its derivative is positive."
)
MINIMUM = Axiom(
    "interior minimum",
    "A smooth function that dips below both its ends is not concave, and has a minimum where f′ = 0 ≤ f″.",
)


class End(NamedTuple):
    """A point at which f is evaluated, or to which it is followed as a limit."""

    point: Term
    as_limit: bool = False


def _function(goal: Claim, x: Symbol, *points: Term) -> tuple[Term, Symbol, bool]:
    """The gap as a function of a real variable. Being a normal form, it is continuous on its domain."""
    op, left, right = sides(goal.statement)
    require(op in ("le", "lt") and isinstance(x, Symbol) and is_scalar(x.sort), "this is not an inequality in a number")
    require(all(x not in point.free for point in points), "the ends depend on the variable")
    t = Symbol(x.name)
    require(t == x or not any(t in part.free for part in (*goal.parts, *points)), "the name is taken")
    return substitute(simplified(difference(left, right), region_of(goal.hypotheses)), {x: t}), t, op == "lt"


def _shown(goal: Claim, x: Symbol, t: Symbol) -> Term:
    return substitute(readable(difference(*sides(goal.statement)[1:]), region_of(goal.hypotheses)), {x: t})


def _before(a: Term, b: Term, side: int, strictly: bool) -> Term:
    """That b lies on the given side of a."""
    return TRUE if a == signed_infinity(-side) else (lt if strictly else le)(*(a, b)[::side])


def _at_end(goal: Claim, f: Term, t: Symbol, end: End, side: int, strictly: bool) -> tuple[tuple[Claim, ...], Term]:
    """The goals that f is not negative at an end that t approaches from the given side, and the value there."""
    region, goals = region_of(goal.hypotheses), () if end.point == signed_infinity(-side) else defined(goal, end.point)
    if end.as_limit:
        value = limit_of(f, t, end.point, side, region)
        require(value != -INFINITY, "the function falls without bound")
    else:
        require(end.point != signed_infinity(-side), "infinity is only reached as a limit")
        needs = tuple(substitute(condition, {t: end.point}) for condition in continuity(f, t))
        goals, goal = (*goals, *map(goal.showing, needs)), goal.assuming(*needs)
        value = simplified(substitute(f, {t: end.point}), region_of(goal.hypotheses))
    return (*goals, goal.showing(TRUE if value == INFINITY else (gt if strictly else ge)(value, 0))), value


def _inside(goal: Claim, f: Term, x: Symbol, t: Symbol, *bounds: Term) -> tuple[tuple[Claim, ...], Claim]:
    """The goals that f is smooth on an open interval, and the setting in which its derivatives are studied."""
    interval = Claim(TRUE).assuming(*(h for h in goal.hypotheses if x not in h.free), *(b for b in bounds if b != TRUE))
    needs, region = smoothness(f, t), region_of(interval.hypotheses)
    return tuple(map(interval.showing, needs)), interval.assuming(*(c for c in needs if not region.evidently(c)))


def _slope(f: Term, t: Symbol, setting: Claim) -> Term:
    return simplified(derivative_of(f, t), region_of(setting.hypotheses))


@old_rule(Claim, MEAN_VALUE, *AXIOMS)
def from_anchor(goal: Claim, x: Symbol, anchor: End, side: int, stops: tuple[Term, ...], steep: bool) -> Reduction:
    """f is not negative at the anchor, and rises as x moves away to the given side, as far as any of the `stops`.

    A strict inequality comes from the rise if it is `steep`, and otherwise from the anchor.
    """
    require(side in (1, -1) and isinstance(steep, bool), "a side is 1 or -1, and a rise is steep or not")
    f, t, strict = _function(goal, x, anchor.point, *stops)
    start, value = _at_end(goal, f, t, anchor, side, strict and not steep)
    placed = _before(anchor.point, x, side, steep or anchor.as_limit), *(_before(b, x, -side, False) for b in stops)
    smooth, interval = _inside(
        goal, f, x, t, _before(anchor.point, t, side, True), *(_before(b, t, -side, True) for b in stops)
    )
    rise = apply({1: ("ge", "gt"), -1: ("le", "lt")}[side][steep], _slope(f, t, interval), 0)
    goals = (*defined(goal, *stops), *map(goal.showing, placed), *smooth, *start, interval.showing(rise))
    reaches = "tends to {1} as {2} tends to {3}" if anchor.as_limit else "equals {1} at {4}"
    trend = f"{'rises' if side > 0 else 'falls'} with {{2}}{' for {6}' * (placed[0] != TRUE)}"
    text = f"The gap {{0}} {reaches}. So it suffices that it {trend}, that is, that its derivative obeys {{5}}."

    def explain() -> Prose:
        slope, beyond = (
            readable_relation(rise, region_of(interval.hypotheses)),
            (gt if side > 0 else lt)(t, anchor.point),
        )
        return Prose(text, _shown(goal, x, t), value, t, anchor.point, eq(t, anchor.point), slope, beyond)

    return Reduction(goals, explain, (EXPANSIONS,) * anchor.as_limit)


@old_rule(Claim, MINIMUM, *AXIOMS)
def between_ends(goal: Claim, x: Symbol, low: End, high: End, concave: bool) -> Reduction:
    """f is not negative at two ends, and is concave between them, or else has no minimum there that fails the goal."""
    f, t, strict = _function(goal, x, low.point, high.point)
    (first, at_low), (last, at_high) = _at_end(goal, f, t, low, 1, False), _at_end(goal, f, t, high, -1, False)
    placed = _before(low.point, x, 1, strict or low.as_limit), _before(high.point, x, -1, strict or high.as_limit)
    smooth, interval = _inside(goal, f, x, t, _before(low.point, t, 1, True), _before(high.point, t, -1, True))
    slope = _slope(f, t, interval)
    bend = _slope(slope, t, interval)
    if concave:
        shape, reason = (lt if strict else le)(bend, 0), "is concave"
    else:
        shape, reason = or_(ne(slope, 0), lt(bend, 0), (gt if strict else ge)(f, 0)), "has no minimum that is too low"
    goals = (*map(goal.showing, placed), *smooth, *first, *last, interval.showing(shape))
    text = "As {0} goes from {1} to {2}, the gap {3} goes from {4} to {5}. So it suffices that it " + reason + ": {6}."

    def explain() -> Prose:
        bent = readable_relation(shape, region_of(interval.hypotheses))
        return Prose(text, t, low.point, high.point, _shown(goal, x, t), at_low, at_high, bent)

    return Reduction(goals, explain, (EXPANSIONS,) * (low.as_limit or high.as_limit))
