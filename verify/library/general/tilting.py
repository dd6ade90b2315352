"""Tilted laws: where the dual formulas are attained, and the step of the EM algorithm."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.dual_formulas import BRACKET, donsker, gibbs
from verify.library.general.likelihood_ratios import KL, LAWS, is_finite, mean
from verify.library.steps import cases, have, use

_F = "f: function"
_Z = mean("Q e^f")
donsker(
    "bracket_at_the_ratio",
    f"{BRACKET} = {KL}",
    [LAWS, _F, "P = e^{f - c} Q"],
    steps=[
        r"\forall \omega : P^2 = P Q e^{f - c}",
        use("kl_as_mean", P="P", Q="Q", L="f - c"),
        have(r"\forall \omega : Q e^f = e^c P", "P = e^{f - c} Q", "e^c e^{f - c} = e^f"),
        f"{_Z} = {mean('e^c P')}",
        "= e^c",
        rf"\log {_Z} = c",
        use("kl_nonneg_between", P="P", Q="Q"),
        rf"0 \le {mean('P (f - c)')}",
        f"{mean('c P')} = c",
        use("mean_add", X="P (f - c)", Y="c P"),
        f"{mean('P f')} = {mean('P (f - c) + c P')}",
        f"= {KL} + c",
    ],
)
_TILTED = r"e^f Q / \mathbb{E}_Q[e^f]"
gibbs(
    "gibbs_attained_if_bounded",
    rf"\mathbb{{E}}_{{{_TILTED}}}[f] - D({_TILTED} \| Q) = \log \mathbb{{E}}_Q[e^f]",
    ["Q: likelihood ratio", _F, r"a \le f \le b"],
    steps=[
        r"\forall \omega : |f| \le |a| + |b|",
        use("bounded_test_means", P="Q", Q="Q", f="f", c="|a| + |b|"),
        use("integrable_of_dominated", X="(|a| + |b|) (Q e^f)", Y="Q e^f f"),
        use("gibbs_attained", Q="Q", f="f"),
    ],
)

_POSTERIOR = "(f Q / z)"
em = partial(lemma, known_as="the evidence lower bound")
em(
    "log_gain_at_a_point",
    r"(f q / z) \log g \le (f q / z) \log f + q g / z - f q / z",
    [r"f, g, q \ge 0", "z > 0", r"f q / z = 0 \lor g > 0"],
    steps=[cases("f q > 0", ["f > 0", "g > 0", r"\log g - \log f \le g / f - 1"], ["f q / z = 0"])],
)
_OLD, _NEW = (rf"\mathbb{{E}}_{{f Q / z}}[\log {h}]" for h in "fg")
_ABOVE = rf"{_POSTERIOR} \log f + Q g / z - f Q / z"
em(
    "evidence_rises",
    r"z \le \mathbb{E}_Q[g]",
    [
        "Q: likelihood ratio",
        "f, g: function",
        r"f \ge 0",
        r"g \ge 0",
        r"f > 0 \implies g > 0",
        "z > 0",
        r"\mathbb{E}_Q[f] = z",
        is_finite(_OLD),
        rf"{_OLD} \le {_NEW}",
    ],
    steps=[
        cases(
            rf"{mean('Q g')} < \infty",
            [
                have(
                    rf"\forall \omega : {_POSTERIOR} \log g \le {_ABOVE}",
                    use("log_gain_at_a_point", f="f", g="g", q="Q", z="z"),
                ),
                rf"{_NEW} \le {mean(_ABOVE)}",
                rf"= {_OLD} + {mean('Q g')} / z - 1",
            ],
            [],
        )
    ],
)

_OLD_WEIGHT, _NEW_WEIGHT = (rf"e^{{\langle {x}, T \rangle}}" for x in (r"\theta", r"\eta"))
_STEP = r"\langle \eta - \theta, m \rangle"
_TANGENT = rf"e^c ((1 - c) {_OLD_WEIGHT} + \langle \eta - \theta, {_OLD_WEIGHT} T \rangle)"
_FAMILY = [r"T: random vector in \mathbb{R}^d", r"\theta, \eta, m \in \mathbb{R}^d", is_finite(mean(_OLD_WEIGHT))]
_MATCHED = [is_finite(mean(f"{_OLD_WEIGHT} T")), f"{mean(f'{_OLD_WEIGHT} T')} = {mean(_OLD_WEIGHT)} m"]
log_partition = partial(lemma, known_as="the convexity of the log-partition function")
log_partition(
    "exp_above_a_tangent",
    r"e^c ((1 - c) e^a + e^a (b - a)) \le e^b",
    steps=[r"1 + (b - a - c) \le e^{b - a - c}", "e^b = e^c e^a e^{b - a - c}"],
)
log_partition(
    "partition_above_its_tangent",
    rf"e^c {mean(_OLD_WEIGHT)} \le {mean(_NEW_WEIGHT)}",
    [*_FAMILY, *_MATCHED, f"c = {_STEP}"],
    steps=[
        have(
            rf"\forall \omega : {_TANGENT} \le {_NEW_WEIGHT}",
            use("exp_above_a_tangent", a=r"\langle \theta, T \rangle", b=r"\langle \eta, T \rangle", c="c"),
            rf"\langle \eta - \theta, {_OLD_WEIGHT} T \rangle"
            rf" = {_OLD_WEIGHT} (\langle \eta, T \rangle - \langle \theta, T \rangle)",
        ),
        use("mean_inner", H=r"\eta - \theta", M=f"{_OLD_WEIGHT} T"),
        rf"\langle \eta - \theta, {mean(f'{_OLD_WEIGHT} T')} \rangle = c {mean(_OLD_WEIGHT)}",
        f"{mean(_TANGENT)} = e^c {mean(_OLD_WEIGHT)}",
        use("mean_mono", X=_TANGENT, Y=_NEW_WEIGHT),
    ],
)
log_partition(
    "moment_matching",
    rf"\langle \eta, m \rangle - \log {mean(_NEW_WEIGHT)} \le \langle \theta, m \rangle - \log {mean(_OLD_WEIGHT)}",
    [*_FAMILY, *_MATCHED, is_finite(mean(_NEW_WEIGHT))],
    steps=[
        use("partition_above_its_tangent", c=_STEP),
        *(use("mean_pos", X=weight) for weight in (_OLD_WEIGHT, _NEW_WEIGHT)),
        rf"{_STEP} = \langle \eta, m \rangle - \langle \theta, m \rangle",
        rf"{_STEP} + \log {mean(_OLD_WEIGHT)} \le \log {mean(_NEW_WEIGHT)}",
    ],
)
