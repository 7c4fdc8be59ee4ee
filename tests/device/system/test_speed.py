import json

import pytest

from laughline.device.system import speed
from laughline.screening.screener import Screener
from laughline.screening.vowel import observe
from tests.support.commands import laughline


def test_doctor_times_every_stage_with_no_service_or_microphone_and_stores_nothing(tmp_path):
    report = json.loads(laughline("doctor", "--speed", "--json", "--state-dir", tmp_path / "state").stdout)
    assert [each["check"] for each in report] == ["listening", "broadcast", *["reading"] * 2, *["vowel"] * 2]
    assert not (tmp_path / "state").exists()


def test_a_broadcast_costs_a_call_of_the_encoder_every_four_seconds(tmp_path, monkeypatch):
    monkeypatch.setattr(speed, "_encoder_seconds", lambda *_: 4.0)
    broadcast = next(each for each in speed.time_stages(tmp_path) if each.check == "broadcast")
    assert broadcast.result == "failed"
    assert "falls behind" in broadcast.text
    assert "4.00 s every 4 s" in broadcast.text


@pytest.mark.parametrize(("share", "result"), [(0.49, "ok"), (0.5, "warning"), (1, "failed")])
def test_a_computer_needs_half_a_core_to_spare(share, result):
    assert speed.judge_load("listening", share, "now").result == result


def test_a_long_wait_is_a_warning():
    assert [speed.judge_wait("vowel", seconds, "now").result for seconds in (5, 5.1)] == ["ok", "warning"]


def test_the_timed_vowel_passes_the_guards_and_so_is_measured_whole():
    vowel = observe(speed.synthetic_vowel(), Screener())
    assert vowel.problem is None
    assert vowel.measures["f0_hz"] == pytest.approx(131, abs=1)
