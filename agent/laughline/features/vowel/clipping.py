"""Finds where a take is clipped, also when its gain was cut or its rate changed afterwards."""

import numpy as np

from laughline.audio import Samples
from laughline.features.signals import HOP_SAMPLES, Mask, Signal, frame_means

_RIPPLE = 0.04  # resampling leaves this much on a flat top
_CEILING_QUANTILES = (0.997, 0.994, 0.988, 0.975, 0.95, 0.9)
_PILE_UP = 4  # a sine wave, the flattest-topped sound that is not clipped, reaches 3.3
_SMALLEST_PILE = 0.008
_WINDOW_SAMPLES = 3200
_MAX_CLIPPED_SHARE = 0.03  # of a window; a few flattened peaks change no measure
# An irrational step meets a periodic wave at every phase, so its own samples cannot look like a pile.
_STEP = (1 + 5**0.5) / 2


def clipped_frames(samples: Samples) -> Mask:
    """Mark the frames in and beside clipping."""
    samples = samples - samples.mean()  # an offset would look like a pile of samples far from zero
    positions = np.arange(0, len(samples) - 1, _STEP)
    before = positions.astype(int)
    values = np.sort(samples[before] + np.diff(samples)[before] * (positions - before).astype(np.float32))
    high, low = ((1 - _RIPPLE) * _ceiling(side) for side in (values, -values[::-1]))
    flattened = (samples > high) | (samples < -low)
    if not flattened.any():
        return flattened[::HOP_SAMPLES]
    clipped: Mask = frame_means(flattened.astype(np.float64), _WINDOW_SAMPLES) > _MAX_CLIPPED_SHARE
    return clipped


def _ceiling(values: Signal) -> float:
    """Return the level at which sorted samples pile up, or else full scale."""
    for ceiling in values[(np.array(_CEILING_QUANTILES) * (len(values) - 1)).astype(int)]:
        # Compare the samples within a ripple of the ceiling with those in a band three times as wide beneath.
        edges = np.searchsorted(values, ceiling * (1 + _RIPPLE * np.array([-7, -1, 1], values.dtype)))
        beneath, pile = np.diff(edges) / len(values)
        if pile > max(_SMALLEST_PILE, _PILE_UP * beneath / 3):
            return float(ceiling)
    return 1.0
