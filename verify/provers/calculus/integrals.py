"""Ways to integrate. The shapes that named laws give are recognised here; SymPy is asked only about the rest."""

from collections.abc import Iterator

import sympy
from sympy.integrals.manualintegrate import manualintegrate

from verify.backends.symbolic import from_sympy
from verify.kernel.calculus.equations import ENDLESS
from verify.language.terms import Term, substitute, walk
from verify.operators import conditions, expand
from verify.operators.arithmetic import INFINITY, ONE, ZERO, rational, sum_of
from verify.operators.elementary import exp
from verify.operators.laws import support
from verify.operators.logic import eq, gt, le, lt, ne
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import neat
from verify.provers.calculus.identities import integrals as rules
from verify.provers.calculus.identities.standard_integrals import STANDARD, standard_integral
from verify.provers.calculus.integrands import (
    Shape,
    antiderivative,
    as_single_waves,
    by_kernel,
    quadratic,
    reduced,
    shape_of,
    taken_apart,
)
from verify.provers.calculus.steps import Step, divergence, split_at, term_by_term
from verify.provers.calculus.suggestions import as_term, ask, generic
from verify.runtime.budget import Budget

_HIGHEST_BY_PARTS = 3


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
    groups = by_kernel(taken_apart(as_single_waves(written), x, within), x)
    if not groups:
        yield Step(rules.by_antiderivative, ZERO)
        return
    parts = [weight * kernel for kernel, weight in groups.items()]
    if (low, high) == (-INFINITY, INFINITY):
        bells = [_bell(weight, kernel, x, facts) for kernel, weight in groups.items()]
        if all(bells):
            yield bells[0] if bells[0] and len(bells) == 1 else term_by_term(parts, x)
    rates = [-shape.exponent / x for shape in (shape_of(kernel, x) for kernel in groups) if shape.power == -1]
    if (low, high) == (ZERO, INFINITY) and len(rates) == 2 and not any(rate.has(x) for rate in rates):
        yield Step(standard_integral, "frullani", *map(from_sympy, (next(iter(groups.values())), *rates)))
    # The antiderivative of a high power is long, and that of a long sum longer: take each term's standard integral.
    if (low, high) == (ZERO, INFINITY) and any(sympy.degree(w, x) > _HIGHEST_BY_PARTS for w in groups.values()):
        yield from (
            [term_by_term(parts, x)] if len(parts) > 1 else _one_kind(term, *next(iter(groups.items())), x, facts)
        )
    primitives = [antiderivative(weight, kernel, x, facts) for kernel, weight in groups.items()]
    if None not in primitives:
        yield Step(rules.by_antiderivative, sum_of(neat(primitive, within) for primitive in primitives))
    elif len(parts) > 1:
        yield term_by_term(parts, x)
    else:
        yield from _one_kind(term, *next(iter(groups.items())), x, facts)
    if not written.has(sympy.sin, sympy.cos) and any(_grows(kernel, x, facts) for kernel in groups):
        yield from divergence(term)
    if len(groups) == 1 and _is_incomplete_gamma(shape_of(next(iter(groups)), x), x) and low != ZERO != high:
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


def _is_incomplete_gamma(shape: Shape, x: Expr) -> bool:
    linear = shape.exponent.has(x) and not shape.exponent.diff(x).has(x)
    return linear and shape.rest == 1 and not shape.power.is_Rational


def _at_breaks(term: Term, facts: Facts, within: Facts, budget: Budget) -> Iterator[Step]:
    """Cut the range at the poles of the integrand, and at the kinks of |sin x|, whose sign is slow to ask for."""
    x, body = term.args[0], term.args[3]
    poles = [test for test in conditions(body) if test.op == "ne" and x in test.free and not within.holds(test)]
    sizes = [part.args[0] for part in walk(body) if part.op == "abs" and x in part.free]
    for test in (*(ne(size, 0) for size in sizes if facts.raw(size).has(sympy.sin, sympy.cos)), *poles):
        yield from split_at(term, test, facts, budget)


def _bell(weight: Expr, kernel: Expr, x: Expr, facts: Facts) -> Step | None:
    """Complete the square, for a Gaussian bell times a polynomial or a wave."""
    shape = shape_of(kernel, x)
    a, b = quadratic(shape.exponent, x) or (0, 0)
    if kernel != shape.rest * sympy.exp(shape.exponent) or a == 0 or facts.sign(from_sympy(a)) > 0:
        return None
    middle = sympy.factor(-b / (2 * a))
    scale, polynomial = sympy.factor_terms(weight).as_independent(x, as_Add=False)
    start = (scale * sympy.exp(-a * middle**2), -a, middle)
    if shape.rest == 1:
        coefficients = sympy.Poly(polynomial.subs(x, x + middle), x).all_coeffs()[::-1]
        return Step(standard_integral, "gauss", *(neat(p, facts) for p in (*start, *coefficients)))
    if polynomial == 1 and isinstance(shape.rest, sympy.sin | sympy.cos):
        angle = shape.rest.args[0] - (sympy.pi / 2 if isinstance(shape.rest, sympy.sin) else 0)
        if not angle.diff(x).has(x):
            wave = (*start, angle.diff(x), angle.subs(x, 0))
            return Step(standard_integral, "wave", *(neat(p, facts) for p in wave))
    return None


def _grows(kernel: Expr, x: Expr, facts: Facts) -> bool:
    exponent = shape_of(kernel, x).exponent
    return exponent.has(x) and exponent.is_polynomial(x) and facts.holds(gt(from_sympy(sympy.LC(exponent, x)), 0))


def _one_kind(term: Term, kernel: Expr, weight: Expr, x: Expr, facts: Facts) -> Iterator[Step]:
    ends, shape = term.args[1:3], shape_of(kernel, x)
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
    if all(facts.decide(gt(from_sympy(p), 0)) for p in STANDARD[name].positive(*parameters)):
        yield Step(standard_integral, name, *map(from_sympy, (scale, *parameters)))
    elif not is_gamma or facts.holds(gt(from_sympy(power), 0)):
        yield from divergence(term)


def _against_a_tail(ends: tuple[Term, ...], weight: Expr, shape: Shape, x: Expr, facts: Facts) -> Iterator[Step]:
    """A polynomial times a Gaussian or exponential times erfc: by parts, down to the standard integral."""
    tail, bell, coefficients = shape.rest, sympy.exp(shape.exponent), quadratic(shape.exponent, x)
    slope = tail.args[0].diff(x)
    if not coefficients or slope.has(x):
        return
    a, b = coefficients
    q, c = (sympy.Poly(weight, x).integrate().as_expr(), 0) if a == b == 0 else reduced(weight, a, b, x)
    if q != 0:
        rest = [c * bell * tail, -q * bell * tail.diff(x)]
        yield Step(rules.by_parts, from_sympy(q * bell * tail), from_sympy(sympy.Add(*rest)), final=False)
    elif ends == (-INFINITY, INFINITY):
        middle = sympy.factor(-b / (2 * a))
        parameters = (weight * sympy.exp(-a * middle**2), -a, middle, slope, tail.args[0].subs(x, 0))
        yield Step(standard_integral, "tail", *(neat(p, facts) for p in parameters))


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
