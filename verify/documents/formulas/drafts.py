"""A step on its way from what the author wrote to what the typed reader takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from verify.documents.formulas.trees import Node, Row, letter, nodes, number, rewritten, within_limits

RANDOM, DRAWN, EVENT, TABLE = "random variable", "drawn", "event", "function"
DISTRIBUTIONS = ("distribution", "positive distribution")
ARRAYS = ("vector", "matrix", "square matrix", "shaped")


@dataclass
class Draft:
    """`rows` are the two sides and then the hypotheses. `stated` has the sorts that the text gives to names."""

    rows: list[Row]
    stated: dict[str, str]
    # The sorts that will be declared, the alphabets of those that are tables, and any further givens.
    sorts: dict[str, str] = field(default_factory=dict)
    alphabets: dict[str, str] = field(default_factory=dict)
    givens: list[str] = field(default_factory=list)
    # How the claim is only a special case of the step, such as "n = 3". If it holds, the step is only tested.
    instance: list[str] = field(default_factory=list)
    # Parts of which nothing is assumed, and choices that the text did not settle. With either, failure shows nothing.
    unknowns: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    _names: dict[str, Node] = field(default_factory=dict)

    @property
    def sides(self) -> Row:
        return (*self.rows[0], *self.rows[1])

    def nodes(self) -> list[Node]:
        return nodes(node for row in self.rows for node in row)

    def rewrite(self, change: Callable[[Node], Sequence[Node] | None]) -> None:
        self.rows = [within_limits(rewritten(row, change)) for row in self.rows]

    def stated_sort(self, node: Node) -> str | None:
        """What the text says of X_i, it says of X_1."""
        return self.stated.get(node.name) or (self.stated.get(f"{node.text}_{{i}}") if node.sub else None)

    def having(self, *sorts: str) -> list[str]:
        return [name for name, sort in self.sorts.items() if sort in sorts]

    def name_for(self, text: str) -> Node:
        """A symbol to stand for something unknown: the same one for the same text."""
        if text not in self._names:
            self._names[text] = letter(r"\Upsilon", (number(len(self._names) + 1),))
            self.unknowns.append(text)
        return self._names[text]
