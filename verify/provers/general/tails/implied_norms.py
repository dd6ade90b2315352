"""Bounds on ψ norms that the statement does not name, and which are shown first: from moments, and for a root."""

from collections.abc import Iterator

from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Term, has, walk
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.arithmetic import sqrt
from verify.operators.functions import function_of
from verify.operators.logic import conjuncts, le
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.bounds import random
from verify.provers.general.tails.forms import affine, body_of, last_index, opened_norm, tidy
from verify.provers.general.tails.knowledge import upper_bounds, with_index
from verify.provers.general.tails.norms import NORMS, show_signs_of_sizes, sizes
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _growing_moments(goal: Claim) -> Iterator[tuple[int, Term, Term]]:
    """The k, X and K of each hypothesis that the Lᵖ norms of X are at most K p^(1/k)."""
    for fact in goal.hypotheses:
        if fact.op == "forall" and (p := fact.args[0]).sort == REAL and fact.args[1].op == "implies":
            bound = fact.args[1].args[1]
            if bound.op == "le" and bound.args[0].op == "moment_norm" and bound.args[0].args[1] == p:
                scales = ((k, tidy(bound.args[1] / growth)) for k, growth in ((2, sqrt(p)), (1, p)))
                yield from ((k, body_of(bound.args[0]), scale) for k, scale in scales if p not in scale.free)


@method(rank=27, share=0.8)
def by_the_growth_of_moments(goal: Claim, budget: Budget) -> Sketch | None:
    if not has(goal.statement, "psi1_norm", "psi2_norm", "exp") or any(
        has(h, "psi1_norm", "psi2_norm") for h in goal.hypotheses
    ):
        return None
    for k, x, scale in _growing_moments(goal):
        argument = Argument(goal, budget)
        argument.use(f"psi{k}_of_moments", X=random(x), K=scale)
        return argument.finish(prove)
    return None


@method(rank=29, share=0.7)
def by_the_norm_of_a_root(goal: Claim, budget: Budget) -> Sketch | None:
    """A tail of |‖X‖ − √n| that is Gaussian at every level."""
    if goal.statement.op != "le" or not is_mean(goal.statement.args[0]) or not has(goal.statement.args[1], "exp"):
        return None
    for gap in (part.args[0] for part in walk(body_of(goal.statement.args[0])) if part.op == "abs"):
        weights, constant = affine(gap)
        is_a_root = len(weights) == 1 and opened_norm(next(iter(weights))).op == "sqrt" and has(constant, "sqrt")
        if is_a_root and not list(upper_bounds(NORMS[2](gap), goal)):
            argument = Argument(goal, budget)
            show_signs_of_sizes(argument)
            for size in sizes(2, gap, argument.goal, budget):
                size.steps(argument)
                argument.have(le(NORMS[2](gap), size.value))
                return argument.finish(prove)
    return None


@method(rank=29, share=0.5)
def by_the_largest_psi1_norm(goal: Claim, budget: Budget) -> Sketch | None:
    """E max |Xᵢ| ≤ K log 2n."""
    if goal.statement.op != "le" or not is_mean(low := goal.statement.args[0]):
        return None
    largest = body_of(low)
    if largest.op != "sup" or largest.args[2].op != "abs":
        return None
    if (n := last_index(largest.args[0], list(conjuncts(largest.args[1])))) is None:
        return None
    i, member, inside = with_index(largest, n, goal)
    for size in (size for size in upper_bounds(NORMS[1](member.args[0]), inside) if i not in size.free):
        argument = Argument(goal, budget)
        show_signs_of_sizes(argument)
        fact = argument.use("mean_of_largest_le_psi1", X=function_of(i, OMEGA, member.args[0]), n=n, K=size)
        argument.have(le(fact.args[1], goal.statement.args[1]), prove)
        return argument.finish()
    return None
