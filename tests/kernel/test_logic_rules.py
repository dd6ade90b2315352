import pytest

from verify.kernel.rejection import Rejected
from verify.kernel.rules import derivations, logic
from verify.kernel.theorem import Reduction, check, rule
from verify.language.claims import Claim
from verify.notation import read_claim
from verify.provers.sketches import Sketch


def test_only_the_kernel_defines_rules():
    with pytest.raises(TypeError):
        rule(Claim)(lambda goal: Reduction())
    with pytest.raises(Rejected):
        check(read_claim("1 = 2"), Sketch(lambda goal: Reduction()))


def test_every_goal_needs_its_certificate():
    claim, given = read_claim("0 < x < 1", ["0 < x"]), Sketch(logic.assumption)
    for premises in [(given,), (given, given)]:
        with pytest.raises(Rejected):
            check(claim, Sketch(logic.each_conjunct, (), premises))
    assert check(read_claim("0 < x < 1", ["0 < x < 1"]), Sketch(logic.each_conjunct, (), (given, given)))


def test_a_bound_variable_is_not_the_free_one_of_its_name():
    (goal,) = logic.arbitrary_value(read_claim(r"\forall x \in \mathbb{R} : x > 0", ["x > 0"])).goals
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
