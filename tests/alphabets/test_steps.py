"""Each step of the search is shown data that it must accept, and then damaged data or a goal that it must refuse."""

from fractions import Fraction

import pytest

from verify.kernel.order import bound_on_all
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import Kind, Letter, Table
from verify.language.terms import Number, Symbol, walk
from verify.notation import read_claim
from verify.operators.arithmetic import INFINITY, ONE, sqrt
from verify.operators.collections import tuple_
from verify.operators.elementary import exp, log
from verify.operators.information import kl
from verify.operators.logic import TRUE, cases, eq, forall, ge, gt, le, lt, ne, not_
from verify.operators.tables import at, tabulate, total
from verify.provers.alphabets.derived.convexity import by_jensen
from verify.provers.alphabets.derived.coordinates import entrywise
from verify.provers.alphabets.derived.extrema import at_best_letter, at_optimum
from verify.provers.alphabets.derived.inequalities import (
    at_exception,
    by_signs,
    impossible,
    instance,
    positive_sum,
    somewhere_or_nowhere,
    summed,
)
from verify.provers.alphabets.derived.limits import by_continuity, finite_divergences, finite_or_infinite
from verify.provers.alphabets.derived.rewriting import as_function, by_equation, written_out
from verify.provers.alphabets.derived.unknowns import as_reals

x, y = Symbol("x", Letter("X")), Symbol("y", Letter("X"))
P, Q, R = (Symbol(name, Table(("X",), Kind.DISTRIBUTION)) for name in "PQR")
F = Symbol("f", Table(("X",)))
p, q, f = at(P, x), at(Q, x), at(F, x)
a, u = Symbol("a"), Symbol("u")
GIVEN = ["P, Q, R: distribution", "f, g: function", "A: event"]


def claim(statement: str, *given: str) -> Claim:
    return written_out(read_claim(statement, [*GIVEN, *given])).goals[0]


def statements(reduction) -> list:
    return [goal.statement for goal in reduction.goals]


def rejects(rule, *arguments) -> bool:
    try:
        rule(*arguments)
    except Rejected:
        return True
    return False


def first(goal: Claim, op: str):
    return next(part for part in walk(goal.statement) if part.op == op)


def test_by_signs_takes_only_multiples_of_hypotheses_with_the_right_sign():
    goal = claim(r"\mathbb{E}_P[f] \le 2 \mathbb{E}_Q[g]", r"\mathbb{E}_P[f] / 2 \le \mathbb{E}_Q[g]")
    (fact,) = goal.hypotheses
    assert not by_signs(goal, ((Number(2), fact),)).goals
    assert rejects(by_signs, goal, ((ONE, fact),))
    assert rejects(by_signs, Claim(goal.statement), ((Number(2), fact),))
    assert rejects(by_signs, goal.showing(ge(*goal.statement.args)), ((Number(-2), fact),))
    assert rejects(by_signs, goal.showing(gt(*reversed(goal.statement.args))), ((Number(2), fact),))


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"\sum_x P(x) Q(x) > 0", []),
        (r"\sum_{x : Q(x) > 0} Q(x) / Q(x) = |\mathcal{X}|", []),
        (r"|\mathcal{X}| > 1", []),
        (r"\sum_x \sqrt{f(x)^2} = \sum_x f(x)", []),
        (r"\sum_x K(y|x) = 1", ["K: channel", r"y \in \mathcal{Y}"]),
        (r"\sum_x (t P(x) + (1 - t) Q(x))^2 t > 0", [r"0 \le t \le 1"]),
        (r"t P(x) + (1 - t) Q(x) \ge 0", [r"0 \le t \le 2", r"x \in \mathcal{X}"]),
    ],
)
def test_by_signs_does_not_find_a_falsehood_evident(statement, given):
    assert rejects(by_signs, claim(statement, *given))


def test_what_is_known_of_one_letter_is_not_known_of_a_bound_one_of_its_name():
    g = at(Symbol("g", F.sort), x)
    known = (eq(f, 0), forall(x, ge(g, f)))
    assert rejects(by_signs, Claim(ge(total([x], g), 0), known))
    assert not rejects(by_signs, Claim(ge(total([x], g - f), 0), known))


def test_summed_checks_the_sum_the_letters_the_relation_and_the_weight():
    goal, fact, result = Claim(TRUE), ge(f, 1), ge(total([x], p * f), 1)
    assert statements(summed(goal, (x,), p, fact, result)) == [fact, TRUE]
    assert rejects(summed, goal, (x,), q, fact, result)
    assert rejects(summed, goal, (x,), p, fact, gt(*result.args))
    assert rejects(summed, goal.assuming(fact), (x,), p, fact, result)
    assert ge(f, 0) in statements(summed(goal, (x,), f, ge(p, 0), ge(total([x], p * f), 0)))


def test_positive_sum_needs_a_letter_where_the_summand_is_positive():
    goal = Claim(gt(total([x], p * q), 0))
    assert len(positive_sum(goal, (x,), p * q, TRUE).goals) == 1
    assert rejects(positive_sum, goal, (x,), p, TRUE)
    assert rejects(positive_sum, goal.showing(eq(*goal.statement.args)), (x,), p * q, TRUE)


def test_cases_are_on_tests_that_have_a_truth_value():
    assert len(somewhere_or_nowhere(Claim(TRUE), (x,), gt(p, q)).goals) == 2
    assert forall(x, gt(p, 0)) in statements(somewhere_or_nowhere(Claim(TRUE), (x,), gt(log(p), 1)))
    assert rejects(somewhere_or_nowhere, Claim(TRUE), (), gt(kl(P, Q) - kl(P, R), 0))


def test_an_exception_is_a_new_letter():
    denial = not_(forall(x, eq(p, q)))
    (reduced,) = at_exception(Claim(gt(f, 0), (denial,)), denial).goals
    assert x not in reduced.hypotheses[0].free
    assert rejects(at_exception, Claim(gt(f, 0)), denial)


def test_impossible_leaves_a_falsehood_to_be_shown():
    assert rejects(by_signs, *impossible(Claim(TRUE)).goals)


def test_an_instance_needs_the_hypotheses_of_its_lemma_to_be_defined_and_true():
    lemma, goal = Claim(gt(u, 0), (eq(log(u), log(u)),)), Claim(gt(f, 0))
    assert gt(f, 0) in statements(instance(goal, lemma, ((u, f),)))
    assert rejects(instance, goal, lemma, ((u, p),))
    assert rejects(instance, Claim(gt(kl(P, Q), 0)), lemma, ((u, kl(P, Q)),))


def test_as_reals_keeps_only_facts_that_it_found():
    goal = Claim(le(p, 1), (le(p, q),))
    (reduced,) = as_reals(goal).goals
    assert rejects(as_reals, goal, (*reduced.hypotheses, reduced.statement))
    assert rejects(as_reals, Claim(ge(kl(P, Q), 0)))


def test_jensen_needs_convexity_weights_and_the_right_direction():
    mean, points = total([x], p * f), ((p, f),)
    goal = Claim(ge(total([x], p * exp(f)), exp(mean)))
    assert not by_jensen(goal, (x,), points, u, exp(u), False).goals
    assert rejects(by_jensen, goal.showing(le(*goal.statement.args)), (x,), points, u, exp(u), False)
    assert rejects(by_jensen, goal.showing(gt(*goal.statement.args)), (x,), points, u, exp(u), False)
    assert rejects(by_jensen, goal, (x,), ((q, f),), u, exp(u), False)
    assert rejects(by_jensen, goal, (x,), points, u, exp(u) + f - f, False)
    assert rejects(by_jensen, goal.assuming(gt(u, 0)), (x,), points, u, exp(u), False)
    cubes = Claim(ge(total([x], p * f**3), mean**3))
    assert [goal.statement.free for goal in by_jensen(cubes, (x,), points, u, u**3, False).goals] == [{u}]
    assert statements(by_jensen(cubes, (x,), points, u, u**3, True)) == [gt(f, 0)]


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (r"TV(P,Q) < 1", []),
        (r"\sum_{x : Q(x) > 0} P(x) = 1", []),
        (r"\sum_x P(x) \log e^{-1/P(x)} = -|\mathcal{X}|", []),
        (r"P(A) \chi^2(Q\|R) \ge 0", []),
        (r"\sum_x P(x)^{Q(x)} \ge 1", []),
        (r"\int f d\mu \le D(P\|Q)", [r"\mu: measure"]),
    ],
)
def test_continuity_is_refused_where_the_limit_may_be_wrong(statement, given):
    assert rejects(by_continuity, claim(statement, *given))


@pytest.mark.parametrize(
    ("statement", "converges"),
    [
        (r"\max_x P(x) \ge 0", True),
        (r"\sum_{x : f(x) > 0} P(x) \ge 0", True),
        (r"\sum_x f(x) \log P(x) \ge 0", True),
        (r"\sum_x P(x)^2 \log Q(x) \ge 0", True),
        (r"\chi^2(P \| (Q + R)/2) \ge 0", True),
        (r"\chi^2(P \| P(A) Q) \ge 0", False),
        (r"\chi^2(\sqrt{P} \| Q) \ge 0", False),
        (r"\sum_x 2^{P(x)} \log Q(x) \ge 0", False),
        (r"\sum_x \mathbf{1}\{P(x) > 0\} P(x) \log Q(x) \ge 0", False),
    ],
)
def test_what_passes_to_the_limit(statement, converges):
    assert rejects(by_continuity, claim(statement)) != converges


def test_continuity_keeps_strict_hypotheses_only():
    def about_masses(hypothesis: str) -> bool:
        reduced = by_continuity(claim(r"D(P\|Q) \ge TV(P,Q)", hypothesis)).goals[-1]
        return any(part.op == "abs" for fact in reduced.hypotheses for part in walk(fact))

    assert about_masses("TV(P,Q) > 1/2")
    assert not about_masses(r"TV(P,Q) \ge 1/2")


def test_a_weight_leaves_only_the_bounds_that_it_has():
    goal = Claim(ge(sqrt(a), a), (ge(a, 0), le(a, Fraction(1, 4))))
    assert set(by_continuity(goal, (a,)).goals[-1].hypotheses) >= {gt(a, 0), gt(1 - a, 0)}
    assert gt(1 - a, 0) not in by_continuity(Claim(goal.statement, (ge(a, 0),)), (a,)).goals[-1].hypotheses
    assert rejects(by_continuity, goal, (P,))


def test_a_divergence_is_a_sum_only_if_its_second_law_is_positive_and_defined():
    goal = Claim(ge(kl(P, Q), 0))
    assert forall(x, gt(q, 0)) in statements(finite_divergences(goal, goal.statement))
    assert rejects(finite_divergences, goal, ge(kl(Q, P), 0))
    guarded = Claim(ge(cases(kl(P, exp(F) / a**2), ne(a, 0), -1, TRUE), 0))
    assert ne(a**2, 0) in statements(finite_divergences(guarded, guarded.statement))


def test_the_infinite_case_is_dropped_only_if_it_is_trivial():
    def goals(statement: str) -> int:
        return len(finite_or_infinite(claim(statement), kl(P, Q)).goals)

    assert goals(r"D(P\|Q) \ge 5") == 1
    assert [goals(s) for s in (r"D(P\|Q) \le 5", r"a D(P\|Q) \ge 5", r"D(P\|Q) > D(P\|R)")] == [2, 2, 2]
    assert rejects(finite_or_infinite, claim(r"D(P\|Q) \ge 0"), total([x], p))


def test_an_equation_rewrites_only_if_it_holds_at_every_letter():
    goal, everywhere = Claim(eq(total([y], at(F, y)), 1)), forall(x, eq(f, p))
    assert by_signs(*by_equation(goal.assuming(everywhere), everywhere, 0).goals)
    assert rejects(by_equation, goal, everywhere, 0)
    assert rejects(by_equation, goal.assuming(eq(f, p)), eq(f, p), 0)


def test_a_whole_exponent_is_not_rewritten():
    goal = Claim(le(Number(-1) ** 2, 0), (eq(2, a),))
    assert statements(by_equation(goal, eq(2, a), 0)) == [goal.statement]


def test_a_named_function_is_new_and_defined():
    *needs, reduced = as_function(Claim(ge(total([x], log(f) * p), 0)), sqrt(f)).goals
    assert [need.statement for need in needs] == [forall(x, ge(f, 0))]
    assert F in reduced.statement.free
    assert rejects(as_function, Claim(TRUE), f + INFINITY)


def test_a_named_law_must_be_one():
    assert len(as_function(Claim(TRUE), (p + q) / 2, True).goals) == 1
    assert len(as_function(Claim(TRUE), p + q, True).goals) == 2
    assert len(as_function(Claim(TRUE), 2 * p - q, True).goals) == 2


def test_a_product_with_a_divergence_converges_if_the_divergence_is_dominated():
    assert by_continuity(claim(r"P(A) \chi^2(Q\|R) \ge 0", r"Q \ll R"))
    assert rejects(by_continuity, claim(r"P(A) \chi^2(Q\|R) \ge 0", r"R \ll Q"))


def test_only_an_upper_bound_on_a_maximum_bounds_each_value():
    assert claim("1 = 1", r"\max_x f(x) \le 1").hypotheses == (forall(x, le(f, 1)),)
    assert claim("1 = 1", r"\max_x f(x) \ge 1").hypotheses[0].op == "ge"


def test_a_maximum_is_attained_on_a_finite_alphabet_only():
    goal = claim(r"\max_x f(x) \ge 0")
    assert at_best_letter(goal, first(goal, "sup")).goals[-1].statement.args[0].op == "at"
    on_any_space = claim(r"\max_x f(x) \ge \int f d\mu", r"\mu: measure")
    assert rejects(at_best_letter, on_any_space, first(on_any_space, "sup"))


def test_an_optimum_must_be_admissible_and_finite():
    goal = claim(r"\sup_R (D(R\|P) - D(R\|Q)) \le 0")
    supremum = first(goal, "sup")
    assert any(need.op == "eq" for need in statements(at_optimum(goal, supremum, tabulate(tuple_(x), 2 * p))))
    assert any(Q in need.free and need.op == "forall" for need in statements(at_optimum(goal, supremum, P)))
    assert rejects(at_optimum, goal, supremum, tabulate(tuple_(x), INFINITY))
    assert rejects(at_optimum, goal, supremum, tabulate(tuple_(x), at(P, y)))


def test_a_bound_on_all_values_is_an_upper_bound_on_a_supremum_and_is_weak():
    assert bound_on_all(claim(r"\sup_P \mathbb{E}_P[f] \le 1")).goals
    assert rejects(bound_on_all, claim(r"\sup_P \mathbb{E}_P[f] \ge 1"))
    assert rejects(bound_on_all, claim(r"\sup_P \mathbb{E}_P[f] < 1"))


def test_a_derivative_is_taken_only_where_the_summand_is_smooth():
    assert len(entrywise(claim(r"\frac{d}{da} \sum_x P(x) e^{a f(x)} = 0")).goals) == 1
    assert lt(0, a) in statements(entrywise(claim(r"\frac{d}{da} \sum_x P(x) \sqrt{a} = 0")))
    assert forall(x, ne(a - f, 0)) in statements(entrywise(claim(r"\frac{d}{da} \sum_x |a - f(x)| = 0")))
