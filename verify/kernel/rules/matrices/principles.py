"""What is granted of norms, extreme eigenvalues, ranks and determinants, for matrices of any size.

A principle takes terms and returns premises and a conclusion. Where all of them are defined and the premises hold,
so does the conclusion.
"""

from collections.abc import Callable
from typing import TypeAlias

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.matrices.setting import NORMS, relations, showing
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.errors import SortError
from verify.language.sorts import is_scalar
from verify.language.terms import OPERATORS, Term, apply, walk
from verify.operators import expand
from verify.operators.arithmetic import INFINITY, sqrt
from verify.operators.elementary import log
from verify.operators.logic import and_, conjuncts, eq, ge, le, ne, preceq, succeq
from verify.operators.matrices import (
    det,
    frobenius_norm,
    identity,
    inner,
    inverse,
    lambda_max,
    matmul,
    nuclear_norm,
    operator_norm,
    rank,
    shape,
    size_term,
    trace,
    transpose,
    vector_norm,
    zeros_like,
)

ALGEBRA = Axiom("matrix algebra", "The laws of sums, products, transposes, inverses, square roots and traces.")
DETERMINANT = Axiom(
    "determinants", "det is multiplicative, of degree n, blind to transposes; det(I + UV) = det(I + VU)."
)
CONE = Axiom(
    "semidefinite cone",
    "Sums, congruences, inverses, traces and determinants of semidefinite matrices, and Tr(PQ), are not negative.",
)
CAUCHY_SCHWARZ = Axiom("Cauchy–Schwarz for matrices", "⟨X, Y⟩² ≤ ⟨X, X⟩⟨Y, Y⟩ for ⟨X, Y⟩ = Tr(XᵀPY), with P ⪰ 0.")
RAYLEIGH = Axiom(
    "Rayleigh quotients",
    "Over unit vectors, the largest xᵀAx is the top eigenvalue and the largest ‖Ax‖ the norm, at eigenvectors.",
)
SINGULAR_VALUES = Axiom(
    "norms of singular values",
    "Operator, Frobenius and nuclear norms are ℓ∞, ℓ₂ and ℓ₁ norms of the singular values, which the rank counts.",
)
MONOTONE = Axiom("monotone functions", "The logarithm, and the square of a number from 0 up, are strictly increasing.")

Implication: TypeAlias = tuple[list[Term], Term]
Principle: TypeAlias = Callable[..., Implication]
PRINCIPLES: dict[Principle, tuple[Axiom, str]] = {}


def _principle(axiom: Axiom, reason: str) -> Callable[[Principle], Principle]:
    def register(principle: Principle) -> Principle:
        PRINCIPLES[principle] = axiom, reason
        return principle

    return register


def identity_like(a: Term) -> Term:
    return identity(size_term(shape(a).rows))


@_principle(ALGEBRA, "Multiplying through")
def cancel(left: Term, a: Term, b: Term, right: Term) -> Implication:
    """Invertible factors on either side of an equation can be cancelled."""
    before, after = ([] if factor.op == "identity" else [factor] for factor in (left, right))
    sides = (matmul(*before, side, *after) for side in (a, b))
    return [*(ne(det(factor), 0) for factor in before + after), eq(*sides)], eq(a, b)


@_principle(ALGEBRA, "As a matrix times its inverse is the identity")
def trace_of_identity(a: Term) -> Implication:
    total, size = trace(inverse(a) @ a), size_term(shape(a).rows)
    return [], and_(le(total, size), le(size, total))


@_principle(CONE, "Summing the squares of the entries")
def zero_norm(a: Term, b: Term) -> Implication:
    return [le(inner(a - b, a - b), 0)], eq(a, b)


@_principle(DETERMINANT, "By det(I + UV) = det(I + VU)")
def determinant_of_update(base: Term, u: Term, v: Term) -> Implication:
    small = matmul(v, inverse(base), u)
    return [], eq(
        det(base + u @ v), det(base) * (1 + small if is_scalar(small.sort) else det(identity_like(small) + small))
    )


@_principle(CAUCHY_SCHWARZ, "By Cauchy–Schwarz")
def cauchy_schwarz(x: Term, y: Term, weight: Term) -> Implication:
    xx, xy, yy = (inner(a, b if weight.op == "identity" else weight @ b) for a, b in ((x, x), (x, y), (y, y)))
    bound = sqrt(xx) * sqrt(yy)
    return [succeq(weight, zeros_like(weight))], and_(le(xy**2, xx * yy), le(-bound, xy), le(xy, bound))


@_principle(RAYLEIGH, "By the Rayleigh quotient")
def below_top_eigenvalue(a: Term) -> Implication:
    return [], preceq(a, lambda_max(a) * identity_like(a))


@_principle(CONE, "As the trace is the sum of the eigenvalues")
def below_trace(a: Term) -> Implication:
    return [succeq(a, zeros_like(a))], preceq(a, trace(a) * identity_like(a))


@_principle(RAYLEIGH, "By the meaning of the operator norm")
def gram_below_norm(a: Term) -> Implication:
    return [], preceq(transpose(a) @ a, operator_norm(a) ** 2 * identity_like(transpose(a)))


@_principle(RAYLEIGH, "By the meaning of the operator norm")
def form_below_norm(a: Term) -> Implication:
    return [], preceq((a + transpose(a)) / 2, operator_norm(a) * identity_like(a))


@_principle(RAYLEIGH, "By the Rayleigh quotient")
def top_eigenvalue_below(a: Term, bound: Term) -> Implication:
    return [preceq(a, bound * identity_like(a))], le(lambda_max(a), bound)


@_principle(RAYLEIGH, "By the meaning of the operator norm")
def norm_below(a: Term, bound: Term) -> Implication:
    gram = transpose(a) @ a
    return [ge(bound, 0), preceq(gram, bound**2 * identity_like(gram))], le(operator_norm(a), bound)


def _measure(op: str, a: Term) -> Term:
    require(op in (*NORMS, "rank"), "this is not a norm")
    return vector_norm(a, 2) if op != "rank" and shape(a).columns == 1 else apply(op, a)


@_principle(SINGULAR_VALUES, "By the triangle inequality")
def triangle(op: str, a: Term, b: Term) -> Implication:
    return [], le(_measure(op, a + b), _measure(op, a) + _measure(op, b))


@_principle(SINGULAR_VALUES, "By submultiplicativity")
def submultiplicative(op: str, a: Term, b: Term) -> Implication:
    bounds = (_measure(op, x) * (1 if op == "rank" else operator_norm(y)) for x, y in ((b, a), (a, b)))
    return [], and_(*(le(_measure(op, a @ b), bound) for bound in bounds))


@_principle(SINGULAR_VALUES, "Comparing norms of the singular values")
def ordered_norms(a: Term) -> Implication:
    top, middle, total = (apply(op, a) for op in NORMS)
    return [], and_(le(top, middle), le(middle, total))


@_principle(SINGULAR_VALUES, "Counting the singular values")
def counted_norms(a: Term) -> Implication:
    sizes = (le(rank(a), size_term(size)) for size in (shape(a).rows, shape(a).columns))
    root, middle = sqrt(rank(a)), frobenius_norm(a)
    bounds = le(middle, root * operator_norm(a)), le(nuclear_norm(a), root * middle)
    return [], and_(*sizes, eq(rank(transpose(a) @ a if shape(a).columns != 1 else a), rank(a)), *bounds)


@_principle(SINGULAR_VALUES, "By the duality of the operator and nuclear norms")
def duality(a: Term, b: Term) -> Implication:
    bound = operator_norm(a) * nuclear_norm(b)
    return [], and_(le(-bound, inner(a, b)), le(inner(a, b), bound))


@_principle(ALGEBRA, "Bounding each side by the other")
def both_ways(x: Term, y: Term) -> Implication:
    return [and_(le(x, y), le(y, x))], eq(x, y)


@_principle(MONOTONE, "Comparing squares")
def by_squares(op: str, x: Term, y: Term) -> Implication:
    require(op in ("le", "lt"), "this is not an order")
    return [ge(y, 0), apply(op, x**2, y**2)], apply(op, x, y)


@_principle(MONOTONE, "Comparing logarithms")
def by_logarithms(op: str, x: Term, y: Term) -> Implication:
    require(op in ("le", "lt"), "this is not an order")
    return [apply(op, log(x), log(y))], apply(op, x, y)


def require_plain(*terms: Term) -> None:
    """`conditions` tells all about the domain only of terms with no limit, sum or integral in them."""
    parts = (part for term in terms for part in walk(expand(term, frozenset({"vector_norm"}))) if part.args)
    require(
        not any(OPERATORS[part.op].scope or (INFINITY in part.args and part.op != "vector_norm") for part in parts),
        "this may not be finite",
    )


@old_rule(Claim)
def by_principle(goal: Claim, principle: Principle, arguments: tuple[Term | str, ...]) -> Reduction:
    require(principle in PRINCIPLES, "this is not a principle")
    try:
        premises, conclusion = principle(*arguments)
    except SortError as error:
        raise Rejected("the shapes do not fit") from error
    require_plain(*premises, conclusion)
    axiom, reason = PRINCIPLES[principle]
    goals = (*showing(goal, *premises, defining=[conclusion]), goal.assuming(*conjuncts(conclusion)))
    if premises and [conclusion] == relations(goal.statement):
        return Reduction(goals[:-1], lambda: Prose(reason + ", it is enough that {0}.", premises[-1]), (axiom,))
    return Reduction(goals, lambda: Prose(reason + ", {0}.", conclusion), (axiom,))
