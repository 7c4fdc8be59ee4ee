"""A clinic's backup: a gzipped tar file of its database, as SQLite, and of its keys and settings.

Its names are those of an installed clinic, so an archive that `tar` made of an earlier release is one too.
"""

import gzip
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Engine

from laughline.data.errors import InputError, LaughlineError
from laughline.host.files import PRIVATE_MODE, replacing
from laughline.host.settings import CLINIC_FILE, SYSTEM_SETTINGS, Settings
from laughline_clinic.db import audit
from laughline_clinic.db.connection import database_errors, open_clinic, writing
from laughline_clinic.db.copying import copy_to_file, require_sound
from laughline_clinic.db.ledger import Ledger, read_ledger
from laughline_clinic.fleet.setup import KEY_FILES, MAIL_PASSWORD_FILE, SYSTEM_STATE, setup_dir

_SETUP_FILES = (*KEY_FILES, SYSTEM_SETTINGS.name, MAIL_PASSWORD_FILE)
# Each file's name in the archive, by its name in an unpacked backup.
_MEMBERS = {name: str(SYSTEM_SETTINGS.parent / name)[1:] for name in _SETUP_FILES}
_MEMBERS[CLINIC_FILE] = str(SYSTEM_STATE / CLINIC_FILE)[1:]
BACKED_UP = "backed up"  # in the log
_GZIP_MAGIC = b"\x1f\x8b"
_QUICK = 3  # gzip's level


class Backup(NamedTuple):
    """A backup, unpacked in a private folder."""

    folder: Path  # laid out as `clinic setup --dir` would
    engine: Engine
    made_at: float
    ledger: Ledger


@contextmanager
def copied(engine: Engine) -> Iterator[tuple[Path, Ledger]]:
    """Yield a private copy of the database at this moment, and what it had decided."""
    with TemporaryDirectory(prefix="laughline-") as folder:
        copy_to_file(engine, path := Path(folder, CLINIC_FILE))
        with open_clinic(str(path), create=False) as copy, copy.connect() as connection:
            ledger = read_ledger(connection)
        yield path, ledger


def require_writable(out: Path) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{out}: give a file, in a folder that exists")
    if out.exists() and (not out.is_file() or _first_bytes(out) not in (b"", _GZIP_MAGIC)):
        raise InputError(f"{out}: this is there already, and is no backup; give --out another name")


def require_keys(settings: Settings) -> None:
    """Refuse a backup that would lack a key, since in time it would push out those that have it."""
    for name in KEY_FILES if settings.is_clinic else ():
        if not (path := setup_dir(settings) / name).exists():
            raise InputError(f"{path}: this key is missing, so no backup was made; restore one that has it")


def pack(database: Path, settings: Settings, out: Path) -> None:
    """Write a backup, which takes the place of `out` only once it is whole."""
    files = {CLINIC_FILE: database}
    if settings.clinic.setup_dir is not None:
        files |= {name: Path(settings.clinic.setup_dir, name) for name in _SETUP_FILES}
        if settings.mail and settings.mail.password_file:
            files[MAIL_PASSWORD_FILE] = Path(settings.mail.password_file).expanduser()
    try:
        with (
            replacing(out, mode=PRIVATE_MODE) as file,
            tarfile.open("", "w:gz", file, compresslevel=_QUICK, dereference=True) as archive,
        ):
            for name, path in files.items():
                if path.exists():
                    with path.open("rb") as content:  # whose size cannot change, even if it is replaced
                        archive.addfile(archive.gettarinfo(arcname=_MEMBERS[name], fileobj=content), content)
    except OSError as error:
        raise LaughlineError(f"no backup was written: {error.filename or out}: {error.strerror}") from error


def log_backup(engine: Engine, who: str) -> None:
    """Log a backup. That also writes the ledger, so that there is one for every backup."""
    with writing(engine) as connection:
        audit.record(connection, who, BACKED_UP)


@contextmanager
def unpacked(file: Path) -> Iterator[Backup]:
    """Check a backup from end to end, and yield it with its database in today's format."""
    with TemporaryDirectory(prefix="laughline-") as name, ExitStack() as opened:
        folder = Path(name)
        _extract(file, folder)
        if not (database := folder / CLINIC_FILE).exists():
            raise InputError(f"{file}: it holds no clinic's database. Nothing was changed")
        made_at = database.stat().st_mtime
        try:
            engine = opened.enter_context(open_clinic(str(database), create=False))
            with database_errors(engine), engine.connect() as connection:
                require_sound(connection)
                ledger = read_ledger(connection)
        except LaughlineError as error:
            cause = str(error).replace(str(database), "its database")
            raise InputError(f"{file}: {cause}. Nothing was changed") from error
        yield Backup(folder, engine, made_at, ledger)


def _extract(file: Path, folder: Path) -> None:
    """Write the files that a backup is known to hold, each with its time. Any others are passed over."""
    names = {member: name for name, member in _MEMBERS.items()}
    try:
        with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and member.name in names and (content := archive.extractfile(member)):
                    (path := folder / names[member.name]).parent.mkdir(exist_ok=True)
                    with path.open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                    os.utime(path, (member.mtime, member.mtime))
            stream.read()  # gzip's checksum comes last
    except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError) as error:
        raise InputError(
            f"{file}: it is damaged, cut short, or no file of `laughline clinic backup`. Nothing was changed"
        ) from error


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_GZIP_MAGIC))
