"""From a question to its outcome: the plain reading first, and if that does not hold, every other innocent one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

from verify.documents import customs, doubts, rounding
from verify.documents.checks import Settings
from verify.documents.facts import Fact, Role
from verify.documents.flagging import conclude
from verify.documents.formulas.grouping import Reach
from verify.documents.formulas.laws import law_of
from verify.documents.formulas.symbols import stems_in
from verify.documents.outcomes import HOLDS, Outcome, StepStatus
from verify.documents.questions import Intent, Question
from verify.documents.reading import Attempt, grouped, read_step
from verify.documents.relations import Kind
from verify.documents.trials import USES_LOG, Bench, Trial
from verify.language.errors import InputError

_MOST_SPARE_FACTS = 12
_ABOUT_LAWS = re.compile(r"\\sim|\\perp|\\to\b|: i[nd]|[A-Z]\W*[(\[]|\\Var")
_CHANCE_EQUATION = re.compile(r"^(?!.*\\sim)(?=.*=)(?![HI]\W.*=\s*0$).*(?:[A-Z]\W*(?:\\left)?[(\[]|[vV]ar|\\Pr|\\int)")
_AVERAGES = re.compile(r"[EV]\}?\s*(?:\\left|\\big)?[(\[]|[vV]ar|[cC]ov|\\mathbb")


def judge(question: Question, settings: Settings) -> Outcome:
    if question.intent is Intent.SKIPPED:
        return Outcome(StepStatus.SKIPPED, "A comment asks to skip it.")
    if question.intent is Intent.DEFINITION:
        return Outcome(StepStatus.DEFINITION, "A definition or a condition: nothing to check.")
    if not (question.left and question.right):
        return Outcome(StepStatus.UNREAD, "One side of this relation was not found.")
    try:
        judging = _Judge(question, settings)
        outcome = judging.outcome()
    except InputError as error:
        place = error.source[error.position or 0 :][:24].strip() if error.source else ""
        cause = error.problem
        if place and r"\Upsilon" not in place:
            return Outcome(StepStatus.UNREAD, f'At "{place}": {cause}')
        return Outcome(StepStatus.UNREAD, cause[0].upper() + cause[1:] if re.match("[a-z]{2}", cause) else cause)
    if not judging.bench.interrupted or outcome.status is StepStatus.PROVED:
        return outcome
    # The check that was cut short may have been the one to refute the step, or to excuse it.
    reason = "A check ran out of time or memory, or its worker was stopped. It is tried again on the next run."
    return Outcome(StepStatus.UNDECIDED, reason, outcome.reading, outcome.hypotheses, interrupted=True)


class _Judge:
    def __init__(self, question: Question, settings: Settings) -> None:
        self.question = question
        self.bench = Bench(question, settings)
        sign = question.sign if question.kind is Kind.EXACT else "="
        self.exact = Attempt(question.left, sign, question.right, question.knowledge.in_force, question.log_base.base)

    def outcome(self) -> Outcome:
        question = self.question
        if question.kind is not Kind.EXACT and not (question.sign == r"\approx" and rounding.to_last_place(self.exact)):
            return self._inexact()
        if general := self._without_laws():
            return general.as_checked()
        trials = [self._first()]
        others = self._alternatives(trials[0])
        while not trials[-1].holds and not self.bench.is_spent and (trial := next(others, None)):
            trials.append(trial)
        if trials[-1].holds:
            return trials[-1].as_checked()
        if question.intent is Intent.CLAIM_OR_CONDITION:
            reason = "The text presents it as a definition or a condition, and it does not follow by itself."
            return trials[0].outcome(StepStatus.DEFINITION, reason)
        if trials[0].fails and self.bench.is_spent:
            return trials[0].outcome(
                StepStatus.UNDECIDED, "It fails as first read, and there was no time for the rest."
            )
        return conclude(self.bench, trials)

    def _inexact(self) -> Outcome:
        """An arrow is checked as a limit, and ≈ between numbers to 1%. No number can contradict these signs."""
        question, exact = self.question, self.exact
        if question.sign in (r"\in", r"\subseteq", r"\perp"):
            raise InputError("statements about sets and independence are used as hypotheses, but not checked.")
        law = law_of(grouped(question, exact)[1])
        reading = read_step(question, replace(exact, right="0") if law else exact)
        attempts = []
        if question.sign == r"\approx" and not reading.claim.statement.free and rounding.has_decimals(question.right):
            attempts.append(rounding.within(exact, 1))
        lost = stems_in(question.left) - stems_in(question.right)
        approach = question.approach or (r"n \to \infty" if "n" in lost else "")
        if question.sign == r"\to" and approach and not (law or reading.unknowns or reading.instance):
            attempts.append(replace(exact, left=rf"\lim_{{{approach}}} ({question.left})"))
        for trial in self.bench.trials(attempts):
            if trial.verdict.status in HOLDS:
                return trial.as_checked()
        reason = "It is approximate, asymptotic or about a law, so no number can contradict it."
        return Outcome(StepStatus.UNDECIDED, reason, question.statement)

    def _without_laws(self) -> Trial | None:
        """Most steps about random variables hold whatever their laws, and are quickest to check without them."""
        question, facts = self.question, self.exact.facts
        few = tuple(f for f in facts if f.exact or f.role is not Role.HYPOTHESIS or not _ABOUT_LAWS.search(f.text))
        averages = all(_AVERAGES.search(side) for side in (question.left, question.right))
        attempts = [replace(self.exact, facts=few)] * (few != facts and question.kind is Kind.EXACT and averages)
        return next((trial for trial in self.bench.trials(attempts) if trial.holds), None)

    def _first(self) -> Trial:
        attempt = self.exact if self.question.kind is Kind.EXACT else _rounded(self.exact)
        try:
            return self.bench.trial(attempt)
        except InputError:
            # Perhaps the text did say what the symbols are, but further back.
            for trial in self.bench.trials([replace(attempt, facts=self._spare + attempt.facts)] * bool(self._spare)):
                return trial
            raise

    @cached_property
    def _spare(self) -> tuple[Fact, ...]:
        """An equation such as E[X] = 1 is used as a value instead, since points that meet it are hard to find."""
        facts = self._nearest(Role.SORT, Role.HYPOTHESIS, Role.DEFINITION)
        return tuple(f for f in facts if f.role is not Role.HYPOTHESIS or not _CHANCE_EQUATION.search(f.text))

    def _nearest(self, *roles: Role) -> tuple[Fact, ...]:
        """The nearest spare facts: of several that are about the same symbols in the same way, the last."""
        defined = {fact.subjects for fact in self.exact.facts if fact.role is Role.DEFINITION}
        nearest: dict[object, Fact] = {}
        for fact in reversed(self.question.knowledge.spare):
            if fact.role in roles and (fact.subjects not in defined or fact.role is Role.VALUE):
                nearest.setdefault((fact.role, fact.subjects or fact.text), fact)
        return tuple(nearest.values())[:_MOST_SPARE_FACTS][::-1]

    def _alternatives(self, first: Trial) -> Iterator[Trial]:
        """The step with more of what the text says, with less, by other conventions, and in the usual ranges."""
        question, plain = self.question, _rounded(self.exact)
        if first.fails and doubts.is_exact(question, first.reading) and not first.reading.unknowns:
            yield from self.bench.trials(replace(plain, log_base=base) for base in self._bases)
            return
        facts, customary = plain.facts, tuple(customs.customary_facts(question))
        ranged = [facts, customary + facts, tuple(f for f in self._spare if not _ABOUT_LAWS.search(f.text)) + facts]
        # Where everything has a named law, no earlier result can change what is true.
        is_open = first.reading.unknowns or first.reading.guesses or not first.fails
        values = self._nearest(Role.VALUE) if is_open or any(map(doubts.is_random, first.reading.claim.symbols)) else ()
        known = [facts, facts + values, *ranged, self._spare + facts, customary + self._spare + facts + values]
        known.append(tuple(fact for fact in facts if fact.role is Role.SORT or fact.exact))
        attempts = [replace(plain, written_out=True)] * (not first.fails)
        attempts += [replace(plain, facts=some, log_base=base) for some, base in product(known, self._bases)]
        if question.anchor and (first.reading.unknowns or not first.fails):
            anchored = _rounded(replace(self.exact, left=question.anchor))
            attempts += [replace(anchored, facts=some) for some in (facts, self._spare + facts)]
        if first.reading.unknowns and question.sign == "=" and question.functions:
            attempts.append(replace(plain, stand_ins=True))
        if first.fails:
            reaches = (replace(plain, reach=reach) for reach in (Reach.NARROW, Reach.WIDE))
            attempts += [other for other in reaches if grouped(question, other) != grouped(question, plain)]
            laws = [f for f in first.reading.used if r"\sim" in f.text and (not f.in_words or "Geom" in f.text)]
            attempts += [replace(plain, other_convention=True)] * any(not fact.exact for fact in laws)
        yield from self._in_usual_ranges(first)
        for trial in self.bench.trials(attempt for attempt in attempts if attempt != first.attempt):
            yield trial
            if trial.attempt.log_base == plain.log_base and trial.attempt.facts in ranged:
                yield from self._in_usual_ranges(trial)

    @property
    def _bases(self) -> list[str]:
        definitions = " ".join(fact.text for fact in self.exact.facts if fact.role is Role.DEFINITION)
        bases = self.question.log_base.candidates
        if not USES_LOG.search(self.question.statement + definitions):
            return bases[:1]
        return bases[:2] if stems_in(self.question.statement) else bases

    def _in_usual_ranges(self, trial: Trial) -> Iterator[Trial]:
        reading = trial.reading
        hopeless = not reading.testable or (reading.unknowns and reading.claim.statement.op == "eq")
        if not hopeless and not doubts.is_exact(self.question, reading):
            claim, ranges = customs.in_usual_ranges(reading.claim, doubts.unrestricted(self.question, reading))
            if ranges:
                yield Trial(trial.attempt, reading, self.bench.verdict(claim), tuple(ranges))


def _rounded(attempt: Attempt) -> Attempt:
    return (rounding.to_last_place(attempt) if attempt.sign == "=" else None) or attempt
