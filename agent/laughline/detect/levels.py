"""Sound level in the voice band, and the noise floor beneath it."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.detect import SLOT_SAMPLES, SLOTS_PER_STEP

Levels = NDArray[np.float32]

SILENCE_DB = -100.0  # about the rounding noise of 16-bit audio
DIGITAL_SILENCE_DB = SILENCE_DB + 3
# Longer than any laugh, so that a laugh never becomes its own floor; a fan does, this long after it starts.
_FLOOR_MEMORY_STEPS = 250
_SOUNDING_RANGE_DB = 20.0


def levels_db(samples: Samples) -> Levels:
    """Return each whole slot's level in dBFS, in a band around 2 kHz that leaves out DC, rumble and hiss."""
    slots = samples[: len(samples) // SLOT_SAMPLES * SLOT_SAMPLES].reshape(-1, SLOT_SAMPLES)
    pairs = slots[:, 0::2] + slots[:, 1::2]
    band = pairs[:, 2:] - pairs[:, :-2]
    power = np.einsum("ij,ij->i", band, band) / (16 * band.shape[1])  # the filter's gain is 4
    levels: Levels = 10 * np.log10(power + 10 ** (SILENCE_DB / 10))
    return levels


def sounding(levels: Levels) -> NDArray[np.bool_]:
    """Mark the slots of a cut sound that are within 20 dB of its loudest."""
    return np.asarray(levels > levels.max() - _SOUNDING_RANGE_DB)


def sounding_db(levels: Levels) -> float:
    """Return the level of a sound without its pauses."""
    return float(10 * np.log10(np.mean(10 ** (levels[sounding(levels)] / 10))))


def quietest_db(levels: Levels) -> float:
    """Return the level of the quietest step, which varies less by chance than that of the quietest slot."""
    if len(levels) < SLOTS_PER_STEP:
        return float(levels.min())
    steps = levels[: len(levels) // SLOTS_PER_STEP * SLOTS_PER_STEP].reshape(-1, SLOTS_PER_STEP)
    return float(steps.sum(axis=1).min()) / SLOTS_PER_STEP


def gate_db(levels: Levels) -> float:
    """Return about the faintest level that a noise gate lets through. The room is no louder than that."""
    passed = np.sort(levels[levels > DIGITAL_SILENCE_DB])
    # Not the very faintest: a few slots catch the gate as it opens or closes.
    return float(passed[len(passed) // 20]) if len(passed) else SILENCE_DB


def _without_dropouts(levels: Levels) -> Levels:
    """Leave out moments of digital silence, which are glitches or joins between recordings."""
    silent = levels < DIGITAL_SILENCE_DB
    if not 0 < np.count_nonzero(silent) <= len(levels) // 4:
        return levels
    return np.compress(np.convolve(silent, [1, 1, 1], "same") == 0, levels)


class NoiseFloor:
    """The quietest step of the last 20 s: it falls at once, and rises when a noise has lasted that long."""

    def __init__(self) -> None:
        self._steps = 0
        self._minima: deque[tuple[int, float]] = deque()  # (step, level), levels rising

    @property
    def level_db(self) -> float:
        return self._minima[0][1] if self._minima else SILENCE_DB

    def add(self, levels: Levels) -> None:
        self._steps += len(levels) // SLOTS_PER_STEP
        quietest = quietest_db(_without_dropouts(levels))
        while self._minima and self._minima[-1][1] >= quietest:
            self._minima.pop()
        self._minima.append((self._steps, quietest))
        while self._minima[0][0] <= self._steps - _FLOOR_MEMORY_STEPS:
            self._minima.popleft()
