"""Tests whether a result could have come from labels that mean nothing."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from laughline_export.data import Floats, Labels, Subjects
from laughline_export.data.cohort import Cohort, people, person_means
from laughline_export.evaluation.folds import held_out_scores, subject_folds
from laughline_export.evaluation.metrics import auc
from laughline_export.parallel import in_parallel

SIGNIFICANCE = 0.05
_FOLDS = 5
_BATCH = 50


def shuffled_labels(labels: Labels, subjects: Subjects, rng: np.random.Generator) -> Labels:
    """Deal the labels out again among people; each person's rows still share one."""
    person_labels, person = people(labels, subjects)
    return rng.permutation(person_labels)[person]


def fewer_trees(trees: int) -> int:
    """Return a quarter of the trees, for real and shuffled labels alike: a test fits hundreds of forests."""
    return math.ceil(trees / 4)


def against_chance(
    cohort: Cohort, learner: Callable[[], Any], permutations: int, seed: int, *, exact_null: bool = True
) -> dict[str, Any]:
    """Test the AUC per person of a learner on the examples as recorded.

    Without `exact_null`, a shuffle ends once it cannot reach the real AUC. The p-value is the same.
    """
    statistic = partial(_person_auc, learner, cohort.versions[:, 0], cohort.subjects, seed)
    observed = statistic(cohort.labels)
    shuffled = statistic if exact_null else partial(statistic, to_reach=observed)
    return permutation_test(observed, shuffled, cohort.labels, cohort.subjects, permutations, seed)


def permutation_test(
    observed: float,
    statistic: Callable[[Labels], float],
    labels: Labels,
    subjects: Subjects,
    permutations: int,
    seed: int,
) -> dict[str, Any]:
    """Compare `observed` with the statistic of shuffled labels. That must redo all that uses labels.

    The test stops early once it cannot pass, and the p-value is then that of the shuffles made.
    """
    rng = np.random.default_rng(seed)
    null: list[float] = []
    as_good = 0
    while len(null) < permutations and (as_good + 1) / (permutations + 1) <= SIGNIFICANCE:
        count = min(_BATCH, permutations - len(null))
        shuffles = [(shuffled_labels(labels, subjects, rng),) for _ in range(count)]
        null += in_parallel(statistic, shuffles, f"shuffled labels, from {len(null) + 1} of {permutations}")
        as_good = sum(value >= observed for value in null)
    p_value = (as_good + 1) / (len(null) + 1)
    return {"observed": observed, "null": null, "p_value": p_value, "passed": p_value <= SIGNIFICANCE}


def _person_auc(
    learner: Callable[[], Any],
    rows: Floats,
    subjects: Subjects,
    seed: int,
    labels: Labels,
    to_reach: float = 0,
) -> float:
    """Return the held-out AUC, or the most that it could be as soon as that is under `to_reach`."""
    person_labels, scores = people(labels, subjects)[0], np.full(len(labels), np.nan)
    for fold in subject_folds(labels, subjects, folds=_FOLDS, seed=seed):
        scores = np.fmin(scores, held_out_scores(learner, rows, labels, [fold]))
        means = person_means(scores, subjects)
        # At best, the patients still to be scored come above everyone, and the controls below.
        most = auc(person_labels, np.where(np.isnan(means), np.where(person_labels, np.inf, -np.inf), means))
        if most < to_reach:
            break
    return most
