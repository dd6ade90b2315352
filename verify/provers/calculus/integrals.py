"""Ways to integrate. The shapes that named laws give are recognised here; SymPy is asked only about the rest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy.integrals.manualintegrate import manualintegrate
from sympy.simplify.fu import TR8

from verify.backends.symbolic import from_sympy
from verify.kernel.rules.calculus import integrals as rules
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import neat
from verify.kernel.rules.calculus.limits import ENDLESS
from verify.kernel.rules.reals.normal_form import simplified
from verify.language.terms import Term, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, rational, sum_of
from verify.operators.elementary import exp
from verify.operators.laws import support
from verify.operators.logic import eq, gt, le, lt, ne
from verify.provers.calculus.steps import Step, divergence, need_nonzero, split_at, term_by_term
from verify.provers.calculus.suggestions import as_term, ask, generic
from verify.runtime.budget import Budget


def mean_steps(term: Term, facts: Facts, _budget: Budget) -> Iterator[Step]:
    if not _is_a_general_tail(term, facts):
        yield Step(rules.against_density)


def _is_a_general_tail(mean: Term, facts: Facts) -> bool:
    """Part of a binomial or exponential series has a closed form only if it starts a few terms from an end."""
    x, law, body = mean.args
    if law.op not in ("binomial_law", "poisson") or (rational(support(law)[1]) is not None):
        return False
    tests = (part for part in walk(expand(body)) if part.op in ("le", "lt") and x in part.free)
    ends = [end for end in support(law) if end not in ENDLESS]
    return any(
        all(facts.raw(substitute(test.args[0] - test.args[1], {x: end})).free_symbols for end in ends)
        for test in tests
        if body.op == "indicator"
    )


def steps(term: Term, facts: Facts, budget: Budget) -> Iterator[Step]:
    variable, low, high, _ = term.args
    if low not in ENDLESS and high not in ENDLESS and facts.holds(eq(low, high)):
        yield Step(rules.empty_range)
    if low == INFINITY or high == -INFINITY or not (low in ENDLESS or high in ENDLESS or facts.decide(le(low, high))):
        yield Step(rules.reverse)
        return
    *_, within = rules.range_of(term, Facts(facts.hypotheses), "integral")
    yield from _at_breaks(term, facts, within, budget)
    x, written = within.raw(variable), rules.body_formula(term, within)
    groups = _grouped(taken_apart(_as_single_waves(written), x, within), x)
    if not groups:
        yield Step(rules.by_antiderivative, ZERO)
        return
    parts = [weight * kernel for kernel, weight in groups.items()]
    if (low, high) == (-INFINITY, INFINITY):
        bells = [_bell(weight, kernel, x, facts) for kernel, weight in groups.items()]
        if all(bells):
            yield bells[0] if bells[0] and len(bells) == 1 else term_by_term(parts, x)
    rates = [-shape.exponent / x for shape in (_shape(kernel, x) for kernel in groups) if shape.power == -1]
    if (low, high) == (ZERO, INFINITY) and len(rates) == 2 and not any(rate.has(x) for rate in rates):
        yield Step(rules.standard_integral, "frullani", *map(from_sympy, (next(iter(groups.values())), *rates)))
    primitives = [_antiderivative(weight, kernel, x, facts) for kernel, weight in groups.items()]
    if None not in primitives:
        yield Step(rules.by_antiderivative, sum_of(neat(primitive, within) for primitive in primitives))
    elif len(parts) > 1:
        yield term_by_term(parts, x)
    else:
        yield from _one_kind(term, *next(iter(groups.items())), x, facts)
    if not written.has(sympy.sin, sympy.cos) and any(_grows(kernel, x, facts) for kernel in groups):
        yield from divergence(term)
    if len(groups) == 1 and _is_incomplete_gamma(_shape(next(iter(groups)), x), x) and low != ZERO != high:
        return
    yield from _substitutions(term, written, x)
    yield from (Step(rules.by_antiderivative, primitive) for primitive in antiderivatives(written, x, within, budget))
    yield from divergence(term)


def antiderivatives(expr: Expr, x: Expr, within: Facts, budget: Budget) -> Iterator[Term]:
    """SymPy's suggestions, the quickest first."""
    for method in (_by_partial_fractions if expr.is_rational_function(x) else manualintegrate, sympy.integrate):
        if (primitive := as_term(_real_logs(generic(ask(budget, method, expr, x)), within))) is not None:
            yield primitive


def _by_partial_fractions(expr: Expr, x: Expr) -> Expr:
    pairs = (part.as_independent(x, as_Add=False) for part in sympy.Add.make_args(sympy.apart(expr, x)))
    return sympy.Add(*(constant * manualintegrate(fraction, x) for constant, fraction in pairs))


def _is_incomplete_gamma(shape: "_Shape", x: Expr) -> bool:
    linear = shape.exponent.has(x) and not shape.exponent.diff(x).has(x)
    return linear and shape.rest == 1 and not shape.power.is_Rational


def _at_breaks(term: Term, facts: Facts, within: Facts, budget: Budget) -> Iterator[Step]:
    """Cut the range at the poles of the integrand, and at the kinks of |sin x|, whose sign is slow to ask for."""
    x, body = term.args[0], term.args[3]
    poles = [test for test in conditions(body) if test.op == "ne" and x in test.free and not within.holds(test)]
    sizes = [part.args[0] for part in walk(body) if part.op == "abs" and x in part.free]
    for test in (*(ne(size, 0) for size in sizes if facts.raw(size).has(sympy.sin, sympy.cos)), *poles):
        yield from split_at(term, test, facts, budget)


def _as_single_waves(expr: Expr) -> Expr:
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


def _grouped(expr: Expr, x: Expr) -> dict[Expr, Expr]:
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


class _Shape(NamedTuple):
    """x^power (1 - x)^copower log(x)^logs log(1 - x)^cologs exp(exponent) rest."""

    power: Expr
    copower: Expr
    logs: Expr
    cologs: Expr
    exponent: Expr
    rest: Expr


def _shape(kernel: Expr, x: Expr) -> _Shape:
    bases = (x, 1 - x, sympy.log(x), sympy.log(1 - x), sympy.E)
    powers, rest = dict.fromkeys(bases, sympy.S.Zero), sympy.S.One
    for factor in sympy.Mul.make_args(kernel):
        base, power = factor.as_base_exp()
        if base in powers and (base is sympy.E or not power.has(x)):
            powers[base] += power
        else:
            rest *= factor
    return _Shape._make([*powers.values(), rest])


def _quadratic(exponent: Expr, x: Expr) -> list[Expr] | None:
    """(a, b) for the exponent a x² + b x."""
    if not exponent.is_polynomial(x) or sympy.degree(exponent, x) > 2:
        return None
    return [sympy.Poly(exponent, x).coeff_monomial(x**i) for i in (2, 1)]


def _bell(weight: Expr, kernel: Expr, x: Expr, facts: Facts) -> Step | None:
    """Complete the square, for a Gaussian bell times a polynomial or a wave."""
    shape = _shape(kernel, x)
    a, b = _quadratic(shape.exponent, x) or (0, 0)
    if kernel != shape.rest * sympy.exp(shape.exponent) or a == 0 or facts.sign(from_sympy(a)) > 0:
        return None
    middle = sympy.factor(-b / (2 * a))
    scale, polynomial = sympy.factor_terms(weight).as_independent(x, as_Add=False)
    start = (scale * sympy.exp(-a * middle**2), -a, middle)
    if shape.rest == 1:
        coefficients = sympy.Poly(polynomial.subs(x, x + middle), x).all_coeffs()[::-1]
        return Step(rules.standard_integral, "gauss", *(neat(p, facts) for p in (*start, *coefficients)))
    if polynomial == 1 and isinstance(shape.rest, sympy.sin | sympy.cos):
        angle = shape.rest.args[0] - (sympy.pi / 2 if isinstance(shape.rest, sympy.sin) else 0)
        if not angle.diff(x).has(x):
            wave = (*start, angle.diff(x), angle.subs(x, 0))
            return Step(rules.standard_integral, "wave", *(neat(p, facts) for p in wave))
    return None


def _grows(kernel: Expr, x: Expr, facts: Facts) -> bool:
    exponent = _shape(kernel, x).exponent
    return exponent.has(x) and exponent.is_polynomial(x) and facts.holds(gt(from_sympy(sympy.LC(exponent, x)), 0))


def _reduced(weight: Expr, a: Expr, b: Expr, x: Expr) -> tuple[Expr, Expr]:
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


def _antiderivative(weight: Expr, kernel: Expr, x: Expr, facts: Facts) -> Expr | None:
    shape = _shape(kernel, x)
    if kernel == sympy.exp(shape.exponent) and (coefficients := _quadratic(shape.exponent, x)):
        a, b = coefficients
        if a == b == 0:
            return sympy.Poly(weight, x).integrate().as_expr()
        if a != 0 and facts.sign(from_sympy(a)) > 0:
            return None
        if a == 0:
            need_nonzero(b, facts)
        q, c = _reduced(weight, a, b, x)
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


def _damped_wave(weight: Expr, shape: _Shape, x: Expr, facts: Facts) -> Expr | None:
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


def _one_kind(term: Term, kernel: Expr, weight: Expr, x: Expr, facts: Facts) -> Iterator[Step]:
    ends, shape = term.args[1:3], _shape(kernel, x)
    rate, power = sympy.factor(-shape.exponent).as_coeff_exponent(x)
    if isinstance(shape.rest, sympy.erfc) and kernel == shape.rest * sympy.exp(shape.exponent):
        yield from _against_a_tail(ends, weight, shape, x, facts)
        return
    is_gamma = ends == (ZERO, INFINITY) and shape.copower == shape.cologs == 0 and power != 0 and not rate.has(x)
    is_beta = ends == (ZERO, ONE) and shape.exponent == 0
    if shape.rest != 1 or not (is_gamma or is_beta):
        return
    terms = sympy.Poly(weight, x).terms()
    if len(terms) > 1:
        yield term_by_term([c * x**i * kernel for (i,), c in terms], x)
        return
    (((degree,), scale),) = terms
    s = shape.power + degree + 1
    parameters = (s, rate, power, shape.logs) if is_gamma else (s, shape.copower + 1, shape.logs, shape.cologs)
    name = "gamma" if is_gamma else "beta"
    if all(facts.decide(gt(from_sympy(p), 0)) for p in rules.STANDARD[name].positive(*parameters)):
        yield Step(rules.standard_integral, name, *map(from_sympy, (scale, *parameters)))
    elif not is_gamma or facts.holds(gt(from_sympy(power), 0)):
        yield from divergence(term)


def _against_a_tail(ends: tuple[Term, ...], weight: Expr, shape: _Shape, x: Expr, facts: Facts) -> Iterator[Step]:
    """A polynomial times a Gaussian or exponential times erfc: by parts, down to the standard integral."""
    tail, bell, coefficients = shape.rest, sympy.exp(shape.exponent), _quadratic(shape.exponent, x)
    slope = tail.args[0].diff(x)
    if not coefficients or slope.has(x):
        return
    a, b = coefficients
    q, c = (sympy.Poly(weight, x).integrate().as_expr(), 0) if a == b == 0 else _reduced(weight, a, b, x)
    if q != 0:
        rest = [c * bell * tail, -q * bell * tail.diff(x)]
        yield Step(rules.by_parts, from_sympy(q * bell * tail), from_sympy(sympy.Add(*rest)), final=False)
    elif ends == (-INFINITY, INFINITY):
        middle = sympy.factor(-b / (2 * a))
        parameters = (weight * sympy.exp(-a * middle**2), -a, middle, slope, tail.args[0].subs(x, 0))
        yield Step(rules.standard_integral, "tail", *(neat(p, facts) for p in parameters))


def _substitutions(term: Term, written: Expr, x: Expr) -> Iterator[Step]:
    """Bring the range to (0, ∞) or (0, 1), where Euler's integrals are."""
    u, low, high, _ = term.args
    change = rules.by_substitution
    roots = [p for p in written.atoms(sympy.Pow) if p.base.has(x) and not p.exp.is_Integer]
    inside_logs = [p for p in written.atoms(sympy.Pow) if p.base.has(x) and p.base.has(sympy.log)]
    if (low, high) == (ZERO, ONE) and inside_logs and not written.has(sympy.log(1 - x)):
        yield Step(change, exp(-u), ZERO, INFINITY, -1, final=False)
    elif (low, high) == (-INFINITY, ZERO):
        yield Step(change, -u, ZERO, INFINITY, -1, final=False)
    elif (low, high) == (-INFINITY, INFINITY) and roots:
        yield Step(rules.split_range, ZERO, final=False)
    elif (low, high) == (ZERO, INFINITY) and roots and not written.has(sympy.exp):
        yield Step(change, u / (1 - u), ZERO, ONE, 1, final=False)
    elif low not in ENDLESS and roots and (low, high) not in ((ZERO, ONE), (ZERO, INFINITY)):
        old, stop = (low + u, INFINITY) if high == INFINITY else (low + (high - low) * u, ONE)
        yield Step(change, old, ZERO, stop, 1, final=False)


def _real_logs(primitive: Expr, within: Facts) -> Expr:
    """SymPy may take the logarithm of a negative number: that differs from ours by a constant."""
    if primitive is None:
        return None

    def real(argument: Expr) -> Expr:
        term = as_term(argument)
        return sympy.log(-argument if term is not None and within.holds(lt(term, 0)) else argument)

    return primitive.replace(sympy.log, real)
