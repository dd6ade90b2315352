import pytest

from verify.kernel.certificates import Certificate, Reduction, Rejected, check, rule
from verify.kernel.rules import derivations, logic
from verify.language.claims import Claim
from verify.notation import read_claim, read_together, to_text

LAWS = ["P, Q, R: distribution", "K: channel", "f: function"]


def test_only_the_kernel_defines_rules():
    with pytest.raises(TypeError):
        rule(Claim)(lambda goal: Reduction())
    with pytest.raises(Rejected):
        check(read_claim("1 = 2"), Certificate(lambda goal: Reduction()))


def test_every_goal_needs_its_certificate():
    claim, given = read_claim("0 < x < 1", ["0 < x"]), Certificate(logic.assumption)
    for premises in [(given,), (given, given)]:
        with pytest.raises(Rejected):
            check(claim, Certificate(logic.each_conjunct, (), premises))
    assert check(read_claim("0 < x < 1", ["0 < x < 1"]), Certificate(logic.each_conjunct, (), (given, given)))


def test_a_bound_variable_is_not_the_free_one_of_its_name():
    (goal,) = logic.arbitrary_value(read_claim(r"\forall x : x > 0", ["x > 0"])).goals
    with pytest.raises(Rejected):
        logic.assumption(goal)


@pytest.mark.parametrize(
    ("statement", "links", "follows"),
    [
        (r"a \le d", [r"a \le b", "c = b", r"d \ge c"], True),
        ("a < c", ["a < b", "b = c"], True),
        ("a < c", [r"a \le b", "b = c"], False),
        ("a = c", [r"a \le b", "b = c"], False),
        (r"a \le c", [r"a \le b", r"c \le b"], False),
        (r"a \ne c", ["a = c"], False),
    ],
)
def test_transitivity(statement, links, follows):
    try:
        derivations.transitivity(read_claim(statement, links))
    except Rejected:
        assert not follows
    else:
        assert follows


def test_weakening_cannot_add_a_hypothesis():
    with pytest.raises(Rejected):
        derivations.weaken(read_claim("x > 0"), (read_claim("x > 0").statement,))


def needs(reduction):
    return [to_text(goal.statement) for goal in reduction.goals]


def test_a_new_fact_must_be_defined():
    assert "x ≠ 0" in needs(derivations.cut(read_claim("x = x"), read_claim("x = x^2/x").statement))
    cancelling = read_claim(r"D(P \| Q) - D(P \| Q) = 0", LAWS).statement
    assert "P ≪ Q" in needs(derivations.cut(read_claim(r"H(P) \ge 0", LAWS), cancelling))
    kink = read_claim(r"\partial_x |x| \le 1").statement
    assert derivations.cut(read_claim("x = x"), kink).axioms == (derivations.LINES_EXIST,)


def use(theorem, given, **values):
    claim = read_claim(theorem, given)
    symbols = {symbol.name: symbol for symbol in claim.symbols}
    terms = read_together(list(values.values()), LAWS)
    chosen = tuple((symbols[name], term.statement) for name, term in zip(values, terms, strict=True))
    return derivations.use_theorem(read_claim(r"H(P) \ge 0", LAWS), claim, chosen)


def test_an_instance_must_meet_the_theorems_hypotheses_and_sorts():
    assert "t - 1 > 0" in needs(use(r"\log x \le x", ["x > 0"], x="t - 1"))
    assert "∑_x f(x) = 1" in needs(use(r"D(P \| Q) \ge 0", LAWS, Q="f"))
    assert "|D(P ‖ Q)| < ∞" in needs(use("x < x + 1", [], x=r"D(P \| Q)"))


@pytest.mark.parametrize(
    ("theorem", "given", "values"),
    [
        (r"n^2 \ge n", [r"n \in \mathbb{Z}"], {"n": "1/2"}),
        (r"H(P) \le \log |\mathcal{X}|", LAWS, {"P": r"K \circ P"}),
        (r"H(P) \le \log |\mathcal{X}| + H(Q)", LAWS, {"P": r"P \otimes P", "Q": r"Q \otimes Q"}),
    ],
)
def test_an_instance_of_the_wrong_sort_or_alphabet_is_rejected(theorem, given, values):
    with pytest.raises(Rejected):
        use(theorem, given, **values)
