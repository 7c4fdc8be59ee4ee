import csv
import io

import pytest
from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.data.patients import Patient
from laughline.data.period import ALL_TIME
from laughline.reports.dictionary import write_dictionary
from laughline.reports.tables import DAY_COLUMNS, VISIT_COLUMNS, day_rows
from tests.support.homes import NOW, home


def test_the_days_add_up_to_the_pages_totals_on_a_day_with_two_microphones():
    snapshot = home(6, new_microphone=3, has_print=True, laughs_an_hour=5)
    found = Findings(replace(snapshot, patient="P"), Request(now=NOW))
    rows = list(day_rows(Patient("P"), found, ALL_TIME))
    assert len(rows) == found.period.length
    assert sum(row.get("room_laughs", 0) for row in rows) == found.covered.laughs
    assert sum(row["listening_hours"] for row in rows) == pytest.approx(found.covered.listening / 3600)
    assert sum(row.get("own_laughs", 0) for row in rows) == sum(
        row.n for row in snapshot.events if row.kind == "laugh"
    )


def test_the_dictionary_explains_each_column_of_both_tables_in_its_own_words():
    write_dictionary(file := io.StringIO())
    rows = list(csv.DictReader(io.StringIO(file.getvalue())))
    for name, columns in ("days.csv", DAY_COLUMNS), ("visits.csv", VISIT_COLUMNS):
        meanings = {row["column"]: row["meaning"] for row in rows if row["file"] == name}
        assert list(meanings) == list(columns)
        assert len(set(meanings.values())) == len(columns)
