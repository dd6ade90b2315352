"""The provers alone, with no search for a counterexample to hide a false proof."""

import tomllib
from pathlib import Path

import pytest

from verify.engine.settling import attempt
from verify.kernel.certificates import check
from verify.kernel.rules.calculus import check_closing
from verify.kernel.rules.calculus.formulas import has_analytic_part
from verify.notation import read_claim, read_expression
from verify.provers import prove
from verify.provers.calculus import close
from verify.runtime.budget import Budget

STATEMENTS = tomllib.loads(Path(__file__).with_name("statements.toml").read_text("utf-8"))["statement"]


def work_of(seconds):
    """A budget that a loaded machine does not shorten."""
    budget = Budget(600)
    budget.work = Budget(seconds).work
    return budget


@pytest.mark.parametrize("case", STATEMENTS, ids=lambda case: case["true"])
def test_a_statement_is_proved_and_its_false_neighbour_is_not(case):
    claim = read_claim(case["true"], case.get("given", []))
    certificate = prove(claim, work_of(10))
    assert certificate is not None
    assert check(claim, certificate).axioms
    assert case["wrong"][0] in case["true"]
    neighbour = read_claim(case["true"].replace(*case["wrong"]), case.get("given", []))
    assert attempt(prove, neighbour, work_of(0.2), 1) is None


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        (r"\int_{-1}^1 1/x \, dx", []),
        (r"\int_{-\infty}^\infty x \, dx", []),
        (r"\int_0^\infty \cos x \, dx", []),
        (r"\sum_{k=0}^\infty (-1)^k", []),
        (r"\lim_{x \to 0} 1/x", []),
        (r"\lim_{x \to \infty} \sin x", []),
        (r"\frac{d}{dx} |x|", ["x = 0"]),
        (r"\frac{d}{dx} \sqrt{x}", [r"x \ge 0"]),
        # The series converges, to -log 2, but not absolutely.
        (r"E[(-2)^X / X]", [r"X \sim \mathrm{Geom}(1/2)"]),
        # Averaging over either variable first would give 0 or ∞ - ∞.
        (r"E[X / Y]", [r"X \sim N(0, 1)", r"Y \sim \mathrm{Exp}(1)"]),
        (r"E[X e^{Y^2}]", [r"X \sim N(0, 1)", r"Y \sim N(0, 1)"]),
        (r"E[X e^{Y}]", [r"X \sim N(0, 1)", r"Y \sim \mathrm{Exp}(1)"]),
    ],
)
def test_what_does_not_exist_gets_no_value(expression, given):
    claim = read_expression(expression, given)
    closed, _ = check_closing(claim, attempt(close, claim, work_of(0.3), 1) or ())
    assert has_analytic_part(closed.statement)
