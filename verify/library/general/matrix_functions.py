"""A matrix M that acts as a number t on each eigenvector of a pencil: Av = sBv, with A symmetric and B definite.

Those eigenvectors hold a basis, which is orthonormal for B. So M is diagonal in it, with the numbers t.
"""

from functools import partial

from verify.library.entries import axiom

PENCIL = [r"A, B, M \in \mathbb{R}^{n \times n}", r"A = A^\top", r"B \succ 0"]
EIGENPAIR = r"A v = s (B v) \land v \ne 0 \land \langle v, B v \rangle = 1 \land \langle v, A v \rangle = s"
VECTORS = r"\forall v \in \mathbb{R}^n"


def _acts(sign: str) -> str:
    return rf"\forall s : {VECTORS} : ({EIGENPAIR}) \implies (\exists t : M v = t v \land t {sign} 0)"


spectral = partial(axiom, known_as="the spectral theorem")
spectral("diagonal_nonneg", r"B M \succeq 0 \land \mathrm{Tr}(M) \ge 0", [*PENCIL, _acts(r"\ge")])
spectral("diagonal_invertible", r"\det M \ne 0", [*PENCIL, _acts(r"\ne")])
spectral(
    "diagonal_logarithm",
    r"\det M > 0 \land (\exists L \in \mathbb{R}^{n \times n} : \mathrm{Tr}(L) = \log \det M"
    rf" \land (\forall t : {VECTORS} : (M v = t v \land t > 0) \implies L v = (\log t) v))",
    [*PENCIL, _acts(">")],
)
spectral(
    "matrix_root_eigenvector",
    r"M^{1/2} v = \sqrt{t} v",
    [r"M \in \mathbb{R}^{n \times n}", r"v \in \mathbb{R}^n", r"M \succeq 0", "M v = t v", r"t \ge 0"],
)
