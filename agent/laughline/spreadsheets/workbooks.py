"""Reads the sheets of an xlsx workbook as text, visiting only the rows that the file holds."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from laughline.data.errors import InputError

_LAST_ROW = 2**20  # of any sheet
# A number format of zeros, with any fixed text before or between them: 000, "P-"000 or 00-000.
_CODE_FORMAT = re.compile(r'("[^"]*"|\\.|[-0])*00')
_FORMAT_SYMBOL = re.compile(r'"[^"]*"|\\.|.')
_FORMULA, _ERROR, _EMPTY_RESULT = "f", "e", "str"  # openpyxl's types of cell
_NO_RESULT = "a formula with no stored result; open the workbook in a spreadsheet program and save it again"

Row = tuple[Any, ...]  # of openpyxl's cells


@dataclass(frozen=True)
class Sheet:
    """The rows that are not empty, by their number. A CSV file is one sheet with no name."""

    rows: dict[int, list[str]]
    name: str = ""
    is_hidden: bool = False
    # What is wrong with a cell, by its column's index and its row's number. It matters only if it is used.
    faults: dict[int, dict[int, str]] = field(default_factory=dict)


def read_sheets(path: Path, max_rows: int, max_megabytes: int) -> list[Sheet]:
    """Return the first `max_rows` of each sheet that holds anything."""
    content = path.read_bytes()
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > max_megabytes * 2**20:
            raise InputError(f"{path}: unpacked, it is larger than the limit of {max_megabytes} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = [_read_sheet(each, content, max_rows) for each in _open(content).worksheets]
    except (BadZipFile, zlib.error, LookupError, OSError, ParseError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not an xlsx workbook, or a damaged one; save it again") from error
    return [sheet for sheet in sheets if sheet.rows]


def _open(content: bytes, *, formula_results: bool = False) -> Any:
    import openpyxl  # slow to load, and most tables are CSV

    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=formula_results)


def _read_sheet(worksheet: Any, content: bytes, max_rows: int) -> Sheet:
    sheet = Sheet({}, worksheet.title, is_hidden=worksheet.sheet_state != "visible")
    result_rows = _result_rows(content, sheet.name)
    for cells in _stored_rows(worksheet):
        number = cells[-1].row
        types = {cell.data_type for cell in cells}
        if _FORMULA in types:
            results = next(row for row in result_rows if row[-1].row == number)
            cells = tuple(map(_result_if_stored, cells, results))
        if _FORMULA in types or _ERROR in types:
            for index, fault in _faults(cells):
                sheet.faults.setdefault(index, {})[number] = fault
        texts = list(map(_text, cells))
        if any(texts):
            sheet.rows[number] = texts
        if len(sheet.rows) == max_rows:
            break
    return sheet


def _stored_rows(worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # one coloured cell can make the declared size a million full rows
    return filter(None, worksheet.iter_rows(max_row=_LAST_ROW))


def _result_rows(content: bytes, name: str) -> Iterator[Row]:
    """Yield a sheet's rows with results in place of formulas. Nothing is parsed until one is asked for."""
    yield from _stored_rows(_open(content, formula_results=True)[name])


def _result_if_stored(cell: Any, result: Any) -> Any:
    return result if result.value is not None or result.data_type == _EMPTY_RESULT else cell


def _faults(cells: Row) -> Iterator[tuple[int, str]]:
    for index, cell in enumerate(cells):
        if cell.data_type == _FORMULA:
            yield index, f"cell {cell.coordinate} holds {_NO_RESULT}"
        elif cell.data_type == _ERROR:
            yield index, f"cell {cell.coordinate} holds the error {cell.value}"


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if (
        isinstance(value, int)
        and value >= 0
        and cell.has_style
        and _CODE_FORMAT.fullmatch(cell.number_format)
    ):
        return _as_code(value, cell.number_format)
    return str(value)


def _as_code(number: int, number_format: str) -> str:
    """Return a number as a format of zeros shows it: 7 in `"P-"000` is P-007."""
    symbols = _FORMAT_SYMBOL.findall(number_format)
    places = symbols.count("0")
    padded = f"{number:0{places}}"
    leading = len(padded) - places + 1  # the first place takes any digits that do not fit
    digits = iter([padded[:leading], *padded[leading:]])
    return "".join(next(digits) if symbol == "0" else symbol.strip('"\\') for symbol in symbols).strip()
