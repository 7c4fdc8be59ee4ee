"""The few plain sentences at the top of a report."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from laughline.analysis.findings import Findings
from laughline.analysis.flags import find_flags
from laughline.analysis.overview import why_unjudged
from laughline.analysis.residents import residents, voice_models
from laughline.analysis.totals import replay_total
from laughline.analysis.trends import Trend, changes
from laughline.analysis.verdicts import both_dates, could_have_seen, in_state, movement
from laughline.data.flags import Flag
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.sounds import LAUGH, RATE
from laughline.data.visits import visits_of
from laughline.data.wording import (
    NO_CAUSE,
    NOT_ENOUGH,
    REASONS,
    count,
    day_name,
    length,
    listed,
    number,
    phrase,
    printable,
)
from laughline.reports.evidence import mark, meaning_of_a_positive

SIMULATED = "Simulated data: no real home or person is shown."
_NOT_NOW = f"{NOT_ENOUGH} to judge now"
_MAX_NAMED = 4  # people or breaks, before they are only counted


class Summary(Struct, frozen=True):
    device: str
    first_day: str
    last_day: str
    time_zone: str
    simulated: bool
    heard: list[str]
    changed: list[str]
    attention: list[str]
    no_score_reason: str | None
    patient: str | None
    score_cautions: list[str] = []  # they never change, so they are not among what needs attention

    def text(self) -> str:
        whose = f"Patient {self.patient}" if self.patient else f"Device {self.device}"
        lines = [f"{whose}, {self.first_day} to {self.last_day} ({self.time_zone})"]
        if self.simulated:
            lines.append(SIMULATED)
        for title, sentences in (
            ("Heard", self.heard),
            ("Changed", self.changed),
            ("Attention", self.attention or ["Nothing needs attention."]),
            ("Scores", [*filter(None, [self.no_score_reason]), *self.score_cautions]),
        ):
            lines += [f"{'' if i else title:10} {sentence}" for i, sentence in enumerate(sentences)]
        return "\n".join(map(printable, lines))


def summarise(found: Findings, flags: list[Flag] | None = None) -> Summary:
    beat, period = found.heartbeat, found.period
    flags = find_flags(found) if flags is None else flags
    return Summary(
        found.device,
        period.first.isoformat(),
        period.last.isoformat(),
        beat.time_zone,
        beat.simulated,
        [_listening(found), *_personal(found), *_checks(found), *_replays(found)],
        list(_changed(found)),
        [*_flagged(found, flags), *_unflagged(found, flags), *_cautions(found)],
        None if beat.has_laugh_model else NO_LAUGH_MODEL,
        found.patient or None,
        list(_score_cautions(found)),
    )


def _listening(found: Findings) -> str:
    covered = found.covered
    if covered.listening < 1 and not covered.laughs:
        gaps = ", ".join(f"{REASONS[reason]} {length(seconds)}" for reason, seconds in covered.gaps()[:3])
        return f"The microphone did not listen to the room in this period{f' ({gaps})' if gaps else ''}."
    rate = f"{NOT_ENOUGH} for a rate, which takes an hour of listening"
    if covered.laugh_rate is not None:
        rate = f"{number(covered.laugh_rate)} an hour"
    words = (
        f"The device listened for {length(covered.listening)}, "
        f"on {found.days_heard:,} of {count(found.period.length, 'day')}, "
        f"and heard {count(covered.laughs, 'laugh')} in the room: {rate}."
    )
    if covered.broadcast_seconds >= 60:
        words += f" A television or radio seemed to play for {length(covered.broadcast_seconds)}."
    if covered.room.broadcast_hours_s:
        words += (
            f" The rate leaves out those hours, with their {count(covered.room.broadcast_laughs, 'laugh')}."
        )
    return words


def _personal(found: Findings) -> Iterator[str]:
    for each in residents(found).values():
        parts = []
        if each.listened_s or each.laughs:
            rate = "" if each.laugh_rate is None else f" ({number(each.laugh_rate)} an hour)"
            parts.append(f"laughed {count(each.laughs, 'time')}{rate}")
        if each.spoken_s_a_day is not None:
            parts.append(f"spoke for {length(each.spoken_s_a_day)} a day")
        if parts:
            yield f"By their voice print, {found.person(each.pseudonym)} {' and '.join(parts)}."
    for model in voice_models(found)[-1:]:
        yield str(model.evaluation.get("summary", "How often a voice print errs was not measured."))


def _checks(found: Findings) -> Iterator[str]:
    visits: dict[str, list[int]] = defaultdict(list)
    for visit in visits_of(found.within.checks):
        visits[visit.pseudonym or ""].append(visit.at)
    unnamed = len(visits.pop("", []))
    if len(visits) > _MAX_NAMED:
        yield f"{len(visits):,} people did {count(sum(map(len, visits.values())), 'guided check')}."
    else:
        for pseudonym, times in visits.items():
            last = day_name(found.day_of(max(times)))
            yield f"{found.person(pseudonym)} did {count(len(times), 'guided check')}, the last on {last}."
    if unnamed:
        yield f"{count(unnamed, 'check')} came from files, with no person named."


def _replays(found: Findings) -> Iterator[str]:
    if found.within.replays:
        total = replay_total(found.within.replays)
        yield (
            f"Replayed, and kept apart from the room: {count(total.laughs, 'laugh')} in "
            f"{count(total.files, 'file')} ({length(total.seconds)})."
        )


def _changed(found: Findings) -> Iterator[str]:
    room = "Laughs in the room"
    subjects: dict[str, list[Trend]] = {room: []}
    for trend in found.trends:
        if not trend.pool.is_guided or (trend.track.days >= found.period.first.toordinal()).any():
            subjects.setdefault(found.whose(trend.pool), []).append(trend)
    verdicts = {whose: _verdict(found, trends) for whose, trends in subjects.items()}
    if len(in_state(found, subjects[room], "unjudged")) == len(subjects[room]):
        unjudged_since = f"{NOT_ENOUGH} to judge change, since {why_unjudged(found)}"
        verdicts[room] = "; ".join([unjudged_since, *_flagged_earlier(found, subjects[room])])
    yield from (f"{whose}: {verdict}." for whose, verdict in verdicts.items() if verdict)
    if unjudged := [whose for whose, verdict in verdicts.items() if verdict is None]:
        who = "; ".join(unjudged) if len(unjudged) <= _MAX_NAMED else f"{len(unjudged):,} series"
        yield (
            f"{who}: {NOT_ENOUGH} to judge change. It takes a baseline of four weeks, "
            "or of eight checks, and recent values to set against it."
        )
    for day, what, _ in found.breaks[-_MAX_NAMED:]:
        why = (
            "The room's laughs are those that no print takes" if "print" in what else "Each hears differently"
        )
        yield f"The {what} changed on {day_name(day)}. {why}, so a new baseline starts."
    for day in filter(found.period.holds, found.new_baselines[-1:]):
        yield f"A clinician started a new baseline on {day_name(day)}."
    if any(shift.is_open for _, shift in changes(found.trends)):
        yield NO_CAUSE


def _verdict(found: Findings, trends: list[Trend]) -> str | None:
    """Say what became of the measures of one source, or return None if there is nothing to say."""
    parts = [
        f"{movement(trend.measure, shift)}, which {both_dates(shift)}"
        for trend, shift in changes(trends)
        if shift.is_open
    ]
    if far_out := in_state(found, trends, "far_out"):
        parts.append(
            f"the latest values of {_named(far_out)} are far from the earlier ones, but too few to flag"
        )
    if not parts and (steady := in_state(found, trends, "steady")):
        parts.append(_no_change(steady))
    if earlier := _flagged_earlier(found, trends):
        parts = [*(parts or [_NOT_NOW]), *earlier]
    return "; ".join(parts) or None


def _flagged_earlier(found: Findings, trends: list[Trend]) -> list[str]:
    """Return a clause that names the changes which ended in the period, or no clause."""
    since = found.period.first.toordinal()
    ended = [trend for trend, shift in changes(trends) if not shift.is_open and shift.until >= since]
    return [f"flagged earlier, but not now: {_named(ended)}"] if ended else []


def _no_change(steady: list[Trend]) -> str:
    pool = steady[0].pool
    watched = set(pool.sound.watched)
    if pool.kind == LAUGH.name and not pool.is_guided:
        watched.add(RATE.name)
    seen = len(watched & {trend.measure for trend in steady})
    rest = f" in {seen} of {len(watched)} measures ({NOT_ENOUGH} for the rest)" if seen < len(watched) else ""
    latest = day_name(max(trend.last_day for trend in steady))
    return f"no sustained change{rest} as of {latest}, where {could_have_seen(steady)}"


def _named(trends: list[Trend]) -> str:
    return listed(dict.fromkeys(phrase(trend.measure) for trend in trends))


def _flagged(found: Findings, flags: list[Flag]) -> Iterator[str]:
    """Tell the flags. Changes have a list of their own, and a kiosk's many visitors a table."""
    people = {flag.subject for flag in flags if flag.subject}
    for flag in flags:
        if flag.kind != "change" and not (flag.subject and len(people) > _MAX_NAMED):
            yield f"{found.person(flag.subject)}: {flag.reason}" if flag.subject else flag.reason
    if len(people) > _MAX_NAMED:
        yield f"{len(people):,} people are flagged, and should be called back."
    if standing := len(in_state(found, found.trends, "changed")):
        yield f"A sustained change still stands in {count(standing, 'measure')}."
    for name, model in found.models.items():
        if any(flag.kind == "positive_score" and name in flag.series.split("/") for flag in flags):
            yield meaning_of_a_positive(model, found.request.prevalence)


def _unflagged(found: Findings, flags: list[Flag]) -> Iterator[str]:
    """Tell what raises no flag, but must not pass for health."""
    if found.unheard_since and not any(flag.kind == "silent" for flag in flags):
        yield f"Not heard since {day_name(found.unheard_since)}."
    if far_out := in_state(found, found.trends, "far_out"):
        yield f"The latest values are far from the earlier ones in {count(len(far_out), 'measure')}."


def _score_cautions(found: Findings) -> Iterator[str]:
    for name in dict.fromkeys(pool.model for pool in found.scores):
        if caution := mark(found.models.get(name)):
            yield f"Scores of {name} say nothing about disease: {caution}."


def _cautions(found: Findings) -> Iterator[str]:
    beat = found.heartbeat
    if hours := found.covered.untrusted_hours:
        span = count(hours, "hour")
        yield f"The clock was not synchronised for {span}: dates and daily rates may be wrong."
    if found.undated_hours:
        yield f"A wrong clock put {count(found.undated_hours, 'hour')} outside this period; see the export."
    if beat.backlog:
        yield "The device is still catching up. Hours that have yet to arrive read as not running."
    if beat.problems:
        yield f"The device reports {count(beat.problems, 'problem')}: run `laughline status` on it."
    for withdrawal in found.history.withdrawals:
        if found.period.holds(day := found.day_of(withdrawal.at)):
            what = "from the study" if withdrawal.scope == "study" else "consent, and their data is erased,"
            yield f"A person withdrew {what} on {day_name(day)}. Erase any saved copies."
