"""Removes data so that it cannot be read back: on request, and at the end of the retention period."""

import os
import shutil
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.store.database import (
    DamagedStoreError,
    StoreError,
    check_integrity,
    clear_log,
    open_store,
    refuse_newer,
    set_aside,
    set_aside_copies,
    transaction,
)
from laughline.store.tables import TABLES

OUTBOX_FOLDER = "outbox"  # whatever `sync` keeps between runs
_DAY_S = 86_400


def erase(state_dir: Path) -> None:
    """Erase all that was heard.

    Installed models and a mute stay, and so do withdrawals that a clinic must get.
    """
    refuse_newer(state_dir)
    for folder in (*set_aside_copies(state_dir), state_dir / OUTBOX_FOLDER):
        shred(folder)
    try:
        with open_store(state_dir, create=False) as connection:
            check_integrity(connection, state_dir)
            with transaction(connection):
                for table in set(TABLES.values()) - {"device", "withdrawals"}:
                    connection.execute(f"DELETE FROM {table}")
                connection.execute(
                    "UPDATE device SET id = lower(hex(randomblob(8))), first_heard = NULL, last_heard = NULL"
                )
            scrub(connection)
    except DamagedStoreError:
        shred(set_aside(state_dir))


def scrub(connection: Connection) -> None:
    """Leave no trace of deleted rows: rebuild the file, and empty its log."""
    connection.execute("VACUUM")
    if not clear_log(connection):
        raise StoreError(
            "another program is reading the database, so traces remain; close it, and do this again"
        )


def shred(folder: Path) -> None:
    """Overwrite a folder's files with zeros, and remove it."""
    if not folder.is_dir():
        return
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("r+b") as file:
                file.write(bytes(path.stat().st_size))
                file.flush()
                os.fsync(file.fileno())
    shutil.rmtree(folder)


def enforce_retention(
    connection: Connection, state_dir: Path, *, days: int, now: float, clock_trusted: bool, zone: ZoneInfo
) -> None:
    """Erase whole days that are more than `days` old."""
    if clock_trusted:
        oldest = now - days * _DAY_S
    else:
        # A wrong clock must not wipe the store. That many later days of data prove the age without it.
        row = connection.execute(
            "SELECT DISTINCT hour / ?1 * ?1 AS day FROM hours ORDER BY day DESC LIMIT 1 OFFSET ?2",
            (_DAY_S, days),
        ).fetchone()
        if row is None:
            return
        oldest = min(row[0], now - days * _DAY_S)
    midnight = datetime.fromtimestamp(max(oldest, _DAY_S), zone)
    midnight = midnight.replace(hour=0, minute=0, second=0, microsecond=0)
    cutoff, changes = midnight.timestamp(), connection.total_changes
    with transaction(connection):
        connection.execute("DELETE FROM hours WHERE hour < ?", (cutoff,))
        connection.execute("DELETE FROM checks WHERE at < ?", (cutoff,))
        connection.execute("UPDATE device SET first_heard = ?1 WHERE first_heard < ?1", (cutoff,))
        for table in ("days", "abstentions", "replays"):
            connection.execute(f"DELETE FROM {table} WHERE day < ?", (midnight.date().isoformat(),))
    if connection.total_changes != changes:
        clear_log(connection)
    for folder in set_aside_copies(state_dir):
        if clock_trusted and folder.stat().st_mtime < cutoff:
            shred(folder)
