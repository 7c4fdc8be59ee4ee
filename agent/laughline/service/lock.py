"""One listener for each state folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from laughline.errors import LaughlineError
from laughline.store.database import make_state_dir, refuse_newer, store_errors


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
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRunningError(f"{state_dir}: another listener is already using this folder") from None
        yield
    finally:
        os.close(folder)
