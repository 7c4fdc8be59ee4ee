"""How well something other than the voice predicts the label. A model may have learnt that instead."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from laughline_export.data import Floats, Labels
from laughline_export.data.cohort import Cohort
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.evaluation.folds import held_out_scores, subject_folds
from laughline_export.evaluation.learners import logistic, standardised
from laughline_export.evaluation.metrics import auc

_MIN_PEOPLE = 3  # of each label, with the value known
# An imbalance can be learnt whether or not chance made it, so a large one needs no interval to be flagged.
_FLAG_AUC, _FLAG_IF_SURE_AUC = 0.7, 0.6
_REPEATS = 3

Confounds = dict[str, dict[str, Any]]


def check_confounds(cohort: Cohort, scores: Sequence[Floats], seed: int = 0) -> Confounds:
    """Predict the label from each person's age, sex, site, or what else was recorded, alone.

    `adjusted_auc` is the mean AUC of `scores`, each with one value per person, without that thing's share.
    A thing that is known for too few people is left out.
    """
    candidates = {name: _indicators(cohort.column(name)) for name in ("sex", "site")}
    found = {}
    for name, values in ({"age": cohort.column("age")} | candidates | cohort.stacked("nuisances")).items():
        columns = cohort.means(values).reshape(len(cohort.names), -1)
        known = np.isfinite(columns).all(axis=1)
        columns, labels = columns[known], cohort.person_labels[known]
        if np.bincount(labels, minlength=2).min() >= _MIN_PEOPLE:
            adjusted = np.mean([_adjusted_auc(columns, labels, each[known]) for each in scores])
            found[name] = _alone(columns, labels, seed) | {"adjusted_auc": float(adjusted)}
    return found


def confound_caveats(confounds: Mapping[str, Mapping[str, Any]]) -> list[str]:
    return [
        f"{name.replace('_', ' ').capitalize()} alone predicts the label in this cohort "
        f"(AUC {each['auc']:.2f}): the score may reflect that, and not the disease."
        for name, each in confounds.items()
        if each["flagged"]
    ]


def _indicators(values: Sequence[str | None]) -> Any:
    """Return (rows, kinds) indicators of a column such as sex or site, with NaN in the rows of its gaps."""
    kinds = sorted({value for value in values if value is not None}) or [""]
    kinds = kinds[:1] if len(kinds) == 2 else kinds  # one column then says it all
    return np.array([[np.nan if value is None else float(value == k) for k in kinds] for value in values])


def _alone(values: Floats, labels: Labels, seed: int) -> dict[str, Any]:
    """Return how well some values predict the label. One column is ranked as it is; several need a model."""
    names = np.arange(len(labels))
    if values.shape[1] == 1:
        scores = values[:, 0] if auc(labels, values[:, 0]) >= 0.5 else -values[:, 0]
    else:
        learner = partial(standardised, logistic(class_weight="balanced"))
        splits = [subject_folds(labels, names, folds=5, seed=seed + repeat) for repeat in range(_REPEATS)]
        repeats = [held_out_scores(learner, values, labels, folds) for folds in splits]
        scores = np.mean(repeats, axis=0).round(9)  # so that rounding errors break no tie
        # With nothing to learn, holding a person out tips the rest the other way: the AUC falls below 0.5.
        scores = scores if auc(labels, scores) > 0.5 else np.zeros(len(labels))
    found = with_intervals(labels, scores, names, seed=seed)
    least = _FLAG_IF_SURE_AUC if found["auc_interval"][0] > 0.5 else _FLAG_AUC
    figures = {name: found[name] for name in ("auc", "auc_interval")}
    return figures | {"people": len(labels), "flagged": found["auc"] >= least}


def _adjusted_auc(columns: Floats, labels: Labels, scores: Floats) -> float:
    """Take from each score what the confound explains among people of one label, and test what is left."""
    centred = columns - np.array([columns[labels == label].mean(axis=0) for label in (0, 1)])[labels]
    return auc(labels, scores - columns @ np.linalg.lstsq(centred, scores, rcond=1e-8)[0])
