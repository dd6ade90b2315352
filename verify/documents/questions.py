"""A displayed relation, with all that its status depends on."""

from dataclasses import dataclass, field
from enum import Enum, auto

from verify.documents.context import Knowledge
from verify.documents.facts import Fact
from verify.documents.located import Place
from verify.documents.relations import Kind
from verify.documents.units import LogBase


class Intent(Enum):
    CLAIM = auto()
    # It may be a claim, or a condition on its symbols: worth a check, but not wrong if it can fail.
    CLAIM_OR_CONDITION = auto()
    # The text around it speaks of a fallacy or a contradiction.
    PERHAPS_FALSE = auto()
    DEFINITION = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Question:
    """It holds no place, so it is the same after an edit elsewhere."""

    left: str
    sign: str
    right: str
    kind: Kind
    intent: Intent
    knowledge: Knowledge = field(default_factory=Knowledge)
    log_base: LogBase = field(default_factory=LogBase)
    # The sides of the whole chain, and those of its letters that the document calls as functions.
    sides: tuple[str, ...] = ()
    functions: frozenset[str] = frozenset()
    # The first side of the chain, if equalities lead from it to the left side of this step.
    anchor: str = ""
    # For an arrow, what tends to what: the `n \to \infty` beside it.
    approach: str = ""
    # Whether it stands in an example, a problem or a solution, whose objects are particular ones.
    worked: bool = False
    # What the displays that it cites say, and what the last few before it say, the nearest first.
    cited: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    # The sides that its chain equates with its head; and what other displays equate with its left side, the last first.
    equals: tuple[str, ...] = ()
    former: tuple[str, ...] = ()
    # The quantities in it that earlier displays worked out, such as p(y | θ), each with its formula.
    values: tuple[tuple[str, str], ...] = ()
    # Whether it is part of a proof or is what one proves, so that a quantity has one value throughout.
    argued: bool = False
    # Whether it is a theorem's, and is written nearly as the line of the proof that `former` starts with.
    is_quoted: bool = False
    # Whether `former` is yet to be shown. It may then reveal a slip, but shows nothing.
    looks_ahead: bool = False
    # Equations from anywhere in the document for what one side has more of than the other, the likeliest first.
    bridges: tuple[Fact, ...] = ()
    # What was last said of its functions with the constants that it has.
    properties: tuple[Fact, ...] = ()
    # The 1 - δ, if the text claims it "with probability at least 1 - δ".
    chance: str = ""
    # Its names that nothing else nearby mentions.
    strays: frozenset[str] = frozenset()

    @property
    def is_equation(self) -> bool:
        return self.sign in ("=", r"\approx", r"\propto", r"\sim", r"\to", r"\overset{d}{=}")

    @property
    def statement(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


@dataclass(frozen=True)
class Step:
    place: Place
    question: Question
    display: int
