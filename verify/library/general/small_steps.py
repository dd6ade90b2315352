"""Generating functions of a step that is nearly linear, and of a function of two independent draws."""

from verify.library.entries import lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.steps import at, have, use

_TAYLOR = "Taylor's theorem"
_SCALES = [r"0 < s \le 1", r"L, b \ge 0"]
CUBIC = "(6 L^3 + 6 b L)"

lemma("exp_le_cubic", r"e^x \le 1 + x + x^2 / 2 + x^3 e^x", [r"x \ge 0"], known_as=_TAYLOR)
lemma(
    "cube_mul_exp_le",
    r"x^3 e^{a x} \le 6 e^{(L + 1) x}",
    [r"x \ge 0", r"a \le L"],
    known_as=_TAYLOR,
    steps=[r"x^3 \le 6 e^x", r"e^{a x} \le e^{L x}", r"x^3 e^{a x} \le 6 e^x e^{L x}", "= 6 e^{(L + 1) x}"],
)
lemma(
    "exp_le_near_quadratic",
    r"e^x \le 1 + x + p + r",
    [r"|x| \le c", r"x^2 / 2 \le p + q", r"c^3 e^c + q \le r"],
    known_as=_TAYLOR,
    steps=[
        use("exp_remainder_le_abs", x="x"),
        use("exp_le_cubic", x="|x|"),
        r"|x|^3 \le c^3",
        r"e^{|x|} \le e^c",
        r"|x|^3 e^{|x|} \le c^3 e^c",
    ],
)
_REST = f"s^3 {CUBIC} e^{{(L + 1) r}}"
lemma(
    "small_step_at_a_point",
    rf"e^x \le 1 + x + y^2 / 2 + {_REST}",
    [*_SCALES, r"r \ge 0", r"|x| \le s L r", r"|y| \le s L r", r"|x - y| \le b s^2 r^2"],
    known_as=_TAYLOR,
    steps=[
        have(
            r"x^2 / 2 \le y^2 / 2 + s^3 b L r^3",
            use("size_of_product", x="x - y", y="x + y", a="b s^2 r^2", b="2 s L r"),
        ),
        have(
            r"(s L r)^3 e^{s L r} + s^3 b L r^3 \le " + _REST,
            have(r"r^3 e^{s L r} \le 6 e^{(L + 1) r}", use("cube_mul_exp_le", x="r", a="s L")),
            have(r"r^3 \le 6 e^{(L + 1) r}", use("cube_mul_exp_le", x="r", a="0")),
        ),
        use("exp_le_near_quadratic", x="x", c="s L r", p="y^2 / 2", q="s^3 b L r^3", r=_REST),
    ],
)
_GROWTH = "e^{(L + 1) R}"
_EXCESS = f"{mean('X')} - c + w / 2 + s^3 {CUBIC} K"
lemma(
    "generating_of_small_step",
    rf"{mean('e^X')} \le \exp({mean('X')} + w / 2 + s^3 {CUBIC} K)",
    [
        "X, Y, R: real random variable",
        *_SCALES,
        r"R \ge 0",
        r"|X - c| \le s L R",
        r"|Y| \le s L R",
        r"|X - c - Y| \le b s^2 R^2",
        integrable("X"),
        rf"{mean('Y^2')} \le w",
        f"{mean(_GROWTH)} = K",
    ],
    known_as=_TAYLOR,
    steps=[
        everywhere(
            rf"e^{{X - c}} \le 1 + X - c + Y^2 / 2 + s^3 {CUBIC} {_GROWTH}",
            use("small_step_at_a_point", x="X - c", y="Y", r="R"),
        ),
        rf"{mean('e^{X - c}')} \le 1 + {mean('X')} - c + {mean('Y^2')} / 2 + s^3 {CUBIC} {mean(_GROWTH)}",
        rf"\le 1 + {_EXCESS}",
        rf"\le \exp({_EXCESS})",
        use("generating_shift", X="X - c", Y="X", c="c", p=_EXCESS, q=f"{mean('X')} + w / 2 + s^3 {CUBIC} K"),
    ],
)

_W = r"W(u, \omega)"
_SHIFTED = f"e^{{{_W} - B(u)}}"
_ROW = over_u(f"e^{{{_W}}}")
_FACTOR = f"e^{{{mean('B')} + p}}"
# The mean over u is bounded first. Jensen's inequality then puts u outside, and the mean over ω is bounded inside it.
lemma(
    "generating_of_two_draws",
    rf"{mean(_ROW)} \le \exp({mean('B')} + p + q)",
    [
        r"W: \Omega \times \Omega \to \mathbb{R}",
        "B: real random variable",
        integrable("B"),
        rf"\forall \omega : {over_u(_W)} \text{{ is finite}}",
        rf"\forall \omega : {_ROW} \le \exp({over_u(_W)} + p)",
        rf"\forall u \in \Omega : {mean(f'e^{{{_W}}}')} \le \exp(B(u) + q)",
    ],
    known_as="Jensen's inequality and Tonelli's theorem",
    steps=[
        everywhere(
            rf"{_ROW} \le {_FACTOR} {over_u(_SHIFTED)}",
            at(omega=r"\omega"),
            f"{over_u(f'{_W} - B(u)')} = {over_u(_W)} - {mean('B')}",
            use("jensen_exp", X=f"u => {_W} - B(u)"),
            rf"\exp({over_u(_W)} + p) = {_FACTOR} \exp({over_u(f'{_W} - B(u)')})",
            rf"\le {_FACTOR} {over_u(_SHIFTED)}",
        ),
        have(
            rf"\forall u \in \Omega : {mean(_SHIFTED)} \le e^q",
            at(u="u"),
            use("generating_shift", X=_W, Y=f"{_W} - B(u)", c="-B(u)", p="B(u) + q", q="q"),
        ),
        use("tonelli_outcomes", W=rf"u, \omega => {_SHIFTED}"),
        rf"{over_u(mean(_SHIFTED))} \le {over_u('e^q')}",
        "= e^q",
        rf"{mean(over_u(_SHIFTED))} \le e^q",
        rf"{mean(_ROW)} \le {mean(f'{_FACTOR} {over_u(_SHIFTED)}')}",
        f"= {_FACTOR} {mean(over_u(_SHIFTED))}",
        rf"\le {_FACTOR} e^q",
        rf"= \exp({mean('B')} + p + q)",
    ],
)
lemma(
    "generating_of_margins",
    rf"{mean('e^X')} \le e^p",
    ["X: real random variable", rf"\forall t > 0 : {mean('e^X')} \le e^{{p + t}}"],
    known_as="passing to the limit",
    steps=[
        at(t="1"),
        integrable("e^X"),
        use("mean_pos", X="e^X"),
        have(rf"\forall r > 0 : \log {mean('e^X')} \le p + 2 r", at(t="2 r")),
        use("le_of_margins", x=rf"\log {mean('e^X')}", y="p"),
    ],
)
lemma(
    "generating_of_nearby",
    rf"{mean('e^X')} \le \exp({mean('X')} + p + 2 c)",
    [
        "X, Y: real random variable",
        r"|X - Y| \le c",
        integrable("X"),
        integrable("Y"),
        rf"{mean('e^Y')} \le \exp({mean('Y')} + p)",
    ],
    known_as="the monotonicity of means",
    steps=[
        rf"{mean('Y')} \le {mean('X')} + c",
        use("generating_shift", X="Y", Y="Y + c", c="c", p=f"{mean('Y')} + p", q=f"{mean('X')} + p + 2 c"),
        rf"{mean('e^X')} \le {mean('e^{Y + c}')}",
    ],
)
