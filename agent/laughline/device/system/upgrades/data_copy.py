"""The copy of a device's data that is made before an upgrade, and the return to it.

Only the database and the models go back. The mute, the answer about listening, the withdrawals and the
clinic's login are files of their own, which stay as the household left them.
"""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from laughline.data.consent import Consent
from laughline.data.records import Withdrawal
from laughline.data.visits import Discard
from laughline.device.store import consent_file
from laughline.device.store.database import (
    DATABASE_FILE,
    DamagedStoreError,
    NewerStoreError,
    check_integrity,
    open_store,
    refuse_newer,
    set_aside,
    set_aside_copies,
    transaction,
)
from laughline.device.store.erasure import UPGRADE_COPY_FOLDER, scrub, shred, shred_file
from laughline.device.store.rollouts import ROLLOUTS_FILE
from laughline.device.store.tables import put, select
from laughline.device.store.visits import discard_visit
from laughline.host.files import FILE_MODE, replace_file
from laughline.host.logs import log
from laughline.models.registry import INSTALLED_FOLDER

_Record = TypeVar("_Record", Consent, Discard, Withdrawal)
_SET_ASIDE_FILE = "set-aside.txt"  # the damaged databases that were there before


def save_copy(state_dir: Path) -> None:
    """Copy the data, with its voice prints, into a folder that `erase` erases too."""
    remove_copy(state_dir)
    (copy := state_dir / UPGRADE_COPY_FOLDER).mkdir(0o770)
    with open_store(state_dir) as connection, closing(sqlite3.connect(copy / DATABASE_FILE)) as saved:
        connection.backup(saved)
        check_integrity(saved, state_dir)
    _copy_models(state_dir, copy)
    (copy / _SET_ASIDE_FILE).write_text("\n".join(path.name for path in set_aside_copies(state_dir)))


def remove_copy(state_dir: Path) -> None:
    shred(state_dir / UPGRADE_COPY_FOLDER)


def return_to_copy(state_dir: Path) -> None:
    """Put the copy back, less all that was taken back since. It is safe to repeat if cut short."""
    copy = state_dir / UPGRADE_COPY_FOLDER
    if not _bring_up_to_date(copy, state_dir):
        try:
            refuse_newer(state_dir)
        except NewerStoreError:
            log.warning("no copy is left to return to, so the database is now in %s", set_aside(state_dir))
        return
    earlier = (copy / _SET_ASIDE_FILE).read_text().split()
    for folder in set_aside_copies(state_dir):
        if folder.name not in earlier:
            shred(folder)
    for path in state_dir.glob(f"{DATABASE_FILE}*"):
        shred_file(path)
    replace_file(state_dir / DATABASE_FILE, (copy / DATABASE_FILE).read_bytes(), mode=FILE_MODE)
    _copy_models(copy, state_dir)


def _bring_up_to_date(copy: Path, state_dir: Path) -> bool:
    """Carry out later withdrawals, ends of consent and discards in the copy. Return whether there is one."""
    if not (copy / DATABASE_FILE).exists():  # the household has erased the device
        return False
    later, discards = consent_file.read(state_dir), _still_readable(state_dir, Discard)
    # The release may have spoilt either the file or the database, so both are asked.
    later.withdrawals += _still_readable(state_dir, Withdrawal)
    later.ended |= {each for each in _still_readable(state_dir, Consent) if each.ended_at is not None}
    consent_file.remember_all(copy, later)
    try:
        with open_store(copy) as connection:  # which carries out the withdrawals
            with transaction(connection):
                for consent in later.ended:
                    consent_file.end_consent(connection, consent)
                for discard in discards:
                    put(connection, discard)
            scrub(connection)
        for discard in discards:
            discard_visit(copy, discard.visit)
    except DamagedStoreError:
        return False
    return True


def _still_readable(state_dir: Path, record: type[_Record]) -> list[_Record]:
    """Return rows from a database that may be of a later format, or damaged."""
    address = f"{(state_dir / DATABASE_FILE).resolve().as_uri()}?mode=rw"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as connection:
        return select(connection, record)
    return []


def _copy_models(source: Path, target: Path) -> None:
    """Copy the installed models, with the record of which of them the clinic sent."""
    with suppress(FileNotFoundError):
        shutil.rmtree(target / INSTALLED_FOLDER)
    (target / ROLLOUTS_FILE).unlink(missing_ok=True)
    if (source / INSTALLED_FOLDER).exists():
        shutil.copytree(source / INSTALLED_FOLDER, target / INSTALLED_FOLDER, symlinks=True)
    if (source / ROLLOUTS_FILE).exists():
        shutil.copy(source / ROLLOUTS_FILE, target)
