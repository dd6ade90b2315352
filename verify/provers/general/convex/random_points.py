"""A function at a random point, as after a step of stochastic gradient descent: the bounds of its class, averaged."""

from functools import partial

from verify.language.claims import Claim
from verify.language.sorts import is_scalar
from verify.language.terms import Term, walk
from verify.operators.logic import le
from verify.provers.general.algebra import elementary
from verify.provers.general.arguments import Argument
from verify.provers.general.convex import classes
from verify.provers.general.convex.equations import minimisers
from verify.provers.general.convex.functions import Unknown, calls_in, slope_of, unknowns_of
from verify.provers.general.convex.gram import Bound
from verify.provers.general.convex.inequalities import sides
from verify.provers.general.means.forms import shallow_form_of
from verify.provers.general.means.linearity import in_normal_form
from verify.provers.general.means.pointwise import Comparison, body_at, new_outcome, show_in_the_mean, where_finite
from verify.provers.general.means.reasons import means_in
from verify.provers.general.methods import method
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_POINTS = 3


def _at_each_outcome(bound: Bound, goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.introduce()
    bound.show(argument)
    return argument.finish()


def _with_bounds(unknown: Unknown, slope: Unknown, goal: Claim, budget: Budget) -> Sketch | None:
    w = new_outcome(goal)
    wholes = [part for part in goal.parts if part.op != "forall"]
    calls = [
        call for term in (*wholes, *(body_at(leaf, w) for leaf in means_in(goal.statement))) for call in calls_in(term)
    ]
    found = (point for call in calls for each in (unknown, slope) if (point := each.point_of(call)) is not None)
    points = list(dict.fromkeys([*found, *minimisers(unknown, goal)]))[:_MOST_POINTS]
    argument = Argument(goal, budget)
    for bound in classes.between_pairs(unknown, points, goal):
        fact: Term = le(bound.low, bound.high)
        slopes = (part for part in walk(fact) if slope.point_of(part) is not None)
        if any(w in part.free and part not in calls for part in slopes):
            continue
        if w not in fact.free:
            argument.can(bound.show, argument)
        else:
            comparison = Comparison("le", shallow_form_of(bound.low, w), shallow_form_of(bound.high, w), w)
            argument.can(show_in_the_mean, argument, comparison, partial(_at_each_outcome, bound))
    if argument.goal == goal:
        return None
    return argument.finish(partial(in_normal_form, elementary, even_if_so=True))


@method(rank=36, share=0.6)
def at_random_points(goal: Claim, budget: Budget) -> Sketch | None:
    if not sides(goal.statement) or not any(is_scalar(leaf.sort) for leaf in means_in(goal.statement)):
        return None
    near = goal.statement.free.union(*(fact.free for fact in goal.hypotheses if means_in(fact)))
    for unknown in unknowns_of(goal).values():
        slope = slope_of(unknown, goal)
        if slope and unknown.is_everywhere and {unknown.head, slope.head} & near:
            return where_finite(partial(_with_bounds, unknown, slope), goal, budget)
    return None
