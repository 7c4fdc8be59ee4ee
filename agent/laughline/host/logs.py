"""Logs for journald. They tell of the device's health, and never of a laugh."""

import logging
import os
import sys
from collections import defaultdict, deque
from time import monotonic

log = logging.getLogger("laughline")
log.addHandler(logging.NullHandler())

_BURST, _PERIOD_S = 10, 600
_SYSLOG_PRIORITY = {logging.ERROR: 3, logging.WARNING: 4}


class RateLimit(logging.Filter):
    """Passes each kind of message ten times in ten minutes, so that a loose plug cannot fill the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._times: dict[object, deque[float]] = defaultdict(lambda: deque(maxlen=_BURST))

    def filter(self, record: logging.LogRecord) -> bool:
        times = self._times[record.msg]
        if len(times) == _BURST and monotonic() - times[0] < _PERIOD_S:
            return False
        times.append(monotonic())
        return True


class _JournalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"<{_SYSLOG_PRIORITY.get(record.levelno, 6)}>{' '.join(record.getMessage().split())}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    if "JOURNAL_STREAM" in os.environ:
        handler.setFormatter(_JournalFormatter())
    handler.addFilter(RateLimit())
    log.handlers = [handler]
    log.setLevel(logging.INFO)


def silence_native_libraries() -> None:
    """Drop all but Python's own error output: ALSA and PortAudio print a screenful at each failed open."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
