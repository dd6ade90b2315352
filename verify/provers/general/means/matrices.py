"""The order among means of semidefinite matrices."""

from collections.abc import Iterator

from verify.language.claims import Claim
from verify.language.sorts import Matrix
from verify.language.terms import Term
from verify.operators.any_law import is_mean, mean
from verify.operators.functions import function_of
from verify.operators.logic import all_of, eq, succ, succeq
from verify.operators.matrices import inverse, is_vector, zeros_like
from verify.provers.general.algebra import facts_about
from verify.provers.general.means.pointwise import body_at, new_outcome
from verify.provers.general.means.reasons import by_entry
from verify.provers.general.universals import Fact
from verify.provers.general.unknowns import leaves, opened
from verify.provers.general.vectors.words import is_gram


@facts_about
def about_a_mean_of_matrices(leaf: Term, goal: Claim) -> Iterator[Fact]:
    """E X Xᵀ is semidefinite, and E M⁻¹ ⪰ (E M)⁻¹ for a definite M."""
    if not is_mean(leaf) or not isinstance(leaf.sort, Matrix) or is_vector(leaf):
        return
    if leaf not in leaves(goal.statement) or any(fact.op == "eq" and leaf in leaves(fact) for fact in goal.hypotheses):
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
