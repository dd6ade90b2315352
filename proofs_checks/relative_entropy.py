r"""Relative entropy

The relative entropy $D(P \| Q)$ measures how badly a model $Q$ describes a source $P$. It is not a metric, but it is
never negative, it is convex in the pair, and it adds up along a sequence of observations. Almost everything here comes
from one fact about real numbers: the logarithm lies below its tangents.
"""

from verify import part, step, theorem

PAIR = ["P, Q: distribution"]
MEASURES = ["P, Q: probability measure"]
POSITIVE_PAIR = ["P, Q: positive distribution"]
BINARY_DIVERGENCE = r"d(a \| b) := a \log \frac{a}{b} + (1 - a) \log \frac{1 - a}{1 - b}"

kl_definition = theorem(
    r"D(P \| Q) = \sum_x P(x) \log \frac{P(x)}{Q(x)}",
    [*PAIR, r"P \ll Q"],
    id="kl.definition",
    kind="definition",
    known_as="Relative entropy",
    says="Relative entropy is the mean log-likelihood ratio, to which letters of no mass under $P$ add nothing.",
    also=[
        part(
            r"D(P \| Q) = \infty",
            [*PAIR, r"x \in \mathcal{X}", "P(x) > 0", "Q(x) = 0"],
            says="It is infinite if $P$ has mass where $Q$ has none.",
        ),
        part(
            r"P \ll Q", [*MEASURES, r"D(P \| Q) < \infty"], says="On any space, it is finite only if $Q$ dominates $P$."
        ),
        part(
            r"D(P \| Q) = \mathbb{E}_P\left[\log \frac{dP}{dQ}\right]",
            [*MEASURES, r"P \ll Q", r"\mathbb{E}_P\left[\log \frac{dP}{dQ}\right] \text{ is finite}"],
            says="It is then the mean of the logarithm of the density of $P$ against $Q$.",
        ),
        part(
            r"D(\mathrm{Exp}(a) \| \mathrm{Exp}(b)) = \int_0^\infty a e^{-a x} \log \frac{a e^{-a x}}{b e^{-b x}} dx",
            ["a, b > 0"],
            says="For densities on the line that mean is an integral, as for two exponential laws.",
        ),
    ],
    false_variants=[
        part(
            r"D(P \| Q) = \sum_{x : Q(x) > 0} P(x) \log \frac{P(x)}{Q(x)}",
            PAIR,
            says="Letters that $Q$ rules out cannot be skipped.",
        ),
        part(
            r"D(P \| Q) = \sum_x Q(x) \log \frac{P(x)}{Q(x)}",
            POSITIVE_PAIR,
            says="The weights are those of $P$.",
        ),
    ],
    timeout=30,
)

ISOTROPIC = [r"v \in \mathbb{R}^n", "s > 0"]

kl_of_gaussians = theorem(
    r"D(\mathcal{N}(m, s^2) \| \mathcal{N}(k, u^2)) = \log \frac{u}{s} + \frac{s^2 + (m - k)^2}{2 u^2} - \frac{1}{2}",
    ["s, u > 0"],
    id="kl.gaussian",
    known_as="Relative entropy of Gaussians",
    steps=[
        (
            r"= \mathbb{E}_{x \sim \mathcal{N}(m, s^2)}"
            r"\left[\log \frac{u}{s} + \frac{(x - k)^2}{2 u^2} - \frac{(x - m)^2}{2 s^2}\right]",
            "The log-ratio of the densities is quadratic",
        ),
        (r"= \log \frac{u}{s} + \frac{s^2 + (m - k)^2}{2 u^2} - \frac{1}{2}", "Put in the first two moments"),
    ],
    also=[
        part(
            r"D(\bigotimes_{i=1}^n P_i \| \bigotimes_{i=1}^n Q_i) = \sum_{i=1}^n D(P_i \| Q_i)",
            [r"P_1, \dots, P_n: probability measure", r"Q_1, \dots, Q_n: probability measure"],
            says="It adds over independent coordinates, of these laws or any others.",
        ),
        part(
            r"D(\mathcal{N}(v, s^2 I) \| \mathcal{N}(w, u^2 I))"
            r" = n (\log \frac{u}{s} + \frac{s^2}{2 u^2} - \frac{1}{2}) + \frac{\|v - w\|_2^2}{2 u^2}",
            [r"v, w \in \mathbb{R}^n", "s, u > 0"],
            says="For isotropic laws the sum is this.",
        ),
        part(
            r"D(\mathcal{N}(v, s^2 I) \| \mathcal{N}(0, s^2 I_n)) = \frac{\|v\|_2^2}{2 s^2}",
            ISOTROPIC,
            says="A shift costs the same in every dimension.",
        ),
    ],
    false_variants=[
        part(
            r"D(\mathcal{N}(v, s^2 I) \| \mathcal{N}(0, s^2 I_n)) = \frac{\|v\|_2^2}{s^2}",
            ISOTROPIC,
            says="The factor 2 is missing.",
        ),
        part(
            r"D(\mathcal{N}(m, s^2) \| \mathcal{N}(k, u^2))"
            r" = \log \frac{s}{u} + \frac{s^2 + (m - k)^2}{2 u^2} - \frac{1}{2}",
            says="The ratio of the scales is upside down.",
        ),
    ],
)

kl_asymmetric = theorem(
    r"d(0.5 \| 0.1) > d(0.1 \| 0.5)",
    [BINARY_DIVERGENCE],
    id="kl.asymmetric",
    kind="example",
    known_as="Asymmetry",
    says="Relative entropy is not symmetric, so it is not a metric.",
    steps=[
        (r"> 0.5108", r"It equals $\log(5/3)$"),
        ("> 0.3681", "Compare the numbers"),
        (r"> d(0.1 \| 0.5)", r"This equals $0.1 \log 0.2 + 0.9 \log 1.8$"),
    ],
    false_variants=[
        part(r"D(P \| Q) = D(Q \| P)", POSITIVE_PAIR, says="It is not always symmetric."),
        part(r"d(0.3 \| 0.7) \ne d(0.7 \| 0.3)", says="Nor is it asymmetric for every pair of different laws."),
    ],
)

kl_eq_redundancy = theorem(
    r"D(P \| Q) = \sum_x P(x) \log \frac{1}{Q(x)} - H(P)",
    [*PAIR, r"P \ll Q"],
    id="kl.redundancy",
    known_as="Redundancy",
    says="Relative entropy is the extra length of an ideal code that is built for $Q$ and used on $P$.",
    steps=[
        step(r"= \sum_x P(x) \log \frac{P(x)}{Q(x)}", "This is the definition", using=kl_definition),
        (r"= \sum_x P(x) \log \frac{1}{Q(x)} - H(P)", "Split the logarithm"),
    ],
    false_variants=[
        part(r"D(P \| Q) = \sum_x P(x) \log \frac{1}{Q(x)} - H(Q)", says="The entropy is that of the source."),
        part(r"D(P \| Q) = \sum_x P(x) \log \frac{1}{Q(x)} + H(P)", says="The entropy is subtracted."),
    ],
)

kl_nonneg = theorem(
    r"D(P \| Q) \ge 0",
    PAIR,
    id="lemma.gibbs_for_masses",
    kind="lemma",
    known_as="Gibbs' inequality for mass functions",
    steps=[
        (r"\ge \sum_x (P(x) - Q(x))", r"Sum $t \log t \ge t - 1$ at $t = P(x) / Q(x)$ with weights $Q(x)$"),
        ("= 0", "Both laws have mass 1"),
    ],
    also=[
        part(
            "P = Q",
            [*PAIR, r"D(P \| Q) = 0"],
            says="It vanishes only when the laws agree.",
            steps=[
                (r"\sum_x (\sqrt{P(x)} - \sqrt{Q(x)})^2 \le D(P \| Q)", r"Use the same tangent at $\sqrt{t}$"),
                ("= 0", "This is the hypothesis, so each square vanishes"),
            ],
        ),
        part(r"D(P \| P) = 0", ["P: distribution"], says="And then it does vanish."),
    ],
    false_variants=[
        part(r"D(P \| 2 Q) \ge 0", says="The second measure must have mass 1."),
        part(
            r"P(x) \log \frac{P(x)}{Q(x)} \ge 0",
            POSITIVE_PAIR,
            says="Single terms of the sum can be negative.",
        ),
    ],
    require="proved",
)

kl_nonneg_for_any_laws = theorem(
    r"D(P \| Q) \ge 0",
    MEASURES,
    id="kl.nonnegative",
    known_as="Gibbs' inequality",
    says="The same tangent, under an integral, gives this on any space.",
    also=[
        part(
            "P(A) = Q(A)",
            [*MEASURES, "A: event", r"D(P \| Q) = 0"],
            says="It vanishes only when the laws agree on every event.",
        ),
        part(r"D(P \| P) = 0", ["P: probability measure"], says="And then it does vanish."),
    ],
    rests_on=[kl_nonneg],
    false_variants=[part(r"D(P \| Q) > 0", says="The laws may agree.")],
    require="proved",
)

binary_kl_nonneg = theorem(
    r"d(a \| b) \ge 0",
    [r"a \in [0, 1]", "0 < b < 1", BINARY_DIVERGENCE],
    id="lemma.two_coins",
    kind="lemma",
    known_as="Gibbs' inequality for coins",
    steps=[
        (r"\ge (a - b) + ((1 - a) - (1 - b))", r"Use $p \log(p/q) \ge p - q$ twice"),
        ("= 0", "The terms cancel"),
    ],
    false_variants=[part(r"d(a \| b) > 0", says="The coins may agree.")],
)

TWO_VARIABLES = ["X, Y: random variable"]

mutual_info_eq_kl = theorem(
    r"I(X; Y) = D(P_{X,Y} \| P_X \otimes P_Y)",
    TWO_VARIABLES,
    id="kl.mutual_information",
    known_as="Mutual information",
    says="Mutual information is the divergence of the joint law from the product of its marginals.",
    steps=[
        ("= H(X) + H(Y) - H(X, Y)", "Write it with entropies"),
        (r"= D(P_{X,Y} \| P_X \otimes P_Y)", "Join the three logarithms"),
    ],
    also=[
        part(r"I(X; Y) \ge 0", using=kl_nonneg.at(P="P_{X,Y}", Q=r"P_X \otimes P_Y"), says="So it is not negative."),
        part(r"I(X; Y) = 0 \iff X \perp Y", says="It vanishes exactly under independence."),
        part(
            r"I(X; Y) \ge 0 \land (I(X; Y) = 0 \iff X \perp Y)",
            ["X, Y: real random variable"],
            says="Both hold for any laws, whose information is the most that two quantisations share.",
        ),
    ],
    false_variants=[
        part(r"I(X; Y) = D(P_X \otimes P_Y \| P_{X,Y})", says="The order of the laws matters."),
        part(
            "I(X; Y) = 0",
            [*TWO_VARIABLES, r"\mathrm{Cov}(X, Y) = 0"],
            says="Uncorrelated variables can be dependent.",
        ),
    ],
)

kl_summand_hessian = theorem(
    r"\nabla^2_{x,y} f(x, y) = \begin{bmatrix} 1/x & -1/y \\ -1/y & x/y^2 \end{bmatrix}",
    ["x, y > 0", r"f(x, y) := x \log \frac{x}{y}"],
    id="kl.hessian",
    kind="lemma",
    known_as="Hessian of the summand",
    steps=[
        (r"\nabla_{x,y} f(x, y) = \begin{bmatrix} \log(x/y) + 1 \\ -x/y \end{bmatrix}", "Differentiate once"),
        (
            r"\nabla^2_{x,y} f(x, y) = \begin{bmatrix} 1/x & -1/y \\ -1/y & x/y^2 \end{bmatrix}",
            "Differentiate again",
        ),
    ],
    also=[
        part(
            r"\begin{bmatrix} u & v \end{bmatrix} (\nabla^2_{x,y} f(x, y)) \begin{bmatrix} u \\ v \end{bmatrix}"
            r" = \frac{(u y - v x)^2}{x y^2}",
            says="Its quadratic form is a square.",
        ),
        part(r"\nabla^2_{x,y} f(x, y) \succeq 0", says="So it is positive semidefinite."),
        part(r"\det(\nabla^2_{x,y} f(x, y)) = 0", says="It is singular, since $f$ is linear along rays."),
    ],
    false_variants=[
        part(r"\nabla^2_{x,y} f(x, y) \succ 0", says="It is not definite."),
        part(
            r"\nabla^2_{x,y} f(x, y) = \begin{bmatrix} 1/x & 1/y \\ 1/y & x/y^2 \end{bmatrix}",
            says="This matrix is semidefinite too, but has the wrong sign off the diagonal.",
        ),
    ],
    require="proved",
)

TWO_PAIRS = ["P, Q, P', Q': distribution", r"t \in [0, 1]"]
MIXED = r"D(t P + (1 - t) P' \| t Q + (1 - t) Q')"
AVERAGED = r"t D(P \| Q) + (1 - t) D(P' \| Q')"

kl_convex = theorem(
    rf"{MIXED} \le {AVERAGED}",
    TWO_PAIRS,
    id="kl.convex",
    known_as="Joint convexity",
    says="Mixing two pairs of laws cannot raise their average divergence.",
    steps=[
        (
            r"\le D(t P \| t Q) + D((1 - t) P' \| (1 - t) Q')",
            "The summand is convex and linear along rays, so it is subadditive",
        ),
        (rf"= {AVERAGED}", "Take out the weights"),
    ],
    also=[
        part(
            rf"{MIXED} \le {AVERAGED}",
            ["P, Q, P', Q': probability measure", r"0 \le t \le 1"],
            says="Under an integral, the same holds on any space.",
        )
    ],
    rests_on=[kl_summand_hessian],
    false_variants=[
        part(rf"{MIXED} \ge {AVERAGED}", says="It is not concave."),
        part(
            rf"{MIXED} < {AVERAGED}",
            ["P, P': positive distribution", "Q := P", "Q' := P'", "0 < t < 1", "TV(P, P') > 0"],
            says="Nor is it strictly convex.",
        ),
    ],
    require="proved",
)

kl_of_two_blocks = theorem(
    r"D(P \otimes K \| Q \otimes L) = D(P \| Q) + \sum_x P(x) D(K(\cdot|x) \| L(\cdot|x))",
    [*PAIR, "K, L: channel"],
    id="lemma.two_blocks",
    kind="lemma",
    known_as="Chain rule for two blocks",
    says="Write two joint laws as a law of the past and a kernel for the next letter. Their divergence is that of the"
    " pasts, plus the mean divergence of the kernels.",
    steps=[
        (r"= D(P \otimes K \| Q \otimes K) + D(P \otimes K \| P \otimes L)", "The log-ratio is a sum of two"),
        (r"= D(P \| Q) + D(P \otimes K \| P \otimes L)", "The first does not depend on the next letter"),
        (r"= D(P \| Q) + \sum_x P(x) D(K(\cdot|x) \| L(\cdot|x))", "In the second, condition on the past"),
    ],
    false_variants=[
        part(
            r"D(P \otimes K \| Q \otimes L) = D(P \| Q) + \sum_x Q(x) D(K(\cdot|x) \| L(\cdot|x))",
            says="The past is averaged under $P$.",
        ),
        part(
            r"D(P \otimes K \| Q \otimes L) = D(P \| Q) + D(K \circ P \| L \circ Q)",
            says="Marginals cannot replace the conditionals.",
        ),
    ],
)

NEXT_LETTER = r"D(P_{X_i \mid X^{i-1}} \| Q_{X_i \mid X^{i-1}} \mid P_{X^{i-1}})"

kl_chain_rule = theorem(
    rf"D(P_{{X^n}} \| Q_{{X^n}}) = \sum_{{i=1}}^n {NEXT_LETTER}",
    [*MEASURES, r"X_1, \dots, X_n: real random variable"],
    id="kl.chain_rule",
    known_as="Chain rule",
    says="The $i$th term is the divergence of the two laws of $X_i$ given the past, averaged over the past under $P$."
    " Either side may be infinite.",
    also=[
        part(
            r"D(P_{X,Y} \| Q_{X,Y}) = D(P_X \| Q_X) + D(P_{Y \mid X} \| Q_{Y \mid X} \mid P_X)",
            [*MEASURES, "X, Y: function"],
            says="It follows by induction from the case of two blocks.",
        )
    ],
    rests_on=[kl_of_two_blocks],
    false_variants=[
        part(
            r"D(P_{X,Y} \| Q_{X,Y}) = D(P_X \| Q_X) + D(P_Y \| Q_Y)",
            [*MEASURES, "X, Y: function"],
            says="Marginals cannot replace the conditionals.",
        )
    ],
    require="proved",
)
