"""The daily roll-up: each pool's values as arrays, with a row for each day."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np

from laughline.analysis.change import BASELINE_DAYS, Daily
from laughline.analysis.points import Floats, Ordinals
from laughline.analysis.pools import AFTER, BEFORE, Pool, dose_of
from laughline.analysis.totals import DailyEvents, LaughCount, room_laughs_by_day
from laughline.data.period import local_day
from laughline.data.records import HOUR_S, DailyStats
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.visits import TaskResult

DOSE_CODES = {BEFORE: -0.5, "": 0, AFTER: 0.5}  # an unknown time is taken to lie between the two


def daily_rates(snapshot: DeviceSnapshot, events: DailyEvents) -> dict[Pool, Daily]:
    """Return the laughs per hour of listening: the room's, and those of each person who was listened for."""
    counts: dict[tuple[str, str, str], dict[date, LaughCount]] = defaultdict(lambda: defaultdict(LaughCount))
    for day, setups in room_laughs_by_day(snapshot).items():
        for (microphone, detector), heard in setups.items():
            counts["", microphone, detector][day] = heard
    for day, row in events:
        if row.kind == "laugh":
            counts[row.subject, row.microphone, row.detector][day].add(row.n, row.seconds)
    return {
        Pool(subject=subject, source="microphone", microphone=microphone, detector=detector): rates_of(days)
        for (subject, microphone, detector), days in counts.items()
    }


def rates_of(counts: Mapping[date, LaughCount]) -> Daily:
    """Return the rate of each day that has one, with the sampling variance of a Poisson count."""
    days = sorted(day for day, heard in counts.items() if heard.rate is not None)
    rates = np.array([counts[day].rate for day in days], float).reshape(-1, 1)
    hours = np.array([counts[day].rated_s / HOUR_S for day in days]).reshape(-1, 1)
    early_laughs = sum(counts[day].laughs - counts[day].broadcast_laughs for day in days[:BASELINE_DAYS])
    usual_rate = (early_laughs + 1) / (hours[:BASELINE_DAYS].sum() + 1)  # never quite zero
    return Daily(
        np.array([day.toordinal() for day in days], np.int64), rates, usual_rate / hours, np.zeros_like(rates)
    )


def daily_means(rows: Sequence[DailyStats], measures: tuple[str, ...]) -> Daily:
    """Return each day's means. Their sampling variance is that between the first weeks' events, over n."""
    rows = [row for row in rows if row.measure in measures]
    days, day_index = np.unique(
        np.array([row.day.toordinal() for row in rows], np.int64), return_inverse=True
    )
    cells = day_index, np.array([measures.index(row.measure) for row in rows], np.int64)

    def summed(terms: list[float]) -> Floats:
        sums = np.zeros((len(days), len(measures)))
        np.add.at(sums, cells, terms)
        return sums

    n = summed([float(row.n) for row in rows])
    n[n == 0] = np.nan
    means = summed([row.n * row.mean for row in rows]) / n
    squares = summed([row.squares for row in rows])[:BASELINE_DAYS].sum(axis=0)
    between_events = squares / np.maximum(np.nansum(n[:BASELINE_DAYS] - 1, axis=0), 1)
    return Daily(days, means, between_events / n, np.zeros_like(means))


def check_means(checks: Sequence[TaskResult], measures: tuple[str, ...], zone: ZoneInfo) -> Daily:
    """Return the mean of each day's checks, and of their doses. The score may be one of the `measures`."""
    values = np.array([[value_of(check, name) for name in measures] for check in checks], float)
    doses = np.array([[DOSE_CODES[dose_of(check)]] for check in checks], float)
    ordinals = np.array([local_day(check.at, zone).toordinal() for check in checks], np.int64)
    days, day_index = np.unique(ordinals, return_inverse=True)
    means = _means_by_day(day_index, values)
    return Daily(
        days, means, np.zeros_like(means), _means_by_day(day_index, np.where(np.isnan(values), np.nan, doses))
    )


def value_of(check: TaskResult, measure: str) -> float | None:
    """Return one of a check's measures, or its score if that rests on enough events."""
    if measure != SCORE.name:
        return check.measures.get(measure)
    return None if check.has_few_scores else check.score


def _means_by_day(day_index: Ordinals, values: Floats) -> Floats:
    """Average the rows of each day, leaving out NaN."""
    is_known = ~np.isnan(values)
    totals, n = np.zeros((2, day_index.max() + 1, values.shape[1]))
    np.add.at(totals, day_index, np.where(is_known, values, 0))
    np.add.at(n, day_index, is_known.astype(float))
    return np.asarray(totals / np.where(n > 0, n, np.nan))
