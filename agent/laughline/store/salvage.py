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
from laughline.data.tables import TABLES
from laughline.files import FILE_MODE, replace_file
from laughline.store.consent_file import aliases, carry_out
from laughline.store.database import DATABASE_FILE, set_aside_copies
from laughline.store.erasure import shred_file
from laughline.store.schema import migrate


def erase_from_set_aside(state_dir: Path, withdrawal: Withdrawal) -> list[Path]:
    """Return the folders that could not be changed. One that never names the person stays as it is."""
    unreached, pseudonyms = [], aliases(state_dir, withdrawal.pseudonym)
    for folder in set_aside_copies(state_dir):
        try:
            files = [path for path in folder.iterdir() if path.is_file() and not path.is_symlink()]
            content = b"".join(path.read_bytes() for path in files)
            if named := [each for each in pseudonyms if each.encode() in content]:
                _rewrite(folder, files, [replace(withdrawal, pseudonym=each) for each in named])
        except OSError:
            unreached.append(folder)
    return unreached


def _rewrite(folder: Path, files: list[Path], withdrawals: list[Withdrawal]) -> None:
    before = folder.stat()
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sound:
        sound.execute("PRAGMA foreign_keys = ON")  # so a check whose person cannot be read is dropped
        migrate(sound, 0, folder)
        sound.execute("DELETE FROM device")
        _copy_readable_rows(folder / DATABASE_FILE, sound)
        for withdrawal in withdrawals:
            carry_out(sound, withdrawal)
        sound.execute("VACUUM")
        content = sound.serialize()
    for path in filter(Path.exists, files):
        shred_file(path)
    replace_file(folder / DATABASE_FILE, content, mode=FILE_MODE)
    with suppress(PermissionError):  # retention counts from the folder's date
        os.utime(folder, (before.st_atime, before.st_mtime))


def _copy_readable_rows(path: Path, sound: Connection) -> None:
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as damaged,
    ):
        damaged.text_factory = lambda text: text.decode(errors="replace")
        damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a file that was cut short
        for table in TABLES.values():
            with suppress(sqlite3.Error, UnicodeDecodeError):
                rows = damaged.execute(f"SELECT * FROM {table.name}")
                names = [column[0] for column in rows.description]
                insert = (
                    f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
                )
                for row in rows:
                    with suppress(sqlite3.IntegrityError):
                        sound.execute(insert, row)
