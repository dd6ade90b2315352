"""The seal, the replay and the rules of logic: what each leaves to show, and what it refuses."""

import pickle

import pytest
from proving import follows, proof_of, work_of

from verify import provers
from verify.kernel import logic
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Certificate, Reduction, Theorem, by_theorem, check, rule
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Letter
from verify.language.terms import Number, Symbol
from verify.notation import read_claim, read_expression, to_text
from verify.operators.arithmetic import INFINITY
from verify.operators.logic import FALSE, eq, exists, ge
from verify.provers import storage
from verify.provers.tactics import restate

ASSUMED = Certificate("assumption")
x, y, n = Symbol("x"), Symbol("y"), Symbol("n", INTEGER)


def statement(text, *given):
    return read_claim(text, given).statement


def left(step, goal, *data):
    """The needs and then the goals of a step, each with the hypotheses that it gains."""
    reduction = step(goal, *data)
    return [
        " ⊢ ".join([*(to_text(h) for h in part.hypotheses if h not in goal.hypotheses), to_text(part.statement)])
        for part in (*step.open_needs(goal, reduction), *reduction.goals)
    ]


def test_only_the_kernel_defines_rules_and_makes_theorems():
    with pytest.raises(TypeError):
        rule()(lambda goal: Reduction())
    with pytest.raises(TypeError):
        Theorem(read_claim("1 = 2"), (), object())
    for forged in (Certificate("believe"), ("assumption", (), (), None)):
        with pytest.raises(Rejected):
            check(read_claim("1 = 2"), forged)
    with pytest.raises(AttributeError):
        check(read_claim("x > 0", "x > 0"), ASSUMED).claim = read_claim("1 = 2")


def test_a_theorem_closes_its_own_claim_and_no_other():
    theorem = pickle.loads(pickle.dumps(check(read_claim("x > 0", "x > 0"), ASSUMED)))
    assert check(theorem.claim, Certificate("by_theorem", (theorem,))).claim == theorem.claim
    with pytest.raises(Rejected):
        by_theorem(read_claim("x > 0"), theorem)


def test_every_goal_needs_its_certificate():
    for premises in [(ASSUMED,), (ASSUMED, ASSUMED)]:
        with pytest.raises(Rejected):
            check(read_claim("0 < x < 1", ["0 < x"]), Certificate("each_conjunct", (), premises))
    assert check(read_claim("0 < x < 1", ["0 < x < 1"]), Certificate("each_conjunct", (), (ASSUMED, ASSUMED)))


@pytest.mark.parametrize("data", [([x],), ({x},), (lambda: x,), (1.5,), (), (x, x), (x,), ("x > 0",)])
def test_data_are_plain_and_of_the_right_kind(data):
    with pytest.raises(Rejected):
        logic.cut(read_claim("x > 0"), *data)


def test_a_certificate_is_stored_and_replayed():
    claim = read_claim(r"D(P \| Q) \ge 0", "P, Q: distribution")
    certificate = provers.certify(claim, provers.prove(claim, work_of(1000)), work_of(1000))
    assert check(claim, storage.decoded(storage.encoded(certificate))).axioms == check(claim, certificate).axioms


@pytest.mark.parametrize(
    ("true", "domain"),
    [("x/x = 1", r"x \ne 0"), (r"\log x < x", "x > 0"), (r"\sqrt{x}^2 = x", r"x \ge 0"), ("0/x = 0", "x > 0")],
)
def test_a_goal_must_be_defined_as_well_as_true(true, domain):
    assert proof_of(read_claim(true, domain), 500)
    assert not proof_of(read_claim(true), 500)


def test_a_hypothesis_grants_its_conditions_but_an_or_does_not():
    logic.assumption(read_claim("x > 0", r"\log x < 1"))
    with pytest.raises(Rejected):
        logic.assumption(read_claim("x > 0", r"\log x < 1 \lor x = -1"))


def test_unfolding_keeps_the_conditions_that_the_definition_forgets():
    goal = read_claim(r"\mathbb{E}_{t \sim Bern(p)}[t] \le 2")
    unfolded = statement(r"(1 - p) \cdot 0 + p \cdot 1 \le 2")
    assert left(logic.by_definition, goal, unfolded)[:2] == ["0 ≤ p", "p ≤ 1"]
    assert not follows(restate, goal, Claim(unfolded, (unfolded,)))
    with pytest.raises(Rejected):
        logic.assumption(goal.assuming(unfolded))
    with pytest.raises(Rejected):
        logic.by_definition(goal, statement(r"p \le 3"))


@pytest.mark.parametrize(
    ("step", "goal", "given", "data", "expected"),
    [
        (logic.cut, "y > 0", [], ["1/x > 0"], ["1/x > 0", "1/x > 0 ⊢ y > 0"]),
        (logic.by_cases, "y > 0", [], ["1/x > 0"], ["x ≠ 0", "1/x > 0 ⊢ y > 0", "1/x ≤ 0 ⊢ y > 0"]),
        (logic.by_contradiction, "1/x > 0", [], [], ["x ≠ 0", "1/x ≤ 0 ⊢ ¬ (true)"]),
        (logic.by_contradiction, r"\neg (x > 0)", [], [], ["x > 0 ⊢ ¬ (true)"]),
        (logic.absurd, "1/x > 0", [], [], ["¬ (true)"]),
        (logic.suppose_antecedent, r"1/x > 0 \implies y > 0", [], [], ["x ≠ 0", "1/x > 0 ⊢ y > 0"]),
    ],
)
def test_what_a_rule_leaves(step, goal, given, data, expected):
    assert left(step, read_claim(goal, given), *map(statement, data)) == expected


def test_weakening_must_show_a_new_hypothesis():
    assert left(logic.weaken, read_claim("x > 0"), (statement("x > 1"),)) == ["x > 1", "x > 1 ⊢ x > 0"]


def test_a_disjunct_is_denied_only_where_it_is_defined():
    goal = read_claim(r"1/x > 0 \lor y > 0 \lor \log y > 0 \lor x = 0")
    assert left(logic.one_disjunct, goal, 1) == ["x ≠ 0", "1/x ≤ 0 ⊢ x ≠ 0 ⊢ y > 0"]
    with pytest.raises(Rejected):
        logic.one_disjunct(goal, 4)


@pytest.mark.parametrize(
    "step", [logic.each_conjunct, logic.suppose_antecedent, logic.arbitrary_value, logic.by_example]
)
def test_a_rule_for_a_connective_needs_that_connective(step):
    with pytest.raises(Rejected):
        step(read_claim(r"x > 0 \lor y > 0"))


def test_a_bound_variable_is_not_the_free_one_of_its_name():
    (goal,) = logic.arbitrary_value(read_claim(r"\forall x \in \mathbb{R} : x > 0", ["x > 0"])).goals
    with pytest.raises(Rejected):
        logic.assumption(goal)


def test_a_quantifier_ranges_over_the_finite_values_of_its_sort():
    some = Claim(exists(n, eq(2 * n, 1)))
    with pytest.raises(Rejected):
        logic.by_example(some, Number(1) / 2)
    some = Claim(exists(x, ge(x, y)))
    assert follows(logic.by_example, some, y + 1)
    assert not follows(logic.by_example, some, INFINITY)
    assert not follows(logic.by_example, some, y + 1 / y**2)
    every = statement(r"\forall t \in \mathbb{R} : t \le c")
    assert not follows(logic.specialise, Claim(FALSE, (every,)), every, INFINITY)
    assert follows(logic.specialise, Claim(FALSE, (every,)), every, Symbol("c") + 1)
    with pytest.raises(Rejected):
        logic.specialise(Claim(FALSE), every, x)


def test_an_example_gets_a_new_name():
    some = exists(x, eq(x * y, 1))
    assert left(logic.name_example, Claim(FALSE, (some,)), some, x) == ["x y = 1 ⊢ ¬ (true)"]
    for goal, name in ((Claim(FALSE, (some,)), y), (Claim(FALSE, (some,)), n), (Claim(FALSE), x)):
        with pytest.raises(Rejected):
            logic.name_example(goal, some, name)


def test_no_point_of_a_measure_space_is_named():
    given, letter = ["f: function", r"\neg (f = 0)"], Symbol("z", Letter("X"))

    def named(*more):
        goal = read_claim("1 = 2", [*given, *more])
        denial = provers.tactics.expand(goal.hypotheses[0])
        return logic.name_example(goal.assuming(denial), denial, letter)

    assert to_text(named().goals[0].hypotheses[-1]) == "f(z) ≠ 0"
    with pytest.raises(Rejected):
        named(r"\nu: measure", r"\int f d\nu = 0")


def test_the_step_of_an_induction_forgets_what_was_known_of_the_variable():
    goal = read_claim(r"n \le m", [r"n, m \in \mathbb{Z}", "n = 3", "m = 3"])
    *bounds, base, step = logic.by_induction(goal, n, Number(0), (Number(7),)).goals
    assert [to_text(part.statement) for part in (*bounds, base, step)] == ["0 ≤ n", "n ≤ 7", "0 ≤ m", "n + 1 ≤ m"]
    assert list(map(to_text, step.hypotheses)) == ["m = 3", "0 ≤ n", "n + 1 ≤ 7", "n ≤ m"]
    for data in ((n, n - 1, ()), (n, Number(1) / 2, ()), (x, Number(0), ())):
        with pytest.raises(Rejected):
            logic.by_induction(goal, *data)


def test_no_rule_takes_a_private_name_a_new_size_or_a_random_term():
    goal = read_claim("0 > 1", r"n \in \mathbb{Z}")
    size = read_expression(r"\mathrm{Tr}(I_n)", r"n \in \mathbb{Z}").statement
    draw = read_expression(r"\mathbb{E}[Z]", r"Z \sim N(0, 1)").statement.args[0]
    for fact in (ge(Symbol("#h") ** 2, 0), ge(Symbol(r"\xi_{#0}") ** 2, 0), ge(size, 0), ge(draw, 0)):
        with pytest.raises(Rejected):
            logic.cut(goal, fact)
    with pytest.raises(Rejected):
        logic.assumption(Claim(eq(Symbol("#h"), 0), (eq(Symbol("#h"), 0),)))
    with pytest.raises(Rejected):
        logic.by_example(Claim(exists(n, ge(size, 0))), Number(0))
    logic.cut(goal.assuming(ge(n, 1)), ge(size, 0))
