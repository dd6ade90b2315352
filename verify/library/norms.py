"""Norms of vectors and matrices. Those of a matrix are the ℓ∞, ℓ₂ and ℓ₁ norms of its singular values."""

from functools import partial

from verify.library.entries import axiom, lemma
from verify.library.semidefinite import SQUARE

RECTANGULAR = r"A, B \in \mathbb{R}^{n \times d}"
VECTOR = r"x \in \mathbb{R}^n"
FACTORS = [r"A \in \mathbb{R}^{n \times d}", r"B \in \mathbb{R}^{d \times k}"]
OP = r"_{\mathrm{op}}"

vectors = partial(axiom, known_as="the laws of vector norms")
for name, p, given in (("vector_norm", "_p", ["p > 0"]), ("max_norm", r"_\infty", []), ("support_size", "_0", [])):
    vectors(f"{name}_nonneg", rf"\|x\|{p} \ge 0", [VECTOR, *given])
    vectors(f"{name}_pos", rf"\|x\|{p} > 0", [VECTOR, *given, r"x \ne 0"])
    vectors(f"ne_zero_of_{name}_pos", r"x \ne 0", [VECTOR, *given, rf"\|x\|{p} > 0"])

norms = partial(axiom, known_as="the norms of singular values")
for name, kind in (("operator_norm", OP), ("nuclear_norm", "_*")):
    a, b, ab = (rf"\|{matrix}\|{kind}" for matrix in ("A", "B", "A B"))
    norms(f"{name}_add_le", rf"\|A + B\|{kind} \le {a} + {b}", [RECTANGULAR])
    norms(f"{name}_mul_le", rf"{ab} \le {b} \|A\|{OP} \land {ab} \le {a} \|B\|{OP}", FACTORS)
    norms(f"{name}_nonneg", rf"{a} \ge 0", [RECTANGULAR])
    norms(f"{name}_pos", f"{a} > 0", [RECTANGULAR, r"A \ne 0"])
    norms(f"{name}_zero", f"{a} = 0", [RECTANGULAR, "A = 0"])
    norms(f"{name}_smul", rf"\|c A\|{kind} = |c| {a}", [RECTANGULAR])
    norms(f"{name}_transpose", rf"{a} = \|A^\top\|{kind}", [RECTANGULAR])
    norms(f"{name}_rank_one", rf"{a} = \|A\|_F", [RECTANGULAR, VECTOR, r"y \in \mathbb{R}^d", r"A = c x y^\top"])

norms("ne_zero_of_operator_norm_pos", r"x \ne 0", [VECTOR, rf"\|x\|{OP} > 0"])
norms("ne_zero_of_frobenius_norm_pos", r"x \ne 0", [VECTOR, r"\|x\|_F > 0"])
norms("operator_norm_scalar", rf"\|A\|{OP} = |c|", [SQUARE, "A = c I"])
norms("nuclear_norm_eq_trace", r"\|A\|_* = \mathrm{Tr}(A)", [SQUARE, r"A \succeq 0"])
norms("norms_ordered", rf"\|A\|{OP} \le \|A\|_F \le \|A\|_*", [RECTANGULAR])
norms("norm_duality", rf"-(\|A\|{OP} \|B\|_*) \le \langle A, B \rangle \le \|A\|{OP} \|B\|_*", [RECTANGULAR])

RANK = r"\mathrm{rank}(A)"
COUNTED = rf"\|A\|_F \le \sqrt{{{RANK}}} \|A\|{OP} \land \|A\|_* \le \sqrt{{{RANK}}} \|A\|_F"
RANKS = rf"{RANK} \le n \land {RANK} \le d \land \mathrm{{rank}}(A^\top A) = {RANK}"
norms("norms_le_rank", rf"{RANKS} \land {COUNTED}", [RECTANGULAR])
norms("rank_of_vector_le", rf"{RANK} \le 1 \land \|A\|_2 \le \sqrt{{{RANK}}} \|A\|_2", [r"A \in \mathbb{R}^n"])

rayleigh = partial(axiom, known_as="Rayleigh quotients")
rayleigh("gram_preceq_operator_norm", rf"A^\top A \preceq \|A\|{OP}^2 I_d", [RECTANGULAR])
rayleigh("form_preceq_operator_norm", rf"\frac{{A + A^\top}}{{2}} \preceq \|A\|{OP} I", [SQUARE])

of_norms = partial(lemma, known_as="the laws of matrix norms")
of_norms("operator_norm_le", rf"\|A\|{OP} \le c", [RECTANGULAR, r"c \ge 0", r"A^\top A \preceq c^2 I_d"])
of_norms("frobenius_norm_add_le", r"\|A + B\|_F \le \|A\|_F + \|B\|_F", [RECTANGULAR])
of_norms("frobenius_norm_mul_le", rf"\|A B\|_F \le \|B\|_F \|A\|{OP} \land \|A B\|_F \le \|A\|_F \|B\|{OP}", FACTORS)
