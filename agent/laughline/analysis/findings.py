"""Everything that is stated of one home, worked out once for the page, the terminal and the clinic."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from laughline.analysis.breaks import Break, find_breaks
from laughline.analysis.coverage import Covered, covered_days, together
from laughline.analysis.daily import Daily, daily_rates
from laughline.analysis.pools import Pool
from laughline.analysis.scores import PoolScores, pooled_scores
from laughline.analysis.trends import Trend, ambient_series, check_series, follow_all
from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME, MAX_DAYS, Period, local_day, midnight
from laughline.data.records import HOUR_S
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot

DEFAULT_PREVALENCE = 0.01


@dataclass(frozen=True, kw_only=True)
class Request:
    now: float
    first: date | None = None
    last: date | None = None
    prevalence: float = DEFAULT_PREVALENCE
    names: Mapping[str, str] = field(default_factory=dict)  # by pseudonym


class LastWord(NamedTuple):
    at: float
    state: str  # what the listener was doing


class Findings:
    """A home as of the period's last day, which is never after today. Each part is worked out once."""

    def __init__(
        self, snapshot: DeviceSnapshot, request: Request, *, by_file: bool = False, is_monitored: bool = True
    ) -> None:
        self.is_monitored = is_monitored  # False for a patient with no device, whose silence is no fault
        self.request, self.by_file, self.zone = request, by_file, snapshot.zone
        self.heartbeat, self.device = snapshot.heartbeat, snapshot.device
        self.patient = snapshot.patient
        self.today = self.day_of(request.now)
        self.last = min(request.last or self.today, self.today)
        self.as_of = min(request.now, midnight(self.last + timedelta(1), self.zone) - 1)
        self.history = snapshot.within(Period(ALL_TIME.first, self.last))  # a baseline lies at its start
        self.models: dict[str, ModelEvidence] = {model.id: model for model in snapshot.models}
        self._untrusted_hours = len({row.hour for row in snapshot.hours if not row.clock_trusted})
        # A wildly wrong clock does not stretch the page.
        recorded = [day for day in self.history.days_with_data() if (self.last - day).days < MAX_DAYS]
        self._recorded = Period(min(recorded, default=self.last), self.last)
        self.period = Period(min(request.first or self._recorded.first, self.last), self.last)
        if self.period.length > MAX_DAYS:
            raise InputError(f"a report covers at most {MAX_DAYS:,} days, and this is {self.period.length:,}")

    def day_of(self, at: float) -> date:
        return local_day(at, self.zone)

    def person(self, pseudonym: str | None) -> str:
        if not pseudonym:
            return "No person named"
        return self.request.names.get(pseudonym) or f"Person {pseudonym}"

    def whose(self, pool: Pool) -> str:
        is_personal = pool.subject or pool.is_guided
        return f"{self.person(pool.subject)}, {pool.label.lower()}" if is_personal else pool.label

    @cached_property
    def within(self) -> DeviceSnapshot:
        return self.history.within(self.period)

    @cached_property
    def every_day(self) -> dict[date, Covered]:
        now = self.request.now if self.is_monitored else self.heartbeat.at
        return covered_days(self.history, self._recorded, now=now)

    @cached_property
    def days(self) -> dict[date, Covered]:
        return {day: covered for day, covered in self.every_day.items() if self.period.holds(day)}

    @cached_property
    def covered(self) -> Covered:
        return together(self.days.values())

    @property
    def days_heard(self) -> int:
        return sum(day.listening > 0 or day.laughs > 0 for day in self.days.values())

    def lately(self, days: int) -> dict[date, Covered]:
        return {day: covered for day, covered in self.every_day.items() if (self.last - day).days < days}

    @cached_property
    def rates(self) -> dict[Pool, Daily]:
        return daily_rates(self.history)

    @property
    def last_finished(self) -> date:
        """The last whole day that has arrived. Part of a day has a rate of its own, and is not judged."""
        return min(self.last, self.day_of(self.heartbeat.at) - timedelta(1))

    @cached_property
    def trends(self) -> list[Trend]:
        last, heard = self.last_finished.toordinal(), ambient_series(self.history, self.rates)
        finished = [(pool, measures, daily.until(last)) for pool, measures, daily in heard]
        return follow_all([*finished, *check_series(self.history)])

    @cached_property
    def scores(self) -> dict[Pool, PoolScores]:
        return pooled_scores(self.within)

    @property
    def undated_hours(self) -> int:
        """The number of hours that a wrong clock put outside a period which was meant to hold everything."""
        is_narrowed = self.request.first or self.request.last
        return 0 if is_narrowed else self._untrusted_hours - self.covered.untrusted_hours

    @cached_property
    def breaks(self) -> list[Break]:
        return [each for each in find_breaks(self.history.hours, self.zone) if self.period.holds(each.day)]

    @cached_property
    def last_word(self) -> LastWord | None:
        """The device's heartbeat or, as of a day before that, the last hour that it had recorded."""
        if self.heartbeat.at <= self.as_of + HOUR_S or self.last == self.today:
            return LastWord(self.heartbeat.at, self.heartbeat.reason)
        latest = max(self.history.hours, key=lambda row: (row.hour, row.seconds), default=None)
        return LastWord(min(self.as_of, latest.hour + HOUR_S), latest.reason) if latest else None
