"""Finds the beeps of a timer, a pump or a telephone, and filters their tones out.

Each beep would cut a pause in two, and short pauses read as health. Unlike a voice's harmonic, a beep keeps
its frequency, and has nothing beneath it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.features.signals import TINY, Signal, decibels, fast_length, parabola_peak
from laughline.features.spectra import windowed_power

_BIN_HZ = 20  # frames of 50 ms, which overlap by half
_RUMBLE_BINS, _LOWEST_BIN, _LOBE_BINS = 5, 17, 2  # a tone under 340 Hz is hardly in the measured band
_STRONG_SHARE = 0.03  # of the highest peak's power
_MAX_SHARE_BENEATH = 0.01  # of the frame's power
_FAINTEST_SHARE = 1e-3  # of the loudest frame's power
_STEADY_FRAMES, _MAX_DRIFT_HZ = 3, 4  # echo makes it waver
# Up to here, the tone could be a voice's lowest harmonic on a telephone, so it must be purer and steadier.
_VOICE_HZ, _MIN_LOW_SHARE, _MAX_LOW_DRIFT_HZ = 500, 0.5, 0.6
_NOTCH_HZ, _MOST_TONES = 40, 4


def without_beeps(signal: Signal, rate: int) -> Signal:
    """Return a few seconds less the tones that beep in them. Those with none are returned unchanged."""
    for _ in range(_MOST_TONES):  # each uncovers the next harmonic
        if not len(tones_hz := _tones_hz(signal, rate)):
            break
        size = fast_length(len(signal) + rate // 4)  # longer than the filter rings
        offsets_hz = np.abs(np.fft.rfftfreq(size, 1 / rate)[:, None] - tones_hz).min(axis=1)
        gains = np.sin(np.pi / 2 * np.clip(offsets_hz / _NOTCH_HZ - 0.5, 0, 1)) ** 2
        signal = np.fft.irfft(np.fft.rfft(signal, size) * gains, size)[: len(signal)].astype(signal.dtype)
    return signal


def _tones_hz(signal: Signal, rate: int) -> Signal:
    """Return the frequencies that hold steady for a few frames, with nothing beneath them."""
    size = rate // _BIN_HZ
    if len(signal) < _STEADY_FRAMES * size:
        return np.empty(0)
    spectra = windowed_power(sliding_window_view(signal, size)[:: size // 2], np.hanning(size), size)
    spectra[:, :_RUMBLE_BINS] = 0
    frames, totals = np.arange(len(spectra)), spectra.cumsum(axis=1, dtype=float)
    peaks, power = _lowest_peaks(spectra), totals[:, -1]
    offsets, _ = parabola_peak(*(decibels(spectra[frames, peaks + step]) for step in (-1, 0, 1)))
    hz = (peaks + offsets) * _BIN_HZ
    beneath = totals[frames, peaks - _LOBE_BINS - 1]
    is_pure = totals[frames, peaks + _LOBE_BINS] - beneath > _MIN_LOW_SHARE * power
    is_tone = (beneath < _MAX_SHARE_BENEATH * power) & (is_pure | (hz > _VOICE_HZ))
    is_tone &= power > _FAINTEST_SHARE * power.max() + TINY
    spans_hz = sliding_window_view(np.where(is_tone, hz, np.nan), _STEADY_FRAMES)
    middles_hz = spans_hz[:, _STEADY_FRAMES // 2]
    is_steady = np.ptp(spans_hz, axis=1) < np.where(middles_hz > _VOICE_HZ, _MAX_DRIFT_HZ, _MAX_LOW_DRIFT_HZ)
    tones_hz: Signal = np.unique(np.round(middles_hz[is_steady], -1))
    return tones_hz


def _lowest_peaks(spectra: Signal) -> NDArray[np.intp]:
    """Return the bin of each frame's lowest strong peak."""
    searched = spectra[:, _LOWEST_BIN : -2 * _LOBE_BINS]
    starts = _LOWEST_BIN + (searched >= _STRONG_SHARE * searched.max(axis=1, keepdims=True)).argmax(axis=1)
    lobes = np.take_along_axis(spectra, starts[:, None] + np.arange(_LOBE_BINS + 1), axis=1)
    return np.asarray(starts + lobes.argmax(axis=1))
