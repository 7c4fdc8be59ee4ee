"""Writes a person's copy onto the USB stick that is plugged in. Nothing is left on the device."""

import os
import re
from itertools import count
from pathlib import Path

from laughline.host.files import PRIVATE_MODE, replace_file

# The installer's rule mounts a stick in /media/laughline, and a desktop in /media/USER or /run/media/USER.
MEDIA = (Path("/media"), Path("/run/media"))


def find_sticks(videos: str | None) -> list[Path]:
    """Return the sticks that can be written. One that holds the site's `videos` is nobody's own."""
    kept = Path(videos).expanduser().resolve() if videos else None
    return [
        path
        for folder in MEDIA
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")])
        if os.path.ismount(path) and os.access(path, os.W_OK) and not (kept and kept.is_relative_to(path))
    ]


def write_copy(stick: Path, title: str, data: bytes) -> str:
    """Write a new CSV file, never over another, and return its name. The stick may then be pulled out."""
    stem = "-".join(re.findall(r"\w+", title))
    names = (f"{stem}.csv" if n == 1 else f"{stem}-{n}.csv" for n in count(1))
    path = next(stick / name for name in names if not os.path.lexists(stick / name))
    replace_file(path, data, mode=PRIVATE_MODE)
    return path.name
