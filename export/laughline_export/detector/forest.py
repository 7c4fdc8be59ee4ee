"""Fits the laugh forest to the trials' candidates, and scores them by grouped cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier
from tqdm import tqdm

from laughline.data.errors import InputError
from laughline.detect.candidate_features import ENCODER_LAUGHTER
from laughline.detect.detector import CLASSES
from laughline.detect.segmenter import Candidate
from laughline_export.detector.trials import DetectorTrial
from laughline_export.evaluation.folds import subject_folds

FOLDS = 5
_MIN_GROUPS = 2
CLASS_OF = {
    "laugh": "laugh", "laugh in talk": "laugh", "laugh over a broadcast": "laugh",
    # A broadcast's laugh sounds like any other, so calling it `other` would cast doubt on them all.
    "crowd": "crowd", "audience": "crowd", "broadcast laugh": "crowd",
}  # fmt: skip
_HELD_OUT_WEIGHT = 12  # the networks hear these as they will hear a home's, and the rest too surely
# A laugh that the encoder doubts is so like a word that learning from it would let words through.
_MIN_CLARITY = {"laugh": 0.5, "laugh over a broadcast": 0.5, "laugh in talk": 0.8}
_SURE_LAUGH_WEIGHT = 2  # against a burst of amusement, which may be no laugh
# A day holds far more of these than the corpus does.
_WEIGHT_OF = {
    "speech": 12, "broadcast laugh": 3, "laugh over a broadcast": 9, "laugh in talk": 12,
    "cough": 2, "cry": 2, "call": 2, "music": 2, "other": 2,
}  # fmt: skip


@dataclass(frozen=True)
class Rows:
    """One row for each candidate."""

    evidence: NDArray[np.float32]
    classes: NDArray[np.int64]  # into CLASSES
    weights: NDArray[np.float64]
    groups: NDArray[np.str_]
    trials: NDArray[np.int64]


def rows_of(trials: Sequence[DetectorTrial]) -> Rows:
    found = [(index, trial, c) for index, trial in enumerate(trials) for c in trial.candidates]
    classes = np.array([CLASSES.index(CLASS_OF.get(trial.sound, "other")) for _, trial, _ in found], np.int64)
    groups = np.array([trial.source.group for _, trial, _ in found])
    for index, sounds in enumerate(("laugh-like sounds that are not laughs", "laughs")):
        if len(set(groups[classes == index])) < _MIN_GROUPS:
            raise InputError(
                f"too little to learn from: {sounds} were heard from under {_MIN_GROUPS} sources"
            )
    # No one recording may speak for its whole class.
    sizes = Counter(zip(groups.tolist(), classes.tolist(), strict=True))
    weights = np.array([sizes[key] ** -0.5 for key in zip(groups.tolist(), classes.tolist(), strict=True)])
    weights *= [_weight(trial, candidate) for _, trial, candidate in found]
    evidence = np.array([candidate.evidence for _, _, candidate in found])
    return Rows(evidence, classes, weights, groups, np.array([index for index, _, _ in found]))


def _weight(trial: DetectorTrial, candidate: Candidate) -> int:
    if candidate.evidence[ENCODER_LAUGHTER] < _MIN_CLARITY.get(trial.sound, 0):
        return 0
    weight = 1 if trial.setting == "scene" else _WEIGHT_OF.get(trial.sound, 1)
    if CLASS_OF.get(trial.sound) == "laugh" and not trial.source.is_amusement:
        weight *= _SURE_LAUGH_WEIGHT
    return weight * (_HELD_OUT_WEIGHT if trial.source.is_held_out else 1)


def fit_forest(rows: Rows, seed: int, among: NDArray[np.int64] | slice = slice(None)) -> ExtraTreesClassifier:
    evidence, classes, weights = rows.evidence[among], rows.classes[among], rows.weights[among]
    # A weightless row of each class keeps the three columns when a corpus or a fold has no crowd.
    evidence = np.concatenate([evidence, evidence[:1].repeat(len(CLASSES), axis=0)])
    classes, weights = np.r_[classes, np.arange(len(CLASSES))], np.r_[weights, np.zeros(len(CLASSES))]
    forest = ExtraTreesClassifier(
        40, criterion="entropy", max_features=0.5, min_samples_leaf=2, max_leaf_nodes=300, random_state=seed
    )
    return forest.fit(evidence, classes, weights)


def out_of_fold(rows: Rows, seed: int) -> NDArray[np.float64]:
    """Return (rows, classes) probabilities, each from a forest that saw nothing of the row's group."""
    # A group may hold every class, so the folds are balanced by whether it holds a laugh.
    laughs = np.isin(rows.groups, rows.groups[rows.classes == CLASSES.index("laugh")]).astype(np.int64)
    can_balance = min(len(set(rows.groups[laughs == k])) for k in (0, 1)) >= FOLDS
    strata = laughs if can_balance else np.zeros_like(laughs)
    folds = subject_folds(strata, rows.groups, folds=FOLDS, seed=seed)
    probabilities = np.empty((len(rows.classes), len(CLASSES)))
    for train, test in tqdm(folds, "Cross-validating", unit="fold", disable=None):
        probabilities[test] = fit_forest(rows, seed, train).predict_proba(rows.evidence[test])
    return probabilities
