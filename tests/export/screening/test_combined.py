from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soxr
from scipy.stats import norm

from laughline.audio.files import read_file
from laughline.data.errors import InputError
from laughline.data.scores import ModelEvidence, Observation, Score
from laughline.data.visits import Visit
from laughline.models.model import Model
from laughline.screening.combined import combined_results
from laughline.screening.screener import Screener
from laughline_export.screening.combined import assess_combination
from laughline_export.screening.plan import TrainingPlan
from tests.export.cohorts import read_rows, run, speech_rows, vowel_rows, write_manifest
from tests.support.cohorts import cohort_of
from tests.support.in_process import run as laughline
from tests.support.rig import SAMPLE
from tests.support.sounds import write_audio

QUICK = TrainingPlan(learners=("logistic",), repeats=1)


def made_up(effect):
    """Half of the patients show in their laughs, and the other half in their vowels."""
    person = np.arange(400)
    laughs, vowels = np.random.default_rng(0).standard_normal((2, 400, 1, 4))
    laughs[person % 4 == 1] += effect
    vowels[person % 4 == 3] += effect
    return [cohort_of(laughs, person % 2, kind="laugh"), cohort_of(vowels, person % 2, kind="vowel")]


def test_the_combination_wins_when_each_task_knows_something_else():
    found, *_ = assess_combination(made_up(1), QUICK)
    assert found["beats_both"]
    # Half of the patients lie 2 SDs out in one score, and all of them √2 SDs out in the two scores' mean.
    alone = (0.5 + norm.cdf(2 / 2**0.5)) / 2
    assert [found["laugh"]["auc"], found["vowel"]["auc"]] == pytest.approx([alone, alone], abs=0.05)
    assert found["auc"] == pytest.approx(norm.cdf(1), abs=0.04)


def test_three_kinds_of_sound_are_weighed_together():
    person, kinds = np.arange(600), ["laugh", "vowel", "speech"]
    versions = np.random.default_rng(0).standard_normal((3, 600, 1, 1)) + (person % 2)[:, None, None]
    parts = [cohort_of(each, person % 2, kind=kind) for each, kind in zip(versions, kinds, strict=True)]
    found, *_ = assess_combination(parts, QUICK)
    assert found["beats_both"]
    assert found["auc"] == pytest.approx(norm.cdf((3 / 2) ** 0.5), abs=0.03)


def test_it_gains_nothing_from_noise():
    found, *_ = assess_combination(made_up(0), QUICK)
    assert not found["beats_both"]
    assert found["auc"] == pytest.approx(0.5, abs=0.07)


def combine(model, *tasks, standing="site", **spoken):
    """Each task is its name, its model's id and its score."""
    visit = Visit(pseudonym="p", at=0, clock_trusted=True, microphone="")
    for task, model_id, value in tasks:
        evidence = ModelEvidence(model_id, "", "", "real", 0.5, {}, [], standing)
        visit.add(task, [Observation(kind="", measures={}, score=Score(value, None, evidence))], **spoken)
    return [result.score for result in combined_results(visit, Screener(model))]


def test_a_model_from_the_first_release_still_scores_and_only_from_its_own_validated_parts():
    model = Model(Path(__file__).parents[2] / "released/format_1/models/combined")
    ids = model.card.features
    laugh, vowel = ("posed_laugh", ids["laugh_model"], 0.2), ("vowel", ids["vowel_model"], 0.9)
    assert (model.id, combine(model, laugh, vowel)) == ("combined-50802201a34a", [pytest.approx(0.271594882)])
    assert not combine(model, laugh, vowel, standing="unvalidated")
    assert not combine(model, laugh, ("vowel", "vowel-another", 0.7))
    assert not combine(model, laugh, (*vowel[:2], None))


@pytest.fixture
def manifest(tmp_path):
    """Ten people, each with a vowel and one of the sample's laughs."""
    rows = [[*row, "vowel", "simulated"] for row in vowel_rows(tmp_path)]
    for n, (_, subject, label, *_) in enumerate(list(rows)):
        start, end = (round(16_000 * s) for s in [(4.2, 5.6), (19.2, 20.7), (24.7, 26.2)][n % 3])
        laugh = soxr.resample(SAMPLE[start:end], 16_000, 15_550 + 100 * n)
        rows.append([write_audio(tmp_path / f"l{n}.wav", laugh).name, subject, label, "laugh", "simulated"])
    return write_manifest(tmp_path, rows, "task", "label_origin")


def test_a_trained_combination_scores_laughs_with_vowels_and_can_be_validated(manifest, tmp_path):
    out, quick = (
        tmp_path / "m",
        ("--learner", "logistic", "--copies", 0, "--permutations", 19, "--repeats", 1, "--jobs", 1),
    )
    trained = run("train", "combined", manifest, "--out", out, *quick)
    check = (tmp_path / "v1_0.wav", *["--laughs", tmp_path / "l1.wav"] * 5)
    found = run("vowel", *check, "--model", out)
    assert found["combined_score"] > Model(out).card.threshold
    control = (tmp_path / "v0_0.wav", *["--laughs", tmp_path / "l0.wav"] * 5)
    assert run("vowel", *control, "--model", out)["combined_score"] < Model(out).card.threshold
    assert found["combined"]["model"] == trained["id"]
    assert "simulated labels" in found["notes"][0]

    for folder in (out / "laugh", out / "vowel", out):
        laughline("models", "install", folder, "--state-dir", tmp_path / "state")
    text = laughline("vowel", *check, "--state-dir", tmp_path / "state")
    assert f"Combined score {found['combined_score']:.2f}, " in text
    assert found["combined"]["evidence"] in text
    assert found["laughs"]["evidence"] in text

    given = ("--model", "combined", "--state-dir", tmp_path / "state", "--jobs", 1, "--out", tmp_path / "v")
    with pytest.raises(InputError, match="learnt from all of these people"):
        run("validate", manifest, *given)
    for path in tmp_path.glob("*.wav"):  # as though others had made them
        write_audio(path, read_file(path) * 0.99)
    assert run("validate", manifest, *given)["people"] == 10
    scores = {row["subject"]: row["score"] for row in read_rows(tmp_path / "v/predictions.csv")}
    assert float(scores["P1"]) == pytest.approx(found["combined_score"], abs=0.02)


def test_a_combination_with_speech_reads_only_its_own_task_language_and_text(manifest, tmp_path):
    vowels = [list(row.values())[:4] for row in read_rows(manifest) if row["task"] == "vowel"]
    readings = [[*row, "reading"] for row in speech_rows(tmp_path, ["control", "pd"] * 5)]
    out, options = tmp_path / "m", ("--learner", "logistic", "--copies", 0, "--permutations", 19, "--jobs", 1)
    run(
        "train",
        "combined",
        write_manifest(tmp_path, vowels + readings, "task"),
        "--out",
        out,
        "--language",
        "es",
        "--text",
        "Wind",
        "--repeats",
        1,
        *options,
    )
    model, vowel, speech = Model(out), ("vowel", Model(out / "vowel").id, 0.5), Model(out / "speech").id
    own = {"language": "es", "text": "wind"}
    (low,), (high,) = (combine(model, vowel, ("reading", speech, score), **own) for score in (0.1, 0.9))
    assert low < 0.5 < high
    assert not combine(model, vowel, ("reading", speech, 0.9), language="en", text="wind")
    assert not combine(model, vowel, ("reading", speech, 0.9), language="es", text="market")
    assert not combine(model, vowel, ("talk", speech, 0.9), **own)

    files = tmp_path / vowels[0][0], "--speech", tmp_path / readings[0][0], "--model", out
    stated, unstated = run("vowel", *files, "--language", "es", "--text", "wind"), run("vowel", *files)
    assert 0 < stated["combined_score"] < 1
    assert stated["speech"]["threshold"] == Model(out / "speech").card.threshold
    assert (unstated["combined_score"], unstated["speech"]["threshold"]) == (None, None)
    assert "takes only reading the text “wind”" in unstated["notes"][-1]


def test_both_studies_report_the_combination_and_own_up_to_made_up_labels(manifest, tmp_path, monkeypatch):
    monkeypatch.setattr("laughline_export.cli.study.TrainingPlan", partial(replace, QUICK))
    monkeypatch.setattr("laughline_export.data.cohort_source.COPIES", {"laugh": 0, "vowel": 0})
    studies = {"combined": (), "vowel": ("--repeats", 1, "--shuffles", 1)}
    found = []
    for study, options in studies.items():
        found.append(run("study", study, manifest, "--out", tmp_path / "study", "--jobs", 1, *options))
        page = (tmp_path / "study/report.html").read_text()
        assert "Laughs and vowels together" in page
        assert page.count("With simulated labels") == 1
    assert found[0]["combined"] == found[1]["combined"]
    assert found[0]["combined"]["vowel"]["auc"] > 0.8
    assert "With simulated labels" in found[1]["cohort"]["notes"][0]


def test_a_manifest_without_both_tasks_is_refused(tmp_path):
    manifest = write_manifest(tmp_path, [[*row, "vowel"] for row in vowel_rows(tmp_path)], "task")
    with pytest.raises(InputError, match="too few people have two or more"):
        run("study", "combined", manifest, "--out", tmp_path / "study", "--jobs", 1)
