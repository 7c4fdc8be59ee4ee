"""The daily roll-up: each pool's values as arrays, with a row for each day."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from laughline.analysis.change import BASELINE_DAYS
from laughline.analysis.points import Floats, Ordinals
from laughline.analysis.pools import Pool
from laughline.analysis.totals import LaughCount, events_by_day, room_laughs_by_day
from laughline.data.period import local_day
from laughline.data.records import HOUR_S, DailyStats
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.visits import TaskResult


class Daily(NamedTuple):
    days: Ordinals  # rising
    values: Floats  # (days, measures), with NaN where there is none
    noise: Floats  # each value's own sampling variance

    def until(self, last: int) -> "Daily":
        return Daily(*(array[self.days <= last] for array in self))  # type: ignore[arg-type]


def daily_rates(snapshot: DeviceSnapshot) -> dict[Pool, Daily]:
    """Return the laughs per hour of listening: the room's, and those of each person who was listened for."""
    counts: dict[tuple[str, str, str], dict[date, LaughCount]] = defaultdict(lambda: defaultdict(LaughCount))
    for day, setups in room_laughs_by_day(snapshot.hours, snapshot.zone).items():
        for (microphone, detector), heard in setups.items():
            counts["", microphone, detector][day] = heard
    for day, row in events_by_day([row for row in snapshot.events if row.kind == "laugh"], snapshot.zone):
        counts[row.subject, row.microphone, row.detector][day].add(row.n, row.seconds)
    return {
        Pool(subject=subject, source="microphone", microphone=microphone, detector=detector): rates_of(days)
        for (subject, microphone, detector), days in counts.items()
    }


def rates_of(counts: Mapping[date, LaughCount]) -> Daily:
    """Return the rate of each day that has one, with the sampling variance of a Poisson count."""
    days = sorted(day for day, heard in counts.items() if heard.rate is not None)
    rates = np.array([counts[day].rate for day in days], float).reshape(-1, 1)
    hours = np.array([counts[day].listening_s / HOUR_S for day in days]).reshape(-1, 1)
    early_laughs = sum(counts[day].laughs for day in days[:BASELINE_DAYS])
    usual_rate = (early_laughs + 1) / (hours[:BASELINE_DAYS].sum() + 1)  # never quite zero
    return Daily(np.array([day.toordinal() for day in days], np.int64), rates, usual_rate / hours)


def daily_means(rows: Sequence[DailyStats], measures: tuple[str, ...]) -> Daily:
    rows = [row for row in rows if row.measure in measures]
    moments = np.zeros((len(rows), 3, len(measures)))
    for i, row in enumerate(rows):
        moments[i, :, measures.index(row.measure)] = (
            row.n,
            row.n * row.mean,
            row.squares + row.n * row.mean**2,
        )
    days, sums = _by_day([row.day.toordinal() for row in rows], moments)
    n, total, squares = np.where(sums[:, 0] > 0, sums[:, 0], np.nan), sums[:, 1], sums[:, 2]
    scatter = np.nansum((squares - total**2 / n)[:BASELINE_DAYS], axis=0).clip(0)
    between_events = scatter / np.maximum(np.nansum(n[:BASELINE_DAYS] - 1, axis=0), 1)
    return Daily(days, total / n, between_events / n)


def check_means(checks: Sequence[TaskResult], measures: tuple[str, ...], zone: ZoneInfo) -> Daily:
    values = np.array([[check.measures.get(name, np.nan) for name in measures] for check in checks], float)
    ordinals = [local_day(check.at, zone).toordinal() for check in checks]
    days, sums = _by_day(ordinals, np.stack([np.nan_to_num(values), ~np.isnan(values)], axis=1))
    return Daily(days, sums[:, 0] / np.where(sums[:, 1] > 0, sums[:, 1], np.nan), np.zeros_like(sums[:, 0]))


def _by_day(ordinals: list[int], rows: Floats) -> tuple[Ordinals, Floats]:
    days, index = np.unique(np.array(ordinals, np.int64), return_inverse=True)
    sums = np.zeros((len(days), *rows.shape[1:]))
    np.add.at(sums, index, rows)
    return days, sums
