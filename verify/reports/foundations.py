"""What the proofs of a book rest on. The axioms of the library that share a name are stated together, as formulas."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from verify.kernel.theorem import Axiom
from verify.language.claims import Prose, Slots
from verify.library import ENTRIES
from verify.library.schemas import SCHEMAS


class Foundation(NamedTuple):
    name: str
    assumed: bool
    sentences: list[Prose]


def foundations(axioms: Iterable[Axiom]) -> list[Foundation]:
    ordered = sorted(set(axioms), key=lambda axiom: (axiom.name.lower(), axiom.statement))
    groups = groupby(ordered, key=lambda axiom: (axiom.name, axiom.assumed))
    return [Foundation(name, assumed, list(map(_stated, group))) for (name, assumed), group in groups]


def _stated(axiom: Axiom) -> Prose:
    entry = next((entry for entry in (ENTRIES | SCHEMAS).values() if entry.formula == axiom.statement), None)
    if entry is None:
        return Prose(axiom.statement)
    slot = Slots()
    statement, *hypotheses = map(slot, entry.claim.parts)
    return Prose(f"If {' and '.join(hypotheses)}, then {statement}." if hypotheses else f"{statement}.", *slot)
