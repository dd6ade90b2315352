r"""Adaptive data analysis

An analyst draws $n$ independent points, looks at them, and then picks the statistic $g_T$ to report. The error
$\Delta_t$ of a sample mean is centred for each fixed $t$, but $\Delta_T$ is biased. Russo and Zou bound the bias by the
information that the choice $T$ holds about the sample.
"""

from math import log, sqrt

from proofs_checks.duality import change_of_measure
from proofs_checks.relative_entropy import mutual_info_eq_kl
from verify import Prediction, part, simulated, step, theorem

mgf_of_independent_sum = theorem(
    r"\mathbb{E}_{(x, y) \sim P \otimes Q}[e^{f(x) + g(y)}] = \mathbb{E}_P[e^f] \mathbb{E}_Q[e^g]",
    ["P: distribution", r"Q: distribution on \mathcal{Y}", "f: function", r"g: function on \mathcal{Y}"],
    id="lemma.independent_sum",
    kind="lemma",
    known_as="Independent sums",
    says="Moment generating functions multiply. Either letter may be a block, so that of a sum of $n$ independent"
    " copies is an $n$th power; we write it as such from here on.",
    steps=[
        (r"= \sum_x \sum_y P(x) e^{f(x)} Q(y) e^{g(y)}", "The law and the exponential both factorise"),
        (r"= \mathbb{E}_P[e^f] \mathbb{E}_Q[e^g]", "So does the sum"),
    ],
    false_variants=[
        part(
            r"\mathbb{E}_P[e^{f + g}] = \mathbb{E}_P[e^f] \mathbb{E}_P[e^g]",
            ["P: distribution", "f, g: function"],
            says="Independence is needed.",
        )
    ],
)

STATISTICS = [
    "P: distribution",
    r"R: distribution on \mathcal{T}",
    r"g: function on \mathcal{X} \times \mathcal{T}",
    r"m(t) := \sum_x P(x) g(x, t)",
]
SCALE = ["n: positive integer", r"\sigma > 0"]
MGF_BOUND = r"\frac{\lambda^2 \sigma^2}{2 n}"
UNIT_RANGE = r"0 \le g \le 1"  # so σ² = 1/4, by Hoeffding's lemma

independent_choice_log_mgf_le = theorem(
    rf"\log \sum_t R(t) M(t)^n \le {MGF_BOUND}",
    [
        *STATISTICS,
        *SCALE,
        r"M(t) := \sum_x P(x) e^{\lambda (g(x, t) - m(t)) / n}",
        r"\forall t : \log M(t) \le (\lambda / n)^2 \sigma^2 / 2",
    ],
    id="adaptive.mgf",
    kind="lemma",
    known_as="An independent choice",
    says=r"Let each $g_t$ be $\sigma^2$-sub-Gaussian, and let $T'$ have the law $R$ and be independent of the sample."
    r" The left side is $\log \mathbb{E}[e^{\lambda \Delta_{T'}}]$.",
    steps=[
        (r"= \log \sum_t R(t) e^{n \log M(t)}", "Write the power as an exponential"),
        (r"\le \log \sum_t R(t) e^{n ((\lambda / n)^2 \sigma^2 / 2)}", "Each statistic is sub-Gaussian"),
        (f"= {MGF_BOUND}", "The weights sum to 1"),
    ],
    rests_on=[mgf_of_independent_sum],
    false_variants=[
        part(
            r"\log \sum_x \sum_t P(x) K(t|x) e^{\lambda (g(x, t) - m(t))} \le \lambda^2 / 8",
            [*STATISTICS, UNIT_RANGE, r"K: channel from \mathcal{X} to \mathcal{T}"],
            says=r"It fails for a choice that depends on the sample, even at $n = 1$ and $\sigma^2 = 1/4$.",
        ),
        part(
            r"\log \sum_x \sum_t P(x) R(t) e^{\lambda g(x, t)} \le \lambda \mathbb{E}_R[m] + \lambda^2 / 8",
            [*STATISTICS, r"\forall x, t : |g(x, t) - m(t)| \le 1/2"],
            says="Each statistic must be centred by its own mean.",
        ),
    ],
)

SELECTION = [
    "X, T: random variable",
    r"\Delta: function on \mathcal{X} \times \mathcal{T}",
    r"B := \mathbb{E}[\Delta(X, T)]",
]
SUB_GAUSSIAN = [
    *SCALE,
    r"\lambda := n B / \sigma^2",
    rf"\forall t : \log \mathbb{{E}}[e^{{\lambda \Delta(X, t)}}] \le {MGF_BOUND}",
]
BOUNDED_SELECTION = [
    "X, T: random variable",
    r"g: function on \mathcal{X} \times \mathcal{T}",
    UNIT_RANGE,
    r"B := \mathbb{E}_{P_{X,T}}[g] - \mathbb{E}_{P_X \otimes P_T}[g]",
]

bias_le_sqrt_information = theorem(
    r"|B| \le \sqrt{2 \sigma^2 I(X; T) / n}",
    [*SELECTION, *SUB_GAUSSIAN],
    id="adaptive.bias",
    known_as="Russo–Zou",
    says=r"Let $X$ be the whole sample and $\Delta(X, t)$ the error of the mean of $g_t$. That error is"
    r" $(\sigma^2 / n)$-sub-Gaussian, which we need at one $\lambda$ only. In particular an independent $T$ has no"
    " bias.",
    steps=[
        (r"I(X; T) \ge 0", "Information is not negative"),
        (r"\lambda B = \mathbb{E}_{P_{X,T}}[\lambda \Delta]", "Means are linear"),
        step(
            r"\le D(P_{X,T} \| P_X \otimes P_T) + \log \mathbb{E}_{P_X \otimes P_T}[e^{\lambda \Delta}]",
            "Change to the measure under which the choice is independent",
            using=change_of_measure.at(P="P_{X,T}", Q=r"P_X \otimes P_T", f=r"\lambda \Delta"),
        ),
        step(
            r"= I(X; T) + \log \mathbb{E}_{P_X \otimes P_T}[e^{\lambda \Delta}]",
            "The divergence is the mutual information",
            using=mutual_info_eq_kl,
        ),
        (r"= I(X; T) + \log \sum_t P_T(t) e^{\log \mathbb{E}[e^{\lambda \Delta(X, t)}]}", "Condition on the choice"),
        (rf"\le I(X; T) + \log \sum_t P_T(t) e^{{{MGF_BOUND}}}", "Each error is sub-Gaussian"),
        (f"= I(X; T) + {MGF_BOUND}", r"The weights sum to 1; now put in the value of $\lambda$"),
    ],
    rests_on=[independent_choice_log_mgf_le],
    false_variants=[
        part(
            r"|B| \le \sqrt{I(X; T) / 4}",
            BOUNDED_SELECTION,
            says=r"The factor 2 is needed, already at $n = 1$ and $\sigma^2 = 1/4$.",
        ),
        part(
            r"\frac{1}{4} \le \sqrt{2 \cdot \frac{1}{4} \cdot \frac{\log 2}{2} / 2^2}",
            [],
            says="The rate is not $1/n$. Reporting the commoner face of two fair coins, with ties broken at random,"
            r" has bias $1/4$ and information $(\log 2) / 2$.",
        ),
    ],
)

bias_le_sqrt_log_card = theorem(
    r"|B| \le \sqrt{2 \sigma^2 \log(|\mathcal{T}|) / n}",
    [*SELECTION, *SUB_GAUSSIAN],
    id="adaptive.finite",
    known_as="Choosing among finitely many",
    steps=[
        (r"0 \le I(X; T) \le H(T) \le \log |\mathcal{T}|", "The uniform law has the most entropy"),
        step(
            r"|B| \le \sqrt{2 \sigma^2 I(X; T) / n}",
            "This is the bound of Russo and Zou",
            using=bias_le_sqrt_information,
        ),
        (r"\le \sqrt{2 \sigma^2 \log(|\mathcal{T}|) / n}", "Use the first line"),
    ],
    false_variants=[
        simulated(
            Prediction("adaptive_bias", theory=lambda m: sqrt(log(m)), m=1000),
            r"The factor 2 is needed: the largest of 1000 standard normals averages more than $\sqrt{\log 1000}$.",
        )
    ],
)
