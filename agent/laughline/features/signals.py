"""Frames, filters and peak interpolation that the measures share."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE

Signal = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

HOP_SAMPLES = 160
FRAME_RATE = SAMPLE_RATE // HOP_SAMPLES
TINY = 1e-20  # keeps ratios and logarithms of digital silence finite
_QUICK_ODD_FACTORS = (1, 3, 5, 9, 15, 25, 27, 45)
_FILTER_PADDING = 2048  # longer than the filters ring, so that the signal's two ends do not meet


def centred_frames(signal: Signal, length: int, hop: int = HOP_SAMPLES) -> Signal:
    """Return a (frames, length) view. Frame i is centred on sample i × hop."""
    padded = np.pad(signal, (length // 2, length))
    return sliding_window_view(padded, length)[: len(signal) : hop]


def fast_length(length: int) -> int:
    """Return a quick size of FFT that holds `length` samples: a small odd number times a power of two."""
    return min(odd << math.ceil(math.log2(math.ceil(length / odd))) for odd in _QUICK_ODD_FACTORS)


def band_pass(signal: Signal, low_hz: float, high_hz: float, *, edge_hz: float = 100) -> Signal:
    """Filter with no delay. Each edge is `edge_hz` wide and centred on its frequency; 0 means no low edge."""
    return next(band_passes(signal, [(low_hz, high_hz)], edge_hz=edge_hz))


def band_passes(
    signal: Signal, bands_hz: Iterable[tuple[float, float]], *, edge_hz: float = 100
) -> Iterator[Signal]:
    """Yield `band_pass` for each (low, high) band, from one spectrum."""
    size = fast_length(len(signal) + _FILTER_PADDING)
    spectrum = np.fft.rfft(signal, size, norm="ortho")  # an unscaled FFT would work in double precision
    hz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    for low_hz, high_hz in bands_hz:
        band = spectrum.copy()
        start, stop = np.searchsorted(hz, [high_hz - edge_hz / 2, high_hz + edge_hz / 2])
        band[start:stop] *= _edge_gain((high_hz - hz[start:stop]) / edge_hz)
        band[stop:] = 0
        if low_hz:
            start, stop = np.searchsorted(hz, [low_hz - edge_hz / 2, low_hz + edge_hz / 2])
            band[:start] = 0
            band[start:stop] *= _edge_gain((hz[start:stop] - low_hz) / edge_hz)
        yield np.fft.irfft(band, size, norm="ortho")[: len(signal)]


def _edge_gain(position: Signal) -> Signal:
    """Return a raised cosine, from 0 at −0.5 to 1 at 0.5."""
    gain: Signal = np.sin(np.pi / 2 * (position + 0.5)) ** 2
    return gain


def frame_means(signal: Signal | Mask, length: int) -> Signal:
    """Return the mean of each of `centred_frames`, at a cost that does not grow with their length."""
    block = math.gcd(length, HOP_SAMPLES)  # each frame is a whole number of these
    padded: NDArray[Any] = np.pad(signal, (length // 2 + block, length))
    total = np.add.reduceat(padded, np.arange(0, len(padded), block), dtype=np.float64).cumsum()
    starts = np.arange(0, len(signal), HOP_SAMPLES) // block
    means: Signal = (total[starts + length // block] - total[starts]) / length
    return means


def moving_mean(track: Signal, frames: int) -> Signal:
    """Smooth along the first axis, with the ends mirrored."""
    ends = [((frames - 1) // 2, frames // 2)] + [(0, 0)] * (track.ndim - 1)
    padded = np.pad(track, ends, "symmetric")
    smooth: Signal = padded[: len(track)] * 1.0  # a copy, in floats
    for shift in range(1, frames):
        smooth += padded[shift : shift + len(track)]
    smooth /= frames
    return smooth


@cache
def orthonormal_line(length: int) -> Signal:
    """Return a (length, 2) basis of straight lines: `rows @ line @ line.T` is each row's trend."""
    line: Signal = np.linalg.qr(np.vander(np.arange(length, dtype=np.float64), 2)).Q
    return line


def quantiles(values: Signal, shares: list[float]) -> Signal:
    """Return the value nearest to each quantile. On a short track it is much quicker than `np.quantile`."""
    return np.sort(values)[[round(share * (len(values) - 1)) for share in shares]]


def decibels(power: Signal) -> Signal:
    return 10 * np.log10(power + TINY)


def parabola_peak(before: Signal, peak: Signal, after: Signal) -> tuple[Signal, Signal]:
    """Return the offset, in steps, and the height of the parabola through three neighbouring values."""
    offset = np.clip((after - before) / (2 * np.maximum(2 * peak - before - after, TINY)), -0.5, 0.5)
    return offset, peak + (after - before) * offset / 4


def runs(mask: Mask, *, bridge: int = 0) -> list[slice]:
    """Return the stretches where `mask` is true, joined across gaps of up to `bridge`."""
    return [slice(start, stop) for start, stop in run_edges(mask, bridge=bridge).tolist()]


def run_edges(mask: Mask, *, bridge: int = 0) -> NDArray[np.intp]:
    """Return the (stretches, 2) starts and stops of `runs`."""
    indices = np.flatnonzero(mask)
    breaks = np.flatnonzero(np.diff(indices) > bridge + 1)
    starts, lasts = np.append(indices[:1], indices[breaks + 1]), np.append(indices[breaks], indices[-1:])
    return np.column_stack([starts, lasts + 1])


def best_stretch(gains: NDArray[Any]) -> slice:
    """Return the stretch whose gains add up to most."""
    totals = np.append(0, np.cumsum(gains))
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    return slice(int(totals[: stop + 1].argmin()), stop)
