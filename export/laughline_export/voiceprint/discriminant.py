"""A linear discriminant: the directions in which voices differ most, for how much a room moves each."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

SIZE = 192
_SHRINKAGE = 0.3
# What was said averages out over a stretch. A place does not, and makes all who speak there sound alike.
_PLACE_WEIGHT = 40
# A few hundred people overstate the main directions, along which strangers of one sex all look alike.
_EVENING = 0.25


def fit_discriminant(
    features: NDArray[np.floating],
    voices: NDArray[np.int64],
    places: NDArray[np.floating],
    *,
    shrinkage: float = _SHRINKAGE,
    place_weight: float = _PLACE_WEIGHT,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the (SIZE, features) weights and the bias of a linear discriminant analysis.

    Each row of `places` is the mean features of the same speech, in another room and microphone.
    """
    centre, scale = features.mean(0, dtype=float), features.std(0, dtype=float).clip(0.02)
    scores, (_, index) = (features - centre) / scale, np.unique(voices, return_inverse=True)
    means = means_by(scores, voices)
    within = np.cov(scores - means[index], rowvar=False)
    within += shrinkage * within.diagonal().mean() * np.eye(len(within))
    within += place_weight * np.cov(places / scale, rowvar=False)
    ratios, axes = eigh(np.cov(means, rowvar=False), within)
    weights = (axes[:, -SIZE:] / ratios[-SIZE:].clip(1e-3) ** _EVENING).T / scale
    return weights, -weights @ centre


def means_by(rows: NDArray[np.floating], labels: NDArray[np.integer]) -> NDArray[np.floating]:
    """Return the mean row of each label, in the labels' sorted order."""
    return np.array([rows[labels == label].mean(axis=0) for label in np.unique(labels)])
