"""Whether what the microphone delivers is fit to listen to."""

from typing import NamedTuple

import numpy as np

from laughline.audio import Samples
from laughline.data.records import Reason
from laughline.device.listener.gate import GateDetector

# Ordinary talk, a metre from a microphone at an ordinary gain, is no louder than this.
NOISY_FLOOR_DB = -35.0
_FULL_SCALE = 0.98
_ROUNDING_SPAN = 2 / 32_768  # one step of 16-bit audio to either side
_CLIPPED_SHARE = 0.05
_PATTERN_FRAMES = 256  # even a silent room never repeats this many samples exactly


class Condition(NamedTuple):
    reason: Reason
    detail: str


LISTENING = Condition("listening", "")
SILENT = Condition(
    "microphone_dead",
    "the microphone gives only zeros; check its switch and the mixer, or speak if it has a noise gate",
)
STUCK = Condition("microphone_dead", "the microphone repeats the same samples; replug it")
FAINT = Condition("microphone_dead", "the microphone gives only rounding noise; raise its gain in the mixer")
CLIPPED = Condition("clipped", "the input is clipping; lower the microphone's gain")
NOISY = Condition("too_noisy", "the room is too loud to hear a laugh")
# A fault must outlast a loud laugh, or the zeros with which a stream may start.
_PATIENCE_S = {LISTENING: 0, SILENT: 3, STUCK: 3, CLIPPED: 5, FAINT: 10, NOISY: 10}
SIGNAL_CONDITIONS = frozenset(_PATIENCE_S)


def _diagnose(raw: Samples, low: float, high: float, floor_db: float) -> Condition:
    if low == high == 0:
        return SILENT
    if max(high, -low) >= _FULL_SCALE and np.mean(np.abs(raw) >= _FULL_SCALE) > _CLIPPED_SHARE:
        return CLIPPED
    if _repeats(raw):
        return STUCK
    if high - low <= _ROUNDING_SPAN:
        return FAINT
    return NOISY if floor_db > NOISY_FLOOR_DB else LISTENING


def _repeats(raw: Samples) -> bool:
    data = raw.tobytes()
    period = data.find(data[: _PATTERN_FRAMES * raw.itemsize], 1)
    return period > 0 and data[period:] == data[:-period]


class SignalHealth:
    """Reports a fault once faults of any kind have lasted, and recovery at once."""

    def __init__(self) -> None:
        self.condition = LISTENING
        self.gate = GateDetector()
        self._is_silent = False  # in the last chunk, whether by a gate or by a fault
        self.silence_was: Reason | None = None  # what the last chunk proved of the silence before it
        self._lasted_s = 0.0

    @property
    def may_be_gated(self) -> bool:
        """Whether this silence may be a gate's. If so a check may go on, and its take will tell."""
        return self._is_silent and self.gate.is_possible

    @property
    def is_undecided(self) -> bool:
        """Whether this is silence that later sound may show in another light."""
        return self._is_silent and not self.gate.is_overdue

    def resume(self) -> None:
        """Start afresh after a time with the microphone closed. What is known of its gate stays."""
        self.condition, self._lasted_s = LISTENING, 0.0

    def update(self, raw: Samples, seconds: float, floor_db: float) -> Condition:
        """Judge the next chunk of one channel."""
        low, high = float(raw.min()), float(raw.max())
        found = _diagnose(raw, low, high, floor_db)
        was_silent, self._is_silent = self._is_silent, high - low <= _ROUNDING_SPAN
        if self._is_silent:
            self.silence_was = self.gate.hear_silence(seconds)
            found = LISTENING if self.gate.is_gated else found
        else:
            self.silence_was = self.gate.hear_sound(raw, high - low, seconds, after_silence=was_silent)
        self._lasted_s = 0 if found == LISTENING else self._lasted_s + seconds
        if self._lasted_s >= _PATIENCE_S[found]:
            self.condition = found
        return self.condition
