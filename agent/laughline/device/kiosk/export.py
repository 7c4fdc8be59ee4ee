"""A household's copy of one profile. It holds plain measures, and nothing that a screening model said."""

import csv
from collections.abc import Iterator
from datetime import date
from io import StringIO
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.data.cells import as_text
from laughline.data.period import local_day, local_time
from laughline.data.records import DailyStats, EventCount, Person
from laughline.data.sounds import SPEECH, SoundKind
from laughline.data.visits import TaskResult
from laughline.device.store.tables import select

COLUMNS = "name,time,clock_trusted,part,medication,n,measure,label,value,unit,language,text"
Row = dict[str, object]


def profile_csv(connection: Connection, person: Person, zone: ZoneInfo, today: date) -> str:
    """Return a table with a row for each measure of each part of each check, and of each day's speech."""
    text = StringIO()
    table = csv.DictWriter(text, COLUMNS.split(","))
    table.writeheader()
    for row in (*_checks(connection, person, zone), *_everyday_speech(connection, person, zone, today)):
        table.writerow({"name": as_text(person.name), **row})
    return text.getvalue()


def _checks(connection: Connection, person: Person, zone: ZoneInfo) -> Iterator[Row]:
    for check in select(connection, TaskResult, "pseudonym = ? ORDER BY at, kind", person.pseudonym):
        when = {"time": local_time(check.at, zone), "clock_trusted": check.clock_trusted}
        what = {"part": check.kind, "medication": check.medication, "n": check.n, "language": check.language}
        what["text"] = check.text
        for name in check.sound.measures:
            if name in check.measures:
                yield {**when, **what, **_measure(check.sound, name, check.measures[name])}


def _everyday_speech(connection: Connection, person: Person, zone: ZoneInfo, today: date) -> Iterator[Row]:
    """Yield the means and the minutes spoken of each day that may leave the device."""
    theirs = "subject = ? AND kind = 'speech'"
    stored = select(connection, DailyStats, f"{theirs} AND source = 'microphone'", person.pseudonym)
    means = [each for each in stored if each.may_leave(today) and each.measure in SPEECH.measures]
    for each in means:
        measure = _measure(SPEECH, each.measure, each.mean)
        yield {"time": each.day, "part": "everyday_speech", "n": each.n, **measure}
    spoken_s = dict.fromkeys(sorted({each.day for each in means}), 0.0)
    for hour in select(connection, EventCount, theirs, person.pseudonym):
        if (day := local_day(hour.hour, zone)) in spoken_s:
            spoken_s[day] += hour.seconds
    for day, seconds in spoken_s.items():
        minutes = {"measure": "spoken_min", "label": "Time spoken", "value": f"{seconds / 60:.5g}"}
        yield {"time": day, "part": "everyday_speech", **minutes, "unit": "min"}


def _measure(sound: SoundKind, name: str, value: float) -> Row:
    measure = sound.measures[name]
    return {"measure": name, "label": measure.label, "value": f"{value:.5g}", "unit": measure.unit}
