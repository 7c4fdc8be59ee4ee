"""CSV and xlsx tables as people save them: any separator, decimal commas, titles, gaps and letter case."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from laughline.data.cells import key
from laughline.data.errors import InputError
from laughline.spreadsheets.workbooks import Sheet, read_sheets

MAX_MEGABYTES = 200
MAX_ROWS = 2**20  # as many as a workbook's sheet can hold
_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_MISSING = {"", "na", "n/a", "nan", "null", "none", "unknown", "-", "–", "—", "?"}
_ROWS_NAMED = 8
# The first cell of a row that sums up the others. A code such as `Total-1` or `Mean 2` is not one.
_TOTAL_LABEL = re.compile(
    r"(sub-?|grand )?totals?( ?[:=(].*| \d.*| (patients|people|participants|subjects)\b.*)?"
    r"|(sum|mean|average|median)( ?[:(].*)?|n ?= ?\d.*",
    re.IGNORECASE,
)

T = TypeVar("T")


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
    titles: list[str]  # the header as it was written
    sheet: Sheet
    left_out: list[str]  # notes on the rows and sheets that were not read

    def __contains__(self, column: str) -> bool:
        return key(column) in self.header

    def unused(self, used: Iterable[str]) -> list[str]:
        """Return notes that name any other columns, rows and sheets, which would be lost unseen."""
        known = {"", *map(key, used)}
        others = [
            f"`{title}`" for name, title in zip(self.header, self.titles, strict=True) if name not in known
        ]
        notes = [f"These columns of {self.path.name} are not used: {', '.join(others)}."] if others else []
        return notes + self.left_out

    def text(self, column: str, *, optional: bool = False) -> list[str]:
        """Return a column's cells. An optional one may be absent or have gaps, which come back empty."""
        if optional and column not in self:
            return [""] * len(self.rows)
        if (count := self.header.count(key(column))) != 1:
            raise InputError(f"{self.path}: has {count} columns named `{column}`, and needs one")
        index = self.header.index(key(column))
        faults = self.sheet.faults.get(index, {})
        if faulty_rows := faults.keys() & self.rows:
            raise InputError(f"{self.path}: {faults[min(faulty_rows)]}")
        values = [_cell(self.sheet.rows[row], index) for row in self.rows]
        if optional:
            return ["" if is_missing(value) else value for value in values]
        self.refuse(column, values, [not value for value in values], "is empty")
        return values

    def as_written(self) -> dict[int, dict[str, str]]:
        """Return each row's cells by their titles. A title that is repeated, or empty, gets a number."""
        titles = [
            title if title and self.titles.count(title) == 1 else f"{title or 'column'} {number}"
            for number, title in enumerate(self.titles, 1)
        ]
        return {
            row: {title: _cell(self.sheet.rows[row], index) for index, title in enumerate(titles)}
            for row in self.rows
        }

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
        words = {value: _word(value) for value in set(values)}
        faults = [bool(value) and words[value] not in known for value in values]
        spellings = {meaning: word for word, meaning in reversed(list(meanings.items()))}
        self.refuse(column, values, faults, f"must be {' or '.join(sorted(spellings.values()))}")
        return [known[words[value]] if value else None for value in values]

    def refuse(self, column: str, values: Sequence[object], faults: Iterable[bool], problem: str) -> None:
        """Raise an error that names the rows at fault, if there are any."""
        if found := [index for index, fault in enumerate(faults) if fault]:
            example = f" (found {value[:60]!r})" if (value := str(values[found[0]])) else ""
            rows = name_rows(self.rows[index] for index in found)
            raise InputError(f"{self.path}, {rows}: `{column}` {problem}{example}")


def read_table(
    path: Path,
    required: Sequence[str],
    aliases: Mapping[str, Sequence[str]] | None = None,
    *,
    max_rows: int = MAX_ROWS,
) -> Table:
    """Read the table whose header has the `required` columns. `aliases` gives a column's other names."""
    columns = _Columns(required, aliases or {})
    rows_read = max_rows + 2 * _HEADER_SEARCH_ROWS  # with room for titles and totals
    sheets = _read_file(path, columns, rows_read)
    sheet, header_row = _find_header(path, sheets, columns)
    titles = sheet.rows[header_row]
    header = columns.names(titles)
    # A long list may repeat its header on each printed page.
    body = {row: cells for row, cells in sheet.rows.items() if row > header_row and cells != titles}
    totals = {row for row, cells in body.items() if _TOTAL_LABEL.fullmatch(next(filter(None, cells)))}
    rows = [row for row in body if row not in totals]
    if not rows:
        raise InputError(f"{path}: there are no rows under the header")
    if len(rows) > max_rows or len(sheet.rows) == rows_read:
        raise InputError(f"{path}: it has more rows than the limit of {max_rows:,}")
    is_csv = not sheet.name
    if is_csv and (wide := [row for row in rows if any(body[row][len(header) :])]):
        raise InputError(f"{path}, {name_rows(wide)}: more cells than the header; quote cells with a comma")
    if headers := columns.other_headers(body, header):
        both = name_rows([header_row, *headers])
        raise InputError(f"{path}, {both}: each looks like a header; keep one table, with one header")

    left_out = []
    if totals:
        left_out.append(f"The totals in {name_rows(totals)} of {path.name} are not used.")
    if others := ", ".join(f"`{each.name}`" for each in sheets if each is not sheet):
        left_out.append(f"Only the sheet `{sheet.name}` of {path.name} is used, and not {others}.")
    return Table(path, header, rows, titles, sheet, left_out)


class _Columns:
    """The columns that a reader asks for, by their keys."""

    def __init__(self, required: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> None:
        self._required = {key(name): name for name in required}
        self._aliases = {key(other): key(name) for name in aliases for other in aliases[name]}
        self._known = {*self._required, *map(key, aliases)}

    def names(self, titles: list[str]) -> list[str]:
        """Return a header's keys. An alias stands for a column only if that column's own name is absent."""
        keys = [key(title) for title in titles]
        renamed = {alias: name for alias, name in self._aliases.items() if name not in keys}
        return [renamed.get(each, each) for each in keys]

    def missing(self, titles: list[str]) -> list[str]:
        names = self.names(titles)
        return [name for each, name in self._required.items() if each not in names]

    def fit(self, titles: list[str]) -> tuple[int, int]:
        """Rank a row as a header. A title such as `Study ID:` may name a column; a header names more."""
        return -len(self.missing(titles)), len(self._known.intersection(self.names(titles)))

    def other_headers(self, body: dict[int, list[str]], header: list[str]) -> list[int]:
        """Return the rows that hold, in each required column, a name of that column."""
        rows = list(body)
        for name in self._required:
            index = header.index(name)
            names = {name, *(alias for alias, each in self._aliases.items() if each == name)}
            rows = [row for row in rows if key(_cell(body[row], index)) in names]
        return rows


def _find_header(path: Path, sheets: list[Sheet], columns: _Columns) -> tuple[Sheet, int]:
    """Return the sheet and the row that best fit the columns. A hidden sheet is the last resort."""

    def rank(place: tuple[Sheet, int]) -> tuple[int, bool, int]:
        sheet, row = place
        required, known = columns.fit(sheet.rows[row])
        return required, not sheet.is_hidden, known

    places = [(sheet, row) for sheet in sheets for row in islice(sheet.rows, _HEADER_SEARCH_ROWS)]
    if not places:
        raise InputError(f"{path}: the file is empty")
    sheet, row = max(places, key=rank)
    if missing := columns.missing(sheet.rows[row]):
        names = ", ".join(f"`{column}`" for column in missing[:_ROWS_NAMED])
        raise MissingColumnsError(f"{path}: no header row has the columns needed; missing: {names}")
    return sheet, row


def _read_file(path: Path, columns: _Columns, max_rows: int) -> list[Sheet]:
    """Return a workbook's sheets, or a text split at the separator that gives the best header."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB for a table")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return read_sheets(path, max_rows, MAX_MEGABYTES)
        text = path.read_text(encoding="utf-8-sig")
        tops = [_split(text, separator, _HEADER_SEARCH_ROWS) for separator in _SEPARATORS]
        best, _ = _find_header(path, tops, columns)
        return [_split(text, _SEPARATORS[tops.index(best)], max_rows)]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a table in UTF-8; save it as “CSV UTF-8” or as .xlsx") from error


def _split(text: str, separator: str, max_rows: int) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = enumerate(([cell.strip() for cell in cells] for cells in reader), 1)
    return Sheet(dict(islice(((row, cells) for row, cells in rows if any(cells)), max_rows)))


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _number(text: str) -> float:
    try:
        number = float(unicodedata.normalize("NFKC", text).replace("−", "-").replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _word(text: str) -> str:
    return key(text) if math.isnan(number := _number(text)) else repr(number)
