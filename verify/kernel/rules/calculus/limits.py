"""Derivatives and limits."""

from verify.kernel import limits
from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.calculus.evaluation import identity
from verify.kernel.rules.calculus.facts import Facts
from verify.kernel.rules.calculus.formulas import GAP_SIGNS, formula, is_finite, neat
from verify.kernel.rules.calculus.paths import inside_range
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import OPERATORS, Number, Symbol, Term, apply, fresh, rebuild, substitute
from verify.operators import conditions, expand, necessary_conditions
from verify.operators.arithmetic import INFINITY, abs_, rational, whole, with_real_roots
from verify.operators.elementary import PI, cos
from verify.operators.logic import all_of, eq, lt, ne, negation, or_

LIMITS = limits.EXPANSIONS
LEIBNIZ = Axiom(
    "variable ends",
    "If f is continuous, the derivative of the integral of f from a(x) to b(x) is f(b(x)) b'(x) - f(a(x)) a'(x).",
)
ENDLESS = (INFINITY, -INFINITY)


def limit_value(body: Term, x: Term, point: Term, side: int, facts: Facts) -> Term:
    """The limit from one side, finite or not."""
    require(point in ENDLESS or is_finite(point), "the point is not a number")
    assert isinstance(x, Symbol)
    facts.need(*conditions(point), *(c for c in conditions(body) if x not in c.free))
    within_domain = expand(apply("limit", x, point, side, body)).args[3]
    return limits.limit_of(_near(within_domain, x, point, side, facts), x, point, side, facts.region)


def _near(term: Term, x: Symbol, point: Term, side: int, facts: Facts) -> Term:
    """The term with its cases settled as they are near the point."""
    if term.op == "cases":
        for value, test in zip(term.args[::2], term.args[1::2], strict=True):
            if eventually(test, x, point, side, facts):
                facts.need(*(c for c in conditions(value) if x not in c.free))
                return _near(value, x, point, side, facts)
        raise Rejected("no case applies near the point")
    if x not in term.free:
        return term
    require(not term.args or not OPERATORS[term.op].scope, "this is not in closed form")
    term = rebuild(term, (_near(arg, x, point, side, facts) for arg in term.args))
    if term.op == "pow" and rational(term.args[1]) is None and _alternates(term, x, point, side, facts):
        base, exponent = term.args
        return cos(PI * exponent) * (-base) ** exponent
    return term


def _alternates(power: Term, x: Symbol, point: Term, side: int, facts: Facts) -> bool:
    """Whether the base is negative and the exponent whole, so that (-1)ⁿ = cos(nπ) applies."""
    base, exponent = power.args
    if x not in exponent.free:
        return eventually(lt(base, 0), x, point, side, facts) and facts.decide(whole(exponent))
    # Towards infinity the limit is taken along the values of x at which the power is defined: the whole ones.
    at_whole_values = substitute(exponent, {x: Symbol(x.name, INTEGER)})
    return point in ENDLESS and at_whole_values.sort == INTEGER and x not in base.free and facts.decide(lt(base, 0))


def eventually(test: Term, x: Symbol, point: Term, side: int, facts: Facts) -> bool:
    """The truth value that a test has at every point near enough."""
    if x not in test.free:
        facts.need(*conditions(test))
        return facts.decide(test)
    if test.op == "eq" and not conditions(test) and facts.holds(test):
        return True
    if test.op == "implies":
        return eventually(or_(negation(test.args[0]), test.args[1]), x, point, side, facts)
    if test.op in ("and", "or"):
        return (all if test.op == "and" else any)(eventually(part, x, point, side, facts) for part in test.args)
    require(test.op in GAP_SIGNS, "this test is not a relation between numbers")
    gap = test.args[0] - test.args[1]
    sign = rational(limit_value(abs_(gap) / gap, x, point, side, facts))
    require(sign in (1, -1), "the test does not settle")
    return sign in GAP_SIGNS[test.op]


@identity()
def differentiate(term: Term, facts: Facts) -> tuple[Term, Prose]:
    require(term.op == "derivative", "this is not a derivative")
    value = neat(formula(term, facts), facts)
    return value, Prose("Differentiating, {0}.", eq(term, value))


@identity(LIMITS)
def difference_quotient(term: Term, facts: Facts) -> tuple[Term, Prose]:
    """The definition, for a point where two formulas meet."""
    require(term.op == "derivative" and term.sort == REAL, "this is not the derivative of a number")
    x, body, point = term.args
    h = fresh("h", REAL, term, body, *facts.hypotheses)
    quotient = (substitute(body, {x: point + h}) - substitute(body, {x: point})) / h
    above, below = (limit_value(quotient, h, Number(0), side, facts) for side in (1, -1))
    require(is_finite(above) and is_finite(below), "the slope is infinite")
    facts.need(*conditions(substitute(body, {x: point})), eq(above, below))
    return above, Prose("The difference quotient has the same limit from both sides, so {0}.", eq(term, above))


@identity(LEIBNIZ)
def variable_ends(term: Term, facts: Facts) -> tuple[Term, Prose]:
    require(term.op == "derivative" and term.args[1].op == "integral", "this is not the derivative of an integral")
    x, integral, point = term.args
    t, low, high, body = integral.args
    assert isinstance(x, Symbol) and isinstance(t, Symbol)
    require(point == x and x.sort == REAL and x not in body.free, "the integrand moves")
    require(t.name not in {s.name for part in (low, high, *facts.hypotheses) for s in part.free}, "t is a parameter")
    require(is_finite(low) and is_finite(high), "an end is infinite")
    formula(body, facts.assuming(*inside_range(integral)), t)
    slope = 0
    for sign, end in ((1, high), (-1, low)):
        # Smooth at each end too, so the integral exists and the ends are free to move.
        formula(apply("derivative", t, body, end), facts)
        slope += sign * formula(substitute(body, {t: end}), facts) * formula(end, facts, x).diff(facts.raw(x))
    value = neat(slope, facts)
    return value, Prose("By the fundamental theorem of calculus, {0}.", eq(term, value))


@identity(LIMITS)
def take_limit(term: Term, facts: Facts, sides: tuple[int, ...]) -> tuple[Term, Prose]:
    """A limit with no side of its own is taken from each of `sides`; on the other the body must be undefined."""
    require(term.op == "limit", "this is not a limit")
    x, point, side, body = term.args
    require(x.sort != INTEGER or point in ENDLESS, "an integer tends to infinity or to nothing")
    allowed = {1, -1} if side == Number(0) and point not in ENDLESS else {-1 if side == Number(-1) else 1}
    require(bool(sides) and set(sides) <= allowed and len(set(sides)) == len(sides), "these are not its sides")
    if len(allowed) == 2:  # a side is not passed over because of a convention on x^(1/3)
        body = with_real_roots(body)
    domain = all_of(*necessary_conditions(body))
    for other in allowed - set(sides):
        assert isinstance(x, Symbol)
        require(not eventually(domain, x, point, other, facts), "the body is defined on that side")
    values = [limit_value(body, x, point, each, facts) for each in sides]
    if values[0] != values[-1]:
        if not all(map(is_finite, values)) or facts.holds(ne(*values)):
            raise Rejected("the one-sided limits differ")
        facts.need(eq(*values))
    value = neat(formula(values[0], facts), facts) if is_finite(values[0]) else values[0]
    return value, Prose("Expanding near the point, {0}.", eq(term, value))
