"""What checking a step can come to."""

from dataclasses import dataclass
from enum import StrEnum


class StepStatus(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    SUSPECT = "suspect"
    UNDECIDED = "undecided"
    DEFINITION = "definition"
    UNREAD = "unread"
    SKIPPED = "skipped"


HOLDS = (StepStatus.PROVED, StepStatus.TESTED)
FLAGGED = (StepStatus.REFUTED, StepStatus.SUSPECT)


@dataclass(frozen=True)
class Outcome:
    """`reading` and `hypotheses` are LaTeX; `conditions` are what the check had to add; `reason` is a sentence."""

    status: StepStatus
    reason: str = ""
    reading: str | None = None
    hypotheses: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    counterexample: str | None = None
    # The step as one small edit makes it hold.
    correction: str | None = None
    # Givens under which an undecided step would hold.
    needs: tuple[str, ...] = ()
    # The clock or a stopped worker cut one of its checks short, so another run may settle it. It is not cached.
    interrupted: bool = False


# The check that was cut short may have been the one to refute the step, or to excuse it.
CUT_SHORT = Outcome(
    StepStatus.UNDECIDED,
    "A check ran out of time or memory, or its worker was stopped. It is tried again on the next run.",
    interrupted=True,
)
