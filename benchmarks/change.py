"""False flags and power of change detection, on seeded simulated years and on real weekly vowels.

    python -m benchmarks.change [--years 1000] [--seed 11]

A person has 16 measures: the room's rate and five laugh measures each day, and ten vowel measures each week.
The weekly shift is 3 SDs after 20 checks, to be found within four more. The daily shift is 1.5 SDs after four
months, to be found within 28 days. The peer is the usual rule of thumb, a week's mean beyond three standard
errors of the baseline's.
"""

import argparse

import numpy as np

from benchmarks.tables import finish, print_table
from laughline.analysis.change import Daily, follow
from laughline.analysis.trends import FALSE_FLAGS_A_YEAR
from tests.support.series import Scenario, everyday, false_flags, share_found
from tests.support.telemonitoring import weekly_sessions

MAX_FALSE_FLAGS, WEEKLY_POWER, DAILY_POWER = 0.5, 0.8, 0.7
WEEKLY = {"guided": True, "steady_days": 140, "shifted_days": 28, "sds": 3}
DAILY = {"guided": False, "steady_days": 122, "shifted_days": 28, "sds": 1.5}

# The method's constants were chosen on these, with other seeds.
TUNED_ON = (
    Scenario("days correlate by 0.5", correlation=0.5),
    Scenario("and heavy tails (t, 4 degrees)", correlation=0.5, shape="t4"),
    Scenario("and skewed, with a dose of 2 SDs", correlation=0.5, shape="gamma4", dose_effect=2),
    Scenario("and checks correlate by 0.3", correlation=0.5, weekly_correlation=0.3),
    Scenario("independent days"),
)
# No constant was chosen on these. Days correlate by 0.5 in each.
HELD_OUT = (
    Scenario("log-normal values", correlation=0.5, shape="lognormal"),
    Scenario("Laplace tails", correlation=0.5, shape="laplace"),
    Scenario("3% of values five times as wide", correlation=0.5, shape="mixture"),
    Scenario("measures correlate by 0.6, t tails", correlation=0.5, shared=0.6, shape="t4"),
    Scenario("a dose of 4 SDs", correlation=0.5, dose_effect=4),
    Scenario("9 laughs a day, 15% of days missing", correlation=0.5, laughs_a_day=9, missing=0.15),
    Scenario("a resident's 27 measures", correlation=0.5, is_resident=True),
)


def rule_of_thumb_flags(values):
    baseline, later = values[:28], values[28:]
    weeks = later[: len(later) // 7 * 7].reshape(-1, 7).mean(axis=1)
    beyond = np.abs(weeks - baseline.mean()) > 3 * baseline.std(ddof=1) / np.sqrt(7)
    return int(np.sum(np.diff(beyond.astype(int), prepend=0) == 1))


def peer_false_flags(scenario, years, rng):
    """Return the peer's in a year, over the daily measures alone."""
    series = (each for _ in range(years) for each in everyday(scenario, rng, 28 + 365))
    return sum(rule_of_thumb_flags(column) for each in series for column in each.daily.values.T) / years


def real_weeks(rng, shuffles):
    """Return the flags a year among 16 measures like the real ones, in their own order and shuffled."""

    def flags_a_year(people):
        flags = years = 0
        for days, values in people:
            blank = np.zeros_like(values)
            for track in follow(
                Daily(days, values, blank, blank), [FALSE_FLAGS_A_YEAR / 16] * values.shape[1]
            ):
                if track.baseline:
                    flags += len(track.shifts)
                    years += (days[-1] - track.baseline.last_day) / 365
        return 16 * flags / years

    people = weekly_sessions()
    return flags_a_year(people), flags_a_year(
        (days, rng.permutation(each)) for days, each in people * shuffles
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=11)
    options = parser.parse_args()
    rows, is_met = [], True
    for scenario in (*TUNED_ON, *HELD_OUT):
        rng = np.random.default_rng(options.seed)
        flags = false_flags(scenario, options.years, rng)
        weekly, daily = (share_found(scenario, options.years // 2, rng, **shift) for shift in (WEEKLY, DAILY))
        rows.append((scenario.name, f"{flags.mean():.2f}", f"{weekly:.0%}", f"{daily:.0%}"))
        is_met &= flags.mean() <= MAX_FALSE_FLAGS and weekly >= WEEKLY_POWER and daily >= DAILY_POWER
    rng = np.random.default_rng(options.seed)
    peer = peer_false_flags(TUNED_ON[0], 100, rng)
    in_order, shuffled = real_weeks(rng, options.years // 20)
    rows += [
        ("the first row, by the rule of thumb", f"{peer:.0f}", "", ""),
        ("real weekly vowels, shuffled (and in order)", f"{shuffled:.2f} ({in_order:.2f})", "", ""),
    ]
    print_table(["values", "false flags a year", "weekly shifts found", "daily shifts found"], rows)
    finish(is_met)


if __name__ == "__main__":
    main()
