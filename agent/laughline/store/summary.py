"""The count, mean, spread and histogram of one measure: all that is kept of a day's laughs."""

import math
from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct

SCORE = "screening_score"
MIN_LAUGHS = 5  # fewer say too little about the period, and too much about each laugh


class Measure(NamedTuple):
    label: str
    unit: str  # UCUM
    edges: tuple[float, ...]  # between the histogram's bins; part of the stored format


_TENTHS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
MEASURES = {
    "duration_s": Measure("Laugh length", "s", (0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 9)),
    "bursts": Measure("Bursts per laugh", "1", (2, 3, 4, 6, 8, 11, 15, 20, 30)),
    "burst_rate_hz": Measure("Burst rate", "Hz", (3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8)),
    "level_db": Measure("Level above the floor", "dB", (10, 15, 20, 25, 30, 35, 40, 45, 50)),
    "voiced_share": Measure("Voiced share", "1", _TENTHS),
    "pitch_hz": Measure("Laugh pitch", "Hz", (120, 150, 190, 240, 300, 380, 480, 600, 750)),
    SCORE: Measure("Laugh screening score", "1", _TENTHS),
}


class Summary(Struct, frozen=True):
    n: int
    mean: float
    squares: float  # the sum of squared distances from the mean
    histogram: tuple[int, ...]

    @classmethod
    def of(cls, measure: str, value: float) -> "Summary":
        edges = MEASURES[measure].edges
        return cls(
            1, float(value), 0.0, tuple(int(i == bisect_right(edges, value)) for i in range(len(edges) + 1))
        )

    def __add__(self, other: "Summary") -> "Summary":
        n, shift = self.n + other.n, other.mean - self.mean
        squares = self.squares + other.squares + shift**2 * self.n * other.n / n
        histogram = tuple(a + b for a, b in zip(self.histogram, other.histogram, strict=True))
        return Summary(n, self.mean + shift * other.n / n, squares, histogram)

    @property
    def sd(self) -> float | None:
        return math.sqrt(self.squares / (self.n - 1)) if self.n > 1 else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The mean's 95% interval, or None with too few laughs."""
        if self.n < MIN_LAUGHS or self.sd is None:
            return None
        margin = t_95(self.n - 1) * self.sd / math.sqrt(self.n)
        return self.mean - margin, self.mean + margin


def t_95(degrees: int) -> float:
    """Student's two-sided 95% point, within 0.01 from 3 degrees of freedom up (Cornish-Fisher)."""
    return sum(term / degrees**power for power, term in enumerate((1.95996, 2.37227, 2.8225, 2.5558, 1.5895)))
