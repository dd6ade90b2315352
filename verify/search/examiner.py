"""From floats to the kernel: which points of a batch are checked exactly, and at what precision."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from verify.backends.evaluation import Array, Sizes
from verify.backends.floats import TIE
from verify.kernel import witness
from verify.kernel.verdict import Counterexample
from verify.kernel.witness import EFFORTS, Point
from verify.language.claims import Prose
from verify.language.sorts import REAL
from verify.language.terms import Term
from verify.operators import expand
from verify.operators.logic import all_of
from verify.runtime.budget import Budget, OutOfBudget
from verify.search import exact
from verify.search.draws import Dice
from verify.search.optimise import shrink, simpler, simplicity_order
from verify.search.rounding import fraction
from verify.search.space import Batch, Space

QUICK_EFFORTS = EFFORTS[:2]
_PROBING = ((256, False),)
DEEP_PROBING = (*_PROBING, (256, True), (4096, False))
_CLEAR = 1e-7  # a relative violation that rounding cannot explain
_LARGEST_EXACT = 5000  # entries in a point


class Found(Exception):
    """Ends a search, from however deep within it."""

    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class Examiner:
    """Keeps count of the points that were tried, and puts those that may be counterexamples to the kernel."""

    def __init__(self, space: Space, budget: Budget, seed: int) -> None:
        self.space, self.budget, self.seed = space, budget, seed
        self.rng = np.random.default_rng(abs(seed))
        self.points = 0
        self.sizes: set[int] = set()
        self.consistent = False  # whether some point met the givens beyond doubt
        self.obstacle: str | None = None
        self.suspicion: Prose | None = None
        self._prices: dict[tuple[int, ...], tuple[float, float]] = {}
        self._judged: dict[tuple[Term | tuple[int, bool], ...], bool] = {}
        self._latest_sizes: Sizes = {}  # of the point that the kernel saw last
        self._met_givens = False
        self._patience = 1  # how many candidates of a batch are checked exactly

    def reason(self) -> str:
        if self.obstacle:
            return f"the statement could not be evaluated: {self.obstacle}"
        if self._met_givens:
            return "the statement is undefined, or too large to evaluate, at every point that was tried"
        return "no point was found that meets the givens and at which the statement is defined"

    def examine(self, batch: Batch) -> Array:
        """Count a batch's valid points, and follow up its violations."""
        margin, floats = self.space.assess(batch)
        margin, given = (np.broadcast_to(m, batch.count) for m in (margin, floats.margin(self.space.given)))
        valid = np.flatnonzero(~np.isnan(margin))
        self._met_givens |= bool((given > TIE).any())
        self.obstacle = self.obstacle or next(iter(floats.obstacles), None)
        self.pursue(batch, margin)
        if len(valid):
            self.points += len(valid)
            self.sizes |= set(batch.sizes.values())
            self.consistent = self.consistent or bool((given[valid] > TIE).any()) or self._meets_givens(batch, valid)
        return margin

    def _meets_givens(self, batch: Batch, rows: Array) -> bool:
        """Floats take x + 1 ≤ x for a tie when x is large, so a point that meets the givens only by ties is checked."""
        points = (self.exactly(batch.take([row])) for row in simplicity_order(batch, rows[:32])[:3])
        return any(point is not None and exact.truths(self.space, point)[0] >= 0 for point in points)

    def pursue(self, batch: Batch, margin: Array) -> None:
        clear, tied = np.flatnonzero(margin < -TIE), np.flatnonzero(margin == -TIE)
        if len(clear):
            rows = simplicity_order(batch, clear[:200])
            for row in dict.fromkeys([*rows[: 1 + self._patience], clear[margin[clear].argmin()]]):
                point = batch.take([row])
                simple = shrink(self.space, point, self.rng, self.spend, 8) if exact.is_intricate(point) else point
                for candidate in (simple, point)[: 1 + (simple is not point)]:
                    if not self.attempt(candidate, EFFORTS[: 3 + (self._patience > 1)]) and margin[row] < -_CLEAR:
                        self.suspect(candidate)
                if self.suspicion and self._patience == 1:
                    break
        for row in simplicity_order(batch, tied[:200])[: 2 * self._patience] if len(tied) else ():
            self.attempt(batch.take([row]), QUICK_EFFORTS)

    def probe(self, batch: Batch, margin: Array, count: int) -> None:
        """Ask the balls about points at which floats see only a tie, or nothing at all."""
        blind = np.isnan(margin).all()
        rows = np.flatnonzero(np.isnan(margin) if blind else margin == TIE)
        if not blind and self.space.needs_analysis:
            return
        if not len(rows) or (self._patience == 1 and not blind and len(rows) < 0.9 * np.isfinite(margin).sum()):
            return
        generic = rows[np.argsort(np.isin(rows % 7, (0, 3)), kind="stable")]
        for row in generic[: max(count, 3 * blind)]:
            point = self.exactly(batch.take([row]))
            if point is None:
                continue
            deep = self._patience > 1 or not self.space.variables
            self.conclude_simply(batch.take([row]), point, DEEP_PROBING if deep and not batch.sizes else _PROBING)
            if blind and exact.truths(self.space, point) == (1, True):
                self.points, self.consistent = self.points + 1, True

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
        if isinstance(verdict, Counterexample) and exact.has_long_numbers(batch):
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
        small = sum(value.size for value in batch.values.values()) <= _LARGEST_EXACT
        values = exact.rounded(batch, number) if small else None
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
            verdict = witness.judge(self.space.claim, point, efforts)
            if isinstance(verdict, Counterexample):
                return verdict
            self._judged[key] = verdict
        return self._judged[key]

    def conclude(self, verdict: Counterexample | bool | None) -> bool:
        if isinstance(verdict, Counterexample):
            raise Found(verdict)
        return bool(verdict)

    def suspect(self, batch: Batch) -> None:
        """Only a tame point counts: quadrature can miss a narrow peak, and floats can underflow."""
        sizes = np.abs(np.concatenate([np.zeros(1), *(value.ravel() for value in batch.values.values())]))
        if self.suspicion or ((sizes > 0) & ((sizes < 1e-3) | (sizes > 50))).any():
            return
        with suppress(KeyError):
            point = self.exactly(batch) or {}
            shown = [term for x in self.space.variables if x.sort == REAL for term in (x, point[x])]
            at = ", ".join(f"{{{i}}} = {{{i + 1}}}" for i in range(0, len(shown), 2))
            text = f"in floating point the statement fails{f' at {at}' * bool(at)}, but that could not be confirmed"
            self.suspicion = Prose(text, *shown)
        self.suspicion = self.suspicion or Prose(
            "in floating point the statement fails, but that could not be confirmed"
        )

    def price(self, sizes: Sizes) -> tuple[float, float]:
        key = tuple(sizes.values())
        if key not in self._prices:
            fixed, each = self.space.price(sizes)
            self._prices[key] = fixed, each + 1e-4
        return self._prices[key]

    def exact_price(self, sizes: Sizes) -> float:
        fixed, each = self.price(sizes)
        return 1 + fixed + min(200 * each, 100)

    def spend(self, batch: Batch) -> None:
        fixed, each = self.price(batch.sizes)
        self.budget.spend(fixed + each * batch.count)
