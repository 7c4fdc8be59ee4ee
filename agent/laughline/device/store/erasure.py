"""Removes data so that it cannot be read back."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from sqlite3 import SQLITE_FULL, SQLITE_IOERR, Connection, DatabaseError

from laughline.data.records import Person, Withdrawal
from laughline.data.tables import TABLES
from laughline.device.store import consent_file
from laughline.device.store.database import (
    DATABASE_FILE,
    DamagedStoreError,
    StoreError,
    check_integrity,
    clear_log,
    holds_state,
    open_store,
    peek,
    refuse_newer,
    set_aside_copies,
    transaction,
)
from laughline.device.store.machine import machine_code
from laughline.device.store.study_export import LEDGER_FILE
from laughline.device.store.tables import select

OUTBOX_FOLDER = "outbox"  # whatever `sync` keeps between runs
UPGRADE_COPY_FOLDER = "before-upgrade"  # the data, until a new release is found healthy


def erase(state_dir: Path) -> None:
    """Erase all that was heard, and begin a new stay.

    Installed models and a mute stay, and so does what lets a person withdraw from a clinic.
    """
    refuse_newer(state_dir)
    if not holds_state(state_dir):
        return  # not a state folder, so nothing in it is ours to erase
    for folder in (*set_aside_copies(state_dir), state_dir / OUTBOX_FOLDER, state_dir / UPGRADE_COPY_FOLDER):
        shred(folder)
    if (ledger := state_dir / LEDGER_FILE).exists():
        shred_file(ledger)
    try:
        with open_store(state_dir, create=False) as connection:
            check_integrity(connection, state_dir)
            with transaction(connection):
                for table in {table.name for table in TABLES.values()} - {"device", "withdrawals"}:
                    connection.execute(f"DELETE FROM {table}")
                connection.execute(
                    """UPDATE device SET id = lower(hex(randomblob(8))),
                    first_heard = NULL, last_heard = NULL, machine = ?, adopted_at = 0""",
                    (machine_code(state_dir),),
                )
            scrub(connection)
    except StoreError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        if not isinstance(error, DamagedStoreError) and code not in (SQLITE_FULL, SQLITE_IOERR):
            raise
        _start_afresh(state_dir)


def _start_afresh(state_dir: Path) -> None:
    """Overwrite the database where it lies, which needs no free space and no sound file."""
    with suppress(DatabaseError), peek(state_dir) as connection:  # format 1 kept them nowhere else
        withdrawals = [
            Withdrawal(*row) for row in connection.execute("SELECT pseudonym, scope, at FROM withdrawals")
        ]
        known = {(each.pseudonym, each.scope) for each in consent_file.read(state_dir).withdrawals}
        unknown = [each for each in withdrawals if (each.pseudonym, each.scope) not in known]
        consent_file.remember(state_dir, select(connection, Person), unknown)
    (state_dir / f"{DATABASE_FILE}-shm").unlink(missing_ok=True)  # an index, with no data in it
    for path in (state_dir / f"{DATABASE_FILE}-wal", state_dir / DATABASE_FILE):
        if path.exists():
            shred_file(path)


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
    for path in [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]:
        shred_file(path)
    if not folder.is_symlink():
        shutil.rmtree(folder)


def shred_file(path: Path) -> None:
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
        file.flush()
        os.fsync(file.fileno())
    path.unlink()
