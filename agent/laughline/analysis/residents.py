"""What the voice prints gave each resident, and whether a print still matches its person."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from statistics import fmean, median
from typing import NamedTuple

from laughline.analysis.change import BASELINE_DAYS
from laughline.analysis.findings import Findings
from laughline.analysis.totals import MIN_RATE_S, DailyEvents, laugh_rate
from laughline.data.flags import Flag
from laughline.data.period import Period
from laughline.data.records import split_detector
from laughline.data.scores import ModelEvidence
from laughline.data.voices import MISMATCH
from laughline.data.wording import day_name, length

# A print that has lost its person still takes a little of other people's sound, so "none" is too strict.
_UNMATCHED_DAYS, _UNMATCHED_SHARE = 14, 0.1
_NO_SPEECH_DAYS = 14  # of listening, with under that share of their usual talk
_IN_USE_DAYS = 2  # today's talk has not left the device yet


class Resident(NamedTuple):
    pseudonym: str
    laughs: int
    listened_s: float  # for their laughs
    spoken_s: dict[date, float]  # on each finished day on which their talk was listened for

    @property
    def laugh_rate(self) -> float | None:
        return laugh_rate(self.laughs, self.listened_s)

    @property
    def spoken_s_a_day(self) -> float | None:
        return fmean(self.spoken_s.values()) if self.spoken_s else None


def residents(found: Findings, period: Period | None = None) -> dict[str, Resident]:
    """Return the totals of a period, or of the report's, by pseudonym."""
    days, totals = period or found.period, {}
    for subject, rows in _by_person(
        [(day, row) for day, row in found.daily_events if days.holds(day)]
    ).items():
        laughs = [row for _, row in rows if row.kind == "laugh"]
        listened_s = sum(row.seconds for row in laughs)
        totals[subject] = Resident(subject, sum(row.n for row in laughs), listened_s, _spoken_s(rows))
    return totals


def voice_models(found: Findings) -> list[ModelEvidence]:
    """Return the models that decided whose the period's sounds were."""
    names = {split_detector(row.detector).voice_model for row in found.within.events if row.subject}
    return [model for name, model in found.models.items() if name in names]


def voice_mismatches(found: Findings) -> Iterator[Flag]:
    """Flag each print that a guided check did not fit, or that has matched little for weeks."""
    if not found.daily_events:
        return
    latest = max((row.hour for row in found.history.hours if row.reason == "listening"), default=0)
    for subject, rows in _by_person(found.daily_events).items():
        if onset := _failed_since(found, subject, latest):
            what = "A voice print no longer fits its person's guided checks, or the device's voice model"
        elif onset := _unmatched_since(rows, found.day_of(latest)):
            what = "A voice print has matched almost no sound"
        else:
            continue
        reason = (
            f"{what}, since {day_name(onset)}. Check on the person, who may be away or whose voice may have "
            "changed, and enrol them again."
        )
        yield Flag(kind=MISMATCH, subject=subject, onset=onset, reason=reason)


def lost_speech(found: Findings) -> Iterator[Flag]:
    """Flag each resident who used to talk, and has hardly been heard to for two weeks of listening."""
    if not found.daily_events:
        return
    unmatched = {flag.subject for flag in voice_mismatches(found)}  # whose flag says as much
    listened = sorted(
        day
        for day, covered in found.every_day.items()
        if covered.listening >= MIN_RATE_S and day <= found.last_finished
    )
    for subject, rows in _by_person(found.daily_events).items():
        spoken_s = {day: seconds for day, seconds in _spoken_s(rows).items() if seconds}
        if subject in unmatched or not spoken_s:
            continue
        usual_s = median(spoken_s[day] for day in sorted(spoken_s)[:BASELINE_DAYS])
        last_spoke = max(day for day, seconds in spoken_s.items() if seconds > _UNMATCHED_SHARE * usual_s)
        if len(since := [day for day in listened if day > last_spoke]) >= _NO_SPEECH_DAYS:
            reason = (
                f"Almost no talk of theirs was heard on {len(since)} days of listening, "
                f"since {day_name(since[0])}. They used to speak for {length(usual_s)} a day. "
                "Check on the person, and that they still let the device listen for their talk."
            )
            yield Flag(kind="no_speech", subject=subject, onset=since[0], reason=reason)


def _spoken_s(rows: DailyEvents) -> dict[date, float]:
    spoken_s: dict[date, float] = defaultdict(float)
    for day, row in rows:
        if row.kind == "speech":
            spoken_s[day] += row.seconds
    return dict(spoken_s)


def _failed_since(found: Findings, subject: str, latest: int) -> date | None:
    failed = {row.hour for row in found.history.events if row.kind == MISMATCH and row.subject == subject}
    if latest not in failed:
        return None
    fitted = max({row.hour for row in found.history.events if row.subject == subject} - failed, default=0)
    return found.day_of(min((hour for hour in failed if hour > fitted), default=latest))


def _unmatched_since(rows: DailyEvents, latest: date) -> date | None:
    matched: Counter[date] = Counter()
    for day, row in rows:
        matched[day] += row.n
    days = sorted(matched)
    limit = _UNMATCHED_SHARE * fmean(matched[day] for day in days[:BASELINE_DAYS])
    run = list(takewhile(lambda day: matched[day] <= limit, reversed(days)))
    return run[-1] if len(run) >= _UNMATCHED_DAYS and (latest - days[-1]).days <= _IN_USE_DAYS else None


def _by_person(events: DailyEvents) -> dict[str, DailyEvents]:
    rows = defaultdict(list)
    for day, row in events:
        if row.subject:
            rows[row.subject].append((day, row))
    return rows
