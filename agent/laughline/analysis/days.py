"""Each day of a home in one record, for the table of days."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from laughline.analysis.findings import Findings
from laughline.analysis.totals import LaughCount, Setup, room_laughs_by_day
from laughline.data.records import DailyStats, EventCount, split_detector
from laughline.data.visits import visits_of


@dataclass
class HomeDay:
    """Its totals are of all that listened. Means are never pooled, so they are of the longest setup alone."""

    visits: int = 0
    clock_trusted: bool = True
    setup: Setup | None = None  # that listened longest, if any did
    room: LaughCount = field(default_factory=LaughCount)
    events: dict[str, EventCount] = field(default_factory=dict)  # by kind
    statistics: list[DailyStats] = field(default_factory=list)

    @property
    def own(self) -> LaughCount | None:
        laughs = self.events.get("laugh")
        return LaughCount(laughs.n, laughs.seconds) if laughs else None

    def is_of_setup(self, row: DailyStats) -> bool:
        """Whether its setup heard a row. A person's row names the voice prints otherwise than the room's."""
        if self.setup is None or row.source != "microphone":
            return False
        microphone, detector = self.setup
        if row.subject:
            return (
                row.microphone == microphone
                and split_detector(row.detector).model == split_detector(detector).model
            )
        return (row.microphone, row.detector) == self.setup


def home_days(found: Findings) -> dict[date, HomeDay]:
    """Return the period's days that have a record of listening or a visit, in order."""
    days: dict[date, HomeDay] = defaultdict(HomeDay)
    for day, covered in found.days.items():
        days[day].clock_trusted = not covered.untrusted_hours
        days[day].room = covered.room
    for day, n in Counter(found.day_of(visit.at) for visit in visits_of(found.within.checks)).items():
        days[day].visits = n
    for day, setups in room_laughs_by_day(found.within).items():
        if day in days:
            days[day].setup, _ = max(setups.items(), key=lambda each: each[1].listening_s)
    for day, row in found.daily_events:
        if day in days:
            events = days[day].events
            events[row.kind] = events[row.kind].merge(row) if row.kind in events else row
    for each in found.within.days:
        if each.day in days and days[each.day].is_of_setup(each):
            days[each.day].statistics.append(each)
    return dict(sorted(days.items()))
