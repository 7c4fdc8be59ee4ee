"""The home's local days. An hour of UTC belongs, whole, to the local day on which it starts."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY_S = 86_400
MAX_DAYS = 3660  # of one page's calendar
# The ways of writing a date that can be read in only one way.
DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
UNNAMED_ZONE = "local"  # tzlocal's key for a system zone that has no name


class Period(NamedTuple):
    """From the start of `first` to the end of `last`."""

    first: date
    last: date

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def days(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range(self.length))

    def month_starts(self) -> list[date]:
        years = range(self.first.year, self.last.year + 1)
        return [day for year in years for month in range(1, 13) if self.holds(day := date(year, month, 1))]

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    def span(self, zone: ZoneInfo) -> tuple[int, int]:
        """Return its start and end in Unix seconds."""
        return midnight(self.first, zone), midnight(self.last + timedelta(1), zone)


ALL_TIME = Period(date(1969, 12, 30), date(3000, 1, 1))
NO_DAYS = Period(ALL_TIME.last, ALL_TIME.first)


def zone_named(name: str) -> ZoneInfo:
    if name != UNNAMED_ZONE:
        return ZoneInfo(name)
    import tzlocal

    return tzlocal.get_localzone()


def local_day(at: float, zone: ZoneInfo) -> date:
    return datetime.fromtimestamp(at, zone).date()


def local_days(times: Iterable[float], zone: ZoneInfo) -> Iterator[date]:
    """Yield the `local_day` of each, many times faster if neighbours share a day."""
    day, start, end = date.min, 0, 0
    for at in times:
        if not start <= at < end:
            day = local_day(at, zone)
            start, end = Period(day, day).span(zone)
        yield day


def today() -> date:
    """Return the date on this computer's own clock."""
    return date.today()  # noqa: DTZ011 - the computer's own zone is meant


def local_time(at: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(at, zone).isoformat(timespec="seconds")


@lru_cache(4 * MAX_DAYS)  # a clinic asks for the same days of each of its devices
def midnight(day: date, zone: ZoneInfo) -> int:
    return int(datetime.combine(day, time(), zone).timestamp())


def days_between(start: float, end: float, zone: ZoneInfo) -> Period:
    """Return the days that start from `start` until before `end`."""
    return Period(local_day(start - 1, zone) + timedelta(1), local_day(end - 1, zone))
