"""Vectors and matrices as functions on an alphabet of indices, and derivatives in their entries."""

from contextlib import suppress
from functools import partial

from verify.explain.sums import sentence
from verify.kernel.domains import DERIVATIVES
from verify.kernel.rejection import Rejected
from verify.kernel.sums.coordinates import in_coordinates
from verify.kernel.sums.lowering import is_comparison, quantified, rewritten
from verify.language.claims import Claim, Prose
from verify.language.terms import Term, has, rebuild
from verify.operators.collections import series
from verify.operators.logic import (
    all_of,
    conjuncts,
)
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.derived.building import (
    finished,
    proved,
)
from verify.provers.alphabets.derived.inequalities import obligations
from verify.provers.sketches import Plan, Sketch, tactic
from verify.runtime.budget import Budget


@tactic
def entrywise(goal: Claim) -> Plan:
    """Write vectors and matrices in coordinates, and work out derivatives."""
    *smooth, reduced = in_coordinates(goal).goals
    goals = (*obligations(reduced, (need.statement for need in smooth)), reduced)

    def build(_: Budget, *premises: Sketch) -> Sketch:
        return finished(in_coordinates, using=proved(goals, premises))

    return Plan(goals, build, partial(_in_coordinates, reduced, has(goal.statement, *DERIVATIVES)))


def _in_coordinates(goal: Claim, differentiated: bool) -> Prose:
    def simplified(part: Term) -> Term:
        forms = forms_of(goal)
        with suppress(Rejected):
            return rebuild(part, (forms.shown(forms.of(side)) for side in part.args)) if is_comparison(part) else part
        return part

    opening = "Differentiating term by term" if differentiated else "In coordinates"
    parts = [quantified(rewritten(part, simplified))[1] for part in conjuncts(goal.statement)]
    parts = [rewritten(part.args[1], simplified) if part.op == "forall" else part for part in parts]
    if left := [part for part in parts if part.op != "eq" or part.args[0] != part.args[1]]:
        return sentence(opening + ", we must show that {0}.", all_of(*left))
    return sentence(opening + ", both sides come to {0}.", series(*(part.args[0] for part in parts)))
