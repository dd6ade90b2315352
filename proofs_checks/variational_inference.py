r"""Variational inference

A model gives a joint law $p(x, y)$ to a latent $x$ and an observed $y$. The evidence $p(y)$ is a sum that is hard to
compute, but Gibbs' principle writes its logarithm as a maximum over laws $q$ of the latent variable. Maximising over
fewer laws gives a lower bound: product laws give the mean-field bound, and Gaussians the variational autoencoder.
"""

from proofs_checks.duality import change_of_measure
from proofs_checks.relative_entropy import kl_nonneg
from verify import from_library, part, step, theorem

MODEL = [
    r"\pi: positive distribution",
    "K: positive channel",
    "q: distribution",
    r"y \in \mathcal{Y}",
    r"Z := \sum_x \pi(x) K(y|x)",
    r"L(q) := \sum_x q(x) \log \frac{\pi(x) K(y|x)}{q(x)}",
    r"r(x) := \pi(x) K(y|x) / Z",
]
ANY_MODEL = [r"\pi, q: probability measure", "f: function", r"\mathbb{E}_q[f] \text{ is finite}"]
FINITE_EVIDENCE = r"\mathbb{E}_\pi[e^f] < \infty"
LIKELIHOOD = r"\mathbb{E}_{x \sim q}[\log K(y|x)]"

log_evidence_eq_sup = theorem(
    r"\log Z = \sup_q L(q)",
    MODEL,
    id="elbo.dual",
    known_as="The evidence lower bound",
    says=r"Let $\pi$ be the prior and $K$ the likelihood, so that $Z$ is the evidence $p(y)$.",
    steps=[
        (rf"L(q) = {LIKELIHOOD} - D(q \| \pi)", "The bound is a fit to the data, less a penalty"),
        step(
            r"\le \log \mathbb{E}_{x \sim \pi}[e^{\log K(y|x)}]",
            "Change the measure, with the log-likelihood for the test function",
            using=change_of_measure.at(P="q", Q=r"\pi", f=r"\log K(y|\cdot)"),
        ),
        (r"= \log Z", "The evidence is a mean under the prior"),
        ("= L(r)", "The posterior $r$ attains the bound"),
    ],
    also=[
        part(
            r"\sup_{q \ll \pi} (\mathbb{E}_q[f] - D(q \| \pi)) = \log \mathbb{E}_\pi[e^f]",
            [r"\pi: probability measure", "f: function"],
            says="It holds on any space, where $f$ is the log-likelihood of the datum.",
        ),
    ],
    false_variants=[
        part(r"\sum_x q(x) \log(\pi(x) K(y|x)) = L(q)", says="The entropy of $q$ cannot be left out."),
        part(rf"{LIKELIHOOD} + D(q \| \pi) \le \log Z", says="The divergence is subtracted."),
    ],
    timeout=30,
)

log_evidence_sub_elbo = theorem(
    r"\log Z - L(q) = D(q \| r)",
    MODEL,
    id="elbo.gap",
    known_as="The gap in the evidence lower bound",
    says="The bound falls short by the divergence from the posterior $r$.",
    steps=[
        (r"= \sum_x q(x) \log \frac{q(x) Z}{\pi(x) K(y|x)}", "The law $q$ has mass 1"),
        (r"= D(q \| r)", "Use Bayes' rule"),
    ],
    also=[
        part(
            "q = r",
            [*MODEL, r"L(q) = \log Z"],
            says="So the posterior is the only maximiser.",
            steps=[(r"D(q \| r) = \log Z - L(q)", "This is the first part"), ("= 0", "Use the hypothesis")],
            using=kl_nonneg.at(P="q", Q="r", part=1),
        ),
        part(
            r"\log Z - L(q) = D(q \| r)",
            [r"\pi: distribution", "K: channel", *MODEL[2:], "Z > 0", r"q \ll r"],
            says="The prior and the likelihood may have zeros, if the evidence is positive.",
        ),
        part(
            r"\log \mathbb{E}_\pi[e^f] - (\mathbb{E}_q[f] - D(q \| \pi)) = D(q \| e^f \pi / \mathbb{E}_\pi[e^f])",
            [*ANY_MODEL, r"q \ll \pi", FINITE_EVIDENCE],
            says="On any space the posterior is the prior tilted by the log-likelihood $f$.",
        ),
    ],
    false_variants=[
        part(r"\log Z - L(q) = D(r \| q)", says="The order of the laws matters."),
        part(r"\log Z - L(q) = D(q \| \pi)", says="The prior cannot replace the posterior."),
    ],
)

log_sum_exp_ge = theorem(
    r"\mathbb{E}_p[U] + H(p) \le \log \sum_x e^{U(x)}",
    ["p: distribution", "U: function", r"Q := \mathrm{Unif}(\mathcal{X})"],
    id="lemma.free_energy",
    kind="lemma",
    known_as="Energy and entropy",
    steps=[
        (r"= \mathbb{E}_p[U] - D(p \| Q) + \log |\mathcal{X}|", "Entropy is a divergence from the uniform law"),
        step(
            r"\le \log \mathbb{E}_Q[e^U] + \log |\mathcal{X}|",
            "Change the measure",
            using=change_of_measure.at(P="p", Q="Q", f="U"),
        ),
        (r"= \log \sum_x e^{U(x)}", "The sizes cancel"),
    ],
    false_variants=[part(r"\mathbb{E}_p[U] + 2 H(p) \le \log \sum_x e^{U(x)}", says="The entropy counts once.")],
)

gibbs_principle_with_entropy = theorem(
    r"\log \sum_x e^{U(x)} = \sup_p (\mathbb{E}_p[U] + H(p))",
    ["p: distribution", "U: function", r"G(x) := e^{U(x)} / \sum_z e^{U(z)}"],
    id="ising.variational",
    known_as="The Ising model's free energy",
    says=r"This holds for every energy on every finite set. For the Ising model the set is the cube of $n$ signs,"
    r" $U(x) = \sum_{i,j} A_{ij} x_i x_j + \sum_i b_i x_i$ over all ordered pairs, and the left side is $\log Z$.",
    steps=[
        step(r"\mathbb{E}_p[U] + H(p) \le \log \sum_x e^{U(x)}", "This holds for every $p$", using=log_sum_exp_ge),
        (r"= \mathbb{E}_G[U] + H(G)", "The Gibbs law $G$ attains it"),
    ],
    false_variants=[
        part(r"\log \sum_x e^{U(x)} = \mathbb{E}_G[U] - H(G)", says="The entropy is added."),
        part(
            r"\log \sum_x e^{U(x)} = \mathbb{E}_G[U] + H(G) - \log |\mathcal{X}|",
            says=r"No term $n \log 2$ is left over.",
        ),
    ],
)

SPIN_ENTROPY = r"S(m) := H_b((1 + m) / 2)"

ISING = [
    r"A: \mathbb{Z} \times \mathbb{Z} \to \mathbb{R}",
    r"b_1, \dots, b_n \in \mathbb{R}",
    r"m_1, \dots, m_n \in \mathbb{R}",
    r"-1 \le m_i \le 1",
]
LOG_Z = (
    r"\log \sum_{y \in \{-1, 1\}^n} \exp\left(\sum_{i=1}^n \sum_{j=1}^n A(i, j) y_i y_j + \sum_{i=1}^n b_i y_i\right)"
)


def mean_field(m: str) -> str:
    """The bound at the means m, without the trace."""
    return rf"\sum_{{i \ne j}} A(i, j) {m}_i {m}_j + \sum_{{i=1}}^n b_i {m}_i + \sum_{{i=1}}^n H_b((1 + {m}_i) / 2)"


mean_field_le = theorem(
    rf"{mean_field('m')} + \sum_{{i=1}}^n A(i, i) \le {LOG_Z}",
    ISING,
    id="ising.mean_field",
    known_as="The mean-field bound",
    says="Restrict the law to independent spins with means $m_i$. Two different spins then have the mean product"
    " $m_i m_j$. A spin has square 1, so the diagonal gives its trace.",
    using=from_library("mean_field_bound", n="n"),
    also=[
        part(
            rf"u_k = \tanh(b_k + \sum_{{j \ne k}} (A(k, j) + A(j, k)) m_j)"
            rf" \implies {mean_field('m')} \le {mean_field('u')}",
            [
                *ISING,
                r"u_1, \dots, u_n \in \mathbb{R}",
                r"-1 \le u_i \le 1",
                r"k \in \{1, \dots, n\}",
                r"\forall i \in \{1, \dots, n\} : i \ne k \implies u_i = m_i",
            ],
            says="The best mean of one spin, given the rest, is the hyperbolic tangent of the field that it feels.",
            using=from_library("mean_field_update", p="k"),
        ),
    ],
    rests_on=[gibbs_principle_with_entropy],
    false_variants=[
        part(
            r"A m^2 + S(m) \le \log(2 e^A)",
            [r"m \in [-1, 1]", SPIN_ENTROPY],
            says=r"Already for one spin, the diagonal does not give $A m^2$.",
        ),
        part(
            r"2 S(0) = \log(2 e + 2 e^{-1})",
            [SPIN_ENTROPY],
            says="The bound is not tight. For two spins with the energy $y_1 y_2$, its best means are 0.",
        ),
    ],
    require="proved",
)

EM_STEP = [
    r"P, P': positive distribution on \mathcal{X} \times \mathcal{Y}",
    r"y \in \mathcal{Y}",
    r"q(x) := P(x, y) / P(y)",
]
IMPROVED = r"\mathbb{E}_{x \sim q}[\log P'(x, y)] \ge \mathbb{E}_{x \sim q}[\log P(x, y)]"

ANY_EM_STEP = [
    r"\mu: probability measure",
    "f, g: function",
    r"f \ge 0",
    r"g \ge 0",
    r"f > 0 \implies g > 0",
    r"0 < \mathbb{E}_\mu[f] < \infty",
    r"q := f \mu / \mathbb{E}_\mu[f]",
    r"\mathbb{E}_q[\log f] \text{ is finite}",
    r"\mathbb{E}_q[\log f] \le \mathbb{E}_q[\log g]",
]

em_monotone = theorem(
    r"\mathbb{E}_\mu[f] \le \mathbb{E}_\mu[g]",
    ANY_EM_STEP,
    id="em.monotone",
    known_as="EM never lowers the likelihood",
    says=r"Let $f$ and $g$ be the old and the new model's $p(x, y)$ at the datum $y$, as densities in $x$ against any"
    r" law $\mu$, so that their means are the likelihoods. The E step takes the old posterior $q$. The M step finds a"
    r" model whose mean log-likelihood under $q$ is largest, so at least that of the old one. Where $q$ has mass, $g$"
    " then cannot vanish.",
    using=from_library("evidence_rises", Q=r"\mu", z=r"\mathbb{E}_\mu[f]"),
    also=[
        part(
            r"\log P'(y) \ge \log P(y)",
            [*EM_STEP, IMPROVED],
            says="On an alphabet, with the old model $P$ and the new one $P'$, the reason is this.",
            steps=[
                (r"= \log \sum_x e^{\log P'(x, y)}", "The evidence is a partition function"),
                step(
                    r"\ge \mathbb{E}_{x \sim q}[\log P'(x, y)] + H(q)",
                    "This is the evidence lower bound for the new model",
                    using=log_sum_exp_ge.at(p="q", U=r"\log P'(\cdot, y)"),
                ),
                (r"\ge \mathbb{E}_{x \sim q}[\log P(x, y)] + H(q)", "The M step does not lower the mean"),
                (r"= \log P(y)", "The bound is tight at the posterior"),
            ],
        ),
        part(
            r"\frac{\prod_{i=1}^n P(x_i, y_i)}{\prod_{i=1}^n P(y_i)} = \prod_{i=1}^n P(x_i|y_i)",
            [EM_STEP[0], r"x_1, \dots, x_n \in \mathcal{X}", r"y_1, \dots, y_n \in \mathcal{Y}"],
            says="The datum may be a block of $n$. For independent pairs the posterior factorises.",
        ),
    ],
    rests_on=[log_evidence_sub_elbo],
    false_variants=[
        part(r"\log P'(y) \le \log P(y)", [*EM_STEP, IMPROVED], says="The likelihood can rise."),
        part(
            r"\ell(T(0)) \ge \ell(2)",
            [r"\ell(t) := \log(\phi(2 - t) + \phi(2 + t))", r"T(t) := 2 \tanh(2 t)"],
            says=r"It need not reach the maximum. For an even mixture of $\mathcal{N}(\pm t, 1)$ and the datum 2, the"
            " update $T$ stays at 0.",
        ),
    ],
)

FAMILY = [
    r"T: random vector in \mathbb{R}^d",
    r"\theta, \eta \in \mathbb{R}^d",
    r"Z(\theta) := \mathbb{E}[e^{\langle \theta, T \rangle}]",
    r"A(\theta) := \log Z(\theta)",
    r"Z(\theta) < \infty",
]
POSTERIOR_DRAWS = [
    r"S_1, \dots, S_n: random vector in \mathbb{R}^d",
    r"\mathbb{E}[S_i] \text{ is finite}",
    r"\mu_i := \mathbb{E}[S_i]",
]

em_for_exponential_family = theorem(
    r"\mathbb{E}[\sum_{i=1}^n (\langle \theta, S_i \rangle - A(\theta))]"
    r" = \langle \theta, \sum_{i=1}^n \mu_i \rangle - n A(\theta)",
    [*FAMILY, *POSTERIOR_DRAWS],
    id="em.expfam",
    known_as="EM in an exponential family",
    says=r"Let the model have the density $e^{\langle \theta, T \rangle - A(\theta)}$ against any law of the pair. Let"
    r" $S_i$ be $T$ at the datum $y_i$ and a latent value drawn from its posterior. The left side is the objective of"
    r" the M step, so the E step need only compute the conditional means $\mu_i$. Below, $\mu$ is their average.",
    steps=[
        (r"= \sum_{i=1}^n \mathbb{E}[\langle \theta, S_i \rangle - A(\theta)]", "Means are linear"),
        (r"= \sum_{i=1}^n (\langle \theta, \mu_i \rangle - A(\theta))", "Each posterior has mass 1"),
        (r"= \sum_{i=1}^n \langle \theta, \mu_i \rangle - n A(\theta)", "Split the sum"),
        step(
            r"= \langle \theta, \sum_{i=1}^n \mu_i \rangle - n A(\theta)",
            "The inner product is linear",
            using=from_library("inner_sum", y=r"\theta", x=r"\mu_i"),
        ),
    ],
    also=[
        part(
            r"\langle \eta, \mu \rangle - A(\eta) \le \langle \theta, \mu \rangle - A(\theta)",
            [
                *FAMILY,
                r"\mu \in \mathbb{R}^d",
                r"Z(\eta) < \infty",
                r"\mathbb{E}[e^{\langle \theta, T \rangle} T] \text{ is finite}",
                r"\mathbb{E}[e^{\langle \theta, T \rangle} T] = Z(\theta) \mu",
            ],
            says=r"A parameter $\theta$ whose model has the mean $\mu$ solves the M step.",
            using=from_library("moment_matching", m=r"\mu"),
        ),
        part(
            r"\langle \eta, \mu \rangle - A(\eta) \le \langle \theta, \mu \rangle - A(\theta)",
            [
                *FAMILY[:3],
                r"A: \mathbb{R}^d \to \mathbb{R}",
                r"\forall \xi \in \mathbb{R}^d : Z(\xi) < \infty \implies A(\xi) = \log Z(\xi)",
                r"S: subset of \mathbb{R}^d",
                "A: differentiable on S",
                r"S(\theta)",
                r"Z(\theta) < \infty",
                r"Z(\eta) < \infty",
                r"\mu \in \mathbb{R}^d",
                r"\nabla A(\theta) = \mu",
            ],
            says=r"So does any solution of $\nabla A(\theta) = \mu$, since the objective is concave.",
            steps=[
                step(
                    r"\langle \nabla A(\theta), \eta - \theta \rangle \le A(\eta) - A(\theta)",
                    "By Hölder's inequality $A$ is convex, so it lies above its tangent",
                    using=from_library("log_partition_above_its_tangent", A="A"),
                ),
                (
                    r"\langle \nabla A(\theta), \eta - \theta \rangle"
                    r" = \langle \eta, \mu \rangle - \langle \theta, \mu \rangle",
                    "Put in the gradient",
                ),
            ],
        ),
    ],
    false_variants=[
        part(
            r"\eta \mu - A(\eta) \le \theta \mu - A(\theta)",
            [r"A(t) := \log(1 + e^t)", r"\mu := \frac{1}{2} \cdot \frac{e^\theta}{1 + e^\theta}"],
            says=r"The means are averaged: for two coins, solving $A'(\theta) = 2 \mu$ gives no maximum.",
        ),
        part(
            r"\sum_y R(y) \sum_x q(x|y) T(x, y) = \sum_x \sum_y p(x, y) T(x, y)",
            [
                r"p: positive distribution on \mathcal{X} \times \mathcal{Y}",
                r"T: function on \mathcal{X} \times \mathcal{Y}",
                r"R: distribution on \mathcal{Y}",
                "q(x|y) := p(x, y) / p(y)",
            ],
            says="The mean of $T$ must be conditioned on the data.",
        ),
    ],
)

LINEAR_DECODER = [
    "u, s > 0",
    r"F(m, v) := -\frac{1}{2} \log(2 \pi u^2) - \frac{(y - w m)^2 + w^2 v}{2 u^2}",
    r"G(m, v) := \frac{1}{2} (v + m^2 - 1 - \log v)",
    r"V := w^2 + u^2",
    r"\ell := -\frac{1}{2} \log(2 \pi V) - \frac{y^2}{2 V}",
]
ENCODER = r"\mathcal{N}(m, s^2)"
FIT = rf"\mathbb{{E}}_{{x \sim {ENCODER}}}[\log(\phi((y - w x) / u) / u)]"
PENALTY = rf"D({ENCODER} \| \mathcal{{N}}(0, 1))"

linear_vae_bound = theorem(
    rf"{FIT} - {PENALTY} \le \ell",
    LINEAR_DECODER,
    id="lemma.linear_decoder",
    kind="lemma",
    known_as="A linear decoder of one number",
    says=r"Here $x$ is standard normal, the decoder"
    r" is $\mathcal{N}(w x, u^2)$, the encoder is $\mathcal{N}(m, s^2)$, and $\ell$ is $\log p(y)$.",
    steps=[
        (rf"= F(m, s^2) - {PENALTY}", "Put in the first two moments of the encoder"),
        ("= F(m, s^2) - G(m, s^2)", "This is the divergence of two Gaussians"),
        (
            r"= \ell - \frac{V (m - w y / V)^2}{2 u^2} - \frac{1}{2} (\frac{V s^2}{u^2} - 1 - \log \frac{V s^2}{u^2})",
            "Complete the square",
        ),
        (r"\le \ell - \frac{V (m - w y / V)^2}{2 u^2}", r"The logarithm lies below its tangent at 1"),
        (r"\le \ell", "A square is not negative"),
    ],
    also=[part(r"F(w y / V, u^2 / V) - G(w y / V, u^2 / V) = \ell", says="The posterior, as an encoder, attains it.")],
    false_variants=[
        part(r"F(m, s^2) + G(m, s^2) \le \ell", says="The divergence is subtracted."),
        part(r"F(m, s^2) - G(m, s^2) = \ell", says="Other encoders fall short."),
    ],
)

CODE = r"\mathcal{N}(m, s^2 I_d)"

vae_bound = theorem(
    rf"\mathbb{{E}}_{{x \sim {CODE}}}[\ell(x)] - D({CODE} \| \mathcal{{N}}(0, I_d))"
    r" \le \log \mathbb{E}_{x \sim \mathcal{N}(0, I_d)}[e^{\ell(x)}]",
    [
        r"\ell: \mathbb{R}^d \to \mathbb{R}",
        r"m \in \mathbb{R}^d",
        "s > 0",
        rf"\mathbb{{E}}_{{x \sim {CODE}}}[\ell(x)] \text{{ is finite}}",
        r"\mathbb{E}_{x \sim \mathcal{N}(0, I_d)}[e^{\ell(x)}] > 0",
    ],
    id="vae.bound",
    kind="example",
    known_as="The variational autoencoder",
    says=r"Let $\ell(x)$ be the decoder's log-density of $y$ at the code $x$, and let $m$ and $s$ be the encoder's"
    r" output at $y$. The right side is $\log p(y)$, whatever the decoder and the encoder are.",
    also=[
        part(
            r"D(\mathcal{N}(m, s^2 I) \| \mathcal{N}(0, I_d)) = \frac{1}{2} (\|m\|_2^2 + d s^2 - d) - d \log s",
            [r"m \in \mathbb{R}^d", "s > 0"],
            says="For a Gaussian encoder the penalty has a closed form, so only the first term is sampled.",
        )
    ],
    rests_on=[log_evidence_eq_sup, linear_vae_bound],
    false_variants=[
        part(
            r"\mathbb{E}_q[f] + D(q \| \pi) \le \log \mathbb{E}_\pi[e^f]",
            ANY_MODEL,
            says="The divergence is subtracted.",
        )
    ],
)


SQUARE = ["s > 0", "f(x) := x^2"]
SMOOTHED = rf"\mathbb{{E}}_{{x \sim {ENCODER}}}[f(x)]"
OVER_NOISE = r"\mathbb{E}_{\epsilon \sim \mathcal{N}(0, 1)}"
SMOOTH = [r"f: \mathbb{R}^d \to \mathbb{R}", "f: differentiable", r"m, u \in \mathbb{R}^d"]
POLYNOMIAL_GROWTH = [r"C \ge 0", "k > 0", r"\forall x \in \mathbb{R}^d : \|\nabla f(x)\|_2 \le C (1 + \|x\|_2^k)"]
MOVED = r"\mathbb{E}_{x \sim \mathcal{N}(m + t u, (s + t b)^2 I_d)}[f(x)]"


def slope(noise: str) -> str:
    return rf"\langle \nabla f(m + t u + (s + t b) {noise}), u + b {noise} \rangle"


reparametrisation = theorem(
    rf"\partial_t {MOVED} = \mathbb{{E}}[{slope('Z')}]",
    [*SMOOTH, *POLYNOMIAL_GROWTH, r"Z: random vector in \mathbb{R}^d", r"Z \sim \mathcal{N}(0, I_d)", "s + t b > 0"],
    id="vae.reparam",
    known_as="The reparametrisation trick",
    says="Move the encoder's parameters $(m, s)$ in any direction $(u, b)$. The derivative of the mean is a mean over"
    " noise $Z$ whose law does not move.",
    steps=[
        step(
            rf"{MOVED} \text{{ is finite}} \land \mathbb{{E}}[{slope('Z')}] \text{{ is finite}}",
            "Normal tails outweigh polynomial growth",
            using=from_library("reparametrised_means", t="t"),
        ),
        step(
            rf"\partial_t {MOVED} = \mathbb{{E}}[{slope('Z')}]",
            "Shift and scale the noise, and differentiate under the mean, by dominated convergence",
            using=from_library("reparametrisation", t="t"),
        ),
    ],
    also=[
        part(
            rf"\partial_t f(m + t u + (s + t b) z) = {slope('z')}",
            [*SMOOTH, r"z \in \mathbb{R}^d"],
            says="What is averaged is the derivative at a fixed value of the noise.",
            using=from_library("derivative_of_a_draw"),
        ),
        part(
            r"\mathbb{E}[\frac{1}{M} \sum_{j=1}^M g(Z_j)] = \mathbb{E}[g(Z_1)]",
            [
                r"g: \mathbb{R}^d \to \mathbb{R}",
                r"Z_1, \dots, Z_M: random vector in \mathbb{R}^d",
                r"Z_1, \dots, Z_M: iid",
                r"\mathbb{E}[g(Z_1)] \text{ is finite}",
            ],
            says="So its average over $M$ draws, like that of any function $g$ of the noise, is unbiased.",
        ),
    ],
    false_variants=[
        part(
            rf"\partial_s {SMOOTHED} = {OVER_NOISE}[\partial_s f(m + s^2 \epsilon)]",
            SQUARE,
            says="The noise is scaled by the standard deviation.",
        ),
        part(
            rf"\partial_s {SMOOTHED} = {OVER_NOISE}[f'(m + s \epsilon)]",
            SQUARE,
            says=r"The chain rule gives a factor $\epsilon$.",
        ),
    ],
)
