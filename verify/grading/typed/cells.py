"""What the sheets of a results folder held at the last run, to tell a cell that is new from one in an old copy."""

import hashlib
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from verify.grading.sheets import Cell, Sheet, number_in
from verify.grading.submissions.tables import loose_id

MEMORY_FILE = "sheets.json"

_SCORE_IN_WORDS = re.compile(r"(?<![\w/])\d+\s*(?:/\s*\d+(?![\d/])|(?:pts?|points?|marks?|out of)\b)", re.IGNORECASE)

# Whose row, which column, and what it holds.
Entry = tuple[str, str, str]


class Memory(BaseModel):
    format: Literal[1] = 1
    # The scores that gradebook.csv showed once and shows no longer. A sheet that has one may be an old copy.
    former: list[Entry] = []
    seen: dict[str, list[Entry]] = {}
    # Of our gradebooks. With them, one that a killed run left behind is not taken for an edit.
    digests: list[str] = []


class Cells:
    """The entries of one file, beside those that it had `before`. With None for that, none of them counts as new."""

    def __init__(self, path: Path, is_ours: bool, before: set[Entry] | None) -> None:
        self.path, self.is_ours, self._before = path, is_ours, before
        self.entries: set[Entry] = set()

    def where(self, sheet: Sheet, number: int) -> str:
        return f"{self.path}, {f'sheet {sheet.tab}, ' if sheet.tab else ''}row {number}"

    def is_new(self, entry: Entry) -> bool:
        if not entry[2]:
            return False
        self.entries.add(entry)
        return not self.held(entry)

    def held(self, entry: Entry) -> bool:
        return self._before is None or entry in self._before

    def would_lose(self, cell: Cell) -> bool:
        """Words that are no score are lost only with a sheet that is written again."""
        return self.is_ours or may_be_score(cell)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def may_be_score(cell: Cell) -> bool:
    """As 1.5, 3/4 and "give 2 points" are, and a date is not."""
    return number_in(cell) is not None or bool(_SCORE_IN_WORDS.search(str(cell)))


def spelled(cell: Cell) -> str:
    """One spelling for a cell, however a spreadsheet has saved it."""
    number = number_in(cell)
    return " ".join(str(cell).split()).removeprefix("'") if number is None else f"{number:.10g}"


def garbled(id: str) -> str:
    return loose_id(spelled(id))
