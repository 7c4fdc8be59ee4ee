"""A fixed part of the test splits, so that no change makes the detector worse unseen.

Where it can, a bound leaves room for two clips to flip, as another processor's rounding can do.
"""

import numpy as np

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


def test_the_detector_is_as_accurate_as_it_was():
    """One test, so that the sounds are heard once, and not once by each of pytest's workers."""
    detector, results = Laughline(), Results()
    for sound in sounds(shared_folder(), EVERY_NTH):
        results.add(sound, detector.hear(sound.samples))
    threshold = detector.threshold
    found = {condition: results.clips(condition, threshold).value for condition in AT_LEAST | AT_MOST}
    episodes = {condition: results.per_hour(condition, threshold).counts.sum() for condition in MOST_EPISODES}
    too_few = {name: found[name] for name, least in AT_LEAST.items() if not found[name] >= least}
    too_many = {name: found[name] for name, most in AT_MOST.items() if not found[name] <= most}
    too_many |= {name: episodes[name] for name, most in MOST_EPISODES.items() if episodes[name] > most}
    assert (too_few, too_many) == ({}, {})
    assert np.median(results.edge_errors_s(threshold)) <= 0.3
