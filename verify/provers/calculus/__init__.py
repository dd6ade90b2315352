"""Calculus in real variables, named laws and explicit matrices.

Each derivative, integral, sum, limit, extremum or mean is given a closed form if one is found, and a bound if not.
What is left is a statement about real numbers.
"""

from typing import TYPE_CHECKING

from verify import provers
from verify.kernel import logic
from verify.language.claims import Claim
from verify.language.sorts import Law, Matrix, is_scalar
from verify.language.terms import Symbol, Term, has, walk
from verify.operators import expand
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

if TYPE_CHECKING:
    from verify.kernel.calculus.closing import Closing

_BINDERS = ("derivative", "integral", "sum", "product", "limit", "sup", "inf", "average")
_DIVERGENCES = ("kl", "tv", "hellinger2", "chi2")


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if has(claim.statement, "vector_normal") and not has(
        written := expand(claim.statement), "vector_normal", *_BINDERS
    ):
        return provers.by(logic.by_definition, claim, written, then=lambda goal: provers.prove_stated(goal, budget))
    if _compares_named_laws(claim.statement):
        from verify.provers.general.divergences.named_laws import as_probability_measures
        from verify.provers.general.methods import attempted

        if found := attempted(as_probability_measures, claim, budget, 0.4):
            return found
    if not _in_field(claim):
        return None
    from verify.provers.calculus import claims

    return claims.prove(claim, budget)


def _compares_named_laws(statement: Term) -> bool:
    """True for an inequality that is likelier to hold of any two laws than to follow from closed forms."""
    divergences = [part for part in walk(statement) if part.op in _DIVERGENCES and isinstance(part.args[0].sort, Law)]
    kinds = {part.op for part in divergences}
    has_means = has(statement, "average", "expectation", "probability")
    return statement.op in ("le", "ge") and ("tv" in kinds or len(kinds) + has_means > 1)


def close(claim: Claim, budget: Budget) -> "Closing | None":
    """The closed forms that can be found in a claim, for `verify.kernel.calculus.closing.check_closing`."""
    if not _in_field(claim):
        return None
    from verify.provers.calculus import claims

    return claims.closing(claim, budget) or None


def _in_field(claim: Claim) -> bool:
    return any(_is_ours(term) for part in claim.parts for term in walk(expand(part)))


def _is_ours(term: Term) -> bool:
    if term.op == "matrix":
        return True
    if term.op not in _BINDERS or not all(is_scalar(x.sort) for x in term.args[0].free):
        return False
    # The bound symbol must not reach into a matrix of unknown entries, or a sum over an alphabet.
    moving = (part for part in walk(term) if part.free & term.args[0].free)
    return not any(part.op == "sum_over" or any(map(_is_unknown_matrix, part.args)) for part in moving)


def _is_unknown_matrix(term: Term) -> bool:
    return isinstance(term.sort, Matrix) and any(
        isinstance(part, Symbol) and isinstance(part.sort, Matrix) for part in walk(term)
    )
