"""Tilted laws: where the dual formulas are attained, and the step of the EM algorithm."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.dual_formulas import BRACKET, donsker, gibbs
from verify.library.general.likelihood_ratios import KL, LAWS, LOG_RATIO, definition, is_finite, mean
from verify.library.steps import at, cases, have, let, obtain, use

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
_RATIO = r"\frac{dP}{dQ}"
definition(
    "kl_as_mean_under_the_second",
    rf"{KL} = \mathbb{{E}}_Q[{_RATIO} \log {_RATIO}]",
    [LAWS, r"Q = 0 \implies P = 0"],
    steps=[
        let(LOG_RATIO),
        use("log_ratio_of_dominated", P="P"),
        use("kl_as_mean", L=r"\ell(P, Q)"),
        have(
            rf"\forall \omega : Q \cdot ({_RATIO} \log {_RATIO}) = P \ell(P, Q)",
            cases("P > 0", ["Q > 0", f"{_RATIO} = P / Q"], ["P = 0", f"{_RATIO} = 0"]),
        ),
        mean(rf"Q \cdot ({_RATIO} \log {_RATIO})") + " = " + mean(r"P \ell(P, Q)"),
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


def _weight(parameter: str) -> str:
    return rf"e^{{\langle {parameter}, T \rangle}}"


_BETWEEN = r"t \eta + (1 - t) \theta"
_TWO_POINTS = [*_FAMILY, is_finite(mean(_NEW_WEIGHT))]
_ON_THE_CHORD = rf"t \log {mean(_NEW_WEIGHT)} + (1 - t) \log {mean(_OLD_WEIGHT)}"
_MIXED = rf"e^{{t \log u + (1 - t) \log v}} (t {_NEW_WEIGHT} / u + (1 - t) {_OLD_WEIGHT} / v)"
log_partition(
    "exp_below_a_scaled_chord",
    r"e^{t a + (1 - t) b} \le e^{t \log u + (1 - t) \log v} (t e^a / u + (1 - t) e^b / v)",
    ["u, v > 0", r"0 \le t \le 1"],
    steps=[
        let(r"c := t (a - \log u) + (1 - t) (b - \log v)"),
        *(
            step
            for x, y in ("au", "bv")
            for step in (
                use("exp_above_a_tangent", a="c", b=rf"{x} - \log {y}", c="0"),
                rf"e^{{{x} - \log {y}}} = e^{x} / {y}",
            )
        ),
        r"e^c \le t e^a / u + (1 - t) e^b / v",
        r"e^{t a + (1 - t) b} = e^{t \log u + (1 - t) \log v} e^c",
    ],
)
log_partition(
    "partition_below_its_chord",
    rf"{mean(_weight(_BETWEEN))} \le e^{{t \log u + (1 - t) \log v}}",
    [*_TWO_POINTS, r"0 \le t \le 1", "u, v > 0", f"{mean(_NEW_WEIGHT)} = u", f"{mean(_OLD_WEIGHT)} = v"],
    steps=[
        have(
            rf"\forall \omega : {_weight(_BETWEEN)} \le {_MIXED}",
            use("exp_below_a_scaled_chord", a=r"\langle \eta, T \rangle", b=r"\langle \theta, T \rangle"),
            rf"\langle {_BETWEEN}, T \rangle = t \langle \eta, T \rangle + (1 - t) \langle \theta, T \rangle",
        ),
        rf"{mean(_MIXED)} = e^{{t \log u + (1 - t) \log v}}",
        use("mean_mono", X=_weight(_BETWEEN), Y=_MIXED),
    ],
)
_SLOPE = r"\langle \nabla A(\theta), \eta - \theta \rangle"
_AT_XI = mean(_weight(r"\xi"))
log_partition(
    "log_partition_above_its_tangent",
    rf"{_SLOPE} \le A(\eta) - A(\theta)",
    [
        *_TWO_POINTS,
        r"A: \mathbb{R}^d \to \mathbb{R}",
        r"S: subset of \mathbb{R}^d",
        r"S(\theta)",
        "A: differentiable on S",
        rf"\forall \xi \in \mathbb{{R}}^d : {_AT_XI} < \infty \implies A(\xi) = \log {_AT_XI}",
    ],
    steps=[
        *(use("mean_pos", X=weight) for weight in (_OLD_WEIGHT, _NEW_WEIGHT)),
        at(xi=r"\theta"),
        at(xi=r"\eta"),
        have(
            rf"\forall r > 0 : {_SLOPE} \le A(\eta) - A(\theta) + 2 r",
            use("slope_of_short_chords", f="A", x=r"\theta", y=r"\eta", epsilon="r"),
            obtain("t"),
            use("partition_below_its_chord", t="t", u=mean(_NEW_WEIGHT), v=mean(_OLD_WEIGHT)),
            use("mean_pos", X=_weight(_BETWEEN)),
            rf"{mean(_weight(_BETWEEN))} < \infty",
            at(xi=_BETWEEN),
            rf"\log {mean(_weight(_BETWEEN))} \le {_ON_THE_CHORD}",
            rf"A({_BETWEEN}) \le t A(\eta) + (1 - t) A(\theta)",
        ),
        use("le_of_margins", x=_SLOPE, y=r"A(\eta) - A(\theta)"),
    ],
)
