"""The points of a claim, over a few sizes, and what they show of a statement."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from verify.backends.evaluation import Array, Sizes, Unevaluable
from verify.language.claims import Claim, Prose, Slots
from verify.language.errors import SortError
from verify.language.sorts import INTEGER, OUTCOME, REAL, Function, Matrix, Table, is_scalar
from verify.language.terms import Symbol, Term, canonical, fresh, has, substitute, walk
from verify.operators.any_law import OMEGA, is_mean
from verify.operators.functions import call
from verify.operators.logic import RELATIONS, conjuncts, eq, forall, ge, gt, implies, lt, succ
from verify.operators.matrices import transpose, zeros_like
from verify.search.generic.plan import is_random, literal_bounds, lowered, plan_for, value_sort
from verify.search.generic.roles import is_improper, roles_in, unknowns_under
from verify.search.generic.scope import SMALL, Exhausted, Scope, is_polynomial, is_zero
from verify.search.generic.solving import FEW, meet
from verify.search.generic.unknowns import POSITIVE, UNIT, Batch

# Each row gives the dimensions in turn. Between them the rows put each pair in both orders, at different distances.
_DIMENSIONS = ((3, 2, 4, 5), (2, 4, 5, 3), (5, 3, 2, 4), (4, 5, 3, 2), (2, 2, 2, 2), (3, 3, 3, 3))
_SMALL_DIMENSIONS = ((2, 1, 2, 1), (1, 2, 1, 2), (2, 2, 2, 2), (3, 2, 1, 2))
_ALPHABETS = ((3, 2, 2), (2, 3, 2), (2, 2, 3))
_LARGEST_DIMENSION = 40
_WORK = 25_000_000  # entries, for one statement at one batch
_WORK_TO_MEET = 120_000_000  # and for the hypotheses of a claim
_NUMERICAL_FAULTS = (Exhausted, Unevaluable, RecursionError, SortError, np.linalg.LinAlgError)


@dataclass(frozen=True)
class Showing:
    """What the points show of a statement. If it neither holds nor fails, it is unknown."""

    holds: bool = False  # true at every valid point, and there are enough of them for a slip to have shown
    fails: bool = False  # clearly false at some point
    never: bool = False  # it fails, and is true at no point
    differs: bool = False  # false at some point, though perhaps only through a value that stands in for another
    count: int = 0  # of the valid points
    gap: float = 0.0  # the largest difference of the sides, relative to the larger
    reason: str = ""  # why it is unknown
    _witness: Callable[[], Prose | None] = field(default=lambda: None, repr=False, compare=False)
    _within: Callable[[], tuple[Term, ...] | None] = field(default=lambda: None, repr=False, compare=False)

    @cached_property
    def witness(self) -> Prose | None:
        return self._witness()

    @cached_property
    def within(self) -> tuple[Term, ...] | None:
        """If it is false somewhere: the fewest usual ranges within which it holds. Each one tried takes new points."""
        return self._within()


@lru_cache(maxsize=1 << 12)
def _nesting(term: Term) -> int:
    """The depth of the binders that take a quadrature or the like."""
    inner = max(map(_nesting, term.args), default=0)
    is_long = term.op in ("integral", "limit", "sup", "inf") or is_improper(term)
    if term.op == "average" and not is_mean(term):
        is_long = not is_polynomial(term.args[2], term.args[0])
    return inner + is_long


class Points:
    """Points that meet a claim's hypotheses, but for those in `unmet`. They are found when they are first needed."""

    def __init__(self, claim: Claim, seed: int = 0) -> None:
        self.claim, self.seed = claim, seed
        self._plan = plan = plan_for(claim)
        self._terms = [lowered(claim.statement), *plan.checks]
        self._roles = roles_in([*self._terms, *map(lowered, claim.hypotheses)], claim.dimensions, plan)
        self._choices: dict[bool, list[Sizes]] = {}
        self._dropped: dict[bool, list[Term]] = {}
        self._scopes: dict[tuple[bool, int], Scope | None] = {}
        self._showings: dict[Term, Showing] = {}
        self._work = _WORK_TO_MEET
        self._latest: Scope | None = None
        self._usables: dict[bool, Scope | None] = {}
        self.effort = 0  # the work that tests have taken so far, in entries of arrays

    @property
    def unmet(self) -> tuple[Term, ...]:
        """The hypotheses that could not be met or evaluated, and were left out."""
        with np.errstate(all="ignore"):
            next(self._each_size(False), None)
        return self._left_out(False)

    def test(self, statement: Term) -> Showing:
        if statement not in self._showings:
            with np.errstate(all="ignore"):
                self._showings[statement] = self._test(statement)
        return self._showings[statement]

    def may_hold(self, statement: Term) -> bool:
        """A quick look, at one size and at the tamest points only. False if it would not hold even within ranges."""
        with np.errstate(all="ignore"):
            for is_lebesgue in (False, True)[: 1 + (self._needs_lebesgue and _nesting(self._terms[0]) < 2)]:
                scope = self._usable(is_lebesgue)
                if scope is not None:
                    truths = self._truths(scope, _closed(statement))
                    tame = truths[_tame(scope, UNIT)]
                    if (truths > 0).any() and not ((tame if tame.any() else truths) < 0).any():
                        return True
        return False

    def values(self, term: Term) -> Array:
        """The values of a term at the points of one size, shaped (points, rows, columns); NaN where it has none."""
        with np.errstate(all="ignore"):
            scope = self._usable(False)
            try:
                if scope is not None:
                    scope.work = _WORK
                    return scope.plain(lowered(term))
            except _NUMERICAL_FAULTS:
                pass
        return np.full((1, 1, 1), np.nan)

    # Finding the points

    def _left_out(self, is_lebesgue: bool) -> tuple[Term, ...]:
        sources = {*self._plan.unmet, *(self._plan.checks[check] for check in self._dropped.get(is_lebesgue, ()))}
        return tuple(hypothesis for hypothesis in self.claim.hypotheses if hypothesis in sources)

    def _sizes(self, is_lebesgue: bool) -> list[Sizes]:
        if is_lebesgue in self._choices:
            return self._choices[is_lebesgue]
        dimensions = sorted(self.claim.dimensions, key=repr)
        is_dear = any(isinstance(t.sort, Matrix) for t in self._integrated(is_lebesgue))
        limits = [literal_bounds(self.claim, size) for size in dimensions]
        choices = self._choices[is_lebesgue] = []
        for turn, row in enumerate(_SMALL_DIMENSIONS if is_dear else _DIMENSIONS):
            sizes = {}
            for k, (size, (low, high)) in enumerate(zip(dimensions, limits, strict=True)):
                sizes[size] = max(1, min(row[k % 4] + max(low - 2, 0), high or _LARGEST_DIMENSION, _LARGEST_DIMENSION))
            for k, alphabet in enumerate(self._roles.alphabets):
                is_few = len(self._roles.alphabets) == 1
                sizes[alphabet] = (
                    (3, 4, 2)[turn % 3] if is_few else _ALPHABETS[turn % 3][k % 3] + (turn == 1 and k == 0) * 2
                )
            choices += [] if sizes in choices else [sizes]
        return choices

    def _integrated(self, is_lebesgue: bool) -> Iterator[Term]:
        """The variables whose dimension the work grows with."""
        for part in (part for term in self._terms for part in walk(term)):
            if part.op == "volume_integral" and is_lebesgue:
                yield part.args[0]
        laws = self._plan.laws
        yield from (Symbol("_", value_sort(f)) for f in laws if sum(map(len, self._roles.members.values())) > 1)

    def _open(self, batch: Batch, copies: int) -> Scope:
        if self._latest is not None:
            self._work -= _WORK - self._latest.work
        self._latest = scope = Scope(self._plan, self._roles, batch, copies)
        scope.work = _WORK if self._work > 0 else 0
        self._work += _WORK - scope.work
        return scope

    def _found(self, is_lebesgue: bool, number: int, may_drop: bool) -> tuple[Scope | None, list[Term]]:
        choices = self._sizes(is_lebesgue)
        nesting = max(_nesting(term) for term in self._terms)
        is_formal = self._needs_lebesgue and not is_lebesgue
        wanted = (
            2 * FEW
            if is_formal and nesting > 2
            else 32
            if is_formal
            else (64 // min(len(choices), 2), 16, FEW)[min(nesting, 2)]
        )
        dropped = [] if may_drop else self._dropped[is_lebesgue]
        checks = [check for check in self._plan.checks if check not in dropped]
        batch = Batch(self.seed + 1000 * number, choices[number], np.arange(wanted), is_lebesgue)
        try:
            if self._roles.members:
                wanted = int(np.clip(3000 // self._open(batch, 1).space.cells // 4 * 4, FEW + 4, wanted))
            is_cheap = not any(_nesting(check) or any(map(is_random, check.free)) for check in checks)
            batch = replace(batch, rows=np.arange(wanted * (4 if is_cheap else 2) if checks else wanted))
            batch, more = meet(self._open, batch, checks, wanted, may_drop)
        except _NUMERICAL_FAULTS:
            return None, checks
        self._latest = None
        return Scope(self._plan, self._roles, batch) if len(batch.rows) else None, more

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

    def _usable(self, is_lebesgue: bool) -> Scope | None:
        """The first size at which the claim's own statement has a value, or else the first."""
        if is_lebesgue not in self._usables:
            own = _closed(self.claim.statement)
            usable = (scope for scope in self._each_size(is_lebesgue) if self._truths(scope, own).any())
            self._usables[is_lebesgue] = next(usable, None) or next(self._each_size(is_lebesgue), None)
        return self._usables[is_lebesgue]

    @cached_property
    def _needs_lebesgue(self) -> bool:
        return any(map(self._is_formal, self._terms))

    def _is_formal(self, term: Term) -> bool:
        """Whether a discrete measure stands for Lebesgue's in it, or a finite sum for a series."""
        improper = filter(is_improper, walk(term))
        return any(t.op == "volume_integral" or unknowns_under(t, self._plan) for t in improper)

    # Testing

    def _truths(self, scope: Scope, statement: Term) -> Array:
        """The margin at each point. It is 0 where the statement is undefined, or is true only as 0 = 0."""
        scope.work = _WORK
        try:
            truths = scope.margin(statement)
            if statement.op in ("eq", "le") and truths.any() and _is_numeric(statement.args[0]):
                is_chance = has(statement, "cases") and any(map(is_mean, walk(statement)))
                if is_chance or not any(map(is_zero, statement.args)):
                    vanishes = scope.scale(statement)[0, :, 0, 0] <= (0 if not statement.free else 10 * SMALL)
                    return np.where(vanishes & (truths > 0) & bool(statement.free), 0.0, truths)
        except _NUMERICAL_FAULTS:
            scope.obstacles.append("it takes too much work")
            return np.zeros(len(scope.batch.rows))
        finally:
            self.effort += _WORK - scope.work
        return truths

    def _test(self, statement: Term) -> Showing:
        match statement.op, statement.args:
            case "and", parts:
                return _together([self.test(part) for part in parts])
            case "iff", (left, right):
                return _together([self.test(implies(left, right)), self.test(implies(right, left))])
            case "implies", (premise, body) if OMEGA not in statement.free:
                narrower = Points(self.claim.assuming(*conjuncts(premise)).showing(body), self.seed)
                if set(narrower.unmet) - set(self.unmet):
                    return Showing(reason="no point was found that meets its premise")
                return narrower.test(body)
            case "forall", (x, body) if x.sort != OUTCOME and not has(body, "exists"):
                assert isinstance(x, Symbol)
                body = substitute(body, {x: fresh(x.name, x.sort, statement, *self.claim.hypotheses)})
                return Points(self.claim.showing(body), self.seed).test(body)
        if (
            not statement.free.isdisjoint(self._strangers(statement))
            or not Claim(statement).dimensions <= self.claim.dimensions
        ):
            return Points(self.claim.showing(statement), self.seed).test(statement)
        showing = self._shown(statement, False)
        is_formal = self._needs_lebesgue or self._is_formal(lowered(statement))
        if is_formal and not showing.holds and _nesting(lowered(statement)) <= 2:
            true = self._shown(statement, True)
            if set(self._left_out(True)) <= set(self.unmet) and (true.holds or true.differs):
                return true
            if true.count or _changes_variable(lowered(statement)):
                return replace(showing, fails=False, never=False, reason="its integrals are not known closely enough")
        return showing

    def _strangers(self, statement: Term) -> set[Symbol]:
        """Symbols that the space or the sizes were not made for."""
        new = statement.free - set(self.claim.symbols)
        return {x for x in new if is_random(x) or not (is_scalar(x.sort) or isinstance(x.sort, Matrix) or x == OMEGA)}

    def _shown(self, statement: Term, is_lebesgue: bool) -> Showing:
        closed = _closed(statement)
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
        gap = max(_gap(scope, closed, truths) for scope, truths in seen)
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
                _witness=lambda: self._witness(statement, seen),
                _within=lambda: self._within(statement, seen),
            )
        is_enough = len(margins) >= (FEW // 2 if closed.op == "eq" else FEW) or not self._plan.reach(closed)
        if not is_enough or len(seen) < min(2, len(self._sizes(is_lebesgue))) or not self._counts_vary(closed, seen):
            return Showing(count=len(margins), gap=gap, reason="it has a value at too few points")
        return Showing(holds=True, count=len(margins), gap=gap)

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
        if not stand_ins:
            return True
        if any(t not in walk(statement) for t in stand_ins) and statement == _closed(self.claim.statement):
            return False  # one lies in a hypothesis or a definition
        sides = [{canonical(t) for t in walk(side) if t in stand_ins} for side in statement.args]
        if statement.op not in ("eq", "le", "lt"):
            return False
        return not any(sides) or (statement.op == "eq" and sides[0] == sides[1])

    def _within(self, statement: Term, seen: list[tuple[Scope, Array]]) -> tuple[Term, ...] | None:
        def passes(regime: int) -> bool:
            return not any((truths[_tame(scope, regime)] < 0).any() for scope, truths in seen)

        def holds(ranges: list[Term]) -> bool:
            narrower = Points(self.claim.assuming(*ranges).showing(statement), self.seed + 1)
            return narrower.test(statement).holds and set(narrower.unmet) <= set(self.unmet)

        if not passes(UNIT):
            return None
        symbols = sorted(self._plan.reach(statement) - self._plan.formulas - set(self._plan.bases), key=repr)
        symbols = [x for x in symbols if x not in self._roles.counts and x not in self._roles.indices]
        options = [_ranges(x, not passes(POSITIVE)) for x in symbols if x not in self._plan.slopes]
        options = [[r for r in ranges if r not in self.claim.hypotheses] for ranges in options]
        ranges = [r for ranges in options for r in reversed(ranges)]
        if not ranges or not holds(ranges):
            return None
        for candidate in list(ranges):
            fewer = [r for r in ranges if r != candidate]
            ranges = fewer if fewer and holds(fewer) else ranges
        return tuple(r for own in options for r in own if r in ranges)

    def _witness(self, statement: Term, seen: list[tuple[Scope, Array]]) -> Prose:
        scope, truths = next((scope, truths) for scope, truths in seen if (truths < 0).any())
        clear = np.where(truths < 0, np.maximum(truths, -0.05) - 0.04 * _tame(scope, POSITIVE).ravel(), np.inf)
        point, slot, scope.work = int(np.argmin(clear)), Slots(), _WORK
        symbols = sorted((statement.free | Claim(statement).dimensions) - {OMEGA}, key=repr)
        with np.errstate(all="ignore"):
            places = [f"{slot(x)} = {scope.plain(x)[point].item():.3g}" for x in symbols if is_scalar(x.sort)]
            if others := [slot(x) for x in symbols if not is_scalar(x.sort)]:
                places.append(f"a generic choice of {_listed(others)}")
            outcome = "it is false"
            if statement.op in RELATIONS and is_scalar(statement.args[0].sort) and _closed(statement).op in RELATIONS:
                left, right = (scope.plain(lowered(side))[point].item() for side in statement.args)
                digits = next((k for k in range(3, 10) if f"{left:.{k}g}" != f"{right:.{k}g}"), 3)
                left, right = (0.0 if abs(side) < 1e-10 * abs(left - right) else side for side in (left, right))
                outcome = f"the left side is {left:.{digits}g} and the right side {right:.{digits}g}"
        return Prose(f"At {_listed(places)}, {outcome}" if places else outcome.capitalize(), *slot)


def _closed(statement: Term) -> Term:
    return lowered(forall(OMEGA, statement) if OMEGA in statement.free else statement)


def _is_numeric(term: Term) -> bool:
    return is_scalar(term.sort) or isinstance(term.sort, Matrix)


def _tame(scope: Scope, regime: int) -> Array:
    return ((scope.batch.regime <= regime) & scope.batch.is_definite).ravel()


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _changes_variable(statement: Term) -> bool:
    """Whether an unknown function under an improper binder is differentiated, or called at more than its variable."""
    for binder in filter(is_improper, walk(statement)):
        calls = (t for t in walk(binder) if t.op == "call")
        if has(binder, "derivative") or any(x.args and x.free & binder.args[0].free for t in calls for x in t.args[1:]):
            return True
    return False


def _gap(scope: Scope, statement: Term, truths: Array) -> float:
    if statement.op not in ("eq", "le", "lt") or not _is_numeric(statement.args[0]):
        return 0.0
    left, right = (scope.plain(side)[truths != 0] for side in statement.args)
    gaps = np.abs(left - right).max((1, 2)) / np.maximum(np.abs(left), np.abs(right)).max((1, 2))
    return float(np.nan_to_num(gaps[np.abs(truths[truths != 0]) > 1e-50]).max(initial=0.0))


def _together(parts: list[Showing]) -> Showing:
    """Of a conjunction: its worst part."""
    worst = min(parts, key=lambda part: (not part.never, not part.fails, not part.differs, part.holds))

    def within() -> tuple[Term, ...] | None:
        ranges = [() if part.holds else part.within for part in parts]
        return None if None in ranges else tuple(dict.fromkeys(r for own in ranges for r in own or ())) or None

    return replace(worst, gap=max(part.gap for part in parts), _within=within)


def _ranges(symbol: Symbol, below_one: bool) -> list[Term]:
    """The usual ranges of a symbol, the mildest first."""
    sort = symbol.sort
    point = [
        OMEGA
        if kind == OUTCOME
        else fresh("ijk"[k % 3] if kind == INTEGER else "xyz"[k % 3] + "'" * (k // 3), kind, symbol)
        for k, kind in enumerate(sort.arguments if isinstance(sort, Function) else ())
    ]
    value = call(symbol, *point) if point else symbol
    if isinstance(value.sort, Matrix) and value.sort.rows == value.sort.columns:
        ranges = [eq(value, transpose(value)), succ(value, zeros_like(value))]
    elif value.sort == REAL or (isinstance(sort, Table) and sort.kind == "function" and sort.value == REAL):
        ranges = [gt(value, 0), lt(value, 1)][: 1 + below_one]
    else:
        ranges = [ge(value, 1)] if value.sort == INTEGER else []
    for x in reversed(point):
        ranges = [forall(x, r) for r in ranges]
    return ranges
