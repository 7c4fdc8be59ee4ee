"""Asks a model which bursts are laughs, since their labels give only the emotion that was asked for."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import scale

from laughline.detect.candidate_features import evidence_names
from laughline.detect.segmenter import Segmenter
from laughline_export.detector.corpus import CorpusClip, Source
from laughline_export.detector.trials import candidates_in
from laughline_export.evaluation.folds import subject_folds
from laughline_export.evaluation.learners import logistic

_FOLDS = 5
_CLARITY = evidence_names().index("laugh_best_3")
_MAYBE_A_LAUGH, _SURELY_A_LAUGH = 0.3, 0.8


def sort_bursts(clips: Sequence[CorpusClip], segmenter: Segmenter) -> list[CorpusClip]:
    """Leave out the bursts whose labels the small network doubts, and make laughs of clear ambiguous ones."""
    kept = []
    for clip in clips:
        source = clip.source
        if not source.is_amusement and source.role not in ("ambiguous", "exclamation"):
            kept.append(clip)
            continue
        clarity = max(
            (found.evidence[_CLARITY] for found in candidates_in(clip.samples, segmenter)), default=0
        )
        if source.role == "ambiguous":
            if clarity >= _SURELY_A_LAUGH:
                kept.append(replace(clip, source=replace(source, label="laugh")))
        elif source.is_amusement == (clarity >= _MAYBE_A_LAUGH):
            kept.append(clip)
    return kept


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
