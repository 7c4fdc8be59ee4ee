"""Makes a laugh flatter in pitch and level, slower and breathier. It is no model of the disease."""

import numpy as np
import parselmouth
import soxr
from parselmouth.praat import call
from scipy import signal
from scipy.ndimage import uniform_filter1d

from laughline.audio import SAMPLE_RATE

_SLOWER, _FLATTER_PITCH, _FLATTER_LEVEL = 0.2, 0.5, 0.3  # at a strength of 1


def psola(laugh, rng, strength=1.0):
    """Praat flattens the pitch and slows the laugh. The breath is white."""
    sound = parselmouth.Sound(laugh.astype(float), SAMPLE_RATE)
    manipulation = call(sound, "To Manipulation", 0.01, 75, 800)
    pitch = call(manipulation, "Extract pitch tier")
    if call(pitch, "Get number of points") > 1:
        mean_hz = call(pitch, "Get mean (points)", 0, 0)
        call(pitch, "Formula", f"{mean_hz} * (self / {mean_hz}) ^ {1 - _FLATTER_PITCH * strength}")
        call([pitch, manipulation], "Replace pitch tier")
    duration = call("Create DurationTier", "slower", 0, sound.duration)
    call(duration, "Add point", 0, 1 + _SLOWER * strength)
    call([duration, manipulation], "Replace duration tier")
    parselmouth.praat.run(f"random_initializeWithSeedUnsafelyButPredictably ({rng.integers(2**31)})")
    voice = _flatter(call(manipulation, "Get resynthesis (overlap-add)").values[0], strength, 0.05, 0.03)
    breath = rng.standard_normal(len(voice)) * _envelope(voice, 0.02)
    return _at_level_of(voice + 0.1 * strength * breath, laugh)


def overlap_add(laugh, rng, strength=1.0):
    """Frames that match in waveform slow the laugh, at its own pitch. The breath is from 1 to 5 kHz."""
    size, hop, search, slower = 512, 256, 100, 1 + _SLOWER * strength
    length, padded, start = int(len(laugh) * slower), np.pad(laugh, (0, 3 * size)), -hop
    voice = np.zeros(length + size)
    for at in range(0, length, hop):
        first = max(0, int(at / slower) - search)
        following = padded[start + hop : start + hop + size]
        start = first + int(np.correlate(padded[first : first + 2 * search + size], following).argmax())
        voice[at : at + size] += np.hanning(size) * padded[start : start + size]
    voice = _flatter(voice[:length], strength, 0.03, 0.01)
    breath = signal.lfilter(
        *signal.butter(2, [1000, 5000], "band", fs=SAMPLE_RATE), rng.standard_normal(length)
    )
    return _at_level_of(voice + 0.18 * strength * breath / breath.std() * _envelope(voice, 0.02), laugh)


def resampled(laugh, rng, strength=1.0):
    """Resampling slows the laugh half as much, and lowers it. The breath has the voice's own spectrum."""
    voice = soxr.resample(laugh, SAMPLE_RATE, SAMPLE_RATE * (1 + _SLOWER * strength / 2)).astype(float)
    voice = _flatter(voice, strength, 0.1, 0.1)
    shape = uniform_filter1d(np.abs(signal.stft(voice, nperseg=256)[2]), 9, axis=0)
    breath = signal.istft(shape * np.exp(2j * np.pi * rng.random(shape.shape)), nperseg=256)[1]
    return _at_level_of(voice + 0.6 * strength * breath[: len(voice)], laugh)


WEAKENINGS = (psola, overlap_add, resampled)


def _flatter(voice, strength, window_s, quietest):
    """Raise the quiet parts, down to `quietest` of the peak."""
    envelope = _envelope(voice, window_s)
    return voice * np.maximum(envelope / envelope.max(), quietest) ** (-_FLATTER_LEVEL * strength)


def _envelope(voice, window_s):
    return np.sqrt(np.abs(uniform_filter1d(voice**2, round(window_s * SAMPLE_RATE))) + 1e-12)


def _at_level_of(voice, laugh):
    return (voice * min(laugh.std() / voice.std(), 0.95 / np.abs(voice).max())).astype(np.float32)
