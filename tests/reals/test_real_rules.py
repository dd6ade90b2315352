"""Each rule is shown a use that is right, and data that would make it prove something false."""

from contextlib import suppress

import pytest

from verify.kernel.limits import limit_of
from verify.kernel.rejection import Rejected
from verify.kernel.rules import cases as extrema
from verify.kernel.rules.reals import algebra, cases
from verify.kernel.rules.reals.slopes import End, between_ends, from_anchor
from verify.kernel.signs import QUICK, NeedsCase, region_of
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, apply
from verify.notation import read_claim, read_expression
from verify.operators import expand, expand_claim
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, max_
from verify.operators.elementary import log
from verify.operators.logic import gt, lt

x, y, u, n = Symbol("x"), Symbol("y"), Symbol("u"), Symbol("n", INTEGER)
WHOLE = r"n \in \mathbb{Z}"


def goal(statement, *given):
    return expand_claim(read_claim(statement, given))


def term(text, *given):
    return expand(read_expression(text, given).statement)


def settles(rule, claim, *data):
    """Whether the rule applies, and z3 shows each goal that it leaves."""
    with suppress(Rejected):
        return all(region_of(left.hypotheses).shows(left.statement) for left in rule(claim, *data).goals)
    return False


ORIGIN, FAR = End(ZERO), End(INFINITY, as_limit=True)
# The rule, a goal and data that it settles, and a false goal with the data that comes nearest.
USES = [
    (algebra.by_ranges, (goal("x^2 + 1 > 0"),), (goal("x^2 > 0"),)),
    (algebra.by_ranges, (goal("x y > 0", "x, y > 0"),), (goal("x y > 0", "x > 0", r"y \ge 0"),)),
    (algebra.by_solver, (goal("x + 1/x > 1", "x > 0"), QUICK), (goal("x + 1/x > 2", "x > 0"), QUICK)),
    # z3 gives 1/0 a value, from which nothing may be learnt.
    (algebra.by_solver, (goal(r"x = 0 \lor x/x = 1"), QUICK), (goal(r"x \ne 0 \lor x \log(1/x) = 1"), QUICK)),
    (algebra.by_solver, (goal(r"n^2 \ge n", WHOLE), QUICK), (goal(r"x^2 \ge x"), QUICK)),
    (algebra.by_normal_form, (goal(r"\sqrt{x^2} = x", "x > 0"),), (goal(r"\sqrt{x^2} = x"),)),
    (algebra.by_normal_form, (goal(r"x \log e^{1/x} = 1", "x > 0"),), (goal(r"x \log e^{1/x} = 1", r"x \ge 0"),)),
    (algebra.by_normal_form, (goal(r"x \le x"),), (goal("x < x"),)),
    (algebra.rearrange, (goal("x < x^2", "x > 1"), ONE, x, 1 / x), (goal("x < x^2", r"x \ge 0"), ONE, x, 1 / x)),
    (algebra.rearrange, (goal("x < 2x", "x > 0"), ZERO, x, ONE), (goal("2x < x", "x > 0"), ZERO, x, -ONE)),
    (algebra.rearrange, (goal("x < x + 1"), ZERO, ONE, ONE), (goal("x + 1 < x"), ZERO, ONE, ONE)),
    (algebra.suffices, (goal("x^3 > 0", "x > 1"), (gt(x, 0),)), (goal("x^3 > 2", "x > 1"), (gt(x, 0),))),
    (algebra.suffices, (goal("x^2 > 0", "x > 1"), (gt(1 / x**2, 0),)), (goal("x^2 > 0"), (gt(1 / x**2, 0),))),
    (algebra.take_logarithms, (goal("x < 2x", "x > 0"),), (goal("x < 2x"),)),
    (algebra.exponentiate, (goal("x < x + 1"),), (goal("x < x"),)),
    (algebra.raise_sides, (goal("x < 2x", "x > 0"), 2), (goal("x < 2x", "x < 0"), 2)),
    (algebra.raise_sides, (goal("|x| = x", "x > 0"), 2), (goal("-x = x", "x > 0"), 2)),
    (algebra.raise_sides, (goal(r"1 \le 2"), 1), (goal(r"2 \le 1"), 0)),
    (algebra.by_boxes, (goal("e^x > 2.7 x", "0 < x < 2"), 999), (goal("e^x > 2.72 x", "0 < x < 2"), 999)),
    (algebra.by_boxes, (goal("e^x > x", "0 < x < e^{-y^2}"), 99), (goal("e^x > x^3", "x > 0"), 99)),
    (cases.by_cases, (goal(r"|x| \ge x"), gt(x, 0)), (goal(r"x \ne 0"), gt(1 / x, 0))),
    (cases.by_contradiction, (goal("x > 0", "x > 1"),), (goal("x > 1", r"x \ge 1"),)),
    (cases.refute_hypothesis, (goal("y > 0", "x > 1", "x < 0"), lt(x, 0)), (goal("y > 0", "x > 1"), lt(x, 0))),
    (cases.note, (goal("x > 0", "x > 1"), gt(log(x), 0)), (goal("x > 0"), gt(log(x) ** 2 + 1, 0))),
    (cases.eliminate, (goal("x > y", "x = y + 1"), x, y + 1), (goal("x > y"), x, y + 1)),
    (cases.introduce, (goal("x > 0", "x > 1"), u, 1 / x), (goal("x > 0"), x, ONE)),
    (cases.introduce, (goal(r"x^2 \ge 0"), u, x), (goal(r"x \ne 0"), u, 1 / x)),
    (cases.introduce, (goal(r"x^2 \ge 0"), u, x), (goal("x > 0"), u, u + 1)),
    (
        cases.name_quantity,
        (
            goal(r"x \mathrm{Tr}(A)^2 \ge 0", "x > 0", A := r"A \in \mathbb{R}^{2 \times 2}"),
            term(r"\mathrm{Tr}(A)", A),
            u,
        ),
        (goal(r"x^{6/2} \ge 0"), term("6/2"), u),
    ),
    (
        cases.by_induction,
        (goal(r"n^2 \ge n", WHOLE, r"n \ge 1"), n, ONE, ()),
        (goal(r"n^2 \ge 2n", WHOLE, r"n \ge 1"), n, Number(2), ()),
    ),
    (cases.settle_infinities, (goal(r"x < x \cdot \infty", "x > 0"),), (goal(r"x < x \cdot \infty", r"x \ge 0"),)),
    (extrema.by_largest, (goal(r"|x| \ge x"), abs_(x)), (goal(r"x \ne 0"), max_(1 / x, 0))),
    (extrema.by_sign, (goal(r"x^2 \ge 0"), x), (read_claim(r"x \log y > -\infty", ["x = 0"]), log(y))),
    (
        from_anchor,
        (goal(r"\log(1+x) \le x", r"x \ge 0"), x, ORIGIN, 1, (), False),
        (goal(r"\log(1+x) < x", r"x \ge 0"), x, ORIGIN, 1, (), True),
    ),
    # Each false function below has the right slope wherever it has one, but a pole, a jump or a stop in the way.
    (
        from_anchor,
        (goal(r"1/(1-x) \ge 1", "0 < x < 1"), x, ORIGIN, 1, (ONE,), False),
        (goal(r"1/(1-x) \ge 1", "x > 0"), x, ORIGIN, 1, (), False),
    ),
    (
        from_anchor,
        (goal(r"x^3 \ge 0", "x > 0"), x, ORIGIN, 1, (), False),
        (goal(r"\lfloor x \rfloor \le x/2", "x > 0"), x, ORIGIN, 1, (), False),
    ),
    (
        from_anchor,
        (goal("x^2 < 2x", "0 < x < 1"), x, ORIGIN, 1, (ONE,), True),
        (goal("x^2 < 2x", "x > 0"), x, ORIGIN, 1, (ONE,), True),
    ),
    (
        from_anchor,
        (goal("1/x > 0", "x > 0"), x, FAR, -1, (ZERO,), True),
        (goal("1/x > 0.1", "x > 0"), x, FAR, -1, (ZERO,), True),
    ),
    (
        between_ends,
        (goal(r"x^2 \le x", r"0 \le x \le 1"), x, ORIGIN, End(ONE), True),
        (goal("x^2 < x", r"0 \le x \le 1"), x, ORIGIN, End(ONE), True),
    ),
    (
        between_ends,
        (goal(r"x^2 \le x", "0 < x < 1"), x, ORIGIN, End(ONE), False),
        (goal(r"x^2 \ge x", "0 < x < 1"), x, ORIGIN, End(ONE), False),
    ),
]


@pytest.mark.parametrize(("rule", "right", "damaged"), USES, ids=[use[0].name for use in USES])
def test_a_rule_settles_a_true_goal_and_not_its_false_neighbour(rule, right, damaged):
    assert settles(rule, *right)
    assert not settles(rule, *damaged)


def test_only_a_hypothesis_is_restated():
    claim = goal("x > 0", r"\log e^x > 1")
    assert settles(algebra.restate_hypothesis, claim, claim.hypotheses[0])
    assert not settles(algebra.restate_hypothesis, claim, gt(x, 1))


def test_a_condition_in_an_untaken_branch_is_not_granted():
    assert settles(cases.within_domain, goal(r"x \ne 0 \land 1/x \ne 0"))
    assert not settles(
        cases.within_domain, goal(r"\begin{cases} x/x & x \ne 0 \\ 0 & \text{otherwise} \end{cases} = 1")
    )


def test_no_case_is_split_on_a_series_that_may_diverge():
    series = term(r"\sum_{k=0}^\infty (-1)^k")
    with pytest.raises(Rejected):
        cases.by_cases(Claim(lt(x, INFINITY)), gt(series, 0))


def test_the_small_quantity_of_a_limit_cannot_be_assumed_anything():
    with pytest.raises(NeedsCase) as undecided:
        limit_of(apply("exp", y / x), x, ZERO, 1, region_of(()))
    assert undecided.value.condition.free == {y}
    with pytest.raises(Rejected):
        limit_of(abs_(x - y), x, ZERO, 1, region_of((lt(y, Symbol("#h")),)))
