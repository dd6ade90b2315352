r"""Norms of Gaussian vectors and of sample covariances

A norm is a supremum over directions, and a Gaussian posterior centred at a direction turns that supremum into a mean.
The PAC-Bayes inequality then gives bounds that depend on $\mathrm{tr} \Sigma$ and not on the dimension. Throughout,
$L = \log(1/\delta)$.
"""

from math import exp, log, log1p, sqrt

import numpy as np

from proofs_checks.pac_bayes import pac_bayes_bound
from verify import Prediction, from_library, part, simulated, step, theorem

DELTA = 0.05
L = log(1 / DELTA)

NORMAL = [
    r"X: random vector in \mathbb{R}^d",
    r"\Sigma \in \mathbb{S}^d_{++}",
    r"X \sim \mathcal{N}(0, \Sigma)",
    "a, T: real",
    "a, T > 0",
    r"a = \|\Sigma\|_{\mathrm{op}}",
    r"T = \mathrm{Tr}(\Sigma)",
]
CONFIDENCE = [r"0 < \delta < 1", r"L := \log(1 / \delta)"]
TUNABLE = r"B(\lambda, v) := \frac{\lambda}{2} (a + v T) + \frac{1}{\lambda} (\frac{1}{2 v} + L)"
SIZES = ["a, T, L > 0", TUNABLE]
POSTERIOR = [r"u \in \mathbb{R}^d", r"\Sigma \in \mathbb{S}^d_{++}", "v > 0"]
LEAST = r"\sqrt{T} + \sqrt{2 a L}"


def exceeds(score: str, level: str) -> str:
    """The chance that the mean score of some normal posterior exceeds its price by the level."""
    gain = rf"\mathbb{{E}}_{{\theta \sim \mathcal{{N}}(u, v I_d)}}[{score}] - \frac{{\|u\|_2^2}}{{2 v}}"
    return rf"\mathbb{{P}}(\sup_{{u \in \mathbb{{R}}^d}} ({gain}) > {level})"


normal_prior = theorem(
    exceeds(r"f(\theta, X)", r"\log(1 / \delta)") + r" \le \delta",
    [
        NORMAL[0],
        r"f: \mathbb{R}^d \times \mathbb{R}^d \to \mathbb{R}",
        r"\forall \theta \in \mathbb{R}^d : \mathbb{E}[e^{f(\theta, X)}] \le 1",
        "v > 0",
        CONFIDENCE[0],
    ],
    id="lemma.normal_prior",
    kind="lemma",
    known_as="PAC-Bayes with a normal prior",
    says=r"This is the PAC-Bayes inequality for the prior $\mathcal{N}(0, v I)$ and the posteriors"
    r" $\mathcal{N}(u, v I)$.",
    also=[
        part(
            r"D(\mathcal{N}(u, v I_d) \| \mathcal{N}(0, v I_d)) = \frac{\|u\|_2^2}{2 v}",
            [POSTERIOR[0], "v > 0"],
            says="The price of a posterior does not depend on the dimension.",
        )
    ],
    rests_on=[pac_bayes_bound],
    false_variants=[
        part(r"D(\mathcal{N}(u, v) \| \mathcal{N}(0, v)) \le u^2 / 2", ["v > 0"], says="A narrow posterior costs more.")
    ],
    timeout=30,
)

LINEAR_SCORE = r"\lambda \langle \theta, X \rangle - \lambda^2 \theta^\top \Sigma \theta / 2"

tuned_bound_le = theorem(
    rf"B(\lambda, v) \ge {LEAST}",
    [*SIZES, r"\lambda, v > 0"],
    id="lemma.norm_tuning",
    kind="lemma",
    known_as="Two squares",
    says=r"The bound $B$ of the next entry has a least value.",
    steps=[
        (
            rf"= {LEAST} + \frac{{(\lambda v \sqrt{{T}} - 1)^2}}{{2 \lambda v}}"
            r" + \frac{(\lambda \sqrt{a} - \sqrt{2 L})^2}{2 \lambda}",
            "Complete two squares",
        ),
        (rf"\ge {LEAST}", "Neither is negative"),
    ],
    false_variants=[part(rf"B(\lambda, v) > {LEAST}", says="Both squares can vanish.")],
)

norm_bound_ge = theorem(
    r"\mathbb{P}(\|X\|_2 > B(\lambda, v)) \le \delta",
    [*NORMAL, *CONFIDENCE, r"\lambda, v > 0", TUNABLE],
    id="pacbayes.norm_steps",
    known_as="Tuning the bound on a norm",
    says=r"Give $\theta$ the score $\lambda \langle \theta, X \rangle$, less its logarithmic moment.",
    steps=[
        (rf"\forall \theta \in \mathbb{{R}}^d : \mathbb{{E}}[e^{{{LINEAR_SCORE}}}] \le 1", "A Gaussian moment"),
        step(
            r"\mathbb{P}(\|X\|_2 > B(\lambda, v)) \le " + exceeds(LINEAR_SCORE, r"\log(1 / \delta)"),
            r"Centre the posterior at $u = X / \|X\|$",
            using=from_library("chance_of_length_le_excess", S=r"\Sigma", t=r"B(\lambda, v)"),
        ),
        (r"\le \delta", "PAC-Bayes with a normal prior"),
    ],
    also=[
        part(
            r"\mathbb{E}_{\theta \sim \mathcal{N}(u, v I)}[\theta^\top \Sigma \theta]"
            r" = u^\top \Sigma u + v \mathrm{Tr}(\Sigma)",
            POSTERIOR,
            says="The term $a + v T$ bounds the posterior mean of the score's variance.",
        ),
        part(
            rf"B(\lambda, \frac{{1}}{{\lambda \sqrt{{T}}}}) = {LEAST}",
            [*SIZES, r"\lambda := \sqrt{2 L / a}"],
            says="The least value is reached here.",
        ),
    ],
    rests_on=[normal_prior],
    false_variants=[
        part(
            rf"B(\lambda, \frac{{1}}{{\lambda T}}) = {LEAST}",
            [*SIZES, r"\lambda := \sqrt{2 L / a}"],
            says="The best variance has the square root of the trace.",
        ),
        part(
            r"\mathbb{E}_{\theta \sim \mathcal{N}(u, v)}[a \theta^2] = a u^2",
            ["v > 0"],
            says="The term in the trace cannot be left out.",
        ),
    ],
    timeout=30,
)

gaussian_norm_tail = theorem(
    r"\mathbb{P}(\|X\|_2 > \sqrt{\mathrm{Tr}(\Sigma)} + \sqrt{2 \|\Sigma\|_{\mathrm{op}} L}) \le \delta",
    [*NORMAL[:3], *CONFIDENCE],
    id="pacbayes.gaussian_norm",
    known_as="The norm of a Gaussian vector",
    says=r"With probability at least $1 - \delta$, the norm exceeds $\sqrt{\mathrm{tr} \Sigma}$ by no more than"
    r" $\sqrt{2 \|\Sigma\| L}$, whatever the dimension. This is the last bound at its best tuning.",
    rests_on=[norm_bound_ge, tuned_bound_le],
    false_variants=[
        part(
            r"2 \Phi(-1 - \sqrt{L}) \le e^{-L}",
            ["L > 0"],
            says="The factor 2 is needed far out in the tail, already for one standard normal.",
        ),
        simulated(
            Prediction("gaussian_norm", "norm", DELTA, above=1 + sqrt(2 * L), d=100, decay=0),
            r"The trace cannot be replaced by $\|\Sigma\|$.",
        ),
    ],
    timeout=30,
)


def inside_ellipsoid(rng: np.random.Generator, size: int, d: int, power: int, variance_power: int) -> np.ndarray:
    """Whether Zᵀ Σ^power Z ≤ 2‖Σ‖, for eigenvalues 0.1/j and Z ∼ N(0, r^variance_power · I)."""
    spectrum = 0.1 / np.arange(1, d + 1)
    rank = spectrum.sum() / spectrum[0]
    return rank**variance_power * rng.standard_normal((size, d)) ** 2 @ spectrum**power <= 2 * spectrum[0]


TRUNCATION = Prediction(inside_ellipsoid, theory=0.5, relation=">=", d=[2, 10, 50], power=1, variance_power=-1)

SPHERICAL = [
    r"Z: random vector in \mathbb{R}^d",
    r"\Sigma \in \mathbb{S}^d_{++}",
    "R: real",
    "s, R > 0",
    r"Z \sim \mathcal{N}(0, s^2 I_d)",
]
INSIDE = r"Z^\top \Sigma Z \le R^2"
BY_MARKOV = [
    (r"\mathbb{E}[Z^\top \Sigma Z] = s^2 \mathrm{Tr}(\Sigma)", "The mean of a quadratic form"),
    (rf"\mathbb{{P}}({INSIDE}) \ge 1 - \frac{{\mathbb{{E}}[Z^\top \Sigma Z]}}{{R^2}}", "Markov's inequality"),
]

truncation_keeps_half = theorem(
    rf"\mathbb{{P}}({INSIDE}) \ge 1 - \frac{{s^2 \mathrm{{Tr}}(\Sigma)}}{{R^2}}",
    SPHERICAL,
    id="pacbayes.cov_truncation",
    kind="lemma",
    known_as="Truncating the posterior",
    says="A spherical Gaussian lies in an ellipsoid with a probability that the trace controls.",
    steps=BY_MARKOV,
    also=[
        part(
            rf"\mathbb{{P}}({INSIDE}) \ge 1/2",
            [*SPHERICAL, r"R^2 = 2 s^2 \mathrm{Tr}(\Sigma)"],
            says=r"This is the case of $R^2 = 2 \|\Sigma\|$ and $s^2 = 1/r$, for the effective rank"
            r" $r = \mathrm{tr} \Sigma / \|\Sigma\|$.",
            steps=BY_MARKOV,
        ),
        part(
            r"(u + z)^\top \Sigma (u + z) \le (\sqrt{\|\Sigma\|_{\mathrm{op}}} + R)^2",
            [
                r"u, z \in \mathbb{R}^d",
                r"\Sigma \in \mathbb{S}^d_{++}",
                r"\|u\|_2 = 1",
                "R > 0",
                r"z^\top \Sigma z \le R^2",
            ],
            says="On that event the posterior's draws stay in a larger ellipsoid.",
            steps=[
                (r"u^\top \Sigma u \le \|\Sigma\|_{\mathrm{op}}", "A Rayleigh quotient"),
                (
                    r"(u + z)^\top \Sigma (u + z) \le (\sqrt{u^\top \Sigma u} + \sqrt{z^\top \Sigma z})^2",
                    r"The triangle inequality in the norm of $\Sigma$",
                ),
                (r"\le (\sqrt{\|\Sigma\|_{\mathrm{op}}} + R)^2", "Bound each root"),
            ],
        ),
    ],
    false_variants=[
        simulated(TRUNCATION.but(power=-1), r"The event has $\Sigma$, not its inverse."),
        simulated(TRUNCATION.but(variance_power=1), "The variance is $1/r$, not $r$."),
    ],
    timeout=30,
)


def truncated_log_ratio(rng: np.random.Generator, size: int, s: float) -> np.ndarray:
    """log dρ/dπ at draws of ρ, the law of e₁ + Z given ‖Z‖² ≤ 2 in the plane, for π = N(0, s²I)."""
    z = rng.normal(scale=s, size=(4 * size, 2))
    first = z[(z**2).sum(axis=1) <= 2][:size, 0]
    return (1 + 2 * first) / (2 * s**2) - log1p(-exp(-1 / s**2))


TRUNCATED_KL = Prediction(truncated_log_ratio, theory=lambda s: 1 / (2 * s**2) - log1p(-exp(-1 / s**2)), s=[0.7, 1])
TRUNCATED = [
    *SPHERICAL,
    r"u \in \mathbb{R}^d",
    r"\|u\|_2 = 1",
    rf"p := \mathbb{{P}}({INSIDE})",
    "p > 0",
    rf"\rho := \mathrm{{Law}}(u + Z \mid {INSIDE})",
]
LINEAR_TERM = rf"\mathbb{{E}}[\langle u / s^2, Z \rangle \mathbf{{1}}\{{{INSIDE}\}}]"
PRICE = r"D(\rho \| \mathcal{N}(0, s^2 I_d))"

kl_of_truncated_gaussian = theorem(
    rf"{PRICE} = \frac{{1}}{{2 s^2}} + \log \frac{{1}}{{p}}",
    TRUNCATED,
    id="pacbayes.cov_kl",
    kind="lemma",
    known_as="The price of a truncated posterior",
    says=r"The posterior $\rho$ is the law of $u + Z$, given the event of the last lemma.",
    steps=[
        (f"{LINEAR_TERM} = 0", "The event is symmetric, and so is the law of $Z$"),
        (r"\langle u / s^2, u \rangle = 1 / s^2", "The centre is a unit vector"),
        (
            rf"{PRICE} = \langle u / s^2, u \rangle / 2 + \log(1 / p) + {LINEAR_TERM} / p",
            "The log-ratio of the densities is linear",
        ),
    ],
    also=[
        part(r"\mathbb{E}_{\theta \sim \rho}[\theta] = u", TRUNCATED, says="Its mean is $u$."),
        part(
            r"D(\bigotimes_{i=1}^n P_i \| Q^{\otimes n}) = \sum_{i=1}^n D(P_i \| Q)",
            [r"P_1, \dots, P_n: probability measure", "Q: probability measure"],
            says="Prices add over independent posteriors, so two such cost twice as much.",
        ),
        part(
            r"\mathbb{E}[X^\top M Y] = u^\top M v",
            [
                r"X, Y: random vector in \mathbb{R}^d",
                "X, Y: independent",
                r"u, v \in \mathbb{R}^d",
                r"M \in \mathbb{R}^{d \times d}",
                r"\mathbb{E}[X] = u",
                r"\mathbb{E}[Y] = v",
            ],
            says=r"Under them a bilinear form has the mean $u^\top M v$.",
        ),
    ],
    false_variants=[
        simulated(TRUNCATED_KL.but(theory=lambda s: 1 / (2 * s**2)), r"The term $\log(1/p)$ cannot be left out."),
        part(
            r"\int_0^\infty 2 \phi(z) (\frac{1 + 2 z}{2} + \log 2) dz = \frac{1}{2} + \log 2",
            [],
            says="The event must be symmetric: here it is $Z > 0$, with $s = 1$.",
        ),
    ],
    timeout=30,
)


CORRELATED = [
    r"\kappa \in [-1, 1]",
    r"\psi(t) := -\frac{1}{2} \log((1 - t (1 + \kappa)) (1 + t (1 - \kappa))) - t \kappa",
]
POINTS = [
    r"X_1, \dots, X_n: random vector in \mathbb{R}^d",
    r"X_1, \dots, X_n: independent",
    r"\Sigma \in \mathbb{R}^{d \times d}",
    r"\Sigma = \Sigma^\top",
    r"\mathbb{E}[X_i] = 0",
    r"\mathbb{E}[X_i X_i^\top] = \Sigma",
    r"\forall u \in \mathbb{R}^d : (\langle u, X_i \rangle: sub-Gaussian(u^\top \Sigma u))",
]
SAMPLE = [*POINTS, r"\theta, \eta \in \mathbb{R}^d", r"S := \theta^\top \Sigma \theta + \eta^\top \Sigma \eta"]
ERROR = r"\frac{1}{n} \sum_{i=1}^n \langle \theta, X_i \rangle \langle \eta, X_i \rangle - \theta^\top \Sigma \eta"
GENERATING = rf"\mathbb{{E}}\left[\exp\left(\lambda \cdot \left({ERROR}\right)\right)\right]"

bernstein_for_products = theorem(
    rf"\log {GENERATING} \le \lambda^2 S^2 / n",
    [*SAMPLE, r"\lambda \ge 0", r"4 \lambda S \le n"],
    id="pacbayes.cov_bernstein",
    kind="lemma",
    known_as="Bernstein's bound for a sample covariance",
    says=r"The points are centred, and their projections are sub-Gaussian with their own variance. The bracket is"
    r" $\theta^\top (\hat\Sigma - \Sigma) \eta$, for the sample covariance $\hat\Sigma$.",
    steps=[
        step(
            rf"{GENERATING} \le \exp(\lambda^2 S^2 / n)",
            "Write each product as a difference of two squares, part these by Cauchy–Schwarz, and multiply over the"
            " points",
            using=from_library("covariance_generating", X="X_i", S=r"\Sigma", a=r"\theta", b=r"\eta"),
        ),
    ],
    false_variants=[
        part(
            r"\psi(\lambda c) \le \lambda^2 S",
            [*CORRELATED, "c > 0", "S := 2 c", r"\lambda := \frac{1}{4 S}"],
            says=r"$S$ must be squared. For one Gaussian point whose two projections have the variance $c$ and the"
            r" correlation $\kappa$, the left side is $\psi(\lambda c)$.",
        ),
        part(
            r"\psi(t) \le (2 t)^2",
            [*CORRELATED, r"0 \le t < 1/2"],
            says=r"The upper limit on $\lambda$ is needed. Here $t = \lambda c$ and $S = 2c$.",
        ),
    ],
    timeout=30,
)


def _rate(n: int, d: int) -> float:
    """(r + L)/n, for Σ = I."""
    return (d + L) / n


TOO_FAR = Prediction("covariance", "error", DELTA, decay=0)
SHARE = r"\frac{r + L}{n}"

covariance_error_le = theorem(
    rf"\mathbb{{P}}(\|\hat\Sigma - \Sigma\|_{{\mathrm{{op}}}} > 112 \|\Sigma\|_{{\mathrm{{op}}}}"
    rf" (\sqrt{{{SHARE}}} + {SHARE})) \le \delta",
    [
        *POINTS,
        r"\mathrm{Tr}(\Sigma) > 0",
        r"\|\Sigma\|_{\mathrm{op}} > 0",
        *CONFIDENCE,
        r"r := \mathrm{Tr}(\Sigma) / \|\Sigma\|_{\mathrm{op}}",
        r"\hat\Sigma := \frac{1}{n} \sum_{i=1}^n X_i X_i^\top",
    ],
    id="pacbayes.covariance",
    known_as="Koltchinskii–Lounici",
    says=r"The error of a sample covariance depends on the effective rank $r$, and not on the dimension. With"
    r" $M = \hat\Sigma - \Sigma$, give $\theta$ a score in proportion to"
    r" $|\theta^\top M \theta| / (\theta^\top \Sigma \theta + \|\Sigma\|)$, whose exponential moment the last lemma"
    r" bounds. The posteriors of variance $1/r$ at $u$, $-u$ and $0$ together bound $|u^\top M u|$. Dividing the score"
    " takes the place of truncating the posterior, and gives the constant 75.",
    also=[
        part(
            r"F(\frac{\min(\sqrt{K n}, n/4)}{k a}) \le k a (2 \sqrt{K/n} + 4 K/n)",
            ["n, K, a, k > 0", r"F(\lambda) := \frac{\lambda k^2 a^2}{n} + \frac{K}{\lambda}"],
            says=r"Truncated posteriors bound the error by $F(\lambda)$ for $\lambda \le n / (4 k a)$, with"
            r" $a = \|\Sigma\|$, $k = 2 (1 + \sqrt{2})^2$ and $K = r + 2 \log 2 + L$. This is the best such $\lambda$.",
        ),
        part(
            r"4 k (1 + 2 \log 2) \le 112",
            [r"k := 2 (1 + \sqrt{2})^2"],
            says=r"Since $r \ge 1$, $K \le (1 + 2 \log 2)(r + L)$, which gives the constant of that route.",
        ),
    ],
    source="Koltchinskii and Lounici; the route by PAC-Bayes is Zhivotovskiy's",
    rests_on=[normal_prior, bernstein_for_products],
    timeout=30,
    false_variants=[
        simulated(
            TOO_FAR.but(above=lambda n, d: 112 * sqrt(_rate(n, d)), n=1, d=10**5),
            "The linear term is needed when the dimension is far above $n$.",
        ),
        simulated(
            TOO_FAR.but(above=lambda n, d: 112 * _rate(n, d), n=10**6, d=1),
            "The square root is needed when $n$ is large.",
        ),
    ],
)
