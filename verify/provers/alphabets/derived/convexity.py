"""Jensen's inequality."""

from verify.explain.sums import sentence
from verify.kernel.rejection import require
from verify.kernel.sums import rules
from verify.kernel.sums.lowering import is_comparison, lowered, slack
from verify.language.claims import Claim
from verify.language.terms import Symbol, Term
from verify.operators.arithmetic import ONE
from verify.operators.logic import ge
from verify.provers.alphabets.algebra.forms import forms_of
from verify.provers.alphabets.algebra.signs import NONNEGATIVE
from verify.provers.alphabets.derived.building import finished, having, later, proved
from verify.provers.alphabets.derived.inequalities import combined, obligations
from verify.provers.sketches import Plan, Sketch, tactic
from verify.runtime.budget import Budget


@tactic
def by_jensen(
    goal: Claim, letters: tuple[Symbol, ...], points: tuple[rules.Weighted, ...], u: Symbol, f: Term, positive: bool
) -> Plan:
    """The slack is at least Jensen's gap for f, which is convex on the line, or for u > 0 if `positive`."""
    require(is_comparison(goal.statement) and goal.statement.op in ("le", "ge"), "the statement is no weak inequality")
    forms, f = forms_of(goal), lowered(f)
    points = tuple((lowered(w), lowered(v)) for w, v in points)
    data = letters, points, u, f, positive
    gap = rules.jensen_gap(letters, points, u, f)
    left = rules.jensens_inequality(goal.showing(ge(gap, 0)), *data).goals
    rest = forms.of(slack(goal.statement)) - forms.of(gap)
    require(forms.sign(forms.cleared(rest)) <= NONNEGATIVE, "the statement does not follow")
    goals = tuple(need for part in dict.fromkeys(left) for need in obligations(part, [part.statement]))

    def build(_: Budget, *premises: Sketch) -> Sketch:
        proof = finished(rules.jensens_inequality, *data, using=proved(goals, premises))
        return having([(ge(gap, 0), proof)], later(lambda known: combined(known, ((ONE, ge(gap, 0)),), rest)))

    template = "As {0} is convex in {1}, Jensen's inequality gives {2}."
    return Plan(goals, build, lambda: sentence(template, f, u, goal.statement))
