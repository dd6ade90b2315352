"""The matrix rules on damaged data, and their axioms on random matrices, singular ones among them."""

import inspect
from contextlib import suppress
from functools import reduce
from math import prod

import numpy as np
import pytest

from verify.kernel.rejection import Rejected
from verify.kernel.rules.matrices import analysis, order, principles, spectra
from verify.kernel.rules.matrices.principles import PRINCIPLES, by_principle
from verify.kernel.rules.matrices.setting import Setting
from verify.language.errors import SortError
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Symbol
from verify.notation import read_claim, read_expression
from verify.operators import conditions, expand, expand_claim
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.logic import TRUE, conjuncts
from verify.provers.matrices.closed_forms import KEPT

SETTING = [r"A, B \in \mathbb{R}^{n \times n}", r"U \in \mathbb{R}^{n \times d}", r"x, y \in \mathbb{R}^n"]


def goal(statement, *given):
    return expand_claim(read_claim(statement, [*SETTING, *given]), KEPT)


def term(text):
    return read_expression(text, SETTING).statement


A, B, U, x, y, s, c, identity = map(term, ["A", "B", "U", "x", "y", "s", "c", "I_n"])


def settles(rule, claim, *data):
    """Whether the rule applies, and each goal that it leaves is evident."""
    with suppress(Rejected):
        goals = rule(claim, *data).goals
        return all(left.statement == TRUE or Setting(left).holds(left.statement) for left in goals)
    return False


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("AB = BA", "B = A^2", r"A = A^\top"),
        (r"A^\top A \succ 0", r"\det A \ne 0", r"A \ne 0"),
        (r"x^\top A x > 0", r"A \succ 0, x \ne 0", r"A \succeq 0, x \ne 0"),
        (r"\det A > 0", r"A \succ 0", r"A \succeq 0"),
        (r"A^2 \succeq 0", r"A = A^\top", r"\det A \ne 0"),
        (r"AB \succeq 0", r"A \succeq 0, B \succeq 0, AB = BA", r"A \succeq 0, B \succeq 0"),
        (r"A A^\top = I", r"A^\top A = I", r"\det A = 1"),
        (r"\mathrm{Tr}(U U^\top) = n", r"U U^\top = I", r"U^\top U = I"),
        (r"U U^\top = I", r"U U^\top = I", r"U^\top U = I"),
        (r"\det(cA) = |c|^n \det A", "c > 0", "c < 0"),
        (r"\lambda_{\max}((1-c) A) = (1-c) \lambda_{\max}(A)", r"c \le 1", r"c \ge 1"),
        (r"\mathrm{rank}(A) = n", r"A \succ 0", r"A \succeq 0"),
        (r"x^\top A x = 0", r"A^\top = -A", r"A \succeq 0, x^\top A x \le 1, A \preceq (x^\top A x) I"),
    ],
)
def test_what_is_evident_depends_on_the_givens(statement, enough, too_little):
    assert settles(order.evident, goal(statement, *enough.split(", ")))
    assert not settles(order.evident, goal(statement, *too_little.split(", ")))


SQUARE = term(r"(x - y)^\top (x - y)")
YOUNG = r"2 x^\top y {} x^\top x + y^\top y"
PSD, PD = r"A \succeq 0", r"A \succ 0"
MEAN = r"X \sim \mathcal{N}(y, I_n)"
QUADRATIC = Symbol("h"), term(r"y^\top y"), 2 * y, identity
LEAST = r"\inf_x ((x - y)^\top (x - y) {}) = 0"
USES = [
    (order.decompose, (goal(YOUNG.format("<=")), ONE, SQUARE), (goal(YOUNG.format("<")), ONE, SQUARE)),
    (order.decompose, (goal(YOUNG.format("<=")), ONE, SQUARE), (goal(YOUNG.format(">=")), -ONE, SQUARE)),
    (order.quadratic_form, (goal(r"A^\top A \succeq 0"),), (goal(r"A - A^\top \succeq 0"),)),
    (order.replace, (goal(r"A \succeq 0", "A = B^\\top B"), A, term(r"B^\top B")), (goal(PSD), A, term(r"B^\top B"))),
    (order.replace, (goal("A = B", "A = B"), A, B), (goal(r"\det A \ne 0"), A, term("A A^{-1} A"))),
    (order.as_real_numbers, (goal(r"\mathrm{Tr}(A) \ge 0", PSD), ()), (goal(r"\det B \ge 0"), (term(r"\det B"),))),
    (order.spell_out, (goal(r"\|x\|_2^2 = x^\top x"), frozenset()), (goal(r"\|x\|_2 = x^\top x"), frozenset())),
    (
        by_principle,
        (goal("B = I", PD, "AB = A"), principles.cancel, (A, B, identity, identity)),
        (goal("B = I", PSD, "AB = A"), principles.cancel, (A, B, identity, identity)),
    ),
    (
        by_principle,
        (goal(r"A \preceq \mathrm{Tr}(A) I", PSD), principles.below_trace, (A,)),
        (goal(r"A \preceq \mathrm{Tr}(A) I"), lambda a: ([], goal(r"A \preceq \mathrm{Tr}(A) I").statement), (A,)),
    ),
    (
        spectra.eigenvector,
        (goal(r"A^\top = A", PD), term(r"\lambda_{\max}(A)"), True),
        (goal(r"A^\top = A"), term(r"\|A\|_{\mathrm{op}}"), True),
    ),
    (
        spectra.on_each_eigenvalue,
        (goal(r"A^2 \succeq 0", r"A = A^\top"), A, identity, s, s**2),
        (goal(r"A^2 \succeq 0"), A, identity, s, s**2),
    ),
    (
        spectra.on_each_eigenvalue,
        (goal(r"A^2 \succeq 0", r"A = A^\top"), A, identity, s, s**2),
        (goal(PSD, r"A = A^\top", "s > 0"), A, identity, s, s),
    ),
    (
        analysis.by_differential,
        (goal(r"\nabla_x x^\top A x = 2Ax", r"A = A^\top"),),
        (goal(r"\nabla_x x^\top A x = 2Ax"),),
    ),
    (
        analysis.by_differential,
        (goal(r"\nabla_x (\|x\|_2 - \|x\|_2) = 0 x", r"\|x\|_2 > 0"),),
        (goal(r"\nabla_A \det A = 0 A"),),
    ),
    (
        analysis.by_gaussian_moments,
        (goal(r"\mathbb{E}[X^\top X] = y^\top y + n", MEAN), *QUADRATIC),
        (goal(r"\mathbb{E}[X^\top X] = y^\top y", MEAN), *QUADRATIC[:3], ZERO * identity),
    ),
    (analysis.attained, (goal(LEAST.format("")), y), (goal(LEAST.format("+ 1")), y)),
    (analysis.bounded_everywhere, (goal(r"\inf_x x^\top x \ge 0"),), (goal(r"\sup_x x^\top y \ge 0"),)),
]


@pytest.mark.parametrize(("rule", "right", "damaged"), USES, ids=[use[0].name for use in USES])
def test_a_rule_settles_a_true_goal_and_not_a_damaged_one(rule, right, damaged):
    assert settles(rule, *right)
    assert not settles(rule, *damaged)


def root(a):
    values, vectors = np.linalg.eigh(a)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


NUMPY = {
    "add": lambda *parts: sum(parts), "mul": lambda *parts: prod(parts), "neg": np.negative, "div": np.divide,
    "pow": lambda base, exponent: np.power(np.where(abs(base) < 1e-12, 0, base), float(exponent)), "log": np.log,
    "exp": np.exp, "abs": abs, "matmul": lambda *parts: reduce(np.matmul, parts), "transpose": np.transpose,
    "trace": np.trace, "det": np.linalg.det, "inverse": np.linalg.inv, "rank": np.linalg.matrix_rank,
    "identity": np.eye, "zeros": lambda *sizes: np.zeros(sizes), "matrix_root": root,
    "lambda_max": lambda a: np.linalg.eigvalsh(a)[-1],
}  # fmt: skip


def value(expression, point):
    expression = expand(expression)
    if not expression.args:
        return point[expression.name] if expression.free else float(expression.value)
    args = [value(arg, point) for arg in expression.args]
    result = NUMPY[expression.op](*(map(int, args) if expression.op in ("identity", "zeros") else args))
    return np.asarray(result).item() if is_scalar(expression.sort) else result


def holds(statement, point):
    def meets(relation):
        gap = np.asarray(value(relation.args[1], point) - value(relation.args[0], point))
        if relation.op in ("eq", "ne"):
            return np.allclose(gap, 0, atol=1e-6) == (relation.op == "eq")
        least = np.linalg.eigvalsh(gap)[0] if gap.ndim else gap
        return np.allclose(gap, gap.T) and least > (1e-6 if relation.op in ("lt", "prec") else -1e-6)

    return all(map(meets, conjuncts(expand(statement))))


def points(count):
    """Small whole entries, so that singular matrices and ties are common."""
    random = np.random.default_rng(0)
    for _ in range(count):
        n, d = random.integers(1, 4, 2)
        shapes = {"A": (n, n), "B": (n, n), "U": (n, d), "x": (n, 1), "y": (n, 1), "c": (), "s": ()}
        yield {name: random.integers(-2, 3, shape) * 1.0 for name, shape in shapes.items()} | {"n": n, "d": d}


ARGUMENTS = [A, A, B, U, x, y, c, s, identity, *map(term, [r"A + A^\top", r"B^\top B", r"U^\top", r"y^\top", "c^2"])]


@pytest.mark.parametrize("principle", PRINCIPLES, ids=lambda principle: principle.__name__)
def test_a_principle_holds_wherever_it_is_defined_and_its_premises_hold(principle):
    random, tried = np.random.default_rng(1), 0
    orders = ["le", "lt", "operator_norm", "frobenius_norm", "nuclear_norm", "rank"]
    for point in points(3000):
        pools = (orders if name == "op" else ARGUMENTS for name in inspect.signature(principle).parameters)
        try:
            premises, conclusion = principle(*(pool[random.integers(len(pool))] for pool in pools))
        except (SortError, Rejected):
            continue
        needs = [need for part in (*premises, conclusion) for need in conditions(part)]
        if all(holds(part, point) for part in (*needs, *premises)):
            assert holds(conclusion, point), (conclusion, point)
            if (tried := tried + 1) == 15:
                break
    assert tried >= 5


@pytest.mark.parametrize(
    "text",
    [
        r"\mathrm{Tr}(A x y^\top B^\top x x^\top U U^\top)",
        r"(I + U U^\top)^{-1} U U^\top (A - B)^2",
        r"\det(c A^\top B) + \det((I + A^\top A)^{-1})",
        r"(A^\top A)^{1/2} (A^\top A)^{1/2} x",
        r"\|c x y^\top\|_{\mathrm{op}} + \|A^\top A\|_* + \lambda_{\min}(U U^\top) + \|c A\|_{\mathrm{op}}",
    ],
)
def test_a_normal_form_has_the_value_of_its_term(text):
    original, setting = term(text), Setting(goal("0 = 0"))
    form = setting.value(original)
    normal = setting.matrix_term(form, original) if isinstance(original.sort, Matrix) else setting.scalar_term(form)
    assert all(np.allclose(value(normal, point), value(original, point), atol=1e-5) for point in points(10))


@pytest.mark.parametrize("text", [r"\log\det(I + A^\top A)", r"x^\top (2I + A A^\top)^{-1} B y", r"e^{\|A\|_F^2/20}"])
def test_a_differential_is_the_slope_along_its_direction(text):
    slope = analysis.differential(term(text), A, B)
    for point in points(5):
        before, after = (value(term(text), point | {"A": point["A"] + step * point["B"]}) for step in (-1e-5, 1e-5))
        assert np.isclose((after - before) / 2e-5, value(slope, point), atol=1e-5)


def test_what_holds_of_each_eigenvalue_is_summed_over_the_spectrum():
    a, base, f = term(r"I + A^\top A"), term(r"I + B^\top B"), term(r"3 s^2 - 1/s - 2 \log(1 + s) + c")
    total = spectra.consequence(a, base, s, f).args[0]
    for point in points(10):
        spectrum = np.linalg.eigvals(np.linalg.solve(value(base, point), value(a, point))).real
        assert np.isclose(value(total, point), sum(value(f, point | {"s": eigenvalue}) for eigenvalue in spectrum))


def test_gaussian_moments_agree_with_quadrature():
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    point = {"n": 1, "A": np.array([[0.7]]), "x": np.array([[0.5]]), "y": np.array([[-1.5]])}
    for body, data, scalar in [
        (r"X^\top X", QUADRATIC, np.square),
        (r"e^{x^\top X}", (Symbol("h"), term(r"x^\top y"), x, identity), lambda z: np.exp(0.5 * z)),
    ]:
        claim = goal(rf"\mathbb{{E}}[{body}] = c", r"X \sim \mathcal{N}(y, A)", PD)
        mean = analysis.by_gaussian_moments(claim, *data).goals[-1].statement.args[0]
        assert np.isclose(value(mean, point), weights @ scalar(-1.5 + np.sqrt(0.7) * nodes) / weights.sum())
