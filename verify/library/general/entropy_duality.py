"""The dual formula of the entropy functional, Ent(X) = E X log X − E X log E X."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.likelihood_ratios import is_finite, mean
from verify.library.steps import at, cases, have, use

duality = partial(lemma, known_as="the dual formula of entropy")
_ENT, _XLOGX = r"\mathrm{Ent}(X)", mean(r"X \log X")
_X = ["X: real random variable", r"X \ge 0", is_finite(mean("X")), is_finite(_XLOGX)]
_ABOVE = r"X \log X - X \log m + X \log 1 - X + m e^Y / 1"
duality(
    "mean_mul_le_ent",
    rf"{mean('X Y')} \le {_ENT}",
    [*_X, "Y: real random variable", is_finite(mean("X Y")), rf"{mean('e^Y')} \le 1"],
    steps=[
        have(
            rf"\forall m > 0 : {mean('X Y')} \le {_XLOGX} - {mean('X')} \log m - {mean('X')} + m",
            have(rf"\forall \omega : X Y \le {_ABOVE}", use("entropy_duality_at_a_point", x="X", y="Y", m="m", z="1")),
            rf"{mean('X Y')} \le {mean(_ABOVE)}",
            rf"= {_XLOGX} - {mean('X')} \log m - {mean('X')} + m {mean('e^Y')}",
        ),
        cases(
            f"{mean('X')} > 0",
            [at(m=mean("X"))],
            [
                f"{mean('X')} = 0",
                have(rf"\forall t > 0 : {mean('X Y')} \le {_XLOGX} + 2 t", at(m="2 t")),
                use("le_of_margins", x=mean("X Y"), y=_XLOGX),
            ],
        ),
    ],
)
_SCORE = rf"(\log T - \log {mean('T')})"
duality(
    "mean_mul_log_ratio_le_ent",
    rf"{mean(f'X {_SCORE}')} \le {_ENT}",
    [*_X, "T: real random variable", "T > 0", is_finite(mean("T")), is_finite(mean(f"X {_SCORE}"))],
    steps=[
        use("mean_pos", X="T"),
        rf"\forall \omega : e^{{{_SCORE}}} = T / {mean('T')}",
        f"{mean(f'e^{{{_SCORE}}}')} = {mean('T / ' + mean('T'))}",
        "= 1",
        use("mean_mul_le_ent", X="X", Y=_SCORE),
    ],
)
