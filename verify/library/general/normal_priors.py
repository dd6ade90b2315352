"""The PAC-Bayes inequality with a normal prior, and the bounds on norms that it gives whatever the dimension is.

A norm is a supremum over directions u, and a posterior N(u, vI) turns that supremum into a mean.
"""

from verify.library.entries import lemma
from verify.library.general.generating_functions import below, mgf
from verify.library.general.likelihood_ratios import mean
from verify.library.general.means import everywhere
from verify.library.general.normal_laws import log_ratio
from verify.library.steps import EACH_POINT, at, at_point, have, obtain, take, use

SPACE = r"\mathbb{R}^d"
NOISE = [rf"Z: random vector in {SPACE}", r"Z \sim \mathcal{N}(0, v I_d)", "v > 0"]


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


_ANY_SCORE = r"g(\theta)"
_TILTED = mean(f"{_ratio('Z')} g(Z)")
_SCORES = [
    rf"W: {SPACE} \times \Omega \to \mathbb{{R}}",
    rf"\forall \theta \in {SPACE} : {mgf(_SCORE)} \le M",
    "M: real",
    "v, M > 0",
    r"\delta > 0",
]
_BOUND = rf"\mathbb{{P}}({excess(_SCORE)} > {_LEVEL}) \le \delta"
_PAC_BAYES = "the PAC-Bayes inequality with a normal prior"
lemma(
    "normal_gain_le",
    excess(_ANY_SCORE) + r" \le \sup_{P \ll Q} (\mathbb{E}_P[g(Z)] - D(P \| Q))",
    [
        *NOISE,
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
        gain(_ANY_SCORE) + rf" = {_TILTED} - \frac{{\|u\|_2^2}}{{2 v}}",
        rf"= {_TILTED} - D({_ratio('Z')} \| Q)",
    ],
)
lemma(
    "normal_pac_bayes_on_a_space",
    _BOUND,
    [*_SCORES, *NOISE[:2], "Q: likelihood ratio", "Q = 1"],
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

PROXY = [r"S \in \mathbb{R}^{d \times d}", r"S \preceq a I"]


def _linear(x: str) -> str:
    return rf"\lambda \langle \theta, {x} \rangle - \lambda^2 \theta^\top S \theta / 2"


_SPREAD = r"\lambda^2 (a + v \mathrm{Tr}(S)) / 2 + \frac{1}{2 v}"
_CENTRING = "centring the posterior at the direction of the vector"
_UNIT = r"(x / \|x\|_2)"
lemma(
    "linear_gain",
    rf"{gain(_linear('x'))} = \lambda \langle u, x \rangle - \lambda^2 (u^\top S u + v \mathrm{{Tr}}(S)) / 2"
    r" - \frac{\|u\|_2^2}{2 v}",
    [rf"u, x \in {SPACE}", PROXY[0], "v > 0"],
    known_as="Gaussian moments",
)
lemma(
    "excess_gt",
    f"{excess(_ANY_SCORE)} > c",
    [rf"g: {SPACE} \to \mathbb{{R}}", rf"u \in {SPACE}", "v > 0", f"c < {gain(_ANY_SCORE)}"],
    known_as="the definition of a supremum",
    steps=[at_point(excess(_ANY_SCORE), "u")],
)
_SIZE = r"|g(\theta)|"
lemma(
    "mean_le_of_excess",
    rf"{mean('|g(u + Z)|')} \le l + p",
    [*NOISE, rf"g: {SPACE} \to \mathbb{{R}}", rf"u \in {SPACE}", r"\|u\|_2^2 = 2 v p", rf"{excess(_SIZE)} \le l"],
    known_as="the definition of a supremum",
    steps=[
        at_point(excess(_SIZE), "u"),
        use("normal_as_shift", S="v I_d", m="u", g="x => |g(x)|"),
        r"\frac{\|u\|_2^2}{2 v} = p",
    ],
)
lemma(
    "excess_gt_of_length",
    f"{excess(_linear('x'))} > c",
    [rf"x \in {SPACE}", *PROXY, r"\|x\|_2 > 0", "v > 0", rf"c < \lambda \|x\|_2 - ({_SPREAD})"],
    known_as=_CENTRING,
    steps=[
        use("linear_gain", u=_UNIT),
        rf"\|{_UNIT}\|_2^2 = 1",
        rf"\langle {_UNIT}, x \rangle = \|x\|_2",
        rf"{_UNIT}^\top S {_UNIT} \le a \|{_UNIT}\|_2^2",
        use("excess_gt", g=rf"\theta => {_linear('x')}", u=_UNIT),
    ],
)
_TOO_LONG, _LOG = r"\|X\|_2 > t", r"\log(1 / \delta)"
_EXCEEDS, _VECTOR = rf"{excess(_linear('X'))} > {_LOG}", f"X: random vector in {SPACE}"
_TUNED = [r"\lambda, v, \delta > 0", r"t \ge 0", rf"{_SPREAD} + {_LOG} \le \lambda t"]
lemma(
    "chance_of_length_le_excess",
    rf"\mathbb{{P}}({_TOO_LONG}) \le \mathbb{{P}}({_EXCEEDS})",
    [_VECTOR, *PROXY, *_TUNED],
    known_as=_CENTRING,
    steps=[
        r"v I_d \succ 0",
        everywhere(rf"{_TOO_LONG} \implies {_EXCEEDS}", use("excess_gt_of_length", x="X", c=_LOG)),
        use("chance_mono", A=_TOO_LONG, B=_EXCEEDS),
    ],
)
_LIGHT = [
    _VECTOR,
    *PROXY,
    rf"\forall \theta \in {SPACE} : " + below(r"\theta^\top S \theta / 2", r"\langle \theta, X \rangle"),
]
_TAIL = rf"\mathbb{{P}}({_TOO_LONG}) \le \delta"
lemma(
    "length_by_a_normal_prior",
    _TAIL,
    [*_LIGHT, *_TUNED],
    known_as=_PAC_BAYES,
    steps=[
        have(
            rf"\forall \theta \in {SPACE} : {mgf(_linear('X'))} \le 1",
            at(theta=r"\lambda \theta"),
            everywhere(r"\langle \lambda \theta, X \rangle = \lambda \langle \theta, X \rangle"),
            r"(\lambda \theta)^\top S (\lambda \theta) = \lambda^2 \theta^\top S \theta",
            use(
                "generating_shift",
                X=r"\langle \lambda \theta, X \rangle",
                Y=_linear("X"),
                c=r"-\lambda^2 \theta^\top S \theta / 2",
                p=r"(\lambda \theta)^\top S (\lambda \theta) / 2",
                q="0",
            ),
        ),
        r"v I_d \succ 0",
        use("normal_pac_bayes", W=rf"\theta, \omega => {_linear('X')}", M="1", d="d"),
        use("chance_of_length_le_excess", X="X"),
    ],
)
lemma(
    "length_tail",
    _TAIL,
    [
        *_LIGHT,
        "a > 0",
        r"\mathrm{Tr}(S) > 0",
        r"0 < \delta < 1",
        rf"\sqrt{{\mathrm{{Tr}}(S)}} + \sqrt{{2 a {_LOG}}} \le t",
    ],
    known_as=_PAC_BAYES,
    steps=[
        f"{_LOG} > 0",
        have(
            r"\exists p : p > 0 \land p^2 = \mathrm{Tr}(S) \land p = \sqrt{\mathrm{Tr}(S)}",
            take(r"\sqrt{\mathrm{Tr}(S)}"),
        ),
        obtain("p"),
        have(rf"\exists q : q > 0 \land q^2 = 2 a {_LOG} \land q = \sqrt{{2 a {_LOG}}}", take(rf"\sqrt{{2 a {_LOG}}}")),
        obtain("q"),
        r"p + q \le t",
        use("length_by_a_normal_prior", X="X", lam="q / a", v="a / (p q)"),
    ],
)
