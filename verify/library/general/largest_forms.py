"""The quadratic form of a standard normal matrix is at most about 3√n on the whole unit sphere.

For a standard normal vector X and a unit x, exp((xᵀ Z x)² / 8) ≤ E exp(‖Z X‖ / 2), with the mean over X alone. The
right side does not depend on x, and its mean over Z is at most eⁿ.
"""

from verify.library.entries import lemma
from verify.library.general.means import everywhere
from verify.library.general.moments import mean
from verify.library.general.pac_bayes import over_u
from verify.library.steps import have, use

SQUARE = r"\mathbb{R}^{n \times n}"
NOISE = [rf"Z: random matrix in {SQUARE}", r"Z_{ij} \overset{iid}{\sim} \mathcal{N}(0, 1)"]
PROBE = [r"X: random vector in \mathbb{R}^n", r"X \sim \mathcal{N}(0, I_n)"]
_MOMENTS, _TONELLI = "Gaussian moments", "Tonelli's theorem"


def _length(x: str) -> str:
    return rf"\|{x}\|_2"


lemma(
    "probe_generating",
    mean(r"e^{\langle a, X \rangle}") + f" = e^{{{_length('a')}^2 / 2}}",
    [*PROBE, r"a \in \mathbb{R}^n"],
    known_as=_MOMENTS,
)
_BELL = mean(f"e^{{{_length('X')}^2 / 4}}")
lemma(
    "probe_bell",
    rf"{_BELL} \le e^{{3 n / 8}}",
    PROBE,
    known_as=_MOMENTS,
    steps=[
        use("normal_exp_square_mean", S="I_n", s="1/4"),
        r"\log \det(I_n - 2 (1/4) I_n) = n \log(1/2)",
        use(
            "generating_shift",
            X=f"(1/4) {_length('X')}^2",
            Y=f"{_length('X')}^2 / 4",
            c="0",
            p=r"-\frac{1}{2} \log \det(I_n - 2 (1/4) I_n)",
            q="3 n / 8",
        ),
    ],
)
lemma(
    "normal_pairing_generating",
    mean(r"e^{\langle Z y, x \rangle}") + f" = e^{{{_length('x')}^2 {_length('y')}^2 / 2}}",
    [*NOISE, r"x, y \in \mathbb{R}^n"],
    known_as=_MOMENTS,
    steps=[
        everywhere(r"\langle Z y, x \rangle = \langle x y^\top, Z \rangle"),
        mean(r"e^{\langle Z y, x \rangle}") + " = " + mean(r"e^{\langle x y^\top, Z \rangle}"),
        use("normal_matrix_generating", A=r"x y^\top", G="Z"),
        rf"\|x y^\top\|_F^2 = {_length('x')}^2 {_length('y')}^2",
        rf"e^{{\|x y^\top\|_F^2 / 2}} = e^{{{_length('x')}^2 {_length('y')}^2 / 2}}",
    ],
)
_PAIRED = r"e^{\langle Z y, X(u) \rangle}"
_IMAGE = f"e^{{{_length('Z y')}^2 / 2}}"
lemma(
    "short_image_generating",
    rf"{mean(_IMAGE)} \le e^{{3 n / 8}}",
    [*NOISE, *PROBE, r"y \in \mathbb{R}^n", rf"{_length('y')}^2 \le 1/2"],
    known_as=_TONELLI,
    steps=[
        everywhere(f"{over_u(_PAIRED)} = {_IMAGE}", use("probe_generating", a="Z y")),
        have(
            rf"\forall u \in \Omega : {mean(_PAIRED)} \le e^{{{_length('X(u)')}^2 / 4}}",
            rf"{_length('X(u)')}^2 {_length('y')}^2 / 2 \le {_length('X(u)')}^2 / 4",
            use("normal_pairing_generating", x="X(u)"),
            rf"\le e^{{{_length('X(u)')}^2 / 4}}",
        ),
        use("probe_bell", X="X"),
        use("tonelli_outcomes", W=rf"u, \omega => {_PAIRED}"),
        f"{mean(_IMAGE)} = {mean(over_u(_PAIRED))}",
        f"= {over_u(mean(_PAIRED))}",
        r"\le " + over_u(f"e^{{{_length('X(u)')}^2 / 4}}"),
    ],
)
_RADIUS = f"({_length('x')}^2 + 1)"
lemma(
    "half_le_squares",
    r"z / 2 \le (c z)^2 / 2 + r / 4",
    ["r > 0", "2 r c^2 = 1"],
    known_as="completing the square",
)
lemma(
    "image_length_generating",
    mean(f"e^{{{_length('Z x')} / 2}}") + rf" \le e^{{3 n / 8 + 1/4}} e^{{{_length('x')}^2 / 4}}",
    [*NOISE, *PROBE, r"x \in \mathbb{R}^n", r"c \in \mathbb{R}", "c > 0", f"2 {_RADIUS} c^2 = 1"],
    known_as=_MOMENTS,
    steps=[
        have(rf"{_length('c x')}^2 \le 1/2", f"{_length('c x')}^2 = c^2 {_length('x')}^2"),
        use("short_image_generating", y="c x"),
        everywhere(
            rf"{_length('Z x')} / 2 \le {_length('Z (c x)')}^2 / 2 + {_RADIUS} / 4",
            f"{_length('Z (c x)')}^2 = c^2 {_length('Z x')}^2",
            use("half_le_squares", z=_length("Z x"), r=_RADIUS, c="c"),
        ),
        use(
            "generating_shift",
            X=f"{_length('Z (c x)')}^2 / 2",
            Y=f"{_length('Z (c x)')}^2 / 2 + {_RADIUS} / 4",
            c=f"{_RADIUS} / 4",
            p="3 n / 8",
            q=f"3 n / 8 + {_RADIUS} / 4",
        ),
        mean(f"e^{{{_length('Z x')} / 2}}") + r" \le " + mean(f"e^{{{_length('Z (c x)')}^2 / 2 + {_RADIUS} / 4}}"),
        rf"\le e^{{3 n / 8 + {_RADIUS} / 4}}",
        rf"= e^{{3 n / 8 + 1/4}} e^{{{_length('x')}^2 / 4}}",
    ],
)


def _probed(a: str) -> str:
    return f"e^{{{_length(f'{a} X(u)')} / 2}}"


def spread(a: str) -> str:
    return over_u(_probed(a))


_SCALED_BELL = f"e^{{3 n / 8 + 1/4}} e^{{{_length('X(u)')}^2 / 4}}"
lemma(
    "mean_spread_le",
    rf"{mean(spread('Z'))} \le e^n",
    [*NOISE, *PROBE],
    known_as=_TONELLI,
    steps=[
        have(
            rf"\forall u \in \Omega : {mean(_probed('Z'))} \le {_SCALED_BELL}",
            use("image_length_generating", x="X(u)", c=rf"1 / \sqrt{{2 ({_length('X(u)')}^2 + 1)}}"),
        ),
        use("probe_bell", X="X"),
        use("tonelli_outcomes", W=rf"u, \omega => {_probed('Z')}"),
        rf"{over_u(mean(_probed('Z')))} \le {over_u(_SCALED_BELL)}",
        f"= e^{{3 n / 8 + 1/4}} {_BELL}",
        r"\le e^{3 n / 8 + 1/4} e^{3 n / 8}",
        "= e^{3 n / 4 + 1/4}",
        r"\le e^n",
        rf"{over_u(mean(_probed('Z')))} \le e^n",
    ],
)
_OPERATOR = r"\|A\|_{\mathrm{op}}"
_FACTOR = f"e^{{{_OPERATOR}^2 / 4}}"
_MATRIX = [*PROBE, rf"A \in {SQUARE}"]
lemma(
    "spread_is_finite",
    rf"{spread('A')} \text{{ is finite}} \land 0 < {spread('A')}",
    _MATRIX,
    known_as="domination",
    steps=[
        use("probe_bell", X="X"),
        have(
            rf"\forall u \in \Omega : {_probed('A')} \le {_FACTOR} e^{{{_length('X(u)')}^2 / 4}}",
            use("l2_image_le", A="A", x="X(u)"),
            rf"{_length('A X(u)')} / 2 \le {_OPERATOR}^2 / 4 + {_length('X(u)')}^2 / 4",
            rf"{_probed('A')} \le e^{{{_OPERATOR}^2 / 4 + {_length('X(u)')}^2 / 4}}",
        ),
        use("integrable_of_dominated", X=f"u => {_FACTOR} e^{{{_length('X(u)')}^2 / 4}}", Y="u => " + _probed("A")),
        use("mean_pos", X="u => " + _probed("A")),
    ],
)
lemma(
    "scaled_le_squares",
    r"\sqrt{n} y \le z^2 / 2 + 2 n",
    [r"n \ge 0", r"y \le 2 z"],
    known_as="completing the square",
)
_DIRECTION = r"(A^\top x / 2)"
lemma(
    "form_le_spread",
    rf"\sqrt{{n}} x^\top A x \le \log {spread('A')} + 2 n",
    [*_MATRIX, r"x \in \mathbb{R}^n", f"{_length('x')} = 1"],
    known_as=_MOMENTS,
    steps=[
        use("spread_is_finite", A="A"),
        have(
            rf"e^{{{_length(_DIRECTION)}^2 / 2}} \le {spread('A')}",
            have(
                rf"\forall u \in \Omega : \langle {_DIRECTION}, X(u) \rangle \le {_length('A X(u)')} / 2",
                rf"\langle {_DIRECTION}, X(u) \rangle = x^\top (A X(u)) / 2",
                use("l2_duality", x="x", y="A X(u)"),
            ),
            use("probe_generating", a=_DIRECTION),
            over_u(rf"e^{{\langle {_DIRECTION}, X(u) \rangle}}") + rf" \le {spread('A')}",
        ),
        rf"{_length(_DIRECTION)}^2 / 2 \le \log {spread('A')}",
        have(
            rf"\sqrt{{n}} x^\top A x \le {_length(_DIRECTION)}^2 / 2 + 2 n",
            rf"{_DIRECTION}^\top x = x^\top A x / 2",
            use("l2_duality", x=_DIRECTION, y="x"),
            use("scaled_le_squares", y=r"x^\top A x", z=_length(_DIRECTION), n="n"),
        ),
    ],
)
