import json

import pytest
from click import BadParameter, UsageError
from click.testing import CliRunner

from laughline.cli.speech import speech as command
from laughline.data.errors import ModelError
from laughline.data.speech import SPEECH_MEASURES
from laughline.data.visits import TaskResult
from laughline.device.store.database import open_store
from laughline.device.store.people import record_consent
from laughline.device.store.tables import select
from tests.support.commands import laughline
from tests.support.sounds import write_audio
from tests.support.speech import pa_ta_ka, speech
from tests.support.vowel_models import UNVALIDATED_MODEL


def run(*arguments):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(command, arguments, catch_exceptions=False, standalone_mode=False).stdout


@pytest.fixture
def reading(tmp_path):
    return write_audio(tmp_path / "reading.wav", speech(15))


def test_a_reading_gets_measures_and_a_score_and_a_short_one_its_cause(reading, tmp_path):
    found = json.loads(
        laughline("speech", reading, write_audio(tmp_path / "b.wav", speech(5)), "--json").stdout
    )
    assert [take["problem"] for take in found["takes"]] == [None, "too_short"]
    assert found["takes"][0]["measures"]["f0_sd_semitones"] == pytest.approx(2.5, rel=0.08)
    assert 0 < found["screening_score"] < 1
    assert (found["abstained"], found["problem"]) == (None, None)


@pytest.mark.parametrize(
    ("options", "threshold"),
    [
        ("", None),
        ("--language en", None),
        ("--language it --task talk", None),
        ("--language it", None),
        ("--language it --text market", None),
        ("--text ramarro", None),
        ("--language IT-it --text Ramarro", 0.5),
    ],
)
def test_a_cutoff_is_shown_only_for_its_own_language_task_and_text(reading, options, threshold):
    assert json.loads(run(reading, *options.split(), "--json"))["threshold"] == threshold
    assert ("the cut-off of" in run(reading, *options.split())) == (threshold is not None)
    assert ("has a cut-off only for" in run(reading, *options.split())) == (threshold is None)


def test_with_no_score_no_caution_about_scores_is_printed(tmp_path):
    assert json.loads(run(write_audio(tmp_path / "short.wav", speech(5)), "--json"))["notes"] == []


def test_a_whole_text_in_place_of_its_name_and_a_text_for_talk_are_refused(reading):
    with pytest.raises(BadParameter, match="not the text itself"):
        run(reading, "--text", "Every Saturday, my neighbour walks down to the market.")
    with pytest.raises(UsageError, match="--task talk"):
        run(reading, "--text", "market", "--task", "talk")


def test_syllables_are_measured_and_not_scored(tmp_path):
    found = json.loads(run(write_audio(tmp_path / "a.wav", pa_ta_ka(6)), "--task", "syllables", "--json"))
    assert found["takes"][0]["measures"]["syllable_rate_hz"] == pytest.approx(6, rel=0.03)
    assert (found["screening_score"], found["problem"], found["model"]) == (None, "no_model", None)


def test_a_persons_talk_is_stored_with_its_language(reading, tmp_path):
    person = record_consent(tmp_path, "Ana", "checks", now=0)
    options = ("--task", "talk", "--language", "es", "--person", "Ana", "--state-dir", tmp_path)
    found = json.loads(run(reading, *options, "--json"))
    with open_store(tmp_path) as connection:
        [result] = select(connection, TaskResult)
    assert (result.pseudonym, result.kind, result.language) == (person.pseudonym, "talk", "es")
    assert (result.score, result.model) == (found["screening_score"], found["model"])
    assert set(result.measures) == {measure.name for measure in SPEECH_MEASURES}


def test_a_languages_name_and_a_model_of_another_kind_are_refused(reading):
    with pytest.raises(BadParameter, match="such as `it`"):
        run(reading, "--language", "Italian")
    with pytest.raises(BadParameter, match="two-letter code"):
        run(reading, "--language", "ita")
    with pytest.raises(ModelError, match="a speech model is needed"):
        run(reading, "--model", UNVALIDATED_MODEL)
