"""Inequalities from derivatives. The gap f between the sides is a function of one variable; the others stay fixed.

An end is a point and whether f is followed to it as a limit, as it must be to ±∞. Otherwise f is evaluated there.
"""

from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

from verify.explain.reals import readable, readable_relation
from verify.kernel.calculus.equations import at
from verify.kernel.calculus.schemas import by_schema
from verify.kernel.derivatives import continuity, derivative_of, smoothness
from verify.kernel.domains import finite, meaning
from verify.kernel.facts import atoms_of
from verify.kernel.limits import limit_of
from verify.kernel.logic import by_definition
from verify.kernel.reals import sides
from verify.kernel.rejection import require
from verify.kernel.rewriting import rewrite
from verify.kernel.ring import simplified
from verify.kernel.signs import region_of
from verify.language.claims import Claim, Prose
from verify.language.sorts import is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, difference, max_, min_, signed_infinity
from verify.operators.elementary import is_elementary
from verify.operators.logic import TRUE, eq, ge, gt, le, lt, ne, or_
from verify.provers.reals.tactics import rearrange
from verify.provers.schemas import plainly, with_limits
from verify.provers.sketches import AUTO, Plan, Sketch, later, tactic

End: TypeAlias = tuple[Term, bool]
_KINDS = {False: "point", True: "limit"}


@tactic
def from_anchor(goal: Claim, x: Symbol, anchor: End, side: int, stops: tuple[Term, ...], steep: bool) -> Plan:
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

    how = "weakly" if not strict else "steeply" if steep else "from_positive"
    name = f"rises_{how}_{'above' if side > 0 else 'below'}_{_KINDS[as_limit]}"
    near, far, nearest = ("a", "b", min_) if side > 0 else ("b", "a", max_)
    stop = nearest(*stops) if len(stops) > 1 else stops[0] if stops else signed_infinity(side)
    values = {near if as_limit else "p": start, far: stop, "x": t, "G": f, "q": x}

    def explain() -> Prose:
        reaches = "tends to {1} as {2} tends to {3}" if as_limit else "equals {1} at {4}"
        trend = "rises with {2}" if side > 0 else "falls with {2}"
        where = "" if start in (INFINITY, -INFINITY) else " for {6}"
        text = (
            f"The gap {{0}} {reaches}. So it suffices that it {trend}{where}, that is, that its derivative obeys {{5}}."
        )
        beyond = gt(t, start) if side > 0 else lt(t, start)
        return Prose(text, _gap(goal, x), _value(goals[-2]), t, start, eq(t, start), _statement(rise), beyond)

    return Plan(goals, partial(_by_theorem, name, values), explain)


@tactic
def between_ends(goal: Claim, x: Symbol, low: End, high: End, concave: bool) -> Plan:
    """From f ≥ 0 at two ends, and that f is concave or has no failing minimum between, infer Γ ⊢ f(x) ≥ 0 there."""
    (a, a_as_limit), (b, b_as_limit) = low, high
    f, t, strict = _function(goal, x, a, b)
    placed = _beyond(a, x, 1, strict or a_as_limit), _beyond(b, x, -1, strict or b_as_limit)
    smooth, interval = _inside(goal, f, x, t, (_beyond(a, t, 1, True), _beyond(b, t, -1, True)))
    slope = _slope(f, t, interval)
    bend = _slope(slope, t, interval)
    order = lt if strict else le
    shape = interval.showing(order(bend, 0) if concave else or_(ne(slope, 0), lt(bend, 0), order(0, f)))
    *near_a, at_a = _at_end(goal, f, t, low, 1, False)
    *near_b, at_b = _at_end(goal, f, t, high, -1, False)
    goals = (*map(goal.showing, placed), *smooth, *near_a, *near_b, at_a, at_b, shape)

    how = f"{'strictly' if strict else 'weakly'}_{'concave' if concave else 'no_minimum'}"
    name = f"{how}_from_{_KINDS[a_as_limit]}_to_{_KINDS[b_as_limit]}"
    values = {"a" if a_as_limit else "p": a, "b" if b_as_limit else "r": b, "x": t, "G": f, "q": x}

    def explain() -> Prose:
        reason = "is concave" if concave else "has no minimum that is too low"
        text = "As {0} goes from {1} to {2}, the gap {3} goes from {4} to {5}. So it suffices that it "
        return Prose(f"{text}{reason}: {{6}}.", t, a, b, _gap(goal, x), _value(at_a), _value(at_b), _statement(shape))

    return Plan(goals, partial(_by_theorem, name, values), explain)


def _by_theorem(name: str, values: dict[str, Term], _: object, *premises: Sketch) -> Sketch:
    """The schema shows the sign of f at x. Each of its givens is one of the goals of a plan, or is plain."""
    f, t, x = values["G"], values["x"], values["q"]
    assert isinstance(t, Symbol)
    data = name, tuple(values.items()), True

    def shown(goal: Claim, _: object = None) -> Sketch:
        """The proof of the same statement from some of its hypotheses, if the plan has one."""
        for premise in premises:
            claim = premise.proves
            if (
                claim
                and meaning(claim.statement) == meaning(goal.statement)
                and {*claim.hypotheses} <= {*goal.hypotheses}
            ):
                return premise
        return plainly(goal)

    def given(goal: Claim) -> Sketch:
        op, ends = goal.statement.op, goal.statement.args
        if op in ("le", "lt") and ends[1].op == "limit":
            return with_limits(later(shown), side=1)
        for point in (values[letter] for letter in "pr" if letter in values):
            if op in ("le", "lt") and ends == (ZERO, at(f, t, point)):
                return _at_point(goal, f, t, point, premises)
        return shown(goal)

    def applied(goal: Claim, _: object) -> Sketch:
        *givens, _ = by_schema(goal, *data).goals
        return Sketch(by_schema, data, (*map(given, givens), premises[-1]))

    def with_gap(goal: Claim, _: object) -> Sketch:
        sign = apply(sides(goal.statement)[0], ZERO, at(f, t, x))
        if meaning(sign) == meaning(goal.statement):
            return Sketch(by_definition, (sign,), (later(applied),))
        return Sketch(rearrange, (*sign.args, ONE), (AUTO, later(applied)))

    return later(with_gap)


def _at_point(goal: Claim, f: Term, t: Symbol, point: Term, premises: Sequence[Sketch]) -> Sketch:
    """f is not negative at a point, where it is continuous and has been put in normal form."""
    *_, there = _at_end(goal, f, t, (point, False), 1, goal.statement.op == "lt")
    found = (premise for premise in premises if premise.proves and premise.proves.statement == there.statement)
    return Sketch(rewrite, (0, (1,), there.statement.args[0]), (AUTO, next(found, AUTO)))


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


def _statement(goal: Claim) -> Term:
    return readable_relation(goal.statement, region_of(goal.hypotheses))


def _gap(goal: Claim, x: Symbol) -> Term:
    gap = readable(difference(*sides(goal.statement)[1:]), region_of(goal.hypotheses))
    return substitute(gap, {x: Symbol(x.name)})


def _value(at_end: Claim) -> Term:
    """The value of the gap at an end, from the goal that it is not negative."""
    return INFINITY if at_end.statement == TRUE else at_end.statement.args[0]
