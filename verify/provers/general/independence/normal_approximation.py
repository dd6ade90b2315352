"""The distribution function of a standardised sum is near Φ. That is cited, so what rests on it is `tested`."""

from verify.language.claims import Claim
from verify.language.terms import Term, has, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, variance_of
from verify.operators.arithmetic import ONE, sqrt
from verify.operators.functions import function_of
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.combinations import root_of
from verify.provers.general.tails.forms import affine, body_of, is_a_sample_sum, tidy
from verify.provers.general.tails.knowledge import mean_of, upper_bounds
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def standardised(probability: Term, goal: Claim, budget: Budget) -> tuple[Term, dict[str, Term]] | None:
    """The n, and the X, μ, σ and t, with which it is P(Σ Xᵢ − n μ ≤ t σ √n)."""
    body = body_of(probability)
    if body.op != "indicator" or (event := body.args[0]).op not in ("le", "ge"):
        return None
    low, high = event.args if event.op == "le" else event.args[::-1]
    weights, constant = affine(low - high)
    if len(weights) != 1 or not is_a_sample_sum(total := next(iter(weights))):
        return None
    i, _, n, member = total.args
    first = substitute(member, {i: ONE})
    if (variance := next(upper_bounds(variance_of(OMEGA, first), goal), None)) is None:
        return None
    mu, sigma = mean_of(first, goal), root_of(variance, goal, budget)
    t = tidy(tidy(-constant / weights[total] - n * mu) / (sigma * sqrt(n)))
    return n, {"X": function_of(i, OMEGA, member), "mu": mu, "sigma": sigma, "t": t}


@method(rank=26, share=0.8)
def by_berry_esseen(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op != "le" or not has(goal.statement, "normal_cdf") or not has(goal.statement, "sum"):
        return None
    for probability in filter(is_mean, walk(goal.statement.args[0])):
        if (found := standardised(probability, goal, budget)) is not None:
            argument = Argument(goal, budget)
            argument.use("berry_esseen", prove, n=found[0], p=probability, **found[1])
            return argument.finish(prove)
    return None
