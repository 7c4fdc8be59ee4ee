"""Results among people who are alike in age, sex or site, and how the score follows severity."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

from laughline_export.data import Floats, Labels, Rows
from laughline_export.data.cohort import Cohort
from laughline_export.evaluation.bootstrap import with_intervals

AGE_MATCH_YEARS = 5
MIN_GROUP = 5  # people of each label, below which an AUC says nothing


def within_groups(
    cohort: Cohort, scores: Floats, thresholds: Floats | float = 0.5
) -> dict[str, dict[str, Any]]:
    """Return the figures among people alike in age, sex or site, given a score and threshold for each."""
    labels, names = cohort.person_labels, cohort.names
    groups = {"age_matched": age_matched(cohort.means(cohort.column("age")), labels)}
    for column in ("sex", "site"):
        values = np.array([value or "" for value in cohort.column(column)])
        kinds = np.setdiff1d(values, [""])
        for kind in kinds if len(kinds) > 1 else []:
            groups[f"{column}: {kind}"] = np.flatnonzero(np.isin(names, cohort.subjects[values == kind]))
    each = np.broadcast_to(thresholds, len(labels))
    return {
        name: {"people": len(rows), **with_intervals(labels[rows], scores[rows], names[rows], each[rows])}
        for name, rows in groups.items()
        if np.bincount(labels[rows], minlength=2).min() >= MIN_GROUP
    }


def against_updrs(cohort: Cohort, scores: Floats) -> dict[str, float] | None:
    """Return the rank correlation of the patients' scores with their UPDRS, where enough have one."""
    updrs = cohort.means(cohort.column("updrs"))
    known = np.isfinite(updrs) & (cohort.person_labels == 1)
    if known.sum() < MIN_GROUP or not (np.ptp(updrs[known]) and np.ptp(scores[known])):
        return None
    result = spearmanr(scores[known], updrs[known])
    return {"patients": int(known.sum()), "rho": float(result.statistic), "p_value": float(result.pvalue)}


def age_matched(ages: Floats, labels: Labels, *, years: float = AGE_MATCH_YEARS) -> Rows:
    """Return the people in the largest set of patient-control pairs alike in age, given a row for each."""
    patients, controls = (np.flatnonzero((labels == label) & np.isfinite(ages)) for label in (1, 0))
    gaps = np.abs(ages[patients, None] - ages[controls])
    left, right = linear_sum_assignment(np.where(gaps <= years, gaps, years * len(ages) + 1))
    close = gaps[left, right] <= years
    return np.sort(np.concatenate([patients[left[close]], controls[right[close]]]))


def close_pairs_auc(ages: Floats, labels: Labels, scores: Floats) -> float:
    """Return how often the patient outscores the control, over every such pair alike in age."""
    ill = labels == 1
    close = np.abs(ages[ill, None] - ages[~ill]) <= AGE_MATCH_YEARS
    return float(np.mean(np.sign(scores[ill, None] - scores[~ill])[close] + 1) / 2)
