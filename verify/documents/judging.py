"""From a question to its outcome. A counterexample is only the start: every innocent explanation is tried first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verify.documents import doubts
from verify.documents.facts import Fact, Role
from verify.documents.outcomes import HOLDS, Outcome, StepStatus
from verify.documents.reading import Reading, read_step
from verify.documents.relations import Kind
from verify.documents.steps import Intent, Question
from verify.documents.symbols import mentions
from verify.engine.checking import check_claim
from verify.engine.verdict import Verdict
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import INTEGER, REAL
from verify.language.terms import Symbol, Term, substitute
from verify.notation import prose_to_text, to_latex
from verify.operators import logic, unspecified
from verify.operators.arithmetic import between

_MOST_SPARE_FACTS = 12
_DECIMAL = re.compile(r"-?\s*\d*\.(\d+)(?:\s*\\?[lc]?dots|\.\.\.)?(?:\s*\\[a-z]+\s*\{\s*(?:bits?|nats?)\s*\})?")
_ASYMPTOTIC = re.compile(
    r"(?<![A-Za-z\\])(?:[Oo]|\\Theta|\\Omega|\\mathcal\s*\{O\})(?:_\{?[pP]\}?)?\s*(?:\\left|\\[bB]igg?l?)?\s*\("
)
_USES_LOG = re.compile(r"\\log(?!\s*_)|(?<![A-Za-z])[HIDh]\b|KL|H_")
_FRACTIONS = {"p", "q", r"\delta", r"\epsilon", r"\alpha", r"\rho"}
_COUNTS = set("nmkdN")


@dataclass(frozen=True)
class Settings:
    timeout: float = 2.0
    seed: int = 0


@dataclass(frozen=True)
class _Trial:
    reading: Reading
    verdict: Verdict
    log_base: str
    # Whether unspecified functions were replaced by unknown numbers, which can prove a step but not refute it.
    generalised: bool = False

    @property
    def holds(self) -> bool:
        return self.verdict.status in HOLDS

    @property
    def fails(self) -> bool:
        return self.verdict.counterexample is not None

    def outcome(self, status: StepStatus | None = None, reason: str = "") -> Outcome:
        if status is None and self.reading.instance and self.holds:
            status, reason = StepStatus.TESTED, f"Checked for {self.reading.instance} only."
        elif status is None:
            status = StepStatus(self.verdict.status.value)
            reason = reason or ("" if status is StepStatus.PROVED else _evidence(self.verdict))
        statement = to_latex(self.reading.claim.statement)
        base = [rf"\log = \log_{{{self.log_base}}}"] * bool(self.log_base != "e" and _USES_LOG.search(statement))
        witness = str(self.verdict.counterexample) if self.fails and not self.generalised else None
        return Outcome(
            status, reason, statement, (*self.reading.givens, *base), tuple(self.verdict.conditions), witness
        )


def _evidence(verdict: Verdict) -> str:
    return prose_to_text(verdict.evidence()[0])


def judge(question: Question, settings: Settings) -> Outcome:
    if question.intent is Intent.SKIPPED:
        return Outcome(StepStatus.SKIPPED, "A comment asks to skip it.")
    if question.intent is Intent.DEFINITION:
        return Outcome(StepStatus.DEFINITION, "A definition or a condition: nothing to check.")
    if not (question.left and question.right):
        return Outcome(StepStatus.UNREAD, "One side of this relation was not found.")
    if question.kind is Kind.DESCRIBES or _ASYMPTOTIC.search(question.statement):
        return Outcome(StepStatus.UNREAD, "Statements about sets, laws, convergence and orders of growth are not read.")
    try:
        outcome = _Judge(question, settings).outcome()
    except InputError as error:
        place = error.source[error.position or 0 :][:24].strip() if error.source else ""
        outcome = Outcome(StepStatus.UNREAD, f'At "{place}": {error.cause}' if place else _capitalised(error.cause))
    if question.intent is Intent.CLAIM_OR_CONDITION and outcome.status not in (*HOLDS, StepStatus.UNREAD):
        reason = "The text presents it as a definition or a condition, and it does not hold by itself."
        return replace(outcome, status=StepStatus.DEFINITION, reason=reason, counterexample=None)
    return outcome


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if re.match(r"[a-z]{2}", text) else text


class _Judge:
    def __init__(self, question: Question, settings: Settings) -> None:
        self.question = question
        self.settings = settings
        self.statement = question.statement
        self.facts: Sequence[Fact] = question.knowledge.in_force
        self.log_base = question.log_base.base

    def outcome(self) -> Outcome:
        question = self.question
        if question.kind is Kind.APPROXIMATE:
            rounded = self._rounded() if question.sign == r"\approx" else None
            self.statement = rounded or f"{question.left} = {question.right}"
            if rounded is None:
                reading = read_step(question, self.statement, self.facts, self.log_base)
                shown = to_latex(reading.claim.statement).replace(" = ", f" {question.sign} ", 1)
                return Outcome(StepStatus.UNDECIDED, "It is approximate, so no number can contradict it.", shown)
        try:
            first = self._try()
        except InputError:
            # Perhaps the text did say what the symbols are, but further back.
            if not self._spare():
                raise
            self.facts = [*self._spare(), *self.facts]
            first = self._try()
        return self._after_counterexample(first) if first.fails else first.outcome()

    def _try(self, statement: str = "", facts: Sequence[Fact] | None = None, log_base: str = "") -> _Trial:
        log_base = log_base or self.log_base
        reading = read_step(
            self.question, statement or self.statement, self.facts if facts is None else facts, log_base
        )
        claim = unspecified.generalised(reading.claim)
        return _Trial(reading, self._check(claim), log_base, generalised=claim != reading.claim)

    def _check(self, claim: Claim) -> Verdict:
        try:
            return check_claim(claim, timeout=self.settings.timeout, seed=self.settings.seed)
        except InputError as error:  # The hypotheses that we gathered contradict one another.
            return Verdict(claim, reason=error.cause.partition(". ")[0].replace("givens", "hypotheses"))

    def _spare(self) -> list[Fact]:
        """The nearest spare facts: of several that are about the same symbols in the same way, the last."""
        defined = {fact.subjects for fact in self.facts if fact.role is Role.DEFINITION}
        nearest: dict[object, Fact] = {}
        for fact in reversed(self.question.knowledge.spare):
            if (
                fact.role not in (Role.TIE, Role.INTRODUCTION)
                and fact.subjects not in defined
                and fact not in self.facts
            ):
                nearest.setdefault((fact.role, fact.subjects or fact.text), fact)
        return list(nearest.values())[:_MOST_SPARE_FACTS][::-1]

    def _after_counterexample(self, first: _Trial) -> Outcome:
        question = self.question
        failures = [first]
        for trial in self._other_readings():
            if trial.holds and any(fact.displayed and fact not in self.facts for fact in trial.reading.used):
                return trial.outcome(reason="It follows from earlier displays, which are taken on trust.")
            if trial.holds:
                return trial.outcome()
            failures.append(trial)
        if first.generalised:
            return first.outcome(StepStatus.UNDECIDED, "It depends on functions that the text does not write out.")
        for trial in failures:
            if tie := next(doubts.ties(question, trial.reading), None):
                return first.outcome(StepStatus.UNDECIDED, f"It does not hold by itself, but {tie}.")
            if not trial.fails:
                return first.outcome(
                    StepStatus.UNDECIDED, "It does not hold by itself, but may with what was said earlier."
                )
        if question.intent is Intent.CLAIM_OR_CONDITION:
            return first.outcome(StepStatus.DEFINITION)
        if (alone := doubts.strangers(question, first.reading)) and not self._never_holds(first):
            reason = f"It is no identity, and was taken as a condition on {', '.join(alone)} or as a fact about them."
            return first.outcome(StepStatus.UNDECIDED, reason)
        if excuse := self._excuse(first):
            return first.outcome(StepStatus.UNDECIDED, excuse)
        witness = str(first.verdict.counterexample)
        if doubt := next(doubts.doubts(question, first.reading), None):
            return first.outcome(StepStatus.SUSPECT, f"{witness} A hypothesis may have been missed: {doubt}.")
        return first.outcome(StepStatus.REFUTED, witness)

    def _other_readings(self) -> Iterator[_Trial]:
        question = self.question
        statements = [self.statement]
        if question.kind is Kind.EXACT and question.sign == "=" and (rounded := self._rounded()):
            statements.append(rounded)
        definitions = " ".join(fact.text for fact in self.facts if fact.role is Role.DEFINITION)
        guessed = not question.log_base.stated and _USES_LOG.search(self.statement + definitions)
        bases = [self.log_base, question.log_base.other] if guessed else [self.log_base]
        fact_sets = [self.facts, [*self._spare(), *self.facts]] if self._spare() else [self.facts]
        options = [(statement, facts, base) for facts in fact_sets for base in bases for statement in statements]
        for option in options[1:]:
            try:
                yield self._try(*option)
            except InputError:
                continue

    def _rounded(self, slack: str = "") -> str | None:
        """If a side is a decimal: that the other is within one unit of its last place."""
        for decimal, other in ((self.question.right, self.question.left), (self.question.left, self.question.right)):
            if match := _DECIMAL.fullmatch(decimal):
                number = decimal[: match.end(1)]
                return rf"\left| ({other}) - ({number}) \right| \le 10^{{-{len(match[1])}}}{slack.format(number)}"
        return None

    def _never_holds(self, trial: _Trial) -> bool:
        """What no values can meet is not a condition."""
        claim = trial.reading.claim
        return self._check(claim.showing(logic.negation(claim.statement))).status == "proved"

    def _excuse(self, trial: _Trial) -> str | None:
        if (
            (rough := self._rounded(" + 0.02 |{}|"))
            and self.question.sign in ("=", r"\approx")
            and self._try(rough).holds
        ):
            return "It is right to within 2%, which may come from rounding along the way."
        claim = trial.reading.claim
        quantified = {
            name for fact in self.facts if fact.role is Role.INTRODUCTION and not fact.text for name in fact.subjects
        }
        customary = [s for s in claim.symbols if s.sort == REAL and s.name not in quantified and mentions(s.name)]
        customary = [s for s in customary if not any(h.free == {s} for h in claim.hypotheses)]
        if customary and not any(fact.exact for fact in self.facts):
            ranged, ranges = _in_customary_ranges(claim, customary)
            if self._check(ranged).counterexample is None:
                return f"It fails only outside the usual ranges ({', '.join(map(to_latex, ranges))}), which are not stated."
        return None


def _in_customary_ranges(claim: Claim, symbols: list[Symbol]) -> tuple[Claim, list[Term]]:
    """The claim with n a positive integer, p between 0 and 1, and any other number positive."""
    counts: dict[Term, Term] = {s: Symbol(s.name, INTEGER) for s in symbols if mentions(s.name)[0].stem in _COUNTS}
    ranges: list[Term] = []
    for symbol in symbols:
        if mentions(symbol.name)[0].stem in _FRACTIONS:
            ranges += between(0, symbol, 1, strict=True)
        else:
            ranges.append(logic.gt(counts.get(symbol, symbol), 0))
    try:
        statement, *hypotheses = (substitute(part, counts) for part in claim.parts)
    except InputError:  # Something is differentiated in it, so it is no integer.
        return claim.assuming(*(logic.gt(symbol, 0) for symbol in symbols)), ranges
    return Claim(statement, (*hypotheses, *ranges)), ranges
