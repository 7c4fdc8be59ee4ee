"""Tells a laugh that came across a room from one near the microphone, by its echo.

A room slows every fall in level, holds a note's harmonics after it has ended, and smooths the waveform. A
flat or breathy voice does only some of that, so a small network weighs all three.
`python -m benchmarks.laugh_echo` fits its weights, and credits what they learnt from.
"""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.settings import Framing
from laughline.features.signals import TINY, Signal, quantiles
from laughline.features.spectra import power_spectra

WEIGHTS_FILE = Path(__file__).with_name("echo.json")
ECHO_NAMES = [f"echo_cue_{number}" for number in range(65)]
LOG_LENGTH = ECHO_NAMES[-1]  # the logarithm of the laugh's number of frames

_BAND_EDGES = (4, 12, 20, 32, 48, 72, 104, 152, 224)  # in bins: 125 Hz to 7 kHz
_HARMONIC_BINS, _ENVELOPE_BINS = slice(4, 132), 16  # up to 4 kHz, and the 500 Hz over which it is levelled
_LOUD_DB, _SOUNDING_DB = -15.0, -20.0  # against the loudest
_DECAY_DB = (-25.0, -10.0)
_LEAST_WEIGHT = 1e-3  # a laugh with no frame of some kind gets the mean of all its frames
_WAVE_SAMPLES = SAMPLE_RATE // 50


class EchoNetwork(msgspec.Struct):
    """One hidden layer of rectified units. The output is the log-odds of a laugh from across a room."""

    hidden_weights: list[list[float]]  # (cues, units)
    hidden_biases: list[float]
    output_weights: list[float]
    output_bias: float


def is_far(cues: Signal) -> bool:
    network = _network()
    hidden = np.maximum(cues @ np.array(network.hidden_weights) + network.hidden_biases, 0)
    return bool(hidden @ network.output_weights + network.output_bias > 0)


def echo_cues(samples: Samples) -> Signal:
    """Return ECHO_NAMES for a trimmed laugh of at least 0.2 s. None depends on the gain."""
    spectra = power_spectra(samples / max(float(np.abs(samples).max()), TINY), Framing()) + 1e-10
    bands_db = 10 * np.log10(np.add.reduceat(spectra, _BAND_EDGES, axis=1)[:, :-1])
    bands_db -= bands_db.max(axis=0)
    cues = []
    for bands in (slice(0, 3), slice(3, 6), slice(6, 8)):
        cues += _slopes(_under_peak(bands_db[:, bands].mean(axis=1)))
    levels_db, bins_db = _under_peak(bands_db[:, :6].mean(axis=1)), 10 * np.log10(spectra[:, _HARMONIC_BINS])
    tail_frames = len(levels_db) - np.flatnonzero(levels_db > _DECAY_DB[1])[-1]
    cues += [*_persistence(bins_db, levels_db), *_peak_changes(bins_db), *_peakedness(samples)]
    return np.array([*cues, np.log(tail_frames), np.log(len(levels_db))])


@cache
def _network() -> EchoNetwork:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=EchoNetwork)


def _under_peak(levels_db: Signal) -> Signal:
    return np.asarray(levels_db - levels_db.max())


def _slopes(levels_db: Signal) -> list[float]:
    """Return how deep a band's dips are, and how fast it falls and rises over 20 and 60 ms."""
    cues = list(quantiles(levels_db, [0.05, 0.5]))
    for lag in (2, 6):
        before, after = levels_db[:-lag], levels_db[lag:]
        cues += list(
            quantiles((after - before)[np.maximum(before, after) > _SOUNDING_DB], [0, 0.1, 0.5, 0.9, 1])
        )
    return cues


def _persistence(bins_db: Signal, levels_db: Signal) -> list[float]:
    """Return how alike the fine spectrum stays as the level rises, falls and decays, under and over 2 kHz."""
    grouped = bins_db.reshape(len(bins_db), -1, _ENVELOPE_BINS)
    fine = (grouped - grouped.mean(axis=2, keepdims=True)).reshape(len(bins_db), 2, -1)
    cues = list(fine[levels_db > _LOUD_DB].mean(axis=0).std(axis=1))  # a room's resonances never move
    fine /= np.sqrt(np.vecdot(fine, fine))[:, :, None] + TINY
    for lag in (2, 5):
        before, after = levels_db[:-lag], levels_db[lag:]
        is_loud, is_falling = np.maximum(before, after) > _LOUD_DB, after <= before
        is_decay = is_falling & (after > _DECAY_DB[0]) & (after < _DECAY_DB[1])
        correlation = np.vecdot(fine[lag:], fine[:-lag])
        for frames in (is_loud & ~is_falling, is_loud & is_falling, is_decay):
            weights = np.where(frames, 1, _LEAST_WEIGHT)
            cues += list(weights @ correlation / weights.sum())
    return cues


def _peak_changes(bins_db: Signal) -> list[float]:
    """Return how fast the strongest harmonics go and come, over 30 and 80 ms."""
    cues: list[float] = []
    for lag in (3, 8):
        before, after = bins_db[:-lag], bins_db[lag:]
        change = after - before
        cues += list(quantiles(change[_under_peak(before) > _SOUNDING_DB], [0.02, 0.2, 0.6]))
        cues += list(quantiles(change[_under_peak(after) > _SOUNDING_DB], [0.5, 0.9]))
    return cues


def _peakedness(samples: Samples) -> Signal:
    """Return the log kurtosis of the loud frames' treble, in which echo fills the gaps between pulses."""
    treble = np.diff(samples.astype(np.float64), 2)
    squares = treble[: len(treble) // _WAVE_SAMPLES * _WAVE_SAMPLES].reshape(-1, _WAVE_SAMPLES) ** 2 + 1e-20
    power = squares.mean(axis=1)
    is_loud = power >= power.max() * 10 ** (_LOUD_DB / 10)
    return np.log(quantiles(np.mean(squares[is_loud] ** 2, axis=1) / power[is_loud] ** 2, [0.1, 0.5, 0.9]))
