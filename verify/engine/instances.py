"""The search, helped by the provers: they settle what balls cannot of a model, such as that its function is convex."""

from collections.abc import Iterator
from contextlib import suppress

from verify import search as searching
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Theorem
from verify.language.claims import Claim
from verify.language.terms import Term, has, walk
from verify.provers import attempt, theorem_of
from verify.runtime.budget import Budget
from verify.search import Depth, Findings


def search(claim: Claim, budget: Budget, seed: int = 0, depth: Depth = Depth.COVER) -> Findings:
    return searching.search(claim, budget, seed, depth, theorems_for)


def theorems_for(statement: Term, budget: Budget) -> Iterator[Theorem]:
    """For a statement with no free symbol: the closed forms of its means, limits and extrema, or else the statement."""
    claim, closed = Claim(statement), False
    if has(statement, "average", "integral", "limit", "sum", "product", "sup", "inf"):
        from verify.kernel.calculus.closing import check_closing
        from verify.provers.calculus import close

        with suppress(Rejected):
            closing = attempt(close, claim, budget, 0.5)
            for theorem in check_closing(claim, closing or ())[1]:
                if not theorem.claim.symbols and not theorem.claim.hypotheses:
                    closed |= theorem.claim.statement.args[0] in walk(statement)
                    yield theorem
    found = None if closed else attempt(theorem_of, claim, budget, 0.9)
    if found is not None and not any(axiom.source or axiom.assumed for axiom in found.axioms):
        yield found
