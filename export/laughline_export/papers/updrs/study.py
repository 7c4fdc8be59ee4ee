"""Tests whether the voice estimates UPDRS better than guesses that use no voice."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from lightgbm import LGBMRegressor
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from laughline.data.errors import InputError
from laughline_export.data import Floats, Rows, Subjects
from laughline_export.data.cohort import person_means
from laughline_export.evaluation.bootstrap import interval, resampled_weights
from laughline_export.evaluation.folds import Fold, subject_folds
from laughline_export.papers.updrs.visits import Visits
from laughline_export.parallel import in_parallel

MIN_PEOPLE = 6
FOLDS, INNER_FOLDS = 10, 4
MODELS = ("voice", "first_visit_and_voice")
# The last one keeps the voice from taking credit for the fact that everyone worsens.
BASELINES = ("mean", "first_visit", "first_visit_and_drift")
_VISIT_LENGTH = 0.5  # in days or visit numbers

_BOOSTING: dict[str, Any] = {
    "n_estimators": 60,
    "num_leaves": 4,
    "learning_rate": 0.05,
    "max_bin": 31,
    "n_jobs": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class _Problem:
    features: Floats
    target: Floats
    subjects: Subjects

    def folds(self, rows: Rows, count: int, seed: int) -> list[Fold]:
        found = subject_folds(np.zeros(len(rows), int), self.subjects[rows], folds=count, seed=seed)
        return [(rows[train], rows[test]) for train, test in found]

    def predict(self, regressor: Any, train: Rows, test: Rows) -> Floats:
        """Fit a regressor, with each person weighing the same, and return its estimates for `test`."""
        _, person, counts = np.unique(self.subjects[train], return_inverse=True, return_counts=True)
        features = StandardScaler().fit(self.features[train]).transform(self.features)
        fitted = regressor.fit(features[train], self.target[train], 1 / counts[person])
        return np.asarray(getattr(fitted, "booster_", fitted).predict(features[test]))

    def errors(self, estimates: Floats, rows: Rows) -> Floats:
        """Return each person's mean absolute error."""
        return person_means(np.abs(estimates - self.target[rows]), self.subjects[rows])


def run_study(visits: Visits, *, seed: int = 0) -> dict[str, Any]:
    targets = {
        name: _study_target(visits, values, seed)
        for name, values in visits.targets.items()
        if np.isfinite(values).any()
    }
    if not targets:
        raise InputError(" ".join([f"{visits.source}: no usable recording has a UPDRS.", *visits.notes]))
    return {"source": visits.source, "notes": visits.notes, **targets, "targets": list(targets)}


def _study_target(visits: Visits, values: Floats, seed: int) -> dict[str, Any]:
    known = np.isfinite(values)
    subjects, times, voice, values = (
        each[known] for each in (visits.subjects, visits.times, visits.voice, values)
    )
    names, person = np.unique(subjects, return_inverse=True)
    if len(names) < MIN_PEOPLE:
        raise InputError(
            f"{visits.source}: too few people: {len(names)} have a UPDRS and a usable recording, "
            f"and testing on people held out needs {MIN_PEOPLE}"
        )
    first = times < np.array([times[subjects == name].min() for name in names])[person] + _VISIT_LENGTH
    followed = len(np.unique(subjects[~first])) >= MIN_PEOPLE
    rows = ~first if followed else np.ones(len(values), bool)
    errors = {}
    errors["mean"], errors["voice"] = _errors(_Problem(voice[rows], values[rows], subjects[rows]), seed)
    if followed:
        first_value, first_voice = (
            person_means(each[first], subjects[first])[person] for each in (values, voice)
        )
        change = _Problem((voice - first_voice)[rows], (values - first_value)[rows], subjects[rows])
        errors["first_visit"] = person_means(np.abs(change.target), change.subjects)
        errors["first_visit_and_drift"], errors["first_visit_and_voice"] = _errors(change, seed)
    return {"people": len(errors["mean"]), "recordings": int(rows.sum()), **_compare(errors, seed)}


def _errors(problem: _Problem, seed: int) -> tuple[Floats, Floats]:
    """Return each held-out person's error from the training mean, and from the features."""
    rows = np.arange(len(problem.target))
    folds = problem.folds(rows, FOLDS, seed)
    estimates = np.empty((2, len(rows)))
    chosen = in_parallel(_nested, [(problem, *fold, seed) for fold in folds], "folds")
    for (train, test), from_features in zip(folds, chosen, strict=True):
        estimates[:, test] = problem.predict(DummyRegressor(), train, test), from_features
    return problem.errors(estimates[0], rows), problem.errors(estimates[1], rows)


def _nested(problem: _Problem, train: Rows, test: Rows, seed: int) -> Floats:
    inner = problem.folds(train, INNER_FOLDS, seed)

    def inner_error(fit: Any) -> float:
        return float(np.concatenate([problem.errors(problem.predict(fit, a, b), b) for a, b in inner]).mean())

    candidates = [
        *map(Ridge, (1, 10, 100)),
        LGBMRegressor(min_child_samples=max(2, len(train) // 20), **_BOOSTING),
    ]
    return problem.predict(min(candidates, key=inner_error), train, test)


def _compare(errors: dict[str, Floats], seed: int) -> dict[str, Any]:
    """Return each estimate's error, and each model's gain over each baseline, paired by person.

    A model beats a baseline when the 95% interval of its gain lies above zero.
    """
    count = len(errors["mean"])
    weights = resampled_weights(np.zeros(count, int), np.arange(count), seed=seed) / count

    def estimate(name: str, values: Floats) -> dict[str, Any]:
        return {name: float(values.mean()), f"{name}_interval": interval(weights @ values)}

    gains = {
        model: {name: estimate("gain", errors[name] - errors[model]) for name in BASELINES if name in errors}
        for model in MODELS
        if model in errors
    }
    return {
        "errors": {name: estimate("mae", values) for name, values in errors.items()},
        "gains": gains,
        "beats_baselines": any(
            len(against) == len(BASELINES) and all(each["gain_interval"][0] > 0 for each in against.values())
            for against in gains.values()
        ),
    }
