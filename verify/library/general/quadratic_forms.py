"""Generating functions of squares and products of light-tailed variables."""

from verify.library.entries import axiom, lemma
from verify.library.general.generating_functions import below
from verify.library.general.means import everywhere, has_a_mean
from verify.library.general.moments import mean
from verify.library.steps import Step, at, cases, have, use

_NORMAL = [r"X: random vector in \mathbb{R}^n", r"S \in \mathbb{S}^n_{++}", r"X \sim \mathcal{N}(0, S)"]
_GAUSSIAN = "Gaussian moments"
_OF_LENGTH = mean(r"\exp(s \|X\|_2^2)")

axiom(
    "normal_exp_square_mean",
    rf"{_OF_LENGTH} = \exp(-\frac{{1}}{{2}} \log \det(I - 2 s S))",
    [*_NORMAL, r"2 s S \prec I"],
    known_as=_GAUSSIAN,
)
axiom(
    "normal_reflection",
    f"{mean('g(-X)')} = {mean('g(X)')}",
    [*_NORMAL, r"g: \mathbb{R}^n \to \mathbb{R}", has_a_mean("g(X)")],
    known_as="the symmetry of a centred normal law",
)

lemma(
    "log_det_near_identity",
    r"-\log \det(I - A) \le \mathrm{Tr}(A) / (1 - c)",
    [r"A \in \mathbb{R}^{n \times n}", r"A \succeq 0", r"A \preceq c I", "c < 1"],
    known_as="the tangent of the logarithm, at each eigenvalue",
)
lemma(
    "normal_length_generating",
    rf"{_OF_LENGTH} \le \exp(s \mathrm{{Tr}}(S) / (1 - 2 s a))",
    [*_NORMAL, r"S \preceq a I", r"s \ge 0", "2 s a < 1"],
    known_as="the generating function of a squared length",
    steps=[
        r"2 s S \preceq 2 s a I",
        r"2 s S \prec I",
        use("normal_exp_square_mean", X="X", S="S", s="s"),
        use("log_det_near_identity", A="2 s S", c="2 s a"),
        r"\mathrm{Tr}(2 s S) = 2 s \mathrm{Tr}(S)",
        r"-\frac{1}{2} \log \det(I - 2 s S) \le s \mathrm{Tr}(S) / (1 - 2 s a)",
    ],
)


def _strict(x: str, v: str) -> list[str]:
    """Centred and sub-Gaussian, with its own variance for a proxy."""
    return [f"{x}: real random variable", f"{x}: sub-Gaussian({v})", f"{mean(x)} = 0", f"{mean(f'{x}^2')} = {v}"]


_SQUARES = "the generating function of a square"
_TENTH = "1 / (10 v)"
lemma("exp_ge_quadratic", r"1 + x + x^2 / 2 \le e^x", [r"x \ge 0"], known_as="Taylor's theorem")
lemma("exp_neg_le_quadratic", r"e^{-x} \le 1 - x + x^2 / 2", [r"x \ge 0"], known_as="Taylor's theorem")
lemma(
    "log_near_one",
    r"-\frac{1}{2} \log(1 - 2 x) - x \le 2 x^2",
    [r"0 \le x \le 1/4"],
    known_as="Taylor's theorem",
)
lemma(
    "fourth_moment_le",
    rf"{mean('X^4')} \le 4 v^2",
    _strict("X", "v"),
    known_as=_SQUARES,
    steps=[
        cases(
            r"v \le 0",
            [rf"{mean('X^2')} \le 0", rf"{mean('X^4')} \le 0"],
            [
                use("sub_gaussian_square", lam=_TENTH),
                rf"\exp(-\frac{{1}}{{2}} \log(1 - 2 v \cdot ({_TENTH}))) \le 112 / 100",
                everywhere(
                    rf"1 + ({_TENTH}) X^2 + ({_TENTH})^2 X^4 / 2 \le \exp(({_TENTH}) X^2)",
                    use("exp_ge_quadratic", x=f"({_TENTH}) X^2"),
                ),
                rf"1 + ({_TENTH}) {mean('X^2')} + ({_TENTH})^2 {mean('X^4')} / 2 \le " + mean(rf"\exp(({_TENTH}) X^2)"),
            ],
        )
    ],
)
lemma(
    "square_generating_above",
    below("2 s^2 v^2", r"s \cdot (X^2 - v)"),
    [*_strict("X", "v"), r"s \ge 0", r"4 s v \le 1"],
    known_as=_SQUARES,
    steps=[
        r"0 \le v",
        use("sub_gaussian_square", lam="s"),
        use("log_near_one", x="s v"),
        use(
            "generating_shift",
            X="s X^2",
            Y=r"s \cdot (X^2 - v)",
            c="-s v",
            p=r"-\frac{1}{2} \log(1 - 2 v s)",
            q="2 s^2 v^2",
        ),
    ],
)
_TAYLOR = "1 - s X^2 + s^2 X^4 / 2"
lemma(
    "square_generating_below",
    below("2 s^2 v^2", r"s \cdot (v - X^2)"),
    [*_strict("X", "v"), r"s \ge 0"],
    known_as=_SQUARES,
    steps=[
        use("fourth_moment_le", X="X", v="v"),
        everywhere(rf"\exp(-s X^2) \le {_TAYLOR}", use("exp_neg_le_quadratic", x="s X^2")),
        mean(r"\exp(-s X^2)") + rf" \le 1 - s {mean('X^2')} + s^2 {mean('X^4')} / 2",
        mean(r"\exp(-s X^2)") + r" \le 1 - s v + 2 s^2 v^2",
        r"\le \exp(-s v + 2 s^2 v^2)",
        use("generating_shift", X="-s X^2", Y=r"s \cdot (v - X^2)", c="s v", p="-s v + 2 s^2 v^2", q="2 s^2 v^2"),
    ],
)
_DIFFERENCE = r"t \cdot (Z - (v - w))"
lemma(
    "difference_of_squares_generating",
    below("4 t^2 (v^2 + w^2)", _DIFFERENCE),
    [*_strict("X", "v"), *_strict("Y", "w"), "Z: real random variable", "Z = X^2 - Y^2", r"t \ge 0", r"8 t v \le 1"],
    known_as=_SQUARES,
    steps=[
        use("square_generating_above", X="X", v="v", s="2 t"),
        use("square_generating_below", X="Y", v="w", s="2 t"),
        use(
            "generating_mixture",
            X=r"2 t \cdot (X^2 - v)",
            Y=r"2 t \cdot (w - Y^2)",
            Z=_DIFFERENCE,
            t="1/2",
            p="2 (2 t)^2 v^2",
            q="2 (2 t)^2 w^2",
            r="4 t^2 (v^2 + w^2)",
        ),
    ],
)


def _form(x: str, y: str = "") -> str:
    return rf"({x})^\top S ({y or x})"


def with_strict_projections(x: str, *directions: str) -> list[str]:
    return [
        r"S \in \mathbb{R}^{d \times d}",
        r"S = S^\top",
        *directions,
        f"{mean(x)} = 0",
        mean(rf"{x} {x}^\top") + " = S",
        rf"\forall u \in \mathbb{{R}}^d : (\langle u, {x} \rangle: sub-Gaussian(u^\top S u))",
    ]


_DIRECTIONS = r"a, b \in \mathbb{R}^d"
_TOTAL, _CROSS = r"(a^\top S a + b^\top S b)", r"a^\top S b"
_PLUS, _MINUS = "(a + b) / 2", "(a - b) / 2"
_PRODUCT = r"\langle a, X \rangle \langle b, X \rangle"
_V, _W = _form(_PLUS), _form(_MINUS)


def _projection(u: str) -> list[Step]:
    x = rf"\langle {u}, X \rangle"
    return [at(u=u), f"{mean(x)} = 0", f"{mean(f'{x}^2')} = {_form(u)}", rf"0 \le {_form(u)}"]


lemma(
    "product_generating",
    below(rf"t {_CROSS} + {_TOTAL}^2 t^2", f"t {_PRODUCT}"),
    [
        r"X: random vector in \mathbb{R}^d",
        *with_strict_projections("X", _DIRECTIONS),
        r"t \ge 0",
        rf"4 t {_TOTAL} \le 1",
    ],
    known_as="the generating function of a product",
    steps=[
        *_projection(_PLUS),
        *_projection(_MINUS),
        f"{_V} + {_W} = {_TOTAL} / 2",
        f"{_V} - {_W} = {_CROSS}",
        everywhere(rf"{_PRODUCT} = \langle {_PLUS}, X \rangle^2 - \langle {_MINUS}, X \rangle^2"),
        use(
            "difference_of_squares_generating",
            X=rf"\langle {_PLUS}, X \rangle",
            Y=rf"\langle {_MINUS}, X \rangle",
            Z=_PRODUCT,
            v=_V,
            w=_W,
            t="t",
        ),
        use(
            "generating_shift",
            X=rf"t \cdot ({_PRODUCT} - ({_V} - {_W}))",
            Y=f"t {_PRODUCT}",
            c=rf"t \cdot ({_V} - {_W})",
            p=f"4 t^2 (({_V})^2 + ({_W})^2)",
            q=rf"t {_CROSS} + {_TOTAL}^2 t^2",
        ),
    ],
)
_EACH = _PRODUCT.replace("X", "X_i")
_ERROR = rf"\lambda \cdot (\frac{{1}}{{n}} \sum_{{i=1}}^n {_EACH} - {_CROSS})"
_RATE = r"(\lambda / n)"
lemma(
    "covariance_generating",
    below(rf"\lambda^2 {_TOTAL}^2 / n", _ERROR),
    [
        r"X_1, \dots, X_n: random vector in \mathbb{R}^d",
        r"X_1, \dots, X_n: independent",
        *with_strict_projections("X_i", _DIRECTIONS),
        r"\lambda \ge 0",
        rf"4 \lambda {_TOTAL} \le n",
    ],
    known_as="Bernstein's bound for a sample covariance",
    steps=[
        have(
            r"\forall i \in \{1, \dots, n\} : "
            + below(f"{_RATE} {_CROSS} + {_TOTAL}^2 {_RATE}^2", f"{_RATE} ({_EACH})"),
            use("product_generating", X="X_i", t=_RATE),
        ),
        use(
            "generating_sum",
            X=_EACH,
            lam=_RATE,
            a=_CROSS,
            v=f"{_TOTAL}^2",
            f=f"{_RATE}^2",
            M=f"n {_CROSS}",
            V=f"n {_TOTAL}^2",
        ),
        use(
            "generating_shift",
            X=rf"{_RATE} \sum_{{i=1}}^n {_EACH}",
            Y=_ERROR,
            c=rf"-\lambda {_CROSS}",
            p=f"{_RATE} (n {_CROSS}) + (n {_TOTAL}^2) {_RATE}^2",
            q=rf"\lambda^2 {_TOTAL}^2 / n",
        ),
    ],
)
