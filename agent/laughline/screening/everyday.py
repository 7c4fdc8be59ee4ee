"""Measures a sample of one person's everyday talk. It gets no score: no cut-off was ever set on such talk."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOTS_PER_STEP
from laughline.detect.history import History
from laughline.detect.levels import Levels
from laughline.features.speech.meter import SpeechMeter

_MIN_STRETCH_S = 5  # a sentence or two. Many such stretches make up a day's mean
# One stretch may be measured for each interval that passes. Unused allowances add up, so that a day of
# little talk still reaches the five events that its statistics need.
_INTERVAL_S, _MAX_ALLOWANCE = 300, 16

# People leave a lull of 1.5 s within a minute, and a radio seldom does. These were set on held-out readers.
_MEMORY_STEPS, _LULL_STEPS = 750, 19
_LULL_PERCENTILE = 75  # so that a ticking clock breaks no lull
_FLOOR_PERCENTILE, _PAUSE_PERCENTILE, _VOICE_PERCENTILE = 1, 10, 90
_ABOVE_FLOOR_DB = 2.5  # steady noise varies by less
_HARMLESS_DB = 30  # a sound this far under the voice moves no measure


class RoomLevels:
    """The last minute's levels, which tell whether anything plays behind a voice.

    A radio behind a voice widens its pitch spread and fills its pauses, and one stretch seldom shows it.
    """

    def __init__(self) -> None:
        self._levels = History(_MEMORY_STEPS)
        self._steps = 0

    def reset(self) -> None:
        self._levels.clear()
        self._steps = 0

    def add(self, levels: Levels) -> None:
        """Take in the slots of some whole steps."""
        by_step = _by_step(levels)
        self._levels.write(self._steps, by_step)
        self._steps += len(by_step)

    def is_quiet_behind(self, stretch: Levels) -> bool:
        """Whether the room falls quiet both in this stretch's pauses, and for a lull in the last minute."""
        if self._steps < _LULL_STEPS:
            return False
        recent = self._levels.read(max(0, self._steps - _MEMORY_STEPS), self._steps)
        pause_db, voice_db = np.percentile(_by_step(stretch), [_PAUSE_PERCENTILE, _VOICE_PERCENTILE])
        lull_db = np.percentile(sliding_window_view(recent, _LULL_STEPS), _LULL_PERCENTILE, axis=1).min()
        quiet_db = max(np.percentile(recent, _FLOOR_PERCENTILE) + _ABOVE_FLOOR_DB, voice_db - _HARMLESS_DB)
        return bool(max(pause_db, lull_db) <= quiet_db)


def _by_step(levels: Levels) -> Levels:
    return np.asarray(levels.reshape(-1, SLOTS_PER_STEP).mean(axis=1))


class TalkSampler:
    def __init__(self) -> None:
        self._allowance = float(_MAX_ALLOWANCE)

    def wait(self, seconds: float) -> None:
        self._allowance = min(_MAX_ALLOWANCE, self._allowance + seconds / _INTERVAL_S)

    def measure(self, stretch: Samples) -> dict[str, float | None]:
        """Return no measures for a stretch that is not in the sample, or is unfit to measure."""
        if self._allowance < 1 or len(stretch) < _MIN_STRETCH_S * SAMPLE_RATE:
            return {}
        self._allowance -= 1
        meter = SpeechMeter()
        meter.push(stretch)
        result = meter.result()
        return result.measures if result.problem in (None, "too_short") else {}
