"""95% intervals from resampling people. One person's recordings are not independent evidence."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import beta

from laughline_export.data import Floats, Labels, Subjects
from laughline_export.data.cohort import people
from laughline_export.evaluation.metrics import auc, metrics, weighted_auc, weighted_metrics

RESAMPLES = 1000
_NO_WIDTH = 1e-9


def resampled_weights(
    labels: Labels, subjects: Subjects, *, resamples: int = RESAMPLES, seed: int = 0
) -> Floats:
    """Return (resamples, rows): how often each row's person was drawn. Each label keeps its head count."""
    rng = np.random.default_rng(seed)
    person_labels, person = people(labels, subjects)
    drawn = np.zeros((resamples, len(person_labels)))
    for label in np.unique(person_labels):
        count = int((members := person_labels == label).sum())
        drawn[:, members] = rng.multinomial(count, np.full(count, 1 / count), resamples)
    return drawn[:, person]


def interval(values: Floats) -> list[float]:
    return [float(end) for end in np.percentile(values, [2.5, 97.5])]


def exact_interval(share: float, trials: int) -> list[float]:
    """Return the Clopper-Pearson interval of a share."""
    hits, misses = share * trials, (1 - share) * trials
    return [
        float(beta.ppf(0.025, hits, misses + 1)) if hits else 0.0,
        float(beta.ppf(0.975, hits + 1, misses)) if misses else 1.0,
    ]


def with_intervals(
    labels: Labels, scores: Floats, subjects: Subjects, threshold: float | Floats = 0.5, *, seed: int = 0
) -> dict[str, Any]:
    """Return every metric, each with a `<name>_interval` of [low, high], as a model's card holds them."""
    resampled = weighted_metrics(labels, scores, resampled_weights(labels, subjects, seed=seed), threshold)
    found = metrics(labels, scores, threshold)
    person_labels = people(labels, subjects)[0]
    ends = metric_intervals(found, resampled, person_labels, is_per_person=len(labels) == len(person_labels))
    return found | {f"{name}_interval": each for name, each in ends.items()}


def metric_intervals(
    found: Mapping[str, float],
    resampled: Mapping[str, Floats],
    person_labels: Labels,
    *,
    is_per_person: bool = False,
) -> dict[str, list[float]]:
    """Return each metric's 95% interval from its resamples, or exact binomial limits where those mislead.

    They mislead where every resample agrees, as when nobody is misjudged, and for any share of people,
    where resampling a few gives too narrow an interval.
    """
    ends = {name: interval(values) for name, values in resampled.items()}
    flat = [name for name, (low, high) in ends.items() if high - low < _NO_WIDTH]
    controls, patients = np.bincount(person_labels).tolist()
    trials = {
        **dict.fromkeys(["sensitivity", "false_negative_rate"], patients),
        **dict.fromkeys(["specificity", "false_positive_rate"], controls),
        "accuracy": patients + controls,
        "auc": min(patients, controls),  # pairs that share no person
    }
    exact = [name for name in trials if name in flat or (is_per_person and name in ends and name != "auc")]
    ends |= {name: exact_interval(found[name], trials[name]) for name in exact}
    if derived := [name for name in flat if name not in trials]:  # from the limits of the two rates
        limits = _metrics_at(ends["sensitivity"], ends["specificity"], patients, controls)
        ends |= {name: [min(found[name], limits[name][0].item()), limits[name][1].item()] for name in derived}
    return ends


def _metrics_at(
    sensitivities: list[float], specificities: list[float], patients: int, controls: int
) -> dict[str, Floats]:
    """Return every metric at each pair of rates, with the confusion matrix as four weighted rows."""
    hit, cleared = np.array(sensitivities), np.array(specificities)
    counts = np.column_stack(
        [patients * hit, patients * (1 - hit), controls * (1 - cleared), controls * cleared]
    )
    return weighted_metrics(np.array([1, 1, 0, 0]), np.array([1.0, 0.0, 1.0, 0.0]), counts)


def auc_gain(labels: Labels, scores: Floats, baseline: Floats) -> dict[str, Any]:
    """Return how much higher the AUC of `scores` is, given one row per person."""
    weights = resampled_weights(labels, np.arange(len(labels)))
    gain = auc(labels, scores) - auc(labels, baseline)
    low, high = interval(weighted_auc(labels, scores, weights) - weighted_auc(labels, baseline, weights))
    if high - low < _NO_WIDTH:  # no pair was ordered otherwise, though some of other people might be
        margin = exact_interval(0, int(np.bincount(labels).min()))[1]
        low, high = max(-1, gain - margin), min(1, gain + margin)
    return {"gain": gain, "gain_interval": [low, high]}
