"""Simulated series of one person's measures, for the tests and benchmarks of change."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.signal import lfilter

from laughline.analysis.change import Daily
from laughline.analysis.pools import Pool
from laughline.analysis.trends import Series, changes, follow_all
from laughline.data.sounds import LAUGH, RATE, SPEECH, VOWEL

START = date(2025, 1, 1).toordinal()
DAYS = 56 + 365  # the longest baseline, and a year
HOURS, RATE_SD, LAUGH_SD = 15, 0.2, 3.0  # a laugh's SD is in those between days


@dataclass(frozen=True)
class Scenario:
    name: str = ""
    correlation: float = 0  # between neighbouring days
    weekly_correlation: float = 0  # between neighbouring checks
    shared: float = 0  # the correlation between the measures of a series
    shape: str = "normal"  # a key of SHAPES
    missing: float = 0
    laughs_a_day: float | None = None  # with a number, each day also has the sampling noise of so few
    dose_effect: float | None = None  # with a number, in SDs, checks come before or after a dose by chance
    is_resident: bool = False  # who has laughs and a reading of their own too


# Each has a mean of 0 and an SD of 1.
SHAPES = {
    "normal": lambda rng, size: rng.standard_normal(size),
    "t4": lambda rng, size: rng.standard_t(4, size) / np.sqrt(2),
    "laplace": lambda rng, size: rng.laplace(size=size) / np.sqrt(2),
    "gamma4": lambda rng, size: (rng.gamma(4, size=size) - 4) / 2,
    "lognormal": lambda rng, size: (rng.lognormal(0, 0.4, size) - 1.083) / 0.451,
    "mixture": lambda rng, size: rng.normal(0, rng.choice([1, 5], size, p=[0.97, 0.03])) / np.sqrt(1.72),
}


def pool(source, kind="laugh", subject="p"):
    return Pool(kind=kind, subject=subject, source=source, microphone="m", detector="")


def wobble(scenario, rng, size, correlation):
    """Return (values, measures) with an SD of 1, as a stationary AR(1) process."""
    draw, rows = SHAPES[scenario.shape], size[0] + 20
    fresh = np.sqrt(1 - scenario.shared) * draw(rng, (rows, size[1]))
    fresh += np.sqrt(scenario.shared) * draw(rng, (rows, 1))
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], fresh, axis=0)[20:]


def everyday(scenario, rng, days, subject=""):
    """Return the series of the laugh rate, and that of the laughs' measures."""
    when, of = START + np.arange(days), pool("microphone", subject=subject)
    values = wobble(scenario, rng, (days, 1 + len(LAUGH.watched)), scenario.correlation)
    rate, means, noise = 20 + values[:, :1], 20 + values[:, 1:], np.zeros_like(values)
    if scenario.laughs_a_day:
        laughs = rng.poisson((scenario.laughs_a_day * (1 + RATE_SD * values[:, :1])).clip(0))
        rate, noise[:, :1] = laughs / HOURS, scenario.laughs_a_day / HOURS**2
        noise[:, 1:] = LAUGH_SD**2 / laughs.clip(1)
        means = np.where(laughs >= 5, rng.normal(means, np.sqrt(noise[:, 1:])), np.nan)  # fewer never leave
    rows = rng.random(days) >= scenario.missing
    return [
        Series(of, names, Daily(when[rows], each[rows], own_noise[rows], np.zeros_like(each[rows])))
        for names, each, own_noise in (
            ((RATE.name,), rate, noise[:, :1]),
            (LAUGH.watched, means, noise[:, 1:]),
        )
    ]


def weekly(scenario, rng, days, source="vowel", sound=VOWEL):
    when = START + np.arange(0, days, 7)
    values = 20 + wobble(scenario, rng, (len(when), len(sound.watched)), scenario.weekly_correlation)
    dose = np.zeros_like(values)
    if scenario.dose_effect is not None:
        dose += rng.choice([-0.5, 0.5], (len(when), 1))
        values += scenario.dose_effect * dose
    return Series(pool(source, sound.name), sound.watched, Daily(when, values, np.zeros_like(values), dose))


def person(scenario, rng, days=DAYS):
    """Return a steady person's series: the room's 6 daily measures and a weekly vowel's 10, or 27 in all."""
    series = [*everyday(scenario, rng, days), weekly(scenario, rng, days)]
    if scenario.is_resident:
        series += [*everyday(scenario, rng, days, "p"), weekly(scenario, rng, days, "reading", SPEECH)]
    return series


def false_flags(scenario, years, rng):
    """Return the flags of each steady year, over all of a person's measures."""
    return np.array([flags_in_a_year(follow_all(person(scenario, rng))) for _ in range(years)])


def flags_in_a_year(trends):
    """Count the flags in the year after each measure's own baseline."""
    return sum(shift.flagged - trend.track.baseline.last_day <= 365 for trend, shift in changes(trends))


def share_found(scenario, people, rng, *, guided, steady_days, shifted_days, sds):
    """Return how often a shift of either sign is flagged in time, in weekly checks or else in daily values.

    Each of those measures has a shift. The simulation ends at the deadline, and an earlier flag is no find.
    """
    onset, found = START + steady_days, []
    for _ in range(people):
        series, signs = person(scenario, rng, steady_days + shifted_days), {}
        for of, names, daily in series:
            if of.is_guided == guided:
                own = rng.choice([-1, 1], len(names))
                daily.values[daily.days >= onset] += own * sds * _whole_sds(scenario, of, names)
                signs |= {(of, name): sign for name, sign in zip(names, own, strict=True)}
        for trend in follow_all(series):
            if sign := signs.get((trend.pool, trend.measure)):
                found.append(any(s.flagged >= onset and s.is_rise == (sign > 0) for s in trend.track.shifts))
    return float(np.mean(found))


def _whole_sds(scenario, of, names):
    """Return the SD of a series' values at one dose, sampling noise included."""
    if of.is_guided or not (n := scenario.laughs_a_day):
        return 1
    return np.sqrt(n + (n * RATE_SD) ** 2) / HOURS if names == (RATE.name,) else np.sqrt(1 + LAUGH_SD**2 / n)
