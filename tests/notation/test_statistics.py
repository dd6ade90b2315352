"""Statistics as it is written: a true step holds at generic points, and its neighbour with a slip fails there."""

import pytest

from verify import InputError
from verify.language.terms import canonical
from verify.notation import prose_to_text, read_claim
from verify.notation.habits import Doubt, Habits
from verify.notation.written import read_as_written
from verify.operators import expand
from verify.search.generic import Points

LINE = r"\int_{-\infty}^\infty"


def outcome(claim):
    showing = Points(claim).test(claim.statement)
    return "holds" if showing.holds else "fails" if showing.fails else showing.reason


def as_written(statement, given=(), *otherwise):
    reading = read_as_written(statement, given, None, Habits(otherwise=frozenset(otherwise)))
    assert not reading.unread
    assert not reading.unused
    return reading.claim


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (r"p_\theta(u \mid v) p_\theta(v)", r"p_\theta(u, v)", r"p_\theta(v \mid u) p_\theta(v)"),
        (rf"{LINE} p(u, v; \eta) dv", r"p(u; \eta)", r"p(u; \beta)"),
        (r"E[Y^2; \eta]", rf"{LINE} y^2 p(y; \eta) dy", rf"{LINE} y p(y; \eta) dy"),
        (r"E[3Y; \eta]", r"3 E[Y; \eta]", r"3 E[Y; \beta]"),
        (r"E_{x \sim P(x)}[\log P(x)]", "-H(P)", "H(P)"),
        (r"D(P(X, Y) \| Q(X, Y)) - D(P(Y) \| Q(Y))", r"D(P(X|Y) \| Q(X|Y))", r"D(P(Y|X) \| Q(Y|X))"),
        ("P_{X|YZ} P_{Y|Z} P_Z", "P_{XYZ}", "P_{XY|Z}"),
        (r"\mathbb{H}[X] - \mathbb{H}[X \mid Y]", r"\mathbb{I}[X; Y]", r"\mathbb{H}[Y]"),
        (r"\mathbb{V}[X]", "E[X^2] - E^2[X]", "E[X^2]"),
        (r"\mathrm{kl}(p, 1/2)", r"\log 2 - H_b(p)", "H_b(p)"),
        (r"\mathcal{N}(x; 0, 4)", r"\mathcal{N}(x/2 \mid 0, 1) / 2", r"\mathcal{N}(x/4 \mid 0, 1) / 4"),
    ],
)
def test_what_needs_no_declaration(left, right, wrong):
    assert outcome(read_claim(f"{left} = {right}")) == "holds"
    assert outcome(read_claim(f"{left} = {wrong}")) == "fails"


@pytest.mark.parametrize("words", [r"\text{ with probability at least }", r"\text{ w.p. } \ge", r", w.p. \geq"])
def test_a_confidence_is_a_bound_on_a_probability(words):
    written, meant = read_claim(rf"X \le t {words} 1 - \delta"), read_claim(r"P(X \le t) \ge 1 - \delta")
    assert canonical(expand(written.statement)) == canonical(expand(meant.statement))


def test_the_reading_tells_the_density_and_its_range():
    claim = read_claim(r"\int_0^\infty p(y; \eta) dy = 1")
    assert "p is any positive joint density or mass function" in map(prose_to_text, claim.setting)
    assert "y has no values but those from 0 to ∞" in map(prose_to_text, claim.presumed)


@pytest.mark.parametrize("statement", [r"\sum_{k=1}^n p(k; \eta) = 1", r"P(x) \le 1", r"p(x) \ge 0"])
def test_what_is_in_doubt_is_refused(statement):
    with pytest.raises(InputError):
        read_claim(statement)


@pytest.mark.parametrize(
    ("left", "right", "wrong", "given"),
    [
        ("p(u | v)", r"p(v | u) p(u) / \sum_{u'} p(v | u') p(u')", r"p(v | u) p(u) / \sum_{u'} p(v | u')", []),
        (r"\sum_{k=1}^K p(x | z = k) p(z = k)", "p(x)", "1", []),
        (r"\sum_x p(x)", "1", r"\sum_x p(x) p(y | x)", []),
        ("p(y_{1:n})", r"\prod_{t=1}^n p(y_t | y_{1:t-1})", r"\prod_{t=1}^n p(y_t)", []),
        (r"p(y_1, \dots, y_n | \mu)", r"\prod_{i=1}^n p(y_i | \mu)", r"p(y_1 | \mu)^n", ["y_i: iid"]),
        (r"p(u, z; \theta, w)", r"p(u | z; w) p(z; \theta)", r"p(u; w) p(z; \theta)", []),
        (r"\log p(y | u)", "-u y", r"\log p(u | y)", ["p(y | u) := e^{-u y}"]),
        ("f_X(x)", r"2 e^{-2 x}", r"e^{-2 x}", [r"X \sim \mathrm{Expo}(2)"]),
        ("E[XY]", r"\sum_x \sum_y x y p(x) p(y)", r"\sum_x x p(x)", ["X, Y: independent"]),
        ("E[X | Y = y]", r"\sum_x x P(X = x | Y = y)", r"\sum_x x P(X = x)", []),
        (r"P(X > a)", r"\int_a^\infty f(x) dx", r"\int_{-\infty}^a f(x) dx", []),
        ("E[W^2]", "9 r + (1 - r)", "3 r + (1 - r)", [r"\mathbb{P}(W = 3) = r", r"\mathbb{P}(W = 1) = 1 - r"]),
        (r"KL(q(z) \| p(z | x))", r"\log p(x) - E_q[\log p(x, z)] - H(q)", r"\log p(x) - E_q[\log p(x, z)]", []),
        ("H(q, p)", r"-\sum_i q_i \log p_i", r"-\sum_i p_i \log q_i", []),
        ("H(Y | X)", r"-E[\log p(Y | X)]", r"-E[\log p(Y)]", []),
        (r"E[\log q(y; \eta)]", r"\int Q(y) \log q(y; \eta) dy", r"\int Q(y) q(y; \eta) dy", []),
        ("Var(c y + b)", "c^2 Var(y)", "c Var(y)", []),
        (r"E[(\hat\mu - \mu)^2]", r"Var(\hat\mu) + \mathrm{Bias}(\hat\mu)^2", r"Var(\hat\mu)", []),
        (r"\langle (u - \langle u \rangle)^2 \rangle", "Var(u)", r"\langle u^2 \rangle", []),
        (r"E_\pi[2 R]", r"2 E_\pi[R]", r"2 E_b[R]", []),
        (r"E[R + 1 | S = s]", r"E[R | S = s] + 1", "E[R] + 1", []),
        (r"P(\bigcup_i A_i)", r"1 - P(\bigcap_i A_i^c)", r"\sum_i P(A_i)", []),
        ("Var(y + e)", "Var(y) + Var(e) + 2 Cov(y, e)", "Var(y)", []),
        ("P(A)", r"P(AB) + P(A | \bar B) P(B^c)", "P(AB) + P(A | B^c)", []),
        (r"P(\text{late} | \text{snow})", r"1 - P(\neg \text{late} | \text{snow})", r"1 - P(\text{late})", []),
    ],
)
def test_what_a_document_leaves_unsaid(left, right, wrong, given):
    assert outcome(as_written(f"{left} = {right}", given)) == "holds"
    assert outcome(as_written(f"{left} = {wrong}", given)) == "fails"


def test_a_sum_over_a_part_is_not_one():
    assert outcome(as_written(r"\sum_{x \in A} p(x) = 1")) == "fails"


def test_masses_fall_as_letters_are_added():
    assert outcome(as_written(r"P(x, y) \le P(x)")) == "holds"


def test_a_rate_may_be_a_scale():
    step, law = r"E[T] = \beta", [r"T \sim \mathrm{Exp}(\beta)"]
    assert outcome(as_written(step, law)) == "fails"
    assert outcome(as_written(step, law, Doubt.PARAMETER)) == "holds"


def test_laws_do_not_bear_on_algebra():
    assert not as_written("(u + v)^2 = u^2 + 2 u v + v^2", [r"u \sim N(0, 1)", "u, v: independent"]).hypotheses
