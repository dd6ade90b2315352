"""What a reading adds to a formula is reported, and what has two meanings is refused."""

import pytest

from verify import InputError
from verify.language.sorts import Table
from verify.notation import prose_to_text, read_claim, read_together, to_text
from verify.notation.habits import Doubt, Habits
from verify.notation.written import read_as_written
from verify.search.generic import Points


def as_written(statement, *given):
    reading = read_as_written(statement, given, None, Habits())
    assert not reading.unread
    return reading.claim


def holds(claim):
    showing = Points(claim).test(claim.statement)
    assert showing.holds or showing.fails, showing.reason
    return showing.holds


@pytest.mark.parametrize(
    ("statement", "condition"),
    [
        (r"\inf_{u \in B} e^{g(u)} > 0", "B is finite and not empty"),
        (r"\sum_{u \in G} p(u) = 1", "u has no values outside G"),
        (r"\sum_{u \in G} g(u) = \sum_u g(u)", "u has no values outside G"),
        (r"\sum_{k=1}^m p(k) = 1", "k has no values but those from 1 to m"),
        (r"\sum_j a_j \le n \max_j a_j", "j runs from 1 to n"),
        ("P(X_i = a) = P(X_j = a)", "x_i, x_j have one law"),
        (r"p(u, v; \eta) = p(u | v; \eta) p(v)", "p is taken at η throughout"),
        (r"E_\eta[X] = E[X]", "every mean is taken under η"),
        ("E_X[XY] = E[XY]", "a mean over X averages all that is random"),
        (r"\mathrm{Var}(X + N) = \mathrm{Var}(X)", "N is not random"),
        (r"\frac{d}{dt} (t u) = u", "u does not depend on t"),
        (r"\max_w J = J", "J does not depend on w"),
        ("(U + V)(U - V) = U^2 - V^2", "U, V are numbers"),
        (r"|u \cdot w| = |u| |w|", "u, w are numbers"),
        (r"\arg\min_u (g(u) + R) = \arg\min_u g(u)", "R is a constant"),
        (r"\mathrm{tr}(A C) = C \mathrm{tr}(A)", "C is a number"),
        ("O(n) - O(n) = 0", "orders of growth that are written alike are equal"),
    ],
)
def test_a_step_reports_what_it_needs(statement, condition):
    assert condition in map(prose_to_text, read_as_written(statement, (), None, Habits()).claim.presumed)


@pytest.mark.parametrize(
    "statement",
    [
        "E[ab] = E[a] E[b]",
        r"\sum_{u \in A} g(u) = \sum_u g(u)",
        r"\sum w x = w_1 \sum x",
        r"\sum_{k=1}^\infty p(k) = \sum_{k=0}^\infty p(k)",
        r"\sum p \log p = 0",
    ],
)
def test_a_false_step_is_not_read_as_a_true_one(statement):
    assert not holds(as_written(statement))


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"\sum_u \sum_v p(u, v) q(v)", r"\sum_v p(v) q(v)", r"\sum_v p(v)^2"),
        (r"\sum_z p(x, z; \theta)", r"p(x; \theta)", "1"),
        (r"\sum_{u'} p(v | u') p(u') p(u | v)", "p(u, v)", "p(u) p(v)"),
        (r"\sum_{u \in B} (p(u) + 1)", r"|B| + \sum_{u \in B} p(u)", r"|B| + \sum_u p(u)"),
        (r"\sum_u (u + 1) p(u)", r"1 + \sum_u u p(u)", "1"),
        (r"E_{q(z)}[g(z)] + \sum_z q(z)", r"\sum_z q(z) (g(z) + 1)", "1"),
        (r"D(p \| q)", r"\sum_{i=1}^n (p_i \log \frac{p_i}{q_i} + p_i - q_i)", r"\sum_{i=1}^n p_i \log q_i"),
    ],
)
def test_finite_sums_over_laws_are_tables(left, right, wrong):
    claim = as_written(f"{left} = {right}")
    assert any(isinstance(x.sort, Table) for x in claim.symbols)
    assert holds(claim)
    assert not holds(as_written(f"{left} = {wrong}"))


@pytest.mark.parametrize("statement", [r"U^\top V = V U^\top", r"u^\top A v = v^\top A u"])
def test_no_reading_takes_a_matrix_beside_arrays_for_a_number(statement):
    assert not holds(read_as_written(statement, (), None, Habits(otherwise=frozenset([Doubt.SHAPE]))).claim)


def test_a_part_may_be_the_support():
    second = Habits(otherwise=frozenset([Doubt.BINDER]))
    reading = read_as_written(r"\log \sum_{u \in B} 2 p(u) = \log 2", (), None, second)
    assert holds(reading.claim)
    assert "u has no values outside B" in map(prose_to_text, reading.claim.presumed)


def test_a_variance_among_the_parameters_is_not_squared_again():
    law, left = r"X \sim N(\mu, \sigma^2)", r"f_X(\mu; \mu, \sigma^2)"
    assert holds(as_written(rf"{left}^2 = \frac{{1}}{{2 \pi \sigma^2}}", law))


def test_a_parameter_that_varies_keeps_its_density():
    claim = as_written(r"\sum_u \frac{\partial}{\partial \theta} p(u; \theta) = 0")
    assert not any(isinstance(x.sort, Table) for x in claim.symbols)


@pytest.mark.parametrize(
    ("left", "right", "wrong", "given"),
    [
        (r"\sum (a_i + b_i)", r"\sum_i a_i + \sum b_i", r"\sum a_i", ""),
        (r"\sum p \log p", "-H(p)", "H(p)", "p: distribution"),
        (r"\sum P(x)^2", r"\sum_x P(x)^2", "1", "P: distribution"),
        (r"\sum_{x \in A} P(x)", "P(A)", "1", "P: distribution"),
        (r"\sum_{x \in A} (x + 1)", r"|A| + \sum_{x \in A} x", "|A|", ""),
        (r"\sum_{i \in S} (a_i + 1)", r"|S| + \sum_{i \in S} a_i", r"m + \sum_i a_i", r"a_1, \dots, a_m: real"),
        (r"\sum_{(i, j) \in E} 2 a_i a_j", r"2 \sum_{(i, j) \in E} a_j a_i", r"2 (\sum a_i)^2", ""),
        ("P(x | y) P(y)", "P(y | x) P(x)", "P(x) P(y)", ""),
        (r"E_{x \sim P(x)}[f(x)]", r"\sum_x f(x) P(x)", r"\sum_x f(x)", ""),
        (r"E[Y; \eta]", r"\int y p(y; \eta) dy", r"\int y^2 p(y; \eta) dy", ""),
        (r"\int e^{-t^2} dt", r"\sqrt{\pi}", r"\sqrt{\pi} / 2", ""),
        (r"\int_{-1}^1 \mathrm{Unif}(t; 0, 1) dt", "1", "2", ""),
        (r"\|u + v\|^2", r"\|u\|^2 + \|v\|^2", r"\|u\|^2", r"u, v \in \mathbb{R}^3; u \perp v"),
        ("w'", "w - 1", "w", r"w \leftarrow w - 1"),
    ],
)
def test_check_reads_what_has_one_meaning(left, right, wrong, given):
    assert holds(read_claim(f"{left} = {right}", given))
    assert not holds(read_claim(f"{left} = {wrong}", given))


def test_a_density_has_the_mass_one_and_a_named_one_its_support():
    assert "p(y ; η) dy = 1" in to_text(read_claim(r"\int p(y; \eta) dy < 2").hypotheses[0])
    assert "0 < t" in map(prose_to_text, read_claim(r"\mathrm{Exp}(t; 1) = e^{-t}").presumed)


@pytest.mark.parametrize(
    "statement",
    [
        r"\sum a_{ij} = 0",
        r"\sum a_n = 1",
        r"\sum_{x \in A} x \le A",
        r"\sum_{i \in S} a_i = \sum_{i \in S^c} a_i",
        r"\int t e^{-t} dt = 1",
        r"\int e^{-t^2} dt = \int_0^\infty e^{-t^2} dt",
        r"\int t e^{-t^2} dt = -e^{-t^2} / 2",
        r"\frac{\partial}{\partial \eta} p(u | v) = 0",
        r"E_{z \sim q(z | x)}[L] = L",
        r"E_{x \sim P(x)}[f(x)] = f(0)",
    ],
)
def test_check_refuses_what_has_two(statement):
    with pytest.raises(InputError):
        read_claim(statement)


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        (r"\sum_{i=0}^n a_i", r"\sum a_i"),
        ("a_1 + a_2", r"\sum a_i"),
        (r"\sum_{i=1}^n a_i", r"\sum_{i \in I} a_i"),
        (r"\sqrt{\pi} / 2", r"\int e^{-t^2} dt"),
        ("p(x | y)", "P(x | y)"),
    ],
)
def test_an_answer_that_may_mean_its_reference_is_refused(reference, answer):
    with pytest.raises(InputError):
        read_together([reference, answer])
