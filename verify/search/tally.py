"""What a search has covered, and whether that is enough to call a claim tested."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from verify.backends.evaluation import Array
from verify.backends.floats import TIE, Floats
from verify.language.claims import Prose, Slots
from verify.language.sorts import INTEGER, REAL, Kind, Letter, Table
from verify.language.terms import Symbol, Term, walk
from verify.operators import expand, necessary_conditions
from verify.operators.arithmetic import ZERO, rational
from verify.operators.logic import TRUE, all_of, conjuncts, gt, lt, negation
from verify.operators.randomness import random_parts
from verify.search import moves
from verify.search.space import Batch, Space

MANY_POINTS = 50
_MANY_VALUES = 8  # of each unknown that the givens leave free


class Tally:
    """A point is valid if it meets the givens and the statement is true there."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.points = 0
        self.sizes: set[int] = set()
        found = (*branches(space.claim.statement), *_ways_to_meet(space.claim.hypotheses))
        self.branches = Counter(dict.fromkeys(found, 0))  # the valid points in each
        self.too_large = False  # whether some of the first sizes cost too much
        self._values: dict[Symbol, set[float]] = {x: set() for x in space.variables if not self._is_finite(x)}

    def add(self, batch: Batch, rows: Array, floats: Floats) -> None:
        self.points += len(rows)
        self.sizes |= set(batch.sizes.values())
        for branch, count in self.branches.items():
            if count < MANY_POINTS:
                self.branches[branch] += int((_margins(floats, expand(branch), batch)[rows] > 0).sum())
        # Floats take cos x = 1 for true at every tiny x. Those are all one solution.
        by_ties = _margins(floats, self.space.given, batch)[rows] == TIE
        for x, seen in self._values.items():
            if len(seen) < _MANY_VALUES:
                entries = batch.values[x][rows[:200]].reshape(len(rows[:200]), -1)
                entries = np.where(by_ties[:200, None], entries.round(4), entries)
                seen.update((entries @ np.sqrt(np.arange(1, 1 + entries.shape[1]))).astype(np.float32).tolist())

    def shortfall(self) -> Prose | None:
        """Why these points are too few. Few are enough where the givens allow no others."""
        if self.too_large:
            return Prose("it is too large for the search to try at several sizes")
        if _needs_infinite_spaces(self.space):
            return Prose("an extremum on a measure space need not be attained, and the search tries finite spaces only")
        if _may_be_tied(self.space):
            return Prose("the inequality is strict, and a given allows its two sides to be equal")
        if scarce := self._scarce():
            slot = Slots()
            return Prose(f"too few values of {', '.join(map(slot, scarce))} were found that meet the givens", *slot)
        if self.points < MANY_POINTS and not self._is_single_point():
            return Prose(f"too few valid points were found, only {self.points}")
        return None

    def unreached(self) -> tuple[Term, ...]:
        return tuple(branch for branch, count in self.branches.items() if not count)

    def _is_single_point(self) -> bool:
        """Whether there is one point at each size."""
        return not self._unfixed(self.space.variables)

    def _scarce(self) -> list[Symbol]:
        return self._unfixed([x for x, seen in self._values.items() if len(seen) < _MANY_VALUES])

    def _unfixed(self, unknowns: list[Symbol]) -> list[Symbol]:
        """Those that are left when each equation among the givens has fixed one."""
        left = [x for x in unknowns if not self._has_one_value(x)]
        options = [[x for x in left if _fixes(fact, x)] for fact in self.space.facts]
        for fixed in sorted(options, key=len):
            if remaining := [x for x in fixed if x in left]:
                left.remove(remaining[0])
        return left

    def _has_one_value(self, x: Symbol) -> bool:
        limits = self.space.limits[x]
        squeezed = any((bound, -side) in limits for bound, side in limits)
        return squeezed or any(c.law == x and c.target is not None for c in self.space.constraints)

    def _is_finite(self, x: Symbol) -> bool:
        """Whether x has finitely many values, all of which the draws reach."""
        if isinstance(x.sort, Letter) or (isinstance(x.sort, Table) and x.sort.kind is Kind.EVENT):
            return True
        return x.sort == INTEGER and {side for _, side in self.space.limits[x]} == {-1, 1}


def _margins(floats: Floats, statement: Term, batch: Batch) -> Array:
    return np.broadcast_to(floats.margin(statement), batch.count)


def _needs_infinite_spaces(space: Space) -> bool:
    measures = (x.sort for x in space.variables if isinstance(x.sort, Table) and x.sort.kind is Kind.MEASURE)
    points = {Letter(alphabet) for measure in measures for alphabet in measure.alphabets}
    return any(term.op in ("sup", "inf") and term.args[0].sort in points for term in walk(space.statement))


def _may_be_tied(space: Space) -> bool:
    """Whether a given is the weak form of a strict part of the statement, so that all rests on that bound."""
    weak = {frozenset(fact.args) for fact in space.facts if fact.op == "le"}
    weak -= {frozenset(fact.args) for fact in space.facts if fact.op in ("lt", "ne")}
    return any(part.op in ("lt", "ne") and frozenset(part.args) in weak for part in conjuncts(space.statement))


def _fixes(fact: Term, x: Symbol) -> bool:
    """Whether an equation has just one solution for x, whatever the other unknowns are."""
    while fact.op == "forall" and isinstance(fact.args[0].sort, Letter):
        fact = fact.args[1]
    if fact.op != "eq" or x not in fact.free:
        return False
    for side, other in (fact.args, fact.args[::-1]):
        if x not in other.free and (side == x or (side.op == "at" and side.args[0] == x)):
            return True
    solved = moves.isolate(x, fact.args[0] - fact.args[1], ZERO) if x.sort in (REAL, INTEGER) else None
    return solved is not None and solved[1] != 0


def branches(statement: Term) -> list[Term]:
    """The conditions under which each minimum, absolute value, case or connective takes each of its forms."""
    found = (
        branch
        for term in walk(statement)
        for branch in _branches_of(term)
        if branch.free and branch.free <= statement.free and not _varies(branch)
    )
    return list(dict.fromkeys(found))


def _ways_to_meet(givens: tuple[Term, ...]) -> list[Term]:
    """The sides of each "or" in the givens, and in their domains: xʸ = z may hold at a negative x and a whole y."""
    ways: list[Term] = []
    for given in givens:
        for fact in (*conjuncts(expand(given)), *map(expand, necessary_conditions(given))):
            if len(sides := _sides(fact)) > 1 and _is_elementary(fact) and fact.free <= given.free:
                ways += (side for side in sides if side.free and not _varies(side))
    return ways


def _is_elementary(fact: Term) -> bool:
    from verify.backends.smt import is_expressible  # z3 is slow to load, and few givens have an "or"

    return is_expressible(fact)


def _sides(statement: Term) -> list[Term]:
    match statement.op, statement.args:
        case "or", options:
            return [side for option in options for side in _sides(option)]
        case "implies", (antecedent, consequent):
            return [*_sides(negation(antecedent)), *_sides(consequent)]
        case "not", (denied,) if denied.op == "and":
            return [side for part in denied.args for side in _sides(negation(part))]
    return [statement]


def _varies(branch: Term) -> bool:
    """Whether it is about an outcome or a letter, and so has no one truth at a point."""
    return bool(random_parts(branch)) or any(isinstance(t.sort, Table) for p in conjuncts(branch) for t in p.args)


def _branches_of(term: Term) -> Iterator[Term]:
    if isinstance(term.sort, Table):
        return
    match term.op, term.args:
        case "min" | "max", options:
            beats, distinct = lt if term.op == "min" else gt, dict.fromkeys(options)
            yield from (all_of(*(beats(a, b) for b in distinct if b != a)) for a in distinct)
        case "abs" | "positive_part" | "sign", (x,):
            yield from (gt(x, 0), lt(x, 0))
        case "floor" | "ceil", (x,):
            yield gt(x, 1)
        case "mod", (x, modulus) if rational(modulus) != 1:
            yield gt(x, modulus)
        case "indicator", (test,):
            yield from (test, negation(test))
        case "implies", (test, _):
            yield test
        case "or", options:
            yield from map(negation, options)
        case "cases", parts:
            tests = parts[1::2]
            for i, test in enumerate(tests):
                yield all_of(*(negation(earlier) for earlier in tests[:i] if earlier != TRUE), test)
