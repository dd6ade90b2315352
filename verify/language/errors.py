"""The errors that users see."""

_EXCERPT_WIDTH = 100


class InputError(ValueError):
    """Input that cannot be read: the place, the cause and a way forward."""

    def __init__(self, cause: str, source: str | None = None, position: int | None = None) -> None:
        super().__init__(cause, source, position)
        self.cause = cause
        self.source = source
        self.position = position

    def __str__(self) -> str:
        if self.source is None:
            return self.cause
        position = self.position or 0
        start = max(0, position - _EXCERPT_WIDTH // 2) if len(self.source) > _EXCERPT_WIDTH else 0
        excerpt = "".join(c if c.isprintable() else " " for c in self.source[start : start + _EXCERPT_WIDTH])
        return f"{excerpt}\n{' ' * (position - start)}^ {self.cause}"


class SortError(InputError):
    """An operator was applied to the wrong kind of object."""


class ShapeError(SortError):
    """Vectors or matrices whose shapes do not fit."""


class LimitError(InputError):
    """Input past a stated limit of size or nesting."""
