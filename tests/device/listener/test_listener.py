"""Coverage and counts, on a simulated clock and microphone."""

import re
import sqlite3
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laughline.data.records import DailyStats
from laughline.device.store.database import open_store
from laughline.host.settings import KioskSettings, QuietHours
from tests.support.checks import Visit
from tests.support.environment import ROOT
from tests.support.rig import FOUR_LAUGHS, ROOM_TONE, Rig
from tests.support.sounds import noise


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path / "state")
    rig.run(10)
    return rig


def test_laughs_become_hourly_counts_and_daily_statistics(rig):
    rig.play(FOUR_LAUGHS)
    assert rig.laughs() == 4
    assert rig.seconds() == {"listening": 39}
    length = next(day for day in rig.stored(DailyStats) if day.measure == "duration_s")
    assert (str(length.day), length.source, length.n, sum(length.histogram)) == (
        "2026-03-10",
        "microphone",
        4,
        4,
    )
    assert 1 < length.mean < 2


def test_muted_time_is_not_counted_as_listening(rig):
    rig.ask("mute")
    assert not rig.microphone.is_open
    rig.play(FOUR_LAUGHS[:160_000])
    rig.microphone.queued = FOUR_LAUGHS[:0]
    rig.ask("unmute")
    rig.run(5)
    assert (rig.seconds(), rig.laughs()) == ({"listening": 15, "muted": 11}, 0)


def test_a_mute_survives_a_reboot_and_then_runs_out(rig):
    rig.ask("mute", seconds=600)
    rig.listener.stop()
    rig.sleep(100)
    rig.boot()
    assert not rig.microphone.is_open
    rig.run(550)
    assert rig.seconds() == pytest.approx({"listening": 60, "not_running": 100, "muted": 500}, abs=1)


def test_quiet_hours_follow_local_time(tmp_path):
    rig = Rig(
        tmp_path, "2026-07-01T19:59", time_zone="Europe/Madrid", quiet_hours=[QuietHours("22:00", "0:01")]
    )
    rig.run(120)
    assert not rig.microphone.is_open
    rig.run(7260)
    assert rig.seconds() == pytest.approx({"listening": 120, "quiet_hours": 7260}, abs=1)


def test_a_walk_up_kiosk_keeps_its_microphone_closed(tmp_path):
    rig = Rig(tmp_path, kiosk=KioskSettings(walk_up=True))
    rig.play(FOUR_LAUGHS)
    assert (rig.seconds(), rig.laughs()) == ({"ambient_off": 29}, 0)


@pytest.mark.parametrize(
    ("signal", "reason", "noticed_s"),
    [
        (np.zeros(16_000, np.float32), "microphone_dead", 4),
        (np.full(16_000, 0.3, np.float32), "microphone_dead", 4),
        (np.tile(ROOM_TONE[:1024], 16), "microphone_dead", 4),
        (noise(5, 0).clip(-1, 1), "clipped", 6),
        (noise(5, -20), "too_noisy", 32),
        (np.sign(ROOM_TONE) / 32_768, "microphone_dead", 11),
    ],
    ids=["zeros", "stuck", "looping", "clipped", "loud", "dither"],
)
def test_a_bad_signal_is_booked_under_its_reason_until_it_ends(rig, signal, reason, noticed_s):
    rig.microphone.background = signal
    rig.run(100)
    assert rig.ask("state")["reason"] == reason
    rig.microphone.background = ROOM_TONE
    rig.run(3)
    assert rig.ask("state")["reason"] == "listening"
    seconds = rig.seconds()
    assert 100 - noticed_s <= seconds[reason] <= 101
    assert sum(seconds.values()) == pytest.approx(113, abs=1)


def test_an_unplugged_microphone_is_dead_until_it_is_back(rig):
    rig.microphone.is_plugged = False
    rig.run(60)
    assert "not connected" in rig.ask("state")["detail"]
    rig.microphone.is_plugged = True
    rig.run(10)
    assert rig.seconds() == {"listening": 20, "microphone_dead": 60}


def test_no_episode_spans_an_overrun(rig):
    rig.microphone.queued = FOUR_LAUGHS[8 * 16_000 : 13 * 16_000]  # one laugh of 2.9 s
    rig.run(2)
    rig.microphone.overflows = True
    rig.run(5)
    length = next(day for day in rig.stored(DailyStats) if day.measure == "duration_s")
    assert length.mean < 1.6
    assert sum(row.seconds for row in rig.ledger() if row.reason == "overrun") > 0.2


def test_time_in_which_the_process_was_held_up_is_an_overrun(rig):
    rig.sleep(30)
    rig.listener.tick()
    rig.run(5)
    assert rig.seconds() == {"listening": 15, "overrun": 30}


def test_a_late_tick_that_comes_before_the_audio_does_not_blame_the_microphone(rig):
    rig.sleep(0.9)
    rig.listener.tick()
    rig.sleep(5.5)
    rig.listener.tick()
    rig.microphone.due_samples = round(6.4 * 16_000)
    rig.run(5)
    assert rig.seconds() == {"listening": 21}


def test_a_hold_up_just_before_a_read_does_not_blame_the_microphone(rig):
    def read_after_a_hold_up():
        del rig.microphone.read
        rig.sleep(5.5)
        rig.microphone.due_samples = round(5.5 * 16_000)
        return rig.microphone.read()

    rig.microphone.read = read_after_a_hold_up
    for _ in range(3):
        rig.listener.tick()
        rig.sleep(0.4)
    assert rig.listener.condition.reason == "listening"


@pytest.mark.parametrize("statement", ["BEGIN EXCLUSIVE", "BEGIN"], ids=["backup", "report"])
def test_nothing_is_lost_while_another_program_holds_the_database(rig, statement):
    other = sqlite3.connect(rig.settings.state_path / "laughline.db", isolation_level=None)
    other.execute(statement)
    other.execute("SELECT * FROM hours").fetchall()
    rig.play(FOUR_LAUGHS)
    rig.run(61)
    state = rig.ask("state")
    assert state["reason"] == "listening"
    assert (state["unsaved_laughs"], bool(state["problems"])) == (
        (4, True) if "EXCL" in statement else (0, False)
    )
    other.close()
    rig.run(15)
    assert not rig.ask("state")["problems"]
    assert (rig.seconds(), rig.laughs()) == ({"listening": 115}, 4)


def test_the_write_ahead_log_keeps_no_earlier_state_of_a_day(rig):
    rig.play(FOUR_LAUGHS)
    rig.ask("write")
    assert (rig.settings.state_path / "laughline.db-wal").stat().st_size == 0


def test_erase_also_forgets_what_was_not_yet_written(rig):
    rig.play(FOUR_LAUGHS)
    rig.ask("erase")
    rig.run(5)
    assert (rig.seconds(), rig.laughs(), rig.stored(DailyStats)) == ({"listening": 5}, 0, [])


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(["mute", "unmute", "plug", "overflow", "reboot"]), st.integers(1, 40)))
)
def test_every_second_is_accounted_for_once(tmp_path_factory, events):
    rig = Rig(tmp_path_factory.mktemp("state"), "2026-03-10T23:59")
    rig.run(1)
    running_s = 1
    for event, seconds in events:
        if event == "plug":
            rig.microphone.is_plugged ^= True
        elif event == "overflow":
            rig.microphone.overflows = True
        elif event == "reboot":
            rig.listener.stop()
            rig.sleep(seconds)
            rig.boot()
        else:
            rig.ask(event)
        rig.run(seconds)
        running_s += seconds
    booked = [row.seconds for row in rig.ledger() if row.reason != "not_running"]
    assert sum(booked) == pytest.approx(running_s, abs=0.01)


def test_faults_that_take_turns_are_not_listening(rig):
    rig.microphone.background = np.concatenate([noise(4, 0).clip(-1, 1), noise(4, -15)])
    rig.run(120)
    assert rig.seconds()["listening"] < 40


def test_a_steady_loss_that_the_driver_does_not_report_is_not_listening(rig):
    for _ in range(100):
        rig.sleep(0.5)
        rig.run(0.5)
    assert rig.seconds()["listening"] <= 10 + 50
    assert rig.seconds()["overrun"] >= 48


def test_the_files_do_not_date_the_last_laugh(rig):
    rig.play(FOUR_LAUGHS)
    rig.run(600)
    main_file = sqlite3.connect(f"file:{rig.settings.state_path}/laughline.db?immutable=1", uri=True)
    assert rig.wall - main_file.execute("SELECT last_heard FROM device").fetchone()[0] <= 51


def test_a_brief_lock_at_the_moment_of_stopping_loses_nothing(rig):
    rig.play(FOUR_LAUGHS)
    other = sqlite3.connect(
        rig.settings.state_path / "laughline.db", isolation_level=None, check_same_thread=False
    )
    other.execute("BEGIN EXCLUSIVE")
    threading.Timer(1, other.close).start()
    rig.listener.stop()
    rig.boot()
    assert rig.laughs() == 4


def test_a_database_that_is_deleted_under_the_listener_is_made_again(rig):
    for path in rig.settings.state_path.glob("laughline.db*"):
        path.unlink()
    rig.play(FOUR_LAUGHS)
    assert rig.laughs() == 4


def test_a_walk_up_kiosk_does_not_listen_to_the_room_as_a_check_ends(tmp_path):
    rig = Rig(tmp_path, kiosk=KioskSettings(walk_up=True))
    Visit(rig).wait(3.5)
    rig.run(14)
    assert set(rig.seconds()) == {"guided_check", "ambient_off"}


def test_every_stored_field_is_documented(tmp_path):
    rows = re.findall(r"\| `(\w+)` \|(.*?)\|", (ROOT / "docs/stored-data.md").read_text())
    # The clinic's tables come later on the page, and some have the names of the device's.
    documented = {table: set(re.findall(r"`(\w+)`", fields)) for table, fields in reversed(rows)}
    with open_store(tmp_path) as connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            columns = connection.execute(f"SELECT * FROM {table}").description
            assert {column[0] for column in columns} == documented.get(table), table
