import json

import numpy as np
import pytest

from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline.data.scores import FAILED_HERE, CutoffScope
from laughline.models.model import Model
from laughline.models.registry import find_model
from laughline.screening.screener import find_screener
from laughline.screening.speech import observe
from tests.export.cohorts import read_rows, run, speech_rows, write_manifest
from tests.support import in_process
from tests.support.sounds import write_audio


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    """Six patients, then twenty controls, as rows with whole paths."""
    folder = tmp_path_factory.mktemp("readers")
    return [[folder / name, *rest] for name, *rest in speech_rows(folder, ["pd"] * 6 + ["control"] * 20)]


def validate(tmp_path, rows, *options, columns=(), model="speech"):
    manifest, state = write_manifest(tmp_path, rows, *columns), ("--state-dir", tmp_path / "state")
    results = run(
        "validate", manifest, "--model", model, "--out", tmp_path / "out", "--jobs", 1, *state, *options
    )
    run("models", "install", tmp_path / "out", *state)
    return results, find_model("speech", tmp_path / "state")


def test_a_site_tests_the_shipped_model_and_installs_the_evidence(tmp_path, readers):
    silent = [write_audio(tmp_path / "silent.wav", np.zeros(16_000)), "=Silent", "pd", "f", 1]
    rows = [[*row, "fm"[n % 6 == 5], 1] for n, row in enumerate(readers[:12])]
    results, model = validate(tmp_path, [*rows, silent], "--language", "en", columns=["sex", "Shoe"])
    assert results == json.loads((tmp_path / "out/results.json").read_text())
    assert (results["auc"], results["people"], results["standing"]) == (1, 12, "site")
    assert (results["abstentions"]["patients"], results["abstentions"]["reasons"]) == (1, {"silence": 1})
    assert results["within_groups"]["sex: female"]["people"] == 10
    assert (model.id, model.card.standing) == (find_model("speech").id, "site")
    assert model.evidence.evaluation["people"] == 12
    assert model.evidence.cutoff("reading", "en") is None
    page = (tmp_path / "out/report.html").read_text()
    for words in ("The model held here", "1 of 7 patients", "Brier", "not used: `Shoe`", "flags nobody"):
        assert words in page

    unscored, *people = read_rows(tmp_path / "out/predictions.csv")
    assert (unscored["subject"], unscored["score"], unscored["abstained"]) == ("'=Silent", "", "silence")
    assert float(people[0]["score"]) == pytest.approx(
        run("speech", readers[0][0])["screening_score"], abs=1e-4
    )
    assert "P11" not in (tmp_path / "out/card.json").read_text()


def test_a_model_that_fails_at_the_site_stops_scoring_there(tmp_path, readers):
    swapped = [[path, name, "pd" if label == "control" else "control"] for path, name, label in readers[:12]]
    assert validate(tmp_path, swapped, "--labels", "simulated")[1].card.standing == "external"
    results, _ = validate(tmp_path, swapped)
    assert (results["auc"], results["held"]) == (0, False)
    assert run("speech", readers[0][0], "--state-dir", tmp_path / "state")["problem"] == "unvalidated"


def test_installing_is_advised_only_where_it_would_do_good(tmp_path, readers):
    def said(rows, out, *options, model="speech"):
        options = ("--model", model, "--out", tmp_path / out, "--jobs", 1, "--state-dir", tmp_path, *options)
        return in_process.run("validate", write_manifest(tmp_path, rows), *options)

    swapped = [[path, name, "pd" if label == "control" else "control"] for path, name, label in readers[:12]]
    assert "models install" in said(readers[:12], "held")
    assert "models install" not in said(readers[:12], "simulated", "--labels", "simulated")
    failed, again = said(swapped, "failed"), said(swapped, "again", model=tmp_path / "failed")
    assert ("To stop them" in failed, "To stop them" in again) == (True, False)
    assert "models install" not in failed + again
    assert "did not hold when this site tested it" in failed
    assert "has not validated it" not in failed


def test_healthy_people_alone_set_a_cut_off_for_their_task_and_language(tmp_path, readers):
    healthy, columns = [[*row, "talk", "ES"] for row in readers[6:]], ["task", "language"]
    with pytest.raises(InputError, match="19 controls were scored"):
        validate(tmp_path, healthy[1:], columns=columns)
    results, model = validate(tmp_path, healthy, columns=columns)
    assert (results["auc"], results["specificity"], model.card.standing) == (None, 0.95, "external")
    assert model.evidence.cutoff("talk", "es") == results["threshold"] != model.card.threshold
    assert model.evidence.cutoff("talk", "en") is None
    assert model.evidence.cutoff("reading", "it", "ramarro") == model.card.threshold
    assert sum(int(row["flagged"]) for row in read_rows(tmp_path / "out/predictions.csv")) == 1

    later, _ = validate(tmp_path, [[*row, "talk", "es"] for row in readers[:12]], columns=columns)
    assert (later["threshold"], later["sensitivity"]) == (results["threshold"], 1)


def test_a_site_trains_a_speech_model_with_a_cut_off_for_its_own_language(tmp_path, readers):
    options = ("--language", "DE", "--repeats", 1, "--permutations", 19, "--jobs", 1)
    found = run("train", "speech", write_manifest(tmp_path, readers[:-1]), "--out", tmp_path / "m", *options)
    assert found["evaluation"]["auc"] > 0.95
    assert Model(tmp_path / "m").card.scope == CutoffScope("de", "reading")
    ((path, *_),) = speech_rows(tmp_path, ["pd"], seed=99)
    patient, control = (
        run("speech", each, "--model", tmp_path / "m") for each in (tmp_path / path, readers[-1][0])
    )
    assert control["screening_score"] < 0.5 < patient["screening_score"]


def test_the_confound_check_catches_the_italian_corpus(shared, tmp_path):
    folder = shared / "data/italian"
    rows = [row for row in read_rows(folder / "manifest.csv") if row["task"] == "phrases"]
    rows = [row for label in ("pd", "control") for row in [row for row in rows if row["label"] == label][:10]]
    results, model = validate(
        tmp_path, [[folder / row["path"], row["subject"], row["label"]] for row in rows]
    )
    assert results["confounds"]["background"]["auc"] > 0.85
    assert any("site's validation: Background alone predicts" in each for each in model.card.warnings)


def test_a_sites_model_that_did_not_beat_chance_gives_no_score(tmp_path, readers):
    def train_and_score(name, rows):
        out, state = tmp_path / name, ("--state-dir", tmp_path / "state")
        said = in_process.run("train", "speech", write_manifest(tmp_path, rows), "--out", out, "--jobs", 1)
        run("models", "install", out, *state)
        screener = find_screener("speech", tmp_path / "state")
        return said, observe([read_file(readers[0][0])], screener).score

    said, score = train_and_score("real", readers)
    assert "models install" in said
    assert score.value > 0.5

    arbitrary = [[path, who, ("pd", "control")[n % 2]] for n, (path, who, _) in enumerate(readers)]
    said, score = train_and_score("arbitrary", arbitrary)
    assert "did not beat chance" in said
    assert "models install" not in said
    assert (score.value, score.abstained) == (None, "unvalidated")
    assert FAILED_HERE in Model(tmp_path / "arbitrary").card.warnings
