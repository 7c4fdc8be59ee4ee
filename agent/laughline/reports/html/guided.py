"""A report's guided checks: a part for each person, task, language and text, with medication timing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from laughline.analysis.checks import MIN_CHECKS, means_by_medication
from laughline.analysis.findings import Findings
from laughline.analysis.points import Points
from laughline.analysis.pools import pooled
from laughline.analysis.scores import check_interval
from laughline.data.sounds import task_named
from laughline.data.visits import TaskResult
from laughline.data.wording import MEDICATION, NOT_ENOUGH, abstention, day_name, number, speech_label, term
from laughline.reports.evidence import mark
from laughline.reports.html.charts import Line
from laughline.reports.html.panels import Panel, by_baseline, measure_panel

_LISTED = 5  # of a person's latest checks

_MAX_PEOPLE = 8  # more than a household has

TableCell = tuple[str, str]  # its text, and the small print under it


@dataclass(frozen=True)
class TaskPart:
    person: str
    kind: str
    total: int
    columns: list[TableCell]
    panels: list[Panel]
    by_medication: list[list[TableCell]]
    latest: list[list[TableCell]]


def is_crowd(found: Findings) -> bool:
    return len({check.pseudonym for check in found.within.checks}) > _MAX_PEOPLE


def guided_parts(found: Findings) -> list[TaskPart]:
    groups: dict[tuple[str | None, str, str, str], list[TaskResult]] = defaultdict(list)
    for check in sorted(found.within.checks, key=lambda check: check.at):
        if not check.is_combined:
            groups[check.pseudonym, check.kind, check.language, check.text].append(check)
    order = sorted(groups, key=lambda key: (key[0] is None, found.person(key[0]), key[1] != "vowel", key[1:]))
    return [_part(found, groups[key]) for key in order]


def _part(found: Findings, checks: list[TaskResult]) -> TaskPart:
    pseudonym, kind = checks[0].pseudonym, checks[0].kind
    measures, is_series = checks[0].sound.watched, pseudonym is not None and len(checks) >= MIN_CHECKS
    spoken = speech_label(checks[0].language, checks[0].text)
    return TaskPart(
        found.person(pseudonym),
        task_named(kind).label + (f" ({spoken})" if spoken else ""),
        len(checks),
        [(term(name).label, term(name).sign) for name in measures],
        [_panel(found, checks, name) for name in measures] if is_series else [],
        _by_medication(checks, measures) if is_series else [],
        [_row(found, check) for check in reversed(checks[-_LISTED:] if pseudonym else checks)],
    )


def _panel(found: Findings, checks: list[TaskResult], measure: str) -> Panel:
    pools = pooled(checks)
    lines: list[Line] = []
    trends = [trend for trend in found.trends if trend.pool in pools and trend.measure == measure]
    for pool, rows in pools.items():
        own = [check for check in rows if measure in check.measures]
        points = Points.of((found.day_of(check.at), check.measures[measure]) for check in own)
        styles = [f"dose dose-{check.medication}" for check in own]
        lines += by_baseline(found, points, [trend for trend in trends if trend.pool == pool], styles)
    breaks = [(found.day_of(b.at), "microphone") for a, b in pairwise(checks) if a.microphone != b.microphone]
    return measure_panel(
        found, measure, lines, trends, breaks=breaks, lacking="No check gave it.", noun="check"
    )


def _by_medication(checks: list[TaskResult], measures: tuple[str, ...]) -> list[list[TableCell]]:
    rows, has_several_microphones = [], len({check.microphone for check in checks}) > 1
    for group in means_by_medication(checks):
        microphone = group.microphone if has_several_microphones else ""
        row = [(MEDICATION[group.medication], microphone), (str(group.n), "")]
        if group.n >= MIN_CHECKS:
            row += _values(group.means, measures)
        rows.append(row)
    return rows


def _values(values: Mapping[str, float], measures: tuple[str, ...]) -> list[TableCell]:
    return [(number(values[name]) if name in values else "–", "") for name in measures]


def _row(found: Findings, check: TaskResult) -> list[TableCell]:
    moment = datetime.fromtimestamp(check.at, found.zone)
    return [
        (
            day_name(moment.date()),
            f"{moment:%H:%M}{'' if check.clock_trusted else ', clock not synchronised'}",
        ),
        (MEDICATION[check.medication], ""),
        (str(check.n), ""),
        *_values(check.measures, check.sound.watched),
        _score(found, check),
    ]


def _score(found: Findings, check: TaskResult) -> TableCell:
    if check.score is None:
        return "none", abstention(check.abstained or NOT_ENOUGH, check.sound) if check.model else "no model"
    if check.has_few_scores:
        return NOT_ENOUGH, f"n = {check.score_n}"
    ends = check_interval(check)
    notes = [f"n = {check.score_n}", "{:.2f} to {:.2f}".format(*ends) if ends else "no interval"]
    return f"{check.score:.2f}", "; ".join(filter(None, [*notes, mark(found.models.get(check.model or ""))]))
