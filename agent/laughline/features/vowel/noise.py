"""How far a vowel stands above its room, and which measures hold there."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.measures import MEASURE_NAMES
from laughline.features.signals import (
    HOP_SAMPLES,
    Mask,
    Signal,
    band_pass,
    centred_frames,
    decibels,
    frame_means,
    moving_mean,
)
from laughline.features.spectra import windowed_power
from laughline.features.vowel.track import PitchTrack

_BAND_HZ = (200, 3600)
_LEVEL_SAMPLES = 320
_ROOM_FRAMES = 20
_ECHO_FRAMES = 30
_ZEROS_REACH_FRAMES = 5
WINDOW = np.blackman(1024)  # long enough to show the valleys between a low voice's harmonics
_VALLEY_BINS = 16  # 250 Hz
_GATED_DB = 80  # no room is this far under a voice
# Up to each frequency, a voice by itself has a valley this deep, even a hoarse one: noise fills a shallower.
_SHALLOWEST_VALLEY_DB = {7200: 36, 3700: 21}

# By the start of their names. Down to its limit, noise shifts a measure's median by under 0.4 of the SD
# between people, and moves nine scores in ten by under 0.1. `python -m benchmarks.vowel` checks both.
MIN_SCORED_SNR_DB = 30
_MIN_SNR_DB = {
    20: ("phonation", "f0_sd", "tremor", "amplitude_tremor", "ppe"),
    25: ("jitter", "shimmer", "rpde"),
    30: ("hnr", "envelope", "mfcc", "delta"),
    35: ("cpps",),
}
_MOVED_BY_CODECS = ("shimmer", "hnr", "cpps", "envelope", "rpde", "mfcc", "delta")


def snr_db(samples: Samples, signal: Signal, track: PitchTrack, vowel: slice) -> float:
    """Return the level of the frames `vowel` over the room, or infinity if nothing shows a room.

    `samples` are the take as it was recorded, and `signal` is the same without its hum and rumble.
    """
    level_db = decibels(
        np.abs(frame_means(band_pass(signal.astype(np.float32), *_BAND_HZ) ** 2, _LEVEL_SAMPLES))
    )
    under_db = np.percentile(level_db[vowel], 75) - level_db
    is_room = ~track.voiced & ~_near_zeros(samples)
    is_room[vowel.start : vowel.stop + _ECHO_FRAMES] = False
    if is_room.sum() >= _ROOM_FRAMES:
        # What lies around a vowel also holds breaths and false starts, so the room is the quietest of it.
        heard_db = np.percentile(under_db[is_room], 90)
        if heard_db < _GATED_DB:
            return float(heard_db)
    return _valley_snr_db(centred_frames(signal, len(WINDOW))[vowel][::4])


def _near_zeros(samples: Samples) -> Mask:
    """Mark the frames that touch digital silence, which tells nothing of the room."""
    is_constant = frame_means(np.diff(samples, prepend=samples[0]) != 0, HOP_SAMPLES) == 0
    return moving_mean(is_constant.astype(float), _ZEROS_REACH_FRAMES) > 0


def _valley_snr_db(frames: Signal) -> float:
    """Return the SNR from the valleys of the vowel's spectrum, which noise fills even in a gated take."""
    spectrum = windowed_power(frames, WINDOW, len(WINDOW)).mean(axis=0)
    low, high = map(_bin, _BAND_HZ)
    for top_hz, limit_db in _SHALLOWEST_VALLEY_DB.items():
        stretches = sliding_window_view(spectrum[low : _bin(top_hz)], _VALLEY_BINS)[::_VALLEY_BINS]
        floor = np.percentile(stretches, 25, axis=1).min()
        mean_db, floor_db = decibels(np.array([spectrum[:high].sum() / (high - low), floor]))
        if (valley_db := mean_db - floor_db) < limit_db:
            return float(valley_db)
    return np.inf


def _bin(hz: int) -> int:
    return hz * len(WINDOW) // SAMPLE_RATE


def withheld(snr_db: float, *, is_lossy: bool) -> set[str]:
    """Return the measures that would tell of the room or the codec more than of the voice."""
    return {
        name
        for name in MEASURE_NAMES
        if any(snr_db < limit and name.startswith(starts) for limit, starts in _MIN_SNR_DB.items())
        or (is_lossy and name.startswith(_MOVED_BY_CODECS))
    }
