"""The technical flags: what a device failed to send or to hear."""

from collections.abc import Iterator
from datetime import date, timedelta

from laughline.analysis.coverage import together
from laughline.analysis.findings import Findings
from laughline.analysis.totals import MIN_RATE_S
from laughline.data.flags import Flag
from laughline.data.period import DAY_S
from laughline.data.records import HOUR_S
from laughline.data.wording import REASONS, count, day_name, length

SILENT_DAYS, SILENT_DAYS_BY_FILE = 2, 35  # a stick is carried about once a month
DEAF_DAYS = 3
_FAULTS = ("microphone_dead", "too_noisy", "clipped", "overrun", "not_running")
_FAULT_DAYS, _FAULT_SHARE, _MIN_FAULT_S = 7, 0.1, HOUR_S
HEALTHY_STATES = ("listening", "starting", "guided_check", "quiet_hours")


def silence(found: Findings) -> Iterator[Flag]:
    """Flag a device that has sent nothing, or else one that has not listened."""
    if found.last_word is None:
        return
    at, state = found.last_word
    quiet_days, day = int((found.as_of - at) // DAY_S), found.day_of(min(at, found.as_of))
    if quiet_days >= (SILENT_DAYS_BY_FILE if found.by_file else SILENT_DAYS):
        reason = f"No word from the device for {count(quiet_days, 'day')}, since {day_name(day)}."
        yield Flag(kind="silent", onset=day, reason=reason)
    elif _should_have_listened(found, at, state) and not _has_listened(found, day):
        onset = min(_first_unheard_day(found) or day, day)
        reason = (
            f"Under an hour of listening in the last {DEAF_DAYS} days "
            f"(last state: {REASONS.get(state, state)}), since {day_name(onset)}."
        )
        yield Flag(kind="not_listening", onset=onset, reason=reason)


def _should_have_listened(found: Findings, at: float, state: str) -> bool:
    beat = found.heartbeat
    is_new = beat.first_heard is None or at - beat.first_heard < DAY_S
    is_starting = is_new and state in HEALTHY_STATES
    return not (beat.backlog or state == "ambient_off" or is_starting)


def _has_listened(found: Findings, day: date) -> bool:
    recent = together(covered for when, covered in found.every_day.items() if (day - when).days <= DEAF_DAYS)
    return recent.listening >= MIN_RATE_S


def _first_unheard_day(found: Findings) -> date | None:
    heard = [day for day, covered in found.every_day.items() if covered.listening >= MIN_RATE_S]
    return max(heard) + timedelta(1) if heard else min(found.every_day, default=None)


def lost_time(found: Findings) -> Iterator[Flag]:
    """Flag each fault that took much of the last week."""
    recent = together(found.lately(_FAULT_DAYS).values())
    for fault, seconds in recent.gaps():
        is_long = seconds >= max(_MIN_FAULT_S, _FAULT_SHARE * recent.total)
        is_catching_up = fault == "not_running" and found.heartbeat.backlog
        if fault in _FAULTS and is_long and not is_catching_up:
            onset, what = _fault_onset(found, fault), REASONS[fault].capitalize()
            reason = f"{what} for {length(seconds)} of the last week, since {day_name(onset)}."
            yield Flag(kind=fault, onset=onset, reason=reason)


def _fault_onset(found: Findings, fault: str) -> date:
    """Return the first day of the unbroken run of days with the fault that reaches into the last week."""
    onset = min(day for day, each in found.lately(_FAULT_DAYS).items() if each.seconds.get(fault, 0) >= 1)
    faulty_days = {day for day, covered in found.every_day.items() if fault in covered.seconds}
    while onset - timedelta(1) in faulty_days:
        onset -= timedelta(1)
    return onset
