"""The tasks that a site must ask for: repeated syllables, and talk."""

import numpy as np
import pytest

from laughline.data.visits import TaskResult
from laughline.host.settings import KioskSettings
from tests.support.checks import Visit, at_peak, real_reading
from tests.support.in_process import run
from tests.support.rig import Rig
from tests.support.speech import pa_ta_ka, speech


def at_the_task(folder, task, **start):
    visit = Visit(Rig(folder, kiosk=KioskSettings(tasks=(task,))), **start)
    assert visit.wait(3.5).stage == f"{task}_ready"
    return visit


def test_two_takes_of_syllables_are_averaged_and_reported_and_a_silent_one_is_repeated(tmp_path):
    visit = at_the_task(tmp_path, "syllables")
    visit.act("repeat")
    assert (visit.wait(11).retry, visit.view.count) == ("silence", 0)
    for rate_hz in (5, 7):
        visit.act("repeat")
        visit.wait(4)
        visit.play(pa_ta_ka(rate_hz))
    assert visit.wait(1).saved == ["syllables"]
    (result,) = visit.rig.stored(TaskResult)
    assert (result.n, result.text, result.score) == (2, "pa-ta-ka", None)
    assert result.measures["syllable_rate_hz"] == pytest.approx(6, rel=0.03)
    period = "--from", "2020-01-01", "--to", "2030-01-01"
    assert "syllable_sd_ms" in run("export", "--state-dir", visit.rig.settings.state_path, *period)


def test_talk_is_stored_with_its_language_and_too_little_is_repeated(tmp_path):
    visit = at_the_task(tmp_path, "talk", language="es")
    visit.act("talk")
    visit.play(speech(5))
    assert visit.act("end_talk").retry == "too_short"
    visit.act("talk")
    visit.play(speech(20))
    assert visit.wait(40).saved == ["talk"]
    (result,) = visit.rig.stored(TaskResult)
    assert (result.language, result.text, result.score_n) == ("es", "", 1)
    assert result.measures["f0_sd_semitones"] == pytest.approx(2.5, rel=0.08)


def test_a_radio_that_played_from_the_start_is_not_taken_for_talk(tmp_path, shared):
    visit = Visit(Rig(tmp_path, kiosk=KioskSettings(tasks=("talk",))))
    before, during = np.split(real_reading(shared, seconds=45), [8 * 16_000])
    visit.play(before[3 * 16_000 :])
    assert visit.act("accept_room", "talk").stage == "talk"
    visit.play(during)
    assert visit.act("end_talk").retry == "noise"


@pytest.mark.parametrize("task", ["talk", "syllables"])
def test_a_person_is_heard_once_the_radio_is_off_though_it_was_louder(tmp_path, shared, task):
    visit = Visit(Rig(tmp_path, kiosk=KioskSettings(tasks=(task,))))
    assert visit.play(real_reading(shared)[80_000:160_000]).stage == "room_loud"
    visit.act("accept_room")
    visit.wait(4)
    begin, end = ("talk", "end_talk") if task == "talk" else ("repeat", "end_syllables")
    visit.act(begin)
    visit.play(at_peak(speech(20), 0.05) if task == "talk" else at_peak(pa_ta_ka(6), 0.02))
    assert visit.act(end).saved == [task]
