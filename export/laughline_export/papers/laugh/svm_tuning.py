"""What the paper leaves to later: the linear SVM's weights, and SVMs tuned inside the folds."""

from collections import Counter
from itertools import product
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from laughline_export.data import Floats, Labels, Subjects
from laughline_export.evaluation.folds import Fold, decision_scores, subject_folds
from laughline_export.evaluation.learners import standardised, unchecked
from laughline_export.papers.laugh.learners import KERNELS, learner
from laughline_export.parallel import in_parallel

_INNER_FOLDS = 4
# (kernel, gamma as a multiple of 1 / features, C). The simplest come first, and win ties.
_GRID = [*product(["linear", "cubic"], [1], [0.1, 1, 10]), *product(["radial"], [0.25, 1, 4], [1, 10])]
_KERNELS = KERNELS | {"linear": {"kernel": "poly", "degree": 1}}  # so that gamma scales it as well


def linear_weights(
    features: Floats, names: list[str], labels: Labels, folds: list[Fold]
) -> list[dict[str, Any]]:
    """Return each standardised feature's weight over the folds, largest first; patients are positive."""
    svms = (learner("linear").fit(features[train], labels[train])[-1] for train, _ in folds)
    weights = np.array([svm.coef_[0] for svm in svms])
    means, spreads = weights.mean(axis=0), weights.std(axis=0)
    return [{"feature": names[i], "weight": means[i], "sd": spreads[i]} for i in np.argsort(-np.abs(means))]


def nested_svm(
    features: Floats, labels: Labels, subjects: Subjects, folds: list[Fold], seed: int
) -> tuple[Floats, dict[str, int]]:
    """Return held-out scores of SVMs tuned inside each training fold, and how often each setting won."""
    calls = [(features[train], labels[train], subjects[train], features[test], seed) for train, test in folds]
    outcomes = in_parallel(_tuned_scores, calls, "SVM settings")
    scores = np.empty(len(labels))
    for (_, test), (fold_scores, _) in zip(folds, outcomes, strict=True):
        scores[test] = fold_scores
    return scores, dict(Counter(setting for _, setting in outcomes).most_common())


def _tuned_scores(
    features: Floats, labels: Labels, subjects: Subjects, unseen: Floats, seed: int
) -> tuple[Floats, str]:
    grid = [
        _KERNELS[kernel] | {"gamma": gamma / features.shape[1], "C": cost} for kernel, gamma, cost in _GRID
    ]
    search = GridSearchCV(
        standardised(SVC()),
        [{f"svc__{name}": [value] for name, value in settings.items()} for settings in grid],
        scoring="roc_auc",
        cv=subject_folds(labels, subjects, folds=_INNER_FOLDS, seed=seed),
    )
    with unchecked():
        search.fit(np.asarray_chkfinite(features), labels)
    kernel, gamma, cost = _GRID[search.best_index_]
    name = f"{kernel}, C = {cost:g}" + (f", γ = {gamma:g} / features" if kernel == "radial" else "")
    return decision_scores(search, unseen), name
