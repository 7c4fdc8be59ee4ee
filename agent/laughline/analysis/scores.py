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
class PoolScores:
    n: int = 0  # scored events
    basis: str = "0"  # the same in words, with the days or checks that they came from
    mean: float | None = None  # None with too few
    interval: Interval | None = None
    points: list[tuple[date, float]] = field(default_factory=list)
    abstained: Counter[str] = field(default_factory=Counter)


def pooled_scores(snapshot: DeviceSnapshot) -> dict[Pool, PoolScores]:
    pools = ambient_scores(snapshot.days)
    for pool, rows in pooled(snapshot.abstentions).items():
        for row in rows:
            pools.setdefault(pool, PoolScores()).abstained[row.reason] += row.n
    checks = pooled(
        (check for check in snapshot.checks if check.model is not None), by_model=True, by_dose=True
    )
    return pools | {pool: check_scores(rows, snapshot.zone) for pool, rows in checks.items()}


def ambient_scores(days: Iterable[DailyStats]) -> dict[Pool, PoolScores]:
    pools = pooled(day for day in days if day.measure == SCORE.name)
    return {pool: _of_days(rows, pool.sound.event) for pool, rows in pools.items()}


def check_scores(checks: Sequence[TaskResult], zone: ZoneInfo) -> PoolScores:
    """Pool the scores of checks. The interval is over the checks, or over the takes of a single one."""
    scored = [(check, check.score) for check in checks if check.score is not None]
    n, sound = sum(check.score_n for check, _ in scored), checks[0].sound
    scores = PoolScores(
        n,
        f"{count(len(scored), 'check')} of {count(n, sound.event)}" if scored else count(0, "check"),
        points=sorted((local_day(each.at, zone), score) for each, score in scored if not each.has_few_scores),
        abstained=Counter(check.abstained or "no reason given" for check in checks if check.score is None),
    )
    if scored and n >= sound.min_scored:
        values = [score for _, score in scored]
        scores.mean = fmean(values)
        if len(scored) > 1:
            scores.interval = mean_interval(scores.mean, stdev(values), len(values), is_share=True)
        else:
            scores.interval = check_interval(scored[0][0])
    return scores


def check_interval(check: TaskResult) -> Interval | None:
    """Return the 95% interval of a check's score, over its takes."""
    if check.score is None:
        return None
    return mean_interval(check.score, check.score_sd, check.score_n, is_share=True)


def day_interval(day: DailyStats) -> Interval | None:
    """Return the 95% interval of a day's mean, over its events."""
    return mean_interval(day.mean, day.sd, day.n, is_share=day.measure == SCORE.name)


def predictive_value(sensitivity: float, specificity: float, prevalence: float) -> float | None:
    """Return the share of positives that have the disease, or None if there would be no positives."""
    true, false = prevalence * sensitivity, (1 - prevalence) * (1 - specificity)
    return true / (true + false) if true + false else None


def _of_days(days: list[DailyStats], event: str) -> PoolScores:
    """Pool everyday scores. A day's events are alike, so the interval is over days where that is wider."""
    whole = reduce(DailyStats.merge, days)
    scores = PoolScores(whole.n, f"{count(whole.n, event)} on {count(len(days), 'day')}")
    scores.points = sorted((day.day, day.mean) for day in days)
    if whole.n >= MIN_EVENTS:
        intervals = [day_interval(whole)]
        if len(days) >= _MIN_DAYS:
            between_days = stdev(day.mean for day in days)
            intervals.append(mean_interval(whole.mean, between_days, len(days), is_share=True))
        scores.mean = whole.mean
        scores.interval = max(filter(None, intervals), key=lambda ends: ends[1] - ends[0])
    return scores
