"""E exp(λZ²), for the error Z of a mean of independent variables in [0, 1]."""

from verify.language.claims import Claim
from verify.language.terms import Number, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, is_random
from verify.operators.arithmetic import ZERO
from verify.operators.functions import function_of
from verify.operators.logic import eq
from verify.provers.general.arguments import Argument
from verify.provers.general.likeness import fingerprint
from verify.provers.general.methods import method
from verify.provers.general.tails.forms import is_a_sample_sum, plain, tidy
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


@method(rank=29)
def by_a_squared_error(goal: Claim, budget: Budget) -> Sketch | None:
    """By Hoeffding's lemma for λ < 2n, and by Maurer's bound at λ = 2n."""
    moment = goal.statement.args[0] if goal.statement.op == "le" else goal.statement
    if not is_mean(moment) or moment.args[2].op != "exp":
        return None
    exponent = plain(substitute(moment.args[2].args[0], {moment.args[0]: OMEGA}))
    square = next((x for x in walk(exponent) if x.op == "pow" and x.args[1] == Number(2) and is_random(x)), None)
    total = None if square is None else next(filter(is_a_sample_sum, walk(square)), None)
    if square is None or total is None or is_random(rate := tidy(substitute(exponent, {square: Number(1)}))):
        return None
    i, _, n, member = total.args
    centre = tidy(-substitute(square.args[0], {total: ZERO}))
    if is_random(centre) or fingerprint(square.args[0]) != fingerprint(total / n - centre):
        return None
    argument, values = Argument(goal, budget), {"X": function_of(i, OMEGA, member), "n": n, "m": centre}
    if fingerprint(rate) == fingerprint(2 * n):
        fact = argument.use("squared_error_at_the_endpoint", **values)
    else:
        fact = argument.use("squared_error_generating", lam=rate, **values)
    argument.have(eq(moment, fact.args[0]))
    return argument.finish()
