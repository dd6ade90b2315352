"""The volumetric argument: how many small balls fit in the unit ball, and norms from their values at a few points.

Volume is the mean of 1/φ(Z) over a set, for a standard normal vector Z, up to a constant factor. A mean or a chance is
bounded through all small balls at once, which costs what a union bound over a net would, and needs no choice of one.
"""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import SUPPOSE_NOT, Step, at, by, cases, have, obtain, take, use

_NORMAL = [r"Z: random vector in \mathbb{R}^d", r"Z \sim \mathcal{N}(0, I_d)"]
_ANY_NORMAL: list[Step] = [use("exists_normal_vector", S="I_d"), obtain("Z")]
_VECTORS = r"\in \mathbb{R}^d"
volume = partial(lemma, known_as="the volume of a ball")
net = partial(lemma, known_as="a net of the unit ball")


def _weight(z: str, radius: str, centre: str = "") -> str:
    return rf"\exp(\|{z}\|_2^2 / 2) \mathbf{{1}}\{{\|{z}{centre and f' - {centre}'}\|_2 < {radius}\}}"


def _volume(radius: str, centre: str = "") -> str:
    return mean(_weight("Z", radius, centre))


axiom(
    "normal_scaled",
    mean("g(s Z)") + " = " + mean(r"s^{-d} \exp((1 - 1 / s^2) \|Z\|_2^2 / 2) g(Z)"),
    [*_NORMAL, r"g: \mathbb{R}^d \to \mathbb{R}", rf"\forall z {_VECTORS} : g(z) \ge 0", "s > 0"],
    known_as="the density of a normal vector",
)
_MOVED, _TILT = _weight("a + Z - a", "r"), r"e^{\langle a, Z \rangle - \langle a, a \rangle / 2}"
volume(
    "volume_moved",
    f"{_volume('r', 'a')} = {_volume('r')}",
    [*_NORMAL, f"a {_VECTORS}"],
    steps=[
        use("normal_shift", g=f"z => {_weight('z - a', 'r')}", S="I_d", m="a", w="a"),
        everywhere(f"{_MOVED} = {_weight('Z', 'r')}", use("l2_scaled", z="a + Z - a", a="1", x="Z")),
        everywhere(
            f"{_TILT} ({_weight('Z - a', 'r')}) = {_weight('Z', 'r', 'a')}",
            r"\|Z - a\|_2^2 = \|Z\|_2^2 - 2 \langle a, Z \rangle + \langle a, a \rangle",
            rf"{_TILT} \exp(\|Z - a\|_2^2 / 2) = \exp(\|Z\|_2^2 / 2)",
        ),
        have(f"{mean(_MOVED)} = {_volume('r')}", by("equal_operands")),
        have(mean(f"{_TILT} ({_weight('Z - a', 'r')})") + f" = {_volume('r', 'a')}", by("equal_operands")),
    ],
)


def _shrunk(z: str) -> str:
    return rf"\exp(\|{z}\|_2^2 / (2 r^2)) \mathbf{{1}}\{{\|{z}\|_2 < r\}}"


_RESCALED = rf"r^{{-d}} \exp((1 - 1 / r^2) \|Z\|_2^2 / 2) ({_shrunk('Z')})"
volume(
    "volume_scaled",
    rf"{_volume('r')} = r^d {_volume('1')} \land {integrable(_weight('Z', 'r'))}",
    [*_NORMAL, "r > 0"],
    steps=[
        *(
            step
            for r in ("r", "1")
            for step in (
                everywhere(rf"|{_weight('Z', r)}| \le \exp({r}^2 / 2)", r"0 \le \|Z\|_2"),
                use("integrable_of_bounded", X=_weight("Z", r), c=rf"\exp({r}^2 / 2)"),
            )
        ),
        "r^d r^{-d} = 1",
        use("normal_scaled", g=f"z => {_shrunk('z')}", s="r"),
        everywhere(
            f"{_shrunk('r Z')} = {_weight('Z', '1')}",
            use("l2_scaled", z="r Z", a="r", x="Z"),
            r"\|r Z\|_2^2 / (2 r^2) = \|Z\|_2^2 / 2",
        ),
        everywhere(
            f"{_RESCALED} = r^{{-d}} ({_weight('Z', 'r')})",
            r"\exp((1 - 1 / r^2) \|Z\|_2^2 / 2) \exp(\|Z\|_2^2 / (2 r^2)) = \exp(\|Z\|_2^2 / 2)",
        ),
        have(f"{mean(_shrunk('r Z'))} = {_volume('1')}", by("at_each_outcome")),
        have(f"{mean(_RESCALED)} = r^{{-d}} {_volume('r')}", by("at_each_outcome")),
    ],
)
volume(
    "volume_pos",
    rf"0 < {_volume('1')} \land {integrable(_weight('Z', '1'))}",
    _NORMAL,
    steps=[
        use("volume_scaled", r="1"),
        use("volume_scaled", r="2 d"),
        "0 < (2 d)^d",
        mean(r"\|Z\|_2^2") + " = d",
        everywhere(
            rf"1 - \|Z\|_2^2 / (4 d^2) \le {_weight('Z', '2 d')}", r"0 \le \|Z\|_2", r"1 \le \exp(\|Z\|_2^2 / 2)"
        ),
        "1 - " + mean(r"\|Z\|_2^2") + rf" / (4 d^2) \le {_volume('2 d')}",
    ],
)

_POINTS = rf"x_1, \dots, x_n {_VECTORS}"
_EACH, _SUM = r"\forall i \in \{1, \dots, n\} : ", r"\sum_{i=1}^n"
_APART = [_POINTS, "r > 0", r"\|x_i\|_2 \le 1"]
_APART += [r"\forall i, j \in \{1, \dots, n\} : i \ne j \implies \|x_i - x_j\|_2 \ge 2 r"]


def _is_near(i: str) -> str:
    return rf"\|z - x_{i}\|_2 < r"


_HIT = rf"\mathbf{{1}}\{{{_is_near('i')}\}}"
volume(
    "balls_apart",
    rf"{_SUM} {_HIT} \le \mathbf{{1}}\{{\|z\|_2 < 1 + r\}}",
    [*_APART, f"z {_VECTORS}"],
    steps=[
        cases(
            rf"\exists k \in \{{1, \dots, n\}} : {_is_near('k')}",
            [
                obtain("k"),
                use("l2_triangle", z="z", x="z - x_k", y="x_k", a="1", b="1"),
                have(
                    _EACH + rf"i \ne k \implies {_HIT} = 0",
                    use("l2_triangle", z="x_i - x_k", x="z - x_k", y="z - x_i", a="1", b="-1"),
                    r"\|x_i - x_k\|_2 \ge 2 r",
                ),
                use("sum_with_one_exception", a=_HIT, b="0", k="k", n="n"),
            ],
            [
                have(
                    _EACH + r"\|z - x_i\|_2 \ge r",
                    SUPPOSE_NOT,
                    have(rf"\exists k \in \{{1, \dots, n\}} : {_is_near('k')}", take("i")),
                ),
                rf"{_SUM} {_HIT} \le 0",
            ],
        )
    ],
)
_ALL = f"{_SUM} {_weight('Z', 'r', 'x_i')}"
volume(
    "packing_by_volume",
    r"n r^d \le (1 + r)^d",
    [*_APART, *_NORMAL],
    steps=[
        use("volume_pos", Z="Z"),
        use("volume_scaled", r="r"),
        use("volume_scaled", r="1 + r"),
        everywhere(
            rf"{_ALL} \le {_weight('Z', '1 + r')}",
            use("balls_apart", z="Z", n="n"),
            rf"{_ALL} = \exp(\|Z\|_2^2 / 2) {_SUM} \mathbf{{1}}\{{\|Z - x_i\|_2 < r\}}",
        ),
        use("mean_mono", X=_ALL, Y=_weight("Z", "1 + r")),
        use("mean_sum_nonneg", X=_weight("Z", "r", "x_i"), n="n"),
        have(_EACH + f"{_volume('r', 'x_i')} = {_volume('r')}", use("volume_moved", a="x_i")),
        have(f"{_SUM} {_volume('r', 'x_i')} = {_SUM} {_volume('r')}", by("by_monotonicity")),
        f"= n {_volume('r')}",
        by("algebra"),
    ],
)
lemma(
    "packing_of_the_ball",
    r"n \le (1 + 2 / t)^d",
    [
        _POINTS,
        "t > 0",
        r"\|x_i\|_2 \le 1",
        r"\forall i, j \in \{1, \dots, n\} : i \ne j \implies \|x_i - x_j\|_2 \ge t",
    ],
    known_as="comparing volumes",
    steps=[
        "0 < (t / 2)^d",
        "(1 + t / 2)^d = (1 + 2 / t)^d (t / 2)^d",
        *_ANY_NORMAL,
        use("packing_by_volume", r="t / 2", n="n", Z="Z"),
    ],
)

_UNIT = _weight("Z", "1")
net(
    "mean_near_a_point",
    rf"y 3^{{-d}} {_volume('1')} \le {mean(f'{_UNIT} g(Z)')}",
    [
        *_NORMAL,
        r"g: \mathbb{R}^d \to \mathbb{R}",
        rf"\forall z {_VECTORS} : g(z) \ge 0",
        f"a {_VECTORS}",
        r"\|a\|_2 \le 2 / 3",
        rf"\forall z {_VECTORS} : \|z - a\|_2 < 1 / 3 \implies y \le g(z)",
    ],
    steps=[
        "(1 / 3)^d = 3^{-d}",
        use("volume_pos", Z="Z"),
        use("volume_scaled", r="1 / 3"),
        use("volume_moved", r="1 / 3"),
        integrable(_weight("Z", "1 / 3", "a")),
        everywhere(
            rf"y ({_weight('Z', '1 / 3', 'a')}) \le {_UNIT} g(Z)",
            use("l2_triangle", z="Z", x="Z - a", y="a", a="1", b="1"),
            r"g(Z) \ge 0",
            cases(r"\|Z - a\|_2 < 1 / 3", [at(z="Z")], []),
        ),
        have(rf"y {_volume('1 / 3', 'a')} \le {mean(f'{_UNIT} g(Z)')}", by("at_each_outcome")),
    ],
)
_AT_U = _weight("Z(u)", "1")
_BOTH = rf"{_AT_U} \exp(W(Z(u), \omega))"


def _over(u: str, body: str) -> str:
    return rf"\mathbb{{E}}_{{{u} \in \Omega}}[{body}]"


_PEAK = rf"\exists a {_VECTORS} : \|a\|_2 \le 2 / 3 \land (\forall z {_VECTORS} : \|z - a\|_2 < 1 / 3 \implies %s)"
_ON_THE_BALL = rf"\forall z {_VECTORS} : \|z\|_2 \le 1 \implies "
_NEAR_A_PEAK = [
    r"W: \mathbb{R}^d \times \Omega \to \mathbb{R}",
    "Y: real random variable",
    r"Y \ge 0",
    r"\forall \omega : " + _PEAK % r"Y \le \exp(W(z, \omega))",
    _ON_THE_BALL + mean(r"\exp(W(z, \omega))") + r" \le p",
]
_SHARE = f"3^{{-d}} {_volume('1')}"
net(
    "mean_by_small_balls",
    rf"{mean('Y')} \le 3^d p",
    [*_NEAR_A_PEAK, *_NORMAL],
    steps=[
        "3^d 3^{-d} = 1",
        "0 < 3^d",
        use("volume_pos", Z="Z"),
        everywhere(
            rf"({_SHARE}) Y \le {_over('u', _BOTH)}",
            at(omega=r"\omega"),
            obtain("a"),
            use("mean_near_a_point", g=r"z => \exp(W(z, \omega))", y=r"Y(\omega)", a="a", Z="Z"),
        ),
        have(rf"{mean(f'({_SHARE}) Y')} \le {mean(_over('u', _BOTH))}", by("term_by_term")),
        use("mean_smul", X="Y", c=_SHARE),
        use("tonelli_outcomes", W=rf"u, \omega => {_BOTH}"),
        have(
            rf"\forall u \in \Omega : {mean(_BOTH)} \le p ({_AT_U})",
            use("mean_smul", X=r"\omega => \exp(W(Z(u), \omega))", c=_AT_U),
            cases(r"\|Z(u)\|_2 < 1", [at(z="Z(u)")], [f"{_AT_U} = 0"]),
        ),
        use("mean_smul", X=_UNIT, c="p"),
        have(rf"{_over('u', mean(_BOTH))} \le {_over('u', f'p ({_AT_U})')}", by("term_by_term")),
        by("algebra"),
    ],
)
net(
    "mean_on_a_net",
    rf"{mean('Y')} \le 3^d p",
    _NEAR_A_PEAK,
    steps=[*_ANY_NORMAL, use("mean_by_small_balls", Z="Z")],
)
net(
    "peak_of_a_linear_form",
    _PEAK % r"\|x\|_2 / 3 \le \langle z, x \rangle",
    [f"x {_VECTORS}"],
    steps=[
        cases(
            r"\|x\|_2 > 0",
            [
                use("l2_scaled", z=(_TOP := r"(\frac{2}{3 \|x\|_2} x)"), a=r"\frac{2}{3 \|x\|_2}", x="x"),
                have(
                    rf"\forall z {_VECTORS} : \|z - {_TOP}\|_2 < 1 / 3 \implies \|x\|_2 / 3 \le \langle z, x \rangle",
                    rf"(z - {_TOP})^\top x = \langle z, x \rangle - \frac{{2}}{{3 \|x\|_2}} \|x\|_2^2",
                    use("l2_duality", x=f"z - {_TOP}", y="x"),
                ),
                take(_TOP),
            ],
            [
                have(
                    rf"\forall z {_VECTORS} : \|z - x\|_2 < 1 / 3 \implies \|x\|_2 / 3 \le \langle z, x \rangle",
                    use("l2_nonneg", x="x"),
                    r"z^\top x = \langle z, x \rangle",
                    use("l2_duality", x="z", y="x"),
                ),
                take("x"),
            ],
        )
    ],
)
_MATRIX, _OP = r"A \in \mathbb{R}^{n \times d}", r"\|A\|_{\mathrm{op}}"
lemma(
    "operator_norm_attained",
    rf"\exists v {_VECTORS} : \|v\|_2 = 1 \land \|A v\|_2 = {_OP}",
    [_MATRIX],
    known_as="the definition of the operator norm",
    steps=[
        use("singular_vector", A="A"),
        obtain("v"),
        use("operator_norm_nonneg", A="A"),
        r"\|v\|_2^2 = \langle v, v \rangle",
        r"\|A v\|_2^2 = \langle v, (A^\top A) v \rangle",
        use("l2_nonneg", x="v"),
        use("l2_nonneg", x="A v"),
        take("v"),
    ],
)
net(
    "image_near_a_point",
    rf"c \|A v\|_2 - {_OP} \|z - c v\|_2 \le \|A z\|_2",
    [_MATRIX, f"v, z {_VECTORS}", "c > 0"],
    steps=[
        use("l2_image_le", A="A", x="z - c v"),
        use("l2_triangle", z="c (A v)", x="A z", y="A (z - c v)", a="1", b="-1"),
        use("l2_scaled", z="c (A v)", a="c", x="A v"),
    ],
)
_TWO_THIRDS = r"\frac{2}{3} v"
net(
    "peak_of_an_image",
    _PEAK % rf"{_OP} / 3 \le \|A z\|_2",
    [_MATRIX],
    steps=[
        use("operator_norm_attained", A="A"),
        obtain("v"),
        use("operator_norm_nonneg", A="A"),
        use("l2_scaled", z=_TWO_THIRDS, a=r"\frac{2}{3}", x="v"),
        have(
            rf"\forall z {_VECTORS} : \|z - {_TWO_THIRDS}\|_2 < 1 / 3 \implies {_OP} / 3 \le \|A z\|_2",
            use("image_near_a_point", c=r"\frac{2}{3}", v="v", z="z"),
        ),
        take(_TWO_THIRDS),
    ],
)
_LARGEST = r"\max_{i \le m} \|A x_i\|_2"
net(
    "operator_norm_on_a_net",
    rf"{_OP} \le \frac{{1}}{{1 - t}} {_LARGEST}",
    [
        _MATRIX,
        rf"x_1, \dots, x_m {_VECTORS}",
        "t < 1",
        rf"\forall v {_VECTORS} : \|v\|_2 = 1 \implies (\exists i \in \{{1, \dots, m\}} : \|v - x_i\|_2 \le t)",
    ],
    steps=[
        use("operator_norm_attained", A="A"),
        obtain("v"),
        at(v="v"),
        obtain("k"),
        use("operator_norm_nonneg", A="A"),
        use("image_near_a_point", c="1", v="v", z="x_k"),
        use("l2_scaled", z="x_k - 1 v", a="-1", x="v - x_k"),
        rf"\|A x_k\|_2 \le {_LARGEST}",
    ],
)


def _by_its_peak(name: str, size: str, value: str, peak: str, of: dict[str, str], given: list[str]) -> None:
    """E exp(λ size / 3) ≤ 3ᵈ exp q, where size / 3 is below the value near some point of the ball."""
    small, large = rf"\exp(\lambda {size} / 3)", rf"\exp(\lambda {value})"
    net(
        name,
        rf"{mean(small)} \le \exp(q + d \log 3)",
        [*given, r"\lambda \ge 0", _ON_THE_BALL + rf"{mean(large)} \le \exp(q)"],
        steps=[
            r"3^d \exp(q) = \exp(q + d \log 3)",
            everywhere(
                _PEAK % rf"{small} \le {large}",
                use(peak, **of),
                obtain("b"),
                have(rf"\forall z {_VECTORS} : \|z - b\|_2 < 1 / 3 \implies {small} \le {large}", at(z="z")),
                take("b"),
            ),
            use("mean_on_a_net", W=rf"z, \omega => \lambda {value}", Y=small, p=r"\exp(q)"),
        ],
    )


_RANDOM = r"A: random matrix in \mathbb{R}^{n \times d}"
_VECTOR = r"X: random vector in \mathbb{R}^d"
_by_its_peak("length_generating", r"\|X\|_2", r"\langle z, X \rangle", "peak_of_a_linear_form", {"x": "X"}, [_VECTOR])
_by_its_peak("image_generating", _OP, r"\|A z\|_2", "peak_of_an_image", {"A": "A"}, [_RANDOM])
_FORM = r"\exp((9 \lambda) \langle y, A z \rangle)"
net(
    "operator_norm_generating",
    mean(rf"\exp(\lambda {_OP})") + r" \le \exp(q + (n + d) \log 3)",
    [
        _RANDOM,
        r"\lambda \ge 0",
        _ON_THE_BALL + rf"(\forall y \in \mathbb{{R}}^n : \|y\|_2 \le 1 \implies {mean(_FORM)} \le \exp(q))",
    ],
    steps=[
        have(
            _ON_THE_BALL + mean(r"\exp((3 \lambda) \|A z\|_2)") + r" \le \exp(q + n \log 3)",
            at(z="z"),
            use("length_generating", X="A z", lam=r"9 \lambda", q="q"),
        ),
        use("image_generating", lam=r"3 \lambda", q=r"q + n \log 3"),
    ],
)
