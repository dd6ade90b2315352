"""The matrix axioms and normal forms on random matrices, singular ones among them."""

from functools import reduce
from math import prod

import numpy as np
import pytest
from scipy import linalg

from verify.kernel.matrices import analysis
from verify.kernel.matrices.words import Words
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import walk
from verify.library import ELEMENTARY, ENTRIES
from verify.notation import read_expression
from verify.operators import expand
from verify.operators.arithmetic import sum_of
from verify.operators.calculus import gradient
from verify.operators.logic import TRUE, conjuncts
from verify.operators.matrices import shape
from verify.provers.matrices import functions
from verify.provers.matrices.algebra import product
from verify.provers.matrices.setting import Setting

SETTING = [r"A, B \in \mathbb{R}^{n \times n}", r"U \in \mathbb{R}^{n \times d}", r"x, y \in \mathbb{R}^n"]


def term(text):
    return read_expression(text, SETTING).statement


A, B, s = map(term, "ABs")


def root(a):
    values, vectors = np.linalg.eigh(a)
    return vectors * np.sqrt(np.where(values < 1e-9, 0, values)) @ vectors.T


NUMPY = {
    "add": lambda *parts: sum(parts), "mul": lambda *parts: prod(parts), "neg": np.negative, "div": np.divide,
    "pow": lambda base, exponent: np.power(np.where(abs(base) < 1e-12, 0, base), float(exponent)), "log": np.log,
    "exp": np.exp, "abs": abs, "matmul": lambda *parts: reduce(np.matmul, parts), "transpose": np.transpose,
    "trace": np.trace, "det": np.linalg.det, "inverse": np.linalg.inv, "rank": np.linalg.matrix_rank,
    "identity": np.eye, "zeros": lambda *sizes: np.zeros(sizes), "matrix_root": root,
    "ones": lambda *sizes: np.ones(sizes), "diag": lambda v: np.diag(v[:, 0]), "infinity": lambda: np.inf,
    "vector_norm": lambda v, p: np.linalg.norm(v[:, 0], p),
    "lambda_max": lambda a: np.linalg.eigvalsh(a)[-1],
}  # fmt: skip


def value(expression, point):
    expression = expand(expression, frozenset({"vector_norm"}))
    if expression.op in ("symbol", "number"):
        return point[expression.name] if expression.free else float(expression.value)
    args = [value(arg, point) for arg in expression.args]
    result = NUMPY[expression.op](*(map(int, args) if expression.op in ("identity", "zeros", "ones") else args))
    return np.asarray(result).item() if is_scalar(expression.sort) else result


def holds(statement, point):
    """A quantifier ranges over the eigenvectors of A + Aᵀ and of AᵀA, where the extremes of their forms are."""

    def meets(relation):
        if relation.op in ("forall", "exists"):
            a, (v, body) = point["A"], relation.args
            forms = [a.T @ a, a + a.T] if a.shape == a.T.shape else [a.T @ a]
            vectors = (vector[:, None] for form in forms for vector in np.linalg.eigh(form)[1].T)
            return (all if relation.op == "forall" else any)(holds(body, point | {v.name: x}) for x in vectors)
        if relation.op == "or":
            return any(holds(option, point) for option in relation.args)
        if relation.op == "implies":
            return not holds(relation.args[0], point) or holds(relation.args[1], point)
        gap = np.asarray(value(relation.args[1], point) - value(relation.args[0], point))
        if relation.op in ("eq", "ne"):
            return np.allclose(gap, 0, atol=1e-6) == (relation.op == "eq")
        least = np.linalg.eigvalsh(gap)[0] if gap.ndim else gap
        return np.allclose(gap, gap.T) and least > (1e-6 if relation.op in ("lt", "prec") else -1e-6)

    return all(map(meets, conjuncts(expand(statement, frozenset({"vector_norm"})))))


def points(count):
    """Small whole entries, so that singular matrices and ties are common."""
    random = np.random.default_rng(0)
    for _ in range(count):
        n, d = random.integers(1, 4, 2)
        shapes = {"A": (n, n), "B": (n, n), "U": (n, d), "x": (n, 1), "y": (n, 1), "c": (), "s": ()}
        yield {name: random.integers(-2, 3, shape) * 1.0 for name, shape in shapes.items()} | {"n": n, "d": d}


def drawn(symbol, point, random):
    """A value for a symbol: often a symmetric or a semidefinite matrix, a multiple of I, or one drawn before."""
    if not isinstance(symbol.sort, Matrix):
        return float(random.integers(-1, 3))
    rows, columns = (point.get(size, size) for size in (symbol.sort.rows, symbol.sort.columns))
    a = random.integers(-2, 3, (rows, columns)) * 1.0
    earlier = [b for b in point.values() if np.shape(b) == a.shape]
    square = [a + a.T, a.T @ a, a.T @ a, a[0, 0] * np.eye(rows)] if rows == columns else []
    options = [a, a, 0 * a, *earlier, *square]
    return options[random.integers(len(options))]


def is_about_matrices(entry):
    parts = [part for whole in entry.claim.parts for part in walk(whole)]
    is_plain = all(part.op not in ("average", "entry") for part in parts)
    return is_plain and any(isinstance(part.sort, Matrix) for part in parts)


@pytest.mark.parametrize("name", [entry.name for entry in ELEMENTARY if entry.is_axiom and is_about_matrices(entry)])
def test_an_axiom_holds_wherever_its_givens_do(name):
    claim, random, tried = ENTRIES[name].claim, np.random.default_rng(1), 0
    for _ in range(2000):
        point = {size.name: int(random.integers(1, 4)) for size in sorted(claim.dimensions, key=repr)}
        for symbol in (symbol for symbol in claim.symbols if symbol not in claim.dimensions):
            point[symbol.name] = drawn(symbol, point, random)
        if all(holds(hypothesis, point) for hypothesis in claim.hypotheses):
            assert holds(claim.statement, point), point
            if (tried := tried + 1) == 15:
                break
    assert tried >= 5


TERMS = [
    r"\mathrm{Tr}(A x y^\top B^\top x x^\top U U^\top)",
    r"(I + U U^\top)^{-1} U U^\top (A - B)^2",
    r"\det(c A^\top B) + \det((I + A^\top A)^{-1})",
    r"(A^\top A)^{1/2} (A^\top A)^{1/2} x",
    r"\|c x y^\top\|_{\mathrm{op}} + \|A^\top A\|_* + \lambda_{\min}(U U^\top) + \|c A\|_{\mathrm{op}}",
    r"\frac{x y^\top A^\top x y^\top}{1 + \|x\|_2^3} + e^{\mathrm{Tr}(I_d + U^\top U) / 40} I",
]


def agree(first, second):
    return all(np.allclose(value(first, point), value(second, point), atol=1e-5) for point in points(10))


@pytest.mark.parametrize("original", list(map(term, TERMS)), ids=TERMS)
def test_the_kernels_normal_form_has_the_value_of_its_term(original):
    words = Words(())
    form = words.run(lambda: words.form(original))
    if is_scalar(original.sort):
        assert agree(words.written(form[()]), original)
    else:
        parts = (words.written(c) * product(list(word), shape(original).rows) for word, c in form.items())
        assert agree(sum_of(parts), original)


@pytest.mark.parametrize("original", list(map(term, TERMS)), ids=TERMS)
def test_so_has_that_of_the_search(original):
    setting = Setting(Claim(TRUE))
    form = setting.value(original)
    assert agree(
        setting.scalar_term(form) if is_scalar(original.sort) else setting.matrix_term(form, original), original
    )


@pytest.mark.parametrize("text", [r"\log\det(I + A^\top A)", r"x^\top (2I + A A^\top)^{-1} B y", r"e^{\|A\|_F^2/20}"])
def test_a_differential_is_the_slope_along_its_direction(text):
    slope, _ = analysis.differentiated(gradient(A, term(text), A), [B])
    for point in points(5):
        before, after = (value(term(text), point | {"A": point["A"] + step * point["B"]}) for step in (-1e-5, 1e-5))
        assert np.isclose((after - before) / 2e-5, value(slope, point), atol=1e-5)


def test_what_holds_of_each_eigenvalue_is_summed_over_the_spectrum():
    a, base, f = term(r"I + A^\top A"), term(r"I + B^\top B"), term(r"3 s^2 - 1/s + s/2 - 2 \log(1 + s) + c")
    total = functions.consequence(a, base, s, f).args[0]
    for point in points(10):
        spectrum = np.linalg.eigvals(np.linalg.solve(value(base, point), value(a, point))).real
        assert np.isclose(value(total, point), sum(value(f, point | {"s": eigenvalue}) for eigenvalue in spectrum))


@pytest.mark.parametrize("name", ["diagonal_nonneg", "diagonal_invertible", "diagonal_logarithm"])
def test_a_matrix_is_known_by_its_action_on_the_eigenvectors_of_a_pencil(name):
    """The quantifiers are tried at the eigenpairs. M acts on them by numbers of any sign, or else mixes them."""
    claim, random, tried = ENTRIES[name].claim, np.random.default_rng(2), 0
    eigenpair, acts = claim.hypotheses[-1].args[1].args[1].args
    for _ in range(60):
        a, b = random.normal(size=(2, 3, 3))
        point = {"n": 3, "A": a + a.T, "B": b @ b.T + np.eye(3)}
        spectrum, basis = linalg.eigh(point["A"], point["B"])
        numbers, mixing = random.choice([-1, 0, 0.5, 2, 3], 3), random.choice([0, 0, 9]) * np.eye(3, k=1)
        point["M"] = basis @ (np.diag(numbers) + mixing) @ np.linalg.inv(basis)
        pairs = [point | {"s": s, "v": v[:, None], "t": t} for s, v, t in zip(spectrum, basis.T, numbers, strict=True)]
        assert all(holds(eigenpair, pair) for pair in pairs)
        if all(holds(acts.args[1], pair) for pair in pairs):
            tried += 1
            facts = conjuncts(claim.statement)
            if facts[-1].op == "exists":
                same_trace, logarithms = facts.pop().args[1].args
                facts += same_trace, logarithms.args[1].args[1]
                pairs = [pair | {"L": linalg.logm(point["M"]).real} for pair in pairs]
            assert all(holds(fact, pair) for fact in facts for pair in pairs)
    assert tried >= 5


@pytest.mark.parametrize("name", ["normal_quadratic_mean", "normal_exp_mean"])
def test_gaussian_moments_agree_with_quadrature(name):
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    numbers = {"m": -1.5, "S": 0.7, "g": 0.5, "H": 2.0}
    point = {"n": 1, "c": 0.3} | {symbol: np.array([[number]]) for symbol, number in numbers.items()}
    mean, formula = ENTRIES[name].claim.statement.args
    x, _, body = mean.args
    values = [value(body, point | {x.name: np.array([[-1.5 + np.sqrt(0.7) * node]])}) for node in nodes]
    assert np.isclose(value(formula, point), weights @ values / weights.sum())
