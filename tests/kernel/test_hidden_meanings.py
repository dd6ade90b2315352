"""What a term says without showing it: the laws that a mean hoists, the points that it skips, and hidden sizes."""

import pytest

from verify.kernel.domains import known
from verify.kernel.instances import use_theorem
from verify.kernel.logic import assumption, by_induction, name_example
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import rewrite
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, REAL, TUPLE, Function, Kind, Law, Matrix, RandomVariable, Table
from verify.language.terms import Number, Symbol, apply
from verify.operators import expand
from verify.operators.arithmetic import abs_, sqrt
from verify.operators.calculus import derivative, integral, sum_
from verify.operators.collections import tuple_
from verify.operators.functions import call
from verify.operators.laws import average, normal
from verify.operators.logic import FALSE, TRUE, cases, eq, exists, forall, ge, gt, indicator, label, le, lt
from verify.operators.matrices import entry, identity, trace, zeros_like
from verify.operators.randomness import draw, expectation, value

x, y, k = Symbol("x"), Symbol("y"), Symbol("k", INTEGER)


def gaussian(mean=0, variance=1, name="Z"):
    return draw(label(Symbol(name)), normal(mean, variance))


def is_refused(statement):
    try:
        assumption(Claim(statement, (statement,)))
    except Rejected:
        return True
    return False


def test_a_random_test_is_not_known_within_an_inner_mean():
    inner = expectation(cases(1, lt(gaussian(), 0), 0, TRUE))
    goal = Claim(eq(expectation(cases(inner, gt(gaussian(), 0), 0, TRUE)), 0))
    assert rewrite(goal, 0, (0, 0, 0, 0, 0), Number(0)).goals[0] == Claim(eq(1, 0))
    assert is_refused(gt(gaussian(), 0))


def test_a_law_counts_outside_the_case_that_holds_its_variable():
    goal = Claim(eq(expectation(cases(gaussian(0, -1), lt(1, 0), 0, TRUE)), 0))
    assert rewrite(goal, 0, (0, 0, 0, 1, 1), Number(1)).goals[0] == Claim(eq(-1, 1))


def test_a_parameter_of_a_law_does_not_escape_its_binder():
    assert is_refused(eq(expectation(sum_(k, 1, 1, gaussian(k))), 1))
    assert not is_refused(eq(sum_(k, 1, 1, expectation(gaussian(k))), 1))
    assert is_refused(eq(expectation(derivative(x, x * gaussian(x), 2)), 2))
    assert not is_refused(eq(expectation(derivative(x, x * gaussian(x), x)), x))


def test_a_binder_does_not_capture_the_outcome_of_a_draw():
    mean = expand(expectation(integral(Symbol("z"), 0, 1, gaussian(name="z"))))
    assert mean.args[0] in mean.args[2].free


def test_only_symbols_are_bound():
    assert is_refused(forall(x + 1, lt(1, 2)))


def test_one_name_does_not_stand_for_two_examples():
    some = exists(tuple_(x, y), gt(x, y))
    with pytest.raises(Rejected):
        name_example(Claim(gt(x, y), (some,)), some, Symbol("t", TUPLE))


def test_a_mean_grants_no_condition_where_its_law_may_have_no_mass():
    v, f = Symbol("v", Matrix(2, 1)), Symbol("f", Function((REAL,), REAL))
    standard = apply("vector_normal", zeros_like(v), identity(2))
    means = (
        average(x, Symbol("P", Law(REAL)), sqrt(x)),
        average(v, standard, 1 / entry(v, 1) ** 2 + 0 * entry(v, 2)),
        integral(x, -1, 1, call(f, 1 / x + abs_(0)) ** 2),
    )
    for mean in means:
        assert all(fact.op != "forall" for fact in known(Claim(FALSE, (ge(mean, 0),))))


def test_one_variable_stands_for_two_only_where_no_mean_gains_a_value():
    first, second = (Symbol(name, RandomVariable("A", (("X", "A"), ("Y", "A")))) for name in "XY")
    with pytest.raises(Rejected):
        theorem = Claim(FALSE, (ge(expectation(1 / indicator(eq(first, second))), 0),))
        use_theorem(Claim(FALSE), theorem, ((first, second),))
    use_theorem(Claim(FALSE), Claim(ge(expectation((value(first) - value(second)) ** 2), 0)), ((first, second),))


def test_an_end_of_an_induction_does_not_hide_the_variable_as_a_size():
    last = trace(Symbol("A", Matrix("k", "k")) ** 0)
    with pytest.raises(Rejected):
        by_induction(Claim(le(k, 1), (ge(k, 1),)), k, Number(1), (last,))


def test_a_strict_bound_on_a_table_is_not_kept_near_a_point():
    below, measure = lt(Symbol("f", Table(("A",), Kind.FUNCTION)), x), Symbol("m", Table(("A",), Kind.MEASURE))
    goal = Claim(eq(derivative(x, indicator(below), x), 0), (below, ge(measure, 0)))
    assert below not in rewrite(goal, 0, (0, 1), Number(1)).goals[0].hypotheses
