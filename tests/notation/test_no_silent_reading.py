"""Each kind of text that looks like one claim and could be read as another: its verdict, or why it is refused."""

import pytest

import verify
from verify import InputError
from verify.notation import prose_to_text, read_expression, to_text

PQ = "P, Q: distribution"
VECTOR = r"\theta \in \mathbb{R}^n"
PAIR = r"X \sim N(0, [2, 1/2; 1/2, 1])"

VERDICTS = [
    ("AB = BA", r"A \succ 0", "refuted"),
    ("f(1) + f(2) = f(3)", "f: function", "refuted"),
    (r"\frac{d}{dx} y = 0", "y = x^2", "refuted"),
    (r"\frac{d}{dx} (x y) = 3 y", "y = x^2", "proved"),
    (r"Var(\sum_{i=1}^n X_i) = n^2", r"X_i \overset{iid}{\sim} N(0, 1)", "refuted"),
    ("Cov(X, Y) = 0", r"X \sim N(0, 1)", "refuted"),
    (r"exp2(t) + expm1(t) = 2^t + e^t - 1", "", "proved"),
    (r"atan2(3, -3) = 3\pi/4", "", "proved"),
    (r"nPr(6, 2) + nCr(6, 2) + round(-5.6) = 39", "", "proved"),
    ("E[XY] = E[X] E[Y]", "", "refuted"),
    ("E(X + Y) = E(X) + E(Y)", "", "proved"),
    ("Var(A + B) = Var(A) + Var(B)", "", "refuted"),
    ("E[XY] = E[X] E[Y]", "X, Y: independent", "proved"),
    (r"P(X \ge M) \le E[X]/M", r"X \ge 0; M > 0", "proved"),
    (r"\langle x, y \rangle^2 = \|x\|^2 \|y\|^2", "", "refuted"),
    (r"\langle x, y \rangle^2 \le \|x\|^2 \|y\|^2", "", "proved"),
    ("x^T y = y^T x", "", "proved"),
    (r"\|x\|_1 \le \|x\|_2", "", "refuted"),
    (r"(1 - p)^T \le e^{-p T}", r"0 < p < 1; T \ge 0", "proved"),
    ("E[X_1^2] = E[X_1]^2", PAIR, "refuted"),
    ("E[X_1^2] = E[X_1]^2", r"X \sim N(m, S); m \in R^n; S \succ 0", "refuted"),
    ("Var(X_1) = 2", PAIR, "proved"),
    ("E[X_1 X_2] = 1/2", PAIR, "proved"),
    (r"S_{12}^2 \le Var(X_1) Var(X_2)", r"X \sim N(0, S); S \in R^{2 \times 2}", "proved"),
    (r"\frac{\partial}{\partial\theta_1} \|\theta\|^2 = 0", VECTOR, "refuted"),
    (r"\frac{\partial}{\partial\theta_1} \|\theta\|^2 = 2\theta_1", VECTOR, "tested"),
    ("I(X; Y) = 0", r"X, Y \overset{iid}{\sim} P; P: distribution", "proved"),
    (r"\partial_{w^{(t)}_1} \|w^{(t)}\|^2 = 0", r"w^{(t)} \in R^n", "refuted"),
    ("Var(X + Y) = E[(X + Y)^2] - E[X + Y]^2", "X, Y: finite random variable", "proved"),
    ("I(X; Y) = 0", r"X, Y \sim P; P: distribution", "refuted"),
    (r"x^2 \overset{(a)}{\ge} 0", "", "proved"),
    (r"\underset{x}{\min} (x^2 + 1) = 1", "", "proved"),
    (r"\sum_i a_i \ge 0", r"a_i \ge 0", "proved"),
    (r"\sum_i a_i \ge 1", r"a_i \ge 0", "refuted"),
    (r"\sum_i a_i \ge 0", r"a_i \ge 0 \text{ for all } i", "proved"),
    (r"E\|X\|^2 = n", r"X \sim N(0, I_n)", "proved"),
    (r"D_{\chi^2}(P \| Q) = \chi^2(P \| Q)", PQ, "proved"),
    (r"E[Y] \ge 0", rf"{PQ}; X \sim P; Y \sim Q; X \ge 0", "refuted"),
    (r"E[X] \ge 0", r"X \ge 0", "proved"),
    ("X = 0", "E[X^2] = 0", "proved"),
    (r"X \ge 0 \implies E[X] \ge 0", "", "proved"),
    (r"\frac{d}{dx} y = 2x", "y := x^2", "proved"),
    (r"\prod_{k=1}^2 k \prod_{k=1}^2 k = 4", "", "proved"),
    (r"\log 2\pi e \sigma^2 = 1 + \log(2\pi\sigma^2)", r"\sigma > 0", "proved"),
    ("e^{(x)} = e^x", "", "proved"),
    ("E[Y^2] = E[Y]^2", "Y = aX + b", "refuted"),
    (r"E[X] \le Y", r"X \le Y", "refuted"),
    ("H(X) = 0", r"X: random variable; X \in \{1, \dots, 6\}", "refuted"),
    (r"|a| = a \text{ with } a > 0", "", "proved"),
    (r"x^2 > 1 \implies x > 1 \implies x > 0", "", "refuted"),
    (r"2x = 2 \iff x = 1 \iff 3x = 3", "", "proved"),
    (r"Var(X) = \phi(1 - \phi)", r"X \sim Bern(\phi)", "proved"),
    (r"e^2 \ge 1", "e = x - y", "refuted"),
    (r"\ln 2 \, H(X) \le H(X)", "", "proved"),
    (r"I(X_1; X_5) \le I(X_3; X_4)", r"X_1 \to X_2 \to \cdots \to X_5", "proved"),
    (r"(a \pm b)^2 = a^2 \pm 2ab + b^2", "", "proved"),
    (r"(a \pm b)^2 = a^2 + 2ab + b^2", "", "refuted"),
    (r"x^2 = 1 \iff x = \pm 1", "", "proved"),
    (r"x = 1 \iff x = \pm 1", "", "refuted"),
    (r"x^2 \ne 1", r"x \ne \pm 1", "proved"),
    (r"\frac{d}{dx}(x^2 \sin x) = \frac{d}{dx}(x^2) \sin x + x^2 \frac{d}{dx}(\sin x)", "", "proved"),
    (r"\frac{d}{dx}(x^2 \sin x) = \frac{d}{dx}(x^2) \sin x", "", "refuted"),
    (r"\frac{d}{dx} (1 - x)(1 + x) = -2x", "", "proved"),
    (r"\frac{d}{dx} c = 0", "", "proved"),
    (r"\frac{\partial}{\partial x} y^2 = 0", "", "proved"),
    ("E[UV] = U E[V]", "", "refuted"),
    (r"\log p^2 (1 - p)^3 = 2 \log p + 3 \log(1 - p)", "0 < p < 1", "proved"),
    (r"k \cdot k! \ge 1", "", "refuted"),
    (r"x_1 + x_2 = 2 \bar x", r"x \in R^2", "proved"),
    (r"(x \cdot y)^2 \le \|x\|^2 \|y\|^2", "", "proved"),
    (r"A^2 + B^2 \ge 2AB", "", "proved"),
    ("Var(X + N) = 2", r"X, N \sim N(0, 1)", "proved"),
    ("3x10^-2 = 0.03", "", "proved"),
]


@pytest.mark.parametrize(("statement", "given", "status"), VERDICTS)
def test_the_verdict_is_about_what_was_written(statement, given, status):
    assert verify.check(statement, given).status == status


REFUSALS = [
    (r"\sum_i a_i > 0", r"a \in R^n; k \in \{1, \dots, n\}; a_k > 0", "holds at every k"),
    (r"\frac{d}{d\theta} P_\theta(x) = 0", r"P_\theta: distribution", "depends on"),
    (r"\max x_i = \min x_i", r"x \in R^n", "say what this runs over"),
    ("x_i = x_j", r"x \in R^n; x_i \ge x_j", "at every i or at one"),
    (r"\|x\|_1 = n |x_k|", r"x \in R^n; |x_k| = \|x\|_\infty", "at every k or at one"),
    ("P(x_1) = 1/2", "P: distribution; P(x_0) = 1/2", "or at one"),
    (r"\log (2\pi e)^n = n \log(2\pi e)", "", "inside the function or outside"),
    (r"\log (n - 1)! \ge 0", "", "inside the function or outside"),
    ("Var(X + Y) = E((X + Y)^2) - E(X + Y)^2", "", "books differ"),
    ("P(A') = 1 - P(A)", "P: distribution; A: event", "complement"),
    (r"P(A - B) \ge 0", "P: distribution; A, B: event", "takes letters"),
    ("L(t + h) + L(t - h) = L(t + 2h) + L(t - 2h)", "", "looks like a function"),
    (r"\frac{d \sin x}{d \cos x} = \tan x", "", "taken in one letter"),
    (r"\sin^{(4)}(x) = \sin x", "", "derivative or an iterate"),
    ("f_{xy} = f_{yx}", "f(x, y) := x^2 y", "made of f"),
    (r"7 = 1 \mod 3", "", "congruence"),
    (r"A \bullet B = B \bullet A", r"A, B \succeq 0", "inner product"),
    ("5C2 = 10", "", "count choices"),
    ("x = +-2", "", "plus or minus"),
    ("1/√2π < 1", "", "how far this root reaches"),
    (r"2\frac12 s = s", "", "mixed number"),
    (r"\inf_n a_n = -\sup_n (-a_n)", "", "both an index and the length"),
    (r"\sup_k a_k < \infty", "", "infinite sequence"),
    (r"u^2(x) \ge 0", "", "looks like a function"),
    (r"\psi^{-1}(1 - t) \ge 0", "", "looks like a function"),
    (r"\varphi(E X) \le E \varphi(X)", "", "may be any function"),
    (r"A = \{0\}", "", "several meanings"),
    (r"\sum_{k=1}^n k \binom{n}{k} = n2^{n-1}", "", "subscript or a base"),
    (r"0 \le x \wedge y \le x", "", "minimum or a maximum"),
    (r"\|(1 - A) v\| \le \|v\|", "", "A multiplies a vector or a matrix"),
    (r"\lim_{x \to \pm 1} x = 1", "", "both signs cannot be read"),
    (r"\sup_{s = \pm 1} -s = -1", "", "both signs cannot be read"),
    (r"\max_{0 \le k \le n} a_k \ge a_1", "", "counted from 1"),
    ("Var(S) = 0", "S = A + B", "may be random"),
    ("H(X) = 0", r"X \in \mathbb{N}", "may be random"),
    (r"\sin x \le x, \quad x \ge 0", "", "condition or a second claim"),
    (r"2 + 2 = 4 \quad (2)", "", "stands apart"),
    ("5!=100", "", "factorial or"),
    ("n log2 n > 0", "", "may be a base"),
    (r"x \ge 1", r"x \ge 1 \text{ fixed}", "Leave prose out"),
    ("1 - e^-λt > 0", "", "exponent may go on"),
    ("x^1/2 > 0", "", "exponent may go on"),
    ("np.trace(A*B) = np.trace(A@B)", r"A, B \in R^{n \times n}", "NumPy gives this another meaning"),
    (r"P(A \cap B \cup A \cap B^c) = P(A)", "P: distribution; A, B: event", "comes first"),
    (r"E_{x \sim P} f(x) - g(x) = 0", "P: distribution; f, g: function", "how far this mean reaches"),
    (r"TV(P, Q) = \frac12 |P - Q|", PQ, "may be a distance"),
    (r"H(X \mid Y, Z = z) \ge 0", "", "conditioning on one value"),
    ("σ2/n > 0", "", "a subscript, a power or a factor"),
    ("AB = BA", "", "may be a matrix"),
    ("P(1/2) = 0", "P: distribution", "takes letters"),
    (r"a''(\theta^T x) \ge 0", r"a: function; \theta, x \in R^d", "looks like a function"),
    (r"u(2x) \ge 0", "", "looks like a function"),
    (r"h_\theta (x) \ge 0", "", "looks like a function"),
    (r"x[i] \ge 0", r"x \in R^n", "it is called"),
    (r"\pi(a) \le 1", "", "it is called"),
    (r"\|f\|_{L^2} \ge 0", "f: function", "this norm cannot be read yet"),
    (r"\|v\|_A \ge 0", r"v \in R^n", "this norm cannot be read yet"),
    (r"||A x|| \ge 0", r"A: real; x := 2 f", "norm"),
    (r"\log(1+x) = x + O(x^2)", "", "need a given such as"),
    (r"e^{i\pi} = -1", "", "imaginary unit"),
    (r"A^* \ge 0", r"A \in R^{n \times n}", "made of A"),
    ("fabs(t) > 0", "", "not a function that we know"),
    ("E[x^2] = E[x]^2", "", "whether it is random"),
    ("E[XY] = E[X] E[Y]", r"X, Y \in \mathbb{R}", "whether it is random"),
    (r"E[\|x\|^2] = \|E[x]\|^2", r"x \in \mathbb{R}^n", "whether it is random"),
    (r"\sum_{k=1}^n a = n a", "a = 1/k", "ties a to k"),
    (r"\partial_{y_1} \|y\|^2 = 0", r"x \in R^n; y := 2x", "not a real variable"),
    ("E_P[f^2] = E_P[f]^2", "P: distribution", 'Add "f: function"'),
    (r"\max_X I(X; Y) \le H(Y)", "X, Y: random variable", "as its law ranges"),
    (r"\sup_t y = y", "", "does not occur"),
    (r"\sup_{\theta_1} \|\theta\| = \|\theta\| + 0 \sup_t t", VECTOR, "entry of"),
    (r"\exists C : \sin x \le C x^2 \text{ for all } x > 0", "", "how far this quantifier reaches"),
    (r"A^{-1}_{ij} = 1", r"A \in R^{n \times n}", "entry of the inverse"),
]


@pytest.mark.parametrize(("statement", "given", "cause"), REFUSALS)
def test_a_refusal_says_what_cannot_be_read(statement, given, cause):
    with pytest.raises(InputError, match=cause):
        verify.check(statement, given)


@pytest.mark.parametrize(
    ("statement", "given", "status"),
    [
        ("AB = BA", r"A \succ 0; B: real", "proved"),
        ("E[c] = c", "c: real", "proved"),
        (r"\frac{d}{dx} y = 0", "y: real", "proved"),
        (r"\|x\|^2 = x^2", "x: real", "proved"),
        (r"i^2 \ge 0", "i: real", "proved"),
        ("Cov(X, Y) = 0", r"X \sim N(0, 1); Y: random variable; X \perp Y", "proved"),
    ],
)
def test_a_declaration_settles_the_doubt(statement, given, status):
    assert verify.check(statement, given).status == status


def test_the_reading_gives_the_sort_of_every_symbol():
    verdict = verify.check(r"E[t X] \le \sup_s s^2 + \|v\|^2 + j!", "j: integer")
    assert verdict.to_json()["given"] == [
        "X is a real random variable, of any law",
        "v ∈ ℝ^n",
        "j is an integer",
        "t is a real number",
        "s ranges over real numbers",
    ]


def test_the_space_of_a_measure_is_not_called_finite():
    setting = read_expression(r"\int f \, d\nu", r"\nu: measure; f: function").setting
    assert sorted(map(prose_to_text, setting)) == ["f is a function", "ν is a measure"]


def test_the_two_orders_of_scripts_are_one_entry():
    given = r"x^{(i)}, x \in \mathbb{R}^d"
    assert verify.compare("x^{(i)}_j", "x_j^{(i)}", given).status in ("proved", "tested")
    assert verify.compare("x^{(i)}_j", "x_j", given).status == "refuted"


def test_two_tails_between_commas_are_alternatives():
    assert verify.compare("x < -2, x > 2", "|x| > 2").status == "proved"


def test_counts_are_integers():
    assert "i ∈ ℤ" in to_text(read_expression(r"\max_{1 \le i \le n} i (n - i)").statement)
    assert verify.check("P(X = n) = (1 - p)^{n-1} p", r"X \sim Geom(p); n \ge 1").status in ("proved", "tested")


def test_numpys_logarithm_is_natural_in_any_base():
    assert verify.compare("np.log(2)", r"\ln 2", log_base=2).status in ("proved", "tested")


def test_a_space_before_the_arguments_changes_nothing():
    given = r"h_\theta(x) := \theta x^2"
    assert read_expression(r"h_\theta (x + 1)", given) == read_expression(r"h_\theta(x + 1)", given)


def test_derive_differentiates_in_an_entry():
    given = [VECTOR, r"j \in \{1, \dots, n\}"]
    found = verify.derive(r"\frac{\partial}{\partial \theta_j} \|\theta\|^2", given)
    assert verify.compare(found.result, r"2 \theta_j", given).status in ("proved", "tested")


@pytest.mark.parametrize(
    ("answer", "reference", "cause"),
    [
        ("2,5", "5/2", "decimal comma"),
        ("1/2, 1/4, 1/4", "1/2, 1/2, 1/4", "has repeats"),
        ("Exp(x)", "e^x", "exponential law"),
        (r"\cos(ix)", r"\cosh x", "imaginary unit"),
    ],
)
def test_an_answer_that_may_be_right_in_another_notation_is_refused(answer, reference, cause):
    with pytest.raises(InputError, match=cause):
        verify.compare(answer, reference)
