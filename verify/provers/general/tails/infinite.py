"""A bound on a tail or a generating function by what may be infinite: a moment, a mean of exp, or a supremum."""

from verify.kernel import logic, order
from verify.kernel.domains import finite
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Term, fresh, has, substitute
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import ONE, ZERO, is_finite
from verify.operators.elementary import exp, log
from verify.operators.functions import function_of
from verify.operators.logic import le, lt
from verify.provers.general.algebra import algebra
from verify.provers.general.arguments import Argument
from verify.provers.general.means.pointwise import unless_infinite, weak_relation
from verify.provers.general.means.reasons import means_in
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.events import by_tail_bound
from verify.provers.general.tails.forms import affine, body_of, is_a_sample_sum, tidy, weight_in
from verify.provers.general.tails.statements import by_generating_function
from verify.provers.general.unknowns import leaves
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _is_a_moment(term: Term) -> bool:
    """Or a sum of them."""
    each = term.args[3] if is_a_sample_sum(term) else term
    return is_mean(each) and each.args[2].op == "pow"


@method(rank=29, share=0.8)
def with_finite_moments(goal: Claim, budget: Budget) -> Sketch | None:
    """The bounds of Bennett and Bernstein are immediate where the moments in them are infinite."""
    if (relation := weak_relation(goal.statement)) is None or not has(goal.statement, "exp"):
        return None
    bounded = [leaf for leaf in leaves(relation[1]) if is_mean(leaf) and leaf.args[2].op in ("exp", "indicator")]
    moments = [leaf for leaf in leaves(relation[2]) if _is_a_moment(leaf) and not finite(leaf, goal.hypotheses)]
    if not bounded or not moments:
        return None
    argument = Argument(goal, budget)
    argument.suffices(le(*relation[1:]))
    for moment in moments:
        if not argument.can(argument.have, is_finite(moment)) and not unless_infinite(argument, moment):
            return None
        if is_a_sample_sum(moment):
            i, _, n, (w, _, body) = *moment.args[:3], moment.args[3].args
            argument.use("integrable_terms", quiet=True, X=function_of(i, w, body), n=n)
    if argument.goal.hypotheses == goal.hypotheses:
        return None
    return argument.finish(by_tail_bound if bounded[0].args[2].op == "indicator" else by_generating_function)


@method(rank=39, share=0.6)
def at_a_stated_rate(goal: Claim, budget: Budget) -> Sketch | None:
    """P(c Σ Xᵢ ≥ t) ≤ exp(−λt/c) (E exp λX₁)ⁿ, for the λ that the statement shows."""
    if (relation := weak_relation(goal.statement)) is None or relation[0] != "le" or not is_mean(p := relation[1]):
        return None
    stated = [leaf for leaf in means_in(relation[2]) if leaf.args[2].op == "exp"]
    if len(stated) != 1 or p.args[2].op != "indicator" or (event := body_of(p).args[0]).op not in ("ge", "gt"):
        return None
    weights, constant = affine(event.args[0] - event.args[1])
    for total, c in weights.items() if len(weights) == 1 and is_a_sample_sum(next(iter(weights))) else ():
        i, _, n, member = total.args
        if (line := weight_in(body_of(stated[0]).args[0], substitute(member, {i: ONE}))) is None:
            continue
        rate, level = line[0], tidy(-constant / c)
        argument, exponent = Argument(goal, budget), n * log(stated[0])
        if not argument.can(argument.have, is_finite(stated[0])) and not unless_infinite(argument, stated[0]):
            return None
        values = {"X": function_of(i, OMEGA, member), "A": function_of(OMEGA, event), "n": n, "t": level}
        argument.use("cramer_bound", prove, lam=rate, M=stated[0], **values)
        argument.can(argument.have, le(exp(exponent - rate * level), relation[2]))
        return argument.finish()
    return None


@method(rank=41, share=0.7)
def at_every_rate(goal: Claim, budget: Budget) -> Sketch | None:
    """p ≤ exp(−c sup f), since p ≤ exp(−c f(λ)) at every λ: the bound of Cramér and Chernoff."""
    if (relation := weak_relation(goal.statement)) is None or relation[0] != "le" or relation[2].op != "exp":
        return None
    _, p, (exponent,) = *relation[:2], relation[2].args
    rates = [leaf for leaf in leaves(exponent) if leaf.op == "sup"]
    if len(rates) != 1 or not is_mean(p) or p.args[2].op != "indicator":
        return None
    x = fresh("x", REAL, *goal.parts)
    if (line := weight_in(substitute(exponent, {rates[0]: x}), x, x)) is None or line[1] != ZERO:
        return None
    c = tidy(-line[0])

    def at_one_rate(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.step(order.bound_on_all)
        inner.introduce()
        value = inner.goal.statement.args[0]
        for leaf in means_in(value):
            if not inner.can(inner.have, is_finite(leaf)):
                unless_infinite(inner, leaf)
        inner.have(le(p, exp(-c * value)), prove, say=None)
        inner.use("le_log_of_le_exp", quiet=True, p=p, x=-c * value)
        return inner.finish(algebra)

    def if_positive(claim: Claim, share: Budget) -> Sketch:
        inner = Argument(claim, share)
        inner.have(le(rates[0], -log(p) / c), at_one_rate, say=None)
        return inner.finish()

    argument = Argument(goal, budget)
    argument.step(logic.by_cases, lt(0, p), by=if_positive, say=None)
    return argument.finish()
