"""Inequalities from the shape of a body: its order with another, its tangent at a mean, and its chord."""

from collections.abc import Iterator
from itertools import permutations

from verify.kernel.derivatives import derivative_of, smoothness
from verify.kernel.domains import meaning
from verify.kernel.rejection import Rejected
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Number, Term, fresh, has, substitute
from verify.operators import unfold
from verify.operators.arithmetic import ONE, ZERO, abs_, rational
from verify.operators.elementary import log
from verify.operators.logic import all_of, le, lt
from verify.provers.general.means.forms import Form, put_for, shallow_form_of
from verify.provers.general.means.pointwise import Comparison
from verify.provers.general.means.reasons import Reason, instance_of
from verify.provers.general.means.sight import Sight, inequalities
from verify.provers.general.means.signs import bounds_of
from verify.provers.general.unknowns import leaves, opened

_MOST_COMPARED = 6


def _one(body: Term, coefficient: Term = ONE, constant: Term = ZERO) -> Form:
    return Form(((coefficient, body),), constant)


@inequalities(rank=1)
def as_written(sight: Sight) -> Iterator[Reason]:
    """The sign of a mean such as a variance, which is lost to sight once that is multiplied out."""
    for body in sight.written:
        if not shallow_form_of(body, sight.outcome).is_just(body) or body.op in ("pow", "mul", "indicator"):
            yield from bounds_of(sight.place.mean(body), sight.place.goal)


@inequalities(rank=1)
def in_order(sight: Sight) -> Iterator[Reason]:
    """One body lies below another, or above its opposite."""
    bodies = [body for body in sight.bodies if sight.has_a_mean(body)][:_MOST_COMPARED]
    for low, high in permutations(bodies, 2):
        if low.op == high.op == "indicator" or (low not in sight.wanted and high not in sight.wanted):
            continue
        for sign in (ONE, -ONE) if sight.place.is_nonnegative(high) and not sight.place.is_nonnegative(low) else (ONE,):
            if sight.shows(le(low if sign == ONE else -low, high)):
                yield sight.averaged(Comparison("le", _one(low, sign), _one(high), sight.outcome))


@inequalities(rank=2)
def below_a_sum(sight: Sight) -> Iterator[Reason]:
    """One body lies below the sum of some others, as in the triangle inequality."""
    bodies = [body for body in sight.written if sight.has_a_mean(body)][:_MOST_COMPARED]
    for low in bodies:
        others = [body for body in bodies if body != low and (body.op, low.op) != ("indicator", "indicator")]
        for chosen in (others, *([a, b] for k, a in enumerate(others) for b in others[k + 1 :] if len(others) == 3)):
            for scale in (ONE, Number(2)) if len(chosen) > 1 else ():
                comparison = Comparison("le", _one(low), Form(tuple((scale, body) for body in chosen)), sight.outcome)
                if sight.shows(comparison.at_an_outcome):
                    yield sight.averaged(comparison)
                    break


@inequalities(rank=2)
def by_known_functions(sight: Sight) -> Iterator[Reason | None]:
    for body in sight.values:
        yield from _jensen(sight, body)


def _jensen(sight: Sight, body: Term) -> Iterator[Reason | None]:
    def at(name: str, x: Term, *needs: Term, **values: Term) -> Reason | None:
        if sight.plan.integrable(x) is None or (needs and not sight.shows(all_of(*needs))):
            return None
        return instance_of(name, **sight.functions(X=x), **values)

    match body.op, body.args:
        case "exp", (u,):
            yield at("jensen_exp", u)
        case "log", (u,) if sight.plan.integrable(body):
            yield at("jensen_log", u)
        case "weighted_log", (u, v) if meaning(u) == meaning(v) and sight.plan.integrable(body):
            yield at("jensen_x_log_x", u)
            if sight.has(u**2) and sight.plan.integrable(u):  # the tangent of log at the mean, times u
                m = sight.place.mean(u)
                above = Form(((log(m) - 1, u), (1 / m, u**2)))
                yield sight.averaged(Comparison("le", _one(body), above, sight.outcome))
            for other in sight.values:
                if other.op == "exp" and all(sight.plan.integrable(x) for x in (u, other, u * other.args[0])):
                    yield instance_of("entropy_duality", **sight.functions(X=u, Y=other.args[0]))
        case "weighted_log", (u, v) if v.op == "div" and v.args[0] == u and sight.plan.integrable(body):
            yield instance_of("log_sum_of_means", **sight.functions(X=u, Y=v.args[1]))
        case "mul", _ if (plain := unfold(body)) is not None:
            yield from _jensen(sight, plain)
        case "abs", (u,) if sight.has_a_mean(u):
            yield instance_of("abs_mean_le", **sight.functions(X=u))
        case "sqrt", (u,):
            yield at("jensen_root", u, p=Number(1) / 2)
        case "pow", (u, p) if not sight.place.is_random(p):
            if rational(p) == 2:
                yield at("square_of_mean_le", u)
            elif sight.shows(le(1, p)):
                for x in dict.fromkeys((u, *(u.args if u.op == "abs" else ()))):
                    yield at("jensen_power", x, p=p)
            else:
                yield at("jensen_root", u, lt(0, p), le(p, 1), le(0, u), p=p)
                yield at("jensen_negative_power", u, lt(p, 0), lt(0, u), p=p)


def _inner_terms(body: Term, sight: Sight) -> Iterator[Term]:
    """The terms of which the body may be a function: the other bodies, and its one random leaf."""
    random = [leaf for leaf in leaves(body) if sight.place.is_random(leaf)]
    found = (*sight.values, *(random if len(random) == 1 and is_scalar(random[0].sort) else ()))
    return iter({meaning(u): u for u in found if meaning(u) != meaning(body)}.values())


@inequalities(rank=3)
def by_curvature(sight: Sight) -> Iterator[Reason]:
    """For any formula φ(u) whose second derivative keeps one sign."""
    x = fresh("x", REAL, *sight.goal.parts)
    for body in filter(sight.has_a_mean, sight.values):
        for u in _inner_terms(body, sight):
            shape = put_for(u, x, opened(body))
            if sight.place.is_random(shape) or not sight.plan.integrable(u):
                continue
            if (bend := _bend(sight, shape, x, u)) != 0:
                yield from _lines(sight, body, shape, x, u, bend)


def _bend(sight: Sight, shape: Term, x: Term, u: Term) -> int:
    if shape.op in ("abs", "max") and not has(shape, "pow", "exp", "log"):
        return 1
    try:
        smoothness(shape, x)  # type: ignore[arg-type]
        second = substitute(derivative_of(derivative_of(shape, x), x), {x: u})  # type: ignore[arg-type]
    except Rejected:
        return 0
    return 1 if sight.shows(le(0, second)) else -1 if sight.shows(le(second, 0)) else 0


def _lines(sight: Sight, body: Term, shape: Term, x: Term, u: Term, bend: int) -> Iterator[Reason]:
    def at(point: Term, term: Term = shape) -> Term:
        return substitute(term, {x: point})

    def compared(below: Form, above: Form) -> Reason:
        low, high = (below, above) if bend > 0 else (above, below)
        return sight.averaged(Comparison("le", low, high, sight.outcome))

    if shape.op not in ("abs", "max", "exp", "log", "pow") or shape.args[0].op in ("pow", "exp", "log"):
        m = sight.place.mean(u)
        slope = at(m, derivative_of(shape, x))  # type: ignore[arg-type]
        yield compared(_one(u, slope, at(m) - slope * m), _one(body))
    a, b = sight.place.ends(u)
    if a is not None and b is not None and shape == x**2:
        yield compared(_one(body), _one(u, a + b, -(a * b)))
    elif a is not None and b is not None:
        width = ONE if (a, b) == (ZERO, ONE) else b - a
        yield compared(_one(body, width), _one(u, at(b) - at(a), b * at(a) - a * at(b)))


@inequalities(rank=2)
def weighted_chords(sight: Sight) -> Iterator[Reason]:
    """(X − a)(b − X) W ≥ 0, where X lies between a and b and the weight W is not negative."""
    for weight, first in permutations(sight.values, 2):
        factors = first.args if first.op == "mul" and len(first.args) == 2 and weight in first.args else ()
        for x in (x for x in factors if x != weight and sight.has(x**2 * weight)):
            a, b = sight.place.ends(x)
            if a is not None and b is not None and sight.is_nonnegative(weight):
                chord = Form(((a + b, first), (-(a * b), weight)))
                yield sight.averaged(Comparison("le", _one(x**2 * weight), chord, sight.outcome))
                yield from bounds_of(sight.place.mean(weight), sight.place.goal)


@inequalities(rank=3)
def of_kinks(sight: Sight) -> Iterator[Reason]:
    """For |u|, a maximum and a minimum: the triangle inequality, and the second moment."""
    for body in sight.values:
        if body.op not in ("abs", "max", "min") or len(body.args) > 2 or not sight.plan.integrable(body):
            continue
        yield instance_of("square_of_mean_le", **sight.functions(X=body))
        if body.op == "abs" and body.args[0].op == "add":
            sizes = (abs_(part.args[0] if part.op == "neg" else part) for part in body.args[0].args)
            yield sight.averaged(Comparison("le", _one(body), Form(tuple((ONE, u) for u in sizes)), sight.outcome))
        elif body.op != "abs" and all(map(sight.plan.integrable, body.args)):
            u, v = body.args
            gap, w = abs_(u if v == ZERO else u - v), sight.outcome
            middle = Form(((ONE, u + v), (ONE if body.op == "max" else -ONE, gap)))
            yield sight.averaged(Comparison("eq", _one(body, Number(2)), middle, w))
            yield instance_of("square_of_mean_le", **sight.functions(X=gap))
            yield sight.averaged(Comparison("le", _one(body**2), _one(u**2 + v**2), w))
