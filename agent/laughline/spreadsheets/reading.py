"""CSV and xlsx tables as people save them: any separator, decimal commas, titles, gaps and letter case."""

import csv
import io
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from laughline.data.errors import InputError
from laughline.spreadsheets.cells import key

MAX_MEGABYTES = 200
_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_MISSING = {"", "na", "n/a", "nan", "null", "none", "unknown", "-", "–", "—", "?"}
_ROWS_NAMED = 8

T = TypeVar("T")
Grid = list[list[str]]


class MissingColumnsError(InputError):
    """No row of the file is a header with the columns asked for."""


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING


def name_rows(rows: Iterable[int]) -> str:
    """Return `row 3` or `rows 3, 4 and 9`, numbered as a spreadsheet shows them."""
    names = [str(row) for row in sorted(set(rows))]
    if len(names) > _ROWS_NAMED + 1:
        names[_ROWS_NAMED:] = [f"{len(names) - _ROWS_NAMED} more"]
    return f"row {names[0]}" if len(names) == 1 else f"rows {', '.join(names[:-1])} and {names[-1]}"


@dataclass(frozen=True)
class Table:
    """The cells under a header. `rows` holds each one's number in the file; columns are found by `key`."""

    path: Path
    header: list[str]
    rows: list[int]
    cells: Grid
    titles: list[str]  # the header as it was written

    def __contains__(self, column: str) -> bool:
        return key(column) in self.header

    def unused(self, used: Iterable[str]) -> list[str]:
        """Return a note that names any other columns: a misspelt one would be lost unseen."""
        known = {"", *map(key, used)}
        others = [
            f"`{title}`" for name, title in zip(self.header, self.titles, strict=True) if name not in known
        ]
        return [f"These columns of {self.path.name} are not used: {', '.join(others)}."] if others else []

    def text(self, column: str, *, optional: bool = False) -> list[str]:
        """Return a column's cells. An optional one may be absent or have gaps, which come back empty."""
        if optional and column not in self:
            return [""] * len(self.rows)
        if (count := self.header.count(key(column))) != 1:
            raise InputError(f"{self.path}: has {count} columns named `{column}`, and needs one")
        index = self.header.index(key(column))
        values = [cells[index] for cells in self.cells]
        if optional:
            return ["" if is_missing(value) else value for value in values]
        self.refuse(column, values, [not value for value in values], "is empty")
        return values

    def numbers(self, column: str, *, optional: bool = False) -> NDArray[np.float64]:
        """Return a column of numbers, with NaN for the gaps in an optional one."""
        values = self.text(column, optional=optional)
        numbers = np.array([_number(value) for value in values])
        faults = [bool(value) and math.isnan(number) for value, number in zip(values, numbers, strict=True)]
        self.refuse(column, values, faults, "must be a number")
        if any("." in value for value in values):
            grouped = [re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", value) is not None for value in values]
            self.refuse(column, values, grouped, "has decimal points, so a comma in it is ambiguous")
        return numbers

    def choices(self, column: str, meanings: Mapping[str, T], *, optional: bool = False) -> list[T | None]:
        """Return what each cell means, in any letter case. Only an optional column gives None."""
        values = self.text(column, optional=optional)
        known = {_word(word): meaning for word, meaning in meanings.items()}
        faults = [bool(value) and _word(value) not in known for value in values]
        spellings = {meaning: word for word, meaning in reversed(list(meanings.items()))}
        self.refuse(column, values, faults, f"must be {' or '.join(sorted(spellings.values()))}")
        return [known[_word(value)] if value else None for value in values]

    def refuse(self, column: str, values: Sequence[object], faults: Iterable[bool], problem: str) -> None:
        """Raise an error that names the rows at fault, if there are any."""
        if found := [index for index, fault in enumerate(faults) if fault]:
            example = f" (found {value[:60]!r})" if (value := str(values[found[0]])) else ""
            rows = name_rows(self.rows[index] for index in found)
            raise InputError(f"{self.path}, {rows}: `{column}` {problem}{example}")


def read_table(
    path: Path, required: Sequence[str], aliases: Mapping[str, Sequence[str]] | None = None
) -> Table:
    """Read the table whose header has the `required` columns. `aliases` gives a column's other names."""
    fewest_missing = list(required)
    for grid in _grids(path):
        for number, cells in enumerate(grid[:_HEADER_SEARCH_ROWS], 1):
            header = _header(cells, aliases or {})
            missing = [column for column in required if key(column) not in header]
            if not missing:
                return _table(path, header, grid, number)
            fewest_missing = min(fewest_missing, missing, key=len)
    names = ", ".join(f"`{column}`" for column in fewest_missing[:_ROWS_NAMED])
    raise MissingColumnsError(f"{path}: no header row has the columns needed; missing: {names}")


def _header(cells: list[str], aliases: Mapping[str, Sequence[str]]) -> list[str]:
    names = [key(cell) for cell in cells]
    renamed = {key(other): key(name) for name in aliases if key(name) not in names for other in aliases[name]}
    return [renamed.get(name, name) for name in names]


def _table(path: Path, header: list[str], grid: Grid, header_row: int) -> Table:
    width = len(header)
    body = {number: cells for number, cells in enumerate(grid[header_row:], header_row + 1) if any(cells)}
    if not body:
        raise InputError(f"{path}: there are no rows under the header")
    if wide := [number for number, cells in body.items() if any(cells[width:])]:
        raise InputError(f"{path}, {name_rows(wide)}: more cells than the header; quote cells with a comma")
    return Table(
        path,
        header,
        list(body),
        [(cells + [""] * width)[:width] for cells in body.values()],
        grid[header_row - 1],
    )


def _grids(path: Path) -> Iterator[Grid]:
    """Yield each way to read the file: every sheet of a workbook, or every separator of a text."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB for a table")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            yield from _sheets(path)
            return
        text = path.read_text(encoding="utf-8-sig")
        if not text.strip():
            raise InputError(f"{path}: the file is empty")
        for separator in _SEPARATORS:
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield [[_clean(cell) for cell in cells] for cells in reader]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a table in UTF-8; save it as “CSV UTF-8” or as .xlsx") from error


def _sheets(path: Path) -> Iterator[Grid]:
    import openpyxl  # slow to load, and most tables are CSV

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(path, data_only=True)
    except (BadZipFile, KeyError, ParseError, ValueError) as error:
        raise InputError(f"{path}: not an xlsx workbook, or a damaged one; save it again") from error
    for sheet in sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
        yield [[_clean(cell) for cell in cells] for cells in sheet.iter_rows(values_only=True)]


def _clean(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip()


def _number(text: str) -> float:
    try:
        number = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _word(text: str) -> str:
    return key(text) if math.isnan(number := _number(text)) else repr(number)
