import json

import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline.device.store import voices
from laughline.pipeline import Pipeline
from laughline_export.augment import apply_impulse_response
from laughline_export.voiceprint.corpus import read_rooms
from tests.support.commands import laughline
from tests.support.in_process import run
from tests.support.rig import ONE_LAUGH
from tests.support.sounds import noise, write_audio
from tests.support.voices import elders, enrol, made_up, sound, voice_of


@pytest.fixture
def laugh(tmp_path):
    return write_audio(tmp_path / "laugh.wav", ONE_LAUGH)


def listed(state):
    return json.loads(run("voice", "list", "--json", "--state-dir", state))


def scanned(state, *paths):
    return [json.loads(line) for line in run("scan", *paths, "--json", "--state-dir", state).splitlines()]


def test_scan_names_the_resident_until_they_are_forgotten(tmp_path, laugh):
    state, ((reading, phrases), (_, stranger), *_) = tmp_path / "state", elders()
    run("voice", "enrol", "Ana María", reading, laugh, "--yes", "--state-dir", state)
    [entry] = listed(state)
    assert (entry["name"], entry["knows"], entry["speech_consented"]) == (
        "Ana María",
        ["speech", "laughs"],
        None,
    )
    own, other, laughed = scanned(state, phrases, stranger, laugh)
    assert own["spoken_seconds"]["Ana María"] > 0.5 * own["seconds"]
    assert other["spoken_seconds"] == {"Ana María": 0}
    assert [each["person"] for each in laughed["episodes"]] == ["Ana María"]

    run("voice", "forget", "ana maría", "--state-dir", state)
    [laughed] = scanned(state, laugh)
    assert (laughed["spoken_seconds"], laughed["episodes"][0]["person"], listed(state)) == ({}, None, [])


@pytest.mark.parametrize(("answers", "has_speech"), [("y\ny\n", True), ("y\nn\n", False), ("y\n", False)])
def test_the_two_consents_are_two_questions(tmp_path, answers, has_speech):
    run("voice", "enrol", "Ana", elders()[0][1], "--state-dir", tmp_path, input=answers)
    assert bool(listed(tmp_path)[0]["speech_consented"]) == has_speech


def test_without_consent_or_with_a_bad_file_nothing_is_stored(tmp_path, laugh):
    state, command = tmp_path / "state", ("voice", "enrol", "Ana", laugh)
    laughline(*command, "--state-dir", state, input="\n", status=130)
    result = laughline(*command, tmp_path / "absent.wav", "--yes", "--state-dir", state, status=1)
    assert "absent.wav" in result.stderr
    assert not state.exists()


def test_a_recording_with_no_voice_is_refused(tmp_path):
    path = write_audio(tmp_path / "room.wav", noise(10))
    with pytest.raises(InputError, match="nothing was stored"):
        run("voice", "enrol", "Ana", path, "--yes", "--state-dir", tmp_path / "state")


@pytest.mark.parametrize("heard", ["speech", "laugh"])
def test_one_voice_is_not_enrolled_under_two_names_unless_they_are_said_to_be_two(tmp_path, laugh, heard):
    options = elders()[0][1] if heard == "speech" else laugh, "-y", "--state-dir", tmp_path
    for name in ("Al", "al"):
        assert "much like" not in run("voice", "enrol", name, *options)
    with pytest.raises(InputError, match="sounds like Al"):
        run("voice", "enrol", "Bo", *options)
    assert "Bo" not in run("consent", "list", "--state-dir", tmp_path)
    assert "much like Al's" in run("voice", "enrol", "Bo", *options, "--sounds-alike")


def test_a_sound_that_fits_two_prints_is_the_rooms(tmp_path, laugh):
    for name in ("Ana", "Her twin"):
        enrol(tmp_path, name, voice_of(ONE_LAUGH))
    assert scanned(tmp_path, laugh)[0]["episodes"][0]["person"] is None


def test_a_recording_of_two_people_is_refused(tmp_path):
    low, high = (sound(elders(everyone=True)[i][1])[: 20 * 16_000] for i in (7, 9))
    command = "voice", "enrol", "Al", write_audio(tmp_path / "two.wav", np.append(low, high)), "--yes"
    assert "two people" in laughline(*command, "--state-dir", tmp_path, status=1).stderr


def test_a_print_made_across_a_room_asks_for_a_closer_match(shared):
    near, room = sound(elders()[0][1]), read_rooms(shared / "data", "test")[0]
    lengths = [np.linalg.norm(voice_of(each).speech) for each in (near, apply_impulse_response(near, room))]
    assert lengths[0] > 0.95 > 0.9 > lengths[1]


def test_a_print_from_another_model_is_listed_as_outdated(tmp_path):
    enrol(tmp_path, "Ana", made_up())
    assert "another voice model" in run("voice", "list", "--state-dir", tmp_path)


def test_two_people_in_turn_each_get_their_own_talk_whatever_the_chunks(tmp_path):
    people, turn = elders()[:2], 12 * 16_000
    names = [enrol(tmp_path, str(i), voice_of(sound(each[1]))).pseudonym for i, each in enumerate(people)]
    talk = np.concatenate([sound(each[0])[i * turn :][:turn] for i in (1, 2) for each in people])
    pipeline, heard = Pipeline(None), []
    pipeline.recognise([each for _, each in voices.enrolled(tmp_path)], times_everyone=True)
    for chunks in (1, 77):
        found = [each for chunk in np.array_split(talk, chunks) for each in pipeline.push(chunk)]
        heard.append([(each.subject, each.start, each.end) for each in found + pipeline.flush()])
    assert heard[0] == heard[1]
    said = [(who, at) for who, start, end in heard[0] if who for at in np.arange(start, end, 0.1)]
    right = sum(who == names[int(at // 12) % 2] for who, at in said)
    assert {who for who, _ in said} == set(names)
    assert len(said) - right < 0.1 * 480
    assert right > 0.6 * 480
