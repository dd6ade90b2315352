"""The size of the fluctuations of a sum of independent terms, from above and from below."""

from verify.library.entries import lemma
from verify.library.steps import at, have, use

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
