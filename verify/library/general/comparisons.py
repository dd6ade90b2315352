"""The ranges of the divergences, and the comparisons among them.

Each is stated twice: for distributions on an alphabet, which the provers for sums do unaided, and with `_between` for
any laws. There it comes from one inequality between the densities, with a constant that is chosen afterwards.
"""

from collections.abc import Sequence

from verify.library.divergences import ESTIMATOR, LE_CAM, LOSSES, two_risks
from verify.library.entries import ENTRIES, lemma
from verify.library.general.likelihood_ratios import (
    CHI2,
    HELLINGER,
    KL,
    TV,
    in_the_mean,
    is_finite,
    mean,
    where_finite,
)
from verify.library.steps import SUPPOSE_NOT, Step, at, cases, have, let, use


def for_both(
    name: str, statement: str, known_as: str, steps: Sequence[Step], given: Sequence[str] = (), laws: str = "P, Q"
) -> None:
    if name not in ENTRIES:
        lemma(name, statement, [f"{laws}: distribution", *given], known_as=known_as)
    lemma(f"{name}_between", statement, [f"{laws}: likelihood ratio", *given], known_as=known_as, steps=steps)


def between(name: str, p: str = "P", q: str = "Q", **others: str) -> Step:
    return use(f"{name}_between", P=p, Q=q, **others)


def tv_as_mean(p: str = "P", q: str = "Q") -> Step:
    return use("tv_as_mean", P=p, Q=q)


def hellinger_as_mean(p: str = "P", q: str = "Q") -> Step:
    return use("hellinger_as_mean", P=p, Q=q)


def gap(p: str = "P", q: str = "Q") -> str:
    return rf"(\sqrt{{{p}}} - \sqrt{{{q}}})^2"


def _at_each_point(low: str, high: str, *steps: Step) -> list[Step]:
    return [have(rf"\forall \omega : {low} \le {high}", *steps), use("mean_mono", X=low, Y=high)]


_RANGE, _SYMMETRY, _TRIANGLE = "the range of the divergence", "symmetry", "the triangle inequality"
_PINSKER, _LE_CAM = "Pinsker's inequality", "Le Cam's inequalities"
_HUBER, _SECOND = "the Bretagnolle–Huber inequality", "the second-moment bound"
_SIZE, _PL, _PE = mean("|P - Q|"), mean("P L"), mean("P e^L")
_AT_A_POINT = [r"p, q \ge 0", "p^2 = p q e^l"]
_POINT = {"p": "P", "q": "Q", "l": "L"}

lemma(
    "gap_le_log_ratio",
    r"a - b \le a \log \frac{a}{b}",
    [r"a, b \ge 0", r"a = 0 \lor b \ne 0"],
    known_as="the tangent of the logarithm",
)
lemma("young_at_a_point", r"p f + p - q e^f \le p l", _AT_A_POINT, known_as="Young's inequality")
lemma(
    "pinsker_at_a_point",
    r"2 t |p - q| + p - q - t^2 (2 p + 4 q) / 3 \le p l",
    _AT_A_POINT,
    known_as=_PINSKER,
    steps=[r"3 (p - q)^2 \le (2 p + 4 q) (p l - p + q)", r"p - q \le p l"],
)
lemma(
    "affinity_at_a_point",
    r"(\sqrt{p} - \sqrt{q})^2 \le p + q - 2 e^c (1 - c) p + e^c p l",
    _AT_A_POINT,
    known_as="the tangent of the exponential",
    steps=[r"e^c p (1 - c - l / 2) \le \sqrt{p q}"],
)
lemma("log_ratio_le_ratio", r"p l \le e^{-c} p e^l + (c - 1) p", [r"p \ge 0"], known_as="the tangent of the logarithm")
lemma("chi2_at_a_point", r"2 t |p - q| + 2 p - q - t^2 q \le p e^l", _AT_A_POINT, known_as="completing the square")

for_both("tv_nonneg", rf"{TV} \ge 0", _RANGE, [tv_as_mean()])
for_both("tv_le_one", rf"{TV} \le 1", _RANGE, [tv_as_mean(), *_at_each_point("|P - Q|", "P + Q")])
for_both("tv_comm", f"{TV} = TV(Q, P)", _SYMMETRY, [tv_as_mean(), tv_as_mean("Q", "P"), f"{_SIZE} = {mean('|Q - P|')}"])
for_both("hellinger_nonneg", rf"{HELLINGER} \ge 0", _RANGE, [hellinger_as_mean()])
for_both("hellinger_le_two", rf"{HELLINGER} \le 2", _RANGE, [hellinger_as_mean(), *_at_each_point(gap(), "P + Q")])
for_both("hellinger_comm", f"{HELLINGER} = H^2(Q, P)", _SYMMETRY, [hellinger_as_mean(), hellinger_as_mean("Q", "P")])
for_both(
    "kl_nonneg",
    rf"{KL} \ge 0",
    "Gibbs' inequality",
    where_finite("kl", *in_the_mean("P - Q", "P L", use("young_at_a_point", f="0", **_POINT)), rf"0 \le {_PL}"),
)
for_both(
    "tv_triangle",
    r"TV(P, R) \le TV(P, Q) + TV(Q, R)",
    _TRIANGLE,
    [tv_as_mean(), tv_as_mean("Q", "R"), tv_as_mean("P", "R"), rf"{mean('|P - R|')} \le {_SIZE} + {mean('|Q - R|')}"],
    laws="P, Q, R",
)
for_both(
    "hellinger_le_tv",
    rf"{HELLINGER} \le 2 {TV}",
    _LE_CAM,
    [tv_as_mean(), hellinger_as_mean(), *_at_each_point(gap(), "|P - Q|")],
)
for_both(
    "tv_sq_le_hellinger",
    rf"{TV}^2 \le {HELLINGER} (1 - {HELLINGER} / 4)",
    _LE_CAM,
    [
        between("hellinger_le_two"),
        have(
            rf"\forall t : 4 t {TV} \le (1 - t^2) {HELLINGER} + 4 t^2",
            tv_as_mean(),
            hellinger_as_mean(),
            let(f"G := {gap()}"),
            rf"2 t {_SIZE} \le (1 - t^2) {mean('G')} + 2 t^2 {mean('P')} + 2 t^2 {mean('Q')}",
        ),
        at(t=rf"2 {TV} / (4 - {HELLINGER})"),
    ],
)
for_both(
    "tv_sq_le_kl",
    rf"2 {TV}^2 \le {KL}",
    _PINSKER,
    where_finite(
        "kl",
        have(
            rf"\forall t : 4 t {TV} - 2 t^2 \le {KL}",
            tv_as_mean(),
            *in_the_mean(
                "2 t |P - Q| + P - Q - t^2 (2 P + 4 Q) / 3", "P L", use("pinsker_at_a_point", t="t", **_POINT)
            ),
            rf"2 t {_SIZE} - 2 t^2 \le {_PL}",
        ),
        at(t=TV),
    ),
)
for_both(
    "exp_kl_le_affinity",
    rf"e^{{-{KL} / 2}} \le 1 - {HELLINGER} / 2",
    "Jensen's inequality",
    [
        between("hellinger_le_two"),
        *where_finite(
            "kl",
            have(
                rf"\forall c : {HELLINGER} \le 2 - 2 e^c (1 - c) + e^c {KL}",
                hellinger_as_mean(),
                *in_the_mean(gap(), "P + Q - 2 e^c (1 - c) P + e^c P L", use("affinity_at_a_point", c="c", **_POINT)),
                rf"{mean(gap())} \le 2 - 2 e^c (1 - c) + e^c {_PL}",
            ),
            at(c=f"-{KL} / 2"),
        ),
    ],
)
for_both("hellinger_le_kl", rf"{HELLINGER} \le {KL}", "the Hellinger bound", [between("exp_kl_le_affinity")])
lemma(
    "square_of_affinity",
    r"v^2 \le 1 - e^{-d}",
    [r"e^{-d / 2} \le 1 - h / 2", r"v^2 \le h (1 - h / 4)"],
    known_as="squaring",
    steps=[r"(e^{-d / 2})^2 = e^{-d}", "e^{-d / 2} > 0"],
)
for_both(
    "bretagnolle_huber",
    rf"{TV}^2 \le 1 - e^{{-{KL}}}",
    _HUBER,
    [
        between("tv_nonneg"),
        between("tv_le_one"),
        between("exp_kl_le_affinity"),
        between("tv_sq_le_hellinger"),
        cases(rf"{KL} < \infty", [use("square_of_affinity", v=TV, d=KL, h=HELLINGER)], []),
    ],
)
for_both("exp_kl_le_overlap", rf"e^{{-{KL}}} / 2 \le 1 - {TV}", _HUBER, [between("bretagnolle_huber")])
for_both(
    "tv_sq_le_chi2",
    rf"4 {TV}^2 \le {CHI2}",
    "the Cauchy–Schwarz inequality",
    where_finite(
        "chi2",
        have(
            rf"\forall t : 4 t {TV} - t^2 \le {CHI2}",
            tv_as_mean(),
            *in_the_mean("2 t |P - Q| + 2 P - Q - t^2 Q", "P e^L", use("chi2_at_a_point", t="t", **_POINT)),
            rf"2 t {_SIZE} + 1 - t^2 \le {_PE}",
        ),
        at(t=f"2 {TV}"),
    ),
)
for_both("chi2_nonneg", rf"{CHI2} \ge 0", _RANGE, [between("tv_sq_le_chi2")])
for_both(
    "kl_le_log_chi2",
    rf"{KL} \le \log(1 + {CHI2})",
    _SECOND,
    [
        between("chi2_nonneg"),
        *where_finite(
            "chi2",
            use("kl_as_mean", L="L"),
            have(
                rf"\forall c : {KL} \le e^{{-c}} (1 + {CHI2}) + c - 1",
                *_at_each_point("P L", "e^{-c} P e^L + (c - 1) P", use("log_ratio_le_ratio", p="P", l="L", c="c")),
                rf"{_PL} \le e^{{-c}} {_PE} + c - 1",
            ),
            at(c=rf"\log(1 + {CHI2})"),
            rf"e^{{-\log(1 + {CHI2})}} (1 + {CHI2}) = 1",
        ),
    ],
)
for_both("kl_le_chi2", rf"{KL} \le {CHI2}", _SECOND, [between("chi2_nonneg"), between("kl_le_log_chi2")])
for_both("hellinger_le_chi2", rf"{HELLINGER} \le {CHI2}", _SECOND, [between("hellinger_le_kl"), between("kl_le_chi2")])

lemma(
    "root_le_of_weights",
    r"\sqrt{c} \le \sqrt{a} + \sqrt{b}",
    [r"a, b, c \ge 0", r"\forall t > 0 : c \le (1 + t) a + (1 + 1 / t) b"],
    known_as="the choice of the best weight",
    steps=[
        SUPPOSE_NOT,
        let(r"s := (\sqrt{c} - \sqrt{a} - \sqrt{b}) / 3"),
        "s > 0",
        at(t=r"(\sqrt{b} + s) / (\sqrt{a} + s)"),
    ],
)
_SIDES = ("P", "Q"), ("Q", "R"), ("P", "R")
for_both(
    "hellinger_triangle",
    r"\sqrt{H^2(P, R)} \le \sqrt{H^2(P, Q)} + \sqrt{H^2(Q, R)}",
    _TRIANGLE,
    [
        *(between("hellinger_nonneg", *side) for side in _SIDES),
        have(
            r"\forall t > 0 : H^2(P, R) \le (1 + t) H^2(P, Q) + (1 + 1 / t) H^2(Q, R)",
            *(hellinger_as_mean(*side) for side in _SIDES),
            rf"{mean(gap('P', 'R'))} \le (1 + t) {mean(gap())} + (1 + 1 / t) {mean(gap('Q', 'R'))}",
        ),
        use("root_le_of_weights", a="H^2(P, Q)", b="H^2(Q, R)", c="H^2(P, R)"),
    ],
    laws="P, Q, R",
)

_TESTS = "Le Cam's two-point bound"
for_both(
    "mean_sub_le_tv",
    rf"\mathbb{{E}}_P[f] - \mathbb{{E}}_Q[f] \le (b - a) {TV}",
    "the dual form of total variation",
    [
        tv_as_mean(),
        is_finite(mean("P f")),
        is_finite(mean("Q f")),
        rf"{mean('P f')} - {mean('Q f')} \le (b - a) {_SIZE} / 2 + (a + b) ({mean('P')} - {mean('Q')}) / 2",
    ],
    ["f: function", r"a \le f \le b"],
)
for_both(
    "mass_sub_le_tv",
    rf"|P(A) - Q(A)| \le {TV}",
    "the definition of total variation",
    [between("tv_comm"), *(between("mean_sub_le_tv", *pair, f=r"\mathbf{1}_A", a="0", b="1") for pair in ("PQ", "QP"))],
    ["A: event"],
)
for_both(
    "two_point_risk",
    rf"c (1 - {TV}) \le \mathbb{{E}}_P[f] + \mathbb{{E}}_Q[g]",
    _TESTS,
    [tv_as_mean(), rf"c ({mean('P')} + {mean('Q')} - {_SIZE}) / 2 \le {mean('P f')} + {mean('Q g')}"],
    ["f, g: function", r"f \ge 0", r"g \ge 0", r"c \le f + g", r"c \ge 0"],
)
for_both(
    "two_point_bound",
    rf"1 - {TV} \le P(A) + Q(B)",
    _TESTS,
    [between("two_point_risk", f=r"\mathbf{1}_A", g=r"\mathbf{1}_B", c="1")],
    ["A, B: event", r"A^c \subseteq B"],
)
for _name, _loss, _gap in LOSSES:
    for_both(
        f"le_cam_{_name}",
        two_risks(_loss, _gap),
        LE_CAM,
        [between("two_point_risk", c=_gap, f=_loss.format("a"), g=_loss.format("b"))],
        ESTIMATOR,
    )
