"""The few definite integrals that are granted, each with the parameters for which it converges."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy

from verify.backends.symbolic import from_sympy
from verify.kernel.rejection import require
from verify.kernel.rules.calculus.evaluation import identity
from verify.kernel.rules.calculus.facts import Expr, Facts
from verify.kernel.rules.calculus.formulas import formula, neat, need_equal
from verify.kernel.rules.calculus.integrals import body_formula, range_of
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.terms import Term, apply
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.logic import all_of, eq, gt

STANDARD_INTEGRALS = Axiom(
    "standard integrals",
    "Euler's integrals for the gamma and beta functions with their derivatives in the exponent, Frullani's integral, "
    "and the integrals of a Gaussian bell times a polynomial, a cosine or a Gaussian tail, each where it converges.",
)


@dataclass(frozen=True)
class Standard:
    """Each function takes the parameters; `integrand` takes the variable first."""

    name: str
    ends: tuple[Term, Term]
    integrand: Callable[..., Expr]
    positive: Callable[..., tuple[Expr, ...]]  # what must be positive for it to converge
    value: Callable[..., Expr]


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


STANDARD = {
    "gauss": Standard(
        "the Gaussian integral and its moments",
        (-INFINITY, INFINITY),
        lambda x, q, m, *cs: sympy.Add(*(c * (x - m) ** i for i, c in enumerate(cs))) * sympy.exp(-q * (x - m) ** 2),
        lambda q, *_: (q,),
        _gauss_value,
    ),
    "wave": Standard(
        "the Fourier transform of a Gaussian",
        (-INFINITY, INFINITY),
        lambda x, q, m, a, b: sympy.exp(-q * (x - m) ** 2) * sympy.cos(a * x + b),
        lambda q, *_: (q,),
        lambda q, m, a, b: sympy.sqrt(sympy.pi / q) * sympy.exp(-(a**2) / (4 * q)) * sympy.cos(a * m + b),
    ),
    "gamma": Standard(
        "Euler's integral for the gamma function",
        (ZERO, INFINITY),
        lambda x, s, rate, power, logs: x ** (s - 1) * sympy.exp(-rate * x**power) * sympy.log(x) ** logs,
        lambda s, rate, power, _: (s, rate, power),
        _gamma_value,
    ),
    "beta": Standard(
        "Euler's integral for the beta function",
        (ZERO, ONE),
        lambda x, a, b, i, j: x ** (a - 1) * (1 - x) ** (b - 1) * sympy.log(x) ** i * sympy.log(1 - x) ** j,
        lambda a, b, *_: (a, b),
        _beta_value,
    ),
    "frullani": Standard(
        "Frullani's integral",
        (ZERO, INFINITY),
        lambda x, a, b: (sympy.exp(-a * x) - sympy.exp(-b * x)) / x,
        lambda a, b: (a, b),
        lambda a, b: sympy.log(b / a),
    ),
    "tail": Standard(
        "the Gaussian integral of a Gaussian tail",
        (-INFINITY, INFINITY),
        lambda x, q, m, a, b: sympy.exp(-q * (x - m) ** 2) * sympy.erfc(a * x + b),
        lambda q, *_: (q,),
        lambda q, m, a, b: sympy.sqrt(sympy.pi / q) * sympy.erfc((a * m + b) / sympy.sqrt(sympy.factor(1 + a**2 / q))),
    ),
}


@identity(STANDARD_INTEGRALS)
def standard_integral(term: Term, facts: Facts, name: str, scale: Term, *parameters: Term) -> tuple[Term, Prose]:
    x, low, high, within = range_of(term, facts, "integral")
    require(name in STANDARD, "there is no such integral")
    standard = STANDARD[name]
    require((low, high) == standard.ends, "the range is not the standard one")
    require(all(x not in constant.free for constant in (scale, *parameters)), "a parameter is not constant")
    factor, *values = (formula(constant, facts) for constant in (scale, *parameters))
    facts.need(*(gt(from_sympy(value), 0) for value in standard.positive(*values)))
    integrand = standard.integrand(within.raw(x), *values)
    need_equal(body_formula(term, within), factor * integrand, within)
    value = neat(factor * standard.value(*values), facts)
    rewritten = apply("integral", x, low, high, from_sympy(integrand))
    rewritten = rewritten if scale == ONE else scale * rewritten
    return value, Prose(f"By {standard.name}, {{0}}.", all_of(eq(term, rewritten), eq(rewritten, value)))
