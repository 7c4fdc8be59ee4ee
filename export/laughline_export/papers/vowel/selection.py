"""Choosing predictors by LightGBM's importance: on everyone, as the paper does, or inside the folds."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from laughline_export.data import Floats, Labels, Rows
from laughline_export.evaluation.folds import Fold, held_out_scores
from laughline_export.evaluation.metrics import auc
from laughline_export.papers.vowel.learners import Boosted
from laughline_export.papers.vowel.repeated import Design, summarise
from laughline_export.parallel import in_parallel

KEPT = 7
INNER_REPEATS = 2


def importance(features: Floats, labels: Labels, design: Design) -> Floats:
    """Return each predictor's importance, averaged over every fold's model."""
    trains = [train for folds in design.splits(labels) for train, _ in folds]
    return _mean_importance(Boosted().fit(features[train], labels[train]) for train in trains)


def tested_importance(features: Floats, labels: Labels, design: Design) -> tuple[Floats, dict[str, Any]]:
    """Return `importance`, and the held-out figures of the same models."""
    splits = design.splits(labels)
    repeats = in_parallel(_tested_repeat, [(features, labels, folds) for folds in splits], "importance")
    importances, scores = zip(*repeats, strict=True)
    return np.mean(importances, axis=0), summarise(labels, scores, splits, design.seed)


def strongest(importances: Floats, count: int) -> Rows:
    return np.argsort(-importances, kind="stable")[:count]


class RankedInside:
    """The paper's selection and model as one learner, so that it sees only the people it is fitted to."""

    def fit(self, features: Floats, labels: Labels) -> Self:
        self._kept = strongest(importance(features, labels, Design(INNER_REPEATS)), KEPT)
        self._model = Boosted().fit(features[:, self._kept], labels)
        return self

    def predict_proba(self, features: Floats) -> Floats:
        return self._model.predict_proba(features[:, self._kept])


def shuffled_aucs(features: Floats, labels: Labels, design: Design, shuffles: int) -> list[float]:
    """Run the paper's protocol on labels that mean nothing."""
    rng = np.random.default_rng(design.seed)
    calls = [(features, rng.permutation(labels), design) for _ in range(shuffles)]
    return in_parallel(_protocol_auc, calls, "shuffled labels")


def _tested_repeat(features: Floats, labels: Labels, folds: list[Fold]) -> tuple[Floats, Floats]:
    models, scores = [], np.empty(len(labels))
    for train, test in folds:
        model = Boosted().fit(features[train], labels[train])
        models.append(model)
        scores[test] = model.predict_proba(features[test])[:, 1]
    return _mean_importance(models), scores


def _mean_importance(models: Iterable[Boosted]) -> Floats:
    return np.asarray(np.mean([model.importance() for model in models], axis=0))


def _protocol_auc(features: Floats, labels: Labels, design: Design) -> float:
    kept, aucs = features[:, strongest(importance(features, labels, design), KEPT)], []
    for folds in design.splits(labels):
        scores = held_out_scores(Boosted, kept, labels, folds)
        aucs += [auc(labels[test], scores[test]) for _, test in folds]
    return float(np.mean(aucs))
