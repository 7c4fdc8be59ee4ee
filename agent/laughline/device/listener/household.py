"""The household's controls. Each goes through the listener if it runs, and holds as well if it does not."""

import time
from contextlib import suppress

from laughline.data.errors import LaughlineError
from laughline.device.clock import Clock
from laughline.device.listener.ambient import AMBIENT_FILE, read_ambient, write_ambient
from laughline.device.listener.control import NotRunningError, ask
from laughline.device.listener.lock import sole_listener
from laughline.device.listener.mute import Mute, write_mute
from laughline.device.listener.status import Live, live
from laughline.device.store import consents, erasure
from laughline.device.store.database import open_store, refuse_newer, transaction
from laughline.host.settings import Settings


def mute(settings: Settings, seconds: float | None = None) -> Live:
    """Close the microphone. The file comes first, so that a listener which is starting or hung obeys too."""
    now = Clock(always_trusted=settings.trust_clock).now()
    return _switch(settings, Mute(seconds).at(now), "mute", seconds=seconds)


def unmute(settings: Settings) -> Live:
    return _switch(settings, None, "unmute")


def allow_ambient(settings: Settings, *, is_allowed: bool) -> None:
    """Say whether the device may listen between checks."""
    refuse_newer(settings.state_path)
    write_ambient(settings.state_path, is_allowed=is_allowed)
    # The file is what the listener obeys, so the answer holds even while the database is out of reach.
    with suppress(LaughlineError), open_store(settings.state_path) as connection, transaction(connection):
        if is_allowed:
            consents.give(connection, "", "listening", time.time())
        else:
            consents.end(connection, settings.state_path, "", ["listening"], time.time())
    with suppress(LaughlineError):  # it reads the file at its next tick in any case
        ask(settings.state_path, "check_recall", timeout_s=2)


def erase(settings: Settings) -> None:
    """Erase the store. The next household must say its own yes to listening, and a no stands."""
    try:
        ask(settings.state_path, "erase", timeout_s=120)
    except NotRunningError:
        with sole_listener(settings.state_path):
            erasure.erase(settings.state_path)
    if read_ambient(settings.state_path):
        (settings.state_path / AMBIENT_FILE).unlink()


def _switch(settings: Settings, mute: Mute | None, command: str, **arguments: object) -> Live:
    refuse_newer(settings.state_path)
    try:
        write_mute(settings.state_path, mute)
    except OSError:
        if live(settings).state == "not_running":
            raise
    return live(settings, command, **arguments)
