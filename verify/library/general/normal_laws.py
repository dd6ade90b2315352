"""The law N(m, S) as a shift and as a tilt of a centred normal vector, and such a law conditioned on an event."""

from verify.library.entries import axiom, lemma
from verify.library.general.laws import EXISTENCE, averaged, is_density
from verify.library.general.likelihood_ratios import mean
from verify.library.general.means import everywhere
from verify.library.steps import have, use

SPREAD = r"S \in \mathbb{S}^d_{++}"
CENTRED = [r"Z: random vector in \mathbb{R}^d", SPREAD, r"Z \sim \mathcal{N}(0, S)"]
_G, _M = r"g: \mathbb{R}^d \to \mathbb{R}", r"m \in \mathbb{R}^d"
_TILT = [r"m, w \in \mathbb{R}^d", "m = S w"]
_LAW = r"\mathcal{N}(m, S)"
_HAS_A_MEAN = rf"{averaged(_LAW)} \text{{ is defined}}"
_RAW = r"\mu: named law on \mathbb{R}^d"  # it lets a formula range over variables, and take a density for a number
_DENSITY = "the density of a normal vector"


def log_ratio(x: str, w: str = "w", m: str = "m") -> str:
    """Of N(m, S) to N(0, S), where m = S w."""
    return rf"(\langle {w}, {x} \rangle - \langle {w}, {m} \rangle / 2)"


_RATIO = f"e^{{{log_ratio('Z')}}}"

axiom(
    "exists_normal_vector",
    rf"\exists Z : {CENTRED[2]}",
    [*CENTRED[:2], _RAW],
    known_as=EXISTENCE,
)
axiom("normal_as_shift", f"{averaged(_LAW)} = {mean('g(m + Z)')}", [*CENTRED, _G, _M, _HAS_A_MEAN], known_as=_DENSITY)
axiom(
    "normal_as_tilt",
    f"{averaged(_LAW)} = {mean(f'{_RATIO} g(Z)')}",
    [*CENTRED, _G, *_TILT, _HAS_A_MEAN],
    known_as=_DENSITY,
)
lemma(
    "normal_shift",
    f"{mean('g(m + Z)')} = {mean(f'{_RATIO} g(Z)')}",
    [*CENTRED, _G, *_TILT, r"\forall z \in \mathbb{R}^d : g(z) \ge 0"],
    known_as=_DENSITY,
    steps=[
        use("normal_as_shift", g="x => |g(x)|"),
        use("normal_as_tilt", g="x => |g(x)|"),
        f"{mean('g(m + Z)')} = {mean('|g(m + Z)|')}",
        f"{mean(f'{_RATIO} g(Z)')} = {mean(f'{_RATIO} |g(Z)|')}",
    ],
)
lemma(
    "normal_ratio_has_mass_one",
    f"{mean(_RATIO)} = 1",
    [*CENTRED, *_TILT],
    known_as=_DENSITY,
    steps=[use("normal_shift", g="z => 1")],
)
lemma(
    "kl_of_normal_ratio",
    rf"D({_RATIO} \| Q) = \langle w, m \rangle / 2",
    [*CENTRED, *_TILT, "Q: likelihood ratio", "Q = 1"],
    known_as="the divergence of two normal laws",
    steps=[
        use("normal_ratio_has_mass_one", m="m"),
        everywhere(f"({_RATIO})^2 = {_RATIO} Q {_RATIO}"),
        use("kl_as_mean", P=_RATIO, Q="Q", L=log_ratio("Z")),
        averaged(_LAW, log_ratio("x")) + r" = \langle w, m \rangle / 2",
        use("normal_as_tilt", g=f"x => {log_ratio('x')}"),
    ],
)

_KEPT, _CHANCE = r"\mathbf{1}\{c(Z) \le r\}", r"\mathbb{P}(c(Z) \le r)"
_CONDITIONED = r"\mathrm{Law}(m + Z \mid c(Z) \le r)"
_WEIGHT = rf"{_RATIO} \mathbf{{1}}\{{c(Z - m) \le r\}} / p"
_EVENT = [*CENTRED, *_TILT, r"c: \mathbb{R}^d \to \mathbb{R}", f"p = {_CHANCE}", "p > 0"]
_SHIFTED = r"\mathbf{{1}}\{{c({0} - m) \le r\}} |g({0})|"
lemma(
    "density_of_conditioned_normal",
    f"{averaged(_CONDITIONED, '|g(x)|')} = {mean(f'({_WEIGHT}) |g(Z)|')}",
    [*_EVENT, _G],
    known_as=_DENSITY,
    steps=[
        use("normal_shift", g="x => " + _SHIFTED.format("x")),
        everywhere("(m + Z) - m = Z"),
        f"{mean(f'{_KEPT} |g(m + Z)|')} = {mean(_SHIFTED.format('(m + Z)'))}",
        use("mean_smul", X=f"{_RATIO} ({_SHIFTED.format('Z')})", c="1 / p"),
        mean(f"({_WEIGHT}) |g(Z)|") + " = " + mean(f"(1 / p) ({_RATIO} ({_SHIFTED.format('Z')}))"),
    ],
)
_LINEAR = mean(rf"\langle w, Z \rangle {_KEPT}")
_VALUE = rf"\langle w, m \rangle / 2 + \log(1 / p) + {_LINEAR} / p"


def _log_weight(x: str) -> str:
    return rf"{log_ratio(x)} + \log(1 / p)"


lemma(
    "kl_of_conditioned_normal",
    rf"D({_CONDITIONED} \| \mathcal{{N}}(0, S)) = {_VALUE}",
    [*_EVENT, _G, _RAW],
    known_as=_DENSITY,
    steps=[
        have(is_density(_WEIGHT, _CONDITIONED, "Z"), use("density_of_conditioned_normal", g="x => g(x)")),
        have(
            is_density("1", r"\mathcal{N}(0, S)", "Z"),
            use("normal_as_shift", g="x => |g(x)|", m="m - m"),
            averaged(r"\mathcal{N}(0, S)", "|g(x)|") + " = " + averaged(r"\mathcal{N}(m - m, S)", "|g(x)|"),
            mean("|g((m - m) + Z)|") + " = " + mean("(1) |g(Z)|"),
        ),
        have(
            f"{mean(_WEIGHT)} = 1",
            use("density_of_conditioned_normal", g="x => 1"),
            f"{mean(f'{_KEPT} |1|')} = p",
            f"{mean(_WEIGHT)} = {mean(f'({_WEIGHT}) |1|')}",
        ),
        use("divergences_by_densities_of_vectors", mu=_CONDITIONED, nu=r"\mathcal{N}(0, S)", X="Z", P=_WEIGHT, Q="1"),
        everywhere(
            rf"({_WEIGHT})^2 = ({_WEIGHT}) \cdot 1 \cdot e^{{{_log_weight('Z')}}}",
            f"e^{{{_log_weight('Z')}}} = {_RATIO} / p",
        ),
        use("kl_as_mean", P=_WEIGHT, Q="1", L=_log_weight("Z")),
        rf"{_LINEAR} \text{{ is finite}}",
        everywhere(r"\langle w, m + Z \rangle = \langle w, m \rangle + \langle w, Z \rangle"),
        mean(f"{_KEPT} ({_log_weight('m + Z')})") + rf" = (\langle w, m \rangle / 2 + \log(1 / p)) p + {_LINEAR}",
        use("mean_by_a_density_of_vectors", mu=_CONDITIONED, X="Z", P=_WEIGHT, f=f"x => {_log_weight('x')}"),
    ],
)
