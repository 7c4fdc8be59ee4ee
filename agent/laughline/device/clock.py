"""The time, and whether to believe it.

A Pi has no clock battery, and boots with the time that it last saved.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

_JUMP_S = 2.0  # a time service corrects less than this gradually
_ASK_EVERY_S = 5.0
_TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
_TIMEX_BYTES = 512  # more than struct timex takes on any architecture


class Now(NamedTuple):
    wall: float  # Unix seconds
    steady: float  # never jumps, and has no meaning but its differences
    trusted: bool


def is_synchronised() -> bool:
    """Whether a time service has set the clock. Only Linux is asked: other systems have a clock battery."""
    if sys.platform != "linux":
        return True
    return ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) not in (-1, _TIME_ERROR)


def _system_time() -> tuple[float, float]:
    return time.time(), time.monotonic()


class Clock:
    """Trusted from the moment that it is synchronised, until it jumps."""

    def __init__(
        self,
        *,
        always_trusted: bool = False,
        read: Callable[[], tuple[float, float]] = _system_time,
        synchronised: Callable[[], bool] = is_synchronised,
    ) -> None:
        self._read = read
        self._always_trusted, self._synchronised = always_trusted, synchronised
        self._offset = self._next_ask = float("-inf")
        self._trusted = False

    def now(self) -> Now:
        wall, steady = self._read()
        jumped = abs(wall - steady - self._offset) > _JUMP_S
        if jumped or (not self._trusted and steady >= self._next_ask):
            self._trusted = self._always_trusted or self._synchronised()
            self._next_ask = steady + _ASK_EVERY_S
        self._offset = wall - steady
        return Now(wall, steady, self._trusted)
