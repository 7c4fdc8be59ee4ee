"""How well scores separate patients from controls. `weights` may hold one row per bootstrap resample."""

import numpy as np
from sklearn.metrics import roc_curve

from laughline_export.data import Floats, Labels


def auc(labels: Labels, scores: Floats) -> float:
    return float(weighted_auc(labels, scores, np.ones(len(labels))))


def weighted_auc(labels: Labels, scores: Floats, weights: Floats) -> Floats:
    """Return the chance that a patient outscores a control, with ties counted half."""
    order, by_row = np.argsort(scores), weights.T
    patients, controls = order[labels[order] == 1], order[labels[order] == 0]
    lowest = np.zeros((len(controls) + 1, *by_row.shape[1:]))  # the weight of that many controls
    np.cumsum(by_row[controls], axis=0, out=lowest[1:])
    beaten, reached = (scores[controls].searchsorted(scores[patients], side) for side in ("left", "right"))
    wins = (by_row[patients] * (lowest[beaten] + lowest[reached])).sum(axis=0) / 2
    return np.asarray(wins / (by_row[patients].sum(axis=0) * lowest[-1]))


def weighted_metrics(
    labels: Labels, scores: Floats, weights: Floats, threshold: float | Floats = 0.5
) -> dict[str, Floats]:
    """Return every metric. A score at the threshold or above is positive; each row may have its own."""
    flagged, ill = scores >= threshold, labels == 1
    tp, fp = weights @ (flagged & ill), weights @ (flagged & ~ill)
    fn, tn = weights @ (~flagged & ill), weights @ (~flagged & ~ill)
    return {
        "auc": weighted_auc(labels, scores, weights),
        "accuracy": _ratio(tp + tn, tp + tn + fp + fn),
        "mcc": _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
        "sensitivity": _ratio(tp, tp + fn),
        "specificity": _ratio(tn, tn + fp),
        "false_positive_rate": _ratio(fp, tn + fp),
        "false_negative_rate": _ratio(fn, tp + fn),
        "ppv": _ratio(tp, tp + fp),
        "npv": _ratio(tn, tn + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
    }


def metrics(labels: Labels, scores: Floats, threshold: float | Floats = 0.5) -> dict[str, float]:
    found = weighted_metrics(labels, scores, np.ones(len(labels)), threshold)
    return {name: float(value) for name, value in found.items()}


def roc(labels: Labels, scores: Floats) -> dict[str, list[float]]:
    false_positive_rate, sensitivity, _ = roc_curve(labels, scores)
    return {"false_positive_rate": false_positive_rate.tolist(), "sensitivity": sensitivity.tolist()}


def ppv_at(prevalence: float, *, sensitivity: float, specificity: float) -> float:
    """Return the share of positive results that are right, where that share of people is ill."""
    true, false = prevalence * sensitivity, (1 - prevalence) * (1 - specificity)
    return true / (true + false) if true else 0.0


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))
