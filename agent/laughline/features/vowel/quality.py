"""Decides whether a take holds a usable vowel. A soft, breathy or shaky one is usable.

The limits lie beyond the 81 recordings of Prior et al., and short of real speech and laughs.
"""

import numpy as np

from laughline.audio import SAMPLE_RATE
from laughline.data.problems import Problem
from laughline.features.signals import FRAME_RATE, Signal, moving_mean
from laughline.features.vowel.formants import (
    MAX_ARTICULATION_DB,
    articulation_db,
    is_sped_up,
    median_change,
    runs_into_words,
    shapes_db,
)
from laughline.features.vowel.intrusions import has_other_voice, has_splices
from laughline.features.vowel.phonation import Phonation, Take

MIN_PHONATION_S = 1.0
_INAUDIBLE_DB = -75  # a few steps of 16-bit audio
_QUIET_ROOM_DB = -45  # with no voice in it, a take under this is silence and not noise
_FAINT_VOICE_DB = -55  # the same for a take whose voice is lost in noise
_OTHER_SYLLABLES_DB = 10  # voice this near the vowel's level is the same person's
_MIN_HNR_DB = 4  # the hoarsest recording has 8
_MIN_SNR_DB = 12

_MAX_MELODY_SEMITONES = 1.6  # vowels reach 1.1
_ONE_NOTE_SEMITONES, _ONE_NOTE_S = 0.15, 3  # speech has 0.28 or more
_BROKEN_VOWEL_SEMITONES = 1
_PULSING_DB = 4.5  # a vowel that breaks reaches 4.2; a deep tremor pulses more, but stays voiced
_DEEPEST_TREMOR_DB = 9
_UNBROKEN_SHARE = 0.9
_MIN_VOICED_SHARE = 0.75  # vowels have 0.91 or more


def find_problem(take: Take) -> Problem | None:
    """Return what is wrong with a take. Any voice that is not one held vowel is "speech" here."""
    phonation, loudest_db = take.phonation, take.track.level_db.max()
    if loudest_db < _INAUDIBLE_DB:
        return "silence"
    if phonation is None:
        if loudest_db < _QUIET_ROOM_DB:
            return "silence"
        return "too_short" if len(take.signal) < MIN_PHONATION_S * SAMPLE_RATE else "noise"
    if phonation.clipped:
        return "clipping"
    if phonation.hnr_db < _MIN_HNR_DB or take.snr_db < _MIN_SNR_DB:
        return "silence" if loudest_db < _FAINT_VOICE_DB else "noise"
    shapes = shapes_db(phonation.signal)
    if _is_one_of_many(take, phonation) or not _is_held(phonation, shapes) or runs_into_words(shapes):
        return "speech"
    if phonation.seconds < MIN_PHONATION_S:
        return "too_short"
    if is_sped_up(phonation):
        return "sped_up"
    if has_other_voice(phonation.signal, phonation.track):
        return "background"
    return "gap" if has_splices(phonation.signal) else None


def _is_one_of_many(take: Take, phonation: Phonation) -> bool:
    """Whether a brief phonation is only a drawn-out syllable among others."""
    vowel_db = np.median(phonation.track.level_db)
    is_voice = take.track.voiced & (take.track.level_db > vowel_db - _OTHER_SYLLABLES_DB)
    if phonation.seconds >= min(2 * MIN_PHONATION_S, is_voice.sum() / FRAME_RATE / 2):
        return False
    # A vowel that keeps breaking off comes back at its pitch, and with its spectrum.
    is_one_pitch = np.median(np.abs(take.track.semitones[is_voice])) < _BROKEN_VOWEL_SEMITONES
    is_broken_vowel = is_one_pitch and articulation_db(shapes_db(take.signal)) <= MAX_ARTICULATION_DB
    return phonation.seconds < MIN_PHONATION_S or not is_broken_vowel


def _is_held(phonation: Phonation, shapes: Signal) -> bool:
    track = phonation.track
    voiced_share = track.voiced.mean()
    pulsing_db = median_change(track.level_db[:, None], frames=8)
    # Octave slips fold away, and a quarter of a second of smoothing removes tremor.
    melody = moving_mean((track.semitones + 6) % 12 - 6, FRAME_RATE // 4)
    is_unbroken = voiced_share >= _UNBROKEN_SHARE
    max_pulsing_db = _DEEPEST_TREMOR_DB if is_unbroken else _PULSING_DB
    if voiced_share < _MIN_VOICED_SHARE or pulsing_db > max_pulsing_db:
        return False
    melody_semitones = np.median(np.abs(melody))
    if melody_semitones > _MAX_MELODY_SEMITONES:
        return False
    # A tremor of the jaw or the tongue moves the spectrum as words do, but on one unbroken note.
    if is_unbroken and melody_semitones < _ONE_NOTE_SEMITONES and phonation.seconds >= _ONE_NOTE_S:
        return True
    return articulation_db(shapes) <= MAX_ARTICULATION_DB
