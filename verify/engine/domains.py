"""The points over which two terms are compared."""

from verify.language.claims import Claim
from verify.language.terms import Symbol, Term, fresh, substitute
from verify.operators import conditions
from verify.operators.meaning import plainly


def where_defined(frame: Claim, *terms: Term) -> Claim:
    return frame.assuming(*(plainly(need) for term in terms for need in conditions(term)))


def with_second_point(frame: Claim, variables: list[Symbol], *terms: Term) -> tuple[Claim, dict[Symbol, Term]]:
    """A primed copy of each variable, which none of the terms uses, and the frame with its givens about them too."""
    primed: dict[Symbol, Term] = {}
    for x in variables:
        primed[x] = fresh(x.name, x.sort, *terms, *frame.parts, *primed.values())
    return frame.assuming(*(substitute(hypothesis, primed) for hypothesis in frame.hypotheses)), primed
