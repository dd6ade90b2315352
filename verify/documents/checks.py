"""Each step is judged in a worker, which keeps the limits on time and memory."""

from dataclasses import dataclass

from verify.documents.outcomes import CUT_SHORT, Outcome, StepStatus
from verify.documents.questions import Intent, Question
from verify.runtime import workers

# The allowance is counted in work. The clock only stops what runs away, and leaves room for a busy machine.
CLOCK_SLACK = 8
_STARTING_SECONDS = 12


@dataclass(frozen=True)
class Settings:
    timeout: float = 1.0
    seed: int = 0


def judge(question: Question, settings: Settings) -> Outcome:
    if question.intent is Intent.SKIPPED:
        return Outcome(StepStatus.SKIPPED, "A comment asks to skip it.")
    try:
        return workers.call(_judged, question, settings, seconds=CLOCK_SLACK * settings.timeout + _STARTING_SECONDS)
    except workers.WorkerStopped:
        return CUT_SHORT


def _judged(question: Question, settings: Settings) -> Outcome:
    from verify.documents.judging import outcome_of

    return outcome_of(question, settings)
