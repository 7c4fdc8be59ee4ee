"""Reads and writes records."""

from sqlite3 import Connection

from msgspec import Struct

from laughline.data.tables import TABLES, RecordT, from_rows, to_row


def select(connection: Connection, record: type[RecordT], where: str = "1", *values: object) -> list[RecordT]:
    """Return a table's sound records. `where` is SQL of the program's own; anything else goes in `values`."""
    query = f"SELECT {', '.join(record.__struct_fields__)} FROM {TABLES[record].name} WHERE {where}"
    return from_rows(record, connection.execute(query, values))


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
