"""What every kind of question has, and what a new kind must provide."""

from abc import abstractmethod
from typing import Annotated, ClassVar, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from verify.grading.marks import Mark, Outcome, earned
from verify.grading.setting import Setting
from verify.language.claims import Claim


def listed(value: object) -> object:
    """Where a list is expected, a single value will do."""
    return value if isinstance(value, list | tuple) else [value]


Credit = Annotated[float, Field(ge=0, le=1)]
Texts = Annotated[tuple[str, ...], BeforeValidator(listed)]


class Table(BaseModel):
    """A table of the assignment file. An unknown key is refused, since it is most likely a misspelt option."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Mistake(Table):
    """A wrong answer that the instructor expects."""

    answer: str
    credit: Credit = 0.0
    message: str = ""

    def mark(self) -> Mark:
        return earned(self.credit, self.message or "This is a common mistake.", "A known mistake.")

    def example(self) -> "KeyTest":
        return KeyTest(answer=self.answer, outcome=Outcome.of(self.credit))


class KeyTest(Table):
    """An answer, and the outcome that the instructor means it to get."""

    answer: str
    outcome: Outcome


class Reading(NamedTuple):
    role: str  # the option of the assignment file that the formula comes from
    formula: str
    frame: Claim


class Question(Table):
    """To add a kind, subclass this in a module of its own and list the class in `KINDS`."""

    # The fields that students may see. `read`, `warning` and `instructions` must work from these alone.
    PUBLIC: ClassVar[set[str]] = {"id", "kind", "points", "extra_credit", "prompt", "given"}

    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._()-]*$", max_length=40)]
    kind: str = "expression"
    points: Annotated[float, Field(gt=0)] = 1.0
    extra_credit: bool = False
    prompt: str = ""
    given: Texts = ()
    answer: str
    test: tuple[KeyTest, ...] = ()

    def __hash__(self) -> int:
        return hash((self.id, self.answer))

    @abstractmethod
    def instructions(self) -> str:
        """How to write the answer, for the handout. Formulas stand between dollar signs."""

    @abstractmethod
    def read(self, text: str, setting: Setting) -> str:
        """The LaTeX of what `text` is taken to say. Raises InputError if it cannot be read."""

    @abstractmethod
    def mark(self, text: str, setting: Setting) -> Mark:
        """The mark for an answer that `read` accepted."""

    def warning(self, text: str, setting: Setting) -> str:
        """What the preview should say of a readable answer that breaks a rule which the handout states."""
        return ""

    def blank(self) -> str:
        """What the answer template holds for this question. Left as it is, it counts as no answer."""
        return ""

    def prepared(self, setting: Setting) -> Self:
        """The question with whatever follows from its key filled in. Raises InputError if the key cannot be read."""
        self.read(self.answer, setting)
        return self

    def sampled(self, seed: int, jobs: int | None, scheduler: str | None) -> Self:
        """The question with any samples that marking needs. They are drawn once for the whole class."""
        return self

    def examples(self) -> list[KeyTest]:
        """Answers whose outcome is known, for testing the key."""
        return [KeyTest(answer=self.answer, outcome=Outcome.CORRECT), *self.test]

    def readings(self, setting: Setting) -> list[Reading]:
        """The key, and each other formula that marks depend on, as read."""
        return []

    def key_faults(self, setting: Setting) -> list[str]:
        """What is wrong with the key, beyond what marking the examples shows."""
        return []
