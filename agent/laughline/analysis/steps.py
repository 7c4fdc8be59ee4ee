"""Finds a step in one measure: a self-starting change-point test, as in Hawkins's model, with a run rule.

At each value, the latest weeks (the window) are set against all values before them (the reference) by a
two-sample t test. The test has the dose as a covariate, and allows for autocorrelation.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from laughline.analysis.points import Floats, Ordinals
from laughline.analysis.variation import MAX_CORRELATION, least_variance

# A change is sustained once it has lasted this long: a cold or a visitor may take three days.
MIN_VALUES, MIN_DAYS = 3, 4
MAIN_WINDOW_DAYS = 28
# Each window's length in days, and its share of the measure's false flags.
_WINDOWS = {7: 0.01, 14: 0.03, MAIN_WINDOW_DAYS: 0.86, 56: 0.05, 112: 0.05}
_WINDOW_DAYS, _WINDOW_SHARES = np.array(list(_WINDOWS.items())).T[:, :, None]
_MAIN_WINDOW = list(_WINDOWS).index(MAIN_WINDOW_DAYS)
# A moving mean of k values passes z by chance about c * k / (k + h) * exp(-z² / 2) times in each window's
# length. These are c and h, as simulation finds them for tests that share their values as these do.
_CROSSINGS, _CROSSINGS_HALVED_AT = 1.2, 4
# The mean of a few heavy-tailed values is not normal, however long the reference is. So a reference counts as
# at most this many windows, both in the standard error and in the degrees of freedom.
_MAX_REFERENCE_WINDOWS = 5
_RUN_SDS = 5  # values that are all this far out need no test
_FAR_SDS, _FAR_TOGETHER_SDS = 4, 2  # for one of the latest two values, and for all of the latest three
_POWER_Z = 0.84  # finds a shift four times in five
_DOSE_PRIOR = 0.4  # added to the dose's sum of squares, so that a switch for good can still be tested


class Scatter(NamedTuple):
    """A sum of squares about a mean, and its degrees of freedom."""

    squares: float = 0
    degrees: int = 0


class Step(NamedTuple):
    """Its places are indices in a segment."""

    onset: int
    found: int
    standard_error: float


class _References(NamedTuple):
    """Of the values up to each, itself included."""

    means: Floats
    squares: Floats  # about the mean
    sds: Floats  # with the earlier segments' scatter


class _WindowTests(NamedTuple):
    """Each is (windows, values tested)."""

    difference: Floats
    standard_error: Floats
    critical_t: Floats  # infinite where the window is too short to test


@dataclass(frozen=True)
class Segment:
    """A measure's values since its last step, or since it began."""

    days: Ordinals
    values: Floats
    cleaned: Floats  # the same with outliers pulled in
    weights: Floats  # 1 for a value of usual precision
    dose: Floats
    correlation: Floats
    true_share: float  # of the variance, as against sampling noise
    settled: int  # the first values, which are only ever in the reference
    earlier: Scatter  # within the segments before this one
    false_flags_a_year: float

    def first_step(self) -> Step | None:
        found = [each for each in (self._first_significant(), self._first_run()) if each]
        if not found:
            return None
        index, standard_error = min(found)
        return Step(self._onset(index), index, standard_error)

    def detectable(self) -> float | None:
        """Return the size of a step four weeks ago that would by now be found four times in five."""
        if not self._has_window:
            return None
        _, standard_error, critical_t = (float(each[_MAIN_WINDOW, -1]) for each in self._tests)
        return (critical_t + _POWER_Z) * standard_error if math.isfinite(critical_t) else None

    def ends_far_out(self) -> bool:
        """Whether the latest values are far from the earlier ones, as a control chart would judge."""
        start = max(len(self.values) - MIN_VALUES, self.settled)
        latest = self._in_sds(start, len(self.values))
        is_together = len(latest) == MIN_VALUES and _are_beyond(latest, _FAR_TOGETHER_SDS)
        return is_together or bool((np.abs(latest[-2:]) > _FAR_SDS).any())

    @property
    def sd(self) -> float:
        """The SD of a value of usual precision about its segment's mean."""
        return float(self._references.sds[-1])

    def scatter_before(self, stop: int) -> Scatter:
        squares = float(self._references.squares[stop - 1])
        return Scatter(self.earlier.squares + squares, self.earlier.degrees + stop - 1)

    @property
    def _has_window(self) -> bool:
        return len(self.days) >= self.settled + MIN_VALUES

    @cached_property
    def _offsets(self) -> Floats:
        """The cleaned values less the first, which keeps sums of squares accurate."""
        return np.asarray(self.cleaned - self.cleaned[0])

    @cached_property
    def _references(self) -> _References:
        total = (self.weights * self._offsets).cumsum()
        mean = total / self.weights.cumsum()
        squares = (self.weights * self._offsets**2).cumsum() - total * mean
        degrees = np.maximum(self.earlier.degrees + np.arange(len(mean)), 1)
        variance = np.maximum((self.earlier.squares + squares) / degrees, least_variance(self.cleaned))
        return _References(mean + self.cleaned[0], squares, np.sqrt(variance))

    def _in_sds(self, start: int, stop: int) -> Floats:
        """Return how far some values lie from all before them."""
        means, _, sds = self._references
        offsets = self.values[start:stop] - means[start - 1]
        return np.asarray(offsets * np.sqrt(self.weights[start:stop]) / sds[start - 1])

    def _first_run(self) -> tuple[int, float] | None:
        """Return where values had first been far out for long enough to be sustained, and their SD."""
        means, _, sds = self._references
        is_far = np.abs(self.values[1:] - means[:-1]) > _RUN_SDS * sds[:-1]
        for start in (np.flatnonzero(is_far) + 1).tolist():
            lasted = int(np.searchsorted(self.days, self.days[start] + MIN_DAYS - 1))
            last = max(start + MIN_VALUES - 1, lasted)
            is_testable = self.settled <= start and last < len(self.days)
            if is_testable and _are_beyond(self._in_sds(start, last + 1), _RUN_SDS):
                return last, float(sds[start - 1])
        return None

    def _first_significant(self) -> tuple[int, float] | None:
        """Return the first value at which a window's test is significant, and that test's standard error."""
        if not self._has_window:
            return None
        difference, standard_error, critical_t = self._tests
        is_significant = np.abs(difference) > critical_t * standard_error
        if not is_significant.any():
            return None
        tested = int(is_significant.any(axis=0).argmax())
        window = is_significant[:, tested].argmax()
        return self.settled + MIN_VALUES - 1 + tested, float(standard_error[window, tested])

    @cached_property
    def _tests(self) -> _WindowTests:
        """Test every window that ends at each value, from the third after the settled ones."""
        lasts = np.arange(self.settled + MIN_VALUES - 1, len(self.days))
        firsts = np.searchsorted(self.days, self.days[lasts] - _WINDOW_DAYS, "right")
        firsts = np.clip(firsts, self.settled, lasts + 1 - MIN_VALUES)
        before, sizes = firsts - 1, lasts + 1 - firsts  # the reference ends at `before`

        difference, variance, degrees = self._compare(before, lasts)
        correlation = self.correlation[before]
        variance *= _inflation(correlation, self.true_share, sizes)
        degrees = (
            np.minimum(degrees, (_MAX_REFERENCE_WINDOWS + 1) * sizes - 2)
            * (1 - correlation**2)
            / (1 + correlation**2)
        )

        windows_a_year = 365 / (self.days[lasts] - self.days[before])
        crossings_a_year = windows_a_year * _CROSSINGS * sizes / (sizes + _CROSSINGS_HALVED_AT)
        critical_t = _critical_t(crossings_a_year / (self.false_flags_a_year * _WINDOW_SHARES), degrees)
        critical_t[self.days[lasts] - self.days[firsts] + 1 < MIN_DAYS] = np.inf
        return _WindowTests(difference, np.sqrt(variance), critical_t)

    def _compare(self, before: Ordinals, lasts: Ordinals) -> tuple[Floats, Floats, Ordinals]:
        """Return each window's mean less its reference's, with its variance and degrees of freedom.

        Where the dose varies, this is an analysis of covariance.
        """
        weight = self.weights.cumsum()
        reference_weight = weight[before]
        window_weight = weight[lasts] - reference_weight
        leverage = 1 / reference_weight + 1 / window_weight

        def contrast(values: Floats) -> Floats:
            total = (self.weights * values).cumsum()
            return np.asarray(
                (total[lasts] - total[before]) / window_weight - total[before] / reference_weight
            )

        def products(one: Floats, other: Floats) -> Floats:
            """Return the sum of products about the mean of all values up to each window's end."""
            totals = (self.weights * one).cumsum() * (self.weights * other).cumsum()
            return np.asarray(((self.weights * one * other).cumsum() - totals / weight)[lasts])

        difference = contrast(self._offsets)
        squares = self._references.squares[lasts] - difference**2 / leverage
        variance_factor = np.maximum(leverage, (1 + 1 / _MAX_REFERENCE_WINDOWS) / window_weight)
        degrees = self.earlier.degrees + lasts - 1
        if self.dose.min() < self.dose.max():
            dose_difference = contrast(self.dose)
            dose_squares = products(self.dose, self.dose) - dose_difference**2 / leverage + _DOSE_PRIOR
            mixed = products(self.dose, self._offsets) - dose_difference * difference / leverage
            difference = difference - dose_difference * mixed / dose_squares
            squares = squares - mixed**2 / dose_squares
            variance_factor += dose_difference**2 / dose_squares
            degrees = degrees - 1
        variance = np.maximum((self.earlier.squares + squares) / degrees, least_variance(self.cleaned))
        return difference, variance * variance_factor, degrees

    def _onset(self, found: int) -> int:
        """Return the split of the values up to `found` that leaves the least sum of squares."""
        cleaned, weights = self.cleaned[: found + 1], self.weights[: found + 1]
        values = np.clip(self.values[: found + 1], cleaned.min(), cleaned.max())
        excess, weight = (weights * (values - np.average(values, weights=weights))).cumsum(), weights.cumsum()
        before = np.arange(
            self.settled - 1, found - 1
        )  # two far values can make a window of three significant
        explained = excess[before] ** 2 / (weight[before] * (weight[-1] - weight[before]))
        return int(before[explained.argmax()]) + 1


def _are_beyond(values: Floats, limit: float) -> bool:
    """Whether all are beyond a limit, on one side of zero."""
    return bool(values.min() > limit or values.max() < -limit)


def _inflation(correlation: Floats, true_share: float, sizes: Ordinals) -> Floats:
    """Return how much autocorrelation widens the variance of a mean, for an AR(1) level under white noise."""
    fading = 1 - np.minimum(correlation / true_share, MAX_CORRELATION)
    return np.asarray(1 + 2 * correlation * (sizes - 1) / (fading * (sizes - 1) + 1))


def _critical_t(odds: Floats, degrees: Floats) -> Floats:
    """Return the t that is as rare as the normal z with exp(z² / 2) = odds, by Wallace's approximation."""
    z_squared = 2 * np.log(np.maximum(odds, 100))
    return np.asarray(np.sqrt(degrees * np.expm1(z_squared / (degrees - 0.5))))
