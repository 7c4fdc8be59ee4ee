"""Runs the listener as a service, until a signal stops it."""

import os
import signal
import time
from contextlib import closing
from functools import partial

from laughline.data.errors import InputError
from laughline.device.listener.control import ControlServer
from laughline.device.listener.listener import Listener
from laughline.device.listener.notify import notify
from laughline.device.listener.requests import answer
from laughline.host.logs import log
from laughline.host.memory import keep_memory_off_disk

_WATCHDOG_EVERY_S = 5.0
# Only a new process gets out of a call to PortAudio that has hung this long, so the watchdog goes unfed.
_HUNG_S = 60.0
_CLOSE_WAIT_S = 2.0


def run(listener: Listener) -> bool:
    """Listen until SIGTERM, SIGINT or SIGHUP. Return whether the microphone closed."""
    keep_memory_off_disk()
    stopping: list[int] = []
    wake, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda number, _: stopping.append(number))

    next_feed = 0.0
    with closing(ControlServer(listener.settings.state_path)) as control:
        try:
            while not stopping:
                wait_s = listener.tick()
                if isinstance(listener.microphone.fault, InputError):
                    raise listener.microphone.fault
                control.serve(partial(answer, listener), wait_s=wait_s, wake=wake)
                if time.monotonic() >= next_feed and listener.microphone.hung_seconds < _HUNG_S:
                    state = listener.condition.detail or listener.condition.reason
                    notify(f"READY=1\nWATCHDOG=1\nSTATUS={state}")
                    next_feed = time.monotonic() + _WATCHDOG_EVERY_S
        finally:
            notify("STOPPING=1")
            listener.stop()
    log.info("stopped")
    return listener.microphone.close(_CLOSE_WAIT_S)
