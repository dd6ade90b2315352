"""Reading a step in some way and checking it, within one allowance of work for the step."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from verify.documents.checks import Settings, check
from verify.documents.facts import Fact, Role
from verify.documents.formulas.symbols import key_of
from verify.documents.outcomes import HOLDS, Outcome, StepStatus
from verify.documents.questions import Question
from verify.documents.reading import Attempt, Reading, read_step
from verify.engine.verdict import Verdict
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.terms import Term
from verify.notation import prose_to_text, to_text

USES_LOG = re.compile(r"\\log(?!\s*_)|(?<![A-Za-z\\])[HIDh]\}?\s*(?:\\[a-zA-Z]+)?[(\[_]|KL")
# A full check that ends in a counterexample is short. One that ends in nothing has used all its time.
_ALLOWANCE, _FRUITLESS = 10, 5


@dataclass(frozen=True)
class Trial:
    """`provided` are ranges that the text does not state, and that are already in the verdict's claim."""

    attempt: Attempt
    reading: Reading
    verdict: Verdict
    provided: tuple[Term, ...] = ()

    @property
    def holds(self) -> bool:
        return self.verdict.status in HOLDS

    @property
    def fails(self) -> bool:
        return self.verdict.counterexample is not None

    @property
    def witness(self) -> str:
        """In the author's units, which need no mark: H(X)_bits is H(X)."""
        return re.sub(r"\)_(?:bits|\(base \d+\))", ")", str(self.verdict.counterexample))

    def outcome(self, status: StepStatus, reason: str) -> Outcome:
        base = self.attempt.log_base
        units = [rf"\log = \log_{{{base}}}"] * bool(base != "e" and USES_LOG.search(self.reading.shown))
        conditions = tuple(text for text in (*map(to_text, self.provided), *self.verdict.conditions) if "Υ" not in text)
        witness = self.witness if status in (StepStatus.REFUTED, StepStatus.SUSPECT) else None
        return Outcome(status, reason, self.reading.shown, (*self.reading.givens, *units), conditions, witness)

    def as_checked(self) -> Outcome:
        """The outcome of a trial that found no counterexample."""
        if self.holds and (repeated := self._repeated_definition()):
            return self.outcome(StepStatus.DEFINITION, f"It only repeats {repeated.text.strip()}: nothing to check.")
        if self.holds and (outer := next((fact for fact in self.reading.used if fact.shadowed), None)):
            reason = f"It holds with {outer.text.strip()}, but that was said before its variable was bound."
            return self.outcome(StepStatus.UNDECIDED, reason)
        status = StepStatus(self.verdict.status.value)
        reason = "" if status is StepStatus.PROVED else prose_to_text(self.verdict.evidence()[0])
        if self.holds and self.reading.instance:
            status, reason = StepStatus.TESTED, f"Checked only with {' and '.join(self.reading.instance)}."
        if self.holds and any(fact.displayed for fact in self.reading.used):
            reason = f"{reason} It rests on earlier displays, which are taken on trust.".strip()
        return self.outcome(status, reason)

    def _repeated_definition(self) -> Fact | None:
        """A definition does not prove itself, and a formula that is only claimed for a name proves no other for it."""
        if self.attempt.sign != "=":
            return None
        sides = {key_of(self.attempt.left), key_of(self.attempt.right)}
        for fact in self.reading.used:
            head, _, body = map(key_of, fact.text.partition(":="))
            if fact.role is Role.DEFINITION and head in sides and (body in sides or fact.displayed):
                return fact
        return None


class Bench:
    def __init__(self, question: Question, settings: Settings) -> None:
        self.question = question
        self.settings = settings
        self._verdicts: dict[Claim, Verdict] = {}
        self._spent = 0
        self.interrupted = False

    @property
    def is_spent(self) -> bool:
        return self._spent >= _ALLOWANCE

    def trial(self, attempt: Attempt) -> Trial:
        reading = read_step(self.question, attempt)
        verdict = self.verdict(reading.claim) if reading.testable else Verdict(reading.claim, reason="not testable")
        return Trial(attempt, reading, verdict)

    def trials(self, attempts: Iterable[Attempt]) -> Iterator[Trial]:
        """The trials of those attempts that can be read."""
        for attempt in dict.fromkeys(attempts):
            with suppress(InputError):
                yield self.trial(attempt)

    def verdict(self, claim: Claim) -> Verdict:
        """Most readings that fail do so at once, so the full check is kept for those that pass a quick search."""
        if claim not in self._verdicts:
            verdict = self.screened(claim)
            if verdict.counterexample is None and self.is_spent:
                verdict = Verdict(claim, reason="out of time")
            elif verdict.counterexample is None:
                verdict = self._check(claim, thoroughly=True)
                self._spent += _FRUITLESS if verdict.status == "undecided" else 1
            self._verdicts[claim] = verdict
        return self._verdicts[claim]

    def screened(self, claim: Claim) -> Verdict:
        return self._check(claim, thoroughly=False)

    def _check(self, claim: Claim, thoroughly: bool) -> Verdict:
        verdict = check(claim, self.settings, thoroughly)
        self.interrupted |= verdict.interrupted
        return verdict
