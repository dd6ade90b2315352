"""The formulas of the library that the search chooses to use, and how a use of each is told."""

from functools import lru_cache

from verify.language.terms import Term, rebuild
from verify.operators.matrices import shape, vector_norm
from verify.provers.matrices.justification import instance_of
from verify.provers.matrices.reasons import Law, law
from verify.provers.matrices.setting import NORMS

_TOLD = {
    "Multiplying through": ("mul_left_cancel", "mul_right_cancel", "mul_cancel"),
    "As a matrix times its inverse is the identity": ("trace_inverse_mul",),
    "Summing the squares of the entries": ("eq_of_distance_nonpos",),
    "By det(I + UV) = det(I + VU)": ("det_add_mul",),
    "By Cauchy–Schwarz": ("matrix_cauchy_schwarz", "matrix_cauchy_schwarz_weighted"),
    "By the Rayleigh quotient": ("preceq_lambda_max", "lambda_max_le"),
    "As the trace is the sum of the eigenvalues": ("preceq_trace", "trace_nonneg"),
    "By the meaning of the operator norm": (
        "gram_preceq_operator_norm",
        "form_preceq_operator_norm",
        "operator_norm_le",
    ),
    "By the triangle inequality": tuple(f"{op}_add_le" for op in (*NORMS, "rank")),
    "By submultiplicativity": tuple(f"{op}_mul_le" for op in (*NORMS, "rank")),
    "Comparing norms of the singular values": ("norms_ordered",),
    "Counting the singular values": ("norms_le_rank", "rank_of_vector_le"),
    "By the duality of the operator and nuclear norms": ("norm_duality",),
    "Comparing squares": ("le_of_sq_le_sq", "lt_of_sq_lt_sq"),
    "Comparing logarithms": ("le_of_log_le_log", "lt_of_log_lt_log"),
}
OPENINGS = {name: opening for opening, names in _TOLD.items() for name in names}


@lru_cache(maxsize=1 << 12)
def stated(principle: Law) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The premises and the conclusions, as a person would write them."""
    premises, conclusions = instance_of(*principle)
    return premises, tuple(map(_with_lengths, conclusions))


def _with_lengths(term: Term) -> Term:
    """Each norm of a matrix is, for a vector, its length."""
    if term.op in NORMS and shape(term.args[0]).columns == 1:
        return vector_norm(term.args[0], 2)
    return rebuild(term, map(_with_lengths, term.args))


def cancel(before: Term | None, x: Term, y: Term, after: Term | None) -> Law:
    if before is None or after is None:
        return (
            law("mul_right_cancel", X=x, Y=y, B=after) if before is None else law("mul_left_cancel", A=before, X=x, Y=y)
        )
    return law("mul_cancel", A=before, X=x, Y=y, B=after)


def cauchy_schwarz(x: Term, y: Term, weight: Term | None) -> Law:
    if weight is None:
        return law("matrix_cauchy_schwarz", X=x, Y=y)
    return law("matrix_cauchy_schwarz_weighted", X=x, Y=y, A=weight)
