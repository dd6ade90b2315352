"""The matrix rules and tactics on true goals, and on damaged ones."""

import pytest
from proving import follows, proof_of, within_domain

from verify.backends.balls import truth
from verify.kernel import order
from verify.kernel.calculus.closing import spell_out_analysis
from verify.kernel.matrices import analysis
from verify.kernel.matrices.algebra import in_normal_form, rearrange_words
from verify.kernel.matrices.entries import entries, written_entrywise
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER
from verify.language.terms import Symbol, apply
from verify.notation import read_claim, read_expression
from verify.operators import expand_claim
from verify.operators.arithmetic import INFINITY, ONE, ZERO
from verify.operators.collections import tuple_
from verify.operators.information import tv
from verify.operators.logic import eq
from verify.operators.matrices import zeros_like
from verify.provers.matrices import tactics
from verify.provers.matrices.closed_forms import KEPT
from verify.provers.matrices.principles import cancel
from verify.provers.matrices.reasons import law

SETTING = [r"A, B \in \mathbb{R}^{n \times n}", r"U \in \mathbb{R}^{n \times d}", r"x, y \in \mathbb{R}^n"]


def goal(statement, *given):
    return expand_claim(read_claim(statement, [*SETTING, *given]), KEPT)


def term(text):
    return read_expression(text, SETTING).statement


A, B, U, x, y, s, c, identity = map(term, ["A", "B", "U", "x", "y", "s", "c", "I_n"])


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("AB = BA", "B = A^2", r"A = A^\top"),
        (r"A^\top A \succ 0", r"\det A \ne 0", r"A \ne 0"),
        (r"x^\top A x > 0", r"A \succ 0, x \ne 0", r"A \succeq 0, x \ne 0"),
        (r"\det A > 0", r"A \succ 0", r"A \succeq 0"),
        (r"A^2 \succeq 0", r"A = A^\top", r"\det A \ne 0"),
        (r"AB \succeq 0", r"A \succeq 0, B \succeq 0, AB = BA", r"A \succeq 0, B \succeq 0"),
        (r"A A^\top = I", r"A^\top A = I", r"\det A = 1"),
        (r"\mathrm{Tr}(U U^\top) = n", r"U U^\top = I", r"U^\top U = I"),
        (r"U U^\top = I", r"U U^\top = I", r"U^\top U = I"),
        (r"\det(cA) = |c|^n \det A", "c > 0", "c < 0"),
        (r"\lambda_{\max}((1-c) A) = (1-c) \lambda_{\max}(A)", r"c \le 1", r"c \ge 1"),
        (r"\mathrm{rank}(A) = n", r"A \succ 0", r"A \succeq 0"),
        (r"x^\top A x = 0", r"A^\top = -A", r"A \succeq 0, x^\top A x \le 1, A \preceq (x^\top A x) I"),
    ],
)
def test_what_is_evident_depends_on_the_givens(statement, enough, too_little):
    assert follows(tactics.evident, within_domain(goal(statement, *enough.split(", "))))
    assert not follows(tactics.evident, within_domain(goal(statement, *too_little.split(", "))))


SQUARE = term(r"(x - y)^\top (x - y)")
YOUNG = r"2 x^\top y {} x^\top x + y^\top y"
PSD, PD = r"A \succeq 0", r"A \succ 0"
MEAN = r"X \sim \mathcal{N}(y, I_n)"
QUADRATIC = Symbol("h"), term(r"y^\top y"), 2 * y, identity
LEAST = r"\inf_x ((x - y)^\top (x - y) {}) = 0"
USES = [
    (tactics.decompose, (goal(YOUNG.format("<=")), ONE, SQUARE), (goal(YOUNG.format("<")), ONE, SQUARE)),
    (tactics.decompose, (goal(YOUNG.format("<=")), ONE, SQUARE), (goal(YOUNG.format(">=")), -ONE, SQUARE)),
    (tactics.quadratic_form, (goal(r"A^\top A \succeq 0"),), (goal(r"A - A^\top \succeq 0"),)),
    (tactics.replace, (goal(r"A \succeq 0", "A = B^\\top B"), A, term(r"B^\top B")), (goal(PSD), A, term(r"B^\top B"))),
    (tactics.replace, (goal("A = B", "A = B"), A, B), (goal(r"\det A \ne 0"), A, term("A A^{-1} A"))),
    (tactics.as_real_numbers, (goal(r"\mathrm{Tr}(A) \ge 0", PSD), ()), (goal(r"\det B \ge 0"), (term(r"\det B"),))),
    (
        tactics.by_principle,
        (goal("B = I", PD, "AB = A"), cancel(A, B, identity, None)),
        (goal("B = I", PSD, "AB = A"), cancel(A, B, identity, None)),
    ),
    (
        tactics.by_principle,
        (goal(r"A \preceq \mathrm{Tr}(A) I", PSD), law("preceq_trace", A=A)),
        (goal(r"A \preceq \mathrm{Tr}(A) I"), law("preceq_trace", A=A)),
    ),
    (
        tactics.eigenvector,
        (goal(r"A^\top = A", PD), term(r"\lambda_{\max}(A)"), True),
        (goal(r"A^\top = A"), term(r"\|A\|_{\mathrm{op}}"), True),
    ),
    (
        tactics.on_each_eigenvalue,
        (goal(r"A^2 \succeq 0", r"A = A^\top"), A, identity, s, s**2),
        (goal(r"A^2 \succeq 0"), A, identity, s, s**2),
    ),
    (
        tactics.on_each_eigenvalue,
        (goal(r"A^2 \succeq 0", r"A = A^\top"), A, identity, s, s**2),
        (goal(PSD, r"A = A^\top", "s > 0"), A, identity, s, s),
    ),
    (
        analysis.by_differential,
        (goal(r"\nabla_x x^\top A x = 2Ax", r"A = A^\top"),),
        (goal(r"\nabla_x x^\top A x = 2Ax"),),
    ),
    (
        analysis.by_differential,
        (goal(r"\nabla_x (\|x\|_2 - \|x\|_2) = 0 x", r"\|x\|_2 > 0"),),
        (goal(r"\nabla_A \det A = 0 A"),),
    ),
    (
        tactics.by_gaussian_moments,
        (goal(r"\mathbb{E}[X^\top X] = y^\top y + n", MEAN), *QUADRATIC),
        (goal(r"\mathbb{E}[X^\top X] = y^\top y", MEAN), *QUADRATIC[:3], ZERO * identity),
    ),
    (
        tactics.by_differential,
        (goal(r"\nabla^2_x x^\top A x = A + A^\top"),),
        (goal(r"\nabla^2_x x^\top A x = 2A"),),
    ),
    (analysis.mean_of_matrix, (goal(r"\mathbb{E}[X] = y", MEAN),), (goal(r"\mathbb{E}[X] = x", MEAN),)),
    (
        tactics.on_each_eigenvalue,
        (goal(r"A^{1/2} \preceq \frac{A + I}{2}", PSD), A, identity, s, term(r"(s + 1) / 2 - \sqrt{s}")),
        (goal(r"A^{1/2} \preceq A", PSD), A, identity, s, term(r"s - \sqrt{s}")),
    ),
    (tactics.attained, (goal(LEAST.format("")), y), (goal(LEAST.format("+ 1")), y)),
    (order.bound_on_all, (goal(r"\inf_x x^\top x \ge 0"),), (goal(r"\sup_x x^\top y \ge 0"),)),
]


@pytest.mark.parametrize(("rule", "right", "damaged"), USES, ids=[use[0].name for use in USES])
def test_a_rule_settles_a_true_goal_and_not_a_damaged_one(rule, right, damaged):
    assert follows(rule, *right)
    assert not follows(rule, *damaged)


def rearranges(statement, *given, steps=(), known=None, zero=None, zeros=()):
    """Whether the kernel alone settles a relation, with the givens for its facts."""
    claim = goal(statement, *given)
    left = claim.statement.args[0]
    known = eq(left, left) if known is None else goal(known).statement
    zero = term(zero) if zero else ZERO if left.sort == c.sort else zeros_like(left)
    steps = tuple(tuple(map(term, step)) for step in steps)
    zeros = tuple((tuple(map(term, word)), term(other)) for word, other in zeros)
    try:
        return not rearrange_words(claim, claim.hypotheses, steps, known, zero, zeros).goals
    except Rejected:
        return False


def test_a_relation_is_rearranged_only_from_a_known_one_of_its_kind():
    assert rearranges(r"A \preceq A + B", r"B - B \preceq B", known=r"B - B \preceq B")
    assert not rearranges(r"A \preceq A + B", known=r"B - B \preceq B")
    assert not rearranges(r"A \prec A + B", r"B - B \preceq B", known=r"B - B \preceq B")
    assert not rearranges(r"A + B \preceq A", r"B - B \preceq B", known=r"B - B \preceq B")
    assert not rearranges(r"A \prec A", known=r"A \prec A")


def test_only_multiples_of_known_equations_count_as_zero():
    assert rearranges("A^2 = A B", "A = B", zero="A (A - B)")
    assert not rearranges("A^2 = A B", zero="A (A - B)")
    assert not rearranges("A^2 = A B + B", "A = B", zero="A (A - B) - B")
    assert rearranges("A^2 = A B", "A = B", zeros=[("AA", "A (A - B)")])
    assert not rearranges("A^2 = A B", zeros=[("AA", "A (A - B)")])
    assert not rearranges("A^2 = B^2", "A = B", zeros=[("AA", "A (A - B)")])


def test_a_zero_of_another_shape_cancels_nothing():
    assert not rearranges("I_n = 0 I_n", "1 = c", zeros=[((), "1 - c")])


def test_a_step_follows_from_the_facts():
    traces = r"e^{\mathrm{Tr}(A)} = e^{\mathrm{Tr}(B)}"
    step = r"\mathrm{Tr}(A)", r"\mathrm{Tr}(B)", r"\mathrm{Tr}(A - B)"
    assert rearranges(traces, "A = B", steps=[step])
    assert not rearranges(traces, steps=[step])
    assert not rearranges(traces, "A = B", steps=[(*step[:2], "0")])


def test_a_letter_is_symmetric_only_if_a_fact_says_so():
    assert rearranges(r"x^\top A y = y^\top A x", r"A^\top = A")
    assert not rearranges(r"x^\top A y = y^\top A x", r"A^\top = B")


def test_the_terms_of_a_step_must_be_defined():
    claim = goal("A = A", "A = B")
    step = rearrange_words(claim, claim.hypotheses, (), eq(A, A), term("A^{-1} (A - B)"), ())
    assert goal(r"\det A \ne 0").statement in [need.statement for need in step.needs]


@pytest.mark.parametrize("statement", [r"\sup_t t^2 - \sup_t t^2 = 0", r"(A + B)^8 (A + B)^8 = A"])
def test_what_may_be_infinite_or_is_too_long_has_no_normal_form(statement):
    assert not rearranges(statement)


def test_only_numbers_are_left_in_normal_form():
    (rest,) = in_normal_form(goal(r"\mathrm{Tr}(AB) \le \mathrm{Tr}(BA)"), (), ()).goals
    assert rest.statement.args[0] == rest.statement.args[1]
    with pytest.raises(Rejected):
        in_normal_form(goal(PSD), (), ())


@pytest.mark.parametrize(
    ("rule", "statement", "data"),
    [
        (analysis.by_differential, "A = A", ()),
        (analysis.by_differential, r"\nabla_x x^\top y = (\sup_t t) y", ()),
        (analysis.by_differential, r"\nabla_A \lambda_{\max}(A^\top A) = A", ()),
        (analysis.by_differential, r"\nabla_x \mathrm{digamma}(x^\top y) = y", ()),
        (analysis.mean_of_matrix, "A = A", ()),
        (analysis.mean_of_matrix, r"\mathbb{E}_{z \sim \mathcal{N}(y, A)}[z^\top z] = c", ()),
        (tactics.on_each_eigenvalue, "s > 0", (A, identity, s, s)),
        (tactics.on_each_eigenvalue, PSD, (A, identity, s, c)),
        (tactics.on_each_eigenvalue, PSD, (A, B, s, term(r"\sqrt{s}"))),
        (tactics.on_each_eigenvalue, PSD, (A, identity, s, term("e^s"))),
    ],
)
def test_a_rule_rejects_what_it_does_not_cover(rule, statement, data):
    with pytest.raises(Rejected):
        rule(goal(statement), *data)


def test_a_gradient_in_numbers_is_left_to_calculus():
    with pytest.raises(Rejected, match="wrong sort"):
        analysis.by_differential(read_claim(r"\nabla_{(s, c)} (s c) = \begin{pmatrix} c \\ s \end{pmatrix}"))


def test_an_inner_derivative_is_smooth_in_the_outer_variable():
    mixed = r"\frac{d}{dc} \frac{d}{dt} (t \mathrm{Tr}(A) + \sqrt{c}) = 0"
    assert follows(analysis.by_differential, goal(mixed, "c > 0"))
    assert not follows(analysis.by_differential, goal(mixed, r"c \ge 0"))


def test_a_function_has_a_gradient_only_where_it_is_finite_and_defined():
    assert follows(analysis.by_differential, goal(r"\nabla_x (x^\top y + c) = y"))
    assert not follows(analysis.by_differential, goal(r"\nabla_x (x^\top y + \sup_t t^2) = y"))
    coin = r"\nabla_x \mathbb{E}_{k \sim \mathrm{Bern}(c)}[x^\top y] = y"
    assert follows(analysis.by_differential, read_claim(coin, [*SETTING, "0 < c < 1"]))
    assert not follows(analysis.by_differential, read_claim(coin, SETTING))


@pytest.mark.parametrize("template", [r"\mathrm{Tr}(A) / (#) > 0", r"\mathrm{Tr}(A) (#)^{-1} > 0", r"A / (#) \succ 0"])
@pytest.mark.parametrize("infinite", [r"D(P \| Q)", r"\sup_t t^2"])
def test_a_quotient_is_positive_only_if_its_divisor_is_finite(template, infinite):
    def claim(statement, divisor):
        return read_claim(statement.replace("#", divisor), [*SETTING, "P, Q: distribution", PD, f"{divisor} > 0"])

    assert follows(tactics.evident, claim(template, "c"))
    assert not follows(tactics.evident, claim(template, infinite))
    if template == r"\mathrm{Tr}(A) / (#) > 0":
        weak = within_domain(claim(template.replace(">", r"\ge"), infinite))
        assert follows(tactics.evident, weak) or proof_of(weak, 1000)


@pytest.mark.parametrize(("factor", "is_finite"), [("c", True), (r"D(P \| Q)", False)])
def test_a_norm_is_finite_only_if_its_vector_is(factor, is_finite):
    claim = read_claim(rf"\|{factor} x\|_1 < \|{factor} x\|_1 + 1", [*SETTING, "P, Q: distribution"])
    assert follows(tactics.evident, claim) == is_finite


def test_a_replacement_keeps_the_range_of_an_extremum():
    claim = read_claim(r"\sup_{t : t < 0 \lor c/c = 1} t \ge 1")
    assert not follows(tactics.replace, claim, term("c/c"), ONE)
    assert follows(tactics.replace, claim.assuming(goal("c > 0").statement), term("c/c"), ONE)


def test_a_replacement_keeps_the_rule_that_0_log_0_is_0():
    assert not follows(tactics.replace, read_claim("0 > 1", ["c = 0", r"c \log c = 0"]), c, ZERO)
    assert follows(tactics.replace, read_claim(r"c \log c = 0", "c = 0"), c, ZERO)


M = r"\begin{pmatrix} a & 1 \\ 1 & b \end{pmatrix}"
V = r"\begin{pmatrix} a \\ b \end{pmatrix}"


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (rf"\det {M} = ab - 1", rf"\det {M} = ab + 1"),
        (rf"\mathrm{{Tr}}({M}^{{-1}}) = \frac{{a + b}}{{ab - 1}}", rf"\mathrm{{Tr}}({M}^{{-1}}) = a + b"),
        (rf"{V}^\top ({M} - I) \mathbf{{1}}_2 = a^2 + b^2", rf"{V}^\top ({M} - I) \mathbf{{1}}_2 = a + b"),
        (rf"{M} \succ 0", rf"{M} - 2 \mathrm{{diag}}({V}) \succeq 0"),
        (rf"{M} / 2 \ne 0", rf"{M} \ne {M}^\top"),
        (rf"({M})_{{2, 2}} = b", rf"({M})_{{1, 2}} = b"),
        (rf"\lambda_{{\max}}({M}) \ge a", rf"\lambda_{{\max}}({M}) \le a"),
        (rf"\frac{{d}}{{da}} {M} \succeq 0", rf"\frac{{d}}{{da}} {M} \succ 0"),
    ],
)
def test_explicit_matrices_are_compared_entry_by_entry(true, false):
    claims = [within_domain(read_claim(statement, ["a > 1", "b > 1"])) for statement in (true, false)]
    assert [proof_of(claim, 300) is not None for claim in claims] == [True, False]


def test_what_is_not_explicit_has_no_entries():
    given = [r"C \in \mathbb{R}^{2 \times 2}", *SETTING]
    assert entries(A) is None
    for text in (rf"\mathrm{{Tr}}({M} + C)", rf"\mathrm{{rank}}({M})", rf"\|{M} C\|_F", rf"({M})_{{3, 1}}"):
        assert written_entrywise(read_expression(text, given).statement) is None


KINKED = r"\frac{d}{da} \begin{pmatrix} a & |a| \\ 0 & a \end{pmatrix}"


@pytest.mark.parametrize(
    "false",
    [
        r"\sup_c \lambda_{\max}(\begin{pmatrix} 0 & c \\ \int_0^1 1 dx & 0 \end{pmatrix}) \ge 2",
        r"\lim_{c \to 0} \lambda_{\max}(\begin{pmatrix} c & c \\ 1 & c \end{pmatrix}) = 0",
        r"\lim_{c \to 0} \mathrm{Tr}\begin{pmatrix} c & \sqrt{c - 1} \\ 0 & c \end{pmatrix} = 0",
        rf"\mathrm{{Tr}}({KINKED}) = 2",
    ],
)
def test_the_entries_that_a_value_leaves_out_must_be_defined(false):
    assert proof_of(read_claim(false), 300) is None


def test_a_matrix_with_an_undefined_entry_differs_from_no_other():
    (differs,) = spell_out_analysis(read_claim(rf"{KINKED} \ne 0")).goals
    assert [truth(differs.statement, {Symbol("a"): a}) for a in (ZERO, ONE)] == [None, True]


def test_an_identity_is_square():
    with pytest.raises(SortError):
        apply("identity", 3, 2)


def test_what_a_derivative_needs_under_a_sum_is_asked_of_every_letter():
    claim = read_claim(r"\frac{d}{dt} \sum_y (t P(y) + \sup_u u f(y)) = 1", ["P: distribution", "f: function"])
    assert all(left.statement.free <= claim.statement.free for left in analysis.by_differential(claim).goals)


def test_a_series_of_inner_derivatives_may_be_infinite():
    t, u, k = Symbol("t"), Symbol("u"), Symbol("k", INTEGER)
    infinite = t + apply("sum", k, 1, INFINITY, apply("derivative", u, u + t, ZERO))
    with pytest.raises(Rejected):
        analysis.by_differential(Claim(eq(apply("derivative", t, infinite, t), 1)))


@pytest.mark.parametrize(
    "matrix",
    [
        r"\begin{pmatrix} 0 & 0 \\ 0 & 1 \end{pmatrix} \begin{pmatrix} \log u & 0 \\ 0 & 0 \end{pmatrix}",
        r"\log(u) \begin{pmatrix} 0 & 0 \\ 0 & 0 \end{pmatrix}",
        r"(u + 1) \begin{pmatrix} u \log u & 0 \\ 0 & 0 \end{pmatrix}",
    ],
)
def test_a_zero_entry_does_not_hide_an_undefined_logarithm(matrix):
    written = written_entrywise(read_claim(rf"\mathrm{{Tr}}({matrix}) = 0").statement.args[0])
    assert [truth(eq(written, 0), {Symbol("u"): u}) for u in (-ONE, ONE)] == [None, True]


@pytest.mark.parametrize(("point", "holds"), [(ONE / 4, True), (ZERO, False)])
def test_a_differential_needs_a_body_that_is_defined_around_the_point(point, holds):
    distance = tv(tuple_(s, 1 - s), tuple_(ONE / 2, ONE / 2))
    assert follows(analysis.by_differential, Claim(eq(apply("derivative", s, distance, point), -1))) == holds


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{pmatrix} ENTRY & 0 \\ 0 & 1 \end{pmatrix} \succeq 0",
        r"\det \begin{pmatrix} ENTRY & 1 \\ 1 & 1 \end{pmatrix} > 0",
        r"\mathrm{Tr} \begin{pmatrix} 1 & ENTRY \\ 0 & 1 \end{pmatrix} = 2",
        r"\mathrm{Tr} (ENTRY \cdot \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}) > 0",
    ],
)
@pytest.mark.parametrize(
    ("entry", "holds"), [(r"\infty", False), (r"(\int_0^\infty t \, dt)", False), (r"(\int_0^2 t \, dt)", True)]
)
def test_an_explicit_matrix_has_finite_entries(text, entry, holds):
    assert follows(spell_out_analysis, read_claim(text.replace("ENTRY", entry))) is holds
