"""One home at a glance: its line in a cohort. It is small, so that a clinic can keep it ready."""

from datetime import date, timedelta
from statistics import fmean
from typing import Literal

from msgspec import Struct

from laughline.analysis.coverage import together
from laughline.analysis.daily import MIN_RATE_S
from laughline.analysis.findings import Findings
from laughline.analysis.flags import find_flags
from laughline.analysis.residents import residents
from laughline.analysis.trends import RECENT_DAYS
from laughline.data.flags import Flag
from laughline.data.period import Period
from laughline.data.records import HOUR_S
from laughline.data.wording import NO_WORD, REASONS, count, day_name, length, listed

Verdict = Literal["silent", "changed", "attention", "unknown", "steady"]  # the most urgent first


class Own(Struct, frozen=True):
    """What matched one person's voice print, over an overview's period."""

    person: str
    rate: float | None
    minutes_spoken: float | None  # a day


class Overview(Struct, frozen=True):
    name: str
    status: Verdict
    findings: list[str]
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
    residents: list[Own] = []


def overview(found: Findings) -> Overview:
    beat, flags, checks = found.heartbeat, find_flags(found), found.history.checks
    kinds, is_judged = {flag.kind for flag in flags}, any(each.is_judged(found.last) for each in found.trends)
    status: Verdict = "steady" if is_judged else "unknown"
    if kinds:
        status = (
            "silent"
            if kinds & {"silent", "not_listening"}
            else "changed"
            if "change" in kinds
            else "attention"
        )
    end = min(found.last, found.today - timedelta(1))
    period = Period(min(found.request.first or end - timedelta(RECENT_DAYS - 1), end), end)
    known = [
        each for day, each in found.every_day.items() if period.first <= day <= min(end, found.last_finished)
    ]
    covered, room = together(known), [daily for pool, daily in found.rates.items() if not pool.subject]
    return Overview(
        found.device,
        status,
        [flag.reason for flag in flags],
        _notes(found) + [f"{why_unjudged(found).capitalize()}."] * (status == "unknown"),
        found.day_of(beat.at),
        covered.listening / HOUR_S / len(known) if known else None,
        covered.laughs * HOUR_S / covered.listening if covered.listening >= MIN_RATE_S else None,
        sorted({check.pseudonym for check in checks if check.pseudonym}),
        found.day_of(max(check.at for check in checks)) if checks else None,
        beat.has_laugh_model,
        beat.simulated,
        flags,
        period,
        [
            (day, rate)
            for daily in room
            for day, rate in zip(daily.days.tolist(), daily.values[:, 0].tolist(), strict=True)
            if period.holds(date.fromordinal(day))
        ],
        [
            Own(who, each.laugh_rate, fmean(each.spoken_s.values()) / 60 if each.spoken_s else None)
            for who, each in residents(found, period).items()
        ],
    )


def why_unjudged(found: Findings) -> str:
    """Say why the room cannot be judged."""
    if not any(trend.track.baseline for trend in found.trends if not trend.pool.is_guided) and found.rates:
        return "its baseline, which takes four weeks of listening, is not complete"
    days = found.lately(RECENT_DAYS)
    heard = sum(covered.listening >= MIN_RATE_S for covered in days.values())
    gaps = [gap for gap in together(days.values()).gaps() if gap[0] not in ("quiet_hours", NO_WORD)][:2]
    lost = (
        f" ({listed(f'{REASONS[reason]} for {length(seconds)}' for reason, seconds in gaps)})" if gaps else ""
    )
    return (
        f"it listened on {heard} of the last {RECENT_DAYS} days{lost}"
        if days
        else "it has not listened to the room lately"
    )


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
    return notes + ["Still catching up."] * bool(beat.backlog) + ["Reports by USB stick."] * found.by_file
