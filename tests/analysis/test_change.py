import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from laughline.analysis.change import Daily, follow
from laughline.analysis.findings import Findings, Request
from laughline.analysis.trends import changes
from laughline.data.snapshot import DeviceSnapshot
from tests.support.homes import NOW, check, home
from tests.support.series import Scenario, false_flags, share_found


def track(values, days=None, dose=0):
    values = np.asarray(values, float)[:, None]
    days = np.arange(len(values)) if days is None else days
    blank = np.zeros_like(values)
    return follow(Daily(days, values, blank, blank + np.reshape(dose, (-1, 1))), [0.02])[0]


def weekly(values, dose=0):
    return track(values, 7 * np.arange(len(values)), dose)


def noise(n, seed=0):
    return 10 + np.random.default_rng(seed).standard_normal(n)


@pytest.mark.parametrize("is_resident", [False, True])
def test_a_person_has_one_allowance_for_all_their_measures_on_correlated_days(is_resident):
    scenario = Scenario(correlation=0.5, is_resident=is_resident)
    assert false_flags(scenario, 60, np.random.default_rng(3)).mean() <= 0.5


def test_most_shifts_are_found_within_four_weeks():
    """The bounds are three standard errors under the benchmark's figures."""
    scenario, rng = Scenario(correlation=0.5), np.random.default_rng(3)
    assert share_found(scenario, 40, rng, guided=True, steady_days=140, shifted_days=28, sds=3) >= 0.76
    assert share_found(scenario, 40, rng, guided=False, steady_days=122, shifted_days=28, sds=1.5) >= 0.63


def test_independent_days_show_a_shift_within_three_weeks():
    rng = np.random.default_rng(3)
    assert share_found(Scenario(), 40, rng, guided=False, steady_days=122, shifted_days=21, sds=1.5) >= 0.8


@pytest.mark.parametrize("steady", [8, 12, 30])
def test_a_large_shift_shows_at_the_first_check_and_is_flagged_by_the_third(steady):
    onsets = []
    for seed in range(20):
        values = noise(steady + 6, seed)
        values[steady:] += 12
        for so_far in (weekly(values[: steady + 1]), weekly(values[: steady + 2])):
            assert so_far.is_far_out or so_far.shifts[-1].is_open
        shift = weekly(values).shifts[0]
        assert 7 * steady <= shift.flagged <= 7 * (steady + 2)
        assert shift.is_open
        onsets.append(shift.onset)
    assert np.median(onsets) == 7 * steady


def test_a_large_shift_in_daily_values_is_flagged_on_its_fourth_day():
    values = noise(120)
    values[100:] -= 12
    assert [(shift.onset, shift.flagged) for shift in track(values).shifts] == [(100, 103)]


def test_a_second_fall_is_a_second_shift_and_a_partial_recovery_is_none():
    values = noise(400)
    values[100:] -= 4
    values[200:300] -= 4
    first, second = track(values).shifts
    assert (first.onset, second.onset) == pytest.approx((100, 200), abs=1)
    assert (first.after, second.before, second.after) == pytest.approx((6, 6, 2), abs=0.4)
    assert (first.is_open, second.is_open) == (True, False)


def test_a_swing_past_the_baseline_is_a_shift_from_the_baseline():
    values = noise(300)
    values[100:200] += 4
    values[200:] -= 4
    rise, fall = track(values).shifts
    assert (rise.is_open, fall.is_open) == (False, True)
    assert (fall.before, fall.after) == pytest.approx((10, 6), abs=0.4)


def test_the_dose_neither_hides_a_shift_nor_makes_one():
    for seed in range(10):
        dose = np.resize([0.5, -0.5], 40)
        shifted = noise(40, seed) + 8 * dose
        shifted[24:] += 5
        assert 24 * 7 <= weekly(shifted, dose).shifts[0].flagged <= 27 * 7
        dose[20:] = -0.5  # the person now always checks before a dose
        assert weekly(noise(40, seed) + 8 * dose, dose).shifts == []


def test_a_shift_of_the_stated_detectable_size_is_found_about_four_times_in_five():
    size, found = np.mean([weekly(noise(40, seed)).detectable for seed in range(100)]), 0
    for seed in range(300):
        values = noise(40, seed)
        values[-4:] += size
        found += bool(weekly(values).shifts)
    assert 0.7 <= found / 300 <= 0.9


def test_the_end_of_a_long_shift_is_no_new_shift():
    values = noise(400)
    values[40:300] += 3
    assert len(track(values).shifts) == 1


def test_a_shift_is_flagged_once_and_clears_when_it_ends():
    values = noise(300)
    values[100:200] -= 3
    (shift,) = track(values).shifts
    assert 103 <= shift.flagged <= 115
    assert shift.onset == pytest.approx(100, abs=2)
    assert 200 < shift.until < 200 + 28  # the running mean's length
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
    assert track(noise(41)).detectable is None
    assert track(noise(42)).detectable > 0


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


@pytest.mark.parametrize("seed", range(5))
def test_a_large_fall_is_not_put_down_to_one_switch_of_the_dose(seed):
    (shift,) = weekly(np.r_[noise(22, seed), noise(3, seed + 9) - 12], [0.5] * 22 + [-0.5] * 3).shifts
    assert (shift.onset, shift.may_be_dose) == (7 * 22, True)
    assert shift.after == pytest.approx(-2, abs=2)


def test_a_large_fall_within_the_first_checks_is_flagged():
    found = [weekly(np.r_[noise(5, seed), noise(6, seed + 99) - 12]).shifts for seed in range(20)]
    assert sum([shift.onset for shift in shifts] == [35] for shifts in found) >= 17


def test_a_shift_that_two_checks_show_does_not_begin_at_the_usual_one_before_them():
    tracks = [track(np.r_[noise(20, s), noise(2, s + 50) - 12], 30 * np.arange(22)) for s in range(1, 5)]
    assert [shift.onset for each in tracks for shift in each.shifts] == [30 * 20] * 4
