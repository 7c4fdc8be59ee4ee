"""Reads patients and their ratings from a spreadsheet. A patient may have several rows."""

import math
import re
from collections.abc import Iterator
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from laughline.data.cells import key
from laughline.data.errors import InputError
from laughline.data.patients import (
    DIAGNOSES,
    MAX_TEXT,
    STATES,
    Patient,
    Rating,
    checked_patient,
    checked_rating,
    folded_code,
)
from laughline.data.wording import count
from laughline.spreadsheets.dates import read_dates
from laughline.spreadsheets.reading import Table, name_rows, read_table

MAX_ROWS = 20_000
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
    "birth year": ["year of birth", "born", "yob", "date of birth", "birth date", "dob"],
    "sex": ["gender"],
    "diagnosis": ["label", "group"],
    "note": ["notes", "comment", "comments"],
    "updrs date": [
        "date",
        "visit date",
        "date of updrs",
        "assessment date",
        "mds-updrs date",
        "updrs iii date",
    ],
}
# The title of a column of scores, without its spaces and punctuation: `MDS-UPDRS part III (OFF)`.
_SCORE_TITLE = re.compile(
    r"""
    (?P<state_before>on|off)? (?P<part_before>total|motor)?
    (?P<mds>mds)? updrs (?:score)?
    (?:part)? (?P<part>iv|i{1,3}|[1-4]|total|motor)? (?:motor|total|score)*
    (?:meds?|medication)? (?P<state>on|off)? (?:meds?|medication|state|score)*
    """,
    re.VERBOSE,
)
_PART_SPELLINGS = {
    **dict.fromkeys(["i", "1"], "I"),
    **dict.fromkeys(["ii", "2"], "II"),
    **dict.fromkeys(["iii", "3", "motor"], "III"),
    **dict.fromkeys(["iv", "4"], "IV"),
    "total": "total",
}
_STATE_TITLES = ("medication state", "med state", "updrs state", "on/off", "off/on", "state", "medication")
_STATE_SPELLINGS = {
    spelling: state
    for state in STATES
    if state
    for spelling in (state, f"{state} state", f"{state} medication", f"{state} meds", f"med {state}")
}
_DIAGNOSES_NAMED = 5


class Imported(NamedTuple):
    """What a spreadsheet holds. A patient's detail is None where the file says nothing."""

    patients: list[Patient]
    ratings: dict[str, list[Rating]]  # by patient's code, for those who have any
    notes: list[str]  # sentences for the user

    def __str__(self) -> str:
        rated = sum(map(len, self.ratings.values()))
        return " ".join(
            [f"Read {count(len(self.patients), 'patient')} and {count(rated, 'UPDRS score')}.", *self.notes]
        )


class _ScoreColumn(NamedTuple):
    title: str
    scale: str
    part: str
    state: str
    date_column: str


def read_register(path: Path) -> Imported:
    """Return a spreadsheet's patients and ratings, checked and with each patient once."""
    try:
        table = read_table(path, ["code"], _ALIASES, max_rows=MAX_ROWS)
        patients = _read_patients(table)
        columns = list(_score_columns(table))
        state_column = _state_column(table) if columns else None
        ratings, date_notes = _read_ratings(table, columns, state_column, patients)
    except InputError as error:
        raise InputError(f"{error}. Nothing was imported") from error
    used = [
        *_ALIASES,
        state_column or "",
        *(name for each in columns for name in (each.title, each.date_column)),
    ]
    distinct = list(patients.values())
    return Imported(distinct, ratings, [*table.unused(used), *date_notes, *_free_text_notes(distinct)])


def _read_patients(table: Table) -> dict[str, Patient]:
    """Return the patients by their folded code, each with the details of all of their rows."""
    codes = table.text("code")
    table.refuse("code", codes, [not key(code) for code in codes], "must hold a letter or a digit")
    texts = (
        [cell or None for cell in table.text(name, optional=True)] for name in ("sex", "diagnosis", "note")
    )
    stated = map(Patient, codes, _birth_years(table), *texts)
    rows_by_code: dict[str, dict[int, Patient]] = {}
    for row, unchecked in zip(table.rows, stated, strict=True):
        try:
            patient = checked_patient(unchecked)
        except InputError as error:
            raise InputError(f"{table.path}, row {row}: {error}") from error
        rows_by_code.setdefault(folded_code(patient.code), {})[row] = patient
    return {code: _merged(table.path, rows) for code, rows in rows_by_code.items()}


def _merged(path: Path, rows: dict[int, Patient]) -> Patient:
    """Return one patient from all of their rows. Notes are joined, and the other details must agree."""
    patient = rows[min(rows)]
    if len(rows) == 1:
        return patient
    for name in ("birth_year", "sex", "diagnosis"):
        given = [(row, value) for row, each in rows.items() if (value := getattr(each, name))]
        if not given:
            continue
        first_row, first = given[0]
        if differing := [row for row, value in given if key(str(value)) != key(str(first))]:
            detail = f"{patient.code}'s {name.replace('_', ' ')}"
            raise InputError(f"{path}, {name_rows(differing)}: {detail} differs from that in row {first_row}")
        patient = replace(patient, **{name: first})
    note = "; ".join(dict.fromkeys(each.note for each in rows.values() if each.note))
    if len(note) > MAX_TEXT:
        problem = f"together, {patient.code}'s notes have more than {MAX_TEXT:,} characters"
        raise InputError(f"{path}, {name_rows(rows)}: {problem}")
    return replace(patient, note=note or None)


def _birth_years(table: Table) -> list[int | None]:
    """Return each row's year of birth. Of a whole date, only the year is kept."""
    cells = table.text("birth year", optional=True)
    found = [re.findall(r"(?<!\d)\d{4}(?!\d)", cell) for cell in cells]
    faults = [bool(cell) and len(years) != 1 for cell, years in zip(cells, found, strict=True)]
    table.refuse("birth year", cells, faults, "must hold a year of four digits")
    return [int(years[0]) if years else None for years in found]


def _free_text_notes(patients: list[Patient]) -> list[str]:
    diagnoses = [each.diagnosis for each in patients if each.diagnosis and each.diagnosis not in DIAGNOSES]
    if not diagnoses:
        return []
    names = [f"“{name[:60]}”" for name in dict.fromkeys(diagnoses)]
    if len(names) > _DIAGNOSES_NAMED:
        names[_DIAGNOSES_NAMED:] = [f"and {len(names) - _DIAGNOSES_NAMED:,} more"]
    return [
        f"The diagnosis of {count(len(diagnoses), 'patient')} is kept as free text, and counts as neither "
        f"Parkinson's disease nor control: {', '.join(names)}."
    ]


def _score_columns(table: Table) -> Iterator[_ScoreColumn]:
    for title in table.titles:
        if match := _SCORE_TITLE.fullmatch(key(title)):
            part = _PART_SPELLINGS.get(match["part"] or match["part_before"], "")
            # People write a bare `updrs` for any version of the scale, so it states none.
            scale = "MDS-UPDRS" if match["mds"] else "UPDRS" if part else ""
            state = (match["state"] or match["state_before"] or "").upper()
            date_column = f"{title} date" if f"{title} date" in table else "updrs date"
            yield _ScoreColumn(title, scale, part, state, date_column)


def _state_column(table: Table) -> str | None:
    """Return the column of ON and OFF. One with the same title may instead hold drugs or addresses."""
    words = set(map(key, _STATE_SPELLINGS))
    for title in _STATE_TITLES:
        if any(key(cell) in words for cell in set(table.text(title, optional=True))):
            return title
    return None


def _read_ratings(
    table: Table, columns: list[_ScoreColumn], state_column: str | None, patients: dict[str, Patient]
) -> tuple[dict[str, list[Rating]], list[str]]:
    """Return each patient's ratings in the order of time, and any notes on how their dates were read."""
    codes = [patients[folded_code(code)].code for code in table.text("code")]
    days: dict[str, list[date | None]] = {}
    notes: list[str] = []
    for name in dict.fromkeys(column.date_column for column in columns):
        days[name], more_notes = read_dates(table, name)
        notes += more_notes
    states = (
        table.choices(state_column, _STATE_SPELLINGS, optional=True) if state_column else [None] * len(codes)
    )

    first: dict[tuple[str, date, str], tuple[Rating, int]] = {}  # by code, day and label
    for column in columns:
        scores = table.numbers(column.title, optional=True).tolist()
        for row, code, score, day, state in zip(
            table.rows, codes, scores, days[column.date_column], states, strict=True
        ):
            if math.isnan(score):
                continue
            try:
                rating = _rating(column, score, day, state)
                earlier, earlier_row = first.setdefault((code, rating.day, rating.label), (rating, row))
                if earlier != rating:
                    raise InputError(f"{code}'s score of {day} differs from that in row {earlier_row}")
            except InputError as error:
                raise InputError(f"{table.path}, row {row}, `{column.title}`: {error}") from error
    ratings: dict[str, list[Rating]] = {}
    for (code, _, _), (rating, _) in first.items():
        ratings.setdefault(code, []).append(rating)
    return {code: sorted(own, key=attrgetter("day")) for code, own in ratings.items()}, notes


def _rating(column: _ScoreColumn, score: float, day: date | None, state: str | None) -> Rating:
    """Return one cell's rating. A state in its column's title comes before the row's."""
    if day is None:
        raise InputError(f"`{column.date_column}` is needed beside a UPDRS score")
    return checked_rating(Rating(day, score, column.scale, column.part, column.state or state or ""))
