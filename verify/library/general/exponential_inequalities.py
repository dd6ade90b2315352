"""Inequalities between real numbers that bounds on generating functions rest on."""

from verify.library.entries import lemma
from verify.library.steps import at, cases, have, use

_CONVEXITY = "the convexity of the exponential"
_SERIES = "the series of the exponential"
_LIMIT = "passing to the limit"

lemma("exp_le_chord", r"e^{t x} \le 1 - t + t e^x", [r"0 \le t \le 1"], known_as=_CONVEXITY)
lemma(
    "exp_mixture_le",
    r"e^{t x + (1 - t) y} \le t e^x + (1 - t) e^y",
    [r"0 \le t \le 1"],
    known_as=_CONVEXITY,
    steps=[use("exp_le_chord", x="x - y"), r"e^y e^{t (x - y)} \le e^y \cdot (1 - t + t e^{x - y})"],
)
lemma("cosh_le_exp", r"\frac{e^x + e^{-x}}{2} \le e^{x^2 / 2}", known_as=_SERIES)
lemma(
    "hoeffding_two_point",
    r"1 - p + p e^x \le e^{p x + x^2 / 8}",
    [r"0 \le p \le 1"],
    known_as="Hoeffding's lemma for two points",
)
lemma(
    "hoeffding_chord",
    r"e^x \le e^{c^2 / 8} + x \cdot \frac{e^{l + c} - e^l}{c}",
    [r"l \le x \le l + c", "c > 0"],
    known_as="Hoeffding's bound on a chord of the exponential",
    steps=[
        have(
            r"e^l - l \cdot \frac{e^{l + c} - e^l}{c} \le e^{c^2 / 8}",
            cases(
                r"l \le 0",
                [
                    cases(
                        r"0 \le l + c",
                        [use("hoeffding_two_point", p="-l / c", x="c")],
                        [
                            r"e^{l + c} \cdot (1 - l - c) \le 1",
                            r"\frac{e^{l + c} - e^l}{c} \le e^{l + c}",
                            r"1 \le e^{c^2 / 8}",
                        ],
                    )
                ],
                [r"e^l \cdot (1 - l) \le 1", r"e^l \le \frac{e^{l + c} - e^l}{c}", r"1 \le e^{c^2 / 8}"],
            ),
        ),
        use("exp_mixture_le", t="(x - l) / c", x="l + c", y="l"),
        r"e^x = e^{\frac{x - l}{c} (l + c) + (1 - \frac{x - l}{c}) l}",
    ],
)
lemma(
    "exp_remainder_scaled",
    r"e^{t x} - 1 - t x \le t^2 (e^x - 1 - x)",
    [r"0 \le t \le 1", r"x \ge 0"],
    known_as=_SERIES,
)
lemma("exp_remainder_le_abs", r"e^x - 1 - x \le e^{|x|} - 1 - |x|", known_as=_SERIES)
lemma(
    "exp_le_quadratic",
    r"e^x \le 1 + x + x^2 \cdot \frac{e^c - 1 - c}{c^2}",
    [r"x \le c", "c > 0"],
    known_as="the growth of (eˣ − 1 − x)/x²",
    steps=[
        cases(
            r"x \le 0",
            [r"e^x \le 1 + x + x^2 / 2", r"1 / 2 \le \frac{e^c - 1 - c}{c^2}"],
            [r"\frac{e^x - 1 - x}{x^2} \le \frac{e^c - 1 - c}{c^2}"],
        )
    ],
)
lemma(
    "poisson_le_gamma",
    r"\frac{e^{b u} - 1 - b u}{b^2} \le \frac{u^2}{2 (1 - c u)}",
    [r"b \ne 0", r"b \le 3 c", r"c \ge 0", r"u \ge 0", "c u < 1"],
    known_as=_SERIES,
    steps=[
        cases(
            "b > 0",
            [
                have(r"\forall x : x \ge 0 \implies (e^x - 1 - x) (1 - x / 3) \le x^2 / 2"),
                at(x="b u"),
                r"0 \le e^{b u} - 1 - b u",
                r"(e^{b u} - 1 - b u) (1 - c u) \le (e^{b u} - 1 - b u) (1 - b u / 3)",
            ],
            [
                have(r"\forall x : x \le 0 \implies e^x - 1 - x \le x^2 / 2"),
                at(x="b u"),
                r"\frac{e^{b u} - 1 - b u}{b^2} \le u^2 / 2",
                r"\le \frac{u^2}{2 (1 - c u)}",
            ],
        )
    ],
)
lemma(
    "log_remainder_le",
    r"-\log(1 - x) - x \le \frac{x^2}{2 (1 - y)}",
    [r"x \le y", r"0 \le y < 1"],
    known_as="the series of the logarithm",
    steps=[
        cases(
            "x > 0",
            [r"-\log(1 - x) - x \le \frac{x^2}{2 (1 - x)}", r"\le \frac{x^2}{2 (1 - y)}"],
            [r"-\log(1 - x) - x \le x^2 / 2", r"\le \frac{x^2}{2 (1 - y)}"],
        )
    ],
)
lemma("exp_mul_le_one", r"e^x \cdot (1 - x) \le 1", known_as="the bound 1 + x ≤ exp x")
lemma("exp_le_of_le_log", r"e^x \le p", [r"x \le \log p"], known_as="taking exponentials")
lemma("exp_le_add_exp_sq", r"e^x \le x + e^{x^2}", known_as=_SERIES)
lemma("pow_le_exp", r"x^p \le p^p e^{x - p}", [r"x \ge 0", "p > 0"], known_as="the bound log u ≤ u − 1")
lemma(
    "le_exp_of_smaller_rates",
    r"p \le e^{-r}",
    [r"p \le 1", r"\forall q : 0 < q \land q < r \implies p \le e^{-q}"],
    known_as=_LIMIT,
    steps=[
        cases(
            r"p \le e^{-r}",
            [],
            [
                "p > 0",
                r"\log p \le 0",
                r"-r < \log p",
                at(q=r"(r - \log p) / 2"),
                r"\log p \le -(r - \log p) / 2",
            ],
        )
    ],
)
lemma("le_log_of_le_exp", r"\log p \le x", ["p > 0", r"p \le e^x"], known_as="taking logarithms")
