"""The largest entry of XᵀW, for a fixed design and a noise with light tails; and risks that it bounds."""

from collections.abc import Iterator
from itertools import product

from verify.language.claims import Claim
from verify.language.sorts import OUTCOME, Matrix
from verify.language.terms import Term, rebuild, substitute, walk
from verify.operators.any_law import OMEGA, is_mean, mean
from verify.operators.arithmetic import INFINITY, ONE
from verify.operators.functions import is_general
from verify.operators.logic import le
from verify.operators.matrices import is_vector, shape, transpose, vector_norm
from verify.provers.general.arguments import Argument
from verify.provers.general.families.rewriting import rewrite_each
from verify.provers.general.families.signs import show_signs_of_bounds
from verify.provers.general.means.forms import Form
from verify.provers.general.means.pointwise import Comparison, linear_form, new_outcome, show_in_the_mean
from verify.provers.general.methods import method
from verify.provers.general.tails.forms import opened_norm, tidy, written_out
from verify.provers.general.tails.knowledge import with_entries
from verify.provers.general.tails.maxima import by_maximal_inequality
from verify.provers.general.unknowns import opened
from verify.provers.general.vectors.estimates import by_norms
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_LIGHT = ("sub_gaussian", "has_law")
_MULTIPLES = (4, 2, 8)  # the first is that of least squares in an ℓ₁ ball


def _is_largest_entry(term: Term) -> bool:
    return term.op == "vector_norm" and term.args[1] == INFINITY and term.args[0].op != "call" and is_general(term)


def _as_maxima(term: Term) -> Term:
    return opened_norm(term) if _is_largest_entry(term) else rebuild(term, map(_as_maxima, term.args))


@method(rank=30, share=0.7)
def as_a_maximum_of_sums(goal: Claim, budget: Budget) -> Sketch | None:
    means = (part for part in walk(goal.statement) if is_mean(part) and part.args[2].op != "indicator")
    if goal.statement.op not in ("le", "ge") or not any(_is_largest_entry(x) for each in means for x in walk(each)):
        return None
    argument = Argument(goal, budget)
    argument.suffices(_as_maxima(goal.statement))
    rewrite_each(argument, lambda part: written_out(part) if part.op == "entry" else None, with_entries)
    return argument.finish(by_maximal_inequality)


def _noises(goal: Claim) -> Iterator[Term]:
    """‖XᵀW‖∞, for each design and each noise that fits it."""
    vectors = (substitute(fact.args[2], {fact.args[0]: OMEGA}) for fact in goal.hypotheses if fact.op in _LIGHT)
    designs = [x for x in sorted(goal.statement.free, key=repr) if isinstance(x.sort, Matrix) and not is_vector(x)]
    for w, x in product(filter(is_vector, vectors), designs):
        if shape(x).rows == shape(w).rows:
            yield vector_norm(transpose(x) @ w, INFINITY)


def _at_each_outcome(goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    (w,) = argument.introduce()
    for fact in (fact for fact in goal.hypotheses if fact.op == "forall" and fact.args[0].sort == OUTCOME):
        argument.specialise(fact, w)
    return argument.finish(by_norms)


def _by_a_maximum(goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    show_signs_of_bounds(argument)
    return argument.finish(as_a_maximum_of_sums)


@method(rank=11, share=0.8)
def by_the_basic_inequality(goal: Claim, budget: Budget) -> Sketch | None:
    """A risk is at most b ‖θ‖₁, if at each outcome the loss is at most c ‖θ‖₁ ‖XᵀW‖∞, and c E ‖XᵀW‖∞ ≤ b."""
    if goal.statement.op != "le" or (noise := next(_noises(goal), None)) is None:
        return None
    w, (risk, bound) = new_outcome(goal), goal.statement.args
    sizes = [part for part in walk(bound) if part.op == "vector_norm" and part.args[1] == ONE]
    if len(sizes) != 1 or (form := linear_form(opened(risk), w)) is None or len(form.parts) != 1:
        return None
    ((scale, loss),), size, noise = form.parts, sizes[0], substitute(noise, {OMEGA: w})
    rate = tidy(substitute(bound, {size: ONE}) / scale)
    for c in _MULTIPLES:
        argument = Argument(goal, budget)
        comparison = Comparison("le", Form(((ONE, loss),)), Form(((c * size, noise),)), w)
        is_below = argument.can(show_in_the_mean, argument, comparison, _at_each_outcome)
        if is_below and argument.can(argument.have, le(mean(noise, w), tidy(rate / c)), _by_a_maximum, None):
            argument.use("l1_nonneg", quiet=True, x=size.args[0])
            return argument.finish()
    return None
