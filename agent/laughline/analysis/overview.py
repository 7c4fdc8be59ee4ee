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
from laughline.analysis.verdicts import could_have_seen, in_state, state_of
from laughline.data.flags import Flag
from laughline.data.period import Period
from laughline.data.records import HOUR_S
from laughline.data.wording import NO_WORD, REASONS, count, day_name, length, listed, phrase

# The most urgent first.
HomeStatus = Literal["silent", "changed", "attention", "unheard", "unusual", "unknown", "steady"]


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
    beat, checks, flags = found.heartbeat, found.dated_checks, find_flags(found)
    status, period = _status(found, flags), _recent_period(found)
    finished = Period(period.first, min(period.last, found.last_finished))
    known = [covered for day, covered in found.every_day.items() if finished.holds(day)]
    covered = together(known)
    return Overview(
        name=found.device,
        status=status,
        findings=[flag.reason for flag in flags],
        notes=[*_notes(found), *_status_notes(found, status)],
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
    if found.unheard_since:
        return "unheard"
    states = {state_of(found, trend) for trend in found.trends}
    if "far_out" in states:
        return "unusual"
    return "steady" if "steady" in states else "unknown"


def _status_notes(found: Findings, status: HomeStatus) -> list[str]:
    """Say what stands behind a status that no flag explains."""
    if found.unheard_since and status != "silent":
        return [f"Not heard since {day_name(found.unheard_since)}."]
    if status == "unusual":
        measures = dict.fromkeys(phrase(trend.measure) for trend in in_state(found, found.trends, "far_out"))
        return [f"The latest values of {listed(measures)} are far from the earlier ones."]
    if status == "unknown":
        return [f"{_sentence_case(why_unjudged(found))}."]
    if status == "steady":
        return [f"{_sentence_case(could_have_seen(in_state(found, found.trends, 'steady')))}."]
    return []


def _sentence_case(words: str) -> str:
    return words[0].upper() + words[1:]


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
    if found.unheard_since:
        return f"nothing was heard after {day_name(found.unheard_since)}"
    ambient = [trend for trend in found.trends if not trend.pool.is_guided]
    latest_day = max((trend.last_day for trend in ambient), default=0)
    is_restarted = any(day.toordinal() > latest_day for day in found.new_baselines)
    has_verdict = any(trend.track.detectable for trend in ambient if trend.last_day == latest_day)
    if found.rates and (is_restarted or not has_verdict):
        return "its baseline of four weeks, and the two weeks after it, are not complete"
    if not (days := found.lately(RECENT_DAYS).values()):
        return "it has not listened to the room lately"
    heard = sum(covered.room.rated_s >= MIN_RATE_S for covered in days)
    words = f"it listened on {heard} of the last {RECENT_DAYS} days"
    if any(covered.room.broadcast_hours_s for covered in days):
        words += " with no television or radio playing"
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
