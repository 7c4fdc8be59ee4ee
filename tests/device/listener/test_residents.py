"""The real listener, with someone enrolled, on real voices."""

import json
import logging
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.data.records import MIN_EVENTS, Coverage, DailyStats, EventCount
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import voices
from tests.support.in_process import run
from tests.support.rig import FOUR_LAUGHS, ONE_LAUGH, Rig
from tests.support.sounds import write_audio
from tests.support.voices import elders, enrol, made_up, sound, voice_of


@pytest.fixture(scope="module")
def resident():
    """A man's speech, with a laugh that is someone else's: nobody has recorded both from one person."""
    return replace(voice_of(sound(elders()[0][1])), laugh=voice_of(ONE_LAUGH).laugh)


def events(rig, kind):
    return [row for row in rig.stored(EventCount) if row.kind == kind]


def speech_days(rows):
    return {row.measure: row for row in rows if row.kind == "speech"}


def test_their_laugh_is_theirs_and_after_forgetting_it_is_the_rooms(tmp_path, resident):
    pseudonym, rig = enrol(tmp_path, "Ana", resident).pseudonym, Rig(tmp_path)
    rig.run(10)
    rig.play(ONE_LAUGH)
    rig.run(3)
    [own] = events(rig, "laugh")
    assert (own.subject, own.n, rig.laughs()) == (pseudonym, 1, 0)
    assert own.seconds == pytest.approx(rig.seconds()["listening"], abs=1)
    assert {row.subject for row in rig.stored(DailyStats)} == {pseudonym}

    voices.forget(tmp_path, "Ana", now=0)
    rig.run(10)
    rig.play(ONE_LAUGH)
    rig.run(3)
    assert (events(rig, "laugh")[0].n, rig.laughs()) == (1, 1)
    assert len({row.detector for row in rig.stored(Coverage) if row.reason == "listening"}) == 2


def test_scan_and_the_listener_agree_on_whose_laughs_they_are(tmp_path, resident):
    enrol(tmp_path, "Ana", resident)
    rig = Rig(tmp_path)
    rig.play(FOUR_LAUGHS)
    rig.run(3)
    recording = write_audio(tmp_path / "laughs.wav", FOUR_LAUGHS)
    scanned = json.loads(run("scan", recording, "--json", "--state-dir", tmp_path))
    people = [each["person"] for each in scanned["episodes"]]
    assert set(people) == {"Ana", None}
    assert (events(rig, "laugh")[0].n, rig.laughs()) == (people.count("Ana"), people.count(None))


def test_talk_is_neither_measured_nor_timed_without_its_own_consent(tmp_path, resident):
    enrol(tmp_path, "Ana", resident)
    rig = Rig(tmp_path)
    rig.play(sound(elders()[0][0]))
    assert (events(rig, "speech"), speech_days(rig.stored(DailyStats))) == ([], {})


def test_nothing_is_kept_of_another_persons_talk(tmp_path, resident):
    enrol(tmp_path, "Ana", resident, True)
    rig = Rig(tmp_path)
    rig.play(sound(elders()[1][0]))
    assert [(row.n, row.seconds) for row in events(rig, "speech")] == [(0, 0)]
    assert speech_days(rig.stored(DailyStats)) == {}


def test_a_day_of_talk_leaves_only_with_five_stretches_and_no_log_holds_the_print(tmp_path, resident, caplog):
    caplog.set_level(logging.DEBUG, "laughline")
    stored, rig = enrol(tmp_path, "Ana", resident, True), Rig(tmp_path)
    reading = sound(elders()[0][0])
    rig.play(reading[: 25 * 16_000])
    rig.run(3)
    assert 0 < events(rig, "speech")[0].n < MIN_EVENTS
    snapshot = read_snapshot(rig.settings)
    assert [row for row in (*snapshot.days, *snapshot.events) if row.kind == "speech"] == []

    rig.play(np.tile(reading, 3))
    rig.run(3)
    [talk] = events(rig, "speech")
    assert talk.seconds > 0.7 * (25 + 3 * len(reading) / 16_000)
    snapshot = read_snapshot(rig.settings)
    spread = speech_days(snapshot.days)["f0_sd_semitones"]
    assert (spread.subject, spread.model) == (stored.pseudonym, "")
    assert MIN_EVENTS <= spread.n <= 17 < talk.n  # a sample, and not all that was said
    assert 1.5 < spread.mean < 5
    assert stored.speech[16:40] not in caplog.text + repr(snapshot)
    assert [model.kind for model in snapshot.models] == ["voice"]
    assert voices.enrolled(tmp_path)[0][1] == stored  # ambient sound never moves a print


def test_a_print_from_another_model_takes_nothing_and_is_reported(tmp_path, resident):
    enrol(tmp_path, "Ana", replace(resident, model="voice-older"))
    rig = Rig(tmp_path)
    rig.run(10)
    rig.play(ONE_LAUGH)
    rig.run(3)
    assert (rig.laughs(), len(events(rig, "voice_mismatch"))) == (1, 1)


def test_erasing_takes_the_print_from_memory_with_what_was_heard(tmp_path, resident):
    enrol(tmp_path, "Ana", resident)
    rig = Rig(tmp_path)
    rig.run(10)
    rig.play(ONE_LAUGH)
    rig.run(3)
    rig.ask("erase")
    rig.run(10)
    assert (rig.stored(EventCount), rig.listener.pipeline.prints) == ([], [])


def test_with_no_print_the_voice_code_is_never_loaded(tmp_path):
    enrol(tmp_path, "Ana", made_up())
    voices.forget(tmp_path, "Ana", now=0)
    program = f"import sys, tests.support.rig as r; r.Rig({str(tmp_path)!r}).run(10); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "laughline.detect.segmenter" in modules.split()
    assert not {"laughline.detect.speaker", "laughline.screening.residents"} & {*modules.split()}
