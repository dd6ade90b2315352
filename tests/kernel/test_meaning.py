"""Claims at the edge of a domain, and certificates written against the rules. No search hides a false proof here."""

import pytest

import verify
from verify.backends.balls import truth
from verify.kernel.rewriting import replace
from verify.language.terms import Symbol
from verify.notation import read_claim
from verify.operators import conditions
from verify.operators.arithmetic import ZERO
from verify.operators.logic import all_of
from verify.provers import attempt, prove
from verify.runtime.budget import Budget

x, y = Symbol("x"), Symbol("y")
NATURAL = r"n \in \mathbb{N}"


def is_proved(claim):
    budget = Budget(600)
    budget.work = 3000
    return attempt(prove, claim, budget, 1) is not None


def fails_at(goals, point):
    """Whether some goal is defined and false at a point that meets its hypotheses."""
    return any(
        truth(all_of(*goal.hypotheses, *conditions(goal.statement)), point) and truth(goal.statement, point) is False
        for goal in goals
    )


# Each pair is a true statement and a false one, with the same givens and the same budget.
@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        (r"\inf_{x : x \log x \ge 0} x = 0", r"\inf_{x : x \log x \ge 1} x = 0", []),
        (r"\sum_{k=0}^2 k \log k = 2 \log 2", r"\sum_{k=0}^2 k \log k = 0", []),
        (
            r"\lim_{n \to \infty} \sqrt[n]{a} = \mathbf{1}\{a > 0\}",
            r"\lim_{n \to \infty} \sqrt[n]{a} = 1",
            [r"a \ge 0"],
        ),
        (r"\lim_{n \to \infty} r^{-n} = 0", r"\lim_{n \to \infty} r^n = \infty", ["r = -2"]),
        (r"\lim_{n \to \infty} \sqrt[2n+1]{x} = -1", r"\lim_{n \to \infty} \sqrt[2n+1]{x} = 1", ["x < 0", NATURAL]),
        (r"\frac{d}{dx} x^n = n x^{n-1}", r"\frac{d}{dx} x^n = 0", ["x = 0", NATURAL]),
        (r"\frac{d}{dx} (x |a|^{x^2}) = \mathbf{1}\{a \ne 0\}", r"\frac{d}{dx} (x |a|^{x^2}) = 1", ["x = 0"]),
        (r"\sup_{x \in [-2,1]} x^p = 4", r"\sup_{x \in [-2,1]} x^p = 1", ["p = 2"]),
        (r"\lim_{x \to 0} x^n = 0", r"\lim_{x \to 0} 1/x^n = \infty", ["n = 1"]),
        (r"\lim_{x \to 0} x^{1/3} = 0", r"\lim_{x \to 0} 1/x^{1/3} = \infty", []),
        (r"x \ne 0", "x > 0", ["x^y = 4"]),
        (r"x \ne 0", "x > 0", [r"\sqrt[n]{x} = -2 \lor \sqrt[n]{x} = 2"]),
        (r"x^5 \ge x + 1", "x^5 > x + 1", [r"\frac{1}{x^5-x-1} > 0 \lor x^5 = x + 1"]),
        (r"\sup_p \mathbb{E}[X] = 1", r"\sup_p \mathbb{E}[X] = \infty", [r"X \sim Bern(p)"]),
        (r"\sup_p \mathbb{E}[X] = 3", r"\sup_p \mathbb{E}[X] = \infty", [r"X \sim Bin(3, p)"]),
        (r"\mathbb{E}[R Y] = 0", r"\mathbb{E}[R/Y] = 0", [r"R \sim Rademacher", r"Y \sim Exp(1)"]),
    ],
)
def test_the_provers_tell_the_true_from_the_false(true, false, given):
    assert is_proved(read_claim(true, given))
    assert not is_proved(read_claim(false, given))


@pytest.mark.parametrize(
    ("statement", "given", "status"),
    [
        (r"\sup_{p, q} TV(Bern(p), Bern(q)) \le 1", [], "proved"),
        (r"p \le 1", [r"\mathbb{E}_{x \sim Bern(p)}[x] > 1/2"], "proved"),
        ("b > a", [r"\mathbb{E}_{x \sim Unif(a, b)}[x] = 0"], "proved"),
        (r"\lim_{n \to \infty} a^{1/n} = 0", ["a = 0"], "proved"),
        (r"\lim_{n \to \infty} \sqrt[n]{a} = 1", [r"a \ge 0"], "refuted"),
        (r"\frac{d^2}{dx^2} x^n = 0", ["x = 0", NATURAL], "refuted"),
        ("x > 0", ["x^y = 4"], "refuted"),
        (r"k \le n", [r"\binom{n}{k} = 0"], "refuted"),
        (r"\lim_{n \to \infty} (-1)^n = 1", [NATURAL], "refuted"),
        ("x > 0", [r"\log x > 1 \lor e^x = x^2"], "refuted"),
        (r"x \ge 0", ["x^y = z", r"(y - 1001.5)^2 \le 1"], "refuted"),
        (r"\sup_{x \in [0, 8]} x^{2/3} = 4", [], "proved"),
        (r"\sup_{x \in [-8, 1]} x^{2/3} = 4", [], "undecided"),
        (r"x \ge 0", ["x^{1/3} = y"], "undecided"),
    ],
)
def test_verdicts(statement, given, status):
    assert verify.check(statement, given).status == status


def test_an_answer_has_the_solutions_of_each_side_of_an_or():
    assert verify.compare(r"\log x > 1 \lor x = -1", "x > e").status == "refuted"
    assert verify.compare(r"1/x > 1 \lor x = 0", r"0 \le x < 1").status == "undecided"


def test_replacing_a_symbol_by_zero_keeps_a_counterexample():
    assert fails_at(replace(read_claim(r"x \log x = 1", ["x = 0"]), x, ZERO).goals, {x: ZERO})
