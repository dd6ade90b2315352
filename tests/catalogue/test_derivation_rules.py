"""The kernel's rules for derivations, shown what they must refuse; and the engine's use of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import verify
from verify import part, step, theorem
from verify.kernel.rejection import Rejected
from verify.kernel.rules import derivations, logic
from verify.notation import read_claim, read_together, to_text

LAWS = ["P, Q: distribution", "K: channel", "f, g: function"]


def needs(reduction):
    return [to_text(goal.statement) for goal in reduction.goals]


def test_a_new_fact_must_be_defined():
    assert "x ≠ 0" in needs(derivations.cut(read_claim("x = x"), read_claim("x = x^2/x").statement))
    cancelling = read_claim(r"D(P \| Q) - D(P \| Q) = 0", LAWS).statement
    assert "P ≪ Q" in needs(derivations.cut(read_claim(r"H(P) \ge 0", LAWS), cancelling))
    scaled = read_claim(r"c D(P \| Q) + D(P \| Q) \ge 0", LAWS).statement
    assert "P ≪ Q" in needs(derivations.cut(read_claim(r"D(P \| Q) - D(Q \| P) \ge 0", LAWS), scaled))
    lone = read_claim(r"H(P) - D(P \| Q) \le H(P)", LAWS).statement
    assert "P ≪ Q" not in needs(derivations.cut(read_claim(r"H(P) \ge 0", LAWS), lone))
    kink = read_claim(r"\partial_x |x| \le 1").statement
    assert derivations.cut(read_claim("x = x"), kink).axioms == (derivations.LINES_EXIST,)


def test_two_alphabets_or_two_draws_are_not_one():
    with pytest.raises(Rejected):
        derivations.transitivity(read_claim(r"|\mathcal{X}| = |\mathcal{Y}|", ["X, Y: random variable"]))
    with pytest.raises(Rejected):
        logic.assumption(read_claim(r"\mathbb{E}[X Y] = 1", [r"X, Y \sim \mathcal{N}(0, 1)", r"\mathbb{E}[X X] = 1"]))


def test_a_chain_sees_through_definitions_and_brackets():
    derivations.transitivity(read_claim(r"u + c \le d", ["u := a + b", r"a + b + c \le d"]))
    with pytest.raises(Rejected):
        derivations.transitivity(read_claim(r"c - u \le d", ["u := a + b", r"c - a + b \le d"]))


def use(statement, givens, goal=LAWS, **values):
    claim = read_claim(statement, givens)
    symbols = {symbol.name: symbol for symbol in claim.symbols}
    terms = read_together(list(values.values()), goal)
    chosen = tuple((symbols[name], term.statement) for name, term in zip(values, terms, strict=True))
    return derivations.use_theorem(read_claim(r"\mathbb{E}_P[f] \ge 0", goal), claim, chosen)


def test_an_instance_must_meet_the_theorems_hypotheses_and_sorts():
    assert "t - 1 > 0" in needs(use(r"\log x \le x", ["x > 0"], x="t - 1"))
    assert "∑_x f(x) = 1" in needs(use(r"D(P \| Q) \ge 0", LAWS, Q="f"))
    assert "P ≪ Q" in needs(use("x < x + 1", [], x=r"D(P \| Q)"))


def test_an_instance_on_another_alphabet_has_that_alphabets_size():
    instance = use(r"H(P) \le \log |\mathcal{X}|", LAWS, P=r"K \circ P").goals[-1].hypotheses[-1]
    assert instance == read_claim(r"H(K \circ P) \le \log |\mathcal{Y}|", LAWS).statement


@pytest.mark.parametrize(
    ("statement", "givens", "values"),
    [
        (r"n^2 \ge n", [r"n \in \mathbb{Z}"], {"n": "1/2"}),
        (r"D(P \| Q) \ge 0", LAWS, {"P": r"K \circ P"}),
        (r"H(P) \le \log |\mathcal{X}| + H(Q)", LAWS, {"P": r"P \otimes P", "Q": r"Q \otimes Q"}),
    ],
)
def test_an_instance_of_the_wrong_sort_or_alphabet_is_rejected(statement, givens, values):
    with pytest.raises(Rejected):
        use(statement, givens, **values)


def test_only_a_theorem_without_sums_carries_over_to_integrals():
    measure = ["P: measure", "f: function"]
    use(r"x \le |x|", [], measure, x="t")
    with pytest.raises(Rejected):
        use(r"\sum_x f(x)^2 \ge 0", LAWS, measure, f="f")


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
    ],
)
def test_congruence_compares_the_one_operand_that_differs(statement, goals):
    assert needs(derivations.congruence(read_claim(statement, LAWS))) == goals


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
        r"\sum_x P(x) \le \sum_y (K \circ P)(y)",
    ],
)
def test_congruence_refuses_what_is_not_monotone_in_one_operand(statement):
    with pytest.raises(Rejected):
        derivations.congruence(read_claim(statement, LAWS))


def test_the_letter_of_a_sum_is_not_one_that_the_givens_speak_of():
    at_one_letter = [*LAWS, r"x \in \mathcal{X}", r"f(x) \le g(x)"]
    (goal,) = derivations.congruence(read_claim(r"\sum_x f(x) \le \sum_x g(x)", at_one_letter)).goals
    with pytest.raises(Rejected):
        logic.assumption(goal)


CONTEXTS = ["(#) + c", "-(#)", r"c \cdot (#)", "(#) / c", r"\log(#)", "e^{#}", r"\sqrt{#}", r"\mathbf{1}\{# > c\}"]


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(CONTEXTS), st.tuples(*[st.integers(-3, 3)] * 3))
def test_where_the_goals_of_congruence_hold_so_does_its_statement(context, values):
    statement = context.replace("#", "a") + r" \le " + context.replace("#", "b")
    point = [f"{name} := {value}" for name, value in zip("abc", values, strict=True)]
    goals = needs(derivations.congruence(read_claim(statement)))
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
