"""A document's spelling, indices, binders and reach, each against the same formula written out in full."""

import pytest

from verify import InputError, Status, check
from verify.language.terms import canonical, has
from verify.notation import read_claim, to_latex, to_text
from verify.notation.habits import Doubt, Habits
from verify.notation.tokens import tokenize
from verify.notation.written import read_as_written
from verify.operators import expand
from verify.search.generic import Points


def read(text, *given, otherwise=()):
    return read_as_written(text, given, None, Habits(otherwise=frozenset(otherwise)))


def sides(text, *given, otherwise=()):
    reading = read(text, *given, otherwise=otherwise)
    assert not reading.unread
    assert not reading.unused
    return [canonical(expand(side)) for side in reading.claim.statement.args]


@pytest.mark.parametrize(
    ("source", "tokens"),
    [
        (r"x^23 + a_1a_2", "x ^ 2 3 + a _ 1 a _ 2"),
        (r"{\rm ln}~{\cal Z} + npq", r"\ln \mathcal{Z} + n p q"),
        (r"MSE + \text{total cost} + 3 \text{ bits}", r"\mathrm{MSE} + \mathrm{TotalCost} + 3"),
        (r"||v|| + |a||b| + ||a| - |b||", r"\| v \| + | a | | b | + | | a | - | b | |"),
        (r"\left< \hat{u_i}, {v} \right>", r"\langle \hat { u } _ i , v \rangle"),
        (r"\operatorname{arg\,max}_t n!=1", r"\argmax _ t n ! = 1"),
    ],
)
def test_source_is_cut_as_tex_cuts_it(source, tokens):
    assert [token.text for token in tokenize(source, typeset=True)[:-1]] == tokens.split()


@pytest.mark.parametrize(
    "text",
    [
        r"\sum a_i = \sum_{j=1}^m a_j",
        r"\sum (x - \bar x) \hat y = \sum (x_i - \bar x) \hat y_i",
        r"\sum_x g(x) = \sum_{x=0}^m g(x)",
        r"\sum_1^m a_j = \sum_{i \in [m]} a_i",
        r"\sum_{i<j} a_i a_j = \sum_{i=1}^m \sum_{j=i+1}^m a_i a_j",
        r"\sum_{\substack{j=1 \\ j \ne i}}^m a_{ij} = \sum_{j \ne i} a_{ij}",
        r"\sum_u g(u) = \sum_{u \in V} g(u)",
        r"\bar{a} = \frac{\sum_{i=1}^m a_i}{m}",
        r"\int g(u) du = \int_{-\infty}^\infty dv\, g(v)",
        r"\log 2\pi s + \log a/b = \log(2 \pi s) + \log\frac{a}{b}",
        r"a/2s^2 = \frac{a}{2 s^2}",
        r"\begin{pmatrix} n \\ k \end{pmatrix} = \binom{n}{k}",
        r"c_1 u_{i1} + \cdots + c_p u_{ip} = \sum_{j=1}^p c_j u_{ij}",
    ],
)
def test_both_sides_are_one_term(text):
    left, right = sides(text)
    assert left == right


def test_a_guess_has_a_second_reading():
    assert Doubt.OPERAND in {guess.doubt for guess in read(r"\log a/b = 0").guesses}
    left, right = sides(r"\log a/b = \frac{\log a}{b}", otherwise=[Doubt.OPERAND])
    assert left == right


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        (r"\sum (u_i - \bar u) u_i = \sum u_i^2 - n \bar u^2", r"\sum u_i^2 + n \bar u^2", []),
        (r"\sum_{t=0}^T (u_{t+1} - u_t) = u_{T+1} - u_0", r"u_T - u_0", []),
        (r"\sum_{j=1}^m r_j = m a + b m \bar u", r"a + b m \bar u", [r"r_i := a + b u_i"]),
        (r"S_{m+1} - S_m = u_{m+1}", r"u_m", [r"S_n := \sum_{i=1}^n u_i"]),
        (r"(\sum_i u_i)^2 - \sum_i u_i^2 = \sum_{i \ne j} u_i u_j", r"\sum_{i < j} u_i u_j", []),
        (r"\sum_{i=1}^g \sum_{j=1}^m u_{ij} = m \sum_{i=1}^g \bar u_{i\cdot}", r"g \sum_{i=1}^g \bar u_{i\cdot}", []),
        (r"\sum_{u \in S} (g(u) + c) = c |S| + \sum_{u \in S} g(u)", r"c + \sum_{u \in S} g(u)", []),
        (r"L(0, 4) = \log 4", r"\log 16", [r"L(a, s^2) := a + \log s^2"]),
    ],
)
def test_a_true_step_holds_and_its_slip_fails(true, false, given):
    for text, holds in ((true, True), (f"{true.rpartition(' = ')[0]} = {false}", False)):
        claim = read(text, *given).claim
        showing = Points(claim, 0).test(claim.statement)
        assert (showing.holds, showing.fails) == (holds, not holds)


def test_a_recursion_is_a_hypothesis_and_an_update_is_no_equation():
    assert has(read(r"\sum_{t=1}^T u_t = 0", "u_{t+1} := a u_t").claim.hypotheses[0], "forall")
    claim = read_claim(r"w_{new} = w - 1", r"w \leftarrow w - 1")
    assert not claim.hypotheses
    assert len({expand(side) for side in claim.statement.args}) == 1


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (r"\sum_{i=1}^n \mystery{\mathbf{u}_i} = 1", r"\mystery{\mathbf{u}_i}"),
        (r"1 + \mystery u v = 2", r"\mystery u v"),
        (r"1 + 2 + 4 + \dots + 64 = 127", r"1 + 2 + 4 + \dots + 64"),
        (r"\int u \, du = u^2/2 + C", r"\int u \, du"),
        (r"e^h = 1 + O(h)", "O(h)"),
    ],
)
def test_what_is_not_read_is_named(text, part):
    reading = read(text)
    assert [unread.text for unread in reading.unread] == [part]
    assert r"\mystery" not in to_latex(reading.claim.statement)
    assert to_text(reading.claim.statement)


@pytest.mark.parametrize("body", [r"\mystery", r"\odd{u_i}", r"\odd{r}"])
def test_an_unread_part_depends_on_the_bound_index(body):
    total = read(rf"\sum_{{i=1}}^n {body} = 0", "r := u_i^2").claim.statement.args[0]
    assert total.args[0] in total.args[3].free


def test_a_function_that_runs_over_a_class_stays_under_its_supremum():
    assert sides(r"\sup_{f \in \mathcal{F}} 2 \sum_i f(u_i) = 0")[0].op == "sup"


def test_only_the_given_at_fault_is_dropped():
    assert read("a + b > 0", "a > 0", r"b \mystery 1", "b > 0").unused == (r"b \mystery 1",)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        (r"1 + 2 + \cdots + n", r"\sum_{k=1}^n k"),
        (r"1 + 3 + \dots + (2n - 1)", r"\sum_{k=0}^{n-1} (2k + 1)"),
        (r"u + u^2 + \cdots", r"\sum_{k=1}^\infty u^k"),
        (r"n (n-1) \cdots (n-m+1)", r"\prod_{k=0}^{m-1} (n - k)"),
        (r"[u^3]_a^b", "b^3 - a^3"),
        (r"\left. e^{-u} \right|_a^\infty", r"(\lim_{u \to \infty} e^{-u}) - e^{-a}"),
    ],
)
def test_dots_and_ends_are_read_for_everyone(short, full):
    left, right = read_claim(f"{short} = {full}").statement.args
    assert canonical(left) == canonical(right)


def test_dots_are_checked_or_refused():
    assert check(r"1 + 2 + \cdots + n = n^2").status is Status.REFUTED
    with pytest.raises(InputError, match="pattern"):
        read_claim(r"1 + 2 + \cdots = 0")


@pytest.mark.parametrize(
    ("text", "given", "holds"),
    [
        (r"\min_{k = 1, \dots, m} c_k \le \sum_{k=1}^m |c_k|", (), True),
        (r"\sum\sum_{j \ne k} u_j u_k = (\sum_j u_j)^2 - \sum_j u_j^2", (), True),
        (r"E(g(Z)) = \sum_{\text{all } z} g(z) P(Z = z)", (), True),
        (r"\mathrm{softmax}(u)_j \sum_k e^{u_k} = e^{u_j}", (), True),
        (r"(f - g)(2 t) + g(2 t) = f(2 t)", (), True),
        (r"(f + g)(1 - t) = f + g - t f - t g", (), True),
        (r"u^{\text{next}} - u = 2 v", (r"u^{\text{next}} := u + 2 v",), True),
        (r"u^{\text{next}} u = u^{\text{next} + 1}", (), False),
        (r"h^{[k]} - c = 2 h^{[k-1]}", (r"h^{[k]} := 2 h^{[k-1]} + c",), True),
        (r"c_t + \delta c_{t+1} + \dots = \sum_{j=0}^\infty \delta^j c_{t+j}", (), True),
        (r"\sum_j (u^\top B)_j v_j = u^\top B v", (), True),
        (r"u_1 v_1 + \dots + u_d v_d = u^\top v", (), True),
        (r"\frac{\partial G}{\partial w_j}(w) e^{G(w)} = \frac{\partial}{\partial w_j} e^{G(w)}", (), True),
        (r"E[Z] = \sum_w E[Z \mid W = w] P(W = w)", (), True),
        (r"E[Z^2] = \sum_w E[Z \mid W = w]^2 P(W = w)", (), False),
        (r"P(z_1, \dots, z_m) = \prod_{k=1}^m P(z_k \mid z_{k-1}, \dots, z_1)", (), True),
        (r"f(u \mid v) f(v) = f(v \mid u) f(u)", (), True),
        (r"\pi(\lambda \mid y) f(y) = f(y \mid \lambda) \pi(\lambda)", (), True),
        (r"g(v) \ge g(u) + \nabla g(u)^\top (v - u)", ("g: convex",), True),
        (r"g(v) \le g(u) + \nabla g(u)^\top (v - u)", ("g: convex",), False),
    ],
)
def test_shorthands_and_customs(text, given, holds):
    claim = read(text, *given).claim
    assert Points(claim, 0).test(claim.statement).holds == holds
