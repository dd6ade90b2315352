"""The sizes at which a claim is tried. A pattern is repeated over its alphabets and dimensions in turn."""

from collections.abc import Iterator

Pattern = tuple[int, ...]

FIRST: tuple[Pattern, ...] = ((2,), (3, 2), (4, 5, 3))
LADDER: tuple[Pattern, ...] = (
    (1,), (2,), (2, 3), (3, 2), (1, 2), (2, 1), (3,), (2, 2, 4), (2, 4), (4, 2), (4,), (5,), (6,), (8,),
    (2, 9), (9, 2), (12,), (17,), (32,), (32, 2), (2, 32), (64,), (200,), (1100,),
)  # fmt: skip
_MOST_TOLD_APART = 6


def telling_apart(count: int) -> Iterator[Pattern]:
    """Further than the first ones go: the least size, a larger one, and each of the sizes above or below the rest."""
    yield from ((1,), (7,))
    for i in range(count if 1 < count <= _MOST_TOLD_APART else 0):
        for one, rest in ((7, 2), (2, 3)):
            yield tuple(one if j == i else rest for j in range(count))
