"""The paper's own test: vectors drawn from one Gaussian per label, in place of real laughs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from laughline.features.settings import Bank
from laughline_export.data import Floats, Labels, Subjects
from laughline_export.evaluation.folds import Fold, subject_folds
from laughline_export.evaluation.metrics import metrics
from laughline_export.evaluation.permutation import shuffled_labels
from laughline_export.papers.laugh.experiments import (
    Experiment,
    StudyProtocol,
    run_tables,
    scores_of,
    tabulate,
)
from laughline_export.parallel import in_parallel


def draw(features: Floats, labels: Labels, count: int, rng: np.random.Generator) -> Floats:
    """Return count // 2 controls and as many patients. As in the paper, the covariance is diagonal."""
    groups = [features[labels == label] for label in (0, 1)]
    shape = (count // 2, features.shape[1])
    return np.vstack([rng.normal(group.mean(axis=0), group.std(axis=0, ddof=1), shape) for group in groups])


def gaussian_protocol(
    banks: Mapping[Bank, Floats], pitch: Floats, labels: Labels, subjects: Subjects, protocol: StudyProtocol
) -> dict[str, Any]:
    """Run one forest on the draws, and one on draws from shuffled labels; with `full`, every table too."""
    rng = np.random.default_rng(protocol.seed)
    count = protocol.gaussian_vectors
    drawn = {bank: draw(features, labels, count, rng) for bank, features in banks.items()}
    drawn_pitch = draw(pitch, labels, count, rng)
    meaningless = draw(banks[protocol.bank], shuffled_labels(labels, subjects, rng), count, rng)
    drawn_labels = np.repeat([0, 1], count // 2)
    deal = partial(subject_folds, drawn_labels, np.arange(len(drawn_labels)), seed=protocol.seed)
    folds = deal(folds=protocol.folds) if protocol.full else deal(folds=10)[:1]

    results: dict[str, Any] = {"vectors": len(drawn_labels), "folds": len(folds)}
    sources = {"forest": drawn[protocol.bank], "shuffled": meaningless}
    if protocol.full:
        outcomes = run_tables(drawn, drawn_pitch, drawn_labels, folds, protocol)
        results["tables"] = tabulate(outcomes, lambda scores: metrics(drawn_labels, scores))
        results["forest"] = metrics(drawn_labels, np.asarray(outcomes[Experiment(protocol.bank)]))
        del sources["forest"]
    calls = [(features, drawn_labels, folds, protocol) for features in sources.values()]
    return results | dict(zip(sources, in_parallel(_forest, calls, "Gaussian draws"), strict=True))


def _forest(features: Floats, labels: Labels, folds: list[Fold], protocol: StudyProtocol) -> dict[str, float]:
    scores = scores_of("forest", features, labels, folds, protocol)
    tested = np.isfinite(scores)
    return metrics(labels[tested], scores[tested])
