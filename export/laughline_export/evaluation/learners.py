"""The scikit-learn learners that training, the studies and the confound check share."""

from functools import partial
from typing import Any

import sklearn  # it loads `ensemble` and `neural_network` on first use, which `validate` never makes
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

TREES = 100
# scikit-learn 1.10 replaces C with its inverse, alpha, and liblinear with a solver that earlier ones lack.
_HAS_ALPHA = hasattr(LogisticRegression(), "alpha")
L1_SOLVER = "newton-cd" if _HAS_ALPHA else "liblinear"
# For thousands of small fits with fixed settings, to finite values: checks are much of their time.
unchecked = partial(sklearn.config_context, skip_parameter_validation=True, assume_finite=True)


def forest(trees: int = TREES, seed: int = 0, **options: Any) -> Any:
    return sklearn.ensemble.RandomForestClassifier(trees, random_state=seed, **options)


def logistic(c: float = 1.0, **options: Any) -> Any:
    penalty = {"alpha": 1 / c} if _HAS_ALPHA else {"C": c}
    return LogisticRegression(max_iter=1000, **penalty, **options)


def network(seed: int = 0) -> Any:
    """Return a network with one small hidden layer and a strong penalty, since cohorts are small."""
    return sklearn.neural_network.MLPClassifier(
        (16,), "tanh", solver="lbfgs", alpha=3, max_iter=2000, tol=1e-3, random_state=seed
    )


def standardised(learner: Any) -> Any:
    return make_pipeline(StandardScaler(), learner)
