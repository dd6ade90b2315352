"""The search among models with densities or heavy tails. Each is written out exactly, one at a time."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from verify.backends.evaluation import Unevaluable
from verify.backends.floats import Floats
from verify.backends.models.folding import is_closed
from verify.kernel.models import instance
from verify.kernel.rejection import Rejected
from verify.language.claims import Claim
from verify.language.models import Model
from verify.language.terms import Term, size, walk
from verify.operators import expand
from verify.operators.arithmetic import ZERO
from verify.operators.logic import FALSE
from verify.runtime.budget import Budget
from verify.search import hunt as numbers
from verify.search.findings import Depth
from verify.search.general import continuous
from verify.search.general.confirming import Helper, fails_in_floats
from verify.search.general.frames import TooLarge
from verify.search.general.inquiry import GLANCE, PERSISTENCE, UNCONFIRMED, Inquiry
from verify.search.general.shapes import is_coefficient
from verify.search.general.trials import Trial

_LARGE_MODEL = 600  # units of work
_MANY_MODELS, _MOST_MODELS = 16, 80


class DensityHunt(Inquiry):
    def __init__(self, claim: Claim, budget: Budget, seed: int, helper: Helper | None) -> None:
        super().__init__(claim, budget, seed, helper)
        self.models = 0  # in which the givens can hold
        # The formulas for the unknown functions in such models; and in those that could not be written out.
        self.evaluated: set[frozenset[Term]] = set()
        self.unevaluated: set[frozenset[Term]] = set()

    def glance(self) -> None:
        self.widely(GLANCE)

    def widely(self, work: float) -> None:
        trials = [t for t in self.plan.trials() if t[2].atoms == 2 and max(t[1].values(), default=1) <= 3]
        if work > GLANCE and continuous.is_a_worst_risk(self.claim):  # a wrong rate may show only in a large sample
            for trial in islice(self.plan.large_trials((400,)), 1):
                for model in _drafts(self, trial, 1, is_heavy=False):
                    self.spend(_LARGE_MODEL)
                    self.complete(model)
        seen = set()
        for count, trial in product((2, 6, 20, 60), trials):
            for model in _drafts(self, trial, count, is_heavy=False):
                if (key := (model.factors, *model.entries.values(), *model.formulas.values())) not in seen:
                    seen.add(key)
                    self.complete(model)
                if self.spent > (work if self.points else max(work, PERSISTENCE)) or self.models >= _MOST_MODELS:
                    return

    def scarcity(self) -> str | None:
        if self.models < _MANY_MODELS:
            return f"too few laws were found that meet the givens, only {self.models}"
        if self.unevaluated - self.evaluated:
            return "it could be evaluated for some shapes of its functions only"
        return None

    def complete(self, model: Model) -> None:
        """Search among the numbers that a model leaves open. What holds of its densities is left for the kernel."""
        self.spend(3)
        shapes = frozenset(y for y in model.formulas.values() if any(map(is_coefficient, y.free)))
        try:
            ground = instance(self.claim, model)
        except (Unevaluable, Rejected) as obstacle:
            self.obstacle = self.obstacle or str(obstacle)
            self.unevaluated.add(shapes)
            return
        self.spend(sum(map(size, ground.parts)) / 8)
        if FALSE in ground.hypotheses or any(fails_in_floats(h) for h in ground.hypotheses if not h.free):
            return
        claim = Claim(ground.statement, tuple(h for h in ground.hypotheses if h.free or is_closed(h)))
        is_whole = claim.hypotheses == ground.hypotheses  # else a violation may only show that a given fails
        if claim.symbols:
            share = self.budget.share(0.5)
            before, findings = share.work, numbers.search(claim, share, depth=Depth.GLANCE)
            self.spent += before - share.work
            points, witness = findings.coverage.points, findings.counterexample
            self.suspicion = self.suspicion or (UNCONFIRMED if findings.suspicion and is_whole else None)
            candidate = continuous.completed(model, dict(witness.point)) if witness else None
        else:
            margins = [Floats({}, {}).margin(expand(part))[0] for part in claim.parts]
            points = int(margins[0] != 0 and min(margins[1:], default=1) > 0)
            candidate = model if points and margins[0] < 0 else None
            self.spend(10 * sum(part.op in ("integral", "average") for part in walk(claim.statement)))
        self.points, self.models = self.points + points, self.models + bool(points)
        if points and not any(y == ZERO for x, e in model.entries.items() if x.name[:4] == "a of" for y in e.formulas):
            self.evaluated.add(shapes)
        self.sizes |= set(model.sizes.values()) if points else set()
        if candidate is not None and not self.conclude(candidate) and is_whole:
            self.suspicion = UNCONFIRMED


def try_heavy_tails(inquiry: Inquiry) -> None:
    """Floats cannot see that a mean is infinite, so each model goes straight to the provers."""
    for trial, count in zip(inquiry.plan.trials(), (16, 6), strict=False):
        for model in _drafts(inquiry, trial, count, is_heavy=True):
            inquiry.conclude(model)
            inquiry.doubts = 0


def _drafts(inquiry: Inquiry, trial: Trial, count: int, is_heavy: bool) -> Iterator[Model]:
    with suppress(TooLarge):
        frame = inquiry.plan.frame(trial)
        for k in range(count):
            inquiry.spend(0.5)
            try:
                yield continuous.Draft(frame, inquiry.rng, is_heavy, is_plainest=not k).model()
            except Unevaluable as obstacle:
                inquiry.obstacle = inquiry.obstacle or str(obstacle)
