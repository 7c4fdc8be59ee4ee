"""A fixed part of the test splits, so that no change makes the detector worse unseen.

Where it can, a bound leaves room for two clips to flip, as another processor's rounding can do.
"""

import numpy as np
import pytest

from tests.support.detector_results import Results
from tests.support.detector_rivals import Laughline
from tests.support.detector_sounds import sounds
from tests.support.environment import shared_folder

EVERY_NTH = {
    "close": 1, "amusement": 3, "distress": 2, "cough": 2, "baby": 2, "noise": 4, "vowel": 2,
    "read speech": 8, "radio": 2, "television": 2, "stand-up": 2, "music": 2,
}  # fmt: skip
AT_LEAST = {
    "close": 0.91, "quiet": 0.9, "room": 0.83, "noisy room": 0.77, "in talk": 0.91, "over television": 0.73,
    "amusement": 0.77, "amusement in a room": 0.72, "weakened in a room": 0.77,
}  # fmt: skip
AT_MOST = {
    "distress": 0.05, "distress in a room": 0.05, "cough": 0.05, "baby": 0.12, "noise": 0.03, "vowel": 0.08,
    "on television": 0.35,
}  # fmt: skip
MOST_EPISODES = {
    "read speech": 2, "radio": 3, "television": 2, "stand-up": 4, "music": 2, "broadcast in a room": 4,
}  # fmt: skip


@pytest.fixture(scope="module")
def heard():
    detector, results = Laughline(), Results()
    for sound in sounds(shared_folder(), EVERY_NTH):
        results.add(sound, detector.hear(sound.samples))
    return results, detector.threshold


@pytest.mark.parametrize(("condition", "share"), AT_LEAST.items())
def test_laughs_are_found(heard, condition, share):
    results, threshold = heard
    assert results.clips(condition, threshold).value >= share


@pytest.mark.parametrize(("condition", "share"), AT_MOST.items())
def test_look_alikes_are_left_out(heard, condition, share):
    results, threshold = heard
    assert results.clips(condition, threshold).value <= share


@pytest.mark.parametrize(("condition", "episodes"), MOST_EPISODES.items())
def test_talk_and_music_give_few_episodes(heard, condition, episodes):
    results, threshold = heard
    assert results.per_hour(condition, threshold).counts.sum() <= episodes


def test_a_laugh_in_talk_has_the_right_edges(heard):
    results, threshold = heard
    assert np.median(results.edge_errors_s(threshold)) <= 0.3
