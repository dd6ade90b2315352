"""An extremum of means over a parameter: it bounds every value, and is often attained at a mean."""

from verify.kernel import order
from verify.kernel.domains import meaning
from verify.language.claims import Claim
from verify.language.terms import Number, Term, substitute, walk
from verify.operators.any_law import is_mean, mean
from verify.operators.functions import function_of
from verify.operators.logic import le
from verify.operators.matrices import is_numerical
from verify.provers import by
from verify.provers.general.arguments import Argument
from verify.provers.general.means.bounds import span_of
from verify.provers.general.means.integrability import as_moment
from verify.provers.general.means.pointwise import at_each_outcome_with_search, body_at, new_outcome, weak_relation
from verify.provers.general.means.reasons import apart_from_goal, means_in
from verify.provers.general.methods import attempted, method, prove
from verify.provers.general.unknowns import leaves
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_POINTS = 3


def _is_of_means(term: Term) -> bool:
    is_endless = term.op in ("sup", "inf") and is_numerical(term.args[0]) and span_of(term) is None
    return is_endless and any(term.args[0] in leaf.free for leaf in means_in(term.args[2]))


def _points(extremum: Term, goal: Claim) -> list[Term]:
    """The means of the variables in it, and then the letters of the claim."""
    x, _, body = apart_from_goal(extremum, goal).args
    w = new_outcome(goal)
    variables = (leaf for term in means_in(body) for leaf in leaves(body_at(term, w)) if w in leaf.free)
    letters = (part for whole in goal.parts for part in walk(whole) if part in goal.symbols)
    found = [*(mean(leaf, w) for leaf in variables if leaf.sort == x.sort and x not in leaf.free), *letters]
    return [point for point in dict.fromkeys(found) if point.sort == x.sort][:_MOST_POINTS]


@method(rank=42, share=0.7)
def over_a_parameter(goal: Claim, budget: Budget) -> Sketch | None:
    if (relation := weak_relation(goal.statement)) is None or not any(map(_is_of_means, relation[1:])):
        return None
    kind, low, high = relation
    if kind == "eq":
        return by(order.antisymmetry, goal, then=lambda half: prove(half, budget))
    if low.op == "sup" or high.op == "inf":
        return by(order.bound_on_all, goal, then=lambda each: prove(each, budget))
    extremum = low if low.op == "inf" else high
    for point in _points(extremum, goal):

        def attained(claim: Claim, share: Budget, point: Term = point) -> Sketch:
            argument = Argument(claim, share)
            argument.step(order.at_point, extremum, (point,), say=None)
            value = argument.goal.hypotheses[-1].args[1 if extremum is low else 0]
            argument.have(le(value, high) if extremum is low else le(low, value), prove, say=None)
            return argument.finish()

        if found := attempted(attained, goal, budget, 0.5):
            return found
    return None


@method(rank=41, share=0.5)
def about_another_centre(goal: Claim, budget: Budget) -> Sketch | None:
    """The variance of φ(X) is at most its mean square distance from φ(E X)."""
    if (relation := weak_relation(goal.statement)) is None or relation[0] != "le" or not is_mean(relation[1]):
        return None
    w = new_outcome(goal)
    gap, power = as_moment(body_at(relation[1], w))
    if power != Number(2) or gap.op != "add" or meaning(gap.args[-1]) != meaning(-mean(u := gap.args[0], w)):
        return None
    variables = {part for part in walk(u) if part.op == "call" and part.args[-1] == w and part != u}
    if len(variables) != 1:
        return None
    (x,) = variables
    argument = Argument(goal, budget)
    known = argument.use("variance_le_about", X=function_of(w, u), c=substitute(u, {x: mean(x, w)}))
    argument.have(le(known.args[1], relation[2]), at_each_outcome_with_search, say=None)
    return argument.finish()
