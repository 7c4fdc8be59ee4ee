"""One detector's results on the sounds, at any threshold."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import stats

from laughline.audio import SAMPLE_RATE
from tests.support.detector_sounds import BenchmarkSound
from tests.support.yamnet import Hearing, Spans

THRESHOLDS = np.r_[np.arange(1, 256) / 256, 1.01]  # YAMNet's scores are multiples of 1/256
_MARK_TOLERANCE_S = 0.5  # many of the meetings' marks are moments, not spans


class Heard(NamedTuple):
    hearing: Hearing
    laughs: Spans
    group: str
    hours: float


class EventCounts(NamedTuple):
    """Events and what they are out of, clips or hours, for each sound."""

    counts: np.ndarray
    totals: np.ndarray
    groups: list[str]

    @property
    def value(self) -> float:
        return float(self.counts.sum() / self.totals.sum())

    def interval(self) -> tuple[float, float]:
        """Return the 95% interval from resampling sources."""
        _, group = np.unique(self.groups, return_inverse=True)
        counts, totals = np.bincount(group, self.counts), np.bincount(group, self.totals)
        drawn = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
        return tuple(np.percentile(counts[drawn].sum(axis=1) / totals[drawn].sum(axis=1), [2.5, 97.5]))


class Results:
    def __init__(self) -> None:
        self._heard: dict[str, list[Heard]] = defaultdict(list)

    def add(self, sound: BenchmarkSound, hearing: Hearing) -> None:
        hours = len(sound.samples) / SAMPLE_RATE / 3600
        self._heard[sound.condition].append(Heard(hearing, sound.laughs, sound.group, hours))

    def clips(self, condition: str, threshold: float) -> EventCounts:
        """Count the clips that have an episode: on their laugh, if its time is known."""
        heard = self._heard[condition]
        found = [
            any(not laughs or _meet(episode, laughs[0], 0) for episode in hear(threshold))
            for hear, laughs, *_ in heard
        ]
        return EventCounts(np.array(found), np.ones(len(heard)), [sound.group for sound in heard])

    def per_hour(self, condition: str, threshold: float) -> EventCounts:
        hearings, _, groups, hours = zip(*self._heard[condition], strict=True)
        return EventCounts(
            np.array([len(hear(threshold)) for hear in hearings]), np.array(hours), list(groups)
        )

    def edge_errors_s(self, threshold: float) -> list[float]:
        """Return, for each laugh that was found in talk, the larger error of its two edges."""
        errors = []
        for hear, (laugh,), *_ in self._heard["in talk"]:
            if found := [episode for episode in hear(threshold) if _meet(episode, laugh, 0)]:
                errors.append(min(max(abs(start - laugh[0]), abs(end - laugh[1])) for start, end in found))
        return errors

    def meetings(self, threshold: float) -> tuple[int, int, int]:
        """Return the marks found, the marks in all, and the false episodes."""
        found = total = false = 0
        for hear, marks, *_ in self._heard["meeting"]:
            meets = np.array(
                [[_meet(e, mark, _MARK_TOLERANCE_S) for mark in marks] for e in hear(threshold)], bool
            )
            found, total = found + int(np.sum(meets.any(axis=0))), total + len(marks)
            false += sum(not row.any() for row in meets)
        return found, total, false

    def threshold_for(self, per_hour: float) -> float:
        """Return the lowest threshold from which read speech gives no more false episodes than that."""
        too_many = [t for t in THRESHOLDS if self.per_hour("read speech", t).value > per_hour]
        return float(THRESHOLDS[np.searchsorted(THRESHOLDS, max(too_many, default=0), "right")])

    def most_marks(self, false_episodes: int) -> tuple[int, int, int]:
        return max(row for row in map(self.meetings, THRESHOLDS) if row[2] <= false_episodes)


def _meet(one: tuple[float, float], other: tuple[float, float], tolerance_s: float) -> bool:
    return one[0] < other[1] + tolerance_s and other[0] < one[1] + tolerance_s


def share(tally: EventCounts) -> str:
    """Format a share, with its interval from resampling or Wilson's, whichever is wider."""
    count, total = int(tally.counts.sum()), int(tally.totals.sum())
    ends = [*stats.binomtest(count, total).proportion_ci(method="wilson"), *tally.interval()]
    return f"{100 * count / total:.0f}% ({100 * min(ends):.0f}–{100 * max(ends):.0f}) of {total}"


def rate(tally: EventCounts) -> str:
    """Format a rate an hour, with its interval from resampling or Poisson's, whichever is wider."""
    count, hours = int(tally.counts.sum()), tally.totals.sum()
    poisson = np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [count, count + 1])) / hours
    ends = [*poisson, *tally.interval()]
    return f"{tally.value:.0f} ({min(ends):.0f}–{max(ends):.0f}) in {hours * 60:.0f} min"


def median(values: list[float]) -> str:
    if len(values) < 6:
        return "too few found"
    low, high = stats.quantile_test(values).confidence_interval()
    return f"{np.median(values):.2f} s ({low:.2f}–{high:.2f})"
