"""What may be said of each trend as of a report's last day, and the words for it."""

from collections.abc import Iterable
from statistics import median
from typing import Literal

from laughline.analysis.change import Shift
from laughline.analysis.findings import Findings
from laughline.analysis.reliability import RELIABILITY
from laughline.analysis.trends import RECENT_DAYS, Trend
from laughline.data.wording import amount, day_name, difference, number, phrase

TrendState = Literal["changed", "far_out", "steady", "unjudged"]  # the most urgent first
_MIN_RECENT_DAYS, _MIN_RECENT_CHECKS = 10, 2  # to say that nothing changed


def state_of(found: Findings, trend: Trend) -> TrendState:
    if standing_shift(trend):
        return "changed"
    if trend.pool.is_guided:
        recent_days = max(RECENT_DAYS, _MIN_RECENT_CHECKS * found.check_within_days)
        needed = _MIN_RECENT_CHECKS
    else:
        recent_days, needed = RECENT_DAYS, _MIN_RECENT_DAYS
    recent = int((trend.track.days > found.last.toordinal() - recent_days).sum())
    if recent and trend.track.is_far_out:
        return "far_out"
    is_judged = recent >= needed and trend.track.detectable is not None and not found.unheard_since
    return "steady" if is_judged else "unjudged"


def in_state(found: Findings, trends: Iterable[Trend], state: TrendState) -> list[Trend]:
    return [trend for trend in trends if state_of(found, trend) == state]


def standing_shift(trend: Trend) -> Shift | None:
    """Return the latest shift that still stands."""
    return next((shift for shift in reversed(trend.track.shifts) if shift.is_open), None)


def movement(measure: str, shift: Shift) -> str:
    verb = "rose" if shift.is_rise else "fell"
    if number(shift.before) == number(shift.after):
        return f"{phrase(measure)} {verb} slightly, from about {amount(shift.before, measure)}"
    return f"{phrase(measure)} {verb} from {number(shift.before)} to {amount(shift.after, measure)}"


def both_dates(shift: Shift) -> str:
    return f"began about {day_name(shift.onset)}, and was flagged on {day_name(shift.flagged)}"


def context_of(trend: Trend, shift: Shift) -> str:
    """Set a shift against its measure's minimal detectable change and the dose, as far as they are known."""
    said = []
    if reliability := RELIABILITY.get((trend.pool.kind, trend.measure)):
        limit = difference(reliability.minimal_detectable_change, trend.measure)
        size = "more" if abs(shift.after - shift.before) > reliability.minimal_detectable_change else "less"
        said.append(f"The change is {size} than the {limit} by which two takes may differ.")
    if shift.may_be_dose:
        said.append("The time since the last dose changed with it, so the two cannot be told apart.")
    return " ".join(said)


def could_have_seen(steady: Iterable[Trend]) -> str:
    """Say what size of change the middle one of some steady trends would have shown."""
    sds = median(each.track.detectable / each.track.sd for each in steady if each.track.detectable)
    return f"a shift of about {sds:.1f} SDs for four weeks would have shown"
