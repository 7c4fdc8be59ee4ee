"""Could this result have come from labels that mean nothing?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laughline_export.evaluation import Labels, Subjects
from laughline_export.evaluation.folds import people
from laughline_export.parallel import in_parallel

SIGNIFICANCE = 0.05
_BATCH = 50


@dataclass(frozen=True)
class PermutationTest:
    observed: float
    null: list[float]
    p_value: float
    passed: bool


def shuffled_labels(labels: Labels, subjects: Subjects, rng: np.random.Generator) -> Labels:
    """Deal the labels out again among people; each person's rows still share one."""
    person_labels, person = people(labels, subjects)
    return rng.permutation(person_labels)[person]


def permutation_test(
    statistic: Callable[[Labels], float],
    labels: Labels,
    subjects: Subjects,
    *,
    permutations: int = 199,
    seed: int = 0,
) -> PermutationTest:
    """Compare `statistic(labels)` with its values on shuffled labels. It must redo all that uses labels.

    The test stops early once it cannot pass, and the p-value is then that of the shuffles made.
    """
    rng = np.random.default_rng(seed)
    observed = statistic(labels)
    null: list[float] = []
    as_good = 0
    while len(null) < permutations and (as_good + 1) / (permutations + 1) <= SIGNIFICANCE:
        count = min(_BATCH, permutations - len(null))
        shuffles = [(shuffled_labels(labels, subjects, rng),) for _ in range(count)]
        null += in_parallel(statistic, shuffles, f"shuffled labels, from {len(null) + 1} of {permutations}")
        as_good = sum(value >= observed for value in null)
    p_value = (as_good + 1) / (len(null) + 1)
    return PermutationTest(observed, null, p_value, p_value <= SIGNIFICANCE)
