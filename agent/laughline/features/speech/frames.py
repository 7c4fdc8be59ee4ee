"""Turns a stream into what the measures of speech read: pitch candidates and band powers, every 10 ms."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.beeps import without_beeps
from laughline.features.hum import STRETCH_S, without_hum
from laughline.features.pitch import PitchTracker
from laughline.features.signals import FRAME_RATE, Signal
from laughline.features.spectra import band_energies

FLOOR_HZ, CEILING_HZ = 65, 500
CANDIDATES = 4
# Powers are read in the telephone's band, so that a telephone and a room microphone agree.
_BAND_EDGES_HZ = np.array([300, 500, 750, 1050, 1400, 1900, 2600, 3400])
ROWS = 2 * CANDIDATES + len(_BAND_EDGES_HZ)

_RATE = 8000
_HOP_SAMPLES = _RATE // FRAME_RATE
_HUM_SAMPLES = STRETCH_S * _RATE
_TRACKER = PitchTracker(FLOOR_HZ, CEILING_HZ, window_samples=3 * _RATE // FLOOR_HZ, rate=_RATE)
_BLOCK_FRAMES = 200  # their spectra fit in a processor's cache
_HZ = np.fft.rfftfreq(_TRACKER.fft_size, 1 / _RATE)
_IN_BAND = (_HZ[:, None] >= _BAND_EDGES_HZ[:-1]) & (_HZ[:, None] < _BAND_EDGES_HZ[1:])
_POWER_SCALE = 2 / (_TRACKER.fft_size * _TRACKER.window @ _TRACKER.window)
_BANDS = np.where(_IN_BAND, _POWER_SCALE, 0).astype(np.float32)
# The lowest harmonics carry the pitch. Rumble and the higher formants cause octave errors.
_PITCH_WEIGHTS = (np.clip(_HZ / 40 - 1, 0, 1) / (1 + (_HZ / 900) ** 4)).astype(np.float32)


class SpeechFramer:
    """Describes each frame of a stream. It holds under six seconds of audio between calls."""

    def __init__(self) -> None:
        self._resampler = soxr.ResampleStream(SAMPLE_RATE, _RATE, 1)
        self._raw: Samples = np.empty(0, np.float32)  # with any hum and beeps still in it
        self._pending: Samples = np.empty(0, np.float32)

    def push(self, samples: Samples, *, last: bool = False) -> Signal:
        """Return (ROWS, frames): candidate pitches, their strengths, their band's power, and each band's."""
        narrow = self._resampler.resample_chunk(np.ascontiguousarray(samples, np.float32), last=last)
        raw = np.concatenate([self._raw, narrow])
        # Half a stretch is kept back, so that the last is long enough to show its hum.
        whole = max(0, len(raw) - _HUM_SAMPLES // 2) // _HUM_SAMPLES * _HUM_SAMPLES
        self._raw = raw[whole:].copy()
        stretches = [*raw[:whole].reshape(-1, _HUM_SAMPLES), *([self._raw] if last else [])]
        cleaned = (without_beeps(without_hum(each, _RATE), _RATE) for each in stretches)
        self._pending = np.concatenate([self._pending, *cleaned])
        if len(self._pending) < len(_TRACKER.window):
            return np.empty((ROWS, 0))
        frames = sliding_window_view(self._pending, len(_TRACKER.window))[::_HOP_SAMPLES]
        self._pending = self._pending[len(frames) * _HOP_SAMPLES :].copy()
        blocks = np.split(frames, range(_BLOCK_FRAMES, len(frames), _BLOCK_FRAMES))
        return np.hstack([_describe(block) for block in blocks])


def _describe(frames: Samples) -> Signal:
    spectra = _TRACKER.spectra(frames - frames.mean(axis=1, keepdims=True))
    correlation, power = _TRACKER.autocorrelation(spectra * _PITCH_WEIGHTS)
    return np.vstack([*_TRACKER.candidates(correlation, CANDIDATES), power, band_energies(spectra, _BANDS).T])
