"""Reading CSV and xlsx tables as people save them, and writing CSV in which text stays text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from verify.language.errors import InputError, LimitError

Cell = object
Rows = list[tuple[int, list[Cell]]]

MAX_TABLE_BYTES = 200 * 2**20
MAX_COLUMNS = 1000
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Sheet:
    """A header, and the rows under it that are not empty, each with its number and at least as wide as the header."""

    name: str
    header: list[str]
    rows: Rows
    separator: str = ""
    tab: str = ""  # its name, in a workbook that has several

    def column(self, *titles: str) -> int | None:
        """The position of the first of `titles` that the header has."""
        present = [title_of(cell) for cell in self.header]
        return next((present.index(title_of(title)) for title in titles if title_of(title) in present), None)


def read_sheet(path: Path, key_titles: Sequence[str]) -> Sheet:
    """Read the table whose header has one of `key_titles`, whatever its separator and whatever stands above it."""
    found = [sheet for sheet in read_sheets(path, key_titles) if sheet.header]
    if len(found) > 1:
        raise InputError(f"{path.name}: {len(found)} sheets have a {key_titles[0]!r} column. Keep only one.")
    if not found:
        raise InputError(f"{path.name}: found no header row with a {key_titles[0]!r} column and one more. Add one.")
    return found[0]


def read_sheets(path: Path, key_titles: Sequence[str], *, errors: str = "strict") -> list[Sheet]:
    """Every such table in the file. A workbook's sheet that holds something else is listed with no header.

    `errors` says what to do with bytes that are not UTF-8, as in `bytes.decode`.
    """
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise LimitError(f"{path.name} is larger than {MAX_TABLE_BYTES >> 20} MB.")
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return _delimited(path, key_titles, errors)
    tabs = {tab: rows for tab, rows in _worksheets(path).items() if any(map(_is_filled, rows))}
    found = {tab: _below_header(path.name, iter(rows), key_titles) for tab, rows in tabs.items()}
    return [
        replace(sheet or Sheet(path.name, [], []), tab=tab if len(tabs) > 1 else "") for tab, sheet in found.items()
    ]


def number_in(cell: Cell) -> float | None:
    """The number that a person typed, with a decimal point or a decimal comma."""
    text = unicodedata.normalize("NFKC", str(cell)).strip().removeprefix("'").replace(",", ".").replace("−", "-")
    return float(text) if re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?", text) else None


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    """CSV in which no text cell can be taken for a formula."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_inert(cell) for cell in row] for row in rows)
    return stream.getvalue()


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return f"{cell:.10g}"
    # A lone dash is Moodle's "no date", and is not a formula.
    if isinstance(cell, str) and cell != "-" and re.match(r"[\t\r]|\s*[=+\-@]", cell):
        return f"'{cell}"
    return cell


def title_of(cell: Cell) -> str:
    return re.sub(r"[\W_]", "", str(cell)).casefold()


def _is_filled(row: list[Cell]) -> bool:
    """The fence round a table that was pasted from Markdown is no row."""
    return not re.fullmatch(r"(```\w*)?", "".join(str(cell).strip() for cell in row))


def _below_header(name: str, rows: Iterator[list[Cell]], key_titles: Sequence[str]) -> Sheet | None:
    wanted = {title_of(title) for title in key_titles}
    filled = ((number, row) for number, row in enumerate(rows, 1) if _is_filled(row))
    for _, (_, row) in zip(range(_HEADER_WITHIN), filled, strict=False):
        titles = [title for cell in row if (title := title_of(cell))]
        if len(titles) > 1 and wanted.intersection(titles):
            body = [(number, cells + [""] * (len(row) - len(cells))) for number, cells in filled]
            return Sheet(name, [str(cell).strip() for cell in row], body)
    return None


def _delimited(path: Path, key_titles: Sequence[str], errors: str) -> list[Sheet]:
    try:
        text = path.read_bytes().decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text (byte {error.start}). Save it as CSV UTF-8.") from error
    if "\0" in text:
        raise InputError(f'{path.name} is not UTF-8 text. If it was saved as UTF-16 ("Unicode"), save it as CSV UTF-8.')
    # One overlong cell is that student's problem, and must not stop the reading of the table.
    csv.field_size_limit(MAX_TABLE_BYTES)
    for separator in ",;\t|":
        if sheet := _below_header(path.name, _csv_rows(path.name, text, separator), key_titles):
            _refuse_runaway_quote(path.name, text, separator)
            return [replace(sheet, separator=separator)]
    return []


def _csv_rows(name: str, text: str, separator: str, *, strict: bool = False) -> Iterator[list[Cell]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for row in reader:
            yield list(row)
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: a quotation mark is not closed properly ({error}).") from error


def _refuse_runaway_quote(name: str, text: str, separator: str) -> None:
    """An unclosed quote swallows the rows after it, and their students with them."""
    unpadded = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|\Z)', '"', text)
    for _ in _csv_rows(name, unpadded, separator, strict=True):
        pass


def _worksheets(path: Path) -> dict[str, list[list[Cell]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(info.file_size for info in archive.infolist())
        if unpacked > MAX_TABLE_BYTES:
            raise LimitError(f"{path.name} unpacks to more than {MAX_TABLE_BYTES >> 20} MB.")
        book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        return {sheet.title: [_cells(row) for row in sheet.iter_rows()] for sheet in book.worksheets}
    except LimitError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part, and raises whatever comes
        raise InputError(f"{path.name} is not a readable xlsx workbook ({error}). Save it again.") from error


def _cells(row: Sequence) -> list[Cell]:
    return [_shown(cell.value, cell.number_format or "") for cell in row[:MAX_COLUMNS]]


def _shown(value: Cell, number_format: str) -> Cell:
    """Keep the zeros that only the cell's format holds: the id 007, the three digits of 0.500."""
    if isinstance(value, int | float) and (match := re.fullmatch(r"(0+)(?:\.(0+))?", number_format)):
        places = len(match[2] or "")
        if float(shown := f"{value:0{len(number_format)}.{places}f}") == value:
            return shown
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)  # Google Sheets stores 1234567 as 1234567.0.
    return "" if value is None else value
