"""Names that a goal does not show: hidden tables, the labels of draws, sizes, and alphabets of random variables."""

import pytest
from proving import follows

from verify.kernel.instances import use_theorem
from verify.kernel.logic import arbitrary_value, assumption, name_example, specialise
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import rewrite
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Kind, Law, Letter, RandomVariable, Table
from verify.language.terms import Number, Symbol, apply
from verify.operators.collections import tuple_
from verify.operators.elementary import log
from verify.operators.information import entropy, entropy_of
from verify.operators.logic import TRUE, and_, eq, exists, forall, ge, implies, label, le
from verify.operators.matrices import identity, trace
from verify.operators.randomness import draw, expectation, joint_law, labels_of, value
from verify.operators.tables import alphabet_symbol, at, cardinality

a, b = Symbol("a"), Symbol("b")
X = Symbol("X", RandomVariable("A", (("X", "A"),)))
Y = Symbol("Y", RandomVariable("B", (("Y", "B"),)))
LAW = joint_law(X.sort)
CONSTANT = eq(entropy(tuple_(X), tuple_()), 0)


def is_small(variable, alphabet):
    return le(entropy(tuple_(variable), tuple_()), log(cardinality(alphabet_symbol(alphabet))))


def normal(mean):
    law = apply("normal", mean, 1)
    assert isinstance(law.sort, Law)
    return draw(label(Symbol("Z")), law)


def test_an_arbitrary_law_is_not_that_of_a_random_variable():
    (goal,) = arbitrary_value(Claim(forall(LAW, eq(entropy_of(LAW), 0)), (CONSTANT,))).goals
    assert LAW not in goal.symbols


def test_an_example_is_not_named_as_the_law_of_a_random_variable():
    p = Symbol("p", LAW.sort)
    some = exists(p, eq(entropy_of(p), 0))
    with pytest.raises(Rejected):
        name_example(Claim(CONSTANT, (some,)), some, LAW)


def test_the_values_of_letters_are_not_parted_from_their_table():
    x, labels = Symbol("x", Letter("A")), labels_of("A")
    other = Symbol("g", labels.sort)
    theorem = Claim(eq(value(x), at(labels, x)))
    with pytest.raises(Rejected):
        use_theorem(Claim(eq(value(x), at(other, x))), theorem, ((labels, other),))


def test_a_random_variable_is_not_parted_from_its_alphabet():
    p, q = (Symbol("p", Table((name,), Kind.DISTRIBUTION)) for name in "AB")
    with pytest.raises(Rejected):
        use_theorem(Claim(is_small(X, "B")), Claim(is_small(X, "A"), (ge(p, 0),)), ((p, q),))
    every = forall(X, is_small(X, "A"))
    with pytest.raises(Rejected):
        specialise(Claim(is_small(Y, "A"), (every,)), every, Y)


def test_one_draw_does_not_become_two():
    square = Claim(eq(expectation(normal(Number(0)) * normal(Number(0))), 0))
    (_, apart) = rewrite(square, 0, (0, 0, 0, 1, 0), Number(0) + 0).goals
    with pytest.raises(Rejected):
        assumption(apart.assuming(apart.statement))
    assumption(Claim(TRUE, (eq(expectation(normal(a)), expectation(normal(b))),)))


def test_a_size_is_not_rewritten_where_only_a_case_makes_it_positive():
    m = Symbol("m", INTEGER)
    goal = Claim(and_(implies(eq(m, 2), eq(trace(identity(2)), trace(identity(2)))), ge(m, 1)))
    assert not follows(rewrite, goal, 0, (0, 1, 0, 0, 0), m)
    with pytest.raises(Rejected):
        rewrite(goal, 0, (0, 1, 0, 0, 0), m)
