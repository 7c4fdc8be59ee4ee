"""The daily roll-up: each pool's values as arrays, with a row for each day."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from laughline.analysis.change import BASELINE_DAYS, Floats, Ordinals
from laughline.analysis.pools import Pool
from laughline.data.period import local_day, local_days
from laughline.data.records import HOUR_S, DailyStats
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.visits import TaskResult

MIN_RATE_S = HOUR_S  # of listening, for any rate


class Daily(NamedTuple):
    days: Ordinals  # rising
    values: Floats  # (days, measures), with NaN where there is none
    noise: Floats  # each value's own sampling variance

    def until(self, last: int) -> "Daily":
        return Daily(*(array[self.days <= last] for array in self))  # type: ignore[arg-type]


def daily_rates(snapshot: DeviceSnapshot) -> dict[Pool, Daily]:
    """Return the laughs per hour of listening: the room's, and those of each person who was listened for."""
    zone = snapshot.zone
    counts: dict[tuple[str, str, str], list[tuple[int, float, int]]] = defaultdict(list)
    for hour in snapshot.hours:
        if hour.reason == "listening":
            counts["", hour.microphone, hour.detector].append((hour.hour, hour.seconds, hour.laughs))
    for row in snapshot.events:
        if row.kind == "laugh":
            counts[row.subject, row.microphone, row.detector].append((row.hour, row.seconds, row.n))
    rates = {}
    for (subject, microphone, detector), rows in counts.items():
        hours, *amounts = zip(*rows, strict=True)
        days, sums = _by_day(list(map(date.toordinal, local_days(hours, zone))), np.transpose(amounts))
        pool = Pool(subject=subject, source="microphone", microphone=microphone, detector=detector)
        rates[pool] = rates_of(days, sums[:, 0], sums[:, 1])
    return rates


def rates_of(days: Ordinals, seconds: Floats, laughs: Floats) -> Daily:
    heard = seconds >= MIN_RATE_S
    hours, laughs = seconds[heard, None] / HOUR_S, laughs[heard, None]
    usual = (laughs[:BASELINE_DAYS].sum() + 1) / (hours[:BASELINE_DAYS].sum() + 1)  # never quite zero
    return Daily(days[heard], laughs / hours, usual / hours)  # Poisson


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
