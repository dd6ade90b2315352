"""The axioms of calculus, against quadrature, plain summation and SciPy's laws."""

import math
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from verify import library
from verify.backends.symbolic import to_sympy
from verify.kernel.calculus import closing, integrals, limits, schemas
from verify.kernel.limits import EXPANSIONS
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Axiom
from verify.library.schemas import FUNDAMENTAL
from verify.notation import read_claim, read_expression
from verify.operators import expand
from verify.provers.calculus import close
from verify.runtime.budget import Budget

examples = settings(max_examples=6, derandomize=True, deadline=None, database=None)
positive, real, chance = st.floats(0.7, 3), st.floats(-2, 2), st.floats(0.1, 0.9)
GIVEN = ["a, b > 0", "0 < p < 1", "n: positive integer"]


def numeric(expr, *symbols):
    return sympy.lambdify(symbols, expr, "mpmath")


@cache
def closed(text, *more):
    """A function of a, b, p and n, and the axioms that its formula rests on."""
    claim = read_expression(text, [*GIVEN, *more])
    result, theorems = closing.check_closing(claim, close(claim, Budget(600)) or ())
    symbols = [*sympy.symbols("a b p", real=True), sympy.Symbol("n", integer=True)]
    expr = to_sympy(result.statement)
    assert not expr.has(sympy.Integral, sympy.Sum, sympy.Product, sympy.Derivative, sympy.Limit)
    return numeric(expr, *symbols), {axiom.name for theorem in theorems for axiom in theorem.axioms}


def quad(function, low, high):
    return integrate.quad(function, low, high, epsabs=1e-10)[0]


def is_ours(entry):
    return entry.is_axiom and entry.statement.startswith((r"\int_", r"\sum_{k=0}")) and "mathbb{E}" not in entry.formula


def value_of(expr):
    """By mpmath's quadrature and summation. SymPy only evaluates what is left."""
    if isinstance(expr, sympy.Integral | sympy.Sum):
        x, *ends = expr.limits[0]
        method = mpmath.quad if isinstance(expr, sympy.Integral) else mpmath.nsum
        return float(method(numeric(expr.function, x), [mpmath.mpf(float(end)) for end in ends]))
    return float(expr.xreplace({part: value_of(part) for part in expr.atoms(sympy.Sum)}))


@pytest.mark.parametrize("name", [name for name, entry in library.ENTRIES.items() if is_ours(entry)])
@pytest.mark.parametrize(("size", "y", "n"), [(0.8, -0.6, 3), (1.7, 0.4, 4)])
def test_a_standard_integral_or_sum_agrees_with_numerics(name, size, y, n):
    claim = library.ENTRIES[name].claim
    point = {to_sympy(symbol): size + i / 7 for i, symbol in enumerate(claim.symbols)}
    point |= {symbol: {"y": y, "n": n, "s": n}[symbol.name] for symbol in point if symbol.name in "yns"}
    assert all(to_sympy(hypothesis).subs(point) for hypothesis in claim.hypotheses)
    left, right = (value_of(to_sympy(expand(side)).subs(point)) for side in claim.statement.args)
    assert left == pytest.approx(right, rel=1e-6, abs=1e-9)


def best(function, low, high):
    return -optimize.minimize_scalar(lambda x: -function(x), bounds=(low, high), options={"xatol": 1e-9}).fun


USES = [
    (
        "termwise differentiation",
        r"\sum_{k=1}^\infty k^2 p^k",
        lambda a, b, p, n: sum(k * k * p**k for k in range(999)),
    ),
    (
        FUNDAMENTAL,
        r"\int_0^b x e^{-a x} \sin x dx",
        lambda a, b, p, n: quad(lambda x: x * math.exp(-a * x) * math.sin(x), 0, b),
    ),
    (
        integrals.LINEARITY,
        r"\int_0^1 |x - p| dx",
        lambda a, b, p, n: quad(lambda x: p - x, 0, p) + quad(lambda x: x - p, p, 1),
    ),
    (
        "substitution",
        r"\int_0^1 (\log(1/x))^a dx",
        lambda a, b, p, n: quad(lambda x: math.log(1 / x) ** a, 0, 1),
    ),
    (
        "Euler's integral for the gamma function",
        r"\int_0^\infty x^a e^{-b x} dx",
        lambda a, b, p, n: quad(lambda x: x**a * math.exp(-b * x), 0, np.inf),
    ),
    (
        FUNDAMENTAL,
        r"\frac{d}{da} \int_a^{2a} e^{\sin t} dt",
        lambda a, b, p, n: (
            sum(s * quad(lambda t: math.exp(math.sin(t)), a + s * 1e-4, 2 * (a + s * 1e-4)) for s in (1, -1)) / 2e-4
        ),
    ),
    (
        EXPANSIONS,
        r"\lim_{x \to \infty} (1 + a/x)^{b x}",
        lambda a, b, p, n: math.exp(b * 1e12 * math.log1p(a / 1e12)),
    ),
    ("telescoping", r"\sum_{k=1}^n k^2", lambda a, b, p, n: sum(k * k for k in range(n + 1))),
    (
        "telescoping",
        r"\prod_{k=1}^n \frac{k + 1}{k}",
        lambda a, b, p, n: math.prod((k + 1) / k for k in range(1, n + 1)),
    ),
    (
        "binomial theorem",
        r"\sum_{k=1}^n k \binom{n}{k} a^k b^{n-k}",
        lambda a, b, p, n: sum(k * math.comb(n, k) * a**k * b ** (n - k) for k in range(n + 1)),
    ),
    (
        "Vandermonde's identity",
        r"\sum_{k=0}^n \binom{n}{k}^2",
        lambda a, b, p, n: sum(math.comb(n, k) ** 2 for k in range(n + 1)),
    ),
    (
        "Euler's value of the zeta function at 4",
        r"\sum_{k=1}^\infty a (-1)^k / k^4",
        lambda a, b, p, n: sum(a * (-1) ** k / k**4 for k in range(1, 999)),
    ),
    (
        "monotonicity",
        r"\sup_{x > 0} (a \log x - b x)",
        lambda a, b, p, n: best(lambda x: a * math.log(x) - b * x, 1e-3, 50),
    ),
    (
        schemas.DIFFERENTIATION,
        r"\frac{d}{da} a^{b a}",
        lambda a, b, p, n: (complex(a, 1e-20) ** (b * complex(a, 1e-20))).imag * 1e20,
    ),
]


@pytest.mark.parametrize(("axiom", "text", "expected"), USES, ids=[use[1] for use in USES])
@examples
@given(point=st.tuples(positive, positive, chance, st.integers(1, 9)))
def test_what_rests_on_an_axiom_agrees_with_numerics(axiom, text, expected, point):
    function, axioms = closed(text)
    assert getattr(axiom, "name", axiom) in axioms
    assert float(function(*point)) == pytest.approx(expected(*point), rel=1e-5, abs=1e-6)


@examples
@given(a=positive, p=chance)
def test_a_divergent_series_keeps_growing(a, p):
    function, axioms = closed(r"\sum_{k=1}^\infty a k^{-p}")
    assert "divergence" in axioms
    assert function(a, 1, p, 1) == math.inf
    blocks = [np.sum(a * np.arange(2**i, 2 ** (i + 1), dtype=float) ** -p) for i in (8, 10, 12)]
    assert blocks == sorted(blocks)


@examples
@given(a=positive, b=positive, p=chance)
def test_principal_minors_agree_with_eigenvalues(a, b, p):
    claim = read_expression(r"\begin{bmatrix} a & 1 & p \\ 1 & b & 0 \\ p & 0 & 1 \end{bmatrix} \succeq 0", GIVEN)
    reduction = closing.spell_out_analysis(claim)
    minors = to_sympy(reduction.goals[0].statement).subs(zip(sympy.symbols("a b p", real=True), (a, b, p), strict=True))
    lowest = np.linalg.eigvalsh([[a, 1, p], [1, b, 0], [p, 0, 1]])[0]
    assert closing.MINORS in reduction.axioms
    assert bool(minors) == (lowest >= 0) or abs(lowest) < 1e-9


@examples
@given(a=positive, level=st.floats(1, 12))
def test_a_larger_body_has_a_larger_mean(a, level):
    function, _ = closed(r"E[e^{X - b}]", r"X \sim \mathrm{Poi}(a)")
    assert stats.poisson(a).sf(math.ceil(level) - 1) <= function(a, level, 0.5, 1)


@settings(examples, max_examples=3)
@given(a=st.integers(1, 5))
def test_enclosures_agree_with_quadrature(a):
    area = quad(lambda x: math.exp(a * x * x), 0, 1)
    low, high = (read_claim(rf"\int_0^1 e^{{{a} x^2}} dx < {area * factor:.8f}") for factor in (0.999999, 1.001))
    assert integrals.by_quadrature(high).goals == ()
    with pytest.raises(Rejected):
        integrals.by_quadrature(low)


def test_every_axiom_is_tested():
    modules = (closing, integrals, limits, schemas)
    axioms = {value for module in modules for value in vars(module).values() if isinstance(value, Axiom)}
    assert axioms - {use[0] for use in USES} == {
        closing.MINORS,
        integrals.QUADRATURE,
    }


LAWS = {
    "normal": ("N(a, b^2)", lambda a, b, p, n: stats.norm(a, b)),
    "bernoulli": (r"\mathrm{Bern}(p)", lambda a, b, p, n: stats.bernoulli(p)),
    "rademacher": (r"\mathrm{Rademacher}", lambda a, b, p, n: stats.rv_discrete(values=([-1, 1], [0.5, 0.5]))),
    "binomial_law": (r"\mathrm{Bin}(n, p)", lambda a, b, p, n: stats.binom(n, p)),
    "poisson": (r"\mathrm{Poi}(a)", lambda a, b, p, n: stats.poisson(a)),
    "geometric": (r"\mathrm{Geom}(p)", lambda a, b, p, n: stats.geom(p)),
    "exponential": (r"\mathrm{Exp}(a)", lambda a, b, p, n: stats.expon(scale=1 / a)),
    "uniform": (r"\mathrm{Unif}(-a, b)", lambda a, b, p, n: stats.uniform(-a, a + b)),
    "laplace": (r"\mathrm{Laplace}(a, b)", lambda a, b, p, n: stats.laplace(a, b)),
    "gamma_law": (r"\mathrm{Gamma}(a, b)", lambda a, b, p, n: stats.gamma(a, scale=1 / b)),
    "chi_squared_law": (r"\chi^2(a)", lambda a, b, p, n: stats.chi2(a)),
    "beta_law": (r"\mathrm{Beta}(a, b)", lambda a, b, p, n: stats.beta(a, b)),
}


@pytest.mark.parametrize("name", LAWS)
@settings(examples, max_examples=4)
@given(point=st.tuples(positive, positive, chance, st.integers(1, 9)))
def test_the_moments_of_a_law_are_scipys(name, point):
    text, law = LAWS[name]
    function, _ = closed("E[1 + 2 X + 3 X^2]", rf"X \sim {text}")
    mean, variance = law(*point).stats(moments="mv")
    assert float(function(*point)) == pytest.approx(1 + 2 * mean + 3 * (variance + mean**2))
