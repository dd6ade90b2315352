"""Lower bounds on the tail of a normal variable, and on the mean of the largest of n independent ones.

With L = log n, one of n passes the level u √(2vL) with a chance near 1 − exp(−a exp(L (1 − 3u²/2))). It grows with n.
"""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.generating_functions import FAMILY, INDEPENDENT, X
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import Step, by, cases, have, use

_NORMAL = [X, "v > 0", r"X \sim \mathcal{N}(0, v)"]
_SAMPLE = [FAMILY, INDEPENDENT, "v > 0", r"X_i \sim \mathcal{N}(0, v)"]
_EACH = r"\forall i \in \{1, \dots, n\} : "
_BELL = r"\exp(-\frac{3 t^2}{4 v})"
_LARGEST, _LARGEST_SIZE = r"\max_{i \le n} X_i", r"\max_{i \le n} |X_i|"
tail = partial(lemma, known_as="the lower bound on a normal tail")
maximum = partial(lemma, known_as="the lower bound on a normal maximum")


def _chance(event: str) -> str:
    return rf"\mathbb{{P}}({event})"


tail("erfc_ge", r"\operatorname{erfc}(x) \ge 0.62 e^{-3 x^2 / 2}", [r"x \ge 0"])
_X = r"t / \sqrt{2 v}"
tail(
    "normal_tail_ge",
    rf"{_chance('X > t')} \ge 0.31 {_BELL}",
    [*_NORMAL, r"t \ge 0"],
    steps=[
        rf"{_chance('X > t')} = \operatorname{{erfc}}({_X}) / 2",
        use("erfc_ge", x=_X),
        rf"e^{{-3 ({_X})^2 / 2}} = {_BELL}",
    ],
)
tail(
    "normal_size_tail_ge",
    rf"{_chance('|X| > t')} \ge 0.62 {_BELL}",
    [*_NORMAL, r"t \ge 0"],
    steps=[
        rf"{_chance('|X| > t')} = \operatorname{{erfc}}({_X})",
        use("erfc_ge", x=_X),
        rf"e^{{-3 ({_X})^2 / 2}} = {_BELL}",
    ],
)
lemma(
    "chance_of_max_ge",
    rf"{_chance(f'{_LARGEST} > t')} \ge 1 - e^{{-n p}}",
    [FAMILY, INDEPENDENT, rf"{_chance('X_i > t')} \ge p"],
    known_as="independence",
    steps=[
        have(
            _EACH + _chance(r"X_i \le t") + r" \le e^{-p}",
            use("chances_of_opposites", A="X_i > t", B=r"X_i \le t"),
            r"1 - p \le e^{-p}",
        ),
        use("chance_of_all_le", A=r"X_i \le t", B=rf"{_LARGEST} \le t", r="p"),
        use("chances_of_opposites", A=f"{_LARGEST} > t", B=rf"{_LARGEST} \le t"),
    ],
)
maximum(
    "chance_at_a_share",
    r"1 - \exp(-a e^{l (1 - 3 u^2 / 2)}) \le 1 - e^{-n \cdot (a " + _BELL + ")}",
    [r"n \ge 1", "a, v > 0", r"l \le \log n", r"3 u^2 \le 2", r"t^2 = 2 u^2 v \log n"],
    steps=[
        r"l (1 - 3 u^2 / 2) \le \log n - \frac{3 t^2}{4 v}",
        r"e^{l (1 - 3 u^2 / 2)} \le \exp(\log n - \frac{3 t^2}{4 v})",
        f"= n {_BELL}",
        r"e^{-n \cdot (a " + _BELL + r")} \le \exp(-a e^{l (1 - 3 u^2 / 2)})",
    ],
)
maximum(
    "parabola_below_chances",
    r"0.953 - 0.74 u^2 \le 1 - \exp(-0.62 e^{1.609 (1 - 3 u^2 / 2)})",
    [r"0 \le u \le 0.8"],
)
_PARABOLA, _OVER = "0.953 - 0.74 (t / s)^2", r"\int_0^{0.8 s}"
maximum(
    "normal_largest_size_tail_ge",
    rf"{_PARABOLA} \le {_chance(f'{_LARGEST_SIZE} > t')}",
    [*_SAMPLE, r"n \ge 5", "s > 0", r"s^2 = 2 v \log n", r"0 \le t \le 0.8 s"],
    steps=[
        r"1.609 \le \log n",
        have(_EACH + rf"{_chance('|X_i| > t')} \ge 0.62 {_BELL}", use("normal_size_tail_ge", X="X_i")),
        use("chance_of_max_ge", X="|X_i|", p=f"0.62 {_BELL}"),
        use("chance_at_a_share", n="n", a="0.62", l="1.609", u="t / s"),
        use("parabola_below_chances", u="t / s"),
    ],
)
maximum(
    "normal_largest_size_by_scale",
    rf"0.636 s \le {mean(_LARGEST_SIZE)}",
    [*_SAMPLE, r"n \ge 5", "s > 0", r"s^2 = 2 v \log n"],
    steps=[
        rf"0.636 s \le {_OVER} ({_PARABOLA}) dt",
        have(
            rf"\forall t : 0 \le t \land t \le 0.8 s \implies {_PARABOLA} \le {_chance(f'{_LARGEST_SIZE} > t')}",
            use("normal_largest_size_tail_ge", n="n", t="t"),
        ),
        have(rf"{_OVER} ({_PARABOLA}) dt \le {_OVER} {_chance(f'{_LARGEST_SIZE} > t')} dt", by("term_by_term")),
        use("tails_le_mean", X=_LARGEST_SIZE, b="0.8 s"),
    ],
)
maximum(
    "normal_largest_size_ge",
    rf"0.636 \sqrt{{2 v \log n}} \le {mean(_LARGEST_SIZE)}",
    [*_SAMPLE, r"n \ge 5"],
    steps=[r"0 < \log n", use("normal_largest_size_by_scale", n="n", s=r"\sqrt{2 v \log n}")],
)
_ROOT, _LEVEL = r"\sqrt{v}", r"0.6 \sqrt{2 v \log n}"
maximum(
    "normal_parts",
    mean(r"\max(X, 0)") + rf" \ge 0.398 {_ROOT} \land " + mean(r"\max(-X, 0)") + rf" \le 0.4 {_ROOT}",
    _NORMAL,
    steps=[mean(rf"\max({x}, 0)") + rf" = {_ROOT} / \sqrt{{2 \pi}}" for x in ("X", "-X")]
    + [r"2.5 \le \sqrt{2 \pi}", r"\sqrt{2 \pi} \le 2.51"],
)
_SWITCH = r"X_2 \mathbf{1}\{X_1 \le 0\}"
_OF_TWO: list[Step] = [
    r"\mathbb{E}[X_2] = 0",
    f"{mean(_SWITCH)} = 0",
    everywhere(rf"\max(X_1, 0) + {_SWITCH} \le {_LARGEST}", rf"X_1 \le {_LARGEST}", rf"X_2 \le {_LARGEST}"),
    mean(r"\max(X_1, 0)") + rf" + {mean(_SWITCH)} \le {mean(_LARGEST)}",
]
maximum(
    "normal_maximum_of_two_ge",
    rf"0.398 {_ROOT} \le {mean(_LARGEST)}",
    [*_SAMPLE, r"n \ge 2"],
    steps=[integrable(_LARGEST), use("normal_parts", X="X_1"), *_OF_TWO],
)
_PASSED = _chance(f"{_LARGEST} > t")
maximum(
    "normal_maximum_of_many_ge",
    rf"0.62 t - 0.4 {_ROOT} \le {mean(_LARGEST)}",
    [*_SAMPLE, r"2.5 \le \log n", r"t \ge 0", r"t^2 = 0.72 v \log n"],
    steps=[
        integrable(_LARGEST),
        use("normal_parts", X="X_1"),
        everywhere(rf"t \mathbf{{1}}\{{{_LARGEST} > t\}} - \max(-X_1, 0) \le {_LARGEST}", rf"X_1 \le {_LARGEST}"),
        rf"t {_PASSED} - " + mean(r"\max(-X_1, 0)") + rf" \le {mean(_LARGEST)}",
        have(_EACH + rf"{_chance('X_i > t')} \ge 0.31 {_BELL}", use("normal_tail_ge", X="X_i")),
        use("chance_of_max_ge", X="X_i", p=f"0.31 {_BELL}"),
        use("chance_at_a_share", n="n", a="0.31", l="2.5", u="0.6"),
        r"0.62 \le 1 - \exp(-0.31 e^{2.5 (1 - 3 \cdot 0.6^2 / 2)})",
        rf"0.62 \le {_PASSED}",
    ],
)
_QUARTER = r"\sqrt{v \log n} / 4"
maximum(
    "normal_maximum_ge",
    rf"{_QUARTER} \le {mean(_LARGEST)}",
    _SAMPLE,
    steps=[
        integrable(_LARGEST),
        r"0 \le \log n",
        cases(
            r"2.5 \le \log n",
            [
                rf"{_QUARTER} \le 0.62 \sqrt{{0.72 v \log n}} - 0.4 {_ROOT}",
                use("normal_maximum_of_many_ge", n="n", t=r"\sqrt{0.72 v \log n}"),
            ],
            [
                cases(
                    r"n \ge 2",
                    [rf"{_QUARTER} \le 0.398 {_ROOT}", use("normal_maximum_of_two_ge", n="n", v="v")],
                    [
                        "n = 1",
                        f"{_QUARTER} = 0",
                        r"\mathbb{E}[X_1] = 0",
                        rf"\mathbb{{E}}[X_1] \le {mean(_LARGEST)}",
                    ],
                )
            ],
        ),
    ],
)
maximum(
    "normal_largest_size_ge_for_any_n",
    rf"{_QUARTER} \le {mean(_LARGEST_SIZE)}",
    _SAMPLE,
    steps=[
        integrable(_LARGEST),
        use("normal_maximum_ge", n="n", v="v"),
        everywhere(rf"{_LARGEST} \le {_LARGEST_SIZE}"),
        use("mean_mono", X=_LARGEST, Y=_LARGEST_SIZE),
    ],
)
