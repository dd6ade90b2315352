"""Givens that a model meets only by not reading them, and givens that hold at one point on the way to a limit."""

from fractions import Fraction

import pytest

from verify.engine.settling import settle
from verify.kernel.models import judge_model
from verify.kernel.witness import Counterexample
from verify.language.models import Entries, Model, coordinates
from verify.notation import read_claim
from verify.runtime.budget import Budget

LARGE, IID = r"n \to \infty", r"X_1, \dots, X_n: iid"
PAIR, F = "X, Y: real random variable", r"f: \mathbb{R} \to \mathbb{R}"


def status(statement, *given):
    return settle(read_claim(statement, given), Budget(10, clock=lambda: 0.0), 0).status


def test_the_argument_of_a_constant_function_must_be_defined():
    assert status("y > 0", F, r"f(\log y) \ge 0") == "proved"
    assert status("y > 1", F, r"f(\log y) \ge 0") == "refuted"


@pytest.mark.parametrize("given", [r"\log X \perp Y", r"\log X \overset{d}{=} \log Y"])
@pytest.mark.parametrize(("shift", "refutes"), [(-2, False), (1, True)])
def test_a_variable_on_a_factor_of_its_own_must_be_defined(given, shift, refutes):
    claim = read_claim(r"\mathbb{E}[X] > 5", [PAIR, given])
    factors = ((Fraction(1, 2),) * 2,) * 2
    entries = {x: Entries((), (z + shift,)) for x, z in zip(claim.symbols, coordinates(factors), strict=True)}
    assert isinstance(judge_model(claim, Model({}, factors, {}, entries)), Counterexample) == refutes


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"\mathbb{E}[X] = O(1)", [LARGE, PAIR, r"\mathbb{E}[X] = n"]),
        (r"\mathbb{E}[X_1^2] = O(1)", [LARGE, IID, r"X_i \sim N(0, n)"]),
        ("f(1) = O(1)", [r"x \to \infty", F, r"f(1) \ge x"]),
        ("x = O(1)", [r"x \to \infty", PAIR, r"\mathbb{E}[X] \ge x", r"\mathbb{E}[X] \le 5"]),
        ("s = O(1)", [LARGE, r"a_1, \dots, a_n: real", r"s = \sum_{i=1}^n a_i"]),
        ("z = O(1)", [r"d \to \infty", r"A \in \mathbb{R}^{d \times d}", r"y = \mathrm{rank}(A)", "z = y"]),
    ],
)
def test_a_given_that_moves_with_the_limit_proves_no_order(statement, given):
    assert status(statement, *given) in ("undecided", "refuted")


def test_a_sample_may_grow():
    given = LARGE, IID, r"\mathrm{Var}(X_i) = \sigma^2"
    assert status(r"\mathrm{Var}(\frac{1}{n} \sum_{i=1}^n X_i) = O(1/n)", *given) == "proved"


def test_a_sum_may_have_a_name():
    given = LARGE, r"a_1, \dots, a_n: real", r"0 \le a_i \le 1", r"s = \sum_{i=1}^n a_i"
    assert status("s = O(n)", *given) == "proved"
