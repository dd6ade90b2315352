"""Suprema and infima: a bound that holds throughout, and is attained or approached."""

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.calculus.evaluation import identity
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import formula, is_finite, neat, need_equal
from verify.kernel.rules.calculus.limits import ENDLESS, LIMITS, eventually, limit_value
from verify.kernel.rules.common import signed_infinity
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.sorts import REAL, is_scalar
from verify.language.terms import Symbol, Term, apply, substitute
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import INFINITY, ZERO, between
from verify.operators.logic import all_of, conjuncts, eq, ge, gt, implies, le, lt

SLOPES = Axiom(
    "slopes and extrema",
    "A function whose derivative keeps one sign on an interval is monotone there, and so is a derivative.",
)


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
        require(is_finite(value) and not value.free & variable.free, "a value is not a constant")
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


@identity()
def attained(term: Term, facts: Facts, *point: Term) -> tuple[Term, Prose]:
    variable, domain, body, sense = _parts(term)
    place = place_of(variable, point)
    facts.need(*(c for v in point for c in conditions(v)), *conjuncts(substitute(domain, place)))
    value = _plain_value(substitute(body, place), facts)
    facts.assuming(domain).show(_no_better(body, value, sense))
    where = all_of(*(eq(x, v) for x, v in place.items()))
    return value, Prose("No point does better than {0}, so {1}.", where, eq(term, value))


@identity(LIMITS)
def approached(term: Term, facts: Facts, end: Term, side: int) -> tuple[Term, Prose]:
    """The bound is the limit at a point that the domain reaches from one side."""
    x, domain, body, sense = _parts(term)
    require(x.sort == REAL and x not in end.free and side in (1, -1), "this is not a side of a point")
    assert isinstance(x, Symbol)
    require(eventually(expand(domain), x, end, side, facts), "the domain does not reach the point")
    value = limit_value(body, x, end, side, facts)
    if value != signed_infinity(sense):
        require(is_finite(value), "the limit is on the wrong side")
        facts.assuming(domain).show(_no_better(body, value, sense))
    return value, Prose("The best value is approached as {0} tends to {1}: {2}.", x, end, eq(term, value))


@identity()
def one_variable_at_a_time(term: Term, _facts: Facts, inner: Symbol) -> tuple[Term, Prose]:
    _parts(term)
    variable, within, body = term.args
    require(inner in variable.args and len(variable.args) > 1, "this is not one of several variables")
    others = [x for x in variable.args if x != inner]
    outside = [part for part in conjuncts(within) if inner not in part.free]
    inside = all_of(*(part for part in conjuncts(within) if inner in part.free))
    outer = apply("tuple", *others) if len(others) > 1 else others[0]
    new = apply(term.op, outer, all_of(*outside), apply(term.op, inner, inside, body))
    return new, Prose("Optimise over {0} first.", inner)


@identity(SLOPES, LIMITS)
def by_slopes(term: Term, facts: Facts, low: Term, peak: Term, high: Term, curved: bool) -> tuple[Term, Prose]:
    """The domain is the interval from `low` to `high`, but for points that do no better; the body is best at `peak`.

    That follows from the sign of the derivative on either side, or, if `curved`, from that of the second derivative.
    """
    x, domain, body, sense = _parts(term)
    require(isinstance(x, Symbol) and x.sort == REAL, "the variable is not a real number")
    assert isinstance(x, Symbol)
    require(low != INFINITY and high != -INFINITY, "the interval is reversed")
    for end in (low, peak, high):
        require(x not in end.free and (end in ENDLESS or is_finite(end)), "the interval is not constant")
        facts.need(*conditions(end))
    facts.need(*[lt(low, high)] * (low not in ENDLESS and high not in ENDLESS))
    within = facts.assuming(*between(low, x, high, strict=True))
    within.need(*conjuncts(domain))
    function = formula(body, within, x)
    slope = function.diff(within.raw(x))
    shown = neat(slope, within)
    if peak in (low, high):
        within.need(_no_better(ZERO, shown, sense if peak == high else -sense))
        value = limit_value(from_sympy(function), x, peak, -1 if peak == high else 1, facts)
        value = value if value in ENDLESS else neat(formula(value, facts), facts)
        reason = Prose(
            "The derivative {0} keeps one sign, so the best value is the limit as {1} tends to {2}: {3}.",
            shown, x, peak, eq(term, value),
        )  # fmt: skip
    else:
        require(is_finite(peak), "the peak is not in the interval")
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
    return value, reason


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
