"""The core rules on unknown functions and on any law, for which the reader has no notation."""

import pytest
from proving import work_of

from verify.kernel import logic, order
from verify.kernel.instances import use_theorem
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import by_theorem
from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, REAL, Function, Law
from verify.language.terms import Symbol, apply
from verify.operators.collections import tuple_
from verify.operators.functions import call, function
from verify.operators.logic import gt, le
from verify.provers import prove, theorem_of
from verify.provers.sketches import Sketch

OMEGA, PROBABILITY = Symbol("w", OUTCOME), Symbol("P", Law(OUTCOME))
X, Y = (Symbol(name, Function((OUTCOME,), REAL)) for name in "XY")
t, u = Symbol("t"), Symbol("u")


def mean(body):
    return apply("average", OMEGA, PROBABILITY, body)


def tail(value):
    return t * apply("indicator", gt(apply("abs", value), t))


def markov(value, slack=1):
    return Claim(le(mean(tail(value)), mean(slack * apply("abs", value))), (gt(t, 0),))


def under_the_mean(slack):
    """The inequality between real numbers, at X(ω), under the mean."""
    pointwise = Claim(le(tail(u), slack * apply("abs", u)), (gt(t, 0),))

    def prover(goal, budget):
        (inner,) = order.congruence(goal).goals
        (outcome,) = inner.statement.free - goal.statement.free
        proof, known = prove(pointwise, budget), Sketch(logic.assumption)
        instance = Sketch(use_theorem, (pointwise, ((u, call(X, outcome)),)), (proof, known, known))
        return proof and Sketch(order.congruence, (), (instance,))

    return theorem_of(markov(call(X, OMEGA), slack), work_of(2000), prover)


def test_markovs_inequality_holds_for_any_law_and_rests_on_no_assumption():
    theorem = under_the_mean(1)
    assert not any(axiom.assumed for axiom in theorem.axioms)
    assert under_the_mean(0) is None


def test_a_theorem_about_any_function_serves_for_a_formula_in_others():
    theorem, other = under_the_mean(1), Symbol("v", OUTCOME)
    values = ((X, function(tuple_(other), call(X, other) * call(Y, other))),)
    known = Sketch(logic.assumption)
    sketch = Sketch(use_theorem, (theorem.claim, values), (Sketch(by_theorem, (theorem,)), known, known))
    assert theorem_of(markov(call(X, OMEGA) * call(Y, OMEGA)), work_of(500), lambda *_: sketch)
    assert not theorem_of(markov(call(X, OMEGA) + call(Y, OMEGA), 0), work_of(500), lambda *_: sketch)


def test_a_mean_does_not_capture_an_outcome():
    frozen = function(tuple_(Symbol("v", OUTCOME)), call(Y, OMEGA))
    (*_, rest) = use_theorem(Claim(gt(t, 0), (gt(t, 0),)), markov(call(X, OMEGA)), ((X, frozen),)).goals
    assert OMEGA in rest.hypotheses[-1].free


def test_the_mean_of_a_function_of_either_sign_need_not_exist():
    with pytest.raises(Rejected):
        logic.assumption(Claim(apply("is_defined", mean(call(X, OMEGA)))))
    assert not theorem_of(Claim(le(mean(call(X, OMEGA)), mean(call(X, OMEGA) + 1))), work_of(500))
