"""A household's copy of one profile. It holds plain measures, and nothing that a screening model said."""

import csv
from io import StringIO
from zoneinfo import ZoneInfo

from laughline.data.cells import as_text
from laughline.data.period import local_time
from laughline.data.records import Person
from laughline.data.visits import TaskResult

COLUMNS = ("name", "time", "clock_trusted", "part", "medication", "n", "measure", "label", "value", "unit")


def profile_csv(person: Person, checks: list[TaskResult], zone: ZoneInfo) -> str:
    """Return a table with one row for each measure of each part of each check."""
    text = StringIO()
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for check in checks:
        time = local_time(check.at, zone)
        part = as_text(person.name), time, check.clock_trusted, check.kind, check.medication, check.n
        for name, measure in check.sound.measures.items():
            if name in check.measures:
                table.writerow([*part, name, measure.label, f"{check.measures[name]:.5g}", measure.unit])
    return text.getvalue()
