"""The error of a sample covariance in the operator norm, in terms of the effective rank.

The score of a direction θ is its error |θᵀMθ| relative to θᵀSθ + a, which has an exponential moment whatever θ is.
Since 2 uᵀMu = (u + z)ᵀM(u + z) + (z − u)ᵀM(z − u) − 2 zᵀMz, the posteriors at u, −u and 0 together bound uᵀMu.
"""

from verify.library.entries import lemma
from verify.library.general.generating_functions import below, mgf
from verify.library.general.likelihood_ratios import mean
from verify.library.general.means import everywhere
from verify.library.general.normal_priors import NOISE, PROXY, SPACE, excess
from verify.library.general.quadratic_forms import with_strict_projections
from verify.library.steps import SUPPOSE_NOT, Step, at, cases, have, obtain, take, use

_SQUARE = r"\mathbb{R}^{d \times d}"
_SUMS, _SMOOTHING = "the laws of sums of matrices", "smoothing a quadratic form"
_KOLTCHINSKII = "the bound of Koltchinskii and Lounici"


def _gram(x: str) -> str:
    return rf"(\sum_{{i=1}}^n {x}_i {x}_i^\top)"


_POINTS, _GRAM = rf"x_1, \dots, x_n \in {SPACE}", _gram("x")
_TWIST = rf"({_GRAM} - {_GRAM}^\top)"
lemma(
    "form_of_gram_sum",
    rf"a^\top {_GRAM} b = \sum_{{i=1}}^n \langle a, x_i \rangle \langle b, x_i \rangle",
    [_POINTS, rf"a, b \in {SPACE}"],
    known_as=_SUMS,
    steps=[
        use("inner_sum_of_matrix", H=r"a b^\top", M=r"x_i x_i^\top", n="n"),
        rf"a^\top {_GRAM} b = \langle a b^\top, {_GRAM} \rangle",
        r"\sum_{i=1}^n \langle a b^\top, x_i x_i^\top \rangle"
        r" = \sum_{i=1}^n \langle a, x_i \rangle \langle b, x_i \rangle",
    ],
)
lemma(
    "gram_sum_symmetric",
    rf"{_GRAM} = {_GRAM}^\top",
    [_POINTS],
    known_as=_SUMS,
    steps=[
        use("inner_sum_of_matrix", H=_TWIST, M=r"x_i x_i^\top", n="n"),
        rf"\sum_{{i=1}}^n \langle {_TWIST}, x_i x_i^\top \rangle = \sum_{{i=1}}^n 0",
        rf"\langle {_TWIST}, {_TWIST} \rangle = 2 \langle {_TWIST}, {_GRAM} \rangle",
        use("eq_of_distance_nonpos", X=_GRAM, Y=rf"{_GRAM}^\top"),
    ],
)


def _form(x: str, matrix: str = "M") -> str:
    return rf"({x})^\top {matrix} \cdot ({x})"


def _score(x: str, matrix: str = "M") -> str:
    return rf"|k \cdot {_form(x, matrix)} / (|{_form(x, 'S')}| + a)|"


def _scores(z: str) -> list[str]:
    return [_score(f"{centre} + {z}") for centre in _CENTRES]


_CENTRES = "u", "-u", "0 u"
_MATRICES = [rf"M \in {_SQUARE}", *PROXY, r"S \succeq 0", "a, k > 0"]
_UNIT = [rf"u \in {SPACE}", r"\|u\|_2^2 = 1"]
lemma(
    "three_ratios_le",
    r"|k m| (8 a - 2 q) / (18 a^2) \le |k x / (|b| + a)| + |k y / (|c| + a)| + |k z / (|q| + a)|",
    ["a, k > 0", r"b, c, q \ge 0", r"b + c \le 2 a + 2 q", "2 m = x + y - 2 z"],
    known_as="the tangent of the reciprocal",
    steps=[
        *(rf"|k {x}| / (4 a + 2 q) \le |k {x} / (|{b}| + a)|" for x, b in ("xb", "yc")),
        r"2 |k z| / (4 a + 2 q) \le |k z / (|q| + a)|",
        r"2 |k m| \le |k x| + |k y| + 2 |k z|",
        r"2 |k m| / (4 a + 2 q) \le |k x| / (4 a + 2 q) + |k y| / (4 a + 2 q) + 2 |k z| / (4 a + 2 q)",
        r"(8 a - 2 q) / (18 a^2) \le 2 / (4 a + 2 q)",
        r"|k m| (8 a - 2 q) / (18 a^2) \le 2 |k m| / (4 a + 2 q)",
    ],
)
_SIZE = rf"|k \cdot {_form('u')}|"


def _tangent(z: str) -> str:
    return f"{_SIZE} (8 a - 2 {_form(z, 'S')}) / (18 a^2)"


_AT = [f"{centre} + z" for centre in _CENTRES]
lemma(
    "form_le_scores",
    rf"{_tangent('z')} \le {' + '.join(_scores('z'))}",
    [*_MATRICES, *_UNIT, rf"z \in {SPACE}"],
    known_as=_SMOOTHING,
    steps=[
        *(rf"{_form(x, 'S')} \ge 0" for x in _AT),
        rf"{_form('u', 'S')} \le a \|u\|_2^2",
        f"{_form(_AT[2], 'S')} = {_form('z', 'S')}",
        f"{_form(_AT[0], 'S')} + {_form(_AT[1], 'S')} = 2 {_form('u', 'S')} + 2 {_form('z', 'S')}",
        f"2 {_form('u')} = {_form(_AT[0])} + {_form(_AT[1])} - 2 {_form(_AT[2])}",
        use(
            "three_ratios_le",
            m=_form("u"),
            **dict(zip("xyz", map(_form, _AT), strict=True)),
            **{name: _form(x, "S") for name, x in zip("bcq", _AT, strict=True)},
        ),
    ],
)
_SCORE = _score(r"\theta")
_SMOOTHED = [*_MATRICES, r"v \mathrm{Tr}(S) \le a", rf"{excess(_SCORE)} \le l"]
_PRICE = r"3 a \cdot (1 / v + 3 l)"


def _posterior_at(centre: str, square: str) -> list[Step]:
    price = f"{square} / (2 v)"
    return [
        rf"\|{centre}\|_2^2 = {square} \|u\|_2^2",
        use("mean_le_of_excess", u=centre, p=price, g=rf"\theta => {_SCORE[1:-1]}"),
    ]


lemma(
    "mean_of_isotropic_form",
    rf"{mean(_form('Z', 'S'))} = v \mathrm{{Tr}}(S)",
    [*NOISE, PROXY[0]],
    known_as="Gaussian moments",
)
lemma(
    "form_le_of_excess",
    rf"{_SIZE} \le {_PRICE}",
    [*_SMOOTHED, *_UNIT, *NOISE],
    known_as=_SMOOTHING,
    steps=[
        *(step for centre, square in zip(_CENTRES, "110", strict=True) for step in _posterior_at(centre, square)),
        use("mean_of_isotropic_form", S="S"),
        everywhere(rf"{_tangent('Z')} \le {' + '.join(_scores('Z'))}", use("form_le_scores", z="Z")),
        rf"{_SIZE} (8 a - 2 {mean(_form('Z', 'S'))}) / (18 a^2) \le " + " + ".join(map(mean, _scores("Z"))),
        rf"{_SIZE} (8 a - 2 v \mathrm{{Tr}}(S)) / (18 a^2) \le 1 / v + 3 l",
    ],
)
_NORM = r"\|M\|_{\mathrm{op}}"
lemma(
    "operator_norm_le_eigenvalues",
    rf"{_NORM} \le \max(|\lambda_{{\max}}(M)|, |\lambda_{{\min}}(M)|)",
    [rf"M \in {_SQUARE}", r"M = M^\top"],
    known_as="the spectral theorem",
)


def _at_an_eigenvector(end: str, name: str) -> list[Step]:
    return [
        use(f"lambda_{end}_eigenvector", A="M"),
        obtain(name),
        rf"\|{name}\|_2^2 = \langle {name}, {name} \rangle",
        rf"{_form(name)} = \langle {name}, M {name} \rangle",
        use("form_le_of_excess", u=name, Z=r"Z(\omega)"),
        rf"k |\lambda_{{\{end}}}(M)| \le {_PRICE}",
    ]


lemma(
    "norm_le_of_excess",
    rf"k {_NORM} \le {_PRICE}",
    [*_SMOOTHED, r"M = M^\top", "v > 0"],
    known_as=_SMOOTHING,
    steps=[
        use("exists_normal_vector", S="v I_d"),
        obtain("Z"),
        *_at_an_eigenvector("max", "u"),
        *_at_an_eigenvector("min", "w"),
        use("operator_norm_le_eigenvalues", M="M"),
    ],
)

_SAMPLE = [
    rf"X_1, \dots, X_n: random vector in {SPACE}",
    r"X_1, \dots, X_n: independent",
    *with_strict_projections("X_i"),
    r"S \succeq 0",
]
_ERROR = rf"(\frac{{1}}{{n}} {_gram('X')} - S)"
_RELATIVE = _score(r"\theta", _ERROR)
_SIGNED, _RATE = _RELATIVE[1:-1], r"(k / (|(\theta)^\top S (\theta)| + a))"
_EXPONENT = "4 k^2 / n"


def _one_side(other: str, score: str) -> Step:
    """Bernstein's bound for the pair θ and ±θ."""
    products = rf"\sum_{{i=1}}^n \langle \theta, X_i \rangle \langle {other}, X_i \rangle"
    error = rf"{_RATE} \cdot (\frac{{1}}{{n}} {products} - \theta^\top S ({other}))"
    total = rf"(\theta^\top S \theta + ({other})^\top S ({other}))"
    return have(
        below(_EXPONENT, score),
        rf"{total} = 2 (\theta)^\top S (\theta)",
        rf"0 \le {_RATE} {total}",
        rf"{_RATE} {total} \le 2 k",
        rf"{_RATE}^2 {total}^2 / n \le {_EXPONENT}",
        use("covariance_generating", a=r"\theta", b=other, lam=_RATE, X="X_i"),
        everywhere(f"{score} = {error} + 0", use("form_of_gram_sum", a=r"\theta", b=other, x="X_i")),
        use("generating_shift", X=error, Y=score, c="0", p=f"{_RATE}^2 {total}^2 / n", q=_EXPONENT),
    )


_TUNING = ["a, k > 0", r"8 k \le n"]
_MOMENT = rf"2 \exp({_EXPONENT})"
lemma(
    "relative_error_generating",
    rf"{mgf(_RELATIVE)} \le {_MOMENT}",
    [*_SAMPLE, *_TUNING, rf"\theta \in {SPACE}"],
    known_as="Bernstein's bound for a sample covariance",
    steps=[
        r"(\theta)^\top S (\theta) \ge 0",
        _one_side(r"\theta", _SIGNED),
        _one_side(r"-\theta", f"-({_SIGNED})"),
        have(r"\forall x : \exp(|x|) \le \exp(x) + \exp(-x)"),
        everywhere(rf"\exp({_RELATIVE}) \le \exp({_SIGNED}) + \exp(-({_SIGNED}))", at(x=_SIGNED)),
        rf"{mgf(_RELATIVE)} \le {mgf(_SIGNED)} + {mgf(f'-({_SIGNED})')}",
    ],
)
_LEVEL = rf"\log({_MOMENT} / \delta)"
_TOO_FAR, _EXCEEDS = rf"\|{_ERROR}\|_{{\mathrm{{op}}}} > t", f"{excess(_RELATIVE)} > {_LEVEL}"
_TAIL = rf"\mathbb{{P}}({_TOO_FAR}) \le \delta"
lemma(
    "covariance_by_a_normal_prior",
    _TAIL,
    [
        *_SAMPLE,
        *_TUNING,
        PROXY[1],
        r"v, \delta > 0",
        r"v \mathrm{Tr}(S) \le a",
        rf"3 a \cdot (1 / v + 3 {_LEVEL}) \le k t",
    ],
    known_as="the PAC-Bayes inequality with a normal prior",
    steps=[
        have(
            rf"\forall \theta \in {SPACE} : {mgf(_RELATIVE)} \le {_MOMENT}",
            use("relative_error_generating", theta=r"\theta", X="X_i"),
        ),
        r"v I_d \succ 0",
        use("normal_pac_bayes", W=rf"\theta, \omega => {_RELATIVE}", M=_MOMENT, d="d"),
        everywhere(
            rf"{_TOO_FAR} \implies {_EXCEEDS}",
            use("gram_sum_symmetric", x="X_i", d="d"),
            SUPPOSE_NOT,
            use("norm_le_of_excess", M=_ERROR, l=_LEVEL),
        ),
        use("chance_mono", A=_TOO_FAR, B=_EXCEEDS),
    ],
)
_BEST, _LOG = r"\min(n x / 2, n / 8)", r"\log(1 / \delta)"
lemma(
    "covariance_rate",
    r"3 a \cdot (1 / (1 / r) + 3 y) \le k t",
    [
        r"r \ge 1",
        r"l \ge 0",
        "n, x, a > 0",
        "n x^2 = r + l",
        f"k = {_BEST}",
        rf"y = {_EXPONENT} + \log 2 + l",
        r"75 a \cdot (x + x^2) \le t",
    ],
    known_as="choosing the rate",
    steps=[
        r"\log 2 \le 7 / 10",
        r"r + 3 (\log 2 + l) \le 31 n x^2 / 10",
        have(
            r"r + 3 y \le 25 k \cdot (x + x^2)",
            cases(r"4 x \le 1", ["k = n x / 2", "4 k^2 / n = n x^2"], ["k = n / 8", "4 k^2 / n = n / 16"]),
        ),
        r"3 a \cdot (1 / (1 / r) + 3 y) \le k \cdot (75 a \cdot (x + x^2))",
        r"\le k t",
    ],
)
_TOP = r"\|S\|_{\mathrm{op}}"
_RANK = rf"(\mathrm{{Tr}}(S) / {_TOP})"
_SHARE = f"({_RANK} + {_LOG}) / n"
_ROOT = rf"\sqrt{{{_SHARE}}}"
lemma(
    "effective_rank_ge_one",
    rf"S \preceq {_TOP} I \land {_TOP} \le \mathrm{{Tr}}(S)",
    [PROXY[0], r"S \succeq 0"],
    known_as="the order of the eigenvalues",
)
lemma(
    "covariance_tail",
    _TAIL,
    [*_SAMPLE[:-1], f"{_TOP} > 0", r"0 < \delta \le 1", rf"75 {_TOP} ({_ROOT} + {_SHARE}) \le t"],
    known_as=_KOLTCHINSKII,
    steps=[
        use("mean_semidefinite", M=r"X_1 X_1^\top", n="d"),
        r"S \succeq 0",
        use("effective_rank_ge_one", S="S"),
        rf"{_LOG} \ge 0",
        rf"{_RANK} \ge 1",
        have(rf"\exists x : x > 0 \land n x^2 = {_RANK} + {_LOG} \land 75 {_TOP} (x + x^2) \le t", take(_ROOT)),
        obtain("x"),
        have(rf"\exists k : k = {_BEST}", take(_BEST)),
        obtain("k"),
        "k > 0",
        rf"{_LEVEL} = {_EXPONENT} + \log 2 + {_LOG}",
        use("covariance_rate", l=_LOG, y=_LEVEL, x="x", k="k", n="n", a=_TOP, r=_RANK),
        use("covariance_by_a_normal_prior", v=f"1 / {_RANK}", k="k", a=_TOP, X="X_i"),
    ],
)
