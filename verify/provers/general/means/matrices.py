"""Means of a random number times a vector, and the order among means of semidefinite matrices."""

from collections.abc import Iterator

from verify.kernel.domains import meaning
from verify.language.claims import Claim
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term
from verify.operators.any_law import is_mean, mean
from verify.operators.arithmetic import ONE
from verify.operators.functions import function_of
from verify.operators.logic import all_of, eq, succ, succeq
from verify.operators.matrices import inner, inverse, is_vector, zeros_like
from verify.provers.general.algebra import facts_about
from verify.provers.general.means.forms import Form
from verify.provers.general.means.integrability import WAYS, Integrability
from verify.provers.general.means.linearity import STEPS
from verify.provers.general.means.pointwise import body_at, new_outcome
from verify.provers.general.means.reasons import Reason, because, by_entry, by_linearity, finite_as
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.words import is_gram, pairing_of


def _of_a_weighted_form(term: Term, plan: Integrability) -> Reason | None:
    """E[Y ⟨h, X⟩] = ⟨h, E[Y X]⟩, where the latter mean is spoken of."""
    w, _, body = term.args
    pairing = pairing_of(body, w) if is_scalar(body.sort) else None
    if pairing is None or ONE in (pairing.h, pairing.weight) or (constants := plan.constants(body)) is None:
        return None
    h, m = pairing.h, pairing.weight * pairing.matrix
    if all(meaning(known.body) != meaning(m) for known in plan.known) or (need := plan.integrable(m)) is None:
        return None
    value = inner(h, plan.place.mean(m))
    moved = by_entry(eq(plan.place.mean(inner(h, m)), value), "mean_inner", *constants, need, M=plan.function(m), H=h)
    return because(eq(term, value), moved, by_linearity(term, Form(((ONE, inner(h, m)),))))


def _finite_as_a_form(plan: Integrability, body: Term) -> Reason | None:
    equation = _of_a_weighted_form(plan.place.mean(body), plan)
    return equation and finite_as(equation)


STEPS.append(_of_a_weighted_form)
WAYS.insert(0, _finite_as_a_form)


@facts_about
def about_a_mean_of_matrices(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """E X Xᵀ is semidefinite, and E M⁻¹ ⪰ (E M)⁻¹ for a definite M."""
    if not is_mean(leaf) or not isinstance(leaf.sort, Matrix) or is_vector(leaf):
        return
    w = new_outcome(goal.showing(eq(leaf, leaf)))
    body = opened(body_at(leaf, w))
    if is_gram(body):
        reason = by_entry(succeq(leaf, zeros_like(leaf)), "mean_semidefinite", M=function_of(w, body))
        yield Fact(reason.fact, reason.__call__)
    elif body.op == "inverse":
        (m,), centre = body.args, mean(body.args[0], w)
        fact = all_of(succ(centre, zeros_like(m)), succeq(leaf, inverse(centre)))
        reason = by_entry(fact, "jensen_inverse", M=function_of(w, m))
        yield Fact(reason.fact, reason.__call__)
