"""Pitch by the autocorrelation method of Boersma (1993), for laughs, vowels and speech."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.signals import TINY, Signal, parabola_peak
from laughline.features.spectra import Spectra, windowed_power

# Boersma's costs for frames 10 ms apart, at the values that Praat uses.
_VOICING_THRESHOLD = 0.45
_OCTAVE_JUMP_COST = 0.35
_VOICING_CHANGE_COST = 0.14
_WEAKEST_PEAK = 0.1  # a path gains more by leaving the voice for one frame than by taking such a peak
_BLOCK_FRAMES = 64  # they fit in a processor's cache


class PitchTracker:
    """Finds the pitches that each frame could have. `octave_cost` favours the higher of two octaves."""

    def __init__(
        self,
        floor_hz: int,
        ceiling_hz: int,
        *,
        window_samples: int,
        octave_cost: float = 0.01,
        rate: int = SAMPLE_RATE,
    ) -> None:
        self._rate, self._ceiling_hz, self._octave_cost = rate, ceiling_hz, octave_cost
        self._shortest_lag, self.longest_lag = rate // ceiling_hz, rate // floor_hz
        self.window = np.hanning(window_samples)
        self.fft_size = 1 << (window_samples + self.longest_lag).bit_length()
        self._window_products = self._products(self.spectra(np.ones((1, window_samples))))

    def spectra(self, frames: Signal) -> Spectra:
        return windowed_power(frames, self.window, self.fft_size)

    def autocorrelation(self, spectra: Spectra) -> tuple[Signal, Signal]:
        """Return the (frames, lags) normalised autocorrelation, and each frame's power."""
        products = self._products(spectra) / self._window_products
        return products / (products[:, :1] + TINY), products[:, 0]

    def candidates(self, correlation: Signal, count: int) -> tuple[Signal, Signal]:
        """Return (count, frames) frequencies and strengths, the best first. A missing one has strength −∞."""
        lags = correlation[:, self._shortest_lag - 1 :]
        middle = lags[:, 1:-1]
        is_peak = (middle > lags[:, :-2]) & (middle >= lags[:, 2:]) & (middle > _WEAKEST_PEAK)
        frame, lag = np.divmod(np.flatnonzero(is_peak), middle.shape[1])
        offset, height = parabola_peak(*(lags[frame, lag + step] for step in range(3)))
        hz = self._rate / (self._shortest_lag + lag + offset)
        merit = np.minimum(height, 1) - self._octave_cost * np.log2(self._ceiling_hz / hz)
        # Merits differ by less than 2, so this sorts the peaks by frame and then the best first.
        order = np.argsort(2 * frame - merit, kind="stable")
        rank = np.arange(len(frame)) - np.searchsorted(frame, frame)  # within its frame
        is_kept = rank < count
        best, places = order[is_kept], (rank[is_kept], frame[is_kept])
        f0_hz, strength = np.ones((count, len(lags))), np.full((count, len(lags)), -np.inf)
        f0_hz[places], strength[places] = hz[best], merit[best]
        return f0_hz, strength

    def _products(self, spectra: Spectra) -> Signal:
        products = np.empty((len(spectra), self.longest_lag + 2), np.float32)
        for start in range(0, len(spectra), _BLOCK_FRAMES):
            block = np.fft.irfft(spectra[start : start + _BLOCK_FRAMES].astype(np.complex64))
            products[start : start + _BLOCK_FRAMES] = block[:, : self.longest_lag + 2]
        return products


def best_path(f0_hz: Signal, strength: Signal) -> Signal:
    """Return each frame's pitch on the strongest path that jumps least, or 0 where that path is unvoiced."""
    f0_hz = np.insert(f0_hz, 0, 0, axis=0)  # state 0 is unvoiced
    strength = np.insert(strength - _VOICING_THRESHOLD, 0, 0, axis=0).astype(np.float32)
    octaves = np.log2(np.maximum(f0_hz, 1), dtype=np.float32)
    costs = _OCTAVE_JUMP_COST * np.abs(np.roll(octaves, 1, axis=1)[:, None] - octaves)
    costs[0, 1:] = costs[1:, 0] = _VOICING_CHANGE_COST
    costs[:, :, 0] = 0  # no frame comes before the first
    return f0_hz[_best_states(strength - costs)[1:], np.arange(f0_hz.shape[1])]


def _best_states(gains: Signal) -> NDArray[np.intp]:
    """Return the steps + 1 states that gain most, given (from, to, steps) gains.

    This is Viterbi's path, found by joining the steps in pairs so that no Python loop runs over frames.
    """
    steps = gains.shape[2]
    if steps == 1:
        return np.array(divmod(gains.argmax(), len(gains)))
    first, second = gains[:, :, :-1:2].copy(), gains[:, :, 1::2].copy()
    joined = (first[:, :, None] + second).max(axis=1)
    outer = _best_states(np.concatenate([joined, gains[:, :, steps - steps % 2 :]], axis=2))
    pairs = np.arange(steps // 2)
    middle = (first[outer[pairs], :, pairs] + second[:, outer[pairs + 1], pairs].T).argmax(axis=1)
    return np.insert(outer, pairs + 1, middle)


_SLOT_SAMPLES = 320
_BLOCK_SLOTS = 16  # so that a long laugh takes no more memory than a short one
# Laughs reach far above speech: a giggle passes 800 Hz.
_LAUGHS = PitchTracker(75, 1100, window_samples=2 * _SLOT_SAMPLES, octave_cost=0.04)
_LAUGH_VOICING_THRESHOLD = 0.5
_RINGING_LAG = 80  # a formant rings in breath too, but has died away within these 5 ms


def pitch_track(samples: Samples) -> NDArray[np.float64]:
    """Return a laugh's pitch in each whole 20 ms, or NaN. Its notes leap, so each frame stands alone."""
    if len(samples) < _SLOT_SAMPLES:
        return np.empty(0)
    frames = sliding_window_view(np.pad(samples, _SLOT_SAMPLES // 2), len(_LAUGHS.window))[::_SLOT_SAMPLES]
    blocks = np.split(frames, range(_BLOCK_SLOTS, len(frames), _BLOCK_SLOTS))
    return np.concatenate([_laugh_pitches(block) for block in blocks])


def _laugh_pitches(frames: Samples) -> NDArray[np.float64]:
    correlation, _ = _LAUGHS.autocorrelation(_LAUGHS.spectra(frames - frames.mean(axis=1, keepdims=True)))
    (f0_hz,), (strength,) = _LAUGHS.candidates(correlation, 1)
    period, rows, neighbours = SAMPLE_RATE / f0_hz[:, None], np.arange(len(frames))[:, None], np.arange(-1, 2)
    peak_lags = np.minimum(np.rint(period).astype(int), _LAUGHS.longest_lag) + neighbours
    _, peak = parabola_peak(*correlation[rows, peak_lags].T)
    # A voice still matches itself at the first whole number of periods after a formant has stopped ringing.
    later_lags = np.rint(period * np.ceil(_RINGING_LAG / period)).astype(int) + neighbours
    later_peak = correlation[rows, np.minimum(later_lags, _LAUGHS.longest_lag)].max(axis=1)
    is_voiced = np.isfinite(strength) & (np.minimum(peak, later_peak) > _LAUGH_VOICING_THRESHOLD)
    return np.asarray(np.where(is_voiced, f0_hz, np.nan), np.float64)
