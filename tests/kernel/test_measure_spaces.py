"""What no rule may suppose of a space that need not be finite."""

import pytest

from verify.kernel.logic import by_cases
from verify.kernel.reals import by_ranges, by_solver
from verify.kernel.rejection import Rejected
from verify.kernel.signs import QUICK
from verify.notation import read_claim


@pytest.mark.parametrize(
    "apply_rule", [lambda goal: by_solver(goal, QUICK), by_ranges, lambda goal: by_cases(goal, goal.statement)]
)
def test_no_rule_takes_a_supremum_over_a_measure_space_for_a_number(apply_rule):
    positive = r"0 < e^{-\sup_x f(x)}"
    apply_rule(read_claim(positive, "f: function"))
    with pytest.raises(Rejected, match="may be infinite"):
        apply_rule(read_claim(positive, ["f: function", r"\nu: measure", r"\int 1 d\nu = 1"]))
