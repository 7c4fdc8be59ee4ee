"""Has takes measured in a child process, so that the loop never stalls and the listener stays small."""

import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from laughline.audio import Samples
from laughline.data.scores import Observation

LENGTH_BYTES = 4  # before each take's float32 samples
KEEP_INPUTS = "--keep-inputs"


class VowelWorker:
    """Starts the child at once, so that it has loaded by the time that the first take ends."""

    def __init__(self, state_dir: Path, *, keeps_inputs: bool) -> None:
        command = [sys.executable, "-P", "-m", "laughline.device.checks.vowel_child", str(state_dir)]
        command += [KEEP_INPUTS] if keeps_inputs else []
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._thread = ThreadPoolExecutor(1, "vowel-worker")

    def submit(self, samples: Samples) -> Future[Observation | None]:
        """Have a sound measured. The result is None if the child died."""
        return self._thread.submit(self._exchange, samples.tobytes())

    def close(self) -> None:
        self._child.kill()
        self._thread.shutdown()
        with suppress(BrokenPipeError), self._child:
            pass  # leaving the block closes its pipes
        self._child.wait()

    def _exchange(self, take: bytes) -> Observation | None:
        assert self._child.stdin
        assert self._child.stdout
        try:
            self._child.stdin.write(len(take).to_bytes(LENGTH_BYTES) + take)
            self._child.stdin.flush()
            return msgspec.json.decode(self._child.stdout.readline(), type=Observation)
        except (OSError, msgspec.DecodeError):
            return None
