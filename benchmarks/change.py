"""False flags and power of change detection, on seeded simulated years.

    python -m benchmarks.change [--years 300] [--seed 2]

Each year goes through the code that reports use, from daily statistics on. A person has 16 measures: the
room's rate and five laugh measures, and ten vowel measures. A shift is 1.5 of that measure's day-to-day SDs.
The peer is the usual rule of thumb, a week's mean beyond three standard errors of the baseline's.
"""

import argparse
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from msgspec.structs import asdict
from scipy.signal import lfilter

from laughline.analysis.daily import Daily, daily_means, rates_of
from laughline.analysis.pools import Pool
from laughline.analysis.trends import changes, follow_all
from laughline.data.records import DailyStats
from laughline.data.sounds import LAUGH, RATE, SPEECH, VOWEL

START = date(2025, 1, 1).toordinal()
DAYS = 28 + 365
MEASURES = (RATE.name, *LAUGH.watched, *VOWEL.watched)
OF_LAUGHS, OF_VOWELS = slice(1, 1 + len(LAUGH.watched)), slice(1 + len(LAUGH.watched), None)
ROOM = Pool(source="microphone", microphone="m", detector="d")
PERSON = Pool(kind="vowel", subject="p", source="vowel", microphone="m", detector="")
SHIFT_SD, HOURS, RATE_SD, LAUGH_SD = 1.5, 15, 0.2, 3.0


@dataclass(frozen=True)
class Scenario:
    name: str
    missing: float = 0.0
    laughs_a_day: float = 18
    correlation: float = 0.0
    heavy_tails: bool = False
    check_every: int = 1
    onset: tuple[int, int] = (28, 300)
    within: tuple[int, ...] = (21,)


SCENARIOS = (
    Scenario("daily values"),
    Scenario("shift straight after the baseline", onset=(28, 29)),
    Scenario("15% of days missing", missing=0.15),
    Scenario("7 laughs a day", laughs_a_day=7),
    Scenario("heavy tails (t, 4 degrees)", heavy_tails=True),
    Scenario("neighbouring days correlate by 0.3", correlation=0.3),
    Scenario("neighbouring days correlate by 0.5", correlation=0.5),
    Scenario("weekly checks, vowel measures", check_every=7, onset=(56, 200), within=(21, 56, 182)),
)


def day_effects(scenario, rng, measures):
    """Return (days, measures) values with an SD of 1."""
    size = DAYS, measures
    fresh = rng.standard_t(4, size) / np.sqrt(2) if scenario.heavy_tails else rng.standard_normal(size)
    return lfilter([np.sqrt(1 - scenario.correlation**2)], [1, -scenario.correlation], fresh, axis=0)


def simulate(scenario, rng, shifts):
    """Return a year's series. `shifts` is (days, measures), in day-to-day SDs."""
    wobble = day_effects(scenario, rng, len(MEASURES))
    days, present = START + np.arange(DAYS), rng.random(DAYS) >= scenario.missing
    usual = scenario.laughs_a_day
    rate_sd = np.sqrt(usual + (usual * RATE_SD) ** 2)
    laughs = rng.poisson((usual * (1 + RATE_SD * wobble[:, 0]) + shifts[:, 0] * rate_sd).clip(0))
    n = np.where(laughs >= 5, laughs, 0)[:, None] * np.ones(len(LAUGH.watched))  # fewer are never released
    sampling = LAUGH_SD * rng.standard_normal(n.shape) / np.sqrt(n.clip(1))
    means = 20 + wobble[:, OF_LAUGHS] + sampling + shifts[:, OF_LAUGHS] * np.sqrt(1 + LAUGH_SD**2 / usual)
    squares = LAUGH_SD**2 * rng.chisquare((n - 1).clip(1))
    statistics = [
        DailyStats(
            source="microphone", microphone="m", detector="d", day=date.fromordinal(START + i), measure=name,
            n=int(n[i, j]), mean=means[i, j], squares=squares[i, j], histogram=(),
        )
        for i in np.flatnonzero(present & (laughs >= 5)).tolist()
        for j, name in enumerate(LAUGH.watched)
    ]  # fmt: skip
    room = [
        (
            ROOM,
            (RATE.name,),
            rates_of(days[present], np.full(DAYS, HOURS * 3600.0)[present], laughs[present]),
        ),
        (ROOM, LAUGH.watched, daily_means(statistics, LAUGH.watched)),
    ]
    checked = present & (np.arange(DAYS) % scenario.check_every == 0)
    vowels = (20 + wobble[:, OF_VOWELS] + shifts[:, OF_VOWELS])[checked]
    return [*room, (PERSON, VOWEL.watched, Daily(days[checked], vowels, np.zeros_like(vowels)))]


def other_series(scenario, rng):
    """Return a steady year of all that is followed for a resident, but for their everyday speech."""
    steady = np.zeros((DAYS, len(MEASURES)))
    *room, vowels = simulate(replace(scenario, check_every=7), rng, steady)
    *laughs, (_, _, more) = simulate(replace(scenario, laughs_a_day=9, check_every=7), rng, steady)
    own = [(Pool(**asdict(pool) | {"subject": PERSON.subject}), *rest) for pool, *rest in laughs]
    reading = Pool(**asdict(PERSON) | {"kind": "speech", "source": "reading"})
    columns = slice(len(SPEECH.watched))
    read = reading, SPEECH.watched, Daily(more.days, more.values[:, columns], more.noise[:, columns])
    return [*room, *own, vowels, read]


def rule_of_thumb_flags(track):
    baseline, later = track.values[:28], track.values[28:]
    weeks = later[: len(later) // 7 * 7].reshape(-1, 7).mean(axis=1)
    beyond = np.abs(weeks - baseline.mean()) > 3 * baseline.std(ddof=1) / np.sqrt(7)
    return int(np.sum(np.diff(beyond.astype(int), prepend=0) == 1))


def measure(scenario, years, seed):
    """Return false flags a person-year, the peer's, and the share of shifts found within each delay."""
    rng, false_flags, peer_flags, delays = np.random.default_rng(seed), 0, 0, []
    for _ in range(years):
        trends = follow_all(simulate(scenario, rng, np.zeros((DAYS, len(MEASURES)))))
        false_flags += len(changes(trends))
        peer_flags += sum(rule_of_thumb_flags(trend.track) for trend in trends)
        # Series are judged one by one, so each measure can carry a shift of its own in the same year.
        onsets, signs = rng.integers(*scenario.onset, len(MEASURES)), rng.choice([-1, 1], len(MEASURES))
        shifts = (np.arange(DAYS)[:, None] >= onsets) * signs * SHIFT_SD
        for trend in follow_all(simulate(scenario, rng, shifts)):
            if scenario.check_every == 1 or trend.pool == PERSON:
                i = MEASURES.index(trend.measure)
                right = [s.flagged for s in trend.track.shifts if (s.after - s.before) * signs[i] > 0]
                waits = [day - START - onsets[i] + 1 for day in right]
                delays.append(min((wait for wait in waits if wait > 0), default=np.inf))
    found = {days: float(np.mean(np.array(delays) <= days)) for days in scenario.within}
    return false_flags / years, peer_flags / years, found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    print(f"{'':36} false flags a year (peer)   shifts found")
    for scenario in SCENARIOS:
        false_flags, peer, found = measure(scenario, options.years, options.seed)
        power = ", ".join(f"{share:.0%} in {days} days" for days, share in found.items())
        print(f"{scenario.name:36} {false_flags:12.2f} ({peer:5.1f})        {power}", flush=True)


if __name__ == "__main__":
    main()
