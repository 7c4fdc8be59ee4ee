"""One listener for each state folder."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from laughline.data.errors import LaughlineError
from laughline.device.store.database import refuse_newer, store_errors
from laughline.host.files import make_state_dir


class AlreadyRunningError(LaughlineError):
    pass


@contextmanager
def sole_listener(state_dir: Path) -> Iterator[None]:
    """Lock the folder itself: that needs no write, and the kernel releases it however the process ends."""
    with store_errors(state_dir):
        refuse_newer(state_dir)
        make_state_dir(state_dir)
    folder = os.open(state_dir, os.O_RDONLY)
    try:
        if not _lock(folder, fcntl.LOCK_EX):
            time.sleep(0.2)  # `is_held` may be looking
            if not _lock(folder, fcntl.LOCK_EX):
                raise AlreadyRunningError(f"{state_dir}: another listener is already using this folder")
        yield
    finally:
        os.close(folder)


def is_held(state_dir: Path) -> bool:
    if not state_dir.is_dir():
        return False
    folder = os.open(state_dir, os.O_RDONLY)
    try:
        return not _lock(folder, fcntl.LOCK_SH)
    finally:
        os.close(folder)


def _lock(folder: int, mode: int) -> bool:
    try:
        fcntl.flock(folder, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
