"""Subject-wise cross-validation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from laughline_export.evaluation import Floats, Labels, Rows, Subjects

Fold = tuple[Rows, Rows]  # the rows to train on, and those to test


def people(labels: Labels, subjects: Subjects) -> tuple[Labels, Rows]:
    """Return each person's label, in the order of their sorted names, and each row's person."""
    _, first, person = np.unique(subjects, return_index=True, return_inverse=True)
    return labels[first], person


def subject_folds(labels: Labels, subjects: Subjects, *, folds: int = 10, seed: int = 0) -> list[Fold]:
    """Deal people into folds, evenly by label. There are no more folds than people of the rarer label."""
    person_labels, person = people(labels, subjects)
    folds = min(folds, int(np.unique(person_labels, return_counts=True)[1].min()))
    shuffled = np.random.default_rng(seed).permutation(len(person_labels))
    dealt = shuffled[np.argsort(person_labels[shuffled], kind="stable")]
    fold_of_row = (np.argsort(dealt) % folds)[person]
    return [(np.flatnonzero(fold_of_row != k), np.flatnonzero(fold_of_row == k)) for k in range(folds)]


def decision_scores(learner: Any, features: Floats) -> Floats:
    """Return the probability of label 1. A margin is squashed, so that 0.5 is its boundary too."""
    if hasattr(learner, "predict_proba"):
        return np.asarray(learner.predict_proba(features)[:, 1], np.float64)
    return np.asarray(0.5 + np.arctan(learner.decision_function(features)) / np.pi)


def held_out_scores(
    make_learner: Callable[[], Any], features: Floats, labels: Labels, folds: list[Fold]
) -> Floats:
    """Score each row with a new learner that was fitted to the other folds."""
    scores = np.full(len(labels), np.nan)
    for train, test in folds:
        scores[test] = decision_scores(make_learner().fit(features[train], labels[train]), features[test])
    return scores


def person_means(values: Floats, subjects: Subjects) -> Floats:
    """Return each person's mean value, or mean row, in the order of their sorted names."""
    _, person, counts = np.unique(subjects, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), *values.shape[1:]))
    np.add.at(sums, person, values)
    return np.asarray((sums.T / counts).T)
