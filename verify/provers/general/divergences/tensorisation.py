"""The divergence or the entropy of product laws, in those of their factors."""

from typing import NamedTuple

from verify.kernel import logic, rewriting
from verify.language.claims import Claim
from verify.language.sorts import REAL
from verify.language.terms import Symbol, Term, fresh, has, substitute, walk
from verify.operators import conditions
from verify.operators.functions import function_of
from verify.operators.logic import eq
from verify.operators.tables import at, letters, table
from verify.provers.general.arguments import Argument
from verify.provers.general.divergences.pairs import Instance, Pair, divergence_of, outermost
from verify.provers.general.methods import method, prove
from verify.provers.sketches import Sketch
from verify.provers.tactics import ASSUMED
from verify.runtime.budget import Budget

_LEMMAS = {"kl": "kl", "chi2": "chi2", "hellinger2": "hellinger", "renyi": "renyi"}
_PRODUCTS = ("product_law", "product_density")


class Factors(NamedTuple):
    """The factors of a product law, as a lemma takes them."""

    length: Term
    sample: Term  # what gives the i-th letter or point
    family: Term
    common: Term | None  # the one law of them all, if they are alike


def factors_of(law: Term) -> Factors | None:
    law = law.args[0] if law.op == "defined" else law
    if law.op == "product_law":
        i, length, reading, factor = law.args
        (x,) = letters(table(factor).alphabets, factor)
        return Factors(length, reading, function_of(i, x, at(factor, x)), None if i in factor.free else factor)
    if law.op == "function" and law.args[1].op == "product_density":
        return _of_densities(law.args[0].args[0], *law.args[1].args)
    return None


def _of_densities(outcome: Term, i: Term, length: Term, density: Term) -> Factors | None:
    """Each density is taken at the i-th of some points."""
    points = [part for part in walk(density) if part.op == "call" and part.args[1:] == (i, outcome)]
    if len(points) != 1:
        return None
    x: Symbol = fresh("x", REAL, density)
    body = substitute(density.args[0] if density.op == "defined" else density, {points[0]: x})
    return Factors(length, points[0].args[0], function_of(i, x, body), None if i in body.free else function_of(x, body))


def _instance(name: str, pair: Pair, **others: Term) -> Instance | None:
    p, q = map(factors_of, pair)
    if p is None or q is None or (p.length, p.sample) != (q.length, q.sample):
        return None
    others |= {"n": p.length, "xi": p.sample}
    suffix = "" if pair.is_finite else "_between"
    if p.common is not None and q.common is not None:
        return Instance(f"{name}_of_powers{suffix}", (("P", p.common), ("Q", q.common), *others.items()))
    return Instance(f"{name}_of_products{suffix}", (("P", p.family), ("Q", q.family), *others.items()))


def is_of_products(pair: Pair) -> bool:
    return _instance("", pair) is not None


def value_in_factors(pair: Pair, kind: str, order: Term | None = None) -> Instance | None:
    """An equation with the divergence on its left."""
    return _instance(_LEMMAS[kind], pair, **({} if order is None else {"alpha": order})) if kind in _LEMMAS else None


def factor_bounds(pair: Pair) -> list[Instance]:
    """Bounds on total variation by that of the factors."""
    found = [_instance(name, pair) for name in ("tv_le_sum", "overlap")]
    if found[0] is not None and "powers" in found[0].name:
        found += (_instance(name, pair) for name in ("tv_le_tv", "tv_ge_exp"))
    return [instance for instance in found if instance is not None]


def equation_for(term: Term) -> Instance | None:
    if found := divergence_of(term):
        return value_in_factors(found.pair, found.kind, found.order)
    if term.op == "entropy_of" and (p := factors_of(term.args[0])):
        name, law = ("entropy_of_products", p.family) if p.common is None else ("entropy_of_powers", p.common)
        return Instance(name, (("P", law), ("n", p.length), ("xi", p.sample)))
    return None


@method(rank=32, share=0.7)
def by_tensorisation(goal: Claim, budget: Budget) -> Sketch | None:
    """Put its value for each such quantity, and go on."""
    if not any(has(part, *_PRODUCTS) for part in goal.parts):
        return None
    parts = dict.fromkeys(part for whole in goal.parts for part in outermost(whole))
    equations = {part: instance for part in parts if (instance := equation_for(part)) and instance.is_proved}
    if not equations:
        return None
    argument = Argument(goal, budget)
    for need in conditions(goal.statement):
        argument.have(need)
    for term, instance in equations.items():
        if (fact := instance.show(argument)).op != "eq":  # it was a hypothesis already
            return None
        value = fact.args[1]
        argument.have(eq(term, value), ASSUMED)
        argument.step(rewriting.replace, term, value, by=ASSUMED)
    if not any(has(part, *_PRODUCTS) for part in argument.goal.parts):
        kept = (fact for fact in argument.goal.hypotheses if fact.op != "reads_sequences" and not _is_trivial(fact))
        argument.step(logic.weaken, tuple(kept))
    return argument.finish(prove)


def _is_trivial(fact: Term) -> bool:
    return fact.op == "eq" and fact.args[0] == fact.args[1]
