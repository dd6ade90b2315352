"""Herbst's argument: a bound on Ent exp(uX) is a bound on the growth of log E exp(uX) / u, which starts at E X.

No mean is differentiated. The duality formula for Ent compares two rates, and the steps between them are made small.
"""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.generating_functions import FINITE_MEAN, MEAN, X, below, mgf
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import SUPPOSE_NOT, Step, at, have, induction, use

herbst = partial(lemma, known_as="Herbst's argument")
_FLOORED = r"\max(X, c)"


def _light(rate: str) -> str:
    return integrable(rf"\exp({rate} X)")


def _small_entropy(rate: str) -> str:
    return rf"\mathrm{{Ent}}(\exp({rate} X)) \le {rate}^2 q {mgf(f'{rate} X')}"


def _slope(rate: str) -> str:
    return rf"\frac{{\log {mgf(f'{rate} X')}}}{{{rate}}}"


lemma(
    "le_of_reciprocals",
    r"a \le b",
    [r"\forall N \in \mathbb{Z} : 1 \le N \implies a \le b + K / N"],
    known_as="the Archimedean property",
    steps=[
        SUPPOSE_NOT,
        r"0 \le \frac{|K|}{a - b}",
        r"1 \le \lfloor \frac{|K|}{a - b} \rfloor + 1",
        at(N=r"\lfloor \frac{|K|}{a - b} \rfloor + 1"),
        r"\frac{|K|}{a - b} < \lfloor \frac{|K|}{a - b} \rfloor + 1",
    ],
)
_LOW = r"\max(-X, 0) \mathbf{1}\{-X \le t\}"
lemma(
    "le_mean_of_floors",
    rf"a \le {MEAN}",
    [X, FINITE_MEAN, rf"\forall c \in \mathbb{{R}} : a \le {mean(_FLOORED)}"],
    known_as="the monotone convergence theorem",
    steps=[
        integrable(r"\max(X, 0)"),
        integrable(r"\max(-X, 0)"),
        have(
            rf"\forall t \in \mathbb{{R}} : {mean(_LOW)} \le \mathbb{{E}}[\max(X, 0)] - a",
            at(c="-|t|"),
            rf"{mean(_LOW)} \le \mathbb{{E}}[\max(X, 0)] - \mathbb{{E}}[\max(X, -|t|)]",
        ),
        use("mean_le_of_parts", X=r"\max(-X, 0)", Y="-X", r=r"\mathbb{E}[\max(X, 0)] - a"),
        use("mean_by_parts", X="X"),
    ],
)
lemma(
    "exp_le_near_zero",
    r"e^{s x} \le 1 + s y + s^2 z",
    [r"0 < s \le 1", r"x \le y", r"e^{|y|} \le z"],
    known_as="the series of the exponential",
    steps=[
        r"e^{s x} \le e^{s y}",
        use("exp_remainder_le_abs", x="s y"),
        "|s y| = s |y|",
        "e^{|s y|} = e^{s |y|}",
        use("exp_remainder_scaled", t="s", x="|y|"),
    ],
)
_CURVE = rf"({mgf('X')} + e^{{|c|}})"
lemma(
    "generating_near_zero",
    rf"{_slope('s')} \le {mean(_FLOORED)} + s {_CURVE}",
    [X, FINITE_MEAN, integrable(r"\exp(X)"), r"0 < s \le 1"],
    known_as="the series of the exponential",
    steps=[
        integrable(_FLOORED),
        _light("s"),
        everywhere(
            rf"e^{{s X}} \le 1 + s {_FLOORED} + s^2 (e^X + e^{{|c|}})",
            use("exp_le_near_zero", x="X", y=_FLOORED, z="e^X + e^{|c|}"),
        ),
        rf"{mgf('s X')} \le 1 + s {mean(_FLOORED)} + s^2 {_CURVE}",
        rf"\le \exp(s {mean(_FLOORED)} + s^2 {_CURVE})",
        use("log_generating_le", X="s X", q=f"s {mean(_FLOORED)} + s^2 {_CURVE}"),
        f"0 < {mgf('s X')}",
    ],
)
_TILTED = r"\exp(u X)"
_WEIGHTED = rf"{_TILTED} \log {_TILTED}"
herbst(
    "herbst_step_of_numbers",
    r"l / u \le k / s + q (u - s) u / s",
    ["0 < s < u", "m > 0", r"s w \le u w - m l + m k", r"u w - m l \le u^2 q m"],
    steps=[r"s (u w - m l) + s m l \le u (u w - m l) + u m k", r"m (s l - u k) \le (u - s) u^2 q m"],
)
herbst(
    "herbst_step",
    rf"{_slope('u')} \le {_slope('s')} + q (u - s) u / s",
    [X, "0 < s < u", _light("u"), _small_entropy("u")],
    steps=[
        _light("s"),
        f"0 < {mgf('s X')}",
        f"0 < {mgf('u X')}",
        use("const_le_mean", X=_WEIGHTED, c="-1"),
        rf"{mean(_WEIGHTED)} \le u^2 q {mgf('u X')} + {mgf('u X')} \log {mgf('u X')}",
        integrable(_WEIGHTED),
        f"{mean(f'X {_TILTED}')} = {mean(_WEIGHTED)} / u",
        f"{mean(f'{_TILTED} (s X)')} = s {mean(f'X {_TILTED}')}",
        use("entropy_duality", X=_TILTED, Y="s X"),
        use(
            "herbst_step_of_numbers",
            m=mgf("u X"),
            l=rf"\log {mgf('u X')}",
            k=rf"\log {mgf('s X')}",
            w=mean(f"X {_TILTED}"),
        ),
    ],
)
_UP_TO_ONE = r"\forall u : 0 < u \land u \le 1 \implies "
_ENTROPIES = [X, r"q \ge 0", _UP_TO_ONE + _light("u"), _UP_TO_ONE + _small_entropy("u")]


def _after(steps: str) -> str:
    return rf"{_slope(f'({steps} h)')} \le {_slope('(N h)')} + q ({steps} - N) h (1 + 1 / N)"


def _at(rate: str) -> list[Step]:
    return [rf"0 < {rate}", rf"{rate} \le 1", at(u=rate), f"0 < {mgf(f'{rate} X')}"]


herbst(
    "herbst_steps",
    rf"\forall j \in \mathbb{{Z}} : N \le j \le K \implies {_after('j')}",
    [*_ENTROPIES, r"N, K \in \mathbb{N}", "h > 0", r"K h \le 1", _light("(N h)"), f"0 < {mgf('(N h) X')}"],
    steps=[
        induction(
            "j",
            "N",
            "K",
            base=[],
            step=[
                *_at("(j h)"),
                *_at("((j + 1) h)"),
                use("herbst_step", s="j h", u="(j + 1) h"),
                r"q ((j + 1) h - j h) ((j + 1) h) / (j h) \le q h (1 + 1 / N)",
            ],
        )
    ],
)
_SMALL, _WHOLE = r"(N \cdot \frac{1}{N^2})", r"((N \cdot N) \cdot \frac{1}{N^2})"
_LOG = rf"\log {mgf('X')}"
herbst(
    "herbst_with_a_first_step",
    rf"{_LOG} \le {_slope('(1 / N)')} + q + q / N",
    [*_ENTROPIES, r"N \in \mathbb{N}"],
    steps=[
        *_at("1"),
        *_at(_SMALL),
        use("herbst_steps", K=r"N \cdot N", h=r"\frac{1}{N^2}"),
        at(j=r"N \cdot N"),
        f"{mgf('1 X')} = {mgf('X')}",
        f"{mgf(f'{_WHOLE} X')} = {mgf('X')}",
        f"{mgf(f'{_SMALL} X')} = {mgf('(1 / N) X')}",
        rf"{_slope(_WHOLE)} = {_LOG}",
        rf"{_slope(_SMALL)} = {_slope('(1 / N)')}",
    ],
)
herbst(
    "herbst",
    below(f"{MEAN} + q", "X"),
    [*_ENTROPIES, FINITE_MEAN],
    steps=[
        *_at("1"),
        integrable(r"\exp(X)"),
        f"0 < {mgf('X')}",
        have(
            rf"\forall c \in \mathbb{{R}} : {_LOG} - q \le {mean(_FLOORED)}",
            integrable(_FLOORED),
            have(
                rf"\forall N \in \mathbb{{Z}} : 1 \le N \implies {_LOG} - q \le {mean(_FLOORED)} + (q + {_CURVE}) / N",
                *_at("(1 / N)"),
                use("herbst_with_a_first_step", N="N"),
                use("generating_near_zero", s="1 / N"),
            ),
            use("le_of_reciprocals", a=f"{_LOG} - q", b=mean(_FLOORED), K=f"q + {_CURVE}"),
        ),
        use("le_mean_of_floors", a=f"{_LOG} - q"),
        rf"{mgf('X')} = \exp({_LOG})",
    ],
)
_RATE = r"(u \lambda)"
_SCALED = r"\exp(u \cdot (\lambda X))"
herbst(
    "herbst_generating",
    below(rf"\lambda {MEAN} + v \cdot \frac{{\lambda^2}}{{2}}"),
    [
        X,
        FINITE_MEAN,
        r"v \ge 0",
        _UP_TO_ONE + _light(_RATE),
        _UP_TO_ONE + rf"\mathrm{{Ent}}(\exp({_RATE} X)) \le \frac{{v {_RATE}^2}}{{2}} {mgf(f'{_RATE} X')}",
    ],
    steps=[
        have(_UP_TO_ONE + integrable(_SCALED), at(u="u")),
        have(
            _UP_TO_ONE + rf"\mathrm{{Ent}}({_SCALED}) \le u^2 \frac{{v \lambda^2}}{{2}} {mean(_SCALED)}",
            at(u="u"),
        ),
        use("herbst", X=r"\lambda X", q=r"\frac{v \lambda^2}{2}"),
        use("mean_smul", X="X", c=r"\lambda"),
    ],
)
