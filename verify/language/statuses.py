"""What a verdict can say, and how far a search went."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"


@dataclass(frozen=True)
class Coverage:
    """Where a search looked without finding a counterexample."""

    points: int  # that met the hypotheses and at which the statement could be evaluated
    sizes: tuple[int, ...]  # of alphabets and dimensions
    seed: int
