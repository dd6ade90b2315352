"""Terms that have a sort but no meaning. With each, a true claim would have a false instance."""

import pytest

from verify.kernel.logic import cut
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, TUPLE, Kind, Matrix, RandomVariable, Table
from verify.language.terms import Symbol
from verify.operators.collections import member, set_where, tuple_
from verify.operators.functions import call, function
from verify.operators.information import entropy
from verify.operators.laws import normal
from verify.operators.logic import TRUE, eq, forall, indicator, label
from verify.operators.matrices import trace
from verify.operators.randomness import draw, expectation, value

a, b, x = Symbol("a"), Symbol("b"), Symbol("x")
X = Symbol("X", RandomVariable("A", (("X", "A"),)))
Z = draw(label(Symbol("Z")), normal(0, 1))

MALFORMED = {
    "draws that a substitution makes one": expectation(draw(-a, normal(0, 1)) * draw(-b, normal(0, 1))),
    "a draw that its mean leaves random": expectation(draw(label(Symbol("W")), normal(Z, 1))),
    "a tuple that is taken for empty": entropy(Symbol("T", TUPLE), tuple_()),
    "a symbol that escapes a function": call(function(x, x)),
    "a symbol that escapes a set": indicator(member(0, set_where(tuple_(x), eq(x, 1)))),
    "a size that no substitution reaches": trace(label(Symbol("M", Matrix("n", "n"))) ** 0),
    "a law that exists on one letter only": Symbol("p", Table(("A",), Kind.POSITIVE_DISTRIBUTION, INTEGER)),
    "a bound random variable": expectation(indicator(forall(Symbol("U", RandomVariable("A", ())), TRUE))),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_term_is_refused(name):
    with pytest.raises(Rejected, match="no meaning"):
        cut(Claim(TRUE), eq(MALFORMED[name], MALFORMED[name]))


@pytest.mark.parametrize("mean", [value(X), expectation(Z)])
def test_a_law_may_depend_on_a_variable_on_an_alphabet_or_on_a_mean(mean):
    assert cut(Claim(TRUE), eq(expectation(draw(label(Symbol("W")), normal(mean, 1))), 0)).goals


@pytest.mark.parametrize(
    "families",
    [
        {"U": (("X", "A"),)},
        {"X": (("X", "B"),)},
        {"X": (("X", "A"), ("X", "A"))},
        {"X,Y": (("X,Y", "A"), ("Z", "A")), "X": (("X", "A"), ("Y,Z", "A"))},
    ],
    ids=["not in its family", "on another alphabet", "two axes", "two families with one law"],
)
def test_a_random_variable_is_one_axis_of_its_own_law(families):
    means = (expectation(value(Symbol(name, RandomVariable("A", family)))) for name, family in families.items())
    with pytest.raises(Rejected, match="no axis"):
        cut(Claim(eq(sum(means), 0)), TRUE)
