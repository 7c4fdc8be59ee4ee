"""One home at a glance: its line in a cohort. It is small, so that a clinic can keep it ready."""

from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from laughline.analysis.coverage import together
from laughline.analysis.findings import Findings
from laughline.analysis.flags import find_flags
from laughline.analysis.points import Points
from laughline.analysis.residents import Resident, residents
from laughline.analysis.totals import MIN_RATE_S
from laughline.analysis.trends import RECENT_DAYS
from laughline.data.flags import Flag
from laughline.data.period import Period
from laughline.data.records import HOUR_S
from laughline.data.wording import NO_WORD, REASONS, count, day_name, length, listed

HomeStatus = Literal["silent", "changed", "attention", "unknown", "steady"]  # the most urgent first


class ResidentFigures(Struct, frozen=True):
    """What matched one person's voice print, over an overview's period."""

    person: str
    rate: float | None
    minutes_spoken: float | None  # a day


class Overview(Struct, frozen=True):
    name: str
    status: HomeStatus
    findings: list[str]  # the reasons of `flags`
    notes: list[str]
    last_word: date
    hours_a_day: float | None
    rate: float | None
    people: list[str]
    last_check: date | None
    has_laugh_model: bool
    simulated: bool
    flags: list[Flag]
    period: Period  # of the two figures, and of `rates`
    rates: list[tuple[int, float]]  # the room's laughs an hour, by date ordinal
    residents: list[ResidentFigures] = []


def overview(found: Findings) -> Overview:
    beat, checks, flags = found.heartbeat, found.history.checks, find_flags(found)
    status, period = _status(found, flags), _recent_period(found)
    finished = Period(period.first, min(period.last, found.last_finished))
    known = [covered for day, covered in found.every_day.items() if finished.holds(day)]
    covered, notes = together(known), _notes(found)
    if status == "unknown":
        notes.append(f"{why_unjudged(found).capitalize()}.")
    return Overview(
        name=found.device,
        status=status,
        findings=[flag.reason for flag in flags],
        notes=notes,
        last_word=found.day_of(beat.at),
        hours_a_day=covered.listening / HOUR_S / len(known) if known else None,
        rate=covered.laugh_rate,
        people=sorted({check.pseudonym for check in checks if check.pseudonym}),
        last_check=found.day_of(max(check.at for check in checks)) if checks else None,
        has_laugh_model=beat.has_laugh_model,
        simulated=beat.simulated,
        flags=flags,
        period=period,
        rates=_room_rates(found, period),
        residents=[_figures(resident) for resident in residents(found, period).values()],
    )


def _status(found: Findings, flags: list[Flag]) -> HomeStatus:
    kinds = {flag.kind for flag in flags}
    if kinds & {"silent", "not_listening"}:
        return "silent"
    if "change" in kinds:
        return "changed"
    if kinds:
        return "attention"
    return "steady" if any(trend.is_judged(found.last) for trend in found.trends) else "unknown"


def _recent_period(found: Findings) -> Period:
    """Return the finished days that were asked for, or else the last four weeks of them."""
    last = min(found.last, found.today - timedelta(1))
    first = found.request.first or last - timedelta(RECENT_DAYS - 1)
    return Period(min(first, last), last)


def _room_rates(found: Findings, period: Period) -> list[tuple[int, float]]:
    rates: list[tuple[int, float]] = []
    for pool, daily in found.rates.items():
        if not pool.subject:
            days, values = Points(daily.days, daily.values[:, 0]).within(period)
            rates += zip(days.tolist(), values.tolist(), strict=True)
    return rates


def _figures(resident: Resident) -> ResidentFigures:
    spoken_s = resident.spoken_s_a_day
    minutes_spoken = None if spoken_s is None else spoken_s / 60
    return ResidentFigures(resident.pseudonym, resident.laugh_rate, minutes_spoken)


def why_unjudged(found: Findings) -> str:
    """Say why the room cannot be judged."""
    has_baseline = any(trend.track.baseline for trend in found.trends if not trend.pool.is_guided)
    if found.rates and not has_baseline:
        return "its baseline, which takes four weeks of listening, is not complete"
    if not (days := found.lately(RECENT_DAYS).values()):
        return "it has not listened to the room lately"
    heard = sum(covered.listening >= MIN_RATE_S for covered in days)
    words = f"it listened on {heard} of the last {RECENT_DAYS} days"
    gaps = [
        f"{REASONS[reason]} for {length(seconds)}"
        for reason, seconds in together(days).gaps()
        if reason not in ("quiet_hours", NO_WORD)
    ]
    return f"{words} ({listed(gaps[:2])})" if gaps else words


def _notes(found: Findings) -> list[str]:
    beat = found.heartbeat
    notes = [
        f"A person withdrew {'from the study' if each.scope == 'study' else 'consent'} "
        f"on {day_name(found.day_of(each.at))}."
        for each in found.history.withdrawals
    ]
    if untrusted := together(found.lately(RECENT_DAYS).values()).untrusted_hours:
        notes.append(f"Clock not synchronised in {count(untrusted, 'recent hour')}.")
    if beat.problems:
        notes.append(f"Reports {count(beat.problems, 'problem')}.")
    if beat.backlog:
        notes.append("Still catching up.")
    if found.by_file:
        notes.append("Reports by USB stick.")
    return notes
