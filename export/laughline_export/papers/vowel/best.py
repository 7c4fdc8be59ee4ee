"""`best_nested`: the choice of features and learner is made inside each training fold.

The candidates were fixed before any was run. Changing them after seeing a result would undo the nesting.
"""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np
from sklearn.svm import SVC

from laughline_export.data import Floats, Labels, Rows
from laughline_export.data.runs import Runs
from laughline_export.evaluation.folds import Fold, decision_scores
from laughline_export.evaluation.learners import logistic, unchecked
from laughline_export.evaluation.metrics import auc
from laughline_export.papers.vowel.repeated import Design, summarise
from laughline_export.parallel import in_parallel

AVERAGED = 3  # on 60 people the single winner is largely luck, so the best few share the vote
_INNER = Design(repeats=1, folds=5)
_STRONGEST = 15


def _within_sex(runs: Runs, train: Rows) -> Floats:
    means = runs.values.mean(axis=1)
    for sex in np.unique(runs.female):
        alike = train[runs.female[train] == sex]
        means[runs.female == sex] -= runs.values[alike if len(alike) else train].mean(axis=(0, 1))
    return np.asarray(means)


def _strongest(runs: Runs, train: Rows) -> Floats:
    means = _standardised(runs.averaged(), train)
    return means[:, np.argsort(-np.abs(runs.labels[train] @ means[train]))[:_STRONGEST]]


# Each gives everyone's features, and learns only from the people in `train`.
FEATURES: dict[str, Callable[[Runs, Rows], Floats]] = {
    "the mean of the runs": lambda runs, _: runs.averaged(),
    "the mean of the runs, centred within each sex": _within_sex,
    f"the {_STRONGEST} means that differ most": _strongest,
    "every predictor": lambda runs, _: runs.predictors()[1],
}
LEARNERS: dict[str, Callable[[], Any]] = {
    "Logistic regression (C = 0.1)": lambda: logistic(0.1),
    "Logistic regression (C = 1)": lambda: logistic(1),
    "SVM": SVC,
}
CANDIDATES = list(product(FEATURES, LEARNERS))


def best_nested(runs: Runs, design: Design) -> dict[str, Any]:
    splits = design.splits(runs.labels)
    outcomes = in_parallel(_repeat, [(runs, folds) for folds in splits], "best nested")
    shares = np.mean([chosen for _, chosen in outcomes], axis=0).tolist()
    found = summarise(runs.labels, [scores for scores, _ in outcomes], splits, design.seed)
    names = [f"{learner} on {features}" for features, learner in CANDIDATES]
    return found | {"chosen": dict(zip(names, shares, strict=True))}


def _repeat(runs: Runs, folds: list[Fold]) -> tuple[Floats, Floats]:
    scores, chosen = np.empty(len(runs.labels)), np.zeros(len(CANDIDATES))
    for train, test in folds:
        best = _choose(runs, train)
        scores[test] = _candidate_scores(runs, train, test, best).mean(axis=0)
        chosen[best] += 1 / len(folds)
    return scores, chosen


def _choose(runs: Runs, people: Rows) -> Rows:
    labels: Labels = runs.labels[people]
    scores = np.empty((len(CANDIDATES), len(people)))
    for train, test in _INNER.splits(labels)[0]:
        scores[:, test] = _candidate_scores(runs, people[train], people[test], range(len(CANDIDATES)))
    return np.argsort([-auc(labels, each) for each in scores], kind="stable")[:AVERAGED]


def _candidate_scores(runs: Runs, train: Rows, test: Rows, wanted: Iterable[int]) -> Floats:
    """Return (wanted, test) scores."""
    views = {name: _standardised(view(runs, train), train) for name, view in FEATURES.items()}
    pairs = [(views[CANDIDATES[index][0]], LEARNERS[CANDIDATES[index][1]]) for index in wanted]
    with unchecked():
        return np.array(
            [decision_scores(make().fit(x[train], runs.labels[train]), x[test]) for x, make in pairs]
        )


def _standardised(features: Floats, train: Rows) -> Floats:
    spread = features[train].std(axis=0)
    return np.asarray((features - features[train].mean(axis=0)) / np.where(spread > 0, spread, 1))
