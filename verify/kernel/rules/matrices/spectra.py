"""Rules that speak of eigenvalues and eigenvectors."""

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.derivations import granted
from verify.kernel.rules.matrices.algebra import is_square
from verify.kernel.rules.matrices.principles import RAYLEIGH, identity_like, require_plain
from verify.kernel.rules.matrices.setting import Setting, showing
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL, Matrix
from verify.language.terms import Symbol, Term, fresh, rebuild, walk
from verify.operators import conditions
from verify.operators.arithmetic import product_of, rational
from verify.operators.elementary import log
from verify.operators.logic import eq, ge, gt, ne, succ, succeq
from verify.operators.matrices import (
    det,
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


def _eigenpair(goal: Claim, a: Term, base: Term, value: Term, *others: Term) -> tuple[Claim, Term]:
    """The goal with a new vector v, of length one for the base B, such that Av = value·Bv."""
    v = fresh("v", Matrix(shape(a).rows), a, base, value, *others, *goal.symbols)
    image = v if base.op == "identity" else base @ v
    facts = eq(a @ v, value * image), ne(v, zeros_like(v)), eq(inner(v, image), 1), eq(inner(v, a @ v), value)
    return granted(goal).assuming(*facts), facts[0]


@old_rule(Claim, RAYLEIGH)
def eigenvector(goal: Claim, extreme: Term, symmetric: bool) -> Reduction:
    """An extreme eigenvalue has an eigenvector. The operator norm is one for AᵀA once squared, or for ±A if A = Aᵀ."""
    require(extreme.op in ("lambda_max", "lambda_min", "operator_norm"), "this is not an extreme eigenvalue")
    require_plain(extreme)
    (a,) = extreme.args
    require(is_square(a) if symmetric else extreme.op == "operator_norm" and shape(a).columns != 1, "wrong shape")
    values = (extreme, -extreme) if extreme.op == "operator_norm" else (extreme,)
    pairs = [(a, value) for value in values] if symmetric else [(transpose(a) @ a, extreme**2)]
    cases, equations = zip(*(_eigenpair(goal, m, identity_like(m), value) for m, value in pairs), strict=True)
    needs = showing(goal, *[eq(a, transpose(a))] if symmetric else [], defining=[extreme])
    text = "Take a unit vector with {0}." if len(cases) == 1 else "Take a unit vector with {0}, or else with {1}."
    return Reduction((*needs, *cases), lambda: Prose(text, *equations))


@old_rule(Claim, SPECTRAL)
def on_each_eigenvalue(goal: Claim, a: Term, base: Term, s: Symbol, f: Term) -> Reduction:
    """If f(s) ≥ 0 at each eigenvalue s of B⁻¹A, then so is its sum over them; and f(A) ⪰ 0, when B = I."""
    require_plain(a, base, f)
    require(is_square(a) and a.sort == base.sort and f.sort == REAL, "the shapes do not fit")
    require(s.sort == REAL and all(s.name != other.name for other in (*goal.symbols, *a.free, *base.free)), "not new")
    require(Claim(f).dimensions <= goal.dimensions, "there is a new size")
    fact, matrix = consequence(a, base, s, f), _pencil(a, base)
    constants = [part for part in walk(f) if s not in part.free]
    needs = showing(goal, eq(a, transpose(a)), succ(base, zeros_like(base)), defining=constants)
    known, _ = _eigenpair(goal, a, base, s, *f.free)
    if Setting(goal).holds(succ(a, zeros_like(a))):
        known = known.assuming(gt(s, 0))  # s = vᵀAv
    scalar = (known.showing(part) for part in (*conditions(f), ge(f, 0)))
    text = Prose("We show that {0} at each eigenvalue {1} of {2}, so that {3}.", ge(f, 0), s, matrix, fact)
    return Reduction((*needs, *scalar, goal.assuming(fact)), lambda: text)


def _pencil(a: Term, base: Term) -> Term:
    return a if base.op == "identity" else inverse(base) @ a


def consequence(a: Term, base: Term, s: Symbol, f: Term) -> Term:
    """What follows for the matrices when f is not negative on the spectrum."""
    plain, ops = base.op == "identity", {part.op for part in walk(f) if s in part.free}
    require(plain or "sqrt" not in ops, "only a symmetric matrix has a root")
    if plain and "log" not in ops:
        return succeq(_at_matrix(f, s, a), zeros_like(a))
    return ge(_summed(f, s, _pencil(a, base)), 0)


def _at_matrix(f: Term, s: Symbol, matrix: Term) -> Term:
    if s not in f.free:
        return identity_like(matrix) if rational(f) == 1 else f * identity_like(matrix)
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
        case "pow" if (power := rational(f.args[1])) is not None and power.denominator == 1 and abs(power) <= 16:
            return lifted[0] ** power
        case "sqrt":
            return matrix_root(lifted[0])
    raise Rejected("this function is not algebraic")


def _summed(f: Term, s: Symbol, matrix: Term) -> Term:
    """The sum of f over the eigenvalues: a trace, or the logarithm of a determinant."""
    moving = [arg for arg in f.args if s in arg.free]
    if f.op in ("add", "neg"):
        return rebuild(f, (_summed(arg, s, matrix) for arg in f.args))
    if f.op == "mul" and len(moving) == 1:
        return product_of(_summed(arg, s, matrix) if s in arg.free else arg for arg in f.args)
    if f.op == "div" and s not in f.args[1].free:
        return _summed(f.args[0], s, matrix) / f.args[1]
    if f.op == "log" and moving:
        return log(det(_at_matrix(moving[0], s, matrix)))
    size = size_term(shape(matrix).rows)
    return trace(_at_matrix(f, s, matrix)) if s in f.free else size if rational(f) == 1 else size * f
