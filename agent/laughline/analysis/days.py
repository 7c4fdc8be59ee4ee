"""Each day of a home in one record, for the table of days."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from laughline.analysis.findings import Findings
from laughline.analysis.totals import LaughCount, Setup, events_by_day, room_laughs_by_day
from laughline.data.records import DailyStats, EventCount, split_detector
from laughline.data.visits import visits_of


@dataclass
class HomeDay:
    """On a day with two microphones or detectors, the values are those of the one that listened longer."""

    visits: int = 0
    clock_trusted: bool = True
    setup: Setup | None = None  # None if nothing listened
    room: LaughCount = field(default_factory=LaughCount)
    events: dict[str, EventCount] = field(default_factory=dict)  # by kind
    statistics: list[DailyStats] = field(default_factory=list)

    @property
    def own(self) -> LaughCount | None:
        laughs = self.events.get("laugh")
        return LaughCount(laughs.n, laughs.seconds) if laughs else None

    def is_of_setup(self, row: DailyStats | EventCount) -> bool:
        """Whether its setup heard a row, whichever voice prints the row's `detector` names."""
        if self.setup is None:
            return False
        microphone, detector = self.setup
        is_same_model = split_detector(row.detector).model == split_detector(detector).model
        return row.microphone == microphone and is_same_model


def home_days(found: Findings) -> dict[date, HomeDay]:
    """Return the period's days that have a record of listening or a visit, in order."""
    days: dict[date, HomeDay] = defaultdict(HomeDay)
    for day, covered in found.days.items():
        days[day].clock_trusted = not covered.untrusted_hours
    for day, n in Counter(found.day_of(visit.at) for visit in visits_of(found.within.checks)).items():
        days[day].visits = n
    for day, setups in room_laughs_by_day(found.within.hours, found.zone).items():
        if day in days:
            days[day].setup, days[day].room = max(setups.items(), key=lambda each: each[1].listening_s)
    for day, row in events_by_day(found.within.events, found.zone):
        if day in days and days[day].is_of_setup(row):
            events = days[day].events
            events[row.kind] = events[row.kind].merge(row) if row.kind in events else row
    for each in found.within.days:
        home = days.get(each.day)
        if home is None or home.setup is None or each.source != "microphone":
            continue
        if home.is_of_setup(each) and (each.subject or each.detector == home.setup[1]):
            home.statistics.append(each)
    return dict(sorted(days.items()))
