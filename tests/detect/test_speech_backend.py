import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.data.voices import VoicePrint, pack
from laughline.detect.detector import load_detector
from laughline.detect.encoder import ENCODER_FILE
from laughline.detect.history import History
from laughline.detect.network import NETWORK_FILE
from laughline.detect.second_stage import SAVED_CALLS, STEPS_PER_CALL, SecondStage
from laughline.detect.speaker import VoiceEncoder
from laughline.detect.speech_backend import DISCRIMINANT_FILE
from laughline.models.registry import find_model
from laughline.pipeline import Pipeline
from laughline_export.bundle import write_model
from laughline_export.voiceprint.corpus import ELDERS, read_rooms, read_speakers
from laughline_export.voiceprint.trials import (
    ELSEWHERE,
    VoiceTrial,
    _channels,
    hearing,
    score,
    speech_comparisons,
)
from tests.support.rig import SAMPLE
from tests.support.voices import elders, sound, voice_of


@pytest.fixture(scope="module")
def models():
    return [load_detector(), find_model("voice")]


@pytest.fixture(scope="module")
def prints():
    """One man's print, and the same as an earlier release stored it."""
    voice = voice_of(sound(elders()[0][1]))
    renewed = VoicePrint(
        pseudonym="al", refreshed=0, model=voice.model, everyday_speech=True, speech=voice.packed_speech
    )
    return renewed, replace(renewed, speech=pack(voice.speech))


def listening(models, stored):
    pipeline = Pipeline(None, models)
    pipeline.recognise([stored])
    return pipeline


def spoken_s(pipeline, samples):
    return sum(each.end - each.start for each in pipeline.push(samples) + pipeline.flush() if each.subject)


def test_across_rooms_the_encoder_keeps_more_talk_than_the_network_alone(shared, models):
    rng, rooms = np.random.default_rng(0), read_rooms(shared / "data", "train")
    people = [
        each for each in read_speakers(shared / "data", "calibration", only="speech") if each.corpus == ELDERS
    ]
    hear = hearing(*models)
    near, far = _channels(ELSEWHERE, 0, rooms, rng)
    trials = []
    for person in people[:10]:
        talk = np.concatenate(person.sounds)
        tests = [hear(far(part), False, False) for part in np.split(talk[: 16 * 16_000], 2)]
        trials.append(VoiceTrial(ELDERS, False, [hear(near(talk[-20 * 16_000 :]), False, True)], tests))
    encoder = VoiceEncoder(models[1])
    alone = score(trials, compare=lambda one, other: one[: encoder.size] @ other[: encoder.size])
    both, threshold = (
        score(trials, compare=speech_comparisons(encoder)[0]),
        encoder.speech_backend.thresholds.threshold,
    )
    assert both.kept(threshold) > alone.kept(models[1].card.threshold) + 0.1
    assert both.mistaken(threshold) < 0.05


def test_an_older_print_goes_on_working_and_its_renewal_starts_only_that_persons_series(models, prints):
    renewed, older = (listening(models, each) for each in prints)
    assert spoken_s(older, sound(elders()[0][0])[: 20 * 16_000]) > 14
    assert renewed.series_name("al") != older.series_name("al")
    assert renewed.series_name() == older.series_name()


def test_an_older_detector_leaves_talk_to_the_network(models):
    detector, voice = models
    for encoder in (None, detector.sessions[NETWORK_FILE]):  # the second has no output for voices
        assert VoiceEncoder(voice).embed_stretch(encoder, SAMPLE, 0) is None


def test_talk_gets_only_the_calls_that_laughs_can_spare(models):
    stage = SecondStage(models[0].sessions[ENCODER_FILE], History(len(SAMPLE)))
    assert sum(stage.spare_call(0) is not None for _ in range(SAVED_CALLS)) == 5
    assert stage.logits(np.ones(8, np.float32), 0, 0) is not None
    assert (stage.spare_call(STEPS_PER_CALL), bool(stage.spare_call(2 * STEPS_PER_CALL))) == (None, True)


def test_another_discriminant_is_another_model_so_that_it_never_reads_these_prints(models):
    card = models[1].card
    refitted = replace(card.graphs[DISCRIMINANT_FILE], id_part=None)
    assert replace(card, graphs=card.graphs | {DISCRIMINANT_FILE: refitted}).id != card.id


@pytest.mark.parametrize("damage", ["threshold", "graph"])
def test_a_damaged_speech_backend_is_refused(tmp_path, models, prints, damage):
    detector, voice = models
    shutil.copytree(voice.directory, tmp_path / "voice")
    if damage == "threshold":
        card = replace(voice.card, speech_backend={"threshold": 2})
    else:
        graphs = {name: each for name, each in voice.card.graphs.items() if name != DISCRIMINANT_FILE}
        card = replace(voice.card, graphs=graphs)
    damaged = write_model(tmp_path / "voice", card, {})
    assert "backend is damaged" in listening([detector, damaged], prints[0]).faults["voice"]
