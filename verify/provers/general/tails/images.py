"""The largest entry of XᵀW, for a fixed design and a noise with light tails."""

from verify.language.claims import Claim
from verify.language.terms import Term, rebuild, walk
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import INFINITY
from verify.operators.functions import is_general
from verify.provers.general.arguments import Argument
from verify.provers.general.families.rewriting import rewrite_each
from verify.provers.general.methods import method
from verify.provers.general.tails.forms import opened_norm, written_out
from verify.provers.general.tails.knowledge import with_entries
from verify.provers.general.tails.maxima import by_maximal_inequality
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


def _is_largest_entry(term: Term) -> bool:
    return term.op == "vector_norm" and term.args[1] == INFINITY and term.args[0].op != "call" and is_general(term)


def _as_maxima(term: Term) -> Term:
    return opened_norm(term) if _is_largest_entry(term) else rebuild(term, map(_as_maxima, term.args))


@method(rank=30, share=0.7)
def as_a_maximum_of_sums(goal: Claim, budget: Budget) -> Sketch | None:
    means = (part for part in walk(goal.statement) if is_mean(part) and part.args[2].op != "indicator")
    if goal.statement.op not in ("le", "ge") or not any(_is_largest_entry(x) for mean in means for x in walk(mean)):
        return None
    argument = Argument(goal, budget)
    argument.suffices(_as_maxima(goal.statement))
    rewrite_each(argument, lambda part: written_out(part) if part.op == "entry" else None, with_entries)
    return argument.finish(by_maximal_inequality)
