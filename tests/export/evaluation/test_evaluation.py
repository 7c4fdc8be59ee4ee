from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as reference
from sklearn.naive_bayes import GaussianNB

from laughline.data.errors import InputError
from laughline_export.evaluation.assessment import HeldOut, assess, caveats
from laughline_export.evaluation.bootstrap import auc_gain, with_intervals
from laughline_export.evaluation.calibration import calibration
from laughline_export.evaluation.confounds import check_confounds
from laughline_export.evaluation.folds import subject_folds
from laughline_export.evaluation.metrics import auc, metrics, ppv_at, roc, weighted_auc
from laughline_export.evaluation.permutation import against_chance, permutation_test
from laughline_export.evaluation.subgroups import age_matched
from laughline_export.evaluation.threshold import sensitivity_first, specificity_first
from laughline_export.papers.vowel.repeated import Design, summarise
from tests.support.cohorts import cohort_of

seeds = st.integers(0, 10_000)


def cohort(seed, people=30, effect=0.2):
    rng = np.random.default_rng(seed)
    labels = np.arange(people) % 2
    return (
        labels,
        (rng.normal(0.4, 0.2, people) + effect * labels).clip(0, 1).round(1),
        np.arange(people).astype(str),
    )


@given(seeds, st.integers(2, 12), st.integers(2, 12))
def test_no_person_is_on_both_sides_and_every_fold_has_both_labels(seed, patients, controls):
    rng = np.random.default_rng(seed)
    person = rng.permutation(
        np.repeat(np.arange(patients + controls), rng.integers(1, 5, patients + controls))
    )
    labels, subjects = (person < patients).astype(int), person.astype(str)
    folds = subject_folds(labels, subjects, seed=seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(labels)))
    for train, test in folds:
        assert not set(subjects[train]) & set(subjects[test])
        assert set(labels[test]) == {0, 1}


@given(seeds)
def test_metrics_agree_with_scikit_learn(seed):
    labels, scores, _ = cohort(seed)
    found, flagged = metrics(labels, scores), scores >= 0.5
    assert [found[name] for name in ("auc", "mcc", "f1", "sensitivity", "specificity")] == pytest.approx(
        [
            reference.roc_auc_score(labels, scores),
            reference.matthews_corrcoef(labels, flagged),
            reference.f1_score(labels, flagged),
            reference.recall_score(labels, flagged),
            reference.recall_score(labels, flagged, pos_label=0),
        ]
    )
    curve, weights = roc(labels, scores), np.random.default_rng(seed).uniform(size=len(labels))
    assert np.trapezoid(curve["sensitivity"], curve["false_positive_rate"]) == pytest.approx(found["auc"])
    expected = reference.roc_auc_score(labels, scores, sample_weight=weights)
    assert weighted_auc(labels, scores, weights) == pytest.approx(expected)


def test_the_papers_figures_are_right_one_time_in_twenty_at_low_prevalence():
    assert ppv_at(0.01, sensitivity=0.83, specificity=0.83) == pytest.approx(0.047, abs=0.001)


def test_copies_of_a_persons_rows_do_not_narrow_an_interval():
    once = cohort(0)
    many = [column.repeat(20) for column in once]
    assert with_intervals(*many)["auc_interval"] == pytest.approx(with_intervals(*once)["auc_interval"])


def test_no_errors_among_a_few_people_is_not_certainty():
    labels, _, subjects = cohort(0, people=10)
    found = with_intervals(labels, labels * 1.0, subjects)
    for name in ("sensitivity", "specificity", "ppv", "npv", "f1"):
        assert found[f"{name}_interval"] == pytest.approx([0.478, 1], abs=1e-3)
    assert found["mcc_interval"] == pytest.approx([2 * 0.478 - 1, 1], abs=1e-3)


def test_a_share_of_people_has_the_exact_interval():
    labels, flagged = np.arange(33) < 13, (np.arange(33) < 10) | (np.arange(33) > 30)
    found = with_intervals(labels * 1, flagged * 1.0, np.arange(33))
    assert found["sensitivity_interval"] == pytest.approx(binomtest(10, 13).proportion_ci())
    assert found["specificity_interval"] == pytest.approx(binomtest(18, 20).proportion_ci())


def test_the_permutation_test_passes_an_effect_and_about_one_null_in_twenty():
    def run(seed, effect):
        labels, scores, subjects = (column.repeat(5) for column in cohort(seed, effect=effect))
        return permutation_test(
            auc(labels, scores), partial(auc, scores=scores), labels, subjects, permutations=99, seed=seed
        )

    assert run(0, 0.4)["p_value"] == 0.01
    assert sum(run(seed, 0)["passed"] for seed in range(60)) <= 7


@pytest.mark.parametrize("effect", [0, 0.5, 3])
def test_ending_hopeless_shuffles_early_changes_no_p_value(effect):
    person = np.arange(30).repeat(2)
    rows = np.random.default_rng(0).normal(size=(60, 1, 2)) + effect * (person % 2)[:, None, None]
    exact, early = (
        against_chance(cohort_of(rows, person % 2, person), GaussianNB, 19, 0, exact_null=each)
        for each in (True, False)
    )
    assert early["p_value"] == exact["p_value"]
    assert np.subtract(early["null"], exact["null"]).min() >= 0
    assert not effect or early["null"] != exact["null"]


@given(seeds, st.sampled_from([0.5, 0.8, 0.9, 1.0]))
def test_the_threshold_meets_its_sensitivity_with_the_best_specificity(seed, target):
    labels, scores, _ = cohort(seed)
    found = metrics(labels, scores, sensitivity_first(labels, scores, target))
    rivals = [metrics(labels, scores, threshold) for threshold in np.unique(scores)]
    assert found["sensitivity"] >= target
    assert found["specificity"] == max(
        each["specificity"] for each in rivals if each["sensitivity"] >= target
    )


def test_calibration_tells_honest_scores_from_overconfident_ones():
    rng = np.random.default_rng(0)
    chances = rng.uniform(size=5000)
    labels = (rng.uniform(size=5000) < chances).astype(int)
    assert calibration(labels, chances)["expected_error"] < 0.02
    assert calibration(labels, chances.round())["expected_error"] > 0.2


def test_only_what_goes_with_the_label_is_flagged():
    labels, scores, _ = cohort(0, people=40, effect=0.4)
    columns = {"age": [None] * 4 + list(scores[4:] * 80), "sex": "ffmm" * 10, "site": "abcb" * 10}
    found = check_confounds(cohort_of(np.zeros((40, 1, 1)), labels, **columns), [scores])
    assert {name: each["flagged"] for name, each in found.items()} == {
        "age": True,
        "sex": False,
        "site": True,
    }
    assert found["age"]["people"] == 36
    assert not check_confounds(cohort_of(np.zeros((40, 1, 1)), labels), [scores])


def test_matching_finds_the_most_pairs_and_not_the_closest():
    ages, labels = np.array([60, 65, 90, 64, 69, np.nan]), np.array([1, 1, 1, 0, 0, 0])
    assert age_matched(ages, labels).tolist() == [0, 1, 3, 4]


def test_a_score_that_only_reads_age_is_exposed():
    labels = np.arange(200) % 2
    ages = np.random.default_rng(0).normal(55 + 15 * labels, 10)
    scores = ages / 100 + np.random.default_rng(1).normal(0, 0.03, 200)
    found = assess(cohort_of(np.zeros((200, 1, 1)), labels, age=ages), [HeldOut(scores, np.full(200, 0.6))])
    assert found["auc"] > 0.8
    assert max(found["auc_age_matched"], found["confounds"]["age"]["adjusted_auc"]) < 0.65
    assert caveats(found)[0].startswith("Age alone predicts the label in this cohort (AUC 0.8")


@pytest.mark.parametrize("kinds", ["ab", "abc"])
def test_a_balanced_confound_is_at_chance(kinds):
    labels, sites = np.arange(24) % 2, [kinds[n // 2 % len(kinds)] for n in range(24)]
    people = cohort_of(np.zeros((24, 1, 1)), labels, site=sites, age=60 + np.arange(24) // 2)
    found = check_confounds(people, [labels * 1.0])
    assert [(each["auc"], each["flagged"]) for each in found.values()] == [(0.5, False)] * 2


@pytest.mark.parametrize("sign", [1, -1])
def test_a_large_imbalance_is_flagged_in_a_small_cohort_whichever_way_it_points(sign):
    ages = 70 + sign * np.array([1, 2, 3, 4, 5, 6, 9.5, 12, 3.5, 4.5, 7, 8, 9, 13, 14, 15])
    labels = np.arange(16) // 8
    found = check_confounds(cohort_of(np.zeros((16, 1, 1)), labels, age=ages), [labels * 1.0])["age"]
    assert found["auc"] == 49 / 64
    assert found["flagged"]


@pytest.mark.parametrize("scores", [[0, 1], [1, 0], [0, 0], [1, 1], [0.1, 0.2], [0.8, 0.9]])
def test_no_interval_has_zero_width(scores):
    labels, scores = np.arange(12) % 2, np.tile(scores, 6) * 1.0
    found = with_intervals(labels, scores, np.arange(12)) | auc_gain(labels, scores, scores)
    found |= {f"paper_{k}": v for k, v in summarise(labels, [scores], Design(1).splits(labels), 0).items()}
    for name in [name for name in found if name.endswith("_interval")]:
        low, high = found[name]
        assert low <= found[name.removesuffix("_interval").removesuffix("_split")] <= high
        assert high - low > 0.1


def test_a_cut_off_from_healthy_people_clears_its_share_of_others():
    rng = np.random.default_rng(0)
    # A threshold among uniform scores is itself the share of all healthy people that it clears.
    for people in (20, 35):
        assert 0.9 < np.mean([specificity_first(rng.random(people)) for _ in range(2000)]) < 0.94
    assert specificity_first(np.full(20, 0.3)) > 0.3
    with pytest.raises(InputError, match="needs 99 healthy people"):
        specificity_first(rng.random(20), 0.99)
    with pytest.raises(InputError, match="highest possible score"):
        specificity_first(np.ones(20))
