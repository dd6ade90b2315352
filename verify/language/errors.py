"""The errors that users see."""

_EXCERPT_WIDTH = 100


class InputError(ValueError):
    """Input that cannot be read: the place, the cause and a way forward.

    `advice` is the part of the cause that is for one who writes givens. The author of a document sees `problem` alone.
    """

    def __init__(
        self, problem: str, source: str | None = None, position: int | None = None, *, advice: str = ""
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.advice = advice
        self.source = source
        self.position = position
        self.part: tuple[str, ...] = ()  # the tokens of the smallest part that could not be read

    @property
    def cause(self) -> str:
        return f"{self.problem} {self.advice}" if self.advice else self.problem

    def __str__(self) -> str:
        if self.source is None:
            return self.cause
        position = self.position or 0
        start = max(0, position - _EXCERPT_WIDTH // 2) if len(self.source) > _EXCERPT_WIDTH else 0
        excerpt = "".join(c if c.isprintable() else " " for c in self.source[start : start + _EXCERPT_WIDTH])
        return f"{excerpt}\n{' ' * (position - start)}^ {self.cause}"


class SortError(InputError):
    """An operator was applied to the wrong kind of object."""


class Undeclared(SortError):
    """A name that would fit its place if it were declared as `kind`, such as "distribution"."""

    def __init__(self, problem: str, name: str = "", kind: str = "") -> None:
        super().__init__(problem, advice=f'Add "{name}: {kind}" to given.')
        self.name = name
        self.kind = kind


class ShapeError(SortError):
    """Vectors or matrices whose shapes do not fit."""


class LimitError(InputError):
    """Input past a stated limit of size or nesting."""
