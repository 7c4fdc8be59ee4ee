"""The real `laughline listen`, as a process."""

import subprocess
import sys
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

        def account():
            assert self.process.poll() is None, f"the listener exited with status {self.process.returncode}"
            state = live(self.settings)
            return state if state.reason == reason else None

        return wait_for(account, seconds)

    def status(self):
        return read_status(self.settings)

    def stop(self):
        self.process.terminate()
        assert self.process.wait(15) == 0, self.log
        assert "Traceback" not in self.log


@contextmanager
def listening(state_dir, environment, *arguments, wrapper=(), **options):
    """Run a listener, with any `options` of Popen. A test that fails shows its log."""
    log = state_dir.with_name("listener.log")
    command = [*wrapper, *LAUGHLINE, "listen", "--state-dir", state_dir, *arguments]
    with (
        log.open("a") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output, **options) as process,
    ):
        try:
            listener = ListenerProcess(process, state_dir, log)
            wait_for(lambda: process.poll() is not None or live(listener.settings).state != "not_running")
            assert process.poll() is None, listener.log
            yield listener
        finally:
            print(
                f"The listener's exit status: {process.poll()}. Its log:\n{log.read_text()}", file=sys.stderr
            )
            process.kill()
