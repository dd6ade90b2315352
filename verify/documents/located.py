"""Text that remembers where each character came from, through slicing, substitution and macro expansion."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True, order=True)
class Place:
    """A position in a file, counted from 1. In a notebook the line is that of the JSON file."""

    file: Path
    line: int
    column: int
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
    """Something in a document that could not be followed. The rest of the document is still read."""

    place: Place
    message: str


@dataclass(eq=False)
class Source:
    """The content of one file, and for a notebook the offset and number of each Markdown cell."""

    path: Path
    content: str
    cells: list[tuple[int, int]] = field(default_factory=list)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.content))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        cells_begun = bisect_right(self.cells, offset, key=lambda cell: cell[0])
        cell = self.cells[cells_begun - 1][1] if cells_begun else None
        return Place(self.path, line, offset - self._line_starts[line - 1] + 1, cell)


class _Run(NamedTuple):
    """Characters from `start` on: copied from `source` at `offset` (stride 1), or generated there (stride 0)."""

    start: int
    source: Source
    offset: int
    stride: int

    def offset_of(self, index: int) -> int:
        return self.offset + self.stride * (index - self.start)


_START = itemgetter(0)


@dataclass(frozen=True, slots=True)
class Located:
    text: str
    _runs: tuple[_Run, ...] = field(repr=False, compare=False)

    @staticmethod
    def of(source: Source) -> "Located":
        return Located(source.content, (_Run(0, source, 0, 1),))

    @staticmethod
    def join(pieces: Iterable["Located"]) -> "Located":
        texts: list[str] = []
        runs: list[_Run] = []
        length = 0
        for piece in pieces:
            if piece.text or not runs:
                runs += [_Run(start + length, source, offset, stride) for start, source, offset, stride in piece._runs]
                texts.append(piece.text)
                length += len(piece.text)
        return Located("".join(texts), tuple(runs))

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, span: slice) -> "Located":
        start, stop, _ = span.indices(len(self.text))
        first = self._run_index(start)
        head = self._runs[first]
        runs = [_Run(0, head.source, head.offset_of(start), head.stride)]
        for begin, source, offset, stride in self._runs[first + 1 : bisect_left(self._runs, stop, first, key=_START)]:
            runs.append(_Run(begin - start, source, offset, stride))
        return Located(self.text[start:stop], tuple(runs))

    def _run_index(self, index: int) -> int:
        return bisect_right(self._runs, index, key=_START) - 1

    def place(self, index: int = 0) -> Place:
        run = self._runs[self._run_index(index)]
        return run.source.place(run.offset_of(index))

    def generated(self, text: str, index: int = 0) -> "Located":
        """New text, all of it attributed to the character at `index`."""
        run = self._runs[self._run_index(index)]
        return Located(text, (_Run(0, run.source, run.offset_of(index), 0),))

    def sub(self, pattern: re.Pattern[str], replace: "str | Callable[[re.Match[str]], str | Located]") -> "Located":
        """Like `pattern.sub`, but a string is literal. Whatever is left as it was keeps its place."""
        pieces = []
        end = 0
        for match in pattern.finditer(self.text):
            new = replace if isinstance(replace, str) else replace(match)
            if new != match[0]:
                pieces.append(self[end : match.start()])
                pieces.append(self.generated(new, match.start()) if isinstance(new, str) else new)
                end = match.end()
        return Located.join([*pieces, self[end:]]) if pieces else self

    def group(self, match: re.Match[str], name: int | str = 0) -> "Located":
        return self[match.start(name) : match.end(name)]

    def between(self, before: str, after: str) -> "Located":
        return Located.join([self.generated(before), self, self.generated(after, max(0, len(self) - 1))])
