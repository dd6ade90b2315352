"""One subtly false claim for each method of the search; true neighbours that it must leave alone; and its witnesses."""

import numpy as np
import pytest

from verify.explain.counterexamples import presented
from verify.notation import read_claim, to_text
from verify.runtime.budget import Budget, OutOfBudget
from verify.search import Depth, satisfiable, search
from verify.search.draws import Dice
from verify.search.edge_cases import edge_case
from verify.search.space import Space

PQ = ["P, Q: distribution"]
XYZ = ["X, Y, Z: random variable"]
SQUARE = [r"A, B \in \mathbb{R}^{n \times n}"]
BINOMIAL = [r"n \in \mathbb{N}", r"p, \delta \in (0, 1)", r"X \sim \mathrm{Bin}(n, p)"]
SLOPES = [r"a_0 \ge a_1 - s h", r"a_2 \ge a_1 + s h", r"b_1 \ge b_0 + c_0 h", r"b_0 \ge b_1 - c_1 h", "h > 0"]
SLOPES += [r"b_2 \ge b_1 + c_1 h", r"b_1 \ge b_2 - c_2 h", *(rf"|a_{i} - b_{i}| \le \epsilon" for i in range(3))]
SQUARES = " + ".join(f"x_{{{i}}}^2" for i in range(20))


def findings(statement, given=(), seed=0, seconds=4):
    """With an allowance of work, and no clock."""
    budget = Budget(seconds)
    budget.deadline += 1000
    return search(read_claim(statement, given), budget, seed, Depth.THOROUGH)


FALSE = {
    "a constant off by 0.01%": (r"TV(P, Q) \le \sqrt{D(P \| Q) / 2.0002}", PQ),
    "beside a point of equality": (
        r"\mathbb{E}_P[f] - \mathbb{E}_Q[f] \le \sqrt{1.999 D(P \| Q)}", [*PQ, "f: function", r"\|f\|_\infty \le 1"]
    ),
    "at the end of the domain": (r"e^x \le 1 + x + x^2", [r"x \le 1.7934"]),
    "at one irrational point": ("x^x > e^{-1/e}", ["x > 0"]),
    "at one point of the plane": (r"(x - \pi)^2 + (y - e)^2 > 0", []),
    "on a curve": ("a b < a^3/3 + 2 b^{3/2}/3", ["a, b > 2"]),
    "where many numbers are zero": (" + ".join(f"x_{{{i}}}^2" for i in range(40)) + " > 0", []),
    "in a valley of twenty dimensions": (
        " + ".join(f"x_{{{i}}} x_{{{i + 1}}}" for i in range(19)) + rf" \le 0.98 ({SQUARES})", []
    ),
    "below rounding error": (r"\log(1 + e^x) \le x", [r"x \ge 40"]),
    "past the range of floats": (r"\log \log x \le 10", ["x > 3"]),
    "at a mass below that range": (r"D(P \| Q) \le 10^6 TV(P, Q)", ["P, Q: positive distribution"]),
    "far in a normal tail": (r"1 - \Phi(x) \ge e^{-x^2/2} / 10^6", [r"x \ge 0"]),
    "where a condition underflows": (r"\frac{d^2}{dx^2} \log \Phi(x) \ge -0.9999", []),
    "far in a binomial tail": (r"\mathbb{P}(X \ge (1 + \delta) n p) \le e^{-\delta^2 n p / 2}", BINOMIAL),
    "on a parity": ("H(X, Y, Z) = H(X) + H(Y) + H(Z)", [*XYZ, r"X \perp Y", r"X \perp Z", r"Y \perp Z"]),
    "on a sum modulo four or more": (r"I(X; Y \mid Z) \le I(X; Y) + \log 3", XYZ),
    "on a Markov chain": (r"I(X; Z) \le 0.9999 I(X; Y)", [*XYZ, r"X \to Y \to Z"]),
    "from dimension 5": (r"\mathrm{Tr}(A) \le 4", [*SQUARE, "A^2 = A", r"A = A^\top"]),
    "on orthogonal matrices": (r"\det A \ge 0", [*SQUARE, r"A^\top A = I"]),
    "under the Loewner order": (r"A^2 \succeq B^2", [*SQUARE, r"B \succeq 0", r"A \succeq B"]),
    "under many givens": (r"|s - c_1| \le \epsilon / h + c_2 - c_0", SLOPES),
    "by a derivative": (r"\frac{d^3}{dx^3} \log(1 + e^x) \le 0.0962", []),
    "by a value under a supremum": (r"\sup_{x > 0} x e^{-x} \le 0.3678", []),
    "by the first terms of a series": (r"\sum_{k=1}^\infty 1/k^3 \le 1.202", []),
    "by a part of an integral": (r"\int_0^\infty e^{-x^3} dx \le 0.89", []),
}  # fmt: skip


@pytest.mark.parametrize("how", FALSE)
def test_a_false_claim_is_refuted(how):
    assert findings(*FALSE[how]).counterexample is not None


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"D(P \| Q) \ge 2 TV(P, Q)^2", PQ),
        (r"\log(1 + e^x) > x", []),
        (r"x \log x \ge -1/e", [r"x \ge 0"]),
    ],
)
def test_rounding_raises_no_false_alarm_on_a_tight_claim(statement, given):
    found = findings(statement, given, seconds=0.3)
    assert (found.counterexample, found.suspicion) == (None, None)
    assert found.coverage.points > 1000


@pytest.mark.parametrize(
    ("statement", "given", "point"),
    [
        (r"2^n \ge n^2", [r"n \in \mathbb{N}"], "3"),
        (r"x \log x > -1/e", ["x > 0"], "1/e"),
        (r"\log x < x - 1", ["x > 0"], "1"),
        (r"\det A \le \mathrm{Tr}(A)^2 / 5", [r"A \in \mathbb{R}^{2 \times 2}", r"A \succ 0"], "[[1, 0], [0, 1]]"),
    ],
)
def test_a_witness_is_simple(statement, given, point):
    assert [to_text(value) for _, value in presented(findings(statement, given).counterexample).point] == [point]


def test_a_witness_has_the_smallest_alphabet():
    (_, size), _ = presented(findings(r"H(P) \le 3", PQ).counterexample).point
    assert to_text(size) == "21"  # e³ = 20.09


def test_the_seed_decides_the_witness():
    statement, given = FALSE["a constant off by 0.01%"]
    assert findings(statement, given, seed=5) == findings(statement, given, seed=5)


def test_a_violation_that_balls_cannot_confirm_is_only_a_suspicion():
    found = findings(r"\sum_{k=1}^\infty 1/k^3 \ge 1.21")
    assert found.counterexample is None
    assert "could not be confirmed" in found.suspicion.template


def test_no_point_is_counted_under_contradictory_givens():
    claim = read_claim("x > 0", [r"x + 1 \le x"])
    assert not satisfiable(claim, Budget(100))
    assert "no point" in search(claim, Budget(100)).reason.template


def test_a_budget_that_runs_out_while_hypothesis_shrinks_keeps_the_counterexample():
    space, found = Space(read_claim("x > 0")), findings("x > 0", []).counterexample
    verdicts = [found]

    def judge(point):
        if not verdicts:
            raise OutOfBudget
        return verdicts.pop()

    with np.errstate(all="ignore"):
        bases = space.draw(Dice(np.random.default_rng(0), 8), {})
        assert edge_case(space, bases, 0, 20, judge) is found


def test_a_number_is_not_solved_for_from_a_table():
    assert findings("c > 0", ["P: distribution", "f: function", "f = c"]).counterexample is not None
