"""What the inference of shapes hands to the reader."""

import re
from dataclasses import dataclass, field

from verify.language.sorts import REAL, Dim, Matrix, Sort
from verify.notation import letters
from verify.notation.habits import Guess

_INDEX = r"(?:[a-z]|\\ell ?)(?:[-+]\d)?"
_ITERATE = re.compile(rf"\^\{{\((?:{_INDEX}|\d)\)\}}")


def key_of(name: str) -> str:
    """The members of a family have one shape: x_{t+1} and x_j are both x_{i}, and x^{(k)} is x^{(i)}."""
    name = _ITERATE.sub("^{(i)}", name)
    subscript = letters.subscript_of(name)
    if re.fullmatch(_INDEX, subscript):
        return name.replace(f"_{{{subscript}}}", "_{i}", 1)
    if re.fullmatch(f"{_INDEX},?{_INDEX}", subscript):
        return name.replace(f"_{{{subscript}}}", "_{ij}", 1)
    return name


@dataclass
class Found:
    arrays: dict[str, Matrix] = field(default_factory=dict)  # by the keys of their names
    undeclared: dict[str, Sort] = field(default_factory=dict)  # those that are no members of families, and the sizes
    results: dict[str, Sort] = field(default_factory=dict)  # of functions
    parts: dict[tuple[str, ...], Matrix] = field(default_factory=dict)  # the factors that are arrays, as spelled
    lines: dict[str, tuple[str, int]] = field(default_factory=dict)  # x_{i} is along this axis of X: 0 for a row
    ends: dict[str, Dim] = field(default_factory=dict)  # the size that each index of no stated range runs to
    primes_transpose: bool = False
    gradients_are_rows: bool = False
    guesses: tuple[Guess, ...] = ()
    overruled: tuple[str, ...] = ()  # the declarations that do not fit the statement

    def of(self, name: str) -> Sort:
        return self.arrays.get(key_of(name), REAL)

    def of_part(self, spelling: tuple[str, ...]) -> Sort:
        return self.parts.get(spelling, REAL)
