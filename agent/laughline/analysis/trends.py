"""Which series are followed for change: the room's, and each person's, with every pool apart."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from laughline.analysis.change import MIN_BASELINE_VALUES, Shift, Track, follow
from laughline.analysis.daily import Daily, check_means, daily_means
from laughline.analysis.pools import Pool, pooled
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import RATE

RECENT_DAYS = 28  # a verdict rests on these
_MIN_RECENT_DAYS, _MIN_RECENT_CHECKS = 10, 2  # within them, to say that nothing changed
_FALSE_FLAGS_A_YEAR = 0.35  # the limit is 0.5; some is held back, for days less tidy than assumed
# A flat pitch is the best attested sign in speech (Rusz et al., 2021), so it counts as this many measures.
_MONOPITCH, _MONOPITCH_SHARE = "f0_sd_semitones", 20

Series = tuple[Pool, tuple[str, ...], Daily]  # with the measure of each column


class Trend(NamedTuple):
    pool: Pool
    measure: str
    track: Track

    def is_judged(self, day: date) -> bool:
        """Whether enough was heard lately to say that nothing changed."""
        since = day.toordinal() - RECENT_DAYS
        needed = _MIN_RECENT_CHECKS if self.pool.is_guided else _MIN_RECENT_DAYS
        return bool((self.track.judged > since).any() and (self.track.days > since).sum() >= needed)


def changes(trends: Iterable[Trend]) -> list[tuple[Trend, Shift]]:
    return [(trend, shift) for trend in trends for shift in trend.track.shifts]


def ambient_series(snapshot: DeviceSnapshot, rates: dict[Pool, Daily]) -> list[Series]:
    heard = pooled(day for day in snapshot.days if day.source == "microphone" and not day.model)
    means = [
        (pool, pool.sound.watched, daily_means(rows, pool.sound.watched)) for pool, rows in heard.items()
    ]
    return [*((pool, (RATE.name,), daily) for pool, daily in rates.items()), *means]


def check_series(snapshot: DeviceSnapshot) -> list[Series]:
    """Takes with no person named may be anyone's, so they have no baseline."""
    done = pooled(check for check in snapshot.checks if check.pseudonym and check.measures)
    return [
        (pool, pool.sound.watched, check_means(checks, pool.sound.watched, snapshot.zone))
        for pool, checks in done.items()
    ]


def follow_all(series: Iterable[Series]) -> list[Trend]:
    """A person has one allowance of false flags, for all their measures and the room's together."""
    series = [(pool, measures, daily) for pool, measures, daily in series if len(daily.days) and measures]
    # A new microphone or detector takes the place of the old, so the two count once.
    shares = {
        (pool.subject, pool.kind, pool.source, pool.dose, name): _share(pool, name)
        for pool, measures, daily in series
        if len(daily.days) > MIN_BASELINE_VALUES
        for name in measures
    }
    totals: Counter[str] = Counter()
    for (subject, *_), share in shares.items():
        totals[subject] += share
    room = totals.pop("", 0)
    totals[""] = max(totals.values(), default=0)
    trends = []
    for pool, measures, daily in series:
        each = _FALSE_FLAGS_A_YEAR / max(room + totals[pool.subject], 1)
        tracks = follow(*daily, false_flags_a_year=[each * _share(pool, name) for name in measures])
        trends += [Trend(pool, *pair) for pair in zip(measures, tracks, strict=True)]
    return trends


def _share(pool: Pool, measure: str) -> int:
    return _MONOPITCH_SHARE if (pool.kind, pool.is_guided, measure) == ("speech", False, _MONOPITCH) else 1
