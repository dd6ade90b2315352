"""Reading a step in some way, and seeing whether it holds at generic points."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from verify.documents.checks import CLOCK_SLACK, Settings
from verify.documents.facts import Fact, Role
from verify.documents.inexact import exact_forms
from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.questions import Question
from verify.documents.relations import Kind
from verify.documents.results import put_in
from verify.engine.identities import with_equations_put_in
from verify.engine.settling import settle
from verify.engine.verdict import Verdict
from verify.language.claims import Claim
from verify.language.errors import InputError
from verify.language.statuses import Status
from verify.language.terms import has
from verify.notation import to_latex
from verify.notation.habits import Doubt, Habits, Reading
from verify.notation.written import Experience, read_as_written
from verify.runtime.budget import Budget
from verify.search import Depth
from verify.search.generic import Points, Showing

USES_LOG = re.compile(r"\\log(?!\s*_)|(?<![A-Za-z\\])[HIDh]\}?\s*(?:\\[a-zA-Z]+)?[(\[_]|KL")
_MOST_GIVENS = 12
_CHARACTERS_A_SECOND, _ENTRIES_A_SECOND = 20_000, 60_000_000
_FOR_A_VERDICT = 0.6  # of the allowance


@dataclass(frozen=True)
class Attempt:
    """One way to take a step: its left side, what is assumed, and a choice for whatever authors differ on."""

    left: str
    facts: tuple[Fact, ...]
    log_base: str
    shown: tuple[str, ...] = ()  # by earlier displays
    supposed: tuple[str, ...] = ()  # givens that the text does not write
    otherwise: frozenset[Doubt] = frozenset()
    values: tuple[tuple[str, str], ...] = ()  # quantities, and the formulas that are put in for them
    chance: str = ""  # the probability with which it is claimed

    @property
    def cites(self) -> bool:
        return bool(self.shown) or any(fact.role is Role.VALUE for fact in self.facts)

    @property
    def givens(self) -> list[str]:
        said = [fact.text.strip() for fact in self.facts if fact.role in (Role.HYPOTHESIS, Role.DEFINITION, Role.VALUE)]
        whole = [f"{name}: integer" for fact in self.facts if fact.text == "integer" for name in fact.subjects]
        renamed = [f"{name}: real" for fact in self.facts for name in fact.constants]
        return list(dict.fromkeys([*whole, *renamed, *said[-_MOST_GIVENS:], *self.shown, *self.supposed]))


@dataclass(frozen=True)
class Trial:
    """The claim is the reading's, with earlier displays put in, and in the `manner` in which its sign is meant."""

    attempt: Attempt
    reading: Reading
    claim: Claim
    points: Points
    showing: Showing
    manner: str = ""

    @property
    def used(self) -> list[Fact]:
        return [fact for fact in self.attempt.facts if fact.text.strip() not in self.reading.unused]

    @property
    def is_rounded(self) -> bool:
        return self.claim.statement.op != self.reading.claim.statement.op

    @property
    def is_on_trust(self) -> bool:
        return bool(self.attempt.shown or self.attempt.values) or any(fact.displayed for fact in self.used)

    def outcome(self, status: StepStatus, reason: str, conditions: Iterable[str] = ()) -> Outcome:
        base, statement = self.attempt.log_base, self.reading.claim.statement
        shown = re.sub(r"_\{\\mathrm\{(?:bits|base)\}[ \d]*\}", "", to_latex(statement))
        units = [rf"\log = \log_{{{base}}}"] * (base != "e" and has(statement, "in_base"))
        givens = [given for given in self.attempt.givens if given not in self.reading.unused]
        return Outcome(status, reason, shown, (*givens, *units), tuple(conditions))


class Bench:
    def __init__(self, question: Question, settings: Settings) -> None:
        self.question = question
        self.settings = settings
        self.interrupted = False
        self._trials: dict[Attempt, Trial] = {}
        self._verdicts: dict[Claim, Verdict] = {}
        self._points: dict[Claim, Points] = {}
        self._experience = Experience()

    @property
    def is_spent(self) -> bool:
        """Work is counted, and not timed, so that the outcome is the same on every machine."""
        entries = sum(points.effort for points in self._points.values())
        allowance = self.settings.timeout * (2 if self.question.values else 1)  # as the step is that much longer
        fruitless = sum(verdict.status is Status.UNDECIDED for verdict in self._verdicts.values())
        allowance -= fruitless * _FOR_A_VERDICT * self.settings.timeout / 2
        return self._experience.characters / _CHARACTERS_A_SECOND + entries / _ENTRIES_A_SECOND > allowance

    def verdict(self, claim: Claim) -> Verdict:
        """That of the full search and the provers."""
        if claim not in self._verdicts:
            budget = Budget(_FOR_A_VERDICT * self.settings.timeout, Budget(CLOCK_SLACK * self.settings.timeout))
            try:
                self._verdicts[claim] = settle(claim, budget, self.settings.seed, depth=Depth.COVER_AND_GO_ON)
            except InputError as error:  # The hypotheses that were gathered contradict one another.
                self._verdicts[claim] = Verdict(claim, reason=error.problem.rstrip(".").replace("givens", "hypotheses"))
            self.interrupted |= budget.interrupted
        return self._verdicts[claim]

    def trial(self, attempt: Attempt) -> Trial:
        """Raises InputError if the step cannot be read so."""
        if attempt not in self._trials:
            reading = self.read(attempt)
            claim = with_equations_put_in(reading.claim, attempt.cites)
            forms = list(exact_forms(self.question, claim.statement)) or [(claim.statement, "as an equation")]
            claims = [(claim.showing(statement), manner) for statement, manner in forms]
            if (rewritten := with_equations_put_in(claims[0][0], attempt.cites, everywhere=True)) != claims[0][0]:
                claims.append((rewritten, forms[0][1]))
            tried = []
            for claim, manner in claims:
                tried.append(self.test(attempt, reading, claim, manner))
                if tried[-1].showing.holds:
                    break
            self._trials[attempt] = self._in_each_case(tried[-1]) if tried[-1].showing.holds else tried[0]
        return self._trials[attempt]

    def _in_each_case(self, trial: Trial) -> Trial:
        """The points may all miss a branch of a side that is given by cases. This is the trial in one that fails."""
        conditions = (x for side in trial.claim.statement.args if side.op == "cases" for x in side.args[1::2])
        branches = (self.test(trial.attempt, trial.reading, trial.claim.assuming(x), trial.manner) for x in conditions)
        return next((branch for branch in branches if branch.showing.fails and not branch.points.unmet), trial)

    def test(self, attempt: Attempt, reading: Reading, claim: Claim, manner: str = "") -> Trial:
        if claim not in self._points:
            self._points[claim] = Points(claim, self.settings.seed)
        points = self._points[claim]
        return Trial(attempt, reading, claim, points, points.test(claim.statement), manner)

    def trials(self, attempts: Iterable[Attempt]) -> Iterator[Trial]:
        """The trials of those attempts that can be read."""
        for attempt in attempts:
            with suppress(InputError):
                yield self.trial(attempt)

    def read(self, attempt: Attempt) -> Reading:
        question = self.question
        is_exact = question.kind is Kind.EXACT or question.sign in (r"\sim", r"\in", r"\subseteq", r"\perp")
        left = rf"\lim_{{{question.approach}}} \left({attempt.left}\right)" if question.approach else attempt.left
        kinds = [(name, "function") for name in sorted(question.functions)]
        kinds += [(name, fact.text) for fact in attempt.facts if fact.role is Role.SORT for name in fact.subjects]
        beside = tuple(side for side in question.sides if side not in (attempt.left, question.right))
        statement = f"{left} {question.sign if is_exact else '='} {question.right}"
        statement = put_in(statement, attempt.values)
        statement += rf" \text{{ with probability at least }} {attempt.chance}" if attempt.chance else ""
        habits = Habits(tuple(kinds), beside, attempt.otherwise)
        return read_as_written(statement, attempt.givens, attempt.log_base, habits, self._experience)
