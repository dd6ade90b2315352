"""From floats to the kernel: which points of a batch are checked exactly, and at what precision."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from verify.backends.evaluation import Array, Sizes
from verify.backends.floats import TIE, Floats
from verify.kernel import witness
from verify.kernel.witness import EFFORTS, Counterexample, Point
from verify.language.claims import Prose, Slots
from verify.language.sorts import is_scalar
from verify.language.terms import Term, has
from verify.operators import expand
from verify.operators.logic import all_of
from verify.runtime.budget import Budget, OutOfBudget
from verify.search import exact
from verify.search.draws import SIMPLE, TAME, WILD, Dice
from verify.search.optimise import shrink, simpler, simplicity_order
from verify.search.rounding import fraction
from verify.search.space import Batch, Space, row_length
from verify.search.tally import Tally

QUICK_EFFORTS = EFFORTS[:2]
_PROBING = ((256, False),)
DEEP_PROBING = (*_PROBING, (256, True), (4096, False))
_CLEAR = 1e-7  # a relative violation that rounding cannot explain
_LARGEST_EXACT, _LARGEST_SHRUNK = 20_000, 300  # entries in a point
_MOST_RESTORED = 6  # constraints on a rounded law; restoring each one multiplies the length of its fractions
_DEAREST_PROBE = 200  # milliseconds
_LOST_SHARE = 0.04  # of the ordinary points; quadrature and extrapolation give out at a few


class Found(Exception):
    """Ends a search, from however deep within it."""

    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class Examiner:
    """Keeps count of the points that were tried, and puts those that may be counterexamples to the kernel."""

    def __init__(self, space: Space, budget: Budget, seed: int) -> None:
        self.space, self.budget, self.seed = space, budget, seed
        self.rng = np.random.default_rng(abs(seed))
        self.tally = Tally(space)
        self.consistent = False  # whether some point met the givens beyond doubt
        self.obstacle: str | None = None
        self.suspicion: Prose | None = None
        self.blind_spot: Prose | None = None  # where the givens hold, but the statement could not be evaluated
        self._ordinary = 0  # points drawn at no extreme scale that met the givens
        self._lost: list[Batch] = []  # those of them at which floats gave the statement no value
        self._lost_simple: Batch | None = None
        self._prices: dict[tuple[int, ...], tuple[float, float]] = {}
        self._judged: dict[tuple[Term | tuple[int, bool], ...], bool] = {}
        self._latest_sizes: Sizes = {}  # of the point that the kernel saw last
        self._met_givens = False
        self.unsettled: list[Batch] = []  # points that meet the givens, and at which the statement may fail
        self._patience = 1  # how many candidates of a batch are checked exactly

    def reason(self) -> str:
        if self.obstacle:
            return f"the statement could not be evaluated: {self.obstacle}"
        if self.tally.too_large:
            return "it is too large for the search"
        if self._met_givens:
            return "the statement is undefined, or too large to evaluate, at every point that was tried"
        return "no point was found that meets the givens and at which the statement is defined"

    def examine(self, batch: Batch, tempers: Array | None = None) -> Array:
        """Count a batch's valid points, and follow up its violations. Fresh draws come with their tempers."""
        margin, floats = self.space.assess(batch)
        margin, given = (np.broadcast_to(m, batch.count) for m in (margin, floats.margin(self.space.given)))
        self._met_givens |= bool((given > TIE).any())
        self.obstacle = self.obstacle or next(iter(floats.obstacles), None)
        holds = margin > 0
        holds[self.pursue(batch, margin)] = True
        if len(valid := np.flatnonzero(holds)):
            self.tally.add(batch, valid, floats)
            self.consistent = self.consistent or bool((given[valid] > TIE).any()) or self._meets_givens(batch, valid)
        if tempers is not None:
            self._keep_lost(batch, (given > 0) & (tempers != WILD), np.isnan(margin), tempers)
        return margin

    def _keep_lost(self, batch: Batch, ordinary: Array, lost: Array, tempers: Array) -> None:
        """Simple points sit on thin sets, such as kinks; but at just those a series diverges, or a range is empty."""
        analytic = has(self.space.statement, "limit", "integral", "sum", "product", "sup", "inf")
        converging = analytic and self.space.needs_analysis
        self._ordinary += int((ordinary & (tempers == TAME)).sum())
        lost = lost & ordinary
        if not lost.any():
            return
        for x, value in batch.values.items():
            if row_length(x, batch.sizes):
                lost &= value.all(axis=(1, 2))
        self._lost += [batch.take([row]) for row in np.flatnonzero(lost & (tempers == TAME))[:200]]
        if converging:
            for row in simplicity_order(batch, np.flatnonzero(lost & (tempers == SIMPLE))[:200])[:1]:
                self._lost_simple = self._lost_simple or batch.take([row])
        if self.space.needs_analysis:
            rows = simplicity_order(batch, np.flatnonzero(lost)[:200])
            self.unsettled += [batch.take([row]) for row in rows[:12]]

    def look_at_lost_points(self) -> None:
        """A region in which balls, too, give the statement no value is one that the search says nothing of."""
        lost = self._lost[:3] if len(self._lost) > _LOST_SHARE * self._ordinary else []
        for batch in [self._lost_simple, *lost] if self._lost_simple else lost:
            if self.blind_spot is None and not self._holds_in_balls(batch):
                self.blind_spot = self._told(batch, "the statement could not be evaluated{at}, where the givens hold")

    def _holds_in_balls(self, batch: Batch) -> bool:
        if (point := self.exactly(batch)) is None:
            return False
        return self.conclude_simply(batch, point, _PROBING) or exact.truths(self.space, point)[1]

    def _meets_givens(self, batch: Batch, rows: Array) -> bool:
        """Floats take x + 1 ≤ x for a tie when x is large, so a point that meets the givens only by ties is checked."""
        points = (self.exactly(batch.take([row])) for row in simplicity_order(batch, rows[:32])[:3])
        return any(point is not None and exact.truths(self.space, point)[0] >= 0 for point in points)

    def pursue(self, batch: Batch, margin: Array) -> list[int]:
        """Put the simplest violations to the kernel. Gives the rows that it cleared."""
        clear, tied, cleared = np.flatnonzero(margin < -TIE), np.flatnonzero(margin == -TIE), []
        if len(clear) and _entries(batch) > _LARGEST_EXACT:
            self.suspicion = Prose("in floating point the statement fails, at a point that is too large to confirm")
        elif len(clear):
            rows = simplicity_order(batch, clear[:200])
            for row in dict.fromkeys([*rows[: 1 + self._patience], clear[margin[clear].argmin()]]):
                point = simple = batch.take([row])
                if _entries(batch) <= _LARGEST_SHRUNK and exact.is_intricate(point):
                    simple = shrink(self.space, point, self.rng, self.spend, 8)
                for candidate in (simple, point)[: 1 + (simple is not point)]:
                    if self.attempt(candidate, EFFORTS[: 3 + (self._patience > 1)]):
                        cleared.append(row)
                    elif margin[row] < -_CLEAR:
                        self.suspect(candidate, "in floating point the statement fails{at}")
                if self.suspicion and self._patience == 1:
                    break
        for row in simplicity_order(batch, tied[:200])[: 2 * self._patience] if len(tied) else ():
            if self.attempt(batch.take([row]), QUICK_EFFORTS if self.space.variables else EFFORTS):
                cleared.append(row)
            else:
                self.suspect(batch.take([row]), "in floating point the two sides meet{at}")
        return cleared

    def probe(self, batch: Batch, margin: Array, count: int, if_blind: int = 3) -> None:
        """Ask the balls about points at which floats see only a tie, or nothing at all."""
        blind = np.isnan(margin).all()
        rows = np.flatnonzero(np.isnan(margin) if blind else margin == TIE)
        if self.exact_price(batch.sizes) > _DEAREST_PROBE or (not blind and self.space.needs_analysis):
            return
        if blind:
            given = Floats(batch.values, batch.sizes).margin(self.space.given)
            rows = np.flatnonzero(np.broadcast_to(given >= -TIE, batch.count))
        if not len(rows) or (self._patience == 1 and not blind and len(rows) < 0.9 * np.isfinite(margin).sum()):
            return
        generic = rows[np.argsort(np.isin(rows % 7, (0, 3)), kind="stable")]
        misses = 0
        for row in generic[: max(count, 2 * if_blind) if blind else count]:
            one = batch.take([row])
            if (point := self.exactly(one)) is None:
                continue
            deep = self._patience > 1 or not self.space.variables
            self.conclude_simply(one, point, DEEP_PROBING if deep and not batch.sizes else _PROBING)
            if blind and exact.truths(self.space, point) == (1, True):
                self.tally.add(one, np.arange(1), Floats(one.values, one.sizes))
                self.consistent, misses = True, 0
            elif blind and (misses := misses + 1) >= max(count, 3):
                break

    def probe_overflow(self, batch: Batch, margin: Array, count: int) -> None:
        """Ask them, too, about points that meet the givens but at which floats give out."""
        lost = batch.take(np.flatnonzero(np.isnan(margin))[:500])
        if lost.count and self.exact_price(batch.sizes) < 20 and not self.space.needs_analysis:
            # Not the statement's own conditions: Φ(x) > 0 is among the things that floats lose.
            rows = np.flatnonzero(self.space.assess(lost)[1].margin(expand(all_of(*self.space.claim.hypotheses))) > 0)
            for row in simplicity_order(lost, rows)[:: max(1, len(rows) // count)][:count]:
                if (point := self.exactly(lost.take([row]))) is not None:
                    self.conclude_simply(lost.take([row]), point, DEEP_PROBING)

    def conclude_simply(self, batch: Batch, point: Point, efforts: Sequence[tuple[int, bool]]) -> bool:
        """Floats cannot shrink a counterexample that they cannot see, so the kernel tries its roundings."""
        verdict = self.verdict(point, efforts)
        if isinstance(verdict, Counterexample) and _entries(batch) <= _LARGEST_SHRUNK and exact.has_long_numbers(batch):
            with suppress(OutOfBudget):
                options = simpler(batch)
                options = self.space.project(options, Dice(self.rng, options.count))
                order = simplicity_order(options, np.arange(options.count))
                rows = order[: list(order).index(0)]
                for row in dict.fromkeys([*rows[:12], *rows[12 :: 1 + len(rows) // 12]]):
                    if (rounded := self.exactly(options.take([row]))) is not None:
                        self.conclude_simply(options.take([row]), rounded, efforts[:3])
        return self.conclude(verdict)

    def exactly(self, batch: Batch, number: exact.Rounding = fraction, on_edges: bool = False) -> Point | None:
        if len(self.space.constraints) > _MOST_RESTORED and exact.is_intricate(batch):
            return None
        values = exact.rounded(batch, number) if _entries(batch) <= _LARGEST_EXACT else None
        edges = exact.ties(self.space, batch) if on_edges else ()
        return None if values is None else exact.completed(self.space, batch.sizes, values, edges)

    def attempt(self, batch: Batch, efforts: Sequence[tuple[int, bool]], number: exact.Rounding = fraction) -> bool:
        """Put one point to the kernel, then the same point moved exactly onto its edges. True if it was cleared."""
        cleared = False
        for on_edges in (False, True):
            if (point := self.exactly(batch, number, on_edges)) is not None:
                plain = number is fraction and not on_edges and not self.space.needs_analysis
                if plain:
                    cleared |= self.conclude_simply(batch, point, efforts)
                else:
                    cleared |= self.conclude(self.verdict(point, efforts))
        return cleared

    def verdict(self, point: Point, efforts: Sequence[tuple[int, bool]]) -> Counterexample | bool:
        key: tuple[Term | tuple[int, bool], ...] = (*point.values(), *efforts)
        if key not in self._judged:
            self._latest_sizes = witness.sizes_at(self.space.claim, point)
            self.budget.spend(self.exact_price(self._latest_sizes))
            verdict = witness.judge(self.space.asked, point, efforts)
            if isinstance(verdict, Counterexample):
                return verdict
            self._judged[key] = verdict
        return self._judged[key]

    def conclude(self, verdict: Counterexample | bool | None) -> bool:
        if isinstance(verdict, Counterexample):
            raise Found(verdict)
        return bool(verdict)

    def suspect(self, batch: Batch, finding: str) -> None:
        """Only a tame point counts: quadrature can miss a narrow peak, and floats can underflow."""
        sizes = np.abs(np.concatenate([np.zeros(1), *(value.ravel() for value in batch.values.values())]))
        if not ((sizes > 0) & ((sizes < 1e-3) | (sizes > 50))).any():
            self.doubt(batch, finding)

    def doubt(self, batch: Batch, finding: str) -> None:
        self.unsettled.insert(0, batch)
        self.suspicion = self.suspicion or self._told(batch, f"{finding}, but that could not be confirmed")

    def _told(self, batch: Batch, text: str) -> Prose:
        """The text, with the numbers of the batch's first point in the place of {at}."""
        slot = Slots()
        numbers = [(x, value.flat[0]) for x, value in batch.values.items() if is_scalar(x.sort)]
        place = ", ".join(f"{slot(x)} = {value:.6g}" for x, value in numbers)
        return Prose(text.format(at=f" at {place}" if place else ""), *slot)

    def price(self, sizes: Sizes) -> tuple[float, float]:
        key = tuple(sizes.values())
        if key not in self._prices:
            fixed, each = self.space.price(sizes)
            self._prices[key] = fixed, each + 1e-4
        return self._prices[key]

    def exact_price(self, sizes: Sizes) -> float:
        fixed, each = self.price(sizes)
        return 1 + fixed + min(200 * each, 100 if self.space.needs_analysis else 1000)

    def spend(self, batch: Batch) -> None:
        fixed, each = self.price(batch.sizes)
        self.budget.spend(fixed + each * batch.count)


def _entries(batch: Batch) -> int:
    """In one point."""
    return sum(value[0].size for value in batch.values.values())
