"""A report's guided checks: a part for each person and kind, with medication timing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean

import numpy as np

from laughline.analysis.findings import Findings
from laughline.analysis.intervals import mean_interval
from laughline.analysis.pools import pooled
from laughline.data.sounds import task_named
from laughline.data.visits import TaskResult
from laughline.data.wording import MEDICATION, NOT_ENOUGH, abstention, day_name, number, term
from laughline.reports.evidence import mark
from laughline.reports.html.charts import Line
from laughline.reports.html.panels import Panel, measure_panel

_MIN_CHECKS = 3  # for a chart, or a mean
_LISTED = 5  # of a person's latest checks

_MAX_PEOPLE = 8  # more than a household has

Cell = tuple[str, str]  # its text, and the small print under it


@dataclass(frozen=True)
class TaskPart:
    person: str
    kind: str
    total: int
    columns: list[Cell]
    panels: list[Panel]
    by_medication: list[list[Cell]]
    latest: list[list[Cell]]


def is_crowd(found: Findings) -> bool:
    return len({check.pseudonym for check in found.within.checks}) > _MAX_PEOPLE


def guided_parts(found: Findings) -> list[TaskPart]:
    groups: dict[tuple[str | None, str], list[TaskResult]] = defaultdict(list)
    for check in sorted(found.within.checks, key=lambda check: check.at):
        if not check.is_combined:
            groups[check.pseudonym, check.kind].append(check)
    order = sorted(groups, key=lambda key: (key[0] is None, found.person(key[0]), key[1] != "vowel", key[1]))
    return [_part(found, groups[key]) for key in order]


def _part(found: Findings, checks: list[TaskResult]) -> TaskPart:
    pseudonym, kind = checks[0].pseudonym, checks[0].kind
    measures, is_series = checks[0].sound.watched, pseudonym is not None and len(checks) >= _MIN_CHECKS
    return TaskPart(
        found.person(pseudonym),
        task_named(kind).label,
        len(checks),
        [(term(name).label, term(name).sign) for name in measures],
        [_panel(found, checks, name) for name in measures] if is_series else [],
        _by_medication(checks, measures) if is_series else [],
        [_row(found, check) for check in reversed(checks[-_LISTED:] if pseudonym else checks)],
    )


def _panel(found: Findings, checks: list[TaskResult], measure: str) -> Panel:
    pools, lines = pooled(checks), []
    trends = [trend for trend in found.trends if trend.pool in pools and trend.measure == measure]
    tracks = {trend.pool: trend.track for trend in trends}
    for pool, rows in pools.items():
        own = [check for check in rows if measure in check.measures]
        days = np.array([found.day_of(check.at).toordinal() for check in own])
        values = np.array([check.measures[measure] for check in own])
        styles = [f"dose dose-{check.medication}" for check in own]
        lines.append(Line(days, values, tracks.get(pool), styles, label=pool.dose and f"{pool.dose} a dose"))
    breaks = [(found.day_of(b.at), "microphone") for a, b in pairwise(checks) if a.microphone != b.microphone]
    return measure_panel(
        found, measure, lines, trends, breaks=breaks, lacking="No check gave it.", noun="check"
    )


def _by_medication(checks: list[TaskResult], measures: tuple[str, ...]) -> list[list[Cell]]:
    rows, microphones = [], dict.fromkeys(check.microphone for check in checks)
    for microphone in microphones:
        for medication, label in MEDICATION.items():
            own = [
                check for check in checks if (check.microphone, check.medication) == (microphone, medication)
            ]
            if own:
                row = [(label, microphone * (len(microphones) > 1)), (str(len(own)), "")]
                columns = [
                    [check.measures[name] for check in own if name in check.measures] for name in measures
                ]
                if len(own) >= _MIN_CHECKS:
                    row += [
                        (number(fmean(values)) if len(values) >= _MIN_CHECKS else "–", "")
                        for values in columns
                    ]
                rows.append(row)
    return rows


def _row(found: Findings, check: TaskResult) -> list[Cell]:
    moment = datetime.fromtimestamp(check.at, found.zone)
    return [
        (
            day_name(moment.date()),
            f"{moment:%H:%M}{'' if check.clock_trusted else ', clock not synchronised'}",
        ),
        (MEDICATION[check.medication], ""),
        (str(check.n), ""),
        *(
            (number(check.measures[name]) if name in check.measures else "–", "")
            for name in check.sound.watched
        ),
        _score(found, check),
    ]


def _score(found: Findings, check: TaskResult) -> Cell:
    if check.score is None:
        return "none", abstention(check.abstained or NOT_ENOUGH, check.sound) if check.model else "no model"
    if check.has_few_scores:
        return NOT_ENOUGH, f"n = {check.score_n}"
    ends = mean_interval(check.score, check.score_sd, check.score_n, is_share=True)
    notes = [f"n = {check.score_n}", "{:.2f} to {:.2f}".format(*ends) if ends else "no interval"]
    return f"{check.score:.2f}", "; ".join(filter(None, [*notes, mark(found.models.get(check.model or ""))]))
