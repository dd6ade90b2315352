"""Means of random vectors and matrices, and of numbers that are made of them.

Constant factors are taken out, until only E Z and E Z Wᵀ are left. A matrix is told by its inner products with all
others, so each equation between matrices comes down to the linearity of the means of numbers.
"""

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.domains import meaning
from verify.kernel.matrices.analysis import mean_of_matrix
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.sorts import INTEGER, Matrix, is_scalar
from verify.language.terms import Term, fresh, walk
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY, ONE, abs_, is_finite, product_of, rational, sqrt, sum_of
from verify.operators.calculus import sum_
from verify.operators.functions import function_of
from verify.operators.logic import eq, le
from verify.operators.matrices import (
    entry,
    inner,
    is_length,
    is_vector,
    matrix_product,
    shape,
    size_term,
    trace,
    transpose,
    vector_norm,
)
from verify.provers.general.arguments import Argument
from verify.provers.general.means.bounds import dominating, span_of
from verify.provers.general.means.forms import Form, form_of, scaled
from verify.provers.general.means.integrability import CONSEQUENCES, WAYS, Integrability
from verify.provers.general.means.known import Known
from verify.provers.general.means.linearity import STEPS, Normalised
from verify.provers.general.means.pointwise import body_at, new_outcome
from verify.provers.general.means.reasons import (
    BY_FORM,
    Reason,
    because,
    by_entry,
    by_identity,
    by_linearity,
    finite_as,
    instance_of,
    means_in,
)
from verify.provers.general.means.sight import Sight, inequalities
from verify.provers.general.methods import method
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.entries import take_into_sums
from verify.provers.general.vectors.words import frames_of, is_outer, length, pairing_of
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _as_pairing(body: Term, plan: Integrability) -> tuple[Term, Term] | None:
    """A constant H and a random M with body = ⟨H, M⟩; H is 1 for the identity.

    The mean of ⟨X, Y⟩ or of Y ⟨h, X⟩ is left as it is, unless that of such a matrix is spoken of.
    """
    form = form_of(body, plan.place.outcome)
    if (pairing := pairing_of(form.parts[0][1] if form.is_just(body) else body, plan.place.outcome)) is None:
        return None
    h, m = pairing.h, scaled(pairing.weight, pairing.matrix)
    if pairing.weight != ONE:
        return (h, m) if any(meaning(known.body) == meaning(m) for known in plan.known) else None
    is_wanted = h != ONE or body.op == "trace" or any(is_outer(known.body) for known in plan.known)
    return (h, m) if is_wanted else None


def _by_entries(term: Term, plan: Integrability) -> Reason | None:
    """A squared length, where it is the entries that are known."""
    body = term.args[2]
    if body.op != "pow" or not is_length(body.args[0]) or rational(body.args[1]) != 2:
        return None
    m, general = body.args[0].args[0], [fact for fact in plan.place.goal.hypotheses if fact.op == "forall"]
    entries = (part for fact in general for part in walk(fact) if part.op == "entry")
    if m.op != "call" or not any(part.args[0].args[:1] == m.args[:1] for part in entries):
        return None
    sizes = [size_term(size) for size in (shape(m).rows, shape(m).columns)[: 1 if is_vector(m) else 2]]
    indices = [fresh(name, INTEGER, term, *plan.place.goal.parts) for name in "ij"[: len(sizes)]]
    squares = entry(m, *indices) ** 2
    for index, size in reversed(list(zip(indices, sizes, strict=True))):
        squares = sum_(index, 1, size, squares)
    return by_linearity(term, Form(((ONE, squares),)))


def _constants_out(term: Term, plan: Integrability) -> Reason | None:
    body = term.args[2]
    if not is_scalar(body.sort):
        return _of_a_matrix(term, plan)
    if body.op == "entry" and is_vector(z := body.args[0]) and not plan.place.is_random(body.args[1]):
        need, fact = plan.integrable(z), eq(term, entry(plan.place.mean(z), body.args[1]))
        return need and by_entry(fact, "mean_entry", need, X=plan.function(z), j=body.args[1])
    if found := _by_entries(term, plan):
        return found
    if (pairing := _as_pairing(body, plan)) is None or (constants := plan.constants(body)) is None:
        return None
    h, m = pairing
    if (need := plan.integrable(m)) is None:
        return None
    paired, value = (trace(x) if h == ONE else inner(h, x) for x in (m, plan.place.mean(m)))
    name, values = ("mean_trace", {}) if h == ONE else ("mean_inner", {"H": h})
    moved = by_entry(eq(plan.place.mean(paired), value), name, *constants, need, M=plan.function(m), **values)
    if meaning(paired) == meaning(body):
        return moved
    return because(eq(term, value), moved, by_linearity(term, Form(((ONE, paired),))))


def _of_a_matrix(term: Term, plan: Integrability) -> Reason | None:
    """E Σ c L M R = Σ c L E[M] R."""
    w, _, body = term.args
    if (needs := plan.constants(body)) is None:
        return None
    frames, values = frames_of(opened(body), w), []
    if body.op != "transpose" and frames == [(ONE, (), body, ())]:
        span = span_of(body) if body.op == "sum" else None
        if span is None or (each := plan.within(body, Integrability.integrable)) is None:
            return None
        return because(eq(term, sum_(*span[:3], plan.place.mean(span[3]))), *needs, each, by=_term_by_term)
    for scale, left, core, right in frames:
        if core is not None:
            upright = core.args[0] if core.op == "transpose" else core
            if (need := plan.integrable(upright)) is None:
                return None
            needs.append(need)
        if core is not None and is_scalar(core.sort):
            scale = scaled(scale, plan.place.mean(core))
        elif core is not None:
            left = *left, (plan.place.mean(core) if upright == core else transpose(plan.place.mean(upright)))
        values.append(scaled(scale, matrix_product((*left, *right))))
    return because(eq(term, sum_of(values)), *needs, by=by_inner_products)


def _term_by_term(goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.step(mean_of_matrix)
    take_into_sums(argument)
    return argument.finish()


def by_inner_products(goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.step(mean_of_matrix)
    normal = Normalised(argument.goal, [argument.goal.statement])
    for need in normal.finite:
        need.show(argument)
    normal.show(argument)
    normal.rewrite(argument)
    return argument.finish(by_identity)


def _by_length(plan: Integrability, body: Term) -> Reason | None:
    """A matrix has a mean just when its length has."""
    fact = is_finite(plan.place.mean(body))
    if is_scalar(body.sort):
        is_paired = (pairing := _as_pairing(body, plan)) is not None and (pairing[0] != ONE or body.op == "trace")
        equation = (_constants_out if is_paired else _by_entries)(plan.place.mean(body), plan)
        if equation and not is_paired:
            need = plan.integrable(equation.fact.args[1].args[2])
            return need and because(fact, need, equation, by=BY_FORM)
        return equation and finite_as(equation)
    if (constants := plan.constants(body)) is None:
        return None
    with suppress(Rejected):
        if equation := _of_a_matrix(plan.place.mean(body), plan):
            return finite_as(equation)
    if is_outer(body) and body.args[1].op == "transpose":
        u, v = body.args[0], body.args[1].args[0]
        need = plan.integrable(length(u) ** 2 if u == v else length(u) * length(v))
        return need and by_entry(fact, "integrable_outer", *constants, need, X=plan.function(u), Y=plan.function(v))
    need = plan.integrable(length(body))
    return need and by_entry(fact, _for("integrable_of_length", body), *constants, need, M=plan.function(body))


def _for(name: str, term: Term) -> str:
    return name if is_vector(term) else f"{name}_of_matrix"


def _lengths(known: Known, plan: Integrability) -> Iterator[Known]:
    body = known.body
    if isinstance(body.sort, Matrix) and (constants := plan.constants(body)) is not None:
        is_square = is_outer(body) and body.args[1] == transpose(body.args[0])
        m, name = (body.args[0], "integrable_square_length") if is_square else (body, _for("integrable_length", body))
        size = length(m) ** 2 if is_square else length(m)
        fact = is_finite(plan.place.mean(size))
        yield Known(size, by_entry(fact, name, *constants, known.reason, M=plan.function(m)))


@dominating
def _by_norms(term: Term, goal: Claim) -> Iterator[Term | Reason]:
    match term.op, term.args:
        case "inner", (u, v) if isinstance(u.sort, Matrix):
            yield by_entry(le(abs_(term), length(u) * length(v)), _for("abs_inner_le", u), A=u, B=v)
        case "entry", (u, j) if is_vector(u):
            yield by_entry(le(abs_(term), length(u)), "abs_entry_le_length", x=u, i=j)
            yield from (vector_norm(u, p) for p in (INFINITY, ONE) if _is_spoken_of(p, goal))
        case "entry" | "operator_norm", (u, *_):
            yield length(u)
        case "vector_norm" | "frobenius_norm", (u, *_) if is_length(term):
            yield from _lengths_of_parts(u, goal)
        case "vector_norm", (u, p) if p in (ONE, INFINITY):
            name, size = ("l1_le_sqrt_l2", sqrt(size_term(shape(u).rows))) if p == ONE else ("max_le_l2", ONE)
            sign = by_entry(le(0, term), "l1_nonneg" if p == ONE else "max_nonneg", x=u)
            yield by_entry(le(abs_(term), scaled(size, length(u))), name, sign, x=u)


def _is_spoken_of(order: Term, goal: Claim) -> bool:
    return any(part.op == "vector_norm" and part.args[1] == order for fact in goal.hypotheses for part in walk(fact))


def _lengths_of_parts(u: Term, goal: Claim) -> Iterator[Term | Reason]:
    match u.op, u.args:
        case "add", (x, y) if is_vector(u):
            yield by_entry(le(abs_(length(u)), length(x) + length(y)), "l2_add_le", x=x, y=y)
        case "add" | "neg" | "transpose", parts:
            yield sum_of(map(length, parts))
        case "mul", parts:
            yield product_of(abs_(part) if is_scalar(part.sort) else length(part) for part in parts)
        case "matmul", (a, *others):
            b = matrix_product(tuple(others))
            if isinstance(b.sort, Matrix) and not is_vector(a):
                fact = le(abs_(length(u)), length(a) * length(b))
                yield by_entry(fact, _for("length_of_product_le", u), A=a, B=b)
        case "div", (v, c):
            yield length(v) / abs_(c)
        case "sum", (i, low, high, body):
            yield sum_(i, low, high, length(body))
        case "defined", (v, *_):
            yield length(v)
        case "call", _:  # what is known may be of the vector less a constant
            sums = (part for fact in goal.hypotheses for part in walk(opened(fact)) if part.op == "add")
            for own, shift in dict.fromkeys(part.args for part in sums if part.sort == u.sort and len(part.args) == 2):
                if own.args[:-1] == u.args[:-1] and own.args[-1] not in shift.free:
                    yield length(u + shift) + length(shift)


STEPS.append(_constants_out)
WAYS.append(_by_length)
CONSEQUENCES.append(_lengths)


@inequalities(rank=2)
def of_lengths(sight: Sight) -> Iterator[Reason]:
    for body in sight.values:
        size = body.args[0] if body.op == "pow" else body
        if is_length(size) and is_vector(u := size.args[0]) and sight.plan.integrable(u):
            yield instance_of("jensen_length", **sight.functions(M=u))
            yield instance_of("square_of_mean_le", **sight.functions(X=size))
        elif size.op == "operator_norm" and sight.plan.integrable(size.args[0]):
            yield instance_of("jensen_operator_norm", **sight.functions(M=size.args[0]))


@method(rank=16)
def semidefinite_mean(goal: Claim, budget: Budget) -> Sketch | None:
    """A covariance matrix is semidefinite, and means keep the order of matrices."""
    if goal.statement.op not in ("preceq", "succeq") or not means_in(goal.statement):
        return None
    low, high = map(opened, goal.statement.args[:: 1 if goal.statement.op == "preceq" else -1])
    w = new_outcome(goal)
    below, above = (body_at(side, w) if is_mean(side) else side for side in (low, high))
    gap = above if below.op == "zeros" else above - below
    vectors = (body_at(leaf, w) - leaf for leaf in means_in(goal.statement) if is_vector(leaf))
    for matrix in ([gap] if is_mean(low) or is_mean(high) else []) + [u @ transpose(u) for u in vectors]:
        argument = Argument(goal, budget)
        with suppress(Rejected):
            argument.use("mean_semidefinite", M=function_of(w, matrix))
            return argument.finish()
    return None
