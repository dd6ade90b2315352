"""What has no value gets none. `tests/provers/test_statements.py` proves `statements.toml`."""

import pytest
from proving import work_of

from verify.kernel.calculus.closing import check_closing, has_analytic_part
from verify.notation import read_expression
from verify.provers import attempt
from verify.provers.calculus import close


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
    closed, _ = check_closing(claim, attempt(close, claim, work_of(300), 1) or ())
    assert has_analytic_part(closed.statement)
