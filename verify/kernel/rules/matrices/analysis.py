"""Derivatives, Gaussian means and extrema over vectors. Each rule checks an equation whose right side was suggested."""

from collections.abc import Sequence

from verify.kernel.rejection import Rejected, require
from verify.kernel.rules.common import DERIVATIVES
from verify.kernel.rules.derivations import granted
from verify.kernel.rules.instances import instance_conditions
from verify.kernel.rules.matrices.order import sole_relation
from verify.kernel.rules.matrices.principles import require_plain
from verify.kernel.rules.matrices.setting import showing
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Number, Symbol, Term, apply, fresh, rebuild, substitute
from verify.operators import conditions, unfold
from verify.operators.arithmetic import ONE, ZERO, rational, sum_of
from verify.operators.collections import tuple_
from verify.operators.elementary import PI, cos, exp, log, sin
from verify.operators.logic import TRUE, eq, ge, le
from verify.operators.matrices import inner, inverse, trace, zeros_like

DIFFERENTIALS = Axiom(
    "matrix differentials", "The sum, product and chain rules, d(A⁻¹) = -A⁻¹ dA A⁻¹ and d det A = det A · Tr(A⁻¹ dA)."
)
GAUSSIAN = Axiom("Gaussian moments", "For z ~ N(0, Σ): E z = 0, E zzᵀ = Σ and E exp(gᵀz) = exp(gᵀΣg/2).")

# Each slope is undefined wherever its function is defined but not smooth.
_SLOPES = {
    "exp": exp,
    "log": lambda u: 1 / u,
    "sin": cos,
    "cos": lambda u: -sin(u),
    "abs": lambda u: u / apply("abs", u),
    "erfc": lambda u: -2 * exp(-(u**2)) / apply("sqrt", PI),
}


def differential(f: Term, x: Term, h: Term) -> Term:
    """The derivative of f in x along h. Where it and every part of f are defined, f is smooth."""
    if x not in f.free:
        return ZERO if is_scalar(f.sort) else zeros_like(f)

    def d(part: Term) -> Term:
        return differential(part, x, h)

    match f.op, f.args:
        case "symbol", _:
            return h
        case "add" | "neg" | "transpose" | "trace" | "diag", parts:
            return rebuild(f, map(d, parts))
        case "mul" | "matmul", parts:
            return sum_of(apply(f.op, *parts[:i], d(p), *parts[i + 1 :]) for i, p in enumerate(parts) if x in p.free)
        case "div", (a, b):
            return d(a) / b - d(b) / b**2 * a if x in b.free else d(a) / b
        case "inverse", (a,):
            return -apply("matmul", f, d(a), f)
        case "det", (a,):
            return f * trace(inverse(a) @ d(a))
        case "pow", (base, exponent):
            return _power_differential(base, exponent, x, h)
        case "derivative", (t, body, point):
            return d(substitute(differential(body, t, ONE), {t: point}))
        case op, (u,) if op in _SLOPES:
            return _SLOPES[op](u) * d(u)
    if (unfolded := unfold(f)) is None:
        raise Rejected(f"there is no differential for {f.op}")
    return d(unfolded)


def _power_differential(base: Term, exponent: Term, x: Term, h: Term) -> Term:
    power = rational(exponent)
    if power is None:
        return base**exponent * differential(exponent * log(base), x, h)
    is_length = base.op == "frobenius_norm" or (base.op == "vector_norm" and rational(base.args[1]) == 2)
    if is_length and power % 2 == 0:
        return _power_differential(inner(base.args[0], base.args[0]), Number(power / 2), x, h)
    if power == 1:
        return differential(base, x, h)
    slope = base ** (power - 1) if power.denominator == 1 else base**power / base
    return exponent * slope * differential(base, x, h)


def directions(node: Term, *avoiding: Term) -> list[Symbol]:
    """A new direction for each time that a gradient or Hessian differentiates."""
    x = node.args[0]
    names = {"derivative": (), "gradient": ("h",), "hessian": ("h", "k")}[node.op]
    return [fresh(name, x.sort, x, node, *avoiding) for name in names]


def differentials(node: Term, along: Sequence[Term]) -> list[Term]:
    """The body and its successive differentials, at the point."""
    x, body, point = node.args
    steps = [body]
    for h in along or [ONE]:
        steps.append(differential(steps[-1], x, h))
    return [substitute(step, {x: point}) for step in steps]


def _smooth(term: Term) -> list[Term]:
    """What `conditions` leaves out: that logarithms under the rule 0 log 0 = 0 are defined, and inner derivatives."""
    if term.op in DERIVATIVES:
        require(term.op == "derivative", "a gradient is differentiated")
        return [part for step in differentials(term, []) for part in _smooth(step)]
    parts = term.args[:1] if term.op == "defined" else term.args
    return [*(inner for part in parts for inner in _smooth(part)), *conditions(term)]


@old_rule(Claim, DIFFERENTIALS)
def by_differential(goal: Claim) -> Reduction:
    node, result = sole_relation(goal, "eq").args
    require(node.op in DERIVATIVES and isinstance(node.args[0], Symbol), "the left side is not a derivative")
    require(isinstance(node.args[0].sort, Matrix) == (node.op != "derivative"), "the variable is of the wrong sort")
    along = directions(node, *goal.symbols)
    steps = differentials(node, along)
    paired = result if not along else inner(along[0], result if len(along) == 1 else result @ along[1])
    needs = showing(goal, *(part for step in steps for part in _smooth(step)))
    text = Prose("We differentiate, and compare the result with {0}.", result)
    if along:
        text = Prose(
            "We differentiate along an arbitrary {0}, and compare the result with {1}.",
            tuple_(*along) if along[1:] else along[0],
            paired,
        )
    return Reduction((*needs, granted(goal).showing(eq(steps[-1], paired))), lambda: text)


@old_rule(Claim, GAUSSIAN)
def by_gaussian_moments(goal: Claim, h: Symbol, centre: Term, slope: Term, curvature: Term) -> Reduction:
    """The body, or its logarithm, is a polynomial around the mean. A matrix is first paired with an arbitrary h."""
    node, result = sole_relation(goal, "eq").args
    require(node.op == "average" and node.args[1].op == "vector_normal", "the left side is not a Gaussian mean")
    require(all(h.name != repr(other) for other in (*goal.symbols, node.args[0])), "the direction is not new")
    require_plain(centre, slope, curvature)
    x, law, body = node.args
    mean, covariance = law.args
    if isinstance(body.sort, Matrix):
        require(h.sort == body.sort, "the direction has the wrong shape")
        body, result = inner(h, body), inner(h, result)
    z = fresh("z", x.sort, h, centre, slope, curvature, *goal.symbols)
    around = substitute(body.args[0] if body.op == "exp" else body, {x: mean + z})
    if body.op == "exp":
        expansion, value = centre + inner(slope, z), exp(centre + inner(slope, covariance @ slope) / 2)
    else:
        expansion, value = centre + inner(slope, z) + inner(z, curvature @ z), centre + trace(curvature @ covariance)
    text = Prose("Expanding around the mean, {0}.", goal.statement)
    return Reduction(showing(goal, eq(around, expansion), eq(value, result)), lambda: text)


@old_rule(Claim)
def attained(goal: Claim, point: Term) -> Reduction:
    """A bound that is attained is the supremum or infimum."""
    node, value = sole_relation(goal, "eq").args
    require(node.op in ("sup", "inf") and point.sort == node.args[0].sort, "the left side is not an extremum")
    x, within, body = node.args
    require_plain(point, value, within, body)
    allowed, reached = (substitute(part, {x: point}) for part in (within, body))
    inside = [need for part in (within, body) for need in instance_conditions(part, {x: point})]
    bound = _bounded(goal, node, value)
    text = Prose("The value {0} is reached at {1}, and no point does better.", value, eq(x, point))
    return Reduction((*showing(goal, *inside, allowed, eq(reached, value), defining=[point]), bound), lambda: text)


@old_rule(Claim)
def bounded_everywhere(goal: Claim) -> Reduction:
    low, high = sole_relation(goal, "le").args
    require(low.op == "sup" or high.op == "inf", "this does not bound an extremum")
    return Reduction((_bounded(goal, *((low, high) if low.op == "sup" else (high, low))),))


def _bounded(goal: Claim, node: Term, bound: Term) -> Claim:
    x, within, body = node.args
    require(isinstance(x, Symbol), "there are several variables")
    arbitrary = {x: fresh(repr(x), x.sort, *goal.symbols)}
    statement = (le if node.op == "sup" else ge)(substitute(body, arbitrary), bound)
    return granted(goal).showing(statement).assuming(*[substitute(within, arbitrary)] if within != TRUE else [])
