"""Fits the normalisation of laughs' embeddings, to many people's laughs as rooms deliver them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from laughline.detect.laugh_backend import STORED_TYPE, LaughBackend
from laughline.detect.speaker import Embedding

_AXES = 32  # among the held-out people, more did no better


def fit_backend(laughs: Sequence[Embedding] | NDArray[np.float32]) -> LaughBackend:
    """Return a backend that shrinks the main directions of variance. Its threshold is yet to be set."""
    variances, directions = np.linalg.eigh(np.cov(laughs, rowvar=False))
    variances += variances.mean()  # a few hundred people overstate the main directions
    kept = np.sqrt(variances[-_AXES - 1] / variances[-_AXES:])
    axes = (directions[:, -_AXES:] * np.sqrt(1 - kept)).T
    centre = np.mean(laughs, axis=0)
    return LaughBackend(centre.astype(STORED_TYPE).tobytes(), axes.astype(STORED_TYPE).tobytes(), threshold=1)
