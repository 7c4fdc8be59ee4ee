from dataclasses import replace

import numpy as np
import pytest

from laughline.models.runtime import Session
from laughline_export.evaluation.assessment import assess
from laughline_export.evaluation.metrics import auc
from laughline_export.screening.ensemble import LEARNERS, Ensemble, Platt
from laughline_export.screening.fitting import cross_validate, outer_folds, weighted_rows
from laughline_export.screening.graph import export
from laughline_export.screening.plan import TrainingPlan
from tests.support.cohorts import cohort_of

LOGISTIC = TrainingPlan(("logistic",), repeats=1)


@pytest.mark.parametrize("learners", [("forest",), ("lightgbm",), tuple(LEARNERS)])
def test_the_export_matches_python_on_rows_that_it_was_not_checked_on(learners):
    rows, fresh = np.random.default_rng(0).standard_normal((2, 80, 6))
    ensemble, platt = Ensemble(TrainingPlan(learners)).fit(rows, (rows[:, 0] > 0) * 1), Platt(5, -2)
    found = Session(export(ensemble, platt, rows)).run(fresh)
    assert found[:, 1] == pytest.approx(platt(ensemble.predict_proba(fresh)[:, 1]), abs=1e-4)
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.ptp(found[:, 1]) > 0.5


def test_the_export_keeps_a_split_between_two_neighbouring_floats():
    labels = np.arange(80) % 2
    rows = (1 + (1 + labels[:, None]) * np.finfo(np.float32).eps).astype(np.float32)
    ensemble = Ensemble(TrainingPlan(("lightgbm",))).fit(rows, labels)
    assert auc(labels, Session(export(ensemble, Platt(5, -2), rows)).run(rows)[:, 1]) == 1


def test_recognising_a_person_earns_nothing():
    rng = np.random.default_rng(0)
    versions = rng.standard_normal((40, 1, 60)).repeat(2, axis=0) + 0.01 * rng.standard_normal((80, 3, 60))
    cohort = cohort_of(versions, (np.arange(40) % 2).repeat(2), np.arange(40).repeat(2))
    held_out = cross_validate(cohort, LOGISTIC).held_out
    assert auc(cohort.person_labels, cohort.means(held_out.scores)) < 0.7


def test_calibration_recovers_the_true_chances_and_never_reverses_the_scores():
    rng = np.random.default_rng(0)
    votes = rng.random(4000)
    labels = (rng.random(4000) < Platt(6, -2)(votes)) * 1
    assert Platt.fit(votes, labels, np.ones(4000))(votes) == pytest.approx(Platt(6, -2)(votes), abs=0.03)
    assert Platt.fit(votes, 1 - labels, np.ones(4000)).slope > 0


@pytest.fixture
def cohort():
    person = np.repeat(np.arange(30), [9] + [1] * 29)
    versions = np.random.default_rng(0).normal(size=(38, 3, 5)) + (person < 10)[:, None, None]
    return cohort_of(versions, person < 10, person)


@pytest.mark.parametrize("fold", [0, 7])
def test_a_folds_threshold_and_scores_owe_nothing_to_the_people_it_holds_out(cohort, fold):
    _, test = outer_folds(cohort, LOGISTIC.seed)[fold]
    rows = [
        (person, replace(example, copies=np.full((2, 5), 9.0)) if row in test else example)
        for row, (person, example) in enumerate(cohort.rows)
    ]
    before, after = (cross_validate(each, LOGISTIC).held_out for each in (cohort, replace(cohort, rows=rows)))
    for name in ("scores", "thresholds"):
        assert np.flatnonzero(getattr(before, name) == getattr(after, name)).tolist() == test.tolist()


def test_a_person_who_laughs_a_lot_weighs_no_more(cohort):
    _, labels, weights = weighted_rows(cohort)
    assert weights[:27].sum() == pytest.approx(weights[27:30].sum())
    assert weights[labels == 1].sum() == pytest.approx(weights[labels == 0].sum()) == 15


def test_a_score_is_said_to_move_only_on_the_examples_that_were_probed():
    labels = np.arange(60) % 2
    cohort = cohort_of(np.random.default_rng(0).uniform(size=(60, 1, 2)) + labels[:, None, None], labels)
    rows = [
        (person, replace(each, probes={"same": each.inputs, "refused": each.inputs * np.nan}))
        for person, each in cohort.rows[-5:]
    ]
    cohort = replace(cohort, rows=[*cohort.rows[:-5], *rows])
    assert assess(cohort, [cross_validate(cohort, LOGISTIC).held_out])["movement"] == {
        "same": {"tested": 5, "scored": 1, "median": 0, "p90": 0, "bias": 0, "auc": 1},
        "refused": {"tested": 5, "scored": 0},
    }


@pytest.mark.parametrize(("people", "asked", "repeats"), [(148, 0, 3), (150, 0, 1), (150, 5, 5)])
def test_a_large_cohort_of_vowels_is_dealt_into_folds_once_unless_more_is_asked(people, asked, repeats):
    cohort = cohort_of(np.zeros((people, 1, 1)), np.arange(people) % 2)
    cohort = replace(cohort, inputs=replace(cohort.inputs, kind="vowel"))
    assert TrainingPlan(repeats=asked).for_cohort(cohort).repeats == repeats
