"""Means of the divergences of a Markov kernel's outputs."""

from verify.kernel import order
from verify.kernel.calculus.integrals import linearity
from verify.language.claims import Claim
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import ONE
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


@method(rank=95)
def sum_of_two_means(goal: Claim, budget: Budget) -> Sketch | None:
    """E[X + Y] = E X + E Y as it stands, for terms that may be infinite and so are no values of a lemma's variables."""
    whole = goal.statement.args[0] if goal.statement.op == "eq" else goal.statement
    if not is_mean(whole) or whole.args[2].op != "add":
        return None
    argument, same = Argument(goal, budget), Sketch(order.chain, ((),))
    argument.step(linearity, tuple((ONE, part) for part in whole.args[2].args), by=same)
    return argument.finish(same)
