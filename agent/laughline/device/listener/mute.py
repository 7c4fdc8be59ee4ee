"""The household's mute. It is a file, so that it holds through a reboot and while the listener is down."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from laughline.device.clock import Now
from laughline.host.files import FILE_MODE, make_state_dir, sync_to_disk

MUTE_FILE = "mute.json"
MAX_MUTE_S = 366 * 86_400


class Mute(Struct, frozen=True):
    """With no `seconds` it lasts until unmuted. `until` is set only by a trusted clock."""

    seconds: float | None = None
    until: float | None = None

    def at(self, now: Now, lasted_s: float = 0) -> "Mute | None":
        """Return the mute as it stands now, or None if it has run out.

        `lasted_s` is how long it is known to have lasted. While the clock is in doubt, only that can end it.
        """
        if self.seconds is None:
            return self
        if not now.trusted:
            return self if lasted_s < self.seconds else None
        until = now.wall + self.seconds - lasted_s if self.until is None else self.until
        return Mute(self.seconds, until) if now.wall < until else None


def read_mute(state_dir: Path) -> Mute | None:
    try:
        return msgspec.json.decode((state_dir / MUTE_FILE).read_bytes(), type=Mute)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.DecodeError):
        return Mute()  # someone asked for a mute; when in doubt, keep it


def write_mute(state_dir: Path, mute: Mute | None) -> None:
    """Write the file in place: cut short by a full disk or a power cut, it still reads as a mute."""
    path = state_dir / MUTE_FILE
    make_state_dir(state_dir)
    if mute is None:
        path.unlink(missing_ok=True)
    else:
        _write(path, mute)
    sync_to_disk(state_dir)


def _write(path: Path, mute: Mute) -> None:
    if not path.exists():
        path.touch(FILE_MODE)
        path.chmod(FILE_MODE)
    with path.open("wb") as file:
        file.write(msgspec.json.encode(mute))
        file.flush()
        os.fsync(file.fileno())


def _written_at(state_dir: Path) -> int | None:
    try:
        return (state_dir / MUTE_FILE).stat().st_mtime_ns
    except OSError:
        return None


class MuteSwitch:
    """The listener's view of the mute. It follows the file, and holds in memory while writes fail."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir
        self._mute: Mute | None = None
        self._written_at: int | None = None  # tells a new mute from an earlier one of the same length
        self._first_seen: float | None = None  # on the steady clock
        self.is_saved = True

    def set(self, mute: Mute | None) -> None:
        self._first_seen = None
        self._save(mute)

    def get(self, now: Now) -> Mute | None:
        if self.is_saved:
            stored = read_mute(self._state_dir), _written_at(self._state_dir)
            if stored != (self._mute, self._written_at):
                self._first_seen = None
            self._mute, self._written_at = stored
        if self._first_seen is None:
            self._first_seen = now.steady
        current = self._mute and self._mute.at(now, lasted_s=now.steady - self._first_seen)
        if current != self._mute or not self.is_saved:
            self._save(current)
        return current

    def _save(self, mute: Mute | None) -> None:
        self._mute = mute
        try:
            write_mute(self._state_dir, mute)
            self.is_saved = True
        except OSError:
            self.is_saved = False
