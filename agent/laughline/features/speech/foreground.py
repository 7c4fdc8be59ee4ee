"""Tells the speaker's own frames from those of a radio behind them, or of someone who takes a turn.

The limits were set by how closely disturbed readings' measures follow the clean ones', without regard to
diagnosis. `voice_db` is the level of the lowest harmonics, relative to the speaker's usual level.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.features.signals import Mask, Signal, moving_mean

_SPEAKING_DB = -8
_BEFORE_FRAMES, _AFTER_FRAMES = 10, 20  # the speaker's own consonants and echo lie this near their vowels
_FEWEST_GAP_FRAMES, _MIN_GAP_SHARE = 50, 0.04
_CLEAR_PITCH = 0.6  # of the autocorrelation
_PITCHED_FRAMES = 9
_HARMLESS_DB = -28
_MIN_PITCHED_SHARE = 0.35  # of the gaps: a quiet room has up to 0.23, and talk or music over 0.44

_NUCLEUS_DB, _SYLLABLE_REACH_FRAMES = -5, 8
OWN_PITCH_DB = -7

_TURN_FRAMES, _TURN_HOP_FRAMES = 250, 10  # voiced ones: a sentence or two
_MIN_TURN_SEMITONES, _MIN_TURN_IQRS = 3, 1.1  # from the rest; few readers stray so far for so long
_MIN_TURN_FRAMES = 150
_FEWEST_FRAMES, _FEWEST_VOICED_FRAMES = 1500, 750  # fewer do not show the speaker's range
_MAX_TURN_SHARE = 0.45  # with more, either voice could be the speaker's


def background_db(voice_db: Signal, pitch_strength: Signal) -> float | None:
    """Return the level of talk or music in the speaker's gaps, or None if they hold none."""
    speaking = np.pad(voice_db > _SPEAKING_DB, (_AFTER_FRAMES, _BEFORE_FRAMES))
    is_gap = ~sliding_window_view(speaking, _AFTER_FRAMES + _BEFORE_FRAMES + 1).any(axis=1)
    is_audible_pitch = (pitch_strength > _CLEAR_PITCH) & (voice_db > _HARMLESS_DB)
    has_few_gaps = is_gap.sum() < max(_FEWEST_GAP_FRAMES, _MIN_GAP_SHARE * len(is_gap))
    if has_few_gaps or is_audible_pitch[is_gap].mean() < _MIN_PITCHED_SHARE:
        return None
    return float(np.percentile(voice_db[is_gap], 75))


def is_pitched(pitch_strength: Signal) -> Mask:
    """Mark the frames around which some voice or instrument has a clear pitch, however faint."""
    return moving_mean((pitch_strength > _CLEAR_PITCH).astype(float), _PITCHED_FRAMES) > _MIN_PITCHED_SHARE


def own_syllables(voice_db: Signal) -> Mask:
    """Mark the frames around each peak that is too loud to be the background's."""
    return moving_mean((voice_db > _NUCLEUS_DB).astype(float), 2 * _SYLLABLE_REACH_FRAMES + 1) > 0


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
    totals = np.append(0, np.cumsum(np.sign(np.abs(pitches - usual) - np.abs(pitches - farthest))))
    stop = int((totals - np.minimum.accumulate(totals)).argmax())
    first = int(totals[: stop + 1].argmin())
    if _MIN_TURN_FRAMES <= stop - first <= _MAX_TURN_SHARE * len(pitches):
        low, own, high = np.percentile(np.delete(pitches, np.s_[first:stop]), [25, 50, 75])
        if abs(np.median(pitches[first:stop]) - own) >= max(
            _MIN_TURN_SEMITONES, _MIN_TURN_IQRS * (high - low)
        ):
            is_other[frames[first] : frames[stop - 1] + 1] = True
    return is_other
