"""A device that listens only during checks: a walk-up kiosk, or a home that said no."""

import numpy as np

from laughline.device.listener.ambient import AMBIENT_FILE, write_ambient
from laughline.device.listener.monitor import why_closed
from laughline.host.settings import KioskSettings
from tests.support.checks import Visit
from tests.support.rig import FOUR_LAUGHS, ROOM_TONE, Rig


def test_a_no_closes_the_microphone_outlasts_an_erasure_and_leaves_the_checks(tmp_path):
    rig = Rig(tmp_path)
    write_ambient(tmp_path, is_allowed=False)
    rig.play(FOUR_LAUGHS)
    assert (rig.laughs(), rig.microphone.is_wanted) == (0, False)
    assert "only during checks" in why_closed(rig.settings)
    rig.ask("erase")
    rig.boot()
    assert not rig.microphone.is_wanted
    assert Visit(rig).wait(3.5).stage == "vowel_ready"


def test_an_answer_that_was_cut_short_counts_as_a_no(tmp_path):
    (tmp_path / AMBIENT_FILE).write_text("")
    assert not Rig(tmp_path).microphone.is_wanted


def test_a_microphone_that_goes_dead_in_a_check_is_said_to_be_dead_until_it_is_back(tmp_path):
    visit = Visit(rig := Rig(tmp_path, kiosk=KioskSettings(walk_up=True)))
    visit.wait(3.5)
    rig.microphone.background = np.zeros(16_000, np.float32)
    assert visit.wait(4).stop == "microphone_dead"
    rig.run(100)
    assert (rig.ask("state")["reason"], rig.ask("check_recall")["can_hear"]) == ("microphone_dead", False)
    rig.microphone.background = ROOM_TONE
    rig.run(2)
    assert (rig.ask("state")["reason"], rig.microphone.is_wanted) == ("ambient_off", False)
    assert Visit(rig).wait(3.5).stage == "vowel_ready"
