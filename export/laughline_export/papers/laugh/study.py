"""The whole study of one cohort, as the contents of results.json."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from laughline.features.settings import BANKS, CepstralSettings
from laughline_export.data import Floats
from laughline_export.data.cohort import Cohort, people
from laughline_export.evaluation.assessment import HeldOut, assess, caveats, per_person
from laughline_export.evaluation.bootstrap import with_intervals
from laughline_export.evaluation.calibration import calibration
from laughline_export.evaluation.folds import subject_folds
from laughline_export.evaluation.learners import forest
from laughline_export.evaluation.metrics import metrics, roc
from laughline_export.evaluation.permutation import against_chance, fewer_trees
from laughline_export.papers.laugh import svm_tuning
from laughline_export.papers.laugh.experiments import (
    Experiment,
    StudyProtocol,
    run_tables,
    scores_of,
    tabulate,
)
from laughline_export.papers.laugh.gaussian import gaussian_protocol
from laughline_export.parallel import in_parallel

_SWEEP = [(filters, kept) for filters in (13, 20, 26, 32, 40) for kept in (6, 13, 20) if kept <= filters]
_MAX_LAUGHS = 20
_DRAWS = 100


def study_settings(base: CepstralSettings) -> tuple[CepstralSettings, ...]:
    """Return every feature setting that the study uses."""
    return tuple(dict.fromkeys([*(replace(base, bank=bank) for bank in BANKS), *_sweep_settings(base)]))


def run_study(cohort: Cohort, base: CepstralSettings, protocol: StudyProtocol) -> dict[str, Any]:
    labels, subjects, features = cohort.labels, cohort.subjects, cohort.stacked("features")
    folds = subject_folds(labels, subjects, folds=protocol.folds, seed=protocol.seed)
    banks = {bank: features[replace(base, bank=bank)] for bank in BANKS}
    outcomes = run_tables(banks, features["pitch"], labels, folds, protocol)
    tuned = {
        bank: svm_tuning.nested_svm(banks[bank], labels, subjects, folds, protocol.seed) for bank in BANKS
    }
    sizes = [each for each in _sweep_settings(base) if each in features]
    swept = in_parallel(
        scores_of, [("forest", features[each], labels, folds, protocol) for each in sizes], "sizes"
    )

    def measure(scores: Floats) -> dict[str, Any]:
        return with_intervals(labels, scores, subjects) | {"per_person": per_person(cohort, scores)}

    return {
        **main_result(cohort, base, protocol),
        "roc": {bank: roc(labels, np.asarray(outcomes[Experiment(bank)])) for bank in BANKS},
        "tables": tabulate(outcomes, measure),
        "gaussian_protocol": gaussian_protocol(banks, features["pitch"], labels, subjects, protocol),
        "linear_weights": svm_tuning.linear_weights(features[base], base.names, labels, folds),
        "nested_svm": {
            bank: measure(scores) | {"chosen": chosen} for bank, (scores, chosen) in tuned.items()
        },
        "sweep": [
            {"filters": each.filters, "coefficients": each.coefficients, **measure(scores)}
            for each, scores in zip(sizes, swept, strict=True)
        ],
    }


def main_result(cohort: Cohort, base: CepstralSettings, protocol: StudyProtocol) -> dict[str, Any]:
    """Return the one result that was named beforehand, the paper's forest, and the checks on it."""
    labels, subjects, seed = cohort.labels, cohort.subjects, protocol.seed
    folds = subject_folds(labels, subjects, folds=protocol.folds, seed=seed)
    scores = scores_of("forest", cohort.versions[:, 0], labels, folds, protocol)
    means, light = cohort.means(scores), partial(forest, fewer_trees(protocol.trees), seed)
    found = assess(cohort, [HeldOut(scores, np.full(len(scores), 0.5))], seed)
    found["permutation"] = against_chance(cohort, light, protocol.permutations, seed)
    return {
        **{name: found[name] for name in ("per_laugh", "permutation", "confounds", "within_groups", "updrs")},
        "study": "laugh",
        "labels": cohort.origin,
        "cohort": {
            "description": cohort.description,
            "source": cohort.source,
            "laughs": len(labels),
            "people": len(means),
            "patients": int(cohort.person_labels.sum()),
            "elicitation": cohort.elicitation,
            "notes": cohort.notes,
        },
        "protocol": vars(protocol) | {"folds": len(folds), "features": base},
        "caveats": caveats(found),
        "per_person": per_person(cohort, scores) | {"roc": roc(cohort.person_labels, means)},
        "calibration": {
            "per_laugh": calibration(labels, scores),
            "per_person": calibration(cohort.person_labels, means),
        },
        "by_laugh_count": _by_laugh_count(cohort, scores, seed),
    }


def _sweep_settings(base: CepstralSettings) -> list[CepstralSettings]:
    return [replace(base, filters=filters, coefficients=kept) for filters, kept in _SWEEP]


def _by_laugh_count(cohort: Cohort, scores: Floats, seed: int) -> list[dict[str, float]]:
    """Judge the same people, half or more of each label, by 1, 2, … of their laughs drawn at random."""
    labels, person = people(cohort.labels, cohort.subjects)
    counts, rng = np.bincount(person), np.random.default_rng(seed)
    most = min(_MAX_LAUGHS, *(int(np.median(counts[labels == label])) for label in (0, 1)))
    enough = np.flatnonzero(counts >= most)
    drawn = np.array(
        [rng.permuted(np.tile(scores[person == p], (_DRAWS, 1)), axis=1)[:, :most] for p in enough]
    )
    curve = []
    for count in range(1, most + 1):
        found = [metrics(labels[enough], means) for means in drawn[:, :, :count].mean(axis=2).T]
        averages = {name: float(np.mean([each[name] for each in found])) for name in ("accuracy", "auc")}
        curve.append({"laughs": count, "people": len(enough), **averages})
    return curve
