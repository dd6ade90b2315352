r"""The posterior overlap

Now the spike $v$ of $Y = \lambda v v^\top + W$ is drawn from the uniform law $\nu$ on the unit sphere. The free energy
is $F = \frac{1}{n \beta} \log \int e^{n \beta \sigma^\top Y \sigma / 2} d\nu$, and angle brackets around one function
denote its mean under the matching Gibbs law. The estimate $\hat V = \mathbb{E}[v v^\top \mid Y]$ has the overlap
$q = v^\top \hat V v$. We show that $q$ concentrates, by writing it as the derivative of a convex function that does.
The identities, and concentration at a fixed spike, hold for any law $\nu$ on the sphere.
"""

from math import exp
from typing import Any

from proofs_checks.spiked import OBSERVED, ROTATION, STANDARD, goe, top_eigenvalue_limit
from verify import Prediction, from_library, part, simulated, simulation, step, theorem

WEIGHTS = [
    *OBSERVED,
    r"s \in \mathbb{R}^n",
    r"L(s) := \exp\left(-\frac{n}{4} \|Y - \lambda s s^\top\|_F^2\right)",
    r"w(s) := \exp\left(\frac{n \lambda}{2} s^\top Y s\right)",
]
TWO_POINTS = [r"s' \in \mathbb{R}^n", *WEIGHTS]
SPIKE = [r"V: random vector in \mathbb{R}^n", r"f: \mathbb{R}^n \to \mathbb{R}", r"\lambda \in \mathbb{R}", *WEIGHTS]
FINITE_MEANS = [rf"\mathbb{{E}}[{body}] \text{{ is finite}}" for body in ("L(V)", "w(V)", "f(V) L(V)", "f(V) w(V)")]
UNIT_SPIKE = [*SPIKE, r"\|V\|_2 = 1", *FINITE_MEANS]
POSTERIOR_MEAN = r"\frac{\mathbb{E}[f(V) L(V)]}{\mathbb{E}[L(V)]}"
COMMON_FACTOR = r"\exp\left(-\frac{n}{4} (\lambda^2 + \|Y\|_F^2)\right)"

posterior_eq_gibbs = theorem(
    POSTERIOR_MEAN + r" = \frac{\mathbb{E}[f(V) w(V)]}{\mathbb{E}[w(V)]}",
    UNIT_SPIKE,
    id="overlap.posterior",
    known_as="The posterior is a Gibbs law",
    says=r"Let $V$ have the prior law, which may be any law on the sphere, and let $Y$ be the matrix that was observed."
    r" Bayes' rule weights the prior by the likelihood $L$. For every $f$ this gives the mean under the Gibbs law,"
    r" whose weight is $w$ at $\beta = \lambda$.",
    steps=[
        (rf"L(V) = w(V) {COMMON_FACTOR}", r"Expand the square; $\|V V^\top\|_F = 1$"),
        (rf"\mathbb{{E}}[L(V)] = {COMMON_FACTOR} \mathbb{{E}}[w(V)]", "Take means"),
        (rf"\mathbb{{E}}[f(V) L(V)] = {COMMON_FACTOR} \mathbb{{E}}[f(V) w(V)]", "Likewise; the common factor cancels"),
    ],
    also=[
        part(
            r"\mathbb{E}[w(V) u^\top V] = 0",
            [
                SPIKE[0],
                r"u \in \mathbb{R}^n",
                *WEIGHTS[:2],
                WEIGHTS[-1],
                r"V \overset{d}{=} -V",
                r"\mathbb{E}[w(V) u^\top V] \text{ is finite}",
            ],
            says=r"Under an even prior opposite points cancel. So $\mathbb{E}[v \mid Y] = 0$, and the informative"
            r" estimate is $\hat V$.",
        ),
    ],
    rests_on=[goe],
    false_variants=[
        part(
            POSTERIOR_MEAN + r" = \frac{\mathbb{E}[f(V) w(V)^2]}{\mathbb{E}[w(V)^2]}",
            says="The exponent has a factor $1/2$.",
        ),
        part(
            POSTERIOR_MEAN + r" = \frac{\mathbb{E}[f(V) w(V)]}{\mathbb{E}[w(V)]}",
            SPIKE,
            says="The norm of the spike must be fixed.",
        ),
    ],
    timeout=30,
)

WEIGHT = r"e^{n \beta \sigma^\top (\lambda v v^\top + W) \sigma / 2}"
GIBBS = [
    r"\sigma: random vector in \mathbb{R}^n",
    r"\|\sigma\|_2 = 1",
    r"v \in \mathbb{R}^n",
    r"W \in \mathbb{R}^{n \times n}",
    r"\beta > 0",
    rf"Z := \mathbb{{E}}[{WEIGHT}]",
    r"F := \frac{1}{n \beta} \log Z",
    rf"q := \mathbb{{E}}[(v^\top \sigma)^2 {WEIGHT}] / Z",
]
DERIVATIVES = from_library("derivatives_of_spiked_free_energy", V=r"\sigma", t=r"\lambda")

free_energy_slope = theorem(
    r"\partial_\lambda F = q / 2",
    GIBBS,
    id="overlap.derivative",
    known_as="The overlap is a derivative",
    says=r"Let $\sigma$ have the prior law, hold $\beta$ fixed and differentiate. This is an exponential family in"
    r" $\lambda$ with a bounded exponent, so we may do that under the mean. The Gibbs average $q$ is the posterior"
    r" overlap if we set $\beta = \lambda$ afterwards.",
    using=DERIVATIVES,
    also=[
        part(
            r"\mathbb{E}[\langle v v^\top, V V^\top \rangle] = v^\top \mathbb{E}[V V^\top] v",
            [SPIKE[0], r"v \in \mathbb{R}^n", r"\|V\|_2 = 1"],
            says=r"At $\beta = \lambda$ the Gibbs law is the posterior. For a draw $V$ from it, the mean is $q$.",
        ),
    ],
    require="proved",
    false_variants=[
        part(r"\partial_\lambda F = q", says="The factor $1/2$ is missing."),
        part(
            r"\partial_\lambda F + \partial_\beta F = q / 2",
            [*GIBBS, r"\beta = \lambda"],
            says=r"It is not the total derivative along $\beta = \lambda$.",
        ),
    ],
    timeout=30,
)

SECOND_MOMENT = [*GIBBS, rf"m := \mathbb{{E}}[((v^\top \sigma)^2)^2 {WEIGHT}] / Z"]

free_energy_convex = theorem(
    r"\partial_\lambda^2 F = \frac{n \beta}{4} (m - q^2)",
    SECOND_MOMENT,
    id="overlap.convex",
    known_as="Convexity of the free energy",
    says=r"The second derivative is a multiple of the Gibbs variance of $(v^\top \sigma)^2$.",
    using=DERIVATIVES,
    also=[part(r"\partial_\lambda^2 F \ge 0", says=r"So $F$ is convex in $\lambda$.", using=DERIVATIVES)],
    require="proved",
    false_variants=[
        part(r"\partial_\lambda^2 F \le 0", says="It is not concave."),
        part(
            r"\partial_\lambda^2 F = \frac{n \beta}{2} (m - q^2)",
            [*SECOND_MOMENT, "n = 2", r"\beta = 1", r"\lambda = 1"],
            says="Each derivative brings a factor $1/2$.",
        ),
    ],
    timeout=30,
)

TWO_FUNCTIONS = [r"f, g: \mathbb{R} \to \mathbb{R}", "f: convex", "f: differentiable", "h > 0"]
CLOSE_VALUES = [rf"|g({point}) - f({point})| \le \varepsilon" for point in ("x - h", "x", "x + h")]
SUBGRADIENT = r"\forall y : g(y) \ge g(x) + s \cdot (y - x)"

slopes_converge_of_convex = theorem(
    r"|s - f'(x)| \le \frac{2 \varepsilon}{h} + f'(x + h) - f'(x - h)",
    [*TWO_FUNCTIONS, *CLOSE_VALUES, SUBGRADIENT],
    id="overlap.convex_lemma",
    kind="lemma",
    known_as="Slopes of convex functions",
    says=r"Let $g$ be within $\varepsilon$ of a differentiable convex $f$ at three points. Then every subgradient $s$"
    r" of $g$ at the middle one is close to the slope of $f$.",
    steps=[
        (r"s \le \frac{g(x + h) - g(x)}{h}", "A subgradient is at most the difference quotient on its right"),
        (r"\le \frac{f(x + h) - f(x)}{h} + \frac{2 \varepsilon}{h}", "The values are close"),
        (r"\le f'(x + h) + \frac{2 \varepsilon}{h}", "A difference quotient is at most the derivative on its right"),
        (r"s \ge f'(x - h) - \frac{2 \varepsilon}{h}", "The same three steps on the left"),
        (r"f'(x - h) \le f'(x) \le f'(x + h)", "The derivative of a convex function increases"),
    ],
    note=r"If convex functions $g_n$ tend to $f$ pointwise, let $n \to \infty$ and then $h \to 0$: their slopes"
    " converge too.",
    false_variants=[
        part(
            r"\lim_{n \to \infty} \left.\partial_\lambda \frac{\sin(n \lambda)}{n}\right|_{\lambda = 0} = 0",
            [],
            says="Without convexity, functions can tend to 0 while their slopes do not.",
        ),
        part(
            r"\lim_{n \to \infty} \left.\partial_\lambda \sqrt{\lambda^2 + 1 / n}\right|_{\lambda = 0} = 1",
            [],
            says=r"At a kink of the limit, here $|\lambda|$, the slopes need not tend to its right derivative.",
        ),
    ],
)

ENERGY = r"\frac{n \beta}{2} V(u)^\top (\lambda v v^\top + (G + G^\top) / \sqrt{2 n}) V(u)"
PARTITION = rf"\mathbb{{E}}_{{u \in \Omega}}[e^{{{ENERGY}}}]"
MODEL = [
    r"V: random vector in \mathbb{R}^n",
    r"\forall u \in \Omega : \|V(u)\|_2 = 1",
    r"v \in \mathbb{R}^n",
    r"\|v\|_2 = 1",
    *STANDARD,
    rf"Z(\beta, \lambda) := {PARTITION}",
    r"F(\beta, \lambda) := \frac{1}{n \beta} \log Z(\beta, \lambda)",
]


def is_integrable(where: str = "", spike: str = "v") -> list[Any]:
    """The lines that show the free energy to be defined, with a finite mean."""
    entry = from_library("integrable_spiked", Z="G", v=spike, beta=r"\beta", lam=r"\lambda")
    total, energy = (r"Z(\beta, \lambda)", r"F(\beta, \lambda)") if spike == "v" else (TURNED_PARTITION, TURNED)
    return [
        step(rf"{where}\forall \omega : {total} \text{{ is finite}}", "The energy is bounded", using=entry),
        step(rf"{where}\forall \omega : 0 < {total}", "The weights are positive", using=entry),
        step(rf"{where}\mathbb{{E}}[{energy}] \text{{ is finite}}", "It is Lipschitz in $G$", using=entry),
    ]


TURNED_PARTITION = PARTITION.replace("v v^", "w w^")
TURNED = r"\frac{1}{n \beta} \log " + TURNED_PARTITION
DEVIATION = r"|F(\beta, \lambda) - \mathbb{E}[F(\beta, \lambda)]|"

FREE_ENERGY_TAIL = Prediction(
    "overlap", "free_energy", lambda n, t: 2 * exp(-n * t**2), deviation=0.2, n=40, lam=2, samples=1000
)
FREE_ENERGY_VARIANCE = FREE_ENERGY_TAIL.but(
    deviation=None, statistic="variance", relation="<=", theory=lambda n: 1 / (2 * n)
)
IN_THE_BOX = (
    r"\forall \lambda : a \le \lambda \land \lambda \le b \implies "
    r"\forall \beta : c \le \beta \land \beta \le d \implies "
)
OVER_THE_BOX = r"\sup_{\lambda : a \le \lambda \land \lambda \le b} \sup_{\beta : c \le \beta \land \beta \le d}"
CELLS = r"\lceil (b - a) / \epsilon \rceil \lceil 2 ((3 + b) / c) (d - c) / \epsilon \rceil"

free_energy_concentrates = theorem(
    rf"\mathbb{{P}}\left({OVER_THE_BOX} {DEVIATION} \ge \epsilon\right)"
    rf" \le 2 {CELLS} e^{{-n \epsilon^2 / 4}} + e^{{-n / 4}}",
    [*MODEL, r"a, b, c, d \in \mathbb{R}", r"0 \le a < b", "0 < c < d", r"\epsilon > 0"],
    id="overlap.free_energy_concentration",
    known_as="Concentration of the free energy",
    says=r"The prior is the law of $V$, which may be any law on the sphere, and $u$ is a draw that is independent of"
    r" the noise $G$. The spike is held fixed, and may be any unit vector."
    r" The slope of $F$ in $\lambda$ lies between 0 and $1/2$. Except with probability $e^{-n/4}$, that in $\beta$"
    r" lies between 0 and $B = (3 + b) / c$, and so does its mean. Cover the box by cells on which $F - \mathbb{E} F$"
    r" then moves by at most $\epsilon / 2$, and apply the bound at one point to their centres.",
    steps=is_integrable(IN_THE_BOX),
    using=from_library("spiked_concentrates_uniformly", Z="G"),
    also=[
        part(
            rf"\mathbb{{P}}({DEVIATION} \ge t) \le 2 e^{{-n t^2}}",
            [*MODEL, r"\beta, t > 0"],
            says="This is the bound at one point.",
            steps=is_integrable(),
            using=from_library("spiked_deviation", Z="G"),
        ),
        part(
            rf"\mathbb{{E}}[{TURNED}] = \mathbb{{E}}[F(\beta, \lambda)]",
            [
                *MODEL,
                *ROTATION,
                r"U V \overset{d}{=} V",
                "w := U v",
                r"\beta > 0",
            ],
            says=r"Under the uniform prior, a rotation of the spike leaves $\mathbb{E} F$ as it is. So both bounds hold"
            " as well for a spike that is drawn independently of the noise.",
            steps=[
                *is_integrable(),
                (r"\|w\|_2 = 1", "A rotation keeps the length"),
                *is_integrable(spike="w"),
            ],
            using=from_library("spiked_mean_is_invariant", Z="G", w="w"),
        ),
    ],
    rests_on=[goe],
    require="proved",
    false_variants=[
        simulated(FREE_ENERGY_VARIANCE.but(theory=lambda n: 1 / (8 * n)), "The variance is not at most $1/(8n)$."),
        simulated(
            FREE_ENERGY_TAIL.but(theory=lambda n, t: 2 * exp(-(n**2) * t**2), samples=500, deviation=0.1),
            "The exponent is not $n^2 t^2$.",
        ),
    ],
    timeout=30,
)

FREE_ENERGY = Prediction("overlap", "free_energy", n=400, lam=[0, 0.5, 1, 1.5, 2, 3], beta=[0.5, 3])
SADDLE = [
    r"\beta > 0",
    r"\Psi(g) := \frac{1}{2} \left(g + \frac{1}{g}\right)"
    r" - \frac{1}{\beta} \left(\frac{g^2}{4} + \frac{1}{2} \log \frac{\beta}{g} + \frac{1}{2}\right)",
]

free_energy_limit = theorem(
    FREE_ENERGY,
    id="overlap.free_energy_limit",
    known_as="The limiting free energy",
    says=r"$F$ tends to $\Psi(g)$, defined below, at $g = \min(\beta, 1, 1/\lambda)$.",
    also=[
        part(
            r"\Psi'(g) = \frac{(1 - g^2) (g - \beta)}{2 \beta g^2}",
            [*SADDLE, "g > 0"],
            says=r"The sphere integral has a saddle point $z = g + 1/g$ that cannot enter the spectrum, so the limit is"
            r" the least value of $\Psi$ on $g \le \min(1, 1/\lambda)$. There $\Psi$ falls until $g = \beta$.",
            steps=[
                (
                    r"= \frac{1}{2} \left(1 - \frac{1}{g^2}\right) - \frac{1}{2 \beta} \left(g - \frac{1}{g}\right)",
                    "Differentiate",
                ),
                (r"= \frac{(1 - g^2) (g - \beta)}{2 \beta g^2}", "Factorise"),
            ],
        ),
        part(r"\Psi(\beta) = \frac{\beta}{4}", SADDLE, says="This is the value at high temperature."),
        part(
            r"\Psi(1) = 1 - \frac{1}{\beta} \left(\frac{3}{4} + \frac{1}{2} \log \beta\right)",
            SADDLE,
            says="This is the value at low temperature with a weak spike.",
        ),
        part(
            r"\Psi(1 / \beta) = \frac{\beta}{2} - \frac{1}{4 \beta^3} - \frac{\log \beta}{\beta}",
            SADDLE,
            says=r"And this is the value for the posterior, $\beta = \lambda > 1$.",
        ),
    ],
    cited="Kosterlitz, Thouless and Jones, and Baik and Lee",
    rests_on=[top_eigenvalue_limit],
    false_variants=[
        simulated(
            FREE_ENERGY.but(theory=lambda beta: beta / 4, lam=0, beta=6),
            r"The value $\beta / 4$ does not hold at low temperature.",
        ),
        simulated(
            FREE_ENERGY.but(theory=lambda lam: simulation.spiked_eigenvalue(lam) / 2, lam=2, beta=3),
            r"Half the top eigenvalue is reached only as $\beta \to \infty$.",
        ),
    ],
)

POSTERIOR_OVERLAP = Prediction("overlap", "overlap", n=[50, 400], lam=[0.5, 1, 1.5, 2, 2.5, 3])

WEIGHTED = rf"\mathbb{{E}}_{{u \in \Omega}}[(v^\top V(u))^2 e^{{{ENERGY}}}]"
THREE_POINTS = [r"\lambda - h", r"\lambda", r"\lambda + h"]
CHORDS = [r"f(\lambda + h) - f(\lambda) \le h (s + r)", r"h (s - r) \le f(\lambda) - f(\lambda - h)"]
EVENTUALLY = r"\exists N \in \mathbb{N} : \forall n \in \mathbb{N} : n \ge N \implies"
NEAR_THE_LIMIT = r" \land ".join([*(rf"|m(n, {x}) - f({x})| \le t" for x in THREE_POINTS), *CHORDS])

overlap_concentrates = theorem(
    r"\mathbb{P}(|q - 2 s| > 2 r + 8 t / h) \le 6 e^{-n t^2}",
    [
        *MODEL,
        rf"q := {WEIGHTED} / Z(\beta, \lambda)",
        r"f: \mathbb{R} \to \mathbb{R}",
        r"\beta, h, t > 0",
        *(rf"|\mathbb{{E}}[F(\beta, {x})] - f({x})| \le t" for x in THREE_POINTS),
        *CHORDS,
    ],
    id="overlap.concentration",
    known_as="Concentration of the overlap",
    says=r"Freeze $\beta$; at $\beta = \lambda$ the Gibbs average $q$ is the posterior overlap. Let $\mathbb{E} F$ be"
    r" within $t$ of $f$ at three points, and let the two chords of $f$ between them have slopes within $r$ of $s$."
    r" The slope $q / 2$ of the convex function $F$ lies between its own chords, and $F$ concentrates at those points.",
    steps=[
        *is_integrable()[:2],
        (r"\forall \omega : Z(\beta, \lambda) \ne 0", "So we may divide by it"),
        step(
            rf"\forall \omega : {WEIGHTED} \text{{ is finite}}",
            "An overlap is at most 1",
            using=from_library("integrable_overlap", Z="G"),
        ),
    ],
    using=from_library(
        "overlap_concentrates", Z="G", **{k: f"f({x})" for k, x in zip("abc", THREE_POINTS, strict=True)}
    ),
    also=[
        part(
            rf"{EVENTUALLY} \mathbb{{P}}(|Q_n - 2 s| > \epsilon) \le \delta",
            [
                r"Q_1, Q_2, \dots: real random variable",
                r"f: \mathbb{R} \to \mathbb{R}",
                r"m: \mathbb{Z} \times \mathbb{R} \to \mathbb{R}",
                r"\lambda, s \in \mathbb{R}",
                r"\epsilon, \delta > 0",
                rf"\forall x : \forall t > 0 : {EVENTUALLY} |m(n, x) - f(x)| \le t",
                rf"\forall r > 0 : \exists h : 0 < h \land {CHORDS[0]} \land {CHORDS[1]}",
                rf"\forall n \in \mathbb{{N}} : \forall h, t, r : 0 < h \land 0 < t \land {NEAR_THE_LIMIT}"
                r" \implies \mathbb{P}(|Q_n - 2 s| > 2 r + 8 t / h) \le 6 e^{-n t^2}",
            ],
            says=r"Write $Q_n$ for $q$ and $m(n, \cdot)$ for $\mathbb{E} F$ in dimension $n$, so that the last"
            r" hypothesis is the bound above. If $\mathbb{E} F$ tends to $f$, which has the slope $s$ at $\lambda$,"
            r" then $q$ tends to $2 s$ in probability.",
            using=from_library("slopes_converge_in_probability", s="s"),
        ),
    ],
    rests_on=[posterior_eq_gibbs, free_energy_concentrates],
    require="proved",
    false_variants=[
        simulated(POSTERIOR_OVERLAP.but(theory=0.28125, n=400, lam=2), "The factor 2 is missing."),
    ],
    timeout=30,
)

ESTIMATE = [SPIKE[0], r"\|V\|_2 = 1", r"\hat V := \mathbb{E}[V V^\top]"]

posterior_overlap_limit = theorem(
    POSTERIOR_OVERLAP,
    id="overlap.limit",
    known_as="The limiting overlap",
    says=r"$\langle (v^\top \sigma)^2 \rangle$ tends to $(1 - 1/\lambda^2)(1 - 1/(\beta \lambda))$ if"
    r" $\lambda > \max(1, 1/\beta)$, and otherwise to 0. So $q \to (1 - 1/\lambda^2)^2$ for $\lambda > 1$.",
    also=[
        part(
            r"2 \partial_\lambda \Psi(1 / \lambda)"
            r" = \left(1 - \frac{1}{\lambda^2}\right) \left(1 - \frac{1}{\beta \lambda}\right)",
            [*SADDLE, r"\lambda > 0"],
            says="This is twice the slope of the limiting free energy.",
            steps=[
                (
                    r"= \left(1 - \frac{1}{\lambda^2}\right)"
                    r" - \frac{1}{\beta} \left(\frac{1}{\lambda} - \frac{1}{\lambda^3}\right)",
                    "Differentiate",
                ),
                (r"= \left(1 - \frac{1}{\lambda^2}\right) \left(1 - \frac{1}{\beta \lambda}\right)", "Factorise"),
            ],
        ),
        part(
            r"\mathbb{E}[V^\top \hat V V] = \|\hat V\|_F^2",
            ESTIMATE,
            says=r"Given $Y$, the spike is a draw $V$ from the posterior. So for every $n$,"
            r" $\mathbb{E} q = \mathbb{E} \|\hat V\|_F^2$.",
        ),
        part(
            r"\mathbb{E}[\|\hat V - V V^\top\|_F^2] = 1 - \|\hat V\|_F^2",
            ESTIMATE,
            says=r"And on the sphere the mean squared error is $1 - \mathbb{E} q$.",
            steps=[
                (r"= \mathbb{E}[\|\hat V\|_F^2 - 2 V^\top \hat V V + 1]", "Expand the square"),
                (r"= 1 - \|\hat V\|_F^2", "The cross term is the mean above"),
            ],
        ),
    ],
    cited="the literature on the spherical spin glass",
    rests_on=[overlap_concentrates, free_energy_limit],
    timeout=30,
    false_variants=[
        simulated(
            POSTERIOR_OVERLAP.but(theory=lambda lam: 1 - 1 / lam**2, n=400, lam=2),
            r"$1 - 1/\lambda^2$ is the overlap of the top eigenvector, not of the posterior mean.",
        ),
        simulated(
            POSTERIOR_OVERLAP.but(theory=lambda lam: (1 - 1 / lam**2) ** 2, n=400, lam=0.5),
            "The formula does not hold below the transition.",
        ),
    ],
)
