"""Cross-validation that holds out whole people."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold

from laughline_export.data import Floats, Labels, Rows, Subjects
from laughline_export.data.cohort import people
from laughline_export.evaluation.learners import unchecked

Fold = tuple[Rows, Rows]  # the rows to train on, and those to test


def subject_folds(labels: Labels, subjects: Subjects, *, folds: int = 10, seed: int = 0) -> list[Fold]:
    """Deal people into folds, evenly by label. There are no more folds than people of the rarer label.

    StratifiedGroupKFold balances rows, and so can leave a fold with no patient.
    """
    person_labels, person = people(labels, subjects)
    folds = min(folds, int(np.unique(person_labels, return_counts=True)[1].min()))
    splits = StratifiedKFold(folds, shuffle=True, random_state=seed).split(person_labels, person_labels)
    tested = [np.isin(person, test) for _, test in splits]
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]


def decision_scores(learner: Any, features: Floats) -> Floats:
    """Return the probability of label 1. A margin is squashed, so that 0.5 is its boundary too."""
    if hasattr(learner, "predict_proba"):
        return np.asarray(learner.predict_proba(features)[:, 1], np.float64)
    return np.asarray(0.5 + np.arctan(learner.decision_function(features)) / np.pi)


def held_out_scores(
    make_learner: Callable[[], Any], features: Floats, labels: Labels, folds: list[Fold]
) -> Floats:
    """Score each row with a new learner that was fitted to the other folds."""
    features, scores = np.asarray_chkfinite(features), np.full(len(labels), np.nan)
    with unchecked():
        for train, test in folds:
            scores[test] = decision_scores(make_learner().fit(features[train], labels[train]), features[test])
    return scores
