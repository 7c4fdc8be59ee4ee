"""Writes the listener's tally when the disk allows, and holds it in memory when it does not."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from laughline.data.records import ReplayedFile
from laughline.data.voices import VoicePrint
from laughline.device.clock import Now
from laughline.device.store import aggregates, erasure
from laughline.device.store.database import (
    DATABASE_FILE,
    DamagedStoreError,
    StoreError,
    check_integrity,
    clear_log,
    connect,
    set_aside,
    store_errors,
)
from laughline.device.store.retention import enforce_retention
from laughline.device.store.rollouts import in_force
from laughline.device.store.tables import select
from laughline.device.store.tally import Tally
from laughline.host.logs import log
from laughline.host.memory import release_free_memory
from laughline.host.settings import Settings

# A crash loses under a minute, and an SD card takes under 50 MB a day.
_WRITE_EVERY_S = 55.0
_RETRY_EVERY_S = 10.0
_PRUNE_EVERY_S = 3600.0
_LOCK_WAIT_S = 0.1
LAST_CHANCE_WAIT_S = 5.0  # within the time that systemd gives a stop

ResultT = TypeVar("ResultT")


class Writer:
    def __init__(self, settings: Settings) -> None:
        self.tally = Tally()
        self.fault: str | None = None
        self._settings = settings
        self._state_dir: Path = settings.state_path
        self._connection: Connection | None = None
        self._next_write = self._next_prune = float("-inf")
        self._inode = 0
        self._prints: list[VoicePrint] = []

    def write_if_due(self, now: Now) -> None:
        if now.steady >= self._next_write:
            self.write(now)

    def write(self, now: Now, *, wait_s: float = _LOCK_WAIT_S) -> None:
        """Store the tally, or leave it in memory if another program holds the database for `wait_s`."""
        try:
            self._on_sound_database(lambda connection: self._write(connection, now, wait_s))
        except StoreError as error:
            self.close()
            if self.fault is None:
                log.error("cannot write, so counts are held in memory: %s", error)
            self.fault, self._next_write = str(error), now.steady + _RETRY_EVERY_S
            return
        if self.fault is not None:
            log.info("writing again; nothing was lost")
        self.fault, self._next_write = None, now.steady + _WRITE_EVERY_S

    def write_or_fail(self, now: Now) -> None:
        self.write(now, wait_s=LAST_CHANCE_WAIT_S)
        if self.fault:
            raise StoreError(f"cannot store the results: {self.fault}")

    def last_heard(self) -> float | None:
        """Return when the stored ledger ends."""
        try:
            return self._on_sound_database(aggregates.device).last_heard
        except StoreError:
            return None

    def voice_prints(self) -> list[VoicePrint]:
        """Return those that are stored now, or the last known while the database is out of reach."""
        if self._connection is not None:
            with suppress(StoreError), store_errors(self._state_dir):
                self._prints = select(self._open(), VoicePrint)
        return self._prints

    def replayed_file(self, sha256: str) -> ReplayedFile | None:
        found = self._on_sound_database(
            lambda connection: select(connection, ReplayedFile, "sha256 = ?", sha256)
        )
        return next(iter(found), None)

    def erase(self) -> None:
        self.close()
        self.tally, self._prints = Tally(), []
        erasure.erase(self._state_dir)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _write(self, connection: Connection, now: Now, wait_s: float) -> None:
        connection.execute(f"PRAGMA busy_timeout = {round(wait_s * 1000)}")
        aggregates.save(connection, self.tally)
        self.tally = Tally()
        clear_log(connection)  # two states of a day's mean would give away the laugh between them
        release_free_memory()  # measuring a stretch of talk needs megabytes, for a moment
        if now.steady >= self._next_prune:
            days, zone = in_force(self._settings).retention_days, self._settings.zone
            enforce_retention(
                connection, self._state_dir, days=days, now=now.wall, clock_trusted=now.trusted, zone=zone
            )
            self._next_prune = now.steady + _PRUNE_EVERY_S

    def _on_sound_database(self, work: Callable[[Connection], ResultT]) -> ResultT:
        with store_errors(self._state_dir):
            try:
                with store_errors(self._state_dir):
                    return work(self._open())
            except DamagedStoreError:
                # Before closing, which would fold the log into the damaged file.
                log.error("the database is damaged; it was set aside in %s", set_aside(self._state_dir))
                self.close()
                return work(self._open())

    def _open(self) -> Connection:
        path = self._state_dir / DATABASE_FILE
        if not (path.exists() and path.stat().st_ino == self._inode):  # deleted, or replaced by a backup
            self.close()
        if self._connection is None:
            self._connection = connect(self._state_dir, wait_s=_LOCK_WAIT_S)
            self._inode = path.stat().st_ino
            check_integrity(self._connection, self._state_dir)
        return self._connection
