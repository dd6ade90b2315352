"""Divergences, entropies, expectations and norms on alphabets of any size."""

from verify.language.claims import Claim
from verify.language.sorts import Letter, RandomVariable, Table
from verify.language.terms import Number, Term, walk
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if claim.statement.op == "is_defined" or not any(map(_in_field, walk(claim.statement))):
        return None
    from verify.provers.alphabets.search import Search

    return Search(budget).solve(claim)


def _in_field(part: Term) -> bool:
    if part.op == "vector_norm":
        return part.args[1] != Number(2)
    return part.op in ("entry", "cardinality") or isinstance(part.sort, Table | Letter | RandomVariable)
