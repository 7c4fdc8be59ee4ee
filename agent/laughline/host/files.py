"""Writes a file so that a crash leaves the old one or the new one, and only those who should can read it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

FOLDER_MODE, FILE_MODE = 0o2770, 0o660  # of the state: owner and group. New files take the folder's group
PRIVATE_MODE = 0o600


@contextmanager
def replacing(path: Path, *, mode: int, durable: bool = True) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole. If `durable`, it is then on the disk."""
    path = path.resolve()
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name[:40]}.", delete=False) as file:
        try:
            with suppress(PermissionError):  # a USB stick's file system has no modes
                os.fchmod(file.fileno(), mode)
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    if durable:
        sync_to_disk(path.parent)


def replace_file(path: Path, content: bytes | str, *, mode: int) -> None:
    with replacing(path, mode=mode) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other program holds a folder's lock, and hold it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_state_dir(state_dir: Path) -> None:
    """Make a folder that only its owner and group can read."""
    if not state_dir.is_dir():
        state_dir.mkdir(FOLDER_MODE, parents=True, exist_ok=True)
        state_dir.chmod(FOLDER_MODE)
    elif (mode := state_dir.stat().st_mode) & 0o007 and not any(state_dir.iterdir()):  # made for us by hand
        with suppress(OSError):
            state_dir.chmod(mode & FOLDER_MODE)
