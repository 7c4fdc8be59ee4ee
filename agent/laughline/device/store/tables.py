"""Reads and writes records."""

from sqlite3 import Connection
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct

from laughline.data.period import ALL_TIME, Period
from laughline.data.records import Coverage
from laughline.data.tables import TABLES, RecordT, from_rows, period_limits, to_row


def select(connection: Connection, record: type[RecordT], where: str = "1", *values: object) -> list[RecordT]:
    """Return a table's sound records. `where` is SQL of the program's own; anything else goes in `values`."""
    query = f"SELECT {', '.join(record.__struct_fields__)} FROM {TABLES[record].name} WHERE {where}"
    return from_rows(record, connection.execute(query, values))


def count_rows(connection: Connection, record: type[Struct], where: str, *values: object) -> int:
    """Return how many rows `select` would read, whether sound or not."""
    query = f"SELECT count(*) FROM {TABLES[record].name} WHERE {where}"
    return int(connection.execute(query, values).fetchone()[0])


def within(record: type[Struct], period: Period, zone: ZoneInfo) -> tuple[Any, ...]:
    """Return the `where` and the values that select a period's rows."""
    column = TABLES[record].dated_by
    if not column or period == ALL_TIME:
        return ("1",)
    first = "?1"
    if record is Coverage:  # an earlier hour shows that a gap at the period's start is a gap
        first = "coalesce((SELECT max(hour) FROM hours WHERE hour < ?1), ?1)"
    return f"{column} BETWEEN {first} AND ?2", *period_limits(record, period, zone)


def stored_like(connection: Connection, record: RecordT) -> list[RecordT]:
    """Return the stored record that has this one's key, if there is one."""
    key, row = TABLES[type(record)].key, to_row(record)
    return select(connection, type(record), " AND ".join(f"{name} = ?" for name in key), *map(row.get, key))


def put(connection: Connection, record: Struct) -> None:
    """Insert a record, or overwrite the one with its key."""
    row = to_row(record)
    connection.execute(
        f"INSERT INTO {TABLES[type(record)].name} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
        f"ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in row)}",
        list(row.values()),
    )
