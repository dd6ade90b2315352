"""Identities, inequalities, gradients and Hessians of vectors and matrices, in any dimension."""

from verify.language.claims import Claim
from verify.language.sorts import Matrix, Table
from verify.language.terms import Term, walk
from verify.operators.logic import RELATIONS
from verify.provers.sketches import Sketch, found_for
from verify.provers.tactics import with_sizes
from verify.runtime.budget import Budget


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if claim.statement.op not in RELATIONS or not in_field(claim):
        return None
    from verify.provers.matrices.search import Search, quietened

    # A side condition may have no matrix in it to tell that a size is positive.
    sized = with_sizes(claim)
    found = Search(budget).prove(sized)
    return found and found_for(sized, quietened(found))


def has_matrices(term: Term) -> bool:
    return any(isinstance(part.sort, Matrix) for part in walk(term))


def in_field(claim: Claim) -> bool:
    """The statement has a matrix symbol, or a number that the hypotheses tie to one; and no tables or literals."""
    parts = list(walk(claim.statement))
    if any(part.op == "matrix" or isinstance(part.sort, Table) for part in parts):
        return False
    tied = (symbol for hypothesis in claim.hypotheses if has_matrices(hypothesis) for symbol in hypothesis.free)
    is_sized = any(isinstance(part.sort, Matrix) and part.op in ("symbol", "identity", "ones") for part in parts)
    return is_sized or not (claim.statement.free - claim.dimensions).isdisjoint(tied)
