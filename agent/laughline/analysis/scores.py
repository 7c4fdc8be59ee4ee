"""Screening scores over a period, each pool apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from statistics import fmean, stdev
from zoneinfo import ZoneInfo

from laughline.analysis.intervals import Interval, mean_interval
from laughline.analysis.pools import Pool, pooled
from laughline.data.period import local_day
from laughline.data.records import MIN_EVENTS, DailyStats
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.visits import TaskResult
from laughline.data.wording import count

_MIN_DAYS = 3  # for an interval from the spread between days


@dataclass
class Scores:
    n: int = 0  # scored events
    basis: str = "0"  # the same in words, with the days or checks that they came from
    mean: float | None = None  # None with too few
    interval: Interval | None = None
    points: list[tuple[date, float]] = field(default_factory=list)
    abstained: Counter[str] = field(default_factory=Counter)


def pooled_scores(snapshot: DeviceSnapshot) -> dict[Pool, Scores]:
    pools = ambient_scores(snapshot.days)
    for pool, rows in pooled(snapshot.abstentions).items():
        for row in rows:
            pools.setdefault(pool, Scores()).abstained[row.reason] += row.n
    checks = pooled((check for check in snapshot.checks if check.model is not None), by_model=True)
    return pools | {pool: check_scores(rows, snapshot.zone) for pool, rows in checks.items()}


def ambient_scores(days: Iterable[DailyStats]) -> dict[Pool, Scores]:
    pools = pooled(day for day in days if day.measure == SCORE.name)
    return {pool: _of_days(rows, pool.sound.event) for pool, rows in pools.items()}


def check_scores(checks: Sequence[TaskResult], zone: ZoneInfo) -> Scores:
    """The unit is a check, or the takes of a single one."""
    scored = [(check, check.score) for check in checks if check.score is not None]
    values, n, sound = (
        [score for _, score in scored],
        sum(each.score_n for each, _ in scored),
        checks[0].sound,
    )
    scores = Scores(
        n,
        count(len(scored), "check") + f" of {count(n, sound.event)}" * bool(scored),
        points=sorted((local_day(each.at, zone), score) for each, score in scored if not each.has_few_scores),
        abstained=Counter(check.abstained or "no reason given" for check in checks if check.score is None),
    )
    if scored and n >= sound.min_scored:
        sd, units = (stdev(values), len(values)) if len(scored) > 1 else (scored[0][0].score_sd, n)
        scores.mean = fmean(values)
        scores.interval = mean_interval(scores.mean, sd, units, is_share=True)
    return scores


def _of_days(days: list[DailyStats], event: str) -> Scores:
    """A day's events are alike, so the unit is a day wherever that gives the wider interval."""
    whole = reduce(DailyStats.merge, days)
    scores = Scores(whole.n, f"{count(whole.n, event)} on {count(len(days), 'day')}")
    scores.points = sorted((day.day, day.mean) for day in days)
    if whole.n >= MIN_EVENTS:
        units = [(whole.sd, whole.n)]
        units += [(stdev(day.mean for day in days), len(days))] if len(days) >= _MIN_DAYS else []
        intervals = filter(None, (mean_interval(whole.mean, sd, n, is_share=True) for sd, n in units))
        scores.mean, scores.interval = whole.mean, max(intervals, key=lambda ends: ends[1] - ends[0])
    return scores
