"""Fills the register from a spreadsheet. A patient may have several rows, one for each UPDRS score."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from laughline.data.errors import InputError
from laughline.data.period import DATE_FORMATS
from laughline.data.wording import count
from laughline.spreadsheets.reading import Table, read_table
from laughline_clinic.register.patients import Register

MAX_ROWS = 20_000
_SCALES = ("updrs", "mds-updrs")
_ALIASES = {
    "code": [
        "patient",
        "patient code",
        "patient id",
        "study code",
        "study id",
        "subject",
        "subject id",
        "participant",
        "participant id",
        "id",
    ],
    "birth_year": ["year of birth", "born", "yob", "date of birth", "birth date", "dob"],
    "sex": ["gender"],
    "diagnosis": ["label", "group"],
    "note": ["notes", "comment", "comments"],
    "updrs": [
        f"{scale} {end}"
        for scale in _SCALES
        for end in ("", "score", "total", "iii", "3", "part iii", "motor")
    ],
    "updrs_date": [
        "date",
        "visit date",
        "date of updrs",
        "assessment date",
        "mds-updrs date",
        "updrs iii date",
    ],
}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_NUMERIC_DAY = re.compile(r"(\d{1,2}) (\d{1,2}) (\d{4})")


def import_patients(register: Register, path: Path) -> str:
    """Return what was done, in words. An empty cell leaves what the register has."""
    table = read_table(path, ["code"], _ALIASES)
    if len(table.rows) > MAX_ROWS:
        raise InputError(f"{path}: it has {len(table.rows):,} rows, and the limit is {MAX_ROWS:,}")
    columns: dict[str, Sequence[Any]] = {
        name: table.text(name, optional=True) for name in ("sex", "diagnosis", "note")
    }
    columns["birth_year"], scores = _years(table), table.numbers("updrs", optional=True)
    days = _days(table, "updrs_date")
    undated = [day is None and not math.isnan(score) for day, score in zip(days, scores, strict=True)]
    table.refuse("updrs_date", [""] * len(days), undated, "is needed beside a UPDRS score")
    given: dict[tuple[str, object], tuple[object, int]] = {}
    for i, (row, code) in enumerate(zip(table.rows, table.text("code"), strict=True)):
        details = {name: values[i] for name, values in columns.items() if values[i]}
        try:
            patient = register.enrol(code, **details)
            stated: dict[object, object] = {
                name: getattr(patient, name) for name in details.keys() - {"note"}
            }
            if (day := days[i]) and not math.isnan(scores[i]):
                register.rate(code, day, float(scores[i]))
                stated[f"UPDRS score of {day}"] = scores[i]
            for what, value in stated.items():
                if (first := given.setdefault((patient.code, what), (value, row)))[0] != value:
                    raise InputError(f"{patient.code}'s {what} differs from that in row {first[1]}")
            given.setdefault((patient.code, None), (None, row))
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}. Nothing was imported") from error
    patients, rated = {code for code, _ in given}, sum(not math.isnan(score) for score in scores)
    return " ".join(
        [
            f"Read {count(len(patients), 'patient')} and {count(rated, 'UPDRS score')}.",
            *table.unused(list(_ALIASES)),
        ]
    )


def _years(table: Table) -> list[int | None]:
    """Of a whole date of birth, only the year is kept."""
    cells = table.text("birth_year", optional=True)
    found = [re.findall(r"(?<!\d)\d{4}(?!\d)", cell) for cell in cells]
    faults = [bool(cell) and len(years) != 1 for cell, years in zip(cells, found, strict=True)]
    table.refuse("birth_year", cells, faults, "must hold a year of four digits")
    return [int(years[0]) if years else None for years in found]


def _days(table: Table, column: str) -> list[date | None]:
    """Dates such as 03/04/2026 are read only if others in the column show which part is the day."""
    cells = table.text(column, optional=True)
    texts = [
        " ".join(re.split(r"[\s,./-]+", re.sub(r"[ T]\d\d?:\d\d.*", "", cell))).strip() for cell in cells
    ]
    numeric = [match for text in texts if (match := _NUMERIC_DAY.fullmatch(text))]
    orders = [
        order
        for order, month in (("%d %m %Y", 2), ("%m %d %Y", 1))
        if all(int(each[month]) <= 12 for each in numeric)
    ]
    if len(orders) > 1 and any(int(each[1]) != int(each[2]) for each in numeric):
        unsure = [bool(_NUMERIC_DAY.fullmatch(text)) for text in texts]
        table.refuse(column, cells, unsure, "may be day or month first; write it as 2026-03-01")
    forms = [*(re.sub(r"[./-]", " ", form) for form in DATE_FORMATS), *orders]
    days = [_day(text, forms) for text in texts]
    faults = [bool(cell) and day is None for cell, day in zip(cells, days, strict=True)]
    table.refuse(column, cells, faults, "must be a date, such as 2026-03-01")
    return days


def _day(text: str, forms: Sequence[str]) -> date | None:
    if re.fullmatch(r"[34]\d{4}", text, re.ASCII):  # a date whose cell has lost its format
        return _SPREADSHEET_EPOCH + timedelta(int(text))
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(text, form).date()  # noqa: DTZ007 - a day has no zone
    return None
