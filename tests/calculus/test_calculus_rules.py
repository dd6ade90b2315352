"""Each rule and tactic is given sound data, and then damaged data, which it must reject or leave a false goal for."""

import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
from proving import follows, proof_of, within_domain, work_of

from verify import provers
from verify.backends.balls import truth
from verify.kernel.calculus.closing import check_closing, spell_out_analysis, spelled_out, with_value
from verify.kernel.calculus.integrals import by_quadrature, linearity, mean_as_integral
from verify.kernel.calculus.limits import limit_by_expansion
from verify.kernel.calculus.means import growth
from verify.kernel.calculus.schemas import by_schema
from verify.kernel.derivatives import smooth
from verify.kernel.rejection import Rejected
from verify.kernel.rewriting import rewrite
from verify.kernel.theorem import RULES, check
from verify.kernel.witness import Counterexample, judge
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, REAL, Function, Matrix
from verify.language.terms import Symbol, as_term, substitute, walk
from verify.notation import read_claim, read_expression
from verify.operators import expand, necessary_conditions, unfold
from verify.operators.arithmetic import INFINITY, ONE, ZERO, abs_, floor, with_real_roots
from verify.operators.calculus import derivative, inf, integral, limit, sum_, sup
from verify.operators.functions import call
from verify.operators.laws import FAMILIES, Family, average, bernoulli, exponential, vector_normal
from verify.operators.logic import TRUE, cases, eq, ge, gt, indicator, le, lt, or_
from verify.operators.matrices import entry, identity, matrix, trace
from verify.provers.calculus import estimates
from verify.provers.calculus.evaluation import Evaluator
from verify.provers.calculus.identities import arithmetic, extrema, integrals, limits, series, standard_integrals
from verify.provers.calculus.identities.framework import Identity
from verify.provers.schemas import SAME_SIDES, schema_data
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


def reduced_by(name, text, values, value=ZERO):
    """What a schema leaves of an equation, if all else that it asks for holds."""
    goal = equation(text, value)
    try:
        reduction = by_schema(goal, *schema_data(goal, name, **{key: read(text) for key, text in values.items()}))
    except Rejected:
        return None
    return reduction.goals[-1] if all(map(is_proved, (*reduction.needs, *reduction.goals[:-1]))) else None


@cases_in("schemas.toml")
def test_a_schema_takes_sound_values_only(case):
    name, text, values = case["rule"], case["on"], case.get("data", {})
    value = substitute(read(case["value"]), {Symbol("n"): Symbol("n", INTEGER)})
    assert is_proved(reduced_by(name, text, values, value))
    uses = [(damage, values) if isinstance(damage, str) else (text, values | damage) for damage in case["damaged"]]
    assert [use for use in uses if reduced_by(name, *use)] == []


def test_every_rule_is_shown_damaged_data():
    ours = {name for name, rule in RULES.items() if rule._function.__module__.startswith("verify.kernel.calculus")}
    shown = {case["rule"] for case in cases_in("rules.toml").args[1]}
    assert ours - shown == {"spell_out_analysis", "by_quadrature", "by_schema"}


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


def test_an_index_is_not_taken_for_the_size_of_a_matrix():
    n, trace = Symbol("n", INTEGER), read_expression(r"\mathrm{Tr}(A)", [r"A \in \mathbb{R}^{n \times n}"]).statement
    with pytest.raises(Rejected):
        linearity(Claim(eq(sum_(n, 0, 0, trace), ZERO)), ((ONE, ZERO),))


def test_a_sum_over_letters_is_not_differentiated_here():
    """It may stand for an integral, under which a derivative is taken only by an assumption."""
    with pytest.raises(Rejected, match="integral"):
        smooth(read_expression(r"\sum_x P(x) e^{t P(x)}", ["P: distribution"]).statement, Symbol("t"))


def test_a_law_that_declares_no_moments_has_none(monkeypatch):
    x, law, known = Symbol("x"), exponential(1), FAMILIES["exponential"]
    assert growth(x**2, {x: law}) == 2
    monkeypatch.setitem(FAMILIES, "exponential", Family(known.arity, known.allowed, known.support, known.density))
    assert growth(x, {x: law}) == float("inf")


def test_a_parameter_does_not_become_random():
    claim = read_claim(r"\mathrm{Var}(Z + y) = 4", [r"Z \sim N(0, 1)"])
    x, y, z = Symbol("x"), Symbol("y"), next(term for term in walk(claim.statement) if term.op == "draw")

    def prover(goal, budget):
        data = (y, x, x + z, y - z)
        return provers.by(estimates.change_parameter, goal, *data, then=lambda left: provers.prove(left, budget))

    assert proof_of(claim, WORK, prover) is None


def coin_mean(p):
    k = Symbol("k", INTEGER)
    return average(k, bernoulli(as_term(p)), k)


@pytest.mark.parametrize(("point", "holds"), [(ONE / 2, True), (ZERO, False)])
def test_a_mean_is_smooth_only_within_the_domain_of_its_law(point, holds):
    x, y = Symbol("x"), Symbol("y")
    slope = Claim(eq(derivative(x, abs_(x), point), 1))
    data = schema_data(slope, "derivative_of_formula", x=y, p=point, g=abs_(y), G=y, W=coin_mean(y))
    assert follows(by_schema, slope, *data) is holds
    moving_end = Claim(eq(derivative(x, integral(y, 0, coin_mean(x), 1), x), 1), (eq(x, point),))
    data = schema_data(moving_end, "moving_ends", x=y, p=x, F=ONE, G=ZERO, H=coin_mean(y))
    assert follows(by_schema, moving_end, *data) is holds


@pytest.mark.parametrize(("given", "holds"), [("0 < p < 1", True), ("p = 0", False)])
def test_spelling_out_makes_no_derivative_at_the_end_of_a_domain(given, holds):
    claim = read_claim(r"\frac{d}{dp} \mathbb{E}[X Y^2] = 1", [r"X \sim Bern(p)", r"Y \sim N(0, 1)", given])
    assert is_proved(claim) is holds


def test_quadrature_keeps_the_domain_of_a_law():
    assert follows(by_quadrature, Claim(gt(coin_mean(1), 0)))
    assert not follows(by_quadrature, Claim(gt(coin_mean(2), 0)))


@pytest.mark.parametrize(
    ("body", "holds"),
    [("x |x|", True), ("|x|", False), (r"\sqrt{|x|}", False), ("x^2/x", False), (r"x \sqrt{x}", False)],
)
def test_a_derivative_needs_both_sides_of_its_point(body, holds):
    x, function = Symbol("x"), read(body)
    goal = Claim(eq(derivative(x, function, ZERO), 0))
    data = schema_data(goal, "derivative_as_limit", x=x, p=ZERO, G=function, W=ZERO, s=ZERO)
    assert follows(by_schema, goal, *data) is holds


@pytest.mark.parametrize(("bound", "holds"), [("1", True), ("1/2", False), ("1 + 0 x", False)])
def test_a_limit_is_bounded_by_a_constant_that_bounds_its_body(bound, holds):
    x = Symbol("x")
    goal = read_claim(rf"1 \le {bound}")
    data = schema_data(goal, "limit_from_above_at_most", x=x, g=1 - x**2, c=ZERO, b=ONE)
    assert follows(by_schema, goal, *data) is holds


def test_a_limit_needs_a_side_on_which_its_roots_are_defined():
    assert follows(limit_by_expansion, read_claim(r"\lim_{x \to 0} (-x)^{1/3} = 0"), (1, -1))
    assert not follows(limit_by_expansion, read_claim(r"\lim_{x \to -8} x^{1/3} = -2"), (1, -1))


def test_an_unknown_function_may_oscillate():
    """With f(x) = eˣ sin(x)/x the integral converges, and there is no mean."""
    x, f = Symbol("x"), Symbol("f", Function((REAL,)))
    with pytest.raises(Rejected, match="continuous"):
        mean_as_integral(Claim(eq(average(x, exponential(1), call(f, x)), 0)))


def test_the_variable_of_an_integral_is_real():
    """No integer lies between 0 and 1, so any two bodies would agree there."""
    with pytest.raises(SortError):
        integral(Symbol("k", INTEGER), 0, 1, 1)


def test_a_closed_claim_keeps_the_domain_of_a_law_under_a_binder():
    j, k = Symbol("j", INTEGER), Symbol("k", INTEGER)
    claim = Claim(lt(sum_(j, 0, 3, average(k, bernoulli(j), sum_(Symbol("i", INTEGER), 1, 1, k))), 0))
    assert not isinstance(judge(check_closing(claim, ())[0], {}), Counterexample)


def test_a_constant_in_a_limit_must_exist():
    x, t = Symbol("x"), Symbol("t")
    slope = derivative(x, abs_(x), ZERO)
    for body in t * slope, cases(ONE, gt(slope**2, -1), ZERO, TRUE), cases(ONE, eq(t * slope, t * slope), ZERO, TRUE):
        with pytest.raises(Rejected):
            limit_by_expansion(Claim(eq(limit(t, 0, 1, body), 0)), (1,))


def test_an_entry_at_a_random_index_has_no_marginal():
    x, law = Symbol("x", Matrix(2, 1)), vector_normal(Symbol("m", Matrix(2, 1)), Symbol("S", Matrix(2, 2)))
    assert unfold(average(x, law, entry(x, 1))) is not None
    assert unfold(average(x, law, entry(x, floor(entry(x, 1))))) is None


def test_an_entry_does_not_become_a_weighted_logarithm():
    """0 log a is defined for every a, but a matrix with the entry log a is not."""
    given = r"b \begin{pmatrix} \ln a & 0 \\ 0 & 1 \end{pmatrix}_{1,1} = 0"
    closed, _ = check_closing(read_claim("a > 1", [given]), ())
    for a, refutes in (-ONE, False), (ONE, True):
        assert isinstance(judge(closed, {Symbol("a"): a, Symbol("b"): ZERO}), Counterexample) is refutes


def test_an_index_is_not_taken_for_a_size_of_the_same_name():
    n = Symbol("n", INTEGER)
    goal = Claim(eq(sum_(n, 0, 1, abs_(n - 1)), -1), (eq(trace(Symbol("A", Matrix("n", "n"))), 0),))
    assert linearity(goal, ((ONE, n - 1),)).goals[0].statement != eq(abs_(n - 1), n - 1)


def test_the_index_of_a_schema_is_not_taken_for_a_size():
    """Each step would be shown only from n = 1 on."""
    n = Symbol("n", INTEGER)
    goal = Claim(eq(sum_(n, -1, 1, 1), 3), (ge(n, 1),))
    assert by_schema(goal, *schema_data(goal, "telescoping_sum", k=n, P=n))
    with pytest.raises(Rejected, match="no variable"):
        by_schema(goal, *schema_data(goal, "telescoping_sum", k=n, P=n + 0 * trace(identity(n))))


@pytest.mark.parametrize(("function", "holds"), [("x", True), ("x + x/x - 1", False), (r"x \log(e^{-1/x}) + x", False)])
def test_a_function_rises_from_a_point_only_if_it_is_continuous_there(function, holds):
    """The last is x - 1 for x > 0, and 0 at 0, where 0 log u = 0."""
    x, f = Symbol("x"), read(function)
    goal = Claim(le(0, f), (le(0, x),))
    data = schema_data(goal, "rises_weakly_above_point", x=x, G=f, p=ZERO, q=x, b=INFINITY)
    assert follows(by_schema, goal, *data) is holds


def test_a_hypothesis_on_the_variable_does_not_hold_along_the_way():
    x = Symbol("x")
    goal = Claim(le(0, x**2 - 4 * x), (le(2, x),))
    data = schema_data(goal, "rises_weakly_above_point", x=x, G=x**2 - 4 * x, p=ZERO, q=x, b=INFINITY)
    assert not follows(by_schema, goal, *data)


def test_a_value_brings_in_no_size():
    """Its equation would be shown only from n = 1 on."""
    n = Symbol("n", INTEGER)
    for term, path in (abs_(n), (0,)), (sum_(n, -1, 1, abs_(n)), (0, 3)):
        with pytest.raises(Rejected, match="size"):
            with_value(Claim(gt(term, -1)), 0, path, trace(identity(n)))


def test_an_unused_entry_has_the_poles_that_an_integral_passes_over():
    """The integral is 4, so it cannot grant that 1/x is defined at 0."""
    given = read_claim(r"\int_{-1}^1 \mathrm{Tr} \begin{pmatrix} 1 & 1/x \\ 0 & 1 \end{pmatrix} dx = 4").statement
    assert not necessary_conditions(spelled_out(given))


def test_a_test_that_may_be_skipped_does_not_stand_for_an_unused_entry():
    a, b = Symbol("a"), Symbol("b")
    term = trace(matrix(2, indicator(or_(gt(1 / a, 0), gt(b, 0))), 1 / a, 0, 0))
    claim = Claim(lt(a, 0), (eq(spelled_out(term), 1),))
    assert not isinstance(judge(claim, {a: ZERO, b: ONE}), Counterexample)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        (r"\lim_{p \to 1/2} MEAN_{1,1} = 1/2", True),
        (r"\lim_{p \to 2} MEAN_{1,1} = 2", False),
        (r"(\frac{d}{dp} MEAN)_{1,1} = 1; 0 < p < 1", True),
        (r"(\frac{d}{dp} MEAN)_{1,1} = 1; p = 0", False),
    ],
)
def test_the_mean_of_an_explicit_matrix_keeps_the_domain_of_its_law(text, holds):
    text, *given = text.replace("MEAN", r"(\mathbb{E}[\begin{pmatrix} X & X \\ X & X \end{pmatrix}])").split("; ")
    assert bool(proof_of(read_claim(text, [r"X \sim \mathrm{Bern}(p)", *given]), WORK)) is holds


def test_real_roots_do_not_change_an_extremum_in_a_limit():
    """The least y^(1/3) is 0, and the least cube root is negative."""
    x, y = Symbol("x"), Symbol("y")
    test = lt(inf(y, TRUE, y ** as_term(Fraction(1, 3))), 0)
    goal = Claim(eq(limit(x, 0, 0, cases(x + 1, test, x, TRUE)), 1), (expand(with_real_roots(test)),))
    with pytest.raises(Rejected):
        limit_by_expansion(goal, (1, -1))


def test_a_test_that_may_be_skipped_does_not_keep_the_domain_of_a_derivative():
    p, k = Symbol("p"), Symbol("k", INTEGER)
    mean = average(k, bernoulli(p), sum_(Symbol("i", INTEGER), 1, 1, k))
    slope = derivative(p, mean + indicator(or_(gt(coin_mean(p), -1), TRUE)), ZERO)
    body = spelled_out(slope).args[1]
    assert [truth(gt(body, -9), {p: value}) for value in (ONE / 2, -ONE / 2)] == [True, None]


@pytest.mark.parametrize("side", [Symbol("s"), ZERO - ONE])
def test_a_malformed_side_is_not_taken_for_the_right_one(side):
    x = Symbol("x")
    with pytest.raises(Rejected):
        limit_by_expansion(Claim(eq(limit(x, 0, side, abs_(x) / x), 1)), (1,))
