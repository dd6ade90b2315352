"""Each rule is given sound data, and then damaged data, which it must reject or leave a false goal for."""

import pytest

from verify.engine.settling import attempt
from verify.kernel.certificates import Certificate, Rejected, Rule, check
from verify.kernel.rules.calculus import bounds, evaluation, extrema, integrals, limits, series
from verify.kernel.rules.calculus.evaluation import Equals, Identity
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Symbol, substitute
from verify.notation import read_claim, read_expression
from verify.operators.logic import eq
from verify.provers import prove
from verify.provers.calculus.evaluation import Evaluator
from verify.runtime.budget import Budget


class Raw(str):
    """A datum that is a name, and no formula."""


def read(datum):
    if isinstance(datum, tuple):
        return tuple(map(read, datum))
    if type(datum) is not str:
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
        term = evaluation.spelled_out(claim.statement)
        return all(map(is_proved, step.compute(term, claim.hypotheses, *read(data)).goals))
    except Rejected:
        return False


OO, GAMMA, GAUSS = r"\infty", Raw("gamma"), Raw("gauss")
SLOPE = r"\frac{d}{dx} "
# The rule, a term or claim with its givens, and sound data. Then damage: other data, or another term for the same data.
CASES = [
    (limits.differentiate, SLOPE + r"\sqrt{x}; x > 0", (), [SLOPE + r"\sqrt{x}; x \ge 0", SLOPE + "|x|; x = 0", "x"]),
    (limits.difference_quotient, "f'(0); f(x) := x |x|", (), ["f'(0); f(x) := |x|", r"f'(0); f(x) := \sqrt{|x|}"]),
    (limits.variable_ends, SLOPE + r"\int_1^x 1/t dt; x > 0", (), [SLOPE + r"\int_1^x 1/t dt; x < 0", SLOPE + r"\int_1^x x t dt"]),
    (limits.take_limit, r"\lim_{x \to 0} 1/x^2", ((1, -1),), [((1,),), ((),), r"\lim_{x \to 0} 1/x", r"\lim_{x \to 0} |x|/x"]),
    (integrals.against_density, r"E[\cos X]; X \sim \mathrm{Exp}(1)", (),
     [r"E[e^X \sin(X)/X]; X \sim \mathrm{Exp}(1)", r"E[\sin(1/X)/X]; X \sim \mathrm{Unif}(0, 1)", r"E[X]; X \sim \mathrm{Exp}(a)"]),
    (integrals.reverse, r"\int_1^0 x dx", (), [r"\sum_{k=1}^0 k"]),
    (integrals.empty_range, r"\sum_{k=1}^0 k", (), [r"\sum_{k=1}^1 k", r"\int_1^0 x dx", r"\int_\infty^\infty x dx"]),
    (integrals.split_range, r"\sum_{k=1}^5 k", ("6",), [("7",), ("0",), ("5/2",), ("k",)]),
    (integrals.term_by_term, r"\int_0^1 (2x + 1) dx", ((("2", "x"), ("1", "1")),), [((("2", "x"),),), ((("x", "2"), ("1", "1")),)]),
    (integrals.by_antiderivative, r"\int_1^2 x^{-2} dx", ("-1/x",), [("1/x",), r"\int_{-1}^2 x^{-2} dx", r"\int_2^1 x^{-2} dx"]),
    (integrals.by_antiderivative, r"\int_0^2 1 dx", ("x",), [(r"x - \lfloor x \rfloor",), (r"x + \mathrm{sign}(x - 1)",)]),
    (integrals.by_parts, r"\int_0^1 x e^x dx", ("x e^x", "-e^x"), [("x e^x", "e^x")]),
    (integrals.by_substitution, r"\int_0^1 x dx", ("x^2", "0", "1", 1),
     [("x^2", "-1", "1", 1), ("x^2", "0", "2", 1), ("x^2", "0", "1", -1), ("x^2", "0", "1", 2)]),
    (integrals.standard_integral, r"\int_0^\infty e^{-a x} dx; a > 0", (GAMMA, "1", "1", "a", "1", "0"),
     [r"\int_0^\infty e^{-a x} dx; a \ge 0", r"\int_1^\infty e^{-a x} dx; a > 0", (GAMMA, "2", "1", "a", "1", "0"), (Raw("zeta"), "1")]),
    (integrals.standard_integral, r"\int_{-\infty}^\infty x^2 e^{-x^2} dx", (GAUSS, "1", "1", "0", "0", "0", "1"),
     [(GAUSS, "x^2", "1", "0", "1"), (GAUSS, "1", "1", "1", "0", "0", "1")]),
    (integrals.diverges, r"\int_1^\infty 1/x dx", (1, 1), [(-1, 1), (1, -1), (0, 1), r"\int_1^\infty 1/x^2 dx", r"\int_1^\infty \sin x dx"]),
    (series.write_out, r"\sum_{k=1}^3 k", (), [r"\sum_{k=1}^n k", r"\sum_{k=1/2}^{5/2} k"]),
    (series.shift_index, r"\sum_{k=1}^3 k", ("1",), [("1/2",), ("k",)]),
    (series.telescope, r"\sum_{k=1}^n 1; n: positive integer", ("k",), [("2k",), r"\sum_{k=3}^n 1; n: positive integer"]),
    (series.telescope, r"\sum_{k=1}^\infty \frac{1}{k(k+1)}", ("-1/(k+1)",), [r"\sum_{k=-3}^\infty \frac{1}{k(k+1)}"]),
    (series.power_series, r"\sum_{k=0}^\infty r^k; |r| < 1", (0, "r", "1"),
     [r"\sum_{k=0}^\infty r^k; -1 \le r < 1", r"\sum_{k=-1}^\infty r^k; 0 < r < 1", (0, "r/2", "1"), (1, "r", "1"), (-1, "r", "1")]),
    (series.power_series, r"\sum_{k=0}^\infty \frac{r^{k+1}}{k+1}; r = -1", (2, "r", "1"),
     [r"\sum_{k=0}^\infty \frac{r^{k+1}}{k+1}; r = 1", r"\sum_{k=0}^\infty r^{k+1}; r = -1"]),
    (series.binomial_theorem, r"\sum_{k=0}^n \binom{n}{k}; n: positive integer", (),
     [r"\sum_{k=0}^{n} \binom{n+1}{k}; n: positive integer", r"\sum_{k=3}^n \binom{n}{k}; n: positive integer"]),
    (series.zeta_value, r"\sum_{k=0}^\infty (k+1)^{-2}", ("1", 2, False), [("1", 2, True), ("2", 2, False), ("1", 3, False)]),
    (extrema.attained, r"\sup_{0 \le x \le 1} x", ("1",), [("0",), ("2",), ("x",), ("1", "1"), r"\sup_{0 \le x < 1} x"]),
    (extrema.approached, r"\sup_{0 < x < 1} x", ("1", -1), [("1", 1), ("0", 1), ("2", -1), (OO, -1)]),
    (extrema.one_variable_at_a_time, r"\sup_{(x, y)} (x^2 y^2)", ("x",), [("z",), r"\sup_x x^2"]),
    (extrema.by_slopes, r"\sup_x (2x - x^2)", (f"-{OO}", "1", OO, True),
     [(f"-{OO}", "0", OO, True), (f"-{OO}", OO, OO, False), ("2", "2", OO, False), r"\inf_x (2x - x^2)", r"\sup_x (3x - x^3)"]),
    (extrema.by_slopes, r"\sup_{x > 0} (3x - x^3)", ("0", "1", OO, False), [r"\sup_x (3x - x^3)", r"\sup_{x > 2} (3x - x^3)"]),
    (evaluation.at_value, "x + 1; x = 2", ("x", "2"), [("x", "3"), ("x", OO), ("x + 1", "3")]),
    (evaluation.arithmetic, r"a \cdot \infty; a > 0", (), [r"a \cdot \infty", r"\infty - \infty", r"\infty / \infty"]),
    (evaluation.same_in_both_cases, r"\begin{cases} 1 & x > 0 \\ 1 & \text{otherwise} \end{cases}", (),
     [r"\begin{cases} 1 & x > 0 \\ 2 & \text{otherwise} \end{cases}", r"\begin{cases} 1 & 1/x > 0 \\ 1 & \text{otherwise} \end{cases}"]),
    (evaluation.same_sides, r"\infty = \infty", (), [r"\infty < \infty", r"\infty = -\infty", r"\lim_{x \to 0} 1/x = \lim_{x \to 0} 1/x"]),
    (evaluation.closed_form, r"\int_0^1 x dx < 1", (0, (0,), "1/2"), [(0, (0,), "0"), (1, (0,), "1/2"), (0, (2,), "1/2"), (0, (0, 0), "x")]),
    (evaluation.closed_form, r"(-1)^{2 \cdot 3} > 0", (0, (0, 1), "6"), [(0, (0, 1), "12/2")]),
    (bounds.compare_bodies, r"\int_0^1 x^x dx \le 1", ((0,), "1", "1"),
     [((0,), "x", "1/2"), ((0,), "1", "1/2"), r"\int_0^1 x^x dx \ge 1", r"-\int_0^1 x^x dx \le 1", r"\cos \int_0^1 x^x dx \le 1"]),
    (bounds.compare_bodies, r"\int_0^1 (-1) dx \le 0", ((0,), "0", "0"), [r"\int_1^0 (-1) dx \le 0", r"\int_{\int_0^1 1 dt}^0 (-1) dx \le 0"]),
    (bounds.bound_extremum, r"\sup_x \sin x \le 1", ((0,), "1"), [((0,), "0"), ((0,), "1", "1")]),
    (bounds.bound_extremum, r"\sup_{x \le 1} x \ge 1", ((0,), "1"), [((0,), "2"), r"\sup_{x < 1} x \ge 1"]),
    (bounds.in_equal_shares, "x + y \\le 2; x, y < 1", ("x", "y"), [("x",), (), "x + y \\le 2; x < 1", ("x", r"\sqrt{y}^2")]),
    (bounds.take_logarithms, "e^x < e^y; x < y", ("2",), [("-1",), ("x",), "x < y; x < y"]),
    (bounds.change_parameter, "x^2 \\ge 0", ("x", "u", "2u", "x/2"), [("x", "u", "u^2", r"\sqrt{x}"), ("x", "u", "2u", "x"), ("x", "x", "2", "x")]),
]  # fmt: skip


@pytest.mark.parametrize(("step", "text", "data", "damages"), CASES, ids=[case[1] for case in CASES])
def test_a_rule_takes_sound_data_only(step, text, data, damages):
    assert applies(step, text, data)
    accepted = [d for d in damages if (applies(step, d, data) if isinstance(d, str) else applies(step, text, d))]
    assert accepted == []


def test_every_rule_is_shown_damaged_data():
    modules = (bounds, evaluation, extrema, integrals, limits, series)
    steps = {value for module in modules for value in vars(module).values() if isinstance(value, Rule | Identity)}
    take_any_data = {evaluation.spell_out, evaluation.by_cases}
    assert steps - {case[0] for case in CASES} == take_any_data | {evaluation.evaluated, evaluation.inner_value}


@pytest.mark.parametrize("text", [r"\int_0^1 x dx", r"1 + \int_0^1 x dx"])
def test_a_certificate_gives_one_value_only(text):
    term = read(text)
    value, certificate = Evaluator(Budget(600)).value(term, ())
    assert check(Equals(term, value, ()), certificate).steps
    for goal, damaged in [
        (Equals(term, value + 1, ()), certificate),
        (Equals(term, term, ()), Certificate(evaluation.evaluated)),
        (Equals(term, value, ()), Certificate(certificate.rule, certificate.data, certificate.premises[1:])),
    ]:
        with pytest.raises(Rejected):
            check(goal, damaged)
