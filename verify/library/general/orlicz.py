"""The ψ₁ and ψ₂ norms: they are norms, and they bound tails, moments and generating functions."""

from verify.library.entries import lemma
from verify.library.general.generating_functions import MEAN, XY, X, below, mgf
from verify.library.steps import SUPPOSE_NOT, Step, at, cases, have, use

_DEFINITION = "the definition of the norm"


def norm(k: int, x: str = "X") -> str:
    return rf"\|{x}\|_{{\psi_{k}}}"


def _ratio(k: int, x: str, t: str) -> str:
    return rf"\frac{{|{x}|}}{{{t}}}" if k == 1 else rf"\frac{{({x})^2}}{{({t})^2}}"


def admits(k: int, t: str = "t", x: str = "X") -> str:
    return rf"{mgf(_ratio(k, x, t))} \le 2"


def _a_norm(k: int) -> None:
    psi, within = f"psi{k}", rf"{norm(k)} \le K"
    own, other, both = (
        _ratio(k, x, t) for x, t in ((r"X(\omega)", "a"), (r"Y(\omega)", "b"), (r"X(\omega) + Y(\omega)", "a + b"))
    )
    lemma(f"{psi}_nonneg", rf"0 \le {norm(k)}", [X], known_as=_DEFINITION)
    lemma(f"{psi}_le", rf"{norm(k)} \le t", [X, "t > 0", admits(k)], known_as=_DEFINITION)
    lemma(
        f"{psi}_admits",
        admits(k),
        [X, within, "K < t"],
        known_as=_DEFINITION,
        steps=[
            use(f"{psi}_nonneg", X="X"),
            "0 < t",
            SUPPOSE_NOT,
            have(
                rf"\forall s : 0 < s \implies ({admits(k, 's')} \implies t \le s)",
                SUPPOSE_NOT,
                rf"{mgf(_ratio(k, 'X', 't'))} \le {mgf(_ratio(k, 'X', 's'))}",
            ),
            rf"t \le {norm(k)}",
        ],
    )
    lemma(
        f"{psi}_le_of_larger",
        within,
        [X, r"K \ge 0", rf"\forall t : K < t \implies {admits(k)}"],
        known_as=_DEFINITION,
        steps=[
            have(rf"\forall s : K < s \implies {norm(k)} \le s", at(t="s"), use(f"{psi}_le", t="s")),
            use(f"{psi}_nonneg", X="X"),
            at(s="K + 1"),
            cases(within, [], [at(s=f"(K + {norm(k)}) / 2")]),
        ],
    )
    lemma(
        f"{psi}_le_of_dominated",
        rf"{norm(k, 'Y')} \le c K",
        [XY, within, r"c \ge 0", r"|Y| \le c |X|"],
        known_as="the scaling of a norm",
        steps=[
            use(f"{psi}_nonneg", X="X"),
            have(
                rf"\forall t : c K < t \implies {admits(k, 't', 'Y')}",
                use(f"{psi}_admits", t="K + (t - c K) / (c + 1)"),
                rf"{mgf(_ratio(k, 'Y', 't'))} \le {mgf(_ratio(k, 'X', 'K + (t - c K) / (c + 1)'))}",
            ),
            use(f"{psi}_le_of_larger", X="Y", K="c K"),
        ],
    )
    least = r"b / \log 2" if k == 1 else r"b / \sqrt{\log 2}"
    lemma(
        f"{psi}_of_bounded",
        rf"{norm(k)} \le {least}",
        [X, r"|X| \le b"],
        known_as=_DEFINITION,
        steps=[
            r"0 \le \mathbb{E}[|X|] \le b",
            have(
                rf"\forall t : {least} < t \implies {admits(k)}",
                r"\forall \omega : " + _ratio(k, r"X(\omega)", "t") + r" \le \log 2",
                rf"{mgf(_ratio(k, 'X', 't'))} \le \mathbb{{E}}[\exp(\log 2 + 0 \cdot X)]",
            ),
            use(f"{psi}_le_of_larger", K=least),
        ],
    )
    lemma(
        f"{psi}_admits_sum",
        admits(k, "a + b", "X + Y"),
        [XY, "a, b > 0", admits(k, "a"), admits(k, "b", "Y")],
        known_as="the convexity of the exponential",
        steps=[
            have(
                rf"\forall \omega : \exp({both})"
                rf" \le \frac{{a}}{{a + b}} \exp({own}) + \frac{{b}}{{a + b}} \exp({other})",
                use("exp_mixture_le", t="a / (a + b)", x=own, y=other),
                rf"{both} \le \frac{{a}}{{a + b}} {own} + (1 - \frac{{a}}{{a + b}}) {other}",
            ),
            mgf(_ratio(k, "X + Y", "a + b"))
            + rf" \le \frac{{a}}{{a + b}} {mgf(_ratio(k, 'X', 'a'))} + \frac{{b}}{{a + b}} {mgf(_ratio(k, 'Y', 'b'))}",
        ],
    )
    lemma(
        f"{psi}_add_le",
        rf"{norm(k, 'X + Y')} \le K + L",
        [XY, within, rf"{norm(k, 'Y')} \le L"],
        known_as="the triangle inequality",
        steps=[
            use(f"{psi}_nonneg", X="X"),
            use(f"{psi}_nonneg", X="Y"),
            have(
                rf"\forall t : K + L < t \implies {admits(k, 't', 'X + Y')}",
                use(f"{psi}_admits", t="(t + K - L) / 2"),
                use(f"{psi}_admits", X="Y", K="L", t="(t + L - K) / 2"),
                use(f"{psi}_admits_sum", a="(t + K - L) / 2", b="(t + L - K) / 2"),
            ),
            use(f"{psi}_le_of_larger", X="X + Y", K="K + L"),
        ],
    )
    decay = _ratio(k, "t", "K")
    lemma(
        f"{psi}_tail",
        r"\mathbb{P}(A) \le p",
        ["A: event", X, r"A \implies |X| \ge t", within, "K > 0", r"t \ge 0", rf"\log 2 - {decay} \le \log p"],
        known_as="Markov's inequality",
        steps=[
            have(
                rf"\forall q : 0 < q \land q < {decay} \implies \mathbb{{P}}(A) / 2 \le e^{{-q}}",
                use(f"{psi}_admits", t="t / q" if k == 1 else r"t / \sqrt{q}"),
                use("markov", X=r"\exp(" + _ratio(k, "X", "t / q" if k == 1 else r"t / \sqrt{q}") + ")", t="e^q"),
            ),
            use("le_exp_of_smaller_rates", p=r"\mathbb{P}(A) / 2", r=decay),
            use("exp_le_of_le_log", x=rf"\log 2 - {decay}"),
            rf"2 \exp(-{decay}) = \exp(\log 2 - {decay})",
        ],
    )


_a_norm(1)
_a_norm(2)

_MARGIN = "(t - K L) / (K + L + 1 + t)"
_SQUARES = [_ratio(2, x, t) for x, t in ((r"X(\omega)", "a"), (r"Y(\omega)", "b"))]
lemma(
    "psi1_admits_product",
    admits(1, "t", "X Y"),
    [XY, "a, b > 0", r"a b \le t", admits(2, "a"), admits(2, "b", "Y")],
    known_as="Young's inequality",
    steps=[
        have(
            rf"\forall \omega : \exp(|X(\omega) Y(\omega)| / t) \le \exp({_SQUARES[0]}) / 2 + \exp({_SQUARES[1]}) / 2",
            use("exp_mixture_le", t="1 / 2", x=_SQUARES[0], y=_SQUARES[1]),
            r"|X(\omega) Y(\omega)| / t \le |X(\omega) Y(\omega)| / (a b)",
            rf"\le {_SQUARES[0]} / 2 + {_SQUARES[1]} / 2",
        ),
        rf"{mgf(_ratio(1, 'X Y', 't'))} \le {mgf(_ratio(2, 'X', 'a'))} / 2 + {mgf(_ratio(2, 'Y', 'b'))} / 2",
    ],
)
lemma(
    "psi1_mul_le",
    rf"{norm(1, 'X Y')} \le K L",
    [XY, rf"{norm(2)} \le K", rf"{norm(2, 'Y')} \le L"],
    known_as="Young's inequality",
    steps=[
        use("psi2_nonneg", X="X"),
        use("psi2_nonneg", X="Y"),
        have(
            rf"\forall t : K L < t \implies {admits(1, 't', 'X Y')}",
            use("psi2_admits", t=f"K + {_MARGIN}"),
            use("psi2_admits", X="Y", K="L", t=f"L + {_MARGIN}"),
            use("psi1_admits_product", a=f"K + {_MARGIN}", b=f"L + {_MARGIN}"),
        ),
        use("psi1_le_of_larger", X="X Y", K="K L"),
    ],
)
lemma(
    "psi1_le_psi2",
    rf"{norm(1)} \le K / \sqrt{{\log 2}}",
    [X, rf"{norm(2)} \le K"],
    known_as="Young's inequality",
    steps=[use("psi2_of_bounded", X="1", b="1"), use("psi1_mul_le", Y="1", L=r"1 / \sqrt{\log 2}")],
)
lemma(
    "psi2_le_of_square",
    rf"{norm(2)} \le \sqrt{{K}}",
    [X, rf"{norm(1, 'X^2')} \le K"],
    known_as=_DEFINITION,
    steps=[
        use("psi1_nonneg", X="X^2"),
        have(rf"\forall t : \sqrt{{K}} < t \implies {admits(2)}", use("psi1_admits", X="X^2", t="t^2")),
        use("psi2_le_of_larger", K=r"\sqrt{K}"),
    ],
)

# Moments.
MOMENT = r"\|X\|_{L^p}"
lemma(
    "moment_norm_le_of_exponential",
    rf"{MOMENT} \le t p e^{{q / p - 1}}",
    [X, "p, t > 0", below("q", "|X| / t")],
    known_as="the bound of a power by an exponential",
    steps=[
        have(
            r"\forall \omega : |X(\omega)|^p \le (t p)^p e^{-p} \exp(|X(\omega)| / t)",
            use("pow_le_exp", x=r"|X(\omega)| / t"),
            r"t^p (|X(\omega)| / t)^p \le t^p p^p \exp(|X(\omega)| / t - p)",
        ),
        rf"\mathbb{{E}}[|X|^p] \le (t p)^p e^{{-p}} {mgf('|X| / t')}",
        r"\le (t p)^p e^{-p} e^q",
        use("power_mono", x=r"\mathbb{E}[|X|^p]", y="(t p)^p e^{-p} e^q", p="1 / p"),
        "((t p)^p e^{-p} e^q)^{1 / p} = t p e^{q / p - 1}",
    ],
)
lemma(
    "le_of_larger",
    r"x \le c K",
    [r"c \ge 0", r"\forall t : K < t \implies x \le c t"],
    known_as="passing to the limit",
    steps=[cases(r"x \le c K", [], [at(t="K + (x - c K) / (c + 1)")])],
)


def _moments(k: int, growth: str, *steps: Step) -> None:
    lemma(
        f"psi{k}_moments",
        rf"{MOMENT} \le {growth} K",
        [X, r"p \ge 1", rf"{norm(k)} \le K"],
        known_as=f"the growth of moments under a ψ{'₁₂'[k - 1]} norm",
        steps=[
            use(f"psi{k}_nonneg", X="X"),
            have(rf"\forall t : K < t \implies {MOMENT} \le {growth} t", use(f"psi{k}_admits", t="t"), *steps),
            at(t="K + 1"),
            use("le_of_larger", x=MOMENT, c=growth),
        ],
    )


_moments(1, "p", use("moment_norm_le_of_exponential", q=r"\log 2"), r"e^{\log(2) / p - 1} \le 1")
_moments(
    2,
    r"\sqrt{p}",
    mgf(r"|X| / (t / \sqrt{p})") + rf" \le e^{{p / 4}} {mgf(_ratio(2, 'X', 't'))}",
    use("moment_norm_le_of_exponential", t=r"t / \sqrt{p}", q=r"p / 4 + \log 2"),
    r"e^{(p / 4 + \log 2) / p - 1} \le 1",
)

# Generating functions.


def _near_zero(k: int, excess: str) -> list[Step]:
    """For |λ| t ≤ 1, once exp(λX) ≤ 1 + λX + λ²t² (Φ(X/t) − 1) is known, and E Φ(X/t) ≤ 1 + excess."""
    return [
        rf"{mgf()} \le 1 + \lambda {MEAN} + \lambda^2 t^2 \cdot ({mgf(_ratio(k, 'X', 't'))} - 1)",
        rf"\le 1 + \lambda {MEAN} + {excess} \lambda^2 t^2",
        rf"\le \exp(\lambda {MEAN} + {excess} \lambda^2 t^2)",
    ]


def _pointwise(k: int, *steps: Step) -> Step:
    ratio = _ratio(k, r"X(\omega)", "t")
    bound = rf"1 + \lambda X(\omega) + \lambda^2 t^2 \cdot (\exp({ratio}) - 1)"
    return have(rf"\forall \omega : \exp(\lambda X(\omega)) \le {bound}", *steps)


def _integrable(k: int) -> Step:
    return use("integrable_of_dominated", X=rf"t \exp({_ratio(k, 'X', 't')})", Y="X")


lemma(
    "psi1_generating",
    below(rf"\lambda {MEAN} + c \lambda^2 t^2"),
    [X, "t > 0", mgf(_ratio(1, "X", "t")) + r" \le 1 + c", r"t |\lambda| \le 1"],
    known_as="the series of the exponential",
    steps=[
        _integrable(1),
        _pointwise(
            1,
            use("exp_remainder_le_abs", x=r"\lambda X(\omega)"),
            use("exp_remainder_scaled", t=r"t |\lambda|", x=r"|X(\omega)| / t"),
            r"|\lambda X(\omega)| = t |\lambda| \cdot (|X(\omega)| / t)",
        ),
        *_near_zero(1, "c"),
    ],
)
lemma(
    "psi2_generating",
    below(rf"\lambda {MEAN} + 5 \lambda^2 t^2 / 2"),
    [X, "t > 0", admits(2)],
    known_as="the series of the exponential",
    steps=[
        _integrable(2),
        cases(
            r"\lambda^2 t^2 \le 1",
            [
                _pointwise(
                    2,
                    use("exp_le_add_exp_sq", x=r"\lambda X(\omega)"),
                    use("exp_le_chord", t=r"\lambda^2 t^2", x=_ratio(2, r"X(\omega)", "t")),
                ),
                *_near_zero(2, "1"),
                rf"\le \exp(\lambda {MEAN} + 5 \lambda^2 t^2 / 2)",
            ],
            [
                rf"1 - \lambda^2 t^2 / 4 - \lambda {MEAN} \le {mgf(_ratio(2, 'X', 't'))}",
                rf"{mgf()} \le \exp(\lambda^2 t^2 / 4) {mgf(_ratio(2, 'X', 't'))}",
                r"\le \exp(\lambda^2 t^2 / 4 + \log 2)",
                r"\log 2 \le 1",
                r"\exp(\lambda^2 t^2 / 4 + \log 2) \le " + rf"\exp(\lambda {MEAN} + 5 \lambda^2 t^2 / 2)",
            ],
        ),
    ],
)
lemma(
    "sub_gaussian_of_psi2",
    "X: sub-Gaussian(5 K^2)",
    [X, rf"{norm(2)} \le K"],
    known_as="the bound by a ψ₂ norm",
    steps=[
        use("psi2_nonneg", X="X"),
        use("psi2_admits", t="K + 1"),
        use("integrable_of_dominated", X=rf"(K + 1) \exp({_ratio(2, 'X', 'K + 1')})", Y="X"),
        have(
            r"\forall \lambda : " + below(rf"\lambda {MEAN} + 5 K^2 \cdot \frac{{\lambda^2}}{{2}}"),
            f"0 < {mgf()}",
            have(
                rf"\forall s : K^2 < s \implies \log {mgf()} - \lambda {MEAN} \le 5 \lambda^2 / 2 \cdot s",
                use("psi2_admits", t=r"\sqrt{s}"),
                use("psi2_generating", t=r"\sqrt{s}"),
                use("log_generating_le", X=r"\lambda X", q=rf"\lambda {MEAN} + 5 \lambda^2 s / 2"),
            ),
            use("psi2_generating", t="K + 1"),
            use("le_of_larger", x=rf"\log {mgf()} - \lambda {MEAN}", c=r"5 \lambda^2 / 2", K="K^2"),
        ),
        use("sub_gaussian_of_generating", m=MEAN, v="5 K^2"),
    ],
)
lemma(
    "sub_exponential_of_psi1",
    "X: sub-exponential(9 K^2 / 2, 3 K / 2)",
    [X, "K > 0", rf"{norm(1)} \le K"],
    known_as="the bound by a ψ₁ norm",
    steps=[
        use("psi1_admits", t="3 K / 2"),
        use("integrable_of_dominated", X=rf"(3 K / 2) \exp({_ratio(1, 'X', '3 K / 2')})", Y="X"),
        have(
            r"\forall \lambda : (3 K / 2) |\lambda| < 1 \implies "
            + below(rf"\lambda {MEAN} + (9 K^2 / 2) \cdot \frac{{\lambda^2}}{{2}}"),
            use("psi1_generating", t="3 K / 2", c="1"),
        ),
        use("sub_exponential_of_generating", m=MEAN, v="9 K^2 / 2", b="3 K / 2"),
    ],
)
