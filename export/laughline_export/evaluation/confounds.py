"""How well something other than the voice predicts the label. A model may have learnt that instead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from laughline_export.evaluation import Floats, Labels, Rows, Subjects
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.evaluation.folds import held_out_scores, people, person_means, subject_folds
from laughline_export.evaluation.forest import Forest

AGE_MATCH_YEARS = 5
_MIN_PEOPLE = 3  # of each label, with the value known
_FLAG_AUC = 0.6
_REPEATS = 3


@dataclass(frozen=True)
class Confound:
    """`flagged` means that the AUC is 0.6 or more, and that its interval lies above chance."""

    auc: float
    auc_interval: list[float]
    people: int
    flagged: bool


def categories(values: Sequence[str | None]) -> Floats:
    """Return (rows, kinds) indicators of a column such as sex or site, with NaN in the rows of its gaps."""
    kinds = sorted({value for value in values if value is not None}) or [""]
    return np.array([[np.nan if value is None else float(value == k) for k in kinds] for value in values])


def check_confounds(
    candidates: Mapping[str, Floats], labels: Labels, subjects: Subjects, *, seed: int = 0
) -> dict[str, Confound]:
    """Predict each held-out person's label from each candidate alone.

    A candidate is (rows,) or (rows, columns), with NaN for gaps. One known for too few people is left out.
    """
    found = {}
    for name, values in candidates.items():
        columns = np.asarray(values, np.float64).reshape(len(labels), -1)
        known = np.isfinite(columns).all(axis=1)
        person_labels, _ = people(labels[known], subjects[known])
        if np.bincount(person_labels, minlength=2).min() >= _MIN_PEOPLE:
            found[name] = _check(person_means(columns[known], subjects[known]), person_labels, seed)
    return found


def age_matched(ages: Floats, labels: Labels, *, years: float = AGE_MATCH_YEARS) -> Rows:
    """Given one row per person, return those in the largest set of patient-control pairs alike in age."""
    patients, controls = (np.flatnonzero((labels == label) & np.isfinite(ages)) for label in (1, 0))
    gaps = np.abs(ages[patients, None] - ages[controls])
    left, right = linear_sum_assignment(np.where(gaps <= years, gaps, years * len(ages) + 1))
    close = gaps[left, right] <= years
    return np.sort(np.concatenate([patients[left[close]], controls[right[close]]]))


def _linear() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))


def _check(values: Floats, labels: Labels, seed: int) -> Confound:
    names = np.arange(len(labels)).astype(str)
    is_spectrum = values.shape[1] > 2 and len(np.unique(values)) > len(values)
    learner = Forest if is_spectrum else _linear
    splits = [subject_folds(labels, names, folds=5, seed=seed + repeat) for repeat in range(_REPEATS)]
    scores = np.mean([held_out_scores(learner, values, labels, folds) for folds in splits], axis=0)
    found = with_intervals(labels, scores.round(9), names, seed=seed)
    flagged = found["auc"] >= _FLAG_AUC and found["auc_interval"][0] > 0.5
    return Confound(found["auc"], found["auc_interval"], len(labels), flagged)
