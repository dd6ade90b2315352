"""What to say of a step that holds under no reading: the slip that explains it, or why it may be true after all."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from verify.documents import customs, excuses, telling
from verify.documents.blemishes import blemish_in
from verify.documents.confirming import upheld
from verify.documents.outcomes import HOLDS, Outcome, StepStatus
from verify.documents.questions import Intent, Question
from verify.documents.trials import Bench, Trial
from verify.engine.verdict import UPHELD
from verify.language.claims import Prose
from verify.language.statuses import Status
from verify.language.terms import has
from verify.notation import prose_to_text, to_latex, to_text
from verify.notation.habits import Doubt
from verify.notation.mentions import has_unknown_command, key_of
from verify.search.slips import Kind, Slip, slips

_LONGEST_WITNESS, _EXCERPT = 300, 40
_MOST_SEARCHED = 3  # readings in which a slip is sought
_MOST_EDITS = 3  # that are looked into, in each
# An inequality is easily made looser, so an edit only illustrates its failure.
_OF_AN_INEQUALITY = (Kind.EXPONENT, Kind.NUMBER, Kind.RELATION)


class _Mending(NamedTuple):
    trial: Trial
    slip: Slip
    status: StepStatus


def conclude(bench: Bench, plain: Trial, trials: list[Trial]) -> Outcome:
    """`trials` are all that were made, the plainest reading first."""
    question = bench.question
    if blemish := blemish_in(question):
        return blemish
    if question.intent is Intent.PERHAPS_FALSE:
        return plain.outcome(StepStatus.DEFINITION, "The text may show it because it is false, and it does not follow.")
    if rough := excuses.roughness(question, trials):
        return plain.outcome(StepStatus.UNDECIDED, rough)
    kinds = telling.KINDS if question.is_equation else telling.KINDS_FOR_A_BOUND * (question.intent is Intent.CLAIM)
    for trial in _worth_searching(plain, trials) if kinds else ():
        if mending := _mending(bench, trial, kinds, must_tell=True):
            return _flagged(bench, trial, mending)
        if bench.is_spent:
            break
    if question.intent is Intent.CLAIM_OR_CONDITION:
        reason = "The text presents it as a definition or a condition, and it does not follow by itself."
        return plain.outcome(StepStatus.DEFINITION, reason)
    if plain.reading.unread:
        return _partly_read(question, plain)
    if excuses.is_inexact(question, plain):
        return plain.outcome(StepStatus.UNDECIDED, "It is approximate or asymptotic, and does not follow as it stands.")
    if not plain.showing.fails or any(has(h, "entropy", "mutual_information") for h in plain.points.unmet):
        return _beyond_the_points(bench, plain)
    if bench.is_spent:
        return plain.outcome(StepStatus.UNDECIDED, "It fails as first read, and there was no time for other readings.")
    if excuse := excuses.excuse_for(bench, plain, trials):
        return replace(plain.outcome(StepStatus.UNDECIDED, excuse), needs=next(_needs(bench, plain), ()))
    if (relation := excuses.relation_among_letters(plain)) is not None:
        reason = f"It holds if {to_text(relation)}, which the text may say in words."
        return replace(plain.outcome(StepStatus.UNDECIDED, reason), needs=(to_latex(relation),))
    kinds = tuple(Kind) if question.is_equation else _OF_AN_INEQUALITY
    return _flagged(bench, plain, _mending(bench, plain, kinds, must_tell=False) if _may_be_mended(plain) else None)


def _worth_searching(plain: Trial, trials: list[Trial]) -> list[Trial]:
    """The plain reading, and of the others those that know the most."""
    usual = [
        t for t in trials if t.attempt.otherwise <= {Doubt.PRODUCT} and t.attempt.log_base == plain.attempt.log_base
    ]
    others = sorted((t for t in usual if t.claim != plain.claim), key=_ignorance)
    return [trial for trial in (plain, *others) if _may_be_mended(trial) and not trial.points.unmet][:_MOST_SEARCHED]


def _ignorance(trial: Trial) -> tuple[bool, int]:
    return not trial.attempt.values, -len(trial.attempt.givens)


def _may_be_mended(trial: Trial) -> bool:
    """One edit cannot mend sides that have several letters each of their own, unless a hypothesis links them."""
    if not trial.showing.differs or trial.is_rounded:
        return False
    linked = frozenset().union(*(h.free for h in trial.claim.hypotheses if has(h, "eq", "has_law")))
    left, right = (side.free - linked for side in (2 * [trial.claim.statement, *trial.claim.statement.args])[-2:])
    return min(len(left - right), len(right - left)) < 2


def _mending(bench: Bench, trial: Trial, kinds: Collection[Kind], must_tell: bool) -> _Mending | None:
    """An edit under which the step holds. One that merely loosens an inequality must be proved."""
    found = islice(slips(trial.claim, trial.points, kinds), _MOST_EDITS)
    for slip in sorted(found, key=lambda slip: len(slip.new.free - slip.old.free)):
        if must_tell and not telling.is_telling(bench.question, trial, slip):
            continue
        if slip.within and not (must_tell or bench.question.is_equation):
            continue  # The range may do the work, and not the edit.
        claim = trial.claim.showing(slip.statement).assuming(*slip.within)
        edited = upheld(bench, bench.test(trial.attempt, trial.reading, claim))
        if edited and edited.status in (HOLDS if bench.question.is_equation or must_tell else [StepStatus.PROVED]):
            return _Mending(trial, slip, edited.status)
    return None


def _partly_read(question: Question, plain: Trial) -> Outcome:
    """It is unread if nothing was read of a side, or a macro was not found."""
    sides = key_of(question.left), key_of(question.right)
    is_lost = (part for part in plain.reading.unread if key_of(part.text) in sides or has_unknown_command(part.text))
    if whole := next(is_lost, None):
        return plain.outcome(StepStatus.UNREAD, f'At "{whole.text[:_EXCERPT]}": {whole.cause}')
    text, cause = plain.reading.unread[0]
    return plain.outcome(StepStatus.UNDECIDED, f'It does not follow while "{text[:_EXCERPT]}" is unread: {cause}')


def _beyond_the_points(bench: Bench, plain: Trial) -> Outcome:
    """The points could not evaluate it, or it fails only at an edge that they do not reach."""
    if plain.reading.functions and not plain.showing.holds:
        return plain.outcome(StepStatus.UNDECIDED, f"It could not be checked: {plain.showing.reason}.")
    verdict = bench.verdict(plain.claim)
    if verdict.status in UPHELD:
        reason = "" if verdict.status is Status.PROVED else prose_to_text(verdict.evidence()[0])
        return plain.outcome(StepStatus(verdict.status.value), reason, verdict.conditions)
    if verdict.counterexample is None:
        return plain.outcome(StepStatus.UNDECIDED, prose_to_text(verdict.evidence()[0]))
    if next(excuses.doubts(bench.question, plain), None) or excuses.excuse_for(bench, plain, [plain]):
        reason = f"It fails in a case that may not be meant. {excuses.plain_units(str(verdict.counterexample))}"
        return plain.outcome(StepStatus.UNDECIDED, reason)
    return _flagged(bench, plain, None)


def _flagged(bench: Bench, trial: Trial, mending: _Mending | None) -> Outcome:
    """It is refuted if its hypotheses are known, and the kernel has checked a counterexample."""
    doubt = next(excuses.doubts(bench.question, trial), None)
    exact = None if doubt else bench.verdict(trial.claim).counterexample
    witness = excuses.plain_units(
        str(exact) if exact else f"{prose_to_text(trial.showing.witness or Prose('It fails'))}."
    )
    is_long = len(witness) > _LONGEST_WITNESS
    reasons = [f"At a point that --json gives in full: {witness.rpartition(': ')[2]}" if is_long else witness]
    if mending:
        reasons.append(f"It holds {prose_to_text(mending.slip.edit)} ({mending.status}).")
    if not exact:
        reasons.append(f"It is not certain, since {doubt or 'that point was found in floating point alone'}.")
    outcome = trial.outcome(StepStatus.REFUTED if exact else StepStatus.SUSPECT, " ".join(reasons))
    correction = to_latex(mending.slip.statement) if mending and not trial.manner else None
    return replace(outcome, counterexample=witness, correction=correction)


def _needs(bench: Bench, plain: Trial) -> Iterator[tuple[str, ...]]:
    """Givens under which the step would hold."""
    if plain.showing.within and customs.are_open(bench.question, plain.claim, plain.showing.within):
        yield tuple(map(to_latex, plain.showing.within))
    for givens in customs.likely_givens(bench.question):
        if any(trial.showing.holds for trial in bench.trials([replace(plain.attempt, supposed=givens)])):
            yield givens
