"""Moves a laugh model's scores in each setting, so that one cut-off serves them all."""

from collections.abc import Mapping

import numpy as np
from scipy.special import logit

from laughline.data.problems import LAUGH_SETTINGS
from laughline.models.card import MAX_OFFSET
from laughline.screening.screener import shifted
from laughline_export.data import Floats
from laughline_export.data.cohort import Cohort
from laughline_export.evaluation.by_setting import has_enough, needs_copies, setting_means
from laughline_export.evaluation.threshold import sensitivity_first

# A room blurs the two groups, and 90% of patients could then cost half of the controls. So away from the
# cohort's own settings the cut-off flags at most this share of them. Measured rooms flag more than
# simulated ones: 22% against 13%, on 135 healthy people.
MOST_FLAGGED_CONTROLS = 0.10
_STEPS = 5  # a person's score is a mean of probabilities, so the offset has no closed form
_SURE = 1e-6


def fit_offsets(cohort: Cohort, scores: Floats, threshold: float, sensitivity: float) -> dict[str, float]:
    """Return what to add to the log-odds in each setting, from held-out (examples, versions) scores."""
    heard = [setting for setting in LAUGH_SETTINGS if setting in cohort.settings]
    return {setting: _offset(cohort, scores, setting, threshold, sensitivity) for setting in heard}


def _offset(cohort: Cohort, scores: Floats, setting: str, threshold: float, sensitivity: float) -> float:
    offset, is_capped = 0.0, needs_copies(cohort, setting)
    for _ in range(_STEPS):
        labels, means, names = setting_means(cohort, shifted(scores, offset), setting)
        if not has_enough(labels, names):
            break
        cutoff, controls = sensitivity_first(labels, means, sensitivity), means[labels == 0]
        if len(cleared := controls[controls < cutoff]):  # in a gap, more patients cost no more controls
            cutoff = (cutoff + float(cleared.max())) / 2
        if is_capped:
            cutoff = max(cutoff, float(np.quantile(controls, 1 - MOST_FLAGGED_CONTROLS)))
        wanted, found = logit(np.clip([threshold, cutoff], _SURE, 1 - _SURE))
        offset = float(np.clip(offset + wanted - found, -MAX_OFFSET, MAX_OFFSET))
    return round(offset, 4)


def with_offsets(cohort: Cohort, scores: Floats, offsets: Mapping[str, float]) -> Floats:
    """Return (examples, versions and probes) scores, each moved as its own setting's are."""
    if not offsets:
        return scores
    return shifted(scores, np.array([[offsets.get(each, 0.0) for each in own] for own in cohort.settings]))
