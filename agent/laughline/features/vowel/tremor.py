"""Slow, regular swings of pitch and amplitude."""

import numpy as np

from laughline.features.signals import FRAME_RATE, Signal
from laughline.features.vowel.track import PitchTrack

_TREMOR_HZ = (3, 12)  # vocal tremor of any cause; slower swings are drift
_PEAK_HALF_WIDTH_HZ = 1.5
_FEWEST_FRAMES = 70  # two swings at the slowest rate
_SLIP_SEMITONES = 5  # further than this from the median, the voice or the tracker has changed register


def steady_semitones(track: PitchTrack) -> Signal:
    """Return the pitch contour about its median, with breaks and octave slips interpolated."""
    in_register = track.voiced & (np.abs(track.semitones) < _SLIP_SEMITONES)
    if not in_register.any():  # two registers in equal shares, with the median between them
        return track.semitones
    return PitchTrack(np.where(in_register, track.f0_hz, 0), track.level_db).semitones


def tremor(track: PitchTrack) -> dict[str, float]:
    """Return the pitch tremor's rate, and the peak swing about the mean of pitch and of amplitude."""
    if len(track.f0_hz) < _FEWEST_FRAMES:
        return {}
    rate_hz, pitch_swing = _strongest_swing(steady_semitones(track) * np.log(2) / 12)
    _, amplitude_swing = _strongest_swing(track.level_db * np.log(10) / 20)
    return {
        "tremor_rate_hz": rate_hz,
        "tremor_depth_percent": 100 * pitch_swing,
        "amplitude_tremor_percent": 100 * amplitude_swing,
    }


def modulation_spectrum(contour: Signal) -> tuple[Signal, Signal]:
    """Return frequencies, and the share of a detrended contour's variance that lies at each."""
    frames = np.arange(len(contour))
    window = np.hanning(len(contour) + 2)[1:-1]
    detrended = contour - np.polyval(np.polyfit(frames, contour, 2), frames)
    size = max(2048, len(contour))
    power = 2 * np.abs(np.fft.rfft(detrended * window, size)) ** 2 / (size * window @ window)
    return np.fft.rfftfreq(size, 1 / FRAME_RATE), power


def _strongest_swing(contour: Signal) -> tuple[float, float]:
    hz, power = modulation_spectrum(contour)
    in_band = (hz >= _TREMOR_HZ[0]) & (hz <= _TREMOR_HZ[1])
    rate_hz = hz[in_band][power[in_band].argmax()]
    return float(rate_hz), float(np.sqrt(2 * power[np.abs(hz - rate_hz) < _PEAK_HALF_WIDTH_HZ].sum()))
