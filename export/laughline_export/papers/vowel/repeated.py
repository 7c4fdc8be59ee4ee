"""Cross-validation, repeated, with one row per person."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from laughline.analysis.intervals import mean_interval
from laughline_export.data import Floats, Labels
from laughline_export.evaluation.bootstrap import metric_intervals, resampled_weights
from laughline_export.evaluation.folds import Fold, held_out_scores, subject_folds
from laughline_export.evaluation.metrics import weighted_metrics
from laughline_export.parallel import in_parallel

METRICS = ("f1", "auc", "accuracy", "sensitivity", "specificity", "ppv")
_RESAMPLES = 500


@dataclass(frozen=True)
class Design:
    repeats: int = 100
    folds: int = 4
    seed: int = 0

    def splits(self, labels: Labels) -> list[list[Fold]]:
        return _splits(self, tuple(labels.tolist()))

    def at_most(self, repeats: int) -> "Design":
        return replace(self, repeats=min(self.repeats, repeats))


@lru_cache(maxsize=8)  # nearly every experiment has the same ones
def _splits(design: Design, labels: tuple[int, ...]) -> list[list[Fold]]:
    seeds = np.random.default_rng(design.seed).integers(2**31, size=design.repeats).tolist()
    deal = partial(subject_folds, np.array(labels), np.arange(len(labels)), folds=design.folds)
    return [deal(seed=seed) for seed in seeds]


def cross_validate(
    make_learner: Callable[[], Any], features: Floats, labels: Labels, design: Design, what: str
) -> dict[str, Any]:
    splits = design.splits(labels)
    scores = in_parallel(held_out_scores, [(make_learner, features, labels, folds) for folds in splits], what)
    return summarise(labels, scores, splits, design.seed)


def summarise(
    labels: Labels, scores: Sequence[Floats], splits: list[list[Fold]], seed: int
) -> dict[str, Any]:
    """Return each metric's mean over the folds, with two 95% intervals.

    `<name>_interval` resamples people. `<name>_split_interval` is the paper's kind: it treats the folds as
    independent, so it says only how well the splitting has been averaged out.
    """
    drawn = resampled_weights(labels, np.arange(len(labels)), resamples=_RESAMPLES, seed=seed)
    weights = np.vstack([np.ones(len(labels)), drawn])
    sums, counts, by_fold = np.zeros((len(METRICS), len(weights))), np.zeros(len(weights)), []
    tested = [(repeat, test) for repeat, folds in zip(scores, splits, strict=True) for _, test in folds]
    with np.errstate(invalid="ignore"):
        for repeat, test in tested:
            figures = weighted_metrics(labels[test], repeat[test], weights[:, test])
            values = np.array([figures[name] for name in METRICS])
            has_both = np.isfinite(figures["auc"])  # a resample may leave a fold without one of the labels
            sums += np.where(has_both, values, 0)
            counts += has_both
            by_fold.append(values[:, 0].copy())
    means = dict(zip(METRICS, sums[:, counts > 0] / counts[counts > 0], strict=True))
    found: dict[str, Any] = {name: float(each[0]) for name, each in means.items()}
    resampled = {name: each[1:] for name, each in means.items()}
    for name, ends in metric_intervals(found, resampled, labels).items():
        folds = np.array(by_fold)[:, METRICS.index(name)]
        split = mean_interval(found[name], float(folds.std(ddof=1)), len(folds), is_share=True)
        found[f"{name}_interval"] = ends
        found[f"{name}_split_interval"] = list(split) if split and np.ptp(folds) else ends
    return found
