import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from laughline_export.data.runs import read_runs
from laughline_export.evaluation.learners import forest
from laughline_export.papers.vowel.best import best_nested
from laughline_export.papers.vowel.learners import Forest
from laughline_export.papers.vowel.repeated import Design, cross_validate, summarise
from laughline_export.papers.vowel.selection import RankedInside, shuffled_aucs
from tests.export.cohorts import PLANTED, run, table_rows
from tests.support.cohorts import write_table


def test_the_study_runs_every_experiment_and_finds_a_planted_measure(tmp_path):
    table = write_table(tmp_path / "<b>.csv", rows := table_rows(40, effect=2))
    results = run("study", "vowel", table, "--out", tmp_path, "--repeats", 1, "--shuffles", 1, "--jobs", 1)
    labels, planted = np.array([[row[2], row[rows[0].index(PLANTED)]] for row in rows[1:]]).T
    # Trees get most of what the one measure can give. Best nested is for effects that many measures share.
    assert results["nested"]["auc"] == pytest.approx(roc_auc_score(labels, planted), abs=0.12)
    assert results["paper_protocol"]["auc"] > 0.9
    assert results["paper_protocol"]["features"][0].startswith(PLANTED)
    assert max(results["t_tests"][PLANTED]) < 1e-6
    assert [len(results[name]) for name in ("learners", "curve", "grid", "importance")] == [7, 15, 18, 265]
    page = (tmp_path / "report.html").read_text()
    for expected in ("0.951", "0.898", "0.819", f"{results['nested']['auc']:.3f}", "&lt;b&gt;.csv"):
        assert expected in page


def test_on_noise_the_papers_protocol_is_fooled_and_the_nested_ones_are_not(tmp_path):
    found = []
    for seed in range(4):
        runs = read_runs(write_table(tmp_path / "table.csv", table_rows(40, effect=0, seed=seed)))
        predictors, design = runs.predictors()[1], Design(1, seed=seed)
        nested = cross_validate(RankedInside, predictors, runs.labels, design, "")
        fooled = shuffled_aucs(predictors, runs.labels, design, 1)[0]
        found.append([fooled, nested["auc"], best_nested(runs, design)["auc"]])
    fooled, *honest = np.mean(found, axis=0)
    assert fooled > 0.72
    assert max(honest) < 0.62


def test_best_nested_finds_a_small_effect_that_all_the_measures_share(tmp_path):
    runs = read_runs(write_table(tmp_path / "table.csv", table_rows(80, effect=0)))
    runs.values[runs.labels == 1] += 0.4  # 2.65 SDs in all, of which 60 people can learn an AUC of 0.93
    assert best_nested(runs, Design(1))["auc"] == pytest.approx(0.93, abs=0.05)


def test_the_forest_differs_from_scikit_learns_no_more_than_another_seed_does():
    labels = np.arange(400) % 2
    features = np.random.default_rng(0).normal(size=(400, 25)) + np.outer(labels, np.linspace(0, 1.5, 25))
    ours, theirs, reseeded = (
        each.fit(features[:60], labels[:60]).predict_proba(features[60:])
        for each in (Forest(), forest(), forest(seed=1))
    )
    assert np.abs(ours - theirs).mean() < 1.25 * np.abs(reseeded - theirs).mean()


def test_figures_are_means_over_the_folds_and_repeats_narrow_only_the_papers_interval():
    labels = np.arange(40) % 2
    scores = np.random.default_rng(0).uniform(0, 0.7, 40) + 0.3 * labels
    few, many = (summarise(labels, [scores] * n, Design(n).splits(labels), 0) for n in (3, 60))
    tests = [test for folds in Design(3).splits(labels) for _, test in folds]
    assert few["auc"] == pytest.approx(np.mean([roc_auc_score(labels[t], scores[t]) for t in tests]))
    assert few["f1"] == pytest.approx(np.mean([f1_score(labels[t], scores[t] >= 0.5) for t in tests]))
    assert np.ptp(many["auc_split_interval"]) < np.ptp(few["auc_split_interval"]) / 3
    assert np.ptp(many["auc_interval"]) > 0.7 * np.ptp(few["auc_interval"])
