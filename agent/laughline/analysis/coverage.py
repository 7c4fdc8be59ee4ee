"""Every second of a period, by reason."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date
from operator import attrgetter
from zoneinfo import ZoneInfo

from laughline.analysis.totals import LaughCount, broadcast_hours
from laughline.data.period import DAY_S, MAX_DAYS, Period, local_day, local_days
from laughline.data.records import HOUR_ROUNDING_S, HOUR_S, Coverage
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.wording import NO_WORD


@dataclass
class Covered:
    """A day, or a run of days."""

    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    room: LaughCount = field(default_factory=LaughCount)
    broadcast_seconds: float = 0
    untrusted_hours: int = 0

    @property
    def listening(self) -> float:
        return self.seconds.get("listening", 0)

    @property
    def total(self) -> float:
        return sum(self.seconds.values())

    @property
    def laughs(self) -> int:
        return self.room.laughs

    @property
    def laugh_rate(self) -> float | None:
        return self.room.rate

    def share(self, reason: str) -> float:
        return self.seconds.get(reason, 0) / self.total

    def gaps(self) -> list[tuple[str, float]]:
        """Return the reasons for not listening, the longest first."""
        gaps = [(reason, s) for reason, s in self.seconds.items() if reason != "listening" and s >= 1]
        return sorted(gaps, key=lambda gap: -gap[1])


def with_gaps(hours: list[Coverage], start: float, end: float) -> list[Coverage]:
    """Add a `not_running` row for whatever the stored rows leave of each hour from `start` to `end`."""
    booked: dict[int, float] = defaultdict(float)
    for row in hours:
        booked[row.hour] += row.seconds
    untrusted = {row.hour for row in hours if not row.clock_trusted}
    gaps = []
    for hour in range(int(start // HOUR_S) * HOUR_S, math.ceil(end), HOUR_S):
        if booked[hour] >= HOUR_S:
            continue
        missing = float(min(end, hour + HOUR_S) - max(start, hour) - booked[hour])
        if missing > HOUR_ROUNDING_S:
            gaps.append(Coverage(hour, "not_running", "", "", missing, clock_trusted=hour not in untrusted))
    return sorted(hours + gaps, key=attrgetter("hour"))


def ledger(snapshot: DeviceSnapshot, period: Period) -> list[Coverage]:
    """Return a period's hours, from when the device first listened until its heartbeat."""
    start, end = (math.ceil(moment / HOUR_S) * HOUR_S for moment in period.span(snapshot.zone))
    hours, beat = [row for row in snapshot.hours if start <= row.hour < end], snapshot.heartbeat
    oldest = beat.at - MAX_DAYS * DAY_S  # anything older comes from a wrong clock
    began = min((row.hour for row in snapshot.hours if row.hour >= oldest), default=beat.at)
    if beat.first_heard is not None and beat.first_heard < began + HOUR_S:
        began = max(began, int(beat.first_heard))
    return with_gaps(hours, max(start, began), min(end, beat.at))


def hours_by_day(
    hours: list[Coverage], zone: ZoneInfo, broadcast: Collection[int] = ()
) -> dict[date, Covered]:
    days: dict[date, Covered] = defaultdict(Covered)
    for when, row in zip(local_days([row.hour for row in hours], zone), hours, strict=True):
        day = days[when]
        day.seconds[row.reason] += row.seconds
        if row.reason == "listening":
            day.room.add(row.laughs, row.seconds, has_broadcast=row.hour in broadcast)
    for when in local_days(sorted({row.hour for row in hours if not row.clock_trusted}), zone):
        days[when].untrusted_hours += 1
    return dict(days)


def covered_days(snapshot: DeviceSnapshot, period: Period, *, now: float) -> dict[date, Covered]:
    """Return how each day was spent, since the device first listened. Time since its heartbeat is unknown."""
    zone, beat = snapshot.zone, snapshot.heartbeat
    days = defaultdict(
        Covered, hours_by_day(ledger(snapshot, period), zone, broadcast_hours(snapshot.events))
    )
    for event in snapshot.events:
        if event.kind == "broadcast" and period.holds(when := local_day(event.hour, zone)):
            days[when].broadcast_seconds += event.seconds
    if now - beat.at > 2 * HOUR_S:  # less is only the wait between messages
        for when in Period(max(period.first, local_day(beat.at, zone)), period.last).days():
            start, end = Period(when, when).span(zone)
            if (unknown := min(end, now) - max(start, beat.at)) > 0:
                days[when].seconds[NO_WORD] = unknown
    return dict(days)


def together(days: Iterable[Covered]) -> Covered:
    whole = Covered()
    for day in days:
        whole.room += day.room
        whole.broadcast_seconds += day.broadcast_seconds
        whole.untrusted_hours += day.untrusted_hours
        for reason, seconds in day.seconds.items():
            whole.seconds[reason] += seconds
    return whole
