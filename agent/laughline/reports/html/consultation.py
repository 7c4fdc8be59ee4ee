"""The consultation summary's table, and the charts that set ratings beside the voice."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from laughline.analysis.consultation import MeasureLine, SoundLines, ThenAndNow
from laughline.analysis.findings import Findings
from laughline.analysis.points import Points
from laughline.analysis.pools import AFTER, BEFORE
from laughline.analysis.trends import Trend
from laughline.analysis.verdicts import TrendState, both_dates, context_of, standing_shift
from laughline.data.sounds import LAUGH, sound_named
from laughline.data.wording import NOT_ENOUGH, amount, count, day_name, difference, number, term
from laughline.reports.html.charts import Line, time_chart
from laughline.reports.html.panels import Panel, measure_panel

_DOSE_LABELS = {"": "At any time", BEFORE: "Before a dose", AFTER: "After a dose"}
_COUNTED: dict[TrendState, str] = {
    "changed": "changed",
    "far_out": "unusual lately",
    "steady": "with no change",
    "unjudged": f"with {NOT_ENOUGH}",
}


@dataclass(frozen=True)
class SheetRow:
    measure: str
    unit: str
    source: str
    state: str
    means: dict[str, tuple[str, str]]  # the baseline's and the latest, by BEFORE, AFTER or ""
    verdict: str
    detail: str


@dataclass(frozen=True)
class SheetGroup:
    title: str
    tally: str
    rows: list[SheetRow]


def dose_columns(sounds: list[SoundLines]) -> dict[str, str]:
    """Return the columns of means. A row that has no dose spans them all."""
    with_dose = [line.means for sound in sounds for line in sound.lines if line.means.keys() - {""}]
    if not with_dose:
        return {"": _DOSE_LABELS[""]}
    has_unknown = any("" in means for means in with_dose)
    columns = {dose: _DOSE_LABELS[dose] for dose in (BEFORE, AFTER)}
    return columns | {"": "Dose not known"} if has_unknown else columns


def sheet_groups(found: Findings, sounds: list[SoundLines]) -> list[SheetGroup]:
    return [
        SheetGroup(
            sound_named(each.kind).title, _tally(found, each), [_row(found, line) for line in each.lines]
        )
        for each in sounds
    ]


def _tally(found: Findings, sound: SoundLines) -> str:
    if not sound.states:
        return "nothing was measured"
    counted = _COUNTED.copy()
    if found.unheard_since:
        counted["unjudged"] = "not heard lately"
    counts = [f"{sound.states[state]} {words}" for state, words in counted.items() if state in sound.states]
    return f"{count(sound.states.total(), 'measure')}: {', '.join(counts)}"


def _row(found: Findings, line: MeasureLine) -> SheetRow:
    measure = term(line.trend.measure)
    verdict, detail = _in_words(found, line)
    return SheetRow(
        measure.label,
        measure.sign,
        _source(found, line.trend),
        line.state,
        {dose: _written(means) for dose, means in line.means.items()},
        verdict,
        " ".join(filter(None, [detail, _dose_in_words(line)])),
    )


def _source(found: Findings, trend: Trend) -> str:
    """Say where a measure was heard, and whose it is if the page has several people."""
    people = {each.pool.subject for each in found.trends} - {""}
    return found.whose(trend.pool) if len(people) > 1 else trend.pool.label


def _written(means: ThenAndNow) -> tuple[str, str]:
    baseline, lately = ("–" if value is None else number(value) for value in means)
    return baseline, lately


def _in_words(found: Findings, line: MeasureLine) -> tuple[str, str]:
    """Return a verdict of a word or two, and what stands behind it."""
    trend = line.trend
    if shift := standing_shift(trend):
        verb, after = "Rose" if shift.is_rise else "Fell", amount(shift.after, trend.measure)
        detail = f"It {both_dates(shift)}. {context_of(trend, shift)}"
        return f"{verb} from {number(shift.before)} to {after}.", detail.strip()
    if line.state == "far_out":
        return (
            "Unusual lately.",
            "The latest values are far from the earlier ones, but too few to flag.",
        )
    if line.state == "steady" and trend.track.detectable:
        return (
            "No change.",
            f"A shift of {difference(trend.track.detectable, trend.measure)} would have shown.",
        )
    if found.unheard_since:
        return "Not heard.", f"The last value is of {day_name(trend.last_day)}."
    why = (
        f"The last value is of {day_name(trend.last_day)}."
        if trend.track.baseline
        else "It has no baseline yet."
    )
    return f"{NOT_ENOUGH.capitalize()}.", why


def _dose_in_words(line: MeasureLine) -> str:
    if line.dose_effect is None:
        return ""
    if line.dose_effect == 0:
        return "A dose makes no clear difference."
    direction = "higher" if line.dose_effect > 0 else "lower"
    return f"It is {difference(abs(line.dose_effect), line.trend.measure)} {direction} after a dose."


def rating_panels(found: Findings, sounds: list[SoundLines]) -> list[Panel]:
    """Return a chart for each label of rating, and then the first measure of speech and of vowels."""
    by_label: dict[str, list[tuple[date, float]]] = defaultdict(list)
    for rating in found.ratings:
        if found.period.holds(rating.day):
            by_label[rating.label].append((rating.day, rating.updrs))
    if not by_label:
        return []
    voice = [sound.lines[0].trend for sound in sounds if sound.lines and sound.kind != LAUGH.name]
    return [
        *(_rating_panel(found, label, scores) for label, scores in sorted(by_label.items())),
        *(_voice_panel(found, trend) for trend in voice),
    ]


def _rating_panel(found: Findings, label: str, scores: list[tuple[date, float]]) -> Panel:
    day, score = scores[-1]
    caption = f"{count(len(scores), 'rating')}; the latest is {score:g}, on {day_name(day)}"
    line = Line(Points.of(scores), is_joined=True)
    chart = time_chart(f"{label}. {caption}.", found.period, [line], treatments=found.treatments, include=[0])
    return Panel(label, "higher is worse", caption, chart)


def _voice_panel(found: Findings, trend: Trend) -> Panel:
    line = Line(Points(trend.track.days, trend.track.values).within(found.period), trend.track)
    noun = "check" if trend.pool.is_guided else "day"
    panel = measure_panel(
        found, trend.measure, [line], [trend], breaks=(), lacking="None in this period.", noun=noun
    )
    return Panel(f"{_source(found, trend)}: {panel.title}", panel.unit, panel.caption, panel.chart)
