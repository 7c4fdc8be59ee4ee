"""Finds another person's turn by its pitch. The limits were set without regard to diagnosis."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.features.signals import Mask, Signal, best_stretch

_TURN_FRAMES, _TURN_HOP_FRAMES = 250, 10  # voiced ones: a sentence or two
_MIN_TURN_SEMITONES, _MIN_TURN_IQRS = 3, 1.1  # from the rest; few readers stray so far for so long
_MIN_TURN_FRAMES = 150
_FEWEST_FRAMES, _FEWEST_VOICED_FRAMES = 1500, 750  # fewer do not show the speaker's range
_MAX_TURN_SHARE = 0.45  # with more, either voice could be the speaker's


def other_turn(semitones: Signal, voiced: Mask) -> Mask:
    """Mark the stretch, if there is one, whose pitch lies well outside the range of the rest."""
    frames, is_other = np.flatnonzero(voiced), np.zeros(len(voiced), bool)
    pitches = semitones[frames]
    if len(pitches) < _FEWEST_VOICED_FRAMES or len(voiced) < _FEWEST_FRAMES:
        return is_other
    medians = np.median(sliding_window_view(pitches, _TURN_FRAMES)[::_TURN_HOP_FRAMES], axis=1)
    usual = np.median(pitches)
    farthest = medians[np.abs(medians - usual).argmax()]
    # The turn is the stretch with the most frames nearer to that pitch, less those nearer to the usual one.
    turn = best_stretch(np.sign(np.abs(pitches - usual) - np.abs(pitches - farthest)))
    if _MIN_TURN_FRAMES <= turn.stop - turn.start <= _MAX_TURN_SHARE * len(pitches):
        low, own, high = np.percentile(np.delete(pitches, turn), [25, 50, 75])
        if abs(np.median(pitches[turn]) - own) >= max(_MIN_TURN_SEMITONES, _MIN_TURN_IQRS * (high - low)):
            is_other[frames[turn.start] : frames[turn.stop - 1] + 1] = True
    return is_other
