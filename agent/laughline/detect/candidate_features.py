"""What the laugh forest is told about a candidate: what the two networks heard, and its rhythm."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from laughline.audio import SAMPLE_RATE
from laughline.detect import HOP_SAMPLES, SLOT_S
from laughline.detect.bursts import level_peaks
from laughline.detect.context import CONTEXT_NAMES
from laughline.detect.levels import Levels
from laughline.detect.network import EMBEDDING_SIZE, FRONT_END, HEADS, HEADS_OF, FrontEnd, sigmoid

_BEST_STEPS = (1, 3, 6, 12)
_BANDS = 4
_RATE_EDGES_HZ = (1, 2.5, 3.5, 4.5, 5.5, 7, 9, 12)  # notes come 4 to 6 times a second, coughs more slowly
_MODULATION_FFT = 2048  # frames; more than the longest episode
_RATE_BINS = np.searchsorted(np.fft.rfftfreq(_MODULATION_FFT, HOP_SAMPLES / SAMPLE_RATE), _RATE_EDGES_HZ)
_ENCODER_NAMES = [
    *(f"encoder_laugh_best_{steps}" for steps in _BEST_STEPS),
    *(f"both_laugh_best_{steps}" for steps in _BEST_STEPS),
    *(f"encoder_{head}" for head in HEADS),
]


def evidence_names(front_end: FrontEnd = FRONT_END) -> list[str]:
    """Return the names of the forest's inputs: those of `evidence`, `context` and `encoder_evidence`."""
    return [
        *(f"laugh_best_{steps}" for steps in _BEST_STEPS),
        "laugh_steps",
        *HEADS_OF[front_end],
        *(f"embedding_{index}" for index in range(EMBEDDING_SIZE)),
        "duration_s",
        "bursts",
        "level_spread_db",
        *(f"band_{band}_rhythm_{low_hz}_hz" for band in range(_BANDS) for low_hz in _RATE_EDGES_HZ[:-1]),
        *(CONTEXT_NAMES if front_end > 1 else ()),
        *(_ENCODER_NAMES if front_end > 2 else ()),
    ]


# The place of the encoder's probability of laughter in the evidence.
ENCODER_LAUGHTER = evidence_names().index("encoder_laugh_best_3")


def evidence(
    outputs: NDArray[np.float32], laughter: NDArray[np.float32], mel: NDArray[np.float32], levels: Levels
) -> NDArray[np.float32]:
    """Describe the candidate itself. No value depends on the microphone's gain."""
    parts: list[ArrayLike] = [
        _best_steps(laughter),
        [laughter.sum()],
        _mean_in_laughter(outputs, laughter),
        [len(levels) * SLOT_S, len(level_peaks(levels)), float(levels.std())],
        _rhythm(mel).ravel(),
    ]
    return np.concatenate(parts, dtype=np.float32)


def encoder_evidence(logits: NDArray[np.float32], laughter: NDArray[np.float32]) -> NDArray[np.float32]:
    """Summarise the encoder's (steps, HEADS) logits, beside the small network's track of laughter.

    A tree splits on one input at a time, so it is also given the mean of the two networks' opinions.
    """
    encoded = sigmoid(logits[:, HEADS.index("laugh")])
    best = _best_steps(encoded)
    parts = [best, np.sqrt(best * _best_steps(laughter)), _mean_in_laughter(logits, encoded)]
    return np.concatenate(parts, dtype=np.float32)


def _best_steps(laughter: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the mean probability of the most laugh-like steps, for each count in _BEST_STEPS."""
    ranked = np.sort(laughter)[::-1]
    return np.array([ranked[:steps].sum() / steps for steps in _BEST_STEPS], np.float32)


def _mean_in_laughter(outputs: NDArray[np.float32], laughter: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(laughter @ outputs / (laughter.sum() + 1e-9), np.float32)


def _rhythm(mel: NDArray[np.float32]) -> NDArray[np.floating]:
    """Return (bands, rates): how each band's envelope shares its modulation among the rates."""
    envelopes = np.sqrt(mel.reshape(len(mel), _BANDS, -1).sum(axis=2)).T
    envelopes = envelopes / (envelopes.mean(axis=1, keepdims=True) + 1e-12) - 1
    power = np.abs(np.fft.rfft(envelopes, _MODULATION_FFT)) ** 2
    by_rate: NDArray[np.floating] = np.add.reduceat(power, _RATE_BINS, axis=1)[:, :-1]
    shares: NDArray[np.floating] = by_rate / (power.sum(axis=1, keepdims=True) + 1e-12)
    return shares
