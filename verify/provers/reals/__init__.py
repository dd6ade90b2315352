"""Identities and inequalities between real numbers.

`search` tries the moves of `hypotheses` (logic and cases), `transforms` (algebra) and `slopes` (derivatives).
Each move is a rule of the kernel, or one of `tactics` and `boxes`.
"""

from flint import ctx

from verify.kernel.reals import by_ranges
from verify.kernel.signs import region_of
from verify.language.claims import Claim
from verify.operators import expand
from verify.provers.reals.moves import Move
from verify.provers.reals.samples import BITS
from verify.provers.reals.search import Search
from verify.provers.reals.tactics import is_real, within_domain
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def prove(claim: Claim, budget: Budget) -> Sketch | None:
    if not is_real(expand(claim.statement)):
        return None
    if region_of(claim.hypotheses).evidently(claim.statement):
        return Sketch(by_ranges)
    with ctx.workprec(BITS):
        return Search().make(Move(within_domain, final=True), claim, budget, aloud=True)
