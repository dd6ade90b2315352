"""The order of the search: random batches, then edges, an optimiser and exact edge cases; small sizes first."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from verify.backends.evaluation import Array, Sizes
from verify.backends.floats import TIE
from verify.kernel.rules.common import has
from verify.kernel.verdict import Counterexample, Coverage
from verify.kernel.witness import EFFORTS
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.terms import Number, walk
from verify.operators.logic import TRUE, not_
from verify.runtime.budget import Budget, OutOfBudget
from verify.search.draws import Dice
from verify.search.examiner import DEEP_PROBING, QUICK_EFFORTS, Examiner, Found
from verify.search.optimise import descend, nudged, simplicity_order
from verify.search.rounding import recognised
from verify.search.space import Batch, Space

# Patterns of sizes, each repeated over the claim's alphabets and dimensions in turn.
_QUICK_SIZES = ((2,), (3, 2), (4, 5, 3))
_THOROUGH_SIZES = (
    (1,), (2,), (2, 3), (3, 2), (1, 2), (2, 1), (3,), (2, 2, 4), (2, 4), (4, 2), (4,), (5,), (6,), (8,),
    (2, 9), (9, 2), (12,), (17,), (32,), (32, 2), (2, 32), (64,), (200,), (1100,),
)  # fmt: skip
_LARGEST_QUICK_SIZE = 5
_SLOWEST_POINT = 60  # milliseconds


@dataclass(frozen=True)
class Findings:
    counterexample: Counterexample | None
    coverage: Coverage
    reason: str | None = None  # why no point could be tested
    suspicion: Prose | None = None  # floats show a clear violation, which could not be confirmed


def search(claim: Claim, budget: Budget, seed: int = 0, thorough: bool = False) -> Findings:
    """Look for a counterexample. If the budget runs out, report what was covered until then."""
    counterexample = None
    with np.errstate(all="ignore"):
        hunt = Hunt(Space(claim), budget, seed)
        try:
            hunt.quickly()
            if thorough:
                hunt.thoroughly()
        except Found as found:
            counterexample = hunt.smallest(found)
        except OutOfBudget:
            hunt.obstacle = hunt.obstacle or "the time ran out"
    points = max(hunt.points if hunt.consistent else 0, int(counterexample is not None))
    coverage = Coverage(points, tuple(sorted(hunt.sizes)), seed)
    if counterexample:
        return Findings(counterexample, coverage)
    return Findings(None, coverage, None if points else hunt.reason(), hunt.suspicion)


def satisfiable(claim: Claim, budget: Budget) -> bool:
    """Whether a point was found that meets the hypotheses. False does not show that there is none."""
    return search(claim.showing(TRUE), budget).coverage.points > 0


class Hunt(Examiner):
    """The stages. Each builds batches of points, and has them examined."""

    def quickly(self) -> None:
        choices = self.space.size_choices(_QUICK_SIZES)
        for sizes in choices:
            batch, margin = self.sample(sizes, 256 if not sizes else 160, 6 / len(choices))
            if sizes is choices[0]:
                if len(self.space.variables) > 3:
                    self.examine(self.space.uniform_points(sizes, Dice(self.rng, 5)))
                self.probe(batch, margin, 1)
                if _has_branches(self.space):
                    self.visit_edges(batch, margin, 3)
        for sizes in choices * 2:
            if self.points < 10 and self.space.variables and not self.obstacle and not self.suspicion:
                self.probe(*self.sample(sizes, 2000, 10), 1)

    def thoroughly(self) -> None:
        self._patience = 4
        choices = [s for s in self.space.size_choices(_THOROUGH_SIZES) if self.price(s)[1] < _SLOWEST_POINT]
        samples = []
        for sizes in choices:
            samples.append(self.sample(sizes, 30_000 if not sizes else 3000, 300 / max(len(choices), 4)))
            self.probe(*samples[-1], 1 if sizes else 12)
            self.probe_overflow(*samples[-1], 1 if sizes else 24)
        if not self.space.variables:
            return
        usable = [(batch, margin) for batch, margin in samples if not np.isnan(margin).all()]
        self.solve()
        for batch, margin in usable[:3]:
            self.visit_edges(batch, margin, 8)
            self.leave_ties(batch, margin)
            self.seek_ties(batch, margin)
        for batch, margin in usable[:13]:
            self.optimise(batch, margin, 900 / min(max(len(usable), 3), 13))
        for batch, margin in usable[1:2] or usable or samples[:1]:
            self.try_edge_cases(batch, margin)

    def sample(self, sizes: Sizes, most: int, milliseconds: float) -> tuple[Batch, Array]:
        count = int(np.clip(milliseconds / self.price(sizes)[1], 3, most)) if self.space.variables else 1
        self.spend(Batch(sizes, {}, count))
        batch = self.space.draw(Dice(self.rng, count), sizes)
        return batch, self.examine(batch)

    def visit_edges(self, batch: Batch, margin: Array, most: int) -> None:
        batch = batch.take(np.flatnonzero(~np.isnan(margin))[:64])
        if batch.count:
            for moved in islice(self.space.on_edges(batch, Dice(self.rng, batch.count)), most):
                self.spend(moved)
                self.examine(moved)

    def optimise(self, batch: Batch, margin: Array, milliseconds: float) -> None:
        """Start from the closest calls, and from points picked at random in case those share one valley."""
        rows = np.flatnonzero(np.abs(margin) > TIE)
        fixed, each = self.price(batch.sizes)
        litter, starts = 12, int(np.clip(milliseconds / 60 / each / 12, 2, 48))
        generations = int(min(milliseconds / (fixed + 0.5 + each * litter * starts), 80))
        if len(rows) and generations >= 5:
            ranked = rows[np.argsort(margin[rows], kind="stable")]
            picks = np.r_[np.resize(ranked, starts // 3), self.rng.choice(rows, starts - starts // 3)]
            dice = Dice(self.rng, litter * starts)
            self.pursue(*descend(self.space, batch.take(picks), dice, generations, self.spend))

    def leave_ties(self, batch: Batch, margin: Array) -> None:
        """A constant that is slightly off fails just beside a point of equality, so step off those."""
        rows = simplicity_order(batch, np.flatnonzero(margin == TIE)[:1000])[:300]
        if len(rows):
            start = batch.take(np.resize(rows, int(np.clip(40 / self.price(batch.sizes)[1], 3, 4000))))
            self.spend(start)
            self.examine(nudged(self.space, start, Dice(self.rng, start.count)))

    def seek_ties(self, batch: Batch, margin: Array) -> None:
        """A strict inequality may fail only where its sides touch: find that point, and guess its closed form."""
        numbers = [i for i, x in enumerate(batch.values) if x.sort == REAL]
        strict = has(self.space.statement, "lt", "ne", "prec", "not", "implies")
        rows = np.flatnonzero(margin > 0)[:600]
        fixed, each = self.price(batch.sizes)
        if not strict or not numbers or not len(rows) or fixed + 300 * each > 10:
            return
        start = batch.take(np.resize(simplicity_order(batch, rows)[:120:4], 30))
        only = np.resize(numbers, start.count)
        for moving in (only, np.roll(only, 1), *[np.full(start.count, -1)] * (2 * (len(numbers) > 1))):
            start, margin = descend(self.space, start, Dice(self.rng, 10 * start.count), 35, self.spend, moving)
            for row in simplicity_order(start, np.flatnonzero(margin < 1e-8))[:12]:
                self.attempt(start.take([row]), EFFORTS[:3], recognised)

    def solve(self) -> None:
        """Under many polynomial givens, chance seldom lands in the thin set where a claim fails; z3 can find it."""
        from verify.backends import smt

        space, statements = self.space, [*self.space.facts, not_(self.space.statement)]
        if space.sizers or any(x.sort != REAL for x in space.variables) or not all(map(smt.is_expressible, statements)):
            return
        if not any(part.args and smt.is_variable(part) for statement in statements for part in walk(statement)):
            self.budget.spend(200)
            if solution := smt.solution(statements, space.variables, 200_000):
                values = {x: np.full((1, 1, 1), float(solution[x])) for x in space.variables}
                self.examine(Batch({}, values, 1))
                self.attempt(Batch({}, values, 1), QUICK_EFFORTS, recognised)
                self.conclude(self.verdict({x: Number(solution[x]) for x in space.variables}, QUICK_EFFORTS))

    def try_edge_cases(self, batch: Batch, margin: Array) -> None:
        from verify.search.edge_cases import edge_case

        rows = np.flatnonzero(~np.isnan(margin) | np.isnan(margin).all())[:200]
        examples = int(np.clip(300 / self.exact_price(batch.sizes), 5, 200))
        judge = partial(self.verdict, efforts=DEEP_PROBING)
        if self.exact_price(batch.sizes) < 50 and not self.space.needs_analysis:
            self.conclude(edge_case(self.space, batch.take(simplicity_order(batch, rows)), self.seed, examples, judge))

    def smallest(self, found: Found) -> Counterexample:
        """Sizes are tried in long strides, so look again below each size of a counterexample, by bisection."""
        best, sizes = found.counterexample, dict(self._latest_sizes)
        self._patience = 1
        with suppress(OutOfBudget):
            for x in sizes if max(sizes.values(), default=0) > _LARGEST_QUICK_SIZE else ():
                low = 1
                while low < sizes[x]:
                    trial = sizes | {x: low if low < 3 else (low + sizes[x]) // 2}
                    try:
                        self.sample(trial, 400, 20)
                        low = trial[x] + 1
                    except Found as smaller:
                        best, sizes = smaller.counterexample, trial
        return best


def _has_branches(space: Space) -> bool:
    """Whether the statement can fail on a thin set that random points would miss."""
    return space.statement.op in ("lt", "ne") or has(space.claim.statement, "cases", "implies", "or")
