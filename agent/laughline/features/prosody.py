"""How a laugh's pitch and level move. Echo and noise blur this less than they blur its cepstra."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.pitch import PitchTracker
from laughline.features.signals import Mask, Signal, quantiles

_HOP_SAMPLES = SAMPLE_RATE // 50
_TRACKER = PitchTracker(75, 1100, window_samples=2 * _HOP_SAMPLES, octave_cost=0.04)
_LOUD_DB, _NOTE_DB = -12.0, -20.0  # against the loudest frame. A room adds least to the loud frames
_VOICED_STRENGTH = 0.5
_LEAP_SEMITONES = 3.0  # a larger step between two frames is a new note, or the tracker's mistake
_MODULATION_EDGES_HZ = (0, 2, 4, 6, 9, 14, 25)
_NOTE_RATES_HZ = (2.5, 9.0)
_MODULATION_FFT_SIZE = 1024
# Added before a logarithm: about the least that can be measured of each.
_LEAST_SPREAD, _LEAST_STEP, _LEAST_POWER = 0.1, 0.03, 1e-6

PROSODY_NAMES = [
    *(f"periodicity_p{percentile}" for percentile in (25, 50, 90)),
    *(f"log_pitch_{what}_p{percentile}" for what in ("spread", "step") for percentile in (50, 80)),
    *(f"log_modulation_{low}_{high}_hz" for low, high in pairwise(_MODULATION_EDGES_HZ)),
    *("log_note_rate", "log_level_variation", "mean_note_db", "log_loud_frames", "loud_share"),
]


def prosody(samples: Samples, levels_db: Signal) -> Signal:
    """Return PROSODY_NAMES for a trimmed laugh, given its level in each 20 ms."""
    levels_db = levels_db - levels_db.max()
    is_loud = levels_db > _LOUD_DB
    inner = levels_db[1:-1]
    notes_db = inner[(inner > levels_db[:-2]) & (inner >= levels_db[2:]) & (inner > _NOTE_DB)]
    mean_note_db = notes_db.mean() if len(notes_db) else 0.0
    loudness = [mean_note_db, np.log(is_loud.sum()), is_loud.mean()]
    return np.array([*_pitch_movement(samples, is_loud), *_modulation(10 ** (levels_db / 20)), *loudness])


def _pitch_movement(samples: Samples, is_loud: Mask) -> list[float]:
    """Return the loud frames' periodicity, and how far their pitch strays and steps, in semitones."""
    frames = sliding_window_view(np.pad(samples, _HOP_SAMPLES // 2), len(_TRACKER.window))[::_HOP_SAMPLES]
    correlation, _ = _TRACKER.autocorrelation(_TRACKER.spectra(frames[is_loud]))
    (f0_hz,), (strength,) = _TRACKER.candidates(correlation, 1)
    semitones = np.full(len(frames), np.nan)
    semitones[is_loud] = np.where(strength > _VOICED_STRENGTH, 12 * np.log2(f0_hz), np.nan)
    voiced, steps = semitones[np.isfinite(semitones)], np.abs(np.diff(semitones))
    steps = steps[steps < _LEAP_SEMITONES]
    # With too little voice to tell, these are a usual laugh's. Octaves are folded, as trackers confuse them.
    spreads = np.abs((voiced - np.median(voiced) + 6) % 12 - 6) if len(voiced) > 2 else np.array([1.0])
    steps = steps if len(steps) > 2 else np.array([0.35, 0.7])
    return [
        *quantiles(strength.clip(0, 1), [0.25, 0.5, 0.9]),
        *np.log(quantiles(spreads, [0.5, 0.8]) + _LEAST_SPREAD),
        *np.log(quantiles(steps, [0.5, 0.8]) + _LEAST_STEP),
    ]


def _modulation(envelope: Signal) -> list[float]:
    """Return the envelope's power in each band of modulation, its rate of notes, and its whole variation."""
    relative = envelope / envelope.mean() - 1
    size = max(_MODULATION_FFT_SIZE, len(envelope))
    power = np.abs(np.fft.rfft(relative, size)) ** 2 / len(envelope) + _LEAST_POWER
    hz = np.fft.rfftfreq(size, _HOP_SAMPLES / SAMPLE_RATE)
    bands = [np.log(power[(hz >= low) & (hz < high)].mean()) for low, high in pairwise(_MODULATION_EDGES_HZ)]
    is_rate = (hz > _NOTE_RATES_HZ[0]) & (hz < _NOTE_RATES_HZ[1])
    log_rate = float(np.average(np.log(hz[is_rate]), weights=power[is_rate] ** 2))
    return [*bands, log_rate, float(np.log(relative.var() + _LEAST_POWER) / 2)]
