"""Monotone convergence: the mean of what is not negative is reached on the parts where another variable is bounded."""

from verify.library.entries import axiom, lemma
from verify.library.general.likelihood_ratios import mean
from verify.library.steps import EACH_POINT, at, at_point, have, use

_W = r"W(t, \omega)"
_CONVERGENCE = "the monotone convergence theorem"
axiom(
    "monotone_convergence",
    rf"{mean('X')} \le \sup_t {mean(_W)}",
    [
        r"W: \mathbb{R} \times \Omega \to \mathbb{R}",
        "X: real random variable",
        r"X \ge 0",
        rf"\forall t \in \mathbb{{R}} : \forall \omega : {_W} \ge 0",
        rf"\forall s, t \in \mathbb{{R}} : \forall \omega : s \le t \implies W(s, \omega) \le {_W}",
        rf"\forall \omega : X \le \sup_t {_W}",
    ],
    known_as=_CONVERGENCE,
)
_PART = r"X \mathbf{1}\{Y \le t\}"
lemma(
    "mean_le_of_parts",
    rf"{mean('X')} \le r",
    ["X, Y: real random variable", r"X \ge 0", rf"\forall t \in \mathbb{{R}} : {mean(_PART)} \le r"],
    known_as=_CONVERGENCE,
    steps=[
        have(
            rf"\forall \omega : X \le \sup_t ({_PART})",
            at_point(rf"\sup_t ({_PART})", "Y"),
            r"X = X \mathbf{1}\{Y \le Y\}",
        ),
        use("monotone_convergence", W=rf"t, \omega => {_PART}", X="X"),
        have(rf"\sup_t {mean(_PART)} \le r", EACH_POINT, at(t="t")),
    ],
)
