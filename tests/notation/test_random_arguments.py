import pytest

from verify.notation import read_claim
from verify.operators import expand
from verify.operators.any_law import is_random

ANY, FINITE, NORMAL = "X, Y: real random variable", "X, Y: finite random variable", r"X, Y \sim N(0, 1)"


def sides(statement, given):
    """The two sides of an equation, which may be said to hold almost surely."""
    read = read_claim(statement, given).statement
    return map(expand, (read.args[1] if read.op == "almost_surely" else read).args)


@pytest.mark.parametrize("variables", [ANY, FINITE, NORMAL])
@pytest.mark.parametrize("letter", ["Z", "f", "x"])
def test_a_mean_in_a_definition_averages_the_argument(variables, letter):
    called, written = sides(r"m(X) = \mathbb{E}[X^2]", [variables, rf"m({letter}) := \mathbb{{E}}[{letter}^2]"])
    assert called == written


@pytest.mark.parametrize("variables", [ANY, FINITE, NORMAL])
@pytest.mark.parametrize(("letter", "is_held"), [("x", True), ("Z", False)])
def test_a_small_letter_beside_another_variable_is_held_at_its_value(variables, letter, is_held):
    called, _ = sides("g(X) = 1", [variables, rf"g({letter}) := \mathbb{{E}}[({letter} - Y)^2]"])
    assert is_random(called) is is_held
