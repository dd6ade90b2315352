"""A bound on the size of every member of a family is not negative, though nobody says so."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.signs import region_of
from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Term
from verify.operators.arithmetic import ZERO
from verify.operators.logic import conjuncts, le
from verify.provers.general.arguments import Argument
from verify.provers.general.methods import method, prove
from verify.provers.general.unknowns import has_leaves
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_SIZES = ("abs", "vector_norm", "frobenius_norm", "operator_norm")


def _bounds(goal: Claim) -> Iterator[tuple[Term, list[Term], Term]]:
    """Each such hypothesis, its first indices, and its bound."""
    for whole in goal.hypotheses:
        fact, indices, firsts = whole, [], []
        while fact.op == "forall" and fact.args[0].sort == INTEGER and fact.args[1].op == "implies":
            indices.append(fact.args[0])
            within, fact = fact.args[1].args
            firsts += [end.args[0] for end in conjuncts(within) if end.op == "le" and end.args[1] == indices[-1]]
        if indices and len(firsts) == len(indices) and fact.op in ("le", "lt") and fact.args[0].op in _SIZES:
            bound = fact.args[1]
            if bound.free.isdisjoint(indices) and bound.free & goal.statement.free and not has_leaves(bound):
                yield whole, firsts, bound


def _at_the_first(fact: Term, firsts: list[Term], goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.specialise(fact, *firsts)
    return argument.finish()


def show_signs_of_bounds(argument: Argument) -> None:
    goal = argument.goal
    for fact, firsts, bound in _bounds(goal):
        if not region_of(goal.hypotheses).shows(sign := le(ZERO, bound)):
            argument.can(argument.have, sign, partial(_at_the_first, fact, firsts))


@method(rank=30, share=0.95)
def adding_signs(goal: Claim, budget: Budget) -> Sketch | None:
    argument = Argument(goal, budget)
    show_signs_of_bounds(argument)
    return None if argument.goal == goal else argument.finish(prove)
