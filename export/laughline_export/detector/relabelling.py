"""Asks the teacher which bursts are laughs, since their labels give only the emotion that was asked for."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import scale

from laughline_export.detector.corpus import Source
from laughline_export.evaluation.folds import subject_folds
from laughline_export.evaluation.learners import logistic

_FOLDS = 5


def relabel_bursts(
    laughter: NDArray[np.float32],
    sounding: NDArray[np.float32],
    embeddings: NDArray[np.float16],
    subjects: NDArray[np.str_],
    sources: Collection[Source],
) -> None:
    """Rewrite the bursts' rows of `laughter`. It and `sounding` are (scenes, steps)."""
    weights = (sounding + 1e-3) / (sounding + 1e-3).sum(axis=1, keepdims=True)
    pooled = scale([weight @ steps for weight, steps in zip(weights, embeddings, strict=True)])
    probability = _laugh_probability(pooled, subjects, np.array([source.group for source in sources]))
    is_amusement = (subjects == "laugh") & [source.is_amusement for source in sources]
    # A label stands unless the probe leans the other way. Distress is never made a laugh.
    for among, share in (
        (is_amusement, 2 * probability),
        (subjects == "ambiguous", probability),
        (subjects == "exclamation", 2 * probability - 1),
    ):
        laughter[among] = sounding[among] * share[among, None].clip(0, 1)


def _laugh_probability(
    pooled: NDArray[np.float64], subjects: NDArray[np.str_], groups: NDArray[np.str_]
) -> NDArray[np.float64]:
    """Judge each scene by a probe that never heard its group, and so cannot have learnt its label."""
    is_certain, probability = ~np.isin(subjects, ("ambiguous", "crowd")), np.zeros(len(subjects))
    for train, test in subject_folds(np.zeros(len(groups), np.int64), groups, folds=_FOLDS):
        certain = train[is_certain[train]]
        probe = logistic(0.005).fit(pooled[certain], subjects[certain] == "laugh")
        probability[test] = probe.predict_proba(pooled[test])[:, 1]
    return probability
