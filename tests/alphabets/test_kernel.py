"""The kernel's rules for sums, with advice written by hand: sound advice is followed, and any other is refused."""

import pytest
from proving import follows

from verify.kernel.rejection import Rejected
from verify.kernel.sums.coordinates import in_coordinates
from verify.kernel.sums.lowering import lowered
from verify.kernel.sums.rules import (
    by_linearity,
    by_signs_of_sums,
    each_summand,
    in_sums,
    jensen_gap,
    jensens_inequality,
    positive_on_support,
    undominated,
)
from verify.kernel.sums.smoothing import by_smoothing
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Kind, Letter, Matrix, Table
from verify.language.terms import Number, Symbol, has
from verify.notation import read_claim, read_expression
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, between, is_finite, sqrt, weighted_log
from verify.operators.calculus import derivative, sup
from verify.operators.collections import tuple_
from verify.operators.elementary import exp, log
from verify.operators.information import entropy_of, kl, renyi, tv
from verify.operators.logic import TRUE, and_, cases, eq, forall, ge, gt, implies, indicator, le, lt, ne, or_
from verify.operators.matrices import entry, identity, matmul, ones, trace, transpose
from verify.operators.tables import alphabet_symbol, at, cardinality, dominated, total

x, y, z = (Symbol(name, Letter("X")) for name in "xyz")
P, Q = (Symbol(name, Table(("X",), Kind.DISTRIBUTION)) for name in "PQ")
F, G = (Symbol(name, Table(("X",))) for name in "fg")
K, MU = Symbol("K", Table(("X", "X"), Kind.CHANNEL)), Symbol(r"\mu", Table(("X",), Kind.MEASURE))
p, q, f, g, mu = (at(table, x) for table in (P, Q, F, G, MU))
a, u = Symbol("a"), Symbol("u")
IMAGE = at(Symbol("T", Table(("X",), value=x.sort)), x)
NONE = ((), ())


def over(body, *letters):
    return total(letters or [x], body)


def applies(rule, *arguments):
    try:
        rule(*arguments)
    except Rejected:
        return False
    return True


def shown(statement, *facts, moves=(), signs=()):
    return applies(by_signs_of_sums, Claim(statement, facts), tuple((fact, NONE) for fact in facts), (moves, signs))


def moved(before, after, *facts, letters=(x,)):
    return shown(eq(before, after), *facts, moves=((before, after, letters),))


def test_a_sum_is_split_and_reordered_if_the_summands_agree():
    assert moved(over(a * f - g), a * over(f) - over(g))
    assert moved(over(f * at(G, y), x, y), over(f * over(at(G, y), y)), letters=(x, y))
    assert moved(over(f - f), ZERO)
    assert not moved(over(a * f + g), a * over(f) - over(g))
    assert not moved(over(f * g), over(f) * over(g))
    assert not moved(over(f + 1), over(f) + 1)
    assert not moved(over(f * g), f * over(g))


def test_the_parts_of_a_split_sum_have_values():
    assert not moved(over(f), over(f + 1 / g) - over(1 / g))
    assert moved(over(f), over(f + 1 / g) - over(1 / g), forall(x, gt(g, 0)))
    assert not moved(over(ZERO * f), over(ZERO * f) + ZERO * over(INFINITY))
    assert not moved(over(weighted_log(ZERO, f)), ZERO * log(a) * over(f))


def test_what_is_known_of_one_letter_is_not_known_of_those_in_a_sum():
    assert moved(over(f), over(g), forall(x, eq(f, g)))
    assert not moved(over(f), over(g), eq(f, g))
    assert not shown(ge(over(f), 0), ge(f, 0), signs=((over(f), "ge"),))


def test_moves_that_go_round_in_a_circle_come_to_an_end():
    there, back = (over(f + g), over(g + f), (x,)), (over(g + f), over(f + g), (x,))
    assert not shown(ge(over(f + g), 0), moves=(there, back))


@pytest.mark.parametrize(
    ("whole", "value", "holds"),
    [
        (over(p), ONE, True),
        (over(at(K, y, x)), ONE, True),
        (over(ONE), cardinality(alphabet_symbol("X")), True),
        (over(indicator(eq(x, y)) * f), at(F, y), True),
        (over(p, x, y), ONE, False),
        (over(at(K, x, y)), ONE, False),
        (over(at(K, x, x)), ONE, False),
        (over(at(K, IMAGE, x)), ONE, False),
        (over(indicator(eq(x, IMAGE)) * ONE), ONE, False),
        (over(indicator(eq(x, x)) * f), f, False),
        (over(indicator(eq(z, y)) * f), at(F, y), False),
    ],
)
def test_known_sums(whole, value, holds):
    assert shown(eq(whole, value)) == holds


@pytest.mark.parametrize(
    ("whole", "relation", "holds"),
    [
        (over(p * f**2), "ge", True),
        (over(-abs_(f)), "le", True),
        (over(p * exp(f)), "gt", True),
        (over(mu * exp(f)), "gt", True),
        (over(at(K, y, x) * exp(f)), "gt", True),
        (over(p * f), "ge", False),
        (over(p * q), "gt", False),
        (over(at(K, x, y)), "gt", False),
        (over(at(P, y) * exp(f)), "gt", False),
        (over(cases(1, gt(p, 0), -1, TRUE)), "gt", False),
        (over(cases(1, gt(f, 0), -1, TRUE)), "ne", False),
    ],
)
def test_a_sum_has_the_sign_of_its_terms(whole, relation, holds):
    compare = {"ge": ge, "le": le, "gt": gt, "ne": ne}[relation]
    assert shown(compare(whole, 0), signs=((whole, relation),)) == holds


def test_a_channel_has_mass_once_its_input_is_chosen():
    def positive(body):
        inner = over(body(Symbol("x_{*}", y.sort)))
        return shown(gt(over(body(y), y, x), 0), signs=((over(body(y), y, x), "gt"), (inner, "ge")))

    assert positive(lambda output: p * at(K, x, output))
    assert not positive(lambda output: at(K, output, x) * at(K, x, output))


def test_a_positive_term_may_be_cancelled_within_an_inner_sum():
    body = cases(1, gt(at(P, y), 0), -1, TRUE)
    whole = over(body, x, y)
    assert not shown(gt(whole, 0), eq(over(body, y), 0), signs=((whole, "gt"),))


def test_a_sum_that_may_be_undefined_tells_no_sign():
    squares = over(sqrt(f) ** 2)
    statement = ge(cases(squares, lt(a, a), over(f), TRUE), 0)
    advice = {"moves": ((lowered(squares), over(f), (x,)),), "signs": ((lowered(squares), "ge"),)}
    assert shown(statement, forall(x, ge(f, 0)), **advice)
    assert not shown(statement, **advice)


def test_letters_of_two_alphabets_are_not_confused_by_their_names():
    other_x, other_y = (Symbol(name, Letter("Y")) for name in "xy")
    assert shown(eq(y, x), eq(x, y))
    assert not shown(eq(other_y, other_x), eq(x, y))
    assert not shown(eq(at(Symbol("T", Table(("Y",), value=x.sort)), other_x), z), eq(IMAGE, z))


def test_smoothing_does_not_make_a_divergence_infinite():
    needs = by_smoothing(Claim(ge(kl(P, F), 100)), (), (), ()).needs
    assert [need.statement for need in needs] == [forall(x, gt(f, 0))]


def test_smoothing_does_not_make_a_divergence_in_a_hypothesis_infinite():
    is_finite = gt(exp(-kl(P, F)), 0)
    needs = by_smoothing(Claim(ge(over(p), 0), (is_finite,)), (), (), (is_finite,)).needs
    assert forall(x, gt(f, 0)) in [need.statement for need in needs]


def test_a_vanishing_weight_tames_only_a_divergence_that_is_finite_on_the_way():
    def smooths(factor, *facts):
        return applies(by_smoothing, Claim(lowered(ge(a * factor, 1)), facts), (a,), (a,), ())

    assert smooths(kl(P, Q))
    assert not smooths(read_expression(r"D(\mathrm{Unif}(0, 2) \| \mathrm{Unif}(0, 1))").statement)
    assert not smooths(kl(INFINITY * P, Q))
    assert not smooths(kl(INFINITY * F, G), lowered(dominated(INFINITY * F, G)))
    assert not smooths(exp(-kl(F, G) * -INFINITY), lowered(dominated(F, G)))


def test_a_renyi_divergence_is_smoothed_only_where_its_first_law_has_mass():
    goal = Claim(lowered(le(renyi(2, a * P, P), 0)))
    assert goal.showing(gt(over(a * p), 0)) in by_smoothing(goal, (a,), (), ()).needs


def test_facts_are_hypotheses():
    assert not applies(by_signs_of_sums, Claim(gt(a, 0)), ((gt(a, 0), NONE),), NONE)


def test_the_domain_that_is_not_evident_is_left_to_show():
    assert [need.statement for need in by_signs_of_sums(Claim(eq(p / f, p / f)), (), NONE).needs] == [ne(f, 0)]
    assert not by_signs_of_sums(Claim(gt(1 / (1 + p), 0)), (), NONE).needs


def test_a_divergence_is_a_finite_sum_only_if_its_infinite_case_is_ruled_out():
    bounded = lt(kl(P, Q), kl(P, Q) + 1)
    assert shown(bounded, forall(x, gt(q, 0)))
    assert not shown(bounded)


def test_a_statement_is_restated_with_the_same_relations():
    def restates(old, new):
        return applies(by_linearity, Claim(old), new, (), NONE)

    assert restates(or_(le(over(p), a), lt(a, 0)), or_(ge(a - 1, 0), gt(0, a)))
    assert restates(lt(over(p) * a, INFINITY), lt(a, INFINITY))
    assert restates(eq(x, y), gt(indicator(eq(y, x)), 0))
    assert not restates(lt(over(p), a), le(1, a))
    assert not restates(and_(gt(a, 0), gt(u, 0)), or_(gt(a, 0), gt(u, 0)))
    assert not restates(le(kl(P, Q) + 1, kl(P, Q)), le(kl(Q, P) + 1, kl(P, Q)))


def test_no_advice_counts_the_points_of_a_measure_space_or_singles_one_out():
    assert moved(over(mu * f + mu), over(mu * f) + over(mu))
    assert not moved(over(mu + f), over(mu) + over(f))
    here = indicator(eq(x, y))
    assert not moved(over(mu), over(here * mu) + over((1 - here) * mu))


def test_a_statement_is_written_out_as_itself():
    goal = read_claim(r"H(X) \ge 0", "X, Y: random variable")
    assert applies(in_sums, goal, lowered(goal.statement))
    assert not applies(in_sums, goal, lowered(read_claim(r"H(Y) \ge 0", "X, Y: random variable").statement))


def test_an_extremum_still_passes_over_masses_that_are_no_law():
    divergence = kl(tuple_(f, f), tuple_(ONE / 2, ONE / 2))
    goal = Claim(gt(sup(x, TRUE, divergence), 0))
    assert not applies(in_sums, goal, gt(sup(x, TRUE, lowered(divergence)), 0))


def test_summands_are_compared_at_arbitrary_letters():
    goal = Claim(ge(over(f), 0))
    assert each_summand(goal, (x,), f).goals == (Claim(ge(f, 0)),)
    assert not applies(each_summand, goal, (x,), g)
    assert not applies(each_summand, goal, (a,), f)
    assert not applies(each_summand, goal.assuming(ge(f, 0)), (x,), f)
    assert not applies(each_summand, Claim(ne(over(f), 0)), (x,), f)
    left = [goal.statement for goal in positive_on_support(Claim(gt(over(f), 0)), (x,), f, g).goals]
    assert left == [ge(f, 0), implies(gt(g, 0), gt(f, 0)), gt(over(g), 0)]


def test_jensens_function_is_fixed_and_its_variable_is_new():
    def accepts(variable, function, point=f):
        data = (x,), ((p, point),), variable, function
        return applies(jensens_inequality, Claim(ge(jensen_gap(*data), 0)), *data, False)

    assert accepts(u, exp(u))
    assert not accepts(u, g * exp(u))
    assert not accepts(u, exp(u), u * f)
    assert not accepts(u, exp(u), a * log(f))
    assert not accepts(u + 1, exp(u + 1))


def test_only_an_undominated_divergence_is_infinite():
    assert undominated(Claim(eq(kl(P, Q), INFINITY))).goals[0].statement.op == "not"
    assert not applies(undominated, Claim(eq(kl(P, Q), 0)))
    assert not applies(undominated, Claim(eq(renyi(ONE / 2, P, Q), INFINITY)))


def test_one_point_makes_a_divergence_of_measures_infinite_only_by_assumption():
    assert not undominated(Claim(eq(kl(P, Q), INFINITY))).axioms
    assert [axiom.assumed for axiom in undominated(Claim(eq(kl(F * MU, G * MU), INFINITY))).axioms] == [True]


def test_smoothing_moves_only_weights_and_keeps_only_strict_hypotheses():
    strict, weak = gt(over(p * f), 0), ge(over(p * f), 0)
    goal = Claim(ge(a * kl(P, Q), 0), (strict, weak))
    assert [need.statement for need in by_smoothing(goal, (a,), (1 - a,), (strict,)).needs][:1] == [ge(1 - a, 0)]
    assert not applies(by_smoothing, goal, (a,), (2 - a,), ())
    assert not applies(by_smoothing, goal, (Number(0),), (), ())
    assert not applies(by_smoothing, goal, (), (), (weak,))
    assert not applies(by_smoothing, goal, (), (), (gt(over(q * f), 0),))
    assert not applies(
        by_smoothing, goal.assuming(gt(Symbol("P", Table(("X",), Kind.POSITIVE_DISTRIBUTION)), 0)), (), (), ()
    )


@pytest.mark.parametrize(
    ("statement", "has_coordinates"),
    [
        (r"\mathrm{Tr}(A^\top A) \ge 0", True),
        (r"\mathrm{diag}(v) + I \succeq 0", True),
        (r"A v = v", True),
        (r"\max_i v_i \ge \sum_{i=1}^n v_i / n", True),
        (r"\forall i \in \{1, \dots, n\} : v_i^2 \ge 0", True),
        (r"\sum_{i=1}^n \sum_{j=1}^n \mathbf{1}\{i = j\} A_{ij} = \mathrm{Tr}(A)", True),
        (r"\sup_{w \in \mathbb{R}^n} \langle w, v \rangle \ge 0", True),
        (r"\sum_{i=1}^n i v_i \ge 0", False),
        (r"v_1 \ge 0", False),
        (r"\sum_{i=1}^m v_i \ge 0", False),
        (r"\sum_{i=1}^3 v_i \ge 0", False),
        (r"\det A \ge 0", False),
        (r"A^{-1} v = v", False),
    ],
)
def test_what_has_coordinates(statement, has_coordinates):
    goal = read_claim(statement, [r"A \in \mathbb{R}^{n \times n}", r"v \in \mathbb{R}^n", r"\det A > 0"])
    assert applies(in_coordinates, goal.showing(lowered(goal.statement))) == has_coordinates


def test_an_extremum_in_coordinates_passes_over_the_same_points():
    n, m, i = (Symbol(name, INTEGER) for name in "nmi")
    v, w = Symbol("v", Matrix("n")), Symbol("w", Matrix("m"))

    def written(extremum):
        return in_coordinates(Claim(ge(extremum, 0), (eq(v, v), eq(w, w)))).goals[-1].statement

    assert applies(written, sup(i, and_(*between(1, i, n)), entry(ones(n, 1), i)))
    assert not applies(written, sup(i, and_(*between(1, i, m)), entry(ones(n, 1), i)))
    assert not applies(written, sup(u, TRUE, derivative(a, a, log(u)) - u))
    assert not has(lowered(written(sup(a, TRUE, transpose(log(a) * v) @ v))), "weighted_log")


@pytest.mark.parametrize(("body", "point"), [(a + INFINITY, ZERO), (a * a, INFINITY), (exp(-INFINITY * a * a), ZERO)])
def test_only_finite_terms_are_differentiated(body, point):
    assert not follows(in_coordinates, Claim(ge(derivative(a, body, point), 0)))


@pytest.mark.parametrize(("facts", "holds"), [((forall(x, gt(q, 0)),), True), ((), False)])
def test_a_divergence_is_a_constant_of_differentiation_where_it_is_finite(facts, holds):
    assert follows(in_coordinates, Claim(eq(derivative(a, a + kl(P, Q), a), 1), facts)) == holds
    assert follows(in_coordinates, Claim(eq(derivative(a, a * kl(P, Q), a), kl(P, Q)), facts)) == holds


@pytest.mark.parametrize(
    ("body", "point", "slope", "holds"),
    [
        (derivative(a, a + sqrt(u), a), ONE, 0, True),
        (derivative(a, a + sqrt(u), a), ZERO, 0, False),
        (derivative(a, a + cases(0, eq(u, 0)), a), ZERO, 0, False),
        (entropy_of(tuple_(u, 1 - u)), ONE / 2, 0, True),
        (entropy_of(tuple_(u, u)), ONE / 2, 2 * log(2 * ONE) - 2, False),
        (tv(tuple_(u, 1 - u), tuple_(ONE / 2, ONE / 2)), ONE / 4, -1, True),
        (tv(tuple_(u, 1 - u), tuple_(ONE / 2, ONE / 2)), ZERO, -1, False),
    ],
)
def test_what_is_differentiated_is_defined_around_the_point(body, point, slope, holds):
    assert follows(in_coordinates, Claim(eq(derivative(u, body, point), slope))) == holds


@pytest.mark.parametrize("scale", [INFINITY, kl(P, Q)])
def test_only_a_matrix_with_finite_entries_has_coordinates(scale):
    v, square = Symbol("v", Matrix(2)), Symbol("A", Matrix(2, 2))
    hollow = scale * (ones(2, 1) @ transpose(ones(2, 1)) - identity(2))
    goals = in_coordinates(Claim(eq(trace(hollow - hollow), 0))).goals  # off the diagonal it may be ∞ − ∞
    assert goals[0].statement == lowered(is_finite(scale))

    # Σᵢⱼ vᵢ Aᵢⱼ · ∞ vⱼ may be ∞ − ∞ where vᵀA = 0.
    given = eq(matmul(transpose(v), square, scale * v), 0)
    reduced = in_coordinates(Claim(gt(a, 0), (given,))).goals[-1]
    assert not any(has(fact, "sum_over") for fact in reduced.hypotheses)


def test_a_bound_function_with_vector_values_is_not_set_free():
    field = Symbol("F", Table(("X",), value=Matrix(2)))
    vanishes = eq(total([x], transpose(at(field, x)) @ at(field, x)), 0)
    with pytest.raises(Rejected):
        in_coordinates(Claim(forall(field, vanishes), (vanishes,)))
