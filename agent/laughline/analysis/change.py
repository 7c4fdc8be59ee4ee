"""Follows measures for sustained shifts from their baseline.

1. Adjust the values for the dose, weight them by their precision, and pull outliers in (variation.py).
2. Estimate how alike neighbouring values are (variation.py).
3. Find the first step and its onset (steps.py). Then start again from that onset, to find the next.
4. Keep the steps that lead away from the first level, and see how long each one stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from laughline.analysis.points import Floats, Ordinals
from laughline.analysis.steps import MAIN_WINDOW_DAYS, MIN_VALUES, Scatter, Segment, Step
from laughline.analysis.variation import (
    MIN_SWITCHES,
    autocorrelation,
    dose_effect,
    short_term_sd,
    true_variance,
    without_outliers,
)

BASELINE_DAYS, MIN_BASELINE_VALUES = 28, 8  # whichever takes longer: weekly checks need eight weeks
MIN_JUDGED_DAYS = 14  # after the baseline, before it is said that nothing changed
_EARLY_STEP_SDS = 6  # within the baseline, which it would otherwise widen until nothing could show
_OVERSHOOT_SES = 3  # past the first level, for a step that leads back to be a shift of its own
# A shift stands until the mean of four weeks, and of six values at least, is back within half an SD of where
# it started, and within a third of its own size.
_BACK_VALUES, _BACK_SDS, _BACK_SHARE = 6, 0.5, 1 / 3


class Daily(NamedTuple):
    """A series' values. All but `days` are (days, measures)."""

    days: Ordinals  # rising
    values: Floats  # NaN where there is none
    noise: Floats  # each value's own sampling variance
    dose: Floats  # a half after a dose, minus a half before one, and otherwise zero

    def between(self, first: int, last: int) -> "Daily":
        rows = (self.days >= first) & (self.days <= last)
        return Daily(self.days[rows], self.values[rows], self.noise[rows], self.dose[rows])


class Baseline(NamedTuple):
    last_day: int
    mean: float
    sd: float


class Shift(NamedTuple):
    onset: int  # the day on which it most likely began
    flagged: int  # the day on which it was first evident
    until: int  # the last day on which it was seen
    is_open: bool  # whether it still stood at the last value
    before: float
    after: float
    n_before: int  # the values behind each of those means
    n_after: int
    may_be_dose: bool = (
        False  # whether the checks' timing changed with it, and the dose's effect is not known
    )

    @property
    def is_rise(self) -> bool:
        return self.after > self.before


@dataclass(frozen=True)
class Track:
    """One measure's values, and the verdict on them. Days are date ordinals."""

    days: Ordinals
    values: Floats  # as measured
    baseline: Baseline | None = None  # None until it is complete
    shifts: Sequence[Shift] = ()
    sd: float = 0  # between its values, apart from its steps and the dose
    detectable: float | None = None  # the least shift of four weeks that would show; None with no verdict
    is_far_out: bool = False  # whether the latest values are, though not yet for long enough to be a shift


class _Prepared(NamedTuple):
    """One measure's known values, as they are tested."""

    days: Ordinals
    values: Floats  # as at the baseline's mean dose
    cleaned: Floats
    weights: Floats
    dose: Floats
    true_share: float
    baseline_n: int
    baseline: Baseline


def follow(daily: Daily, false_flags_a_year: Sequence[float]) -> list[Track]:
    """Return a track for each measure, given each one's allowance of false flags."""
    is_known = ~np.isnan(daily.values)
    prepared, cleaned = [], np.full_like(daily.values, np.nan)
    for i, rows in enumerate(is_known.T):
        measure = _prepare(daily.days[rows], daily.values[rows, i], daily.noise[rows, i], daily.dose[rows, i])
        prepared.append(measure)
        if measure:
            cleaned[rows, i] = measure.cleaned
    correlation = autocorrelation(daily.days, cleaned)

    tracks = []
    for i, (measure, rows) in enumerate(zip(prepared, is_known.T, strict=True)):
        days, values = daily.days[rows], daily.values[rows, i]
        if measure is None:
            tracks.append(Track(days, values))
            continue
        steps, latest = _find_steps(measure, correlation[rows, i], false_flags_a_year[i])
        detectable = latest.detectable() if days[-1] - measure.baseline.last_day >= MIN_JUDGED_DAYS else None
        shifts = _shifts(measure, steps)
        tracks.append(
            Track(days, values, measure.baseline, shifts, latest.sd, detectable, latest.ends_far_out())
        )
    return tracks


def _prepare(days: Ordinals, values: Floats, noise: Floats, dose: Floats) -> _Prepared | None:
    """Return None until a value has come after the baseline."""
    if len(days) <= MIN_BASELINE_VALUES or days[-1] < days[0] + BASELINE_DAYS:
        return None
    n = max(int(np.searchsorted(days, days[0] + BASELINE_DAYS)), MIN_BASELINE_VALUES)
    if dose.any():
        values = values - dose_effect(values, dose) * (dose - dose[:n].mean())
    n = _before_early_step(values, n)
    between = true_variance(values[:n], noise[:n])
    usual = between + float(noise[:n].mean())
    weights = usual / (between + noise)
    cleaned = without_outliers(days, values, weights, n)
    baseline = Baseline(int(days[n - 1]), _mean(cleaned[:n], weights[:n]), float(cleaned[:n].std(ddof=1)))
    return _Prepared(days, values, cleaned, weights, dose, between / usual, n, baseline)


def _before_early_step(values: Floats, n: int) -> int:
    """Return the length of the baseline, which ends early if a large step lies among its `n` values."""
    limit = _EARLY_STEP_SDS * short_term_sd(values[: 2 * n])
    offsets = values[: n + MIN_VALUES - 1] - np.median(values[:MIN_VALUES])
    if not limit or abs(offsets[n - 1]) <= limit:
        return n
    for start in range(MIN_VALUES, n):
        later = offsets[start : max(n, start + MIN_VALUES)]
        if len(later) >= MIN_VALUES and (later.min() > limit or later.max() < -limit):
            return start
    return n


def _find_steps(
    measure: _Prepared, correlation: Floats, false_flags_a_year: float
) -> tuple[list[Step], Segment]:
    """Return the steps, placed among all of the measure's values, and the segment after the last of them."""
    steps: list[Step] = []
    start, settled, cleaned, earlier = 0, measure.baseline_n, measure.cleaned, Scatter()
    while True:
        segment = Segment(
            days=measure.days[start:],
            values=measure.values[start:],
            cleaned=cleaned,
            weights=measure.weights[start:],
            dose=measure.dose[start:],
            correlation=correlation[start:],
            true_share=measure.true_share,
            settled=settled,
            earlier=earlier,
            false_flags_a_year=false_flags_a_year,
        )
        if (step := segment.first_step()) is None:
            return steps, segment
        steps.append(Step(start + step.onset, start + step.found, step.standard_error))
        start, settled = start + step.onset, step.found - step.onset + 1
        earlier = segment.scatter_before(step.onset)
        # The step's own first values were taken for outliers.
        cleaned = without_outliers(
            measure.days[start:], measure.values[start:], measure.weights[start:], settled
        )


def _shifts(measure: _Prepared, steps: list[Step]) -> list[Shift]:
    """Return the steps that lead away from the first level, and not those that only lead back to it."""
    shifts, bounds = [], [0, *(step.onset for step in steps), len(measure.days)]
    for i, step in enumerate(steps):
        earliest, previous = slice(0, bounds[1]), slice(bounds[i], step.onset)
        first_level, level = _level(measure, earliest), _level(measure, previous)
        new_level = _level(measure, slice(step.onset, step.found + 1))
        direction = np.sign(new_level - level)
        if direction * (level - first_level) >= 0:
            shifts.append(_shift(measure, step, previous, bounds[i + 2]))
        elif direction * (new_level - first_level) > _OVERSHOOT_SES * step.standard_error:
            shifts.append(_shift(measure, step, earliest, bounds[i + 2]))
    return shifts


def _shift(measure: _Prepared, step: Step, origin: slice, next_onset: int) -> Shift:
    """Describe a step away from the level of the values at `origin`."""
    days, before = measure.days, _level(measure, origin)
    size = _level(measure, slice(step.onset, step.found + 1)) - before
    margin = min(_BACK_SDS * measure.baseline.sd, _BACK_SHARE * abs(size))
    is_back = np.sign(size) * (_recent_means(measure, step) - before) <= margin
    stop = step.found + 1 + int(is_back.argmax()) if is_back.any() else len(days)
    own = slice(step.onset, min(stop, next_onset))
    return Shift(
        onset=int(days[step.onset]),
        flagged=int(days[step.found]),
        until=int(days[stop - 1]),
        is_open=not is_back.any(),
        before=before,
        after=_level(measure, own),
        n_before=origin.stop - origin.start,
        n_after=own.stop - own.start,
        may_be_dose=bool(
            np.count_nonzero(np.diff(measure.dose)) < MIN_SWITCHES
            and abs(measure.dose[own].mean() - measure.dose[origin].mean()) >= 1 / 2
        ),
    )


def _recent_means(measure: _Prepared, step: Step) -> Floats:
    """Return the running mean, since a step's onset, at each value after it was found."""
    stops = np.arange(step.found + 1, len(measure.days)) + 1
    starts = np.searchsorted(measure.days, measure.days[stops - 1] - MAIN_WINDOW_DAYS, "right")
    starts = np.maximum(np.minimum(starts, stops - _BACK_VALUES), step.onset)
    totals = np.concatenate([[0], (measure.weights * measure.cleaned).cumsum()])
    weights = np.concatenate([[0], measure.weights.cumsum()])
    return np.asarray((totals[stops] - totals[starts]) / (weights[stops] - weights[starts]))


def _level(measure: _Prepared, rows: slice) -> float:
    """Return the mean of some values, within the range that they have once outliers are pulled in."""
    values, cleaned = measure.values[rows], measure.cleaned[rows]
    return _mean(np.clip(values, cleaned.min(), cleaned.max()), measure.weights[rows])


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum())
