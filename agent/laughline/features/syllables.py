"""The rate and regularity of repeated syllables, such as “pa-ta-ka” (oral diadochokinesis).

A syllable is a swell of the level in the band of a vowel's first two formants. It is timed where it rises,
since a room's echo blurs its fall.
"""

from typing import NamedTuple

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.syllables import SYLLABLE_MEASURES, SyllableProblem
from laughline.features.signals import Signal, band_pass, decibels, moving_mean

_BAND_HZ = (300, 2000)
_FRAME_RATE = 400
_SMOOTHING_FRAMES = 10  # applied twice, which spans three cycles of the lowest voice
_SILENT_DB = -70.0
_SYLLABLE_RANGE_DB = 15.0  # under the loud ones; a breath or a click is softer still
# A dip parts two syllables if it has a share of the take's usual depth. A lesser one is a waver in a vowel.
_DIP_SHARE, _LEAST_DIP_DB, _SURE_DIP_DB = 0.25, 3.0, 10.0
_MIN_DEPTH_DB = 8.0  # with less, echo or noise hides some syllables and adds others
_BREATH_INTERVALS = 3  # a gap of this many median intervals is a breath, and is left out
_MIN_INTERVALS, _MIN_LENGTH_S = 3, 2.0
# In reading, fewer of the intervals lie this near to their median.
_NEAR_SHARE, _MIN_SHARE_NEAR = 0.3, 0.75


class SyllableResult(NamedTuple):
    measures: dict[str, float | None]  # every name of SYLLABLE_MEASURES; None if there is a problem
    problem: SyllableProblem | None


class _Swell(NamedTuple):
    onset_s: float
    depth_db: float


def measure_syllables(samples: Samples) -> SyllableResult:
    if len(samples) < _MIN_LENGTH_S * SAMPLE_RATE:
        return _refused("too_short")
    levels_db = _levels_db(samples)
    if levels_db.max() < _SILENT_DB:
        return _refused("silence")
    depths_db = [swell.depth_db for swell in _swells(levels_db, _LEAST_DIP_DB)]
    if not depths_db or (depth_db := float(np.median(depths_db))) < _MIN_DEPTH_DB:
        return _refused("no_rhythm")
    dip_db = min(max(_DIP_SHARE * depth_db, _LEAST_DIP_DB), _SURE_DIP_DB)
    gaps_s = np.diff([swell.onset_s for swell in _swells(levels_db, dip_db)])
    if len(gaps_s) < _MIN_INTERVALS:
        return _refused("too_short")
    usual_s = np.median(gaps_s)
    intervals_s = gaps_s[gaps_s < _BREATH_INTERVALS * usual_s]
    if len(intervals_s) < _MIN_INTERVALS or intervals_s.sum() < _MIN_LENGTH_S:
        return _refused("too_short")
    if np.mean(np.abs(gaps_s / usual_s - 1) < _NEAR_SHARE) < _MIN_SHARE_NEAR:
        return _refused("no_rhythm")
    rate_hz, sd_ms = float(1 / intervals_s.mean()), float(1000 * intervals_s.std(ddof=1))
    return SyllableResult({"syllable_rate_hz": rate_hz, "syllable_sd_ms": sd_ms}, None)


def _refused(problem: SyllableProblem) -> SyllableResult:
    return SyllableResult(dict.fromkeys(measure.name for measure in SYLLABLE_MEASURES), problem)


def _levels_db(samples: Samples) -> Signal:
    hop = SAMPLE_RATE // _FRAME_RATE
    frames = band_pass(samples, *_BAND_HZ)[: len(samples) // hop * hop].reshape(-1, hop)
    power = np.square(frames).mean(axis=1)
    return decibels(moving_mean(moving_mean(power, _SMOOTHING_FRAMES), _SMOOTHING_FRAMES))


def _swells(levels_db: Signal, dip_db: float) -> list[_Swell]:
    """Return each loud peak that stands `dip_db` above the valleys on both of its sides."""
    levels, softest_db = levels_db.tolist(), np.percentile(levels_db, 98) - _SYLLABLE_RANGE_DB
    found, valley, peak = [], 0, None
    for frame, level in enumerate(levels):
        if peak is None:
            if level < levels[valley]:
                valley = frame
            elif level > levels[valley] + dip_db:
                peak = frame
        elif level > levels[peak]:
            peak = frame
        elif level < levels[peak] - dip_db:
            if levels[peak] > softest_db:
                found.append(_swell(levels_db, valley, peak))
            valley, peak = frame, None
    return found


def _swell(levels_db: Signal, valley: int, peak: int) -> _Swell:
    """Time a swell where its amplitude is halfway up."""
    amplitude = 10 ** (levels_db[valley : peak + 1] / 20)
    halfway = valley + int(np.argmax(amplitude >= (amplitude[0] + amplitude[-1]) / 2))
    return _Swell(halfway / _FRAME_RATE, float(levels_db[peak] - levels_db[valley]))
