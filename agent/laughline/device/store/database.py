"""Opens the database, brings it up to date, and sets it aside if it is damaged."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from sqlite3 import Connection
from tempfile import NamedTemporaryFile

from laughline.data.errors import InputError, LaughlineError
from laughline.data.tables import TABLES, json_columns
from laughline.data.voices import PACKED_PATTERN
from laughline.device.store import consent_file
from laughline.device.store.schema import FORMAT_VERSION, migrate
from laughline.host.files import FILE_MODE, make_state_dir

DATABASE_FILE = "laughline.db"
# Half the default, so that a write's log takes two of the disk's blocks and not four.
# A voice print must still fit in one page, or it could not be found in a damaged file.
_PAGE_BYTES = 2048
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
# A folder with no database is a device's if it has one of these files, or nothing but these folders.
_STATE_FILES = {"mute.json", "ambient.json", "control.sock", "rollouts.json", consent_file.CONSENT_FILE}
_STATE_FOLDERS = {"models", "outbox", "link", "lost+found"}
_SET_ASIDE = "damaged-"
_PRAGMAS = ("synchronous = FULL", "secure_delete = ON", "foreign_keys = ON", "temp_store = MEMORY")


class StoreError(LaughlineError):
    """The database cannot be used just now."""


class DamagedStoreError(StoreError):
    pass


class NewerStoreError(LaughlineError):
    pass


@contextmanager
def store_errors(state_dir: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(state_dir) from error
        raise StoreError(f"{state_dir / DATABASE_FILE}: {error}") from error
    except OSError as error:
        raise StoreError(f"{error.filename or state_dir}: {error.strerror}") from error


@contextmanager
def open_store(state_dir: Path, *, create: bool = True, wait_s: float = 10) -> Iterator[Connection]:
    """Yield a connection. With `create` off, a folder with no database reads as empty and stays as it is."""
    with store_errors(state_dir):
        is_stored = create or _exists(state_dir / DATABASE_FILE)
        with closing(connect(state_dir, wait_s=wait_s) if is_stored else _in_memory(state_dir)) as connection:
            yield connection


@contextmanager
def read_store(state_dir: Path) -> Iterator[Connection]:
    """Yield a connection for reading, which holds one state of the database even if the disk is full."""
    with store_errors(state_dir):
        try:
            connection = connect(state_dir) if _exists(state_dir / DATABASE_FILE) else _in_memory(state_dir)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _NO_ROOM:
                raise
            connection = _in_memory(state_dir)
        with closing(connection):
            connection.execute("BEGIN")
            yield connection


def _in_memory(state_dir: Path) -> Connection:
    """Return a copy of the database, if there is one. Making it writes nothing, not even a log's index."""
    connection, path = sqlite3.connect(":memory:", isolation_level=None), state_dir / DATABASE_FILE
    if _exists(path):
        log = path.with_name(f"{DATABASE_FILE}-wal")
        mode = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as stored:
            stored.backup(connection)
    return _prepared(connection, state_dir)


def connect(state_dir: Path, *, wait_s: float = 10) -> Connection:
    path = state_dir / DATABASE_FILE
    refuse_newer(state_dir)
    make_state_dir(state_dir)
    if not _exists(path):
        _create(path)
    if not path.stat().st_size:  # SQLite would take it for a new one
        raise _damaged(state_dir)
    return _prepared(sqlite3.connect(path, timeout=wait_s, isolation_level=None), state_dir)


def _create(path: Path) -> None:
    """Make the file appear with its header already written, so that an empty one can only be damage."""
    with NamedTemporaryFile(dir=path.parent, prefix=".new-") as new:
        os.fchmod(new.fileno(), FILE_MODE)  # SQLite gives its log files the same mode
        with closing(sqlite3.connect(new.name)) as connection:
            connection.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            connection.execute("PRAGMA journal_mode = WAL")
        with suppress(FileExistsError):
            os.link(new.name, path)


def peek(state_dir: Path) -> closing[Connection]:
    """Read the main file without touching the folder: an ordinary connection would make log files."""
    return closing(sqlite3.connect(f"{(state_dir / DATABASE_FILE).resolve().as_uri()}?immutable=1", uri=True))


def refuse_newer(state_dir: Path) -> None:
    if _exists(state_dir / DATABASE_FILE):
        # If the file is damaged, a real connection says so.
        with suppress(sqlite3.DatabaseError), peek(state_dir) as connection:
            _version(connection, state_dir)


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def clear_log(connection: Connection) -> bool:
    """Empty the write-ahead log, which holds earlier states of each row. A reader can prevent it."""
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def check_integrity(connection: Connection, state_dir: Path) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise _damaged(state_dir)
    for record, table in TABLES.items():  # a changed byte inside a value, which that check cannot see
        for column in json_columns(record):
            if connection.execute(f"SELECT 1 FROM {table.name} WHERE NOT json_valid({column})").fetchone():
                raise _damaged(state_dir)


def set_aside(state_dir: Path) -> Path:
    """Move a damaged database and its logs into a new folder, so that a fresh one can start."""
    folder = next(path for n in count(1) if not (path := state_dir / f"{_SET_ASIDE}{n}").exists())
    folder.mkdir(0o770)
    for suffix in ("-wal", "-shm", ""):  # the database last, so that a crash leaves no stale log behind
        if (path := state_dir / f"{DATABASE_FILE}{suffix}").exists():
            _blank_voice_prints(path.rename(folder / path.name))
    return folder


def _blank_voice_prints(path: Path) -> None:
    """Overwrite a file's prints: nobody could have theirs forgotten from a database that no longer opens."""
    with path.open("r+b") as file:
        for found in re.finditer(PACKED_PATTERN, file.read()):
            os.pwrite(file.fileno(), b" " * len(found[0]), found.start())


def holds_state(state_dir: Path) -> bool:
    return _exists(state_dir / DATABASE_FILE) or bool(set_aside_copies(state_dir))


def require_state(state_dir: Path) -> None:
    """Refuse a folder that was mistyped. An empty one is a new device's."""
    if not state_dir.is_dir():
        raise InputError(
            f"{state_dir}: there is no such state folder; check --state-dir, or `state_dir` in the settings"
        )
    names = {path.name for path in state_dir.iterdir() if not path.name.startswith(".")}
    has_model = any(path.is_symlink() for path in state_dir.glob("models/*"))
    is_new = names <= _STATE_FOLDERS
    if not (is_new or names & _STATE_FILES or has_model or holds_state(state_dir)):
        raise InputError(
            f"{state_dir}: this is not a state folder, since it has no {DATABASE_FILE}; check --state-dir"
        )


def set_aside_copies(state_dir: Path) -> list[Path]:
    return sorted(path for path in state_dir.glob("*") if re.fullmatch(rf"{_SET_ASIDE}\d+", path.name))


def _exists(path: Path) -> bool:
    """Whether a file is there. Unlike Path.exists in some Pythons, it fails on a folder that is closed."""
    try:
        os.lstat(path)
    except FileNotFoundError:
        return False
    return True


def _prepared(connection: Connection, state_dir: Path) -> Connection:
    try:
        version = _version(connection, state_dir)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        if version < FORMAT_VERSION:
            with transaction(connection):
                migrate(connection, _version(connection, state_dir), state_dir)
            clear_log(connection)  # so that the file's own header states its version
        if not consent_file.agrees(connection, state_dir):
            with transaction(connection):
                consent_file.reconcile(connection, state_dir)
            clear_log(connection)
    except BaseException:
        connection.close()
        raise
    return connection


def _version(connection: Connection, state_dir: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise NewerStoreError(
            f"{state_dir}: written by a newer Laughline (format {version}); upgrade to open it"
        )
    return version


def _damaged(state_dir: Path) -> DamagedStoreError:
    return DamagedStoreError(
        f"{state_dir / DATABASE_FILE}: the database is damaged; "
        "when the listener next starts, it sets it aside and begins a new one"
    )
