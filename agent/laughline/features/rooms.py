"""Plays a sound in simulated rooms. A device does this too, so it needs numpy alone."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.signals import fast_length

# These ranges cover all but the extremes of 27 responses that were measured in seven homes.
_RT60_S = (0.3, 1.0)
_FAR_DIRECT_DB = (-13.0, 2.0)  # the direct-to-reverberant ratio
_NEAR_DIRECT_DB = (8.0, 25.0)  # the same rooms, within arm's length
_OCTAVES_HZ = 62.5 * 2.0 ** np.arange(8)
_OCTAVE_SD_DB, _TILT_SD_DB = 3.0, 1.5  # of each octave's gain, and of the slope for each octave
_REFLECTIONS = 12
_LN_1000 = 6.908  # an amplitude falls by 60 dB over RT60
_ACTIVE_RANGE_DB = 25.0  # frames this near the loudest one are the sound itself
_FRAME_SAMPLES = SAMPLE_RATE // 50


def room_response(rng: Generator, *, far: bool) -> Samples:
    """Return a random room's impulse response: a direct path, early reflections, and a diffuse tail."""
    rt60_s = rng.uniform(*_RT60_S)
    time_s = np.arange(round(rt60_s * SAMPLE_RATE)) / SAMPLE_RATE
    noise = rng.standard_normal(len(time_s))
    noise[rng.integers(SAMPLE_RATE // 300, SAMPLE_RATE // 30, _REFLECTIONS)] *= rng.uniform(2, 12)
    bass = np.convolve(noise, np.full(4, 0.25), "same")
    decay = -_LN_1000 * time_s / rt60_s
    response = bass * np.exp(decay) + (noise - bass) * np.exp(decay * rng.uniform(1.0, 1.6))  # treble first
    response[time_s < rng.uniform(0.003, 0.008)] = 0
    direct_db = rng.uniform(*(_FAR_DIRECT_DB if far else _NEAR_DIRECT_DB))
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(response, np.float32)


def through(samples: Samples, response: Samples, rng: Generator) -> Samples:
    """Return a sound through an impulse response and a random microphone, at the same length and level."""
    response = response[: len(samples)]
    size = fast_length(len(samples) + len(response))
    gain_db = rng.normal(0, _OCTAVE_SD_DB, len(_OCTAVES_HZ))
    gain_db += rng.normal(0, _TILT_SD_DB) * np.arange(len(_OCTAVES_HZ))
    # Scaled, since numpy's unscaled FFT works in double precision.
    spectrum = np.fft.rfft(samples, size, norm="ortho") * np.fft.rfft(response, size, norm="ortho")
    heard = np.fft.irfft(spectrum * _gains(gain_db, size))[: len(samples)]
    return np.asarray(heard * (np.linalg.norm(samples) / max(np.linalg.norm(heard), 1e-12)), np.float32)


def with_noise(samples: Samples, rng: Generator, snr_db: float) -> Samples:
    """Add steady noise, from white to brown, `snr_db` under the sound's active part."""
    size = fast_length(len(samples))
    fall_db = max(0.0, rng.uniform(-3, 6))  # for each octave. A third are white, as a microphone's hiss is
    white = rng.standard_normal(size + 2, np.float32).view(np.complex64)
    noise = np.fft.irfft(white * _gains(-fall_db * np.arange(len(_OCTAVES_HZ)), size))[: len(samples)]
    return np.asarray(
        samples + noise * (_active_rms(samples) * 10 ** (-snr_db / 20) / noise.std()), np.float32
    )


def _gains(octaves_db: NDArray[np.floating], size: int) -> NDArray[np.float32]:
    """Return each FFT bin's gain, from one for each octave."""
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    return np.asarray(np.interp(hz, _OCTAVES_HZ, 10 ** (octaves_db / 20)), np.float32)


def _active_rms(samples: Samples) -> float:
    frames = samples[: len(samples) // _FRAME_SAMPLES * _FRAME_SAMPLES].reshape(-1, _FRAME_SAMPLES)
    power = np.mean(frames**2, axis=1)
    return float(np.sqrt(power[power >= power.max() * 10 ** (-_ACTIVE_RANGE_DB / 10)].mean()))
