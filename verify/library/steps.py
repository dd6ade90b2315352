r"""The steps in which a lemma's proof is written. Nothing here is trusted: they only lead the provers to a certificate.

A step that is a string is a fact, which the provers show from what is known. One that opens with a relation, such as
`\le b`, goes on from the right side of the fact before it. After the last step, the provers show the statement.
Where a statement opens with ∀ or ⟹ and has steps, these are inside it, and may name its bound symbols.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

Values: TypeAlias = tuple[tuple[str, str], ...]
Steps: TypeAlias = "tuple[Step, ...]"


@dataclass(frozen=True)
class Use:
    name: str
    values: Values


@dataclass(frozen=True)
class Have:
    fact: str
    steps: Steps


@dataclass(frozen=True)
class At:
    values: Values


@dataclass(frozen=True)
class Cases:
    condition: str
    if_true: Steps
    if_false: Steps


@dataclass(frozen=True)
class Induction:
    index: str
    first: str
    lasts: tuple[str, ...]
    base: Steps
    step: Steps


@dataclass(frozen=True)
class AtPoint:
    extremum: str
    value: str
    steps: Steps


@dataclass(frozen=True)
class Move:
    """A step that takes one text, or none."""

    kind: str
    text: str = ""


Step: TypeAlias = str | Use | Have | At | Cases | Induction | AtPoint | Move


def use(name: str, /, **values: str) -> Use:
    r"""Another entry, with formulas for its symbols: `lam` is \lambda, `F` is \mathcal{F}, and `x_0` is x_{0}.

    The value of a function is its body, in the indices i and j, the outcome ω (or u and v), and the points x and y.
    To name its arguments, write them first, as in "k, s => a_k s". A symbol with no value stands for itself if the goal
    has it and other values are given; else it is matched with the statement and the hypotheses.
    """
    return Use(name, tuple(values.items()))


def have(fact: str, *steps: Step) -> Have:
    """A fact with a proof of its own, whose steps are then forgotten."""
    return Have(fact, steps)


def at(**values: str) -> At:
    """Every known "for all" that opens by binding these names, at these values."""
    return At(tuple(values.items()))


def cases(condition: str, if_true: Sequence[Step], if_false: Sequence[Step]) -> Cases:
    """It ends a proof."""
    return Cases(condition, tuple(if_true), tuple(if_false))


def induction(index: str, first: str, *lasts: str, base: Sequence[Step], step: Sequence[Step]) -> Induction:
    """It ends a proof, on an integer from `first` up to any `lasts`. Only leading ∀ down to that integer are opened."""
    return Induction(index, first, lasts, tuple(base), tuple(step))


def at_point(extremum: str, value: str, *steps: Step) -> AtPoint:
    """A supremum is at least its body at this value, and an infimum at most. The steps show that it is in the range."""
    return AtPoint(extremum, value, steps)


def let(definition: str) -> Move:
    """A further given for the reader, which must be a definition, such as "m(t) := t^2"."""
    return Move("let", definition)


def obtain(name: str) -> Move:
    """A name for the example of the latest known "there is"."""
    return Move("obtain", name)


def take(value: str) -> Move:
    """The example for a statement that opens with "there is"."""
    return Move("take", value)


def suffices(statement: str) -> Move:
    """The statement in another form: with definitions unfolded, or with equal numbers in the place of others."""
    return Move("suffices", statement)


def by(method: str) -> Move:
    """End a proof by this one method of `verify.provers.general`."""
    return Move("by", method)


SUPPOSE_NOT = Move("suppose_not")
EACH_POINT = Move("each_point")  # bounds a supremum above, or an infimum below, at any one point of its range
UNFOLD = Move("unfold")  # adds the meaning of each hypothesis, such as "f is convex", that is a "for all"
