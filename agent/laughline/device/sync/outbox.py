"""Which rows the clinic has confirmed. The file holds only hashes, and losing it only costs a resend."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from laughline.device.store.erasure import OUTBOX_FOLDER
from laughline.host.files import FILE_MODE, FOLDER_MODE

_FILE = "delivered-1"  # the number is its format's
_MARK_BYTES = 12
_SLACK = 5000  # marks of rows that have since changed, before the file is written afresh


def mark(*parts: bytes) -> bytes:
    return hashlib.blake2b(b"\0".join(parts), digest_size=_MARK_BYTES).digest()


class Outbox:
    """A file of hashes, or marks: first the clinic database's, then one for each state of each row."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, stored = file, file.read()
        whole = len(stored) - len(stored) % _MARK_BYTES  # a power cut may have left part of one
        file.seek(whole)
        self._clinic = stored[:_MARK_BYTES]
        self._marks = {stored[i : i + _MARK_BYTES] for i in range(_MARK_BYTES, whole, _MARK_BYTES)}

    def __contains__(self, row: bytes) -> bool:
        return row in self._marks

    def confirm(self, clinic: str, rows: Iterable[bytes]) -> bool:
        """Note a receipt. Return False if it is from another database, which lacks all the earlier rows."""
        is_same = mark(clinic.encode()) == self._clinic
        if not is_same:
            self._clinic = mark(clinic.encode())
            self.keep_only(set())
        self.add(set(rows))
        return is_same

    def tidy(self, live: set[bytes]) -> None:
        if len(self._marks - live) > _SLACK:
            self.keep_only(live)

    def keep_only(self, rows: set[bytes]) -> None:
        # In place: `erase` may be going through the folder, and must not meet a file that comes or goes.
        kept, self._marks = self._marks & rows, set()
        self._file.truncate(0)
        self._file.seek(0)
        self._file.write(self._clinic.ljust(_MARK_BYTES))
        self.add(kept)

    def add(self, rows: set[bytes]) -> None:
        self._file.write(b"".join(rows - self._marks))
        self._marks |= rows
        self._file.flush()


@contextmanager
def open_outbox(state_dir: Path) -> Iterator[Outbox]:
    _make_folder(folder := state_dir / OUTBOX_FOLDER)
    with os.fdopen(os.open(folder / _FILE, os.O_RDWR | os.O_CREAT, FILE_MODE), "r+b") as file:
        if os.fstat(file.fileno()).st_uid == os.geteuid():
            os.fchmod(file.fileno(), FILE_MODE)
        yield Outbox(file)


def _make_folder(folder: Path) -> None:
    """Make the folder. Under systemd, which forbids setting its setgid bit, it inherits that bit."""
    with suppress(FileExistsError):
        folder.mkdir(FOLDER_MODE & 0o777)
        with suppress(PermissionError):
            folder.chmod(FOLDER_MODE)
