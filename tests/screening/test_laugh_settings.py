"""Which laughs a model scores, and what a study keeps so that a model can be tested across a room."""

import json

import numpy as np
import pytest

from laughline.audio import SAMPLE_RATE
from laughline.data.errors import InputError
from laughline.data.problems import LAUGH_SETTINGS
from laughline.data.scores import FAILED_HERE
from laughline.device.checks.saving import stored_features
from laughline.features.settings import CepstralSettings
from laughline.models.card import Validation
from laughline.pipeline import Pipeline
from laughline.sample import SAMPLE_FILE
from laughline.screening.inputs import LAUGH_SOUND_NAMES
from laughline.screening.laugh import ROOM_COPIES
from laughline_export.augment import reverberate
from laughline_export.data.cohort import Cohort, Participant
from laughline_export.data.laughs import LaughReader, with_common_inputs
from laughline_export.data.responses import read_responses
from laughline_export.rehearsal import sample_laughs
from tests.support.in_process import run
from tests.support.laugh_models import laugh_model
from tests.support.sounds import noise, write_audio

READER = LaughReader(copies=ROOM_COPIES, prosody=True)


@pytest.fixture(scope="module")
def far_file(tmp_path_factory):
    laughs = np.concatenate([np.pad(laugh, SAMPLE_RATE) for laugh in sample_laughs()])
    heard = reverberate(laughs, np.random.default_rng(0), rt60_s=0.6, direct_db=-6) / 2
    return write_audio(tmp_path_factory.mktemp("far") / "far.wav", heard + noise(60, -70)[: len(heard)])


@pytest.fixture(scope="module")
def studied():
    """The sample's first laugh, as a device stores it for a study."""
    laugh = Pipeline(None, cepstral=[CepstralSettings()]).hear_file(SAMPLE_FILE).observations[0]
    return laugh.measures, json.loads(json.dumps(stored_features(laugh)))


def scores(model, path):
    return [each.score for each in Pipeline(None, [model]).hear_file(path).observations]


@pytest.mark.parametrize("card_format", [1, 2])
def test_an_earlier_model_scores_close_laughs_as_before_and_no_far_ones(tmp_path, far_file, card_format):
    model = laugh_model(tmp_path, format=card_format)
    close = Pipeline(None, [model], cepstral=[CepstralSettings()]).hear_file(SAMPLE_FILE).observations
    assert close
    assert [each.score.value for each in close] == [
        model.score(e.features[CepstralSettings()]) for e in close
    ]
    assert {score.abstained for score in scores(model, far_file)} == {"unproven_far"}


def test_an_earlier_model_scores_no_laugh_in_noise_which_could_hide_an_echo(tmp_path):
    card = laugh_model(tmp_path, format=2).card
    assert [each for each in LAUGH_SETTINGS if card.offset_in(each) is not None] == ["close"]


def test_a_model_that_failed_is_not_said_to_be_missing(tmp_path):
    failed = Validation(where="site", data="Twelve people.", evaluation={"auc": 0.5})
    model = laugh_model(tmp_path / "model", validations=[failed])
    run("models", "install", model.directory, "--state-dir", tmp_path / "state")
    assert FAILED_HERE in Pipeline(tmp_path / "state").notes


def test_a_settings_offset_moves_its_scores_and_the_models_id(tmp_path, far_file):
    plain, moved = (laugh_model(tmp_path / str(n), setting_offsets={"far": n}) for n in (0, -1))
    before = np.array([score.value for score in scores(plain, far_file)])
    assert [s.value for s in scores(moved, far_file)] == pytest.approx(
        before / (before + np.e * (1 - before))
    )
    assert plain.id != moved.id
    assert moved.evidence.essentials().evaluation["scores_across_rooms"]
    assert {score.abstained for score in scores(moved, SAMPLE_FILE)} <= {
        "unproven_close",
        "unproven_close_in_noise",
    }


def test_stored_features_give_the_laugh_and_far_copies_without_audio(studied):
    example, recorded = READER.stored(*studied), READER(SAMPLE_FILE)[0]
    np.testing.assert_allclose(example.inputs, recorded.inputs, atol=0.05, rtol=0.02)
    assert example.setting == recorded.setting
    assert {"far", "far_in_noise"} <= set(example.settings)


@pytest.mark.parametrize(
    "besides", [{}, {"sound": [9.0] * (1 + len(LAUGH_SOUND_NAMES)), "copy_0": [1.0, 2.0]}]
)
def test_a_laugh_with_no_sound_copies_is_no_evidence_across_a_room(studied, besides):
    measures, features = studied
    earlier = READER.stored(measures, {"mfcc": features["mfcc"]} | besides)
    assert set(earlier.settings) == {READER.stored(*studied).setting}
    rows = [(Participant("a", 0), earlier), (Participant("b", 1), READER.stored(*studied))]
    cohort = with_common_inputs(Cohort(READER.inputs, rows))
    assert cohort.versions.shape == (2, 1 + ROOM_COPIES, 156)
    assert not set(LAUGH_SOUND_NAMES) & set(cohort.inputs.names)
    assert "An earlier release stored 1 laugh " in cohort.notes[0]


def test_measured_rooms_are_used_from_their_direct_sound_on(tmp_path):
    write_audio(tmp_path / "hall.wav", np.pad([0.5], 3000).astype(np.float32))
    (response,) = read_responses(tmp_path)
    assert np.abs(response).argmax() == 40
    laughs = LaughReader(copies=ROOM_COPIES, responses=(response,))(SAMPLE_FILE)
    quiet_copies = {laugh.settings[number] for laugh in laughs for number in (3, 5)}
    assert {"close", "far"} <= quiet_copies  # this hall has no echo, and the simulated rooms have


def test_what_is_no_impulse_response_is_refused(tmp_path):
    with pytest.raises(InputError, match="give a folder of impulse responses"):
        read_responses(tmp_path)
    write_audio(tmp_path / "talk.wav", noise(3, -20))
    with pytest.raises(InputError, match=r"talk\.wav: not a room's impulse response"):
        read_responses(tmp_path)
