"""Suprema and infima: a bound that holds throughout, and is attained or approached."""

from contextlib import suppress
from functools import partial

from verify import provers
from verify.backends.symbolic import from_sympy
from verify.kernel import logic, order
from verify.kernel.calculus.equations import ENDLESS, at
from verify.kernel.calculus.limits import Approach
from verify.kernel.infinities import absorb_infinities
from verify.kernel.rejection import Rejected, require
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, fresh, substitute
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import INFINITY, ZERO, between, signed_infinity
from verify.operators.logic import TRUE, all_of, cases, conjuncts, eq, ge, gt, implies, le, lt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, neat, need_equal
from verify.provers.calculus.identities.framework import (
    ASSUMED,
    Rewriting,
    Sides,
    Value,
    identity,
    in_order,
    put_left,
)
from verify.provers.calculus.identities.limits import limit_value, plain, with_constants
from verify.provers.reals.mean_value import from_anchor
from verify.provers.schemas import applying
from verify.provers.sketches import AUTO, Sketch, later
from verify.provers.tactics import transitivity
from verify.runtime.budget import Budget, OutOfBudget


def _parts(term: Term) -> tuple[Term, Term, Term, int]:
    """The variable, its domain, the body, and 1 for a supremum or -1 for an infimum."""
    require(term.op in ("sup", "inf"), "this is not an extremum")
    variable, within, body = term.args
    require(all(is_scalar(x.sort) for x in variable.free), "the variable is not a number")
    needs = {*conditions(within), *conditions(body)}
    require(needs <= {*necessary_conditions(within), *necessary_conditions(body)}, "an undefined part may not count")
    return variable, all_of(*conditions(within), within, *conditions(body)), body, 1 if term.op == "sup" else -1


def place_of(variable: Term, point: tuple[Term, ...]) -> dict[Term, Term]:
    """A finite value of the right sort for each bound symbol."""
    symbols = variable.args or (variable,)
    require(len(point) == len(symbols), "this is not one value for each variable")
    for x, value in zip(symbols, point, strict=True):
        require(x.sort == value.sort or (x.sort == REAL and is_scalar(value.sort)), "a value is of the wrong sort")
        require(is_closed(value) and not value.free & variable.free, "a value is not a constant")
    return dict(zip(symbols, point, strict=True))


def _no_better(value: Term, best: Term, sense: int) -> Term:
    return le(value, best) if sense > 0 else ge(value, best)


def _plain_value(value: Term, facts: Facts) -> Term:
    """A value with 0 log 0 in it, or an open case, is left as it is."""
    trial = Facts(facts.hypotheses)
    try:
        plain = neat(formula(value, trial), trial)
    except Rejected:
        return value
    return value if trial.goals else plain


@identity
def attained(term: Term, facts: Facts, *point: Term) -> Rewriting:
    variable, domain, body, sense = _parts(term)
    place = place_of(variable, point)
    facts.need(*(c for v in point for c in conditions(v)), *conjuncts(substitute(domain, place)))
    value = _plain_value(substitute(body, place), facts)
    facts.assuming(domain).show(bound := _no_better(body, value, sense))
    where = all_of(*(eq(x, v) for x, v in place.items()))
    reason = Prose("No point does better than {0}, so {1}.", where, eq(term, value))
    return Rewriting(value, reason, lambda rest, sides: put_left(_best_at(term, point, value, sides[bound]), rest))


def _best_at(term: Term, point: tuple[Term, ...], value: Term, bound: Sketch) -> Value:
    """The value of an extremum, from the proof that its body is nowhere better."""

    def reached(goal: Claim, _: Budget) -> Sketch:
        low, high = order.at_point(goal, term, point).goals[1].hypotheses[-1].args
        there = eq(low if term.op == "sup" else high, value)
        return Sketch(logic.cut, (there,), (AUTO, Sketch(order.at_point, (term, point), (AUTO, Sketch(transitivity)))))

    halves = Sketch(order.bound_on_all, (), (bound,)), later(reached)
    return Value(value, Sketch(order.antisymmetry, (), halves if term.op == "sup" else halves[::-1]))


def _tests(statement: Term, facts: Facts) -> list[Term]:
    """Its parts, less those that follow from the facts and the earlier ones."""
    tests: list[Term] = []
    for part in conjuncts(statement):
        if not facts.assuming(*tests).holds(part):
            tests.append(part)
    return tests


def _best_near(term: Term, end: Term, side: int, value: Term, bound: Sketch, rest: Sketch) -> Sketch:
    """The value is the limit at an end. `bound` proves that the body is nowhere better."""
    x, domain, body, sense = _parts(term)
    assert isinstance(x, Symbol)

    def in_the_limit(goal: Claim, _: Budget) -> Sketch:
        """Where the body does not count, it is given the worst value. So it is nowhere better than the extremum."""
        y = fresh(x.name, REAL, *goal.symbols)
        total, worst = at(body, x, y), signed_infinity(-sense)
        no_better = Sketch(absorb_infinities, (), (Sketch(order.at_point, (term, (y,)), (AUTO, ASSUMED)),))
        for test in reversed(_tests(at(domain, x, y), Facts(goal.hypotheses))):
            total = cases(total, test, worst, TRUE)
            no_better = Sketch(logic.by_cases, (test,), (no_better, Sketch(absorb_infinities, (), (ASSUMED,))))
        way, point = ("above", "c") if side > 0 else ("below", "d")
        bounding, limit = ("at_most", "b") if sense > 0 else ("at_least", "a")
        proof = applying(f"limit_from_{way}_{bounding}", no_better, x=y, g=total, **{point: end, limit: value})
        return Sketch(logic.by_definition, (_no_better(value, term, sense),), (proof,))

    bounded = Sketch(order.bound_on_all, (), (AUTO if value == signed_infinity(sense) else bound,))
    halves = bounded, later(in_the_limit)
    return put_left(Value(value, Sketch(order.antisymmetry, (), halves[::sense])), rest)


@identity
def approached(term: Term, facts: Facts, end: Term, side: int) -> Rewriting:
    """The bound is the limit at a point that the domain reaches from one side."""
    x, domain, body, sense = _parts(term)
    require(x.sort == REAL and x not in end.free and side in (1, -1), "this is not a side of a point")
    approach = Approach(x, end, side, with_constants(facts, x, end, domain, body).hypotheses)
    require(approach.eventually(expand(domain)), "the domain does not reach the point")
    value = approach.limit(body)
    bound = _no_better(body, value, sense)
    if value != signed_infinity(sense):
        require(is_closed(value), "the limit is on the wrong side")
        facts.assuming(domain).show(bound)
    reason = Prose("The best value is approached as {0} tends to {1}: {2}.", x, end, eq(term, value))
    return Rewriting(
        value, reason, lambda rest, sides: _best_near(term, end, side, value, sides.get(bound, AUTO), rest)
    )


@identity
def one_variable_at_a_time(term: Term, _facts: Facts, inner: Symbol) -> Rewriting:
    _parts(term)
    variables, within, body = term.args
    require(inner in variables.args and len(variables.args) > 1, "this is not one of several variables")
    others = tuple(x for x in variables.args if x != inner)
    outside = all_of(*(part for part in conjuncts(within) if inner not in part.free))
    first = apply(term.op, inner, all_of(*(part for part in conjuncts(within) if inner in part.free)), body)
    new = apply(term.op, apply("tuple", *others) if len(others) > 1 else others[0], outside, first)

    def at_point(extremum: Term, point: tuple[Term, ...], rest: Sketch) -> Sketch:
        return Sketch(order.at_point, (extremum, point), (AUTO, rest))

    def on_all(rest: Sketch) -> Sketch:
        return Sketch(order.bound_on_all, (), (rest,))

    joint = on_all(at_point(first, (inner,), at_point(new, others, Sketch(transitivity))))
    iterated = at_point(term, variables.args, ASSUMED)
    halves = joint, on_all(on_all(iterated))
    same = Value(new, Sketch(order.antisymmetry, (), halves if term.op == "sup" else halves[::-1]))
    return Rewriting(new, Prose("Optimise over {0} first.", inner), lambda rest, _: put_left(same, rest))


@identity
def by_slopes(term: Term, facts: Facts, low: Term, peak: Term, high: Term, curved: bool) -> Rewriting:
    """The domain is the interval from `low` to `high`, but for points that do no better; the body is best at `peak`.

    That follows from the sign of the derivative on either side, or, if `curved`, from that of the second derivative.
    """
    x, domain, body, sense = _parts(term)
    require(isinstance(x, Symbol) and x.sort == REAL, "the variable is not a real number")
    assert isinstance(x, Symbol)
    require(low != INFINITY and high != -INFINITY, "the interval is reversed")
    for end in (low, peak, high):
        require(x not in end.free and (end in ENDLESS or is_closed(end)), "the interval is not constant")
        facts.need(*conditions(end))
    facts.need(*in_order(low, high, strict=True))
    within = facts.assuming(*between(low, x, high, strict=True))
    within.need(*conjuncts(domain))
    function = formula(body, within, x)
    slope = function.diff(within.raw(x))
    shown = neat(slope, within)
    if peak in (low, high):
        within.need(_no_better(ZERO, shown, sense if peak == high else -sense))
        value = limit_value(from_sympy(function), x, peak, -1 if peak == high else 1, facts)
        value = plain(value, facts)
        reason = Prose(
            "The derivative {0} keeps one sign, so the best value is the limit as {1} tends to {2}: {3}.",
            shown, x, peak, eq(term, value),
        )  # fmt: skip
    else:
        require(is_closed(peak), "the peak is not in the interval")
        facts.need(*between(low, peak, high, strict=True))
        value = neat(function.subs(within.raw(x), formula(peak, facts)), facts)
        _need_peak(slope, x, peak, sense, curved, within)
        shape = "the function is concave" if sense > 0 else "the function is convex"
        reason = Prose(
            f"The derivative {{0}} vanishes at {{1}}, and {shape if curved else 'changes sign only there'}: {{2}}.",
            shown, eq(x, peak), eq(term, value),
        )  # fmt: skip
    if value != signed_infinity(sense):
        _need_nothing_better_outside(term, low, high, value, facts)
    bound = later(partial(_bounded_by_slopes, x, low, peak, high))

    def proof(rest: Sketch, _: Sides) -> Sketch:
        if peak in (low, high):
            return _best_near(term, peak, -1 if peak == high else 1, value, bound, rest)
        return put_left(_best_at(term, (peak,), value, bound), rest)

    return Rewriting(value, reason, proof)


def _bounded_by_slopes(x: Symbol, low: Term, peak: Term, high: Term, goal: Claim, budget: Budget) -> Sketch | None:
    """The gap to the best value rises from the peak to either end. What lies beyond is left to the provers."""
    facts, is_end = Facts(goal.hypotheses), peak in (low, high)
    again = later(partial(_bounded_by_slopes, x, low, peak, high))
    for inside in between(low, x, high, strict=True):
        if not facts.holds(inside):
            return Sketch(logic.by_cases, (inside,), (again, AUTO))
    if not is_end and not facts.holds(le(peak, x)) and not facts.holds(le(x, peak)):
        return Sketch(logic.by_cases, (le(peak, x),), (again, again))
    side = 1 if peak == low or (not is_end and facts.holds(le(peak, x))) else -1
    stops = tuple(stop for stop in [high if side > 0 else low] if stop not in ENDLESS)
    with suppress(OutOfBudget):
        then = partial(provers.prove, budget=budget.share(0.4))
        return provers.by(from_anchor, goal, x, (peak, is_end), side, stops, False, then=then) or AUTO
    return AUTO


def _need_peak(slope: Expr, x: Symbol, peak: Term, sense: int, curved: bool, within: Facts) -> None:
    symbol = within.raw(x)
    if curved:
        need_equal(slope.subs(symbol, within.raw(peak)), within.raw(ZERO), within)
        within.need(_no_better(neat(slope.diff(symbol), within), ZERO, sense))
    else:
        within.assuming(lt(x, peak)).need(_no_better(ZERO, neat(slope, within), sense))
        within.assuming(gt(x, peak)).need(_no_better(neat(slope, within), ZERO, sense))


def _need_nothing_better_outside(term: Term, low: Term, high: Term, value: Term, facts: Facts) -> None:
    x, domain, body, sense = _parts(term)
    for end, beyond, inward in ((low, lt, gt), (high, gt, lt)):
        if end in ENDLESS or facts.assuming(domain).holds(inward(x, end)):
            continue
        if not facts.assuming(domain).holds(apply("not", beyond(x, end))):
            facts.assuming(domain, beyond(x, end)).need(_no_better(body, value, sense))
        at_end = substitute(domain, {x: end})
        better = _no_better(substitute(body, {x: end}), value, sense)
        # Where the domain's own statement is undefined at the end, the end is not in it.
        last = better if facts.holds(at_end) else implies(at_end, better)
        if not facts.holds(last):
            facts.show(last)
