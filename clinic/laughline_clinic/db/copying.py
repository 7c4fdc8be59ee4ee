"""Copies a whole database, between SQLite and PostgreSQL alike."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Insert, Select, delete, func, insert, select, update

from laughline.data.errors import LaughlineError
from laughline_clinic.db import schema
from laughline_clinic.db.connection import DamagedError, database_name, open_clinic, upsert
from laughline_clinic.db.identity import clinic_id

_BATCH_ROWS = 2000


def copy_to_file(engine: Engine, path: Path) -> None:
    """Write the database as it is at one moment to a new SQLite file, while others go on using it."""
    with engine.connect() as source:
        if engine.name == "sqlite":
            require_sound(source)
            try:
                with closing(sqlite3.connect(path)) as file:
                    source.connection.backup(file)
            except sqlite3.Error as error:
                raise LaughlineError(f"the database cannot be copied to {path.parent}: {error}") from error
            return
        source.execution_options(isolation_level="REPEATABLE READ")
        with open_clinic(str(path)) as copy, copy.begin() as target:
            replace_rows(target, source)


def require_sound(connection: Connection) -> None:
    """Refuse a database that lacks a table, or an SQLite file that has a damaged page."""
    for table in schema.metadata.tables.values():
        connection.execute(select(table).limit(0)).all()
    if (
        connection.engine.name == "sqlite"
        and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok"
    ):
        raise DamagedError(f"{database_name(connection.engine)}: it is damaged; restore a backup")


def replace_rows(target: Connection, source: Connection) -> None:
    """Give the target the source's id and rows. Its own models stay, since a later rollout may name them."""
    tables = [table for table in schema.metadata.tables.values() if table is not schema.clinic]
    is_postgresql = target.engine.name != "sqlite"
    if is_postgresql:  # the log and the refusals are written without `writing`
        target.exec_driver_sql(f"LOCK {', '.join(table.name for table in tables)} IN EXCLUSIVE MODE")
    target.execute(update(schema.clinic).values(id=clinic_id(source)))
    for table in tables:
        adding: Insert = insert(table)
        if table is schema.bundles:
            adding = upsert(target, table).on_conflict_do_nothing()
        else:
            target.execute(delete(table))
        _copy(target, adding, source, select(table))
        if is_postgresql and (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(key), 0) + 1, False)))


def copy_stores(sqlite_target: Connection, source: Connection, ids: Collection[int]) -> None:
    """Add some stores and all their rows to the target, in place of any with the same key."""
    for column in (schema.stores.c.id, *(table.c.store for table in schema.DEVICE_TABLES.values())):
        adding = insert(column.table).prefix_with("OR REPLACE")
        _copy(sqlite_target, adding, source, select(column.table).where(column.in_(ids)))


def _copy(target: Connection, adding: Insert, source: Connection, query: Select[Any]) -> None:
    rows = source.execute(query.execution_options(yield_per=_BATCH_ROWS))
    names = list(rows.keys())
    for batch in rows.partitions():
        target.execute(adding, [dict(zip(names, row, strict=True)) for row in batch])
