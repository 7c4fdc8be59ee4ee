"""The paper's seven learners. It states no settings, so these are fixed here and are never tuned."""

from collections.abc import Callable
from typing import Any, Self

import lightgbm
import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from laughline_export.data import Floats, Labels
from laughline_export.evaluation.learners import L1_SOLVER, forest, logistic, standardised

_ROUNDS = 100
_LEAF_PEOPLE = 10  # LightGBM's own 20 would leave 60 people a single split


class Boosted:
    """LightGBM, through its native interface, which costs less for thousands of small fits."""

    def __init__(self, **changes: float) -> None:
        self._settings = {"learning_rate": 0.05, "feature_fraction": 0.3, "bagging_freq": 1, **changes}

    def fit(self, features: Floats, labels: Labels) -> Self:
        settings = self._settings | {
            "objective": "binary",
            "min_data_in_leaf": max(1, min(_LEAF_PEOPLE, len(labels) // 4)),
            "num_threads": 1,
            "force_col_wise": True,
            "enable_bundle": False,  # no predictor is sparse
            "verbose": -1,
        }
        self._booster = lightgbm.Booster(settings, lightgbm.Dataset(features, labels, params=settings))
        for _ in range(_ROUNDS):
            self._booster.update()
        return self

    def predict_proba(self, features: Floats) -> Floats:
        ill = np.asarray(self._booster.predict(features, num_threads=1))
        return np.column_stack([1 - ill, ill])

    def importance(self) -> Floats:
        """Return each predictor's share of the model's gain."""
        gain = self._booster.feature_importance("gain")
        return np.asarray(gain / (gain.sum() or 1))


RIVALS: dict[str, Callable[[], Any]] = {
    "XGBoost": lambda: XGBClassifier(
        n_estimators=_ROUNDS, learning_rate=0.05, colsample_bytree=0.3, n_jobs=1
    ),
    "Random forest": forest,
    "SVM": lambda: standardised(SVC()),
    "kNN": lambda: standardised(KNeighborsClassifier(algorithm="brute")),
    "LASSO": lambda: standardised(logistic(l1_ratio=1, solver=L1_SOLVER, random_state=0)),
    "Logistic regression": lambda: standardised(logistic()),
}
