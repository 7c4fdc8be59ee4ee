"""systemd's readiness and watchdog protocol, sd_notify(3)."""

import os
import re
import socket
from contextlib import suppress


def notify(message: str) -> None:
    """Tell systemd, if it started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.sendto(message.encode(), socket.MSG_DONTWAIT, re.sub("^@", "\0", address))
