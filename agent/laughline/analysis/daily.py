"""The daily roll-up: each pool's values as arrays, with a row for each day."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from laughline.analysis.change import BASELINE_DAYS, Daily
from laughline.analysis.points import Floats, Ordinals
from laughline.analysis.pools import AFTER, BEFORE, Pool, dose_of
from laughline.analysis.totals import MIN_RATE_S, broadcast_hours
from laughline.data.period import local_day, local_days, midnight
from laughline.data.records import HOUR_S, DailyStats
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.visits import TaskResult

DOSE_CODES = {BEFORE: -0.5, "": 0, AFTER: 0.5}  # an unknown time is taken to lie between the two
_LONGEST_DAY_HOURS = 26  # the clocks go back by up to two hours
_SELDOM_SHARE = 0.2  # of the listening in the best heard hour of the day
_PRIOR_HOURS = 3  # at the day's mean rate, so that an hour with no laugh yet still counts for something


class _Heard(NamedTuple):
    hour: int
    laughs: int
    seconds: float


def daily_rates(snapshot: DeviceSnapshot) -> dict[Pool, Daily]:
    """Return the laughs per hour of listening: the room's, and those of each person who was listened for."""
    heard: dict[tuple[str, str, str], list[_Heard]] = defaultdict(list)
    broadcast = broadcast_hours(snapshot.events)
    for row in snapshot.hours:
        if row.reason == "listening" and row.hour not in broadcast:
            heard["", row.microphone, row.detector].append(_Heard(row.hour, row.laughs, row.seconds))
    for event in snapshot.events:
        if event.kind == "laugh":
            heard[event.subject, event.microphone, event.detector].append(
                _Heard(event.hour, event.n, event.seconds)
            )
    return {
        Pool(subject=subject, source="microphone", microphone=microphone, detector=detector): _rates(
            rows, snapshot.zone
        )
        for (subject, microphone, detector), rows in heard.items()
    }


def _rates(rows: list[_Heard], zone: ZoneInfo) -> Daily:
    """Return the rate of each day that has one, with the sampling variance of a Poisson count.

    People laugh more at some hours than at others. So each hour of the day is weighted by how lively it
    was in the baseline, and a new habit of muting or of watching television then does not move the rate.
    """
    starts, laughs, seconds = np.array(rows).T
    dates = list(local_days(starts.tolist(), zone))
    days, day_index = np.unique([day.toordinal() for day in dates], return_inverse=True)
    hour_of_day = (starts - [midnight(day, zone) for day in dates]).astype(np.int64) // HOUR_S
    is_early = day_index < BASELINE_DAYS
    weights = _liveliness(hour_of_day[is_early], laughs[is_early], seconds[is_early] / HOUR_S)[hour_of_day]
    counts = np.bincount(day_index, np.where(weights > 0, laughs, 0))
    hours = np.bincount(day_index, weights * seconds / HOUR_S)
    has_rate = hours.round(6) >= MIN_RATE_S / HOUR_S
    days, counts, hours = days[has_rate], counts[has_rate, None], hours[has_rate, None]
    usual_rate = (counts[:BASELINE_DAYS].sum() + 1) / (hours[:BASELINE_DAYS].sum() + 1)  # never quite zero
    return Daily(days, counts / hours, usual_rate / hours, np.zeros_like(hours))


def _liveliness(hour_of_day: Ordinals, laughs: Floats, hours: Floats) -> Floats:
    """Return each hour of the day's rate over the whole day's, or zero for one that was seldom heard."""
    counts, heard = (np.bincount(hour_of_day, each, _LONGEST_DAY_HOURS) for each in (laughs, hours))
    is_known = heard > _SELDOM_SHARE * heard.max()
    if not counts[is_known].any():
        return is_known.astype(float)
    mean_rate = counts[is_known].sum() / heard[is_known].sum()
    relative = np.where(is_known, (counts / mean_rate + _PRIOR_HOURS) / (heard + _PRIOR_HOURS), 0)
    return np.asarray(relative * heard[is_known].sum() / (relative @ heard))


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
