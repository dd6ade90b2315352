"""The search for counterexamples. Nothing here is trusted: the kernel checks whatever it finds."""

from typing import TYPE_CHECKING

from verify.language.claims import Claim
from verify.operators.functions import is_general
from verify.operators.logic import TRUE
from verify.operators.matrices import is_about_all_vectors
from verify.runtime.budget import Budget
from verify.search.findings import Depth, Findings

if TYPE_CHECKING:
    from verify.search.general.confirming import Helper

__all__ = ["Depth", "Findings", "satisfiable", "search"]


def search(
    claim: Claim, budget: Budget, seed: int = 0, depth: Depth = Depth.COVER, helper: "Helper | None" = None
) -> Findings:
    """Look for a counterexample. If the budget runs out, report what was covered until then.

    The helper proves facts about a candidate that no evaluation decides, such as that its function is convex.
    """
    from verify.search import hunt  # the generic points, in this package too, need none of what it imports

    is_plain = not any(map(is_general, claim.parts))
    # A given about all vectors makes one optimal, or bounds a matrix. The general search meets it by construction.
    if is_plain and not any(map(is_about_all_vectors, claim.hypotheses)):
        return hunt.search(claim, budget, seed, depth, helper)
    from verify.search.general import hunt as general

    findings = general.search(claim, budget.share(0.6) if is_plain else budget, seed, depth, helper)
    is_enough = findings.coverage.points and (depth is Depth.GLANCE or not (findings.reason or findings.suspicion))
    return hunt.search(claim, budget, seed, depth) if is_plain and not is_enough else findings


def satisfiable(claim: Claim, budget: Budget) -> bool:
    """Whether a point was found that meets the hypotheses. False does not show that there is none."""
    depths = (Depth.GLANCE, Depth.COVER)
    return any(search(claim.showing(TRUE), budget, depth=depth).coverage.points for depth in depths)
