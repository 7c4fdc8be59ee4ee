"""Keeps a microphone open while it is wanted, without ever making its caller wait."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laughline.audio import Samples
from laughline.audio.devices import Capture, open_capture
from laughline.audio.resample import Resampler
from laughline.errors import LaughlineError

_RETRY_S = 2.0


@dataclass(frozen=True)
class Reading:
    samples: Samples  # 16 kHz mono
    raw: Samples  # as the device gave them: (frames, channels)
    seconds: float
    gap_follows: bool


NOTHING = Reading(np.empty(0, np.float32), np.empty((0, 1), np.float32), 0.0, gap_follows=False)


class Microphone:
    """PortAudio hangs while a sound server is frozen, so a thread of its own opens and closes the stream."""

    def __init__(self, name: str | None, opener: Callable[[str | None], Capture] = open_capture) -> None:
        self.name = name or ""
        self.fault: LaughlineError | None = None  # why the last attempt to open it failed
        self._requested, self._opener = name, opener
        self._capture: Capture | None = None  # the stream to read
        self._holds_stream = False
        self._resampled: tuple[Capture, Resampler] | None = None
        self._wanted = False
        self._busy_since: float | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._keep, name="microphone", daemon=True).start()

    @property
    def is_wanted(self) -> bool:
        return self._wanted

    @property
    def is_open(self) -> bool:
        return self._capture is not None

    @property
    def hung_seconds(self) -> float:
        """How long the present call to PortAudio has lasted."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def want(self, wanted: bool) -> None:
        if wanted != self._wanted:
            with self._changed:
                self._wanted = wanted
                self.reopen()

    def reopen(self) -> None:
        """Drop the stream and its unread audio. A new one opens if one is wanted."""
        with self._changed:
            self._capture = self._resampled = None
            self._changed.notify_all()

    def close(self, timeout_s: float) -> bool:
        """Return whether the stream closed in time."""
        self.want(False)
        with self._changed:
            return self._changed.wait_for(lambda: not self._holds_stream, timeout_s)

    def read(self) -> Reading:
        capture = self._capture
        if capture is None:
            return NOTHING
        if self._resampled is None or self._resampled[0] is not capture:
            self._resampled = capture, Resampler(capture.rate)
        raw, gap_follows = capture.ring.read()
        samples = self._resampled[1].push(
            np.nan_to_num(raw, copy=False, posinf=1, neginf=-1), last=gap_follows
        )
        if gap_follows:
            self._resampled = None
        return Reading(samples, raw, len(raw) / capture.rate, gap_follows)

    def _keep(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted)
                self._holds_stream = True
            self._busy_since = time.monotonic()
            try:
                self._hold(self._opener(self._requested))
            except LaughlineError as error:
                self.fault = error
            self._busy_since = None
            with self._changed:
                self._holds_stream = False
                self._changed.notify_all()
                if self.fault is not None:
                    self._changed.wait_for(lambda: not self._wanted, _RETRY_S)

    def _hold(self, capture: Capture) -> None:
        self.name = self._requested = capture.name  # once it is unplugged, a like name must not stand in
        self.fault = self._busy_since = None
        with self._changed:
            self._capture = capture if self._wanted else None
            self._changed.wait_for(lambda: self._capture is None)
        self._busy_since = time.monotonic()
        capture.close()
