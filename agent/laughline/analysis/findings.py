"""Everything that is stated of one home, worked out once for the page, the terminal and the clinic."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from laughline.analysis.breaks import Break, find_breaks
from laughline.analysis.change import Daily
from laughline.analysis.checks import by_arrival
from laughline.analysis.coverage import Covered, covered_days, together
from laughline.analysis.daily import daily_rates
from laughline.analysis.pools import Pool
from laughline.analysis.scores import PoolScores, pooled_scores
from laughline.analysis.totals import DailyEvents, events_by_day
from laughline.analysis.trends import Trend, ambient_series, check_series, follow_all, score_series
from laughline.data.errors import InputError
from laughline.data.patients import Rating
from laughline.data.period import ALL_TIME, MAX_DAYS, Period, local_day, midnight
from laughline.data.records import HOUR_S
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.treatments import Treatment
from laughline.data.visits import TaskResult

DEFAULT_PREVALENCE = 0.01
_MAX_BROADCAST_SHARE = 0.25  # of a day's laughs
_GRACE_DAYS = 7  # after a check is due, before it is overdue
_UNHEARD_DAYS = 7  # with no word, after which it is no longer said that nothing changed


@dataclass(frozen=True, kw_only=True)
class Request:
    now: float
    first: date | None = None
    last: date | None = None
    prevalence: float = DEFAULT_PREVALENCE
    names: Mapping[str, str] = field(default_factory=dict)  # by pseudonym
    # The pseudonyms, with "" for the room, whose scores raise no screening flag and are followed for change.
    diagnosed: Collection[str] = ()
    treatments: Sequence[Treatment] = ()
    ratings: Sequence[Rating] = ()
    arrivals: Mapping[str, float] = field(default_factory=dict)  # of checks at a clinic, by their ids

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise InputError(f"the first day, {self.first}, is after the last, {self.last}")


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
        self.treatments = sorted(each for each in request.treatments if each.day <= self.last)
        self.ratings = sorted(each for each in request.ratings if each.day <= self.last)
        self._all_checks = snapshot.checks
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
    def daily_events(self) -> DailyEvents:
        return events_by_day(self.history.events, self.zone)

    @cached_property
    def rates(self) -> dict[Pool, Daily]:
        return daily_rates(self.history)

    @property
    def last_finished(self) -> date:
        """The last whole day that has arrived. Part of a day has a rate of its own, and is not judged."""
        return min(self.last, self.day_of(self.heartbeat.at) - timedelta(1))

    @cached_property
    def trends(self) -> list[Trend]:
        series = [*ambient_series(self.history, self.rates, self.broadcast_days), *check_series(self.history)]
        if diagnosed := self.request.diagnosed:
            series += [each for each in score_series(self.history) if each.pool.subject in diagnosed]
        last = self.last_finished.toordinal()
        finished = [
            each if each.pool.is_guided else each._replace(daily=each.daily.between(0, last))
            for each in series
        ]
        return follow_all(finished, self.new_baselines)

    @cached_property
    def broadcast_days(self) -> set[date]:
        """The days on which a programme's laughs may have moved the means of the room's."""
        return {
            day
            for day, covered in self.every_day.items()
            if covered.room.broadcast_laughs > _MAX_BROADCAST_SHARE * covered.laughs
        }

    @property
    def new_baselines(self) -> list[date]:
        return [each.day for each in self.treatments if each.starts_baseline]

    @cached_property
    def dated_checks(self) -> list[TaskResult]:
        """The checks up to the last day, in order. Those of an untrusted clock go by their arrival."""
        # Where no arrival is known, a check was at least done before the heartbeat that came with it.
        checks = [
            by_arrival(check, self.request.arrivals.get(check.id) or min(check.at, self.heartbeat.at))
            for check in sorted(self._all_checks, key=lambda check: check.at)
        ]
        _, end = self.period.span(self.zone)
        return sorted((check for check in checks if check.at < end), key=lambda check: check.at)

    @property
    def check_within_days(self) -> int:
        """The most days between two checks that keep to the home's schedule."""
        return self.heartbeat.check_every_days + _GRACE_DAYS

    @cached_property
    def unheard_since(self) -> date | None:
        """The day of the last word, or of the last data of a patient with no device, if that is long ago."""
        if self.is_monitored:
            last, allowed_days = self.day_of(self.last_word.at) if self.last_word else None, _UNHEARD_DAYS
        else:
            last = max(self.history.days_with_data(), default=None)
            allowed_days = _UNHEARD_DAYS if self.history.hours else self.check_within_days
        return last if last and (self.last - last).days > allowed_days else None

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
