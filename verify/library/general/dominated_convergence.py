"""Limits and derivatives pass under a mean where one integrable variable dominates."""

from verify.library.entries import axiom
from verify.library.general.means import integrable
from verify.library.general.moments import mean

_BOUND = ["B: real random variable", integrable("B")]
_FROM_SOME_INDEX = r"\exists N \in \mathbb{N} : \forall k \in \mathbb{N} : k \ge N \implies"

axiom(
    "dominated_convergence",
    rf"{_FROM_SOME_INDEX} {mean('|X_k - Y|')} \le \epsilon",
    [
        r"X_1, X_2, \dots: real random variable",
        "Y: real random variable",
        *_BOUND,
        r"\forall k \in \mathbb{N} : \forall \omega : |X_k| \le B",
        rf"\forall \omega : \forall r > 0 : {_FROM_SOME_INDEX} |X_k - Y| \le r",
        r"\epsilon > 0",
    ],
    known_as="the dominated convergence theorem",
)

_W, _V = r"W(s, \omega)", r"V(s, \omega)"
_NEARBY = r"\forall s : |s - t| < r \implies"
axiom(
    "derivative_of_mean",
    rf"\left.\partial_s {mean(_W)}\right|_{{s = t}} = " + mean(r"V(t, \omega)"),
    [
        r"W, V: \mathbb{R} \times \Omega \to \mathbb{R}",
        *_BOUND,
        "r > 0",
        integrable(r"W(t, \omega)"),
        rf"{_NEARBY} \forall \omega : \partial_s {_W} = {_V}",
        rf"{_NEARBY} \forall \omega : |{_V}| \le B",
    ],
    known_as="differentiation under a mean, with a dominated derivative",
)
