"""A take's pitch and level, every 10 ms."""

import numpy as np
from msgspec import Struct

from laughline.features.pitch import PitchTracker, best_path
from laughline.features.signals import Mask, Signal, centred_frames, decibels

FLOOR_HZ = 60  # under the lowest male voice
CEILING_HZ = 600
WINDOW_SAMPLES = 738  # three periods at 65 Hz

_TRACKER = PitchTracker(FLOOR_HZ, CEILING_HZ, window_samples=WINDOW_SAMPLES)
_CANDIDATES = 8
# Telephones turn a held vowel down by as much as 30 dB. What is quieter still is background.
_SILENCE_BELOW_PEAK_DB = 40


class PitchTrack(Struct, frozen=True):
    f0_hz: Signal  # 0 where unvoiced
    level_db: Signal  # relative to full scale

    @property
    def voiced(self) -> Mask:
        return self.f0_hz > 0

    @property
    def semitones(self) -> Signal:
        """Pitch relative to its median, with unvoiced frames interpolated."""
        voiced_hz = self.f0_hz[self.voiced]
        frames = np.arange(len(self.f0_hz))
        semitones: Signal = np.interp(
            frames, frames[self.voiced], 12 * np.log2(voiced_hz / np.median(voiced_hz))
        )
        return semitones

    def __getitem__(self, frames: slice) -> "PitchTrack":
        return PitchTrack(self.f0_hz[frames], self.level_db[frames])


def track_pitch(signal: Signal) -> PitchTrack:
    frames = centred_frames(signal.astype(np.float32), len(_TRACKER.window))
    correlation, power = _TRACKER.autocorrelation(_TRACKER.spectra(frames))
    level_db = decibels(power.astype(np.float64))
    f0_hz, strength = _TRACKER.candidates(correlation, _CANDIDATES)
    strength[:, level_db < level_db.max() - _SILENCE_BELOW_PEAK_DB] = -np.inf
    return PitchTrack(best_path(f0_hz, strength), level_db)
