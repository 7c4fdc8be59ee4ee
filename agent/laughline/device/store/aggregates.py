"""Adds a tally to the database."""

from functools import reduce
from sqlite3 import Connection
from typing import Any

from msgspec.structs import replace

from laughline.data.records import HOUR_ROUNDING_S, HOUR_S, Coverage, Device, EventCount, Person
from laughline.device.store.database import transaction
from laughline.device.store.tables import put, select, stored_like
from laughline.device.store.tally import Tally


def save(connection: Connection, tally: Tally) -> None:
    """Add the whole tally, or none of it."""
    with transaction(connection):
        subjects = {"", *(person.pseudonym for person in select(connection, Person))}
        # Seconds that move to another reason must leave their hour before they can enter it again.
        for record in sorted(tally.records.values(), key=lambda record: getattr(record, "seconds", 0) >= 0):
            if isinstance(record, Coverage) and record.seconds < 0:
                stored_s = sum(row.seconds for row in stored_like(connection, record))
                _add(connection, replace(record, seconds=max(record.seconds, -stored_s)))
            elif isinstance(record, Coverage):
                _add_coverage(connection, record)
            elif getattr(record, "subject", "") in subjects:  # or they have withdrawn since it was heard
                _add(connection, record)
        for record in (*tally.models.values(), *tally.files):
            put(connection, record)
        if tally.last_heard is not None:
            connection.execute(
                "UPDATE device SET first_heard = min(coalesce(first_heard, ?1), ?1), last_heard = ?2",
                (tally.first_heard, tally.last_heard),
            )


def device(connection: Connection) -> Device:
    return select(connection, Device)[0]


def _add(connection: Connection, record: Any) -> None:
    whole = reduce(type(record).merge, stored_like(connection, record), record)
    # A correction may take back seconds from before a person was enrolled.
    put(connection, replace(whole, seconds=max(0, whole.seconds)) if isinstance(whole, EventCount) else whole)


def _add_coverage(connection: Connection, row: Coverage) -> None:
    """Add a row to its hour. If the clock went back and the hour is full, the rest goes to one with room."""
    step = -HOUR_S
    while True:
        query = "SELECT total(seconds) FROM hours WHERE hour = ?"
        room = max(0, HOUR_S - connection.execute(query, (row.hour,)).fetchone()[0])
        if row.seconds <= room + HOUR_ROUNDING_S:
            _add(connection, replace(row, seconds=max(0, min(row.seconds, room))))
            break
        if row.clock_trusted:  # this hour was heard twice, so it was wrong at least once
            connection.execute("UPDATE hours SET clock_trusted = 0 WHERE hour = ?", (row.hour,))
            row = replace(row, clock_trusted=False)
        if (
            room > HOUR_ROUNDING_S or row.laughs
        ):  # laughs stay where they were heard, like their day's statistics
            _add(connection, replace(row, seconds=room))
            row = replace(row, seconds=row.seconds - room, laughs=0, overruns=0)
        step = step if row.hour else HOUR_S  # a clock that boots at 1970 has no earlier hour
        row = replace(row, hour=row.hour + step)
    connection.execute("UPDATE device SET first_heard = ?1 WHERE first_heard >= ?1 + 3600", (row.hour,))
