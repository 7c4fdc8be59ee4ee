"""One file that holds a device's database and its installed models."""

import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from laughline.data.consent import VOICE_PURPOSES, Consent
from laughline.data.errors import InputError
from laughline.data.records import Person
from laughline.data.visits import Discard
from laughline.data.voices import VoicePrint
from laughline.device.store import consent_file
from laughline.device.store.database import (
    DATABASE_FILE,
    check_integrity,
    open_store,
    read_store,
    transaction,
)
from laughline.device.store.erasure import scrub
from laughline.device.store.machine import adopt
from laughline.device.store.tables import put, select
from laughline.host.files import PRIVATE_MODE, replacing
from laughline.models.card import KINDS
from laughline.models.registry import INSTALLED_FOLDER

_MAX_BYTES = 2**30  # five years take under 20 MB


def write_backup(state_dir: Path, out: Path) -> None:
    """Write a backup, even while the listener runs. It holds names, so only its owner can read it."""
    with read_store(state_dir) as connection, closing(sqlite3.connect(":memory:")) as copy:
        connection.backup(copy)
        copy.executescript("DELETE FROM voices; VACUUM")  # a voice print never leaves the device
        database = copy.serialize()
    with (
        replacing(out, mode=PRIVATE_MODE) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        archive.writestr(DATABASE_FILE, database)
        models = [path for kind in KINDS for path in (state_dir / INSTALLED_FOLDER / kind).glob("*.*")]
        for path in (*models, *state_dir.glob(consent_file.CONSENT_FILE)):
            archive.write(path, path.relative_to(state_dir))


def restore_backup(backup: Path, state_dir: Path, install: Callable[[Path], object], now: float) -> None:
    """Replace what is stored, and go on with the backup's stay. `install` takes a model's folder.

    Withdrawals, discards and ends of consent that were made since the backup stand.
    """
    with TemporaryDirectory() as scratch:
        folder = _unpacked(backup, Path(scratch))
        with open_store(folder) as restored:  # which brings it up to date
            check_integrity(restored, folder)
            for model in folder.glob(f"{INSTALLED_FOLDER}/*"):
                install(model)
            with open_store(state_dir) as connection:
                with transaction(connection):
                    consent_file.remember_all(state_dir, consent_file.read(folder))
                known = {person.pseudonym for person in select(restored, Person)}
                prints = [each for each in select(connection, VoicePrint) if each.pseudonym in known]
                agreed = select(connection, Consent, f"purpose IN {VOICE_PURPOSES}")
                discards = select(connection, Discard)
                _copy_over(restored, connection)
                with transaction(connection):
                    adopt(connection, state_dir, now)
                    _restore_consents(
                        connection, state_dir, [each for each in agreed if each.pseudonym in known], now
                    )
                    for each in prints:  # only now, so that none is ever in the scratch folder
                        put(connection, each)
                    for discard in discards:
                        put(connection, discard)
                        connection.execute("DELETE FROM checks WHERE visit = ?", (discard.visit,))
    with open_store(state_dir) as connection:  # which carries out the later withdrawals
        scrub(connection)


def _restore_consents(
    connection: sqlite3.Connection, state_dir: Path, to_prints: list[Consent], now: float
) -> None:
    """End the consents that have ended since.

    A backup has no prints, so the device's own consents go with those.
    """
    for consent in consent_file.read(state_dir).ended:
        consent_file.end_consent(connection, consent)
    for consent in select(connection, Consent, f"purpose IN {VOICE_PURPOSES} AND ended_at IS NULL"):
        put(connection, replace(consent, ended_at=max(consent.at, int(now))))
    for consent in to_prints:
        put(connection, consent)


def _copy_over(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Copy one database over another. SQLite cannot match their page sizes with a write-ahead log on."""
    (page_bytes,) = target.execute("PRAGMA page_size").fetchone()
    source.executescript(f"PRAGMA journal_mode = DELETE; PRAGMA page_size = {page_bytes}; VACUUM")
    source.backup(target)


def _unpacked(backup: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(backup) as archive:
            if DATABASE_FILE not in archive.namelist():
                raise zipfile.BadZipFile("it holds no database")
            if sum(each.file_size for each in archive.infolist()) > _MAX_BYTES:
                raise zipfile.BadZipFile(f"it holds over {_MAX_BYTES >> 20} MB")
            archive.extractall(folder)
    except zipfile.BadZipFile as error:
        raise InputError(f"{backup}: not a whole file that `laughline backup` wrote ({error})") from error
    return folder
