import json

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from laughline.features.settings import BANKS, CepstralSettings
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.evaluation.folds import subject_folds
from laughline_export.papers.laugh.experiments import Experiment, StudyProtocol
from laughline_export.papers.laugh.gaussian import gaussian_protocol
from laughline_export.papers.laugh.learners import obstacle
from laughline_export.papers.laugh.svm_tuning import linear_weights, nested_svm
from laughline_export.report.evidence import worth_of_a_positive
from tests.support.cohorts import synthetic_cohort
from tests.support.environment import program
from tests.support.in_process import run


def test_one_command_gives_the_whole_paper_in_a_page_that_all_can_read(tmp_path):
    manifest, out = synthetic_cohort(tmp_path / "cohort"), tmp_path / "study"
    small = ["--trees", 8, "--folds", 2, "--permutations", 19, "--gaussian-vectors", 100, "--jobs", 1]
    results = json.loads(run("study", "laugh", manifest, "--out", out, "--full", "--json", *small))

    assert results == json.loads((out / "results.json").read_text())
    sizes = {
        "table_2": 36,
        "table_3": 36,
        "table_4": 12,
        "table_5": 18,
        "table_6": 3,
        "knn": 30,
        "pitch": 4,
        "mlp": 3,
    }
    for tables in (results["tables"], results["gaussian_protocol"]["tables"]):
        assert {name: sum("mcc" in row for row in rows) for name, rows in tables.items()} == sizes
    assert results["gaussian_protocol"]["folds"] == results["protocol"]["folds"] == 2
    papers_size = next(row for row in results["sweep"] if (row["filters"], row["coefficients"]) == (26, 13))
    assert results["tables"]["table_6"][0]["auc"] == papers_size["auc"] > 0.9
    assert results["per_laugh"]["auc"] == round(papers_size["auc"], 4)
    assert [point["laughs"] for point in results["by_laugh_count"]] == [1, 2]
    assert (results["labels"], len(results["linear_weights"])) == ("simulated", 156)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        page.goto((out / "report.html").as_uri())
        assert "simulated" in page.inner_text("h1")
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 8
        assert Axe().run(page).violations_count == 0


def test_an_ablation_takes_the_columns_that_it_names():
    names = np.array([CepstralSettings().names])
    taken = Experiment("hfcc", tracks=("d",), moments=("sd", "kurtosis")).inputs(
        {"hfcc": names}, np.zeros((1, 8))
    )
    assert taken[0].tolist() == [f"d{index}_{moment}" for moment in ("sd", "kurtosis") for index in range(13)]


@pytest.fixture
def meaningless():
    return np.random.default_rng(0).normal(size=(60, 156)), np.arange(60) % 2, np.arange(60).astype(str)


def test_the_gaussian_protocol_succeeds_on_labels_that_mean_nothing(meaningless):
    features, labels, subjects = meaningless
    protocol = StudyProtocol(trees=30, gaussian_vectors=1000)
    results = gaussian_protocol(dict.fromkeys(BANKS, features), features[:, :8], labels, subjects, protocol)
    assert min(results["forest"]["auc"], results["shuffled"]["auc"]) > 0.8


def test_the_svm_search_never_sees_the_labels_that_it_is_tested_on(meaningless):
    features, labels, subjects = meaningless
    folds = subject_folds(labels, subjects, folds=2)
    (_, test), flipped = folds[0], labels.copy()
    flipped[test] = 1 - labels[test]
    first, second = (nested_svm(features, each, subjects, folds, 0)[0] for each in (labels, flipped))
    np.testing.assert_array_equal(first[test], second[test])


def test_the_largest_weight_is_the_feature_that_matters(meaningless):
    features, labels, subjects = meaningless
    features[:, 14] -= 3 * labels
    top = linear_weights(features, CepstralSettings().names, labels, subject_folds(labels, subjects))[0]
    assert top["feature"] == "c1_sd"
    assert top["weight"] < 0


def test_a_learner_that_cannot_be_fitted_says_why():
    lopsided = np.array([1] * 2 + [0] * 7)
    assert "quarter" in obstacle("nu_linear", lopsided)
    assert "neighbours" in obstacle("knn_10", lopsided)
    assert obstacle("linear", lopsided) is None


def test_twenty_cleared_controls_do_not_make_every_positive_right():
    labels = np.arange(40) % 2
    perfect = with_intervals(labels, labels * 1.0, np.arange(40).astype(str))
    assert "between 5% and 100%" in worth_of_a_positive(perfect)
