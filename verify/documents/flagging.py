"""What to say of a step that holds under no reading: the slip that explains it, or why it may be true after all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from verify.documents import customs, excuses
from verify.documents.blemishes import blemish_in
from verify.documents.confirming import confirmed
from verify.documents.outcomes import Outcome, StepStatus
from verify.documents.questions import Intent
from verify.documents.relations import Kind
from verify.documents.trials import Bench, Trial
from verify.engine.verdict import UPHELD
from verify.language.statuses import Status
from verify.notation import prose_to_text, to_latex
from verify.search.slips import Slip, slips

_LONGEST_WITNESS = 300
_MOST_SEARCHED = 3  # readings in which a slip is sought
_MOST_EDITS = 3  # that are looked into, in each


def conclude(bench: Bench, plain: Trial, trials: list[Trial]) -> Outcome:
    """`trials` are all that were made, the plainest reading first."""
    question = bench.question
    if question.intent is Intent.PERHAPS_FALSE:
        return plain.outcome(StepStatus.DEFINITION, "The text may show it because it is false, and it does not follow.")
    if blemish := blemish_in(question):
        return blemish
    if rough := excuses.roughness(question, trials):
        return plain.outcome(StepStatus.UNDECIDED, rough)
    for trial in _worth_searching(plain, trials):
        for slip in islice(slips(trial.claim, trial.points), _MOST_EDITS):
            if excuses.is_telling(question, trial, slip) and (status := _status_of(bench, trial, slip)):
                return _flagged(bench, trial, slip, status)
    if question.intent is Intent.CLAIM_OR_CONDITION:
        reason = "The text presents it as a definition or a condition, and it does not follow by itself."
        return plain.outcome(StepStatus.DEFINITION, reason)
    if plain.reading.unread:
        return plain.outcome(StepStatus.UNDECIDED, f"It does not follow as it stands: {excuses.unread(plain)}.")
    if question.kind is not Kind.EXACT and (plain.claim.statement.free or question.sign != r"\approx"):
        return plain.outcome(StepStatus.UNDECIDED, "It is approximate, asymptotic or about a law, and does not follow.")
    if not plain.showing.fails:
        return _beyond_the_points(bench, plain)
    if (excuse := excuses.excuse_for(bench, plain, trials)) is None:
        return _flagged(bench, plain)
    return replace(plain.outcome(StepStatus.UNDECIDED, excuse), needs=next(_needs(bench, plain), ()))


def _worth_searching(plain: Trial, trials: list[Trial]) -> list[Trial]:
    """The plain reading, and those that know the most."""
    failing = [trial for trial in trials if trial.showing.fails and trial.claim != plain.claim]
    failing = [
        trial for trial in failing if not trial.attempt.otherwise and trial.attempt.log_base == plain.attempt.log_base
    ]
    richest = sorted(failing, key=lambda trial: -len(trial.attempt.givens))
    return [*([plain] if not plain.showing.holds else []), *richest][:_MOST_SEARCHED]


def _status_of(bench: Bench, trial: Trial, slip: Slip) -> Status | None:
    """An inequality is easily made looser, so its edit must be proved."""
    claim = trial.claim.showing(slip.statement)
    edited = confirmed(bench, bench.test(trial.attempt, trial.reading, claim))
    if edited is None or edited.status not in UPHELD:
        return None
    return Status(edited.status.value) if bench.question.is_equation or edited.status is StepStatus.PROVED else None


def _beyond_the_points(bench: Bench, plain: Trial) -> Outcome:
    """The points could not evaluate it, or it fails only at an edge that they do not reach."""
    verdict = bench.verdict(plain.claim)
    if verdict.status in UPHELD:
        reason = "" if verdict.status is Status.PROVED else prose_to_text(verdict.evidence()[0])
        return plain.outcome(StepStatus(verdict.status.value), reason, verdict.conditions)
    if verdict.counterexample is None:
        return plain.outcome(StepStatus.UNDECIDED, prose_to_text(verdict.evidence()[0]))
    if next(excuses.doubts(bench.question, plain), None) or excuses.excuse_for(bench, plain, [plain]):
        return plain.outcome(
            StepStatus.UNDECIDED, f"It fails only in a case that may not be meant. {_witness(bench, plain)}"
        )
    return _flagged(bench, plain)


def _witness(bench: Bench, trial: Trial) -> str:
    """In the author's units, which need no mark: H(X)_bits is H(X)."""
    return excuses.plain_units(str(bench.verdict(trial.claim).counterexample))


def _flagged(bench: Bench, trial: Trial, slip: Slip | None = None, edited: Status | None = None) -> Outcome:
    doubt = next(excuses.doubts(bench.question, trial), None)
    is_exact = doubt is None and bench.verdict(trial.claim).counterexample is not None
    witness = (
        _witness(bench, trial) if is_exact else prose_to_text(trial.showing.witness) if trial.showing.witness else ""
    )
    reasons = [
        witness if len(witness) < _LONGEST_WITNESS else f"At a point that --json gives: {witness.rpartition(': ')[2]}"
    ]
    if slip is not None:
        reasons.append(f"It is {edited} {prose_to_text(slip.edit)}.")
    if not is_exact:
        reasons.append(f"It is not certain, since {doubt or 'the point was found in floating point alone'}.")
    outcome = trial.outcome(StepStatus.REFUTED if is_exact else StepStatus.SUSPECT, " ".join(filter(None, reasons)))
    return replace(outcome, counterexample=witness, correction=slip and to_latex(slip.statement))


def _needs(bench: Bench, plain: Trial) -> Iterator[tuple[str, ...]]:
    """Givens under which the step would hold."""
    if plain.showing.within:
        yield tuple(map(to_latex, plain.showing.within))
    for givens in customs.likely_givens(bench.question):
        if any(trial.showing.holds for trial in bench.trials([replace(plain.attempt, supposed=givens)])):
            yield givens
