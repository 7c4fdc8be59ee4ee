"""How a laugh model does in each setting: near or far, and in quiet or in noise."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from laughline.data.problems import LAUGH_SETTINGS
from laughline.models.card import auc_holds
from laughline_export.data import Floats, Labels, Subjects
from laughline_export.data.cohort import MIN_PEOPLE, Cohort, people
from laughline_export.evaluation.bootstrap import with_intervals

_FIGURES = ("auc", "sensitivity", "specificity")
_OWN_SHARE = 0.25  # of a cohort's laughs. With four settings, at least one has that many


def is_own(cohort: Cohort, setting: str) -> bool:
    """Return whether the cohort was recorded in this setting, and not only played in it."""
    return bool(np.mean(cohort.settings[:, 0] == setting) >= _OWN_SHARE)


def needs_copies(cohort: Cohort, setting: str) -> bool:
    """Return whether the recordings alone are too few to judge a setting by."""
    recorded = cohort.settings[:, 0] == setting
    return not (is_own(cohort, setting) and has_enough(cohort.labels[recorded], cohort.subjects[recorded]))


def has_enough(labels: Labels, subjects: Subjects) -> bool:
    return bool(np.bincount(people(labels, subjects)[0], minlength=2).min() >= MIN_PEOPLE)


def setting_means(cohort: Cohort, scores: Floats, setting: str) -> tuple[Labels, Floats, Subjects]:
    """Return each person's label, mean and name in a setting, from (examples, versions) scores.

    Each round of copies gives a mean of its own, since a mean over many rooms would flatter one home's.
    """
    versions = cohort.settings.shape[1] if needs_copies(cohort, setting) else 1
    means = cohort.means(np.where(cohort.settings == setting, scores, np.nan)[:, :versions])
    person, version = np.nonzero(np.isfinite(means))
    return cohort.person_labels[person], means[person, version], cohort.names[person]


def setting_figures(cohort: Cohort, scores: Floats, thresholds: Floats) -> dict[str, dict[str, float]]:
    """Return each setting's figures, from held-out scores that are NaN where a device would give none."""
    found = {}
    for setting in LAUGH_SETTINGS:
        labels, means, names = setting_means(cohort, scores, setting)
        if not has_enough(labels, names):
            continue
        own_thresholds = cohort.means(thresholds)[np.searchsorted(cohort.names, names)]
        figures = with_intervals(labels, means, names, own_thresholds)
        is_simulated = cohort.settings.shape[1] > 1 and needs_copies(cohort, setting)
        found[str(setting)] = {"people": len(set(names)), "is_simulated": is_simulated} | {
            name: value for name, value in figures.items() if name.removesuffix("_interval") in _FIGURES
        }
    return found


def scored_settings(cohort: Cohort, figures: Mapping[str, Any]) -> list[str]:
    """Return the cohort's own settings, which the site stands behind, and those in which the model held."""
    return [
        setting
        for setting in LAUGH_SETTINGS
        if is_own(cohort, setting) or auc_holds(figures.get(setting, {}))
    ]


def describe_settings(figures: Mapping[str, Any], scored: list[str]) -> str:
    sentences = []
    for setting, words in LAUGH_SETTINGS.items():
        own = figures.get(setting)
        if setting in scored and own:
            result = (
                f"it flagged {_share(own, 'sensitivity')} of patients and cleared "
                f"{_share(own, 'specificity')} "
                f"of controls{', in simulated rooms' if own.get('is_simulated') else ''}"
            )
        elif setting in scored:
            result = "too few people were heard to give figures"
        elif own:
            result = f"it did not hold (AUC {own['auc']:.2f}), and gives no score"
        else:
            result = "it was not tested, and gives no score"
        sentences.append(f"{words.capitalize()}, {result}.")
    return " ".join(sentences)


def _share(figures: Mapping[str, Any], name: str) -> str:
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.0%} ({low:.0%} to {high:.0%})"
