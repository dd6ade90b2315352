"""Each rule is shown a use that is right, and data that would make it prove something false."""

import pytest
from proving import follows

from verify.backends.balls import truth
from verify.kernel import infinities, logic, reals, rewriting
from verify.kernel.limits import limit_of
from verify.kernel.rejection import Rejected
from verify.kernel.signs import QUICK, NeedsCase, region_of
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, apply, walk
from verify.notation import read_claim, read_expression
from verify.operators import conditions, expand, expand_claim
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, max_
from verify.operators.elementary import log
from verify.operators.logic import all_of, gt, lt
from verify.provers.reals import tactics
from verify.provers.reals.boxes import by_bisection
from verify.provers.reals.mean_value import between_ends, from_anchor

x, y, u, n = Symbol("x"), Symbol("y"), Symbol("u"), Symbol("n", INTEGER)
WHOLE = r"n \in \mathbb{Z}"


def goal(statement, *given):
    return expand_claim(read_claim(statement, given))


def term(text, *given):
    return expand(read_expression(text, given).statement)


def fails_at(goals, point):
    """Whether some goal is defined and false at a point that meets its hypotheses."""
    return any(
        truth(all_of(*goal.hypotheses, *conditions(goal.statement)), point) and truth(goal.statement, point) is False
        for goal in goals
    )


ORIGIN, FAR = (ZERO, False), (INFINITY, True)
# The rule, a goal and data that it settles, and a false goal with the data that comes nearest.
USES = [
    (reals.by_ranges, (goal("x^2 + 1 > 0"),), (goal("x^2 > 0"),)),
    (reals.by_ranges, (goal("x y > 0", "x, y > 0"),), (goal("x y > 0", "x > 0", r"y \ge 0"),)),
    (reals.by_solver, (goal("x + 1/x > 1", "x > 0"), QUICK), (goal("x + 1/x > 2", "x > 0"), QUICK)),
    # z3 gives 1/0 a value, from which nothing may be learnt.
    (reals.by_solver, (goal(r"x = 0 \lor x/x = 1"), QUICK), (goal(r"x \ne 0 \lor x \log(1/x) = 1"), QUICK)),
    (reals.by_solver, (goal(r"n^2 \ge n", WHOLE), QUICK), (goal(r"x^2 \ge x"), QUICK)),
    (reals.by_normal_form, (goal(r"\sqrt{x^2} = x", "x > 0"),), (goal(r"\sqrt{x^2} = x"),)),
    (reals.by_normal_form, (goal(r"x \log e^{1/x} = 1", "x > 0"),), (goal(r"x \log e^{1/x} = 1", r"x \ge 0"),)),
    (reals.by_normal_form, (goal(r"x \le x"),), (goal("x < x"),)),
    (tactics.rearrange, (goal("x < x^2", "x > 1"), ONE, x, 1 / x), (goal("x < x^2", r"x \ge 0"), ONE, x, 1 / x)),
    (tactics.rearrange, (goal("x < 2x", "x > 0"), ZERO, x, ONE), (goal("2x < x", "x > 0"), ZERO, x, -ONE)),
    (tactics.rearrange, (goal("x < x + 1"), ZERO, ONE, ONE), (goal("x + 1 < x"), ZERO, ONE, ONE)),
    (tactics.suffices, (goal("x^3 > 0", "x > 1"), (gt(x, 0),)), (goal("x^3 > 2", "x > 1"), (gt(x, 0),))),
    (tactics.suffices, (goal("x^2 > 0", "x > 1"), (gt(1 / x**2, 0),)), (goal("x^2 > 0"), (gt(1 / x**2, 0),))),
    (tactics.take_logarithms, (goal("x < 2x", "x > 0"),), (goal("x < 2x"),)),
    (tactics.exponentiate, (goal("x < x + 1"),), (goal("x < x"),)),
    (tactics.raise_sides, (goal("x < 2x", "x > 0"), 2), (goal("x < 2x", "x < 0"), 2)),
    (tactics.raise_sides, (goal("|x| = x", "x > 0"), 2), (goal("-x = x", "x > 0"), 2)),
    (tactics.raise_sides, (goal(r"x < x + 1"), 3), (goal(r"2 \le 1"), 0)),
    (
        reals.by_boxes,
        (goal("e^x > 2 x", "0 < x < 2"), (x, (x, (), ()), (x, (), ()))),
        (goal("e^x > 3 x", "0 < x < 2"), (x, (x, (), ()), (x, (), ()))),
    ),
    (reals.by_boxes, (goal("x < 3", "0 < x < 2"), (x, (), ())), (goal("x < 1.5", "0 < x < 2"), (x, ()))),
    (reals.by_boxes, (goal("x < 3", "0 < x < 2"), ()), (goal("x = 3", "0 < x < 2"), ())),
    (
        by_bisection,
        (goal("x + y < 1.5", "x, y > 0", "x < 1", "y < 1", "x + y < 1"), 99),
        (goal("x + y < 0.9", "x, y > 0", "x < 1", "y < 1", "x + y < 1"), 99),
    ),
    (
        by_bisection,
        (goal(r"\lfloor x \rfloor < x + 0.9", "0 < x < 3"), 99),
        (goal(r"\lfloor x \rfloor < x - 0.1", "0 < x < 3"), 99),
    ),
    (by_bisection, (goal("e^x > 2.7 x", "0 < x < 2"), 999), (goal("e^x > 2.72 x", "0 < x < 2"), 999)),
    (by_bisection, (goal("e^x > x", "0 < x < e^{-y^2}"), 99), (goal("e^x > x^3", "x > 0"), 99)),
    (logic.by_cases, (goal(r"|x| \ge x"), gt(x, 0)), (goal(r"x \ne 0"), gt(1 / x, 0))),
    (logic.by_contradiction, (goal("x > 0", "x > 1"),), (goal("x > 1", r"x \ge 1"),)),
    (tactics.refute_hypothesis, (goal("y > 0", "x > 1", "x < 0"), lt(x, 0)), (goal("y > 0", "x > 1"), lt(x, 0))),
    (logic.cut, (goal("x > 0", "x > 1"), gt(log(x), 0)), (goal("x > 0"), gt(log(x) ** 2 + 1, 0))),
    (rewriting.replace, (goal("x > y", "x = y + 1"), x, y + 1), (goal("x > y"), x, y + 1)),
    (tactics.introduce, (goal("x > 0", "x > 1"), u, 1 / x), (goal("x > 0"), x, ONE)),
    (tactics.introduce, (goal(r"x^2 \ge 0"), u, x), (goal(r"x \ne 0"), u, 1 / x)),
    (tactics.introduce, (goal(r"x^2 \ge 0"), u, x), (goal("x > 0"), u, u + 1)),
    (
        tactics.name_quantities,
        (
            goal(r"x \mathrm{Tr}(A)^2 \ge 0", "x > 0", A := r"A \in \mathbb{R}^{2 \times 2}"),
            ((u, term(r"\mathrm{Tr}(A)", A)),),
        ),
        (goal(r"x^{6/2} \ge 0"), ((u, term("6/2")),)),
    ),
    (
        logic.by_induction,
        (goal(r"n^2 \ge n", WHOLE, r"n \ge 1"), n, ONE, ()),
        (goal(r"n^2 \ge 2n", WHOLE, r"n \ge 1"), n, Number(2), ()),
    ),
    (infinities.absorb_infinities, (goal(r"x < x \cdot \infty", "x > 0"),), (goal(r"x < x \cdot \infty", r"x \ge 0"),)),
    (tactics.by_largest, (goal(r"|x| \ge x"), abs_(x)), (goal(r"x \ne 0"), max_(1 / x, 0))),
    (logic.by_cases, (goal(r"x^2 \ge 0"), gt(x, 0)), (goal("y > 0", r"x \log y = 0"), gt(log(y), 0))),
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
        (goal(r"x^2 \le x", r"0 \le x \le 1"), x, ORIGIN, (ONE, False), True),
        (goal("x^2 < x", r"0 \le x \le 1"), x, ORIGIN, (ONE, False), True),
    ),
    (
        between_ends,
        (goal(r"x^2 \le x", "0 < x < 1"), x, ORIGIN, (ONE, False), False),
        (goal(r"x^2 \ge x", "0 < x < 1"), x, ORIGIN, (ONE, False), False),
    ),
]


@pytest.mark.parametrize(("rule", "right", "damaged"), USES, ids=[use[0].name for use in USES])
def test_a_rule_settles_a_true_goal_and_not_its_false_neighbour(rule, right, damaged):
    assert follows(rule, *right)
    assert not follows(rule, *damaged)


def test_only_a_hypothesis_is_restated():
    claim = goal("x > 0", r"\log e^x > 1")
    assert follows(tactics.restate_hypothesis, claim, claim.hypotheses[0])
    assert not follows(tactics.restate_hypothesis, claim, gt(x, 1))


def test_a_condition_in_an_untaken_branch_is_not_granted():
    assert follows(tactics.within_domain, goal(r"x = 0 \lor 1/x \ne 0"))
    assert not follows(
        tactics.within_domain, goal(r"\begin{cases} x/x & x \ne 0 \\ 0 & \text{otherwise} \end{cases} = 1")
    )


def test_no_case_is_split_on_a_series_that_may_diverge():
    series = term(r"\sum_{k=0}^\infty (-1)^k")
    assert not follows(logic.by_cases, Claim(lt(x, INFINITY)), gt(series, 0))


def test_the_small_quantity_of_a_limit_cannot_be_assumed_anything():
    with pytest.raises(NeedsCase) as undecided:
        limit_of(apply("exp", y / x), x, ZERO, 1, region_of(()))
    assert undecided.value.condition.free == {y}
    with pytest.raises(Rejected):
        limit_of(abs_(x - y), x, ZERO, 1, region_of((lt(y, Symbol("#h")),)))


@pytest.mark.parametrize(
    ("statement", "point"),
    [
        (r"x \log \max(x, 0) + \max(x, 0) = 1", {x: ZERO}),
        (r"\max(x, 0) \log x + \max(x, 0) = 1", {x: -ONE}),
        (r"\log y \cdot |\log x| = 1", {x: ONE, y: -ONE}),
    ],
)
def test_a_case_of_an_extremum_keeps_a_counterexample(statement, point):
    claim = read_claim(statement, [])
    extremum = next(term for term in walk(claim.statement) if term.op in ("max", "abs"))
    assert fails_at(tactics.by_largest(claim, extremum).goals, point)


@pytest.mark.parametrize("name", ["#h", "#L", "#z"])
def test_a_parameter_is_not_taken_for_the_small_quantity(name):
    assert limit_of(x + y, x, ZERO, 1, region_of(())) == y
    with pytest.raises(Rejected):
        limit_of(x + Symbol(name), x, ZERO, 1, region_of(()))


@pytest.mark.parametrize(("given", "allows_negative"), [(r"x \ge 0", False), (r"x \ge -1", True)])
def test_the_domain_of_a_power_keeps_only_the_cases_that_the_hypotheses_leave(given, allows_negative):
    (goal,) = tactics.within_domain(read_claim("x^y = 1", given)).goals
    domain = goal.hypotheses[-1]
    assert truth(domain, {x: -ONE, y: ONE}) is allows_negative
    assert truth(domain, {x: ZERO, y: ONE})
    assert truth(domain, {x: ZERO, y: -ONE}) is False


def test_a_hypothesis_is_not_refuted_where_a_side_of_it_is_undefined():
    claim = read_claim("x > 0", [r"\log x > x \lor x = -1"])
    assert not follows(tactics.refute_hypothesis, claim, claim.hypotheses[0])


def test_facts_cannot_be_used_and_then_withdrawn():
    claim = read_claim("x > 0", [])
    assert fails_at(tactics.suffices(claim, (claim.statement,)).goals, {x: ZERO})


@pytest.mark.parametrize("steep", [True, False, -2])
def test_a_strict_inequality_needs_a_steep_rise(steep):
    assert fails_at(from_anchor(goal("x - x > 0", "x > 0"), x, ORIGIN, 1, (), steep).goals, {x: ONE})


@pytest.mark.parametrize(
    ("claim", "data", "reason"),
    [
        (goal("x > 0", "x > 0"), (x, ORIGIN, 0, (), True), "a side is"),
        (goal("x = 0"), (x, ORIGIN, 1, (), True), "not an inequality"),
        (goal(r"x < \infty"), (x, ORIGIN, 1, (), True), "finite numbers"),
        (goal("x > 0"), (x, (x - 1, False), 1, (), True), "depend on the variable"),
        (goal("n > 0", WHOLE), (n, (Symbol("n"), False), 1, (), True), "name is taken"),
        (goal("x > 0"), (x, (-INFINITY, False), 1, (), True), "may be infinite"),
        (goal("x > 0"), (x, (INFINITY, True), 1, (), True), "may be infinite"),
        (goal("x > 0"), (x, (-INFINITY, True), 1, (), True), "without bound"),
    ],
)
def test_an_anchor_must_be_an_end_of_an_interval_of_the_variable(claim, data, reason):
    with pytest.raises(Rejected, match=reason):
        from_anchor(claim, *data)


def test_a_jump_cannot_hide_in_a_sum():
    """The summand is 1 for x > 0, and 0 at 0, where 0 log u = 0."""
    claim = read_claim(r"\sum_y P(y) x \log(e^{1/x}) \ge 1/2", ["P: distribution", r"0 \le x \le 1"])
    with pytest.raises(Rejected, match="does not see into"):
        from_anchor(claim, x, (ONE, False), -1, (ZERO,), False)


def test_two_variables_of_one_name_have_each_their_own_centre():
    k = Symbol("x", INTEGER)
    claim = Claim(lt(0, (x - k) ** 2 - 200), (lt(0, k), lt(k, 1), lt(10, x), lt(x, 11)))
    assert not follows(reals.by_boxes, claim, ())
    assert follows(reals.by_boxes, claim.showing(lt(0, (x - k) ** 2 - 50)), ())


def test_a_maximum_of_derivatives_that_may_not_exist_may_be_infinite():
    largest = r"\max_{y} (P(y) \partial_x |x|)"
    with pytest.raises(Rejected):
        reals.by_solver(read_claim(f"{largest} < 1 + {largest}", ["P: distribution"]), QUICK)
