"""Prepares talk for training, as rooms and narrow microphones deliver it."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import fft

from laughline.audio import SAMPLE_RATE, Samples
from laughline_export.augment import across_a_room, reverberate

_CLOSE_SHARE = 0.25
_PAUSE_DB, _PAUSE_STEP_SAMPLES = 30, 2560
_TELEPHONE_HZ = (300, 3400)


def random_response(rng: Generator, measured: Sequence[Samples]) -> Samples:
    """Return a second of a room's impulse response, mostly from afar."""
    click = np.zeros(SAMPLE_RATE, np.float32)
    click[0] = 1
    if rng.random() < _CLOSE_SHARE:
        return reverberate(click, rng, direct_db=rng.uniform(3, 25))
    return across_a_room(click, rng, measured)


def telephone_band(samples: Samples) -> Samples:
    size, (low_hz, high_hz) = fft.next_fast_len(len(samples), real=True), _TELEPHONE_HZ
    hz = np.maximum(fft.rfftfreq(size, 1 / SAMPLE_RATE), 1)
    gain = ((1 + (low_hz / hz) ** 8) * (1 + (hz / high_hz) ** 40)) ** -0.5
    return np.asarray(fft.irfft(fft.rfft(samples, size) * gain, size)[: len(samples)], np.float32)


def without_pauses(sound: Samples) -> Samples:
    steps = np.pad(sound, (0, -len(sound) % _PAUSE_STEP_SAMPLES)).reshape(-1, _PAUSE_STEP_SAMPLES)
    power = np.einsum("ij,ij->i", steps, steps)
    return np.asarray(steps[power >= np.quantile(power, 0.95) * 10 ** (-_PAUSE_DB / 10)].ravel())
