"""The nonlinear measures of Little et al. (2007, 2009): RPDE, DFA and PPE."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.features.signals import TINY, Signal, orthonormal_line

# Little's settings, from 25 kHz to 16 kHz.
_EMBEDDING_DIMENSIONS = 4
_EMBEDDING_DELAY = 22
_RADIUS = 0.12  # of the peak
_LONGEST_RETURN = 640
_DFA_WINDOWS = (32, 45, 58, 70, 83, 96, 109, 122)

_RECURRENCE_STARTS = 2000  # enough for a steady histogram, at a cost that does not grow with the take
_RETURN_BLOCK = 160
_PPE_EDGES_SEMITONES = np.linspace(-1.5, 1.5, 62)


def recurrence_entropy(signal: Signal) -> float:
    """Return the entropy of the times that the waveform takes to return: 0 if periodic, near 1 for noise."""
    span = _LONGEST_RETURN + (_EMBEDDING_DIMENSIONS - 1) * _EMBEDDING_DELAY
    scaled = (signal / (np.abs(signal).max() + TINY)).astype(np.float32)
    paths = sliding_window_view(scaled, span)
    starts = np.linspace(0, len(paths) - 1, _RECURRENCE_STARTS).astype(int)
    returned = []
    for first in range(0, _LONGEST_RETURN, _RETURN_BLOCK):  # most paths return in the first block
        stop = min(first + _RETURN_BLOCK + 1, _LONGEST_RETURN)
        squared_distance = np.zeros((len(starts), stop - first), np.float32)
        for delay in range(0, _EMBEDDING_DIMENSIONS * _EMBEDDING_DELAY, _EMBEDDING_DELAY):
            step = paths[starts, delay + first : delay + stop]  # a copy, which can be worked on in place
            step -= paths[starts, delay, None]
            squared_distance += np.square(step, out=step)
        near = squared_distance < _RADIUS**2
        returns = near[:, 1:] & ~near[:, :-1]
        is_back = returns.any(axis=1)
        returned.append(first + returns.argmax(axis=1)[is_back])
        starts = starts[~is_back]
    times = np.concatenate(returned)
    return _normalised_entropy(np.bincount(times, minlength=_LONGEST_RETURN)) if len(times) else 1.0


def fluctuation_exponent(signal: Signal) -> float:
    """Return the logistic function of the DFA exponent: 0.62 for white noise, 0.82 for Brownian noise."""
    walk = np.cumsum(signal - signal.mean())
    fluctuations = []
    for length in _DFA_WINDOWS:
        windows = walk[: len(walk) // length * length].reshape(-1, length)
        trends = windows @ orthonormal_line(length)
        residual_energy = np.vdot(windows, windows) - np.vdot(trends, trends)
        fluctuations.append(np.sqrt(max(residual_energy, 0) / windows.size) + TINY)
    exponent = np.polyfit(np.log(_DFA_WINDOWS), np.log(fluctuations), 1)[0]
    return float(1 / (1 + np.exp(-exponent)))


def pitch_entropy(semitones: Signal) -> float:
    """Return the entropy of what a linear predictor cannot foresee in the pitch, from 0 to 1."""
    history = sliding_window_view(semitones, 3)
    predictor = np.linalg.lstsq(history[:, :-1], history[:, -1])[0]
    surprise = np.clip(history[:, -1] - history[:, :-1] @ predictor, *_PPE_EDGES_SEMITONES[[0, -1]])
    return _normalised_entropy(np.histogram(surprise, _PPE_EDGES_SEMITONES)[0])


def _normalised_entropy(counts: NDArray[np.intp]) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log(1 / shares) / np.log(len(counts)))
