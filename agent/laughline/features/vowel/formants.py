"""The shape of a take's spectrum, which a held vowel keeps and words do not."""

import numpy as np

from laughline.features.banks import triangles
from laughline.features.settings import Framing
from laughline.features.signals import Signal, best_stretch, decibels, moving_mean
from laughline.features.spectra import power_spectra
from laughline.features.vowel.phonation import BIN_HZ, Phonation

MAX_ARTICULATION_DB = 3.3  # vowels reach 2.4; 98% of speech is over 3.8
_EDGES_HZ = (200, 500, 900, 1400, 2000, 2700, 3500)
_BANDS = triangles(_EDGES_HZ[:-2], _EDGES_HZ[1:-1], _EDGES_HZ[2:])
_HALF_SYLLABLE_FRAMES = 12

_MOVING_COST = 2  # against a still frame, since a word may rest for a moment too
_FEWEST_WORD_FRAMES, _FEWEST_HELD_FRAMES = 60, 100
_MIN_WORD_RATIO = 3  # of their articulation to the vowel's. A shaking jaw moves the whole take alike

_SPED_UP_EDGES_HZ = (450, 1050, 1400, 1800, 2300, 2900, 3700)
_HIGHEST_USUAL_HZ = 300  # a higher pitch is no stronger a sign, so that someone may sing their "aah"
# A logistic regression on half of the people in two sets of vowels, each as recorded and at twice its rate.
_SPED_UP_WEIGHTS, _SPED_UP_LIMIT = np.array([0.75, -0.3, 0.42, -0.08, 0.33, 0.49, -0.22]), -6.3


def shapes_db(signal: Signal) -> Signal:
    """Return (frames, bands) levels, each against its frame's mean."""
    energies = moving_mean(power_spectra(signal.astype(np.float32), Framing()) @ _BANDS, 4)
    levels_db = decibels(energies + 1e-3 * energies.sum(axis=1, keepdims=True))
    shapes: Signal = levels_db - levels_db.mean(axis=1, keepdims=True)
    return shapes


def articulation_db(shapes: Signal) -> float:
    """Return how much the spectrum's shape changes in half a syllable."""
    return median_change(shapes, frames=_HALF_SYLLABLE_FRAMES)


def median_change(track: Signal, *, frames: int) -> float:
    return float(np.median(_changes(track, frames))) if len(track) > frames else 0.0


def _changes(track: Signal, frames: int) -> Signal:
    changes: Signal = np.sqrt(np.mean((track[frames:] - track[:-frames]) ** 2, axis=1))
    return changes


def runs_into_words(shapes: Signal) -> bool:
    """Whether words come before or after a held vowel, with no break between them."""
    changes_db = _changes(shapes, _HALF_SYLLABLE_FRAMES)
    held = best_stretch(np.where(changes_db > MAX_ARTICULATION_DB, -_MOVING_COST, 1))
    if held.stop - held.start < _FEWEST_HELD_FRAMES:
        return False
    limit_db = max(MAX_ARTICULATION_DB, _MIN_WORD_RATIO * float(np.median(changes_db[held])))
    ends = changes_db[: held.start], changes_db[held.stop :]
    return any(len(end) >= _FEWEST_WORD_FRAMES and np.median(end) > limit_db for end in ends)


def is_sped_up(phonation: Phonation) -> bool:
    """Whether pitch and formants together lie an octave too high, as when a file states twice its rate."""
    powers = np.add.reduceat(phonation.spectra.mean(axis=0), np.searchsorted(BIN_HZ, _SPED_UP_EDGES_HZ))[:-1]
    semitones = 12 * np.log2(min(phonation.f0_hz, _HIGHEST_USUAL_HZ) / 200)
    cues = np.append(semitones, decibels(powers / powers.sum() + 1e-4))
    return bool(cues @ _SPED_UP_WEIGHTS > _SPED_UP_LIMIT)
