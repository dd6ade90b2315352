"""What a hypothesis does not grant, and where the body of a binder must be defined."""

import pytest
from proving import follows

from verify.kernel.calculus.closing import spell_out_analysis
from verify.kernel.domains import is_granted, known
from verify.kernel.infinities import by_form
from verify.kernel.logic import by_definition
from verify.kernel.witness import judge
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Number, Symbol, has
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, abs_, is_defined, sqrt
from verify.operators.calculus import derivative, integral, limit, sum_, sup
from verify.operators.collections import finite_set, member
from verify.operators.elementary import factorial, sin
from verify.operators.laws import average, bernoulli
from verify.operators.logic import TRUE, and_, cases, eq, gt, indicator, le, lt, ne, not_, or_

a, x = Symbol("a"), Symbol("x")
k, n = Symbol("k", INTEGER), Symbol("n", INTEGER)


@pytest.mark.parametrize("term", [sum_(k, 1, n, 1 / a), integral(x, 0, n, 1 / a), sup(x, lt(x * x, n), 1 / a)])
def test_a_range_that_may_be_empty_grants_nothing_of_its_body(term):
    assert not is_granted(Claim(ne(a, 0), (lt(term, 1),)))


def test_a_range_that_is_not_empty_grants_the_conditions_of_its_constants():
    assert is_granted(Claim(ne(a, 0), (lt(sum_(k, 1, 3, 1 / a) + integral(x, 0, INFINITY, x / a), 1),)))


def test_an_integral_grants_nothing_of_isolated_points():
    """At n = -1 the integral is ∞, though its body has no value at 0."""
    assert not any(has(fact, "forall") for fact in known(Claim(TRUE, (is_defined(integral(x, -1, 1, abs_(x) ** n)),))))


@pytest.mark.parametrize(
    "term",
    [
        integral(x, -a, 0, sqrt(-x)),
        integral(x, 0, x, sqrt(-x * x)),
        integral(x, 0, 1, abs_(1 / (a * x))),
        sum_(k, k + 1, k + 1, 1 / (k - k)),
    ],
)
def test_a_body_must_be_defined_over_its_range(term):
    assert not follows(by_form, Claim(is_defined(term)))


def test_a_body_may_be_undefined_at_an_end():
    assert follows(by_form, Claim(is_defined(integral(x, 0, 1, abs_(1 / x)))))


def test_a_false_conjunction_may_have_an_undefined_part():
    wave = limit(x, INFINITY, 0, sin(x))
    assert not follows(by_form, Claim(is_defined(wave), (not_(and_(lt(1, 0), gt(wave, 0))),)))


@pytest.mark.parametrize(
    "statement",
    [
        not_(and_(gt(factorial(a), 0), gt(cases(1, gt(a, -1)), 0))),
        lt(factorial(a), indicator(or_(gt(cases(1, gt(a, -1)), 0), TRUE))),
    ],
)
def test_a_condition_that_one_part_forgets_is_not_kept_by_another(statement):
    """Γ(-1/2) < 0, but (-3/2)! is undefined."""
    assert not follows(by_definition, Claim(statement, (expand(statement),)), expand(statement))


def test_a_compound_test_that_a_definition_hides_grants_nothing():
    """1 is in the set, whether or not its first element is defined."""
    test = member(1, finite_set(average(k, bernoulli(a), k), 1))
    assert not is_granted(Claim(le(a, 1), (gt(indicator(test), 0),)))


def test_a_condition_that_a_test_may_skip_is_not_spelled_out_as_a_hypothesis():
    either = indicator(or_(gt(average(k, bernoulli(x), k), 0), gt(a, 0)))
    (goal,) = spell_out_analysis(Claim(le(x, 1), (eq(either, 1),))).goals
    assert judge(goal, {x: Number(5), a: Number(1)})
    assert not judge(goal, {x: Number(5), a: Number(0)})


def test_an_extremum_keeps_the_points_at_which_a_test_skips_a_condition():
    either = indicator(or_(gt(average(k, bernoulli(x), k), 0), gt(x, 2)))
    assert expand(sup(x, TRUE, x * either)).args[1] == TRUE


def test_expansion_gives_no_derivative_at_the_edge_of_a_domain():
    slope = derivative(x, average(k, bernoulli(x), k), 0)
    assert not follows(by_definition, Claim(eq(slope, 1)), eq(derivative(x, expand(slope.args[1]), 0), 1))


def test_an_extremum_has_no_points_where_a_condition_free_of_its_variable_fails():
    mean = average(k, bernoulli(a), k)  # at a = 5 the supremum of this is −∞, and that of its formula is 5
    assert not is_granted(Claim(le(sup(x, TRUE, expand(mean)), 1), (le(sup(x, TRUE, mean), 1),)))
