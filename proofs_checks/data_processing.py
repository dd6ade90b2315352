r"""Data processing

A channel $K$ turns a letter $x$ into a letter $y$ with chance $K(y \mid x)$. Passing two laws through one channel can
only bring them closer. Each choice of channel turns this into another inequality: a test for an event gives
contiguity, and the test of whether a guess is right gives Fano's inequality.
"""

from proofs_checks.duality import ANY_LAWS
from proofs_checks.relative_entropy import (
    BINARY_DIVERGENCE,
    PAIR,
    POSITIVE_PAIR,
    binary_kl_nonneg,
    kl_chain_rule,
    kl_nonneg,
    mutual_info_eq_kl,
)
from verify import from_library, part, step, theorem

CHANNEL = [*PAIR, "K: channel"]
OUTPUTS = [r"P_Y(y) := \sum_x P(x) K(y|x)", r"Q_Y(y) := \sum_x Q(x) K(y|x)"]

ONE_CHANNEL = [*ANY_LAWS, "X, Y: function", r"P_{Y \mid X} = Q_{Y \mid X}"]

ratio_eq_conditional_mean = theorem(
    r"Q(\mathbb{E}_Q[\frac{dP_X}{dQ_X} \mid Y] = \frac{dP_Y}{dQ_Y}) = 1",
    [*ONE_CHANNEL, r"P_X \ll Q_X"],
    id="dpi.ratio",
    kind="lemma",
    known_as="Likelihood ratio of the output",
    says="Let one channel lead from $X$ to $Y$ under both laws. The likelihood ratio of the output is the mean of that"
    " of the input, given the output, under $Q$.",
    also=[
        part(
            r"\sum_x \frac{Q(x) K(y|x)}{Q_Y(y)} \cdot r(x) = \frac{P_Y(y)}{Q_Y(y)}",
            [*CHANNEL, "r: function", "P(x) = r(x) Q(x)", *OUTPUTS, r"y \in \mathcal{Y}", "Q_Y(y) > 0"],
            says="On an alphabet, with $r$ for the ratio of the inputs, this is Bayes' rule.",
            steps=[
                (r"= \frac{1}{Q_Y(y)} \sum_x P(x) K(y|x)", "The ratio turns $Q$ into $P$"),
                (r"= \frac{P_Y(y)}{Q_Y(y)}", "This sum is the output law"),
            ],
        ),
    ],
    false_variants=[
        part(
            r"\sum_x \frac{P(x) K(y|x)}{P_Y(y)} \cdot \frac{P(x)}{Q(x)} = \frac{P_Y(y)}{Q_Y(y)}",
            [*POSITIVE_PAIR, "K: positive channel", *OUTPUTS, r"y \in \mathcal{Y}"],
            says="The conditional mean is not taken under $P$.",
        )
    ],
)

POSTERIORS = [r"U(x|y) := P(x) K(y|x) / P_Y(y)", r"V(x|y) := Q(x) K(y|x) / Q_Y(y)"]

WITH_POSTERIORS = [*CHANNEL, *OUTPUTS, *POSTERIORS, "P_Y > 0", "Q_Y > 0"]
OF_POSTERIORS = r"D(U(\cdot|y) \| V(\cdot|y))"

kl_eq_output_add_gap = theorem(
    r"D(P_X \| Q_X) = D(P_Y \| Q_Y) + D(P_{X \mid Y} \| Q_{X \mid Y} \mid P_Y)",
    ONE_CHANNEL,
    id="dpi.gap",
    known_as="What a channel loses",
    says="The divergence that a channel loses is that of the two posteriors of the input, averaged under $P$.",
    steps=[
        (r"= D(P_{X,Y} \| Q_{X,Y})", "In the chain rule with the input first, the kernels agree"),
        (
            r"= D(P_Y \| Q_Y) + D(P_{X \mid Y} \| Q_{X \mid Y} \mid P_Y)",
            "Use the chain rule with the output first",
        ),
    ],
    also=[
        part(
            rf"D(P \| Q) = D(P_Y \| Q_Y) + \sum_y P_Y(y) {OF_POSTERIORS}",
            WITH_POSTERIORS,
            says="On an alphabet the last term is a sum over the outputs, with posteriors $U$ and $V$.",
        )
    ],
    rests_on=[kl_chain_rule],
    false_variants=[
        part(
            rf"D(P \| Q) = D(P_Y \| Q_Y) + \sum_y Q_Y(y) {OF_POSTERIORS}",
            WITH_POSTERIORS,
            says="The output is averaged under $P$.",
        ),
        part(r"D(P \| Q) = D(P_Y \| Q_Y)", WITH_POSTERIORS, says="The gap is not zero."),
    ],
    require="proved",
)

kl_output_le = theorem(
    r"D(K \circ P \| K \circ Q) \le D(P \| Q)",
    CHANNEL,
    id="dpi.kl",
    known_as="Data-processing inequality",
    steps=[
        (
            r"\le D(P \otimes K \| Q \otimes K)",
            "The joint laws differ by as much, plus the divergence of the posteriors, which is not negative",
        ),
        (r"= D(P \| Q)", "The channel cancels in the log-ratio"),
    ],
    rests_on=[kl_nonneg],
    also=[
        part(
            r"D(K \circ P \| K \circ Q) \le D(P \| Q)",
            [*ANY_LAWS, "K: channel"],
            says="It holds for any two laws and any channel.",
        ),
    ],
    false_variants=[
        part(r"D(K \circ P \| K \circ Q) \ge D(P \| Q)", says="A channel can lose information."),
        part(
            r"D(K \circ P \| L \circ Q) \le D(P \| Q)",
            [*PAIR, "K, L: channel"],
            says="Both laws must pass through the same channel.",
        ),
    ],
    require="proved",
)

THREE_VARIABLES = ["X, Y, Z: random variable"]

mutual_info_le_of_markov = theorem(
    r"I(X; Z) \le I(X; Y)",
    [*THREE_VARIABLES, r"X \to Y \to Z"],
    id="dpi.mutual_information",
    known_as="Data processing for mutual information",
    steps=[
        (r"\le I(X; Z) + I(X; Y \mid Z)", "Conditional information is not negative"),
        (r"= I(X; Y) + I(X; Z \mid Y)", "Both are $I(X; Y, Z)$, by the chain rule"),
        ("= I(X; Y)", "The Markov property makes the last term 0"),
    ],
    also=[
        part(
            r"I(X; Z) \le I(X; Y)",
            ["X, Y, Z: real random variable", r"X \to Y \to Z"],
            says="It holds for variables of any law.",
        ),
    ],
    false_variants=[
        part(r"I(X; Z) \ge I(X; Y)", says="Processing can lose information."),
        part(r"I(X; Z) \le I(X; Y)", THREE_VARIABLES, says="The Markov property is needed."),
    ],
)


def merged(g: str) -> str:
    """The term of a divergence for one letter that gathers the others with weights g."""
    return rf"\mathbb{{E}}_P[{g}] \log \frac{{\mathbb{{E}}_P[{g}]}}{{\mathbb{{E}}_Q[{g}]}}"


log_sum_inequality = theorem(
    rf"{merged('g')} \le D(g P \| g Q)",
    [*PAIR, "g: function", r"g \ge 0", r"\mathbb{E}_Q[g] > 0"],
    id="lemma.log_sum",
    kind="lemma",
    known_as="The log-sum inequality",
    says="Merging letters, with any weights, cannot raise their share of the divergence.",
    false_variants=[part(rf"{merged('g')} \le D(P \| Q)", says="The weights count on both sides.")],
)

binary_kl_le = theorem(
    r"d(a \| b) \le D(P \| Q)",
    [
        *[*PAIR, "g: function", r"0 \le g \le 1", "h(x) := 1 - g(x)", BINARY_DIVERGENCE],
        *[r"a = \mathbb{E}_P[g]", r"b = \mathbb{E}_Q[g]", r"0 \le a \le 1", "0 < b < 1"],
    ],
    id="lemma.binary_test",
    kind="lemma",
    known_as="Processing by a test",
    says="A test that accepts the letter $x$ with chance $g(x)$ is a channel with two outputs.",
    steps=[
        (rf"= {merged('g')} + {merged('h')}", "The test rejects with chance $h$"),
        step(
            rf"\le D(g P \| g Q) + {merged('h')}",
            "Use the log-sum inequality on what is accepted",
            using=log_sum_inequality.at(g="g"),
        ),
        step(r"\le D(g P \| g Q) + D(h P \| h Q)", "Use it on what is rejected", using=log_sum_inequality.at(g="h")),
        (r"= D(P \| Q)", "The test cancels in the log-ratio"),
    ],
    false_variants=[part(r"d(a \| b) = D(P \| Q)", says="A test can lose information.")],
)

binary_entropy_le = theorem(
    r"H_b(p) \le \log 2",
    [r"p \in [0, 1]", BINARY_DIVERGENCE],
    id="lemma.bit_entropy",
    kind="lemma",
    known_as="The entropy of a bit",
    steps=[
        (r"= \log 2 - d(p \| 1/2)", "Entropy falls short by the divergence from a fair coin"),
        step(r"\le \log 2", "That is not negative", using=binary_kl_nonneg.at(a="p", b="1/2")),
    ],
    false_variants=[part(r"H_b(p) < \log 2", says="A fair bit attains the bound.")],
)

ANY_GUESS = [
    r"X, Y: random variable on \mathcal{X}",
    r"M := |\mathcal{X}|",
    r"M \ge 2",
    r"\epsilon := \mathbb{P}(X \ne Y)",
]
GUESS = [*ANY_GUESS, r"P_X = \mathrm{Unif}(\mathcal{X})"]
FANO_TERMS = r"(1 - \epsilon) \log M - H_b(\epsilon) + \epsilon \log \frac{M}{M - 1}"

fano_binary = theorem(
    r"I(X; Y) \ge d(1 - \epsilon \| 1/M)",
    [*GUESS, r"x, y \in \mathcal{X}", r"g(x, y) := \mathbf{1}\{x = y\}", BINARY_DIVERGENCE],
    id="fano.binary",
    known_as="Fano's inequality, as a divergence",
    says=r"Let $Y$ be a guess at a uniform $X$, wrong with chance $\epsilon$.",
    steps=[
        (r"\mathbb{E}_{P_{X,Y}}[g] = 1 - \epsilon", "This is the chance that the guess is right"),
        (r"\mathbb{E}_{P_X \otimes P_Y}[g] = 1/M", "This is that chance for an independent guess, as $X$ is uniform"),
        step(r"I(X; Y) = D(P_{X,Y} \| P_X \otimes P_Y)", "Mutual information is a divergence", using=mutual_info_eq_kl),
        step(
            r"\ge d(1 - \epsilon \| 1/M)",
            "Process both laws through the test $g$",
            using=binary_kl_le.at(P="P_{X,Y}", Q=r"P_X \otimes P_Y", g="g", a=r"1 - \epsilon", b="1/M"),
        ),
    ],
    also=[
        part(
            rf"d(1 - \epsilon \| 1/M) = {FANO_TERMS}",
            [r"\epsilon \in [0, 1]", r"M \ge 2", BINARY_DIVERGENCE],
            says="The bound can be written out.",
        )
    ],
    false_variants=[
        part(r"I(X; Y) = d(1 - \epsilon \| 1/M)", says="It is not an equality for every channel."),
        part(r"I(X; Y) \ge d(1 - \epsilon \| 1/2)", says="An independent guess is right with chance $1/M$."),
    ],
    require="proved",
)

fano_uniform = theorem(
    r"\epsilon \ge 1 - \frac{I(X; Y) + \log 2}{\log M}",
    [*GUESS, BINARY_DIVERGENCE],
    id="fano.uniform",
    known_as="Fano's inequality",
    steps=[
        (r"\log M > 0", "There are at least two letters"),
        step(r"I(X; Y) \ge d(1 - \epsilon \| 1/M)", "Start from the form with a divergence", using=fano_binary),
        step(rf"= {FANO_TERMS}", "Write it out", using=fano_binary.at({r"\epsilon": r"\epsilon"}, M="M", part=1)),
        (r"\ge (1 - \epsilon) \log M - H_b(\epsilon)", "The last term is not negative"),
        step(
            r"\ge (1 - \epsilon) \log M - \log 2",
            r"Bound the entropy; then divide by $\log M$",
            using=binary_entropy_le.at(p=r"\epsilon"),
        ),
    ],
    false_variants=[
        part(r"\epsilon \ge 1 - \frac{I(X; Y)}{\log M}", says=r"The term $\log 2$ is needed."),
        part(r"\epsilon \ge 1 - \frac{I(X; Y) + \log 2}{\log M}", ANY_GUESS, says="So is a uniform $X$."),
    ],
    require="proved",
)

EVENT = [*PAIR, "A: event", "0 < Q(A) < 1", BINARY_DIVERGENCE]
TEST_FOR_THE_EVENT = step(
    r"D(P \| Q) \ge d(P(A) \| Q(A))",
    "Process through the event",
    using=binary_kl_le.at(P="P", Q="Q", g="A", a="P(A)", b="Q(A)"),
)

contiguity = theorem(
    r"P(A) \log \frac{P(A)}{e \cdot Q(A)} \le D(P \| Q)",
    [*PAIR, "A: event", "Q(A) > 0"],
    id="dpi.contiguity",
    known_as="Contiguity",
    says="An event that is rare under $Q$ is not common under $P$, unless the divergence is large.",
    steps=[
        (r"= P(A) \log \frac{P(A)}{Q(A)} - P(A)", "Split the logarithm"),
        (r"\le P(A) \log \frac{P(A)}{Q(A)} + Q(A) - P(A)", "A mass is not negative"),
        (r"\le D(P \| Q)", r"Merge the event's letters, and use $p \log(p/q) \ge p - q$ off it"),
    ],
    also=[
        part(
            r"P(A) \log \frac{1}{Q(A)} - \log 2 \le D(P \| Q)",
            EVENT,
            says=r"Hence $P(A) \le (D(P \| Q) + \log 2) / \log(1/Q(A))$.",
            steps=[
                TEST_FOR_THE_EVENT,
                (r"= P(A) \log \frac{1}{Q(A)} + (1 - P(A)) \log \frac{1}{1 - Q(A)} - H_b(P(A))", "Write it out"),
                (r"\ge P(A) \log \frac{1}{Q(A)} - H_b(P(A))", "The second term is not negative"),
                step(
                    r"\ge P(A) \log \frac{1}{Q(A)} - \log 2", "Bound the entropy", using=binary_entropy_le.at(p="P(A)")
                ),
            ],
        ),
        part(
            r"P(A) \log \frac{P(A)}{e \cdot Q(A)} \le D(P \| Q)",
            [*ANY_LAWS, "A: event", "Q(A) > 0"],
            says="The first bound holds for any two laws, on any space.",
        ),
        part(
            r"P(A) \log \frac{1}{Q(A)} - \log 2 \le D(P \| Q)",
            [*ANY_LAWS, "A: event", "Q(A) > 0"],
            says="So does the second.",
        ),
        part(
            r"\lim_{k \to \infty} p_k = 0",
            [
                *(rf"{law}_1, {law}_2, \dots: probability measure" for law in "PQ"),
                r"A_1, A_2, \dots: event",
                *(rf"{chance}_1, {chance}_2, \dots: real" for chance in "pq"),
                r"\forall k \in \mathbb{N} : p_k = P_k(A_k)",
                r"\forall k \in \mathbb{N} : q_k = Q_k(A_k)",
                r"\forall k \in \mathbb{N} : D(P_k \| Q_k) \le C",
                r"\lim_{k \to \infty} q_k = 0",
            ],
            says="So along a sequence of bounded divergences, what becomes rare under one law does so under the other.",
            using=from_library("contiguous_of_bounded_kl", C="C"),
        ),
    ],
    false_variants=[
        part(r"P(A) \log \frac{P(A)}{Q(A)} \le D(P \| Q)", says="The factor $e$ is needed."),
        part(
            r"P(A) \le 1/4",
            [*POSITIVE_PAIR, "A: event", "Q(A) < 1/1000"],
            says="A divergence that is merely finite does not keep the event rare.",
        ),
    ],
)
