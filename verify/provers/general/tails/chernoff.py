"""Chernoff's method: P(X ≥ s) ≤ E exp(λX) / exp(λs), at the best λ for a bound on the generating function."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from verify.kernel.rejection import Rejected
from verify.language.sorts import REAL
from verify.language.terms import Operand, Term, fresh, has, substitute, walk
from verify.operators.arithmetic import ZERO
from verify.operators.elementary import log
from verify.operators.logic import TRUE, all_of, any_of, le, lt
from verify.provers.general.algebra import by_z3
from verify.provers.general.arguments import Argument
from verify.provers.general.tails.bounds import SLOPE, Bound, Kind, Rate, random
from verify.provers.general.tails.combinations import bounds_on, for_every_rate
from verify.provers.general.tails.forms import logarithm, tidy
from verify.provers.general.tails.knowledge import quick_first, show, show_values, valued, with_entries, would_hold

MOST_BOUNDS = 10  # that are tried for one variable
_FOR_ANY_DECAY = ("gaussian_tail", "exponential_tail", "bernstein_tail", "gamma_tail")  # they allow bounds above 1


class Tail(NamedTuple):
    """To show: the event, on which the variable reaches the level, has at most this chance."""

    event: Term
    variable: Term
    level: Term
    chance: Term


class _Route(NamedTuple):
    lemma: str
    values: dict[str, Term]
    criterion: Term  # a statement about numbers, under which the bound is strong enough


def show_tail(argument: Argument, tail: Tail) -> None:
    """Raises Rejected if no bound is strong enough."""
    goal, budget = argument.goal, argument.budget
    level, decay = valued(tail.level, goal), tidy(-logarithm(valued(tail.chance, goal)))

    def follow(bound: Bound, route: _Route, criterion: Term) -> None:
        best = route.values.get("lam")
        if best is None:
            _show_for_positive_rates(argument, bound)
        show_values(argument, tail.level)
        show_values(argument, tail.chance)
        show(argument, criterion)
        values = {"A": random(tail.event), "X": random(bound.variable), "m": bound.mean, "p": tail.chance}
        if best is not None:  # it may be 0, where the level is the mean
            argument.specialise(_show_for_positive_rates(argument, bound, le), best)
        argument.use(route.lemma, with_entries, t=tidy(level - bound.mean), r=decay, **values, **route.values)

    bounds = islice(bounds_on(tail.variable, 1, goal, budget), MOST_BOUNDS)
    routes: Iterator[tuple[Bound, _Route]] = (
        (bound, route) for bound in bounds for route in _routes(bound, tidy(level - bound.mean), decay)
    )
    if _has_logarithms_of(level, decay):  # then only a sharp bound is likely to do
        routes = iter(sorted(routes, key=lambda pair: pair[1].lemma in _FOR_ANY_DECAY))
    for closer, (bound, route) in quick_first(routes):
        criterion = route.criterion
        if closer is by_z3 and route.lemma in _FOR_ANY_DECAY:
            criterion = any_of(le(decay, 0), criterion)
        if would_hold(criterion, goal, budget.share(0.3), closer) and argument.can(follow, bound, route, criterion):
            return
    raise Rejected("no bound on the generating function is strong enough")


def _has_logarithms_of(level: Term, decay: Term) -> bool:
    """True for an exponent such as t log t − t, where the level is no logarithm itself."""
    logarithms = ("log", "weighted_log", "binary_kl", "kl")
    inside = (part for part in walk(decay) if part.op in logarithms and part.free & level.free)
    return not has(level, *logarithms) and any(
        part.args[-1].op != "symbol" or has(decay, "weighted_log") or part.args[-1] == level for part in inside
    )


def _show_for_positive_rates(argument: Argument, bound: Bound, order: Callable[[Operand, Operand], Term] = lt) -> Term:
    rate = fresh(r"\lambda", REAL, *argument.goal.symbols, bound.variable)
    domain = bound.shape.domain(Rate(rate, rate))
    condition = order(0, rate) if domain == TRUE else all_of(order(0, rate), domain)
    return argument.have(*for_every_rate(bound, Rate(rate, rate), condition), say=None)


def _routes(bound: Bound, t: Term, r: Term) -> Iterator[_Route]:
    """For the bound exp(−r) on a deviation of t from the mean."""
    v, b, kind = bound.proxy, bound.shape.scale, bound.shape.kind
    gaussian, scaled = all_of(lt(0, t), le(2 * v * r, t**2)), {"v": v, "b": b}
    if kind is Kind.GAUSSIAN:
        yield _Route("gaussian_tail", {"v": v}, gaussian)
    elif kind is Kind.EXPONENTIAL:
        yield _Route("exponential_tail", scaled, all_of(*gaussian.args, le(2 * b * r, t)))
    elif kind is Kind.GAMMA:
        yield _Route("bernstein_tail", scaled, all_of(lt(0, t), le(2 * r * (v + b * t), t**2)))
        yield _Route("gamma_tail", scaled, all_of(lt(b * r, t), le(2 * v * r, (t - b * r) ** 2)))
    elif kind is Kind.POISSON and v != ZERO:
        reach = tidy(v + b * t)
        exponent = (reach * log(tidy(reach / v)) - b * t) / b**2
        yield _Route("poisson_tail", scaled, all_of(lt(0, v), le(0, t), lt(0, reach), le(r, exponent)))
    elif kind is Kind.EXPLICIT and v != ZERO:
        best = substitute(bound.shape.best, {SLOPE: tidy(t / v)})
        rate = Rate(best, best)
        criterion = all_of(le(0, best), bound.shape.domain(rate), le(r, best * t - v * bound.shape.at(rate)))
        yield _Route("chernoff_bound", {"lam": best, "q": bound.exponent(rate)}, criterion)
