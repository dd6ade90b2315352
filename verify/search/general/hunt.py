"""The order of the search for a general claim: a glance at small spaces, then many sizes, laws and functions."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from math import prod

import numpy as np

from verify.backends.evaluation import Array, Unevaluable
from verify.backends.floats import TIE
from verify.language.claims import Claim, Prose
from verify.language.sorts import Matrix
from verify.language.statuses import Coverage
from verify.runtime.budget import Budget, OutOfBudget
from verify.search.examiner import Found
from verify.search.findings import Depth, Findings
from verify.search.general import continuous, probes
from verify.search.general import genes as heredity
from verify.search.general.building import Builder, Points
from verify.search.general.confirming import Helper, model_of
from verify.search.general.densities import DensityHunt, try_heavy_tails
from verify.search.general.frames import Frame, TooLarge
from verify.search.general.genes import TIGHT, Genes
from verify.search.general.inquiry import GLANCE, PERSISTENCE, UNCONFIRMED, Inquiry
from verify.search.general.setting import is_sampled
from verify.search.general.shapes import is_continuous
from verify.search.general.sweeping import swept
from verify.search.general.trials import Trial
from verify.search.rounding import intricacy

_COVER, _THOROUGH = 700, 2200  # units of work
_THOROUGH_OVER_SHAPES = 3500  # where it is spread over the shapes of unknown functions
_CLEAR, _ROUGHLY_CLEAR = 1e-9, 1e-4  # relative violations that rounding, or probes and quadrature, cannot explain
_GLARING = 0.05  # one that probes, which may miss where a given fails, hardly explain
_LONG = 28  # the intricacy of a number with no short form
_FEW = 48  # points in a batch of the first look
_PROBING = 30  # the factor by which probes widen an array
_MOST_ENTRIES = 2_500_000
_WIDEST_PROBED = 10_000


def search(claim: Claim, budget: Budget, seed: int, depth: Depth, helper: Helper | None) -> Findings:
    counterexample, finished = None, False
    with np.errstate(all="ignore"):
        hunt = (DensityHunt if continuous.needs_densities(claim) else Hunt)(claim, budget, seed, helper)
        try:
            hunt.glance()
            if isinstance(hunt, Hunt) and continuous.has_continuous_laws(claim):
                # Quadrature lets no other variable follow such a law, and cannot tell whether one has it.
                exact = DensityHunt(claim, budget, seed, helper)
                if not hunt.points:
                    exact.glance()
                elif depth is not Depth.GLANCE and hunt.has_lawless_variables():
                    exact.widely(_COVER / 4)
                hunt = hunt if hunt.points or not exact.points else exact
            if depth is not Depth.GLANCE:
                thorough = _THOROUGH_OVER_SHAPES if len(hunt.plan.shapes()) > 1 else _THOROUGH
                hunt.widely(_COVER if depth is Depth.COVER else thorough)
            finished = True
        except Found as found:
            counterexample = found.counterexample
        except OutOfBudget:
            finished = depth is Depth.COVER_AND_GO_ON and hunt.spent > _COVER
    coverage = Coverage(max(hunt.points, int(counterexample is not None)), tuple(sorted(hunt.sizes)), seed)
    if counterexample:
        return Findings(counterexample, coverage)
    if not finished or (hunt.points and depth is Depth.GLANCE):
        return Findings(None, coverage, Prose("the search did not reach its end in the time allowed"), hunt.suspicion)
    return Findings(None, coverage, hunt.shortfall(), hunt.suspicion)


class Hunt(Inquiry):
    def __init__(self, claim: Claim, budget: Budget, seed: int, helper: Helper | None) -> None:
        super().__init__(claim, budget, seed, helper)
        self._tried: set[object] = set()
        self._fruitful: list[tuple[float, Builder, Genes]] = []  # with the closest call of each
        self._misled: set[Builder] = set()  # those that gave a violation which came to nothing

    def has_lawless_variables(self) -> bool:
        setting, dependence = self.plan.setting(self.plan.shapes()[0])
        return any(dependence.law_of(x) is None for x in setting.random)

    def glance(self) -> None:
        """A few trials, and more until one has points that meet the givens."""
        for trial in self.plan.trials():
            self.attempt(trial, _FEW)
            if self.spent > (GLANCE if self.points else PERSISTENCE) or (self.points and self.doubts):
                break
        large = [] if self.points else list(self.plan.large_trials((40, 400, 1000)))
        for trial in [*(t for t in large if t[2].atoms == 1), *(t for t in large if t[2].kind == "counts")]:
            if not self.points and self.spent < 2 * PERSISTENCE:
                self.attempt(trial, _FEW)

    def widely(self, work: float) -> None:
        """Most of the work goes to fresh points, and the rest to improving the closest calls."""
        # Where each point is dear, many small batches see more shapes and sizes than a few large ones.
        most = 120 if self.spent < 2 * GLANCE else 24
        if continuous.needs_heavy_tails(self.claim):
            try_heavy_tails(self)
        for trial in self.plan.trials():
            self.attempt(trial, most, sweeps=True)
            if self.spent > 0.4 * work:
                break
        for trial in self.plan.large_trials():
            if self.spent < 0.7 * work:
                try:
                    self.attempt(trial, most, sweeps=True)
                except Found:
                    self.cut_down(trial)
                    raise
        ranked = sorted(self._fruitful, key=lambda found: found[0])
        for _, builder, genes in [found for pair in zip(ranked, self._fruitful, strict=True) for found in pair]:
            if self.spent < work and builder not in self._tried | self._misled:
                self._tried.add(builder)
                self.evolve(builder, genes, self.spent + work / 16)

    def cut_down(self, trial: Trial) -> None:
        """Raises Found if a little more work gives a counterexample at a smaller size."""
        until = self.spent + _COVER / 2
        with suppress(OutOfBudget):
            for smaller in self.plan.smaller(trial):
                if self.spent < until:
                    self.attempt(smaller, 150, sweeps=True)

    def attempt(self, trial: Trial, most: int, sweeps: bool = False) -> None:
        shape, sizes, layout = trial
        with suppress(TooLarge):
            frame = self.plan.frame(trial)
            key = (shape, *sizes.values(), most, *(v.own.tobytes() for v in frame.variables.values()))
            key += (*(factor.atoms for factor in frame.factors), layout.kind in ("close", "apart") or layout.kind)
            count = min(most, int(1500 * max(most, 100 * sweeps) / _width(frame)))
            if layout.kind == "parity":  # each pair of members is compared at each pair of outcomes
                count = min(count, int(_MOST_ENTRIES / (max(sizes.values(), default=1) * frame.outcomes) ** 2))
            if not self.points:  # without a point that meets the givens, no proof counts
                count = max(count, min(8, int(_MOST_ENTRIES / _width(frame))))
            if key not in self._tried and count >= (3 if self.points else 1):
                self._tried.add(key)
                builder = Builder(frame)
                if (points := self.examine(builder, heredity.drawn(frame, self.rng, count))) is not None:
                    loose = np.where(points.margins > TIE, points.margins, np.inf)
                    if np.isfinite(loose).any():
                        self._fruitful.append((float(loose.min()), builder, points.genes))
                    if sweeps and np.isfinite(points.margins).any():
                        self.sweep(builder, points)

    def sweep(self, builder: Builder, points: Points) -> None:
        frame, before = builder.frame, builder.meter.work
        width = _width(frame) / (_PROBING if frame.setting.is_rough and not is_sampled(frame.setting.statement) else 1)
        count = max(min(2000, int(60_000 / width)), 3 * len(points.valid) * (frame.layout.kind == "parity"))
        if count > 2 * len(points.valid):
            with suppress(Unevaluable):
                genes = swept(builder, points, count, self.rng)
                self.spend(1 + builder.meter.work - before)
                if genes is not None:
                    self.examine(builder, genes)

    def evolve(self, builder: Builder, genes: Genes, until: float) -> None:
        """The closest calls breed. A tie is no closer than any other point: it is most often a trivial case."""
        count, points = len(genes[TIGHT]), self.built(builder, genes)
        while points is not None and self.spent < until and builder not in self._misled:
            scores = np.where(points.margins == TIE, 0.3, np.nan_to_num(points.margins, nan=np.inf))
            _, best = np.unique(scores.round(12), return_index=True)
            best = best[: max(1, count // 8)]
            children = heredity.mutated(builder.frame, heredity.taken(points.genes, np.resize(best, count)), self.rng)
            for key, gene in children.items():
                gene[: len(best)] = points.genes[key][best]
            points = self.examine(builder, children)

    # Points

    def built(self, builder: Builder, genes: Genes, probing: int = probes.FEW) -> Points | None:
        before, points = builder.meter.work, None
        builder.meter.limit = before + self.budget.work
        try:
            points = builder.points(genes, probing)
            obstacles = points.models.obstacles if np.isnan(points.margins).all() else []
        except Unevaluable as obstacle:
            points, obstacles = None, [str(obstacle)]
        except (ValueError, IndexError):  # arrays that do not fit one another: a guess that breaks has found nothing
            logging.getLogger(__name__).debug("a batch could not be built for %s", self.claim, exc_info=True)
            points, obstacles = None, ["its parts have shapes that the search cannot combine"]
        except OutOfBudget:
            points, obstacles = None, []
        finally:
            builder.meter.limit = np.inf
        self.obstacle = self.obstacle or next(iter(obstacles), None)
        self.spend(1.5 + builder.meter.work - before)
        return points

    def examine(self, builder: Builder, genes: Genes) -> Points | None:
        if (points := self.built(builder, genes)) is None:
            return None
        if count := int((points.margins > 0).sum()):
            self.points += count
            self.sizes |= set(builder.frame.sizes.values())
        if len(rows := _violations(points)):
            self.pursue(builder, points, rows)
        return points

    def pursue(self, builder: Builder, points: Points, rows: Array) -> None:
        """Put the simplest violation to the kernel, and then the worst, if they survive many more probes."""
        is_probed = any(is_continuous(x.sort) for given in builder.frame.setting.givens for x in given.bound)
        for row in dict.fromkeys([rows[_intricacy(points)[rows].argmin()], rows[points.margins[rows].argmin()]]):
            genes = heredity.taken(points.genes, np.array([row]))
            if (first := self.closely(builder, genes)) is None:
                continue
            point, is_cleared = self.closely(builder, self.shrunk(builder, genes)) or first, False
            if is_probed and any(intricacy(v.reshape(-1, 1, 1)).max() > _LONG for v in _constants(point)):
                continue  # an optimum that was not found exactly
            with suppress(Unevaluable):
                is_cleared = self.conclude(model_of(point))
            if not is_cleared and point.margins[0] < (-_GLARING if is_probed else -TIE):
                self.suspicion = UNCONFIRMED
        if builder.frame.setting.is_rough or self.doubts:
            self._misled.add(builder)

    def closely(self, builder: Builder, genes: Genes) -> Points | None:
        """The one point, if it is still a violation under many probes."""
        is_affordable = builder.frame.setting.is_rough and _width(builder.frame) < _WIDEST_PROBED
        point = self.built(builder, genes, probes.MANY if is_affordable else probes.FEW)
        return point if point is not None and len(_violations(point)) else None

    def shrunk(self, builder: Builder, genes: Genes) -> Genes:
        """A violation that is as simple as a few rounds of rounding make it."""
        count = int(np.clip(40_000 / _width(builder.frame), 4, 64))
        for _ in range(6):
            children = heredity.simplified(heredity.taken(genes, np.zeros(count, int)), self.rng)
            for key, gene in children.items():
                gene[0] = genes[key][0]
            points = self.built(builder, children)
            if points is None or not len(rows := _violations(points)):
                break
            if (best := rows[_intricacy(points)[rows].argmin()]) == 0:
                break
            genes = heredity.taken(children, np.array([best]))
        return genes


def _width(frame: Frame) -> float:
    """Roughly, the entries that one point takes up in the largest array."""
    setting = frame.setting
    entries = max((prod(frame.axes(x)) * prod(frame.value_shape(x)) for x in setting.tabled), default=1)
    entries = max(
        [
            entries,
            *(
                max(frame.value_shape(x)) ** (2 + bool(setting.space.repairs)) / 3
                for x in setting.plain
                if isinstance(x.sort, Matrix)
            ),
        ]
    )
    return entries * frame.outcomes**setting.nesting * (_PROBING if setting.is_rough else 1)


def _violations(points: Points) -> Array:
    setting = points.frame.setting
    if setting.is_rough or points.frame.halves is not None:
        return np.flatnonzero(points.margins < -_ROUGHLY_CLEAR)
    return np.flatnonzero((points.margins < -_CLEAR) | (points.margins == -TIE))


def _constants(points: Points) -> Iterator[Array]:
    return (
        points.models.values[x]
        for x in points.frame.setting.plain
        if isinstance(x.sort, Matrix) and x.sort.columns == 1
    )


def _intricacy(points: Points) -> Array:
    """Roughly how long each point takes to write down."""
    frame, total = points.frame, np.zeros(len(points.valid))
    lawless = (v for x, v in points.models.values.items() if x not in points.parameters)
    for value in (*lawless, *points.masses):
        flat = value.reshape(len(value), -1)
        picked = flat[:, :: 1 + flat.shape[1] // 24]
        total += intricacy(picked[..., None]) * min(1, 4 * len(frame.factors) / picked.shape[1] or 1)
    return total
