"""Sums and products: written out, telescoped, or read off the library's standard series."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial as curried

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus import integrals as rules
from verify.kernel.calculus.equations import at
from verify.kernel.derivatives import derivative_of
from verify.kernel.rejection import require
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Number, Term, apply, fresh
from verify.library.series import HIGHEST_ZETA
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, ONE, ZERO, between, product_of
from verify.operators.logic import eq, ge, gt, le, lt, ne
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, is_closed, neat, need_equal
from verify.provers.calculus.identities.framework import (
    Rewriting,
    Sides,
    Value,
    applied,
    as_combination,
    by_linearity,
    by_theorem,
    identity,
    in_order,
    put_everywhere,
    put_left,
    standard,
    total,
    via,
)
from verify.provers.calculus.identities.integrals import body_formula, range_of, telescoped
from verify.provers.calculus.identities.limits import limit_value, plain
from verify.provers.calculus.identities.standard_integrals import Part
from verify.provers.schemas import SAME_SIDES, applying, plainly
from verify.provers.sketches import Sketch, later
from verify.runtime.budget import Budget

LONGEST_WRITTEN_OUT, _LONGEST_SHOWN = 200, 12
_LARGEST_FACTORIAL = 1000


@identity
def write_out(term: Term, facts: Facts) -> Rewriting:
    _, low, high, _ = range_of(term, facts, "sum", "product")
    count = sympy.expand(facts.raw(high - low + 1))
    require(count.is_Integer and bool(count <= LONGEST_WRITTEN_OUT), "the number of terms is not small")
    new = applied(rules.each_term, term, facts, int(count))
    reason = Prose("Writing out the terms, {0}.", eq(term, new)) if count <= _LONGEST_SHOWN else None
    return Rewriting(new, reason, via(rules.each_term, int(count)))


@identity
def shift_index(term: Term, facts: Facts, shift: Term) -> Rewriting:
    _, low, high, _ = range_of(term, facts, "sum", "product")
    start, stop = (from_sympy(sympy.expand(facts.raw(end - shift))) for end in (low, high))
    new, proof = by_theorem(f"shifted_{term.op}", term, facts, s=shift, c=start, d=stop)
    return Rewriting(new, Prose("Shifting the index, {0}.", eq(term, new)), proof)


@identity
def telescope(term: Term, facts: Facts, partial: Term) -> Rewriting:
    """`partial` at k is the sum or product of the terms up to k, but for a constant."""
    k, low, high, within = range_of(term, facts, "sum", "product")
    require(is_closed(low), "the range has no first term")
    facts.need(*in_order(low - 1, high))
    before, first = at(partial, k, k - 1), at(partial, k, low - 1)
    # One formula, so that the value at k is the same in both terms that use it.
    formula(partial, facts.assuming(*between(low - 1, k, high)))
    body, now, earlier = body_formula(term, within), formula(partial, within), formula(before, within)
    need_equal(now, earlier + body if term.op == "sum" else earlier * body, within)
    last = limit_value(partial, k, high, -1, facts) if high == INFINITY else at(partial, k, high)
    new = last - first if term.op == "sum" else last / first
    facts.need(*conditions(new))
    value = plain(new, facts)
    step = partial - before if term.op == "sum" else partial / before
    reason = Prose("Each term is {0}, so {1}.", step, eq(term, value))
    return Rewriting(value, reason, lambda rest, _: telescoped(term, partial, rest))


@dataclass(frozen=True)
class PowerSeries:
    """The sum over k ≥ 0 of coefficient(k, r) (±1)ᵏ y^(step k + offset) is function(y, r)."""

    name: str
    axiom: str
    coefficient: Callable[[Expr, Expr], Expr]
    function: Callable[[Expr, Expr], Expr]
    step: int = 1
    offset: int = 0
    sign: int = 1
    radius_one: bool = False


def _even(k: Expr, _: Expr) -> Expr:
    return 1 / sympy.gamma(2 * k + 1)


def _odd(k: Expr, _: Expr) -> Expr:
    return 1 / sympy.gamma(2 * k + 2)


def _rising(k: Expr, r: Expr) -> Expr:
    return sympy.gamma(k + r) / (sympy.gamma(r) * sympy.gamma(k + 1))


POWER_SERIES = (
    PowerSeries("geometric", "geometric_series", lambda *_: sympy.S.One, lambda y, _: 1 / (1 - y), radius_one=True),
    PowerSeries("exponential", "exp_series", lambda k, _: 1 / sympy.gamma(k + 1), lambda y, _: sympy.exp(y)),
    PowerSeries(
        "logarithmic", "log_series", lambda k, _: 1 / (k + 1), lambda y, _: -sympy.log(1 - y), offset=1, radius_one=True
    ),
    PowerSeries(
        "negative binomial",
        "negative_binomial_series",
        _rising,
        lambda y, r: (1 - y) ** -r,
        radius_one=True,
    ),
    PowerSeries("hyperbolic cosine", "cosh_series", _even, lambda y, _: sympy.cosh(y), 2),
    PowerSeries("hyperbolic sine", "sinh_series", _odd, lambda y, _: sympy.sinh(y), 2, 1),
    PowerSeries("cosine", "cos_series", _even, lambda y, _: sympy.cos(y), 2, sign=-1),
    PowerSeries("sine", "sin_series", _odd, lambda y, _: sympy.sin(y), 2, 1, -1),
    PowerSeries(
        "arctangent", "arctan_series", lambda k, _: 1 / (2 * k + 1), lambda y, _: sympy.atan(y), 2, 1, -1, True
    ),
    PowerSeries(
        "inverse tanh",
        "artanh_series",
        lambda k, _: 1 / (2 * k + 1),
        lambda y, _: sympy.log((1 + y) / (1 - y)) / 2,
        2,
        1,
        1,
        True,
    ),
)
_Y = sympy.Dummy(real=True)


def powers_apart(summand: Expr, k: Expr) -> tuple[list[tuple[Expr, Expr, Expr]], Expr]:
    """The factors base^(a k + b) of a product, as (base, a, b), and the product of the others."""
    powers, rest = [], sympy.S.One
    for factor in sympy.Mul.make_args(summand):
        base, exponent = factor.as_base_exp()
        slope = exponent.diff(k)
        if exponent.has(k) and not base.has(k) and not slope.has(k):
            powers.append((base, slope, exponent.subs(k, 0)))
        else:
            rest *= factor
    return powers, rest


def _power(base: Expr, exponent: Expr, facts: Facts) -> Expr:
    """One factor of a power that is taken apart, which is right only where the factor is defined."""
    if base is not sympy.E and exponent != 0:
        if not exponent.is_integer:
            facts.need(gt(from_sympy(base), 0))
        elif not facts.holds(ge(from_sympy(exponent), 0)):
            facts.need(ne(from_sympy(base), 0))
    return base**exponent


def weight_of(rest: Expr, coefficient: Expr, k: Expr) -> Expr | None:
    """The polynomial in k by which a summand differs from a standard coefficient, if it is one."""
    ratio = (rest / coefficient).replace(sympy.gamma, lambda x: sympy.expand_func(sympy.gamma(sympy.expand(x))))
    ratio = sympy.cancel(ratio)
    return ratio if ratio.is_polynomial(k) else None


def _weighted(weight: Expr, k: Expr, function: Expr, step: int = 1, offset: int = 0) -> Expr:
    """Multiplying the k-th term by k is applying (y d/dy - offset)/step to the sum."""
    total = sympy.S.Zero
    for coefficient in reversed(sympy.Poly(weight, k).all_coeffs()):
        total += coefficient * function
        function = sympy.powsimp((_Y * function.diff(_Y) - offset * function) / step)
    return total


def _head(summand: Expr, k: Expr, low: Term, facts: Facts) -> Expr:
    """The terms that a standard sum has before the index `low`."""
    first = facts.raw(low)
    require(first.is_Integer and bool(0 <= first <= LONGEST_WRITTEN_OUT), "the sum does not start at a small index")
    return sympy.Add(*(summand.subs(k, i) for i in range(first)))


def _in_powers(weight: Expr, k: Expr, step: int = 1, offset: int = 0) -> Iterator[tuple[int, Expr]]:
    """A polynomial in k as one in the exponent step × k + offset, by degree and coefficient."""
    terms = sympy.Poly(weight.subs(k, (k - offset) / sympy.Integer(step)), k).terms()
    return ((degree, coefficient) for (degree,), coefficient in terms)


Series = Callable[..., tuple[Term, Value]]  # from y to the summand, whose last factor is a power of y, and the sum


def _differentiated(series: Series, times: int, point: Term, radius_one: bool, *around: Term) -> tuple[Term, Value]:
    """A power series with each term multiplied by its exponent, so many times."""
    if not times:
        return series(y=point)
    y = fresh("y", REAL, point, *around)
    body, value = _differentiated(series, times - 1, y, radius_one, point, *around)
    *coefficient, power = body.args if body.op == "mul" else (body,)
    radius = ONE if radius_one else INFINITY

    def side(goal: Claim) -> Sketch:
        if goal.statement.op != "eq" or goal.statement.args[0].op != "sum":
            return plainly(goal)
        return by_linearity(((ONE, body),), value.sketch)

    terms = {"g": product_of(coefficient), "h": power.args[1], "G": value.term}
    sketch = applying("termwise_derivative", SAME_SIDES, side, x=y, p=point, c=-radius, d=radius, **terms)
    summand = product_of([power.args[1], *coefficient, point ** power.args[1]])
    return summand, Value(point * at(derivative_of(value.term, y), y, point), sketch)


def _from_zero(term: Term, parts: list[Part], rest: Sketch) -> Sketch:
    """For a sum whose terms are those of some standard sums, which start at 0, but for the first few."""
    k, low, high, _ = term.args
    if low == ZERO:
        return as_combination(term, parts, rest)
    body = rules.combined(tuple((constant, summand) for constant, summand, _ in parts))
    whole, head = apply("sum", k, ZERO, high, body), apply("sum", k, ZERO, low - 1, body)
    count = int(sympy.expand(Facts(()).raw(low)))
    terms = rules.each_term(Claim(eq(head, head)), count).goals[0].statement.args[0]
    values = [
        (whole, Value(total(parts), as_combination(whole, parts, SAME_SIDES))),
        (head, Value(terms, Sketch(rules.each_term, (count,), (SAME_SIDES,)))),
    ]
    return by_linearity(((ONE, body),), applying("earlier_start", put_everywhere(values, rest), l=ZERO))


def _weighted_proof(
    term: Term, series: Series, point: Expr, radius_one: bool, weights: list[tuple[int, Expr]], *others: Term
) -> Callable[[Sketch, Sides], Sketch]:
    def build(rest: Sketch, goal: Claim, _: Budget) -> Sketch:
        around = (term.args[0], *others, *goal.symbols)
        parts = [
            (from_sympy(constant), *_differentiated(series, times, from_sympy(point), radius_one, *around))
            for times, constant in weights
        ]
        return _from_zero(term, parts, rest)

    return lambda rest, _: later(curried(build, rest))


@identity
def power_series(term: Term, facts: Facts, index: int, argument: Term, order: Term) -> Rewriting:
    symbol, low, high, within = range_of(term, facts, "sum")
    require(high == INFINITY and symbol not in argument.free | order.free, "this is not a power series")
    require(index in range(len(POWER_SERIES)), "there is no such series")
    series, k, y, r = POWER_SERIES[index], sympy.Dummy(integer=True), formula(argument, facts), formula(order, facts)
    powers, rest = powers_apart(body_formula(term, within).subs(within.raw(symbol), k), k)
    weight = weight_of(rest, series.coefficient(k, r), k)
    require(weight is not None, "the coefficients are not those of the series")
    need_equal(sympy.Mul(*(_power(base, a, facts) for base, a, _ in powers)), series.sign * y**series.step, facts)
    facts.need(gt(order, 0))
    if series.radius_one:
        # Abel's theorem reaches the end of the interval where the series alternates and its terms tend to zero.
        closed = series.offset == 1 and not weight.has(k)  # type: ignore[union-attr]
        below = le if closed and series.sign < 0 else lt
        above = le if closed and (series.sign < 0 or series.step == 1) else lt
        facts.need(above(-1, argument), below(argument, 1))
    summand = weight * series.coefficient(k, r) * series.sign**k * _Y ** (series.step * k + series.offset)
    whole = _weighted(weight, k, series.function(_Y, r), series.step, series.offset) - _head(summand, k, low, facts)
    scale = sympy.Mul(*(_power(base, b, facts) for base, _, b in powers)) / y**series.offset
    value = neat(scale * whole.subs(_Y, y), facts)
    weights = [(times, scale * c) for times, c in _in_powers(weight, k, series.step, series.offset)]
    proof = _weighted_proof(
        term, curried(standard, series.axiom, symbol, r=order - 1), y, series.radius_one, weights, order
    )
    return Rewriting(value, Prose(f"By the {series.name} series, {{0}}.", eq(term, value)), proof)


def choose(n: Expr, k: Expr) -> Expr:
    require(not n.is_Number or bool(n <= _LARGEST_FACTORIAL), "this factorial is too large")
    return sympy.gamma(n + 1) / (sympy.gamma(k + 1) * sympy.gamma(n - k + 1))


@identity
def binomial_theorem(term: Term, facts: Facts) -> Rewriting:
    """Σ C(n, k) yᵏ wⁿ⁻ᵏ = (y + w)ⁿ, with any polynomial weight."""
    symbol, low, high, within = range_of(term, facts, "sum")
    require(is_closed(high), "the sum is infinite")
    facts.need(ge(high, 0), ge(high, low - 1))
    k, n = sympy.Dummy(integer=True), facts.raw(high)
    powers, rest = powers_apart(body_formula(term, within).subs(within.raw(symbol), k), k)
    ways = choose(n, k)
    if not powers and (square := weight_of(rest, ways**2, k)) is not None and not square.has(k):
        whole = square * sympy.gamma(2 * n + 1) / sympy.gamma(n + 1) ** 2 - _head(square * ways**2, k, low, facts)
        value = neat(whole, facts)
        parts = [(from_sympy(square), *standard("sum_choose_squared", symbol, n=high))]
        reason = Prose("By Vandermonde's identity, {0}.", eq(term, value))
        return Rewriting(value, reason, lambda rest, _: _from_zero(term, parts, rest))
    weight = weight_of(rest, ways, k)
    require(weight is not None, "the coefficients are not binomial")
    y = w = scale = sympy.S.One
    for base, a, b in powers:
        if a.is_negative:  # base^(a k + b) = (base^-a)^(n - k) base^(b + a n)
            w, scale = w * _power(base, -a, facts), scale * _power(base, sympy.expand(b + a * n), facts)
        else:
            y, scale = y * _power(base, a, facts), scale * _power(base, b, facts)
    whole = _weighted(weight, k, (_Y + w) ** n) - _head(weight * ways * _Y**k * w ** (n - k), k, low, facts)
    whole = whole.subs(_Y, y).replace(sympy.gamma, lambda x: sympy.expand_func(sympy.gamma(x)))
    value = neat(scale * whole, facts)
    series = curried(standard, "binomial_theorem", symbol, n=high, w=from_sympy(w))
    proof = _weighted_proof(term, series, y, False, [(times, scale * c) for times, c in _in_powers(weight, k)])
    return Rewriting(value, Prose("By the binomial theorem, {0}.", eq(term, value)), proof)


@identity
def zeta_value(term: Term, facts: Facts, scale: Term, order: int, alternating: bool) -> Rewriting:
    """Σ (±1)ᵏ/(k + 1)^order from k = 0."""
    symbol, low, high, within = range_of(term, facts, "sum")
    require(high == INFINITY and symbol not in scale.free, "this is not a series")
    require(order in range(2, HIGHEST_ZETA + 1, 2), "only even orders have a closed form")
    k, factor = within.raw(symbol), formula(scale, facts)
    summand = (-1 if alternating else 1) ** k / (k + 1) ** order
    need_equal(body_formula(term, within), factor * summand, within)
    whole = sympy.zeta(order) * (1 - sympy.Rational(2, 2**order) if alternating else 1)
    j = sympy.Dummy(integer=True)
    value = neat(factor * (whole - _head(summand.subs(k, j), j, low, facts)), facts)
    parts = [(scale, *_zeta(symbol, order, alternating))]
    reason = Prose("By Euler's values of the zeta function, {0}.", eq(term, value))
    return Rewriting(value, reason, lambda rest, _: _from_zero(term, parts, rest))


def _zeta(k: Term, order: int, alternating: bool) -> tuple[Term, Value]:
    body, value = standard(f"zeta_{order}", k)
    if not alternating:
        return body, value
    body, multiple = standard("alternating_zeta", k, s=Number(order))
    factor, series = multiple.term.args
    return body, Value(factor * value.term, put_left(multiple, put_everywhere([(series, value)], SAME_SIDES)))
