"""Synthetic speech whose pitch, loudness and timing are known."""

import numpy as np

RATE = 16_000
_HARMONICS = [np.sin(2 * np.pi * n * np.arange(4096) / 4096 + n * n) / n for n in range(1, 16)]
_WAVE = sum(_HARMONICS)
_VOWELS = np.array([_WAVE, sum(_HARMONICS[:7]) + 0.03 * sum(_HARMONICS[7:])])  # a bright one and a dull one


def speech(
    seconds=20, f0_hz=130, *, f0_sd=2.5, pause_s=0.6, syllable_hz=5, speeding=0, loudness_sd=0, seed=0
):
    """Return phrases of two seconds. `speeding` is the rise of the rate from start to end, over its mean."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(seconds * RATE)) / RATE
    knots = np.arange(0, seconds + 1, 0.2)
    contour = np.interp(time, knots, rng.uniform(-1, 1, len(knots)))
    phrase, into = np.divmod(time, 2 + pause_s)
    speaking = into < 2
    contour = (contour - contour[speaking].mean()) / contour[speaking].std()
    cycles = np.cumsum(f0_hz * 2 ** (f0_sd * contour / 12)) / RATE
    counts = np.round(2 * syllable_hz * (1 + speeding * ((phrase * (2 + pause_s) + 1) / seconds - 0.5)))
    swell = np.abs(np.sin(np.pi * counts * into / 2)) ** 1.5 + 0.05
    gain = 10 ** (loudness_sd * (-1) ** phrase / 20)
    # A flat voice on one vowel would be a repeated syllable, which is refused.
    vowels = (counts * into / 2).astype(int) % 2 if f0_sd < 2 else 0
    voice = _VOWELS[vowels, (cycles % 1 * len(_WAVE)).astype(int)] * swell * gain * speaking
    return (0.1 * voice + rng.normal(0, 1e-4, len(time))).astype(np.float32)


def tune(seconds=15):
    """Return a melody of held notes."""
    notes = np.repeat(np.random.default_rng(0).integers(0, 12, 3 * seconds), RATE // 3)
    cycles = np.cumsum(150 * 2 ** (notes / 12)) / RATE
    return (0.1 * _WAVE[(cycles % 1 * len(_WAVE)).astype(int)]).astype(np.float32)


def repeated(syllable, rate_hz, sd_ms=0, seconds=6, seed=0):
    """Return a syllable's start, repeated at a known pace with a closure after each, and the intervals."""
    rng = np.random.default_rng(seed)
    intervals = rng.normal(1 / rate_hz, sd_ms / 1000, round(seconds * rate_hz))
    length = min(len(syllable), round(0.65 * RATE / rate_hz))
    fading = syllable[:length] * np.minimum(1, np.linspace(3, 0, length))
    starts = np.round(RATE * (0.5 + np.append(0, intervals.cumsum()))).astype(int)
    samples = rng.normal(0, 1e-4, starts[-1] + RATE)
    for start in starts:
        samples[start : start + length] += fading * rng.uniform(0.7, 1)
    return samples.astype(np.float32), intervals


def pa_ta_ka(rate_hz=6, sd_ms=10, seconds=6):
    vowel = 0.05 * _WAVE[(np.arange(RATE // 4) * 130 / RATE % 1 * len(_WAVE)).astype(int)]
    return repeated(vowel, rate_hz, sd_ms, seconds)[0]
