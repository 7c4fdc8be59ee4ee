"""Keeps a broker to one collector. Two share a login, so each would drop the other's connection for ever."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from laughline.data.errors import LaughlineError
from laughline.link.transport import Account

_BRIEF_S = 6  # a collector that was dropped is back well within this
_MAX_DROPS = 3


class SecondCollectorError(LaughlineError):
    """Another collector has the broker."""


@contextmanager
def only_collector(account: Account) -> Iterator[None]:
    """Refuse a second collector on this computer. The lock is on the password's file, which both read."""
    with account.password_file.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SecondCollectorError(
                "a collector is already running on this computer, and a broker can have only one"
            ) from None
        yield


class Drops:
    """Recognises a collector on another computer, by connections that the broker takes and soon drops."""

    def __init__(self) -> None:
        self._in_a_row, self._was_first = 0, False

    def note(self, held_s: float | None) -> None:
        """Note how long a connection lasted, or None if it failed to open. The later collector gives way."""
        is_brief = held_s is not None and held_s < _BRIEF_S
        self._in_a_row = self._in_a_row + 1 if is_brief else 0
        self._was_first |= held_s is not None and not is_brief
        if self._in_a_row >= (2 * _MAX_DROPS if self._was_first else _MAX_DROPS):
            raise SecondCollectorError(
                "the broker keeps dropping this collector, as it does when another is already running with "
                "the same login. A broker can have only one"
            )
