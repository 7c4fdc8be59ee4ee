"""The pitch and levels of each frame of a passage, whoever made the sound."""

import numpy as np

from laughline.features.pitch import best_path
from laughline.features.signals import TINY, Signal, decibels, moving_mean
from laughline.features.speech.frames import CANDIDATES

SMOOTHING_FRAMES = 5
FLOOR_PERCENTILE = 5
_ACTIVE_RANGE_DB = 15  # the speech level is the mean power within this of itself, as in ITU-T P.56
_UNVOICED_BELOW_DB = 20
# What is softer is lost in a room's echo, so it is left out in every room.
_SOUNDING_RANGE_DB = 11
_PITCH_RANGE_DB = 12
_DIGITAL_SILENCE_DB = -130
_EDGE_FRAMES = 7  # these reach into the silence


class Tracks:
    def __init__(self, frames: Signal) -> None:
        """Analyse what a `SpeechFramer` gave."""
        candidates_hz, self.strengths, (pitch_power,), self.bands = np.split(
            frames, [CANDIDATES, 2 * CANDIDATES, 2 * CANDIDATES + 1]
        )
        self.power = self.bands.sum(axis=0)
        smooth = moving_mean(self.power, SMOOTHING_FRAMES)
        self.level_db = decibels(smooth)
        self.recorded = _without_padding(decibels(self.power))
        self.floor = np.percentile(smooth[self.recorded], FLOOR_PERCENTILE)
        above_floor = np.maximum(smooth - self.floor, TINY)
        self.speech = _active_power(above_floor)
        self.sounding = above_floor > self.speech * 10 ** (-_SOUNDING_RANGE_DB / 10)
        self.frame_db = decibels(self.power / self.speech)  # against the speech's level
        self.f0_hz = best_path(
            candidates_hz, np.where(self.frame_db > -_UNVOICED_BELOW_DB, self.strengths, -np.inf)
        )
        self.voiced = (self.f0_hz > 0) & (self.frame_db > -_PITCH_RANGE_DB)
        self.semitones = 12 * np.log2(np.maximum(self.f0_hz, 1))
        pitch_band = moving_mean(pitch_power, SMOOTHING_FRAMES) + TINY
        self.voice_db = decibels(pitch_band / _active_power(pitch_band))  # of the lowest harmonics


def _without_padding(level_db: Signal) -> slice:
    """Return the frames between any digital silence at either end, which tells nothing of the room."""
    heard = np.flatnonzero(level_db > _DIGITAL_SILENCE_DB)
    if len(heard) <= 2 * _EDGE_FRAMES or len(heard) == len(level_db):
        return slice(None)
    return slice(heard[_EDGE_FRAMES], heard[-_EDGE_FRAMES])


def _active_power(power: Signal) -> np.floating:
    """Return the mean power of the frames that lie near that mean, found by stepping down from the peak."""
    active: np.floating = np.percentile(power, 99)
    for _ in range(4):
        active = power[power >= active * 10 ** (-_ACTIVE_RANGE_DB / 10)].mean()
    return active
