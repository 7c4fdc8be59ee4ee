import gc
import json

import numpy as np
import pytest
import soxr
from threadpoolctl import threadpool_limits

import laughline
from laughline.detect.segmenter import Segmenter
from laughline.sample import SAMPLE_FILE
from tests.support import commands
from tests.support.laugh_models import laugh_model
from tests.support.sounds import write_audio
from tests.support.speech import speech
from tests.support.vowel_models import UNVALIDATED_MODEL
from tests.support.vowels import vowel


def test_features_are_the_commands():
    printed = json.loads(commands.laughline("features", SAMPLE_FILE, "--bank", "hfcc", "--json").stdout)
    with threadpool_limits(2):  # the command has one
        assert laughline.cepstral_features(str(SAMPLE_FILE), "hfcc") == printed["features"]


@pytest.mark.parametrize(
    "measure",
    [
        lambda: laughline.cepstral_features(SAMPLE_FILE),
        lambda: laughline.measure_laughs(SAMPLE_FILE)[0].measures,
        lambda: laughline.measure_speech(speech()).measures,
        lambda: laughline.measure_vowel(vowel()).measures,
    ],
    ids=["features", "laughs", "speech", "vowel"],
)
def test_measures_do_not_depend_on_the_number_of_blas_threads(measure):
    with threadpool_limits(1):
        expected = measure()
    with threadpool_limits(2):
        assert measure() == pytest.approx(expected, abs=1e-12)  # the last digit of a double


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_samples_of_another_rate_are_measured_as_their_file_is(tmp_path, rate):
    samples = soxr.resample(vowel(), 16_000, rate)
    path = write_audio(tmp_path / "a.wav", samples, rate, "pcm_f32le")
    given = laughline.measure_vowel(samples, sample_rate=rate).measures
    assert given["f0_hz"] == pytest.approx(laughline.measure_vowel(vowel()).measures["f0_hz"], rel=0.001)
    assert laughline.cepstral_features(samples, sample_rate=rate) == pytest.approx(
        laughline.cepstral_features(path), abs=1e-3
    )
    with pytest.raises(laughline.LaughlineError, match="rate"):
        laughline.measure_speech(samples, sample_rate=0)


def test_speech_is_measured_alike_from_a_path_and_from_samples(tmp_path):
    read = laughline.measure_speech(str(write_audio(tmp_path / "a.wav", speech())))
    given = laughline.measure_speech(speech().astype(np.float64))
    assert read.measures == pytest.approx(given.measures, rel=0.01, abs=0.1)
    assert read.score.value == pytest.approx(given.score.value, abs=0.01)
    assert read.score.model.cutoff("reading", "it", "ramarro") == 0.5


def test_a_vowel_is_scored_only_by_a_named_model(tmp_path):
    assert laughline.measure_vowel(vowel()).score.abstained == "unvalidated"
    shaky = write_audio(tmp_path / "a.wav", vowel(tremor=2.3))
    assert laughline.measure_vowel(str(shaky), str(UNVALIDATED_MODEL)).score.value > 0.5


def test_laughs_are_scored_by_a_named_model(tmp_path):
    model = laugh_model(tmp_path)
    assert {laugh.score.model.id for laugh in laughline.measure_laughs(SAMPLE_FILE, str(tmp_path))} == {
        model.id
    }


@pytest.mark.parametrize("samples", [np.zeros((9, 2)), np.zeros(9, np.int16), np.full(9, np.nan)])
def test_samples_of_another_form_are_refused(samples):
    with pytest.raises(laughline.InputError, match="one channel of finite floats"):
        laughline.measure_speech(samples)


def test_nothing_of_a_recording_waits_for_the_garbage_collector():
    gc.collect()
    before = sum(isinstance(each, Segmenter) for each in gc.get_objects())
    gc.disable()
    try:
        assert laughline.measure_laughs(SAMPLE_FILE)
        assert sum(isinstance(each, Segmenter) for each in gc.get_objects()) == before
    finally:
        gc.enable()
