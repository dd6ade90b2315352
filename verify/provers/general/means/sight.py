"""The means that a goal speaks of, and the search for a few inequalities between them from which it follows.

Each source of inequalities offers instances that fit those means. They are tried out on z3 first, and only those that
it needs are proved.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice
from typing import TypeAlias

from verify.kernel.domains import meaning
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import Matrix, is_scalar
from verify.language.terms import Term, has, walk
from verify.operators.functions import function_of
from verify.operators.logic import RELATIONS, TRUE, le
from verify.provers.general.algebra import algebra, by_elementary, by_z3, elementary, would_follow
from verify.provers.general.arguments import Argument
from verify.provers.general.means.bounds import AtAnOutcome
from verify.provers.general.means.integrability import Integrability
from verify.provers.general.means.linearity import Normalised, facts_on_means, in_normal_form, normal_goal
from verify.provers.general.means.pointwise import Comparison, body_at, new_outcome, show_in_the_mean, where_finite
from verify.provers.general.means.reasons import Reason, means_in
from verify.provers.general.methods import Method, method, routine
from verify.provers.sketches import Sketch
from verify.runtime.budget import Budget

Source: TypeAlias = Callable[["Sight"], Iterable[Reason | None]]
_SOURCES: list[tuple[int, Source]] = []
_MOST_BODIES, _MOST_OFFERS, _MOST_FAILURES = 9, 10, 3  # the offers are counted for each source
_MOST_BEYOND_Z3 = 3  # inequalities that are put to the elementary provers


def inequalities(rank: int) -> Callable[[Source], Source]:
    """Register a source. Those of a low rank are asked first, and the others only if these do not suffice."""

    def register(source: Source) -> Source:
        _SOURCES.append((rank, source))
        return source

    return register


class Sight:
    """The bodies of the means in a statement and in the facts that bear on it, as written and in normal form."""

    def __init__(self, goal: Claim, budget: Budget) -> None:
        self.goal, self.budget, self.outcome = goal, budget, new_outcome(goal)
        parts = [goal.statement, *(fact.statement for fact in facts_on_means(goal))]
        normal = Normalised(goal, parts)
        self.wanted = self._bodies([goal.statement, normal(goal.statement)])
        self.written = self._bodies(parts)
        self.bodies = self._bodies([goal.statement, normal(goal.statement), *parts, *map(normal, parts)])
        self.place = AtAnOutcome(goal.showing(TRUE), self.outcome, *self.bodies)
        self.plan = Integrability(self.place)

    def _bodies(self, parts: list[Term]) -> list[Term]:
        bodies = (body_at(leaf, self.outcome) for part in parts for leaf in means_in(part) if is_scalar(leaf.sort))
        return list({meaning(body): body for body in bodies if self.outcome in body.free}.values())[:_MOST_BODIES]

    @cached_property
    def events(self) -> list[Term]:
        return [body.args[0] for body in self.bodies if body.op == "indicator"]

    @cached_property
    def values(self) -> list[Term]:
        """The bodies that are not indicators."""
        return [body for body in self.bodies if body.op != "indicator"]

    def has(self, body: Term) -> bool:
        return meaning(body) in map(meaning, self.bodies)

    def shows(self, statement: Term) -> bool:
        self.budget.spend(3)
        return self.place.shows(statement)

    def is_nonnegative(self, body: Term) -> bool:
        if self.place.is_nonnegative(body) or self.shows(le(0, body)):
            return True
        return body.op in ("matmul", "inner", "trace") and bool(routine(self.goal.showing(le(0, body)), self.budget))

    def has_a_mean(self, body: Term) -> bool:
        return self.place.is_nonnegative(body) or self.plan.integrable(body) is not None

    def functions(self, **bodies: Term) -> dict[str, Term]:
        return {name: function_of(self.outcome, body) for name, body in bodies.items()}

    def averaged(self, comparison: Comparison) -> Reason:
        return Reason(comparison.in_the_mean, (), lambda argument: show_in_the_mean(argument, comparison))


def _offers(sight: Sight, source: Source) -> Iterator[Reason]:
    with suppress(Rejected, SortError):
        yield from islice(filter(None, source(sight)), _MOST_OFFERS)


def _suffice(goal: Claim, budget: Budget, closer: Method, facts: Sequence[Term]) -> bool:
    budget.spend(len(facts))
    return would_follow(normal_goal(goal.assuming(*facts)), [], budget.share(0.4), closer)


def _fewest(offers: list[Reason], suffice: Callable[[Sequence[Reason]], bool]) -> list[Reason]:
    """The later ones are dropped first, by halves."""
    kept, size = offers, len(offers)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(kept), size)):
            if (fewer := kept[:start] + kept[start + size :]) and suffice(fewer):
                kept = fewer
    return kept


def _choices(goal: Claim, budget: Budget, failed: set[Term]) -> Iterator[list[Reason]]:
    """Sets of inequalities that would do. With many at once z3 may give up, so each is tried alone first.

    All together are tried twice, since one that could not be proved is left out the second time.
    """
    sight, offered = Sight(goal, budget), dict[Term, Reason]()
    has_matrices = any(isinstance(part.sort, Matrix) for whole in goal.parts for part in walk(whole))
    answer = cache(partial(_suffice, goal, budget, by_elementary if has_matrices else by_z3))

    def suffice(offers: Sequence[Reason]) -> bool:
        return answer(tuple(offer.fact for offer in offers))

    for rank in sorted({rank for rank, _ in _SOURCES}):
        groups = [
            [offer for offer in _offers(sight, source) if offered.setdefault(meaning(offer.fact), offer) is offer]
            for own, source in _SOURCES
            if own == rank
        ]
        yield from ([offer] for group in groups for offer in group if suffice([offer]))
        for group in (*groups, list(offered.values()), list(offered.values())) if any(groups) else ():
            if len(together := [offer for offer in group if offer.fact not in failed]) > 1 and suffice(together):
                yield _fewest(together, suffice)
    beyond = [offer for offer in offered.values() if has(offer.fact, "exp", "log", "weighted_log", "pow")]
    if any(has(part, "exp", "log", "weighted_log") or _has_a_power(part) for part in goal.parts):
        for offer in sorted(beyond, key=lambda offer: len(means_in(offer.fact)))[:_MOST_BEYOND_Z3]:
            if offer.fact not in failed and _suffice(goal, budget, by_elementary, [offer.fact]):
                yield [offer]


def _has_a_power(term: Term) -> bool:
    """One whose exponent is no numeral."""
    return (term.op == "pow" and bool(term.args[1].free)) or any(map(_has_a_power, term.args))


def _by_algebra(goal: Claim, budget: Budget) -> Sketch | None:
    return algebra(goal, budget) or elementary(goal, budget)


def _from_inequalities(goal: Claim, budget: Budget) -> Sketch | None:
    failed: set[Term] = set()
    for chosen in islice(_choices(goal, budget, failed), _MOST_FAILURES):
        argument = Argument(goal, budget)
        failed.update(offer.fact for offer in chosen if not argument.can(offer.show, argument))
        if failed.isdisjoint(offer.fact for offer in chosen):
            with suppress(Rejected):
                return argument.finish(partial(in_normal_form, _by_algebra, even_if_so=True))
    return None


@method(rank=40, share=0.5)
def by_inequalities_of_means(goal: Claim, budget: Budget) -> Sketch | None:
    if goal.statement.op not in RELATIONS or not any(is_scalar(leaf.sort) for leaf in means_in(goal.statement)):
        return None

    def finite_case(left: Claim, share: Budget) -> Sketch | None:
        return (routine(left, share) if left.hypotheses != goal.hypotheses else None) or _from_inequalities(left, share)

    return where_finite(finite_case, goal, budget)
