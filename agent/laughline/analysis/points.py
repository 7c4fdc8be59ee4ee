"""One measure's values over time, as a chart shows them."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from laughline.data.period import Period

Floats = NDArray[np.float64]
Ordinals = NDArray[np.int64]  # of dates


class Points(NamedTuple):
    days: Ordinals
    values: Floats

    @classmethod
    def of(cls, pairs: Iterable[tuple[date, float]]) -> "Points":
        pairs = sorted(pairs, key=lambda pair: pair[0])
        days = np.array([day.toordinal() for day, _ in pairs], np.int64)
        return cls(days, np.array([value for _, value in pairs], float))

    def within(self, period: Period) -> "Points":
        is_inside = (self.days >= period.first.toordinal()) & (self.days <= period.last.toordinal())
        return Points(self.days[is_inside], self.values[is_inside])

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def running_mean(self, reach_days: int) -> Floats:
        """Return the mean of the values within `reach_days` of each."""
        starts, stops = np.searchsorted(self.days, [self.days - reach_days, self.days + reach_days + 1])
        totals = np.concatenate([[0], self.values.cumsum()])
        return np.asarray((totals[stops] - totals[starts]) / (stops - starts))
