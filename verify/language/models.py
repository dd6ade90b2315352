"""Models: what a counterexample to a claim about families, any law or unknown functions consists of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from verify.language.sorts import INTEGER, Law
from verify.language.terms import Symbol, Term

# The probability space is a product of independent factors. Each has the atoms 0, 1, … with these masses, or this law.
Factor: TypeAlias = tuple[Fraction, ...] | Term
Values: TypeAlias = tuple[Term, ...]


def coordinates(factors: Sequence[Factor], name: str = "#") -> Values:
    """The symbols for one outcome, which is a value for each factor."""
    sorts = (law.sort.value if isinstance(law, Term) and isinstance(law.sort, Law) else INTEGER for law in factors)
    return tuple(Symbol(f"{name}{k}", sort) for k, sort in enumerate(sorts))


class Entries(NamedTuple):
    """The value of a symbol. A family is constant beyond the indices that are listed. Letters count from 0."""

    # The least and the greatest value of each argument that is an index or a letter.
    extents: tuple[tuple[int, int], ...]
    # Row by row, with the last argument running fastest. Those of a random variable may hold the `coordinates`.
    formulas: Values


class Path(NamedTuple):
    """With s = step · k + offset for whole k → ∞, a variable goes to ±∞ as ±s, and to a number a as a + side / s."""

    step: Term
    offset: Term
    side: int


@dataclass(frozen=True)
class Model:
    """Values for the symbols of a claim. A real number that is given none stands for itself."""

    sizes: Mapping[Symbol, int]  # of the dimensions, the lengths and the alphabets
    factors: tuple[Factor, ...]
    formulas: Mapping[Symbol, Term]  # for functions and σ-algebras, in terms of symbols that have entries
    entries: Mapping[Symbol, Entries]
    sequences: tuple[Symbol, ...] = ()  # each takes its later members from a recursion among the givens
    path: Path | None = None  # along which the limits of the statement are taken
