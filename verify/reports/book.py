"""A checked catalogue, laid out for reading. The LaTeX and the HTML report are both printed from this."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase

from verify.engine.outcomes import HOLDS, PartResult, StepResult, TheoremResult
from verify.engine.theorems import Computed, Formula, Part, Step, Theorem
from verify.kernel.theorem import Axiom
from verify.language.claims import Prose
from verify.language.statuses import Status
from verify.language.terms import Term
from verify.operators.logic import RELATIONS, conjuncts
from verify.reports.catalogue import Catalogue, Chapter
from verify.reports.foundations import Foundation, foundations
from verify.reports.givens import openings
from verify.runtime.workers import thread_map

_FEWEST_POINTS_FOR_A_FIGURE = 3


@dataclass(frozen=True)
class Row:
    """One line of an aligned derivation. `left` is None where it continues the chain; `op` where it is no relation."""

    left: Term | None
    op: str | None
    right: Term
    tag: str  # on the last line of a step


@dataclass(frozen=True)
class Reason:
    number: int
    tag: str
    step: Step
    result: StepResult


@dataclass
class Section:
    """One part of a theorem, or one false variant."""

    part: Part
    result: PartResult
    opening: Prose | None  # its hypotheses and definitions
    figure: Path | None = None

    @property
    def formula(self) -> Formula | None:
        return self.part if isinstance(self.part, Formula) else None

    @property
    def by_program(self) -> bool:
        return isinstance(self.part, Computed)

    @property
    def reasons(self) -> list[Reason]:
        steps = zip(self.formula.steps if self.formula else (), self.result.steps, strict=False)
        return [Reason(i + 1, _tag(i), step, result) for i, (step, result) in enumerate(steps)]

    @property
    def rows(self) -> list[Row]:
        rows: list[Row] = []
        for reason in self.reasons:
            links = conjuncts(reason.result.verdict.shown.statement)
            for link in links:
                tag = reason.tag * (link is links[-1])
                if link.op not in RELATIONS:
                    rows.append(Row(None, None, link, tag))
                else:
                    follows = bool(rows) and rows[-1].op is not None and rows[-1].right == link.args[0]
                    rows.append(Row(None if follows else link.args[0], link.op, link.args[1], tag))
        return rows


def _tag(index: int) -> str:
    return ascii_lowercase[index] if index < len(ascii_lowercase) else str(index + 1)


@dataclass
class Entry:
    number: str
    result: TheoremResult
    parts: list[Section]
    variants: list[Section]
    used_by: list["Entry"] = field(default_factory=list)

    @property
    def theorem(self) -> Theorem:
        return self.result.theorem

    @property
    def only_a_step_fails(self) -> bool:
        verdicts = [part.verdict for part in self.result.parts if part.status not in HOLDS]
        return bool(verdicts) and all(v is not None and v.status in HOLDS and not v.provisos for v in verdicts)

    @property
    def anchor(self) -> str:
        return f"claim-{self.number.replace('.', '-')}"

    @property
    def name(self) -> str:
        return f"{self.theorem.kind.capitalize()} {self.number}"

    @property
    def file_stem(self) -> str:
        return re.sub(r"[^A-Za-z0-9]+", "-", str(self.theorem.id)).strip("-") or self.anchor


@dataclass
class Book:
    catalogue: Catalogue
    chapters: list[tuple[Chapter, list[Entry]]]

    @property
    def entries(self) -> list[Entry]:
        return [entry for _, entries in self.chapters for entry in entries]

    def entry_of(self, theorem: Theorem) -> Entry | None:
        return next((entry for entry in self.entries if entry.theorem is theorem), None)

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(entry.result.status for entry in self.entries if entry.theorem.kind != "erratum")
        return {status: counts[status] for status in Status if counts[status]}

    @property
    def axioms(self) -> list[Axiom]:
        return [axiom for entry in self.entries for axiom in entry.result.axioms]

    @property
    def foundations(self) -> list[Foundation]:
        return foundations(self.axioms)

    @property
    def failures(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.result.problems()]

    def draw_figures(self, folder: Path) -> None:
        for entry in self.entries:
            for i, section in enumerate(entry.parts, start=1):
                simulation = section.result.simulation
                if simulation is not None and len(simulation.rows) >= _FEWEST_POINTS_FOR_A_FIGURE:
                    section.figure = Path("figures", f"{entry.file_stem}-{i}.png")
                    simulation.save_figure(folder / section.figure)


def check_catalogue(
    catalogue: Catalogue, jobs: int | None = None, progress: Callable[[TheoremResult], None] = lambda _: None
) -> Book:
    for result in thread_map(Theorem.check, catalogue.theorems, jobs):
        progress(result)
    book = Book(catalogue, [])
    for c, chapter in enumerate(catalogue.chapters, start=1):
        prefix = f"{c}." * (len(catalogue.chapters) > 1)
        book.chapters.append((chapter, [entry_for(t, f"{prefix}{i}") for i, t in enumerate(chapter.theorems, start=1)]))
    for entry in book.entries:
        for used in filter(None, map(book.entry_of, entry.theorem.depends_on)):
            used.used_by.append(entry)
    return book


def entry_for(theorem: Theorem, number: str) -> Entry:
    result = theorem.check()
    parts, results = theorem.parts + theorem.false_variants, result.parts + result.false_variants
    sections = list(map(Section, parts, results, openings(parts, results)))
    return Entry(number, result, sections[: len(theorem.parts)], sections[len(theorem.parts) :])
