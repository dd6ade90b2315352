r"""PAC-Bayes

Data $x$ are drawn from $P$. Each hypothesis $t$ has a score $f(x, t)$, with the logarithmic moment generating function
$\psi(t)$. A prior $\pi$ on the hypotheses is fixed before the data are seen. The PAC-Bayes inequality bounds the mean
score under every posterior $\rho$ at once, however it was chosen, at the price of $D(\rho \| \pi)$.
"""

from proofs_checks.duality import change_of_measure, gibbs_principle
from proofs_checks.transport import hoeffding_lemma
from verify import part, step, theorem

SCORES = [
    "P: distribution",
    r"\pi, \rho: distribution on \mathcal{T}",
    r"f: function on \mathcal{X} \times \mathcal{T}",
    r"\psi(t) := \log \sum_x P(x) e^{f(x, t)}",
]
EXCESS = r"S(x) := \sup_\rho (\mathbb{E}_\rho[f(x, \cdot) - \psi] - D(\rho \| \pi))"
PRIOR_MEAN = r"\mathbb{E}_\pi[e^{f(x, \cdot) - \psi}]"
GIBBS_FOR_THE_SCORE = gibbs_principle.at(Q=r"\pi", f=r"f(x, \cdot) - \psi")
CONFIDENCE = r"0 < \delta < 1"

ANY_PRIOR = [r"\pi: probability measure", r"f: \Omega \times \mathbb{R} \to \mathbb{R}", CONFIDENCE]
ANY_SCORES = [
    *ANY_PRIOR[:2],
    "X: real random variable",
    r"\forall \theta \in \Omega : \mathbb{E}[e^{f(\theta, X)}] < \infty",
    r"t \in \Omega",
    r"\psi(t) := \log \mathbb{E}[e^{f(t, X)}]",
]


def best_gain(score: str) -> str:
    """The most by which a posterior's mean score exceeds its price."""
    return rf"\sup_{{\rho \ll \pi}} (\mathbb{{E}}_{{\theta \sim \rho}}[{score}] - D(\rho \| \pi))"


CENTRED = r"f(\theta, X) - \psi(\theta)"

exp_excess_mean_eq_one = theorem(
    rf"\mathbb{{E}}[\exp({best_gain(CENTRED)})] = 1",
    ANY_SCORES,
    id="pacbayes.moment",
    kind="lemma",
    known_as="The exponential moment",
    says="The supremum $S$ is the most by which any posterior's score exceeds its price.",
    steps=[
        (
            rf"\forall \theta \in \Omega : \mathbb{{E}}[e^{{{CENTRED}}}] = 1",
            r"The definition of $\psi$. Gibbs' principle and Tonelli's theorem do the rest",
        )
    ],
    also=[
        part(
            r"\sum_x P(x) e^{S(x)} = 1",
            [*SCORES, EXCESS],
            says="On finite alphabets the two means are sums.",
            steps=[
                step(
                    rf"= \sum_x P(x) e^{{\log {PRIOR_MEAN}}}",
                    "Use Gibbs' principle for each $x$",
                    using=GIBBS_FOR_THE_SCORE,
                ),
                (r"= \sum_t \pi(t) e^{-\psi(t)} \sum_x P(x) e^{f(x, t)}", "Exchange the two sums"),
                ("= 1", r"Use the definition of $\psi$"),
            ],
        )
    ],
    false_variants=[
        part(
            rf"\sum_x P(x) {PRIOR_MEAN} = 1",
            [*SCORES[:3], r"\psi(t) := \sum_x P(x) f(x, t)"],
            says="Centring by the mean is not enough.",
        ),
        part(r"\sum_x P(x) \mathbb{E}_\pi[e^{f(x, \cdot)}] = 1", SCORES[:3], says=r"Nor can $\psi$ be left out."),
    ],
    timeout=30,
)

indicator_le_exp = theorem(
    r"\mathbf{1}\{s > c\} \le e^{s - c}",
    id="lemma.chernoff",
    kind="lemma",
    known_as="Chernoff's majorant",
    says="Averaging this gives Markov's inequality for an exponential.",
    steps=[
        (r"\le \max(0, 1 + s - c)", "Above the threshold this is at least 1"),
        (r"\le e^{s - c}", "The exponential is positive and lies above its tangent"),
    ],
    false_variants=[part(r"\mathbf{1}\{s > c\} \le e^{s - c} / 2", says="It is tight at the threshold.")],
)

max_le_log_mean_exp = theorem(
    r"\max_t (g(t) - \log \frac{1}{\pi(t)}) \le \log \mathbb{E}_\pi[e^g]",
    [r"\pi: positive distribution on \mathcal{T}", r"g: function on \mathcal{T}"],
    id="lemma.soft_maximum",
    kind="lemma",
    known_as="The soft maximum",
    steps=[
        (r"g(t) - \log \frac{1}{\pi(t)} = \log(\pi(t) e^{g(t)})", "Join the logarithms, for any $t$"),
        (r"\le \log \mathbb{E}_\pi[e^g]", "A sum of positive terms is at least each of them"),
    ],
    false_variants=[part(r"\max_t g(t) \le \log \mathbb{E}_\pi[e^g]", says="An unlikely letter has a price.")],
)

LEVEL = r"L := \log(1/\delta)"
POINT_MASS = r"\max_t (f(x, t) - \psi(t) - \log \frac{1}{\pi(t)})"


def any_posterior_exceeds(score: str, level: str) -> str:
    """That some posterior's mean score exceeds its price by the level with probability at most δ."""
    return rf"\mathbb{{P}}({best_gain(score)} > {level}) \le \delta"


pac_bayes_bound = theorem(
    r"\mathbb{P}_{x \sim P}(S(x) > L) \le \delta",
    [*SCORES, EXCESS, CONFIDENCE, LEVEL],
    id="pacbayes.bound",
    known_as="The PAC-Bayes inequality",
    says=r"With probability at least $1 - \delta$, every posterior has"
    r" $\mathbb{E}_\rho[f - \psi] \le D(\rho \| \pi) + \log(1/\delta)$. The bad event depends on the prior alone.",
    steps=[
        step(
            rf"= \mathbb{{P}}_{{x \sim P}}(\log {PRIOR_MEAN} > L)",
            "Use Gibbs' principle for each $x$",
            using=GIBBS_FOR_THE_SCORE,
        ),
        step(
            rf"\le \sum_x P(x) e^{{\log {PRIOR_MEAN} - L}}",
            "Use Markov's inequality",
            using=indicator_le_exp.at(s=rf"\log {PRIOR_MEAN}", c="L"),
        ),
        (r"= \delta", "The exponential moment is 1"),
    ],
    also=[
        part(
            rf"\mathbb{{P}}_{{x \sim P}}({POINT_MASS} > L) \le \delta",
            [SCORES[0], r"\pi: positive distribution on \mathcal{T}", *SCORES[2:], CONFIDENCE, LEVEL],
            says="Point masses give the weighted union bound.",
            steps=[
                step(
                    rf"\le \mathbb{{P}}_{{x \sim P}}(\log {PRIOR_MEAN} > L)",
                    "A sum is at least its largest term",
                    using=max_le_log_mean_exp.at({r"\pi": r"\pi"}, g=r"f(x, \cdot) - \psi"),
                ),
                step(
                    rf"\le \sum_x P(x) e^{{\log {PRIOR_MEAN} - L}}",
                    "Use Markov's inequality",
                    using=indicator_le_exp.at(s=rf"\log {PRIOR_MEAN}", c="L"),
                ),
                (r"= \delta", "The exponential moment is 1"),
            ],
        ),
        part(
            any_posterior_exceeds(r"f(\theta, X)", r"\log(1/\delta)"),
            [*ANY_PRIOR, "X: real random variable", r"\forall \theta \in \Omega : \mathbb{E}[e^{f(\theta, X)}] \le 1"],
            says=r"It holds for data of any law and a prior on any space."
            r" Here $\psi$ has been taken from the score already.",
        ),
    ],
    false_variants=[
        part(
            r"1 - \Phi(\frac{\log 20 + \log(1/\delta)}{\sqrt{2 \log 20}})^{20} \le \delta",
            [r"\delta := 1/20"],
            says=r"The divergence cannot be dropped, or the prior chosen from the data. The left side is the chance of"
            r" failure for 20 independent normals with scores $\sqrt{2 \log 20} X_t$.",
        )
    ],
)

LEARNER = [
    "P: distribution",
    r"K: channel from \mathcal{X} to \mathcal{T}",
    r"J := D(P \otimes K \| P \otimes (K \circ P))",
]
PRIOR = r"\pi: distribution on \mathcal{T}"
MEAN_PRICE = r"\sum_x P(x) D(K(\cdot|x) \| \pi)"
CENTRED_SCORE = [*SCORES[2:], r"g(x, t) := f(x, t) - \psi(t)"]

ANY_LEARNER = [
    r"P, \pi: probability measure",
    "K: Markov kernel",
    r"J := \mathbb{E}_{x \sim P}[D(K(\cdot \mid x) \| K \circ P)]",
]
ANY_PRICE = r"\mathbb{E}_{x \sim P}[D(K(\cdot \mid x) \| \pi)]"
POSTERIOR_SCORE = r"\mathbb{E}_{\theta \sim K(\cdot \mid x)}[f(\theta, x) - \psi(\theta)]"
JOINT_SCORE = rf"\mathbb{{E}}_{{x \sim P}}[{POSTERIOR_SCORE}]"

mean_kl_eq_information_add = theorem(
    rf"{ANY_PRICE} = J + D(K \circ P \| \pi)",
    ANY_LEARNER,
    id="pacbayes.information",
    known_as="PAC-Bayes in expectation",
    says="A learner draws its hypothesis from a kernel $K$, and $J$ is the information between data and hypothesis."
    " The best prior is the marginal law of the hypothesis, and its mean price is $J$.",
    note="If no one measure dominates almost all of a kernel's laws, both the price and the information are infinite.",
    also=[
        part(
            rf"{JOINT_SCORE} \le J",
            [
                *ANY_LEARNER,
                r"f: \Omega \times \Omega \to \mathbb{R}",
                r"\forall \theta \in \Omega : \mathbb{E}_{x \sim P}[e^{f(\theta, x)}] < \infty",
                r"t \in \Omega",
                r"\psi(t) := \log \mathbb{E}_{x \sim P}[e^{f(t, x)}]",
                rf"\forall x \in \Omega : {POSTERIOR_SCORE} \text{{ is finite}}",
                rf"{JOINT_SCORE} \text{{ is finite}}",
            ],
            says="Under the joint law, the centred score is at most the information.",
        ),
        part(
            rf"{MEAN_PRICE} = J + D(K \circ P \| \pi)",
            [*LEARNER, PRIOR],
            says="On finite alphabets the identity takes two lines.",
            steps=[
                (r"= D(P \otimes K \| P \otimes \pi)", "Use the chain rule"),
                (r"= J + D(K \circ P \| \pi)", "Split the log-ratio at the marginal"),
            ],
        ),
        part(
            r"\mathbb{E}_{P \otimes K}[g] \le J",
            [*LEARNER, *CENTRED_SCORE],
            says="So does the bound.",
            steps=[
                step(
                    r"\le J + \log \mathbb{E}_{P \otimes (K \circ P)}[e^g]",
                    "Change the measure",
                    using=change_of_measure.at(P=r"P \otimes K", Q=r"P \otimes (K \circ P)", f="g"),
                ),
                ("= J", "The exponential moment is 1"),
            ],
        ),
    ],
    timeout=30,
    false_variants=[
        part(r"\mathbb{E}_{P \otimes K}[g] \le 0", [*LEARNER, *CENTRED_SCORE], says="Learning has a price."),
        part(f"{MEAN_PRICE} = J", [*LEARNER, PRIOR], says="Other priors cost more."),
    ],
)

SAMPLE = [r"X_1, \dots, X_n: real random variable", r"X_1, \dots, X_n: iid"]
LOSSES = [*SAMPLE, r"0 \le X_i \le 1", r"Z := \frac{1}{n} \sum_{i=1}^n X_i - \mathbb{E}[X_1]"]

hoeffding_inequality = theorem(
    r"\mathbb{E}[e^{\lambda Z}] \le e^{\lambda^2 / (8 n)}",
    LOSSES,
    id="pacbayes.hoeffding",
    known_as="Hoeffding's inequality",
    says=r"Let $X_i$ be the loss at the $i$-th of $n$ independent points. The error $Z$ of their mean is"
    r" $1/(4n)$-sub-Gaussian.",
    also=[
        part(
            r"\mathbb{P}(|Z| \le \sqrt{\frac{\log(2/\delta)}{2 n}}) \ge 1 - \delta",
            [*LOSSES, CONFIDENCE],
            says="Chernoff's method on each tail gives a confidence interval.",
        )
    ],
    rests_on=[hoeffding_lemma],
    false_variants=[
        part(r"\mathbb{E}[e^{\lambda Z}] \le e^{\lambda^2 / (16 n)}", says="The variance proxy is not $1/(8n)$."),
        part(
            r"\mathbb{P}(((B / n) - 1/2)^2 > \frac{\log(2/\delta)}{8 n}) \le \delta",
            ["n := 10", r"\delta := 1/20", r"B \sim \mathrm{Bin}(10, 1/2)"],
            says="The denominator is not $8n$, as ten fair bits show.",
        ),
    ],
    timeout=30,
)

SQUARE_MOMENT = r"\mathbb{E}[e^{\lambda Z^2}]"
SQUARE_BOUND = r"\frac{1}{\sqrt{1 - \lambda / (2 n)}}"


square_mgf_le = theorem(
    rf"{SQUARE_MOMENT} \le {SQUARE_BOUND}",
    [*LOSSES, r"0 \le \lambda < 2 n"],
    id="pacbayes.square_mgf",
    known_as="The moment generating function of a squared error",
    also=[
        part(
            r"e^{\lambda z^2} = \mathbb{E}_{g \sim \mathcal{N}(0, 1)}[e^{\sqrt{2 \lambda} z g}]",
            [r"\lambda > 0"],
            says="The proof makes the exponent linear in the error, uses Hoeffding's inequality, and integrates.",
        ),
        part(
            r"\mathbb{E}[e^{2 n Z^2}] \le 2 \sqrt{n}",
            LOSSES,
            says=r"This is Maurer's bound at the endpoint. The variable $2 \sqrt{n} Z$ lies in an interval of length"
            r" $2 \sqrt{n}$, and it is enough to integrate $g$ over that.",
        ),
    ],
    rests_on=[hoeffding_inequality],
    false_variants=[
        part(
            r"e^{\lambda / 4} \le \frac{1}{\sqrt{1 - \lambda / 4}}",
            [r"0 \le \lambda < 4"],
            says="The constant is not $4n$, as one fair bit shows.",
        )
    ],
    timeout=30,
)

# Under a uniform prior on the subsets of half of K points, the loss counts on n distinct points are hypergeometric.
HALF_SUBSETS = [
    "n := 100",
    "K := 10^6",
    r"\delta := 1/2",
    r"w(k) := \prod_{i=0}^{k - 1} (1/2 - i/K)",
    r"M(\lambda) := \frac{1}{q} \sum_{k=0}^n \binom{n}{k} w(k) w(n - k) e^{\lambda (k/n - 1/2)^2}",
    r"q := \prod_{i=0}^{n - 1} (1 - i/K)",
]
PRINTED_SQUARE_BOUND = part(
    r"q \cdot \mathbf{1}\{M(2 n) > 2/\delta\} \le \delta",
    HALF_SUBSETS,
    says=r"The bound $(D(\rho \| \pi) + \log(2/\delta)) / (2n)$ holds for every posterior just when"
    r" $\mathbb{E}_\pi[e^{2 n Z^2}] \le 2/\delta$. Take $P$ uniform on $K$ points, and $\pi$ uniform on the indicators"
    " of half of them. With probability $q$ the sample points are distinct, and then that mean is $M(2n)$. So the"
    " chance of failure is at least the left side.",
)
SQUARED_ERRORS = [
    *ANY_PRIOR,
    *SAMPLE,
    r"\forall \theta \in \Omega : \forall x : 0 \le f(\theta, x) \le 1",
    r"t \in \Omega",
    r"Z(t) := \frac{1}{n} \sum_{i=1}^n f(t, X_i) - \mathbb{E}[f(t, X_1)]",
]
EACH_SQUARE = r"\forall \theta \in \Omega : \mathbb{E}[e^{\lambda Z(\theta)^2}] \le M"
SQUARES_EXCEED = any_posterior_exceeds(r"\lambda Z(\theta)^2", r"\log(M / \delta)")

pac_bayes_for_squares = theorem(
    SQUARES_EXCEED,
    [*SQUARED_ERRORS, r"0 < \lambda < 2 n", f"M := {SQUARE_BOUND}"],
    id="pacbayes.square_bound",
    known_as="PAC-Bayes for the squared error",
    says=r"With probability at least $1 - \delta$, every posterior has"
    r" $\mathbb{E}_\rho[Z^2] \le (D(\rho \| \pi) + \log(M / \delta)) / \lambda$.",
    steps=[(EACH_SQUARE, "The last theorem, for each hypothesis; the PAC-Bayes inequality does the rest")],
    timeout=30,
    also=[
        part(
            r"\frac{1}{\lambda} (c + \log \frac{1}{\delta} - \frac{1}{2} \log(1 - \frac{\lambda}{2 n}))"
            r" = \frac{c + \log(2/\delta)}{1.5 n}",
            ["n > 0", CONFIDENCE, r"\lambda := 3 n / 2"],
            says="A divergence $c$ then gives a bound of the order $1/n$.",
        ),
        part(
            SQUARES_EXCEED,
            [*SQUARED_ERRORS, r"\lambda := 2 n", r"M := 2 \sqrt{n}"],
            says="Maurer's bound gives the same at the endpoint.",
            steps=[(EACH_SQUARE, "The last theorem, for each hypothesis")],
        ),
    ],
    rests_on=[square_mgf_le, pac_bayes_bound],
    false_variants=[PRINTED_SQUARE_BOUND],
)
