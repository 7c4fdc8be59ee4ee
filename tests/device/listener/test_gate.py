"""A microphone that gives exact zeros between sounds."""

import numpy as np
import pytest

from laughline.host.settings import KioskSettings
from tests.support.checks import Visit, real_laughs, real_vowels
from tests.support.rig import ONE_LAUGH, ROOM_TONE, Rig

ZEROS = np.zeros(16_000, np.float32)


def gated(samples):
    slots = samples[: len(samples) // 320 * 320].reshape(-1, 320)
    is_open = np.convolve(slots.std(axis=1) > 10 ** (-50 / 20), np.ones(11), "same") > 0
    return (slots * is_open[:, None]).ravel()


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    rig.microphone.background = ZEROS
    return rig


@pytest.fixture
def short_night(monkeypatch):
    monkeypatch.setattr("laughline.device.listener.gate.MAX_SILENCE_S", 300)


def laugh(rig):
    rig.play(gated(ONE_LAUGH))


def test_six_laughs_in_an_hour_are_six_an_hour(rig):
    for _ in range(6):
        rig.run(596)
        laugh(rig)
    rig.run(3)
    assert (rig.seconds(), rig.laughs()) == ({"listening": 3603}, 6)


def test_silence_is_dead_until_a_sound_shows_the_gate(rig):
    rig.run(100)
    assert rig.seconds()["microphone_dead"] >= 96
    laugh(rig)
    rig.ask("mute")
    rig.run(10)
    rig.ask("unmute")
    rig.run(100)
    assert rig.ask("state")["reason"] == "listening"
    assert rig.seconds() == {"listening": 204, "muted": 10}


def test_a_gated_microphone_that_dies_is_noticed_and_is_dead_from_its_last_sound(rig, short_night):
    rig.run(20)
    laugh(rig)
    rig.run(400)
    assert "only zeros" in rig.ask("state")["detail"]
    assert rig.seconds() == pytest.approx({"listening": 24, "microphone_dead": 400}, abs=1)
    laugh(rig)
    rig.run(20)
    assert rig.seconds() == pytest.approx({"listening": 48, "microphone_dead": 400}, abs=2)


def test_a_loose_plug_is_no_gate_once_the_rooms_noise_is_back(rig):
    rig.run(20)
    rig.play(ONE_LAUGH)
    rig.run(200)
    rig.microphone.background = ROOM_TONE
    rig.run(40)
    assert rig.seconds()["microphone_dead"] == pytest.approx(200, abs=1)
    rig.microphone.background = ZEROS
    rig.run(5)
    assert rig.ask("state")["reason"] == "microphone_dead"


def test_a_dead_microphones_clicks_are_no_gate(rig):
    rig.microphone.background = np.concatenate([np.tile(ZEROS, 20), np.full(40, 0.5, np.float32)])
    rig.run(210)
    assert rig.ask("state")["reason"] == "microphone_dead"
    assert rig.seconds()["microphone_dead"] > 160


def test_erased_silence_does_not_come_back(rig):
    rig.run(100)
    rig.ask("erase")
    rig.run(10)
    laugh(rig)
    rig.run(2)
    assert rig.seconds() == {"listening": 16}


@pytest.mark.parametrize("walk_up", [False, True])
def test_a_check_can_be_the_first_sound_that_a_gate_lets_through(tmp_path, shared, walk_up):
    rig = Rig(tmp_path, kiosk=KioskSettings(walk_up=walk_up))
    rig.microphone.background = ZEROS
    rig.run(100)
    visit = Visit(rig)
    assert visit.wait(70).stage == "vowel_ready"

    def say(samples):
        rig.microphone.queued = gated(samples)
        return visit.wait(len(samples) / 16_000 + 1.5)

    visit.act("take")
    visit.wait(3.5)
    say(real_vowels(shared)[0])
    view = visit.measured()
    assert (view.count, view.retry) == (1, None)
    visit.act("end_vowels", "skip_reading", "pose")
    assert say(real_laughs(shared)).count >= 3
    assert visit.act("end_laughs", "present").stage == "done"
