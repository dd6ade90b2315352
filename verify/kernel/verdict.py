"""Proofs and their axioms, as plain data that can cross between processes."""

from dataclasses import dataclass

from verify.language.claims import Prose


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
