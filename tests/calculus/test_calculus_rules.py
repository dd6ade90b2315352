"""Each rule is given sound data, and then damaged data, which it must reject or leave a false goal for."""

import tomllib
from pathlib import Path

import pytest

from verify.kernel.rejection import Rejected
from verify.kernel.rules.calculus import (
    bounds,
    closing,
    evaluation,
    extrema,
    integrals,
    limits,
    series,
    standard_integrals,
)
from verify.kernel.rules.calculus.evaluation import Equals, Identity
from verify.kernel.theorem import Rule, check
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Symbol, substitute
from verify.notation import read_claim, read_expression
from verify.operators.logic import eq
from verify.provers import attempt, prove
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

CASES = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))["case"]
RULES = {
    name: value
    for module in (bounds, closing, evaluation, extrema, integrals, limits, series, standard_integrals)
    for name, value in vars(module).items()
    if isinstance(value, Rule | Identity)
}


def read(datum):
    if isinstance(datum, list):
        return tuple(map(read, datum))
    if isinstance(datum, dict):
        return datum["name"]
    if not isinstance(datum, str):
        return datum
    return substitute(read_expression(datum).statement, {Symbol("k"): Symbol("k", INTEGER)})


def is_proved(goal):
    budget = Budget(600)
    budget.work = 1500
    if isinstance(goal, Equals):
        found = Evaluator(budget).value(goal.term, goal.hypotheses)
        return found is not None and is_proved(Claim(eq(found.term, goal.value), goal.hypotheses))
    return attempt(prove, goal, budget, 1) is not None


def applies(step, text, data):
    text, *given = text.split("; ")
    try:
        if isinstance(step, Rule):
            return all(map(is_proved, step(read_claim(text, given), *read(data)).goals))
        claim = read_expression(text, given)
        term = closing.spelled_out(claim.statement)
        return all(map(is_proved, step.compute(term, claim.hypotheses, *read(data)).goals))
    except Rejected:
        return False


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["rule"])
def test_a_rule_takes_sound_data_only(case):
    step, text, data = RULES[case["rule"]], case["on"], case.get("data", [])
    assert applies(step, text, data)
    uses = [(damage, data) if isinstance(damage, str) else (text, damage) for damage in case["damaged"]]
    assert [use for use in uses if applies(step, *use)] == []


def test_every_rule_is_shown_damaged_data():
    take_any_data, tested_below = {"spell_out", "by_cases"}, {"evaluated", "inner_value"}
    assert RULES.keys() - {case["rule"] for case in CASES} == take_any_data | tested_below


@pytest.mark.parametrize("text", [r"\int_0^1 x dx", r"1 + \int_0^1 x dx"])
def test_a_certificate_gives_one_value_only(text):
    term = read(text)
    value, certificate = Evaluator(Budget(600)).value(term, ())
    assert check(Equals(term, value, ()), certificate).steps
    for goal, damaged in [
        (Equals(term, value + 1, ()), certificate),
        (Equals(term, term, ()), Sketch(evaluation.evaluated)),
        (Equals(term, value, ()), Sketch(certificate.rule, certificate.data, certificate.premises[1:])),
    ]:
        with pytest.raises(Rejected):
            check(goal, damaged)
