"""The entries of a matrix as forms in basis vectors, and what a bound on all entries says of the matrix."""

from functools import partial

from verify.library.entries import lemma
from verify.library.general.vectors import COLUMN, ENTRIES, ROW, A
from verify.library.steps import by, have, use

_EACH_ROW, _EACH_COLUMN = rf"\forall {ROW} : ", rf"\forall {COLUMN} : "
_BOUNDED = [A, rf"{_EACH_ROW} {_EACH_COLUMN} |A_{{ij}}| \le b"]
_X, _Y = r"x \in \mathbb{R}^m", r"y \in \mathbb{R}^n"
holder = partial(lemma, known_as="Hölder's inequality")

holder(
    "max_image_le",
    r"\|A x\|_\infty \le b \|x\|_1",
    [*_BOUNDED, _X],
    steps=[
        have(
            rf"{_EACH_ROW} |(A x)_i| \le b \|x\|_1",
            use("entry_matmul", A="A", x="x", i="i"),
            r"|\sum_{j=1}^m A_{ij} x_j| \le b \sum_{j=1}^m |x_j|",
            r"\|x\|_1 = \sum_{j=1}^m |x_j|",
        ),
        by("bounding_members"),
    ],
)
holder(
    "max_transposed_image_le",
    r"\|A^\top y\|_\infty \le b \|y\|_1",
    [*_BOUNDED, _Y],
    steps=[use("max_image_le", A=r"A^\top", x="y")],
)
holder(
    "form_le_largest_entry",
    r"|y^\top A x| \le b \|y\|_1 \|x\|_1",
    [*_BOUNDED, _X, _Y],
    steps=[
        use("max_image_le", A="A", x="x"),
        use("l1_max_duality", x="y", y="A x"),
        use("l1_nonneg", x="y"),
        r"y^\top A x = y^\top (A x)",
    ],
)
lemma(
    "norms_le_largest_entry",
    r"\|A\|_{\mathrm{op}} \le \|A\|_F \land \|A\|_F \le \sqrt{n m} b",
    _BOUNDED,
    known_as="a comparison of norms",
    steps=[
        use("norms_ordered", A="A"),
        use("frobenius_norm_sq_eq_sum", A="A"),
        r"\sum_{i=1}^n \sum_{j=1}^m A_{ij}^2 \le n m b^2",
        r"|A_{11}| \le b",
        r"0 \le b",
        r"\|A\|_F^2 \le n m b^2",
    ],
)
lemma(
    "abs_entry_le_length",
    r"|x_i| \le \|x\|_2",
    [r"x \in \mathbb{R}^n", ROW],
    known_as="a comparison of norms",
    steps=[r"|x_i| \le \|x\|_\infty", use("max_le_l2", x="x")],
)


def _basis(name: str, index: str, size: str) -> list[str]:
    each = rf"\forall k \in \{{1, \dots, {size}\}} : {name}_k = \mathbb{{1}}\{{k = {index}\}}"
    return [rf"{name} \in \mathbb{{R}}^{size}", each]


lemma(
    "element_by_basis_vectors",
    r"A_{ij} = u^\top A v",
    [A, ROW, COLUMN, *_basis("u", "i", "n"), *_basis("v", "j", "m")],
    known_as=ENTRIES,
    steps=[
        use("inner_with_a_unit_vector", u="u", x="A v", j="i"),
        use("entry_matmul", A="A", x="v", i="i"),
        r"\sum_{k=1}^m A_{ik} v_k = \sum_{k=1}^m \mathbb{1}\{k = j\} A_{ik}",
        "= A_{ij}",
        r"u^\top A v = \langle u, A v \rangle",
    ],
)
