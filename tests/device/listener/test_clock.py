"""No hour is counted twice or lost, whatever the clock does."""

import pytest

from laughline.data.records import Coverage, DailyStats
from laughline.device.listener.mute import Mute, write_mute
from tests.support.rig import FOUR_LAUGHS, Rig, utc


def listening_by_hour(rig):
    return {row.hour: round(row.seconds) for row in rig.ledger() if row.reason == "listening"}


def test_laughs_fall_on_the_local_day_either_side_of_midnight(tmp_path):
    rig = Rig(tmp_path, "2026-03-10T18:29:45", time_zone="Asia/Kolkata")
    rig.play(FOUR_LAUGHS)
    assert {str(day.day): day.n for day in rig.stored(DailyStats) if day.measure == "bursts"} == {
        "2026-03-10": 2,
        "2026-03-11": 2,
    }


@pytest.mark.parametrize("day", ["2026-03-29", "2026-10-25"])
def test_a_daylight_saving_change_moves_no_hour(tmp_path, day):
    rig = Rig(tmp_path, f"{day}T00:58", time_zone="Europe/Madrid")
    rig.run(300)
    assert listening_by_hour(rig) == {utc(f"{day}T00:00"): 120, utc(f"{day}T01:00"): 180}


def test_a_jump_forward_adds_no_listening_time(tmp_path):
    rig = Rig(tmp_path)
    rig.run(60)
    rig.wall, rig.synchronised = rig.wall + 7200, False
    rig.run(60)
    assert rig.seconds() == {"listening": 120, "not_running": 7200}
    assert [hour.clock_trusted for hour in rig.stored(Coverage)] == [True, False]


def test_a_jump_back_neither_overfills_an_hour_nor_loses_time(tmp_path):
    rig = Rig(tmp_path)
    rig.run(3590)
    rig.wall -= 100
    rig.run(40)
    rig.play(FOUR_LAUGHS)
    rig.run(100)
    assert list(listening_by_hour(rig).values()) == [100, 3600, 59]
    assert [hour.clock_trusted for hour in rig.stored(Coverage)] == [False, False, True]
    assert rig.laughs() == 4


def test_a_boot_with_a_stale_clock_leaves_the_gap_unknown_until_it_is_set(tmp_path):
    rig = Rig(tmp_path)
    rig.run(60)
    rig.listener.stop()
    rig.synchronised = False  # off for two hours, and back with the time that it last saved
    rig.boot()
    rig.run(30)
    assert rig.ask("state")["downtime_seconds"] is None
    rig.wall, rig.synchronised = rig.wall + 7200, True
    rig.run(30)
    assert rig.ask("state")["downtime_seconds"] == pytest.approx(7200)
    assert rig.seconds() == {"listening": 120, "not_running": 7200}
    assert [hour.clock_trusted for hour in rig.stored(Coverage)] == [False, True]


@pytest.mark.parametrize("is_set_meanwhile", [False, True])
def test_a_timed_mute_runs_out_on_an_unset_clock_whatever_it_says(tmp_path, is_set_meanwhile):
    rig = Rig(tmp_path, synchronised=False)
    rig.ask("mute", seconds=60)
    rig.run(30)
    rig.wall, rig.synchronised = rig.wall + 86_400, is_set_meanwhile
    rig.run(29)
    assert rig.ask("state")["reason"] == "muted"
    rig.run(5)
    assert rig.ask("state")["reason"] == "listening"


def test_a_timed_mute_lasts_its_whole_length_after_a_restart_with_an_unset_clock(tmp_path):
    rig = Rig(tmp_path)
    rig.ask("mute", seconds=60)
    rig.wall, rig.synchronised = rig.wall + 86_400, False
    rig.boot()
    rig.run(59)
    assert rig.ask("state")["reason"] == "muted"
    rig.run(5)
    assert rig.ask("state")["reason"] == "listening"


def test_a_second_mute_of_the_same_length_is_counted_from_its_own_start(tmp_path):
    rig = Rig(tmp_path, synchronised=False)
    rig.ask("mute", seconds=60)
    rig.run(50)
    write_mute(tmp_path, Mute(60))
    rig.run(59)
    assert rig.ask("state")["reason"] == "muted"


@pytest.mark.parametrize(("synchronised", "kept"), [(True, 0), (False, 4)])
def test_retention_erases_old_days_but_not_on_the_word_of_a_wrong_clock(tmp_path, synchronised, kept):
    rig = Rig(tmp_path, retention_days=3)
    rig.play(FOUR_LAUGHS)
    rig.listener.stop()
    rig.wall, rig.synchronised = rig.wall + 5 * 86_400, synchronised
    rig.boot()
    rig.run(5)
    assert (rig.laughs(), bool(rig.stored(DailyStats))) == (kept, bool(kept))


def test_retention_holds_on_a_clock_that_is_never_trusted(tmp_path):
    rig = Rig(tmp_path, synchronised=False, retention_days=3)
    for _ in range(8):
        rig.listener.stop()
        rig.sleep(86_400)
        rig.boot()
        rig.run(5)
    assert len({hour.hour for hour in rig.stored(Coverage)}) in (4, 5)


def test_retention_spares_what_was_just_heard_on_a_stale_clock(tmp_path):
    rig = Rig(tmp_path, synchronised=False, retention_days=30)
    rig.play(FOUR_LAUGHS)
    rig.listener.stop()
    rig.wall, rig.synchronised = rig.wall + 40 * 86_400, True
    rig.boot()
    assert (rig.laughs(), bool(rig.stored(DailyStats))) == (4, True)


def test_a_trusted_clock_that_leaps_ten_years_does_not_wipe_the_store(tmp_path):
    rig = Rig(tmp_path)
    rig.play(FOUR_LAUGHS)
    rig.listener.stop()
    rig.wall += 3650 * 86_400
    rig.boot()
    assert rig.laughs() == 4
