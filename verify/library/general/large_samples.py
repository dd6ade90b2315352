"""The fluctuations of a sum of independent terms, from above and from below; and its limit theorems."""

from verify.library.entries import cited, lemma
from verify.library.steps import SUPPOSE_NOT, at, have, obtain, take, use

_SUM, _EACH = r"\sum_{i=1}^n X_i", r"\forall i \in \{1, \dots, n\} :"
lemma(
    "spread_of_a_sample",
    r"\mathbb{E}[Z^2] \le n v",
    [
        r"X_1, \dots, X_n: real random variable",
        r"X_1, \dots, X_n: independent",
        r"\mathbb{E}[X_i] = m",
        r"\mathbb{E}[(X_i - m)^2] \le v",
        "Z: real random variable",
        f"Z = {_SUM} - n m",
    ],
    known_as="the additivity of variances",
    steps=[
        have(rf"{_EACH} \mathrm{{Var}}(X_i) \le v", at(i="i"), r"\mathrm{Var}(X_i) = \mathbb{E}[(X_i - m)^2]"),
        rf"\mathbb{{E}}[Z^2] = \mathbb{{E}}[({_SUM} - n m)^2]",
        r"\le n v",
    ],
)

_STRICT = ["X: real random variable", "X: sub-Gaussian(v)", r"\mathbb{E}[X] = 0", r"\mathbb{E}[X^2] = v", "v > 0"]
lemma(
    "mean_size_from_below",
    r"\sqrt{v} / 4 \le \mathbb{E}[|X|]",
    _STRICT,
    known_as="the fourth moment method",
    steps=[
        use("fourth_moment_le", X="X", v="v"),
        r"\forall \omega : X^2 \le 2 \sqrt{v} |X| + X^4 / (27 v)",
        r"\mathbb{E}[X^2] \le 2 \sqrt{v} \mathbb{E}[|X|] + \mathbb{E}[X^4] / (27 v)",
    ],
)
lemma(
    "chance_of_a_typical_deviation",
    r"1 / 16 \le \mathbb{P}(A)",
    [*_STRICT, "A: event", r"X^2 > v / 2 \implies A"],
    known_as="the Paley–Zygmund inequality",
    steps=[
        use("fourth_moment_le", X="X", v="v"),
        r"\mathbb{E}[(X^2)^2] = \mathbb{E}[X^4]",
        use("paley_zygmund", X="X^2", A="A", t="v / 2"),
    ],
)

# The law of large numbers, for a finite mean alone. Cut each term at c: the bounded parts have a small mean square.
_MEAN = r"\frac{1}{n} \sum_{i=1}^n"
_ERROR = rf"\mathbb{{E}}[|{_MEAN} X_i - m|]"
lemma(
    "mean_error_in_two_parts",
    rf"{_ERROR} \le c / \sqrt{{n}} + 2 r",
    [
        *(rf"{name}_1, \dots, {name}_n: real random variable" for name in "XYW"),
        r"Y_1, \dots, Y_n: independent",
        r"\mathbb{E}[Y_i] = a",
        r"\mathbb{E}[(Y_i - a)^2] \le c^2",
        r"\mathbb{E}[|W_i|] \le r",
        "X_i = Y_i + W_i",
        r"|a - m| \le r",
        "c > 0",
    ],
    known_as="the triangle inequality",
    steps=[
        use("spread_of_a_sample", X="Y_i", Z=r"\sum_{i=1}^n Y_i - n a", m="a", v="c^2", n="n"),
        use("mean_le_of_mean_square", X=r"|\sum_{i=1}^n Y_i - n a|", Y=r"(\sum_{i=1}^n Y_i - n a)^2", b=r"c \sqrt{n}"),
        have(
            r"\mathbb{E}[\sum_{i=1}^n |W_i|] \le n r",
            r"\mathbb{E}[\sum_{i=1}^n |W_i|] = \sum_{i=1}^n \mathbb{E}[|W_i|]",
        ),
        have(
            rf"\forall \omega : |{_MEAN} X_i - m| \le |\sum_{{i=1}}^n Y_i - n a| / n + (\sum_{{i=1}}^n |W_i|) / n + r",
            rf"{_SUM} = \sum_{{i=1}}^n Y_i + \sum_{{i=1}}^n W_i",
            r"|\sum_{i=1}^n W_i| \le \sum_{i=1}^n |W_i|",
        ),
        rf"{_ERROR} \le \mathbb{{E}}[|\sum_{{i=1}}^n Y_i - n a|] / n + \mathbb{{E}}[\sum_{{i=1}}^n |W_i|] / n + r",
        r"c \sqrt{n} / n = c / \sqrt{n}",
    ],
)


def _inside(x: str) -> str:
    return rf"{x} \mathbf{{1}}\{{|{x}| \le c\}}"


def _beyond(x: str) -> str:
    return rf"{x} \mathbf{{1}}\{{|{x}| > c\}}"


def _tail(x: str) -> str:
    return rf"\mathbb{{E}}[|{_beyond(x)}|]"


lemma(
    "tail_of_a_mean",
    rf"\exists c : c > 0 \land {_tail('X')} \le r",
    ["X: real random variable", r"\mathbb{E}[X] \text{ is finite}", "r > 0"],
    known_as="monotone convergence",
    steps=[
        r"\mathbb{E}[|X|] \text{ is finite}",
        SUPPOSE_NOT,
        have(
            r"\forall b : \mathbb{E}[|X| \mathbf{1}\{|X| \le b\}] \le \mathbb{E}[|X|] - r",
            have(r"\exists c : c = |b| + 1", take("|b| + 1")),
            obtain("c"),
            have(rf"r \le {_tail('X')}", SUPPOSE_NOT, have(rf"\exists c : c > 0 \land {_tail('X')} \le r", take("c"))),
            rf"\mathbb{{E}}[|X| \mathbf{{1}}\{{|X| \le b\}}] + {_tail('X')} \le \mathbb{{E}}[|X|]",
        ),
        use("mean_le_of_parts", X="|X|", Y="|X|", r=r"\mathbb{E}[|X|] - r"),
    ],
)
_CENTRE = rf"\mathbb{{E}}[{_inside('X_1')}]"
lemma(
    "mean_error_by_truncation",
    rf"{_ERROR} \le 2 c / \sqrt{{n}} + 2 r",
    [
        r"X_1, \dots, X_n: real random variable",
        r"X_1, \dots, X_n: iid",
        r"\mathbb{E}[X_1] = m",
        "c > 0",
        rf"{_tail('X_1')} \le r",
    ],
    known_as="truncation",
    steps=[
        rf"|{_CENTRE}| \le c",
        have(rf"\exists a : a = {_CENTRE}", take(_CENTRE)),
        obtain("a"),
        have(
            r"|a - m| \le r",
            rf"|\mathbb{{E}}[{_beyond('X_1')}]| \le {_tail('X_1')}",
            rf"\mathbb{{E}}[X_1] = {_CENTRE} + \mathbb{{E}}[{_beyond('X_1')}]",
        ),
        have(rf"{_EACH} \mathbb{{E}}[{_inside('X_i')}] = a", rf"\mathbb{{E}}[{_inside('X_i')}] = {_CENTRE}"),
        have(rf"{_EACH} {_tail('X_i')} \le r", f"{_tail('X_i')} = {_tail('X_1')}"),
        have(
            rf"{_EACH} \mathbb{{E}}[({_inside('X_i')} - a)^2] \le (2 c)^2",
            use("mean_le_const", X=f"({_inside('X_i')} - a)^2", c="(2 c)^2"),
        ),
        use("mean_error_in_two_parts", X="X_i", Y=_inside("X_i"), W=_beyond("X_i"), a="a", c="2 c", n="n"),
    ],
)
lemma(
    "law_of_large_numbers",
    r"\lim_{k \to \infty} c_k = 0",
    [
        r"X_1, X_2, \dots: real random variable",
        r"X_1, X_2, \dots: iid",
        r"\mathbb{E}[X_1] = \mu",
        r"c_1, c_2, \dots \in \mathbb{R}",
        r"\forall k \in \{1, \dots\} : c_k = \mathbb{E}[|\frac{1}{k} \sum_{i=1}^k X_i - \mu|]",
    ],
    known_as="the law of large numbers",
    steps=[
        have(
            r"\forall t : 0 < t \implies \exists N \in \mathbb{Z} : \forall k \in \mathbb{Z} : "
            r"N \le k \implies |c_k - 0| \le t",
            use("tail_of_a_mean", X="X_1", r="t / 4"),
            obtain("b"),
            take(r"\lfloor 16 b^2 / t^2 \rfloor + 1"),
            r"16 b^2 / t^2 < k",
            r"1 \le k",
            at(k="k"),
            use("mean_error_by_truncation", X="X_i", n="k", c="b", r="t / 4", m=r"\mu"),
            r"2 b / \sqrt{k} \le t / 2",
        ),
        use("limit_of_sequence", a="c_i", L="0"),
    ],
)


def _below_a_level(n: str) -> str:
    return rf"\mathbb{{P}}(\sum_{{i=1}}^{n} X_i - {n} \mu \le t \sigma \sqrt{{{n}}})"


_MOMENTS = [r"\mathbb{E}[X_1] = \mu", r"\sigma > 0", r"\mathrm{Var}(X_1) = \sigma^2"]
cited(
    "central_limit",
    r"\lim_{k \to \infty} c_k = \Phi(t)",
    [
        r"X_1, X_2, \dots: real random variable",
        r"X_1, X_2, \dots: iid",
        *_MOMENTS,
        r"c_1, c_2, \dots \in \mathbb{R}",
        rf"\forall k \in \{{1, \dots\}} : c_k = {_below_a_level('k')}",
    ],
    known_as="the central limit theorem",
    source="Lindeberg, 1922, and Lévy, 1925",
)
cited(
    "berry_esseen",
    r"|p - \Phi(t)| \le \frac{\mathbb{E}[|X_1 - \mu|^3]}{\sigma^3 \sqrt{n}}",
    [r"X_1, \dots, X_n: real random variable", r"X_1, \dots, X_n: iid", *_MOMENTS, f"p = {_below_a_level('n')}"],
    known_as="the Berry–Esseen theorem",
    source="Berry, 1941, and Esseen, 1942; the constant is van Beek's, 1972",
)
