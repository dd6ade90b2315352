"""From a question to its outcome. A counterexample is only the start: every innocent explanation is tried first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from verify.documents import customs, doubts, rounding
from verify.documents.checks import Settings, check
from verify.documents.facts import Fact, Role
from verify.documents.grouping import Reach
from verify.documents.laws import law_of
from verify.documents.outcomes import HOLDS, Outcome, StepStatus
from verify.documents.questions import Intent, Question
from verify.documents.reading import Attempt, Reading, grouped, read_step
from verify.documents.relations import Kind
from verify.documents.symbols import stems_in
from verify.engine.verdict import Verdict
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.sorts import RandomVariable
from verify.language.terms import Symbol, Term, apply, walk
from verify.notation import prose_to_text, to_text
from verify.operators import collections, randomness

_MOST_SPARE_FACTS = 12
_MOST_FULL_CHECKS = 2
_MOST_INCONCLUSIVE = 2
_ABOUT_LAWS = re.compile(r"\\sim|\\perp|\\to\b|: i[nd]|[A-Z]\W*[(\[]|\\Var")
_ROUNDING_PERCENT, _APPROXIMATION_PERCENT = 2, 25
_USES_LOG = re.compile(r"\\log(?!\s*_)|(?<![A-Za-z\\])[HIDh]\}?\s*(?:\\[a-zA-Z]+)?[(\[_]|KL")
_CHANCE_EQUATION = re.compile(r"^(?!.*\\sim)(?=.*=)(?![HI]\W.*=\s*0$).*(?:[A-Z]\W*(?:\\left)?[(\[]|[vV]ar|\\Pr|\\int)")
_AVERAGES = re.compile(r"[EV]\}?\s*(?:\\left|\\big)?[(\[]|[vV]ar|[cC]ov|\\mathbb")
_REVERSED = {"le": "ge", "lt": "ge", "ge": "le", "gt": "le", "preceq": "succeq", "succeq": "preceq"}


@dataclass(frozen=True)
class _Trial:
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

    def outcome(self, status: StepStatus, reason: str) -> Outcome:
        base = self.attempt.log_base
        units = [rf"\log = \log_{{{base}}}"] * bool(base != "e" and _USES_LOG.search(self.reading.shown))
        conditions = (*map(to_text, self.provided), *self.verdict.conditions)
        witness = str(self.verdict.counterexample) if self.fails and not self.reading.unknowns else None
        conditions = tuple(text for text in conditions if "Υ" not in text)
        return Outcome(status, reason, self.reading.shown, (*self.reading.givens, *units), conditions, witness)

    def verdict_outcome(self) -> Outcome:
        status = StepStatus(self.verdict.status.value)
        reason = "" if status is StepStatus.PROVED else prose_to_text(self.verdict.evidence()[0])
        if self.holds and self.reading.instance:
            status, reason = StepStatus.TESTED, f"Checked only with {' and '.join(self.reading.instance)}."
        if self.holds and any(fact.displayed for fact in self.reading.used):
            reason = f"{reason} It rests on earlier displays, which are taken on trust.".strip()
        return self.outcome(status, reason)


def judge(question: Question, settings: Settings) -> Outcome:
    if question.intent is Intent.SKIPPED:
        return Outcome(StepStatus.SKIPPED, "A comment asks to skip it.")
    if question.intent is Intent.DEFINITION:
        return Outcome(StepStatus.DEFINITION, "A definition or a condition: nothing to check.")
    if not (question.left and question.right):
        return Outcome(StepStatus.UNREAD, "One side of this relation was not found.")
    try:
        outcome = _Judge(question, settings).outcome()
    except InputError as error:
        place = error.source[error.position or 0 :][:24].strip() if error.source else ""
        cause = re.split(r"(?<=\.) (?=Add |Declare |Define |Check the (?:decl|giv))", error.cause)[0]
        cause = cause[:1].upper() + cause[1:] if re.match(r"[a-z]{2}", cause) and not place else cause
        return Outcome(StepStatus.UNREAD, f'At "{place}": {cause}' if place else cause)
    if question.intent is Intent.CLAIM_OR_CONDITION and outcome.status not in HOLDS:
        reason = "The text presents it as a definition or a condition, and it does not hold by itself."
        return replace(outcome, status=StepStatus.DEFINITION, reason=reason, counterexample=None)
    return outcome


class _Judge:
    def __init__(self, question: Question, settings: Settings) -> None:
        self.question = question
        self.settings = settings
        self.plain = Attempt(
            question.left, question.sign, question.right, question.knowledge.in_force, question.log_base.base
        )
        self.verdicts: dict[Claim, Verdict] = {}
        self.full_checks = 0

    def outcome(self) -> Outcome:
        question = self.question
        if question.kind is not Kind.EXACT:
            equality = replace(self.plain, sign="=")
            rounded = rounding.to_last_place(equality) if question.sign == r"\approx" else None
            if rounded is None:
                return self._inexact(equality)
            self.plain = equality
        if general := self._without_laws():
            return general.verdict_outcome()
        first = self._first()
        if first.holds:
            return first.verdict_outcome()
        failures = [first]
        for trial in self._alternatives(first):
            if trial.holds:
                return trial.verdict_outcome()
            failures.append(trial)
            if sum(not other.fails and other.reading.testable for other in failures) > _MOST_INCONCLUSIVE:
                break
        if not first.reading.testable:
            return first.outcome(
                StepStatus.UNDECIDED, f"It cannot be tested: {next(doubts.ties(question, first.reading))}."
            )
        if not first.fails:
            return first.verdict_outcome()
        if question.intent is Intent.CLAIM_OR_CONDITION:
            return first.outcome(StepStatus.DEFINITION, "")
        return self._after_counterexample(failures)

    def _inexact(self, equality: Attempt) -> Outcome:
        """An arrow is checked as a limit. Other signs claim nothing that a number could contradict."""
        question = self.question
        if question.sign in (r"\in", r"\subseteq", r"\perp"):
            raise InputError("statements about sets and independence are used as hypotheses, but not checked.")
        law = law_of(grouped(question, equality)[1])
        read = replace(equality, right="0") if law else equality
        reading = read_step(question, read)
        if (
            question.sign == r"\approx"
            and not reading.claim.statement.free
            and rounding.has_decimals(question.statement)
        ):
            for trial in self._trials([rounding.within(equality, 1)]):
                if trial.holds:
                    return trial.verdict_outcome()
        if question.sign == r"\to" and not law and not reading.unknowns:
            lost = stems_in(question.left) - stems_in(question.right)
            approach = question.approach or (r"n \to \infty" if "n" in lost else "")
            limit = replace(equality, left=rf"\lim_{{{approach}}} ({question.left})")
            for trial in self._trials([limit] * bool(approach)):
                if trial.holds:
                    return trial.verdict_outcome()
        reason = "It is approximate, asymptotic or about a law, so no number can contradict it."
        return Outcome(StepStatus.UNDECIDED, reason, question.statement)

    def _without_laws(self) -> _Trial | None:
        """Most steps about random variables hold whatever their laws, and are quickest to check without them."""
        facts = self.plain.facts
        few = tuple(f for f in facts if f.exact or f.role is not Role.HYPOTHESIS or not _ABOUT_LAWS.search(f.text))
        sides = (self.question.left, self.question.right)
        if few == facts or self.question.kind is not Kind.EXACT or not all(_AVERAGES.search(side) for side in sides):
            return None
        return next((trial for trial in self._trials([replace(self.plain, facts=few)]) if trial.holds), None)

    def _first(self) -> _Trial:
        attempt = self.plain if self.question.kind is Kind.EXACT else self._rounded(self.plain)
        try:
            return self._trial(attempt)
        except InputError:
            # Perhaps the text did say what the symbols are, but further back.
            for trial in self._trials([replace(attempt, facts=(*self._spare, *attempt.facts))] * bool(self._spare)):
                return trial
            raise

    def _rounded(self, attempt: Attempt) -> Attempt:
        return (rounding.to_last_place(attempt) if attempt.sign == "=" else None) or attempt

    def _trial(self, attempt: Attempt) -> _Trial:
        reading = read_step(self.question, attempt)
        verdict = self._verdict(reading.claim) if reading.testable else Verdict(reading.claim, reason="not testable")
        return _Trial(attempt, reading, verdict)

    def _trials(self, attempts: list[Attempt]) -> Iterator[_Trial]:
        for attempt in dict.fromkeys(attempts):
            with suppress(InputError):
                yield self._trial(attempt)

    def _verdict(self, claim: Claim) -> Verdict:
        """Most readings that fail do so at once, so the full check is kept for those that pass a quick search."""
        if claim not in self.verdicts:
            verdict = self._screened(claim)
            if verdict.counterexample is None and self.full_checks < _MOST_FULL_CHECKS:
                self.full_checks += 1
                verdict = check(claim, self.settings, thoroughly=True)
            elif verdict.counterexample is None:
                verdict = Verdict(claim, reason="too many readings were left to check")
            self.verdicts[claim] = verdict
        return self.verdicts[claim]

    def _screened(self, claim: Claim) -> Verdict:
        return check(claim, self.settings, thoroughly=False)

    @cached_property
    def _spare(self) -> tuple[Fact, ...]:
        """An equation such as E[X] = 1 is used as a value instead, since points that meet it are hard to find."""
        facts = self._nearest(Role.SORT, Role.HYPOTHESIS, Role.DEFINITION)
        return tuple(f for f in facts if f.role is not Role.HYPOTHESIS or not _CHANCE_EQUATION.search(f.text))

    def _nearest(self, *roles: Role) -> tuple[Fact, ...]:
        """The nearest spare facts: of several that are about the same symbols in the same way, the last."""
        defined = {fact.subjects for fact in self.plain.facts if fact.role is Role.DEFINITION}
        nearest: dict[object, Fact] = {}
        for fact in reversed(self.question.knowledge.spare):
            if fact.role in roles and (fact.subjects not in defined or fact.role is Role.VALUE):
                nearest.setdefault((fact.role, fact.subjects or fact.text), fact)
        return tuple(nearest.values())[:_MOST_SPARE_FACTS][::-1]

    def _alternatives(self, first: _Trial) -> Iterator[_Trial]:
        """The step with more of what the text says, with less, by other conventions, and in the usual ranges."""
        question, plain = self.question, self._rounded(self.plain)
        facts, customary = plain.facts, tuple(customs.customary_facts(question))
        # Where the laws are named, no earlier result can change what is true.
        values = (
            self._nearest(Role.VALUE) if first.reading.unknowns or self._is_generic(first) or not first.fails else ()
        )
        scalars = tuple(fact for fact in self._spare if not _ABOUT_LAWS.search(fact.text))
        fact_sets = [facts, (*facts, *values), (*customary, *facts), (*self._spare, *facts), (*scalars, *facts)]
        fact_sets += [(*customary, *self._spare, *facts, *values), tuple(f for f in facts if f.role is Role.SORT)]
        attempts = [replace(plain, facts=known, log_base=base) for known, base in product(fact_sets, self._bases)]
        if question.anchor and (first.reading.unknowns or not first.fails):
            anchored = self._rounded(replace(self.plain, left=question.anchor))
            attempts += [replace(anchored, facts=known) for known in (facts, (*self._spare, *facts))]
        if first.reading.unknowns and question.sign == "=" and question.functions:
            attempts.append(replace(plain, stand_ins=True))
        if first.fails:
            reaches = (replace(plain, reach=reach) for reach in (Reach.NARROW, Reach.WIDE))
            attempts += [other for other in reaches if grouped(question, other) != grouped(question, plain)]
            attempts += [replace(plain, other_convention=True)] * any(r"\sim" in f.text for f in first.reading.used)
        else:
            attempts.insert(0, replace(plain, written_out=True))
        trials = []
        for trial in self._trials([attempt for attempt in attempts if attempt != first.attempt]):
            trials.append(trial)
            yield trial
        for trial in (first, *trials):
            if trial.attempt.log_base == plain.log_base and trial.attempt.facts in (facts, fact_sets[2], fact_sets[4]):
                yield from self._in_usual_ranges(trial)

    @property
    def _bases(self) -> list[str]:
        stated = self.question.log_base
        definitions = " ".join(fact.text for fact in self.plain.facts if fact.role is Role.DEFINITION)
        if stated.stated or not _USES_LOG.search(self.question.statement + definitions):
            return [stated.base]
        return [stated.base, stated.other, *["10"] * (not stems_in(self.question.statement))]

    @staticmethod
    def _is_generic(trial: _Trial) -> bool:
        return any(map(doubts.is_random, doubts.symbols_of(trial.reading))) or bool(trial.reading.guesses)

    def _in_usual_ranges(self, trial: _Trial) -> Iterator[_Trial]:
        claim, ranges = customs.in_usual_ranges(trial.reading.claim, doubts.unrestricted(self.question, trial.reading))
        hopeless = trial.reading.unknowns and trial.reading.claim.statement.op == "eq"
        if ranges and trial.reading.testable and not hopeless and not any(fact.exact for fact in trial.attempt.facts):
            yield _Trial(trial.attempt, trial.reading, self._verdict(claim), tuple(ranges))

    def _after_counterexample(self, failures: list[_Trial]) -> Outcome:
        question, first = self.question, failures[0]
        # With a part of the left side unknown, the two ends of the chain so far can still be compared.
        if first.reading.unknowns and question.anchor:
            anchored = (
                t for t in failures if question.anchor in t.attempt.left and t.attempt.facts == self.plain.facts
            )
            first = next((t for t in anchored if t.fails and not t.reading.unknowns and t is not first), first)
        if tie := next(doubts.ties(question, first.reading), None):
            return failures[0].outcome(StepStatus.UNDECIDED, f"It does not hold by itself, but {tie}.")
        for trial in failures:
            if trial.attempt.facts != first.attempt.facts and set(trial.reading.unread) - set(first.reading.unread):
                reason = f"It does not hold by itself, but {trial.reading.unread[0].text.strip()} could not be used."
                return first.outcome(StepStatus.UNDECIDED, reason)
            if not trial.fails and trial.reading.testable:
                return first.outcome(StepStatus.UNDECIDED, "It does not hold by itself, but may under another reading.")
        # A witness in the usual ranges is the more telling one.
        shown = next((t for t in failures if t.provided and t.attempt == first.attempt), first)
        if excuse := next(self._excuses(first), None):
            return shown.outcome(StepStatus.UNDECIDED, excuse)
        witness = str(shown.verdict.counterexample)
        reservations = doubts.doubts(question, first.reading)
        if first is not failures[0]:
            reservations = iter(["this step or an earlier one of its chain is at fault"])
        if doubt := next(reservations, None) or self._in_other_base(first):
            return shown.outcome(StepStatus.SUSPECT, f"{witness} It is not certain, since {doubt}.")
        return shown.outcome(StepStatus.REFUTED, witness)

    def _excuses(self, trial: _Trial) -> Iterator[str]:
        question, reading = self.question, trial.reading
        exact = replace(trial.attempt, left=question.left, sign="=", right=question.right)
        claim = reading.claim
        if question.kind is Kind.APPROXIMATE or (question.sign == "=" and rounding.has_decimals(question.statement)):
            by_law = question.kind is Kind.APPROXIMATE and any(part.op == "draw" for part in walk(claim.statement))
            percent = _APPROXIMATION_PERCENT if by_law or stems_in(question.statement) else _ROUNDING_PERCENT
            rough = [replace(rounding.within(exact, percent), log_base=base) for base in self._bases]
            if any(not other.fails for other in self._trials(rough)):
                yield f"It is right to within {percent}%, which may come from rounding or approximating along the way."
        if question.kind is Kind.APPROXIMATE and claim.statement.free:
            yield "It is approximate, and the text does not say where."
        stated = any(fact.exact for fact in trial.attempt.facts)
        if (alone := doubts.constrained(question, reading)) and not stated and not self._is_no_condition(claim):
            names = ", ".join(symbol.name for symbol in alone)
            yield f"It is no identity, and was taken as a condition on {names} or as a fact about them."
        if question.worked and not stated:
            yield from self._special_cases(reading)
        open_ = [] if stated else doubts.unrestricted(question, reading)
        for regime, words in customs.regimes(claim, open_) if open_ else ():
            if self._screened(regime).counterexample is None:
                yield f"It fails as it stands, but no counterexample was found with {words}, which may be meant."

    def _special_cases(self, reading: Reading) -> Iterator[str]:
        """The statement of a problem is often not in the document that solves it."""
        symbols = [s for s in doubts.symbols_of(reading) if doubts.is_random(s)]
        if any(not doubts.is_introduced(symbol, self.question) for symbol in symbols):
            variables = [s for s in symbols if isinstance(s.sort, RandomVariable)]
            if (
                len(variables) < len(symbols)
                or self._screened(_independent(reading.claim, variables)).counterexample is None
            ):
                yield "It does not hold in general, but may for the particular objects of this problem or example."

    def _is_no_condition(self, claim: Claim) -> bool:
        """What no values can meet is not a condition. Nor is an inequality whose reverse always holds."""
        relation = claim.statement
        opposites = ["lt", "gt"] if relation.op == "eq" else [_REVERSED.get(relation.op, "")]
        for opposite in filter(None, opposites):
            with suppress(InputError):
                reverse = claim.showing(apply(opposite, *relation.args))
                if self._screened(reverse).counterexample is None:
                    return check(reverse, self.settings, thoroughly=True).status == "proved"
        return False

    def _in_other_base(self, trial: _Trial) -> str | None:
        base = self.question.log_base
        in_prose = base.stated and not base.exact and _USES_LOG.search(self.question.statement)
        if in_prose and any(other.holds for other in self._trials([replace(trial.attempt, log_base=base.other)])):
            return f"it holds with logarithms to base {base.other}, though the text says {base.base}"
        return None


def _independent(claim: Claim, variables: list[Symbol]) -> Claim:
    group = collections.tuple_
    apart = (
        randomness.independent(group(*variables[:k]), group(variables[k]), group()) for k in range(1, len(variables))
    )
    return claim.assuming(*apart)
