"""Derivatives of a mean in the centre and the scale of a normal law. The gradient may grow exponentially."""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.likelihood_ratios import is_finite, mean
from verify.library.steps import Step, at, have, obtain, use

_FUNCTION = [r"f: \mathbb{R}^d \to \mathbb{R}", "f: differentiable"]
_NOISE = [r"Z: random vector in \mathbb{R}^d", r"Z \sim \mathcal{N}(0, I_d)"]

axiom(
    "derivative_along_a_line",
    r"\partial_t f(a + t v) = \langle \nabla f(a + t v), v \rangle",
    [*_FUNCTION, r"a, v \in \mathbb{R}^d", "t: real"],
    known_as="the chain rule",
)
axiom(
    "normal_as_scaled_noise",
    r"\mathbb{E}_{x \sim \mathcal{N}(m, s^2 I_d)}[f(x)] = " + mean("f(m + s Z)"),
    [_FUNCTION[0], *_NOISE, r"m \in \mathbb{R}^d", "s > 0", is_finite(mean("f(m + s Z)"))],
    known_as="the definition of a normal vector",
)

_AT_EACH_POINT = r"\forall x \in \mathbb{{R}}^d : \|\nabla f(x)\|_2 \le {}"
_GROWTH = [*_FUNCTION, "C: real", r"C \ge 0", _AT_EACH_POINT.format(r"C e^{\|x\|_2}")]
growth = partial(lemma, known_as="the growth of the gradient")
growth(
    "slope_of_light_growth",
    r"|\langle \nabla f(y), v \rangle| \le C e^{p + q}",
    [*_GROWTH, r"y, v \in \mathbb{R}^d", r"\|y\|_2 \le p", r"\|v\|_2 \le q"],
    steps=[
        at(x="y"),
        r"C e^{\|y\|_2} \le C e^p",
        r"\|v\|_2 \le e^q",
        r"|\langle \nabla f(y), v \rangle| \le \|\nabla f(y)\|_2 \|v\|_2",
        r"\le C e^p e^q",
        "= C e^{p + q}",
    ],
)
_ON_THE_WAY = "t y + (1 - t) m"
growth(
    "value_of_light_growth",
    r"|f(y)| \le |f(m)| + C e^{\|m\|_2 + q + q}",
    [*_GROWTH, r"y, m \in \mathbb{R}^d", r"\|y - m\|_2 \le q"],
    steps=[
        use("mean_value", f="f", x="m", y="y", c="0"),
        obtain("t"),
        rf"\|{_ON_THE_WAY}\|_2 \le \|m\|_2 + \|y - m\|_2",
        use("slope_of_light_growth", y=_ON_THE_WAY, v="y - m", p=r"\|m\|_2 + q", q="q"),
    ],
)
_SIZE = r"\|Z\|_2"
growth(
    "integrable_exponential_of_length",
    is_finite(mean(f"C e^{{a + c {_SIZE}}}")),
    [*_NOISE, "C: real"],
    steps=[
        use("normal_length_is_light", Z="Z", v="1", c="c"),
        rf"\forall \omega : C e^{{a + c {_SIZE}}} = C e^a e^{{c {_SIZE}}}",
        use("integrable_of_le_abs", X=f"C e^a e^{{c {_SIZE}}}", Y=f"C e^{{a + c {_SIZE}}}"),
    ],
)
_VALUE_BOUND = rf"C e^{{\|m\|_2 + 2 |s| {_SIZE}}}"
growth(
    "integrable_of_light_growth",
    is_finite(mean("f(m + s Z)")),
    [*_GROWTH, *_NOISE, r"m \in \mathbb{R}^d"],
    steps=[
        use("integrable_exponential_of_length", a=r"\|m\|_2", c="2 |s|"),
        have(
            rf"\forall \omega : |f(m + s Z)| \le |f(m)| + {_VALUE_BOUND}",
            use("value_of_light_growth", y="m + s Z", m="m", q=f"|s| {_SIZE}"),
        ),
        use("integrable_of_dominated", X=f"|f(m)| + {_VALUE_BOUND}", Y="f(m + s Z)"),
    ],
)


def _draw(t: str) -> str:
    return f"m + {t} u + (s + {t} b) Z"


def _slope(t: str) -> str:
    return rf"\langle \nabla f({_draw(t)}), u + b Z \rangle"


_PATH = [*_NOISE, r"m, u \in \mathbb{R}^d", "s, b, t: real"]
_MOVING = [*_GROWTH, *_PATH]
_AT_THE_DRAW = f"f({_draw('t')})"
_NEARBY = r"\forall y \in \mathbb{R} : |y - t| < 1 \implies \forall \omega :"
_NEAR = "(|t| + 1)"
_CONSTANT, _RATE = rf"\|m\|_2 + {_NEAR} \|u\|_2 + \|u\|_2", f"|s| + {_NEAR} |b| + |b|"
_DOMINANT = f"C e^{{{_CONSTANT} + ({_RATE}) {_SIZE}}}"
trick = partial(lemma, known_as="the reparametrisation trick")
trick(
    "derivative_of_a_draw",
    r"\partial_t f(m + t u + (s + t b) z) = \langle \nabla f(m + t u + (s + t b) z), u + b z \rangle",
    [*_FUNCTION, r"m, u, z \in \mathbb{R}^d", "s, b, t: real"],
    steps=[
        use("derivative_along_a_line", a="m + s z", v="u + b z", t="t"),
        r"\partial_t f(m + t u + (s + t b) z) = \partial_t f(m + s z + t (u + b z))",
    ],
)
growth(
    "length_of_a_draw",
    r"\|m + r u + (s + r b) z\|_2 \le \|m\|_2 + T \|u\|_2 + (|s| + T |b|) \|z\|_2",
    [r"m, u, z \in \mathbb{R}^d", r"|r| \le T"],
    steps=[
        use("l2_triangle", z="m + r u", x="m", y="u", a="1", b="r"),
        use("l2_triangle", z="m + r u + (s + r b) z", x="m + r u", y="z", a="1", b="s + r b"),
        r"|s + r b| \le |s| + T |b|",
    ],
)


def _dominated(t: str) -> list[Step]:
    return [
        use("length_of_a_draw", z="Z", r=t, T=_NEAR),
        rf"\|u + b Z\|_2 \le \|u\|_2 + |b| {_SIZE}",
        use(
            "slope_of_light_growth",
            y=_draw(t),
            v="u + b Z",
            p=rf"\|m\|_2 + {_NEAR} \|u\|_2 + (|s| + {_NEAR} |b|) {_SIZE}",
            q=rf"\|u\|_2 + |b| {_SIZE}",
        ),
    ]


trick(
    "derivative_of_mean_over_noise",
    rf"\partial_t {mean(_AT_THE_DRAW)} = {mean(_slope('t'))}",
    _MOVING,
    steps=[
        use("integrable_exponential_of_length", a=_CONSTANT, c=_RATE),
        use("integrable_of_light_growth", m="m + t u", s="s + t b"),
        have(
            rf"{_NEARBY} \partial_y f({_draw('y')}) = {_slope('y')}",
            use("derivative_of_a_draw", z="Z", t="y"),
        ),
        have(
            rf"{_NEARBY} |{_slope('y')}| \le {_DOMINANT}",
            *_dominated("y"),
        ),
        use(
            "derivative_of_mean",
            W=rf"y, \omega => f({_draw('y')})",
            V=rf"y, \omega => {_slope('y')}",
            B=_DOMINANT,
            r="1",
            t="t",
        ),
    ],
)


def _smoothed(t: str) -> str:
    return rf"\mathbb{{E}}_{{x \sim \mathcal{{N}}(m + {t} u, (s + {t} b)^2 I_d)}}[f(x)]"


_SMOOTHED = _smoothed("t")
_TRICK = rf"\partial_t {_SMOOTHED} = {mean(_slope('t'))}"
trick(
    "reparametrisation_for_light_growth",
    _TRICK,
    [*_MOVING, "s + t b > 0"],
    steps=[
        use("derivative_of_mean_over_noise", t="t"),
        have(
            rf"\forall y \in \mathbb{{R}} : s + y b > 0 \implies {_smoothed('y')} = " + mean(f"f({_draw('y')})"),
            use("integrable_of_light_growth", m="m + y u", s="s + y b"),
            use("normal_as_scaled_noise", m="m + y u", s="s + y b"),
        ),
        rf"\partial_t {_SMOOTHED} = \partial_t {mean(_AT_THE_DRAW)}",
    ],
)
growth(
    "polynomial_le_exponential",
    r"C (1 + r^k) \le C (1 + k^k) e^r",
    [r"C, r \ge 0", "k > 0"],
    steps=[use("power_le_exponential", x="r", p="k"), r"r^k = |\max(r, 0)|^k", r"1 \le e^r"],
)
_FINITE = rf"{is_finite(_SMOOTHED)} \land {is_finite(mean(_slope('t')))}"
trick(
    "reparametrised_means_for_light_growth",
    _FINITE,
    [*_MOVING, "s + t b > 0"],
    steps=[
        use("integrable_of_light_growth", m="m + t u", s="s + t b"),
        use("normal_as_scaled_noise", m="m + t u", s="s + t b"),
        use("integrable_exponential_of_length", a=_CONSTANT, c=_RATE),
        have(rf"\forall \omega : |{_slope('t')}| \le {_DOMINANT}", *_dominated("t")),
        use("integrable_of_dominated", X=_DOMINANT, Y=_slope("t")),
    ],
)
_POLYNOMIAL = ["C: real", r"C \ge 0", "k > 0", _AT_EACH_POINT.format(r"C (1 + \|x\|_2^k)")]
for _name, _statement in (("reparametrisation", _TRICK), ("reparametrised_means", _FINITE)):
    trick(
        _name,
        _statement,
        [*_FUNCTION, *_PATH, *_POLYNOMIAL, "s + t b > 0"],
        steps=[
            have(
                _AT_EACH_POINT.format(r"C (1 + k^k) e^{\|x\|_2}"),
                at(x="x"),
                use("polynomial_le_exponential", C="C", r=r"\|x\|_2", k="k"),
            ),
            use(f"{_name}_for_light_growth", C="C (1 + k^k)"),
        ],
    )
