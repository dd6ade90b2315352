"""Each rule and tactic is given sound data, and then damaged data, which it must reject or leave a false goal for."""

import tomllib
from pathlib import Path

import pytest
from proving import follows, proof_of, within_domain, work_of

from verify import provers
from verify.kernel.calculus.closing import check_closing, spell_out_analysis, spelled_out, with_value
from verify.kernel.calculus.derivatives import derivative_of_formula, derivative_of_integral, smooth
from verify.kernel.calculus.integrals import additivity, by_quadrature, linearity, mean_as_integral
from verify.kernel.calculus.limits import limit_by_expansion
from verify.kernel.calculus.means import growth
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import rewrite
from verify.kernel.theorem import RULES, check
from verify.kernel.witness import Counterexample, judge
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Function, Matrix
from verify.language.terms import Symbol, as_term, substitute, walk
from verify.notation import read_claim, read_expression
from verify.operators import unfold
from verify.operators.arithmetic import ONE, ZERO, abs_, floor
from verify.operators.calculus import derivative, integral, limit, sum_, sup
from verify.operators.functions import call
from verify.operators.laws import FAMILIES, Family, average, bernoulli, exponential, vector_normal
from verify.operators.logic import TRUE, cases, eq, gt, lt
from verify.operators.matrices import entry
from verify.provers.calculus import estimates
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.identities import arithmetic, extrema, integrals, limits, series, standard_integrals
from verify.provers.calculus.identities.framework import SAME_SIDES, Identity
from verify.provers.sketches import Tactic

TACTICS = {
    name: value
    for module in (arithmetic, estimates, extrema, integrals, limits, series, standard_integrals)
    for name, value in vars(module).items()
    if isinstance(value, Tactic | Identity)
}
WORK = 1500


def cases_in(name):
    cases = tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))["case"]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["rule"])


def read(datum):
    if isinstance(datum, list):
        return tuple(map(read, datum))
    if isinstance(datum, dict):
        return datum["name"] if "name" in datum else read_claim(datum["claim"]).statement
    if not isinstance(datum, str):
        return datum
    return substitute(read_expression(datum).statement, {Symbol("k"): Symbol("k", INTEGER)})


def damaged(case):
    text, data = case["on"], case.get("data", [])
    return [(damage, data) if isinstance(damage, str) else (text, damage) for damage in case["damaged"]]


def equation(text, value=ZERO):
    text, *given = text.split("; ")
    claim = read_expression(text, given)
    return Claim(eq(spelled_out(claim.statement), value), claim.hypotheses)


def is_proved(goal):
    return proof_of(goal, WORK) is not None


def reduces(rule, text, data):
    """Whether all that the rule asks for holds, but for its last goal, which tells the value."""
    try:
        reduction = rule(equation(text), *read(data))
    except Rejected:
        return False
    return all(map(is_proved, (*reduction.needs, *reduction.goals[:-1])))


@cases_in("rules.toml")
def test_a_rule_takes_sound_data_only(case):
    rule, data = RULES[case["rule"]], case.get("data", [])
    value = substitute(read(case["value"]), {Symbol("n"): Symbol("n", INTEGER)})
    assert reduces(rule, case["on"], data)
    assert is_proved(rule(equation(case["on"], value), *read(data)).goals[-1])
    assert [use for use in damaged(case) if reduces(rule, *use)] == []


def test_every_rule_is_shown_damaged_data():
    ours = {name for name, rule in RULES.items() if rule._function.__module__.startswith("verify.kernel.calculus")}
    shown = {case["rule"] for case in cases_in("rules.toml").args[1]}
    assert ours - shown == {"spell_out_analysis", "by_quadrature"}


def applies(step, text, data):
    """Whether the tactic applies, and the kernel accepts what it builds."""
    try:
        if isinstance(step, Identity):
            goal = equation(text)
            new = step.compute(goal.statement.args[0], goal.hypotheses, *read(data)).term
            found = Evaluator(work_of(WORK)).value(new, goal.hypotheses)
            goal, step = equation(text, found.term if found else new), step.tactic
        else:
            statement, *given = text.split("; ")
            goal = within_domain(read_claim(statement, given))
    except Rejected:
        return False

    def prover(claim, budget):
        return provers.by(step, claim, *read(data), then=lambda left: provers.prove(left, budget))

    return proof_of(goal, 2 * WORK, prover) is not None


@cases_in("tactics.toml")
def test_a_tactic_takes_sound_data_only(case):
    step = TACTICS[case["rule"]]
    assert applies(step, case["on"], case.get("data", []))
    assert [use for use in damaged(case) if applies(step, *use)] == []


@pytest.mark.parametrize("text", [r"\int_0^1 x dx", r"1 + \int_0^1 x dx"])
def test_a_certificate_gives_one_value_only(text):
    term = read(text)
    value, sketch = Evaluator(work_of(WORK)).value(term, ())
    certificate = provers.certify(Claim(eq(term, value)), sketch, work_of(WORK))
    assert check(Claim(eq(term, value)), certificate)
    with pytest.raises(Rejected):
        check(Claim(eq(term, value + 1)), certificate)
    with pytest.raises(Rejected):
        check(Claim(eq(term, value)), certificate._replace(premises=certificate.premises[1:]))


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        (r"\infty = \infty", True),
        (r"\infty < \infty", False),
        (r"\infty = -\infty", False),
        (r"\lim_{x \to 0} 1/x = \lim_{x \to 0} 1/x", False),
    ],
)
def test_the_same_sides_are_equal_if_they_exist(statement, holds):
    assert bool(proof_of(read_claim(statement), WORK, lambda *_: SAME_SIDES)) is holds


@pytest.mark.parametrize(("part", "path"), [(1, (0,)), (-1, (0,)), (0, (2,)), (0, (0, 0)), (0, ())])
def test_a_value_takes_the_place_of_a_number(part, path):
    claim = read_claim(r"\int_0^1 x dx < 1")
    assert is_proved(with_value(claim, 0, (0,), ONE / 2)[0]) and not is_proved(with_value(claim, 0, (0,), ZERO)[0])
    with pytest.raises(Rejected):
        with_value(claim, part, path, ZERO)


@pytest.mark.parametrize(
    "statement", [r"\int_0^1 x^2 dx < 1/3", r"\int_0^1 x^2 dx < a", r"\int_{-1}^1 1/x dx < 1", r"\int_0^1 1 dx = 1"]
)
def test_quadrature_needs_disjoint_balls(statement):
    assert by_quadrature(read_claim(r"\int_0^1 x^2 dx < 0.34")).goals == ()
    with pytest.raises(Rejected):
        by_quadrature(read_claim(statement))


def test_a_point_outside_the_domain_is_no_optimiser():
    assert not applies(extrema.attained, r"\inf_{x : x \log x \ge 1} x", ["0"])


def test_no_mean_is_taken_where_the_joint_mean_does_not_exist():
    claim = read_claim(r"\mathbb{E}[X/Y] = 0", [r"X \sim N(0, 1)", r"Y \sim Exp(1)"])
    (spelled,) = spell_out_analysis(claim).goals
    with pytest.raises(Rejected, match="joint mean"):
        mean_as_integral(spelled)
    with pytest.raises(Rejected, match="joint mean"):
        rewrite(spelled, 0, (0, 2), ZERO)


def test_linearity_does_not_make_a_constant_defined_over_an_empty_range():
    assert not all(map(is_proved, linearity(equation(r"\sum_{k=1}^0 1/a"), ((ONE, ZERO),)).needs))


def test_two_suprema_are_one_only_if_their_variables_differ():
    x, y = Symbol("x"), Symbol("y")
    assert spelled_out(sup(x, gt(x, 0), sup(y, TRUE, x * y))).args[2] == x * y
    assert spelled_out(sup(x, gt(x, 0), sup(x, TRUE, x))).args[2].op == "sup"
