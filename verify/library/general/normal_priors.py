"""The PAC-Bayes inequality with a normal prior, and the bounds on norms that it gives whatever the dimension is.

A norm is a supremum over directions u, and a posterior N(u, vI) turns that supremum into a mean.
"""

from verify.library.entries import lemma
from verify.library.general.generating_functions import below, mgf
from verify.library.general.likelihood_ratios import mean
from verify.library.general.means import everywhere
from verify.library.general.normal_laws import log_ratio
from verify.library.steps import EACH_POINT, at, at_point, cases, have, let, obtain, use

SPACE = r"\mathbb{R}^d"
CONFIDENCE = r"\delta > 0"
NOISE = [rf"Z: random vector in {SPACE}", rf"\mu: named law on {SPACE}"]  # a name that a proof may bind


def smoothed(body: str, centre: str = "u", variance: str = "v") -> str:
    return rf"\mathbb{{E}}_{{\theta \sim \mathcal{{N}}({centre}, {variance} I_d)}}[{body}]"


def gain(score: str, centre: str = "u", variance: str = "v") -> str:
    """The mean score of a posterior, less its divergence from the prior."""
    return rf"{smoothed(score, centre, variance)} - \frac{{\|{centre}\|_2^2}}{{2 {variance}}}"


def excess(score: str, variance: str = "v") -> str:
    return rf"\sup_{{u \in {SPACE}}} ({gain(score, 'u', variance)})"


_SCORE, _LEVEL = r"W(\theta, \omega)", r"\log(M / \delta)"
_ANY = r"\sup_{P \ll Q} (\mathbb{E}_{t \sim P}[W(Z(t), \omega)] - D(P \| Q))"


def _ratio(z: str) -> str:
    return f"e^{{{log_ratio(z, 'u / v', 'u')}}}"


_TILTED = mean(f"{_ratio('Z')} g(Z)")
_SCORES = [
    rf"W: {SPACE} \times \Omega \to \mathbb{{R}}",
    rf"\forall \theta \in {SPACE} : {mgf(_SCORE)} \le M",
    "M: real",
    "v, M > 0",
    CONFIDENCE,
]
_BOUND = rf"\mathbb{{P}}({excess(_SCORE)} > {_LEVEL}) \le \delta"
_PAC_BAYES = "the PAC-Bayes inequality with a normal prior"
lemma(
    "normal_gain_le",
    excess(r"g(\theta)") + r" \le \sup_{P \ll Q} (\mathbb{E}_P[g(Z)] - D(P \| Q))",
    [
        NOISE[0],
        r"Z \sim \mathcal{N}(0, v I_d)",
        "v > 0",
        rf"g: {SPACE} \to \mathbb{{R}}",
        "Q: likelihood ratio",
        "Q = 1",
    ],
    known_as="the density of a normal vector",
    steps=[
        EACH_POINT,
        use("normal_ratio_has_mass_one", S="v I_d", m="u", w="u / v"),
        use("kl_of_normal_ratio", S="v I_d", m="u", w="u / v"),
        r"\langle u / v, u \rangle / 2 = \frac{\|u\|_2^2}{2 v}",
        use("normal_as_tilt", S="v I_d", m="u", w="u / v", g="x => g(x)"),
        at_point(r"\sup_{P \ll Q} (\mathbb{E}_P[g(Z)] - D(P \| Q))", _ratio("Z")),
        gain(r"g(\theta)") + rf" = {_TILTED} - \frac{{\|u\|_2^2}}{{2 v}}",
        rf"= {_TILTED} - D({_ratio('Z')} \| Q)",
    ],
)
lemma(
    "normal_pac_bayes_on_a_space",
    _BOUND,
    [*_SCORES, NOISE[0], r"Z \sim \mathcal{N}(0, v I_d)", "Q: likelihood ratio", "Q = 1"],
    known_as=_PAC_BAYES,
    steps=[
        have(r"\forall t \in \Omega : " + mgf(r"W(Z(t), \omega)") + r" \le M", at(theta="Z(t)")),
        use("pac_bayes_bound", W=r"t, \omega => W(Z(t), \omega)"),
        everywhere(rf"{excess(_SCORE)} \le {_ANY}", use("normal_gain_le", g=r"x => W(x, \omega)")),
        rf"\mathbb{{P}}({excess(_SCORE)} > {_LEVEL}) \le \mathbb{{P}}({_ANY} > {_LEVEL})",
    ],
)
lemma(
    "normal_pac_bayes",
    _BOUND,
    _SCORES,
    known_as=_PAC_BAYES,
    steps=[
        use("exists_normal_vector", S="v I_d"),
        obtain("Z"),
        use("normal_pac_bayes_on_a_space", Q="1", Z=r"Z(\omega)"),
    ],
)
