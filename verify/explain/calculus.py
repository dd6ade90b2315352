"""What the rules of calculus say. Most are used inside a tactic, which has a sentence of its own."""

from verify.explain.proofs import wording
from verify.kernel.calculus.integrals import by_quadrature
from verify.language.claims import Claim, Prose


@wording(by_quadrature)
def _(goal: Claim, _goals: tuple[Claim, ...]) -> Prose:
    return Prose("Rigorous enclosures of the two sides show that {0}.", goal.statement)
