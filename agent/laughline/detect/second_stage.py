"""Gives the encoder one window of each candidate, and limits how often it runs."""

import numpy as np
from numpy.typing import NDArray

from laughline.detect import STEP_SAMPLES
from laughline.detect.encoder import ENCODER_STEPS, encode
from laughline.detect.history import History
from laughline.models.runtime import Session

# A token bucket in the stream's own time, so that a file gives the same laughs on any computer.
# Over any long stretch, a processor that needs a whole second for a call spends a quarter of its time here.
STEPS_PER_CALL = 50  # 4 s
SAVED_CALLS = 30  # enough for a laugh every 2 s throughout a guided check of 90 s
_CALLS_FOR_LAUGHS = 25  # of the saved calls, which talk may never take

_CENTRE_WEIGHTS = np.hanning(ENCODER_STEPS + 2)[1:-1]


class SecondStage:
    def __init__(self, encoder: Session, audio: History) -> None:
        self._encoder, self._audio = encoder, audio
        self.reset()

    def reset(self) -> None:
        self._calls_left = float(SAVED_CALLS)
        self._counted_step = 0

    def logits(self, laughter: NDArray[np.float32], start: int, now: int) -> NDArray[np.float32] | None:
        """Return (steps, HEADS) logits of a candidate's most laugh-like part, or None when over the limit.

        `laughter` is the small network's probability at each of the candidate's steps, from step `start`.
        """
        if not self._take_call(now):
            return None
        stop = min(now, start + 1 + int(np.convolve(laughter, _CENTRE_WEIGHTS).argmax()))
        first = stop - ENCODER_STEPS
        logits = encode(self._encoder, self._audio.read(first * STEP_SAMPLES, stop * STEP_SAMPLES))
        return logits[max(0, start - first) : start + len(laughter) - first]

    def spare_call(self, now: int) -> Session | None:
        """Return the encoder for one call that is not about a laugh, if the limit leaves room for it."""
        return self._encoder if self._take_call(now, keep=_CALLS_FOR_LAUGHS) else None

    def _take_call(self, now: int, keep: int = 0) -> bool:
        earned = (now - self._counted_step) / STEPS_PER_CALL
        self._calls_left, self._counted_step = min(SAVED_CALLS, self._calls_left + earned), now
        if self._calls_left < keep + 1:
            return False
        self._calls_left -= 1
        return True
