"""Takes a person who withdrew out of the damaged databases that were set aside.

No row can be deleted from a damaged file with certainty. So what can still be read of everyone else is
copied to a sound database, which takes its place.
"""

import os
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import Connection

from laughline.data.records import Withdrawal
from laughline.device.store.consent_file import carry_out
from laughline.device.store.database import DATABASE_FILE, set_aside_copies
from laughline.device.store.erasure import shred_file
from laughline.device.store.schema import FORMAT_VERSION, MIGRATIONS, migrate
from laughline.host.files import FILE_MODE, replacing

_DATABASE_FILES = [DATABASE_FILE + suffix for suffix in ("", "-wal", "-shm")]


def folders_at_risk(state_dir: Path, pseudonyms: Collection[str]) -> list[Path]:
    """Return the folders from which these people can be erased only with what is unreadable of others."""
    at_risk = []
    for folder in set_aside_copies(state_dir):
        with suppress(OSError):
            names_them = any(_names_any(folder / name, pseudonyms) for name in _DATABASE_FILES)
            if names_them and not _is_readable(folder):
                at_risk.append(folder)
    return at_risk


def erase_from_set_aside(
    state_dir: Path, withdrawals: list[Withdrawal], *, may_lose_others: bool
) -> list[Path]:
    """Carry out withdrawals in each file that names the people, and return the folders that were left."""
    pseudonyms = {each.pseudonym for each in withdrawals}
    left = [] if may_lose_others else folders_at_risk(state_dir, pseudonyms)
    for folder in [each for each in set_aside_copies(state_dir) if each not in left]:
        try:
            before = folder.stat()
            naming = [path for path in folder.iterdir() if _names_any(path, pseudonyms)]
            if any(path.name in _DATABASE_FILES for path in naming):
                _rewrite(folder, withdrawals)
            for path in naming:
                if path.name not in _DATABASE_FILES:
                    shred_file(path)
            with suppress(PermissionError):  # retention counts from the folder's date
                os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
        except OSError:
            left.append(folder)
    return left


def _is_readable(folder: Path) -> bool:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sound:
        before = folder.stat()
        _, is_whole = _copy_readable(folder / DATABASE_FILE, sound)
        with suppress(PermissionError):  # reading makes a log's index, which would renew the folder's date
            os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))
    return is_whole


def _names_any(path: Path, pseudonyms: Collection[str]) -> bool:
    content = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return any(each.encode() in content for each in pseudonyms)


def _rewrite(folder: Path, withdrawals: list[Withdrawal]) -> None:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sound:
        version, _ = _copy_readable(folder / DATABASE_FILE, sound)
        migrate(sound, version, folder.parent)
        for withdrawal in withdrawals:
            carry_out(sound, withdrawal)
        sound.execute("VACUUM")
        content = sound.serialize()
    with replacing(folder / DATABASE_FILE, mode=FILE_MODE) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # before the only other copy is overwritten
        for path in (folder / name for name in _DATABASE_FILES):
            if path.is_file() and not path.is_symlink():
                shred_file(path)


def _copy_readable(path: Path, sound: Connection) -> tuple[int, bool]:
    """Fill an empty database with a damaged one's tables. Return its version, and whether all was read."""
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
        unread = {
            table
            for table, has_no_rowid in sound.execute(tables).fetchall()
            if not _copy_table(table, damaged, sound, has_rowid=not has_no_rowid)
        }
        return version, unread <= {"voices"}  # whose prints were overwritten when it was set aside
    return 0, False


def _copy_table(table: str, damaged: Connection, sound: Connection, *, has_rowid: bool) -> bool:
    """Copy a table, and return whether it was read to its end. If not, it is read from that end too."""
    columns = sound.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", (table,)).fetchall()
    key, names = [name for name, place in columns if place], [name for name, _ in columns]
    if has_rowid:
        key, names = ["rowid"], ["rowid", *names]
    listed, marks = ", ".join(names), ", ".join("?" for _ in names)
    for direction in ("ASC", "DESC"):
        order = ", ".join(f"{name} {direction}" for name in key)
        with suppress(sqlite3.Error, UnicodeDecodeError):
            rows = damaged.execute(f"SELECT {listed} FROM {table} ORDER BY {order}")
            sound.executemany(f"INSERT OR IGNORE INTO {table} ({listed}) VALUES ({marks})", rows)
            return direction == "ASC"
    return False
