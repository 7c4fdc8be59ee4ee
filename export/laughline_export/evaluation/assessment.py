"""What a model's scores on people it never heard are worth. Cards, validations and studies all use this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from laughline_export.data import Floats
from laughline_export.data.cohort import Cohort
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.evaluation.calibration import calibration
from laughline_export.evaluation.confounds import check_confounds, confound_caveats
from laughline_export.evaluation.metrics import auc
from laughline_export.evaluation.subgroups import against_updrs, close_pairs_auc, within_groups

AS_RECORDED, ELSEWHERE = "as recorded", "elsewhere"

Figures = dict[str, Any]


@dataclass(frozen=True)
class HeldOut:
    """One value for each example, from a model that never heard that person."""

    scores: Floats
    thresholds: Floats
    # What a device would give, with NaN where it abstains: AS_RECORDED, ELSEWHERE, and under each probe.
    device: Mapping[str, Floats] = field(default_factory=dict)
    by_setting: Figures = field(default_factory=dict)  # a laugh model's figures in each


def assess(cohort: Cohort, repeats: Sequence[HeldOut], seed: int = 0) -> Figures:
    """Return the figures per person, each the mean over the repeats of a cross-validation."""
    found: Figures = _mean([_figures(cohort, each) for each in repeats])
    means = [cohort.means(each.scores) for each in repeats]
    return found | {
        "confounds": check_confounds(cohort, means, seed),
        "updrs": against_updrs(cohort, np.mean(means, axis=0)),
        "repeats": len(repeats),
        "elicitation": cohort.elicitation,
    }


def per_person(cohort: Cohort, scores: Floats, thresholds: Floats | float = 0.5) -> Figures:
    """Judge each person by the mean of their scores."""
    return with_intervals(cohort.person_labels, cohort.means(scores), cohort.names, thresholds)


def caveats(found: Mapping[str, Any]) -> list[str]:
    """Return what must be said beside any result or score with these figures."""
    chance = []
    if not (test := found.get("permutation", {"passed": True}))["passed"]:
        chance = [
            f"The model did not beat its permutation test (p = {test['p_value']:.2f}): "
            "its scores may be no better than chance."
        ]
    elif found["auc_interval"][0] <= 0.5:
        chance = ["On people it had not heard, this model was not shown to be better than chance."]
    return [*chance, *confound_caveats(found["confounds"])]


def summary(found: Mapping[str, Any], who: str = "held out in turn") -> str:
    def auc_of(name: str) -> str:
        return "{:.2f} ({:.2f} to {:.2f})".format(found[name], *found[f"{name}_interval"])

    matched = ""
    if "auc_age_matched" in found:
        matched = f", and {auc_of('auc_age_matched')} on {found['age_matched_pairs']} pairs matched for age"
    return (
        f"On {found['people']} people {who}, the AUC was {auc_of('auc')}{matched}. "
        f"At the threshold it flagged {found['sensitivity']:.0%} of the patients "
        f"and cleared {found['specificity']:.0%} of the controls."
    )


def _figures(cohort: Cohort, held_out: HeldOut) -> Figures:
    labels, noun, device = cohort.person_labels, cohort.inputs.noun, dict(held_out.device)
    means, thresholds = cohort.means(held_out.scores), cohort.means(held_out.thresholds)
    fit, groups = calibration(labels, means), within_groups(cohort, means, thresholds)
    found = per_person(cohort, held_out.scores, thresholds) | {
        f"{noun}s": len(cohort.rows),
        "people": len(labels),
        f"per_{noun}": with_intervals(cohort.labels, held_out.scores, cohort.subjects, held_out.thresholds),
        "brier": fit["brier"],
        "calibration": {name: value for name, value in fit.items() if isinstance(value, float)},
        "within_groups": groups,
    }
    if matched := groups.get("age_matched"):
        found |= {
            "auc_age_matched": matched["auc"],
            "auc_age_matched_interval": matched["auc_interval"],
            "age_matched_pairs": matched["people"] // 2,
            "auc_all_close_pairs": close_pairs_auc(cohort.means(cohort.column("age")), labels, means),
        }
    if held_out.by_setting:
        found["settings"] = held_out.by_setting
    if AS_RECORDED in device:
        found["patients_scored"] = float(np.isfinite(device.pop(AS_RECORDED)[cohort.labels == 1]).mean())
    if ELSEWHERE in device:
        scored = np.flatnonzero(np.isfinite(elsewhere := device.pop(ELSEWHERE)))
        if len(set(cohort.labels[scored])) > 1:
            there = per_person(cohort.subset(scored), elsewhere[scored])
            found |= {"auc_elsewhere": there["auc"], "auc_elsewhere_interval": there["auc_interval"]}
    return found | {
        "movement": {name: _movement(cohort, held_out.scores, each) for name, each in device.items()}
    }


def _movement(cohort: Cohort, recorded: Floats, scores: Floats) -> dict[str, float]:
    """Compare each probed example's score under a condition with its score as recorded."""
    scored = np.isfinite(scores)
    found = {"tested": len(cohort.probed), "scored": float(scored[cohort.probed].mean())}
    if len(set(cohort.labels[scored])) < 2:
        return found
    change = (scores - recorded)[scored]
    return found | {
        "median": float(np.median(np.abs(change))),
        "p90": float(np.quantile(np.abs(change), 0.9)),
        "bias": float(change.mean()),
        "auc": auc(cohort.labels[scored], scores[scored]),
    }


def _mean(values: list[Any]) -> Any:
    """Average figures that are nested alike. Counts are the same in every repeat."""
    if isinstance(values[0], dict):
        return {key: _mean([each[key] for each in values if key in each]) for key in values[0]}
    return values[0] if isinstance(values[0], int) else np.mean(values, axis=0).round(4).tolist()
