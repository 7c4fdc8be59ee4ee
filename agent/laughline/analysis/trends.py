"""Which series are followed for change: the room's, and each person's, with every pool apart."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from laughline.analysis.change import MIN_BASELINE_VALUES, Daily, Shift, Track, follow
from laughline.analysis.daily import check_means, daily_means
from laughline.analysis.pools import Pool, pooled
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import RATE, SCORE

RECENT_DAYS = 28  # a verdict rests on these
FALSE_FLAGS_A_YEAR = 0.32  # on normal values. Heavy tails raise more, and the limit is 0.5
# A check's measure has one share of those. Everyday values should show smaller shifts, and have more.
_EVERYDAY_SHARE = 1.25
# A flat pitch is the best attested sign in speech (Rusz et al., 2021).
_MONOPITCH, _MONOPITCH_SHARE = "f0_sd_semitones", 12


class Series(NamedTuple):
    pool: Pool
    measures: tuple[str, ...]  # of each column
    daily: Daily


class Trend(NamedTuple):
    pool: Pool
    measure: str
    track: Track
    restarted: date | None = None  # the day from which a clinician began its baseline anew

    @property
    def topic(self) -> tuple[str, ...]:
        """What it follows, by whichever microphone, detector, model or baseline."""
        pool = self.pool
        return pool.subject, pool.kind, pool.source, pool.language, pool.text, self.measure

    @property
    def last_day(self) -> int:
        return int(self.track.days[-1])


def changes(trends: Iterable[Trend]) -> list[tuple[Trend, Shift]]:
    return [(trend, shift) for trend in trends for shift in trend.track.shifts]


def ambient_series(
    snapshot: DeviceSnapshot, rates: dict[Pool, Daily], broadcast_days: Collection[date] = ()
) -> Iterator[Series]:
    """Yield the series of everyday sounds. The room's measures of the `broadcast_days` are left out."""
    for pool, daily in rates.items():
        yield Series(pool, (RATE.name,), daily)
    measured = (row for row in snapshot.days if row.source == "microphone" and not row.model)
    for pool, rows in pooled(row for row in measured if row.subject or row.day not in broadcast_days).items():
        yield Series(pool, pool.sound.watched, daily_means(rows, pool.sound.watched))


def check_series(snapshot: DeviceSnapshot) -> Iterator[Series]:
    """Yield each person's series. Takes with no person named may be anyone's, so they have none."""
    for pool, checks in pooled(
        check for check in snapshot.checks if check.pseudonym and check.measures
    ).items():
        yield Series(pool, pool.sound.watched, check_means(checks, pool.sound.watched, snapshot.zone))


def score_series(snapshot: DeviceSnapshot) -> Iterator[Series]:
    """Yield the series of each trusted model's scores."""
    trusted, measures = {model.id for model in snapshot.models if model.is_trusted}, (SCORE.name,)
    # A room hides part of a weakness, so such a model's everyday scores rise when a patient sits nearer.
    follows_seat = {model.id for model in snapshot.models if model.evaluation.get("scores_across_rooms")}
    followed = trusted - follows_seat
    heard = (row for row in snapshot.days if row.source == "microphone" and row.model in followed)
    for pool, rows in pooled(heard).items():
        yield Series(pool, measures, daily_means(rows, measures))
    scored = (check for check in snapshot.checks if check.pseudonym and check.model in trusted)
    for pool, checks in pooled(scored, by_model=True).items():
        yield Series(pool, measures, check_means(checks, measures, snapshot.zone))


def follow_all(series: Iterable[Series], new_baselines: Collection[date] = ()) -> list[Trend]:
    """Return a trend for each measure that has a value, and another from each day of `new_baselines`."""
    series = [each for each in series if len(each.daily.days) and each.measures]
    shares, trends = _total_shares(series), []
    for pool, measures, daily in series:
        allowances = [FALSE_FLAGS_A_YEAR * _share(pool, name) / shares[pool.subject] for name in measures]
        for start, stop in pairwise([None, *sorted(set(new_baselines)), None]):
            part = daily.between(start.toordinal() if start else 0, (stop or date.max).toordinal() - 1)
            tracks = follow(part, allowances) if len(part.days) else []
            for name, track in zip(measures, tracks, strict=False):
                if len(track.days):
                    trends.append(Trend(pool, name, _ended(track) if stop else track, start))
    return [
        each._replace(track=_ended(each.track)) if _is_replaced(each, trends) else each for each in trends
    ]


def _total_shares(series: Sequence[Series]) -> dict[str, float]:
    """Return among how many shares each subject's allowance is divided.

    A person has one allowance for all their measures and the room's together. A new microphone or detector
    takes the place of the old, so the two count once.
    """
    shares = {
        (pool.subject, pool.kind, pool.source, name): _share(pool, name)
        for pool, measures, daily in series
        if len(daily.days) > MIN_BASELINE_VALUES
        for name in measures
    }
    own: dict[str, float] = defaultdict(float)
    for (subject, *_), share in shares.items():
        own[subject] += share
    room = own.pop("", 0)
    own[""] = max(own.values(), default=0)  # the room's flags count for everyone
    return {each.pool.subject: max(room + own[each.pool.subject], 1) for each in series}


def _share(pool: Pool, measure: str) -> float:
    if pool.is_guided:
        return 1
    return _MONOPITCH_SHARE if (pool.kind, measure) == ("speech", _MONOPITCH) else _EVERYDAY_SHARE


def _is_replaced(trend: Trend, trends: Iterable[Trend]) -> bool:
    """Whether a standing shift's series has ended, and a later one, as of a new microphone, has a verdict."""
    return any(shift.is_open for shift in trend.track.shifts) and any(
        later.topic == trend.topic
        and later.track.detectable is not None
        and later.last_day - trend.last_day >= RECENT_DAYS
        for later in trends
    )


def _ended(track: Track) -> Track:
    """Return a track that says nothing of the present any more."""
    shifts = [shift._replace(is_open=False) for shift in track.shifts]
    return replace(track, shifts=shifts, detectable=None, is_far_out=False)
