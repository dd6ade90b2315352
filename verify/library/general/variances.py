"""Second moments of sums whose terms are uncorrelated. A variance may be infinite."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.independence import mean, up_to_n
from verify.library.general.means import FAMILY, integrable
from verify.library.steps import at, by, cases, have, use

PAIRS = r"\forall i \in \{1, \dots, n\} : \forall j \in \{1, \dots, i - 1\} : "
_OTHERS, _AT_K = r"\forall i \in \{1, \dots, n\} : i \ne k \implies", r"\mathbb{1}\{i = k\} (a_i - b_i)"
_UNCORRELATED = [FAMILY, integrable("X_i"), f"{PAIRS} {mean('X_i X_j')} = {mean('X_i')} {mean('X_j')}"]
uncorrelated = partial(lemma, known_as="the vanishing of the cross terms")


def total(body: str, last: str = "n") -> str:
    return rf"\left(\sum_{{i=1}}^{{{last}}} {body}\right)"


def variance(body: str) -> str:
    return rf"\mathrm{{Var}}({body})"


def pythagoras(last: str) -> str:
    return f"{mean(total('X_i', last) + '^2')} = {total(mean('X_i^2'), last)}"


_SO_FAR = total("X_i", "k")
uncorrelated(
    "square_of_orthogonal_pair",
    f"{mean('Z^2')} = {mean('X^2')} + {mean('Y^2')}",
    ["X, Y, Z: real random variable", "Z = X + Y", f"{mean('X Y')} = 0"],
    steps=[f"{mean('Z^2')} = {mean('X^2')} + 2 {mean('X Y')} + {mean('Y^2')}"],
)
uncorrelated(
    "square_of_orthogonal_sum",
    pythagoras("n"),
    [FAMILY, f"{PAIRS} {mean('X_i X_j')} = 0"],
    steps=up_to_n(
        pythagoras,
        [f"{mean(total('X_i', '1') + '^2')} = {mean('X_1^2')}"],
        [
            have(
                f"{mean(f'X_{{k+1}} {_SO_FAR}')} = 0",
                use("mean_sum", X="X_{k+1} X_i", n="k"),
                f"{total(mean('X_{k+1} X_i'), 'k')} = 0",
                f"{mean(f'X_{{k+1}} {_SO_FAR}')} = {mean(total('X_{k+1} X_i', 'k'))}",
            ),
            use("square_of_orthogonal_pair", X="X_{k+1}", Y=_SO_FAR, Z=total("X_i", "k+1")),
        ],
    ),
)

_WHOLE = f"c {total('X_i')} + b"
_AFFINE = [*_UNCORRELATED, "Z: real random variable", r"b, c \in \mathbb{R}", f"Z = {_WHOLE}"]
_OTHER = f"(X_j - {mean('X_j')})"
_CENTRED, _CENTRE = f"(X_i - {mean('X_i')})", f"(c {total(mean('X_i'))} + b)"
uncorrelated(
    "variance_of_sum",
    f"{variance('Z')} = c^2 {total(variance('X_i'))}",
    _AFFINE,
    steps=[
        have(f"{PAIRS} {mean(f'{_CENTRED} {_OTHER}')} = 0", at(i="i", j="j")),
        use("square_of_orthogonal_sum", X=_CENTRED),
        f"{mean('Z')} = {mean(_WHOLE)}",
        f"{mean('Z')} = {_CENTRE}",
        have(rf"\forall \omega : Z - {mean('Z')} = c {total(_CENTRED)}"),
        f"{variance('Z')} = c^2 {mean(total(_CENTRED) + '^2')}",
    ],
)
uncorrelated(
    "mean_square_of_sum",
    f"{mean('Z^2')} = c^2 {total(variance('X_i'))} + {_CENTRE}^2",
    _AFFINE,
    steps=[
        use("variance_of_sum", X="X_i"),
        f"{mean('Z')} = {mean(_WHOLE)}",
        f"{mean('Z')} = {_CENTRE}",
        f"{mean('Z^2')} = {variance('Z')} + {mean('Z')}^2",
    ],
)

lemma(
    "sum_with_one_exception",
    f"{total('a_i')} = {total('b_i')} + a_k - b_k",
    [r"a_1, \dots, a_n, b_1, \dots, b_n \in \mathbb{R}", r"k \in \{1, \dots, n\}", rf"{_OTHERS} a_i = b_i"],
    known_as="the laws of sums",
    steps=[
        have(rf"\forall i \in \{{1, \dots, n\}} : a_i - b_i = {_AT_K}", cases("i = k", [], [])),
        f"{total('(a_i - b_i)')} = {total(_AT_K)}",
    ],
)
uncorrelated(
    "mean_mul_sum",
    f"{mean('Y ' + total('X_i'))} = {mean('Y X_k')} + {mean('Y')} ({total(mean('X_i'))} - {mean('X_k')})",
    [
        FAMILY,
        "Y: real random variable",
        r"k \in \{1, \dots, n\}",
        *map(integrable, ("X_i", "Y", "Y X_k")),
        f"{_OTHERS} {mean('Y X_i')} = {mean('Y')} {mean('X_i')}",
    ],
    steps=[
        have(rf"\forall i \in \{{1, \dots, n\}} : {integrable('Y X_i')}", cases(r"i \ne k", [at(i="i")], [])),
        use("sum_with_one_exception", a=mean("Y X_i"), b=f"{mean('Y')} {mean('X_i')}"),
        use("mean_sum", X="Y X_i"),
        f"{mean('Y ' + total('X_i'))} = {mean(total('Y X_i'))}",
    ],
)

lemma(
    "uncorrelated_of_independent",
    _UNCORRELATED[-1],
    [*_UNCORRELATED[:-1], rf"{PAIRS} X_i \perp X_j"],
    known_as="independence",
    steps=[at(i="i", j="j"), use("mean_mul_independent", X="X_i", Y="X_j")],
)

lemma(
    "chance_le_of_mean_square",
    r"\mathbb{P}(A) \le p",
    ["A: event", "X: real random variable", "t > 0", r"X \ge 0", r"A \implies t^2 \le X", rf"{mean('X')} \le p t^2"],
    known_as="Chebyshev's inequality",
    steps=[use("markov", X="X", t="t^2")],
)
lemma(
    "mean_le_of_mean_square",
    rf"{mean('X')} \le b",
    ["X, Y: real random variable", r"X \ge 0", "Y = X^2", r"b \ge 0", rf"{mean('Y')} \le b^2"],
    known_as="Jensen's inequality",
    steps=[f"{mean('Y')} = {mean('X^2')}", integrable("X"), use("square_of_mean_le", X="X")],
)


def _spread(x: str) -> str:
    return total(rf"({x}_i - \frac{{1}}{{n}} \sum_{{j=1}}^n {x}_j)^2")


def _about(x: str) -> str:
    return f"{total(f'({x}_i - m)^2')} - ({total(f'{x}_i')} - n m)^2 / n"


lemma(
    "spread_about_a_point",
    f"{_spread('x')} = {_about('x')}",
    [r"x_1, \dots, x_n \in \mathbb{R}"],
    known_as="expanding the squares",
)
_OFF, _VARIANCES = f"({total('X_i')} - n m)", total(variance("X_i"))
uncorrelated(
    "mean_of_sample_spread",
    f"{mean('Z')} = (1 - 1 / n) {_VARIANCES}",
    [*_UNCORRELATED, f"{mean('X_i')} = m", integrable("X_i^2"), "Z: real random variable", f"Z = {_spread('X')}"],
    steps=[
        have(rf"\forall \omega : Z = {_about('X')}", use("spread_about_a_point", x="X_i", n="n")),
        use("mean_square_of_sum", X="X_i", n="n", Z=_OFF, c="1", b="-n m"),
        f"{total(mean('X_i'))} = n m",
        rf"\forall i \in \{{1, \dots, n\}} : {integrable('(X_i - m)^2')}",
        rf"\forall i \in \{{1, \dots, n\}} : {variance('X_i')} \text{{ is finite}}",
        rf"\forall i \in \{{1, \dots, n\}} : {mean('(X_i - m)^2')} = {variance('X_i')}",
        f"{mean(f'{_OFF}^2')} = {_VARIANCES}",
        use("mean_sum", X="(X_i - m)^2", n="n"),
        f"{total(mean('(X_i - m)^2'))} = {_VARIANCES}",
        have(f"{mean('Z')} = {mean(total('(X_i - m)^2'))} - {mean(f'{_OFF}^2')} / n", by("at_each_outcome")),
    ],
)
_COVARIANCE, _CROSS = r"\mathrm{Cov}(X_i, X_j)", rf"(X_i - {mean('X_i')}) (X_j - {mean('X_j')})"
_EACH, _OVER_J = r"\forall i \in \{1, \dots, n\} : ", r"\sum_{j=1}^n"
_WITH_COVARIANCES = [FAMILY, integrable("X_i"), _EACH + rf"\forall j \in \{{1, \dots, n\}} : {integrable(_CROSS)}"]
_DEVIATION, _ALL_CROSS = f"({total('X_i')} - {mean(total('X_i'))})", total(f"{_OVER_J} {_CROSS}")
lemma(
    "square_of_a_sum",
    f"{total('x_i')}^2 = {total(f'{_OVER_J} x_i x_j')}",
    [r"x_1, \dots, x_n \in \mathbb{R}"],
    known_as="expanding the squares",
)
lemma(
    "variance_by_covariances",
    f"{variance(total('X_i'))} = {total(f'{_OVER_J} {_COVARIANCE}')}",
    _WITH_COVARIANCES,
    known_as="the bilinearity of covariance",
    steps=[
        use("mean_sum", X="X_i", n="n"),
        have(
            rf"\forall \omega : {_DEVIATION}^2 = {_ALL_CROSS}",
            f"{_DEVIATION} = " + total(f"(X_i - {mean('X_i')})"),
            use("square_of_a_sum", x=f"X_i - {mean('X_i')}", n="n"),
        ),
        have(
            _EACH + f"{mean(f'{_OVER_J} {_CROSS}')} = {_OVER_J} {_COVARIANCE}",
            use("mean_sum", X=rf"j, \omega => {_CROSS}", n="n"),
        ),
        use("mean_sum", X=f"{_OVER_J} {_CROSS}", n="n"),
        have(f"{mean(f'{_DEVIATION}^2')} = {mean(_ALL_CROSS)}", by("by_monotonicity")),
        have(f"{total(mean(f'{_OVER_J} {_CROSS}'))} = {total(f'{_OVER_J} {_COVARIANCE}')}", by("by_monotonicity")),
    ],
)
_OFF_DIAGONAL = rf"\begin{{cases}} {_COVARIANCE} & i \ne j \\ 0 & \text{{otherwise}} \end{{cases}}"
lemma(
    "variance_by_other_covariances",
    rf"{variance(total('X_i'))} = {total(variance('X_i'))} + \sum_{{i \ne j}} {_COVARIANCE}",
    _WITH_COVARIANCES,
    known_as="the bilinearity of covariance",
    steps=[
        _EACH + rf"{variance('X_i')} \text{{ is finite}}",
        have(
            _EACH + f"{_OVER_J} {_COVARIANCE} = {variance('X_i')} + {_OVER_J} {_OFF_DIAGONAL}",
            use("sum_with_one_exception", a=f"j => {_COVARIANCE}", b=f"j => {_OFF_DIAGONAL}", k="i", n="n"),
        ),
        have(
            f"{total(f'{_OVER_J} {_COVARIANCE}')} = " + total(f"({variance('X_i')} + {_OVER_J} {_OFF_DIAGONAL})"),
            by("by_monotonicity"),
        ),
        rf"= {total(variance('X_i'))} + \sum_{{i \ne j}} {_COVARIANCE}",
        use("variance_by_covariances", X="X_i", n="n"),
    ],
)
