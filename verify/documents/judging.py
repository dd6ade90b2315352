"""From a question to its outcome: the plain reading first, and if that does not hold, every other innocent one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from verify.documents import customs
from verify.documents.assertions import COMPUTED
from verify.documents.blemishes import blemish_in
from verify.documents.checks import Settings
from verify.documents.confirming import confirmed
from verify.documents.facts import Fact, Role
from verify.documents.flagging import conclude
from verify.documents.outcomes import CUT_SHORT, Outcome, StepStatus
from verify.documents.questions import Intent, Question
from verify.documents.trials import USES_LOG, Attempt, Bench, Trial
from verify.language.errors import InputError, LimitError
from verify.notation.habits import Doubt
from verify.notation.mentions import is_function, key_of, stems_in, symbol_list, text_of, unmarked
from verify.notation.surface import names, split, surface_of

_MOST_SPARE_FACTS, _MOST_BRIDGES = 8, 3
_NOTHING_TO_CHECK = Outcome(StepStatus.DEFINITION, "A definition or a condition: nothing to check.")
_WITHOUT_A_SECOND_READING = (Doubt.SORT, Doubt.MEANING)


def outcome_of(question: Question, settings: Settings) -> Outcome:
    bench = Bench(question, settings)
    if question.intent is Intent.DEFINITION:
        return blemish_in(question) or _NOTHING_TO_CHECK
    if COMPUTED.search(question.statement):
        return Outcome(StepStatus.SKIPPED, "Code fills in a part of it when the document is built.")
    if not (question.left and question.right):
        return Outcome(StepStatus.UNREAD, "One side of this relation was not found.")
    try:
        outcome = _Judge(bench).outcome()
    except RecursionError:
        return _unread(LimitError("this is nested too deeply to read."))
    except InputError as error:
        return blemish_in(question) or _unread(error)
    return CUT_SHORT if bench.interrupted and outcome.status is not StepStatus.PROVED else outcome


def _unread(error: InputError) -> Outcome:
    place, cause = error.source[error.position or 0 :][:24].strip() if error.source else "", error.problem
    if place:
        return Outcome(StepStatus.UNREAD, f'At "{place}": {cause}')
    return Outcome(StepStatus.UNREAD, cause[0].upper() + cause[1:] if re.match("[a-z]{2}", cause) else cause)


class _Judge:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.question = bench, bench.question
        self.plain = Attempt(self.question.left, self.question.knowledge.in_force, self.question.log_base.base)

    def outcome(self) -> Outcome:
        trials: list[Trial] = []
        for trial in self._trials():
            if not any(trial.claim == other.claim for other in trials):
                trials.append(trial)
                if checked := confirmed(self.bench, trial):
                    return checked
            is_early = (self.question.former or self.question.values) and len(trials) < 3
            if self.bench.is_spent and trial.attempt.facts == self.plain.facts and not is_early:
                break
        if self.question.intent is Intent.CLAIM_OR_CONDITION and (solved := next(self._solved(), None)):
            return solved
        is_continued = self.question.argued and (self.question.former or self.question.values)
        continued = list(self.bench.trials(islice(self._worked_out(), 1))) if is_continued else []
        return conclude(self.bench, (*continued, self.bench.trial(self.plain))[0], trials)

    def _trials(self) -> Iterator[Trial]:
        """Most steps hold with no hypothesis at all, and are quickest to check so."""
        bench, plain = self.bench, self.plain
        declared = tuple(fact for fact in plain.facts if fact.is_declaration or fact.exact or fact.constants)
        yield from bench.trials([replace(plain, facts=declared)])
        yield (first := bench.trial(plain))
        worked_out = list(bench.trials(self._worked_out()))
        yield from worked_out
        yield from bench.trials(replace(plain, log_base=base) for base in self._bases[1:])
        if customs.is_all_given(self.question, first.claim):
            return
        for trial in (*worked_out[:1], first):
            doubts = dict.fromkeys(g.doubt for g in trial.reading.guesses if g.doubt not in _WITHOUT_A_SECOND_READING)
            yield from bench.trials(replace(trial.attempt, otherwise=frozenset([doubt])) for doubt in doubts)
        yield from bench.trials(self._with_more())

    def _solved(self) -> Iterator[Outcome]:
        """x = … solves the equation before it, though that may have other roots. An estimate θ̂ solves it for θ."""
        question, plain = self.question, self.plain
        for said in question.earlier[:1] if len(symbol_list(question.left)) == 1 and question.sign == "=" else ():
            sides = [text_of(side, said) for side in split(surface_of(said), ["="])]
            name = symbol_list(question.left)[0].name
            name = name if any(x.name == name for x in names(surface_of(said))) else unmarked(name)
            if len(sides) == 2 and not (
                key_of(sides[0]) == key_of(name) and stems_in(name).isdisjoint(stems_in(sides[1]))
            ):
                bench = Bench(replace(question, left=sides[0], right=sides[1], sides=()), self.bench.settings)
                blank = replace(plain, left=sides[0], facts=tuple(f for f in plain.facts if name not in f.subjects))
                for trial in bench.trials([replace(blank, shown=(f"{name} := {question.right}",))]):
                    if (trial.showing.holds or trial.showing.within) and bench.trial(blank).showing.fails:
                        yield trial.outcome(StepStatus.TESTED, "It solves the equation before it, at generic points.")

    def _worked_out(self) -> Iterator[Attempt]:
        """With the formulas that earlier displays found for its quantities. A display may go on from an earlier one."""
        question, left = self.question, self.question.left
        values = tuple(pair for pair in question.values if not (question.former and key_of(pair[0]) == key_of(left)))
        functions = tuple(f"{head} := {value}" for head, value in values if is_function(head))
        attempt = replace(
            self.plain, values=tuple(pair for pair in values if not is_function(pair[0])), shown=functions
        )
        for value in question.former:
            yield replace(attempt, values=((left, value), *attempt.values))
        if values and not question.former:
            yield attempt

    def _with_more(self) -> Iterator[Attempt]:
        """With what the displays before it say, what goes without saying, and what was said further back."""
        question = self.question
        hinted = tuple(customs.hinted_givens(question))
        plain = replace(self.plain, supposed=hinted)
        values = self._nearest(Role.VALUE)
        yield plain
        yield from self._bridged(plain)
        yield replace(plain, shown=question.cited)
        yield replace(plain, facts=plain.facts + values)
        spare = self._nearest(Role.SORT, Role.HYPOTHESIS, Role.DEFINITION)
        usual = (*hinted, *customs.customary_givens(question))
        yield replace(plain, supposed=usual)
        yield from (replace(plain, shown=(said,)) for said in question.earlier[:2])
        yield replace(plain, facts=spare + plain.facts, supposed=usual)
        yield from (replace(x, facts=spare + x.facts, supposed=usual) for x in islice(self._worked_out(), 1))
        equations = tuple(said for said in question.earlier if not re.search(r" \\[lg]e | [<>] ", said))
        yield replace(plain, facts=plain.facts + values, shown=(*question.cited, *equations)[::-1])
        if question.chance:
            yield replace(plain, chance=question.chance)
        if question.anchor:
            yield replace(plain, left=question.anchor)

    def _bridged(self, plain: Attempt) -> Iterator[Attempt]:
        """A definition in force may be stale, or hide what a bridge has to meet, so each is tried without them too."""
        bridges = self.question.bridges
        if properties := tuple(fact for fact in self.question.properties if fact not in plain.facts):
            yield (plain := replace(plain, facts=plain.facts + properties))
        kept = tuple(fact for fact in plain.facts if fact.role is not Role.DEFINITION or fact.exact)
        each = tuple({fact.subjects: fact for fact in reversed(bridges)}.values())
        for facts in (*((fact,) for fact in bridges[:_MOST_BRIDGES]), each) if bridges else ():
            yield replace(plain, facts=kept + facts)
        if more := tuple(fact for fact in each if all(fact.subjects != other.subjects for other in plain.facts)):
            yield replace(plain, facts=plain.facts + more)

    def _nearest(self, *roles: Role) -> tuple[Fact, ...]:
        """The nearest spare facts: of several that are about the same symbols in the same way, the last."""
        defined = {fact.subjects for fact in self.plain.facts if fact.role is Role.DEFINITION}
        nearest: dict[object, Fact] = {}
        for fact in reversed(self.question.knowledge.spare):
            if fact.role in roles and fact.subjects not in defined:
                nearest.setdefault((fact.role, fact.subjects or fact.text), fact)
        return tuple(nearest.values())[:_MOST_SPARE_FACTS][::-1]

    @cached_property
    def _bases(self) -> list[str]:
        bases = self.question.log_base.candidates
        if not USES_LOG.search(" ".join([self.question.statement, *self.plain.givens])):
            return bases[:1]
        return bases[:2] if stems_in(self.question.statement) else bases
