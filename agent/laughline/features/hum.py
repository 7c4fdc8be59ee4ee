"""Finds mains hum, and subtracts it. Unlike a voice, hum keeps its phase for seconds."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.features.signals import TINY, Signal

Phasors = NDArray[np.complexfloating]

STRETCH_S = 4  # a grid's frequency holds for this long
_MAINS_HZ = (50, 60)
_OFFSETS_HZ = np.linspace(-0.25, 0.25, 101)  # a grid keeps within 0.2 Hz
_HARMONICS = np.arange(1, 25)
_LOWEST, _MIN_LOWEST_SHARE = 3, 0.05  # a hum is strong in its first three harmonics, and a vowel in a formant
_BIN_HZ = 5  # so that each harmonic of either mains has a bin of its own
_NEIGHBOURS = np.array([0, -4, -3, 3, 4])  # a line's bin, and those beyond its main lobe
_MIN_STEADINESS = 12  # noise has about 1, and a pure hum about 10 for each second
# Of the loudest frame's power. A fainter hum moves no measure, and a louder one is the sound itself.
_MIN_SHARE, _MAX_SHARE = 1e-4, 0.1
_LEEWAY = 1.5


def without_hum(signal: Signal, rate: int) -> Signal:
    """Return a signal less its hum. One that has none is returned unchanged."""
    stretches = np.array_split(signal, max(1, len(signal) // (STRETCH_S * rate)))
    return np.concatenate([stretch - _hum(stretch, rate) for stretch in stretches])


def _hum(signal: Signal, rate: int) -> Signal:
    hum = np.zeros_like(signal)
    if len(signal) < rate:
        return hum
    window = np.hanning(rate // _BIN_HZ).astype(np.float32)
    # Half a window is a whole number of cycles of either mains, so only an offset turns a line's phase.
    frames = sliding_window_view(signal, len(window))[:: len(window) // 2]
    spectra = np.fft.rfft(frames * window, norm="forward") * (2 / window.mean())
    for mains_hz in _MAINS_HZ:
        if (lines := _steady_lines(spectra, mains_hz)) is None:
            continue
        hz, amplitudes = lines
        turns = np.exp(2j * np.pi * hz * np.arange(len(signal)) / rate)
        found = np.polyval(np.append(amplitudes[::-1], 0), turns).real.astype(signal.dtype)
        period = round(rate / hz / _HARMONICS[np.abs(amplitudes[:_LOWEST]).argmax()])
        if found.var() > hum.var() and _is_background(found, signal, frames.var(axis=1), period):
            hum = found
    return hum


def _steady_lines(spectra: Phasors, mains_hz: int) -> tuple[float, Phasors] | None:
    """Return the exact frequency of a mains and the amplitude of each harmonic, if any is heard."""
    around = spectra[:, _HARMONICS[:, None] * mains_hz // _BIN_HZ + _NEIGHBOURS].astype(complex)
    lines, nearby_power = around[:, :, 0], (np.abs(around[:, :, 1:]) ** 2).sum(axis=2)
    centres_s = np.arange(1, len(spectra) + 1) / (2 * _BIN_HZ)
    # A line is best heard in the frames where the voice leaves it alone.
    weighted = _weighted(lines, np.abs(lines) ** 2 + nearby_power)
    if _fit(weighted[:, :_LOWEST], centres_s, _OFFSETS_HZ[::10])[1].max() < _MIN_STEADINESS:
        return None
    fits, steadiness = _fit(weighted, centres_s, _OFFSETS_HZ)
    best = steadiness.sum(axis=1).argmax()
    # Those weights favour frames in which the voice cancels a line, so weigh again by what the fit leaves.
    aligned = lines * np.exp(-2j * np.pi * _OFFSETS_HZ[best] * np.outer(centres_s, _HARMONICS))
    amplitudes = _weighted(aligned, np.abs(aligned - fits[best]) ** 2 + nearby_power).sum(axis=0)
    powers = np.abs(amplitudes) ** 2
    if powers[:_LOWEST].sum() < _MIN_LOWEST_SHARE * powers.sum():
        return None
    beyond_chance = 1 - 1 / np.maximum(steadiness[best], 1) ** 2
    return mains_hz + _OFFSETS_HZ[best], amplitudes * beyond_chance


def _is_background(hum: Signal, signal: Signal, frame_powers: Signal, period_samples: int) -> bool:
    """Whether steady lines are a hum worth removing, and not a very steady voice at the same pitch."""
    if not _MIN_SHARE * frame_powers.max() < hum.var() < _MAX_SHARE * frame_powers.max():
        return False
    has_that_pitch = signal[period_samples:] @ signal[:-period_samples] > signal @ signal / 2
    is_heard_alone = frame_powers.min() < _LEEWAY * hum.var()
    keeps_its_level = signal @ hum < _LEEWAY * (hum @ hum)
    return bool(not has_that_pitch or (is_heard_alone and keeps_its_level))


def _weighted(lines: Phasors, interference: Signal) -> Phasors:
    """Scale (frames, harmonics) lines so that their sum is a mean that favours the clearest frames."""
    weights = 1 / (interference + TINY)
    return np.asarray(lines * weights / weights.sum(axis=0))


def _fit(lines: Phasors, times_s: Signal, offsets_hz: Signal) -> tuple[Phasors, Signal]:
    """Return the (offsets, harmonics) sums of (frames, harmonics) lines, and their power over chance's."""
    turn = np.exp(-2j * np.pi * offsets_hz[:, None, None] * times_s[:, None])
    turns = np.cumprod(np.broadcast_to(turn, (len(offsets_hz), *lines.shape)), axis=2)
    sums = (turns * lines).sum(axis=1)
    return sums, np.abs(sums) ** 2 / ((np.abs(lines) ** 2).sum(axis=0) + TINY)
