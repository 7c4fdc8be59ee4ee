"""How closely each measure repeats in one person, as benchmarks/change_reliability.py finds it."""

import math
from typing import NamedTuple

HALVES = "the two halves of one recording"
WEEKS = "checks a week apart"
LAUGHS = "means of five laughs in one sitting"


class Reliability(NamedTuple):
    icc: float  # the intraclass correlation: the share of the variance that lies between people
    sem: float  # the standard error of measurement, in the measure's unit
    people: int
    repeats: str  # what was compared

    @property
    def minimal_detectable_change(self) -> float:
        """The difference that two repeats exceed by chance one time in twenty."""
        return 1.96 * math.sqrt(2) * self.sem


# By kind of sound and measure. No repeats of phonation time, of the laugh rate or of a score are to be had.
RELIABILITY = {
    ("vowel", "f0_hz"): Reliability(0.85, 13.9, 47, HALVES),
    ("vowel", "f0_sd_semitones"): Reliability(0.82, 0.134, 47, HALVES),
    ("vowel", "jitter_local_percent"): Reliability(0.58, 0.357, 42, WEEKS),
    ("vowel", "shimmer_local_percent"): Reliability(0.72, 1.33, 42, WEEKS),
    ("vowel", "hnr_db"): Reliability(0.76, 1.95, 42, WEEKS),
    ("vowel", "cpps_db"): Reliability(0.89, 0.87, 43, HALVES),
    ("vowel", "tremor_rate_hz"): Reliability(0.01, 1.28, 47, HALVES),
    ("vowel", "tremor_depth_percent"): Reliability(0.89, 0.565, 47, HALVES),
    ("vowel", "amplitude_tremor_percent"): Reliability(0.82, 6.29, 47, HALVES),
    ("speech", "f0_sd_semitones"): Reliability(0.85, 0.256, 32, HALVES),
    ("speech", "loudness_sd_db"): Reliability(0.76, 0.277, 32, HALVES),
    ("speech", "pause_percent"): Reliability(0.80, 4.75, 32, HALVES),
    ("speech", "pause_mean_s"): Reliability(0.54, 0.0848, 32, HALVES),
    ("speech", "speech_rate_hz"): Reliability(0.81, 0.212, 32, HALVES),
    ("laugh", "duration_s"): Reliability(0.85, 0.113, 195, LAUGHS),
    ("laugh", "bursts"): Reliability(0.86, 0.538, 195, LAUGHS),
    ("laugh", "burst_rate_hz"): Reliability(0.64, 0.46, 192, LAUGHS),
    ("laugh", "level_db"): Reliability(0.92, 2.52, 191, LAUGHS),
    ("laugh", "voiced_share"): Reliability(0.84, 0.0703, 195, LAUGHS),
    ("laugh", "pitch_hz"): Reliability(0.84, 36.3, 192, LAUGHS),
}
