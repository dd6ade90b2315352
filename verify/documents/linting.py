"""`lint`: check every displayed step of some documents."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from verify.documents.cache import Cache, key_of
from verify.documents.checks import Settings, judge
from verify.documents.located import Place, Problem
from verify.documents.outcomes import FLAGGED, HOLDS, Outcome, StepStatus
from verify.documents.questions import Step
from verify.documents.sources import SUFFIXES
from verify.documents.steps import steps_of
from verify.engine.checking import validate
from verify.language.errors import InputError
from verify.notation.reader import base_of
from verify.runtime import workers
from verify.runtime.parallel import as_finished, check_jobs
from verify.runtime.terminal import printable

_MOST_UNLOCKS = 3
_ABOUT_SUSPECTS = "A suspect step fails only with --strict; a comment `% verify: given …` states its hypotheses."


@dataclass(frozen=True)
class Result:
    step: Step
    outcome: Outcome

    def to_json(self) -> dict[str, Any]:
        return {**_place_json(self.step.place), "text": self.step.question.statement.strip(), **asdict(self.outcome)}

    def __str__(self) -> str:
        """A diagnostic in the form that compilers use and editors read."""
        status, place = self.outcome.status, self.step.place
        level = {StepStatus.REFUTED: "error", StepStatus.SUSPECT: "warning"}.get(status, "note")
        cell = f" (cell {place.cell})" if place.cell else ""
        lines = [f"{place}: {level}: {status}{cell}: {self.outcome.reason}".rstrip(": ")]
        lines.append(
            f"    read as  {self.outcome.reading}" if self.outcome.reading else f"    {self.step.question.statement}"
        )
        if self.outcome.correction:
            lines.append(f"    mended   {self.outcome.correction}")
        if given := [*self.outcome.hypotheses, *self.outcome.conditions]:
            lines.append(f"    given    {'; '.join(given)}")
        return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Report:
    results: list[Result]
    problems: list[Problem]

    @property
    def flagged(self) -> list[Result]:
        return [result for result in self.results if result.outcome.status in FLAGGED]

    @property
    def counts(self) -> dict[StepStatus, int]:
        found = Counter(result.outcome.status for result in self.results)
        return {status: found[status] for status in StepStatus}

    @property
    def summary(self) -> str:
        if not self.results:
            return "No displayed relation was found."
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items() if count)
        lines = [f"{_steps(len(self.results))}: {counts}."]
        if self.claimed:
            share = self.checked / self.claimed
            lines.append(f"Checked {self.checked} of the {self.claimed} that claim something ({share:.0%}).")
        if self.problems:
            lines.append(f"Warnings: {len(self.problems)}. What they name was not read.")
        for givens, results in self.unlocks:
            lines.append(
                f"`% verify: given {givens}` would check {_steps(len(results))}, from {results[0].step.place}."
            )
        if self.counts[StepStatus.SUSPECT]:
            lines.append(_ABOUT_SUSPECTS)
        return "\n".join(map(printable, lines))

    @property
    def claimed(self) -> int:
        return len(self.results) - self.counts[StepStatus.DEFINITION] - self.counts[StepStatus.SKIPPED]

    @property
    def checked(self) -> int:
        return sum(self.counts[status] for status in (*HOLDS, *FLAGGED))

    @property
    def unlocks(self) -> list[tuple[str, list[Result]]]:
        """The few givens under which the most undecided steps hold, with those steps."""
        needing: dict[str, list[Result]] = {}
        for result in self.results:
            if result.outcome.needs:
                needing.setdefault("; ".join(result.outcome.needs), []).append(result)
        return sorted(needing.items(), key=lambda item: -len(item[1]))[:_MOST_UNLOCKS]

    def diagnostics(self, everything: bool = False) -> list[str]:
        problems = [printable(f"{problem.place}: warning: {problem.message}") for problem in self.problems]
        return problems + [str(result) for result in (self.results if everything else self.flagged)]

    def to_json(self) -> dict[str, Any]:
        return {
            "steps": [result.to_json() for result in self.results],
            "problems": [{**_place_json(problem.place), "message": problem.message} for problem in self.problems],
            "counts": self.counts,
        }


def _steps(count: int) -> str:
    return f"{count} step" if count == 1 else f"{count} steps"


def _place_json(place: Place) -> dict[str, Any]:
    return {"file": str(place.file), "line": place.line, "column": place.column, "cell": place.cell}


def lint(
    *paths: str | PathLike[str],
    log_base: str | None = None,
    timeout: float = Settings.timeout,
    seed: int = 0,
    jobs: int | None = None,
    cache: Path | None = None,
) -> Report:
    """Check the documents, and the files that they include. `cache` is a folder in which to keep the outcomes.

    A file that is both named and included is reported once. Raises InputError if a named file cannot be read.
    """
    validate(timeout, seed)
    check_jobs(jobs)
    is_known = cache is not None and all(Cache(cache, Path(path)).file.exists() for path in paths)
    workers.prepare("verify.documents.judging", "verify.provers.general", jobs=1 if is_known else jobs)
    base_of(log_base)
    documents = {path: steps_of(path, log_base) for path in _existing(map(Path, paths))}
    reached = {path: {step.place.file.resolve() for step in steps} for path, (steps, _) in documents.items()}
    report = Report([], [])
    for path, (steps, problems) in documents.items():
        if not any(path.resolve() in files and reached[path] < files for files in reached.values()):
            report.results.extend(
                results_of(steps, Settings(timeout, seed), jobs, Cache(cache, path) if cache else None)
            )
            report.problems.extend(problem for problem in dict.fromkeys(problems) if problem not in report.problems)
    return report


def _existing(paths: Iterable[Path]) -> list[Path]:
    distinct = list({path.resolve(): path for path in paths}.values())
    for path in distinct:
        if not path.is_file():
            raise InputError(
                f"{path} is {'a folder. Name the files in it' if path.is_dir() else 'not a file. Check the path'}."
            )
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"{path} is not a kind of document that can be checked. Give one of: {', '.join(SUFFIXES)}."
            )
    return distinct


def results_of(steps: list[Step], settings: Settings, jobs: int | None, cache: Cache | None) -> list[Result]:
    keys = [key_of(step.question, settings) for step in steps]
    stored = cache.load() if cache else {}
    outcomes = {key: stored[key] for key in keys if key in stored}
    pending = {key: step.question for key, step in zip(keys, steps, strict=True) if key not in outcomes}
    order = list(pending)
    try:
        judged = partial(judge, settings=settings)
        for index, outcome in as_finished(judged, pending.values(), jobs=jobs, progress="Checking", threads=True):
            outcomes[order[index]] = outcome
    finally:  # What was checked before an interruption is kept.
        if cache and pending:
            cache.save(outcomes)
    return [Result(step, outcomes[key]) for step, key in zip(steps, keys, strict=True)]
