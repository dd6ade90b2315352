"""The regularised log-determinant log det(λI + X Xᵀ): its slopes in X and in 1/λ, and its concentration."""

from verify.library.entries import lemma
from verify.library.general.gaussian_concentration import MATRICES
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import EACH_POINT, at, at_point, cases, have, use

_POINTS, _EVERY, _NORM = MATRICES.points, MATRICES.every, MATRICES.norm
_CONCAVITY, _SINGULAR_VALUES = "the concavity of the log-determinant", "a bound on each singular value"


def ridge(x: str, penalty: str = r"\lambda") -> str:
    return rf"({penalty} I_n + ({x}) ({x})^\top)"


def log_det(x: str, penalty: str = r"\lambda") -> str:
    return rf"\log\det{ridge(x, penalty)}"


lemma(
    "log_det_tangent",
    r"\log\det B - \log\det A \le \mathrm{Tr}(A^{-1} (B - A))",
    [r"A, B \in \mathbb{R}^{n \times n}", r"A \succ 0", r"B \succ 0"],
    known_as=_CONCAVITY,
)
_SOLVED = ridge("X") + "^{-1} X"
_MATRIX = [rf"X \in {_POINTS}", r"\lambda > 0"]
_SLOPE = r"\sqrt{\min(n, m) / \lambda}"
_PUSHED = _NORM(r"X (\lambda I_m + X^\top X)^{-1}")
lemma("ridge_slope_by_columns", rf"4 \lambda {_PUSHED}^2 \le m", _MATRIX, known_as=_SINGULAR_VALUES)
lemma("ridge_slope_by_rows", rf"4 \lambda {_NORM(_SOLVED)}^2 \le n", _MATRIX, known_as=_SINGULAR_VALUES)
lemma(
    "root_of_least_bound",
    rf"2 x \le {_SLOPE}",
    [r"\lambda > 0", r"4 \lambda x^2 \le n", r"4 \lambda y^2 \le m", "x^2 = y^2"],
    known_as="taking roots",
)
lemma(
    "ridge_slope_le",
    rf"2 {_NORM(_SOLVED)} \le {_SLOPE}",
    _MATRIX,
    known_as=_SINGULAR_VALUES,
    steps=[
        f"{_NORM(_SOLVED)}^2 = {_PUSHED}^2",
        use("ridge_slope_by_rows", X="X"),
        use("ridge_slope_by_columns", X="X"),
        use("root_of_least_bound", x=_NORM(_SOLVED), y=_PUSHED, n="n", m="m"),
    ],
)
lemma(
    "trace_of_inverse_le",
    rf"\mathrm{{Tr}}(A^{{-1}} H H^\top) \le {_NORM('H')}^2 / \lambda",
    [r"A \in \mathbb{R}^{n \times n}", rf"H \in {_POINTS}", r"\lambda > 0", r"A \succ 0", r"A \succeq \lambda I"],
    known_as="the order of inverses",
    steps=[r"A^{-1} \preceq I / \lambda"],
)
_INVERSE = ridge("X") + "^{-1}"
lemma(
    "ridge_step",
    rf"{log_det('X + H')} - {log_det('X')} \le {_SLOPE} {_NORM('H')} + (1 / \lambda) {_NORM('H')}^2",
    [*_MATRIX, rf"H \in {_POINTS}"],
    known_as=_CONCAVITY,
    steps=[
        use("log_det_tangent", A=ridge("X"), B=ridge("X + H")),
        rf"\mathrm{{Tr}}({_INVERSE} ({ridge('X + H')} - {ridge('X')}))"
        rf" = 2 \langle {_SOLVED}, H \rangle + \mathrm{{Tr}}({_INVERSE} H H^\top)",
        use("trace_of_inverse_le", A=ridge("X")),
        have(
            rf"2 \langle {_SOLVED}, H \rangle \le {_SLOPE} {_NORM('H')}",
            use("ridge_slope_le", X="X"),
            use("abs_inner_le_of_matrix", A=_SOLVED, B="H"),
            rf"2 {_NORM(_SOLVED)} {_NORM('H')} \le {_SLOPE} {_NORM('H')}",
        ),
    ],
)
lemma(
    "ridge_is_lipschitz",
    rf"|{log_det('X')} - {log_det('Y')}| \le {_SLOPE} {_NORM('X - Y')}",
    [*_MATRIX, rf"Y \in {_POINTS}"],
    known_as="the Lipschitz bound of a log-determinant",
    steps=[
        have(
            rf"{_EVERY('x, w')} {log_det('x + w')} - {log_det('x')}"
            rf" \le {_SLOPE} {_NORM('w')} + (1 / \lambda) {_NORM('w')}^2",
            use("ridge_step", X="x", H="w"),
        ),
        use("lipschitz_of_local_bound", f="x => " + log_det("x"), L=_SLOPE, b=r"1 / \lambda"),
        at(y="X", z="Y"),
    ],
)
_CONCENTRATION = "Gaussian concentration"
_AFFINE = f"c {log_det('Z')} + k"
lemma(
    "sub_gaussian_ridge",
    "Y: sub-Gaussian(q)",
    [
        *MATRICES.normal,
        "Y: real random variable",
        r"c, k, \lambda \in \mathbb{R}",
        r"\lambda > 0",
        r"c \ge 0",
        f"Y = {_AFFINE}",
        r"v c^2 \min(n, m) / \lambda \le q",
    ],
    known_as=_CONCENTRATION,
    steps=[
        have(
            rf"{_EVERY('y, z')} |(c {log_det('y')} + k) - (c {log_det('z')} + k)| \le (c {_SLOPE}) {_NORM('y - z')}",
            use("ridge_is_lipschitz", X="y", Y="z"),
            use("size_of_product", x="c", y=f"{log_det('y')} - {log_det('z')}", a="c", b=f"{_SLOPE} {_NORM('y - z')}"),
        ),
        use("gaussian_concentration_of_matrix", f=f"x => c {log_det('x')} + k", L=f"c {_SLOPE}"),
    ],
)


def _scaled(u: str, x: str = "Z") -> str:
    """It differs from log det(λI + X Xᵀ) by n log λ, at u = 1/λ. The size of u makes it a function on the line."""
    return rf"\log\det(I_n + |{u}| {x} {x}^\top)"


def _per_row(body: str) -> str:
    return rf"\frac{{1}}{{n}} {body}"


def _centred(body: str) -> str:
    return f"{_per_row(body)} - {mean(_per_row(body))}"


_SQUARE = _NORM("Z") + "^2"
_ROWS = "taking a factor out of each row"
lemma(
    "ridge_scaled",
    f"{log_det('X')} = {_scaled('u', 'X')} + n \\log \\lambda",
    [*_MATRIX, r"u \lambda = 1"],
    known_as=_ROWS,
    steps=[r"|u| = 1 / \lambda", _scaled("u", "X") + r" = \log\det(I_n + X X^\top / \lambda)"],
)
lemma(
    "ridge_is_definite",
    r"I_n + t X X^\top \succ 0 \land \det(I_n + t X X^\top) > 0",
    [rf"X \in {_POINTS}", r"t \ge 0"],
    known_as="the sign of a Gram matrix",
)
lemma(
    "ridge_rise",
    rf"0 \le \log\det(I + t X X^\top) - \log\det(I + s X X^\top) \le (t - s) {_NORM('X')}^2",
    [rf"X \in {_POINTS}", r"0 \le s \le t"],
    known_as=_CONCAVITY,
    steps=[
        have(
            r"\log\det(I + s X X^\top) \le \log\det(I + t X X^\top)",
            use("ridge_is_definite", t="t"),
            r"0 \le \mathrm{Tr}((I_n + t X X^\top)^{-1} X X^\top)",
            use("log_det_tangent", A=r"I_n + t X X^\top", B=r"I_n + s X X^\top"),
            r"= (s - t) \mathrm{Tr}((I_n + t X X^\top)^{-1} X X^\top)",
            r"\le 0",
        ),
        have(
            rf"\log\det(I + t X X^\top) - \log\det(I + s X X^\top) \le (t - s) {_NORM('X')}^2",
            use("log_det_tangent", A=r"I_n + s X X^\top", B=r"I_n + t X X^\top"),
            r"= (t - s) \mathrm{Tr}((I_n + s X X^\top)^{-1} X X^\top)",
            use("trace_of_inverse_le", A=r"I_n + s X X^\top", H="X", lam="1"),
        ),
    ],
)
lemma(
    "ridge_rise_by_sizes",
    rf"0 \le {_scaled('t', 'X')} - {_scaled('s', 'X')} \le (t - s) {_NORM('X')}^2",
    [rf"X \in {_POINTS}", r"0 \le s \le t"],
    known_as=_CONCAVITY,
    steps=[use("ridge_rise", s="|s|", t="|t|"), rf"(|t| - |s|) {_NORM('X')}^2 = (t - s) {_NORM('X')}^2"],
)
lemma(
    "ridge_range",
    rf"0 \le {_scaled('t', 'X')} \land {_scaled('t', 'X')} \le |t| {_NORM('X')}^2",
    [rf"X \in {_POINTS}"],
    known_as=_CONCAVITY,
    steps=[r"\log\det(I_n + 0 X X^\top) = 0", use("ridge_rise", s="0", t="|t|")],
)
_RANDOM = [rf"Z: random matrix in {_POINTS}", r"K \in \mathbb{R}", rf"{mean(_SQUARE)} \le n K"]
lemma(
    "integrable_ridge",
    integrable(_per_row(_scaled("t"))),
    [*_RANDOM],
    known_as="domination",
    steps=[
        everywhere(
            rf"|{_per_row(_scaled('t'))}| \le |t| {_SQUARE} / n",
            use("ridge_range", X="Z"),
        ),
        use("integrable_of_dominated", X=f"|t| {_SQUARE} / n", Y=_per_row(_scaled("t"))),
    ],
)
_AT_S, _AT_T = _per_row(_scaled("s")), _per_row(_scaled("t"))
_GAP = f"({_centred(_scaled('t'))}) - ({_centred(_scaled('s'))})"
lemma(
    "centred_ridge_rise",
    rf"\forall \omega : {_SQUARE} \le n K \implies |{_GAP}| \le K (t - s)",
    [*_RANDOM, r"0 \le s \le t"],
    known_as=_CONCAVITY,
    steps=[
        use("integrable_ridge", t="s"),
        use("integrable_ridge", t="t"),
        have(
            rf"\forall u \in \Omega : 0 \le {_AT_T} - {_AT_S} \le (t - s) {_SQUARE} / n".replace("Z", "Z(u)"),
            use("ridge_rise_by_sizes", X="Z(u)"),
        ),
        use("centred_rise", X=_AT_S, Y=_AT_T, T=f"{_SQUARE} / n", h="t - s"),
        at(omega=r"\omega"),
    ],
)
_DEVIATION = _centred(log_det("Z"))
_SUPREMUM = rf"\sup_{{\lambda : \lambda \ge \lambda_0}} |{_DEVIATION}|"
_OVER_SCALES = rf"\sup_{{t : 0 \le t \land t \le 1 / \lambda_0}} |{_centred(_scaled('t'))}|"
lemma(
    "integrable_log_det",
    integrable(_per_row(log_det("Z"))) + rf" \land (\forall \omega : \det{ridge('Z')} > 0)",
    [*MATRICES.normal, r"\lambda > 0"],
    known_as=_CONCENTRATION,
    steps=[
        everywhere(rf"\det{ridge('Z')} > 0"),
        use("sub_gaussian_ridge", Y=_per_row(log_det("Z")), c="1 / n", k="0", q=r"v / \lambda"),
    ],
)
lemma(
    "ridge_deviation_scaled",
    rf"\forall \omega : |{_DEVIATION}| = |{_centred(_scaled('t'))}|",
    [*_RANDOM, r"\lambda > 0", r"t \lambda = 1"],
    known_as=_ROWS,
    steps=[
        use("integrable_ridge", t="t"),
        have(
            rf"\forall u \in \Omega : {_per_row(log_det('Z'))} = {_AT_T} + \log \lambda".replace("Z", "Z(u)"),
            use("ridge_scaled", X="Z(u)", u="t"),
        ),
        use("centred_shift", X=_per_row(log_det("Z")), Y=_AT_T, c=r"\log \lambda"),
        f"{mean(_per_row(log_det('Z')))} = {mean(_AT_T)} + \\log \\lambda",
        at(omega=r"\omega"),
    ],
)
_TAIL = r"2 \exp(-\lambda_0 n \epsilon^2 / (8 v))"
lemma(
    "scaled_ridge_tail",
    rf"\mathbb{{P}}(|{_centred(_scaled('s'))}| \ge \epsilon / 2) \le {_TAIL}",
    [*MATRICES.normal, r"\lambda_0, \epsilon > 0", r"0 < s < 1 / \lambda_0"],
    known_as=_CONCENTRATION,
    steps=[
        everywhere(
            f"{_AT_S} = (1 / n) {log_det('Z', '(1 / s)')} + (-\\log(1 / s))",
            use("ridge_scaled", X="Z", u="s", lam="1 / s"),
        ),
        have(r"v (1 / n)^2 \min(n, m) / (1 / s) \le v / (n \lambda_0)", r"\min(n, m) s \le n / \lambda_0"),
        use("sub_gaussian_ridge", Y=_AT_S, c="1 / n", k=r"-\log(1 / s)", lam="1 / s", q=r"v / (n \lambda_0)"),
        use("sub_gaussian_deviation", X=_AT_S, v=r"v / (n \lambda_0)", t=r"\epsilon / 2", p=_TAIL),
    ],
)
_AT_PENALTY = r"1 / \lambda"
_CELLS = r"\lceil K / (\epsilon \lambda_0) \rceil"
_LARGE = rf"{_SQUARE} \ge n K"
lemma(
    "ridge_concentrates_uniformly",
    rf"\mathbb{{P}}({_SUPREMUM} \ge \epsilon) \le {_CELLS} ({_TAIL}) + \mathbb{{P}}({_LARGE})",
    [*MATRICES.normal, r"\lambda_0, \epsilon, K > 0", r"m v \le K"],
    known_as="a grid in 1/λ and the union bound",
    steps=[
        have(rf"{mean(_SQUARE)} \le n K", f"{mean(_SQUARE)} = n m v"),
        have(rf"\forall t : {integrable(_AT_T)}", use("integrable_ridge", t="t")),
        have(
            r"\forall t : \forall \omega : \det(I_n + |t| Z Z^\top) > 0",
            use("ridge_is_definite", X="Z", t="|t|"),
        ),
        everywhere(
            rf"{_SUPREMUM} \le {_OVER_SCALES}",
            EACH_POINT,
            use("ridge_deviation_scaled", lam=r"\lambda", t=r"1 / \lambda"),
            at(omega=r"\omega"),
            use("integrable_log_det", lam=r"\lambda"),
            at(t=r"1 / \lambda"),
            at(omega=r"\omega"),
            have(rf"|{_centred(_scaled(_AT_PENALTY))}| \le {_OVER_SCALES}", at_point(_OVER_SCALES, _AT_PENALTY)),
        ),
        have(
            rf"\forall \omega : \neg({_LARGE}) \implies \forall s, t : "
            r"0 \le s \land s \le 1 / \lambda_0 \land 0 \le t \land t \le 1 / \lambda_0 \implies "
            rf"|({_centred(_scaled('s'))}) - ({_centred(_scaled('t'))})| \le K |s - t|",
            use("integrable_ridge", t="s"),
            use("integrable_ridge", t="t"),
            cases(
                r"s \le t",
                [use("centred_ridge_rise", s="s", t="t"), at(omega=r"\omega")],
                [use("centred_ridge_rise", s="t", t="s"), at(omega=r"\omega")],
            ),
        ),
        have(
            rf"\forall s : 0 < s \land s < 1 / \lambda_0 \implies "
            rf"\mathbb{{P}}(|{_centred(_scaled('s'))}| \ge \epsilon / 2) \le {_TAIL}",
            use("scaled_ridge_tail", s="s"),
        ),
        rf"K / (\epsilon \lambda_0) \le {_CELLS}",
        use(
            "chance_of_supremum_le",
            W=rf"t, \omega => {_centred(_scaled('t'))}",
            A=rf"{_SUPREMUM} \ge \epsilon",
            B=_LARGE,
            n=_CELLS,
            a="0",
            b=r"1 / \lambda_0",
            c=r"\epsilon / 2",
            r=r"\epsilon / 2",
            K="K",
            p=_TAIL,
            q=rf"\mathbb{{P}}({_LARGE})",
        ),
    ],
)
