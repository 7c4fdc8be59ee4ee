"""What needs a person, as of a day. The clinician's flags are here, and the technician's in faults.py."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile

from msgspec.structs import astuple

from laughline.analysis.change import Shift
from laughline.analysis.faults import lost_time, silence
from laughline.analysis.findings import Findings
from laughline.analysis.pools import Pool, pooled
from laughline.analysis.residents import lost_speech, voice_mismatches
from laughline.analysis.scores import PoolScores, ambient_scores, check_scores
from laughline.analysis.trends import Trend, changes
from laughline.analysis.verdicts import both_dates, context_of, movement
from laughline.data.consent import stopped_at
from laughline.data.flags import Flag
from laughline.data.records import HOUR_S
from laughline.data.sounds import SCORE
from laughline.data.visits import FILES_MICROPHONE
from laughline.data.wording import count, day_name, length

_NO_LAUGH_DAYS, _NO_LAUGH_S = 14, 50 * HOUR_S  # an adult laughs about once in each waking hour
_LATEST_CHECKS, _LATEST_DAYS = 3, 14  # whose mean score is judged, so that a long past hides nothing


def find_flags(found: Findings) -> list[Flag]:
    rules = (
        silence,
        lost_time,
        _positive_scores,
        _changes,
        _no_laughs,
        lost_speech,
        _overdue_checks,
        voice_mismatches,
    )
    flags = [flag for rule in rules for flag in rule(found)]
    return [flag for flag in flags if flag.is_clinical or found.is_monitored]


def _changes(found: Findings) -> Iterator[Flag]:
    for trend, shift in changes(found.trends):
        if shift.is_open:
            unit = "check" if trend.pool.is_guided else "day"
            reason = (
                f"{trend.pool.label}: {movement(trend.measure, shift)}. It {both_dates(shift)}. "
                f"That compares {count(shift.n_after, unit)} with the {shift.n_before:,} before. "
                f"{context_of(trend, shift)}"
            )
            yield Flag(
                kind="change",
                subject=trend.pool.subject,
                series=_change_series(trend, shift),
                onset=date.fromordinal(shift.onset),
                reason=reason.strip(),
            )


def _change_series(trend: Trend, shift: Shift) -> str:
    """Name a shift. Each further one in its direction has a number, so that it is a flag of its own."""
    parts = [trend.measure, "up" if shift.is_rise else "down"]
    if trend.restarted:
        parts.append(trend.restarted.isoformat())
    same_direction = [each for each in trend.track.shifts if each.is_rise == shift.is_rise]
    number = same_direction.index(shift) + 1
    if number > 1:
        parts.append(str(number))
    return _series(trend.pool, *parts)


def _positive_scores(found: Findings) -> Iterator[Flag]:
    scored = [check for check in found.dated_checks if check.score is not None]
    for pool, checks in pooled(scored, by_model=True, by_dose=True).items():
        runs = (checks[max(0, stop - _LATEST_CHECKS) : stop] for stop in range(len(checks), 0, -1))
        windows = ((found.day_of(run[-1].at), check_scores(run, found.zone)) for run in runs)
        yield from _positive(found, pool, windows, is_clock_trusted=checks[-1].clock_trusted)
    heard = [day for day in found.history.days if (day.measure, day.source) == (SCORE.name, "microphone")]
    for pool, days in pooled(sorted(heard, key=lambda day: day.day)).items():
        spans = (days[max(0, stop - _LATEST_DAYS) : stop] for stop in range(len(days), 0, -1))
        yield from _positive(found, pool, ((span[-1].day, ambient_scores(span)[pool]) for span in spans))


def _positive(
    found: Findings, pool: Pool, windows: Iterator[tuple[date, PoolScores]], *, is_clock_trusted: bool = True
) -> Iterator[Flag]:
    """Flag a trusted model's scores that have reached their cut-off. `windows` come latest first."""
    if pool.subject in found.request.diagnosed:  # they need no screening
        return
    model = found.models.get(pool.model)
    if model is None or not model.is_trusted:
        return
    if (cutoff := model.cutoff(pool.task, pool.language, pool.text)) is None:
        return
    if run := list(takewhile(lambda each: each[1].mean is not None and each[1].mean >= cutoff, windows)):
        latest, onset = run[0][1], run[-1][0]
        ends = "95% interval {:.2f} to {:.2f}".format(*latest.interval) if latest.interval else "no interval"
        reason = (
            f"{pool.label} ({latest.mean:.2f} from {latest.basis}, {ends}): the latest screening scores are "
            f"positive, at a cut-off of {cutoff:.2f}, since {day_name(onset)}."
        )
        if not is_clock_trusted:
            reason += " The device's clock was not synchronised, so the last check goes by when it arrived."
        yield Flag(
            kind="positive_score", subject=pool.subject, series=_series(pool), onset=onset, reason=reason
        )


def _no_laughs(found: Findings) -> Iterator[Flag]:
    laughed = [day for day, covered in found.every_day.items() if covered.laughs]
    laughed += [day for day, row in found.daily_events if row.kind == "laugh" and row.n]
    last = max(laughed, default=date.min)
    since = {day: each.listening for day, each in found.every_day.items() if day > last and each.listening}
    if len(since) >= _NO_LAUGH_DAYS and sum(since.values()) >= _NO_LAUGH_S:
        reason = (
            f"No laugh was heard in {length(sum(since.values()))} of listening, on {len(since)} days "
            f"since {day_name(min(since))}. Check on the person, and on where the microphone stands."
        )
        yield Flag(kind="no_laughs", onset=min(since), reason=reason)


def _overdue_checks(found: Findings) -> Iterator[Flag]:
    """Flag each person whose checks have stopped. Nobody is expected back at a walk-up kiosk."""
    is_walk_up = not found.patient and any("ambient_off" in each.seconds for each in found.every_day.values())
    if is_walk_up or not found.heartbeat.check_every_days:
        return
    known_until = min(found.last, found.day_of(found.heartbeat.at))  # a silent device may hold later checks
    visits: dict[str, dict[str, int]] = defaultdict(dict)
    for check in found.dated_checks:
        if check.pseudonym and check.microphone != FILES_MICROPHONE:
            visits[check.pseudonym][check.visit] = check.at
    for pseudonym, times in visits.items():
        last = found.day_of(max(times.values()))
        waited = (known_until - last).days
        is_late = waited > found.check_within_days
        if is_late and stopped_at(found.history.consents, pseudonym, "checks") is None:
            reason = f"No guided check for {waited} days. The last of {len(times):,} was on {day_name(last)}."
            onset = last + timedelta(found.check_within_days + 1)
            yield Flag(kind="checks_overdue", subject=pseudonym, onset=onset, reason=reason)


def _series(pool: Pool, *more: str) -> str:
    return "/".join([*astuple(pool), *more])
