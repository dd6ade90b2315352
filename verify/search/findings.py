"""How far a search is to go, and what it reports."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from verify.language.claims import Prose
from verify.language.statuses import Coverage
from verify.language.terms import Term

if TYPE_CHECKING:
    from verify.kernel.witness import Counterexample


class Depth(Enum):
    GLANCE = auto()  # finds most errors, but is never enough for `tested`
    COVER = auto()  # many points, over every size and branch
    COVER_AND_GO_ON = auto()  # then the thorough stages, as far as the count of work allows
    THOROUGH = auto()  # every stage, to its end


@dataclass(frozen=True)
class Findings:
    counterexample: "Counterexample | None"
    coverage: Coverage
    reason: Prose | None = None  # why the search falls short of a test
    suspicion: Prose | None = None  # floats show a violation, which could not be confirmed
    unreached: tuple[Term, ...] = ()  # branches without a valid point: the test stands only if they cannot occur
