"""The points of a claim, over a few sizes, and what they show of a statement."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from verify.backends.evaluation import Array, Sizes, Unevaluable
from verify.language.claims import Claim
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, Matrix
from verify.language.terms import Symbol, Term, canonical, fresh, has, size, substitute, walk
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.logic import conjuncts, implies
from verify.search.generic.facts import is_numeric, is_random, lowered, value_sort
from verify.search.generic.means import MeanScope
from verify.search.generic.planning import plan_for
from verify.search.generic.roles import changes_variable, is_improper, nesting, roles_in, unknowns_under
from verify.search.generic.scope import OVERHEAD, SMALL, Exhausted, Meter, Scope, is_zero
from verify.search.generic.showings import WORK, Showing, everywhere, gap_in, tame, together, usual_ranges, witness_in
from verify.search.generic.sizes import sizes_for
from verify.search.generic.solving import FEW, meet
from verify.search.generic.unknowns import POSITIVE, UNIT, Batch

_WORK_TO_MEET = 6_000_000  # entries, for the hypotheses at one size
# Arrays that do not fit one another raise the last two. Points only guide, so a guess that breaks has shown nothing.
_NUMERICAL_FAULTS = (Exhausted, Unevaluable, RecursionError, SortError, ValueError, LookupError)


class Points:
    """Points that meet a claim's hypotheses, but for those in `unmet`. They are found when they are first needed."""

    def __init__(self, claim: Claim, seed: int = 0, meter: Meter | None = None) -> None:
        self.claim, self.seed = claim, seed
        self._plan = plan = plan_for(claim)
        self._checks, self._live = plan.bearing_on(claim.statement)
        used = (fact.saying(fact.core) for fact, f in plan.definitions.items() if f in self._live)
        self._terms = [lowered(claim.statement), *self._checks, *map(lowered, used)]
        idle = {fact.source for fact, f in plan.definitions.items() if f not in self._live}
        said = [lowered(h) for h in claim.hypotheses if h not in idle and not self._live.isdisjoint(h.free)]
        self._roles = roles_in([*self._terms, *said], claim, plan)
        self._choices: dict[bool, list[Sizes]] = {}
        self._dropped: dict[bool, list[Term]] = {}
        self._scopes: dict[tuple[bool, int], Scope | None] = {}
        self._showings: dict[Term, Showing] = {}
        self._glances: dict[bool, Scope | None] = {}
        self._meter = meter or Meter()
        self._meter.note(OVERHEAD * (10 + sum(map(size, (*self._terms, *said))) // 2))
        self._left_to_meet = 2 * _WORK_TO_MEET

    @property
    def effort(self) -> int:
        """All the work done so far, in entries of arrays. About 60 million take a second."""
        return self._meter.spent

    @property
    def is_dear(self) -> bool:
        """Whether the statement takes a quadrature or the like."""
        return nesting(self._terms[0]) > 0 or self._needs_lebesgue or bool(self._plan.laws)

    @property
    def unmet(self) -> tuple[Term, ...]:
        """The hypotheses that could not be met or evaluated, and were left out."""
        with np.errstate(all="ignore"):
            next(self._each_size(False), None)
        return self._left_out(False)

    def test(self, statement: Term) -> Showing:
        if statement not in self._showings:
            with np.errstate(all="ignore"):
                try:
                    self._showings[statement] = self._test(statement)
                except _NUMERICAL_FAULTS:
                    self._showings[statement] = Showing(reason="it cannot be evaluated")
        return self._showings[statement]

    def may_hold(self, statement: Term) -> bool:
        """A quick look, at one size and at the tamest points only. False if it would not hold even within ranges."""
        self._meter.note(10 * OVERHEAD)
        with np.errstate(all="ignore"), suppress(*_NUMERICAL_FAULTS):  # an edit may be ill-sorted within a definition
            for is_lebesgue in (False, True)[: 1 + (self._needs_lebesgue and nesting(self._terms[0]) < 2)]:
                scope = self._glance(is_lebesgue)
                if scope is not None:
                    truths = self._truths(scope, everywhere(statement), WORK // 4)
                    tamest = truths[tame(scope, UNIT)]
                    if (truths > 0).any() and not ((tamest if tamest.any() else truths) < 0).any():
                        return True
        return False

    def values(self, term: Term) -> Array:
        """The values of a term at a few points of one size, shaped (points, rows, columns); NaN where it has none."""
        with np.errstate(all="ignore"), suppress(*_NUMERICAL_FAULTS):
            if (scope := self._glance(False)) is not None:
                self._meter.allow(WORK // 4)
                return scope.plain(lowered(term))
        return np.full((1, 1, 1), np.nan)

    def varies_with(self, term: Term, x: Symbol) -> bool:
        """Whether the term clearly changes with a symbol, of which the hypotheses give at most a range."""
        plan = self._plan
        is_free = x not in plan.rules and x not in plan.shapes and x not in plan.choices and not is_random(x)
        is_free &= (
            not any(x in needs for needs in plan.needs.values()) and x.sort != INTEGER and is_numeric(value_sort(x))
        )
        if not is_free or any(x in plan.reach(check) and not _is_a_range(check) for check in self._checks):
            return False
        if self._needs_lebesgue and changes_variable(self._terms[0]):  # the discrete measure would mislead
            return False
        before, after = self.values(term), self.values(substitute(term, {x: Symbol(f"#{x}", x.sort)}))
        with np.errstate(all="ignore"):
            return bool((np.abs(before - after) > 1e-3 * (np.abs(before) + np.abs(after)) + 1e-6).any())

    # Finding the points

    def _left_out(self, is_lebesgue: bool) -> tuple[Term, ...]:
        sources = {*self._plan.unmet, *(self._plan.checks[check] for check in self._dropped.get(is_lebesgue, ()))}
        return tuple(hypothesis for hypothesis in self.claim.hypotheses if hypothesis in sources)

    def _sizes(self, is_lebesgue: bool) -> list[Sizes]:
        if is_lebesgue not in self._choices:
            is_dear = any(isinstance(t.sort, Matrix) for t in self._integrated(is_lebesgue))
            self._choices[is_lebesgue] = sizes_for(self.claim, self._roles.alphabets, is_dear)
        return self._choices[is_lebesgue]

    def _integrated(self, is_lebesgue: bool) -> Iterator[Term]:
        """The variables whose dimension the work grows with."""
        for part in (part for term in self._terms for part in walk(term)):
            if part.op == "volume_integral" and is_lebesgue:
                yield part.args[0]
        laws = self._plan.laws
        yield from (Symbol("_", value_sort(f)) for f in laws if sum(map(len, self._roles.members.values())) > 1)

    def _open(self, batch: Batch, copies: int) -> Scope:
        self._meter.note(OVERHEAD * (2 + 10 * sum(map(len, self._roles.members.values()))))
        return MeanScope(self._plan, self._roles, batch, self._meter, copies)

    def _wanted(self, is_lebesgue: bool) -> int:
        """The points at each size. A false equation fails nearly everywhere, so it takes fewer."""
        depth, sizes = max(map(nesting, self._terms)), min(len(self._sizes(is_lebesgue)), 2)
        if self.claim.statement.op == "eq":
            return FEW if depth else 4 * FEW // sizes
        if self._needs_lebesgue and not is_lebesgue:
            return 2 * FEW
        return (8 * FEW // sizes, 2 * FEW, FEW)[min(depth, 2)]

    def _found(self, is_lebesgue: bool, number: int, may_drop: bool) -> tuple[Scope | None, list[Term]]:
        choices = self._sizes(is_lebesgue)
        wanted = self._wanted(is_lebesgue)
        dropped = [] if may_drop else self._dropped[is_lebesgue]
        checks = [check for check in self._checks if check not in dropped]
        batch = Batch(self.seed + 1000 * number, choices[number], np.arange(wanted), is_lebesgue)
        if self._left_to_meet <= 0:
            return None, checks
        self._meter.allow(_WORK_TO_MEET)
        start = self._meter.spent
        try:
            if self._roles.members:
                wanted = min(wanted, max(3000 // self._open(batch, 1).space.cells // 4 * 4, FEW))
            is_cheap = not any(nesting(check) or any(map(is_random, check.free)) for check in checks)
            rows = max(4 * wanted, 8 * FEW) if is_cheap else 2 * wanted
            batch = replace(batch, rows=np.arange(rows if checks else wanted))
            batch, more = meet(self._open, batch, checks, wanted, may_drop)
        except _NUMERICAL_FAULTS:
            return None, checks
        finally:
            self._left_to_meet -= self._meter.spent - start
        return self._open(batch, 3) if len(batch.rows) else None, more

    def _each_size(self, is_lebesgue: bool) -> Iterator[Scope]:
        choices = self._sizes(is_lebesgue)
        if is_lebesgue not in self._dropped:
            # XᵀX = I cannot be met at every size, so a hypothesis is dropped only if two sizes fail it.
            tries = [self._found(is_lebesgue, 0, may_drop=True)]
            if tries[0][1] and len(self.claim.dimensions) > 1 and len(choices) > 1:
                tries.append(self._found(is_lebesgue, 1, may_drop=True))
            fewest = self._dropped[is_lebesgue] = min((dropped for _, dropped in tries), key=len)
            self._scopes |= {(is_lebesgue, k): scope if own == fewest else None for k, (scope, own) in enumerate(tries)}
        for number in range(len(choices)):
            if (is_lebesgue, number) not in self._scopes:
                self._scopes[is_lebesgue, number] = self._found(is_lebesgue, number, may_drop=False)[0]
            if (scope := self._scopes[is_lebesgue, number]) is not None:
                yield scope

    def _glance(self, is_lebesgue: bool) -> Scope | None:
        """The first size at which the claim's own statement has a value. For an equation, a few of its points."""
        if is_lebesgue not in self._glances:
            own = everywhere(self.claim.statement)
            usable = (scope for scope in self._each_size(is_lebesgue) if self._truths(scope, own).any())
            scope = next(usable, None) or next(self._each_size(is_lebesgue), None)
            if scope is not None and self.claim.statement.op == "eq":
                is_tame, truths = tame(scope, UNIT), self._truths(scope, own)
                others = np.argsort(np.select([is_tame, truths < 0, truths > 0], [3, 0, 1], 2), kind="stable")
                few = 1 if nesting(self._terms[0]) else 2
                scope = self._open(scope.batch.take(np.union1d(np.flatnonzero(is_tame)[:few], others[:few])), 3)
            self._glances[is_lebesgue] = scope
        return self._glances[is_lebesgue]

    def _for(self, claim: Claim, seed: int = 0) -> "Points":
        return Points(claim, self.seed + seed, self._meter)

    @cached_property
    def _needs_lebesgue(self) -> bool:
        return any(map(self._is_formal, self._terms))

    def _is_formal(self, term: Term) -> bool:
        """Whether a discrete measure stands for Lebesgue's in it, or a finite sum for a series."""
        improper = filter(is_improper, walk(term))
        return any(t.op == "volume_integral" or unknowns_under(t, self._plan) for t in improper)

    # Testing

    def _truths(self, scope: Scope, statement: Term, work: int = WORK) -> Array:
        """The margin at each point. It is 0 where the statement is undefined, or is true only as 0 = 0."""
        self._meter.allow(work)
        try:
            truths = scope.margin(statement)
            if statement.op in ("eq", "le") and truths.any() and is_numeric(statement.args[0].sort):
                is_chance = has(statement, "cases") and any(map(is_mean, walk(statement)))
                if is_chance or not any(map(is_zero, statement.args)):
                    vanishes = scope.scale(statement)[0, :, 0, 0] <= 10 * SMALL
                    return np.where(vanishes & (truths > 0) & bool(statement.free), 0.0, truths)
        except _NUMERICAL_FAULTS:
            scope.obstacles.append("it takes too much work")
            return np.zeros(len(scope.batch.rows))
        return truths

    def _test(self, statement: Term) -> Showing:
        match statement.op, statement.args:
            case "and", parts:
                return together([self.test(part) for part in parts])
            case "iff", (left, right):
                return together([self.test(implies(left, right)), self.test(implies(right, left))])
            case "implies", (premise, body) if OMEGA not in statement.free:
                narrower = self._for(self.claim.assuming(*conjuncts(premise)).showing(body))
                if set(narrower.unmet) - set(self.unmet):
                    return Showing(reason="no point was found that meets its premise")
                return narrower.test(body)
            case "forall", (x, body) if x.sort != OUTCOME and not has(body, "exists"):
                assert isinstance(x, Symbol)
                body = substitute(body, {x: fresh(x.name, x.sort, statement, *self.claim.hypotheses)})
                return self._for(self.claim.showing(body)).test(body)
        if self._strangers(statement) or not Claim(statement).dimensions <= self.claim.dimensions:
            return self._for(self.claim.showing(statement)).test(statement)
        showing = self._shown(statement, False)
        is_formal = self._needs_lebesgue or self._is_formal(lowered(statement))
        if is_formal and not showing.holds and nesting(lowered(statement)) <= 2:
            true = self._shown(statement, True)
            if set(self._left_out(True)) <= set(self.unmet) and (true.holds or true.differs):
                return true
            if true.count or changes_variable(lowered(statement)):
                return replace(showing, fails=False, never=False, reason="its integrals are not known closely enough")
        return showing

    def _strangers(self, statement: Term) -> set[Symbol]:
        """Symbols that the points were not made for."""
        new = statement.free - self._live - {OMEGA}
        given = {x for hypothesis in self.claim.hypotheses for x in hypothesis.free}
        return {x for x in new if x in given or is_random(x) or not is_numeric(x.sort)}

    def _shown(self, statement: Term, is_lebesgue: bool) -> Showing:
        closed = everywhere(statement)
        seen: list[tuple[Scope, Array]] = []
        obstacles: list[str] = []
        for scope in self._each_size(is_lebesgue):
            before = len(scope.obstacles)
            truths = self._truths(scope, closed)
            obstacles += scope.obstacles[before:] or scope.obstacles
            seen += [(scope, truths)] if truths.any() else []
            if len(seen) == 2 or (not seen and obstacles):
                break
        if not seen:
            return Showing(reason=obstacles[0] if obstacles else "it has a value at no point")
        margins = np.concatenate([truths[truths != 0] for _, truths in seen])
        gap = max(gap_in(scope, closed, truths) for scope, truths in seen)
        if (margins < 0).any():
            stand_ins = set().union(*(scope.stand_ins for scope, _ in seen))
            fails = self._differs_elsewhere(closed, stand_ins)
            return Showing(
                fails=fails,
                never=fails and bool((margins < 0).all()),
                differs=True,
                count=len(margins),
                gap=gap,
                reason="" if fails else "some of its parts cannot be evaluated",
                _witness=lambda: witness_in(statement, seen),
                _within=lambda: self._within(statement, seen),
            )
        is_enough = len(margins) >= (FEW // 2 if closed.op == "eq" else FEW) or not self._plan.reach(closed)
        is_enough = is_enough and not self._is_only_symmetric(closed, seen)
        if not is_enough or len(seen) < min(2, len(self._sizes(is_lebesgue))) or not self._counts_vary(closed, seen):
            return Showing(count=len(margins), gap=gap, reason="it has a value at too few points")
        return Showing(holds=True, count=len(margins), gap=gap)

    def _is_only_symmetric(self, statement: Term, seen: list[tuple[Scope, Array]]) -> bool:
        """Whether solving for the hypotheses has left no valid point at which a square matrix lacks symmetry."""
        if all(scope.batch.moves is None for scope, _ in seen):
            return False
        plan = self._plan
        sorts = map(
            value_sort, plan.reach(statement) - plan.formulas - plan.symmetric - plan.definite - set(plan.bases)
        )
        is_general = any(isinstance(sort, Matrix) and sort.rows == sort.columns for sort in sorts)
        return is_general and not any(truths[~scope.batch.is_definite.ravel()].any() for scope, truths in seen)

    def _counts_vary(self, statement: Term, seen: list[tuple[Scope, Array]]) -> bool:
        """Whether each count takes two values at the valid points, if it does at all."""
        for n in statement.free.intersection(self._roles.counts):
            values = [(scope.plain(n).ravel(), truths) for scope, truths in seen]
            valid, every = ({x for row, t in values for x in row[(t != 0) | any_]} for any_ in (False, True))
            if len(valid) < min(2, len(every)):
                return False
        return True

    def _differs_elsewhere(self, statement: Term, stand_ins: set[Term]) -> bool:
        """Whether the statement is free of stand-ins, or is an equation with the same ones on both sides."""
        if self._plan.is_probed and statement.op != "eq":
            return False
        if not stand_ins:
            return True
        given = [*self._checks, *(rule.body for rule in self._plan.rules.values())]
        if any(t in stand_ins for part in given for t in walk(part)):
            return False
        sides = [{canonical(t) for t in walk(side) if t in stand_ins} for side in statement.args]
        if statement.op not in ("eq", "le", "lt"):
            return not any(t in stand_ins for t in walk(statement)) and not has(statement, "has_law", "same_law")
        are_numbers = all(is_numeric(t.sort) for t in sides[0])  # a coarse σ-algebra changes every mean given it
        return not any(sides) or (statement.op == "eq" and sides[0] == sides[1] and are_numbers)

    def _within(self, statement: Term, seen: list[tuple[Scope, Array]]) -> tuple[Term, ...] | None:
        def passes(regime: int) -> bool:
            return not any((truths[tame(scope, regime)] < 0).any() for scope, truths in seen)

        def holds(ranges: list[Term]) -> bool:
            narrower = self._for(self.claim.assuming(*ranges).showing(statement), 1)
            return narrower.test(statement).holds and set(narrower.unmet) <= set(self.unmet)

        if not passes(UNIT) or not any((truths > 0).any() for _, truths in seen):
            return None
        symbols = sorted(self._plan.reach(statement) - self._plan.formulas - set(self._plan.bases), key=repr)
        symbols = [x for x in symbols if x not in self._roles.counts and x not in self._roles.indices]
        options = [usual_ranges(x, not passes(POSITIVE)) for x in symbols if x not in self._plan.slopes]
        options = [[r for r in ranges if r not in self.claim.hypotheses] for ranges in options]
        ranges = [r for ranges in options for r in reversed(ranges)]
        last = self.effort + WORK
        if not ranges or not holds(ranges):
            return None
        for candidate in takewhile(lambda _: self.effort < last, list(ranges)):
            fewer = [r for r in ranges if r != candidate]
            ranges = fewer if fewer and holds(fewer) else ranges
        return tuple(r for own in options for r in own if r in ranges)


def _is_a_range(check: Term) -> bool:
    return not has(check, "eq") or check.op == "ne"
