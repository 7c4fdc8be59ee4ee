import numpy as np
import pytest

from laughline import measure_vowel
from laughline.data.errors import InputError, ModelError
from laughline.models.model import Model
from laughline_export.evaluation.metrics import auc
from tests.export.cohorts import person_vowel, run, table_rows, vowel_rows, write_manifest
from tests.support.cohorts import write_table
from tests.support.sounds import noise, write_audio

QUICK = ("--learner", "lightgbm", "--repeats", 1, "--permutations", 19, "--jobs", 1)


def test_a_model_from_a_manifest_scores_new_people_on_the_device(tmp_path):
    manifest = write_manifest(tmp_path, vowel_rows(tmp_path))
    found = run(
        "train", "vowel", manifest, "--out", tmp_path / "m", "--copies", 1, "--labels", "simulated", *QUICK
    )
    assert found["evaluation"]["auc"] > 0.85
    assert "simulated labels" in found["warnings"][0]
    control, patient = (measure_vowel(person_vowel(n), tmp_path / "m").score.value for n in (20, 21))
    assert control < 0.5 < patient


def test_too_few_usable_recordings_are_refused_with_the_cause(tmp_path):
    rows = vowel_rows(tmp_path)
    for seed, (name, *_) in enumerate(rows[1:]):
        write_audio(tmp_path / name, noise(2, -20, seed))
    with pytest.raises(InputError, match=r"too few people: 0 labelled pd.*\(noise\): rows 3, 4"):
        run("train", "vowel", write_manifest(tmp_path, rows), "--out", tmp_path / "m", "--copies", 0, *QUICK)


def test_a_model_from_the_table_scores_its_rows_and_refuses_audio(tmp_path):
    table = write_table(tmp_path / "a.csv", table_rows(60, effect=2))
    low, high = run("train", "vowel", table, "--out", tmp_path, *QUICK)["evaluation"]["auc_interval"]
    rows = table_rows(100, effect=2, seed=1)
    rows.append(["Other", 1, 0, 0, *[50] * 44])
    found = run("study", "score-table", write_table(tmp_path / "b.csv", rows), "--model", tmp_path)["people"]
    other, *scores = (person["screening_score"] for person in found)
    assert other is None
    scored = [(person % 2, score) for person, score in enumerate(scores) if score is not None]
    assert len(scored) >= 98
    assert 0.7 < low < auc(*np.array(scored).T) < high  # the card foretells how it does on new people
    with pytest.raises(ModelError, match="cannot be used on recordings"):
        Model(tmp_path)


def test_the_folder_of_telephone_calls_trains_no_model(tmp_path):
    with pytest.raises(InputError, match="give a manifest of the site's own recordings"):
        run("train", "vowel", tmp_path, "--out", tmp_path / "m")
