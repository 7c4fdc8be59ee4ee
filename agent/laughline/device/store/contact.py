"""When the clinic last answered. `sync` notes it here, since the kiosk has no network."""

from contextlib import suppress
from pathlib import Path

from laughline.host.files import FILE_MODE, replace_file
from laughline.host.settings import Settings

CONTACT_FILE = "last-contact"  # it is empty, and its time of change says when
_PRECISION_S = 600  # spares the memory card a write for each message


def note_contact(state_dir: Path, now: float) -> None:
    path = state_dir / CONTACT_FILE
    with suppress(OSError):  # a full disk must not stop the sending
        if not path.exists() or abs(now - path.stat().st_mtime) > _PRECISION_S:
            replace_file(path, b"", mode=FILE_MODE)


def unreached_seconds(settings: Settings, now: float) -> float:
    """Return the time since the clinic last answered, or since the device got its password for the clinic."""
    if settings.fleet is None or settings.fleet.password_file is None:
        return 0
    paths = settings.state_path / CONTACT_FILE, Path(settings.fleet.password_file).expanduser()
    return now - max((path.stat().st_mtime for path in paths if path.exists()), default=now)
