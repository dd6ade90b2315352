"""Sketches of proofs, and how one becomes a certificate.

A search works with steps that are larger than the kernel's, and leaves side conditions for later. A `Tactic` is such a
step: it tells at once which goals it leaves, and is spelled out in the kernel's rules only if the proof is completed.
"""

import operator
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from verify.explain.proofs import SILENT
from verify.kernel import logic
from verify.kernel.domains import domain
from verify.kernel.reals import by_normal_form, by_ranges
from verify.kernel.rejection import Rejected
from verify.kernel.scope import on_spaces_of
from verify.kernel.theorem import Certificate, Rule
from verify.language.claims import Claim, Prose
from verify.language.errors import SortError
from verify.operators import conditions
from verify.runtime.budget import Budget, OutOfBudget

_DEEPEST_NEED = 12


class Plan(NamedTuple):
    """The goals that a tactic leaves, the way to finish once they are proved, and what to tell a reader.

    `build(budget, *premises)` gets a sketch for each goal, which fits wherever that goal's statement is to be shown.
    """

    goals: tuple[Any, ...]
    build: Callable[..., "Sketch | None"]
    explain: Callable[[], Prose] | None = None


class Tactic:
    """A derived rule. Like a rule, it takes a goal and data, and raises Rejected if it does not apply."""

    def __init__(self, function: Callable[..., Plan]) -> None:
        self.name, self.__doc__ = function.__name__, function.__doc__
        self._function, self._remembered = function, lru_cache(maxsize=1 << 12, typed=True)(self._apply)

    def __call__(self, goal: Claim, *data: Hashable) -> Plan:
        return self._remembered(goal, *data)

    def _apply(self, goal: Claim, *data: Hashable) -> Plan:
        try:
            plan = self._function(goal, *data)
        except SortError as error:
            raise Rejected("the sorts do not fit") from error
        return plan._replace(goals=tuple(on_spaces_of(goal, part) for part in plan.goals))

    def __repr__(self) -> str:
        return self.name


tactic = Tactic


@dataclass(frozen=True)
class Sketch:
    rule: Rule | Tactic | None  # None leaves the goal to the provers
    data: tuple[Hashable, ...] = ()
    premises: tuple["Sketch", ...] = ()
    remark: Prose | None = None  # said in place of this step
    quiet: bool | None = None  # whether the steps from here on go unsaid; None: as those above do
    proves: Claim | None = None  # the goal that it was found for, which may have other hypotheses than its place has
    certificate: Certificate | None = field(default=None, compare=False)  # if it has been completed already


AUTO = Sketch(None)
Prover = Callable[[Claim, Budget], Sketch | None]


@tactic
def _later(goal: Claim, build: Callable[[Claim, Budget], Sketch | None]) -> Plan:
    return Plan((), lambda budget: build(goal, budget))


def later(build: Callable[[Claim, Budget], Sketch | None]) -> Sketch:
    """A sketch that is made once its goal is known."""
    return Sketch(_later, (build,))


def quietly(sketch: Sketch | None, remark: Prose | None = None) -> Sketch | None:
    """The same proof, told in one remark or not at all."""
    return sketch and replace(sketch, remark=remark or SILENT, quiet=True)


class Unfinished(Rejected):
    """A sketch has a step or a side condition that cannot be completed."""

    def __init__(self, reason: str, goal: Claim) -> None:
        super().__init__(f"{reason}: {goal.statement} from {goal.hypotheses}")


class Certifier:
    """Completes sketches. It keeps the proofs of side conditions, since the same ones come up at step after step."""

    def __init__(self, budget: Budget, prover: Prover) -> None:
        self._budget, self._prover = budget, prover
        self._needs: dict[Claim, Certificate] = {}
        self._open: list[Claim] = []

    def certificate(self, goal: Claim, sketch: Sketch, quiet: bool = False) -> Certificate:
        """Raises Rejected if the sketch cannot be completed, and OutOfBudget."""
        if sketch.proves is not None:
            return self._fitted(goal, sketch, quiet)
        remark = SILENT if quiet else sketch.remark
        quiet = quiet or bool(sketch.quiet)
        if sketch.certificate is not None:
            return _remarked(goal, silenced(sketch.certificate) if quiet else sketch.certificate, remark)
        if sketch.rule is None:
            return _remarked(goal, self._need(goal), remark)
        if isinstance(sketch.rule, Tactic):
            return self._spelled_out(goal, sketch.rule, sketch, remark, quiet)
        try:
            reduction = sketch.rule(goal, *sketch.data)
        except Rejected as error:
            raise Unfinished(f"{sketch.rule} does not apply ({error})", goal) from error
        if len(reduction.goals) != len(sketch.premises):
            raise Unfinished(f"{sketch.rule} leaves {len(reduction.goals)} goals", goal)
        try:
            needs = [self._need(need) for need in sketch.rule.open_needs(goal, reduction)]
        except Unfinished as error:
            error.add_note(f"for {sketch.rule} on {goal.statement}")
            raise
        premises = (self.certificate(*pair, quiet) for pair in zip(reduction.goals, sketch.premises, strict=True))
        return Certificate(sketch.rule.name, sketch.data, (*needs, *premises), remark)

    def _spelled_out(self, goal: Claim, step: Tactic, sketch: Sketch, remark: Prose | None, quiet: bool) -> Certificate:
        plan = step(goal, *sketch.data)
        pairs = zip(plan.goals, sketch.premises, strict=True)
        built = plan.build(self._budget, *(Sketch(None, (), (proof,), quiet=quiet, proves=c) for c, proof in pairs))
        if built is None:
            raise Unfinished(f"{step} cannot be spelled out", goal)
        if remark is None and plan.explain:
            remark = plan.explain()
        return _remarked(goal, self.certificate(goal, built, quiet=True), remark)

    def _fitted(self, goal: Claim, sketch: Sketch, quiet: bool) -> Certificate:
        """A premise of a tactic, which is told or not as the tactic is, whatever the steps around it are."""
        assert sketch.proves is not None
        if goal == sketch.proves:
            found = self.certificate(goal, sketch.premises[0], quiet if sketch.quiet is None else sketch.quiet)
            return found if quiet else _remarked(goal, found, sketch.remark)
        if goal.statement != sketch.proves.statement:
            step = Sketch(logic.by_definition, (sketch.proves.statement,), (sketch,))
            return self.certificate(goal, step, quiet)
        (weaker,) = logic.weaken(goal, sketch.proves.hypotheses).goals
        step = Sketch(logic.weaken, (sketch.proves.hypotheses,), (replace(sketch, proves=weaker),))
        return self.certificate(goal, step, quiet)

    def _need(self, goal: Claim) -> Certificate:
        if goal not in self._needs:
            if goal in self._open or len(self._open) >= _DEEPEST_NEED:
                raise Unfinished("a side condition leads back to itself", goal)
            self._open.append(goal)
            try:
                self._needs[goal] = self.certificate(goal, self._sketch_of(goal), quiet=True)
            finally:
                self._open.pop()
        return self._needs[goal]

    def _sketch_of(self, goal: Claim) -> Sketch:
        if plain := _by_algebra(goal):
            return plain
        try:
            found = self._prover(goal, self._budget.share(0.5))
        except OutOfBudget:
            self._budget.spend(0)
            found = None
        if found is None:
            raise Unfinished("no proof was found of a side condition", goal)
        return found


def _by_algebra(goal: Claim) -> Sketch | None:
    """Most side conditions are evident or are identities, and need no search."""
    if domain(goal.statement) != conditions(goal.statement):
        return None
    for step in (by_ranges, by_normal_form) if goal.statement.op == "eq" else (by_ranges,):
        with suppress(Rejected):
            step(goal)
            return Sketch(step)
    return None


def found_for(claim: Claim, sketch: Sketch) -> Sketch:
    """A sketch that was found for a claim, made to fit any goal with that statement."""
    return Sketch(None, (), (sketch,), proves=claim)


def completed(claim: Claim, certificate: Certificate) -> Sketch:
    """A certificate as a sketch, which fits any goal with that statement."""
    return found_for(claim, Sketch(None, certificate=certificate))


def silenced(certificate: Certificate) -> Certificate:
    """The same proof, with every step unsaid. Steps that were shared stay so."""
    done: dict[int, Certificate] = {}

    def silent(step: Certificate) -> Certificate:
        if id(step) not in done:
            premises = tuple(map(silent, step.premises))
            unchanged = step.remark is SILENT and all(map(operator.is_, premises, step.premises))
            done[id(step)] = step if unchanged else step._replace(premises=premises, remark=SILENT)
        return done[id(step)]

    return silent(certificate)


def _remarked(goal: Claim, certificate: Certificate, remark: Prose | None) -> Certificate:
    if remark is None or remark == SILENT:
        return certificate
    if certificate.remark == SILENT:
        return certificate._replace(remark=remark)
    return Certificate(logic.weaken.name, (goal.hypotheses,), (certificate,), remark)
