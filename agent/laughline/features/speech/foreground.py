"""Tells the speaker's own frames from those of talk, music or clatter behind them.

No level alone does that: a radio's loud syllables are as loud as the speaker's soft ones. So a small network
weighs each frame's level, spectrum and pitch against the passage's own, over a second on either side.
`python -m laughline_export.speech.foreground` trains it.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from laughline.features.signals import TINY, Mask, Signal, decibels, moving_mean
from laughline.features.speech.tracks import Tracks

WEIGHTS_FILE = Path(__file__).with_name("foreground.npz")
STEP_FRAMES = 2  # the network reads and judges this many at once
DILATIONS = (1, 2, 4, 8, 16, 1)
_LOWEST_DB, _SOFT_DB, _LOUD_DB, _PEAK_DB = -40, -8, -2, 2
_GAP_FRAMES = 31
_HIGHEST_SEMITONES, _BINS_PER_SEMITONE = 112, 2


class Foreground(NamedTuple):
    sounding: Mask  # the frames that would sound if the speaker were alone
    voiced: Mask  # those whose pitch is the speaker's
    background_db: float  # against the speaker's level
    doubt: float  # the mean chance that a pitch that was kept is not the speaker's


def find_foreground(tracks: Tracks) -> Foreground:
    inputs = cues(tracks)
    padded = np.pad(inputs, [(0, -len(inputs) % STEP_FRAMES), (0, 0)], "edge")
    outputs = _network(padded.reshape(-1, STEP_FRAMES * inputs.shape[1]))
    sounding, voiced, background = outputs.reshape(len(padded), -1)[: len(inputs)].T
    is_own_pitch = tracks.voiced & (voiced > 0)
    doubt = np.exp(-np.logaddexp(0, voiced[is_own_pitch])).mean() if is_own_pitch.any() else 1
    return Foreground(sounding > 0, is_own_pitch, 10 * float(background.mean()), float(doubt))


def cues(tracks: Tracks) -> Signal:
    """Return the network's (frames, cues) inputs. None depends on the gain or on the speaker's own pitch."""
    is_loud = tracks.frame_db >= min(_LOUD_DB, float(tracks.frame_db.max()))
    bands_db = decibels(tracks.bands / (tracks.bands[:, is_loud].mean(axis=1, keepdims=True) + TINY))
    levels_db = np.maximum([tracks.frame_db, tracks.voice_db, *bands_db], _LOWEST_DB)
    has_pitch = tracks.f0_hz > 0
    # The loudest frames show the speaker's range of pitch, and the frames far from any loud one the others'.
    is_gap = moving_mean(is_loud.astype(float), _GAP_FRAMES) == 0
    densities = [
        _pitch_density(tracks.semitones, has_pitch & among)
        for among in (is_loud, tracks.frame_db > _PEAK_DB, tracks.frame_db < _SOFT_DB, is_gap)
    ]
    usual_semitones = tracks.semitones[(densities[0] + densities[1]).argmax()]
    pitch_cues = [
        np.clip((tracks.semitones - usual_semitones) / 6, -3, 3),
        np.minimum(np.abs(np.diff(tracks.semitones, prepend=0)), 3),
        *(np.log(density + 0.003) / 2 + 2 for density in densities),
    ]
    rows = [
        *(levels_db / 10 + 1),
        *(3 * np.maximum(tracks.strengths[:2], 0) - 1),
        *np.where(has_pitch, pitch_cues, 0),
        has_pitch,
        tracks.sounding,
    ]
    return np.array(rows, np.float32).T


def _pitch_density(semitones: Signal, among: Mask) -> Signal:
    """Return how common each frame's pitch is among some frames, as a share in each semitone."""
    bins = np.rint(semitones * _BINS_PER_SEMITONE).astype(int)
    counts = np.bincount(bins[among], minlength=_HIGHEST_SEMITONES * _BINS_PER_SEMITONE)
    density: Signal = moving_mean(counts * _BINS_PER_SEMITONE / max(int(among.sum()), 1), 3)[bins]
    return density


def _network(steps: Signal) -> Signal:
    """Run residual layers that each read a step, one before, one after, and the passage's mean."""
    weights = _weights()
    hidden = steps @ weights["first"]
    for dilation, (before, now, after, whole), bias in zip(
        DILATIONS, weights["layers"], weights["biases"], strict=True
    ):
        total = hidden @ now + (hidden.mean(axis=0) @ whole + bias)
        total[dilation:] += hidden[:-dilation] @ before
        total[:-dilation] += hidden[dilation:] @ after
        hidden += np.maximum(total, 0)
    outputs: Signal = hidden @ weights["last"] + weights["last_bias"]
    return outputs


@cache
def _weights() -> dict[str, Signal]:
    with np.load(WEIGHTS_FILE) as file:
        return dict(file)
