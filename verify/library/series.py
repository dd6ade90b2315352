"""Standard sums. In a power series the power of y is written last, where the tactic for its derivative looks for it."""

from fractions import Fraction
from math import comb, factorial

from verify.library.entries import axiom

_INSIDE = ["-1 < y < 1"]
_NATURAL = ["n: integer", r"n \ge 0"]
HIGHEST_ZETA = 40

axiom("geometric_series", r"\sum_{k=0}^\infty y^k = \frac{1}{1 - y}", _INSIDE, known_as="the geometric series")
axiom(
    "negative_binomial_series",
    r"\sum_{k=0}^\infty \binom{k + r}{k} y^k = (1 - y)^{-r - 1}",
    [*_INSIDE, "r: real", "r > -1"],
    known_as="the negative binomial series",
)
axiom("exp_series", r"\sum_{k=0}^\infty \frac{1}{k!} y^k = e^y", known_as="the exponential series")
axiom("cosh_series", r"\sum_{k=0}^\infty \frac{1}{(2k)!} y^{2k} = \cosh y", known_as="the hyperbolic cosine series")
axiom("sinh_series", r"\sum_{k=0}^\infty \frac{1}{(2k+1)!} y^{2k+1} = \sinh y", known_as="the hyperbolic sine series")
axiom("cos_series", r"\sum_{k=0}^\infty \frac{(-1)^k}{(2k)!} y^{2k} = \cos y", known_as="the cosine series")
axiom("sin_series", r"\sum_{k=0}^\infty \frac{(-1)^k}{(2k+1)!} y^{2k+1} = \sin y", known_as="the sine series")
axiom(
    "log_series",
    r"\sum_{k=0}^\infty \frac{1}{k+1} y^{k+1} = -\log(1 - y)",
    [r"-1 \le y < 1"],
    known_as="the logarithmic series",
)
axiom(
    "arctan_series",
    r"\sum_{k=0}^\infty \frac{(-1)^k}{2k+1} y^{2k+1} = \arctan y",
    [r"-1 \le y \le 1"],
    known_as="the arctangent series",
)
axiom(
    "artanh_series",
    r"\sum_{k=0}^\infty \frac{1}{2k+1} y^{2k+1} = \frac{\log((1 + y)/(1 - y))}{2}",
    _INSIDE,
    known_as="the inverse tanh series",
)
axiom(
    "binomial_theorem",
    r"\sum_{k=0}^n \binom{n}{k} w^{n-k} y^k = (y + w)^n",
    _NATURAL,
    known_as="the binomial theorem",
)
axiom("sum_choose_squared", r"\sum_{k=0}^n \binom{n}{k}^2 = \binom{2n}{n}", _NATURAL, known_as="Vandermonde's identity")
axiom(
    "alternating_zeta",
    r"\sum_{k=0}^\infty \frac{(-1)^k}{(k+1)^s} = (1 - 2^{1-s}) \sum_{k=0}^\infty \frac{1}{(k+1)^s}",
    ["s > 1"],
    known_as="the alternating series for the zeta function",
)

_BERNOULLI = [Fraction(1)]
for _n in range(1, HIGHEST_ZETA + 1):
    _BERNOULLI.append(-sum(comb(_n + 1, k) * b for k, b in enumerate(_BERNOULLI)) * Fraction(1, _n + 1))
for _n in range(2, HIGHEST_ZETA + 1, 2):
    _ratio = abs(_BERNOULLI[_n]) * 2 ** (_n - 1) / factorial(_n)
    axiom(
        f"zeta_{_n}",
        rf"\sum_{{k=0}}^\infty \frac{{1}}{{(k+1)^{{{_n}}}}}"
        rf" = \frac{{{_ratio.numerator}}}{{{_ratio.denominator}}} \pi^{{{_n}}}",
        known_as=f"Euler's value of the zeta function at {_n}",
    )
