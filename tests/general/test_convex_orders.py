"""Orders of growth: true claims beside their false neighbours, and evidence that must not be accepted."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from verify.engine.orders.answers import agreement
from verify.engine.orders.evidence import Choice, Path, to_prove, to_refute
from verify.engine.orders.meaning import Approach
from verify.engine.settling import settle
from verify.engine.verdict import Verdict
from verify.kernel.rejection import Rejected
from verify.language.errors import InputError
from verify.language.sorts import INTEGER
from verify.language.terms import Symbol
from verify.notation import read_claim, read_together
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.logic import le
from verify.runtime.budget import Budget

SMALL, LARGE, CONSTANT = r"x \to 0", r"n \to \infty", "C: absolute constant"
SAMPLE = r"X_1, \dots, X_n: real random variable"


def verdict(statement: str, *given: str) -> Verdict:
    return settle(read_claim(statement, given), Budget(10, clock=lambda: 0.0), 0)


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        (r"\log(1 + x) = x + O(x^2)", r"\log(1 + x) = x + o(x^2)", [SMALL]),
        (r"n! \sim \sqrt{2 \pi n} (n/e)^n", r"n! \sim \sqrt{\pi n} (n/e)^n", [LARGE]),
        (r"n^2 + n = \Theta(n^2)", r"n^2 + n = \Theta(n^3)", [LARGE]),
        (r"n^2 \ge \Omega(n \log n)", r"n \ge \Omega(n \log n)", [LARGE]),
        (r"n^9 \le 2^n", r"2^n \le n^9", [LARGE]),
        (r"\sin(a x) = O(x)", r"\sin(a x) = O(x^2)", [SMALL]),
        (r"\log(1 + x) \lesssim x", r"\log(1 + x) \asymp x", [r"x \ge 0"]),
        (r"(a + b)^2 \le C (a^2 + b^2)", r"a^2 + b^2 \le C (a + b)^2", [CONSTANT]),
        (r"\|x\|_2 \lesssim \|x\|_1", r"\|x\|_1 \lesssim \|x\|_2", [r"x \in \mathbb{R}^n"]),
    ],
)
def test_a_claim_and_its_neighbour(true: str, false: str, given: list[str]) -> None:
    assert verdict(true, *given).status == "proved"
    assert verdict(false, *given).status == "refuted"


def test_a_constant_is_the_same_for_all_letters_but_that_of_an_order_is_not() -> None:
    assert verdict("a x = O(x)", SMALL, "a > 0").status == "proved"
    assert verdict(r"a x \lesssim x", "a, x > 0").status == "refuted"


def test_a_limit_has_two_sides_unless_a_given_picks_one() -> None:
    assert verdict(r"|x| \sim x", SMALL).status == "refuted"
    assert verdict(r"|x| \sim x", SMALL, "x > 0").status == "proved"


def test_a_path_may_go_through_a_random_variable() -> None:
    given = ["X: real random variable", r"\|X\|_{\psi_2} \le K", CONSTANT]
    assert verdict(r"\mathbb{E}[e^{\lambda X}] \le \exp(C \lambda^2 K^2)", *given).status == "refuted"


def test_givens_that_fail_near_the_limit_prove_nothing() -> None:
    assert verdict("n = O(1)", r"n \le m", LARGE).status == "undecided"


@pytest.mark.parametrize(
    ("given", "lasts"),
    [
        ([SAMPLE, r"X_1, \dots, X_n: iid", r"\mathbb{E}[X_i] = \mu", r"|X_i| \le K"], True),
        ([r"P: distribution", r"X_1, \dots, X_n: iid", r"X_i \sim P"], True),
        ([SAMPLE, r"\mathbb{E}[X_i] = i", r"\mathbb{E}[X_i] \le 1"], False),
        ([SAMPLE, r"X_1, \dots, X_n: iid", r"\mathbb{E}[X_i X_1] = 1", r"\mathbb{E}[X_i] = 0"], False),
        ([SAMPLE, r"\mathbb{E}[X_i] = 0", r"\mathbb{E}[X_2] = 1"], False),
        ([r"a_1, \dots, a_n \in \mathbb{R}", r"a_i \ge i", r"a_i \le K"], False),
        ([r"A \in \mathbb{S}^n_{++}", r"A \succeq I", r"\mathrm{Tr}(A) \le 5"], False),
    ],
)
def test_givens_need_an_example_unless_copies_of_one_member_meet_them(given: list[str], lasts: bool) -> None:
    claim = read_claim(r"n \ge 0", [*given, LARGE])
    choice = Choice(near=(le(1, Symbol("n", INTEGER)),))
    with nullcontext() if lasts else pytest.raises(Rejected, match="may fail near the limit"):
        to_prove(claim, choice)


@pytest.mark.slow
def test_givens_that_hold_for_a_short_sample_alone_prove_nothing() -> None:
    growing = [SAMPLE, r"\mathbb{E}[X_i] = i", LARGE]
    assert verdict(r"\mathbb{E}[X_n] \le 0", *growing, r"\mathbb{E}[X_i] \le 1").status == "undecided"
    assert verdict("a_n = O(1)", r"a_1, \dots, a_n \in \mathbb{R}", r"0 \le a_i \le 1 / i", LARGE).status == "proved"


@pytest.mark.parametrize(
    ("statement", "given"),
    [("x^2 = O(x)", []), ("O(x) = x", [SMALL]), (r"\neg (x = O(1))", [SMALL]), ("x > 0", [r"x \lesssim 1"])],
)
def test_a_mark_with_no_one_meaning_is_refused(statement: str, given: list[str]) -> None:
    with pytest.raises(InputError):
        verdict(statement, *given)


def test_evidence_for_one_claim_is_none_for_another() -> None:
    true, false = verdict("x^2 = O(x)", SMALL), verdict("x = O(x^2)", SMALL)
    with pytest.raises(ValueError, match="no evidence"):
        replace(true, claim=false.claim)
    with pytest.raises(ValueError, match="no evidence"):
        replace(false, claim=true.claim)


def test_a_constant_may_not_depend_on_a_letter_nor_a_held_letter_move() -> None:
    a, n = Symbol("a"), Symbol("x")
    with pytest.raises(Rejected):
        to_prove(read_claim(r"a \le C", [CONSTANT]), Choice(((Symbol("C"), a),)))
    claim = read_claim("a = O(1)", [r"x \to \infty"])
    assert to_refute(claim, Path(((a, ONE),), Approach(n, INFINITY)))
    with pytest.raises(Rejected):
        to_refute(claim, Path(((a, n),), Approach(n, INFINITY)))


@pytest.mark.parametrize(
    ("answer", "status"),
    [("x - x^2/2 + O(2 x^3)", "proved"), ("x + O(x^3)", "refuted"), ("x - x^2/2 + O(x^2)", "refuted")],
)
def test_answers_agree_if_they_allow_the_same_functions(answer: str, status: str) -> None:
    mine, theirs = read_together([answer, "x - x^2/2 + O(x^3)"], [SMALL])
    statement = agreement(mine.statement, theirs.statement)
    assert statement is not None
    assert settle(mine.showing(statement), Budget(10, clock=lambda: 0.0), 0).status == status


def test_a_taylor_polynomial_includes_its_order() -> None:
    assert verdict(r"\mathrm{taylor}(e^x, x, 0, 2) = 1 + x + x^2/2").status == "proved"
    assert verdict(r"\mathrm{taylor}(e^x, x, 0, 2) = 1 + x").status == "refuted"
