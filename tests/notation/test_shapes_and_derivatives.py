"""Vectors, matrices and derivatives as documents write them: each true step holds, and its false neighbour fails."""

import pytest

from verify.language.errors import InputError
from verify.language.sorts import REAL, Matrix
from verify.language.terms import canonical
from verify.notation import read_claim, to_latex
from verify.notation.habits import Doubt, Habits
from verify.notation.written import read_as_written
from verify.search.generic import Points

SQUARES = r"A, B \in \mathbb{R}^{n \times n}"


def reading(statement, *given, otherwise=()):
    return read_as_written(statement, given, None, Habits(otherwise=frozenset(otherwise)))


def sorts(statement, *given, **options):
    return {x.name: x.sort for x in reading(statement, *given, **options).claim.symbols}


# The left side, a right side that is true, one that is false, and the givens.
STEPS = [
    (r"(AB)^T", r"B^T A^T", r"2 B^T A^T"),
    (r"(Z'Z)^{-1} Z'(Zb + u)", r"b + (Z'Z)^{-1} Z'u", r"b - (Z'Z)^{-1} Z'u"),
    (r"\tr(I - P)", "n - k", "n", r"P := Z (Z^\top Z)^{-1} Z^\top"),
    (r"\log |c^2 \Sigma|", r"d \log c^2 + \log |\Sigma|", r"\log c^2 + \log |\Sigma| + 0 d"),
    (r"\sum_{i=1}^n (x_i^T v)^2", r"\|Xv\|^2", r"\|Xv\|"),
    (r"\|A\|_F^2", r"\sum_{i,j} a_{ij}^2", r"\sum_{i,j} a_{ij}"),
    (r"\mathbf{1}^T (u \odot v)", r"\langle u, v \rangle", r"\langle u, u \rangle"),
    (r"A e_j", "A_{:,j}", "-A_{:,j}"),
    (r"\sum_{i=1}^n w^T x^{(i)}", r"\sum_{i=1}^n x^{(i)T} w", r"\sum_{i=1}^n x^{(i)T} x^{(i)}"),
    (r"\sum_{t=0}^{T-1} \rho^t", r"\frac{1 - \rho^T}{1 - \rho}", r"\frac{1 + \rho^T}{1 - \rho}"),
    (r"\det \begin{bmatrix} \mathbf{A} & \mathbf{C} \\ 0 & \mathbf{B} \end{bmatrix}", r"\det A \det B", r"\det A"),
    (r"\begin{pmatrix} x_1^T v \\ \vdots \\ x_n^T v \end{pmatrix}", "Xv", "-Xv"),
    (r"\nabla_v \frac12 \|Av - b\|^2", "A^T (Av - b)", "A^T (Av + b)"),
    (r"\frac{\partial (v^T A v)}{\partial v}", "v^T (A + A^T)", "2 v^T A"),
    (r"\frac{\partial^2 (v^T A v)}{\partial v \partial v^T}", "A + A^T", "2A"),
    (r"\frac{d}{ds} f(x + s v)", r"\nabla f(x + s v)^T v", r"\nabla f(x)^T v"),
    (r"\frac{\partial}{\partial c_k} \sum_{i=1}^n c_i^2 y_i", "2 c_k y_k", "c_k y_k"),
    (r"\frac{\partial}{\partial \sigma^2} \frac{1}{\sigma^4}", r"-\frac{2}{\sigma^6}", r"-\frac{4}{\sigma^5}"),
    (r"(f(g(x)))'", "f'(g(x)) g'(x)", "f'(x) g'(x)"),
    (r"(uv)'", "u' v + u v'", "u' v + u v' + u' v'"),
    (r"\frac{\partial J}{\partial w}", r"3 w^2 \frac{\partial J}{\partial z}", r"\partial_z J", "z := w^3"),
    (r"\frac{\partial g}{\partial y}(a, b)", "a^2", "2ab", "g(x, y) := x^2 y"),
    (r"\nabla \log f(x; \theta)", r"\frac{\nabla f(x; \theta)}{f(x; \theta)}", r"\nabla f(x; \theta)"),
]  # fmt: skip


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step[0])
def test_a_true_step_holds_and_its_neighbour_fails(step):
    left, true, false, *given = step
    for right in (true, false):
        found = reading(f"{left} = {right}", *given)
        showing = Points(found.claim, 0).test(found.claim.statement)
        assert not found.unread
        assert to_latex(found.claim.statement)
        assert showing.holds if right == true else showing.fails


def test_sizes_are_the_most_general_that_fit():
    found = sorts(r"(I + AB)^{-1} A = A (I + BA)^{-1}")
    assert found["A"].rows != found["A"].columns
    assert found["B"] == Matrix(found["A"].columns, found["A"].rows)


def test_an_indicator_is_no_vector_of_ones():
    assert sorts(r"y = z + \mathbf{1}\{B\}")["z"] == REAL


def test_events_overrule_an_earlier_matrix_of_their_name():
    assert reading(r"\mathbb{P}(A \cap B) \le \mathbb{P}(A)", SQUARES).unused == (SQUARES,)


def test_a_new_size_takes_no_letter_of_the_step():
    assert sorts(r"\|x\|^2 \le n + d")["x"].rows not in ("n", "d")


def test_a_shape_from_custom_alone_is_a_guess_with_a_second_reading():
    step = r"(AB)^{-1} = A^{-1} B^{-1}"
    assert isinstance(sorts(step)["A"], Matrix)
    assert Doubt.SHAPE in {guess.doubt for guess in reading(step).guesses}
    assert sorts(step, otherwise=[Doubt.SHAPE])["A"] == REAL
    assert isinstance(sorts(step, SQUARES, otherwise=[Doubt.SHAPE])["A"], Matrix)


def test_a_declaration_that_cannot_fit_the_step_is_reported():
    stale = r"A \in \mathbb{R}^{m \times n}"
    assert reading(r"v^T A v \ge 0", stale, r"v \in \mathbb{R}^n").unused == (stale,)


def test_declared_matrices_do_not_become_numbers_where_they_cannot_be_read():
    assert reading("(AB)^k = A^k B^k", SQUARES).unread


def test_the_second_reading_of_a_jacobian_is_its_transpose():
    step = r"\frac{\partial (Av)}{\partial v} = A^T"
    for otherwise in ((), [Doubt.SHAPE]):
        claim = reading(step, r"v \in \mathbb{R}^n", otherwise=otherwise).claim
        assert Points(claim, 0).test(claim.statement).holds == bool(otherwise)


@pytest.mark.parametrize("derivative", [r"\frac{\partial}{\partial \theta} (r + s)", r"\frac{d}{dx} \log(s y)"])
def test_letters_that_may_depend_on_the_variable_are_not_constants(derivative):
    assert reading(f"{derivative} = 0").unread


def test_dots_that_hide_another_pattern_are_not_read():
    assert reading(r"v = \begin{bmatrix} a_1 \\ 2 a_2 \\ \vdots \\ a_n \end{bmatrix}").unread


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"u \odot v = v", r"\mathrm{diag}(u) v = v"),
        (r"\mathrm{Tr}(u^\top A v) = 0", r"u^\top A v = 0"),
        (r"|u|_1 = 1", r"\|u\|_1 = 1"),
        (r"\frac{\partial^2 (u^\top A u)}{\partial u \partial u^\top} = A", r"\nabla^2_u u^\top A u = A"),
    ],
)
def test_notation_with_one_meaning_needs_no_habits(written, meant):
    given = [SQUARES, r"u, v \in \mathbb{R}^n"]
    assert canonical(read_claim(written, given).statement) == canonical(read_claim(meant, given).statement)


def test_a_jacobian_is_refused_without_habits():
    with pytest.raises(InputError, match="Jacobian"):
        read_claim(r"\frac{\partial (Au)}{\partial u} = A", [SQUARES, r"u \in \mathbb{R}^n"])
