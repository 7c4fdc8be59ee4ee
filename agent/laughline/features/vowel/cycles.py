"""Glottal cycles by waveform matching, and their jitter and shimmer."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE
from laughline.features.signals import HOP_SAMPLES, TINY, Signal, runs
from laughline.features.vowel.track import PitchTrack

# Neighbouring cycles that differ by more are a break, not a perturbation. Both are Praat's values.
_MAX_PERIOD_RATIO = 1.3
_MAX_AMPLITUDE_RATIO = 1.6
_SEARCH_PERIODS = (0.8, 1.25)
_WEAKEST_MATCH = 0.3
_QUIETEST = 1e-9  # of the mean power: it outlasts the rounding of a running sum, so no energy is zero
_PULSE_HALF_WIDTH = 0.2  # of a period


def perturbation(signal: Signal, track: PitchTrack) -> dict[str, float]:
    """Return four jitter and five shimmer measures. One with too few cycles behind it is NaN."""
    marks = np.concatenate([[*_mark_cycles(signal, track, run), np.nan] for run in runs(track.voiced)])
    periods = np.diff(marks) / SAMPLE_RATE
    amplitudes = _pulse_amplitudes(signal, marks)
    amplitude_pairs = _regular_windows(amplitudes, 2, _MAX_AMPLITUDE_RATIO)
    period_change = _mean(np.abs(np.diff(_regular_windows(periods, 2, _MAX_PERIOD_RATIO))))
    return {
        "jitter_local_percent": 100 * period_change / _mean(periods),
        "jitter_absolute_us": 1e6 * period_change,
        "jitter_rap_percent": _quotient(periods, 3, _MAX_PERIOD_RATIO),
        "jitter_ppq5_percent": _quotient(periods, 5, _MAX_PERIOD_RATIO),
        "shimmer_local_percent": 100 * _mean(np.abs(np.diff(amplitude_pairs))) / _mean(amplitudes),
        "shimmer_db": _mean(np.abs(np.diff(20 * np.log10(amplitude_pairs)))),
        **{f"shimmer_apq{n}_percent": _quotient(amplitudes, n, _MAX_AMPLITUDE_RATIO) for n in (3, 5, 11)},
    }


def _mark_cycles(signal: Signal, track: PitchTrack, run: slice) -> list[float]:
    """Return the same point of each cycle in a voiced run, in samples, working outward from its middle."""
    start, stop = run.start * HOP_SAMPLES, min(len(signal), run.stop * HOP_SAMPLES)
    periods = (SAMPLE_RATE / track.f0_hz[run]).tolist()
    voiced = signal[start:stop]
    middle = len(voiced) // 2
    period = periods[middle // HOP_SAMPLES]
    first = max(0, middle - round(period / 2))
    peak = first + int(np.abs(voiced[first : first + round(period)]).argmax())
    earlier, later = (_match_cycles(voiced, periods, peak, direction) for direction in (-1, 1))
    return [start + mark for mark in (*reversed(earlier), peak, *later)]


def _match_cycles(signal: Signal, periods: list[float], mark: float, direction: int) -> list[float]:
    """Step from cycle to cycle, to where the waveform best matches the last. NaN is a failed match."""
    marks: list[float] = []
    # This loop runs once a cycle and is most of the cost, so it makes as few calls as it can.
    squares = signal**2
    energy = np.append(0, np.cumsum(squares + (_QUIETEST * squares.mean() + TINY)))
    near, far = (direction * share for share in _SEARCH_PERIODS[::direction])
    searches = [(period, round(period / 2), round(near * period), round(far * period)) for period in periods]
    while 0 <= (centre := round(mark)) < len(signal):
        period, half, to_low, to_high = searches[centre // HOP_SAMPLES]
        low, high = centre + to_low, centre + to_high
        if min(low, centre) < half or max(high, centre) + half > len(signal):
            break
        first, stop = low - half, high - half + 1
        match = np.correlate(signal[first : high + half], signal[centre - half : centre + half])
        match /= np.sqrt(energy[first + 2 * half : stop + 2 * half] - energy[first:stop])
        best = int(match[1:-1].argmax()) + 1
        before, peak, after = match[best - 1 : best + 2].tolist()
        cycle_energy = energy.item(centre + half) - energy.item(centre - half)
        if peak > _WEAKEST_MATCH * cycle_energy**0.5 and before < peak >= after:
            mark += low + best - centre + (after - before) / (2 * (2 * peak - before - after))
            marks.append(mark)
        else:
            mark += direction * period
            marks.append(np.nan)
    return marks


def _pulse_amplitudes(signal: Signal, marks: Signal) -> Signal:
    """Return the Hann-weighted RMS around each mark, which noise disturbs less than it does a peak."""
    half_widths = _PULSE_HALF_WIDTH * (marks[2:] - marks[:-2]) / 2
    known = np.isfinite(half_widths + marks[1:-1])
    amplitudes = np.full(len(known), np.nan)
    if known.any():
        centres, reach = marks[1:-1][known, None], int(half_widths[known].max()) + 1
        indices = np.round(centres).astype(int) + np.arange(-reach, reach + 1)
        weights = 1 + np.cos(np.pi * np.clip((indices - centres) / half_widths[known, None], -1, 1))
        pulses = signal.take(indices, mode="clip") * weights
        amplitudes[known] = np.sqrt((pulses**2).sum(axis=1) / (weights**2).sum(axis=1) + TINY)
    return amplitudes


def _regular_windows(values: Signal, length: int, max_ratio: float) -> Signal:
    """Return the (windows, length) runs of cycles with no break in them."""
    if len(values) < length:
        return np.empty((0, length))
    windows = sliding_window_view(values, length)
    regular: Signal = windows[(np.abs(np.diff(np.log(windows))) <= np.log(max_ratio)).all(axis=1)]
    return regular


def _quotient(values: Signal, length: int, max_ratio: float) -> float:
    """Return how far a cycle lies from the mean of the `length` around it, in percent."""
    windows = _regular_windows(values, length, max_ratio)
    return 100 * _mean(np.abs(windows[:, length // 2] - windows.mean(axis=1))) / _mean(values)


def _mean(values: Signal) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if known.size else np.nan
