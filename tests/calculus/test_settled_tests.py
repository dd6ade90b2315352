"""A test in a limit is settled only if it has one truth value at every point that is near enough."""

import pytest
from proving import follows

from verify.kernel.calculus.limits import limit_by_expansion
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Symbol
from verify.operators.arithmetic import INFINITY, ONE, floor
from verify.operators.calculus import limit
from verify.operators.elementary import cos, sin
from verify.operators.logic import eq, gt, indicator

x, n = Symbol("x"), Symbol("n", INTEGER)


@pytest.mark.parametrize(
    ("variable", "point", "gap", "stays_positive"),
    [
        (x, INFINITY, 1 + cos(x), False),
        (x, INFINITY, x - floor(x), False),
        (n, INFINITY, 1 + (-ONE) ** n, False),
        (x, 0, x * sin(1 / x) ** 2, False),
        (x, INFINITY, 2 + cos(x), True),
        (x, INFINITY, x + cos(x), True),
        (x, 0, sin(x) ** 2, True),
        (x, INFINITY, x * (2 + sin(x)), True),
    ],
)
def test_a_gap_that_keeps_returning_to_zero_has_no_sign(variable, point, gap, stays_positive):
    goal = Claim(eq(limit(variable, point, 1, indicator(gt(gap, 0))), 1))
    assert follows(limit_by_expansion, goal, (1,)) is stays_positive
