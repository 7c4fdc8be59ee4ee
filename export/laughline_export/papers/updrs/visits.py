"""Recordings with a UPDRS, from the telemonitoring table of Tsanas and Little or from a manifest."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from laughline.data.errors import InputError
from laughline.spreadsheets.reading import MissingColumnsError, Table, read_table
from laughline_export.data import Floats, Subjects
from laughline_export.data.cohort import label_cautions
from laughline_export.data.extraction import read_cohort
from laughline_export.data.manifest import Manifest, one_spelling, read_manifest
from laughline_export.data.sources import has_column
from laughline_export.data.vowels import VowelReader

# The table's `Jitter(%)` is plain `Jitter` once its punctuation is gone.
TABLE_MEASURES = [
    *("Jitter(%)", "Jitter(Abs)", "Jitter:RAP", "Jitter:PPQ5", "Jitter:DDP"),
    *("Shimmer", "Shimmer(dB)", "Shimmer:APQ3", "Shimmer:APQ5", "Shimmer:APQ11", "Shimmer:DDA"),
    *("NHR", "HNR", "RPDE", "DFA", "PPE"),
]
_TARGETS = {"motor": "motor_UPDRS", "total": "total_UPDRS"}
_SKEWED = slice(0, TABLE_MEASURES.index("HNR"))
_TIME_COLUMNS = ("visit", "day", "test_time")


@dataclass(frozen=True)
class Visits:
    """One row per recording. `times` orders a person's visits; targets have NaN for gaps."""

    source: str
    subjects: Subjects
    times: Floats
    voice: Floats
    targets: dict[str, Floats]
    notes: list[str]


def read_visits(path: Path) -> Visits:
    if has_column(path, "path"):
        manifest = read_manifest(path, required=["path", "subject"], more=[*_TIME_COLUMNS, "date"])
        return _from_manifest(manifest.of_sound("vowel"))
    try:
        table = read_table(path, ["subject#", "test_time", *_TARGETS.values(), *TABLE_MEASURES])
    except MissingColumnsError as error:
        raise InputError(f"{error}. A manifest of recordings needs `path`, `subject` and `updrs`") from error
    subjects, days = np.array(one_spelling(table.text("subject#"))), table.numbers("test_time")
    voice = np.column_stack([table.numbers(name) for name in TABLE_MEASURES])
    for name, values in zip(TABLE_MEASURES[_SKEWED], voice.T, strict=False):
        table.refuse(name, values.tolist(), values <= 0, "must be above zero")
    voice[:, _SKEWED] = np.log(voice[:, _SKEWED])
    order = np.lexsort([*voice.T, days, subjects])
    targets = {name: table.numbers(column, optional=True)[order] for name, column in _TARGETS.items()}
    note = (
        "In the published table, UPDRS was rated at three visits and interpolated between them, "
        "so most rows' values are not ratings."
    )
    return Visits(path.name, subjects[order], days[order], voice[order], targets, [note])


def _from_manifest(manifest: Manifest) -> Visits:
    table = manifest.table
    columns = {"motor": "motor_updrs", "total": "updrs"}
    scores = {
        name: table.numbers(column, optional=True) for name, column in columns.items() if column in table
    }
    if not scores:
        raise InputError(f"{manifest.path}: has no `updrs` or `motor_updrs` column")
    times, cohort = _times(table), read_cohort(manifest, VowelReader(paper=True), minimum=False)
    rows = np.searchsorted(table.rows, cohort.column("row"))
    voice, targets = cohort.stacked("features")["paper"], {name: each[rows] for name, each in scores.items()}
    notes = [*label_cautions(cohort.origin), *cohort.notes]
    return Visits(cohort.source, cohort.subjects, times[rows], voice, targets, notes)


def _times(table: Table) -> Floats:
    """Return each row's day or visit number. With neither, everything is one visit."""
    if column := next((name for name in _TIME_COLUMNS if name in table), None):
        return table.numbers(column)
    if "date" not in table:
        return np.zeros(len(table.rows))
    written = table.text("date")
    days = np.array([_day(text) for text in written])
    table.refuse("date", written, np.isnan(days), "must be written year first, as in 2024-03-01")
    return days


def _day(text: str) -> float:
    try:
        return datetime.fromisoformat(text.replace("/", "-").replace(".", "-", 2)).toordinal()
    except ValueError:
        return np.nan
