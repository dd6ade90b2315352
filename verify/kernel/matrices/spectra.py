"""What holds of each eigenvalue holds of the matrix."""

from verify.kernel.domains import finiteness
from verify.kernel.rejection import Rejected, require
from verify.kernel.theorem import Axiom, Reduction, rule
from verify.language.claims import Claim
from verify.language.sorts import REAL, Matrix
from verify.language.terms import Symbol, Term, fresh, rebuild, walk
from verify.operators.arithmetic import ONE, product_of, rational
from verify.operators.elementary import log
from verify.operators.logic import eq, ge, ne, succ, succeq
from verify.operators.matrices import (
    det,
    identity_like,
    inner,
    inverse,
    matmul,
    matrix_root,
    shape,
    size_term,
    trace,
    transpose,
    zeros_like,
)

SPECTRAL = Axiom(
    "spectral theorem",
    "A symmetric matrix and a positive definite one are diagonal in a common basis, orthonormal for the second.",
)


@rule(SPECTRAL)
def on_each_eigenvalue(goal: Claim, a: Term, base: Term, s: Symbol, f: Term) -> Reduction:
    """From Γ, Av = sBv ⊢ f(s) ≥ 0 for new s and v, infer that f(B⁻¹A) is not negative, if A = Aᵀ and B ≻ 0."""
    require(isinstance(s, Symbol) and s == fresh(s.name, REAL, a, base, *goal.symbols), "the eigenvalue is not new")
    require(a.sort == base.sort and s in f.free, "this is no function of the eigenvalue")
    v = fresh("v", Matrix(shape(a).rows), a, base, f, *goal.symbols)
    image = v if base.op == "identity" else base @ v
    eigenpair = goal.assuming(
        eq(a @ v, s * image), ne(v, zeros_like(v)), eq(inner(v, image), 1), eq(inner(v, a @ v), s)
    )
    constants = [arg for part in walk(f) if s in part.free for arg in part.args if s not in arg.free]
    needs = (goal.showing(need) for term in (a, base, *constants) for need in finiteness(term))
    pencil = goal.showing(eq(a, transpose(a))), goal.showing(succ(base, zeros_like(base)))
    goals = *pencil, eigenpair.showing(ge(f, 0)), goal.assuming(consequence(a, base, s, f))
    return Reduction(goals, needs=tuple(needs))


def consequence(a: Term, base: Term, s: Symbol, f: Term) -> Term:
    """That f(A) ⪰ 0, if B = I and f is algebraic; and otherwise that f has a sum ≥ 0 over the spectrum of B⁻¹A."""
    ops = {part.op for part in walk(f) if s in part.free}
    if base.op != "identity":
        require("sqrt" not in ops, "only a symmetric matrix has a root")
        return ge(_summed(f, s, inverse(base) @ a), 0)
    return ge(_summed(f, s, a), 0) if "log" in ops else succeq(_at_matrix(f, s, a), zeros_like(a))


def _at_matrix(f: Term, s: Symbol, matrix: Term) -> Term:
    if s not in f.free:
        return identity_like(matrix) if f == ONE else f * identity_like(matrix)
    lifted = [_at_matrix(arg, s, matrix) for arg in f.args]
    match f.op:
        case "symbol":
            return matrix
        case "add" | "neg":
            return rebuild(f, lifted)
        case "mul":
            return matmul(*lifted)
        case "div":
            return lifted[0] @ inverse(lifted[1]) if s in f.args[1].free else lifted[0] / f.args[1]
        case "pow" if (power := rational(f.args[1])) is not None and power.denominator == 1:
            return lifted[0] ** power
        case "sqrt":
            return matrix_root(lifted[0])
    raise Rejected("this function is not algebraic")


def _summed(f: Term, s: Symbol, matrix: Term) -> Term:
    """The sum of f over the eigenvalues: a trace, or the logarithm of a determinant."""
    if f.op in ("add", "neg"):
        return rebuild(f, (_summed(arg, s, matrix) for arg in f.args))
    if f.op == "div" and s not in f.args[1].free:
        return _summed(f.args[0], s, matrix) / f.args[1]
    if s not in f.free:
        size = size_term(shape(matrix).rows)
        return size if f == ONE else size * f
    if f.op == "mul" and sum(s in arg.free for arg in f.args) == 1:
        return product_of(_summed(arg, s, matrix) if s in arg.free else arg for arg in f.args)
    if f.op == "log":
        return log(det(_at_matrix(f.args[0], s, matrix)))
    return trace(_at_matrix(f, s, matrix))
