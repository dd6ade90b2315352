"""The cells of a matrix that is written out, and the general cell of one that is written with dots."""

from typing import NamedTuple

from verify.notation.lexemes import Kind, Token
from verify.notation.surface import Node, Row, split

ENVIRONMENTS = tuple(rf"\begin{{{x}}}" for x in ("matrix", "bmatrix", "pmatrix", "smallmatrix", "array", "vmatrix"))
_DOTS = (r"\dots", r"\vdots", r"\ddots")
_SPACERS = ("{", "}", ",")

Grid = list[list[Row]]


class Dotted(NamedTuple):
    last: Row  # the cell in the last row and column
    places: tuple[list[int], list[int]]  # of the tokens in it that count the rows, and the columns
    ends: tuple[str | None, str | None]


def cells(node: Node) -> Grid:
    return [split(row, ["&"]) for row in split(node.body, ["\\\\"]) if row]


def spelling(node: Node) -> tuple[str, ...]:
    """Of its cells alone, without a transpose or a power."""
    return tuple(text for cell in node.body for text in cell.spelling)


def _is_dots(cell: Row) -> bool:
    return len(cell) == 1 and cell[0].text in _DOTS


def has_dots(grid: Grid) -> bool:
    return any(_is_dots(cell) for row in grid for cell in row)


def _marks(cell: Row) -> list[tuple[int, Token]]:
    """Its tokens with their places, less those that only group. The 12 of a₁₂ is two."""
    places = range(cell[0].start, cell[-1].stop) if cell else ()
    tokens = [(i, cell[0].tokens[i]) for i in places if cell[0].tokens[i].text not in _SPACERS]
    return [(i, t._replace(text=c)) for i, t in tokens for c in (t.text if t.kind is Kind.NUMBER else [t.text])]


def dotted(grid: Grid) -> Dotted | None:
    """Nothing, unless each cell that is written is the last one with other indices."""
    if not grid or not grid[0] or len(grid[0]) != len(grid[-1]):
        return None
    last, places, ends = _marks(grid[-1][-1]), list[list[int]](), list[str | None]()
    for first, count in ((grid[0][-1], len(grid)), (grid[-1][0], len(grid[0]))):
        pairs = zip(_marks(first), last, strict=False)
        changed = {i: token for (_, start), (i, token) in pairs if start.text != token.text}
        texts = {token.text for token in changed.values()}
        if count > 1 and (len(texts) != 1 or any(token.kind is not Kind.NAME for token in changed.values())):
            return None
        places.append(list(changed))
        ends.append(min(texts, default=None))
    for i, row in enumerate(grid):
        if all(_is_dots(cell) or not cell for cell in row):
            continue
        for j, cell in enumerate(row):
            indices = dict.fromkeys(places[0] if i < len(grid) - 1 else (), str(i + 1))
            indices |= dict.fromkeys(places[1] if j < len(row) - 1 else (), str(j + 1))
            expected = [indices.get(place, token.text) for place, token in last]
            if not _is_dots(cell) and [token.text for _, token in _marks(cell)] != expected:
                return None
    return Dotted(grid[-1][-1], (places[0], places[1]), (ends[0], ends[1]))
