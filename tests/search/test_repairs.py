"""Repairs: what the search suggests, and that a checked one reaches the user."""

import json

import pytest
from click.testing import CliRunner

import verify
from verify.cli.check import cli
from verify.notation import prose_to_text, read_claim
from verify.runtime.budget import Budget
from verify.search.repairs import suggestions

XYZ = ["X, Y, Z: random variable"]


@pytest.mark.parametrize(
    ("statement", "given", "repair"),
    [
        (r"2.02 H(X, Y, Z) \le H(X, Y) + H(Y, Z) + H(Z, X)", XYZ, "holds with 2 in place of 2.02"),
        (r"\ln x \le 0.3678 x", ["x > 0"], "holds with 1/e in place of 0.3678"),
        (r"\log(1 + x) \le 0.8047 \sqrt{x}", [r"x \ge 0"], "holds with 0.805 in place of 0.8047"),
        (r"(a + b + c)^2 \le 2 (a^2 + b^2 + c^2)", [], "holds with 3 in place of 2"),
        (r"\log x < x - 1", ["x > 0"], "holds with ≤ in place of <"),
        (r"e^x \le 1 + x", [], "holds with ≥ in place of ≤"),
        (r"\tanh x \le x", [], "holds for x ≥ 0"),
        (r"\nabla_x x^\top A x = 2 A x", [r"A \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n"], "holds for A = Aᵀ"),
    ],
)
def test_the_first_suggestion(statement, given, repair):
    sentence, _ = next(suggestions(read_claim(statement, given), Budget(1000)))
    assert prose_to_text(sentence) == repair


def test_a_claim_that_is_far_from_true_gets_none():
    assert list(suggestions(read_claim(r"H(X \mid Y) = H(Y \mid X)", ["X, Y: random variable"]), Budget(1000))) == []


def test_check_reports_a_repair():
    assert "It holds for x ≥ 0" in str(verify.check(r"x^3 \ge 0", timeout=60))


def test_the_command_reports_a_repair():
    result = CliRunner().invoke(cli, ["check", r"2.02 x y \le x^2 + y^2", "--json", "--timeout", "60"])
    assert result.exit_code == 1
    assert json.loads(result.stdout)["repair"].startswith("It holds with 2 in place of 2.02")
