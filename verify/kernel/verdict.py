"""The statuses, and the evidence that each one needs. All of it is plain data that can cross between processes."""

from dataclasses import dataclass
from enum import StrEnum

from verify.language.claims import Prose
from verify.language.terms import Symbol, Term


class Status(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"


@dataclass(frozen=True)
class Axiom:
    """A general principle, or a solver, that a proof rests on."""

    name: str
    statement: str
    # True for a hypothesis that we cannot check and the reader must grant, such as differentiation under an integral.
    assumed: bool = False
    # True for one about real numbers, whose rules take a maximum over letters for one of them.
    of_reals: bool = False


@dataclass(frozen=True)
class ProofStep:
    prose: Prose


@dataclass(frozen=True)
class Proof:
    steps: tuple[ProofStep, ...]
    axioms: tuple[Axiom, ...]


@dataclass(frozen=True)
class Counterexample:
    """A point that meets the hypotheses exactly and makes the statement false."""

    # Exact values; a table is shown as a tuple or a matrix.
    point: tuple[tuple[Symbol, Term], ...]
    # The relation that fails there, and the value of each of its sides, with enough digits to tell them apart.
    failed: Term
    sides: tuple[str, ...]


@dataclass(frozen=True)
class Coverage:
    """Where a search looked without finding a counterexample."""

    points: int  # that met the hypotheses and at which the statement could be evaluated
    sizes: tuple[int, ...]  # of alphabets and dimensions
    seed: int
