"""How much of a voice is noise: HNR, the excitation's envelope correlation, and CPPS."""

from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE
from laughline.features.signals import (
    HOP_SAMPLES,
    TINY,
    Signal,
    centred_frames,
    decibels,
    moving_mean,
    orthonormal_line,
    parabola_peak,
)
from laughline.features.spectra import windowed_power
from laughline.features.vowel.track import CEILING_HZ, FLOOR_HZ, WINDOW_SAMPLES, PitchTrack

_MATCH_SAMPLES = WINDOW_SAMPLES // 3  # a period of a low voice
_LEAD_SAMPLES = 288  # the matched stretch starts this long before its frame's centre
_LAG_TOLERANCE = 0.1
_MAX_HNR_DB = 60
_MIN_PERIODIC_SHARE = 0.1
# A windowed sinc finds the peak between lags. A parabola alone would cap HNR near 30 dB.
_REACH = 12
_TAPS = np.arange(-_REACH, _REACH + 1)
_DISTANCES = _TAPS[:, None] - np.linspace(-1, 1, 33)
_INTERPOLATOR = np.sinc(_DISTANCES) * np.cos(np.pi * _DISTANCES / 26) ** 4

# The envelope correlation and CPPS read 0 to 4 kHz, so that a telephone and a room microphone agree.
_NARROW_RATE = SAMPLE_RATE // 2
NARROW_BAND_HZ = 3900  # every second sample of this band is the signal at that rate
_ENVELOPE_BLOCK = 4000
_ENVELOPE_LPC_ORDER = 10
_ENVELOPE_BAND_HZ = 1000
_ENVELOPE_CENTRES_HZ = np.arange(500, 3501, 250)
_CPPS_WINDOW = np.hanning(512)
_CPPS_HOP = 32
_CPPS_BLOCK_FRAMES = 200  # they fit in a processor's cache
_CPPS_SMOOTHING = (5, 3)  # 20 ms of time, and 0.4 ms of quefrency


def harmonicity_db(signal: Signal, track: PitchTrack) -> Signal:
    """Return each voiced frame's HNR, from how well the waveform matches itself one period later."""
    periods = SAMPLE_RATE / track.f0_hz[track.voiced, None]
    # Only the lags around each frame's own period are computed, which is quicker than an FFT.
    shortest = ((1 - _LAG_TOLERANCE) * periods).astype(int) - _REACH
    width = int(2 * _LAG_TOLERANCE * periods.max()) + 2 * _REACH + 2
    starts = np.flatnonzero(track.voiced) * HOP_SAMPLES
    match = _cross_correlation(signal, starts, starts + shortest[:, 0], width)
    is_near = np.abs(shortest + np.arange(width) - periods) < _LAG_TOLERANCE * periods
    peak = _interpolated_peak(match, np.where(is_near, match, -np.inf).argmax(axis=1))
    periodic = np.clip(peak, _MIN_PERIODIC_SHARE, 1 - 10 ** (-_MAX_HNR_DB / 10))
    return decibels(periodic / (1 - periodic))


def _cross_correlation(
    signal: Signal, starts: NDArray[np.intp], later: NDArray[np.intp], width: int
) -> Signal:
    """Return (frames, width): how the stretch at each start matches those from `later` on, from −1 to 1."""
    padded = np.pad(signal.astype(np.float32), (_LEAD_SAMPLES, 2 * _MATCH_SAMPLES + width))
    stretches = sliding_window_view(padded, _MATCH_SAMPLES + width - 1)[later]
    products = np.vecdot(
        sliding_window_view(stretches, _MATCH_SAMPLES, axis=1),
        sliding_window_view(padded, _MATCH_SAMPLES)[starts, None],
    )
    energy = np.zeros(len(padded) + 1)
    np.square(padded, out=energy[1:], dtype=np.float64).cumsum(out=energy[1:])
    sums = sliding_window_view(energy, width)
    lead_energy = energy[starts + _MATCH_SAMPLES, None] - energy[starts, None]
    match: Signal = products / np.sqrt((sums[later + _MATCH_SAMPLES] - sums[later]) * lead_energy + TINY**2)
    return match


def _interpolated_peak(match: Signal, lags: NDArray[np.intp]) -> Signal:
    """Return the height of each row's peak, which lies within a sample of its lag."""
    fine = np.take_along_axis(match, lags[:, None] + _TAPS, axis=1) @ _INTERPOLATOR
    best = fine[:, 1:-1].argmax(axis=1)[:, None] + np.arange(3)
    _, peak = parabola_peak(*np.take_along_axis(fine, best, axis=1).T)
    return peak


def envelope_correlation(narrow: Signal) -> float:
    """Return the best correlation between the excitation's envelopes in two bands.

    Glottal pulses excite every band at once, and turbulence does not. That is the idea of the GNE of
    Michaelis et al. (1997), but this tries fewer and more distant bands, at no lag, and so reads lower.
    """
    blocks = np.array_split(narrow, max(1, len(narrow) // _ENVELOPE_BLOCK))
    apart = np.abs(_ENVELOPE_CENTRES_HZ[:, None] - _ENVELOPE_CENTRES_HZ) > _ENVELOPE_BAND_HZ / 2
    return float(np.mean([_envelope_correlations(excitation(block))[apart].max() for block in blocks]))


def excitation(block: Signal) -> Signal:
    """Return what linear prediction leaves of a voice: the pulses that excite the vocal tract."""
    # A Hann window. `np.hanning` works in double precision, which would be half of this function's time.
    windowed = block * (np.sin(np.linspace(0, np.pi, len(block), dtype=np.float32)) ** 2).astype(np.float64)
    correlation = np.array(
        [windowed[lag:] @ windowed[: len(block) - lag] for lag in range(_ENVELOPE_LPC_ORDER + 1)]
    )
    correlation[0] = correlation[0] * (1 + 1e-9) + TINY  # a pure tone would make the system singular
    lags = np.arange(_ENVELOPE_LPC_ORDER)
    predictor = np.linalg.solve(correlation[np.abs(lags[:, None] - lags)], correlation[1:])
    return np.convolve(block, [1, *-predictor], "valid")


def _envelope_correlations(excitation: Signal) -> Signal:
    # Another size would move the bands, and so the stored series.
    size = next(filter(_has_only_small_factors, count(len(excitation))))
    width = size * _ENVELOPE_BAND_HZ // _NARROW_RATE
    first_bins = (_ENVELOPE_CENTRES_HZ - _ENVELOPE_BAND_HZ // 2) * size // _NARROW_RATE
    bands = np.fft.rfft(excitation, size)[first_bins[:, None] + np.arange(width)] * np.hanning(width)
    envelopes = np.abs(np.fft.ifft(bands.astype(np.complex64), 2 * width))
    envelopes -= envelopes.mean(axis=1, keepdims=True)
    envelopes /= np.linalg.norm(envelopes, axis=1, keepdims=True) + TINY
    correlations: Signal = np.vecdot(envelopes[:, None], envelopes)
    return correlations


def _has_only_small_factors(number: int) -> bool:
    for prime in (2, 3, 5, 7, 11):
        while number % prime == 0:
            number //= prime
    return number == 1


def cepstral_peak_prominence_db(narrow: Signal) -> Signal:
    """Return how far each frame's smoothed cepstral peak stands over the trend (Hillenbrand, Houde 1996)."""
    frames = centred_frames(narrow.astype(np.float32), len(_CPPS_WINDOW), _CPPS_HOP)
    power = windowed_power(frames, _CPPS_WINDOW, len(_CPPS_WINDOW))
    power += 1e-9 * power.mean() + TINY
    reach, blocks = _CPPS_SMOOTHING[0] // 2, []
    for start in range(0, len(power), _CPPS_BLOCK_FRAMES):
        lead = min(start, reach)  # each block takes in the neighbours that its smoothing reads
        block = power[start - lead : start + _CPPS_BLOCK_FRAMES + reach]
        blocks.append(_prominences_db(block)[lead : lead + _CPPS_BLOCK_FRAMES])
    return np.concatenate(blocks)


def _prominences_db(power: Signal) -> Signal:
    cepstrum = np.fft.irfft(np.log10(power).astype(np.complex64))[:, : len(_CPPS_WINDOW) // 2] ** 2
    first = _NARROW_RATE // 1000  # the trend starts at 1 ms, past the vocal tract
    over_time, over_quefrency = _CPPS_SMOOTHING
    cepstrum_db = decibels(moving_mean(moving_mean(cepstrum, over_time).T, over_quefrency).T[:, first:])
    quefrency = np.arange(cepstrum_db.shape[1]) + first
    line = orthonormal_line(len(quefrency)).astype(np.float32)
    voice = (quefrency >= _NARROW_RATE / CEILING_HZ) & (quefrency <= _NARROW_RATE / FLOOR_HZ)
    prominence: Signal = (cepstrum_db[:, voice] - cepstrum_db @ line @ line[voice].T).max(axis=1)
    return prominence
