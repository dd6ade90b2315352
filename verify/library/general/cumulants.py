"""The first two derivatives of a log-partition function are the mean and the variance under the tilted law.

The weight G(s, ω) is W e^{sX}, and has a finite mean for s in an open interval.
"""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import Step, at, cases, have, use


def _weight(s: str, factor: str = "") -> str:
    return rf"{factor}G({s}, \omega)"


def _total(s: str, factor: str = "") -> str:
    return mean(_weight(s, factor))


def _inside(s: str) -> str:
    return rf"\forall {s} \in \mathbb{{R}} : a < {s} \land {s} < b \implies"


_Z, _FIRST, _SECOND = (_total("t", factor) for factor in ("", "X ", "X^2 "))
_G = r"G: \mathbb{R} \times \Omega \to \mathbb{R}"
_INTERVAL = ["a, b, t: real", "a < t", "t < b", f"{_inside('s')} {integrable(_weight('s'))}"]

# A mean is finite only on an interval, so no unknown function can stand for it in these two rules.
_SLOPE = [_G, *_INTERVAL, "c, p: real", f"0 < {_Z}", rf"\partial_t {_Z} = p"]
_ABOVE = mean(r"V(t, \omega)")
axiom("derivative_of_log_mean", rf"\partial_t (c \log {_Z}) = c p / {_Z}", _SLOPE, known_as="the chain rule")
axiom(
    "derivative_of_ratio_of_means",
    rf"\partial_t (c {_ABOVE} / {_Z}) = c (q {_Z} - p {_ABOVE}) / {_Z}^2",
    [
        *_SLOPE,
        r"V: \mathbb{R} \times \Omega \to \mathbb{R}",
        "q: real",
        f"{_inside('s')} " + integrable(r"V(s, \omega)"),
        rf"\partial_t {_ABOVE} = q",
    ],
    known_as="the quotient rule",
)

lemma(
    "slope_of_exponential_le",
    r"|x| e^{s x} \le (e^{(t + 2 r) x} + e^{(t - 2 r) x}) / r",
    ["r > 0", "|s - t| < r"],
    known_as="domination",
    steps=[
        r"r |x| \le e^{r |x|}",
        r"r |x| e^{s x} \le e^{r |x|} e^{s x}",
        "= e^{r |x| + s x}",
        cases(
            r"0 \le x",
            [r"r |x| + s x \le (t + 2 r) x", r"e^{r |x| + s x} \le e^{(t + 2 r) x}"],
            [r"r |x| + s x \le (t - 2 r) x", r"e^{r |x| + s x} \le e^{(t - 2 r) x}"],
        ),
    ],
)
lemma(
    "slope_of_weight_le",
    r"|x g| \le (|p| + |q|) / r",
    ["r > 0", "|s - t| < r", "g = w e^{s x}", "p = w e^{(t + 2 r) x}", "q = w e^{(t - 2 r) x}"],
    known_as="domination",
    steps=[
        use("slope_of_exponential_le", x="x"),
        "|p| = |w| e^{(t + 2 r) x}",
        "|q| = |w| e^{(t - 2 r) x}",
        "|x g| = |w| (|x| e^{s x})",
        r"\le |w| ((e^{(t + 2 r) x} + e^{(t - 2 r) x}) / r)",
        "= (|p| + |q|) / r",
    ],
)


def _form(s: str, factor: str = "") -> str:
    return rf"\forall {s} \in \mathbb{{R}} : \forall \omega : {_weight(s, factor)} = {factor}W e^{{{s} X}}"


_TILT = [_G, "X, W: real random variable", _form("y"), *_INTERVAL]
_ENDS = "t + 2 r", "t - 2 r"
_DOMINANT = f"(|{_weight(_ENDS[0])}| + |{_weight(_ENDS[1])}|) / r"
_NEARBY = r"\forall z \in \mathbb{R} : |z - t| < r \implies \forall \omega :"
_UNDER_THE_MEAN = rf"{integrable(_weight('t', 'X '))} \land \partial_t {_Z} = {_FIRST}"


def _dominated(s: str) -> list[Step]:
    return [
        *(f"{_weight(y)} = W e^{{({y}) X}}" for y in (s, *_ENDS)),
        use("slope_of_weight_le", x="X", w="W", s=s, g=_weight(s), p=_weight(_ENDS[0]), q=_weight(_ENDS[1])),
    ]


under_the_mean = partial(lemma, known_as="differentiation under a mean")
under_the_mean(
    "derivative_of_weight",
    r"\partial_t f(t) = x f(t)",
    [r"f: \mathbb{R} \to \mathbb{R}", r"\forall y \in \mathbb{R} : f(y) = w e^{y x}"],
    steps=[r"\partial_t (w e^{t x}) = x w e^{t x}", r"\partial_t f(t) = \partial_t (w e^{t x})", at(y="t")],
)
under_the_mean(
    "derivative_of_partition_with_room",
    _UNDER_THE_MEAN,
    [*_TILT, "r > 0", "a < t - 2 r", "t + 2 r < b"],
    steps=[
        *(at(s=s) for s in ("t", *_ENDS)),
        *(use("integrable_abs", X=_weight(s)) for s in _ENDS),
        integrable(_DOMINANT),
        everywhere(rf"|{_weight('t', 'X ')}| \le {_DOMINANT}", *_dominated("t")),
        use("integrable_of_dominated", X=_DOMINANT, Y=_weight("t", "X ")),
        have(rf"{_NEARBY} |{_weight('z', 'X ')}| \le {_DOMINANT}", *_dominated("z")),
        have(
            rf"{_NEARBY} \partial_z {_weight('z')} = {_weight('z', 'X ')}",
            use("derivative_of_weight", f=f"y => {_weight('y')}", w="W", x="X", t="z"),
        ),
        use(
            "derivative_of_mean",
            W=rf"z, \omega => {_weight('z')}",
            V=rf"z, \omega => {_weight('z', 'X ')}",
            B=_DOMINANT,
            r="r",
            t="t",
        ),
    ],
)
under_the_mean(
    "derivative_of_partition",
    _UNDER_THE_MEAN,
    _TILT,
    steps=[use("derivative_of_partition_with_room", r=r"\min(t - a, b - t) / 3")],
)
_MOMENT = rf"z, \omega => {_weight('z', 'X ')}"
_FIRST_MOMENTS = have(f"{_inside('z')} {integrable(_weight('z', 'X '))}", use("derivative_of_partition", t="z"))
under_the_mean(
    "derivative_of_tilted_moment",
    rf"{integrable(_weight('t', 'X^2 '))} \land \partial_t {_FIRST} = {_SECOND}",
    _TILT,
    steps=[
        _FIRST_MOMENTS,
        have(_form("z", "X "), f"{_weight('z')} = W e^{{z X}}"),
        use("derivative_of_partition", G=_MOMENT, W="X W"),
        f"{mean('X (' + _weight('t', 'X ') + ')')} = {_SECOND}",
    ],
)

_POSITIVE = [*_TILT, "0 < W"]
_VARIANCE = f"({_SECOND} / {_Z} - ({_FIRST} / {_Z})^2)"
_BASICS: list[Step] = [
    at(s="t"),
    everywhere(f"0 < {_weight('t')}", f"{_weight('t')} = W e^{{t X}}"),
    use("mean_pos", X=_weight("t")),
    use("derivative_of_partition", t="t"),
]
cumulant = partial(lemma, known_as="the derivatives of a log-partition function")
cumulant(
    "tilted_moments_exist",
    rf"0 < {_Z} \land {_Z} \text{{ is finite}} \land {_FIRST} \text{{ is finite}} \land {_SECOND} \text{{ is finite}}",
    _POSITIVE,
    steps=[*_BASICS, use("derivative_of_tilted_moment", t="t")],
)
cumulant(
    "first_cumulant",
    rf"\partial_t (c \log {_Z}) = c {_FIRST} / {_Z}",
    [*_POSITIVE, "c: real"],
    steps=[*_BASICS, use("derivative_of_log_mean", p=_FIRST)],
)
cumulant(
    "second_cumulant",
    rf"\partial_t^2 (c \log {_Z}) = c {_VARIANCE}",
    [*_POSITIVE, "c: real"],
    steps=[
        *_BASICS,
        _FIRST_MOMENTS,
        use("derivative_of_tilted_moment", t="t"),
        use("derivative_of_ratio_of_means", V=_MOMENT, p=_FIRST, q=_SECOND),
        have(
            rf"{_inside('z')} \partial_z (c \log {_total('z')}) = c {_total('z', 'X ')} / {_total('z')}",
            use("first_cumulant", t="z"),
        ),
        rf"\partial_t^2 (c \log {_Z}) = \partial_t (c {_FIRST} / {_Z})",
        f"= c ({_SECOND} {_Z} - {_FIRST} {_FIRST}) / {_Z}^2",
        f"= c {_VARIANCE}",
    ],
)


def derivatives(energy: str, x: str, c: str, k: str) -> str:
    """The Gibbs moments of x exist, and give the derivatives in t of c log E e^energy, if the energy has slope k x."""
    total, first, second = (mean(f"{factor} e^{{{energy}}}") for factor in ("", x, f"{x}^2"))
    free_energy, variance = rf"({c} \log {total})", f"({second} / {total} - ({first} / {total})^2)"
    facts = [
        f"0 < {total}",
        *(rf"{moment} \text{{ is finite}}" for moment in (total, first, second)),
        rf"\partial_t {free_energy} = {c} {k} {first} / {total}",
        rf"\partial_t^2 {free_energy} = {c} {k}^2 {variance}",
        rf"0 \le {variance}",
    ]
    return r" \land ".join(facts)


_U, _AT_T, _AT_Z = r"U(z, \omega)", r"e^{U(t, \omega)}", r"e^{U(z, \omega)}"
_AS_A_TILT = {"G": rf"z, \omega => {_AT_Z}", "W": "e^Y", "X": "k X"}
cumulant(
    "derivatives_of_free_energy",
    derivatives(r"U(t, \omega)", "X", "c", "k"),
    [
        r"U: \mathbb{R} \times \Omega \to \mathbb{R}",
        "X, Y: real random variable",
        "a, b, c, k, t: real",
        r"\forall y \in \mathbb{R} : \forall \omega : U(y, \omega) = Y + y k X",
        "a < t",
        "t < b",
        "k > 0",
        _inside("s") + r" \mathbb{E}[e^{U(s, \omega)}] < \infty",
    ],
    steps=[
        have(
            rf"\forall z \in \mathbb{{R}} : \forall \omega : {_AT_Z} = e^Y e^{{z (k X)}}",
            f"{_U} = Y + z k X",
            f"{_AT_Z} = e^{{Y + z k X}}",
        ),
        have(f"{_inside('z')} {integrable(_AT_Z)}", at(s="z")),
        use("tilted_moments_exist", **_AS_A_TILT),
        use("integrable_of_le_abs", X=f"(k X) {_AT_T} / k", Y=f"X {_AT_T}"),
        use("integrable_of_le_abs", X=f"(k X)^2 {_AT_T} / k^2", Y=f"X^2 {_AT_T}"),
        f"{mean(f'(k X) {_AT_T}')} = k {mean(f'X {_AT_T}')}",
        f"{mean(f'(k X)^2 {_AT_T}')} = k^2 {mean(f'X^2 {_AT_T}')}",
        use("first_cumulant", **_AS_A_TILT),
        use("second_cumulant", **_AS_A_TILT),
        use("cauchy_schwarz", X=_AT_T, Y=f"X^2 {_AT_T}", Z=f"X {_AT_T}"),
    ],
)
