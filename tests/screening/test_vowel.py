import shutil

import msgspec
import numpy as np
import pytest
import soxr

from laughline.audio.files import read_file
from laughline.data.errors import ModelError
from laughline.features.signals import band_pass
from laughline.models.card import CARD_FILE
from laughline.models.model import Model
from laughline.screening.screener import Screener, find_screener
from laughline.screening.vowel import observe, observe_file, scorable_inputs
from laughline_export.augment import colour
from laughline_export.parallel import workers
from tests.support.sounds import noise, write_audio
from tests.support.vowel_models import corpus_model
from tests.support.vowels import RATE, corpus, corpus_files, vowel


@pytest.fixture(scope="module")
def model(shared, tmp_path_factory):
    """It needs an augmented copy of each take: with none, a room's noise moves its scores."""
    with workers(1):
        return corpus_model(shared, tmp_path_factory.mktemp("model"), copies=1, learners=("lightgbm",))


def score(samples, model):
    return observe(samples, Screener(model, named=True)).score.value


def test_a_model_is_small_and_blind_to_age(model):
    assert sum(file.stat().st_size for file in model.directory.iterdir()) < 2**20
    assert not {"age", "sex", "phonation_s"} & set(model.card.inputs)
    assert "matched for age" in model.card.evaluation["summary"]


@pytest.mark.usefixtures("no_plain_measures")
def test_the_real_patients_are_scored_and_the_agent_computes_what_the_model_learnt(shared, model):
    patients = [score(read_file(path), model) for path in corpus_files(shared, "PD")]
    controls = [score(samples, model) for samples in corpus(shared)[:10]]
    assert patients.count(None) <= 0.05 * len(patients)
    assert np.median([*filter(None, patients)]) > 0.8 > 0.2 > np.median([*filter(None, controls)])


@pytest.mark.usefixtures("no_plain_measures")
def test_rate_gain_pauses_microphone_and_treble_barely_move_a_score(shared, model, tmp_path):
    moves = []
    for seed, samples in enumerate(corpus(shared)[5::16]):
        heard = colour(np.pad(samples, RATE // 3), np.random.default_rng(seed))
        treble = 0.02 * np.sin(2 * np.pi * 6000 * np.arange(len(heard)) / RATE) * heard**2
        as_recorded = score(samples, model)
        for rate, gain in [(44_100, 0.5), (48_000, 0.05)]:
            path = write_audio(tmp_path / "a.wav", soxr.resample(gain * (heard + treble), RATE, rate), rate)
            moves.append(abs(score(read_file(path), model) - as_recorded))
    assert max(moves) < 0.08


@pytest.mark.parametrize("harmonics", [1, 20])
def test_a_machines_tone_is_unfamiliar(model, harmonics):
    time = np.arange(3 * RATE) / RATE
    tone = sum(np.sin(2 * np.pi * 120 * n * time) / n for n in range(1, harmonics + 1))
    found = observe((0.1 * tone).astype(np.float32) + noise(3, -60), Screener(model, named=True))
    assert (found.score.value, found.score.abstained) == (None, "unfamiliar")


def test_by_default_there_are_measures_and_no_score():
    found = observe(vowel(f0_hz=140), find_screener("vowel", None))
    assert (found.score.value, found.score.abstained) == (None, "unvalidated")
    assert found.measures["f0_hz"] == pytest.approx(140, rel=0.01)


@pytest.mark.parametrize("pause_s", [0, 1], ids=["cut to the vowel", "with its room"])
def test_a_voice_that_is_soft_for_its_room_does_not_read_as_healthier(shared, model, pause_s):
    [path] = [path for path in corpus_files(shared, "PD") if "545789668" in path.name]
    voice = np.pad(read_file(path) / read_file(path).std(), pause_s * RATE)
    room = noise(len(voice) / RATE, -61)
    takes = {db: voice * np.float32(10 ** (db / 20)) + room for db in (-26, -34, -50)}
    loud, softer, soft = (observe(samples, Screener(model, named=True)) for samples in takes.values())
    assert loud.score.value > 0.8
    assert softer.score.abstained == "too_quiet" or abs(softer.score.value - loud.score.value) < 0.1
    assert (soft.problem, soft.score.value, soft.score.abstained) == (None, None, "too_quiet")
    assert [soft.measures[name] for name in ("hnr_db", "shimmer_db", "jitter_rap_percent")] == [None] * 3
    assert soft.measures["f0_hz"] == pytest.approx(loud.measures["f0_hz"], rel=0.005)
    assert soft.measures["snr_db"] == pytest.approx(15, abs=2.5)
    assert scorable_inputs(takes[-50]) is None
    assert model.score(scorable_inputs(takes[-26])) == loud.score.value


@pytest.mark.parametrize("snr_db", [20, 26, 32])
def test_a_rooms_noise_is_found_in_a_take_that_was_cut_to_the_vowel(snr_db):
    voice = vowel()
    room = noise(len(voice) / RATE)
    room *= voice.std() / band_pass(room, 200, 3600).std() * 10 ** (-snr_db / 20)
    found = observe(voice + room, Screener()).measures
    assert found["snr_db"] == pytest.approx(snr_db, abs=1.5)
    assert (found["hnr_db"] is None) == (snr_db < 30)


@pytest.mark.parametrize(
    ("name", "codec", "is_given"),
    [("a.flac", "flac", True), ("a.wav", "pcm_mulaw", True), ("a.m4a", "aac", False)],
)
def test_a_lossy_codec_costs_the_measures_that_it_moves(tmp_path, name, codec, is_given):
    found = observe_file(write_audio(tmp_path / name, vowel(), codec=codec), Screener()).measures
    assert [found[name] is not None for name in ("shimmer_db", "hnr_db", "cpps_db")] == [is_given] * 3
    assert found["f0_hz"] == pytest.approx(120, rel=0.005)


def test_a_model_of_another_front_end_is_refused(model, tmp_path):
    folder = shutil.copytree(model.directory, tmp_path / "model")
    card = msgspec.structs.replace(model.card, features={"front_end": 99})
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(card))
    with pytest.raises(ModelError, match="cannot match its features"):
        Screener(Model(folder), named=True)
