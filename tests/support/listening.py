"""The real `laughline listen`, as a process."""

import subprocess
from contextlib import contextmanager

from laughline.device.listener.status import live, read_status
from laughline.host.settings import Settings
from tests.support.commands import LAUGHLINE, wait_for

RECOVERY_S = 15


class ListenerProcess:
    def __init__(self, process, state_dir, log):
        self.process, self.state_dir, self._log = process, state_dir, log
        self.settings = Settings(state_dir=str(state_dir), time_zone="UTC")

    @property
    def log(self):
        return self._log.read_text()

    def wait_until(self, reason, seconds=RECOVERY_S):
        """Return the listener's account of itself, once it gives this reason."""
        return wait_for(lambda: (state := live(self.settings)).reason == reason and state, seconds)

    def status(self):
        return read_status(self.settings)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(15) == 0, self.log
        assert "Traceback" not in self.log


@contextmanager
def listening(state_dir, environment, *arguments, wrapper=()):
    log = state_dir.with_name("listener.log")
    command = [*wrapper, *LAUGHLINE, "listen", "--state-dir", state_dir, *arguments]
    with (
        log.open("a") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            listener = ListenerProcess(process, state_dir, log)
            wait_for(lambda: process.poll() is not None or live(listener.settings).state != "not_running")
            assert process.poll() is None, listener.log
            yield listener
        finally:
            process.kill()
