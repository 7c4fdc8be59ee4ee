"""How a steady measure varies: with the dose, with sampling, by outliers and from day to day."""

from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.analysis.points import Floats, Ordinals

_MIN_TRUE_SHARE = 0.2  # of a baseline's variance, however much of it sampling seems to explain
_OUTLIER_SDS = 4
MIN_SWITCHES = 3  # between checks before a dose and after one
_DAILY_SPACING_DAYS = 2  # values at most this far apart are filtered over a week, and others in threes
_SD_PER_MEAN_STEP, _SD_PER_MEDIAN_STEP = 0.886, 1.048  # of the differences between normal values

_FAR_LAG = 8  # values this far apart are taken to be unrelated
_USUAL_CORRELATION, MAX_CORRELATION = 0.5, 0.7  # between one day and the next
# A measure's own correlation is drawn toward that of its series, with the weight of this many values.
_OWN_PRIOR = 300
_SHARED_PRIOR_DAYS = 150  # and the series' toward the usual one, with the weight of this many days' values
_CORRELATION_SES = 1.2  # a correlation of fewer standard errors is taken for chance


def dose_effect(values: Floats, dose: Floats) -> float:
    """Return how much higher a value is after a dose than before one.

    It rests on the differences between neighbouring checks, so that a shift of level hardly moves it. With
    too few switches, the two cannot be told apart, and no effect is assumed.
    """
    switches = dose[1:] - dose[:-1]
    effects = (values[1:] - values[:-1])[switches != 0] / switches[switches != 0]
    return float(median(effects.tolist())) if len(effects) >= MIN_SWITCHES else 0


def true_variance(values: Floats, noise: Floats) -> float:
    """Return the variance between days that their own sampling `noise` does not explain."""
    total = float(values.var(ddof=1))
    return max(total - float(noise.mean()), _MIN_TRUE_SHARE * total, least_variance(values))


def short_term_sd(values: Floats) -> float:
    """Return the SD that the differences between neighbours imply.

    The largest may be a step, and is left out.
    """
    return _SD_PER_MEAN_STEP * float(np.sort(np.abs(np.diff(values)))[:-1].mean())


def least_variance(values: Floats) -> float:
    """Return a floor for a variance, so that constant values can be divided by theirs."""
    return (1e-3 * float(values[0])) ** 2 + 1e-12


def without_outliers(days: Ordinals, values: Floats, weights: Floats, settled: int) -> Floats:
    """Pull each value to within four SDs of the running median that ends at it: a Hampel filter.

    A lasting shift moves the median, and so passes. The first `settled` values share one SD.
    """
    is_daily = days[settled - 1] - days[0] <= _DAILY_SPACING_DAYS * (settled - 1)
    span = min(7 if is_daily else 3, settled)
    medians = np.sort(sliding_window_view(values, span))[:, span // 2]
    medians = np.concatenate([np.full(span - 1, medians[0]), medians])

    steps = np.abs(np.diff(values))
    sds = np.full(len(values), _SD_PER_MEDIAN_STEP * np.sort(steps[: settled - 1])[(settled - 1) // 2])
    sds[settled:] = _SD_PER_MEAN_STEP * (steps.cumsum() / np.arange(1, len(values)))[settled - 2 : -1]
    limits = _OUTLIER_SDS * sds / np.sqrt(np.minimum(weights, 1))
    return np.asarray(np.clip(values, medians - limits, medians + limits))


def autocorrelation(days: Ordinals, values: Floats) -> Floats:
    """Return each measure's lag-1 autocorrelation, as it was known on each day.

    `values` is (days, measures), with NaN where there is none. The estimate compares the squared differences
    of near and of far values, as a variogram does, so a shift of level is not taken for correlation.
    """
    near, _ = _mean_squared_difference(values, 1)
    far, n = _mean_squared_difference(values, _FAR_LAG)
    # This share is a half for unrelated values. Unlike the correlation, it has little bias in a short series.
    own = near / np.maximum(near + far, 1e-300)
    n = np.where(far > 0, n, 0)
    spacing_days = (days - days[0] + 1) / np.arange(1, len(days) + 1)
    usual_correlation = _USUAL_CORRELATION**spacing_days
    usual = (1 - usual_correlation) / (2 - usual_correlation)
    prior = _SHARED_PRIOR_DAYS / spacing_days
    shared = ((n * own).sum(axis=1) + prior * usual) / (n.sum(axis=1) + prior)
    share = (n * own + _OWN_PRIOR * shared[:, None]) / (n + _OWN_PRIOR)
    correlation = np.minimum((1 - 2 * share) / (1 - share), MAX_CORRELATION)
    standard_error = 1 / np.sqrt(n.sum(axis=1) + prior)
    return np.asarray(np.where(correlation > _CORRELATION_SES * standard_error[:, None], correlation, 0))


def _mean_squared_difference(values: Floats, lag: int) -> tuple[Floats, Floats]:
    """Return it over all pairs up to each row, and the number of those pairs."""
    squares = np.full_like(values, np.nan)
    squares[lag:] = (values[lag:] - values[:-lag]) ** 2
    is_pair = ~np.isnan(squares)
    n = is_pair.cumsum(axis=0, dtype=float)
    return np.where(is_pair, squares, 0).cumsum(axis=0) / np.maximum(n, 1), n
