"""`tested` needs many valid points, over every size and branch, in a search that ran to its end."""

import tracemalloc
from itertools import count

import pytest

import verify
from verify.engine import settling
from verify.engine.settling import settle
from verify.language.terms import Number
from verify.notation import read_claim
from verify.runtime.budget import Budget, OutOfBudget, hurrying, keep_time

pytestmark = pytest.mark.slow

PATIENCE = 60  # seconds, so that a busy machine changes nothing
LAW = ["P: distribution"]
GEOMETRIC = r"\sum_{k=0}^\infty x^k = 1/(1 - x)"


@pytest.fixture(autouse=True)
def no_library(monkeypatch):
    monkeypatch.setattr(settling, "proof_from_library", lambda claim, budget: None)


def searched(statement, given=(), budget=None):
    """The verdict when no prover succeeds."""
    return settle(read_claim(statement, given), budget or Budget(PATIENCE), 0, lambda claim, budget: None)


@pytest.mark.parametrize(
    ("statement", "given", "reason"),
    [
        ("H(X) + H(Y) > 1", [r"H(X) \ge 1/2", r"H(Y) \ge 1/2"], "the two sides meet"),
        (r"(x - \cos x)^2 > 0", [], "the two sides meet at x = 0.739"),
        ("|x| < 1", [r"\cos x = 1"], "too few values of x"),
        ("x y = 0", [r"\sin x = 0"], "too few values of x"),
        ("a = 0", [r"\forall x: a x \le b x"], "could not be confirmed"),
        (r"\lim_{n \to \infty} \sin n = 0", [r"n \in \mathbb{N}"], "undefined"),
        (r"\sum_{k=1}^n 1/k \le 20", [], "draw together as the sizes grow"),
        (r"\mathrm{Tr}(I_n) \le 5000", [], "draw together as the sizes grow"),
        (r"x \log x < 10^{40}", [r"x \log x \le 10^{40}"], "a given allows its two sides to be equal"),
        (r"I(X; Y) \le 10", [], "draw together as the sizes grow"),
        (r"H(P) \le 20", LAW, "draw together as the sizes grow"),
        (r"0 \le H(P) \le 20", LAW, "draw together as the sizes grow"),
        (r"H(X) \le H(Y) + 10", [], "draw together as the sizes grow"),
        (r"H(P) \le H(Q) + 12", ["P, Q: distribution"], "draw together as the sizes grow"),
        (r"(\inf_x f(x)) \int 1 \, d\nu > 0", [r"\nu: measure", "f: function", "f > 0"], "finite spaces only"),
    ],
)
def test_a_false_claim_without_an_exact_witness_is_undecided(statement, given, reason):
    verdict = searched(statement, given)
    assert (verdict.status, verdict.interrupted) == ("undecided", False)
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"D(P \| Q) > 0.3", ["P, Q: distribution", r"D(P \| Q) \ge 0.3"]),
        (r"x \ne \cos x", []),
        (GEOMETRIC, [r"-1 \le x < 1"]),
        ("H(X) < 3/2", [r"H(X) \le 3/2"]),
    ],
)
def test_a_witness_need_have_no_closed_form(statement, given):
    assert searched(statement, given).status == "refuted"


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"e^\pi > \pi^e", []),
        (r"1 + 10^{-30} > 1", []),
        (r"\sin x < x + y", ["x = 2", "y = x - 3"]),
        (r"n! \le 2^{n+1}", [r"n \in \mathbb{N}", r"n \le 4"]),
        ("e^x > 1 + x", [r"x \ne 0"]),
        (r"\tanh x < 1", []),
        (r"(x)_+ < \log(1 + e^x) \le (x)_+ + \log 2", []),
        (r"|x - \sin x| \le x^3/6", ["x > 0"]),
    ],
)
def test_a_true_claim_is_tested_though_its_points_are_few_or_its_sides_draw_together(statement, given):
    assert searched(statement, given).status == "tested"


def test_a_search_that_runs_out_of_work_is_undecided():
    verdict = searched(r"e^x \ge 1 + x", budget=Budget(0.3, clock=lambda: 0))
    assert (verdict.status, verdict.interrupted) == ("undecided", False)
    assert "did not reach its end" in verdict.reason


@pytest.mark.parametrize("tick", [2, 0.1])
def test_a_search_that_the_clock_cuts_short_is_undecided_and_says_so(tick):
    verdict = searched(r"e^x \ge 1 + x", budget=Budget(10, clock=count(0, tick).__next__))
    assert (verdict.status, verdict.interrupted) == ("undecided", True)


def test_a_prover_that_the_clock_cuts_short_leaves_the_claim_undecided():
    now, turns = [0], count()

    def slow(claim, budget):
        now[0] += 100 * next(turns)
        budget.spend()

    verdict = settle(read_claim(r"e^x \ge 1 + x", []), Budget(10, clock=lambda: now[0]), 0, slow)
    assert (verdict.status, verdict.interrupted, verdict.coverage.points > 1000) == ("undecided", True, True)


def test_a_busy_machine_does_not_shorten_a_turn_on_the_processor():
    now = [0]
    budget = Budget(10, clock=lambda: now[0])
    now[0] = 9
    turn = budget.on_the_processor(0.5).share(0.25)
    assert turn.seconds == 2.5
    now[0] = 11
    with pytest.raises(OutOfBudget):
        turn.spend()
    assert budget.interrupted


def test_an_overpriced_piece_costs_only_its_own_share():
    budget = Budget(10, clock=lambda: 0)
    with pytest.raises(OutOfBudget):
        budget.share(0.2).spend(10**9)
    assert budget.work == pytest.approx(8000)


def test_numbers_of_any_length_are_no_error():
    assert len(repr(Number(10**5000))) == 5001
    assert searched(r"a^3 + b^3 + c^3 \ge a + b + c", ["a, b, c > 0", "a b c = 1"]).status == "tested"


@pytest.mark.parametrize(
    ("answer", "reference", "given"),
    [
        ("H(P)", r"\min(H(P), 2)", LAW),
        ("0", r"\lfloor H(P) / 3 \rfloor", LAW),
        (
            r"\log\min(|\mathcal{Y}|, |\mathcal{Z}|)",
            r"\log\min(|\mathcal{X}|, |\mathcal{Y}|, |\mathcal{Z}|)",
            ["X, Y, Z: random variable"],
        ),
        (r"\min(m, n)", r"\min(m, k, n)", [r"A \in \mathbb{R}^{m \times k}", r"B \in \mathbb{R}^{k \times n}"]),
        (r"\mathrm{rank}(A)", r"\min(\mathrm{rank}(A), 9)", [r"A \in \mathbb{R}^{n \times n}"]),
        ("x", r"\min(x, 10^{200})", []),
    ],
)
def test_compare_reaches_every_branch(answer, reference, given):
    assert verify.compare(answer, reference, given).status == "refuted"


def test_a_branch_without_a_point_must_be_proved_not_to_occur():
    assert verify.compare(r"\min(TV(P, Q), 1)", "TV(P, Q)", ["P, Q: distribution"], timeout=PATIENCE).status == "tested"
    verdict = searched(r"H(P) = \min(H(P), 12)", LAW, Budget(10, clock=lambda: 0))
    assert (verdict.status, "no point at which 12 < H(P)" in verdict.reason) == ("undecided", True)


def test_compare_takes_no_memory_from_its_caller():
    tracemalloc.start()
    given = [r"A, B \in \mathbb{R}^{200 \times 200}"]
    verdict = verify.compare(r"\mathrm{Tr}(A) \mathrm{Tr}(B)", r"\mathrm{Tr}(AB)", given, timeout=PATIENCE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 << 20
    assert (verdict.status, verdict.interrupted) == ("undecided", False)
    assert "fails, at a point that is too large to confirm" in verdict.reason


def test_a_hurry_reaches_work_that_has_no_budget():
    with hurrying(-1):
        with pytest.raises(OutOfBudget):
            keep_time()
        with pytest.raises(OutOfBudget):
            Budget(10).spend()
    keep_time()
