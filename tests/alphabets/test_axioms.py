"""The axioms, and the normal forms that apply them, against numerical values at random points with zeros among them."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.explain.sums import readable, tidy
from verify.kernel.derivatives import derivative_of
from verify.kernel.sums.linearity import Sums
from verify.kernel.sums.lowering import lowered
from verify.kernel.sums.rules import curvature, jensen_gap
from verify.language.claims import Claim
from verify.language.sorts import Kind, Letter, Table
from verify.language.terms import Number, Symbol, Term, substitute
from verify.notation import read_claim
from verify.operators import expand, expand_claim
from verify.operators.arithmetic import ONE, ZERO, abs_, max_, sqrt, weighted_log
from verify.operators.calculus import sup
from verify.operators.elementary import exp, log
from verify.operators.logic import TRUE, cases, eq, ge, gt, indicator, le
from verify.operators.tables import alphabet_symbol, at, cardinality, total
from verify.provers.alphabets.algebra.advising import Adviser, spelled
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.derived.extrema import at_best_letter
from verify.provers.alphabets.derived.limits import by_continuity
from verify.provers.alphabets.sampling import plausible, sample

x, y = Symbol("x", Letter("X")), Symbol("y", Letter("X"))
P, R = (Symbol(name, Table(("X",), Kind.DISTRIBUTION)) for name in "PR")
Q, K = Symbol("Q", Table(("X",), Kind.POSITIVE_DISTRIBUTION)), Symbol("K", Table(("X", "X"), Kind.CHANNEL))
F, A = Symbol("f", Table(("X",))), Symbol("A", Table(("X",), Kind.EVENT))
t, u = Symbol("t"), Symbol("u")
SIZE = cardinality(alphabet_symbol("X"))
SETTING = Claim(ge(total([x, y], at(K, x, y) * at(P * Q * R * F * A, x)), t), (ge(t, 0), le(t, 1)))
ENTRIES = [at(table, letter) for table in (P, Q, R, F, A) for letter in (x, y)]
LEAVES = st.sampled_from([*ENTRIES, at(K, x, y), indicator(eq(x, y)), t, 1 - t, SIZE, ONE, Number(Fraction(-3, 2))])


def _grown(terms):
    unary = [abs_, sqrt, log, lambda a: exp(-abs_(a)), lambda a: a**2, lambda a: total([x], a), lambda a: total([y], a)]
    binary = [Term.__add__, Term.__sub__, Term.__mul__, Term.__truediv__, max_, weighted_log]
    binary += [lambda a, b: cases(a / b, gt(b, 0), ZERO, TRUE)]
    return st.builds(lambda op, a: op(a), st.sampled_from(unary), terms) | st.builds(
        lambda op, a, b: op(a, b), st.sampled_from(binary), terms, terms
    )


SUMMANDS = st.recursive(LEAVES, _grown, max_leaves=5)
SUMS = SUMMANDS.map(lambda body: lowered(total([x, y], body)))
FORMS = forms_of(SETTING)


def values(term: Term) -> np.ndarray:
    """At the points with 0 ≤ t ≤ 1; NaN where the term is undefined."""
    with np.errstate(all="ignore"):
        floats = sample(expand_claim(SETTING))
        allowed = floats.margin(expand(ge(t * (1 - t), 0))) > 0
        return floats.plain(expand(term))[allowed, 0, 0]


def assert_same(first: Term, second: Term, tolerance: float = 1e-6) -> None:
    """Wherever both are defined and of a moderate size, but for the few points where rounding decides a case."""
    a, b = values(first), values(second)
    known = (np.abs(a) < 1e6) & np.isfinite(b)
    assert np.count_nonzero(~np.isclose(a[known], b[known], rtol=tolerance, atol=tolerance)) <= 2


@settings(max_examples=120, deadline=None, derandomize=True)
@given(SUMS)
def test_linearity_the_normal_form_and_the_printed_form_keep_the_value(term):
    for form in (FORMS.of(term).term, tidy(term), readable(term)):
        assert_same(term, form)
    assert not np.any(np.isfinite(values(term)) & np.isnan(values(tidy(term))))


@settings(max_examples=120, deadline=None, derandomize=True)
@given(SUMS)
def test_monotonicity_a_sum_has_one_of_the_signs_that_are_read_off_it(term):
    found, allowed = values(term), FORMS.sign_of_term(term)
    assert 1 in allowed or not np.any(found > 1e-6)
    assert -1 in allowed or not np.any(found < -1e-6)
    assert 0 in allowed or np.count_nonzero(found == 0) <= 2  # those may be underflows


@settings(max_examples=40, deadline=None, derandomize=True)
@given(SUMS)
def test_the_kernel_follows_advice_to_the_normal_form_and_keeps_the_value(term):
    adviser = Adviser(SETTING.hypotheses, FORMS)
    assert adviser.equal(term, spelled(FORMS, FORMS.of(term)))
    assert_same(term, Sums(SETTING.hypotheses, adviser.advice).reduced(term))


@pytest.mark.parametrize("f", [u * log(u), -sqrt(u), (u - 1) ** 2, 1 / u, exp(u), u**3])
@pytest.mark.parametrize("weight", [at(P, x), at(Q, x) * (t + at(A, x)) + at(R, x)])
def test_jensens_inequality(f, weight):
    assert plausible(Claim(ge(curvature(f, u), 0), (gt(u, 0),)))
    gap = values(jensen_gap([x], [(weight, at(Q, x)), (t, ONE)], u, f))
    assert np.nanmin(gap) > -1e-9 and np.nanmax(gap) > 1e-3


@pytest.mark.parametrize(
    "body", [exp(t * at(Q, x)), log(1 + t * at(P, x)), sqrt(t + 1) / (t + at(Q, x) + 1), weighted_log(t + 1, t + 2)]
)
def test_differentiation_of_sums(body):
    whole, h = log(total([x], at(R, x) * body**2) + 1), Fraction(1, 10**5)
    slope = derivative_of(whole, t)
    assert_same(slope, (substitute(whole, {t: t + h}) - substitute(whole, {t: t - h})) / (2 * h))


@pytest.mark.parametrize(
    "side",
    [r"D(P\|R)", r"\chi^2(P\|R)", r"D_{1/2}(P\|R)", r"D_2(P\|R)", "H^2(P,R)", "JS(P,R)", "H(P)", r"t D(tP\|tR)"],
)
def test_continuity_under_smoothing(side):
    goal = read_claim(side + r" \ge 0", ["P, R: distribution", r"t \in [0, 1]"])
    assert by_continuity(Claim(lowered(goal.statement)), (t,))
    term, epsilon = goal.statement.args[0], Fraction(1, 10**40)
    moved = {law: (1 - epsilon) * law + epsilon / SIZE for law in (P, R)} | {t: (1 - epsilon) * t + epsilon / 2}
    limit, near = values(term), values(substitute(term, moved))
    finite = np.isfinite(limit)
    assert np.allclose(limit[finite], near[finite], rtol=1e-6, atol=1e-6)
    assert np.all(np.isfinite(near))
    farther = values(substitute(term, {law: (1 - Fraction(1, 10**20)) * law + Fraction(1, 10**20) for law in (P, R)}))
    assert np.all(near[~finite] > farther[~finite])


def test_attainment():
    largest = sup(x, TRUE, at(F, x) * at(Q, x))
    (reduced,) = at_best_letter(Claim(ge(largest, 0)), largest).goals
    (is_best,), value = reduced.hypotheses, reduced.statement.args[0]
    (best,) = is_best.free - {F, Q}
    assert np.all(values(total([best], indicator(is_best))) >= 1)
    assert plausible(Claim(eq(value, largest), (is_best,)))
