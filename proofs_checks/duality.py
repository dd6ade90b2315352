r"""Dual representations

Relative entropy and the logarithm of a moment generating function are convex conjugates. One identity gives both
halves of this: tilt $Q$ by $e^f$, and the gap in either variational formula is the divergence of $P$ from the
tilted law.
"""

from proofs_checks.relative_entropy import PAIR, kl_nonneg
from verify import from_library, part, step, theorem

ANY_LAWS = ["P, Q: probability measure"]
ANY_FUNCTION = [*ANY_LAWS, "f: function"]
TILTED = r"Q_f(x) := Q(x) e^{f(x)} / \mathbb{E}_Q[e^f]"
TEST_FUNCTION = [*PAIR, "f: function"]
BRACKET = r"\mathbb{E}_P[f] - \log \mathbb{E}_Q[e^f]"

kl_eq_bracket_add_gap = theorem(
    rf"D(P \| Q) - ({BRACKET}) = D(P \| Q_f)",
    [*TEST_FUNCTION, r"P \ll Q", TILTED],
    id="dv.gap",
    kind="lemma",
    known_as="The duality gap",
    steps=[
        (r"= D(P \| Q e^f) + \log \mathbb{E}_Q[e^f]", "Take $f$ into the logarithm"),
        (r"= D(P \| Q_f)", "Take in the normaliser too, since $P$ has mass 1"),
    ],
    also=[
        part(
            rf"D(P \| Q) - ({BRACKET}) = D(P \| e^f Q / \mathbb{{E}}_Q[e^f])",
            [*ANY_FUNCTION, r"P \ll Q", r"\mathbb{E}_Q[e^f] < \infty", r"\mathbb{E}_P[f] \text{ is finite}"],
            says="It holds for any two laws, on any space.",
        ),
    ],
    false_variants=[
        part(rf"D(P \| Q) - ({BRACKET}) = D(Q_f \| P)", says="The order of the laws matters."),
        part(rf"D(P \| Q) - ({BRACKET}) = D(P \| Q e^f)", says="The tilted law must be normalised."),
    ],
)

change_of_measure = theorem(
    r"\mathbb{E}_P[f] \le D(P \| Q) + \log \mathbb{E}_Q[e^f]",
    [*TEST_FUNCTION, TILTED],
    id="lemma.change_of_measure",
    kind="lemma",
    known_as="Change of measure",
    steps=[
        step(r"\le \mathbb{E}_P[f] + D(P \| Q_f)", "A divergence is not negative", using=kl_nonneg.at(P="P", Q="Q_f")),
        step(
            r"= D(P \| Q) + \log \mathbb{E}_Q[e^f]", "This divergence is the duality gap", using=kl_eq_bracket_add_gap
        ),
    ],
    also=[
        part(
            rf"{BRACKET} \le D(P \| Q)",
            TEST_FUNCTION,
            says="So each test function bounds the divergence from below.",
        ),
        part(
            r"\mathbb{E}_P[f] \le D(P \| Q) + \log \mathbb{E}_Q[e^f]",
            [*ANY_FUNCTION, r"\mathbb{E}_P[f] \text{ is finite}"],
            says="It holds for any two laws, on any space.",
        ),
    ],
    false_variants=[
        part(r"\mathbb{E}_P[f] \le D(Q \| P) + \log \mathbb{E}_Q[e^f]", says="The order of the laws matters.")
    ],
)

FINITE_MOMENT = r"\mathbb{E}_Q[e^f] < \infty"

donsker_varadhan = theorem(
    rf"D(P \| Q) = \sup_{{f : {FINITE_MOMENT}}} ({BRACKET})",
    ANY_FUNCTION,
    id="dv.dual",
    known_as="Donsker–Varadhan",
    says="No $f$ does better, by a change of measure. The log-likelihood ratio, cut off where it is large, comes as"
    r" close as we like, by monotone convergence. If $P \ll Q$ fails, both sides are infinite.",
    also=[
        part(rf"D(P \| Q) = \sup_{{f \text{{ bounded}}}} ({BRACKET})", says="Bounded functions are enough."),
        part(
            rf"{BRACKET} = D(P \| Q)",
            [*ANY_FUNCTION, r"P = e^{f - c} Q", r"\mathbb{E}_P[f] \text{ is finite}"],
            says="The log-likelihood ratio, plus any constant $c$, attains the supremum.",
            using=from_library("bracket_at_the_ratio", c="c"),
        ),
        part(
            rf"{BRACKET} \ge D(P \| Q) - \log(1 + \epsilon)",
            ["P: distribution", "Q: positive distribution", r"\epsilon > 0", r"f(x) := \log(P(x) / Q(x) + \epsilon)"],
            says="Where $P$ has zeros, the supremum is only approached.",
            steps=[
                (r"= \mathbb{E}_P[f] - \log(1 + \epsilon)", "Both laws have mass 1"),
                (r"\ge D(P \| Q) - \log(1 + \epsilon)", "The logarithm increases"),
            ],
        ),
    ],
    rests_on=[change_of_measure],
    false_variants=[
        part(
            r"\mathbb{E}_Q[f] - \log \mathbb{E}_P[e^f] \le D(P \| Q)",
            TEST_FUNCTION,
            says="The laws cannot change places.",
        ),
        part(
            r"\mathbb{E}_P[f] - \mathbb{E}_Q[f] \le D(P \| Q)",
            TEST_FUNCTION,
            says="The mean of $f$ is too small a penalty.",
        ),
    ],
    require="proved",
)

gibbs_principle = theorem(
    r"\log \mathbb{E}_Q[e^f] = \sup_P (\mathbb{E}_P[f] - D(P \| Q))",
    [*TEST_FUNCTION, TILTED],
    id="lemma.gibbs_on_an_alphabet",
    kind="lemma",
    known_as="Gibbs' principle on an alphabet",
    steps=[
        step(
            r"\mathbb{E}_P[f] - D(P \| Q) \le \log \mathbb{E}_Q[e^f]",
            "Change the measure, for any $P$",
            using=change_of_measure,
        ),
        (r"= \mathbb{E}_{Q_f}[f] - D(Q_f \| Q)", "The gap vanishes at the tilted law, which is the maximiser"),
    ],
    false_variants=[
        part(r"\mathbb{E}_P[f] + D(P \| Q) \le \log \mathbb{E}_Q[e^f]", says="The divergence is a penalty."),
    ],
)

gibbs_principle_for_any_law = theorem(
    r"\log \mathbb{E}_Q[e^f] = \sup_{P \ll Q, D(P \| Q) < \infty} (\mathbb{E}_P[f] - D(P \| Q))",
    ["Q: probability measure", "f: function"],
    id="gibbs.dual",
    known_as="Gibbs' variational principle",
    says="On any space, tilt $Q$ on the set where $f$ is at most $t$ in size, and let $t$ grow. Both sides may be"
    " infinite.",
    also=[
        part(
            r"\mathbb{E}_{Q_f}[f] - D(Q_f \| Q) = \log \mathbb{E}_Q[e^f]",
            ["Q: probability measure", "f: function", r"|f| \le c", r"Q_f := e^f Q / \mathbb{E}_Q[e^f]"],
            says="For a bounded $f$ the tilted law is the maximiser.",
            using=from_library("gibbs_attained_if_bounded", a="-c", b="c"),
        ),
    ],
    rests_on=[gibbs_principle],
    false_variants=[
        part(
            r"\mathbb{E}_P[f] - D(Q \| P) \le \log \mathbb{E}_Q[e^f]",
            TEST_FUNCTION,
            says="The reversed penalty is too weak.",
        ),
    ],
    require="proved",
)
