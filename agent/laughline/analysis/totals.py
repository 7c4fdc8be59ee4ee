"""Sums of hours, events and replays, and the laugh rate that follows from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from laughline.data.period import local_days
from laughline.data.records import HOUR_S, DailyStats, EventCount, Replay
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import LAUGH

MIN_RATE_S = HOUR_S  # of listening, for any rate
MIN_BROADCAST_S = 60  # in an hour, for the room's rate to leave that hour out

Setup = tuple[str, str]  # a microphone and a detector
DailyEvents = list[tuple[date, EventCount]]


def laugh_rate(laughs: int, listening_s: float) -> float | None:
    """Return the laughs in an hour of listening, or None with too little listening."""
    return laughs * HOUR_S / listening_s if listening_s >= MIN_RATE_S else None


@dataclass
class LaughCount:
    """Laughs, and the time in which they were listened for."""

    laughs: int = 0
    listening_s: float = 0
    # The part of each that lay in hours with a broadcast, whose laughs may be the programme's.
    broadcast_laughs: int = 0
    broadcast_hours_s: float = 0

    def add(self, laughs: int, listening_s: float, *, has_broadcast: bool = False) -> None:
        self.laughs += laughs
        self.listening_s += listening_s
        if has_broadcast:
            self.broadcast_laughs += laughs
            self.broadcast_hours_s += listening_s

    def __add__(self, other: "LaughCount") -> "LaughCount":
        return LaughCount(
            self.laughs + other.laughs,
            self.listening_s + other.listening_s,
            self.broadcast_laughs + other.broadcast_laughs,
            self.broadcast_hours_s + other.broadcast_hours_s,
        )

    @property
    def rated_s(self) -> float:
        return self.listening_s - self.broadcast_hours_s

    @property
    def rate(self) -> float | None:
        return laugh_rate(self.laughs - self.broadcast_laughs, self.rated_s)


def broadcast_hours(events: Iterable[EventCount]) -> set[int]:
    """Return the hours in which a television or radio seemed to play."""
    return {row.hour for row in events if row.kind == "broadcast" and row.seconds >= MIN_BROADCAST_S}


def room_laughs_by_day(snapshot: DeviceSnapshot) -> dict[date, dict[Setup, LaughCount]]:
    """Return each day's laughs in the room, for each setup that listened."""
    days: dict[date, dict[Setup, LaughCount]] = defaultdict(lambda: defaultdict(LaughCount))
    hours, broadcast = snapshot.hours, broadcast_hours(snapshot.events)
    for day, row in zip(local_days([row.hour for row in hours], snapshot.zone), hours, strict=True):
        if row.reason == "listening":
            heard = days[day][row.microphone, row.detector]
            heard.add(row.laughs, row.seconds, has_broadcast=row.hour in broadcast)
    return dict(days)


def events_by_day(events: Sequence[EventCount], zone: ZoneInfo) -> DailyEvents:
    """Return one row for each day, kind of event, person and setup."""
    groups: dict[tuple[date, str, str, str, str], list[EventCount]] = defaultdict(list)
    for day, row in zip(local_days([row.hour for row in events], zone), events, strict=True):
        groups[day, row.kind, row.subject, row.microphone, row.detector].append(row)
    return [(key[0], _event_total(rows)) for key, rows in groups.items()]


def _event_total(rows: list[EventCount]) -> EventCount:
    return replace(rows[0], n=sum([row.n for row in rows]), seconds=sum([row.seconds for row in rows]))


def replay_total(replays: Iterable[Replay]) -> Replay:
    """Add up one or more replays."""
    return reduce(Replay.merge, replays)


def replayed_laughs_by_day(replays: Iterable[Replay]) -> dict[date, int]:
    laughs: dict[date, int] = defaultdict(int)
    for replay in replays:
        laughs[replay.day] += replay.laughs
    return dict(laughs)


def replayed_measures(days: Iterable[DailyStats]) -> dict[str, list[DailyStats]]:
    """Return each plain measure of replayed laughs over all days, by detector."""
    rows: dict[str, dict[str, list[DailyStats]]] = defaultdict(lambda: defaultdict(list))
    for day in days:
        if day.source == "replay" and day.measure in LAUGH.measures:
            rows[day.detector][day.measure].append(day)
    return {
        detector: [reduce(DailyStats.merge, of_measure) for of_measure in measures.values()]
        for detector, measures in rows.items()
    }
