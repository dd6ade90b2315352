"""The risk of soft thresholding, and the noise level that it reproduces."""

from verify.library.entries import axiom, lemma
from verify.library.general.means import X, everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import SUPPOSE_NOT, at, cases, have, obtain, take, use

_LINE = r"f: \mathbb{R} \to \mathbb{R}"
_WITHIN = r"\forall x, y : a \le x \land x \le b \land a \le y \land y \le b \implies"
axiom(
    "intermediate_value",
    r"\exists t : a \le t \land t \le b \land f(t) = c",
    [_LINE, r"K \in \mathbb{R}", r"a \le b", r"f(a) \le c \le f(b)", rf"{_WITHIN} |f(x) - f(y)| \le K |x - y|"],
    known_as="the intermediate value theorem",
)


# R(m, α) is the mean of (η(m + Z) − m)², for a standard normal Z and the soft threshold η at α.
RISK = [
    r"\phi(z) := e^{-z^2 / 2} / \sqrt{2 \pi}",
    r"k(m, a) := \Phi(m - a) + \Phi(-m - a)",
    r"R(m, a) := (1 + a^2) k(m, a) + m^2 (1 - k(m, a)) - (a - m) \phi(a + m) - (a + m) \phi(a - m)",
]


def risk(m: str, alpha: str = r"\alpha") -> str:
    return f"R({m}, {alpha})"


_SLOPE = "the slope of the risk"
lemma("threshold_risk_is_even", f"{risk('-m')} = {risk('m')}", RISK, known_as="the symmetry of the normal law")
lemma(
    "threshold_risk_rises", rf"{risk('a')} \le {risk('b')}", [*RISK, r"\alpha \ge 0", r"0 \le a \le b"], known_as=_SLOPE
)
lemma(
    "threshold_risk_rises_slowly",
    rf"{risk('b')} - b^2 \le {risk('a')} - a^2",
    [*RISK, r"\alpha \ge 0", r"0 \le a \le b"],
    known_as=_SLOPE,
)
lemma(
    "null_risk_falls",
    rf"{risk('0', 'b')} < {risk('0', 'a')}",
    [*RISK, r"0 \le a < b"],
    known_as="Mills' inequality",
)

_FIXED = "the monotonicity of the risk"
_RISING = [
    _LINE,
    r"\forall a, b : 0 \le a \land a \le b \implies 0 \le f(b) - f(a) \le b^2 - a^2",
    r"\forall a : f(-a) = f(a)",
]
_SIGNAL = [X, *_RISING, integrable("X^2")]
lemma(
    "rise_at_scales",
    r"0 \le f(t x) - f(s x) \le (t^2 - s^2) x^2",
    [*_RISING, r"0 \le s \le t"],
    known_as=_FIXED,
    steps=[
        cases(
            r"0 \le x",
            [at(a="s x", b="t x")],
            [at(a="-(s x)", b="-(t x)"), at(a="s x"), at(a="t x")],
        )
    ],
)
lemma(
    "integrable_at_a_scale",
    integrable("f(t X)"),
    [*_SIGNAL, r"t \ge 0"],
    known_as="domination",
    steps=[
        everywhere(r"|f(t X)| \le |f(0)| + t^2 X^2", use("rise_at_scales", s="0", x="X"), "f(0 X) = f(0)"),
        use("integrable_of_dominated", X="|f(0)| + t^2 X^2", Y="f(t X)"),
    ],
)
lemma(
    "mean_rise_at_scales",
    rf"0 \le {mean('f(t X)')} - {mean('f(s X)')} \le (t^2 - s^2) {mean('X^2')}",
    [*_SIGNAL, r"0 \le s \le t"],
    known_as=_FIXED,
    steps=[
        use("integrable_at_a_scale", t="s"),
        use("integrable_at_a_scale", t="t"),
        everywhere(r"0 \le f(t X) - f(s X) \le (t^2 - s^2) X^2", use("rise_at_scales", x="X")),
        rf"{mean('f(s X)')} \le {mean('f(t X)')}",
        rf"{mean('f(t X)')} - {mean('f(s X)')} \le (t^2 - s^2) {mean('X^2')}",
    ],
)
_GROWTH = r"\forall s, t : 0 \le s \land s \le t \implies 0 \le g(t) - g(s) \le (t^2 - s^2) M"
_LEVEL = [r"g: \mathbb{R} \to \mathbb{R}", r"M \in \mathbb{R}", r"M \ge 0", _GROWTH, "w > 0"]
_END = "(1 + (c - g(0)) / w)"
lemma(
    "level_is_reached",
    r"\exists r : 0 < r \land w r^2 + g(r) = c",
    [*_LEVEL, "g(0) < c"],
    known_as="the intermediate value theorem",
    steps=[
        have(
            r"\forall b, x, y : 0 \le x \land x \le y \land y \le b \implies "
            r"|(w x^2 + g(x)) - (w y^2 + g(y))| \le 2 b (w + M) (y - x)",
            at(s="x", t="y"),
            r"0 \le y^2 - x^2 \le 2 b (y - x)",
            r"(w + M) (y^2 - x^2) \le 2 b (w + M) (y - x)",
        ),
        have(
            rf"\forall p, q : 0 \le p \land p \le {_END} \land 0 \le q \land q \le {_END} \implies "
            rf"|(w p^2 + g(p)) - (w q^2 + g(q))| \le 2 {_END} (w + M) |p - q|",
            cases(r"p \le q", [at(b=_END, x="p", y="q")], [at(b=_END, x="q", y="p")]),
        ),
        have(rf"c \le w {_END}^2 + g({_END})", at(s="0", t=_END)),
        use("intermediate_value", f="x => w x^2 + g(x)", a="0", b=_END, K=f"2 {_END} (w + M)", c="c"),
        obtain("z"),
        r"z = 0 \implies g(z) = g(0)",
        take("z"),
    ],
)


def _evolves(tau: str, f: str) -> str:
    return rf"{tau}^2 = \sigma^2 + {mean(f'{tau}^2 {f}')} / \delta"


def _of(tau: str) -> str:
    return f"f(X / {tau})"


_NOISE = [r"\sigma, \delta > 0"]
lemma(
    "evolution_by_scale",
    rf"{mean('r^2 f(X / r)')} = r^2 {mean('f(t X)')}",
    [*_SIGNAL, "r > 0", "r t = 1"],
    known_as="the linearity of means",
    steps=[
        use("integrable_at_a_scale", t="t"),
        everywhere("r^2 f(X / r) = r^2 f(t X)", "X / r = t X"),
        f"{mean('r^2 f(X / r)')} = {mean('r^2 f(t X)')}",
    ],
)
_EVOLUTION = "the intermediate value theorem, for a risk that grows more slowly than the noise"
lemma(
    "noise_level_exists",
    r"\exists \tau : 0 < \tau \land " + _evolves(r"\tau", _of(r"\tau")),
    [*_SIGNAL, *_NOISE, r"f(0) < \delta"],
    known_as=_EVOLUTION,
    steps=[
        have(rf"\forall t : {integrable('f(|t| X)')}", use("integrable_at_a_scale", t="|t|")),
        have(
            rf"\forall s, t : 0 \le s \land s \le t \implies 0 \le {mean('f(|t| X)')} - {mean('f(|s| X)')}"
            rf" \le (t^2 - s^2) {mean('X^2')}",
            use("mean_rise_at_scales", s="|s|", t="|t|"),
            rf"(|t|^2 - |s|^2) {mean('X^2')} = (t^2 - s^2) {mean('X^2')}",
        ),
        have(f"{mean('f(|0| X)')} = f(0)", everywhere("f(|0| X) = f(0)")),
        use("level_is_reached", g="t => " + mean("f(|t| X)"), M=mean("X^2"), w=r"\delta \sigma^2", c=r"\delta"),
        obtain("z"),
        use("evolution_by_scale", r="1 / z", t="|z|"),
        use("integrable_at_a_scale", t="|z|"),
        take("1 / z"),
    ],
)
lemma(
    "noise_level_le",
    r"q \le p",
    [*_SIGNAL, *_NOISE, "p, q > 0", _evolves("p", _of("p")), _evolves("q", _of("q"))],
    known_as=_FIXED,
    steps=[
        SUPPOSE_NOT,
        use("evolution_by_scale", r="p", t="1 / p"),
        use("evolution_by_scale", r="q", t="1 / q"),
        use("integrable_at_a_scale", t="1 / p"),
        use("integrable_at_a_scale", t="1 / q"),
        use("mean_rise_at_scales", s="1 / q", t="1 / p"),
        rf"{mean('f(1 / p X)')} = \delta - \delta \sigma^2 / p^2".replace("1 / p X", "(1 / p) X"),
        rf"{mean('f(1 / q X)')} = \delta - \delta \sigma^2 / q^2".replace("1 / q X", "(1 / q) X"),
        r"\delta \sigma^2 / q^2 < \delta \sigma^2 / p^2",
    ],
)
_AS_RISK = [
    have(
        rf"\forall a, b : 0 \le a \land a \le b \implies 0 \le {risk('b')} - {risk('a')} \le b^2 - a^2",
        use("threshold_risk_rises", a="a", b="b"),
        use("threshold_risk_rises_slowly", a="a", b="b"),
    ),
    have(rf"\forall a : {risk('-a')} = {risk('a')}", use("threshold_risk_is_even", m="a")),
]
_THRESHOLDED = [*RISK, X, integrable("X^2"), *_NOISE, r"\alpha \ge 0"]
lemma(
    "state_evolution_exists",
    r"\exists \tau : 0 < \tau \land (0 < \tau \implies " + _evolves(r"\tau", risk(r"X / \tau")) + ")",
    [*_THRESHOLDED, rf"{risk('0')} < \delta"],
    known_as=_EVOLUTION,
    steps=[*_AS_RISK, use("noise_level_exists", f="m => " + risk("m")), obtain("z"), take("z")],
)
lemma(
    "state_evolution_unique",
    "p = q",
    [*_THRESHOLDED, "p, q > 0", _evolves("p", risk("X / p")), _evolves("q", risk("X / q"))],
    known_as=_FIXED,
    steps=[
        *_AS_RISK,
        use("noise_level_le", f="m => " + risk("m"), p="p", q="q"),
        use("noise_level_le", f="m => " + risk("m"), p="q", q="p"),
    ],
)
lemma(
    "integrable_threshold_risk",
    integrable(r"\tau^2 " + risk(r"X / \tau")),
    [*RISK, X, integrable("X^2"), r"\alpha \ge 0", r"\tau > 0"],
    known_as="domination",
    steps=[
        *_AS_RISK,
        use("integrable_at_a_scale", f="m => " + risk("m"), t=r"1 / \tau"),
        use("evolution_by_scale", f="m => " + risk("m"), r=r"\tau", t=r"1 / \tau"),
    ],
)
