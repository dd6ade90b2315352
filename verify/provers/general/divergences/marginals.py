"""The laws of functions under two measures: the chain rule, data processing, and the ratio of two outputs."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from verify.kernel.instances import by_lemma
from verify.language.claims import Claim
from verify.language.terms import Term, has, walk
from verify.operators.any_law import is_mean
from verify.operators.arithmetic import ONE, ZERO
from verify.operators.entropies import joined
from verify.operators.functions import function_of
from verify.operators.sigma_algebras import join
from verify.provers.general.arguments import Argument, reduced
from verify.provers.general.divergences.pairs import Instance, Pair, outermost
from verify.provers.general.independence.parts import lies_in
from verify.provers.general.methods import method
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

CONDITIONAL = ("kl_given", "kl_beyond")


class _Marginals(NamedTuple):
    """Two laws on one σ-algebra."""

    pair: Pair
    known: Term


def _pair(point: Term, p: Term, q: Term) -> Pair:
    return Pair(function_of(point, p), function_of(point, q))


def _instance(name: str, pair: Pair, **others: Term) -> Instance:
    return Instance(name, (("P", pair.p), ("Q", pair.q), *others.items()))


def _marginals(p: Term, q: Term) -> _Marginals | None:
    if p.op == q.op == "output_density" and p.args[:2] == q.args[:2]:
        return _Marginals(_pair(p.args[0], p.args[3], q.args[3]), p.args[1])
    return None


def _chain_over_a_family(total: Term) -> Iterator[Instance]:
    """For a sum of n conditional divergences. That each is given the past shows when the instance is compared."""
    i, low, high, term = total.args
    if term.op == "kl_given" and low == ONE:
        point, _, new, p, q = term.args
        if i not in p.free | q.free:
            yield _instance("kl_chain_rule", _pair(point, p, q), F=function_of(i, new), n=high)


def about_marginals(goal: Claim) -> Iterator[Instance]:
    """The chain rule for each conditional divergence, and data processing wherever one σ-algebra lies in another."""
    if not any(has(part, "output_density", *CONDITIONAL) for part in goal.parts):
        return
    parts = dict.fromkeys(part for whole in goal.parts for part in outermost(whole))
    found = [m for part in parts if part.op == "kl_between" and (m := _marginals(*part.args[1:]))]
    for part in parts:
        if part.op == "sum":
            yield from _chain_over_a_family(part)
        elif part.op == "kl_beyond":
            pair, known = _pair(part.args[0], *part.args[2:]), part.args[1]
            yield from (_instance(name, pair, K=known) for name in ("kl_chain_through_a_channel", "kl_beyond_nonneg"))
        elif part.op == "kl_given":
            point, known, new, p, q = part.args
            pair, both = _pair(point, p, q), joined(known, new)
            same = (m.known for m in found if m.pair.key == pair.key and _are_one(m.known, both, goal))
            whole = next(same, both)
            found += [_Marginals(pair, known), _Marginals(pair, whole)]
            yield _instance("kl_chain", pair, G=known, Y=new, H=whole)
            yield _instance("kl_given_nonneg", pair, G=known, Y=new)
    found = list(dict.fromkeys(found))
    for marginal in found if any(part.op == "kl_given" for part in parts) else ():
        yield _instance("kl_marginal_nonneg", marginal.pair, G=marginal.known)
    yield from (_instance("kl_of_nothing", m.pair, K=m.known) for m in found if lies_in(m.known, join(), goal))
    for small, large in permutations(found, 2):
        if small.pair.key == large.pair.key and lies_in(small.known, large.known, goal):
            yield _instance("kl_marginal_le", small.pair, G=small.known, H=large.known)


def _are_one(first: Term, second: Term, goal: Claim) -> bool:
    return lies_in(first, second, goal) and lies_in(second, first, goal)


@method(rank=5)
def is_an_output_density(goal: Claim, budget: Budget) -> Sketch | None:
    """Its mean is 1."""
    if goal.statement.op != "eq" or goal.statement.args[1] != ONE or not is_mean(left := goal.statement.args[0]):
        return None
    density = left.args[2]
    if density.op == "max" and density.args[1:] == (ZERO,) and density.args[0].op == "mean_given":
        density = density.args[0]
    elif density.op != "output_density":
        return None
    point, known, _, p = density.args
    argument = Argument(goal, budget)
    values = ("P", function_of(point, p)), ("K", known)
    argument.step(by_lemma, "output_has_mass_one", values, by=_once_reduced)  # `use` would unclamp an index of K
    return argument.finish(ASSUMED)


def _once_reduced(goal: Claim, budget: Budget) -> Sketch:
    argument = Argument(goal, budget)
    argument.suffices(reduced(goal.statement))
    return argument.finish()


@method(rank=5)
def is_an_integrable_ratio(goal: Claim, budget: Budget) -> Sketch | None:
    """dP/dQ has a finite mean under Q, and so has the ratio of two marginals."""
    if goal.statement.op != "is_finite" or not has(term := goal.statement.args[0], "density_ratio"):
        return None
    factors = term.args[2].args if is_mean(term) else term.args[1:] if term.op == "mean_against" else ()
    if len(factors) != 2 or (ratio := factors[1]).op != "density_ratio":
        return None
    if inputs := _marginals(*ratio.args):
        return _instance("integrable_ratio_of_marginals", inputs.pair, G=inputs.known).proof(goal, budget)
    return _instance("integrable_ratio", _pair(term.args[0], *ratio.args)).proof(goal, budget)


def _ratio_in(term: Term) -> Instance | None:
    """The lemma for a conditional mean of dP/dQ, or of the ratio of two marginals."""
    if term.op != "mean_against_given" or term.args[4].op != "density_ratio":
        return None
    point, known, _, _, ratio = term.args
    if inputs := _marginals(*ratio.args):
        return _instance("ratio_through_one_channel", inputs.pair, G=inputs.known, Y=known)
    return _instance("ratio_of_outputs", _pair(point, *ratio.args), K=known)


@method(rank=9)
def by_the_ratio_of_outputs(goal: Claim, budget: Budget) -> Sketch | None:
    """Under any law, the conditional mean of a likelihood ratio is surely the ratio of the outputs."""
    chance = goal.statement.args[0] if goal.statement.op == "eq" and goal.statement.args[1] == ONE else None
    if (
        chance is None
        or chance.op != "measure_of"
        or not (lemma := next(filter(None, map(_ratio_in, walk(chance))), None))
    ):
        return None
    point, law, event = chance.args
    argument = Argument(goal, budget)
    lemma.show(argument)
    argument.use("sure_under_any_law", quiet=True, P=function_of(point, law), A=function_of(point, event))
    return argument.finish(ASSUMED)
