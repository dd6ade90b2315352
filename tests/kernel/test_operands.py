"""Operators that read the look of an operand, so that an equal operand would change their meaning."""

import pytest

from verify.kernel.instances import use_theorem
from verify.kernel.logic import by_definition
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import rewrite
from verify.language.claims import Claim
from verify.language.sorts import Matrix, Table
from verify.language.terms import Number, Symbol
from verify.operators.arithmetic import INFINITY, ONE, ZERO, mul
from verify.operators.collections import interval, member, set_where
from verify.operators.elementary import log
from verify.operators.logic import FALSE, eq, gt, ne
from verify.operators.matrices import inner
from verify.operators.tables import table_norm

a, x = Symbol("a"), Symbol("x")
MINUS_ONE = Number(-1)


@pytest.mark.parametrize(
    ("statement", "path", "new"),
    [
        (eq(log(MINUS_ONE) * (ONE * log(ONE)), 0), (0, 1), ZERO * log(ONE)),
        (eq(inner(log(MINUS_ONE), log(ONE)), 0), (0, 1), ZERO),
        (member(log(ONE), set_where(x, eq(log(MINUS_ONE) * x, 0))), (0,), ZERO),
        (member(INFINITY, set_where(x, eq(x - x, 0))), (1, 1, 0), ZERO),
        (member(INFINITY, interval(0, INFINITY + 0, 0, 0)), (1, 1), INFINITY),
        (eq(table_norm(Symbol("f", Table(("X",))), INFINITY), 1), (0, 1), INFINITY + 0),
    ],
)
def test_an_operand_whose_look_counts_is_not_rewritten(statement, path, new):
    with pytest.raises(Rejected):
        rewrite(Claim(statement), 0, path, new)


def test_a_matrix_does_not_become_the_weight_of_a_logarithm():
    """0 · log(-1) is 0, but a matrix times log(-1) is undefined."""
    v = Symbol("v", Matrix("n"))
    theorem = Claim(gt(a, 0), (eq(mul(log(a), v), v),))
    with pytest.raises(Rejected):
        use_theorem(Claim(gt(MINUS_ONE, 0)), theorem, ((a, MINUS_ONE), (v, ZERO)))


def test_a_matrix_that_may_be_infinite_does_not_become_a_number():
    """∞ · 1 is defined, but ∞ · v is not, so the theorem holds for want of a point."""
    v = Symbol("v", Matrix("n"))
    theorem = Claim(FALSE, (eq(INFINITY * v, INFINITY * v), ne(v, 0 * v)))
    with pytest.raises(Rejected, match="infinite"):
        use_theorem(Claim(FALSE), theorem, ((v, ONE),))


def test_the_brackets_around_a_matrix_that_may_be_infinite_count():
    """(0 · ∞) A is 0, but ∞ A is undefined."""
    A = Symbol("A", Matrix(2, 2))
    assert by_definition(Claim(eq(0 * (a * A), 0 * A)), eq((0 * a) * A, 0 * A)).goals
    with pytest.raises(Rejected):
        by_definition(Claim(eq(0 * (INFINITY * A), 0 * A)), eq((0 * INFINITY) * A, 0 * A))
