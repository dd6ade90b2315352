"""What a document says about its symbols, outside the steps that are checked."""

import re
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property

from verify.documents.located import Place
from verify.notation.letters import stem_of


class Role(Enum):
    # "Let x be ..." hides what was known of x. With a `text` ("for x > 0") it may only narrow the x in hand.
    INTRODUCTION = auto()
    # `text` is a sort, such as "random variable" or "matrix".
    SORT = auto()
    HYPOTHESIS = auto()
    DEFINITION = auto()
    # "E[X] = 1/p", from the two ends of an earlier chain.
    VALUE = auto()
    # Words or a formula that we cannot use. A counterexample to a step about its symbols may be no such thing.
    TIE = auto()


class Reach(IntEnum):
    """How far a fact is taken to hold. Past its reach it is only a reason to doubt a counterexample."""

    NOWHERE = auto()
    SENTENCE = auto()
    PARAGRAPH = auto()
    BLOCK = auto()
    DOCUMENT = auto()


# Stands for every random variable, in a tie such as "by independence".
ALL_RANDOM = "random variables"


@dataclass(frozen=True)
class Fact:
    """`subjects` are the names that it is about; `stems` are all the letters that it mentions."""

    role: Role
    text: str
    subjects: tuple[str, ...]
    stems: frozenset[str]
    place: Place = field(compare=False)
    reach: Reach = Reach.BLOCK
    # For a tie: whether it restricts even a lone real number, as "small enough" does and "the sample size" does not.
    # For an introduction: whether it says "all", "any" or "every".
    restricts: bool = False
    # Stated in a `verify: given` comment, and passed on as it stands.
    exact: bool = False
    # Read from words, such as "exponential with rate θ", which leave no doubt what a parameter means.
    in_words: bool = False
    # An earlier display, which may itself be wrong.
    displayed: bool = False
    # Said of an earlier symbol of the same name, before a "for all" or a binder. It may excuse a step, but proves none.
    shadowed: bool = False

    @cached_property
    def is_declaration(self) -> bool:
        return self.role is Role.SORT or bool(re.search(r"\\in\s*\\mathbb\s*\{?[RS]\}?\s*\^", self.text))

    @property
    def constants(self) -> list[str]:
        """The e or π that it takes for a name of its own."""
        return [name for name in self.subjects if name in ("e", r"\pi")]

    def bears_on(self, stems: frozenset[str]) -> bool:
        """A definition or a declaration bears only on its subjects; anything else on all that it mentions."""
        if self.role is Role.DEFINITION or (self.is_declaration and self.subjects):
            return any(stem_of(subject) in stems for subject in self.subjects)
        return bool(self.stems & stems)
