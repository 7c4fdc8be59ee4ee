"""One detector's results on the sounds, at any threshold."""

from collections import defaultdict

import numpy as np
from scipy import stats

from benchmarks.detector.rivals import Hearing, Spans
from benchmarks.detector.sounds import Sound
from laughline.audio import SAMPLE_RATE

THRESHOLDS = np.r_[np.arange(1, 256) / 256, 1.01]  # YAMNet's scores are multiples of 1/256
_MARK_TOLERANCE_S = 0.5  # many of the meetings' marks are moments, not spans


class Results:
    def __init__(self) -> None:
        self._heard: dict[str, list[tuple[Hearing, Spans]]] = defaultdict(list)
        self.speech_hours = 0.0

    def add(self, sound: Sound, hearing: Hearing) -> None:
        self._heard[sound.condition].append((hearing, sound.laughs))
        if sound.condition == "speech":
            self.speech_hours += len(sound.samples) / SAMPLE_RATE / 3600

    def clips(self, condition: str, threshold: float) -> tuple[int, int]:
        """Return how many clips have an episode, and how many there are."""
        return sum(bool(hear(threshold)) for hear, _ in self._heard[condition]), len(self._heard[condition])

    def false_in_speech(self, threshold: float) -> int:
        return sum(len(hear(threshold)) for hear, _ in self._heard["speech"])

    def edge_errors_s(self, threshold: float) -> list[float]:
        """Return, for each laugh that was found in talk, the larger error of its two edges."""
        errors = []
        for hear, (laugh,) in self._heard["in talk"]:
            if found := [episode for episode in hear(threshold) if _meet(episode, laugh, 0)]:
                errors.append(min(max(abs(start - laugh[0]), abs(end - laugh[1])) for start, end in found))
        return errors

    def meetings(self, threshold: float) -> tuple[int, int, int]:
        """Return the marks found, the marks in all, and the false episodes."""
        found = total = false = 0
        for hear, marks in self._heard["meeting"]:
            meets = np.array(
                [[_meet(e, mark, _MARK_TOLERANCE_S) for mark in marks] for e in hear(threshold)], bool
            )
            found, total = found + int(np.sum(meets.any(axis=0))), total + len(marks)
            false += sum(not row.any() for row in meets)
        return found, total, false

    def threshold_for(self, per_hour: float) -> float:
        """Return the lowest threshold from which speech gives no more false episodes than that."""
        too_many = [t for t in THRESHOLDS if self.false_in_speech(t) > per_hour * self.speech_hours]
        return float(THRESHOLDS[np.searchsorted(THRESHOLDS, max(too_many, default=0), "right")])

    def most_marks(self, false_episodes: int) -> tuple[int, int, int]:
        return max(row for row in map(self.meetings, THRESHOLDS) if row[2] <= false_episodes)


def _meet(one: tuple[float, float], other: tuple[float, float], tolerance_s: float) -> bool:
    return one[0] < other[1] + tolerance_s and other[0] < one[1] + tolerance_s


def share(count: int, total: int) -> str:
    low, high = stats.binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({low:.1%} to {high:.1%}), {count} of {total}"


def rate(count: int, hours: float) -> str:
    low, high = stats.gamma.ppf(0.025, count) if count else 0, stats.gamma.ppf(0.975, count + 1)
    return f"{count / hours:.1f} ({low / hours:.1f} to {high / hours:.1f}), {count} in {hours:.1f} h"


def median(values: list[float]) -> str:
    if len(values) < 6:
        return "too few found"
    low, high = stats.quantile_test(values).confidence_interval()
    return f"{np.median(values):.2f} s ({low:.2f} to {high:.2f})"
