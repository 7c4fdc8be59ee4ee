"""Notices when a memory card, or a copy of it, is in another computer than its stay is on."""

import hashlib
from pathlib import Path
from sqlite3 import Connection

from laughline.data.records import Device

_MACHINE_IDS = Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id")


def machine_code(state_dir: Path) -> str:
    """Return a code for this computer and folder. A Pi's serial number is not copied with its card."""
    identity = next((path.read_bytes() for path in _MACHINE_IDS if path.exists()), b"")
    return hashlib.sha256(identity + bytes(state_dir.resolve())).hexdigest()[:12]


def is_moved(device: Device, state_dir: Path) -> bool:
    return device.machine != machine_code(state_dir)


def adopt(connection: Connection, state_dir: Path, now: float) -> None:
    """Go on with the stay on this computer.

    The clinic follows the latest adoption, whatever the clock says.
    """
    connection.execute(
        "UPDATE device SET machine = ?, adopted_at = max(?, adopted_at + 1)",
        (machine_code(state_dir), int(now)),
    )
