"""Named laws as probability measures, Markov kernels, and PAC-Bayes with a normal prior, beside false neighbours."""

import numpy as np
import pytest
from proving import is_proved_within

from verify import InputError, check, provers
from verify.engine.verdict import Verdict
from verify.language.claims import Claim
from verify.library import ENTRIES
from verify.notation import read_claim, to_text
from verify.operators.any_law import RICH_SPACE, sees_the_space
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import prove
from verify.runtime.budget import Budget

slow = pytest.mark.slow
VECTORS, FUNCTION = [r"u, v \in \mathbb{R}^d"], r"f: \mathbb{R} \to \mathbb{R}"
KERNEL = [r"P, \pi: probability measure", "K: Markov kernel"]
PRICE = r"\mathbb{E}_{x \sim P}[D(K(\cdot \mid x) \| \pi)]"
INFORMATION = r"\mathbb{E}_{x \sim P}[D(K(\cdot \mid x) \| K \circ P)]"
LOSSES = [r"X_1, \dots, X_n: real random variable", r"0 \le X_i \le 1", r"\mathbb{E}[X_i] = m"]
ENDPOINT = r"\mathbb{E}[\exp(2 n (\frac{1}{n} \sum_{i=1}^n X_i - m)^2)] \le 2 \sqrt{n}"
NORMAL = [r"X: random vector in \mathbb{R}^d", r"S \in \mathbb{S}^d_{++}", r"X \sim N(0, S)", r"0 < \delta < 1"]
DEVIATION = r"\sqrt{2 \|S\|_{\mathrm{op}} \log(1 / \delta)}"
SHIFT = r"\mathbb{E}_{x \sim N(a, 1)}[f(x)] - \mathbb{E}_{x \sim N(b, 1)}[f(x)] \le |a - b| / 2"
TEST = [FUNCTION, *(rf"\mathbb{{E}}_{{x \sim N({m}, 1)}}[f(x)] \text{{ is finite}}" for m in "ab")]
ESTIMATOR = ["P, Q: probability measure", "f: function", r"a, b \in \mathbb{R}"]
RISKS = r"\mathbb{E}_P[|f - a|] + \mathbb{E}_Q[|f - b|]"

# A true statement with its givens, and a false one with its own.
NEIGHBOURS = [
    (rf"{RISKS} \ge |a - b| (1 - TV(P, Q))", ESTIMATOR, rf"{RISKS} \ge |a - b|", None),
    *(
        pytest.param(*case, marks=slow)
        for case in [
            (rf"{PRICE} = {INFORMATION} + D(K \circ P \| \pi)", KERNEL, f"{PRICE} = {INFORMATION}", None),
            (
                r"TV(N(u, I_d), N(v, I_d)) \le \|u - v\|_2 / 2",
                VECTORS,
                r"TV(N(u, I_d), N(v, I_d)) \le \|u - v\|_2 / 3",
                None,
            ),
            (
                r"2 TV(Poi(a), Poi(b))^2 \le D(Poi(a) \| Poi(b))",
                ["a, b > 0"],
                r"TV(Poi(a), Poi(b)) \le D(Poi(a) \| Poi(b))",
                None,
            ),
            (SHIFT, [*TEST, r"\forall x : 0 \le f(x) \le 1"], SHIFT, [*TEST, r"\forall x : 0 \le f(x) \le 9"]),
            (ENDPOINT, [*LOSSES, r"X_1, \dots, X_n: independent"], ENDPOINT, LOSSES),
            (
                rf"\mathbb{{P}}(\|X\|_2 > \sqrt{{\mathrm{{Tr}}(S)}} + {DEVIATION}) \le \delta",
                NORMAL,
                rf"\mathbb{{P}}(\|X\|_2 > {DEVIATION}) \le \delta",
                None,
            ),
        ]
    ),
]


@pytest.mark.parametrize(("true", "given", "false", "weaker"), NEIGHBOURS)
def test_a_claim_is_proved_and_its_false_neighbour_is_not(true, given, false, weaker):
    assert is_proved_within(true, given, 20)
    assert not is_proved_within(false, weaker or given, 0.3)


@pytest.mark.parametrize(
    ("statement", "given", "cause"),
    [
        (r"D(K \| P) \ge 0", KERNEL, "a Markov kernel is read in"),
        (r"D(K(\cdot \mid 3) \| P) \ge 0", KERNEL, "a point that a measure draws"),
        (r"\mathbb{E}_{x \sim P}[K(\cdot \mid x)] = 1", KERNEL, "no number"),
        (r"D(\mathrm{Law}(a) \| N(0, 1)) \ge 0", [], "one random number or vector"),
    ],
)
def test_what_is_no_law_is_refused(statement, given, cause):
    with pytest.raises(InputError, match=cause):
        read_claim(statement, given)


def test_a_measure_is_printed_without_its_density():
    text = r"\sup_{\rho \ll \pi} \mathbb{E}_{x \sim \rho}[D(K(\cdot \mid x) \| \pi)] \ge 0"
    assert to_text(read_claim(text, KERNEL).statement) == "sup_(ρ ≪ π) 𝔼_(x ∼ ρ)[D(K(· | x) ‖ π)] ≥ 0"


def test_a_proof_on_a_larger_space_is_no_evidence_about_the_space():
    """There are more functions on the product of a space with an interval than on the space."""
    claim = read_claim(r"\forall f : \mathbb{E}_Q[f^2] \ge 0", ["Q: probability measure", "f: function"])
    normal = read_claim(r"D(N(0, 1) \| N(1, 1)) \ge 0").statement.args[0].args[0]

    def on_a_larger_space(goal: Claim, budget: Budget):
        argument = Argument(goal, budget)
        argument.use("exists_densities", mu=normal, nu=normal)
        return argument.finish(prove)

    proof = provers.proof_of(claim, Budget(10, clock=lambda: 0.0), on_a_larger_space)
    assert RICH_SPACE in {axiom.name for axiom in proof.axioms}
    with pytest.raises(ValueError, match="enlarges the underlying space"):
        Verdict(claim, proof=proof)
    assert not sees_the_space(*ENTRIES["covariance_tail"].claim.parts)


@slow
def test_a_law_with_no_closed_form_is_not_judged_by_a_search():
    assert check(r"TV(\mathrm{Law}(X), N(0, 1)) \le 1/2", "X: real random variable", timeout=3).status == "undecided"


def test_the_tilt_of_a_normal_vector_agrees_with_quadrature():
    """The search cannot evaluate `normal_as_tilt` for a general covariance."""
    spread, w = np.array([[1.0, 0.3], [0.3, 0.5]]), np.array([0.4, -0.7])
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    z, m = np.stack(np.meshgrid(nodes, nodes), -1) @ np.linalg.cholesky(spread).T, spread @ w
    shifted, tilted = np.cos(m + z).prod(-1), np.exp(z @ w - w @ m / 2) * np.cos(z).prod(-1)
    assert weights @ shifted @ weights == pytest.approx(weights @ tilted @ weights)
    assert to_text(ENTRIES["normal_as_tilt"].claim.statement.args[1]) == "𝔼[exp(⟨w, Z⟩ - ⟨w, m⟩/2) · g(Z)]"


@slow
@pytest.mark.parametrize("divergence", [r"D({} \| {})", "TV({}, {})", "H^2({}, {})", r"\chi^2({} \| {})"])
def test_a_divergence_of_named_laws_is_that_of_their_masses(divergence):
    """The instance of `divergences_by_densities_of_integers` for two laws with unlike supports."""
    named = divergence.format("Bern(p)", "Bin(2, q)")
    masses = divergence.format("(1 - p, p, 0)", "((1 - q)^2, 2 q (1 - q), q^2)")
    assert check(f"{named} = {masses}", ["p := 1/3", "q := 1/5"], timeout=30).status in ("proved", "tested")
