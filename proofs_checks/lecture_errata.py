r"""Errata to the lecture

The slips in the lecture that have a counterexample. Each entry states the corrected form, which holds, and then the
printed form, which is refuted. All the lecture's results survive but one: the conclusion of its Example 4.1 is false.
"""

from proofs_checks.pac_bayes import HALF_SUBSETS, PRINTED_SQUARE_BOUND
from proofs_checks.relative_entropy import BINARY_DIVERGENCE, PAIR
from proofs_checks.variational_inference import LINEAR_DECODER, SPIN_ENTROPY
from verify import part, theorem

RATIO_MEAN = r"\sum_{x : P(x) > 0} Q(x)"

ratio_mean_le_one = theorem(
    rf"{RATIO_MEAN} \le 1",
    PAIR,
    id="E1",
    kind="erratum",
    known_as="The proof of non-negativity",
    says="The mean of $Q/P$ under $P$ is the mass that $Q$ gives to the support of $P$. It is at most 1, which is"
    " enough.",
    steps=[(r"\le \sum_x Q(x)", "Add the other letters"), ("= 1", "The law $Q$ has mass 1")],
    false_variants=[part(f"{RATIO_MEAN} = 1", says="The lecture takes it to be 1.")],
)

KERNELS = ["P: positive distribution", "K, L: positive channel"]
MEAN_LOG_RATIO = r"\sum_x P(x) \sum_y K(y|x) \log \frac{K(y|x)}{L(y|x)}"

past_is_averaged = theorem(
    rf"{MEAN_LOG_RATIO} = \sum_x P(x) D(K(\cdot|x) \| L(\cdot|x))",
    KERNELS,
    id="E2",
    kind="erratum",
    known_as="The proof of the chain rule",
    says="Only the inner mean is a conditional divergence.",
    steps=[(r"= \sum_x P(x) D(K(\cdot|x) \| L(\cdot|x))", "This is the definition, for each past")],
    false_variants=[
        part(
            rf"{MEAN_LOG_RATIO} = D(K(\cdot|z) \| L(\cdot|z))",
            [*KERNELS, r"z \in \mathcal{X}"],
            says="The lecture's brace covers both means, which equates a number with a function of the past.",
        )
    ],
)

ONE_SPIN = [r"m \in [-1, 1]", SPIN_ENTROPY]

diagonal_gives_trace = theorem(
    r"A + S(m) \le \log(2 e^A)",
    ONE_SPIN,
    id="E4",
    kind="erratum",
    known_as="The diagonal of the Ising model",
    says="A sign has square 1, so a diagonal coupling $A$ has the mean $A$.",
    only_for="one spin",
    steps=[(r"\le A + \log 2", r"A bit has entropy at most $\log 2$"), (r"= \log(2 e^A)", r"This is $\log Z$")],
    false_variants=[part(r"A m^2 + S(m) \le \log(2 e^A)", says="Summing over all pairs of means overshoots.")],
)

encoder_has_own_parameters = theorem(
    r"F(w y / V, u^2 / V) - G(w y / V, u^2 / V) = \ell",
    LINEAR_DECODER,
    id="E5",
    kind="erratum",
    known_as="The encoder of the autoencoder",
    says=r"The encoder needs parameters of its own. For the decoder $\mathcal{N}(w x, u^2)$ the best has mean"
    " $w y / V$.",
    only_for="a linear decoder of one number",
    false_variants=[part(r"F(w y, u^2) - G(w y, u^2) = \ell", says="The lecture gives it those of the decoder.")],
)

TWO_STATISTICS = ["n := 10", r"M(c) := (\frac{e^{\lambda c / n} + e^{\lambda (c + 1) / n}}{2})^{10}"]

statistics_are_centred = theorem(
    r"\log M(-1/2) \le \frac{\lambda^2}{8 n}",
    [*TWO_STATISTICS, r"\lambda := 2"],
    id="E6",
    kind="erratum",
    known_as="The proof of Russo and Zou's bound",
    says=r"Each statistic must be centred first. A fair coin picks $x$ or $x + 1$, and $M(c)$ is the moment generating"
    r" function of the mean of $x + c$.",
    only_for="ten fair bits",
    false_variants=[
        part(
            r"\log \frac{M(0) + M(1)}{2} \le \lambda + \frac{\lambda^2}{8 n}",
            says="The lecture takes the mean of a random statistic for a constant.",
        )
    ],
)

tail_gives_mean_one = theorem(
    r"\mathbb{E}_P[S] \le \log \mathbb{E}_P[e^S]",
    ["P: distribution", "S: function"],
    id="E7",
    kind="erratum",
    known_as="PAC-Bayes in expectation",
    says="The bound in expectation follows from the exponential moment, which is 1, by Jensen's inequality.",
    false_variants=[
        part(
            r"\mathbb{E}[S] \le 0",
            [r"S \sim \mathrm{Exp}(1)"],
            says=r"It does not follow from the tail bound $\mathbb{P}(S > t) \le e^{-t}$, which this law meets.",
        )
    ],
)

proxy_is_one_over_4n = theorem(
    r"e^{\lambda / 4} \le \frac{1}{\sqrt{1 - \lambda / 2}}",
    [r"0 \le \lambda < 2"],
    id="E8",
    kind="erratum",
    known_as="The constants of Example 4.1",
    says=r"The variance proxy is $1/(4n)$, so $\mathbb{E}[e^{\lambda Z^2}]$ is bounded only for $\lambda < 2n$.",
    only_for="one fair bit",
    steps=[
        (r"= \frac{1}{\sqrt{e^{-\lambda / 2}}}", "For one fair bit the squared error is $1/4$"),
        (r"\le \frac{1}{\sqrt{1 - \lambda / 2}}", "The exponential lies above its tangent"),
    ],
    false_variants=[
        part(
            r"\log \cosh(\lambda / 2) \le \frac{1}{8} \cdot \frac{\lambda^2}{2}",
            says="The lecture has the proxy $1/(8n)$.",
        ),
        part(
            r"e^{\lambda / 4} \le \frac{1}{\sqrt{1 - \lambda / 4}}",
            [r"\lambda := 2"],
            says=r"And so it has $4n$ for $2n$, and takes $\lambda = 2n$.",
        ),
    ],
)

square_bound_is_false = theorem(
    r"M(1.5 n) \le 2/\delta",
    HALF_SUBSETS,
    id="E9",
    kind="erratum",
    known_as="The conclusion of Example 4.1",
    says="The stated theorem is false, though its rate survives. It holds with $1.5n$ for $2n$, as the catalogue"
    " shows in general; here we check that the counterexample below does not touch that form.",
    only_for="the counterexample",
    also=[
        part(
            r"M(2 n) \le 2 \sqrt{n} / \delta",
            says=r"Nor does it touch the form with $\log(2 \sqrt{n} / \delta)$.",
            only_for="the counterexample",
        ),
        part("q > 0.995", says="The printed form fails with probability above 0.995, and not at most one half."),
    ],
    false_variants=[PRINTED_SQUARE_BOUND],
)

LINEAR_SCORE = r"\frac{\lambda^2 a \theta^2}{2}"
COVARIANCE = [r"\Sigma \in \mathbb{R}^{d \times d}", r"\Sigma \succeq 0", r"v \in \mathbb{R}^d"]

mean_is_over_the_data = theorem(
    rf"\log \mathbb{{E}}_{{x \sim \mathcal{{N}}(0, a)}}[e^{{\lambda \theta x}}] = {LINEAR_SCORE}",
    ["a > 0"],
    id="E10",
    kind="erratum",
    known_as="The steps of Example 4.2",
    says=r"The function $\psi$ averages over the data.",
    only_for="one dimension",
    also=[
        part(
            r"v^\top \Sigma v \le \|\Sigma\|_{\mathrm{op}} \|v\|_2^2",
            COVARIANCE,
            says="And the norm bounds only the first term of the posterior mean.",
        )
    ],
    false_variants=[
        part(
            rf"\log \mathbb{{E}}_{{t \sim \mathcal{{N}}(0, s^2)}}[e^{{\lambda t x}}] = {LINEAR_SCORE}",
            ["a, s > 0"],
            says="The lecture averages over the prior.",
        ),
        part(
            r"v^\top \Sigma v + s^2 \mathrm{Tr}(\Sigma) \le \|\Sigma\|_{\mathrm{op}}",
            [*COVARIANCE, r"\|v\|_2 \le 1"],
            says="And it bounds both terms by the norm.",
        ),
    ],
)

event_has_sigma = theorem(
    r"\mathbb{P}(a s^2 Y \le R^2) \ge 1 - \frac{2 a s^2}{R^2}",
    [r"Y \sim \chi^2_2", "a := 1/10", r"s := \sqrt{1/2}", r"R := \sqrt{1/5}"],
    id="E11",
    kind="erratum",
    known_as="The truncation of Example 4.3",
    says=r"The event is $Z^\top \Sigma Z \le R^2$.",
    only_for=r"$\Sigma = a I$ in the plane",
    false_variants=[
        part(r"\mathbb{P}(s^2 Y / a \le R^2) \ge 1 - \frac{2 a s^2}{R^2}", says=r"The lecture has $\Sigma^{-1}$.")
    ],
)

ONE_GAUSSIAN = [
    "s > 0",
    "S := 2 s",
    r"\lambda := \frac{1}{8 s}",
    r"\psi := -\frac{1}{2} \log(1 - 2 \lambda s) - \lambda s",
]

bernstein_is_squared = theorem(
    r"\psi \le \lambda^2 S^2",
    ONE_GAUSSIAN,
    id="E12",
    kind="erratum",
    known_as="Bernstein's bound in Example 4.3",
    says="The bound has $S^2$.",
    only_for="one Gaussian point of variance $s$",
    steps=[
        (r"= \frac{1}{2} \log \frac{4}{3} - \frac{1}{8}", "The variance cancels"),
        (r"\le \frac{1}{16}", "Compare the numbers"),
        (r"= \lambda^2 S^2", "It cancels here too"),
    ],
    false_variants=[
        part(r"\psi \le 1000 \lambda^2 S", says="The lecture's first form has $C S$, which fails for any constant.")
    ],
)

qualifiers_are_needed = theorem(
    r"d(a \| 1 - a) = d(1 - a \| a)",
    ["0 < a < 1", BINARY_DIVERGENCE],
    id="E24",
    kind="erratum",
    known_as="Missing qualifiers",
    says="Relative entropy is asymmetric in general only.",
    steps=[(r"= (2 a - 1) \log \frac{a}{1 - a}", "Join the logarithms"), (r"= d(1 - a \| a)", "This is symmetric")],
    false_variants=[
        part(
            r"d(a \| b) \ne d(b \| a)",
            ["a := 0.3", "b := 0.7", BINARY_DIVERGENCE],
            says="The lecture has no qualifier.",
        ),
    ],
)
