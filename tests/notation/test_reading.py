"""Each group of spellings reads as one term, which is written out here in the operators' own names."""

import pytest

from verify.language.terms import canonical
from verify.notation import prose_to_text, read_claim, read_expression, to_text

PQ = ["P, Q: distribution", "f, g: function", "A, B: event", "K: channel"]
XYZ = ["X, Y, Z: random variable"]
MATRICES = [r"A, B \in \mathbb{R}^{n \times n}", r"u, v \in \mathbb{R}^n"]
NORMAL = [r"X \sim \mathcal{N}(0, 1)"]
G = [r"g(x) := x^2"]

NUMBERS = {
    r"\sigma_{1}": [r"\sigma_1", "sigma_1", "σ₁", "sigma1", r"{\sigma}_{1}", r"\boldsymbol{\sigma}_1", r"\bm\sigma_1"],
    r"\bar{x}": [r"\bar x", r"\overline{x}", "x̄"],
    r"\hat{\theta}_{n}": [r"\hat\theta_n", r"\widehat{\theta}_{n}", r"\hat{\theta_n}"],
    "x'": ["x'", r"x^\prime", "x′"],
    "div(n, N)": ["n/N", r"\frac{n}{N}", r"\dfrac nN", r"{n \over N}", "n ÷ N", r"\boxed{\tfrac{n}{N}}."],
    "1/1000": ["1e-3", "0.001", ".001", "$1E-3$"],
    "div(1, 2)": [r"\frac12", "½", r"\frac 1 2", r"\left(\, 1/2 \,\right)", r"\bigl( 1/2 \bigr)"],
    "exp(neg(div(pow(t, 2), 2)))": ["exp(-t**2/2)", r"e^{-t^2/2}", r"\exp\left\{-\frac{t^2}{2}\right\}", "e^(−t²/2)"],
    "exp(x)": ["e^x", r"\mathrm{e}^{x}", r"\exp x", "np.exp(x)"],
    "log(x)": [r"\log x", r"\ln(x)", "log(x)", "ln x", r"\log_e x"],
    "log_base(x, 2)": [r"\log_2 x", r"\log_{2}(x)", "log2(x)", "log(x, 2)"],
    "sqrt(x)": [r"\sqrt x", "sqrt(x)", "√x"],
    "root(x, 3)": [r"\sqrt[3]{x}", "∛x", "cbrt(x)"],
    "mul(p, add(1, neg(p)))": ["p(1-p)", r"p \cdot (1 - p)", "p*(1-p)", r"p\left(1-p\right)"],
    r"div(pow(t, 2), mul(2, pow(\sigma, 2)))": [r"t^2/2\sigma^2", r"t^2/(2\sigma^2)"],
    "mul(div(1, 2), x)": ["1/2 x", r"\frac12x", "1/2*x"],
    "neg(pow(x, 2))": ["-x^2", "-x**2", "−x²"],
    "pow(2, pow(3, 2))": ["2^3^2", "2**3**2", "2^{3^2}"],
    "log(mul(2, pi(), exp(1)))": [r"\log 2\pi e"],
    "mul(log(x), log(y))": [r"\log x \log y"],
    "log(pow(x, 2))": [r"\log x^2", r"\log(x^2)"],
    "pow(log(x), 2)": [r"\log^2 x", r"\log(x)^2", r"(\log x)^2"],
    "div(log(x), y)": [r"\frac{\log x}{y}", "log(x)/y"],
    r"log(div(1, \delta))": [r"\log 1/\delta", r"\ln\frac1\delta"],
    "arcsin(x)": [r"\arcsin x", r"\sin^{-1} x", "asin(x)"],
    "artanh(x)": [r"\operatorname{artanh} x", r"\tanh^{-1}(x)", "atanh(x)"],
    "pow(normal_cdf(x), 2)": [r"\Phi(x)^2", r"\Phi^2(x)", "Φ²(x)"],
    "normal_pdf(x)": [r"\phi(x)", r"\varphi(x)"],
    "add(gamma(x), erf(x), factorial(n))": [r"\Gamma(x) + \operatorname{erf}(x) + n!"],
    "binomial(n, k)": [r"\binom{n}{k}", r"\binom nk", r"{n \choose k}", "binomial(n, k)", "C(n, k)"],
    "add(floor(x), ceil(x))": [r"\lfloor x \rfloor + \left\lceil x \right\rceil", "⌊x⌋ + ⌈x⌉", "floor(x) + ceil(x)"],
    "abs(add(abs(x), neg(abs(y))))": ["||x| - |y||", r"\big| \lvert x \rvert - |y| \big|", "abs(abs(x) - abs(y))"],
    "max(a, b)": [r"\max(a, b)", r"\max\{a, b\}", "max(a,b)"],
    "pow(positive_part(x), 2)": ["(x)_+^2", "(x)^2_+", "x_+^2", "[x]_{+}^{2}", "(x^+)^2"],
    "positive_part(neg(x))": ["x_-", "(x)_{-}", "x^{-}"],
    "sign(x)": [r"\mathrm{sign}(x)", r"\operatorname{sgn} x"],
    "indicator(gt(x, 0))": [r"\mathbf{1}\{x > 0\}", r"\mathbb{1}_{x>0}", r"1_{\{x > 0\}}", r"\mathbb{I}[x > 0]"],
    "cases(x, gt(x, 0), 0, true())": [
        r"\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}",
        r"\begin{cases} x, & \text{if $x > 0$}, \\ 0, & \text{else}. \end{cases}",
        r"\left\{ \begin{array}{ll} x & x > 0 \\ 0 & \text{o.w.} \end{array} \right.",
    ],
    "and(le(a, b), lt(b, c))": [r"a \leq b < c", "a <= b < c", "a ≤ b < c", r"a &\overset{(i)}{\le} b \\ &< c"],
    "ne(a, b)": [r"a \ne b", "a != b", "a ≠ b", r"a \not= b"],
    "finite_set(add(1, x), add(1, neg(x)))": [r"1 \pm x", r"\{1 + x, 1 - x\}", "1 +/- x", "1 + x, 1 - x"],
    "union(interval(0, 1, 0, 0), interval(2, infinity(), 1, 0))": [r"(0, 1) \cup [2, \infty)", "(0,1) U [2,oo)"],
    "tuple(1, 2)": ["(1, 2)"],
    "matrix(2, a, b, c, d)": [r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}", "[[a, b], [c, d]]"],
    "div(d, mul(d, n))": [r"\frac{d}{d n}"],
    "div(mul(d, pow(s, 2)), mul(d, n))": [r"\frac{d \cdot s^2}{d \cdot n}"],
}
CALCULUS = {
    "derivative(x, pow(x, 2), x)": [r"\frac{d}{dx} x^2", r"\partial_x x^2", "d/dx x^2", "diff(x**2, x)"],
    "add(derivative(x, pow(x, 2), x), x)": [r"\frac{\mathrm{d}}{\mathrm{d}x} x^2 + x"],
    "derivative(x, derivative(x, x, x), x)": [r"\frac{d^2}{dx^2} x", r"\partial_x^2 x", r"\partial_{xx} x"],
    "derivative(x, log(x), 1)": [r"\frac{d}{dx} \log x \Big|_{x=1}", r"\left.\partial_x \log x\right|_{x=1}"],
    "hessian(tuple(x, y), mul(x, y), tuple(x, y))": [r"\nabla^2_{(x,y)} xy", r"\nabla_{x,y}^2 (xy)"],
    "integral(x, 0, 1, add(x, 1))": [r"\int_0^1 x + 1 \, dx", r"\int^1_0 (x + 1) \mathrm{d}x", r"\int_{[0,1]} x+1 dx"],
    "integral(x, neg(infinity()), infinity(), x)": [r"\int_{\mathbb{R}} x dx", r"\int_{-\infty}^{+\infty} x\,dx"],
    "sum(k, 1, infinity(), k)": [r"\sum_{k=1}^\infty k", r"\sum_{k \ge 1} k", r"\sum\limits_{k \in \mathbb{N}} k"],
    "add(sum(k, 1, n, k), neg(log(n)))": [r"\sum_{k=1}^n k - \log n"],
    "product(k, 1, 3, k)": [r"\prod_{k=1}^3 k", r"\prod_{1 \le k \le 3} k"],
    "limit(x, 0, 1, x)": [r"\lim_{x \to 0^+} x", r"\lim_{x \downarrow 0} x"],
    "add(sup(t, true(), add(mul(a, t), neg(pow(t, 2)))), b)": [r"\sup_t at - t^2 + b", r"\max_{t} \{at - t^2\} + b"],
    "inf(t, le(a, t), t)": [r"\inf_{a \le t} t", r"\min_{t : a \le t} t"],
    "inf(x, true(), inf(y, and(gt(x, 0), gt(y, 0)), mul(x, y)))": [r"\inf_{x > 0, y > 0} xy", r"\inf_{x, y > 0} xy"],
    "sup(x, and(gt(x, 0), lt(x, y)), x)": [r"\sup_{x > 0, x < y} x", r"\sup_{x > 0 : x < y} x"],
}
DISTRIBUTIONS = {
    "kl(P, Q)": [
        r"D_{KL}(P \| Q)", r"D_{\mathrm{KL}}(P \parallel Q)", r"\mathrm{KL}(P \,\|\, Q)", r"D(P\|Q)", "KL(P||Q)",
        "D(P‖Q)", r"D_\text{KL}\left(P \middle\| Q\right)", "KL(P, Q)", r"D_1(P \| Q)",
    ],
    "pow(tv(P, Q), 2)": ["TV(P,Q)^2", r"\mathrm{TV}^2(P, Q)", r"d_{\mathrm{TV}}(P,Q)^2"],
    "chi2(P, Q)": [r"\chi^2(P \| Q)", "χ²(P‖Q)", "chi2(P, Q)"],
    "hellinger2(P, Q)": ["H^2(P,Q)", r"H^{2}(P \| Q)"],
    "entropy_of(output_law(K, P))": [r"H(K \circ P)"],
    "at(output_law(K, P), y)": [r"(K \circ P)(y)"],
    "sum_over(x, pow(at(P, x), 2))": [r"\sum_x P(x)^2", r"\sum_{x \in \mathcal{X}} P^2(x)"],
    "mean_under(P, pow(f, 2))": [r"\mathbb{E}_P[f^2]", r"\mathbb{E}_P f^2", "E_P[f**2]"],
    "pow(mean_under(P, f), 2)": [r"\mathbb{E}_P[f]^2", r"(\mathbb{E}_P f)^2"],
    "mean_under(P, tabulate(tuple(x), at(f, x)))": [r"\mathbb{E}_{x \sim P}[f(x)]", r"\mathbb{E}_P[f(x)]"],
    "mean_under(P, event_where(tuple(x), ge(at(f, x), t)))": [
        r"P(f \ge t)", r"\mathbb{P}_P(f \ge t)", r"\mathbb{E}_P[\mathbf{1}\{f \ge t\}]",
    ],
    "sum(k, 1, infinity(), pow(tv(P, Q), k))": [r"\sum_{k \ge 1} TV(P,Q)^k"],
    "mul(f, add(g, 1))": ["f(g + 1)"],
    "variance_under(P, f)": [r"\mathrm{Var}_P(f)", r"\operatorname{Var}_P[f]"],
    "table_norm(f, infinity())": [r"\|f\|_\infty", r"\lVert f \rVert_{\infty}", "‖f‖_∞"],
    "mass_of(P, complement(A))": ["P(A^c)", r"P(\bar{A})"],
    "table_norm(A, 1)": ["|A|"],
    "sup(E, true(), mass_of(P, E))": [r"\max_E P(E)", r"\sup_{E \subseteq \mathcal{X}} P(E)"],
    "tensor(P, Q)": [r"P \otimes Q", r"P \times Q"],
    "tabulate(tuple(y), at(K, x, y))": [r"K(\cdot | x)", r"K(\cdot \mid x)", r"(y \mapsto K(y|x))"],
}  # fmt: skip
VARIABLES = {
    "entropy(tuple(X), tuple(Y, Z))": [r"H(X \mid Y, Z)", "H(X|Y,Z)", "H(X|YZ)"],
    "entropy(tuple(X, Y), tuple())": ["H(X, Y)", "H(XY)"],
    "mutual_information(tuple(X), tuple(Y), tuple(Z))": [r"I(X; Y \mid Z)", "I(X;Y|Z)", "I(X, Y | Z)"],
    "log(cardinality(label(X)))": [r"\log |\mathcal{X}|", r"\log\lvert{\cal X}\rvert", "log|𝒳|"],
    "markov_chain(tuple(X), tuple(Y), tuple(Z))": [r"X \to Y \to Z", "X -> Y -> Z", "X ↔ Y ↔ Z"],
    "independent(tuple(X), tuple(Y), tuple(Z))": [r"X \perp Y \mid Z", r"X \perp\!\!\!\perp Y | Z", "X ⊥ Y | Z"],
}
LINEAR_ALGEBRA = {
    "transpose(A)": [r"A^\top", "A^T", "Aᵀ", "A.T", "A'", r"A^{\mathsf{T}}", r"\mathbf{A}^\intercal"],
    "matmul(inverse(A), v)": ["A^{-1} v", "inv(A) @ v", "A⁻¹v", "A^-1 * v"],
    "trace(matmul(A, B))": [r"\mathrm{Tr}(AB)", r"\operatorname{tr} AB", "trace(A @ B)"],
    "det(A)": [r"\det A", "|A|", "det(A)"],
    "inner(u, v)": [r"\langle u, v \rangle", r"u \cdot v", "⟨u, v⟩", "dot(u, v)"],
    "pow(vector_norm(v, 2), 2)": [r"\|v\|_2^2", r"\|v\|^2_2", r"\|v\|^2", "||v||^2", "norm(v)**2"],
    "mul(vector_norm(u, 1), vector_norm(v, 2))": [r"\|u\|_1\|v\|", r"\|u\|_{\ell_1} \|v\|_2"],
    "frobenius_norm(A)": [r"\|A\|_F", r"\|A\|_{\mathrm{F}}"],
    "operator_norm(A)": [r"\|A\|_{\mathrm{op}}", r"\|A\|_2", r"\|A\|", r"\sigma_{\max}(A)"],
    "pow(lambda_max(A), 2)": [r"\lambda_{\max}(A)^2", r"\lambda_{\max}^2(A)", "lambda_max(A)**2"],
    "succeq(add(A, identity(n)), zeros(n, n))": [r"A + I \succeq 0", "A + I_n ⪰ 0"],
    "gradient(v, matmul(transpose(v), A, v), v)": [r"\nabla_v v^\top A v", r"\frac{\partial}{\partial v} (v^T A v)"],
    "sum(i, 1, n, entry(A, i, i))": [r"\sum_i A_{ii}", r"\sum_{i=1}^n A_{i,i}"],
    "sup(w, eq(vector_norm(w, 2), 1), vector_norm(matmul(A, w), 2))": [r"\sup_{\|w\| = 1} \|Aw\|"],
}
GROUPS = [([], NUMBERS), ([], CALCULUS), (PQ, DISTRIBUTIONS), (XYZ, VARIABLES), (MATRICES, LINEAR_ALGEBRA)]


@pytest.mark.parametrize(
    ("given", "tree", "spellings"),
    [pytest.param(given, *entry, id=entry[0]) for given, group in GROUPS for entry in group.items()],
)
def test_spellings(given, tree, spellings):
    assert {text: repr(read_expression(text, given).statement) for text in spellings} == dict.fromkeys(spellings, tree)


@pytest.mark.parametrize(
    ("given", "text", "plainly"),
    [
        (NORMAL, r"\mathbb{E} X^2 - \mathbb{E}(X)^2", r"\mathbb{E}[(X^2)] - (\mathbb{E}[X])^2"),
        (NORMAL, r"\mathbb{E}(X - 1)^2", r"\mathbb{E}[(X - 1)^2]"),
        (NORMAL, r"\Pr[|X| \ge t] + P(X > 0)", r"\mathbb{P}(\mathrm{abs}(X) \ge t) + \mathbb{P}(X > 0)"),
        (NORMAL, r"\mathbb{E} X e^X \log t", r"\mathbb{E}[X e^X] \log t"),
        (PQ, r"\mathbb{E}_P f \log f", r"\mathbb{E}_P[f \log f]"),
        (PQ, r"\log 2 \cdot H(P)", r"\log(2) H(P)"),
        (PQ, r"\sup_t t - \log \sum_x e^{t f(x)}", r"\sup_t (t - \log \sum_x e^{t f(x)})"),
        (PQ, r"\sum_x f(x) - \mathbb{E}_{x \sim P}[f(x)]", r"(\sum_x f(x)) - \mathbb{E}_{x \sim P}[f(x)]"),
        (PQ, r"\sum_x f(x) - \log \sum_x P(x)", r"(\sum_x f(x)) - \log \sum_x P(x)"),
        ([], r"\sum_{k=1}^3 k + \sum^4_{k=1} k", r"(\sum_{k=1}^3 k) + \sum_{k=1}^4 k"),
        (G, "g^2(t) + g(t)(1 - t)", r"(g(t))^2 + g(t) \cdot (1 - t)"),
        (G, r"g''(t) + g^{(2)}(t)", r"g''(t) + g''(t)"),
        (G, r"\nabla g(x)", r"\nabla_x g(x)"),
        ([*PQ, r"R := K \circ P"], r"\sum_y 1/R(y)", r"\sum_y \frac{1}{R(y)}"),
        ([r"X_1, \dots, X_3: random variable"], r"H(X_1, \ldots, X_3)", "H(X_1, X_2, X_3)"),
    ],
)
def test_shorthand_reads_as_the_long_form(given, text, plainly):
    short, long = (canonical(read_expression(formula, given).statement) for formula in (text, plainly))
    assert short == long


@pytest.mark.parametrize(
    ("given", "hypotheses"),
    [
        (["x, y > 0"], "x > 0; y > 0"),
        (["0 < x, y < 1"], "0 < x; x < 1; 0 < y; y < 1"),
        (["x > y, z > 0"], "x > y; z > 0"),
        ([r"x \in (0,1]"], "x ∈ (0, 1]"),
        ([r"(x, y) \in [0, 1]^2"], "x ∈ [0, 1]; y ∈ [0, 1]"),
        ([r"x \in \mathbb{R}_{>0}"], "x ∈ (0, ∞)"),
        ([r"x \in \mathbb{N}"], "x ≥ 1"),
        ([r"x \in \mathbb{Z} \text{ with } x \ge 2"], "x ≥ 2"),
        ([r"x \in \{0, \dots, 5\}"], "0 ≤ x; x ≤ 5"),
        ([r"x = \pm 1"], "x = 1 or x = -1"),
        ([r"A \succ 0"], "A ≻ 0"),
        ([r"A \in \mathbb{S}^n_+"], "A ⪰ 0"),
        ([r"A \text{ is symmetric}"], "A = Aᵀ"),
        (["f: function", r"f \in [0, 1]"], "0 ≤ f; f ≤ 1"),
        (["f: function", r"f(z) \ge 0"], "∀ z : f(z) ≥ 0"),
        (["f: function", r"f(z) \ge 0 \text{ for all } z"], "∀ z : f(z) ≥ 0"),
        (["f: function", r"z \in \mathcal{X}", r"f(z) \ge 0"], "f(z) ≥ 0"),
        ([*XYZ, "X, Y, Z: independent"], "X ⊥ Y; X, Y ⊥ Z"),
    ],
)
def test_givens(given, hypotheses):
    assert "; ".join(map(to_text, read_claim("x = x", given).hypotheses)) == hypotheses


@pytest.mark.parametrize(
    ("law", "tree"),
    [
        (r"\mathcal{N}(\mu, \sigma^2)", r"normal(\mu, pow(\sigma, 2))"),
        (r"\mathrm{Bern}(p)", "bernoulli(p)"),
        (r"\text{Bin}(n,p)", "binomial_law(n, p)"),
        ("Poisson(2)", "poisson(2)"),
        (r"\mathrm{Exp}(\lambda)", r"exponential(\lambda)"),
        (r"\mathrm{Unif}(a,b)", "uniform(a, b)"),
        (r"\mathrm{Unif}([a,b])", "uniform(a, b)"),
        (r"\mathrm{Unif}\{-1, 1\}", "rademacher()"),
        (r"\chi^2_k", "chi_squared_law(k)"),
    ],
)
def test_named_laws(law, tree):
    mean = read_expression(r"\mathbb{E}[X]", [rf"X \sim {law}"]).statement
    assert repr(mean) == f"expectation(draw(label(X), {tree}))"


@pytest.mark.parametrize(
    ("text", "given", "op"),
    [
        (r"|\Sigma|", [r"\Sigma: real"], "abs"),
        (r"|\Sigma|", [r"\Sigma \succ 0"], "det"),
        (r"\Phi(t)", [r"\Phi(x) := 2x"], "defined"),
        (r"\pi", [r"\pi: distribution"], "symbol"),
        ("e", [r"e \in \mathbb{R}^n"], "symbol"),
        ("H(p)", [], "binary_entropy"),
        ("H(x + y)", [r"H \in \mathbb{R}^{n \times n}", r"x, y \in \mathbb{R}^n"], "matmul"),
        ("H(H)", ["H: random variable"], "entropy"),
        ("I", [], "symbol"),
        (r"\frac{d}{dn} n", [r"n \in \mathbb{Z}"], "mul"),
    ],
)
def test_declarations_decide_what_a_letter_is(text, given, op):
    assert read_expression(text, given).statement.op == op


def test_log_base_changes_logarithms_and_entropies_but_not_ln():
    term = read_expression(r"\log x + \ln x + H(P)", ["P: distribution"], log_base=2).statement
    assert repr(term) == "add(log_base(x, 2), log_base(x, exp(1)), in_base(entropy_of(P), 2))"


def test_what_the_reader_supposes_is_reported():
    claim = read_claim(r"\sum_{k=1}^n k \ge \mathbb{E}[XY]", [r"X, Y \sim N(0, 1)"])
    assert list(map(prose_to_text, claim.presumed)) == ["n is a positive integer", "X, Y are independent"]


def test_a_parameter_that_is_given_a_letter_is_a_function():
    claim = read_claim(r"\langle P \rangle > 0", ["P: distribution", r"\langle h \rangle := \sum_x P(x) h(x)"])
    assert prose_to_text(claim.setting[-1]) == "⟨h⟩ := ∑_x P(x) h(x)"
