"""Operator norms of random matrices: a bound on ⟨y, A z⟩ for unit vectors, at the price of a net of each ball."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from verify.language.claims import Claim
from verify.language.sorts import INTEGER
from verify.language.terms import Term, fresh, has, substitute, walk
from verify.operators.any_law import OMEGA, mean
from verify.operators.arithmetic import ONE, ZERO, between, sum_of
from verify.operators.elementary import exp, log
from verify.operators.functions import for_each, function_of, is_general
from verify.operators.logic import RELATIONS, all_of, eq, le, lt
from verify.operators.matrices import entry, shape, size_term
from verify.operators.tail_classes import sub_gaussian
from verify.provers.general.arguments import Argument
from verify.provers.general.independence.parts import conclusion
from verify.provers.general.methods import method, prove
from verify.provers.general.tails.bounds import GAUSSIAN, Bound, Rate, Showing, random, shown
from verify.provers.general.tails.chernoff import Tail
from verify.provers.general.tails.combinations import bounds_on, show_class
from verify.provers.general.tails.forms import are_alike, logarithm, tidy
from verify.provers.general.tails.knowledge import facts_on, said_of, show, with_index
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

_MOST_CHOICES = 2


class OnANet(NamedTuple):
    """E exp(λ‖A‖) ≤ exp(l + v λ²/(2(1 − bλ))) for 0 < λ < 1/b."""

    offset: Term  # l
    v: Term
    b: Term
    steps: Showing


def on_a_net(term: Term, goal: Claim, budget: Budget) -> Iterator[OnANet]:
    if term.op == "operator_norm":
        (matrix,) = term.args
        yield from _of_entries(matrix, goal, budget) if matrix.op == "call" else _of_a_covariance(term, goal)


def light_entries(matrix: Term, goal: Claim, budget: Budget) -> Iterator[tuple[Term, Callable[[Argument], object]]]:
    """Each v with which all entries are centred and sub-Gaussian, and the steps that show it."""
    n, d = sides_of(matrix)
    i, j = (fresh(name, INTEGER, *goal.symbols) for name in "ij")
    x = entry(matrix, i, j)

    def steps(bound: Bound, argument: Argument) -> None:
        for fact in (sub_gaussian(OMEGA, bound.proxy, x), eq(mean(x), 0)):
            each = for_each(i, n, for_each(j, d, fact))
            if not argument.can(argument.have, each):
                shown(argument, each, partial(show_class, bound=bound))

    for bound in islice(bounds_on(x, 0, goal.assuming(*between(1, i, n), *between(1, j, d)), budget), _MOST_CHOICES):
        if bound.shape == GAUSSIAN and bound.mean == ZERO and bound.proxy.free.isdisjoint((i, j)):
            yield bound.proxy, partial(steps, bound)


def sides_of(matrix: Term) -> tuple[Term, Term]:
    return size_term(shape(matrix).rows), size_term(shape(matrix).columns)


def _of_entries(matrix: Term, goal: Claim, budget: Budget) -> Iterator[OnANet]:
    def steps(v: Term, first: Callable[[Argument], object], argument: Argument, rate: Rate) -> None:
        first(argument)
        argument.use("sub_gaussian_matrix_generating", A=random(matrix), v=v, lam=rate.value)

    for v, first in light_entries(matrix, goal, budget):
        yield OnANet(sum_of(sides_of(matrix)) * log(3), tidy(81 * v), ZERO, partial(steps, v, first))


def _of_a_covariance(norm: Term, goal: Claim) -> Iterator[OnANet]:
    """(1/n) Σ Xᵢ Xᵢᵀ − E X Xᵀ, for centred sub-Gaussian vectors."""
    total = next((part for part in walk(norm) if part.op == "sum" and part.args[3].op == "matmul"), None)
    if total is None or total.sort != norm.args[0].sort:
        return
    n = total.args[2]
    i, outer, inside = with_index(total, n, goal)
    x, d = outer.args[0], size_term(shape(outer).rows)
    given = (fact.args[1] for fact in facts_on(x, inside) if fact.op == "eq" and are_alike(fact.args[0], mean(outer)))
    spread = next(given, mean(substitute(outer, {i: ONE})))

    def steps(v: Term, argument: Argument, rate: Rate) -> None:
        if spread.op == "identity":
            argument.use("proxy_of_isotropic", quiet=True, X=random(substitute(x, {i: ONE})), v=v)
        values = {"X": function_of(i, OMEGA, x), "S": spread, "v": v, "n": n, "lam": rate.value}
        known = argument.use("sample_covariance_generating", prove, **values)
        exponents = {"p": known.args[1].args[0], "q": _exponent(found(v), rate.value)}
        own = function_of(known.args[0].args[0], known.args[0].args[2].args[0])
        argument.use("generating_shift", quiet=True, X=own, Y=random(rate.value * norm), c=0, **exponents)

    def found(v: Term) -> OnANet:
        return OnANet(2 * d * log(3), tidy(4617 * v**2 / n), tidy(48 * v / n), partial(steps, v))

    yield from (found(fact.args[1]) for fact in said_of(x, "sub_gaussian", inside))


def _exponent(net: OnANet, rate: Term) -> Term:
    return net.offset + net.v * (rate**2 / (2 * (1 - net.b * rate)))


def show_tail_of_norm(net: OnANet, tail: Tail, argument: Argument) -> None:
    """Chernoff's bound at λ = t/(v + bt), with the size of the net taken from its exponent."""
    t, decay = tail.level, tidy(-logarithm(tail.chance))
    show(argument, all_of(lt(0, t), lt(0, net.v), le(2 * (net.offset + decay) * (net.v + net.b * t), t**2)))
    rate = t / (net.v + net.b * t)
    exponent = _exponent(net, rate)
    shown(argument, le(mean(exp(rate * tail.variable)), exp(exponent)), lambda a: net.steps(a, Rate(rate, rate)))
    values = {"A": random(tail.event), "X": random(tail.variable), "p": tail.chance}
    argument.use("chernoff_bound", m=0, t=t, r=decay, lam=rate, q=exponent, **values)


@method(rank=35)
def by_volumes(goal: Claim, budget: Budget) -> Sketch | None:
    """A bound on the number of points in the unit ball that keep some distance from one another."""
    if goal.statement.op not in RELATIONS or is_general(goal.statement):
        return None
    for fact in (fact for fact in goal.hypotheses if fact.op == "forall" and has(fact, "ne", "lt")):
        stated = conclusion(fact)
        gap, t = stated.args[:: 1 if stated.op in ("ge", "gt") else -1] if stated.op in RELATIONS else (ZERO, ZERO)
        if gap.op != "vector_norm" or gap.args[0].op != "add" or (point := gap.args[0].args[0]).op != "call":
            continue
        for n in (x for x in sorted(goal.statement.free & fact.free, key=repr) if x.sort == INTEGER):
            argument = Argument(goal, budget)
            if argument.can(argument.use, "packing_of_the_ball", x=point.args[0], t=t, n=n):
                return argument.finish()
    return None
