"""Checking a theorem, and what came of it: the one result that pytest and the report both show."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from verify.engine.checking import in_worker, validate, with_repair
from verify.engine.derivations import read_derivation
from verify.engine.theorems import Computed, Formula, Part, Simulated, Theorem
from verify.engine.verdict import Verdict, cut_short
from verify.kernel.theorem import Axiom
from verify.language.errors import InputError
from verify.language.statuses import Status
from verify.notation.printer import prose_to_text
from verify.runtime.workers import WorkerStopped

if TYPE_CHECKING:
    from verify.simulation import Simulation

_WEAKEST_FIRST = (
    Status.REFUTED,
    Status.INCONSISTENT,
    Status.UNDECIDED,
    Status.CONSISTENT,
    Status.TESTED,
    Status.PROVED,
)
HOLDS = _WEAKEST_FIRST[3:]
REJECTED = _WEAKEST_FIRST[:2]


def weakest(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=_WEAKEST_FIRST.index)


@dataclass(frozen=True)
class StepResult:
    verdict: Verdict  # its claim's statement is the line, with its left side written out
    continues: bool

    @property
    def status(self) -> Status:
        return _unconditional(self.verdict)


def _unconditional(verdict: Verdict) -> Status:
    """A theorem states its own conditions, so one that needs more is not settled."""
    return Status.UNDECIDED if verdict.missing_givens and verdict.status in HOLDS else verdict.status


@dataclass(frozen=True)
class PartResult:
    status: Status
    verdict: Verdict | None = None  # for a formula
    steps: tuple[StepResult, ...] = ()
    simulation: "Simulation | None" = None
    summary: str = ""  # for any other part, and for a formula that could not be read
    unread: bool = False

    @property
    def first_bad_step(self) -> int | None:
        """Counted from 1."""
        return next((i for i, step in enumerate(self.steps, start=1) if step.status not in HOLDS), None)

    def explain(self, part: Part) -> str:
        if self.verdict is None or not isinstance(part, Formula):
            return self.summary
        shown = (
            []
            if self.verdict.status in HOLDS and self.first_bad_step and not self.verdict.missing_givens
            else [_shown(self.verdict)]
        )
        if number := self.first_bad_step:
            step = self.steps[number - 1]
            reason = f" ({part.steps[number - 1].reason})" * bool(part.steps[number - 1].reason)
            shown.append(f"step {number}{reason} is {step.status}:\n{textwrap.indent(_shown(step.verdict), '  ')}")
        return "\n".join(shown)


def _shown(verdict: Verdict) -> str:
    if _unconditional(verdict) is verdict.status:
        return str(verdict)
    missing = "; ".join(map(prose_to_text, verdict.missing_givens))
    return f"{verdict}\nA theorem states its own conditions. Add to its givens: {missing}"


@dataclass(frozen=True)
class TheoremResult:
    theorem: Theorem = field(repr=False)
    parts: tuple[PartResult, ...]
    false_variants: tuple[PartResult, ...]

    @property
    def cited(self) -> bool:
        """Whether it, or anything that it rests on, is taken from the literature."""
        return bool(self.theorem.cited) or any(other.check().cited for other in self.theorem.depends_on)

    @property
    def status(self) -> Status:
        """That of the weakest part, step or theorem used. What rests on a failure is undecided, not false."""
        inherited = [other.check().status for other in self.theorem.depends_on]
        caps = [Status.UNDECIDED if status in REJECTED else status for status in inherited]
        return weakest([*(part.status for part in self.parts), *caps, *[Status.TESTED] * self.cited])

    @property
    def axioms(self) -> tuple[Axiom, ...]:
        verdicts = (v for part in self.parts for v in (part.verdict, *(step.verdict for step in part.steps)))
        return tuple(dict.fromkeys(axiom for v in verdicts if v is not None and v.proof for axiom in v.proof.axioms))

    def problems(self, require_proved: bool = False) -> list[str]:
        """Why the theorem fails; empty if it passes."""
        found = []
        several = len(self.parts) > 1
        for i, (part, result) in enumerate(zip(self.theorem.parts, self.parts, strict=True), start=1):
            if result.status not in HOLDS:
                found.append(f"part {i}:\n" * several + result.explain(part))
        failed = [other for other in self.theorem.depends_on if other.check().status not in HOLDS]
        found += [f"it rests on {other.id or repr(other)}, which is {other.check().status}" for other in failed]
        for i, (part, result) in enumerate(zip(self.theorem.false_variants, self.false_variants, strict=True), start=1):
            if result.status not in REJECTED:
                problem = "cannot be read" if result.unread else f"survives: it is {result.status}"
                found.append(f"false variant {i} {problem}\n{textwrap.indent(result.explain(part), '  ')}")
        if not found and (require_proved or self.theorem.require) and self.status is not Status.PROVED:
            found.append(f"a proof is required, but this is only {self.status}{self._first_unproved()}")
        return found

    def _first_unproved(self) -> str:
        for result in self.parts:
            for number, step in enumerate(result.steps, start=1):
                if step.status is not Status.PROVED:
                    return f", from step {number}:\n{step.verdict}"
            if result.status is not Status.PROVED:
                return f":\n{result.summary if result.verdict is None else result.verdict}"
        return ", like a result that it cites or rests on"

    def __str__(self) -> str:
        return "\n".join([f"{self.theorem.id or 'theorem'}: {self.status}", *self.problems()])

    def _repr_markdown_(self) -> str:
        shown = [f"    {p.summary}" if p.verdict is None else p.verdict._repr_markdown_() for p in self.parts]
        problems = [textwrap.indent(problem, "    ") for problem in self.problems()]
        return "\n\n".join([f"**Theorem: {self.status}.**", *shown, *problems])

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.theorem.id,
            "status": str(self.status),
            "cited": self.cited,
            "depends_on": [other.id for other in self.theorem.depends_on],
            "axioms": list(dict.fromkeys(axiom.name for axiom in self.axioms)),
            "parts": [_part_json(part) for part in self.parts],
            "false_variants": [_part_json(part) for part in self.false_variants],
            "problems": self.problems(),
        }


def _part_json(result: PartResult) -> dict[str, Any]:
    steps = [{"reading": step.verdict.reading, "status": str(step.status)} for step in result.steps]
    verdict = result.verdict
    shown = {"summary": result.summary} if verdict is None else {"reading": verdict.reading, "steps": steps}
    return {"status": str(result.status), **shown}


def check_theorem(theorem: Theorem) -> TheoremResult:
    parts = tuple(_check_part(theorem, part) for part in theorem.parts)
    return TheoremResult(theorem, parts, tuple(_check_part(theorem, part, False) for part in theorem.false_variants))


def _check_part(theorem: Theorem, part: Part, meant_to_hold: bool = True) -> PartResult:
    try:
        validate(theorem.timeout, theorem.seed)
        if isinstance(part, Simulated):
            simulation = part.prediction.run(theorem.seed)
            return PartResult(
                simulation.status, simulation=simulation, summary=f"{part.prediction.describe()} {simulation.summary}"
            )
        if isinstance(part, Computed):
            return _run_trials(part, theorem.seed)
        return _check_formula(theorem, part, meant_to_hold)
    except InputError as error:
        return PartResult(Status.UNDECIDED, summary=str(error), unread=True)


def _check_formula(theorem: Theorem, formula: Formula, meant_to_hold: bool) -> PartResult:
    derivation = read_derivation(theorem, formula)
    validate(derivation.timeout, derivation.seed)
    try:
        verdict, lines = in_worker("deduction.verdicts_on", derivation, seconds=derivation.seconds)
    except WorkerStopped as stopped:
        verdict = cut_short(Verdict(derivation.claim), str(stopped))
        lines = [Verdict(derivation.claim.showing(line.fact), reason=str(stopped)) for line in derivation.lines]
    if meant_to_hold:
        verdict = with_repair(verdict, derivation.timeout, theorem.seed)
    steps = tuple(StepResult(checked, line.continues) for checked, line in zip(lines, derivation.lines, strict=True))
    return PartResult(weakest([_unconditional(verdict), *(step.status for step in steps)]), verdict, steps)


def _run_trials(part: Computed, seed: int) -> PartResult:
    import numpy as np

    outcomes = [bool(outcome) for outcome in part.trials(np.random.default_rng(seed))]
    if not outcomes:
        return PartResult(Status.UNDECIDED, summary="The program tried no instance.")
    holds = all(outcomes)
    tally = f"{str(holds).lower()} in {outcomes.count(holds):,} of {len(outcomes):,} instances"
    summary = f"A program written for this claim found it {tally} (seed {seed})."
    return PartResult(Status.TESTED if holds else Status.INCONSISTENT, summary=summary)
