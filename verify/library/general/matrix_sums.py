"""Finite sums of matrices, which are told by their inner products."""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.general.variances import total
from verify.library.steps import at, by, have, use

_FAMILY = r"M: \mathbb{Z} \to \mathbb{R}^{d \times k}"
_SQUARES = r"M: \mathbb{Z} \to \mathbb{R}^{d \times d}"
_LENGTH, _SUM = r"n \in \mathbb{N}", total("M(i)")
sums = partial(lemma, known_as="the laws of sums of matrices")


def _paired(h: str) -> str:
    return total(rf"\langle {h}, M(i) \rangle")


axiom(
    "inner_sum_of_matrix",
    rf"\langle H, {_SUM} \rangle = {_paired('H')}",
    [_FAMILY, _LENGTH, r"H \in \mathbb{R}^{d \times k}"],
    known_as="the definition of a sum of matrices",
)
lemma(
    "eq_of_inner_products",
    "A = B",
    [
        r"A, B \in \mathbb{R}^{d \times k}",
        r"\forall H \in \mathbb{R}^{d \times k} : \langle H, A \rangle = \langle H, B \rangle",
    ],
    known_as="taking inner products",
    steps=[at(H="A - B"), r"\langle A - B, A - B \rangle \le 0", use("eq_of_distance_nonpos", X="A", Y="B")],
)
_EVERY = r"\forall i \in \{1, \dots, n\} : "
_ANY = r"\forall H \in \mathbb{R}^{d \times k} : "
sums(
    "sum_of_equal_matrices",
    f"{_SUM} = n C",
    [_FAMILY, _LENGTH, r"C \in \mathbb{R}^{d \times k}", f"{_EVERY} M(i) = C"],
    steps=[
        have(
            rf"{_ANY} \langle H, {_SUM} \rangle = \langle H, n C \rangle",
            use("inner_sum_of_matrix", M="M(i)", H="H"),
            rf"{_EVERY} \langle H, M(i) \rangle = \langle H, C \rangle",
            have(_paired("H") + " = " + total(r"\langle H, C \rangle"), by("summing_routinely")),
            r"= n \langle H, C \rangle",
        ),
        use("eq_of_inner_products", A=_SUM, B="n C"),
    ],
)
_FORM = r"x x^\top"
sums(
    "sum_semidefinite",
    rf"{_SUM} \succeq 0",
    [_SQUARES, _LENGTH, rf"{_EVERY} M(i) \succeq 0"],
    steps=[
        have(
            rf"\forall H \in \mathbb{{R}}^{{d \times d}} : \langle H, {_SUM} \rangle = \langle H, {_SUM}^\top \rangle",
            use("inner_sum_of_matrix", M="M(i)", H="H"),
            use("inner_sum_of_matrix", M="M(i)", H=r"H^\top"),
            have(
                rf"{_EVERY} \langle H, M(i) \rangle = \langle H^\top, M(i) \rangle", use("nonneg_symmetric", A="M(i)")
            ),
            _paired("H") + " = " + _paired(r"H^\top"),
            rf"\langle H, {_SUM}^\top \rangle = \langle H^\top, {_SUM} \rangle",
        ),
        use("eq_of_inner_products", A=_SUM, B=rf"{_SUM}^\top"),
        have(
            rf"\forall x \in \mathbb{{R}}^d : x^\top {_SUM} x \ge 0",
            use("inner_sum_of_matrix", M="M(i)", H=_FORM),
            rf"{_EVERY} 0 \le \langle {_FORM}, M(i) \rangle",
            rf"0 \le {_paired(_FORM)}",
            rf"x^\top {_SUM} x = \langle {_FORM}, {_SUM} \rangle",
        ),
        use("nonneg_of_forms", A=_SUM),
    ],
)
