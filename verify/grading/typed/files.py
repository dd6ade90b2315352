"""Which files of a results folder may hold a person's scores."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from verify.grading.sheets import read_sheets
from verify.language.errors import InputError

_READABLE = (".csv", ".tsv", ".xlsx", ".xlsm")
UNREADABLE = (".xls", ".xlsb", ".ods", ".fods", ".numbers")


def is_named_like_ours(path: Path) -> bool:
    return bool(re.search("(?<!p)review|gradebook", path.stem, re.IGNORECASE))


def sheet_files(folder: Path) -> Iterator[Path]:
    """Below the top there may be students' own tables, so there, and among text files, only copies of ours count."""
    for path in sorted(folder.rglob("*")):
        suffix, is_at_top = path.suffix.lower(), path.parent == folder
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        is_sheet = suffix == ".numbers" or (suffix in (*_READABLE, *UNREADABLE, ".txt") and path.is_file())
        is_of_other_results = not is_at_top and path.with_name("results.json").exists()
        if is_hidden or not is_sheet or is_of_other_results:
            continue
        if (is_at_top and suffix != ".txt") or is_named_like_ours(path) or _has_our_columns(path):
            yield path


def _has_our_columns(path: Path) -> bool:
    with suppress(InputError):
        sheets = read_sheets(path, ("student", "ticket"), errors="replace")
        return any(sheet.column("ticket", "out_of", "question") is not None for sheet in sheets)
    return False
