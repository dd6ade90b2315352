"""What the search notes down as it goes, so that `justification` can spell its conclusions out for the kernel.

A reason may draw only on what was known at its moment, and so no argument goes round in a circle.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from verify.language.terms import Term

Scalar: TypeAlias = Any  # a SymPy expression
Word: TypeAlias = tuple[int, ...]
Polynomial: TypeAlias = dict[Word, Scalar]


class Moment(NamedTuple):
    """The equations in force at some time. The search makes new lists and dicts, and never changes these."""

    time: int
    rules: dict[Word, "Rewrite"]
    flipped: list[int]
    replacements: dict[Term, "Reason"]


class Law(NamedTuple):
    """An instance of a formula in the library."""

    name: str
    values: tuple[tuple[str, Term | Scalar], ...]


def law(name: str, **values: Term | Scalar) -> Law:
    return Law(name, tuple(values.items()))


class Multiple(NamedTuple):
    """Zero, written as weight · left · (the difference of an equation's sides) · right."""

    equation: "Term | Law | Rewrite"
    left: Word = ()
    right: Word = ()
    weight: int = 1
    turned: Literal["", "transposed", "commuted"] = ""  # AB = I is commuted to BA = I


@dataclass(frozen=True, eq=False)
class Rewrite:
    """A word equals a polynomial, because their difference times `scale` reduces to the sum of some multiples."""

    lead: Word
    value: Polynomial
    scale: Scalar
    multiples: tuple[Multiple, ...]
    moment: Moment


class Rearranged(NamedTuple):
    """The sides differ as those of another relation do."""

    relation: Term


class Arithmetic(NamedTuple):
    """It follows from some facts about numbers, as they are written or else in normal form."""

    facts: tuple[Term, ...]
    in_normal_form: bool = False


class Congruent(NamedTuple):
    """The term equals this one, whose operand is equal to its own."""

    term: Term


class Solved(NamedTuple):
    """The atom has this value, by an equation times a factor."""

    value: Scalar
    equation: Term
    factor: Scalar


class Reason(NamedTuple):
    why: Law | Rewrite | Rearranged | Arithmetic | Congruent | Solved
    moment: Moment
