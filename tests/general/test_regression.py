"""Sums of inner products, entries of matrices, and means of vectors, as a course in regression uses them."""

import pytest

import verify

POINTS = [r"x_1, \dots, x_n \in \mathbb{R}^d", r"a \in \mathbb{R}^n"]
PAIRS = r"\sum_{i=1}^n \sum_{j=1}^n a_i a_j"
DESIGN = r"X \in \mathbb{R}^{n \times d}"
BOUNDED = [r"A \in \mathbb{R}^{d \times d}", r"v \in \mathbb{R}^d", r"|A_{ij}| \le b"]
CURVED = [r"A \in \mathbb{S}^d", BOUNDED[1], r"m I \preceq A \preceq L I", r"0 < \eta \le 1/L", "m > 0"]
HAT = [DESIGN, r"H := X (X^\top X)^{-1} X^\top", r"i \in \{1, \dots, n\}"]
PREDICTOR = [r"X: random vector in \mathbb{R}^d", "Y: real random variable", r"S \in \mathbb{S}^d_{++}"]
BEST = r"E[(Y - X^\top u)^2] \le E[(Y - X^\top v)^2]"
FITTED = [r"u := S^{-1} E[Y X]", r"v \in \mathbb{R}^d"]
TWO = [r"X, Y: random vector in \mathbb{R}^d"]
DEFINITE = [r"M: random matrix in \mathbb{R}^{d \times d}", r"M \succ 0"]
NOISE = [DESIGN, r"w \sim N(0, I_n)"]
PRIOR = [DESIGN, r"B \sim N(0, I_d)", r"W \sim N(0, I_n)", "B, W: independent", "Y := X B + W"]
PRIOR += [r"T: \mathbb{R}^n \to \mathbb{R}^d"]
STEP = [r"f: \mathbb{R}^d \to \mathbb{R}", r"f: L-smooth", r"x \in \mathbb{R}^d", r"g: random vector in \mathbb{R}^d"]
STEP += [r"E[g] = \nabla f(x)", r"\eta, L > 0"]
ONLINE = [r"g_1, \dots, g_T \in \mathbb{R}^d", r"u, w_1 \in \mathbb{R}^d", r"w_{t+1} := w_t - \eta g_t", r"\eta > 0"]
REGRET = r"\sum_{t=1}^T \langle g_t, w_t - u \rangle \le \frac{\|w_1 - u\|^2}{2 \eta}"
BALL = [DESIGN, r"|X_{ij}| \le M", r"\theta \in \mathbb{R}^d", r"W: random vector in \mathbb{R}^n", "E[W] = 0"]
BALL += ["W: sub-Gaussian(1)", r"B: random vector in \mathbb{R}^d", r"\|X \theta + W - X B\|_2 \le \|W\|_2"]
RISK = r"E[\|X (B - \theta)\|_2^2] \le 4 M \|\theta\|_1 \sqrt{2 n \log(2 d)}"


def ridge(penalty):
    return rf"E[\|(X^\top X + {penalty} I_d)^{{-1}} X^\top Y - B\|_2^2] \le E[\|T(Y) - B\|_2^2]"


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        slow(rf"{PAIRS} \langle x_i, x_j \rangle \ge 0", POINTS),
        (r"|v^\top A v| \le b \|v\|_1^2", BOUNDED),
        slow(rf"{PAIRS} K_{{ij}} \ge 0", [r"K \in \mathbb{S}^n_+", POINTS[1]]),
        slow(r"\sum_{i=1}^n (x_i - x_1) (x_i - x_1)^\top \succeq 0", POINTS),
        slow(r"\mathrm{Tr}(\sum_{i=1}^n x_i x_i^\top) \le n R^2", [*POINTS, r"\|x_i\| \le R"]),
        slow(r"0 \le H_{ii} \le 1", HAT),
        slow(r"\|(I - \eta A) v\| \le (1 - \eta m) \|v\|", CURVED),
        slow(BEST, [*PREDICTOR, r"E[X X^\top] = S", *FITTED]),
        slow(r"\mathrm{Cov}(X + Y) = \mathrm{Cov}(X) + \mathrm{Cov}(Y)", [*TWO, r"X \perp Y"]),
        slow(r"E[M^{-1}] \succeq E[M]^{-1}", DEFINITE),
        slow(r"E[\|X^\top w\|_\infty] \le \sqrt{2 n \log(2 d)}", [*NOISE, r"(X^\top X)_{jj} \le n"]),
        slow(ridge(1), PRIOR),
        slow(r"E[f(x - \eta g)] \le f(x) - \eta \|\nabla f(x)\|^2 + L \eta^2 E[\|g\|^2] / 2", STEP),
        slow(rf"{REGRET} + \frac{{\eta}}{{2}} \sum_{{t=1}}^T \|g_t\|^2", ONLINE),
        slow(RISK, [*BALL, r"\|B\|_1 \le \|\theta\|_1"]),
    ],
)
def test_a_true_claim_is_proved(statement, given):
    assert verify.check(statement, given, timeout=60).status == "proved"


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        (rf"{PAIRS} \|x_i - x_j\|^2 \ge 0", POINTS),
        (r"|v^\top A v| \le b \|v\|_2^2", BOUNDED),
        slow(r"H_{ii} \le 1/2", HAT),
        slow(BEST, [*PREDICTOR, r"\mathrm{Cov}(X) = S", *FITTED]),
        slow(r"\mathrm{Cov}(X + Y) = \mathrm{Cov}(X) + \mathrm{Cov}(Y)", TWO),
        slow(r"E[M^{-1}] \preceq E[M]^{-1}", DEFINITE),
        slow(r"E[f(x - \eta g)] \le f(x) - \eta \|\nabla f(x)\|^2 + L \eta^2 \|\nabla f(x)\|^2 / 2", STEP),
        slow(REGRET, ONLINE),
    ],
)
def test_a_false_neighbour_is_refuted(statement, given):
    assert verify.check(statement, given, timeout=60).status == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "given"),
    [(ridge(2), PRIOR), (RISK, BALL), (r"E[\|X^\top w\|_\infty] \le \sqrt{2 n \log(2 d)}", NOISE)],
)
def test_a_claim_that_lacks_a_hypothesis_is_not_proved(statement, given):
    assert verify.check(statement, given, timeout=10).status != "proved"
