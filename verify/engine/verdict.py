"""The verdict that users get, and how it is shown in a terminal, in LaTeX, in Jupyter and as JSON."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.engine.orders import evidence
from verify.explain.proofs import Proof
from verify.explain.witnesses import Witness
from verify.kernel.rejection import Rejected
from verify.kernel.theorem import Theorem
from verify.kernel.witness import Counterexample
from verify.language.claims import Claim, Customary, Prose
from verify.language.statuses import Coverage, Status
from verify.language.terms import Term, has
from verify.notation.printer import prose_to_markdown, prose_to_text, to_latex, to_text
from verify.operators.any_law import RICH_SPACE, sees_the_space
from verify.operators.orders import has_orders

if TYPE_CHECKING:
    from verify.search import Findings

UPHELD = (Status.PROVED, Status.TESTED)


@dataclass(frozen=True)
class Diagnosis:
    """A likely mistake behind a wrong answer. `kind` gives nothing of the reference away; `text` may."""

    kind: str
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Verdict:
    """The status follows from the evidence: a proof or a counterexample from the kernel, or a search's coverage."""

    claim: Claim  # what the evidence is about
    added: tuple[Term, ...] = ()  # conditions, beyond the givens, under which the statement is defined
    proof: Proof | None = None
    counterexample: Witness | None = None
    coverage: Coverage | None = None
    reason: str = ""  # why it is undecided
    interrupted: bool = False  # the clock, the memory limit or a stopped worker left it undecided: do not cache it
    # What is displayed in place of the claim, such as the two terms that `compare` was given. No evidence is about it.
    asked: Claim | None = None
    # Worked out when first asked for, since each costs further checks.
    find_notes: Callable[[], tuple[str, ...]] | None = field(default=None, compare=False)
    find_repair: Callable[[], Prose | None] | None = field(default=None, compare=False)
    find_diagnosis: Callable[[], Diagnosis | None] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if has_orders(self.claim):
            self._require_about_its_orders()
            return
        if self.proof is not None:
            self._require_about_the_claim(self.proof.theorem, Theorem)
            if any(axiom.name == RICH_SPACE for axiom in self.proof.axioms) and sees_the_space(*self.claim.parts):
                raise ValueError("this proof enlarges the underlying space, and the claim is about that space")
        if self.counterexample is not None:
            self._require_about_the_claim(self.counterexample.checked, Counterexample)

    def _require_about_the_claim(self, checked: Theorem | Counterexample, kind: type) -> None:
        if type(checked) is not kind or checked.claim != self.claim:
            raise ValueError(f"this is not the kernel's {kind.__name__.lower()} for the verdict's claim")

    def _require_about_its_orders(self) -> None:
        try:
            if self.proof is not None:
                evidence.require_a_proof(self.claim, self.proof)
            if self.counterexample is not None:
                evidence.require_a_refutation(self.claim, self.counterexample)
        except Rejected as error:
            raise ValueError(f"this is no evidence for a claim with orders of growth: {error}") from None

    @property
    def citations(self) -> list[str]:
        """The theorems of the literature that the proof takes on trust, each with its source."""
        axioms = self.proof.axioms if self.proof else ()
        return list(dict.fromkeys(f"{axiom.name} ({axiom.source})" for axiom in axioms if axiom.source))

    @property
    def status(self) -> Status:
        if self.counterexample is not None:
            return Status.REFUTED
        if self.proof is not None:
            return Status.TESTED if self.citations else Status.PROVED
        if has_orders(self.claim):  # no finite search can test it
            return Status.UNDECIDED
        return Status.TESTED if self.coverage and self.coverage.points and not self.reason else Status.UNDECIDED

    def __bool__(self) -> bool:
        raise TypeError('a verdict is not true or false; compare its status, as in verdict.status == "proved"')

    @property
    def shown(self) -> Claim:
        return self.asked or self.claim

    @property
    def reading(self) -> str:
        """The statement as it was read, in LaTeX."""
        return to_latex(self.shown.statement)

    @property
    def provisos(self) -> tuple[Prose, ...]:
        added = (condition for condition in self.added if condition in self.shown.hypotheses)
        return (*self.shown.presumed, *(Prose("{0}", condition) for condition in added))

    @property
    def missing_givens(self) -> list[Prose]:
        """The provisos that could be written as givens. That no ∞ − ∞ arises has no notation, and is only reported."""
        return [proviso for proviso in self.provisos if not any(has(term, "is_defined") for term in proviso.terms)]

    @property
    def conditions(self) -> list[str]:
        """What had to be added to the givens."""
        return [prose_to_text(proviso) for proviso in self.provisos]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Remarks on an answer that is accepted."""
        return self.find_notes() if self.find_notes else ()

    @cached_property
    def repair(self) -> Prose | None:
        """A change that makes a refuted statement hold, if one was found and checked."""
        return self.find_repair() if self.find_repair else None

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        return self.find_diagnosis() if self.find_diagnosis else None

    @property
    def givens(self) -> list[Prose]:
        claim = self.shown
        stated = (h for h in claim.hypotheses if h not in self.added)
        return [*claim.setting, *((Customary if h in claim.customary else Prose)("{0}", h) for h in stated)]

    def evidence(self) -> list[Prose]:
        """The sentences that back the status."""
        if self.counterexample is not None:
            lines = [self.counterexample.told(self.shown.statement)]
            lines += [Prose(str(self.diagnosis))] if self.diagnosis else []
            lines += [self.repair] if self.repair else []
        elif self.proof is not None:
            lines, axioms = [step.prose for step in self.proof.steps], self.proof.axioms
            if self.citations:
                lines.insert(0, Prose(f"It follows from {_listed(self.citations)}: cited, and not proved here."))
            lines += [Prose(f"Rests on: {', '.join(self.proof.axiom_names)}.")] if axioms else []
            lines += [Prose(f"Assumed: {axiom.statement}") for axiom in axioms if axiom.assumed]
        elif self.reason or self.coverage is None:
            lines = [Prose(f"{self.reason[:1].upper()}{self.reason[1:]}.")]
        else:
            points, sizes, seed = self.coverage.points, self.coverage.sizes, self.coverage.seed
            where = f", at sizes {', '.join(map(str, sizes))}" if sizes else ""
            lines = [Prose(f"No counterexample among {points:,} points{where} (seed {seed}).")]
        return lines + [Prose(note) for note in self.notes]

    def _headline(self, show: Callable[[Prose], str]) -> str:
        provisos = " and ".join(map(show, self.provisos))
        return f"{self.status}, provided {provisos}" if provisos else str(self.status)

    def __str__(self) -> str:
        lines = [f"read as  {to_text(self.shown.statement)}"]
        lines += [f"given    {'; '.join(map(prose_to_text, self.givens))}"] if self.givens else []
        lines += [self._headline(prose_to_text), *(f"  {prose_to_text(line)}" for line in self.evidence())]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {to_text(self.shown.statement)}>"

    def _paragraphs(self, show: Callable[[Prose], str], bold: str) -> list[str]:
        given = [f"Given {'; '.join(map(show, self.givens))}."] if self.givens else []
        headline = self._headline(show).replace(self.status, bold % self.status.capitalize(), 1)
        return [*given, f"{headline}.", *map(show, self.evidence())]

    def latex(self) -> str:
        """The statement, the verdict and its evidence, as a fragment for a document that loads amsmath and amssymb."""
        from verify.notation.tex import prose_to_latex

        return "\n\n".join([rf"\[ {self.reading} \]", *self._paragraphs(prose_to_latex, r"\textbf{%s}")]) + "\n"

    def _repr_markdown_(self) -> str:
        return "\n\n".join([f"$${self.reading}$$", *self._paragraphs(prose_to_markdown, "**%s**")])

    def to_json(self) -> dict[str, Any]:
        witness = self.counterexample
        return {
            "status": str(self.status),
            "reading": self.reading,
            "given": list(map(prose_to_text, self.givens)),
            "conditions": self.conditions,
            "proof": self.proof and [prose_to_text(step.prose) for step in self.proof.steps],
            "axioms": self.proof and self.proof.axiom_names,
            "follows_from": self.citations,
            "counterexample": witness and {symbol.name: to_text(value) for symbol, value in witness.point},
            "sides": witness and list(witness.sides),
            "repair": self.repair and prose_to_text(self.repair),
            "diagnosis": self.diagnosis and vars(self.diagnosis),
            "searched": self.coverage and vars(self.coverage),
            "reason": self.reason or None,
            "notes": list(self.notes),
        }


def _listed(names: list[str]) -> str:
    """As plain text within a sentence's template."""
    return " and ".join(names).replace("{", "{{").replace("}", "}}")


def cut_short(verdict: Verdict, reason: str = "out of time") -> Verdict:
    """The verdict of a run that was interrupted. A proof or a counterexample stands; nothing else would repeat."""
    if verdict.proof is not None or verdict.counterexample is not None:
        return verdict
    return replace(verdict, reason=reason, interrupted=True)


def searched(verdict: Verdict, findings: "Findings | None") -> Verdict:
    """The verdict once a search has reported; None stands for one that ran out of budget."""
    if findings is None:
        return verdict
    if findings.counterexample is not None:
        from verify.explain.counterexamples import presented

        return replace(verdict, counterexample=presented(findings.counterexample), reason="")
    doubt = findings.suspicion or findings.reason
    if doubt is None and findings.unreached:
        doubt = Prose("the search found no point at which {0}, and there may be some", findings.unreached[0])
    coverage = findings.coverage if findings.coverage.points else verdict.coverage or findings.coverage
    return replace(verdict, coverage=coverage, reason=prose_to_text(doubt) if doubt else "")
