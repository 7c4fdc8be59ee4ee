"""The screening model: one learner or the mean of several, and its calibration."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from lightgbm import LGBMClassifier
from scipy.special import expit

from laughline_export.data import Floats, Labels
from laughline_export.evaluation.learners import forest, logistic, network, standardised, unchecked
from laughline_export.screening.plan import TrainingPlan

LEARNERS = {  # the quickest to fit comes first
    "logistic": "an L2 logistic regression",
    "mlp": "a small neural network",
    "lightgbm": "LightGBM",
    "forest": "a random forest",
}
# The rows that each tree draws. More would mostly be copies of the same sounds, and fewer save no time.
_DRAWS_PER_PERSON, _FEWEST_DRAWS = 3, 200
_FLATTEST_SLOPE = 0.1  # with no signal the fitted slope may be negative, which would reverse the scores


class Ensemble:
    def __init__(self, plan: TrainingPlan) -> None:
        self._plan = plan
        self.members: list[Any] = []

    def fit(self, rows: Floats, labels: Labels, weights: Floats | None = None) -> Self:
        """Fit every member. Each person's weights should sum to 1, so that copies add no evidence."""
        single = np.asarray_chkfinite(rows, np.float32)
        weights = np.ones(len(rows)) if weights is None else weights
        with unchecked():
            self.members = [self._fit(name, single, labels, weights) for name in self._plan.learners]
        return self

    def predict_proba(self, rows: Floats) -> Floats:
        votes = np.mean([vote(member, rows) for member in self.members], axis=0)
        return np.column_stack([1 - votes, votes])

    def _fit(self, name: str, rows: Any, labels: Labels, weights: Floats) -> Any:
        people, seed = weights.sum(), self._plan.seed
        if name == "logistic":
            return standardised(logistic(0.2)).fit(rows, labels, logisticregression__sample_weight=weights)
        if name == "mlp":
            return standardised(network(seed)).fit(rows, labels, mlpclassifier__sample_weight=weights)
        if name == "forest":
            draws = min(len(rows), max(_FEWEST_DRAWS, round(_DRAWS_PER_PERSON * people)))
            trees = forest(self._plan.trees, seed, max_samples=draws)
        else:
            trees = LGBMClassifier(
                n_estimators=150,
                learning_rate=0.05,
                num_leaves=6,
                colsample_bytree=0.3,
                min_child_samples=max(1, round(len(rows) / people * min(5, people / 8))),
                max_bin=31,
                random_state=seed,
                n_jobs=1,
                verbose=-1,
            )
        return trees.fit(rows, labels, sample_weight=weights / weights.mean())


def vote(member: Any, rows: Floats) -> Floats:
    single = rows.astype(np.float32)  # as the device has them
    if isinstance(member, LGBMClassifier):
        return np.asarray(member.booster_.predict(single, num_threads=1))
    return np.asarray(member.predict_proba(single)[:, 1])


@dataclass(frozen=True)
class Platt:
    """Maps votes to the share of patients among people with that vote, where half of all are patients."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, held_out_votes: Floats, labels: Labels, weights: Floats) -> Self:
        centre = np.average(held_out_votes, weights=weights)
        fitted = logistic(10).fit((held_out_votes - centre)[:, None], labels, weights)
        slope = max(float(fitted.coef_[0, 0]), _FLATTEST_SLOPE)
        return cls(slope, float(fitted.intercept_[0] - slope * centre))

    def __call__(self, votes: Floats) -> Floats:
        return np.asarray(expit(self.slope * votes + self.intercept))
