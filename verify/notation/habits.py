"""Reading a formula as its author wrote it, among prose that declares little.

`check` refuses what is in doubt, since its user can rewrite it. A document cannot be asked, so with `Habits` the reader
takes the usual reading, and notes that it did.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from verify.language.claims import Claim


class Doubt(StrEnum):
    """What a guess is about. Each but the last two has a second reading, which `Habits.otherwise` asks for."""

    OPERAND = "how far a function or a mean reaches"
    SLASH = "what stands below a slash"
    BINDER = "how far a sum or a derivative reaches"
    PRODUCT = "how far a product reaches"
    CALL = "whether a bracket holds an argument or a factor"
    PARAMETER = "what a law's parameter means"
    SHAPE = "which letters are vectors and matrices"
    SORT = "what a letter stands for"
    MEANING = "what a sign means"


class Guess(NamedTuple):
    doubt: Doubt
    text: str  # the part in doubt


class Unread(NamedTuple):
    text: str  # as its author wrote it
    cause: str


@dataclass(frozen=True)
class Habits:
    # What the prose or other formulas show of a name: "function", "vector", "matrix", "square matrix", "event",
    # "random variable", "distribution", "positive distribution", "integer" or "real". Use in the formula overrules it.
    kinds: tuple[tuple[str, str], ...] = ()
    # Formulas that use the letters in the same way, such as the other sides of a chain. They only show sorts.
    beside: tuple[str, ...] = ()
    otherwise: frozenset[Doubt] = frozenset()

    @cached_property
    def kind_of(self) -> dict[str, str]:
        return dict(self.kinds)


@dataclass(frozen=True)
class Reading:
    """A claim, and all in which it may say more or less than its author meant."""

    claim: Claim
    guesses: tuple[Guess, ...]
    functions: tuple[str, ...]  # that nothing defines: the claim is about any function
    unread: tuple[Unread, ...]  # parts that were not taken apart: each is any function of its letters
    unused: tuple[str, ...]  # givens that could not be read
