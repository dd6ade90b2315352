"""Means of outer products of independent vectors, and of definite matrices and their inverses."""

from verify.library.entries import lemma
from verify.library.general.means import everywhere, integrable
from verify.library.general.moments import mean
from verify.library.steps import by, have, use

_X = r"X: random vector in \mathbb{R}^n"
_APART = [r"X \perp Y", integrable("X"), integrable("Y")]
_OUTER = r"X Y^\top"
_LENGTHS = [use("integrable_length", M="X"), use("integrable_length", M="Y")]
lemma(
    "mean_outer_independent",
    rf"{mean(_OUTER)} = {mean('X')} {mean('Y')}^\top",
    [_X, r"Y: random vector in \mathbb{R}^d", *_APART],
    known_as="independence",
    steps=[
        *_LENGTHS,
        use("mean_mul_independent", X=r"\|X\|_2", Y=r"\|Y\|_2"),
        use("integrable_outer", X="X", Y="Y"),
        have(
            rf"\forall H \in \mathbb{{R}}^{{n \times d}} : \langle H, {mean(_OUTER)} \rangle = "
            rf"\langle H, {mean('X')} {mean('Y')}^\top \rangle",
            use("mean_inner", M=_OUTER, H="H"),
            f"{mean('H Y')} = H {mean('Y')}",
            use("mean_inner_independent", X="X", Y="H Y"),
            everywhere(rf"\langle H, {_OUTER} \rangle = \langle X, H Y \rangle"),
            have(
                mean(rf"\langle H, {_OUTER} \rangle") + " = " + mean(r"\langle X, H Y \rangle"), by("at_each_outcome")
            ),
        ),
        use("eq_of_inner_products", A=mean(_OUTER), B=rf"{mean('X')} {mean('Y')}^\top"),
    ],
)
_ALONG = r"\langle H, X \rangle"
lemma(
    "mean_multiple_independent",
    f"{mean('Y X')} = {mean('Y')} {mean('X')}",
    [_X, "Y: real random variable", *_APART],
    known_as="independence",
    steps=[
        _LENGTHS[0],
        integrable("|Y|"),
        use("mean_mul_independent", X=r"\|X\|_2", Y="|Y|"),
        everywhere(r"\|Y X\|_2 = |Y| \|X\|_2", use("l2_scaled", z="Y X", x="X", a="Y")),
        use("integrable_of_dominated", X=r"\|X\|_2 |Y|", Y=r"\|Y X\|_2"),
        use("integrable_of_length", M="Y X"),
        have(
            rf"\forall H \in \mathbb{{R}}^n : \langle H, {mean('Y X')} \rangle = "
            rf"\langle H, {mean('Y')} {mean('X')} \rangle",
            use("mean_inner", M="Y X", H="H"),
            use("mean_inner", M="X", H="H"),
            use("mean_mul_independent", X=_ALONG, Y="Y"),
            everywhere(rf"\langle H, Y X \rangle = {_ALONG} Y"),
            have(mean(r"\langle H, Y X \rangle") + " = " + mean(f"{_ALONG} Y"), by("at_each_outcome")),
        ),
        use("eq_of_inner_products", A=mean("Y X"), B=f"{mean('Y')} {mean('X')}"),
    ],
)

_DEFINITE = [r"M: random matrix in \mathbb{R}^{n \times n}", integrable("M"), r"M \succ 0"]
_EM, _FORM = mean("M"), r"\langle x x^\top, M \rangle"
lemma(
    "mean_definite",
    rf"{_EM} \succ 0",
    _DEFINITE,
    known_as="the monotonicity of means",
    steps=[
        use("mean_semidefinite", M="M"),
        use("nonneg_symmetric", A=_EM),
        have(
            rf"\forall x \in \mathbb{{R}}^n : x \ne 0 \implies x^\top {_EM} x > 0",
            use("mean_inner", M="M", H=r"x x^\top"),
            everywhere(rf"0 < {_FORM}"),
            use("mean_pos", X=_FORM),
        ),
        use("pos_of_forms", A=_EM),
    ],
)
# The inverse lies above its tangent 2B − BMB at the matrix whose inverse is B.
lemma(
    "inverse_above_tangent",
    r"A^{-1} - 2 B + B A B \succeq 0",
    [r"A \in \mathbb{S}^n_{++}", r"B \in \mathbb{S}^n"],
    known_as="completing the square",
    steps=[use("congruence_nonneg", A="A", X="A^{-1} - B")],
)
_GAP, _INVERSES = "M^{-1} - 2 B + B M B", mean("M^{-1}")
lemma(
    "mean_inverse_above_tangent",
    rf"{_INVERSES} - 2 B + B {_EM} B \succeq 0",
    [*_DEFINITE, integrable("M^{-1}"), r"B \in \mathbb{S}^n"],
    known_as="Jensen's inequality",
    steps=[
        f"{mean(_GAP)} = {_INVERSES} - 2 B + B {_EM} B",
        everywhere(rf"{_GAP} \succeq 0", use("inverse_above_tangent", A="M", B="B")),
        use("mean_semidefinite", M=_GAP),
    ],
)
lemma(
    "jensen_inverse",
    rf"{_EM} \succ 0 \land {_INVERSES} \succeq {_EM}^{{-1}}",
    [*_DEFINITE, integrable("M^{-1}")],
    known_as="Jensen's inequality",
    steps=[
        everywhere(r"\det M \ne 0", use("invertible_of_pos", A="M")),
        use("mean_definite", M="M"),
        use("mean_inverse_above_tangent", M="M", B=f"{_EM}^{{-1}}"),
        rf"{_INVERSES} \succeq {_EM}^{{-1}}",
    ],
)
