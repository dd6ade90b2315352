"""Certificates written directly for theorems, alphabets and matrices: true goals pass, and their false twins do not."""

import pytest
from proving import follows, proof_of

from verify.kernel import logic
from verify.kernel.logic import by_cases, cut, use_theorem
from verify.kernel.reals import by_ranges, by_solver
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import Letter
from verify.language.terms import Number, Symbol, walk
from verify.notation import read_claim, read_expression, to_text
from verify.operators.elementary import exp
from verify.operators.logic import TRUE, eq, ge, lt
from verify.provers.alphabets.derived.inequalities import by_signs

TABLES = ["P, Q: distribution", "f: function", "K: channel"]
KL = r"D(P \| Q)"
x, u = Symbol("x", Letter("X")), Symbol("u")


def claim(statement, *given):
    return read_claim(statement, [*TABLES, *given])


def term(text, *given):
    return read_expression(text, [*TABLES, *given]).statement


def first(goal, op):
    return next(part for part in walk(goal.statement) if part.op == op)


def is_usable(fact, *given, goal="0 < 1"):
    """Whether the provers show all that `cut` asks before a fact may be used, but for the fact itself."""
    needs = cut(claim(goal, *given), claim(fact, *given).statement).goals[:-2]
    return all(proof_of(need, 300) for need in needs)


def applies(lemma, values, *given):
    """Whether the provers show all that an instance of a lemma needs."""
    symbols = {symbol.name: symbol for symbol in lemma.symbols}
    chosen = tuple((symbols[name], term(text, *given)) for name, text in values.items())
    try:
        needs = use_theorem(claim("0 < 1", *given), lemma, chosen).goals[1:-1]
    except Rejected:
        return False
    return all(proof_of(need, 300) for need in needs)


@pytest.mark.parametrize(
    "template",
    [
        r"e^{#} - e^{#} \le 0",
        r"\frac{e^{#}}{e^{#}} \le 1",
        r"\sin(#) \le 1",
        r"\sum_x f(x) # \le 1",
        r"\tanh(#) < 1",
    ],
)
def test_a_fact_that_an_infinite_divergence_leaves_undefined_needs_it_finite(template):
    assert not is_usable(template.replace("#", KL))
    assert is_usable(template.replace("#", KL), r"P \ll Q")


@pytest.mark.parametrize("quantity", [r"\sup_{t > 0} (a t)", r"\int_0^\infty e^{a t} dt"])
def test_an_integral_or_supremum_that_is_subtracted_is_proved_finite(quantity):
    assert not is_usable(rf"({quantity}) - ({quantity}) \le 0", "a > 0")
    assert is_usable(rf"({quantity}) - ({quantity}) \le 0", "a < 0")


def test_a_difference_in_the_goal_is_known_to_be_defined_only_where_it_is_always_read():
    difference = rf"{KL} - D(Q \| P)"
    assert is_usable(rf"{difference} \le 1", goal=rf"{difference} \le 2")
    assert not is_usable(rf"{difference} \le 1", goal=rf"a > 0 \lor {difference} \le 2")


def test_a_real_symbol_takes_only_a_finite_value():
    lemma = read_claim("a < a + 1")
    for value in (r"\max_{x : f(x) > 0} f(x)", r"\max_x \sqrt{f(x)}", rf"e^{{{KL}}}"):
        assert not applies(lemma, {"a": value})
    assert applies(lemma, {"a": r"\max_x f(x)"})
    assert applies(lemma, {"a": rf"e^{{{KL}}}"}, r"P \ll Q")


def test_a_supremum_over_a_measure_space_may_be_infinite():
    bounded = r"\sup_x f(x) < \sup_x f(x) + 1"
    assert proof_of(claim(bounded), 300)
    assert not proof_of(claim(bounded, r"\nu: measure", r"\int 1 d\nu = 1"), 300)
    assert not applies(read_claim("a < a + 1"), {"a": r"\sup_x f(x)"}, r"\nu: measure", r"\int 1 d\nu = 1")


@pytest.mark.parametrize(
    "apply_rule",
    [
        lambda goal: by_solver(goal, 50_000),
        by_ranges,
        lambda goal: by_cases(goal, goal.statement),
    ],
)
def test_the_rules_for_reals_take_no_supremum_over_a_measure_space_for_a_number(apply_rule):
    top = term(r"\sup_x f(x)")
    goal = Claim(lt(0, exp(-top)))
    apply_rule(goal)
    with pytest.raises(Rejected, match="may be infinite"):
        apply_rule(goal.assuming(*claim("0 < 1", r"\nu: measure", r"\int 1 d\nu = 1").hypotheses))


def test_an_instance_stays_in_the_lemmas_domain():
    vector = r"v \in \mathbb{R}^n"
    lemma = read_claim(r"\|v\|_\infty \le \|v\|_p", vector)  # the notation takes p = 0 for a count
    assert applies(lemma, {"p": "3"}, vector, r"\|v\|_2 = 1")
    assert not applies(lemma, {"p": "0"}, vector, r"\|v\|_2 = 1")


def test_a_function_does_not_stand_for_a_channel_in_a_joint_law():
    lemma = claim(r"\|P \otimes K\|_1 = 1")
    assert applies(lemma, {"K": "L"}, "L: channel")
    assert not applies(lemma, {"K": "K/2 + L/2"}, "L: channel")


def test_what_holds_surely_of_two_variables_holds_surely_when_they_are_one():
    lemma = read_claim(r"X \ge Y^2", r"X, Y: random variable on \mathcal{X}")
    instance = use_theorem(Claim(TRUE), lemma, (lemma.symbols,)).goals[-1].hypotheses[-1]
    assert to_text(instance) == "Y ≥ Y² a.s."


def test_no_rule_takes_a_private_name_or_a_new_dimension():
    goal, size = claim("0 > 1", r"n \in \mathbb{Z}"), term(r"\mathrm{Tr}(I_n)", r"n \in \mathbb{Z}")
    for fact in (ge(Symbol("#h") ** 2, 0), ge(Symbol(r"\xi_{#0}") ** 2, 0), ge(size, 0)):
        with pytest.raises(Rejected):
            cut(goal, fact)
    with pytest.raises(Rejected):
        logic.assumption(Claim(eq(Symbol("#h"), 0), (eq(Symbol("#h"), 0),)))
    assert follows(by_signs, Claim(ge(Symbol("h") ** 2, 0)))
    cut(goal.assuming(ge(size.args[0].args[0], Number(1))), ge(size, 0))
