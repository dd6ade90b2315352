"""Sums and products: written out, telescoped, or read off a few standard power series."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import require
from verify.kernel.rules.calculus.evaluation import identity
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import formula, is_finite, neat, need_equal
from verify.kernel.rules.calculus.integrals import body_formula, range_of
from verify.kernel.rules.calculus.limits import LIMITS, limit_value
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.terms import Term, apply, substitute
from verify.operators import conditions
from verify.operators.arithmetic import INFINITY, between, product_of, sum_of
from verify.operators.logic import eq, ge, gt, le, lt, ne

LONGEST_WRITTEN_OUT, _LONGEST_SHOWN = 200, 12
_LARGEST_FACTORIAL = 1000
TELESCOPING = Axiom("telescoping", "Consecutive differences in a sum cancel, as do consecutive ratios in a product.")
STANDARD_SERIES = Axiom(
    "standard series",
    "The binomial theorem, Vandermonde's identity, Euler's values of the zeta function, and the Taylor series of the "
    "elementary functions, which may be differentiated term by term inside their radius of convergence.",
)


@identity()
def write_out(term: Term, facts: Facts) -> tuple[Term, Prose | None]:
    k, low, high, _ = range_of(term, facts, "sum", "product")
    count = sympy.expand(facts.raw(high - low + 1))
    require(count.is_Integer and bool(count <= LONGEST_WRITTEN_OUT), "the number of terms is not small")
    terms = (substitute(term.args[3], {k: from_sympy(facts.raw(low) + i)}) for i in range(count))
    new = (sum_of if term.op == "sum" else product_of)(terms)
    return new, Prose("Writing out the terms, {0}.", eq(term, new)) if count <= _LONGEST_SHOWN else None


@identity()
def shift_index(term: Term, facts: Facts, shift: Term) -> tuple[Term, Prose]:
    k, low, high, _ = range_of(term, facts, "sum", "product")
    require(k not in shift.free and formula(shift, facts).is_integer is True, "the shift is not an integer")
    ends = (from_sympy(sympy.expand(facts.raw(end - shift))) for end in (low, high))
    new = apply(term.op, k, *ends, substitute(term.args[3], {k: k + shift}))
    return new, Prose("Shifting the index, {0}.", eq(term, new))


@identity(TELESCOPING, LIMITS)
def telescope(term: Term, facts: Facts, partial: Term) -> tuple[Term, Prose]:
    """`partial` at k is the sum or product of the terms up to k, but for a constant."""
    k, low, high, within = range_of(term, facts, "sum", "product")
    require(is_finite(low), "the range has no first term")
    facts.need(*[le(low - 1, high)] * (high != INFINITY))
    before, first = substitute(partial, {k: k - 1}), substitute(partial, {k: low - 1})
    # One formula, so that the value at k is the same in both terms that use it.
    formula(partial, facts.assuming(*between(low - 1, k, high)))
    body, now, earlier = body_formula(term, within), formula(partial, within), formula(before, within)
    need_equal(now, earlier + body if term.op == "sum" else earlier * body, within)
    last = limit_value(partial, k, high, -1, facts) if high == INFINITY else substitute(partial, {k: high})
    new = last - first if term.op == "sum" else last / first
    facts.need(*conditions(new))
    value = neat(formula(new, facts), facts) if is_finite(new) else new
    step = partial - before if term.op == "sum" else partial / before
    return value, Prose("Each term is {0}, so {1}.", step, eq(term, value))


@dataclass(frozen=True)
class PowerSeries:
    """The sum over k ≥ 0 of coefficient(k, r) (±1)ᵏ y^(step k + offset) is function(y, r)."""

    name: str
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
    return sympy.gamma(k + r) / sympy.gamma(k + 1)


POWER_SERIES = (
    PowerSeries("geometric", lambda *_: sympy.S.One, lambda y, _: 1 / (1 - y), radius_one=True),
    PowerSeries("exponential", lambda k, _: 1 / sympy.gamma(k + 1), lambda y, _: sympy.exp(y)),
    PowerSeries("logarithmic", lambda k, _: 1 / (k + 1), lambda y, _: -sympy.log(1 - y), offset=1, radius_one=True),
    PowerSeries("negative binomial", _rising, lambda y, r: sympy.gamma(r) * (1 - y) ** -r, radius_one=True),
    PowerSeries("hyperbolic cosine", _even, lambda y, _: sympy.cosh(y), 2),
    PowerSeries("hyperbolic sine", _odd, lambda y, _: sympy.sinh(y), 2, 1),
    PowerSeries("cosine", _even, lambda y, _: sympy.cos(y), 2, sign=-1),
    PowerSeries("sine", _odd, lambda y, _: sympy.sin(y), 2, 1, -1),
    PowerSeries("arctangent", lambda k, _: 1 / (2 * k + 1), lambda y, _: sympy.atan(y), 2, 1, -1, True),
    PowerSeries(
        "inverse tanh", lambda k, _: 1 / (2 * k + 1), lambda y, _: sympy.log((1 + y) / (1 - y)) / 2, 2, 1, 1, True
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


@identity(STANDARD_SERIES)
def power_series(term: Term, facts: Facts, index: int, argument: Term, order: Term) -> tuple[Term, Prose]:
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
    total = _weighted(weight, k, series.function(_Y, r), series.step, series.offset) - _head(summand, k, low, facts)
    scale = sympy.Mul(*(_power(base, b, facts) for base, _, b in powers)) / y**series.offset
    value = neat(scale * total.subs(_Y, y), facts)
    return value, Prose(f"By the {series.name} series, {{0}}.", eq(term, value))


def choose(n: Expr, k: Expr) -> Expr:
    require(not n.is_Number or bool(n <= _LARGEST_FACTORIAL), "this factorial is too large")
    return sympy.gamma(n + 1) / (sympy.gamma(k + 1) * sympy.gamma(n - k + 1))


@identity(STANDARD_SERIES)
def binomial_theorem(term: Term, facts: Facts) -> tuple[Term, Prose]:
    """Σ C(n, k) yᵏ wⁿ⁻ᵏ = (y + w)ⁿ, with any polynomial weight."""
    symbol, low, high, within = range_of(term, facts, "sum")
    require(is_finite(high), "the sum is infinite")
    facts.need(ge(high, 0), ge(high, low - 1))
    k, n = sympy.Dummy(integer=True), facts.raw(high)
    powers, rest = powers_apart(body_formula(term, within).subs(within.raw(symbol), k), k)
    ways = choose(n, k)
    if not powers and (square := weight_of(rest, ways**2, k)) is not None and not square.has(k):
        total = square * sympy.gamma(2 * n + 1) / sympy.gamma(n + 1) ** 2 - _head(square * ways**2, k, low, facts)
        value = neat(total, facts)
        return value, Prose("By Vandermonde's identity, {0}.", eq(term, value))
    weight = weight_of(rest, ways, k)
    require(weight is not None, "the coefficients are not binomial")
    y = w = scale = sympy.S.One
    for base, a, b in powers:
        if a.is_negative:  # base^(a k + b) = (base^-a)^(n - k) base^(b + a n)
            w, scale = w * _power(base, -a, facts), scale * _power(base, sympy.expand(b + a * n), facts)
        else:
            y, scale = y * _power(base, a, facts), scale * _power(base, b, facts)
    total = _weighted(weight, k, (_Y + w) ** n) - _head(weight * ways * _Y**k * w ** (n - k), k, low, facts)
    total = total.subs(_Y, y).replace(sympy.gamma, lambda x: sympy.expand_func(sympy.gamma(x)))
    value = neat(scale * total, facts)
    return value, Prose("By the binomial theorem, {0}.", eq(term, value))


@identity(STANDARD_SERIES)
def zeta_value(term: Term, facts: Facts, scale: Term, order: int, alternating: bool) -> tuple[Term, Prose]:
    """Σ (±1)ᵏ/(k + 1)^order from k = 0."""
    symbol, low, high, within = range_of(term, facts, "sum")
    require(high == INFINITY and symbol not in scale.free, "this is not a series")
    require(order in range(2, 41, 2), "only even orders have a closed form")
    k, factor = within.raw(symbol), formula(scale, facts)
    summand = (-1 if alternating else 1) ** k / (k + 1) ** order
    need_equal(body_formula(term, within), factor * summand, within)
    whole = sympy.zeta(order) * (1 - sympy.Rational(2, 2**order) if alternating else 1)
    j = sympy.Dummy(integer=True)
    value = neat(factor * (whole - _head(summand.subs(k, j), j, low, facts)), facts)
    return value, Prose("By Euler's values of the zeta function, {0}.", eq(term, value))
