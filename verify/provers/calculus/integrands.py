"""Integrands as polynomials times kernels, and the antiderivatives of the kernels that named laws give."""

from collections import defaultdict
from typing import NamedTuple

import sympy
from sympy.simplify.fu import TR8

from verify.backends.symbolic import from_sympy
from verify.kernel.ring import simplified
from verify.operators.logic import gt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import neat
from verify.provers.calculus.steps import need_nonzero


def as_single_waves(expr: Expr) -> Expr:
    """sin x cos x as sin(2x)/2."""
    waves = expr.atoms(sympy.sin, sympy.cos)
    return TR8(TR8(expr)) if waves and expr.is_polynomial(*waves) else expr


def taken_apart(expr: Expr, x: Expr, within: Facts) -> Expr:
    """Logarithms and powers of products, and hyperbolic functions, in a form that shows how each factor holds x."""
    if not expr.has(x) or not expr.args:
        return expr
    if isinstance(expr, sympy.log):
        return sympy.expand_mul(within.raw(simplified(from_sympy(expr), within.region)))
    expr = expr.func(*(taken_apart(arg, x, within) for arg in expr.args))
    if isinstance(expr, sympy.sinh | sympy.cosh):
        return expr.rewrite(sympy.exp)
    if isinstance(expr, sympy.erf):
        return expr.rewrite(sympy.erfc)
    if expr.is_Pow and expr.exp.has(x) and not expr.base.has(x) and not x.is_integer:
        return sympy.exp(expr.exp * sympy.log(expr.base))
    if expr.is_Pow and not expr.exp.is_Integer and expr.base.is_Mul:
        factors = [factor.as_base_exp() for factor in expr.base.args]
        if all(within.holds(gt(from_sympy(base), 0)) for base, _ in factors):
            return sympy.Mul(*(base ** (power * expr.exp) for base, power in factors))
    return expr


def summands(expr: Expr, x: Expr) -> list[Expr]:
    """Multiply out, but leave polynomials in x, and whatever is free of it, as they are."""
    if expr.is_polynomial(x):
        return [expr]
    if expr.is_Add:
        return [part for arg in expr.args for part in summands(arg, x)]
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= 8):
        products = [sympy.S.One]
        for factor in expr.args if expr.is_Mul else [expr.base] * int(expr.exp):
            products = [a * b for a in products for b in summands(factor, x)]
        return products
    return [expr]


def by_kernel(expr: Expr, x: Expr) -> dict[Expr, Expr]:
    """The integrand as a sum of polynomials times kernels, each kernel with one exponential at most."""
    groups: dict[Expr, Expr] = defaultdict(lambda: sympy.S.Zero)
    for part in summands(expr, x):
        weight = kernel = sympy.S.One
        exponent = sympy.S.Zero
        for factor in sympy.Mul.make_args(part):
            if isinstance(factor, sympy.exp) and factor.has(x):
                exponent += factor.exp
            elif factor.is_polynomial(x):
                weight *= factor
            else:
                kernel *= factor
        constant, moving = sympy.expand(exponent).as_independent(x, as_Add=True)
        if moving.is_polynomial(x):
            moving = sum(sympy.factor(c) * x**i for (i,), c in sympy.Poly(moving, x).terms())
        groups[sympy.powsimp(kernel) * sympy.exp(moving)] += weight * sympy.exp(constant)
    return {kernel: weight for kernel, weight in groups.items() if weight != 0}


class Shape(NamedTuple):
    """x^power (1 - x)^copower log(x)^logs log(1 - x)^cologs exp(exponent) rest."""

    power: Expr
    copower: Expr
    logs: Expr
    cologs: Expr
    exponent: Expr
    rest: Expr


def shape_of(kernel: Expr, x: Expr) -> Shape:
    bases = (x, 1 - x, sympy.log(x), sympy.log(1 - x), sympy.E)
    powers, rest = dict.fromkeys(bases, sympy.S.Zero), sympy.S.One
    for factor in sympy.Mul.make_args(kernel):
        base, power = factor.as_base_exp()
        if base in powers and (base is sympy.E or not power.has(x)):
            powers[base] += power
        else:
            rest *= factor
    return Shape._make([*powers.values(), rest])


def quadratic(exponent: Expr, x: Expr) -> list[Expr] | None:
    """(a, b) for the exponent a x² + b x."""
    if not exponent.is_polynomial(x) or sympy.degree(exponent, x) > 2:
        return None
    return [sympy.Poly(exponent, x).coeff_monomial(x**i) for i in (2, 1)]


def reduced(weight: Expr, a: Expr, b: Expr, x: Expr) -> tuple[Expr, Expr]:
    """The polynomial q and the constant c with weight = q' + (2 a x + b) q + c."""
    rest, q = sympy.Poly(weight, x).all_coeffs()[::-1], sympy.S.Zero
    for degree in range(len(rest) - 1, 0 if a != 0 else -1, -1):
        power = degree - (a != 0)
        coefficient = rest[degree] / (2 * a if a != 0 else b)
        q += coefficient * x**power
        if power > 0:
            rest[power - 1] -= power * coefficient
        if a != 0:
            rest[power] -= b * coefficient
    return q, rest[0] if a != 0 else sympy.S.Zero


def antiderivative(weight: Expr, kernel: Expr, x: Expr, facts: Facts) -> Expr | None:
    shape = shape_of(kernel, x)
    if kernel == sympy.exp(shape.exponent) and (coefficients := quadratic(shape.exponent, x)):
        a, b = coefficients
        if a == b == 0:
            return sympy.Poly(weight, x).integrate().as_expr()
        if a != 0 and facts.sign(from_sympy(a)) > 0:
            return None
        if a == 0:
            need_nonzero(b, facts)
        q, c = reduced(weight, a, b, x)
        if c == 0:
            return q * kernel
        scale = facts.raw(neat(sympy.sqrt(-a), facts))
        tail = sympy.erfc(scale * (x + sympy.factor(b / (2 * a)))) * sympy.exp(-(b**2) / (4 * a))
        return q * kernel - facts.raw(neat(c * sympy.sqrt(sympy.pi) / (2 * scale), facts)) * tail
    if isinstance(shape.rest, sympy.sin | sympy.cos) and kernel == shape.rest * sympy.exp(shape.exponent):
        return _damped_wave(weight, shape, x, facts)
    if kernel == x**shape.power * sympy.log(x) ** shape.logs and shape.logs.is_Integer and shape.logs >= 0:
        terms = sympy.Poly(weight, x).terms()
        return sum(c * _power_log(shape.power + i + 1, int(shape.logs), x, facts) for (i,), c in terms)
    return None


def _damped_wave(weight: Expr, shape: Shape, x: Expr, facts: Facts) -> Expr | None:
    """The real or imaginary part of an antiderivative of weight × exp((rate + i frequency) x)."""
    angle = shape.rest.args[0]
    rate, frequency = shape.exponent.diff(x), angle.diff(x)
    if rate.has(x) or frequency.has(x):
        return None
    need_nonzero(frequency if rate == 0 else rate**2 + frequency**2, facts)
    # q = Σ (-1)ʲ weight⁽ʲ⁾/cʲ⁺¹, with c = rate + i frequency.
    inverse, real, imaginary = (rate - sympy.I * frequency) / (rate**2 + frequency**2), 0, 0
    for j in range(sympy.degree(weight, x) + 1):
        a, b = (inverse ** (j + 1)).as_real_imag()
        real, imaginary = (total + (-1) ** j * part * weight.diff(x, j) for total, part in ((real, a), (imaginary, b)))
    cos, sin = sympy.cos(angle), sympy.sin(angle)
    wave = real * cos - imaginary * sin if isinstance(shape.rest, sympy.cos) else real * sin + imaginary * cos
    return wave * sympy.exp(shape.exponent)


def _power_log(s: Expr, logs: int, x: Expr, facts: Facts) -> Expr:
    """An antiderivative of x^(s - 1) log(x)^logs."""
    if s == 0:
        return sympy.log(x if x.is_nonpositive is not True else -x) ** (logs + 1) / (logs + 1)
    need_nonzero(s, facts)
    return (x**s * sympy.log(x) ** logs - (logs and logs * _power_log(s, logs - 1, x, facts))) / s
