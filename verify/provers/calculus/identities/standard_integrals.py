"""The definite integrals that the library knows, in the forms that the search asks for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import require
from verify.language.claims import Prose
from verify.language.terms import Number, Term, apply
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.logic import all_of, eq, gt
from verify.provers.calculus.facts import Expr, Facts
from verify.provers.calculus.formulas import formula, neat, need_equal
from verify.provers.calculus.identities.framework import Rewriting, Sides, Value, as_combination, identity, standard
from verify.provers.calculus.identities.integrals import body_formula, range_of
from verify.provers.schemas import applying
from verify.provers.sketches import Sketch

Part = tuple[Term, Term, Value]  # a constant, the body that it multiplies, and the integral of that body


@dataclass(frozen=True)
class Standard:
    """Each function takes the parameters; `integrand` and `parts` take the variable first."""

    name: str
    ends: tuple[Term, Term]
    integrand: Callable[..., Expr]
    positive: Callable[..., tuple[Expr, ...]]  # what must be positive for it to converge
    value: Callable[..., Expr]
    parts: Callable[..., Iterator[Part]]  # the integrand in those of the library


_S = sympy.Dummy(positive=True)


def _gamma_value(s: Expr, rate: Expr, power: Expr, logs: Expr) -> Expr:
    require(logs in (0, 1), "only one logarithm is allowed")
    return (sympy.gamma(_S / power) / (power * rate ** (_S / power))).diff(_S, logs).subs(_S, s)


def _beta_value(a: Expr, b: Expr, left: Expr, right: Expr) -> Expr:
    require((left, right) in ((0, 0), (1, 0), (0, 1)), "only one logarithm is allowed")
    weight = sympy.digamma(a if left else b) - sympy.digamma(a + b) if left or right else 1
    return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b) * weight


def _gauss_value(q: Expr, _: Expr, *coefficients: Expr) -> Expr:
    """Odd moments vanish, and that of order 2j is (2j - 1)!!/(2q)ʲ."""
    moments = (c * sympy.factorial2(2 * j - 1) / (2 * q) ** j for j, c in enumerate(coefficients[::2]))
    return sympy.sqrt(sympy.pi / q) * sympy.Add(*moments)


def _instance(name: str, symbols: str) -> Callable[..., Iterator[Part]]:
    return lambda x, *values: iter([(ONE, *standard(name, x, **dict(zip(symbols, values, strict=True))))])


def _gauss_parts(x: Term, q: Term, m: Term, *coefficients: Term) -> Iterator[Part]:
    for n, coefficient in enumerate(coefficients):
        if coefficient != ZERO:
            yield coefficient, *standard("gaussian_moment", x, q=q, m=m, n=Number(n))


def _gamma_parts(x: Term, s: Term, rate: Term, power: Term, logs: Term) -> Iterator[Part]:
    yield ONE, *standard("gamma_integral_log" if logs == ONE else "gamma_integral", x, s=s, r=rate, p=power)


def _beta_parts(x: Term, a: Term, b: Term, left: Term, right: Term) -> Iterator[Part]:
    if right == ZERO:
        yield ONE, *standard("beta_integral_log" if left == ONE else "beta_integral", x, a=a, b=b)
        return
    mirrored, value = standard("beta_integral_log", x, a=b, b=a)
    reflection = applying("falling_substitution", value.sketch, G=1 - x, c=ZERO, d=ONE, g=mirrored)
    yield ONE, standard("beta_integral_log", 1 - x, a=b, b=a)[0], Value(value.term, reflection)


STANDARD = {
    "gauss": Standard(
        "the Gaussian integral and its moments",
        (-INFINITY, INFINITY),
        lambda x, q, m, *cs: sympy.Add(*(c * (x - m) ** i for i, c in enumerate(cs))) * sympy.exp(-q * (x - m) ** 2),
        lambda q, *_: (q,),
        _gauss_value,
        _gauss_parts,
    ),
    "wave": Standard(
        "the Fourier transform of a Gaussian",
        (-INFINITY, INFINITY),
        lambda x, q, m, a, b: sympy.exp(-q * (x - m) ** 2) * sympy.cos(a * x + b),
        lambda q, *_: (q,),
        lambda q, m, a, b: sympy.sqrt(sympy.pi / q) * sympy.exp(-(a**2) / (4 * q)) * sympy.cos(a * m + b),
        _instance("gaussian_fourier_transform", "qmab"),
    ),
    "gamma": Standard(
        "Euler's integral for the gamma function",
        (ZERO, INFINITY),
        lambda x, s, rate, power, logs: x ** (s - 1) * sympy.exp(-rate * x**power) * sympy.log(x) ** logs,
        lambda s, rate, power, _: (s, rate, power),
        _gamma_value,
        _gamma_parts,
    ),
    "beta": Standard(
        "Euler's integral for the beta function",
        (ZERO, ONE),
        lambda x, a, b, i, j: x ** (a - 1) * (1 - x) ** (b - 1) * sympy.log(x) ** i * sympy.log(1 - x) ** j,
        lambda a, b, *_: (a, b),
        _beta_value,
        _beta_parts,
    ),
    "frullani": Standard(
        "Frullani's integral",
        (ZERO, INFINITY),
        lambda x, a, b: (sympy.exp(-a * x) - sympy.exp(-b * x)) / x,
        lambda a, b: (a, b),
        lambda a, b: sympy.log(b / a),
        _instance("frullani_integral", "ab"),
    ),
    "tail": Standard(
        "the Gaussian integral of a Gaussian tail",
        (-INFINITY, INFINITY),
        lambda x, q, m, a, b: sympy.exp(-q * (x - m) ** 2) * sympy.erfc(a * x + b),
        lambda q, *_: (q,),
        lambda q, m, a, b: sympy.sqrt(sympy.pi / q) * sympy.erfc((a * m + b) / sympy.sqrt(sympy.factor(1 + a**2 / q))),
        _instance("gaussian_integral_erfc", "qmab"),
    ),
}


@identity
def standard_integral(term: Term, facts: Facts, name: str, scale: Term, *parameters: Term) -> Rewriting:
    x, low, high, within = range_of(term, facts, "integral")
    known = STANDARD[name]
    require((low, high) == known.ends, "the range is not the standard one")
    require(all(x not in constant.free for constant in (scale, *parameters)), "a parameter is not constant")
    factor, *values = (formula(constant, facts) for constant in (scale, *parameters))
    facts.need(*(gt(from_sympy(value), 0) for value in known.positive(*values)))
    integrand = known.integrand(within.raw(x), *values)
    need_equal(body_formula(term, within), factor * integrand, within)
    value = neat(factor * known.value(*values), facts)
    rewritten = apply("integral", x, low, high, from_sympy(integrand))
    rewritten = rewritten if scale == ONE else scale * rewritten

    def proof(rest: Sketch, _: Sides) -> Sketch:
        parts = known.parts(x, *map(from_sympy, values))
        return as_combination(term, ((scale * constant, body, area) for constant, body, area in parts), rest)

    return Rewriting(value, Prose(f"By {known.name}, {{0}}.", all_of(eq(term, rewritten), eq(rewritten, value))), proof)
