"""False general claims get small witnesses, and their true neighbours get none."""

import pickle

import pytest

from verify.engine.instances import search
from verify.engine.settling import repair_for, settle, with_domain
from verify.explain.counterexamples import presented
from verify.notation import read_claim
from verify.notation.printer import prose_to_text
from verify.runtime.budget import Budget
from verify.search import Depth

X, XS = "X: real random variable", r"X_1, \dots, X_n: real random variable"
LETTERS, IID = r"X_1, \dots, X_n: random variable", r"X_1, \dots, X_n: iid"
F = r"f: \mathbb{R} \to \mathbb{R}"


def untimed(seconds=10):
    return Budget(seconds, clock=lambda: 0.0)


def findings(statement, givens, depth):
    claim, _ = with_domain(read_claim(statement, givens, None), untimed(), 0)
    return search(claim, untimed(), 0, depth)


# The statement, its givens, and the further given that makes it true.
NEIGHBOURS = {
    "a sign": (r"\mathbb{P}(X \ge t) \le \mathbb{E}[X] / t", [X, "t > 0"], r"X \ge 0"),
    "dependence": (r"\mathrm{Var}(\sum_{i=1}^n X_i) \le n", [XS, r"-1 \le X_i \le 1"], IID),
    "one member": (r"\mathbb{E}[X_1 X_n] = 0", [XS, IID, r"\mathbb{E}[X_i] = 0"], r"n \ge 2"),
    "a free index": (r"\mathbb{E}[X_i X_1] = 0", [XS, IID, r"\mathbb{E}[X_i] = 0", r"1 \le i \le n"], r"i \ge 2"),
    "convexity": (r"f(\mathbb{E}[X]) \le \mathbb{E}[f(X)]", [X, F], "f: convex"),
    "the layer cake": (r"\mathbb{E}[X] = \int_0^\infty \mathbb{P}(X > t) dt", [X], r"X \ge 0"),
    "conditioning": (r"\mathbb{E}[X \mid Y] = \mathbb{E}[X]", ["X, Y: real random variable"], "X, Y: independent"),
    "stationarity": (r"H(X_n \mid X^{n-1}) \le H(X^n) / n", [LETTERS], r"X_1, \dots, X_n: stationary"),
    "a class": (r"\mathbb{E}[e^X] \le e^{1/2}", [X, "X: sub-Gaussian(1)"], r"\mathbb{E}[X] = 0"),
    "a density": (r"h(X) \le 1", ["p: density", r"X \sim p"], r"\mathrm{Var}(X) \le 1/4"),
    "a recursion": (
        r"f(x_T) \le f(x_0)",
        [F, "f: 1-smooth", r"\eta > 0", r"T \in \mathbb{N}", r"x_{k+1} := x_k - \eta f'(x_k)"],
        r"\eta \le 1",
    ),
}


@pytest.mark.parametrize("case", NEIGHBOURS)
def test_a_missing_hypothesis_is_found_out(case):
    statement, givens, missing = NEIGHBOURS[case]
    assert findings(statement, givens, Depth.COVER).counterexample
    mended = findings(statement, [*givens, missing], Depth.GLANCE)
    assert mended.counterexample is None and mended.coverage.points > 0


WITNESSES = {
    "X₃ = X₁ X₂": (
        r"\mathbb{P}(\sum_{i=1}^n X_i \ge t) \le e^{-t^2/(2n)}",
        [r"X_1, \dots, X_n: pairwise independent", r"X_i \sim \mathrm{Rademacher}", "t > 0"],
    ),
    "X₁, …, X₄₀ independent, each a fair sign": (
        r"\mathbb{E}[|\sum_{i=1}^n X_i|] \le 5",
        [IID, r"X_i \sim \mathrm{Rademacher}"],
    ),
    "T(x) = x": (
        r"\sup_\theta \mathbb{E}[(T(\theta \mathbf{1}_n + Z) - \theta)^2] \ge 2 / n",
        [r"T: \mathbb{R}^n \to \mathbb{R}", r"Z \sim \mathcal{N}(0, I_n)"],
    ),
    "X = Z^(-1/2)": (r"\mathbb{E}[X^2] < \infty", [X, r"\mathbb{E}[|X|] < \infty"]),
    "P = (0, 1), Q = (1/2, 1/2)": (r"TV(P, Q) \le \sqrt{D(P \| Q) / 4}", ["P, Q: probability measure"]),
}


@pytest.mark.parametrize("words", WITNESSES)
def test_a_witness_is_told_in_words_and_crosses_processes(words):
    witness = presented(findings(*WITNESSES[words], Depth.THOROUGH).counterexample)
    assert words in str(pickle.loads(pickle.dumps(witness)))


def test_a_witness_gives_each_variable_at_each_outcome():
    witness = presented(findings(*NEIGHBOURS["dependence"][:2], Depth.GLANCE).counterexample)
    sums = [
        sum(witness[f"X_{{{i + 1}}}"][k] for i in range(int(witness["n"]))) for k in range(len(witness[r"\mathbb{P}"]))
    ]
    first, second = (sum(p * s**k for p, s in zip(witness[r"\mathbb{P}"], sums, strict=True)) for k in (1, 2))
    assert second - first**2 > witness["n"]


def test_a_true_claim_is_tested_at_many_sizes():
    found = findings(r"\mathbb{E}[\max_{i \le n} X_i] \ge \mathbb{E}[X_1]", [XS], Depth.COVER)
    assert found.reason is None and found.suspicion is None and len(found.coverage.sizes) > 3


def test_givens_that_nothing_meets_are_no_test():
    found = findings(r"\mathbb{E}[X] = 7", [X, r"X \ge 0", r"\mathbb{E}[X] < 0"], Depth.COVER)
    assert found.counterexample is None and found.coverage.points == 0 and found.reason


def test_a_repair_names_the_missing_hypothesis():
    claim = read_claim(*NEIGHBOURS["a sign"][:2], None)
    assert prose_to_text(repair_for(claim, 60, 0)) == "It holds if X ≥ 0 (proved)."


def test_the_thorough_search_of_a_verdict_keeps_a_named_law_whole():
    claim = read_claim(*WITNESSES["X₃ = X₁ X₂"], None)
    assert settle(claim, untimed(), 0, prover=lambda *_: None).status == "refuted"


NORMALS = ["X, Y: real random variable", r"X \sim N(0, 1)", r"Y \sim N(0, 1)", r"\mathbb{E}[X Y] = 0"]
PAIRWISE = [r"X_1, \dots, X_n: pairwise independent", r"\mathbb{E}[X_i] = 0", r"-1 \le X_i \le 1", "t > 0"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "givens"),
    [
        (r"e^{2 h(X + Y)} \le e^{2 h(X)} + e^{2 h(Y)}", ["X, Y: real random variable", r"X \perp Y"]),
        (r"h(g(X)) \le h(X)", ["p: density", r"X \sim p", r"g: \mathbb{R} \to \mathbb{R}"]),
        (r"X \perp Y", NORMALS),
        (r"X + Y \sim N(0, 2)", NORMALS),
        (r"I(X; Y) = 0", ["-1 < r < 1", r"(X, Y) \sim N(0, \begin{bmatrix} 1 & r \\ r & 1 \end{bmatrix})"]),
        (r"\mathbb{E}[e^{t X}] < \infty", [X, r"\mathbb{E}[X^4] \le 1", "t > 0"]),
        (r"\mathbb{E}[\max_{k \le n} \sum_{i=1}^k X_i] \le \sqrt{n}/2", [r"X_i \overset{iid}{\sim} Rademacher"]),
        (r"\mathbb{P}(|\sum_{i=1}^n X_i| \ge t) \le 2 e^{-t^2/(2 n)}", PAIRWISE),
    ],
)
def test_a_law_that_is_not_the_usual_one_is_found(statement, givens):
    assert findings(statement, givens, Depth.THOROUGH).counterexample is not None


@pytest.mark.slow
def test_affine_functions_alone_are_no_test():
    givens = ["p: density", r"X \sim p", r"g: \mathbb{R} \to \mathbb{R}", "g: differentiable"]
    assert "some shapes" in findings(r"h(g(X)) = h(X) + \log |g'(0)|", givens, Depth.THOROUGH).reason.template


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "givens"),
    [
        (r"\|X\|_{\psi_2} \lesssim \|X\|_{\psi_1}", []),
        (r"\|X^2\|_{\psi_1} \lesssim \|X\|_{\psi_2}", []),
        (
            r"\mathbb{P}(X \ge t) \le \exp(-c t^2 / \|X\|_{\psi_2})",
            [r"\mathbb{E}[X] = 0", "t > 0", "c: absolute constant"],
        ),
        (r"\|X\|_{\psi_2} \lesssim \sigma", [r"\sigma > 0", r"X: sub-Gaussian(\sigma^2)"]),
        (r"1 \lesssim \mathbb{E}[|X|]", [r"\mathbb{E}[X^2] = 1", r"\|X\|_{\psi_2} \le K"]),
    ],
)
def test_a_model_with_a_free_scale_refutes_every_constant(statement, givens):
    assert settle(read_claim(statement, [X, *givens]), untimed(), 0).status == "refuted"


@pytest.mark.slow
def test_a_long_descent_is_tried_on_a_function_that_is_not_convex():
    givens = [
        *(F, "L > 0", "f: L-smooth", r"\forall z : f(m) \le f(z)", r"x_0 \in \mathbb{R}", r"T \in \mathbb{N}"),
        r"x_{k+1} := x_k - \frac{1}{L} f'(x_k)",
    ]
    assert findings(r"f(x_T) - f(m) \le \frac{L}{2 T} (x_0 - m)^2", givens, Depth.THOROUGH).counterexample
