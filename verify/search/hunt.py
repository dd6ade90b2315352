"""The order of the search: random batches, every size and branch, then edges, an optimiser and exact edge cases."""

from contextlib import suppress
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from verify.backends.evaluation import Array, Sizes, shape_of
from verify.backends.floats import TIE
from verify.kernel.witness import EFFORTS, Counterexample, judge
from verify.language.claims import Claim, Prose
from verify.language.sorts import REAL
from verify.language.statuses import Coverage
from verify.language.terms import Number, Term, has, walk
from verify.operators.logic import conjuncts, not_
from verify.runtime.budget import Budget, OutOfBudget
from verify.search import exact
from verify.search import sizes as patterns
from verify.search.draws import Dice
from verify.search.examiner import DEEP_PROBING, QUICK_EFFORTS, Examiner, Found
from verify.search.findings import Depth, Findings
from verify.search.growth import growing, runs_out_of_room
from verify.search.optimise import descend, is_strict, nudged, simplicity_order, slide, touching
from verify.search.rounding import recognised
from verify.search.shared_bits import shared_bits
from verify.search.space import Batch, Space
from verify.search.tally import MANY_POINTS

if TYPE_CHECKING:
    from verify.search.general.confirming import Helper

_LARGEST_QUICK_SIZE = 5
_SLOWEST_POINT = 60  # milliseconds
_FEW_IN_A_BRANCH = 20
_STRICT = ("lt", "gt", "ne", "prec", "succ", "not", "implies", "iff", "member")  # or may hide a strict relation
_LARGEST_DENSE = 2**12  # masses, none of them zero, that the kernel can check in a second or two
_MANY_NUMBERS = 6
_MOST_GATHERING = _MOST_ASKING = 800  # units of work
_MOST_ASKED = 6  # points


def search(
    claim: Claim, budget: Budget, seed: int = 0, depth: Depth = Depth.COVER, helper: "Helper | None" = None
) -> Findings:
    """Look for a counterexample. If the budget runs out, report what was covered until then."""
    counterexample, finished = None, False
    with np.errstate(all="ignore"):
        hunt = Hunt(Space(claim), budget, seed)
        try:
            hunt.glance()
            if depth is not Depth.GLANCE:
                hunt.cover()
                hunt.settle_doubts(helper)
            finished = depth is not Depth.THOROUGH
            if depth in (Depth.COVER_AND_GO_ON, Depth.THOROUGH):
                hunt.thoroughly()
                hunt.settle_doubts(helper)
            finished = True
        except Found as found:
            counterexample = hunt.smallest(found)
        except OutOfBudget:
            pass
    points = max(hunt.tally.points if hunt.consistent else 0, int(counterexample is not None))
    coverage = Coverage(points, tuple(sorted(hunt.tally.sizes)), seed)
    if counterexample:
        return Findings(counterexample, coverage)
    if not finished or (points and depth is Depth.GLANCE):
        return Findings(None, coverage, Prose("the search did not reach its end in the time allowed"), hunt.suspicion)
    reason = hunt.blind_spot or hunt.tally.shortfall() if points else Prose(hunt.reason())
    return Findings(None, coverage, reason, hunt.suspicion, hunt.tally.unreached())


class Hunt(Examiner):
    """The stages. Each builds batches of points, and has them examined."""

    def glance(self) -> None:
        self._first_sizes_tried = self._has_crossed = False
        self._asked: set[tuple[Term, ...]] = set()
        if not self.try_shared_bits():
            self.try_first_sizes()

    def try_first_sizes(self) -> None:
        self._first_sizes_tried = True
        wanted = self.space.size_choices(patterns.FIRST)
        choices = self.affordable(wanted)
        self.tally.too_large = len(choices) < len(wanted)
        for sizes in choices:
            batch, margin = self.sample(sizes, 256 if not sizes else 160, 6 / len(choices))
            if sizes is choices[0]:
                if len(self.space.variables) > 3:
                    self.examine(self.space.uniform_points(sizes, Dice(self.rng, 5)))
                self.probe(batch, margin, 1)
                if _has_branches(self.space):
                    self.visit_edges(batch, margin, 3)
        for sizes in choices * 2:
            if self.tally.points < 10 and self.space.variables and not self.obstacle and not self.suspicion:
                self.probe(*self.sample(sizes, 2000, 10), 1)

    def try_shared_bits(self) -> bool:
        """Whether the claim is one of many entropies, and such laws meet its givens."""
        if not has(self.space.claim.statement, "entropy", "mutual_information", "independent", "markov_chain", "true"):
            return False
        if (laws := shared_bits(self.space.claim, self.rng)) is None:
            return False
        self.budget.spend(len(laws.parities) ** 2 / 5)
        given, margin = (np.broadcast_to(m, laws.count) for m in laws.margins())
        for row in laws.smallest_first(np.flatnonzero((given > 0) & (margin < 0)))[:2]:
            point = laws.point(row)
            if point is None or not self.conclude(self.verdict(point, QUICK_EFFORTS)):
                self.suspicion = Prose("in floating point the statement fails, but that could not be confirmed")
        valid = laws.smallest_first(np.flatnonzero((given > 0) & (margin > 0)))
        if len(valid) and (point := laws.point(valid[0])) is not None and exact.truths(self.space, point)[0] >= 0:
            self.tally.points += len(valid)
            self.consistent = True
        return self.consistent

    def try_noisy_copies(self) -> None:
        """Bits that are all equal half of the time, and else independent. As a chain, they lose at every link."""
        (law,) = self.space.variables
        for sizes in self.space.size_choices([(2,)]):
            if (cells := shape_of(law.sort, sizes)[0]) > _LARGEST_DENSE:
                continue
            masses = np.full((1, cells, 1), fmpq(1, 2 * cells), object)
            masses[0, [0, -1]] += fmpq(1, 4)
            batch = Batch(sizes, {law: masses.astype(float)}, 1)
            self.spend(batch)
            if self.space.assess(self.space.project(batch, Dice(self.rng, 1)))[0] < 0:
                point = exact.completed(self.space, sizes, {law: masses})
                self.conclude(None if point is None else self.verdict(point, QUICK_EFFORTS))

    def cover(self) -> None:
        """Reach the sizes and the branches that the claim tells apart, and enough points in all."""
        if not self._first_sizes_tried:
            self.try_noisy_copies()
            self.try_first_sizes()
        if self.space.sizers:
            for sizes in self.affordable(self.space.size_choices(patterns.telling_apart(len(self.space.sizers)))):
                self.sample(sizes, 21, 1)
        for branch, count in self.tally.branches.items():
            if count < _FEW_IN_A_BRANCH:
                self.tally.branches[branch] += self.search_within(branch)
        if self.tally.shortfall() and not self.tally.too_large and not self.suspicion:
            self.gather(MANY_POINTS, 500)
        self.look_at_lost_points()

    def settle_doubts(self, helper: "Helper | None") -> None:
        """What would leave the claim undecided may be a counterexample that balls alone cannot show."""
        if (
            self.suspicion
            or self.blind_spot
            or not self.tally.points
            or self.tally.shortfall()
            or self.tally.unreached()
        ):
            if not self._has_crossed:
                self._has_crossed = True
                self.cross_edges()
            if helper is not None and self.space.needs_analysis:
                self.ask_the_provers(helper)

    def cross_edges(self) -> None:
        """A strict inequality fails, and an equation among the givens holds, just where two sides are equal."""
        from verify.kernel.crossings import judge_crossing
        from verify.search.crossings import brackets, ties

        space = self.space
        for sizes, tie in product(self.affordable(space.size_choices(((2,), (3,), (6,)))), ties(space)):
            if self.price(sizes)[1] < 0.02:
                for start, end in brackets(space, tie, sizes, self.rng, self.spend):
                    self.budget.spend(3 * self.exact_price(sizes))
                    self._latest_sizes = {}
                    self.conclude(judge_crossing(space.asked, start, end, tie))

    def ask_the_provers(self, helper: "Helper") -> None:
        from verify.search.general.confirming import confirmed
        from verify.search.limits import models_at

        points = (point for batch in self.unsettled if (point := self.exactly(batch)) is not None)
        floor = self.budget.work - _MOST_ASKING
        for point in (point for point in points if tuple(point.values()) not in self._asked):
            self._asked.add(tuple(point.values()))
            for model in models_at(self.space.claim, self.space.statement, point):
                if self.budget.work < floor or len(self._asked) > _MOST_ASKED:
                    return
                self._latest_sizes = {}
                self.conclude(confirmed(self.space.asked, model, self.budget, helper))

    def search_within(self, branch: Term) -> int:
        """Take a branch as a given, so that points are built to lie in it. Gives the number of valid ones."""
        within = Hunt(Space(self.space.claim.assuming(*conjuncts(branch))), self.budget, self.seed)
        try:
            within.gather(_FEW_IN_A_BRANCH, 30)
        except Found as found:
            self._latest_sizes = {}
            smallest = within.smallest(found)  # of the claim within the branch, so the kernel is asked again
            self.conclude(judge(self.space.asked, dict(smallest.point), [smallest.effort]))
        self.suspicion = self.suspicion or within.suspicion
        self.tally.sizes |= within.tally.sizes
        return within.tally.points if within.consistent else 0

    def gather(self, wanted: int, milliseconds: float) -> None:
        """Draw at growing sizes until there are as many valid points as are wanted."""
        choices = self.affordable(self.space.size_choices((*patterns.FIRST, *patterns.LADDER)))
        floor = self.budget.work - _MOST_GATHERING
        for sizes in choices:
            self.probe(*self.sample(sizes, 1000, milliseconds / min(len(choices), 8)), 1, if_blind=wanted)
            if self.tally.points >= wanted or self.budget.work < floor:
                break

    def thoroughly(self) -> None:
        self._patience = 4
        choices = self.affordable(self.space.size_choices(patterns.LADDER))
        samples = []
        for sizes in choices:
            samples.append(self.sample(sizes, 30_000 if not sizes else 3000, 300 / max(len(choices), 4)))
            self.probe(*samples[-1], 1 if sizes else 12)
            self.probe_overflow(*samples[-1], 1 if sizes else 24)
        self.look_at_lost_points()
        usable = [(batch, margin) for batch, margin in samples if not np.isnan(margin).all()]
        self.watch_growth([batch for batch, _ in usable])
        if not self.space.variables:
            return
        self.solve()
        for batch, margin in usable[:3]:
            self.visit_edges(batch, margin, 8)
            self.leave_ties(batch, margin)
            self.seek_ties(batch, margin)
        # The sides of a strict inequality may meet only from some size on.
        later = [(batch, margin) for batch, margin in usable[3:] if self.price(batch.sizes)[1] < 0.3]
        if later and not self.suspicion:
            self.seek_ties(*min(later, key=lambda sample: np.nanmin(sample[1])))
        for batch, margin in usable[:13]:
            self.optimise(batch, margin, 900 / min(max(len(usable), 3), 13))
        for batch, margin in usable[:1]:
            self.follow_slopes(batch, margin)
        for batch, margin in usable[1:2] or usable or samples[:1]:
            self.try_edge_cases(batch, margin)

    def watch_growth(self, batches: list[Batch]) -> None:
        """Sizes, and the lengths of sums, end somewhere. See whether the statement is about to fail there."""
        for scales, points in growing(self.space, batches, self.rng):
            for batch in points:
                self.spend(batch)
                self.examine(batch)
            if self.blind_spot is None and runs_out_of_room(self.space, scales, points):
                self.blind_spot = Prose("its sides draw together as the sizes grow, and may cross beyond those tried")

    def affordable(self, choices: list[Sizes]) -> list[Sizes]:
        return [sizes for sizes in choices if self.price(sizes)[1] < _SLOWEST_POINT]

    def sample(self, sizes: Sizes, most: int, milliseconds: float) -> tuple[Batch, Array]:
        count = int(np.clip(milliseconds / self.price(sizes)[1], 3, most)) if self.space.variables else 1
        self.spend(Batch(sizes, {}, count))
        dice = Dice(self.rng, count)
        batch = self.space.draw(dice, sizes)
        return batch, self.examine(batch, dice.temper.ravel())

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

    def follow_slopes(self, batch: Batch, margin: Array) -> None:
        """From the closest call, if the claim has many numbers."""
        rows, numbers = np.flatnonzero(margin > TIE), sum(x.sort == REAL for x in batch.values)
        if len(rows) and numbers >= _MANY_NUMBERS:
            fixed, each = self.price(batch.sizes)
            steps = int(min(500 / (2 * fixed + each * (numbers + 40)), 60))
            self.pursue(*slide(self.space, batch.take([rows[margin[rows].argmin()]]), self.rng, steps, self.spend))

    def leave_ties(self, batch: Batch, margin: Array) -> None:
        """A constant that is slightly off fails just beside a point of equality, so step off those."""
        rows = simplicity_order(batch, np.flatnonzero(margin == TIE)[:1000])[:300]
        if len(rows):
            start = batch.take(np.resize(rows, int(np.clip(40 / self.price(batch.sizes)[1], 3, 4000))))
            self.spend(start)
            self.examine(nudged(self.space, start, Dice(self.rng, start.count)))

    def seek_ties(self, batch: Batch, margin: Array) -> None:
        """A strict inequality may fail only where its sides touch: find that point, and guess its closed form."""
        rows = np.flatnonzero(margin > 0)[:600]
        if not has(self.space.claim.statement, *_STRICT) or not len(rows):
            return
        numbers = [i for i, x in enumerate(batch.values) if x.sort == REAL]
        fixed, each = self.price(batch.sizes)
        starts = int(np.clip(0.3 / each, 1, 30))
        start = batch.take(np.resize(simplicity_order(batch, rows)[:120:4], starts))
        # One number at a time keeps the others simple. Then everything moves at once.
        turns = []
        if numbers and fixed + 10 * starts * each < 10:
            turns += [np.resize(numbers, starts), np.roll(np.resize(numbers, starts), 1)]
        if is_strict(self.space.statement) if not turns else len(batch.values) > 1:
            turns += [np.full(starts, -1)] * 2
        for moving in turns:
            start, margin = descend(self.space, start, Dice(self.rng, 10 * starts), 35, self.spend, moving)
            for row in simplicity_order(start, np.flatnonzero(margin < 1e-8))[: 12 if numbers else 2]:
                self.attempt(start.take([row]), EFFORTS[:3], recognised)
        if is_strict(self.space.statement):
            for row in simplicity_order(start, touching(self.space, start, self.rng, self.spend))[:1]:
                self.doubt(start.take([row]), "in floating point the two sides meet{at}")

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
        deeply = partial(self.verdict, efforts=DEEP_PROBING)
        if self.exact_price(batch.sizes) < 50 and not self.space.needs_analysis:
            self.conclude(edge_case(self.space, batch.take(simplicity_order(batch, rows)), self.seed, examples, deeply))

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
