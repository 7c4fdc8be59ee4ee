"""What goes on around a laugh: talk, and whether it comes from a loudspeaker."""

import math

import numpy as np
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE
from laughline.detect import SLOTS_PER_STEP, STEP_SAMPLES
from laughline.detect.levels import Levels
from laughline.detect.network import HEADS

CONTEXT_STEPS = 125  # the 10 s before a candidate
CONTEXT_NAMES = ["talk_before", "talk_just_before", "talk_after", "above_talk_db", "talk_from_loudspeaker"]
_JUST_BEFORE_STEPS = 25
_AFTER_STEPS = 10  # all that has been heard when the decision falls
_TALK_PRIOR_STEPS = 5  # less talk than this says little about its level or source
_SPEECH, _LOUDSPEAKER = HEADS.index("speech"), HEADS.index("loudspeaker")

_BROADCAST_MEMORY_S = 20.0  # a programme runs on for minutes
# The share of broadcasts in the network's training: above it, what was heard favours a loudspeaker.
_BROADCAST_SHARE = 0.15
_MAX_BLOCK_SHARE = 0.4  # so that one odd sound, however sure, is no programme
# A good loudspeaker sounds like a person. But people at home fall silent now and then, and programmes do not.
_UNBROKEN_TALK_S, _BREAK_S = 300.0, 5.0


def context(heads: NDArray[np.float32], levels: Levels, start: int, stop: int) -> list[float]:
    """Return CONTEXT_NAMES, given (steps, HEADS) probabilities and the candidate's steps."""
    step_db = levels.reshape(-1, SLOTS_PER_STEP).max(axis=1)
    talk = heads[:, _SPEECH].copy()
    talk[start:stop] = 0
    weights = talk / (talk.sum() + _TALK_PRIOR_STEPS)
    # Both levels lean to the loud steps, so that pauses and echoes do not count.
    own_db, power = float(step_db[start:stop].max()), 10 ** (step_db / 10)
    talk_db = 10 * math.log10(float(talk @ power**2 + 1e-30) / float(talk @ power + 1e-20))
    return [
        float(talk[:start].sum()) / CONTEXT_STEPS,
        float(talk[max(0, start - _JUST_BEFORE_STEPS) : start].sum()) / _JUST_BEFORE_STEPS,
        float(talk[stop : stop + _AFTER_STEPS].sum()) / _AFTER_STEPS,
        float(np.clip(own_db - talk_db, -20, 20) * weights.sum()),
        float(weights @ heads[:, _LOUDSPEAKER]),
    ]


class BroadcastMeter:
    """Counts the seconds in which the recent past sounded like a loudspeaker, or held unbroken talk."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget the recent past, and keep the count."""
        self._share = self._talk_s = self._quiet_s = 0.0

    def add(self, steps: int, heads: NDArray[np.float32] | None) -> None:
        """Take in a block, with its (steps, HEADS) probabilities if the network heard it."""
        seconds = steps * STEP_SAMPLES / SAMPLE_RATE
        if heads is None:
            share = 0.0
            self._quiet_s += seconds
        else:
            means = heads.sum(axis=0) / steps
            share = min(_MAX_BLOCK_SHARE, float(means[_LOUDSPEAKER]))
            self._talk_s += seconds * float(means[_SPEECH])
            self._quiet_s = 0.0
        if self._quiet_s > _BREAK_S:
            self._talk_s = 0.0
        self._share += (share - self._share) * seconds / _BROADCAST_MEMORY_S
        if self._share > _BROADCAST_SHARE or self._talk_s > _UNBROKEN_TALK_S:
            self.seconds += seconds
