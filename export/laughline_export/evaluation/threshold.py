"""The operating point. In screening, a missed patient costs more than a false alarm."""

import math

import numpy as np

from laughline.data.errors import InputError
from laughline_export.data import Floats, Labels

TARGET_SENSITIVITY = 0.9
TARGET_SPECIFICITY = 0.9


def sensitivity_first(labels: Labels, scores: Floats, target: float = TARGET_SENSITIVITY) -> float:
    """Return a threshold that flags `target` of the patients, and as few controls as that allows.

    Give it held-out scores, and measure the result on other people still.
    """
    patients = np.sort(scores[labels == 1])[::-1]
    lowest_needed = patients[max(math.ceil(round(target * len(patients), 9)), 1) - 1]
    below = scores[scores < lowest_needed]
    # Halfway to the next score down: the same people are flagged here, and new patients get a margin.
    return float((lowest_needed + below.max()) / 2 if len(below) else lowest_needed)


def specificity_first(healthy: Floats, target: float = TARGET_SPECIFICITY) -> float:
    """Return a threshold that is expected to clear `target` of other healthy people, given one score each.

    A new person's score is equally likely to fall in each of the n + 1 gaps around n sorted ones.
    """
    rank = math.ceil(round(target * (len(healthy) + 1), 9))
    if rank > len(healthy):
        needed = math.ceil(round(target / (1 - target), 9))
        raise InputError(f"a cut-off that clears {target:.0%} needs {needed} healthy people or more")
    highest_cleared = np.sort(healthy)[rank - 1]
    if highest_cleared >= 1:
        raise InputError(
            "no cut-off can clear these healthy people: too many have the highest possible score"
        )
    return float((highest_cleared + healthy[healthy > highest_cleared].min(initial=1)) / 2)
