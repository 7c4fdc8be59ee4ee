"""Reads a table's column of dates, however they are written."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from laughline.data.period import DATE_FORMATS
from laughline.spreadsheets.reading import Table, name_rows

_SPREADSHEET_EPOCH = date(1899, 12, 30)
_CLEAR_FORMATS = list(dict.fromkeys(re.sub(r"[./-]", " ", form) for form in DATE_FORMATS))
_ORDER_FORMATS = {"day first": "%d %m %Y", "month first": "%m %d %Y"}
_YEAR_LAST = re.compile(r"\d{1,2} \d{1,2} \d{4}")
_ADVICE = "write it as 2026-03-01"


def read_dates(table: Table, column: str) -> tuple[list[date | None], list[str]]:
    """Return a column's dates, with None for its gaps, and any note on how they were read.

    A date such as 03/04/2026 is read in the order that dates such as 25/04/2026 show. One of those may be
    a slip, so one alone decides no more than one other date, and a note says so.
    """
    cells = table.text(column, optional=True)
    readings = {cell: _readings(cell) for cell in set(cells) - {""}}

    def refuse(faulty: set[str], problem: str) -> None:
        table.refuse(column, cells, [cell in faulty for cell in cells], problem)

    refuse({cell for cell, found in readings.items() if not found}, "must be a date, such as 2026-03-01")
    ambiguous = {cell for cell, found in readings.items() if len(set(found.values())) > 1}
    showing = {
        order: {cell for cell in readings if list(readings[cell]) == [order]} for order in _ORDER_FORMATS
    }
    order, other_order = sorted(showing, key=lambda order: -len(showing[order]))
    refuse(showing[other_order], f"has the {other_order}, and other dates have the {order}; {_ADVICE}")
    notes = []
    if ambiguous and not showing[order]:
        refuse(ambiguous, f"may be day or month first; {_ADVICE}")
    if ambiguous and len(showing[order]) == 1:
        if len(ambiguous) > 1:
            problem = (
                f"has the {order} in this date alone, which may be a slip; write all dates as 2026-03-01"
            )
            refuse(showing[order], problem)
        rows = name_rows(row for row, cell in zip(table.rows, cells, strict=True) if cell in showing[order])
        notes.append(f"The date {min(ambiguous)} was read with the {order}, like the one in {rows}.")
    days = {cell: found.get(order) or next(iter(found.values())) for cell, found in readings.items()}
    return [days.get(cell) for cell in cells], notes


def _readings(cell: str) -> dict[str, date]:
    """Return the dates that a cell may mean, each by the order of day and month that it assumes, if any."""
    without_time = re.sub(r"[ T]\d\d?:\d\d.*", "", cell)
    text = re.sub(r"[\s,./-]+", " ", without_time).strip()
    if re.fullmatch(r"[34]\d{4}", text, re.ASCII):  # a date whose cell has lost its format
        return {"": _SPREADSHEET_EPOCH + timedelta(int(text))}
    if _YEAR_LAST.fullmatch(text):
        return {order: day for order, form in _ORDER_FORMATS.items() if (day := _parse(text, [form]))}
    return {"": day} if (day := _parse(text, _CLEAR_FORMATS)) else {}


def _parse(text: str, forms: Iterable[str]) -> date | None:
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(text, form).date()  # noqa: DTZ007 - a day has no zone
    return None
