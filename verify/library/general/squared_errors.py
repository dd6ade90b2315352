"""The generating function of the squared error of a mean of bounded variables, up to and at its endpoint."""

from verify.library.entries import lemma
from verify.library.general.generating_functions import MEAN, mgf
from verify.library.general.means import everywhere
from verify.library.general.moments import mean
from verify.library.steps import cases, have, use

_WINDOW = "decoupling with a truncated normal variable"
_TILTED = r"e^{{t {0} - t^2 / 2}}"


def _erf(x: str) -> str:
    return rf"\operatorname{{erf}}(({x}) / \sqrt{{2}})"


_SIDES = f"({_erf('b - x')} + {_erf('x - a')})"
lemma(
    "bell_on_a_window",
    rf"e^{{x^2 / 2}} \le \int_a^b {_TILTED.format('x')} dt",
    [r"a \le x \le b", r"a + 2 \le b"],
    known_as="the mass of a normal law near its mean",
    steps=[
        rf"\int_a^b {_TILTED.format('x')} dt = e^{{x^2 / 2}} \sqrt{{\pi / 2}} {_SIDES}",
        have(
            rf"4 / 5 \le {_SIDES}",
            rf"0 \le {_erf('b - x')}",
            rf"0 \le {_erf('x - a')}",
            cases(
                r"x - a \le 2 / 3",
                [rf"4 / 5 \le {_erf('4 / 3')}", rf"\le {_erf('b - x')}"],
                [
                    cases(
                        r"b - x \le 2 / 3",
                        [rf"4 / 5 \le {_erf('4 / 3')}", rf"\le {_erf('x - a')}"],
                        [
                            rf"2 / 5 \le {_erf('2 / 3')}",
                            rf"{_erf('2 / 3')} \le {_erf('x - a')}",
                            rf"{_erf('2 / 3')} \le {_erf('b - x')}",
                        ],
                    )
                ],
            ),
        ),
        r"5 / 4 \le \sqrt{\pi / 2}",
        rf"1 \le \sqrt{{\pi / 2}} {_SIDES}",
    ],
)
_OF_X = _TILTED.format("X")
_INTEGRAL = rf"\int_a^b {_OF_X} dt"
lemma(
    "bounded_sub_gaussian_square",
    mgf("X^2 / 2") + r" \le b - a",
    ["X: real random variable", "X: sub-Gaussian(1)", f"{MEAN} = 0", r"a \le X \le b", r"a + 2 \le b"],
    known_as=_WINDOW,
    steps=[
        everywhere(rf"e^{{X^2 / 2}} \le {_INTEGRAL}", use("bell_on_a_window", x="X")),
        use("tonelli_between", W=rf"t, \omega => {_OF_X}"),
        mgf("X^2 / 2") + rf" \le {mean(_INTEGRAL)}",
        have(
            rf"\forall t : {mean(_OF_X)} \le 1",
            use("sub_gaussian_generating", lam="t", v="1"),
            use(
                "generating_shift",
                X="t X",
                Y="t X - t^2 / 2",
                c="-t^2 / 2",
                p=rf"t {MEAN} + 1 \cdot \frac{{t^2}}{{2}}",
                q="0",
            ),
        ),
        rf"\int_a^b {mean(_OF_X)} dt \le \int_a^b 1 dt",
        "= b - a",
    ],
)

_ERROR = r"(\frac{1}{n} \sum_{i=1}^n X_i - m)"
_LOSSES = [
    r"X_1, \dots, X_n: real random variable",
    r"X_1, \dots, X_n: independent",
    r"0 \le X_i \le 1",
    r"\mathbb{E}[X_i] = m",
]
lemma(
    "squared_error_generating",
    rf"\mathbb{{E}}[e^{{\lambda {_ERROR}^2}}] \le \frac{{1}}{{\sqrt{{1 - \lambda / (2 n)}}}}",
    [*_LOSSES, r"0 \le \lambda < 2 n"],
    known_as="Hoeffding's lemma and decoupling with a normal variable",
    steps=[
        f"{mean(_ERROR)} = 0",
        f"{_ERROR}: sub-Gaussian(1 / (4 n))",
        use("sub_gaussian_square", X=_ERROR, v="1 / (4 n)"),
        r"\exp(-\frac{1}{2} \log(1 - 2 \cdot (1 / (4 n)) \lambda)) = \frac{1}{\sqrt{1 - \lambda / (2 n)}}",
    ],
)
_SCALED = rf"(2 \sqrt{{n}} {_ERROR})"
lemma(
    "squared_error_at_the_endpoint",
    rf"\mathbb{{E}}[e^{{2 n {_ERROR}^2}}] \le 2 \sqrt{{n}}",
    _LOSSES,
    known_as="Maurer's bound",
    steps=[
        f"{mean(_SCALED)} = 0",
        f"{_SCALED}: sub-Gaussian(1)",
        everywhere(r"0 \le \sum_{i=1}^n X_i"),
        everywhere(r"\sum_{i=1}^n X_i \le n"),
        r"1 \le \sqrt{n}",
        use("bounded_sub_gaussian_square", X=_SCALED, a=r"-2 \sqrt{n} m", b=r"2 \sqrt{n} (1 - m)"),
        mgf(f"2 n {_ERROR}^2") + " = " + mgf(f"{_SCALED}^2 / 2"),
    ],
)
