import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from laughline.device.checks.view import Recollection
from laughline.device.listener.ambient import AMBIENT_FILE, read_ambient
from laughline.device.listener.mute import Mute, write_mute
from laughline.device.listener.status import Live


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_home_is_asked_at_its_first_start_and_not_again(app, state_dir, listener, answer):
    (state_dir / AMBIENT_FILE).unlink()
    client = app().test_client()
    assert "May this device listen" in client.get("/").text
    assert "May this device listen" not in app(walk_up=True).test_client().get("/").text
    assert "Start a check" in client.post(f"/listening/{answer}", follow_redirects=True).text
    assert read_ambient(state_dir) == (answer == "yes")
    assert ("Laughs heard in each hour" in client.get("/kept").text) == (answer == "yes")


@pytest.mark.parametrize(
    ("until", "words"),
    [
        ("2026-03-10T15:30", "muted until 15:30."),
        ("2026-03-11T00:05", "muted until 00:05 tomorrow."),
        ("2026-04-02T09:00", "muted until 09:00 on 2 April 2026."),
    ],
)
def test_a_timed_mute_says_when_it_ends_in_the_homes_own_time(
    app, state_dir, listener, monkeypatch, until, words
):
    def moment(text):
        return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Europe/Madrid")).timestamp()

    monkeypatch.setattr(time, "time", lambda: moment("2026-03-10T12:00"))
    write_mute(state_dir, Mute(60, moment(until)))
    assert words in app().test_client().get("/").text


def test_a_muted_device_does_not_say_that_it_listens_until_it_is_answered(app, state_dir, listener):
    (state_dir / AMBIENT_FILE).unlink()
    write_mute(state_dir, Mute())
    assert "Unmute" in app().test_client().get("/").text


def test_a_timed_mute_names_no_hour_while_the_clock_is_unset(app, state_dir, listener):
    write_mute(state_dir, Mute(60))
    assert "after the time that you chose" in app().test_client().get("/").text


@pytest.mark.parametrize(("can_hear", "words"), [(True, "Who is doing"), (False, "can’t start yet")])
def test_silence_that_may_be_a_noise_gates_does_not_refuse_a_check(app, listener, can_hear, words):
    listener.live, listener.recollection = Live(reason="microphone_dead"), Recollection(can_hear)
    assert words in app().test_client().get("/who").text


def test_the_mute_stays_in_reach_while_the_database_is_damaged(app, state_dir, listener):
    (state_dir / "laughline.db").write_bytes(b"damaged" * 1000)
    assert 'data-screen="home"' in app().test_client().get("/").text
