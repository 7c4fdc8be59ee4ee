"""What needs a person, as of a day: a clinician, for what was heard, or a technician, for what was not."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile

from msgspec.structs import astuple

from laughline.analysis.change import WINDOW_DAYS, WINDOW_VALUES
from laughline.analysis.coverage import together
from laughline.analysis.daily import MIN_RATE_S
from laughline.analysis.findings import Findings
from laughline.analysis.pools import Pool, pooled
from laughline.analysis.residents import voice_mismatches
from laughline.analysis.scores import Scores, ambient_scores, check_scores
from laughline.analysis.trends import Change, changes
from laughline.data.flags import Flag
from laughline.data.period import DAY_S
from laughline.data.records import HOUR_S
from laughline.data.sounds import SCORE
from laughline.data.visits import FILES_MICROPHONE
from laughline.data.wording import REASONS, amount, count, day_name, length, number, phrase

SILENT_DAYS, SILENT_DAYS_BY_FILE = 2, 35  # a stick is carried about once a month
DEAF_DAYS = 3
_FAULTS = ("microphone_dead", "too_noisy", "clipped", "overrun", "not_running")
_FAULT_DAYS, _FAULT_SHARE, _MIN_FAULT_S = 7, 0.1, HOUR_S
_NO_LAUGH_DAYS, _NO_LAUGH_S = 14, 50 * HOUR_S  # an adult laughs about once in each waking hour
OVERDUE_DAYS = 14  # two weekly checks
_LATEST_CHECKS, _LATEST_DAYS = 3, 14  # whose mean score is judged, so that a long past hides nothing


def find_flags(found: Findings) -> list[Flag]:
    rules = (_silence, _faults, _positive_scores, _changes, _no_laughs, _overdue_checks, voice_mismatches)
    flags = [flag for rule in rules for flag in rule(found)]
    return [flag for flag in flags if flag.is_clinical or found.is_monitored]


def movement(change: Change) -> str:
    shift, measure = change.shift, change.trend.measure
    verb = "rose" if shift.after > shift.before else "fell"
    return f"{phrase(measure)} {verb} from {number(shift.before)} to {amount(shift.after, measure)}"


def _silence(found: Findings) -> Iterator[Flag]:
    """On a past day, the last word was the last hour that the device recorded."""
    beat, hours = found.heartbeat, found.history.hours
    last_word, state = beat.at, beat.reason
    if beat.at > found.as_of + HOUR_S and found.last < found.today:
        if (latest := max(hours, key=lambda row: (row.hour, row.seconds), default=None)) is None:
            return
        last_word, state = min(found.as_of, latest.hour + HOUR_S), latest.reason
    quiet_days, day = int((found.as_of - last_word) // DAY_S), found.day_of(min(last_word, found.as_of))
    if quiet_days >= (SILENT_DAYS_BY_FILE if found.by_file else SILENT_DAYS):
        reason = f"No word from the device for {count(quiet_days, 'day')}, since {day_name(day)}."
        yield Flag(kind="silent", onset=day, reason=reason)
        return
    heard = [when for when, covered in found.every_day.items() if covered.listening >= MIN_RATE_S]
    recent = together(covered for when, covered in found.every_day.items() if (day - when).days <= DEAF_DAYS)
    is_new = beat.first_heard is None or last_word - beat.first_heard < DAY_S
    is_starting = is_new and state in ("listening", "starting", "guided_check", "quiet_hours")
    if not (beat.backlog or state == "ambient_off" or recent.listening >= MIN_RATE_S or is_starting):
        onset = max(heard) + timedelta(1) if heard else min(found.every_day, default=day)
        last_state = REASONS.get(state, state)
        reason = f"Under an hour of listening in the last {DEAF_DAYS} days (last state: {last_state})"
        onset = min(onset, day)
        yield Flag(kind="not_listening", onset=onset, reason=f"{reason}, since {day_name(onset)}.")


def _faults(found: Findings) -> Iterator[Flag]:
    days = found.lately(_FAULT_DAYS)
    recent = together(days.values())
    for fault, seconds in recent.gaps():
        is_catching_up = fault == "not_running" and found.heartbeat.backlog
        if (
            fault in _FAULTS
            and seconds >= max(_MIN_FAULT_S, _FAULT_SHARE * recent.total)
            and not is_catching_up
        ):
            onset = min(day for day, covered in days.items() if covered.seconds.get(fault, 0) >= 1)
            while fault in getattr(found.every_day.get(onset - timedelta(1)), "seconds", ()):
                onset -= timedelta(1)
            reason = f"{REASONS[fault]} for {length(seconds)} of the last week, since {day_name(onset)}."
            yield Flag(kind=fault, onset=onset, reason=reason[0].upper() + reason[1:])


def _changes(found: Findings) -> Iterator[Flag]:
    for change in changes(found.trends):
        (pool, measure, track), shift = change
        if shift.is_open and track.baseline:
            unit = "check" if pool.is_guided else "day"
            baseline_n = (track.days <= track.baseline.last_day).sum()
            since = track.days[baseline_n:]
            recent_n = max(int((since > shift.until - WINDOW_DAYS).sum()), min(len(since), WINDOW_VALUES))
            reason = (
                f"{pool.label}: {movement(change)}, flagged on {day_name(shift.flagged)}. That compares the "
                f"{count(recent_n, unit)} up to {day_name(shift.until)} with the first {baseline_n}."
            )
            series = _series(pool, measure, "up" if shift.after > shift.before else "down")
            onset = date.fromordinal(shift.flagged)
            yield Flag(kind="change", subject=pool.subject, series=series, onset=onset, reason=reason)


def _positive_scores(found: Findings) -> Iterator[Flag]:
    scored = sorted(
        (each for each in found.history.checks if each.score is not None), key=lambda each: each.at
    )
    for pool, checks in pooled(scored, by_model=True).items():
        runs = (checks[max(0, stop - _LATEST_CHECKS) : stop] for stop in range(len(checks), 0, -1))
        yield from _positive(
            found, pool, ((found.day_of(run[-1].at), check_scores(run, found.zone)) for run in runs)
        )
    heard = [day for day in found.history.days if (day.measure, day.source) == (SCORE.name, "microphone")]
    for pool, days in pooled(sorted(heard, key=lambda day: day.day)).items():
        spans = (days[max(0, stop - _LATEST_DAYS) : stop] for stop in range(len(days), 0, -1))
        yield from _positive(found, pool, ((span[-1].day, ambient_scores(span)[pool]) for span in spans))


def _positive(found: Findings, pool: Pool, windows: Iterator[tuple[date, Scores]]) -> Iterator[Flag]:
    """Windows come latest first. Only a trusted model raises a flag, and only where its cut-off was set."""
    model = found.models.get(pool.model)
    if model is None or not model.is_trusted or (cutoff := model.cutoff(pool.task, pool.language)) is None:
        return
    if run := list(takewhile(lambda each: each[1].mean is not None and each[1].mean >= cutoff, windows)):
        latest, onset = run[0][1], run[-1][0]
        ends = "95% interval {:.2f} to {:.2f}".format(*latest.interval) if latest.interval else "no interval"
        reason = (
            f"{pool.label} ({latest.mean:.2f} from {latest.basis}, {ends}): the latest screening scores are "
            f"positive, at a cut-off of {cutoff:.2f}, since {day_name(onset)}."
        )
        yield Flag(
            kind="positive_score", subject=pool.subject, series=_series(pool), onset=onset, reason=reason
        )


def _no_laughs(found: Findings) -> Iterator[Flag]:
    laughed = [day for day, covered in found.every_day.items() if covered.laughs]
    laughed += [found.day_of(row.hour) for row in found.history.events if row.kind == "laugh" and row.n]
    last = max(laughed, default=date.min)
    since = {day: each.listening for day, each in found.every_day.items() if day > last and each.listening}
    if len(since) >= _NO_LAUGH_DAYS and sum(since.values()) >= _NO_LAUGH_S:
        reason = (
            f"No laugh was heard in {length(sum(since.values()))} of listening, on {len(since)} days "
            f"since {day_name(min(since))}. Check on the person, and on where the microphone stands."
        )
        yield Flag(kind="no_laughs", onset=min(since), reason=reason)


def _overdue_checks(found: Findings) -> Iterator[Flag]:
    """Nobody is expected back at a walk-up kiosk, and a silent device may hold checks that are not sent."""
    if not found.patient and any("ambient_off" in covered.seconds for covered in found.every_day.values()):
        return
    visits: dict[str, dict[str, int]] = defaultdict(dict)
    for check in found.history.checks:
        if check.pseudonym and check.microphone != FILES_MICROPHONE:
            visits[check.pseudonym][check.visit] = check.at
    for pseudonym, times in visits.items():
        last = found.day_of(max(times.values()))
        if (waited := (min(found.last, found.day_of(found.heartbeat.at)) - last).days) > OVERDUE_DAYS:
            reason = f"No guided check for {waited} days. The last of {len(times):,} was on {day_name(last)}."
            onset = last + timedelta(OVERDUE_DAYS + 1)
            yield Flag(kind="checks_overdue", subject=pseudonym, onset=onset, reason=reason)


def _series(pool: Pool, *more: str) -> str:
    return "/".join([*astuple(pool), *more])
