import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.change import Scenario, measure, other_series
from laughline.analysis.change import follow
from laughline.analysis.findings import Findings, Request
from laughline.analysis.trends import changes, follow_all
from laughline.data.snapshot import DeviceSnapshot
from tests.support.homes import NOW, check, home


def track(values, days=None):
    values = np.asarray(values, float)[:, None]
    days = np.arange(len(values)) if days is None else days
    return follow(days, values, np.zeros_like(values), false_flags_a_year=0.05)[0]


def noise(n, seed=0):
    return 10 + np.random.default_rng(seed).standard_normal(n)


def test_false_flags_and_power_meet_their_targets():
    false_flags, _, found = measure(Scenario("daily values"), years=25, seed=3)
    assert false_flags <= 0.5
    assert found[21] >= 0.8


def test_a_resident_has_one_allowance_for_all_their_measures_on_correlated_days():
    rng, scenario = np.random.default_rng(3), Scenario("correlated", correlation=0.5)
    assert np.mean([len(changes(follow_all(other_series(scenario, rng)))) for _ in range(200)]) <= 0.5


def test_the_end_of_a_long_shift_is_no_new_shift():
    values = noise(400)
    values[40:300] += 3
    assert len(track(values).shifts) == 1


def test_a_shift_is_flagged_once_and_clears_when_it_ends():
    values = noise(300)
    values[100:200] -= 3
    (shift,) = track(values).shifts
    assert 104 <= shift.flagged <= 115
    assert 200 < shift.until < 225
    assert not shift.is_open
    assert shift.after < shift.before


def test_a_few_wild_days_are_not_a_sustained_shift():
    values = noise(200)
    values[100:103] += 50
    assert track(values).shifts == []


def test_a_wild_day_in_the_baseline_does_not_hide_a_later_shift():
    values = noise(200)
    values[10] += 40
    values[100:] += 2
    assert [100 < shift.flagged < 125 for shift in track(values).shifts] == [True]


def test_a_slow_drift_is_found():
    assert track(noise(365) + np.linspace(0, 3, 365)).shifts[-1].is_open


@pytest.mark.parametrize("value", [0.0, 5.0])
def test_constant_values_give_no_flag(value):
    assert track(np.full(100, value)).shifts == []


def test_there_is_no_verdict_until_two_weeks_after_the_baseline():
    assert track(noise(28)).baseline is None
    assert list(track(noise(43)).judged) == [41, 42]


def test_weekly_values_take_eight_weeks_for_a_baseline():
    assert track(noise(20), 7 * np.arange(20)).baseline.last_day == 49


@given(st.integers(0, 999), st.floats(0.01, 1000), st.integers(60, 199))
def test_flags_depend_on_neither_the_unit_nor_later_days(seed, factor, cut):
    values = noise(200, seed) + 2 * (np.arange(200) > 90)
    values[np.random.default_rng(seed).random(200) < 0.2] = np.nan
    flagged = [shift.flagged for shift in track(values).shifts]
    assert [shift.flagged for shift in track(values * factor).shifts] == flagged
    assert [shift.flagged for shift in track(values[:cut]).shifts] == [day for day in flagged if day < cut]


def test_a_new_microphone_starts_a_new_baseline_instead_of_a_flag():
    trends = Findings(home(140, new_microphone=70), Request(now=NOW)).trends
    before, after = (trend.track for trend in trends if trend.measure == "voiced_share")
    assert after.baseline.mean - before.baseline.mean > 2 * before.baseline.sd
    assert before.shifts == after.shifts == []


def test_a_laughs_level_is_not_followed_since_it_tells_only_the_distance():
    followed = {trend.measure for trend in Findings(home(40), Request(now=NOW)).trends}
    assert "bursts" in followed
    assert "level_db" not in followed


def test_a_dead_microphone_is_not_a_fall_in_the_rate():
    trends = Findings(home(120, outages=((50, 0, "microphone_dead"),)), Request(now=NOW)).trends
    assert changes(trend for trend in trends if trend.measure == "laughs_per_hour") == []


def test_people_and_kinds_have_their_own_baselines_and_unnamed_takes_have_none():
    groups = [("a", "posed_laugh", 100), ("a", "spontaneous_laugh", 200), ("b", "posed_laugh", 300)]
    checks = [
        check("", NOW - i * 86_400, pseudonym=who, kind=kind, measures={"pitch_hz": pitch + i % 3})
        for who, kind, pitch in [*groups, (None, "posed_laugh", 400)]
        for i in range(40)
    ]
    found = Findings(DeviceSnapshot(heartbeat=home(1).heartbeat, checks=checks), Request(now=NOW))
    trends = [t for t in found.trends if t.measure == "pitch_hz"]
    assert [(t.pool.subject, t.pool.source, round(t.track.baseline.mean, -1)) for t in trends] == groups
