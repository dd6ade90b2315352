"""What the kernel grants about real functions, against values that mpmath computes by itself."""

import operator
from contextlib import suppress
from fractions import Fraction
from math import prod

import mpmath as mp
import pytest
from flint import ctx
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from verify.backends.balls import ball_between, holds_over
from verify.kernel.derivatives import derivative_of, smoothness
from verify.kernel.facts import lemmas_for
from verify.kernel.limits import limit_of
from verify.kernel.rejection import Rejected
from verify.kernel.ring import simplified
from verify.kernel.signs import region_of
from verify.language.terms import Number, Symbol, apply
from verify.notation import read_expression
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, ZERO
from verify.operators.elementary import PI, cos, log
from verify.operators.logic import eq, le, lt, or_

x, y = Symbol("x"), Symbol("y")
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=100, phases=[Phase.generate])
FUNCTIONS = {
    "add": lambda *terms: sum(terms), "mul": lambda *factors: prod(factors), "neg": operator.neg, "abs": abs,
    "div": operator.truediv, "pow": operator.pow, "max": max, "min": min, "floor": mp.floor, "pi": lambda: +mp.pi,
    "exp": mp.exp, "log": mp.log, "sin": mp.sin, "cos": mp.cos, "arctan": mp.atan, "arcsin": mp.asin, "erfc": mp.erfc,
    "gamma": mp.gamma, "digamma": mp.digamma,
}  # fmt: skip
TOLERANCE = mp.mpf(10) ** -40


@pytest.fixture(autouse=True, scope="module")
def precision():
    with mp.workdps(80), ctx.workprec(100):
        yield


def number(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def value(term, point):
    """None where the term is undefined, or too large to compute with."""
    term = expand(term, frozenset({"mul"}))
    if not term.args and term.op != "pi":
        return mp.mpf(point[term]) if term.free else number(term.value)
    args = [value(arg, point) for arg in term.args]
    if term.op == "weighted_log":
        return args[0] if args[0] == 0 else value(apply("mul", term.args[0], log(term.args[1])), point)
    with suppress(ZeroDivisionError, ValueError, TypeError):
        result = FUNCTIONS[term.op](*args)
        if isinstance(result, mp.mpf) and None not in args and abs(result) < 1e9:
            return result
    return None


def truth(statement, point):
    statement = expand(statement)
    parts = (truth(part, point) for part in statement.args)
    if statement.op in ("and", "or", "true"):
        return any(parts) if statement.op == "or" else all(parts)
    if statement.op == "implies":
        return not next(parts) or next(parts)
    left, right = (value(side, point) for side in statement.args)
    assert left is not None and right is not None, f"{statement} is undefined"
    tied = abs(left - right) <= TOLERANCE * max(abs(left), abs(right), TOLERANCE**0.5)
    return {"eq": tied, "ne": not tied, "le": tied or left < right, "lt": not tied and left < right}[statement.op]


def larger(terms):
    unary = st.sampled_from(["neg", "abs", "exp", "log", "sqrt", "sin", "cos", "arctan", "arcsin", "erfc", "gamma"])
    powers = st.sampled_from([2, 3, -1, Fraction(1, 3), Fraction(-3, 2)])
    binary = st.sampled_from(["add", "add", "mul", "mul", "div", "max", "weighted_log"])
    return st.one_of(
        st.builds(apply, unary, terms), st.builds(pow, terms, powers), st.builds(apply, binary, terms, terms)
    )


TERMS = larger(st.recursive(st.sampled_from([x, y, x, x - y, Number(1), Number(2)]), larger, max_leaves=4)).map(expand)
# Dyadic, so that mpmath holds them exactly.
COORDINATES = st.sampled_from([0, 1, -1, 0.25, -0.75, 0.625, 2.5, 3, -2.25])
POINTS = st.fixed_dictionaries({x: COORDINATES, y: COORDINATES})


def around(point):
    """A region that has the point on its boundary or inside."""
    sides = ((le(0, s) if v >= 0 else lt(s, 0), le(s, 3)) for s, v in point.items())
    return region_of(tuple(fact for pair in sides for fact in pair))


@SEEDED
@given(TERMS, POINTS)
def test_a_normal_form_is_defined_and_equal_wherever_its_term_is_defined(term, point):
    assume((expected := value(term, point)) is not None)
    with suppress(Rejected):
        found = value(simplified(term, around(point)), point)
        assert found is not None and abs(found - expected) < 1e-20


@SEEDED
@given(TERMS, POINTS)
def test_ranges_balls_and_z3_admit_the_true_value(term, point):
    assume((expected := value(term, point)) is not None)
    (low, _), (high, _) = around(point).range(term)
    assert float(low) - 1e-6 <= expected <= float(high) + 1e-6
    box = {s: [ball_between(Fraction(v) - Fraction(1, 64), Fraction(v))] for s, v in point.items()}
    below, above = (Fraction(float(expected) + slack) for slack in (-1e-6, 1e-6))
    assert holds_over(or_(lt(term, below), lt(above, term)), box) == [False]
    here = region_of(tuple(eq(s, Fraction(v)) for s, v in point.items()))
    assert not here.shows(lt(term, Fraction(float(expected)) - Fraction(1, 1000)))


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "arctan", "arcsin", "erfc", "gamma", "digamma", "floor"])
@settings(SEEDED, max_examples=12)
@given(st.fixed_dictionaries({x: COORDINATES | st.floats(0.01, 3), y: COORDINATES}))
def test_what_z3_is_told_of_a_function_is_true(name, point):
    atoms = [apply(name, x), apply(name, 2 * x), apply(name, y), apply("exp", y), log(apply("gamma", x * x + 1))]
    facts = lemmas_for([*atoms, (x * x) ** (y * y), cos(PI / 7)])
    assert len(facts) > len(atoms)
    assert all(truth(fact, point) for fact in facts)


@settings(SEEDED, max_examples=60)
@given(TERMS, POINTS)
def test_a_derivative_is_the_slope_wherever_the_term_is_smooth(term, point):
    assume(value(term, point) is not None and all(truth(need, point) for need in smoothness(term, x)))
    step = mp.mpf(10) ** -25
    before, after = (value(term, point | {x: point[x] + side * step}) for side in (-1, 1))
    assume((slope := value(derivative_of(term, x), point)) is not None)
    assert abs((after - before) / (2 * step) - slope) < 1e-15


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (r"(\sin x - x)/x^3", ZERO),
        ("x^x", ZERO),
        (r"(\Gamma(1+x) - 1)/x", ZERO),
        (r"1/x - 1/\log(1+x)", ZERO),
        (r"x ((1+1/x)^x - e)", INFINITY),
        (r"x^3 (1/x - e^{x^2} \sqrt{\pi} \operatorname{erfc}(x))", INFINITY),
        (r"x (\log\Gamma(x) - (x - 1/2)\log x + x - \log(2\pi)/2)", INFINITY),
        (r"x^2 (\log x - \operatorname{digamma}(x)) - x/2", INFINITY),
        (r"x (\pi/2 - \arctan x) + \sin(x)/x", INFINITY),
    ],
)
def test_a_limit_is_approached(text, point):
    term = expand(read_expression(text, []).statement)
    limit = value(expand(limit_of(term, x, point, 1 if point == ZERO else -1, region_of(()))), {})

    def unbounded(part):
        if part.op == "weighted_log":
            return unbounded(part.args[0]) * mp.log(unbounded(part.args[1]))
        near = {x: 1e-9 if point == ZERO else 1e9}
        return FUNCTIONS[part.op](*map(unbounded, part.args)) if part.args else value(part, near)

    assert abs(unbounded(term) - limit) < 1e-6
