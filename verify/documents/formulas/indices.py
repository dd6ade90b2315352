"""Arithmetic on indices, which are linear in their symbols with whole coefficients: 3, i + 1, 2n - k."""

from collections import Counter
from dataclasses import dataclass

from verify.documents.formulas.trees import Is, Node, Row, letter, number, sign

_CONSTANT = ""


@dataclass(frozen=True)
class Linear:
    terms: frozenset[tuple[str, int]] = frozenset()

    @staticmethod
    def of(value: int | str) -> "Linear":
        return (
            Linear(frozenset([(value, 1)])) if isinstance(value, str) else Linear(frozenset([(_CONSTANT, 1)])) * value
        )

    def __add__(self, other: "Linear") -> "Linear":
        total = Counter(dict(self.terms))
        total.update(dict(other.terms))
        return Linear(frozenset(term for term in total.items() if term[1]))

    def __mul__(self, factor: int) -> "Linear":
        return Linear(frozenset((name, size * factor) for name, size in self.terms if factor))

    def __sub__(self, other: "Linear") -> "Linear":
        return self + other * -1

    def divided(self, divisor: int) -> "Linear | None":
        exact = all(size % divisor == 0 for _, size in self.terms)
        return Linear(frozenset((name, size // divisor) for name, size in self.terms)) if exact else None

    @property
    def value(self) -> int | None:
        """The number that it is, if it has no symbols."""
        return None if any(name for name, _ in self.terms) else dict(self.terms).get(_CONSTANT, 0)

    @property
    def ordered(self) -> list[tuple[str, int]]:
        """Symbols before the constant, and among them the positive first."""
        return sorted(self.terms, key=lambda term: (term[0] == _CONSTANT, term[1] < 0, term[0]))

    @property
    def row(self) -> Row:
        found: list[Node] = []
        for name, size in self.ordered:
            found += [sign("-" if size < 0 else "+")] * bool(found or size < 0)
            found += [number(abs(size))] * (abs(size) > 1 or not name) + [letter(name)] * bool(name)
        return tuple(found) or (number(0),)


def linear(row: Row) -> Linear | None:
    """The row as an index, if it is one."""
    total, product, direction = Linear(), None, 1
    for node in (*row, sign("+")):
        if node.kind is Is.SIGN and node.text in ("+", "-"):
            total += (product or Linear()) * direction
            product, direction = None, 1 if node.text == "+" else -1
        elif (factor := _factor(node)) is None:
            return None
        elif product is None:
            product = factor
        elif product.value is not None:
            product = factor * product.value
        else:
            return None
    return total if row else None


def _factor(node: Node) -> Linear | None:
    if node.sub or node.sup or node.call or node.marks:
        return None
    if node.kind is Is.NUMBER:
        return Linear.of(int(node.text)) if node.text.isdigit() and len(node.text) < 10 else None
    if node.kind is Is.LETTER:
        return Linear.of(node.text)
    return linear(node.body) if node.text in ("(", "[", "{") and node.kind is Is.GROUP else None


def value_of(row: Row) -> int | None:
    index = linear(row)
    return None if index is None else index.value
