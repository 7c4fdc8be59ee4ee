"""The few measures of speech, vowels and laughs that a clinician reads before a consultation."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple, get_args

from laughline.analysis.checks import MIN_CHECKS
from laughline.analysis.daily import value_of
from laughline.analysis.findings import Findings
from laughline.analysis.intervals import mean_interval
from laughline.analysis.pools import AFTER, BEFORE, Pool, dose_of, pooled
from laughline.analysis.trends import RECENT_DAYS, Trend
from laughline.analysis.verdicts import TrendState, state_of
from laughline.data.sounds import MEASURED_KINDS, SCORE, SOUND_KINDS
from laughline.data.visits import TaskResult

_MAX_LINES = 4  # of a kind, so that all fit on one sheet
_LATEST_CHECKS, _LATEST_CHECK_DAYS = 4, 90  # behind the latest mean before a dose, and that after one


class ThenAndNow(NamedTuple):
    """The mean of the baseline, and that of the latest values since."""

    baseline: float | None
    lately: float | None


class MeasureLine(NamedTuple):
    trend: Trend
    state: TrendState
    means: dict[str, ThenAndNow]  # by BEFORE and AFTER, or by "" where the dose is not known
    dose_effect: (
        float | None
    )  # how much higher it is after a dose: 0 if not clearly, None with too few checks


class SoundLines(NamedTuple):
    kind: str
    lines: list[MeasureLine]
    states: Counter[TrendState]  # of all of its measures, shown or not


def consultation(found: Findings) -> list[SoundLines]:
    scored = [check for check in found.history.checks if check.model]
    checks = pooled(found.history.checks) | pooled(scored, by_model=True)
    current = [(trend, state_of(found, trend)) for trend in _current_trends(found)]
    sounds = []
    for kind, sound in reversed(MEASURED_KINDS.items()):  # laughs have the least evidence, and come last
        own = [(trend, state) for trend, state in current if trend.pool.kind == kind]
        if kind not in SOUND_KINDS and not own:  # few sites ask for the others
            continue
        shown = sorted(
            (
                each
                for each in own
                if each[0].measure in (*sound.leading, SCORE.name) or each[1] in ("changed", "far_out")
            ),
            key=lambda each: _rank(*each),
        )
        lines = [_line(found, trend, state, checks) for trend, state in shown[:_MAX_LINES]]
        sounds.append(SoundLines(kind, lines, Counter(state for _, state in own)))
    return sounds


def _current_trends(found: Findings) -> list[Trend]:
    """Return the latest trend of each topic, and any earlier one whose shift still stands."""
    latest = {trend.topic: trend for trend in sorted(found.trends, key=lambda trend: trend.last_day)}
    return [each for each in found.trends if each is latest[each.topic] or state_of(found, each) == "changed"]


def _rank(trend: Trend, state: TrendState) -> tuple[int, int, bool]:
    """Put first what moved, then the leading measures, and a person's own before the room's."""
    leading = trend.pool.sound.leading
    place = leading.index(trend.measure) if trend.measure in leading else len(leading)
    return get_args(TrendState).index(state), place, not trend.pool.subject


def _line(
    found: Findings, trend: Trend, state: TrendState, checks: dict[Pool, list[TaskResult]]
) -> MeasureLine:
    track, today = trend.track, found.last.toordinal()
    baseline_end = track.baseline.last_day if track.baseline else 0
    if not trend.pool.is_guided:
        lately = track.values[track.days > max(baseline_end, today - RECENT_DAYS)].tolist()
        means = ThenAndNow(track.baseline.mean if track.baseline else None, _mean(lately))
        return MeasureLine(trend, state, {"": means}, None)
    by_dose, dose_means = _values_by_dose(found, trend, checks[trend.pool]), {}
    for dose, pairs in by_dose.items():
        early = [value for day, value in pairs if day <= baseline_end]
        lately = [value for day, value in pairs if day > max(baseline_end, today - _LATEST_CHECK_DAYS)]
        dose_means[dose] = ThenAndNow(_mean(early), _mean(lately[-_LATEST_CHECKS:]))
    return MeasureLine(trend, state, dose_means, _clear_mean(_dose_differences(trend, by_dose)))


def _values_by_dose(
    found: Findings, trend: Trend, checks: Sequence[TaskResult]
) -> dict[str, list[tuple[int, float]]]:
    """Return the day and value of each check behind a trend, the earliest first."""
    by_dose: dict[str, list[tuple[int, float]]] = {}
    for check in sorted(checks, key=lambda check: check.at):
        day, value = found.day_of(check.at).toordinal(), value_of(check, trend.measure)
        if value is not None and trend.track.days[0] <= day <= trend.last_day:
            by_dose.setdefault(dose_of(check), []).append((day, value))
    return by_dose


def _dose_differences(trend: Trend, by_dose: dict[str, list[tuple[int, float]]]) -> list[float]:
    """Return after less before, for pairs of neighbouring checks. No pair spans the onset of a shift."""
    checks = sorted((day, dose, value) for dose in (BEFORE, AFTER) for day, value in by_dose.get(dose, []))
    differences, i = [], 0
    while i + 1 < len(checks):
        (first_day, first_dose, first), (second_day, second_dose, second) = checks[i : i + 2]
        spans_onset = any(first_day < shift.onset <= second_day for shift in trend.track.shifts)
        if first_dose == second_dose or spans_onset:
            i += 1
            continue
        differences.append(second - first if second_dose == AFTER else first - second)
        i += 2
    return differences


def _clear_mean(values: list[float]) -> float | None:
    """Return a mean: 0 if its 95% interval holds zero, and None with too few values."""
    if len(values) < MIN_CHECKS:
        return None
    ends = mean_interval(fmean(values), stdev(values), len(values))
    return 0 if ends is None or ends[0] <= 0 <= ends[1] else fmean(values)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
