"""Takes a person who withdrew out of the damaged databases that were set aside.

No row can be deleted from a damaged file with certainty. So what can still be read of everyone else is
copied to a sound database, which takes its place.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import replace

from laughline.data.records import Withdrawal
from laughline.device.store.consent_file import aliases, carry_out
from laughline.device.store.database import DATABASE_FILE, set_aside_copies
from laughline.device.store.erasure import shred_file
from laughline.device.store.schema import FORMAT_VERSION, MIGRATIONS, migrate
from laughline.host.files import FILE_MODE, replacing

_DATABASE_FILES = [DATABASE_FILE + suffix for suffix in ("", "-wal", "-shm")]


def erase_from_set_aside(state_dir: Path, withdrawal: Withdrawal) -> list[Path]:
    """Return the folders that could not be changed. A file that never names the person stays as it is."""
    unreached, pseudonyms = [], aliases(state_dir, withdrawal.pseudonym)
    for folder in set_aside_copies(state_dir):
        try:
            before = folder.stat()
            if not (naming := [path for path in folder.iterdir() if _names_any(path, pseudonyms)]):
                continue
            if any(path.name in _DATABASE_FILES for path in naming):
                _rewrite(folder, [replace(withdrawal, pseudonym=each) for each in pseudonyms])
            for path in naming:
                if path.name not in _DATABASE_FILES:
                    shred_file(path)
            with suppress(PermissionError):  # retention counts from the folder's date
                os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
        except OSError:
            unreached.append(folder)
    return unreached


def _names_any(path: Path, pseudonyms: set[str]) -> bool:
    content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return any(each.encode() in content for each in pseudonyms)


def _rewrite(folder: Path, withdrawals: list[Withdrawal]) -> None:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sound:
        version = _copy_readable(folder / DATABASE_FILE, sound)
        migrate(sound, version, folder.parent)
        for withdrawal in withdrawals:
            carry_out(sound, withdrawal)
            if withdrawal.scope == "all":  # nothing cascades here, since their own row may be unreadable
                for table in ("checks", "voices"):
                    sound.execute(f"DELETE FROM {table} WHERE pseudonym = ?", (withdrawal.pseudonym,))
        sound.execute("DELETE FROM study_laughs WHERE check_id NOT IN (SELECT id FROM checks)")
        sound.execute("VACUUM")
        content = sound.serialize()
    with replacing(folder / DATABASE_FILE, mode=FILE_MODE) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # before the only other copy is overwritten
        for path in (folder / name for name in _DATABASE_FILES):
            if path.is_file() and not path.is_symlink():
                shred_file(path)


def _copy_readable(path: Path, sound: Connection) -> int:
    """Fill an empty database with a damaged one's tables, and return the version that both have."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as damaged,
    ):
        damaged.text_factory = lambda text: text.decode(errors="replace")
        damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that was cut short
        stated: int = damaged.execute("PRAGMA user_version").fetchone()[0]
        version = stated if 0 < stated < FORMAT_VERSION else FORMAT_VERSION
        sound.executescript(";".join(each for migration in MIGRATIONS[:version] for each in migration))
        sound.execute("DELETE FROM device")
        tables = "SELECT name, wr FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'"
        for table, has_no_rowid in sound.execute(tables).fetchall():
            _copy_table(table, damaged, sound, has_rowid=not has_no_rowid)
        return version
    return 0


def _copy_table(table: str, damaged: Connection, sound: Connection, *, has_rowid: bool) -> None:
    """Reading stops at a bad page, so the table is read from each end."""
    columns = sound.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", (table,)).fetchall()
    key = ["rowid"] if has_rowid else [name for name, place in columns if place]
    names = ["rowid"] * has_rowid + [name for name, _ in columns]
    insert = f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    for direction in ("ASC", "DESC"):
        order = ", ".join(f"{name} {direction}" for name in key)
        with suppress(sqlite3.Error, UnicodeDecodeError):
            sound.executemany(
                insert, damaged.execute(f"SELECT {', '.join(names)} FROM {table} ORDER BY {order}")
            )
