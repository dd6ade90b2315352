r"""Errata of the problem set

Each entry states the corrected form, which holds, and then the printed form, which is rejected. Only one stated result
is lost: the closing remark on priors in the unit ball.
"""

from math import sqrt

import numpy as np

from proofs_checks.exponential_families import SCORE, log_partition_hessian
from proofs_checks.lasso import AT_LAMBDA_ONE, INTERPOLANT, NONZERO_FRACTION, RISK, SURVIVAL, UNIT_RISK, risk_limit
from proofs_checks.overlap import POSTERIOR_OVERLAP, SADDLE, TWO_POINTS, posterior_overlap_limit
from proofs_checks.replicas import TWO_REPLICAS, norm_of_mean_from_pair
from proofs_checks.spiked import CANDIDATE, OBSERVED
from verify import Prediction, computed, part, simulated, simulation, theorem

LASSO_RISK = Prediction("lasso", "risk", d=20_000, lam=1, samples=20)

threshold_is_undefined = theorem(
    LASSO_RISK,
    id="E13",
    kind="erratum",
    known_as="The threshold is never defined",
    says=r"The risk formula needs $\theta_* = \alpha_* \tau_*$. At $\lambda = 1$ this gives $0.104746$.",
    rests_on=[risk_limit],
    false_variants=[
        simulated(LASSO_RISK.but(theory=0.099273), r"Guessing $\theta_* = \lambda$ gives $0.099273$."),
        simulated(LASSO_RISK.but(theory=0.125081, d=4000), r"Guessing $\theta_* = \alpha_*$ gives $0.125081$."),
    ],
)

STATE_EVOLUTION = [SURVIVAL, UNIT_RISK, RISK]

fixed_point_needs_threshold = theorem(
    r"0.2 + R(\tau, 0) / 0.64 > \tau^2",
    [r"\tau > 0", *STATE_EVOLUTION],
    id="E14",
    kind="erratum",
    known_as="The range of the threshold",
    says=r"State evolution must be confined to $\alpha > \alpha_{\min}$. At $\alpha = 0$ it has no fixed point.",
    steps=[
        (r"= 0.2 + \tau^2 / 0.64", "Without a threshold, the risk is the variance of the noise"),
        (r"> \tau^2", r"$\delta < 1$"),
    ],
    also=[
        part(
            r"0.2 + R(0.6, \alpha_*) / 0.64 > 0.6^2 \land 0.2 + R(0.61, \alpha_*) / 0.64 < 0.61^2",
            AT_LAMBDA_ONE,
            says="At a large enough threshold the two sides do cross.",
        ),
    ],
    false_variants=[
        part(
            r"0.2 + R(\tau, 0) / 0.64 \le \tau^2",
            [r"\tau \ge 100", *STATE_EVOLUTION],
            says=r"A largest root for every $\alpha \ge 0$ would need the right side to end below $\tau^2$.",
        ),
    ],
)

zero_penalty_is_ambiguous = theorem(
    INTERPOLANT,
    id="E15",
    kind="erratum",
    known_as="The penalty 0",
    says=r"With $n < d$, the point $\lambda = 0$ of the grid must mean the limit from above, whose risk is $0.350142$.",
    rests_on=[risk_limit],
    false_variants=[
        part(
            r"x = x'",
            [r"A \in \mathbb{R}^{1 \times 2}", r"x, x' \in \mathbb{R}^2", r"\|A\|_F > 0", "A x = 1", "A x' = 1"],
            says=r"At $\lambda = 0$ every interpolant is a minimiser, so there is no one estimate.",
        ),
    ],
)

histogram_needs_zeros_dropped = theorem(
    r"|(x - y)^2 - (x' - y')^2| \le (|x - x'| + |y - y'|) (|x - y| + |x' - y'|)",
    id="E16",
    kind="erratum",
    known_as="Test functions and the histogram",
    says="The limit theorem must allow pseudo-Lipschitz functions of order 2, of which squared error is one.",
    steps=[
        (r"= |(x - x') - (y - y')| \cdot |(x - y) + (x' - y')|", "A difference of squares"),
        (r"\le (|x - x'| + |y - y'|) (|x - y| + |x' - y'|)", "The triangle inequality, twice"),
    ],
    also=[
        simulated(
            NONZERO_FRACTION,
            r"The zeros must be dropped from both histograms: at $\lambda = 1$ only $9.46$ in 100 values are not zero.",
        ),
    ],
    false_variants=[
        part(r"\sup_{x > 0} \frac{|x^2 - 0^2|}{|x - 0|} < \infty", says="Squared error is not Lipschitz."),
        simulated(
            NONZERO_FRACTION.but(theory=1),
            "A histogram of the non-zero coordinates does not have the mass of one of all $d$ draws.",
        ),
    ],
)


def both_readings(eps: float) -> tuple[float, float]:
    held = simulation.lasso_state(simulation.lasso_optimal().lam, eps=eps)
    return round(held.risk, 6), round(simulation.lasso_optimal(eps=eps).risk, 6)


best_penalty_is_ambiguous = theorem(
    computed(
        lambda _: [both_readings(0.008) == (0.018838, 0.013471), both_readings(0) == (0.009351, 0)],
        r"It must be said whether $\lambda^*$ is held or found again for each $\varepsilon$. At $\varepsilon = 0.008$"
        r" the risks are 0.018838 and 0.013471, and at $\varepsilon = 0$ they are 0.009351 and 0.",
    ),
    id="E17",
    kind="erratum",
    known_as="Two readings of the best penalty",
    rests_on=[risk_limit],
    false_variants=[
        computed(
            lambda _: (held == best for held, best in map(both_readings, (0, 0.008, 0.032))),
            "The two readings do not give one curve.",
        ),
    ],
)

fisher_information_is_of_log = theorem(
    r"\langle S S^\top \rangle = \nabla^2_\lambda \Phi(\lambda)",
    SCORE,
    id="E18",
    kind="erratum",
    known_as="Fisher information",
    says=r"The Fisher information is the Hessian of $\Phi = \log Z$.",
    using=log_partition_hessian.at(part=1),
    false_variants=[
        part(r"\langle S S^\top \rangle = \nabla^2_\lambda Z(\lambda)", says="It is not the Hessian of $Z$."),
    ],
)

ratio_is_a_limit = theorem(
    r"\left|\frac{\lfloor \gamma d \rfloor}{d} - \gamma\right| < \frac{1}{d}",
    [r"d \in \mathbb{N}", r"\gamma > 0"],
    id="E19",
    kind="erratum",
    known_as="The number of rows",
    says=r"A whole number of rows can have $n / d \to \gamma$.",
    steps=[
        (r"= \frac{\gamma d - \lfloor \gamma d \rfloor}{d}", "Rounding down cannot overshoot"),
        (r"< \frac{1}{d}", "A fractional part is below 1"),
    ],
    false_variants=[
        part(r"\lfloor \gamma d \rfloor = \gamma d", says=r"But $n = \gamma d$ need not be a whole number."),
    ],
)

estimators_are_swapped = theorem(
    POSTERIOR_OVERLAP.but(theory=0.5625, n=400, lam=2),
    id="E20",
    kind="erratum",
    known_as="Which estimate",
    says=r"The informative estimate is $\mathbb{E}[v v^\top \mid Y]$, whose overlap at $\lambda = 2$ is $0.5625$.",
    rests_on=[posterior_overlap_limit],
    false_variants=[
        part(
            r"\|w(s) s + w(-s) (-s)\|_2 > 0",
            [r"s \in \mathbb{R}^n", *OBSERVED, TWO_POINTS[-1]],
            says=r"$\mathbb{E}[v \mid Y]$ says nothing, because the Gibbs weights $w$ of opposite points are equal.",
        ),
    ],
)

LIMIT = [SADDLE[1].replace(r"\Psi(g)", r"\Psi(g, \beta)")]

differentiate_before_equating = theorem(
    r"\left.\partial_\lambda \Psi(1 / \lambda, 2)\right|_{\lambda = 2} = \frac{0.5625}{2}",
    LIMIT,
    id="E21",
    kind="erratum",
    known_as="The order of operations",
    says=r"Differentiate the free energy with $\beta$ held, and only then set $\beta = \lambda$. At $\lambda = 2$ this"
    " gives half the overlap.",
    steps=[
        (
            r"= \frac{1}{2} \left(1 - \frac{1}{2^2}\right) \left(1 - \frac{1}{2 \cdot 2}\right)",
            "Differentiate",
        ),
        (r"= \frac{0.5625}{2}", "Both brackets are $3/4$"),
    ],
    note="The lemma on slopes must also keep to interior points, and speak of subgradients.",
    false_variants=[
        part(
            r"\left.\partial_\lambda \Psi(1 / \lambda, \lambda)\right|_{\lambda = 2} = \frac{0.5625}{2}",
            says=r"Setting $\beta = \lambda$ first gives another number.",
        ),
        part(
            r"\lim_{n \to \infty} \left.\partial_\lambda \sqrt{(\lambda - 1)^2 + 1 / n}\right|_{\lambda = 1} = 1",
            [],
            says=r"The limit has slope 1 on $[1, 2]$, but at the end of that interval the slopes do not tend to it.",
        ),
    ],
)


def free_energy_of_two_atoms(rng: np.random.Generator, size: int, n: int) -> np.ndarray:
    """F at β = λ = 2 when the prior has mass ½ at 0 and at e₁. Then σᵀYσ is 0 or Y₁₁, and nβ/2 = n."""
    corner = 2 * rng.integers(2, size=size) + rng.normal(scale=sqrt(2 / n), size=size)
    return (np.logaddexp(0, n * corner) - np.log(2)) / (2 * n)


TWO_ATOMS = Prediction(free_energy_of_two_atoms, theory=0.99, deviation=0.3, relation=">=", n=1000, samples=4000)

ball_priors_do_not_concentrate = theorem(
    r"\frac{L(s)}{L(s')} = \frac{w(s)}{w(s')} \exp\left(-\frac{n \lambda^2}{4} (\|s\|_2^4 - \|s'\|_2^4)\right)",
    TWO_POINTS,
    id="E22",
    kind="erratum",
    known_as="Priors on the unit ball",
    says="Off the sphere the likelihood $L$ has a further factor, beside the Gibbs weight $w$.",
    steps=[
        (r"L(s) = w(s) \exp\left(-\frac{n}{4} (\lambda^2 \|s\|_2^4 + \|Y\|_F^2)\right)", "Expand the square"),
        (r"L(s') = w(s') \exp\left(-\frac{n}{4} (\lambda^2 \|s'\|_2^4 + \|Y\|_F^2)\right)", "Likewise; now divide"),
    ],
    also=[
        simulated(
            TWO_ATOMS,
            r"And the free energy concentrates only given $v$. For a prior with mass $1/2$ at 0 and at $e_1$, and"
            r" $\beta = \lambda = 2$, it is nearly always more than $0.3$ from its mean.",
        ),
    ],
    false_variants=[
        part(r"\frac{L(s)}{L(s')} = \frac{w(s)}{w(s')}", says="The posterior is not the Gibbs law for every prior."),
        simulated(TWO_ATOMS.but(theory=0.01, relation="<="), "Nor does the free energy concentrate for every prior."),
    ],
)

spike_must_be_positive = theorem(
    r"\ell(x) \le \frac{n \lambda}{2} \lambda_{\min}(Y) - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)",
    [*CANDIDATE, r"\lambda < 0"],
    id="E23",
    kind="erratum",
    known_as="The sign of the spike",
    says=r"The top eigenvector maximises the likelihood for $\lambda > 0$. For $\lambda < 0$ it is the bottom one.",
    steps=[
        (r"x^\top Y x \ge \lambda_{\min}(Y)", "A Rayleigh quotient is at least the bottom eigenvalue"),
        (r"\ell(x) = \frac{n \lambda}{2} x^\top Y x - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)", "Expand the square"),
        (r"\le \frac{n \lambda}{2} \lambda_{\min}(Y) - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)", r"$\lambda < 0$"),
    ],
    false_variants=[
        part(
            r"\ell(x) \le \frac{n \lambda}{2} \lambda_{\max}(Y) - \frac{n}{4} (\lambda^2 + \|Y\|_F^2)",
            CANDIDATE,
            says=r"The maximiser of $x^\top Y x$ is not the likeliest point for every real $\lambda$.",
        ),
    ],
    timeout=30,
)

replicas_give_norm_of_mean = theorem(
    r"F'(0) = \|\langle \sigma \rangle\|_2^2",
    TWO_REPLICAS,
    id="E25",
    kind="erratum",
    known_as="What two replicas give",
    says="The question on two copies asks for the squared norm of the mean.",
    using=norm_of_mean_from_pair,
    false_variants=[
        part(r"F'(0) = \langle \|\sigma\|_2^2 \rangle", says="It does not give the mean of the squared norm."),
    ],
)
