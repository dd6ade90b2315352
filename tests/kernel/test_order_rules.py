"""The rules of order, shown what they must refuse; and the engine's use of them."""

import proving
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from verify import part, step, theorem
from verify.kernel import logic, order
from verify.kernel.rejection import Rejected
from verify.language.terms import Number
from verify.notation import read_claim, to_text
from verify.provers import by
from verify.provers.tactics import transitivity

LAWS = ["P, Q: distribution", "K: channel", "f, g: function"]


def needs(reduction):
    return [to_text(goal.statement) for goal in reduction.goals]


@pytest.mark.parametrize(
    ("statement", "links", "follows"),
    [
        (r"a \le d", [r"a \le b", "c = b", r"d \ge c"], True),
        ("a < c", ["a < b", "b = c"], True),
        ("a < c", [r"a \le b", "b = c"], False),
        ("a = c", [r"a \le b", "b = c"], False),
        (r"a \le c", [r"a \le b", r"c \le b"], False),
        (r"a \le c", [r"a \le b"], False),
        (r"a \ne c", ["a = c"], False),
    ],
)
def test_a_chain_runs_from_one_side_to_the_other(statement, links, follows):
    goal = read_claim(statement, links)
    assert (by(order.chain, goal, goal.hypotheses) is not None) == follows
    assert (by(transitivity, goal) is not None) == follows


def test_a_link_is_a_hypothesis_and_a_chain_of_none_needs_its_term_defined():
    with pytest.raises(Rejected):
        order.chain(read_claim("a < b"), (read_claim("a < b").statement,))
    assert proving.follows(order.chain, read_claim("1/a = 1/a", "a > 0"), ())
    assert not proving.follows(order.chain, read_claim("1/a = 1/a"), ())


def test_an_equation_is_two_inequalities():
    assert needs(order.antisymmetry(read_claim("a = b"))) == ["a ≤ b", "b ≤ a"]
    with pytest.raises(Rejected):
        order.antisymmetry(read_claim("a < b"))


def test_a_supremum_is_bounded_where_its_body_is_defined():
    (goal,) = order.bound_on_all(read_claim(r"\sup_{t : t < 2} \log t \le 1", "t > 5")).goals
    assert (to_text(goal.statement), list(map(to_text, goal.hypotheses))) == (
        "log t' ≤ 1",
        ["t > 5", "t' < 2", "t' > 0"],
    )
    (goal,) = order.bound_on_all(read_claim(r"0 \le \inf_t \int_0^\infty \sin(t x) dx")).goals
    assert to_text(goal.hypotheses[-1]).endswith("is defined")
    with pytest.raises(Rejected):
        order.bound_on_all(read_claim(r"1 \le \sup_t t"))


def test_a_supremum_is_at_least_its_body_at_a_point_where_that_is_defined():
    def shows(statement, value):
        goal = read_claim(statement)
        extremum = next(side for side in goal.statement.args if side.op in ("sup", "inf"))
        step = order.at_point(goal, extremum, (Number(value),))
        needed = (*order.at_point.open_needs(goal, step), step.goals[0])
        return all(proving.proof_of(need, 200) for need in needed) and to_text(step.goals[1].hypotheses[-1])

    assert shows(r"\sup_{t : t < 2} \log t \ge 0", 1).startswith("log 1 ≤ sup")
    assert shows(r"\inf_{t : t < 2} \log t \le 0", 1).endswith("≤ log 1")
    assert not shows(r"\sup_{t : t < 2} \log t \ge 0", 3)
    assert not shows(r"\sup_{t : t < 2} \log t \ge 0", 0)


def test_two_alphabets_or_two_draws_are_not_one():
    with pytest.raises(Rejected):
        transitivity(read_claim(r"|\mathcal{X}| = |\mathcal{Y}|", ["X, Y: random variable"]))
    with pytest.raises(Rejected):
        logic.assumption(read_claim(r"\mathbb{E}[X Y] = 1", [r"X, Y \sim \mathcal{N}(0, 1)", r"\mathbb{E}[X X] = 1"]))


def test_a_chain_sees_through_definitions_and_brackets():
    transitivity(read_claim(r"u + c \le d", ["u := a + b", r"a + b + c \le d"]))
    with pytest.raises(Rejected):
        transitivity(read_claim(r"c - u \le d", ["u := a + b", r"c - a + b \le d"]))


@pytest.mark.parametrize(
    ("statement", "goals"),
    [
        (r"a + c \le b + c", ["a ≤ b"]),
        (r"-a \le -b", ["b ≤ a"]),
        (r"c a \ge c b", ["c ≥ 0", "b ≤ a"]),
        ("c a = c b", ["a = b"]),
        (r"a / c \le b / c", ["c ≥ 0", "a ≤ b"]),
        (r"\mathbf{1}\{a > c\} \le \mathbf{1}\{b > c\}", ["a ≤ b"]),
        (r"\mathbb{E}_P[f] \le \mathbb{E}_P[g]", ["P(x) f(x) ≤ P(x) g(x)"]),
        (r"\int_a^b t dt \le \int_a^b e^s ds", ["a ≤ b", "t ≤ e^t"]),
        (r"\int_0^\infty t dt \le \int_0^\infty e^t dt", ["t ≤ e^t"]),
        (r"\prod_{k=1}^9 (k + a) \le \prod_{k=1}^9 (k + b)", ["k + a ≥ 0", "k + a ≤ k + b"]),
    ],
)
def test_congruence_compares_the_one_operand_that_differs(statement, goals):
    assert needs(order.congruence(read_claim(statement, LAWS))) == goals


@pytest.mark.parametrize(
    "statement",
    [
        "c a < c b",
        r"c / a \le c / b",
        r"a^2 \le b^2",
        r"|a| \le |b|",
        r"a + c \le b + d",
        r"\mathbf{1}\{a < c\} \le \mathbf{1}\{b < c\}",
        r"\mathbf{1}\{a > c\} \le \mathbf{1}\{b > d\}",
        r"\int_0^1 t dt \le \int_0^2 t dt",
        r"\log a \le e^b",
        r"\sum_x P(x) \le \sum_y (K \circ P)(y)",
    ],
)
def test_congruence_refuses_what_is_not_monotone_in_one_operand(statement):
    with pytest.raises(Rejected):
        order.congruence(read_claim(statement, LAWS))


def test_the_letter_of_a_sum_is_not_one_that_the_givens_speak_of():
    at_one_letter = [*LAWS, r"x \in \mathcal{X}", r"f(x) \le g(x)"]
    (goal,) = order.congruence(read_claim(r"\sum_x f(x) \le \sum_x g(x)", at_one_letter)).goals
    with pytest.raises(Rejected):
        logic.assumption(goal)


CONTEXTS = ["(#) + c", "-(#)", r"c \cdot (#)", "(#) / c", r"\log(#)", "e^{#}", r"\sqrt{#}", r"\mathbf{1}\{# > c\}"]


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(CONTEXTS), st.tuples(*[st.integers(-3, 3)] * 3))
def test_where_the_goals_of_congruence_hold_so_does_its_statement(context, values):
    statement = context.replace("#", "a") + r" \le " + context.replace("#", "b")
    point = [f"{name} := {value}" for name, value in zip("abc", values, strict=True)]
    goals = needs(order.congruence(read_claim(statement)))
    if all(verify.check(goal, point).status == "proved" for goal in goals):
        domain = {"(#) / c": values[2] != 0, r"\log(#)": min(values[:2]) > 0, r"\sqrt{#}": min(values[:2]) >= 0}
        assert not domain.get(context, True) or verify.check(statement, point).status == "proved"


def test_a_theorem_is_used_under_a_sum_and_a_logarithm():
    tangent = theorem(r"1 + t \le e^t")
    line = step(r"\le \log \mathbb{E}_P[e^f]", using=tangent.at(t="f(x)"))
    result = theorem(r"\log \mathbb{E}_P[1 + f] \le \log \mathbb{E}_P[e^f]", [*LAWS, "f > 0"], steps=[line]).check()
    assert result.status == "proved"
    assert "monotone operations" in [axiom.name for axiom in result.axioms]


def test_a_theorem_that_is_only_tested_is_reported_when_a_proof_is_required():
    result = theorem(part(r"\sin(x)^2 + e^{\sin x} > 1/2", timeout=5), cited="a book", require="proved").check()
    assert "a proof is required" in result.problems()[0]
    assert result.to_json()["parts"][0]["reading"]
