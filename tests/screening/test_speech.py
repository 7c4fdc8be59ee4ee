import shutil

import msgspec
import numpy as np
import pytest

from laughline.data.errors import ModelError
from laughline.models.registry import SHIPPED, find_model
from laughline.screening.screener import Screener, find_screener
from laughline.screening.speech import observe
from laughline_export.augment import active_rms, apply_impulse_response
from laughline_export.bundle import write_model
from laughline_export.evaluation.metrics import auc
from laughline_export.speech.recordings import audio, manifest
from tests.support.checks import real_reading
from tests.support.sounds import noise
from tests.support.speech import RATE, speech


def score(samples):
    return observe([samples], find_screener("speech", None)).score.value


def test_a_flatter_voice_and_longer_pauses_each_raise_the_score():
    usual = score(speech())
    assert score(speech(f0_sd=3.5)) < usual < score(speech(f0_sd=1.5)) < score(speech(f0_sd=0.3))
    assert usual < score(speech(pause_s=1.2))


def test_the_cards_figure_is_what_the_agent_gives_the_italian_readers(shared):
    rows, model = manifest(shared / "data/italian", task="reading"), find_model("speech")
    labels, scores = np.array([(row["label"] == "pd", score(audio(row))) for row in rows]).T
    assert auc(labels.astype(int), scores) == pytest.approx(model.evidence.evaluation["auc"], abs=0.005)
    assert model.card.standing == "external"
    assert min(each["auc"] for each in model.evidence.evaluation["conditions"].values()) >= 0.8


def at_level_of(voice, other, gain_db=0):
    return other * np.float32(10 ** (gain_db / 20) * active_rms(voice) / active_rms(other))


@pytest.mark.parametrize(("folder", "label"), [("home", "radio_speech"), ("laughs", "music")])
def test_real_talk_or_music_12_db_under_a_reading_moves_neither_of_its_scored_measures(shared, folder, label):
    voice = real_reading(shared, seconds=45)
    rows = manifest(shared / "data" / folder, split="test", label=label)[:2]
    other = np.concatenate(list(map(audio, rows)))[: len(voice)]
    alone, found = (observe([each], Screener()) for each in (voice, voice + at_level_of(voice, other, -12)))
    assert found.problem is None
    for name in ("f0_sd_semitones", "pause_mean_s"):
        assert found.measures[name] == pytest.approx(alone.measures[name], rel=0.1)


@pytest.mark.parametrize(
    ("tones_hz", "on_s", "is_far"),
    [([440], 0.25, False), ([2013], 0.1, False), ([523, 1046, 1569], 0.2, True)],
)
def test_a_beep_each_second_does_not_shorten_a_readers_pauses(shared, tones_hz, on_s, is_far):
    voice = real_reading(shared, seconds=45)
    seconds = np.arange(len(voice)) / RATE
    beeps = sum(np.sin(2 * np.pi * hz * seconds) / hz for hz in tones_hz) * (seconds % 1 < on_s)
    if is_far:
        room = audio(manifest(shared / "data/rooms", split="test")[0])
        beeps = apply_impulse_response(beeps.astype(np.float32), room)
    alone, found = (observe([each], Screener()) for each in (voice, voice + at_level_of(voice, beeps, -8)))
    assert found.problem is None
    for name in ("f0_sd_semitones", "pause_mean_s"):
        assert found.measures[name] == pytest.approx(alone.measures[name], rel=0.1)


def test_two_people_get_no_measures_of_their_mixture():
    found = observe([speech(10, 110, f0_sd=2), speech(10, 200, f0_sd=2)], Screener())
    assert (found.problem, set(found.measures.values())) == ("several_voices", {None})


@pytest.mark.parametrize("at_s", [0, 27])
def test_the_turn_of_someone_of_like_pitch_is_left_out(shared, at_s):
    voice = real_reading(shared, seconds=45)
    words = at_level_of(voice, real_reading(shared, "777dcd", seconds=10)[2 * RATE :])
    chunks = np.array_split(np.insert(voice, at_s * RATE, words), 77)
    alone, other, found = (observe(each, Screener()).measures for each in ([voice], [words], chunks))
    assert other["f0_hz"] == pytest.approx(alone["f0_hz"], rel=0.1)  # too near to tell by pitch
    assert alone["speech_s"] - 4 < found["speech_s"] < alone["speech_s"] + 1


def test_a_room_that_is_heard_for_longer_than_the_speaker_does_not_make_them_the_other_person(shared):
    voice = real_reading(shared)
    alone, found = (observe(each, Screener()) for each in ([voice], [noise(30, -70), voice]))
    assert found.problem is None
    assert found.measures["speech_s"] == pytest.approx(alone.measures["speech_s"], abs=0.5)


def test_a_model_that_reads_an_unknown_measure_is_refused(tmp_path):
    card = msgspec.structs.replace(find_model("speech").card, inputs=["f0_hz", "log_words"])
    with pytest.raises(ModelError, match="does not measure log_words"):
        Screener(write_model(shutil.copytree(SHIPPED / "speech", tmp_path / "model"), card, {}))
