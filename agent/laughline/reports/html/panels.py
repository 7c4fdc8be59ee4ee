"""The charts of the room, of replayed files and of scores, each with its caption."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from markupsafe import Markup

from laughline.analysis.findings import Findings
from laughline.analysis.points import Points
from laughline.analysis.pools import Pool
from laughline.analysis.residents import residents
from laughline.analysis.totals import replayed_laughs_by_day
from laughline.analysis.trends import Trend
from laughline.analysis.verdicts import in_state, standing_shift
from laughline.data.period import Period
from laughline.data.records import MIN_EVENTS
from laughline.data.sounds import RATE
from laughline.data.wording import amount, count, day_name, number, term
from laughline.reports.evidence import mark
from laughline.reports.html.charts import SMALL, WIDE, Line, time_chart


@dataclass(frozen=True)
class Panel:
    title: str
    unit: str
    caption: str  # with no chart, why there is none
    chart: Markup | None = None
    badge: str = ""  # a few words beside the title


def measure_panel(
    found: Findings,
    measure: str,
    lines: Iterable[Line],
    trends: Sequence[Trend],
    *,
    breaks: Sequence[tuple[date, str]],
    lacking: str,
    noun: str = "day",
) -> Panel:
    label, sign = term(measure).label, term(measure).sign
    if measure == RATE.name:
        label, sign = "Laughs per listening hour", ""
    lines = [line for line in lines if len(line.points.days)]
    if not lines:
        return Panel(label, sign, lacking)
    caption = _caption(lines, noun)
    size, include = (WIDE, [0]) if measure == RATE.name else (SMALL, [])
    chart = time_chart(
        f"{label}. {caption}.",
        found.period,
        lines,
        treatments=found.treatments,
        breaks=breaks,
        size=size,
        include=include,
    )
    return Panel(label, sign, caption, chart, _badge(found, trends))


def _caption(lines: Sequence[Line], noun: str) -> str:
    """Describe the latest of a chart's lines."""
    latest = max(lines, key=lambda line: int(line.points.days[-1]))
    baseline = latest.track.baseline if latest.track else None
    caption = f"Baseline {number(baseline.mean)} ± {number(baseline.sd)}" if baseline else "No baseline yet"
    caption += f"; mean {number(latest.points.mean)} over {count(len(latest.points.days), noun)}"
    return f"{caption} in the latest series" if len(lines) > 1 else caption


def _badge(found: Findings, trends: Sequence[Trend]) -> str:
    for trend in sorted(trends, key=lambda trend: trend.last_day, reverse=True):
        if shift := standing_shift(trend):
            arrow = "▲" if shift.is_rise else "▼"
            return f"{arrow} {amount(shift.after, trend.measure)} since {day_name(shift.onset)}"
    return "unusual lately" if in_state(found, trends, "far_out") else ""


def by_baseline(
    found: Findings, points: Points, trends: Sequence[Trend], styles: Sequence[str] = ()
) -> list[Line]:
    """Divide one pool's points where a clinician began a new baseline, and give each part its track."""
    tracks, lines = {trend.restarted: trend.track for trend in trends}, []
    for start, stop in pairwise([None, *found.new_baselines, None]):
        first = max(start or date.min, found.period.first)
        last = stop - timedelta(1) if stop else found.last
        own_styles = [
            style
            for day, style in zip(points.days, styles, strict=False)
            if first.toordinal() <= day <= last.toordinal()
        ]
        lines.append(Line(points.within(Period(first, last)), tracks.get(start), own_styles))
    return lines


def ambient_panels(found: Findings) -> dict[Pool, list[Panel]]:
    """Return the room's panels, then each person's by kind of sound. The first says how much was heard."""
    heard = [pool for pool in (*found.rates, *(trend.pool for trend in found.trends)) if not pool.is_guided]
    spoken_s = {who: each.spoken_s for who, each in residents(found).items() if each.spoken_s}
    kinds = [(pool.subject, pool.kind) for pool in heard] + [(who, "speech") for who in spoken_s]
    subjects = sorted({("", "laugh"), *kinds})
    pools = [
        Pool(subject=who, kind=kind, source="microphone", microphone="", detector="")
        for who, kind in subjects
    ]
    return {
        pool: [
            _spoken_panel(found, spoken_s.get(pool.subject, {}))
            if pool.kind == "speech"
            else _ambient_panel(found, pool, RATE.name),
            *(_ambient_panel(found, pool, name) for name in pool.sound.watched),
        ]
        for pool in pools
    }


def _spoken_panel(found: Findings, spoken_s: dict[date, float]) -> Panel:
    title = "Minutes spoken a day"
    if not spoken_s:
        return Panel(title, "", f"It takes a finished day of {count(MIN_EVENTS, 'stretch')} or more.")
    line = Line(Points.of((day, seconds / 60) for day, seconds in spoken_s.items()))
    caption = (
        f"Mean {number(line.points.mean)} over {count(len(spoken_s), 'day')}. "
        "This depends on company and on the hours listened, so it raises no flag of change"
    )
    chart = time_chart(
        f"{title}. {caption}.", found.period, [line], treatments=found.treatments, size=WIDE, include=[0]
    )
    return Panel(title, "", caption, chart)


def _ambient_panel(found: Findings, of: Pool, measure: str) -> Panel:
    key = of.subject, of.kind, of.source, measure
    trends = [
        each
        for each in found.trends
        if (each.pool.subject, each.pool.kind, each.pool.source, each.measure) == key
    ]
    lines = [
        Line(Points(each.track.days, each.track.values).within(found.period), each.track) for each in trends
    ]
    lacking = f"It takes a finished day of {count(MIN_EVENTS, of.sound.event)} or more."
    if measure == RATE.name:  # today's rate is drawn, though it is not judged
        lines, lacking = [], "It takes a day with an hour of listening."
        for pool, daily in found.rates.items():
            if pool.subject == of.subject:
                own = [trend for trend in trends if trend.pool == pool]
                lines += by_baseline(found, Points(daily.days, daily.values[:, 0]), own)
    breaks = [(each.day, each.what) for each in found.breaks if each.name or not of.subject]
    return measure_panel(found, measure, lines, trends, breaks=breaks, lacking=lacking)


def replay_chart(found: Findings) -> Markup | None:
    if not found.within.replays:
        return None
    line = Line(Points.of(replayed_laughs_by_day(found.within.replays).items()))
    title = "Laughs in replayed files, by the day of the replay"
    return time_chart(
        title, found.period, [line], treatments=found.treatments, size=WIDE, include=[0, 3], bars=True
    )


def score_panels(found: Findings, *, guided: bool) -> list[Panel]:
    subjects = defaultdict(list)
    for pool, scores in found.scores.items():
        if scores.points and not pool.check and guided == pool.is_guided:
            subjects[found.whose(pool)].append((pool, scores.points))
    panels, models = [], found.models
    for subject, series in subjects.items():
        if sum(len(points) for _, points in series) < 2:
            continue
        series.sort(key=lambda each: each[1][0])
        lines = [Line(Points.of(points), threshold=_cutoff(found, pool)) for pool, points in series]
        breaks = [
            (points[0][0], "model" if before.microphone == pool.microphone else "microphone")
            for (before, _), (pool, points) in pairwise(series)
        ]
        chart = time_chart(
            f"Scores. {subject}.",
            found.period,
            lines,
            treatments=found.treatments,
            breaks=breaks,
            size=WIDE,
            include=[0, 1],
        )
        marks = ", ".join(sorted({mark(models.get(pool.model)) for pool, _ in series} - {""}))
        panels.append(Panel(subject, "score", "A red dotted line is the model's cut-off", chart, marks))
    return panels


def _cutoff(found: Findings, pool: Pool) -> float | None:
    model = found.models.get(pool.model)
    return model.cutoff(pool.task, pool.language, pool.text) if model else None
