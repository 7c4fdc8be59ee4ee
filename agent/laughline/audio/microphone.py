"""Keeps a microphone open while it is wanted, without ever making its caller wait."""

import threading
import time
from dataclasses import dataclass

import numpy as np

from laughline.audio import Samples
from laughline.audio.channels import ChannelSelector
from laughline.audio.devices import Capture, MicrophoneError, choose, list_microphones, open_capture
from laughline.audio.offset import OffsetRemover
from laughline.audio.resample import Resampler
from laughline.data.errors import LaughlineError

QUICK_BLOCK_S = 0.08  # while someone watches a screen
LONG_BLOCK_S = 1.0  # otherwise: each wake-up costs more than the work that it does
_RETRY_S = 2.0


@dataclass(frozen=True)
class Reading:
    samples: Samples  # 16 kHz mono
    raw: Samples  # the channel in use, as the device gave it
    seconds: float
    gap_follows: bool
    is_first: bool = False  # of a stream, so it does not continue the reading before


NOTHING = Reading(np.empty(0, np.float32), np.empty(0, np.float32), 0.0, gap_follows=False)


class _Converter:
    """Turns what one stream delivers into readings."""

    def __init__(self, capture: Capture, selector: ChannelSelector) -> None:
        self.capture, self._selector = capture, selector
        self._resampler, self._offset = Resampler(capture.rate), OffsetRemover()
        self.is_new = True

    def read(self, channel: int | None) -> Reading:
        frames, gap_follows = self.capture.ring.read()
        if not (len(frames) or gap_follows):
            return NOTHING
        if not np.isfinite(frames.sum()):
            np.nan_to_num(frames, copy=False, posinf=1, neginf=-1)
        if channel is None and self.capture.channels > 1:
            before = self._selector.channel
            if (channel := self._selector.select(frames)) != before:
                self._offset = OffsetRemover()
        raw = np.ascontiguousarray(frames[:, channel or 0])
        samples = self._resampler.push(self._offset.remove(raw), last=gap_follows)
        if gap_follows:
            self._resampler = Resampler(self.capture.rate)
        is_first, self.is_new = self.is_new, False
        return Reading(samples, raw, len(raw) / self.capture.rate, gap_follows, is_first)


class Microphone:
    """Opens and closes the stream in a thread of its own, since PortAudio hangs on a frozen sound server.

    `channel` counts from 1. Without it, the channel that hears the room is used.
    """

    def __init__(self, name: str | None, channel: int | None = None) -> None:
        self.name = name or ""
        self.address = ""  # of its sound card
        self.fault: LaughlineError | None = None  # why the last attempt to open it failed
        self._requested, self._channel = name, channel
        self._block_s = LONG_BLOCK_S
        self._stream: _Converter | None = None
        self._selector: tuple[object, ChannelSelector] | None = None  # it outlasts a stream
        self._holds_stream = False
        self._wanted = self._is_look_due = False
        self._busy_since: float | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._keep, name="microphone", daemon=True).start()

    @property
    def is_wanted(self) -> bool:
        return self._wanted

    @property
    def is_open(self) -> bool:
        return self._stream is not None

    @property
    def is_flowing(self) -> bool:
        """Whether the open stream has delivered anything yet."""
        stream = self._stream
        return stream is not None and not stream.is_new

    @property
    def hung_seconds(self) -> float:
        """How long the present call to PortAudio has lasted."""
        since = self._busy_since
        return 0.0 if since is None else time.monotonic() - since

    def want(self, wanted: bool) -> None:
        if wanted != self._wanted:
            with self._changed:
                self._wanted, self.fault = wanted, None  # it may have been put right while it was closed
                self.reopen()

    def look(self) -> None:
        """Find out, without opening it, whether a closed microphone is there. If not, `fault` will say."""
        with self._changed:
            self._is_look_due = True
            self._changed.notify_all()

    def set_block(self, seconds: float) -> None:
        """Set how much audio comes at a time. That takes a new stream, and so costs up to a block."""
        if seconds != self._block_s:
            with self._changed:
                self._block_s = seconds
                self.reopen()

    def reopen(self) -> None:
        """Drop the stream and its unread audio. A new one opens if one is wanted."""
        with self._changed:
            self._stream = None
            self._changed.notify_all()

    def close(self, timeout_s: float) -> bool:
        """Close the stream, and return whether it closed in time."""
        self.want(False)
        with self._changed:
            return self._changed.wait_for(lambda: not self._holds_stream, timeout_s)

    def read(self) -> Reading:
        stream = self._stream
        index = None if self._channel is None else self._channel - 1
        return NOTHING if stream is None else stream.read(index)

    def _keep(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted or self._is_look_due)
                self._holds_stream, self._is_look_due, block_s = self._wanted, False, self._block_s
            self._busy_since = time.monotonic()
            try:
                if self._holds_stream:
                    self._hold(open_capture(self._requested, block_s, self.reopen), block_s)
                else:
                    choose(list_microphones(), self._requested)
                    self.fault = None
            except LaughlineError as error:
                self.fault = error
            self._busy_since = None
            with self._changed:
                self._holds_stream = False
                self._changed.notify_all()
                if self.fault is not None:
                    self._changed.wait_for(lambda: not self._wanted, _RETRY_S)

    def _hold(self, capture: Capture, block_s: float) -> None:
        try:
            if (self._channel or 1) > capture.channels:
                raise MicrophoneError(
                    f"`channel` is {self._channel}, but {capture.name!r} has only {capture.channels}"
                )
            self._requested = capture.device.name  # once it is unplugged, a like name must not stand in
            self.name, self.address = capture.name, capture.address
            self.fault = self._busy_since = None
            stream = _Converter(capture, self._selector_for(capture))
            with self._changed:
                self._stream = stream if self._wanted and block_s == self._block_s else None
                self._changed.wait_for(lambda: self._stream is None)
        finally:
            self._busy_since = time.monotonic()
            capture.close()

    def _selector_for(self, capture: Capture) -> ChannelSelector:
        key = capture.name, capture.rate, capture.channels
        if self._selector is None or self._selector[0] != key:
            self._selector = key, ChannelSelector(capture.rate, capture.channels)
        return self._selector[1]
