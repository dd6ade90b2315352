"""Counterexamples that balls at one point cannot show: extrema from both sides, missing limits, and crossings."""

from dataclasses import replace
from fractions import Fraction

import pytest

from verify.backends.balls import truth
from verify.backends.evaluation import Unevaluable
from verify.engine.settling import settle
from verify.kernel.crossings import judge_crossing
from verify.kernel.models import instance
from verify.language.models import Model, Path
from verify.language.terms import Number, Symbol
from verify.notation import read_claim
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.logic import eq
from verify.runtime.budget import Budget

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def verdict(statement, *given):
    return settle(read_claim(statement, given), Budget(10, clock=lambda: 0.0), 0)


@pytest.mark.parametrize(
    ("extremum", "low", "high"),
    [
        (r"\inf_{x : x \log x \ge 1} x", "1.763", "1.764"),  # 1/W(1)
        (r"\sup_x (\sin x - x^2)", "0.232", "0.233"),
        pytest.param(r"\inf_{x : x \le 4} (\sqrt{x} + e^{-3 x})", "0.929", "0.931", marks=pytest.mark.slow),
        pytest.param(r"\inf_{x : 0 \le x \le 2} x \log(2 x)", "-0.185", "-0.183", marks=pytest.mark.slow),  # -1/(2e)
    ],
)
def test_an_extremum_is_enclosed_from_both_sides(extremum, low, high):
    assert truth(read_claim(f"{low} < ({extremum}) < {high}").statement, bits=1024) is True


@pytest.mark.parametrize(
    ("statement", "given", "told"),
    [
        (r"\lim_{n \to \infty} (-1)^n = 1", [], "n = 2 k + 1"),
        (r"\lim_{x \to 0} \sin(1/x) = 0", [], "x = 1/(2 π k"),
        (r"\lim_{x \to 0} e^{-1/x} = 0", [], "x = -1/k"),
        (r"x > 1", [r"\cos x = x"], "between 0.738 and 0.74"),
        pytest.param(r"\sum_{k=0}^\infty x^k = 1/(1 - x)", ["x < 1"], "x = -1", marks=pytest.mark.slow),
        pytest.param(r"\int_0^\infty \sin x \, dx = 1", [], "x = 2 π k", marks=pytest.mark.slow),
        pytest.param(r"H(X \mid Y) < 1/2", [r"H(X \mid Y) \le 1/2"], "H(X | Y) = 1/2", marks=pytest.mark.slow),
    ],
)
def test_a_false_claim_is_refuted(statement, given, told):
    assert told in str(verdict(statement, *given).counterexample)


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement",
    [r"\lim_{n \to \infty} (-1)^n \ne 1", r"\lim_{n \to \infty} \sin(\pi n) = 0", r"\lim_{x \to 0^+} |x|/x = 1"],
)
def test_a_path_refutes_nothing_that_a_reader_takes_for_true(statement):
    assert verdict(statement).status != "refuted"


@pytest.mark.parametrize(
    ("limit", "path"),
    [
        (r"\lim_{x \to 0^+} |x|/x", Path(ONE, ZERO, -1)),
        (r"\lim_{x \to \infty} e^{-x}", Path(Number(-1), ZERO, 1)),
        (r"\lim_{x \to \infty} e^{-x}", Path(ZERO, ONE, 1)),
        (r"\sum_{k=0}^\infty 2^{-k}", Path(ONE, Number(Fraction(1, 2)), 1)),
    ],
)
def test_a_path_must_approach_the_point_as_the_limit_does(limit, path):
    claim, model = read_claim(f"({limit}) = 7"), Model({}, (), {}, {})
    instance(claim, replace(model, path=Path(ONE, ZERO, 1)))
    with pytest.raises(Unevaluable, match="a path does not"):
        instance(claim, replace(model, path=path))


@pytest.mark.parametrize(
    ("side", "given", "ends", "is_one"),
    [
        ("e^x - x", "x > 0", ("1.5", "1.51"), True),
        ("e^x - x", "x > 0", ("1.4", "1.5"), False),  # no change of sign
        ("e^x - x", "x > 1.506", ("1.5", "1.51"), False),
        (r"2 \lfloor x \rfloor", "x > 0", ("1.9", "2.1"), False),
        (r"(2 + 2 \cdot \mathbf{1}\{x > 2\})", "x > 0", ("1.9", "2.1"), False),
        (r"\min(4, \infty \cdot x)", r"x \ge 0", ("0", "1"), False),
        (r"4 e^{-\infty \cdot x}", r"x \ge 0", ("0", "1"), False),
        ("3 + 1/(x - 2)", "x > 0", ("1.9", "2.1"), False),
        (r"\sum_{k=1}^n 2", r"n \in \mathbb{N}", ("1", "2"), False),
    ],
)
def test_a_crossing_needs_a_continuous_change_of_sign(side, given, ends, is_one):
    claim = read_claim(rf"{side} \ne 3", [given])
    (x,) = claim.symbols
    assert isinstance(x, Symbol)
    start, end = ({x: Number(Fraction(value))} for value in ends)
    assert (judge_crossing(claim, start, end, eq(*claim.statement.args)) is not None) is is_one
