"""Properties of every operator. A new one is applied to the sample arguments that its sort rule accepts; if there are
none, `test_every_operator_has_an_example` asks for a formula in WRITTEN.
"""

from functools import cache
from itertools import islice, product

import numpy as np
import pytest
import sympy
from flint import ctx

from verify import InputError
from verify.backends import scalars
from verify.backends.balls import balls_at
from verify.backends.evaluation import each
from verify.backends.floats import TIE, Floats
from verify.backends.symbolic import Unsupported, to_sympy
from verify.language.claims import Claim
from verify.language.sorts import PROPOSITION, Matrix, Table, is_scalar
from verify.language.terms import OPERATORS, Symbol, apply, canonical, substitute, walk
from verify.notation import read_claim, read_expression, to_latex
from verify.operators import conditions, expand, orders
from verify.operators.logic import all_of, eq
from verify.search import exact
from verify.search.draws import TAME, Dice
from verify.search.space import Space

GIVEN = [
    r"A, B \in \mathbb{R}^{3 \times 3}", r"v, w \in \mathbb{R}^3", r"m \in \mathbb{Z}", "P, Q: distribution",
    "f, g: function", "S, T: event", "K: channel", "X, Y, Z: finite random variable", r"G \sim \mathcal{N}(a, 2)",
    r"J: distribution on \mathcal{X} \times \mathcal{Y}", "h(t) := t^2 + 1", r"\nu: measure", "a, b: real",
]  # fmt: skip
LAWS = ["N(a, 2)", "Bern(1/3)", "Rademacher", "Bin(4, 1/3)", "Poi(2)", "Geom(1/2)", "Exp(2)", "Unif(a, a + 2)"]
LAWS += ["Laplace(0, 2)", "Gamma(3, 2)", r"\chi^2_4", "Beta(2, 3)", r"Unif\{1, \dots, 4\}"]
LAWS += ["LogNormal(0, 1/4)", "Pareto(1, 6)", "Student(7, a, 2)"]
WRITTEN = [
    r"\mathrm{taylor}(e^{a b}, a, 0, 2)",
    "a - b / 3 + a b", "a^b", "a^3 + a^{-2}", "e^a + \\pi", r"a \log b", r"\sqrt[3]{a}", r"\log_3 a", "m!",
    "(2m + 1)!!", r"\binom{m}{2}", r"\Gamma(a) + \Phi(a) + \phi(a)", "(a)_+", r"a \bmod 3", "h(a)", r"\max\{a, b, 1\}",
    r"\min\{a, b\}",
    r"\begin{cases} a & a > b \\ b & a \le b \end{cases}", r"\mathbf{1}\{a < b \text{ and } a \ne 0\}", "a < \\infty",
    r"\neg (a \ge b) \text{ or } a = 1", r"a > 0 \implies b > 0", r"a > 0 \iff b > 0", r"A A^\top \succeq B",
    r"A A^\top \succ 0", r"I \preceq A^\top A", r"0 \prec A^\top A", r"\forall t > 0 : a^2 + t > 0",
    r"\exists k \in \{1, \dots, 3\} : k > a", r"a \in (0, 1] \cup \{2\}", r"a \in \{t : t^2 < 2\} \cap \mathbb{Z}",
    r"a \in \mathbb{R} \setminus [0, 1]", r"\frac{d}{da} \sin(a b)", r"\nabla_{(a, b)} a^2 e^b", r"\nabla_v v^\top A v",
    r"\nabla^2_{(a, b)} a^2 e^b", r"\int_0^a \cos(t b) \, dt", r"\sum_{k=1}^{5} a^k", r"\prod_{k=1}^{4} (k + a)",
    r"\sum_{k=0}^\infty a^2 e^{-k^2}", r"\mathrm{rank}([[a, b], [2a, 2b]])",
    r"\lim_{t \to 0^+} \frac{\sin(a t)}{t}",
    r"\sup_t (a t - t^2)", r"\inf_{t > 0} (t + a^2 / t)", r"A B v + \mathbf{1}_3", r"A^{-1} + A^2", "v_2 + A_{1, 3}",
    r"(A^\top A)^{1/2}", r"\lambda_{\max}(A + A^\top) + \lambda_{\min}(A + A^\top)",
    r"\|v\|_1 + \|v\|_3 + \|v\|_\infty",
    r"\lambda_2(A + A^\top) + \sigma_2(A)",
    r"\|v\|_0", r"\|A\|_F + \|A\|_{\mathrm{op}} + \|A\|_*", r"\det \begin{bmatrix} a & b \\ 1 & 2 \end{bmatrix}",
    r"\sum_x P(x) f(x) + |\mathcal{X}| + \max_x f(x)", r"H(K \circ P) + H(P \otimes K) + H(\mathrm{Unif}(\mathcal{X}))",
    r"\sum_x P(x) H(K(\cdot \mid x))", r"\sum_x \sum_y J(x) J(y \mid x)", r"\mathrm{Cov}_P(f, g) + \mathrm{Var}_P(f)",
    r"P(S \cup T^c) + P(S \cap T) + P(\{x : f(x) > 0\})", r"\mathbb{E}_{x \sim P}[f(x)^2] + \|f\|_1", r"P \ll Q",
    r"\mathbb{E}_P[f] + \mathbb{P}_{x \sim P}(f(x) > a)", r"D(P \| Q) + \chi^2(P \| Q) + H^2(P, Q) + D_2(P \| Q)",
    r"\int f g \, d\nu", "h''(2a)", r"\partial_a^2 (a e^a)", r"\left.\partial_t \sin t\right|_{t = a}",
    "H_b(a)", r"H(X \mid Y) + I(X; Y \mid Z)", r"X \perp Y \mid Z", r"X \to Y \to Z", "H(P_{X, Y})", "X > 0",
    r"\sum_x \sum_y P_X(x) P_{Y \mid X}(y \mid x)", r"\mathbb{E}[f(X) \mathbb{E}[Y \mid X]]", r"\mathrm{Cov}(X, Y)",
    r"\mathrm{Var}(G) + \mathbb{P}(G > 1)", r"D(\mathcal{N}(v, I) \| \mathcal{N}(w, 2I))",
    r"\mathbb{E}_{t \sim Cauchy(0, 2)}[1 / (1 + t^2)]",
    *(rf"\mathbb{{E}}_{{t \sim {law}}}[t^2]" for law in LAWS),
]  # fmt: skip
# Statements about any law, families and unknown functions, with their givens. They have no value at a point.
SAMPLE, MEASURES = r"X_1, \dots, X_n: real random variable; Y: real random variable", "P, Q: probability measure"
LETTERS = r"X_1, \dots, X_n: random variable on \mathcal{X}; P: distribution"
FAMILY = r"P_1, \dots, P_n: distribution"
GENERAL = [
    (r"\|Y\|_{L^3} + \|Y\|_{\psi_1} + \|Y\|_{\psi_2} \ge \mathrm{Ent}(Y^2) + Var(Y) + Cov(Y, X_1)", SAMPLE),
    (r"E[Y \mid X^n] \ge Var(X_1 \mid Y, X_n)", rf"{SAMPLE}; X_1, \dots, X_n: iid; X_i \sim N(0, 1)"),
    (r"Y: sub-Gaussian(1)", rf"{SAMPLE}; Y: sub-exponential(1, 2); Y \perp X_1"),
    (r"E[f(X^n)] \ge 0", rf"{SAMPLE}; f: R^n \to R; f: bounded differences (c_i)"),
    (r"u \equiv_F v", r"F, G: sigma-algebra; F \subseteq G; u, v \in \Omega"),
    (r"H(X^n) \ge 0", rf"{LETTERS}; X_i \sim P; X_1, \dots, X_n: stationary; X_1 \to \dots \to X_n"),
    (r"h(Y) \ge 0", r"p: density; Y \sim p"),
    (r"D(P \| Q) + \chi^2(P \| Q) + D_2(P \| Q) \ge TV(P, Q) + H^2(P, Q)", rf"{MEASURES}; P \ll Q"),
    (r"E_Q[\frac{dP}{dQ}] \ge P(A)", rf"{MEASURES}; A: event"),
    (r"D(K \circ P \| K \circ Q) \ge 0", f"{MEASURES}; K: channel"),
    (r"D(P^{\otimes n} \| Q^{\otimes n}) \ge 0", MEASURES),
    (r"H(\bigotimes_{i=1}^n P_i) \ge H(\frac{1}{n} \sum_{i=1}^n P_i)", FAMILY),
    (r"D_f(P \| Q) \ge 0", r"P, Q: positive distribution; f: (0, \infty) \to R"),
    (r"\|v_{S \cup T}\|_1 \ge \|v_{S \cap T^c}\|_1 + |S|", r"v \in R^d; S, T \subseteq \{1, \dots, d\}"),
    (r"|S_1| \ge 1", r"S_1, \dots, S_m \subseteq \{1, \dots, d\}; 1 \in S_1"),
    (r"\lambda_1(A) \ge 0", r"A \in \mathbb{S}^n"),
]  # fmt: skip
# These only display a declaration or a verdict, or arise only as others are expanded or as a base is set.
NEVER_WRITTEN = {"series", "cartesian", "real_space", "belongs", "same_as", "weighted_log", "in_base"}
NEVER_WRITTEN |= {"is_defined", "is_finite", "call", "function"}  # the kernel has them, and its tests try them
NEVER_WRITTEN |= {"at_every_value"}  # the reader puts it in the place of a given that holds surely
NEVER_WRITTEN |= {"bounded_differences"}  # of an unknown function; tests/general/test_independence.py tries it
# Marks, and statements about an unknown function, have no value at a point. tests/general tries them.
NEVER_WRITTEN |= {*orders.MARKS, "argmin", "argmax", "conjugate", "only_if", "has_gradient", "lipschitz", "one_to_one"}
# tests/general/test_information.py prints and reads these, which need variables of any law.
NEVER_WRITTEN |= {"entropy_in", "entropy_given", "information_in", "information_between", "information_given"}
NEVER_WRITTEN |= {"differential_entropy", "joint_differential_entropy", "fisher_information", "volume_integral"}
# These need measures or variables of any law, and are tried in tests/general.
NEVER_WRITTEN |= {"law_given", "not_degenerate", "kl_beyond", "kl_given", "mean_against_given"}
NEVER_WRITTEN |= {"convex", "concave", "strongly_convex", "off_its_chords", "increasing", "decreasing"}


def read(text):
    return read_expression(text, GIVEN).statement


def applications(operator):
    """A function that is called by name, on the first sample arguments that it accepts."""
    samples = [read(text) for text in ("a", "b", "A", "B", "v", "P", "Q")]
    for args in (args for arity in (1, 2) for args in product(samples, repeat=arity) if len(set(args)) == arity):
        try:
            yield apply(operator.name, *args)
        except (InputError, TypeError):
            continue


@cache
def examples():
    written = [read(text) for text in WRITTEN]
    met = {part.op for term in written for part in walk(term)}
    unmet = [operator for name, operator in OPERATORS.items() if name not in met and operator.spellings]
    return written + [term for operator in unmet for term in islice(applications(operator), 1)]


def test_every_operator_has_an_example():
    general = [part for case in GENERAL for part in read_claim(*case).parts]
    met = {part.op for term in (*examples(), *general, *map(expand, general)) for part in walk(term)}
    assert set(OPERATORS) - met - NEVER_WRITTEN == set()


@pytest.mark.parametrize(("statement", "given"), GENERAL)
def test_a_general_statement_is_printed_as_it_is_read(statement, given):
    found = read_claim(statement, given).statement
    assert canonical(read_claim(to_latex(found), given).statement) == canonical(found)


@pytest.mark.parametrize("term", examples(), ids=to_latex)
def test_printing_then_reading_gives_the_same_term(term):
    assert canonical(read(to_latex(term))) == canonical(term)


def points(term, count=3):
    """Exact points at which the term is defined, each with the same point in floats."""
    statement = term if term.sort == PROPOSITION else eq(term, term)
    space = Space(Claim(statement))
    (sizes,) = space.size_choices([(3, 2)])
    dice = Dice(np.random.default_rng(0), 60)
    dice.temper[:] = TAME
    batch = space.draw(dice, sizes)
    small = np.all([np.abs(value).max(axis=(1, 2)) < 6 for value in batch.values.values()] or [[True] * 60], axis=0)
    defined = Floats(batch.values, sizes).margin(expand(all_of(*conditions(statement)))) > 0
    for row in np.flatnonzero(small & defined)[:count]:
        one = batch.take([row])
        point = exact.completed(space, sizes, exact.rounded(one))
        yield {x: point[x] for x in space.variables}, sizes, Floats(one.values, sizes)


def by_sympy(term, point):
    """The value by SymPy's lowering and mpmath's numbers; None where SymPy has no form for the term."""
    shaped = {
        x: apply("matrix", x.sort.columns, *v.args) if isinstance(x.sort, Matrix) else v for x, v in point.items()
    }
    if any(isinstance(x.sort, Table) for x in point):
        return None
    try:
        lowered = to_sympy(substitute(term, shaped))
    except Unsupported:
        return None
    if lowered.atoms(sympy.core.function.AppliedUndef):
        return None
    value = lowered.doit() if lowered.has(sympy.Derivative, sympy.Limit) else lowered
    return bool(value) if term.sort == PROPOSITION else np.array(sympy.N(value), float).ravel()


@pytest.mark.parametrize("term", examples(), ids=to_latex)
def test_the_back_ends_agree(term):
    assert term.sort == PROPOSITION or is_scalar(term.sort) or isinstance(term.sort, Matrix | Table)
    expanded, compared = expand(term), 0
    with np.errstate(all="ignore"), ctx.workprec(128):
        for point, sizes, floats in points(term):
            rough, balls = floats.plain(expanded).ravel(), balls_at(point, sizes).value(expanded).ravel()
            symbolic = by_sympy(term, point)
            if term.sort == PROPOSITION:
                compared += balls[0] != 0
                assert abs(rough[0]) == TIE or rough[0] * balls[0] >= 0
                assert symbolic is None or balls[0] == 0 or symbolic == (balls[0] > 0)
                continue
            low, high = (each(lambda x, i=i: float(scalars.ends(scalars.inexact(x))[i]), balls) for i in (0, 1))
            slack = 1e-6 * (1 + np.abs(rough))
            assert not np.isnan(rough).any()
            assert not (rough < low.astype(float) - slack).any()
            assert not (rough > high.astype(float) + slack).any()
            assert symbolic is None or rough == pytest.approx(symbolic, rel=1e-6, abs=1e-9)
            compared += symbolic is not None or not np.isnan(low.astype(float)).any()
    assert compared or "average" in repr(expanded), "only one back end gives this a value"


@pytest.mark.parametrize("name", [name for name, operator in OPERATORS.items() if operator.spellings])
def test_a_wrong_number_of_arguments_is_bad_input(name):
    for spelling in OPERATORS[name].spellings:
        for arguments in ("", "a, b, a, A"):
            with pytest.raises(InputError):
                read_expression(f"{spelling}({arguments})", GIVEN)


def test_a_bound_symbol_is_renamed_where_it_would_capture():
    total = substitute(read(r"\int_0^1 t a \, dt"), {Symbol("a"): Symbol("t")})
    assert to_latex(total) == r"\int_{0}^{1} t' t \, dt'"
