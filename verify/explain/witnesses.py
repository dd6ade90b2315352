"""A counterexample as users get it. This module loads no numerical library: `counterexamples` fills it in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from verify.kernel.witness import Counterexample
from verify.language.claims import Prose, Slots
from verify.language.terms import Symbol, Term
from verify.notation.printer import prose_to_text, to_latex, to_text
from verify.operators.arithmetic import rational
from verify.operators.tables import DISTRIBUTIONS

_LONGEST_SIDE_REPEATED = 20  # characters


@dataclass(frozen=True, repr=False)
class Witness(Mapping[str, Any]):
    """A counterexample that is also a mapping from names to values: fractions, tuples of them, or LaTeX."""

    checked: Counterexample
    # Exact values; a table is shown as a tuple or a matrix.
    point: tuple[tuple[Symbol, Term], ...]
    # The relation that fails there, and the value of each of its sides, with enough digits to tell them apart.
    failed: Term
    sides: tuple[str, ...]
    # The entries of each side as floats; NaN for one that is known only within a range.
    numbers: tuple[tuple[float, ...], ...] = field(compare=False)
    # A model in words. Its `point` lists the members of each family, and gives a random one its value at each outcome.
    place: Prose | None = None

    def __getitem__(self, name: str) -> Any:
        return {symbol.name: _plain(value) for symbol, value in self.point}[name]

    def __iter__(self) -> Iterator[str]:
        return (symbol.name for symbol, _ in self.point)

    def __len__(self) -> int:
        return len(self.point)

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return prose_to_text(self.told())

    def __repr__(self) -> str:
        return f"<Witness {self}>"

    def told(self, statement: Term | None = None) -> Prose:
        """The point and the values there. A long side of the statement is not written out again."""
        slot = Slots(self.place.terms if self.place else ())

        def assignment(symbol: Term, value: Term) -> str:
            masses = list(_masses(value))
            if getattr(symbol.sort, "kind", None) not in DISTRIBUTIONS or len(masses[0][0]) < 3:
                return f"{slot(symbol)} = {slot(value)}"
            return f"{slot(symbol)} has mass " + ", ".join(f"{slot(mass)} at {letters}" for letters, mass in masses)

        place = self.place.template if self.place else ", ".join(assignment(*pair) for pair in self.point)
        values = []
        for hand, side, value in zip(("left", "right"), self.failed.args, self.sides, strict=False):
            if self.failed == statement and len(to_text(side)) > _LONGEST_SIDE_REPEATED:
                values.append(f"the {hand} side is {value}")
            elif rational(side) is None and to_text(side) not in ("0", value):
                values.append(f"{slot(side)} is {value}")
        found = " and ".join(values) or f"{slot(self.failed)} is false"
        if self.place and place:
            return Prose(f"Take {place}. Then {found}.", *slot)
        return Prose(f"At {place}: {found}." if place else f"Here {found}.", *slot)


def _masses(table: Term, letters: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Term]]:
    """The entries of nested tuples that are not zero, each with its letters, counted from 1."""
    if table.op != "tuple":
        yield from [(letters, table)] * (rational(table) != 0)
    else:
        for letter, row in enumerate(table.args, start=1):
            yield from _masses(row, (*letters, letter))


def _plain(value: Term) -> Any:
    if value.op == "tuple":
        return tuple(map(_plain, value.args))
    if value.op == "matrix":
        width, entries = int(rational(value.args[0]) or 1), tuple(map(_plain, value.args[1:]))
        return entries if width == 1 else tuple(entries[i : i + width] for i in range(0, len(entries), width))
    number: Fraction | None = rational(value)
    return to_latex(value) if number is None else number
