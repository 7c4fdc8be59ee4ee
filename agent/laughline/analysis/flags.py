"""What needs a person, as of a day: a clinician, for what was heard, or a technician, for what was not."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile

from msgspec.structs import astuple

from laughline.analysis.change import WINDOW_DAYS, WINDOW_VALUES, Shift
from laughline.analysis.faults import lost_time, silence
from laughline.analysis.findings import Findings
from laughline.analysis.pools import Pool, pooled
from laughline.analysis.residents import voice_mismatches
from laughline.analysis.scores import PoolScores, ambient_scores, check_scores
from laughline.analysis.trends import changes
from laughline.data.flags import Flag
from laughline.data.records import HOUR_S
from laughline.data.sounds import SCORE
from laughline.data.visits import FILES_MICROPHONE
from laughline.data.wording import amount, count, day_name, length, number, phrase

_NO_LAUGH_DAYS, _NO_LAUGH_S = 14, 50 * HOUR_S  # an adult laughs about once in each waking hour
OVERDUE_DAYS = 14  # two weekly checks
_LATEST_CHECKS, _LATEST_DAYS = 3, 14  # whose mean score is judged, so that a long past hides nothing


def find_flags(found: Findings) -> list[Flag]:
    rules = (silence, lost_time, _positive_scores, _changes, _no_laughs, _overdue_checks, voice_mismatches)
    flags = [flag for rule in rules for flag in rule(found)]
    return [flag for flag in flags if flag.is_clinical or found.is_monitored]


def movement(measure: str, shift: Shift) -> str:
    verb = "rose" if shift.after > shift.before else "fell"
    return f"{phrase(measure)} {verb} from {number(shift.before)} to {amount(shift.after, measure)}"


def _changes(found: Findings) -> Iterator[Flag]:
    for (pool, measure, track), shift in changes(found.trends):
        if shift.is_open and track.baseline:
            unit = "check" if pool.is_guided else "day"
            baseline_n = (track.days <= track.baseline.last_day).sum()
            since = track.days[baseline_n:]
            recent_n = max(int((since > shift.until - WINDOW_DAYS).sum()), min(len(since), WINDOW_VALUES))
            reason = (
                f"{pool.label}: {movement(measure, shift)}, flagged on {day_name(shift.flagged)}. "
                f"That compares the {count(recent_n, unit)} up to {day_name(shift.until)} "
                f"with the first {baseline_n}."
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


def _positive(found: Findings, pool: Pool, windows: Iterator[tuple[date, PoolScores]]) -> Iterator[Flag]:
    """Flag a trusted model's scores that have reached their cut-off. `windows` come latest first."""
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
    """Flag each person whose checks have stopped. Nobody is expected back at a walk-up kiosk."""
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
