import json
import os
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from laughline.cli.vowel import vowel as command
from laughline.data.errors import InputError, ModelError
from laughline.data.measures import MEASURES_BY_NAME
from laughline.data.visits import TaskResult, visits_of
from laughline.device.clock import Clock
from laughline.device.store.database import open_store
from laughline.device.store.people import record_consent
from laughline.device.store.tables import select
from laughline.device.store.withdrawal import stop
from laughline.sample import SAMPLE_FILE
from tests.support.commands import laughline
from tests.support.laugh_models import laugh_model
from tests.support.sounds import noise, write_audio
from tests.support.speech import speech
from tests.support.vowel_models import UNVALIDATED_MODEL
from tests.support.vowels import corpus_files, vowel

NAMED = ("--model", UNVALIDATED_MODEL)


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def test_abstaining_exits_0_with_the_reason_and_the_measures(tmp_path):
    found = json.loads(laughline("vowel", write_audio(tmp_path / "a.wav", vowel(0.6, 150)), "--json").stdout)
    assert found["screening_score"] is None
    assert "too short" in found["abstained"]
    assert found["takes"][0]["measures"]["f0_hz"] == pytest.approx(150, rel=0.01)


def test_the_text_gives_measures_score_and_evidence_and_nothing_is_stored(tmp_path):
    text = run(
        write_audio(tmp_path / "a.wav", vowel()), write_audio(tmp_path / "short.wav", vowel(0.5)), *NAMED
    )
    for expected in ("Pitch", "Screening score 0.", "did not hold", "Take 2 was not used", "telephone"):
        assert expected in text
    assert not list(Path(os.environ["XDG_STATE_HOME"]).rglob("*.db"))


def test_the_state_folder_gets_the_score_and_plain_measures_and_nothing_cepstral(shared, tmp_path):
    person = record_consent(tmp_path, "Ana", "checks", now=0)
    found = json.loads(
        run(*corpus_files(shared)[:3], *NAMED, "--state-dir", tmp_path, "--person", "ana", "--json")
    )
    with open_store(tmp_path) as connection:
        (check,) = select(connection, TaskResult)
        everything = "".join(connection.iterdump())
    assert (check.pseudonym, check.score, check.score_n) == (person.pseudonym, found["screening_score"], 3)
    assert set(check.measures) | {"snr_db"} == set(MEASURES_BY_NAME)
    assert "mfcc" not in everything
    assert "delta" not in everything


def test_by_default_a_take_gets_every_measure_and_no_score(tmp_path):
    found = json.loads(run(write_audio(tmp_path / "a.wav", vowel()), "--json"))
    assert (found["screening_score"], found["problem"], found["model"]) == (None, "unvalidated", None)
    assert [name for name, value in found["takes"][0]["measures"].items() if value is None] == ["snr_db"]


def test_the_score_is_the_mean_of_the_usable_takes(tmp_path):
    takes = [
        write_audio(tmp_path / "steady.wav", vowel()),
        write_audio(tmp_path / "a.wav", noise(2, -20)),
        write_audio(tmp_path / "shaky.wav", vowel(tremor=2.3)),
    ]
    found, first, last = (
        json.loads(run(*files, *NAMED, "--json")) for files in (takes, takes[:1], takes[2:])
    )
    assert [take["problem"] for take in found["takes"]] == [None, "noise", None]
    assert found["screening_score"] == pytest.approx((first["screening_score"] + last["screening_score"]) / 2)
    assert (found["abstained"], found["problem"]) == (None, None)


def test_with_no_usable_take_the_commonest_problem_is_the_reason_and_nothing_is_stored(tmp_path):
    sounds = [noise(2, -20), vowel(0.5), vowel(0.6)]
    takes = [write_audio(tmp_path / f"{n}.wav", samples) for n, samples in enumerate(sounds)]
    found = json.loads(run(*takes, "--state-dir", tmp_path / "state", "--json"))
    assert (found["problem"], found["stored"]) == ("too_short", False)


@pytest.mark.parametrize("trust_clock", [False, True])
def test_a_persons_vowels_and_laughs_are_one_visit_in_the_settings_folder(tmp_path, monkeypatch, trust_clock):
    monkeypatch.setattr(
        "laughline.device.checks.from_files.Clock", partial(Clock, synchronised=lambda: False)
    )
    (settings := tmp_path / "s.toml").write_text(
        f'state_dir = "state"\ntrust_clock = {json.dumps(trust_clock)}'
    )
    record_consent(tmp_path / "state", "Ana", "checks", now=0)
    take = write_audio(tmp_path / "a.wav", vowel())
    assert run(take, "--laughs", SAMPLE_FILE, "--person", "Ana", "--settings", settings).endswith("Stored.\n")
    with open_store(tmp_path / "state") as connection:
        [visit] = visits_of(select(connection, TaskResult))
    assert {result.kind for result in visit.results} == {"vowel", "posed_laugh"}
    assert visit.clock_trusted == trust_clock


def test_laughs_or_takes_that_could_not_be_stored_are_not_said_to_be(tmp_path):
    take, hiss = write_audio(tmp_path / "a.wav", vowel()), write_audio(tmp_path / "b.wav", noise(2, -20))
    state = ("--state-dir", tmp_path / "state")
    assert run(take, "--laughs", hiss, *state).endswith(
        "Only the sustained vowel could be used and stored.\n"
    )
    assert run(hiss, "--laughs", SAMPLE_FILE, *state).endswith(
        "Only the posed laughs could be used and stored.\n"
    )


def test_a_reading_is_scored_and_stored_beside_the_vowel(tmp_path):
    take, reading = write_audio(tmp_path / "a.wav", vowel()), write_audio(tmp_path / "b.wav", speech(15))
    found = json.loads(run(take, "--speech", reading, "--speech", take, "--state-dir", tmp_path, "--json"))
    with open_store(tmp_path) as connection:
        scores = {result.kind: result.score for result in select(connection, TaskResult)}
    assert scores == {"vowel": None, "reading": found["speech"]["screening_score"]}
    assert (found["speech"]["scored"], found["speech"]["threshold"], found["combined_score"]) == (
        1,
        None,
        None,
    )
    assert any("a.wav was not used" in note for note in found["notes"])


def test_a_good_take_is_measured_without_scipy_a_model_or_the_database(tmp_path):
    take = write_audio(tmp_path / "a.wav", vowel())
    imports = laughline("vowel", take, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "numpy" in imports
    assert not {"scipy", "onnxruntime", "sqlite3"} & set(imports)


def test_a_check_is_not_stored_for_someone_who_has_not_consented(tmp_path):
    with pytest.raises(InputError, match="nobody called Bo"):
        run(write_audio(tmp_path / "a.wav", vowel()), "--state-dir", tmp_path / "state", "--person", "Bo")
    with open_store(tmp_path / "state") as connection:
        assert not list(select(connection, TaskResult))


def test_someone_who_has_stopped_is_refused_before_any_file_is_read(tmp_path):
    stop(tmp_path, record_consent(tmp_path, "Ana", "checks", now=0).pseudonym, ["checks"], 1)
    with pytest.raises(InputError, match="Ana has no consent to checks"):
        run(tmp_path / "missing.wav", "--state-dir", tmp_path, "--person", "Ana")


def test_without_a_combined_model_laughs_are_shown_beside_the_vowel_and_never_averaged(shared):
    found = json.loads(run(corpus_files(shared)[0], *NAMED, "--laughs", SAMPLE_FILE, "--json"))
    assert found["laughs"]["found"] > 0
    assert found["screening_score"] is not None
    assert (found["laughs"]["screening_score"], found["combined_score"]) == (None, None)
    assert any("No laugh screening model" in note for note in found["notes"])


def test_a_laugh_model_alone_scores_the_laughs_beside_the_vowel_once_there_are_five(shared, tmp_path):
    take, model = corpus_files(shared)[0], laugh_model(tmp_path)
    arguments = (take, *NAMED, "--model", tmp_path, "--json")
    few = json.loads(run(*arguments, "--laughs", SAMPLE_FILE))["laughs"]
    assert 0 < few["scored"] < 5
    assert few["screening_score"] is None
    found = json.loads(run(*arguments, *["--laughs", SAMPLE_FILE] * 3))
    assert None not in (found["screening_score"], found["laughs"]["screening_score"])
    assert (found["laughs"]["model"], found["combined_score"]) == (model.id, None)
    with pytest.raises(ModelError, match="needs --laughs"):
        run(take, "--model", tmp_path)


@pytest.mark.parametrize("command", ["vowel", "speech", "scan"])
def test_asking_for_the_telephone_model_says_that_it_is_gone_and_why(command):
    said = laughline(command, SAMPLE_FILE, "--model", "telephone", status=1).stderr
    assert "no longer part of Laughline, because it was wrong on other people" in said
