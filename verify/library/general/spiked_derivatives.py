"""Derivatives of a free energy in the strength of the spike, for any prior on the unit sphere."""

from verify.library.entries import lemma
from verify.library.general.cumulants import derivatives
from verify.library.general.means import everywhere
from verify.library.general.moments import mean
from verify.library.steps import have, use

_OVERLAP = r"(v^\top V)^2"


def _energy(s: str) -> str:
    return rf"n \beta V^\top ({s} v v^\top + W) V / 2"


_SCALE, _RATE = r"\frac{1}{n \beta}", r"(n \beta / 2)"
_PARTITION = mean(f"e^{{{_energy('z')}}}")
_SIZE = r"\|z v v^\top + W\|_F"
lemma(
    "derivatives_of_spiked_free_energy",
    derivatives(_energy("t"), f"({_OVERLAP})", _SCALE, _RATE),
    [
        r"V: random vector in \mathbb{R}^n",
        r"\|V\|_2 = 1",
        r"v \in \mathbb{R}^n",
        r"W \in \mathbb{R}^{n \times n}",
        r"\beta > 0",
        "t: real",
    ],
    known_as="the derivatives of a log-partition function",
    steps=[
        have(
            rf"\forall z \in \mathbb{{R}} : {_PARTITION} < \infty",
            everywhere(rf"{_energy('z')} \le {_RATE} {_SIZE}", use("unit_form_le", x="V", A=r"z v v^\top + W")),
            use("partition_of_bounded", X=_energy("z"), c=f"{_RATE} {_SIZE}"),
        ),
        have(
            rf"\forall z \in \mathbb{{R}} : \forall \omega : {_energy('z')} = {_RATE} V^\top W V + z {_RATE} {_OVERLAP}"
        ),
        use(
            "derivatives_of_free_energy",
            U=rf"z, \omega => {_energy('z')}",
            X=_OVERLAP,
            Y=rf"{_RATE} V^\top W V",
            a="t - 1",
            b="t + 1",
            c=_SCALE,
            k=_RATE,
        ),
    ],
)
