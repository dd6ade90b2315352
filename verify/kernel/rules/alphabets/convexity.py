"""Jensen's inequality."""

from collections.abc import Sequence

from verify.kernel.rejection import require
from verify.kernel.rules.alphabets.forms import forms_of, is_comparison, slack
from verify.kernel.rules.alphabets.inequalities import LINEARITY, obligations, require_arbitrary
from verify.kernel.rules.alphabets.lowering import about_integrals, lowered
from verify.kernel.rules.alphabets.signs import NONNEGATIVE
from verify.kernel.rules.alphabets.variations import smoothness, variation
from verify.kernel.rules.alphabets.wording import sentence
from verify.kernel.theorem import Axiom, Reduction, old_rule
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, substitute
from verify.operators import conditions
from verify.operators.arithmetic import ONE, ZERO, sum_of
from verify.operators.logic import ge, gt
from verify.operators.tables import total

JENSEN = Axiom(
    "Jensen's inequality",
    "If f″ ≥ 0 on an interval, then f at a weighted mean of its points is at most the weighted mean of f at them.",
)
Weighted = tuple[Term, Term]  # a weight, and the point that carries it


def curvature(f: Term, u: Symbol) -> Term:
    def given(part: Term) -> Term | None:
        return ONE if part == u else None if u in part.free else ZERO

    return variation(variation(lowered(f), given), given)


def jensen_gap(letters: Sequence[Symbol], points: Sequence[Weighted], u: Symbol, f: Term) -> Term:
    """Σ w f(v) − W f(Σ w v / W), where W = Σ w, and each sum runs over the letters and the points."""
    mass = total(letters, sum_of(w for w, _ in points))
    mean = total(letters, sum_of(w * v for w, v in points)) / mass
    return total(letters, sum_of(w * substitute(f, {u: v}) for w, v in points)) - mass * substitute(f, {u: mean})


@old_rule(Claim, JENSEN, LINEARITY)
def by_jensen(
    goal: Claim, letters: tuple[Symbol, ...], points: tuple[Weighted, ...], u: Symbol, f: Term, positive: bool
) -> Reduction:
    """The slack is at least Jensen's gap for f, which is convex on the line, or for u > 0 if `positive`."""
    require_arbitrary(goal, letters)
    parts = [part for point in points for part in point]
    require(isinstance(u, Symbol) and u.sort == REAL, "the variable is not a real symbol")
    require(all(u not in part.free for part in (*goal.parts, *parts)), "the variable is not new")
    require(f.free.isdisjoint(letters), "the function changes from letter to letter")
    require(is_comparison(goal.statement) and goal.statement.op in ("le", "ge"), "the statement is no weak inequality")
    forms, f = forms_of(goal), lowered(f)
    gap = jensen_gap(letters, points, u, f)
    rest = forms.cleared(forms.of(slack(goal.statement)) - forms.of(gap))
    require(forms.sign(rest) <= NONNEGATIVE, "the statement does not follow")
    needs = [
        *(condition for part in parts for condition in conditions(part)),
        *(ge(w, 0) for w, _ in points),
        *(gt(v, 0) for _, v in points if positive),
        gt(total(letters, sum_of(w for w, _ in points)), 0),
    ]
    convex = [*smoothness(f, u), ge(curvature(f, u), 0)]
    goals = (*obligations(goal, needs), *obligations(goal.assuming(*[gt(u, 0)] * positive), convex))
    template = "As {0} is convex in {1}, Jensen's inequality gives {2}."
    return Reduction(goals, lambda: sentence(template, f, u, goal.statement), about_integrals(goal, gap))
