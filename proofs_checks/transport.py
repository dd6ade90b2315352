r"""Transport inequalities

A bound on the moment generating functions of a class of test functions is, by duality, a bound on how far a law of
small divergence can move their means. Bounded functions give Pinsker's inequality, and Lipschitz functions give the
theorem of Bobkov and Götze.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from proofs_checks.duality import ANY_LAWS, change_of_measure, gibbs_principle
from proofs_checks.relative_entropy import BINARY_DIVERGENCE, PAIR
from verify import computed, from_library, part, step, theorem

MEAN_GAP = r"\mathbb{E}_P[g] - \mathbb{E}_Q[g]"
SIGNS = ["g: function", r"-1 \le g \le 1"]

mean_gap_le_tv = theorem(
    rf"|{MEAN_GAP}| \le (b - a) TV(P, Q)",
    [*PAIR, "g: function", r"a \le g \le b"],
    id="lemma.bounded_shift",
    kind="lemma",
    known_as="How far a bounded mean can move",
    also=[
        part(
            rf"|{MEAN_GAP}| \le (b - a) TV(P, Q)",
            [*ANY_LAWS, "g: function", r"a \le g \le b"],
            says="It holds for any two laws, on any space.",
        ),
    ],
    false_variants=[part(rf"|{MEAN_GAP}| \le (b - a) TV(P, Q) / 2", says="An indicator can attain the bound.")],
)

tv_eq_sup = theorem(
    rf"\sup_{{g : |g| \le 1}} ({MEAN_GAP}) = 2 TV(P, Q)",
    [*ANY_LAWS, "g: function"],
    id="transport.tv_dual",
    known_as="Total variation as a supremum",
    says="The best $g$ is the sign of the difference of the densities.",
    also=[
        part(
            r"\sup_A (P(A) - Q(A)) = TV(P, Q)",
            [*ANY_LAWS, "A: event"],
            says="An indicator has half the range, and gives half as much.",
        )
    ],
    rests_on=[mean_gap_le_tv],
    false_variants=[part(rf"{MEAN_GAP} \le TV(P, Q)", [*PAIR, *SIGNS], says="The supremum is twice as large.")],
)

quadratic_sup = theorem(
    r"\sup_\lambda (\lambda a - C \lambda^2 / 2) = \frac{a^2}{2 C}",
    ["C > 0"],
    id="transport.quadratic_sup",
    kind="lemma",
    known_as="The conjugate of a parabola",
    steps=[
        (r"\lambda a - C \lambda^2 / 2 = \frac{a^2}{2 C} - \frac{(a - C \lambda)^2}{2 C}", "Complete the square"),
        (r"\le \frac{a^2}{2 C}", r"The square is not negative, and it vanishes at $\lambda = a / C$"),
    ],
    false_variants=[
        part(r"\sup_\lambda (\lambda a - C \lambda^2 / 2) = \frac{a^2}{C}", says="This is twice too large."),
        part(r"\sup_\lambda (\lambda a - C \lambda^2 / 2) = \frac{a^2}{4 C}", says="This is half the value."),
    ],
)

binary_pinsker = theorem(
    r"D(\mathrm{Bern}(a) \| \mathrm{Bern}(b)) \ge 2 (a - b)^2",
    [r"a, b \in [0, 1]"],
    id="lemma.binary_pinsker",
    kind="lemma",
    known_as="Pinsker's inequality for coins",
    also=[
        part(
            r"\partial_a \partial_a (d(a \| b) - 2 (a - b)^2) = \frac{(1 - 2 a)^2}{a (1 - a)}",
            [r"a, b \in (0, 1)", BINARY_DIVERGENCE],
            says="The reason is that the gap vanishes with its slope at $a = b$, and is convex.",
        )
    ],
    false_variants=[
        part(r"D(\mathrm{Bern}(a) \| \mathrm{Bern}(b)) \ge 2.01 (a - b)^2", says="The constant cannot be raised.")
    ],
)

coin_log_mgf_le = theorem(
    r"\log(1 - p + p e^h) \le p h + \frac{h^2}{8}",
    [r"p \in [0, 1]", r"q := \frac{p e^h}{1 - p + p e^h}"],
    id="lemma.coin",
    kind="lemma",
    known_as="Hoeffding's lemma for a coin",
    steps=[
        (r"= q h - D(\mathrm{Bern}(q) \| \mathrm{Bern}(p))", "The tilted coin $q$ attains Gibbs' principle"),
        step(r"\le q h - 2 (q - p)^2", "Bound the divergence", using=binary_pinsker.at(a="q", b="p")),
        (r"\le p h + \frac{h^2}{8}", "This is the top of the parabola in $q$"),
    ],
    false_variants=[part(r"\log(1 - p + p e^h) \le p h + \frac{h^2}{9}", says="A fair coin needs the constant 8.")],
)

exp_le_chord = theorem(
    r"e^{h t} \le 1 - t + t e^h",
    [r"t \in [0, 1]"],
    id="lemma.chord",
    kind="lemma",
    known_as="The exponential lies below its chords",
    steps=[
        (r"= (1 - t) e^{h t} (1 - h t) + t e^{h t} (1 + h (1 - t))", "Average its tangent at $h t$ over the two ends"),
        (r"\le (1 - t) + t e^{h t} (1 + h (1 - t))", "The tangent lies below it at 0"),
        (r"\le (1 - t) + t e^h", "And it does so at $h$"),
    ],
    false_variants=[part(r"e^{h t} \le 1 - t + t e^h", [r"t \ge 0"], says="Beyond the ends it lies above.")],
)

kl_ge_sq_mean_gap = theorem(
    r"D(P \| Q) \ge 2 (a - b)^2",
    [*PAIR, "g: function", r"0 \le g \le 1", r"a := \mathbb{E}_P[g]", r"b := \mathbb{E}_Q[g]", "h := 4 (a - b)"],
    id="lemma.bounded_mean",
    kind="lemma",
    known_as="The price of moving a bounded mean",
    steps=[
        (r"0 < \mathbb{E}_Q[e^{h g}]", "An exponential is positive"),
        step(r"\le \mathbb{E}_Q[1 - g + g e^h]", "And it is convex", using=exp_le_chord.at(t="g(x)", h="h")),
        ("= 1 - b + b e^h", "Means are linear"),
        step(
            r"D(P \| Q) \ge \mathbb{E}_P[h g] - \log \mathbb{E}_Q[e^{h g}]",
            "Change the measure",
            using=change_of_measure.at(f="h g", part=1),
        ),
        (r"= h a - \log \mathbb{E}_Q[e^{h g}]", "Take out the factor $h$"),
        (r"\ge h a - \log(1 - b + b e^h)", "Use the first three lines"),
        step(r"\ge h a - (b h + \frac{h^2}{8})", "This is the case of a coin", using=coin_log_mgf_le.at(p="b", h="h")),
        ("= 2 (a - b)^2", "Put in the value of $h$, which is the best"),
    ],
    false_variants=[part(r"D(P \| Q) \ge 2 |a - b|", says="A small shift has a price of the second order.")],
)

pinsker = theorem(
    r"D(P \| Q) \ge 2 TV(P, Q)^2",
    [*PAIR, r"A := \{x : P(x) > Q(x)\}"],
    id="pinsker",
    known_as="Pinsker's inequality",
    steps=[
        step(r"\ge 2 (P(A) - Q(A))^2", "An indicator is a bounded function", using=kl_ge_sq_mean_gap.at(g="A")),
        ("= 2 TV(P, Q)^2", "This event attains the total variation"),
    ],
    also=[
        part(
            r"\lim_{t \to 0} \frac{d(1/2 + t \| 1/2)}{t^2} = 2",
            [BINARY_DIVERGENCE],
            says="Nearly fair coins show that the constant cannot be improved.",
        ),
        part(r"D(P \| Q) \ge 2 TV(P, Q)^2", ANY_LAWS, says="It holds for any two laws, on any space."),
    ],
    false_variants=[
        part(r"D(P \| Q) \ge 2.5 TV(P, Q)^2", PAIR, says="The constant is 2."),
        part(r"D(P \| Q) \ge 2 (\sum_x |P(x) - Q(x)|)^2", PAIR, says="Total variation is half of this distance."),
    ],
    require="proved",
)

CENTRED_LOG_MGF = r"\log \mathbb{E}_Q[e^{\lambda (g - \mathbb{E}_Q[g])}]"

hoeffding_lemma = theorem(
    rf"{CENTRED_LOG_MGF} \le \frac{{\lambda^2 (b - a)^2}}{{8}}",
    [
        *["Q: distribution", "g: function", r"a \le g \le b"],
        r"P(x) := Q(x) e^{\lambda g(x)} / \mathbb{E}_Q[e^{\lambda g}]",
    ],
    id="transport.hoeffding_lemma",
    known_as="Hoeffding's lemma",
    says=r"A bounded function is sub-Gaussian; for $|g| \le 1$ the bound is $\lambda^2 / 2$. This is the dual form of"
    " Pinsker's inequality.",
    steps=[
        (rf"= \lambda ({MEAN_GAP}) - D(P \| Q)", "The tilted law $P$ attains Gibbs' principle"),
        step(rf"\le \lambda ({MEAN_GAP}) - 2 TV(P, Q)^2", "Use Pinsker's inequality", using=pinsker.at(P="P", Q="Q")),
        step(
            r"\le |\lambda| (b - a) TV(P, Q) - 2 TV(P, Q)^2",
            "The function is bounded",
            using=mean_gap_le_tv.at(P="P", Q="Q", g="g", a="a", b="b"),
        ),
        (r"\le \frac{\lambda^2 (b - a)^2}{8}", "This is the top of the parabola"),
    ],
    also=[
        part(
            r"\log \mathbb{E}[e^{\lambda (X - \mathbb{E}[X])}] \le \frac{\lambda^2 (b - a)^2}{8}",
            ["X: real random variable", r"a \le X \le b"],
            says="It holds for a variable of any law.",
        ),
    ],
    false_variants=[
        part(
            rf"{CENTRED_LOG_MGF} \le \frac{{\lambda^2}}{{8}}",
            ["Q: distribution", *SIGNS],
            says="The range of a sign has length 2.",
        )
    ],
    timeout=30,
)


def _primal_equals_dual(rng: np.random.Generator) -> Iterator[bool]:
    for size in 8 * [2, 3, 4, 5, 6]:
        points, (p, q) = rng.standard_normal((size, 3)), rng.dirichlet(np.ones(size), 2)
        distances = cdist(points, points).ravel()
        rows, columns = np.kron(np.eye(size), np.ones(size)), np.kron(np.ones(size), np.eye(size))
        cheapest = linprog(distances, A_eq=np.vstack([rows, columns]), b_eq=np.concatenate([p, q]))
        steepest = linprog(q - p, A_ub=(rows - columns).T, b_ub=distances, bounds=(None, None))
        yield abs(cheapest.fun + steepest.fun) < 1e-7


COUPLING = [
    r"J: distribution on \mathcal{X} \times \mathcal{X}",
    r"c: function on \mathcal{X} \times \mathcal{X}",
    "f: function",
    r"P(x) := \sum_y J(x, y)",
    r"Q(y) := \sum_x J(x, y)",
]

kantorovich_rubinstein = theorem(
    computed(
        _primal_equals_dual,
        r"On a metric space, the least mean distance $W_1(P, Q)$ over couplings of $P$ and $Q$ is the largest"
        r" $\mathbb{E}_P[f] - \mathbb{E}_Q[f]$ over 1-Lipschitz $f$. We solve both linear programs on 2 to 6 points.",
    ),
    id="transport.w1_dual",
    known_as="Kantorovich–Rubinstein duality",
    cited="Kantorovich and Rubinstein",
    also=[
        part(
            r"\mathbb{E}_P[f] - \mathbb{E}_Q[f] \le \mathbb{E}_J[c]",
            [*COUPLING, r"\forall x, y : f(x) - f(y) \le c(x, y)"],
            says="One half is elementary: every coupling $J$ bounds every $f$ that is Lipschitz for the distance $c$.",
            steps=[
                (r"= \sum_x \sum_y J(x, y) (f(x) - f(y))", "The two laws are the marginals of the coupling"),
                (r"\le \sum_x \sum_y J(x, y) c(x, y)", "Use the Lipschitz condition"),
            ],
        )
    ],
    false_variants=[
        part(
            r"r |a - b| = TV(\mathrm{Bern}(a), \mathrm{Bern}(b))",
            [r"a, b \in (0, 1)", "r > 0"],
            says="On two points at distance $r$, $W_1$ is the left side: it is total variation only if $r = 1$.",
        )
    ],
)

LOG_MGF_OF_F = r"\log \mathbb{E}_Q[e^{\lambda (f - \mathbb{E}_Q[f])}]"
SHIFT = r"m := \mathbb{E}_P[f] - \mathbb{E}_Q[f]"
TWO_COINS = [r"a, b \in (0, 1)", "C := 1/4", BINARY_DIVERGENCE]

bobkov_gotze = theorem(
    r"\mathbb{E}_P[f] - \mathbb{E}_Q[f] \le \sqrt{2 C D(P \| Q)}",
    [
        *[*ANY_LAWS, "f: function", "C > 0"],
        *(rf"\mathbb{{E}}_{law}[f] \text{{ is finite}}" for law in "PQ"),
        r"\forall \lambda > 0 : \log \mathbb{E}_Q[e^{\lambda f}] \le \lambda \mathbb{E}_Q[f] + C \lambda^2 / 2",
    ],
    id="transport.bobkov_gotze",
    only_for="one function at a time, and the converse on finite alphabets",
    known_as="Bobkov–Götze",
    says=r"Every 1-Lipschitz $f$ is $C$-sub-Gaussian under $Q$ if and only if $W_1(P, Q) \le \sqrt{2 C D(P \| Q)}$ for"
    r" every $P$. By the duality of $W_1$ it is enough to show this for one $f$ at a time. A change of measure, at the"
    r" best $\lambda$, limits the shift $m$ of the mean.",
    using=from_library("transportation_between", v="C"),
    also=[
        part(
            rf"{LOG_MGF_OF_F} \le C \lambda^2 / 2",
            [
                *["Q: positive distribution", "f: function", "C > 0", SHIFT, r"\frac{m^2}{2 C} \le D(P \| Q)"],
                r"P(x) := Q(x) e^{\lambda f(x)} / \mathbb{E}_Q[e^{\lambda f}]",
            ],
            says="Conversely, that limit, at the tilted law, gives sub-Gaussianity.",
            steps=[
                (r"= \lambda m - D(P \| Q)", "The tilted law attains Gibbs' principle"),
                (r"\le \lambda m - \frac{m^2}{2 C}", "Use the hypothesis"),
                (r"\le C \lambda^2 / 2", "This is the top of the parabola"),
            ],
        ),
        part(
            r"|m| = \sqrt{2 C D(\mathcal{N}(m, C) \| \mathcal{N}(0, C))}",
            ["C > 0"],
            says="A shift of a Gaussian by $m$ has $W_1 = |m|$, and attains the bound.",
        ),
    ],
    rests_on=[kantorovich_rubinstein, quadratic_sup, gibbs_principle],
    false_variants=[
        part(r"|a - b| \le \sqrt{C d(a \| b)}", TWO_COINS, says="For two coins $W_1 = |a - b|$. The 2 is needed."),
        part(r"|a - b| \le 2 C d(a \| b)", TWO_COINS, says="So is the square root."),
    ],
)
