r"""Norms of Gaussian vectors and of sample covariances

A norm is a supremum over directions, and a Gaussian posterior centred at a direction turns that supremum into a mean.
The PAC-Bayes inequality then gives bounds that depend on $\mathrm{tr} \Sigma$ and not on the dimension. Throughout,
$L = \log(1/\delta)$. The algebra here is proved; the tail bounds, whose posteriors are continuous, are simulated.
"""

from collections.abc import Iterator
from itertools import product
from math import exp, log, log1p, sqrt

import numpy as np

from proofs_checks.pac_bayes import pac_bayes_bound
from proofs_checks.relative_entropy import kl_of_gaussians
from verify import Prediction, computed, part, simulated, step, theorem

DELTA = 0.05
L = log(1 / DELTA)

SIZES = ["a, T, L > 0", r"B(\lambda, v) := \frac{\lambda}{2} (a + v T) + \frac{1}{\lambda} (\frac{1}{2 v} + L)"]
LEAST = r"\sqrt{T} + \sqrt{2 a L}"


def _untuned_bound(d: int) -> float:
    """B at λ = 1 and s² = 1/d, for Σ = I."""
    return 1 + d / 2 + L


norm_bound_ge = theorem(
    rf"B(\lambda, v) \ge {LEAST}",
    [*SIZES, r"\lambda, v > 0"],
    id="pacbayes.norm_steps",
    known_as="Tuning the bound on a norm",
    says=r"Let $X$ be $\mathcal{N}(0, \Sigma)$, with $a = \|\Sigma\|$ and $T = \mathrm{tr} \Sigma$. The score"
    r" $\lambda \langle \theta, X \rangle$, the prior $\mathcal{N}(0, v I)$ and the posteriors $\mathcal{N}(u, v I)$"
    r" for unit $u$ give $\|X\| \le B(\lambda, v)$ with probability at least $1 - \delta$.",
    steps=[
        (
            rf"= {LEAST} + \frac{{(\lambda v \sqrt{{T}} - 1)^2}}{{2 \lambda v}}"
            r" + \frac{(\lambda \sqrt{a} - \sqrt{2 L})^2}{2 \lambda}",
            "Complete two squares",
        ),
        (rf"\ge {LEAST}", "Neither is negative"),
    ],
    also=[
        part(
            rf"B(\lambda, \frac{{1}}{{\lambda \sqrt{{T}}}}) = {LEAST}",
            [*SIZES, r"\lambda := \sqrt{2 L / a}"],
            says="Both squares can be made to vanish.",
        ),
        part(
            r"\mathbb{E}_{\theta \sim \mathcal{N}(u, v)}[a \theta^2] = a u^2 + v a",
            ["v > 0"],
            says=r"Summed over the eigenvectors of $\Sigma$, this gives the posterior mean"
            r" $u^\top \Sigma u + v \mathrm{tr} \Sigma$ of $\theta^\top \Sigma \theta$.",
        ),
        simulated(
            Prediction("gaussian_norm", "norm", DELTA, above=_untuned_bound, d=[1, 3], decay=0),
            r"The bound itself holds, here for $\Sigma = I$, $\lambda = 1$, $v = 1/d$ and $\delta = 0.05$.",
        ),
    ],
    rests_on=[pac_bayes_bound, kl_of_gaussians],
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
)

gaussian_norm_tail = theorem(
    Prediction("gaussian_norm", "violation", d=[1, 10, 100], decay=[0, 1, 2]),
    id="pacbayes.gaussian_norm",
    known_as="The norm of a Gaussian vector",
    says=r"With probability at least $1 - \delta$, $\|X\| \le \sqrt{\mathrm{tr} \Sigma} + \sqrt{2 \|\Sigma\| L}$. We"
    r" simulate it at $\delta = 0.05$, for eigenvalues that decay like a power.",
    also=[
        part(
            r"2 \Phi(-1 - \sqrt{2 L}) \le e^{-L}",
            ["L > 0"],
            says="The tail is known exactly for one standard normal.",
            only_for="one dimension",
        )
    ],
    rests_on=[norm_bound_ge],
    false_variants=[
        part(r"2 \Phi(-1 - \sqrt{L}) \le e^{-L}", ["L > 0"], says="The factor 2 is needed far out in the tail."),
        simulated(
            Prediction("gaussian_norm", "norm", DELTA, above=1 + sqrt(2 * L), d=100, decay=0),
            r"The trace cannot be replaced by $\|\Sigma\|$.",
        ),
    ],
)


def inside_ellipsoid(rng: np.random.Generator, size: int, d: int, power: int, variance_power: int) -> np.ndarray:
    """Whether Zᵀ Σ^power Z ≤ 2‖Σ‖, for eigenvalues 0.1/j and Z ∼ N(0, r^variance_power · I)."""
    spectrum = 0.1 / np.arange(1, d + 1)
    rank = spectrum.sum() / spectrum[0]
    return rank**variance_power * rng.standard_normal((size, d)) ** 2 @ spectrum**power <= 2 * spectrum[0]


TRUNCATION = Prediction(inside_ellipsoid, theory=0.5, relation=">=", d=[2, 10, 50], power=1, variance_power=-1)

truncation_keeps_half = theorem(
    r"\mathbb{P}_{x \sim P}(W(x) \le R^2) \ge 1 - \frac{\mathbb{E}_P[W]}{R^2}",
    ["P: distribution", "W: function", r"W \ge 0", "R > 0"],
    id="pacbayes.cov_truncation",
    kind="lemma",
    known_as="Truncating the posterior",
    says=r"Let $Z$ be $\mathcal{N}(0, s^2 I)$. We apply Markov's inequality to $W = Z^\top \Sigma Z$, whose mean is"
    r" $s^2 \mathrm{tr} \Sigma$.",
    steps=[
        (r"= 1 - \mathbb{P}_{x \sim P}(W(x) > R^2)", "Pass to the complement"),
        (r"\ge 1 - \frac{\mathbb{E}_P[W]}{R^2}", "The indicator is at most $W / R^2$"),
    ],
    also=[
        simulated(
            TRUNCATION,
            r"With $R^2 = 2 \|\Sigma\|$ and $s^2 = 1/r$, for the effective rank $r = \mathrm{tr} \Sigma / \|\Sigma\|$,"
            " the event has probability at least one half.",
        ),
        part(
            r"(u + z)^\top \Sigma (u + z) \le (\sqrt{u^\top \Sigma u} + \sqrt{z^\top \Sigma z})^2",
            [r"u, z \in \mathbb{R}^d", r"\Sigma \in \mathbb{R}^{d \times d}", r"\Sigma \succeq 0"],
            says="On that event, and for a unit $u$, the triangle inequality bounds this by"
            r" $(\sqrt{\|\Sigma\|} + R)^2$.",
        ),
    ],
    false_variants=[
        simulated(TRUNCATION.but(power=-1), r"The event has $\Sigma$, not its inverse."),
        simulated(TRUNCATION.but(variance_power=1), "The variance is $1/r$, not $r$."),
    ],
)


def truncated_log_ratio(rng: np.random.Generator, size: int, s: float) -> np.ndarray:
    """log dρ/dπ at draws of ρ, the law of e₁ + Z given ‖Z‖² ≤ 2 in the plane, for π = N(0, s²I)."""
    z = rng.normal(scale=s, size=(4 * size, 2))
    first = z[(z**2).sum(axis=1) <= 2][:size, 0]
    return (1 + 2 * first) / (2 * s**2) - log1p(-exp(-1 / s**2))


TRUNCATED_KL = Prediction(truncated_log_ratio, theory=lambda s: 1 / (2 * s**2) - log1p(-exp(-1 / s**2)), s=[0.7, 1])
TRUNCATED = ["R, s > 0", r"p := 2 \Phi(R/s) - 1", r"\rho(z) := \frac{\phi(z/s)}{s p}"]
LOG_RATIO = r"\frac{1 + 2 z}{2 s^2} + \log \frac{1}{p}"

kl_of_truncated_gaussian = theorem(
    r"\int_{-R}^R \rho(z) \log \frac{\rho(z)}{\phi((1 + z)/s) / s} dz = \frac{1}{2 s^2} + \log \frac{1}{p}",
    TRUNCATED,
    id="pacbayes.cov_kl",
    kind="lemma",
    known_as="The price of a truncated posterior",
    says=r"Let $\rho_u$ be the law of $u + Z$ given a symmetric event of probability $p$, for a unit $u$. The left"
    " side is its divergence from the law of $Z$.",
    only_for="one dimension",
    steps=[
        (rf"= \int_{{-R}}^R \rho(z) ({LOG_RATIO}) dz", "The log-ratio is linear"),
        (r"= \frac{1}{2 s^2} + \log \frac{1}{p}", "The event is symmetric, so the linear term has mean 0"),
    ],
    also=[
        part(r"\int_{-R}^R (u + z) \rho(z) dz = u", says="Its mean is $u$.", only_for="one dimension"),
        part(
            r"D(P \otimes Q \| R \otimes R) = D(P \| R) + D(Q \| R)",
            ["P, Q, R: distribution"],
            says="Two independent posteriors cost twice as much.",
        ),
        part(
            r"\sum_x \sum_y P(x) Q(y) \langle f(x), M g(y) \rangle"
            r" = \langle \mathbb{E}_P[f], M \mathbb{E}_Q[g] \rangle",
            ["P, Q: distribution", r"f, g: function to \mathbb{R}^d", r"M \in \mathbb{R}^{d \times d}"],
            says=r"Under them a bilinear form has the mean $u^\top M v$.",
        ),
        simulated(TRUNCATED_KL, "The divergence is the same in the plane, with a disc for the event."),
    ],
    false_variants=[
        simulated(TRUNCATED_KL.but(theory=lambda s: 1 / (2 * s**2)), r"The term $\log(1/p)$ cannot be left out."),
        part(
            r"\int_0^\infty 2 \phi(z) (\frac{1 + 2 z}{2} + \log 2) dz = \frac{1}{2} + \log 2",
            [],
            says="The event must be symmetric: here it is $Z > 0$, with $s = 1$.",
        ),
    ],
)


def _bernstein_for_signs(rng: np.random.Generator) -> Iterator[bool]:
    for d in 100 * [1, 2, 3, 5]:
        root, directions = rng.standard_normal((d, d)), rng.standard_normal((2, d))
        first, second = directions @ root @ np.array(list(product([-1, 1], repeat=d))).T
        total = np.mean(first**2 + second**2)
        rate = rng.uniform() / (4 * total)
        yield log(np.mean(np.exp(rate * (first * second - np.mean(first * second))))) <= (rate * total) ** 2 + 1e-12


CORRELATED = [
    r"\kappa \in [-1, 1]",
    r"\psi(t) := -\frac{1}{2} \log((1 - t (1 + \kappa)) (1 + t (1 - \kappa))) - t \kappa",
]

product_log_mgf_le = theorem(
    r"\psi(t) \le 4 t^2",
    [*CORRELATED, r"0 \le t \le 1/8"],
    id="lemma.gaussian_product",
    kind="lemma",
    known_as="A product of two Gaussians",
    says=r"Here $\psi$ is the logarithmic moment generating function of the centred product of two standard normals"
    r" with correlation $\kappa$.",
    steps=[
        (
            r"\le \frac{1}{2} (\frac{1}{(1 - t (1 + \kappa)) (1 + t (1 - \kappa))} - 1) - t \kappa",
            "The logarithm lies below its tangent at 1",
        ),
        (r"\le 4 t^2", "Clear the denominator, which is at least $3/4$"),
    ],
    false_variants=[part(r"\psi(t) \le t^2", says="At full correlation the third cumulant is positive.")],
)

bernstein_for_products = theorem(
    r"\psi(\lambda c) \le \lambda^2 S^2",
    [*CORRELATED, "c > 0", r"S \ge 2 c", r"0 \le \lambda \le \frac{1}{4 S}"],
    id="pacbayes.cov_bernstein",
    kind="lemma",
    known_as="Bernstein's bound for a sample covariance",
    says=r"Let $\hat\Sigma$ be the covariance of $n$ centred points whose projections are sub-Gaussian with their own"
    r" variance, and $S = \theta^\top \Sigma \theta + \eta^\top \Sigma \eta$. For $0 \le \lambda \le n/(4S)$, the"
    r" logarithmic moment generating function of $\theta^\top (\hat\Sigma - \Sigma) \eta$ is at most"
    r" $\lambda^2 S^2 / n$. It is enough to take $n = 1$. For Gaussian projections with correlation $\kappa$, and"
    r" $c^2$ the product of their variances, that function is $\psi(\lambda c)$.",
    only_for="Gaussian points",
    steps=[
        (r"\lambda c \le 1/8", r"The sum $S$ of the variances is at least $2c$"),
        step(r"\psi(\lambda c) \le 4 (\lambda c)^2", "Use the last lemma", using=product_log_mgf_le.at(t=r"\lambda c")),
        (r"\le \lambda^2 S^2", r"Use $S \ge 2 c$ again"),
    ],
    also=[computed(_bernstein_for_signs, "It also holds for linear images of random signs, in up to 5 dimensions.")],
    false_variants=[
        part(
            r"\psi(\lambda c) \le \lambda^2 S",
            [*CORRELATED, "c > 0", "S := 2 c", r"\lambda := \frac{1}{4 S}"],
            says="$S$ must be squared.",
        ),
        part(
            r"\psi(t) \le (2 t)^2",
            [*CORRELATED, r"0 \le t < 1/2"],
            says=r"The upper limit on $\lambda$ is needed. Here $t = \lambda c$ and $S = 2c$.",
        ),
    ],
)


def _rate(n: int, d: int) -> float:
    """(r + L)/n, for Σ = I."""
    return (d + L) / n


TOO_FAR = Prediction("covariance", "error", DELTA, decay=0)
CONSTANTS = [r"k := 2 (1 + \sqrt{2})^2", "n, K, a > 0", r"F(\lambda) := \frac{\lambda k^2 a^2}{n} + \frac{K}{\lambda}"]

covariance_error_le = theorem(
    Prediction("covariance", "violation", n=[5, 500], d=[2, 30], decay=[0, 2], constant=2, samples=300),
    id="pacbayes.covariance",
    known_as="Koltchinskii–Lounici",
    says=r"With probability at least $1 - \delta$,"
    r" $\|\hat\Sigma - \Sigma\| \le C \|\Sigma\| (\sqrt{(r + L)/n} + (r + L)/n)$. The lemmas give $C = 112$. For"
    r" Gaussian points and $\delta = 0.05$, the simulation shows that $C = 2$ will do.",
    also=[
        part(
            r"F(\frac{\min(\sqrt{K n}, n/4)}{k a}) \le k a (2 \sqrt{K/n} + 4 K/n)",
            ["n, K, a, k > 0", CONSTANTS[2]],
            says=r"With $a = \|\Sigma\|$, $k = 2 (1 + \sqrt{2})^2$ and $K = r + 2 \log 2 + L$, the lemmas bound the"
            r" error by $F(\lambda)$ for $\lambda \le n / (4 k a)$. We choose the best such $\lambda$.",
        ),
        part(
            r"4 k (1 + 2 \log 2) \le 112",
            CONSTANTS[:1],
            says=r"Since $r \ge 1$, $K \le (1 + 2 \log 2)(r + L)$, which gives the constant.",
        ),
    ],
    source="Koltchinskii and Lounici; the route is Zhivotovskiy's",
    rests_on=[pac_bayes_bound, truncation_keeps_half, kl_of_truncated_gaussian, bernstein_for_products],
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
