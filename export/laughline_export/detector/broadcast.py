"""What a studio and a television set do to a sound. No broadcast audio may be trained on, so it is made."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from laughline.audio import SAMPLE_RATE, Samples
from laughline_export.augment import active_rms, at_level_of
from laughline_export.detector.voices import istft, stft

_GAIN_HOP = 80  # samples; a compressor's gain is smooth at this scale


def transmitted(samples: Samples, rng: Generator) -> Samples:
    """Compress a sound's dynamics and, half of the time, pass it through a lossy codec."""
    compressed = _compressed(samples, rng)
    return at_level_of(_coded(compressed, rng) if rng.random() < 0.5 else compressed, samples)


def through_a_loudspeaker(samples: Samples, rng: Generator) -> Samples:
    """Play a sound on a small driver in a plastic case: no bass, a few resonances, and some distortion."""
    driven = np.tanh(samples * np.float32(rng.uniform(0.02, 0.35) / (active_rms(samples) + 1e-9)))
    sections = [
        *signal.butter(rng.choice([2, 4]), rng.uniform(150, 500), "highpass", fs=SAMPLE_RATE, output="sos"),
        *signal.butter(1, rng.uniform(3500, 7900), fs=SAMPLE_RATE, output="sos"),
    ]
    for hz in np.exp(rng.uniform(np.log(400), np.log(6000), 4)):
        band, poles = signal.iirpeak(hz, rng.uniform(2, 7), SAMPLE_RATE)
        sections.append(np.r_[poles + (10 ** (rng.uniform(-8, 9) / 20) - 1) * band, poles])
    return at_level_of(signal.sosfilt(sections, driven), samples)


def _compressed(samples: Samples, rng: Generator) -> Samples:
    power = np.pad(samples**2, (0, -len(samples) % _GAIN_HOP)).reshape(-1, _GAIN_HOP).mean(axis=1)
    hold = int(rng.integers(4, 40))  # a release of 20 to 200 ms
    held = ndimage.maximum_filter1d(power, hold, origin=(hold - 1) // 2)
    threshold = active_rms(samples) ** 2 * 10 ** (rng.uniform(-20, -3) / 10) + 1e-18
    gain = np.maximum(1, held / threshold) ** (-(1 - 1 / rng.uniform(2, 8)) / 2)
    return np.asarray(
        samples * ndimage.uniform_filter1d(gain.repeat(_GAIN_HOP), 2 * _GAIN_HOP)[: len(samples)], np.float32
    )


def _coded(samples: Samples, rng: Generator) -> Samples:
    """Imitate a transform codec: drop the treble, and round each frame coarsely, which leaves holes."""
    spectra = stft(samples)
    spectra[:, int(spectra.shape[1] * rng.uniform(0.45, 1.1)) :] = 0
    step = np.abs(spectra).max(axis=1, keepdims=True) * np.float32(10 ** (rng.uniform(-55, -30) / 20)) + 1e-9
    return istft(np.round(spectra / step) * step, len(samples))
