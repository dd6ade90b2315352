"""A table of simulation results as a student typed it: CSV, a Markdown table, a LaTeX tabular or aligned columns."""

import re
from dataclasses import dataclass
from decimal import Decimal

from verify.language.errors import InputError

_DRESSING = re.compile(
    r"\\begin\{(?:tabular|array)\}\{(?:[^{}]|\{[^{}]*\})*\}|\\(?:begin|end)\{\w+\}(?:\[\w+!?\])?|\\caption\{.*\}"
    r"|\\(?:hline|toprule|midrule|bottomrule|centering|text(?:bf|rm|it)?|mathrm)\b|```\w*|\\[][()]|[$*{}\"`]"
)
_NUMBER = re.compile(r"[-+]?(?:\d{1,20}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d{1,2})?")
_TITLES = {"lambda": "lam", "λ": "lam", "β": "beta", "γ": "gamma", "δ": "delta", "sd": "std", "stdev": "std"}
_TITLES |= {"average": "mean", "avg": "mean", "standarddeviation": "std"}


@dataclass(frozen=True)
class Figure:
    """A printed number, and how far the value that was rounded to it may lie from it."""

    value: float
    rounding: float


def read_rows(text: str, columns: list[str]) -> list[dict[str, Figure]]:
    """The named columns of each row. Lines with no digit, and lines above the header, are passed over."""
    text = re.sub(r"\s*(?:\\times|\\cdot|×)\s*10\^", "e", _DRESSING.sub("", text)).replace("−", "-")
    lines = [line.strip() for line in re.split(r"\\\\|\n", text)]
    for start, line in enumerate(lines):
        separator = next((mark for mark in "&|\t;," if mark in line), None)
        titles = [_title(cell) for cell in _cells(line, separator)]
        if set(columns) <= set(titles):
            if twice := [column for column in columns if titles.count(column) > 1]:
                raise InputError(f"The table has more than one column {twice[0]}. Give only the one that is asked for.")
            body = [line for line in lines[start + 1 :] if re.search(r"\d", line)]
            return [_row(line, titles, columns, separator) for line in body]
    raise InputError(f"The table needs a header row with the columns {', '.join(columns)}.")


def _cells(line: str, separator: str | None) -> list[str]:
    return [cell for part in line.strip("|").split(separator) for cell in re.split(r"\\pm|±|\+/-", part)]


def _title(cell: str) -> str:
    name = re.sub(r"[\W_]", "", cell).lower()
    return _TITLES.get(name, name)


def _row(line: str, titles: list[str], columns: list[str], separator: str | None) -> dict[str, Figure]:
    cells = _cells(line, separator)
    if len(cells) != len(titles):
        raise InputError(f"The row {line[:60]!r} has {len(cells)} cells, but the header has {len(titles)}.")
    return {title: _figure(cells[titles.index(title)]) for title in columns}


def _figure(cell: str) -> Figure:
    numeral = cell.strip().lower().replace(",", ".")
    if not _NUMBER.fullmatch(numeral):
        raise InputError(f"{cell.strip()[:40]!r} in the table is not a number.")
    return Figure(float(numeral), 10.0 ** int(Decimal(numeral).as_tuple().exponent) / 2)
