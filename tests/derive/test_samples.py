import pytest

import verify

PATIENCE = 120  # seconds, for a loaded machine
MOMENTS = [r"X_1, \dots, X_n: real random variable", r"\mathbb{E}[X_i] = \mu", r"\mathrm{Var}(X_i) = v"]
INDEPENDENT = [*MOMENTS, r"X_1, \dots, X_n: independent"]
ONE = ["X: real random variable", r"\mathrm{Var}(X) = v"]


def iid(law):
    return [rf"X_i \overset{{iid}}{{\sim}} {law}"]


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("expression", "given", "result"),
    [
        (r"\mathbb{E}[\sum_{i=1}^n X_i]", MOMENTS, r"\mu n"),
        (r"\mathrm{Var}(a X + b)", ONE, "a^{2} v"),
        (r"\mathbb{E}[(X - c)^2]", [*ONE, r"\mathbb{E}[X] = \mu"], r"v + (c - \mu)^{2}"),
        (r"D(P^{\otimes n} \| Q^{\otimes n})", ["P, Q: distribution"], r"n D\left(P \,\middle\|\, Q\right)"),
        slow(r"\mathrm{Var}(\sum_{i=1}^n a_i X_i)", INDEPENDENT, r"v \sum_{i = 1}^{n} (a_{i})^{2}"),
        slow(r"\mathbb{E}[e^{t \sum_{i=1}^n X_i}]", iid("N(0, 1)"), "e^{n t^{2}/2}"),
        slow(r"\mathrm{Var}(\bar{X})", [*iid(r"\mathrm{Laplace}(m, b)"), "b > 0"], r"\frac{2 b^{2}}{n}"),
        slow(r"\mathbb{P}(\max_{i \le n} X_i \le t)", [*iid(r"\mathrm{Unif}(0, 1)"), "0 < t < 1"], "t^{n}"),
        slow(r"\mathbb{E}[\prod_{i=1}^n X_i]", [*iid(r"\mathrm{Exp}(a)"), "a > 0"], "a^{-n}"),
    ],
)
def test_a_quantity_of_a_sample_is_written_in_what_is_given(expression, given, result):
    derived = verify.derive(expression, given, timeout=PATIENCE)
    assert (derived.result, derived.status) == (result, "proved")


def test_what_the_givens_leave_open_is_named():
    derived = verify.derive(r"\mathrm{Var}(\sum_{i=1}^n X_i)", MOMENTS, timeout=PATIENCE)
    assert derived.result is None
    assert "no closed form was found for" in str(derived)


def test_entropies_do_not_add_without_independence():
    given = [r"X_1, \dots, X_n: random variable on \mathcal{X}", "P: distribution", r"X_i \sim P"]
    derived = verify.derive("H(X^n)", given, timeout=PATIENCE)
    assert derived.result is None
    assert "the one candidate is wrong" in str(derived)
