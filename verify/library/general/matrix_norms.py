"""The operator norm of a matrix with independent sub-Gaussian entries, and of the error of a sample covariance."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.generating_functions import below
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import at, by, cases, have, obtain, use

net = partial(lemma, known_as="a net of the unit ball")
_UNITS = [r"\|y\|_2 \le 1", r"\|z\|_2 \le 1"]
_ENTRIES = [
    r"A: random matrix in \mathbb{R}^{n \times d}",
    "A_{ij}: independent",
    "A_{ij}: sub-Gaussian(v)",
    r"\mathbb{E}[A_{ij}] = 0",
    r"v \ge 0",
]
_FORM, _IN_ENTRIES = r"\langle y, A z \rangle", r"\sum_{i=1}^n y_i \sum_{j=1}^d A_{ij} z_j"
_Y, _Z = r"\sum_{i=1}^n y_i^2", r"\sum_{j=1}^d z_j^2"


def _for_unit_vectors(rows: str, fact: str) -> str:
    inner = rf"\forall y \in \mathbb{{R}}^{rows} : {_UNITS[0]} \implies {fact}"
    return rf"\forall z \in \mathbb{{R}}^d : {_UNITS[1]} \implies ({inner})"


lemma(
    "bilinear_generating",
    below(r"\lambda^2 v / 2", rf"\lambda {_FORM}"),
    [*_ENTRIES, r"y \in \mathbb{R}^n", r"z \in \mathbb{R}^d", *_UNITS],
    known_as="independence",
    steps=[
        *(
            step
            for x, total in (("y", _Y), ("z", _Z))
            for step in (use("norm_sq_eq_sum", x=x), use("l2_nonneg", x=x), rf"0 \le {total} \le 1")
        ),
        rf"\lambda^2 v ({_Y}) ({_Z}) / 2 \le \lambda^2 v / 2",
        have(below(rf"\lambda^2 v ({_Y}) ({_Z}) / 2", rf"\lambda {_IN_ENTRIES}"), by("by_generating_function")),
        everywhere(f"{_FORM} = {_IN_ENTRIES}"),
        use(
            "generating_shift",
            X=rf"\lambda {_IN_ENTRIES}",
            Y=rf"\lambda {_FORM}",
            c="0",
            p=rf"\lambda^2 v ({_Y}) ({_Z}) / 2",
            q=r"\lambda^2 v / 2",
        ),
    ],
)
_Q = r"(9 \lambda)^2 v / 2"
net(
    "sub_gaussian_matrix_generating",
    below(rf"{_Q} + (n + d) \log 3", r"\lambda \|A\|_{\mathrm{op}}"),
    [*_ENTRIES, r"\lambda \ge 0"],
    steps=[
        have(
            _for_unit_vectors("n", below(_Q, rf"(9 \lambda) {_FORM}")),
            use("bilinear_generating", lam=r"9 \lambda", y="y", z="z"),
        ),
        use("operator_norm_generating", q=_Q),
    ],
)

_LIGHT = [r"X: random vector in \mathbb{R}^d", "X: sub-Gaussian(v)", r"\mathbb{E}[X] = 0"]
lemma(
    "proxy_of_isotropic",
    r"1 \le v",
    [*_LIGHT, r"\mathbb{E}[X X^\top] = I_d"],
    known_as="the variance of a sub-Gaussian variable",
    steps=[mean(r"\|X\|_2^2") + " = d", use("sub_gaussian_length", X="X")],
)
lemma(
    "psi2_of_a_direction",
    r"\|\langle y, X \rangle\|_{\psi_2} \le \sqrt{8 v / 3}",
    [*_LIGHT, "v > 0", r"y \in \mathbb{R}^d", _UNITS[0]],
    known_as="the definition of a sub-Gaussian vector",
    steps=[r"\langle y, y \rangle \le 1", r"v \langle y, y \rangle \le v", by("by_light_tails")],
)


def _product(x: str) -> str:
    return rf"\langle y, {x} \rangle \langle z, {x} \rangle"


_SPREAD = [r"S \in \mathbb{R}^{d \times d}", "v > 0"]
_DIRECTIONS, _CENTRE = [r"y, z \in \mathbb{R}^d", *_UNITS], r"y^\top S z"
lemma(
    "product_of_directions_generating",
    below(rf"\lambda {_CENTRE} + 57 v^2 \cdot \frac{{\lambda^2}}{{2}}", rf"\lambda \cdot ({_product('X')})"),
    [*_LIGHT, *_SPREAD, r"\mathbb{E}[X X^\top] = S", *_DIRECTIONS, r"\lambda \ge 0", r"16 v \lambda < 3"],
    known_as="the product of sub-Gaussian variables",
    steps=[
        f"{mean(_product('X'))} = {_CENTRE}",
        use("psi2_of_a_direction", y="y"),
        use("psi2_of_a_direction", y="z"),
        use(
            "psi1_mul_le",
            X=r"\langle y, X \rangle",
            Y=r"\langle z, X \rangle",
            K=r"\sqrt{8 v / 3}",
            L=r"\sqrt{8 v / 3}",
        ),
        use("sub_exponential_of_psi1", X=_product("X"), K="8 v / 3"),
        use("sub_exponential_generating", X=_product("X"), v="8 (8 v / 3)^2", b="2 (8 v / 3)"),
        use(
            "generating_shift",
            X=rf"\lambda \cdot ({_product('X')})",
            Y=rf"\lambda \cdot ({_product('X')})",
            c="0",
            p=rf"\lambda {mean(_product('X'))} + 8 (8 v / 3)^2 \cdot \frac{{\lambda^2}}{{2}}",
            q=rf"\lambda {_CENTRE} + 57 v^2 \cdot \frac{{\lambda^2}}{{2}}",
        ),
    ],
)
_SAMPLE = [
    r"X_1, \dots, X_n: random vector in \mathbb{R}^d",
    r"X_1, \dots, X_n: independent",
    "X_i: sub-Gaussian(v)",
    r"\mathbb{E}[X_i] = 0",
    *_SPREAD,
    r"\mathbb{E}[X_i X_i^\top] = S",
    r"\lambda \ge 0",
    r"48 v \lambda < n",
]
_GRAM, _PRODUCTS = r"(\sum_{i=1}^n X_i X_i^\top)", rf"\sum_{{i=1}}^n {_product('X_i')}"
_ERROR, _RATE = rf"(\frac{{1}}{{n}} {_GRAM} - S)", r"(9 \lambda / n)"
_SQUARE, _R = rf"\frac{{{_RATE}^2}}{{2}}", r"4617 v^2 \lambda^2 / (2 n)"
_OF_ERROR = rf"(9 \lambda) \langle y, {_ERROR} z \rangle"
lemma(
    "form_of_an_error",
    r"\langle y, (c G - S) z \rangle = c y^\top G z - y^\top S z",
    [r"G, S \in \mathbb{R}^{d \times d}", r"y, z \in \mathbb{R}^d"],
    known_as="the laws of matrices",
)
lemma(
    "sample_form_generating",
    below(_R, _OF_ERROR),
    [*_SAMPLE, *_DIRECTIONS],
    known_as="independence",
    steps=[
        have(
            r"\forall i \in \{1, \dots, n\} : "
            + below(rf"{_RATE} {_CENTRE} + 57 v^2 \cdot {_SQUARE}", rf"{_RATE} \cdot ({_product('X_i')})"),
            use("product_of_directions_generating", X="X_i", lam=_RATE),
        ),
        use(
            "generating_sum_alike",
            X=_product("X_i"),
            n="n",
            lam=_RATE,
            a=_CENTRE,
            v="57 v^2",
            f=_SQUARE,
            M=f"n {_CENTRE}",
            V="57 n v^2",
        ),
        everywhere(
            rf"{_OF_ERROR} = {_RATE} {_PRODUCTS} + (-9 \lambda {_CENTRE})",
            use("form_of_gram_sum", x="X_i", a="y", b="z", n="n"),
            use("form_of_an_error", G=_GRAM, c=r"\frac{1}{n}"),
        ),
        use(
            "generating_shift",
            X=f"{_RATE} {_PRODUCTS}",
            Y=_OF_ERROR,
            c=rf"-9 \lambda {_CENTRE}",
            p=rf"{_RATE} (n {_CENTRE}) + (57 n v^2) {_SQUARE}",
            q=_R,
        ),
    ],
)
net(
    "sample_covariance_generating",
    below(rf"{_R} + (d + d) \log 3", rf"\lambda \|{_ERROR}\|_{{\mathrm{{op}}}}"),
    _SAMPLE,
    steps=[
        have(_for_unit_vectors("d", below(_R, _OF_ERROR)), use("sample_form_generating", y="y", z="z", n="n")),
        use("operator_norm_generating", A=_ERROR, q=_R),
    ],
)

_LENGTH, _SMOOTHED = r"\|X\|_2^2", r"\exp(\langle c Z(u), X \rangle)"
_NORMAL = [r"Z: random vector in \mathbb{R}^d", r"Z \sim \mathcal{N}(0, I_d)"]
_GAMMA = r"-(d / 2) \cdot \log(1 - 2 v \cdot \lambda)"
smoothing = partial(lemma, known_as="averaging over a normal direction")


def _over_u(body: str) -> str:
    return rf"\mathbb{{E}}_{{u \in \Omega}}[{body}]"


smoothing(
    "mean_over_directions",
    mean(r"\exp(\langle c Z, x \rangle)") + r" = \exp(\lambda \|x\|_2^2)",
    [*_NORMAL, r"x \in \mathbb{R}^d", r"c^2 = 2 \lambda"],
)
smoothing(
    "direction_generating",
    below(r"\lambda v \|z\|_2^2", r"\langle c z, X \rangle"),
    [*_LIGHT, r"z \in \mathbb{R}^d", r"c^2 = 2 \lambda"],
    steps=[
        r"\langle c z, c z \rangle = c^2 \|z\|_2^2",
        use("sub_gaussian_direction", u="c z", Y=r"\langle c z, X \rangle", m="0", w=r"v c^2 \|z\|_2^2", lam="1"),
    ],
)
smoothing(
    "length_generating_by_normal",
    below(_GAMMA, rf"\lambda {_LENGTH}"),
    [*_LIGHT, *_NORMAL, "v > 0", r"\lambda > 0", r"2 v \lambda < 1", r"c^2 = 2 \lambda"],
    steps=[
        have(below(_GAMMA, r"\lambda v \|Z\|_2^2"), by("by_generating_function")),
        everywhere(rf"\exp(\lambda {_LENGTH}) = {_over_u(_SMOOTHED)}", use("mean_over_directions", x=r"X(\omega)")),
        have(mean(rf"\exp(\lambda {_LENGTH})") + rf" \le {mean(_over_u(_SMOOTHED))}", by("term_by_term")),
        use("tonelli_outcomes", W=rf"u, \omega => {_SMOOTHED}"),
        have(
            rf"\forall u \in \Omega : {mean(_SMOOTHED)} \le \exp(\lambda v \|Z(u)\|_2^2)",
            use("direction_generating", z="Z(u)"),
        ),
        have(_over_u(mean(_SMOOTHED)) + r" \le " + _over_u(r"\exp(\lambda v \|Z(u)\|_2^2)"), by("term_by_term")),
        by("algebra"),
    ],
)
smoothing(
    "squared_length_generating",
    below(_GAMMA, r"\lambda Y"),
    [*_LIGHT, "Y: real random variable", f"Y = {_LENGTH}", "v > 0", r"\lambda > 0", r"2 v \lambda < 1"],
    steps=[
        use("exists_normal_vector", S="I_d"),
        obtain("Z"),
        use("length_generating_by_normal", c=r"\sqrt{2 \lambda}", Z="Z"),
        use("generating_shift", X=rf"\lambda {_LENGTH}", Y=r"\lambda Y", c="0", p=_GAMMA, q=_GAMMA),
    ],
)

_ROW, _W = r"(\sum_{j=1}^d A_{ij} z_j)", rf"(v {_Z})"
_SQUARES = r"\sum_{i=1}^n " + _ROW + "^2"
projection = partial(lemma, known_as="the concentration of a random projection")
projection(
    "square_generating",
    below(r"\lambda v + 4 v^2 \cdot \frac{\lambda^2}{2}", r"\lambda X^2"),
    [
        "X: real random variable",
        "X: sub-Gaussian(v)",
        r"\mathbb{E}[X] = 0",
        r"\mathbb{E}[X^2] = v",
        r"4 v |\lambda| < 1",
    ],
    steps=[
        cases(
            r"\lambda \ge 0",
            *(
                [
                    use(f"square_generating_{side}", s=s),
                    use(
                        "generating_shift",
                        X=rf"({s}) \cdot ({gap})",
                        Y=r"\lambda X^2",
                        c=r"\lambda v",
                        p=f"2 ({s})^2 v^2",
                        q=r"\lambda v + 4 v^2 \cdot \frac{\lambda^2}{2}",
                    ),
                ]
                for side, s, gap in (("above", r"\lambda", "X^2 - v"), ("below", r"-\lambda", "v - X^2"))
            ),
        )
    ],
)
_ROW_OF = r"(\sum_{i=1}^n X_i z_i)"
projection(
    "row_generating",
    below(r"\lambda w + 4 w^2 \cdot \frac{\lambda^2}{2}", rf"\lambda {_ROW_OF}^2"),
    [
        r"X_1, \dots, X_n: real random variable",
        r"X_1, \dots, X_n: independent",
        "X_i: sub-Gaussian(v)",
        r"\mathbb{E}[X_i] = 0",
        r"\mathbb{E}[X_i^2] = v",
        r"z_1, \dots, z_n \in \mathbb{R}",
        r"w = v \sum_{i=1}^n z_i^2",
        r"4 w |\lambda| < 1",
        r"v \ge 0",
    ],
    steps=[
        have(f"({_ROW_OF}: sub-Gaussian(w))", by("in_a_class")),
        f"{mean(_ROW_OF)} = 0",
        mean(f"{_ROW_OF}^2") + r" = v \sum_{i=1}^n z_i^2",
        use("square_generating", X=_ROW_OF, v="w"),
    ],
)
_HALF = r"\frac{\lambda^2}{2}"
projection(
    "projection_generating",
    below(rf"\lambda (n w) + (4 n w^2) {_HALF}", r"\lambda Y"),
    [
        *_ENTRIES,
        r"\mathbb{E}[A_{ij}^2] = v",
        r"z \in \mathbb{R}^d",
        r"w = v \|z\|_2^2",
        r"4 w |\lambda| < 1",
        "Y: real random variable",
        r"Y = \|A z\|_2^2",
    ],
    steps=[
        use("norm_sq_eq_sum", x="z"),
        have(
            r"\forall i \in \{1, \dots, n\} : " + below(rf"\lambda w + 4 w^2 \cdot {_HALF}", rf"\lambda {_ROW}^2"),
            use("row_generating", X=r"j, \omega => A_{ij}", z="j => z_j", n="d"),
        ),
        use("generating_sum_alike", X=f"{_ROW}^2", n="n", a="w", v="4 w^2", f=_HALF, M="n w", V="4 n w^2"),
        everywhere(
            f"Y = {_SQUARES}",
            use("norm_sq_eq_sum", x="A z"),
            have(rf"\sum_{{i=1}}^n (A z)_i^2 = {_SQUARES}", by("by_monotonicity")),
        ),
        use(
            "generating_shift",
            X=rf"\lambda {_SQUARES}",
            Y=r"\lambda Y",
            c="0",
            p=rf"\lambda (n w) + (4 n w^2) {_HALF}",
            q=rf"\lambda (n w) + (4 n w^2) {_HALF}",
        ),
    ],
)
lemma(
    "image_of_zero",
    r"\|A z\|_2 = 0",
    [r"A \in \mathbb{R}^{n \times d}", r"z \in \mathbb{R}^d", r"\|z\|_2 \le 0"],
    known_as="the definition of the operator norm",
    steps=[use("l2_image_le", A="A", x="z"), use("l2_nonneg", x="z"), use("l2_nonneg", x="A z")],
)
lemma(
    "integrable_of_generating",
    integrable("X"),
    [
        "X: real random variable",
        r"X \ge 0",
        r"b \ge 0",
        r"\forall \lambda : 0 < \lambda \land b \lambda < 1 \implies "
        + below(r"l + \lambda m + v \cdot \frac{\lambda^2}{2 (1 - b \lambda)}"),
    ],
    known_as="domination",
    steps=[at(lam="1 / (b + 1)"), integrable(r"\exp((1 / (b + 1)) X)")],
)
