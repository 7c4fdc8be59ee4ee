"""The unpruned random forest, for the thousands of small fits that a study makes."""

from typing import Any, Self

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from laughline_export.evaluation import Floats, Labels

TREES = 100
_FEW_DRAWS = 400  # up to here, scikit-learn takes longer to check weights than to sort repeated rows


class Forest:
    """RandomForestClassifier's algorithm and trees, without the checks that take most of its time here.

    On labels of 0 and 1, squared error is half of Gini impurity, so both choose the same splits.
    """

    def __init__(self, trees: int = TREES, seed: int = 0, draws: int | None = None) -> None:
        self._count, self._seed, self._draws = trees, seed, draws
        self._trees: list[Any] = []

    def fit(self, features: Floats, labels: Labels, weights: Floats | None = None) -> Self:
        """Each tree draws `draws` rows, or as many as there are, with chances in proportion to `weights`."""
        draws = self._draws or len(labels)
        repeat = draws <= _FEW_DRAWS  # the trees are the same either way
        rows, targets = np.asarray(features, np.float32, "C" if repeat else "F"), labels.astype(np.float64)
        chances = np.ones(len(rows)) if weights is None else weights
        chances = chances / chances.sum()
        random = np.random.RandomState(self._seed)
        grower = DecisionTreeRegressor(max_features="sqrt", random_state=random)
        self._trees = []
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(self._count):
                drawn = random.multinomial(draws, chances)
                if repeat:
                    grower.fit(rows.repeat(drawn, axis=0), targets.repeat(drawn), check_input=False)
                else:
                    grower.fit(rows, targets, drawn.astype(np.float64), check_input=False)
                self._trees.append(grower.tree_)
        return self

    def predict_proba(self, features: Floats) -> Floats:
        rows = np.ascontiguousarray(features, np.float32)
        votes = np.mean([tree.predict(rows).ravel() for tree in self._trees], axis=0)
        return np.column_stack([1 - votes, votes])
