"""What a clinician can read of one laugh."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import HOP_SAMPLES, SLOT_S
from laughline.detect.bursts import burst_frames, level_peaks, onset_strength
from laughline.detect.levels import levels_db, sounding, sounding_db
from laughline.detect.voicing import voiced_share
from laughline.features.pitch import pitch_track

_BOUT_GAP_S = 0.5  # a longer wait for the next note is a breath, and not part of the rhythm
_CLIPPED = 0.98


@dataclass(frozen=True, slots=True)
class LaughMeasures:
    duration_s: float
    bursts: int
    burst_rate_hz: float | None  # None without two bursts in one bout
    level_db: float  # of the sounding part, above the noise floor
    voiced_share: float
    pitch_hz: float | None  # None if unvoiced
    clipped_share: float


def measure_laugh(samples: Samples, floor_db: float) -> LaughMeasures:
    """Measure a trimmed laugh of at least one slot."""
    onsets = onset_strength(samples)
    bursts = burst_frames(onsets)
    return replace(
        measure_laugh_by_level(samples, floor_db),
        bursts=len(bursts),
        burst_rate_hz=_rate_hz(np.diff(bursts) * HOP_SAMPLES / SAMPLE_RATE),
        voiced_share=voiced_share(samples, onsets),
    )


def measure_laugh_by_level(samples: Samples, floor_db: float) -> LaughMeasures:
    """Measure a laugh with its bursts and voicing taken from the loud slots, which a room's echo blurs.

    Detectors with no encoder keep these measures, so that their stored series do not jump.
    """
    levels = levels_db(samples)
    is_sounding, peaks = sounding(levels), level_peaks(levels)
    pitches = pitch_track(samples)[is_sounding]
    voiced = pitches[~np.isnan(pitches)]
    return LaughMeasures(
        duration_s=len(samples) / SAMPLE_RATE,
        bursts=len(peaks),
        burst_rate_hz=_rate_hz(np.diff(peaks) * SLOT_S),
        level_db=sounding_db(levels) - floor_db,
        voiced_share=len(voiced) / len(pitches),
        pitch_hz=float(np.median(voiced)) if len(voiced) >= 3 else None,
        clipped_share=float(np.mean((samples >= _CLIPPED) | (samples <= -_CLIPPED))),
    )


def _rate_hz(intervals_s: NDArray[np.floating]) -> float | None:
    within_bouts = intervals_s[intervals_s <= _BOUT_GAP_S]
    return float(1 / within_bouts.mean()) if len(within_bouts) else None
