"""A variable less its mean: how it changes with the variable, and its size in the sub-Gaussian class."""

from verify.library.entries import lemma
from verify.library.general.means import XY, integrable
from verify.library.general.moments import mean

_FINITE_MEANS = [integrable("X"), integrable("Y")]
lemma(
    "centred_shift",
    rf"\forall \omega : X - {mean('X')} = Y - {mean('Y')}",
    [XY, integrable("Y"), r"\forall \omega : X = Y + c"],
    known_as="the linearity of means",
    steps=[f"{mean('X')} = {mean('Y')} + c"],
)
lemma(
    "centred_rise",
    rf"\forall \omega : T \le K \implies |(Y - {mean('Y')}) - (X - {mean('X')})| \le K h",
    [
        XY,
        "T: real random variable",
        *_FINITE_MEANS,
        r"h \ge 0",
        r"\forall \omega : T \ge 0",
        r"\forall \omega : 0 \le Y - X \le h T",
        rf"{mean('T')} \le K",
    ],
    known_as="the monotonicity of means",
    steps=[
        rf"{mean('X')} \le {mean('Y')}",
        rf"{mean('Y')} - {mean('X')} \le h {mean('T')}",
        r"\le K h",
        r"0 \le Y - X \le h T",
        r"h T \le K h",
    ],
)
lemma(
    "sub_gaussian_deviation",
    rf"\mathbb{{P}}(|X - {mean('X')}| \ge t) \le p",
    ["X: real random variable", "X: sub-Gaussian(v)", "t, v > 0", r"2 \exp(-t^2 / (2 v)) \le p"],
    known_as="Chernoff's bound",
    steps=[rf"\mathbb{{P}}(|X - {mean('X')}| \ge t) \le 2 \exp(-t^2 / (2 v))"],
)
lemma(
    "sub_gaussian_variance",
    r"\mathrm{Var}(X) \le v",
    ["X: real random variable", "X: sub-Gaussian(v)"],
    known_as="the curvature of a generating function at 0",
)
