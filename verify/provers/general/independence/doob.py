"""Functions of independent variables: variances by Efron–Stein, and generating functions by McDiarmid."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from verify.language.claims import Claim
from verify.language.sorts import INTEGER, is_scalar
from verify.language.terms import Number, Term, fresh, has, substitute
from verify.operators.any_law import OMEGA, variance_of
from verify.operators.arithmetic import INFINITY, ONE, sqrt
from verify.operators.calculus import sum_
from verify.operators.functions import function_of, in_range
from verify.operators.logic import TRUE, le
from verify.operators.sigma_algebras import independent_family, join_over, sigma
from verify.operators.tail_classes import sub_gaussian
from verify.provers.general.arguments import Argument
from verify.provers.general.independence.changes import changes_of
from verify.provers.general.independence.independent import length_of, seems_a_family
from verify.provers.general.independence.parts import facts_of, joined, lies_in, sources
from verify.provers.general.independence.variances import uncentred
from verify.provers.general.means.reasons import means_in
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.bounds import Bound, Rate, generating_source, sub_gaussian_bound
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget


class Sample(NamedTuple):
    """An independent family from 1 to n, and a variable that it fixes."""

    variable: Term
    i: Term
    member: Term
    n: Term

    @property
    def family(self) -> Term:
        return independent_family(self.i, in_range(self.i, self.n), self.member)

    @property
    def values(self) -> dict[str, Any]:
        return {"X": function_of(OMEGA, self.variable), "F": function_of(self.i, self.member), "n": self.n}


def sample_of(variable: Term, goal: Claim) -> Sample | None:
    """Several families are joined member by member."""
    heads = {symbol for source in sources(sigma(variable)) for symbol in source.atom.free if symbol.sort != INTEGER}
    families = [fact.statement for fact in facts_of(goal, "independent_family") if fact.statement.free & heads]
    if not families:
        return None
    i = fresh("i", INTEGER, *goal.symbols, variable)
    member = joined([substitute(family.args[2], {family.args[0]: i}) for family in families])
    ends = [length_of(families[0]), *(x for x in sorted(variable.free, key=repr) if x.sort == INTEGER)]
    for n in (end for end in ends if end is not None and end != INFINITY):
        within = in_range(i, n)
        if lies_in(sigma(variable), join_over(i, within, member), goal) and seems_a_family(i, within, member, goal):
            return Sample(variable, i, member, n)
    return None


@lru_cache(maxsize=16)
def _with_small_changes(name: str, sample: Sample, goal: Claim) -> tuple[Term, Callable[[Argument], Term]] | None:
    """Σ cᵢ², and the step that uses a lemma on bounded differences."""
    if (found := changes_of(sample.variable, OMEGA, sample.family, sample.n, goal)) is None:
        return None
    i, (size, reason) = found
    squares = sum_(i, ONE, sample.n, size**2) if i in size.free else sample.n * size**2

    x, proxy = sample.variable, squares / 4
    claim = goal.showing(sub_gaussian(OMEGA, proxy, x) if name == "mcdiarmid" else le(variance_of(OMEGA, x), proxy))
    proofs: list[Sketch] = []  # one serves both tails

    def step(argument: Argument) -> Term:
        if not proofs:
            inner = Argument(claim, argument.budget)
            reason.show(inner)
            inner.use(name, c=function_of(i, size), v=proxy, **sample.values)
            proofs.append(inner.finish())
        return argument.have(claim.statement, proofs[0], say=None)

    return squares, step


@generating_source(rank=70)
def by_mcdiarmid(term: Term, sign: int, goal: Claim, _budget: Budget) -> Iterator[Bound]:
    sample = sample_of(term, goal) if is_scalar(term.sort) and has(term, "sum", "vector", "sup", "inf") else None
    if sample and (found := _with_small_changes("mcdiarmid", sample, goal.showing(TRUE))):
        bound = sub_gaussian_bound(term, found[0] / 4, found[1])
        yield bound
        if sign > 0 and term.op == "vector_norm":
            yield _from_the_origin(bound)


def _from_the_origin(bound: Bound) -> Bound:
    """The length of a sum of centred vectors has a mean square that is at most its proxy."""
    typical = sqrt(bound.proxy)

    def steps(argument: Argument, rate: Rate) -> None:
        argument.have(le(bound.mean, typical), prove, None)
        bound.show(argument, rate)
        argument.have(le(bound.exponent(rate), wider.exponent(rate)))

    wider = bound._replace(mean=typical, steps=steps)
    return wider


def _variables_under_a_variance(statement: Term) -> Iterator[Term]:
    for term in means_in(statement):
        w, _, body = term.args
        if body.op == "pow" and body.args[1] == Number(2) and (variable := uncentred(body.args[0], w)) != body.args[0]:
            yield substitute(variable, {w: OMEGA})


@method(rank=33, share=0.5)
def by_efron_stein(goal: Claim, budget: Budget) -> Sketch | None:
    """A variance is at most the sum of what each member adds, or a quarter of the sum of the squared changes."""
    if goal.statement.op not in ("le", "lt", "ge", "gt"):
        return None
    low = goal.statement.args[goal.statement.op in ("ge", "gt")]
    for sample in filter(None, (sample_of(variable, goal) for variable in _variables_under_a_variance(low))):
        argument = Argument(goal, budget)
        if has(goal.statement, "mean_given", "variance_given"):
            name = "efron_stein" if has(goal.statement, "variance_given") else "efron_stein_by_errors"
            argument.use(name, **sample.values)
        elif found := _with_small_changes("variance_le_of_bounded_differences", sample, goal):
            found[1](argument)
        else:
            continue
        return argument.finish()
    return None


@method(rank=33, share=0.5)
def by_tensorising_entropy(goal: Claim, budget: Budget) -> Sketch | None:
    """Ent Z is at most the sum of its mean entropies in one member, given the others."""
    if goal.statement.op not in ("le", "ge") or not has(goal.statement, "mean_given"):
        return None
    low = goal.statement.args[goal.statement.op == "ge"]
    if (
        low.op != "entropy_functional"
        or (sample := sample_of(substitute(low.args[1], {low.args[0]: OMEGA}), goal)) is None
    ):
        return None
    argument, values = Argument(goal, budget), sample.values
    argument.use("entropy_tensorises", Z=values["X"], F=values["F"], n=values["n"])
    return argument.finish()
