"""Which slots hold sound: a burst of energy, or a fainter sound that webrtcvad takes for a voice."""

import numpy as np
import webrtcvad
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_SAMPLES
from laughline.detect.levels import SILENCE_DB, Levels

# Steady noise strays up to 4 dB above its own floor.
# Half of all laughs are unvoiced, so a burst needs no voice.
BURST_DB = 6.0
_VOICE_DB = 4.0
_RISE_DB = 7.0  # over the sound around it, which may be well above the floor
_MIN_BURST_SLOTS = 3  # a click is shorter than any note
_VAD_AGGRESSIVENESS = 1


class ActivityDetector:
    def __init__(self) -> None:
        self._vad = webrtcvad.Vad(_VAD_AGGRESSIVENESS)
        self._background_db = SILENCE_DB

    def active(self, samples: Samples, levels: Levels, floor_db: float) -> NDArray[np.bool_]:
        """Return a verdict for each slot. The voice detector is asked only where the level leaves doubt."""
        active = levels > floor_db + BURST_DB
        doubtful = np.flatnonzero((levels > floor_db + _VOICE_DB) & ~active)
        if len(doubtful):
            slots = samples.reshape(-1, SLOT_SAMPLES)[doubtful]
            pcm = (slots.clip(-1, 1) * 32767).astype(np.int16)
            active[doubtful] = [self._vad.is_speech(slot.tobytes(), SAMPLE_RATE) for slot in pcm]
        return active

    def has_burst(self, levels: Levels, active: NDArray[np.bool_]) -> bool:
        """Return whether anything in the next block stands out enough to be worth the network's time."""
        earlier_db, self._background_db = self._background_db, float(np.sort(levels)[len(levels) // 4])
        rises = levels > min(earlier_db, self._background_db) + _RISE_DB
        return bool(np.count_nonzero(active & rises) >= _MIN_BURST_SLOTS)
