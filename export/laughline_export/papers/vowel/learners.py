"""The paper's seven learners. It states no settings, so these are fixed here and are never tuned."""

from collections.abc import Callable
from typing import Any, Self

import lightgbm
import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

from laughline_export.data import Floats, Labels
from laughline_export.evaluation.learners import L1_SOLVER, TREES, logistic, standardised

_ROUNDS = 100
_LEAF_PEOPLE = 10  # LightGBM's own 20 would leave 60 people a single split
_MOST_LEAVES = 31  # LightGBM's own


class Boosted:
    """LightGBM, through its native interface, which costs less for thousands of small fits."""

    def __init__(self, **changes: float) -> None:
        self._settings = {"learning_rate": 0.05, "feature_fraction": 0.3, "bagging_freq": 1, **changes}

    def fit(self, features: Floats, labels: Labels) -> Self:
        leaf_people = max(1, min(_LEAF_PEOPLE, len(labels) // 4))
        settings = self._settings | {
            "objective": "binary",
            "min_data_in_leaf": leaf_people,
            # Memory is set aside for each leaf, so ask for few more than these people can fill.
            "num_leaves": min(_MOST_LEAVES, len(labels) // leaf_people + 2),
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


class Forest:
    """A random forest of scikit-learn's trees. On 60 people, its own forest takes five times as long."""

    def fit(self, features: Floats, labels: Labels) -> Self:
        rng, single = np.random.RandomState(0), features.astype(np.float32)
        # On labels of 0 and 1, squared error splits as Gini impurity does, and each tree checks less.
        self._trees = [
            DecisionTreeRegressor(max_features="sqrt", random_state=rng).fit(
                single[drawn], labels[drawn], check_input=False
            )
            for drawn in rng.randint(len(labels), size=(TREES, len(labels)))
        ]
        return self

    def predict_proba(self, features: Floats) -> Floats:
        single = features.astype(np.float32)
        ill = np.mean([tree.predict(single, check_input=False) for tree in self._trees], axis=0)
        return np.column_stack([1 - ill, ill])


RIVALS: dict[str, Callable[[], Any]] = {
    "XGBoost": lambda: XGBClassifier(
        n_estimators=_ROUNDS, learning_rate=0.05, colsample_bytree=0.3, tree_method="exact", n_jobs=1
    ),
    "Random forest": Forest,
    "SVM": lambda: standardised(SVC()),
    "kNN": lambda: standardised(KNeighborsClassifier(algorithm="brute")),
    "LASSO": lambda: standardised(logistic(l1_ratio=1, solver=L1_SOLVER, random_state=0)),
    "Logistic regression": lambda: standardised(logistic()),
}
