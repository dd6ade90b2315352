"""Le Cam's two-point method for estimating the shift of a standard normal vector."""

from verify.library.entries import lemma
from verify.library.general.likelihood_ratios import mean
from verify.library.steps import at, have, let, use

_NOISE = [r"Z: random vector in \mathbb{R}^n", r"Z \sim \mathcal{N}(0, I_n)"]
_G, _A = r"g: \mathbb{R}^n \to \mathbb{R}", r"a \in \mathbb{R}^n"
_RATIO = r"\exp(\langle a, Z \rangle - \langle a, a \rangle / 2)"
_LE_CAM = "Le Cam's two-point method"

lemma(
    "two_errors_at_a_point",
    r"d^2 (2 t - t^2) l - d^2 t^2 l^2 \le x^2 + l (x - d)^2",
    ["l > 0"],
    known_as="completing the square",
    steps=[r"d^2 l \le (1 + l) (x^2 + l (x - d)^2)", r"(2 t - t^2 (1 + l)) (1 + l) \le 1"],
)
_RISKS = f"{mean('g(Z)^2')} + {mean('(g(Z + a) - d)^2')}"
_SQUARED = r"\exp(\langle 2 a, Z \rangle - \langle 2 a, 2 a \rangle / 2)"
lemma(
    "normal_two_points",
    rf"d^2 (2 t - t^2) - d^2 t^2 e^{{\langle a, a \rangle}} \le {_RISKS}",
    [*_NOISE, _G, _A, r"d, t \in \mathbb{R}"],
    known_as=_LE_CAM,
    steps=[
        let(f"L := {_RATIO}"),
        let(r"k := e^{\langle a, a \rangle}"),
        use("normal_shift", g="z => (g(z) - d)^2", S="I_n", m="a", w="a", Z="Z"),
        use("normal_ratio_has_mass_one", S="I_n", m="a", w="a", Z="Z"),
        use("normal_ratio_has_mass_one", S="I_n", m="2 a", w="2 a", Z="Z"),
        have(
            rf"\forall \omega : d^2 (2 t - t^2) L - d^2 t^2 k {_SQUARED} \le g(Z)^2 + L (g(Z) - d)^2",
            r"\langle 2 a, Z \rangle = 2 \langle a, Z \rangle",
            r"\langle 2 a, 2 a \rangle = 4 \langle a, a \rangle",
            f"k {_SQUARED} = L^2",
            use("two_errors_at_a_point", x="g(Z)", l="L"),
        ),
        rf"d^2 (2 t - t^2) {mean('L')} - d^2 t^2 k {mean(_SQUARED)} \le {mean('g(Z)^2')} + {mean('L (g(Z) - d)^2')}",
    ],
)


def _risk(theta: str) -> str:
    return mean(rf"(T({theta} v + \sigma Z) - {theta})^2")


_STEP = r"(\sigma / \sqrt{m})"
lemma(
    "normal_location_risk",
    r"\frac{\sigma^2}{8 m} \le r",
    [
        *_NOISE,
        r"T: \mathbb{R}^n \to \mathbb{R}",
        r"v \in \mathbb{R}^n",
        r"\langle v, v \rangle = m",
        "m > 0",
        r"\sigma > 0",
        rf"\forall s \in \mathbb{{R}} : {_risk('s')} \le r",
    ],
    known_as=_LE_CAM,
    steps=[
        let(r"a := (1 / \sqrt{m}) v"),
        at(s="0"),
        at(s=_STEP),
        r"\langle a, a \rangle = 1",
        r"e^{\langle a, a \rangle} \le 3",
        use("normal_two_points", g=r"z => T(\sigma z)", a="a", d=_STEP, t="1/4"),
        mean(r"T(\sigma Z)^2") + " = " + _risk("(0)").replace("(0) v", r"0 \cdot v"),
        mean(rf"(T(\sigma \cdot (Z + a)) - {_STEP})^2") + f" = {_risk(_STEP)}",
    ],
)
