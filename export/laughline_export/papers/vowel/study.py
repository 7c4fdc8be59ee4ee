"""Runs every experiment of the paper, and the three honest ones beside them."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import ttest_ind

from laughline_export.data import Floats, Labels
from laughline_export.data.runs import COLUMNS, Runs
from laughline_export.evaluation.bootstrap import interval
from laughline_export.papers.vowel import published
from laughline_export.papers.vowel.best import best_nested
from laughline_export.papers.vowel.learners import RIVALS, Boosted
from laughline_export.papers.vowel.repeated import Design, cross_validate
from laughline_export.papers.vowel.selection import (
    KEPT,
    RankedInside,
    shuffled_aucs,
    strongest,
    tested_importance,
)

Results = dict[str, Any]

CURVE_STEPS = 15
GRID = {
    "learning_rate": (0.01, 0.05, 0.2),
    "feature_fraction": (0.3, 0.6, 1.0),
    "bagging_fraction": (0.7, 1.0),
}
# These multiply the work, so they get fewer repeats.
_GRID_REPEATS = 25
_SHUFFLE_REPEATS = 10
_NESTED_REPEATS = 15


def run_study(runs: Runs, design: Design, *, shuffles: int) -> Results:
    names, predictors = runs.predictors()

    def test(features: Floats, what: str, learner: Any = Boosted, design: Design = design) -> Results:
        return cross_validate(learner, features, runs.labels, design, what)

    importances, boosted = tested_importance(predictors, runs.labels, design)
    ranked = strongest(importances, CURVE_STEPS)
    curve = [test(predictors[:, ranked[:n]], f"top {n}") for n in range(1, CURVE_STEPS + 1)]
    kept = predictors[:, ranked[:KEPT]]
    their_names = [f"{measure} (run {min(run, runs.count)})" for measure, run in published.SEVEN]
    theirs = predictors[:, [names.index(name) for name in their_names]]
    grid = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    grid_design, nested_design = design.at_most(_GRID_REPEATS), design.at_most(_NESTED_REPEATS)
    theirs_averaged = runs.averaged()[:, [COLUMNS.index(measure) for measure, _ in published.SEVEN]]
    return {
        "cohort": _cohort(runs, len(names)),
        "design": {
            **vars(design),
            "grid_repeats": grid_design.repeats,
            "nested_repeats": nested_design.repeats,
        },
        "published": published.FIGURES,
        "paper_protocol": curve[KEPT - 1] | {"features": [names[index] for index in ranked[:KEPT]]},
        "nested": test(predictors, "nested", RankedInside, nested_design),
        "shuffled": _shuffled(predictors, runs.labels, design.at_most(_SHUFFLE_REPEATS), shuffles),
        "best_nested": best_nested(runs, nested_design),
        "learners": {
            "LightGBM": boosted,
            **{name: test(predictors, name, each) for name, each in RIVALS.items()},
        },
        "importance": {names[index]: importances[index] for index in strongest(importances, len(names))},
        "curve": curve,
        "paper_seven": test(theirs, "the paper's seven") | {"features": their_names},
        "t_tests": _t_tests(runs),
        "grid": [each | test(theirs, "grid", partial(Boosted, **each), grid_design) for each in grid],
        "five_fold": test(theirs, "5 folds", design=replace(design, folds=5)),
        "ten_fold": test(theirs, "10 folds", design=replace(design, folds=10)),
        "averaged_runs": test(runs.averaged(), "averaged runs"),
        "averaged_seven": test(theirs_averaged, "averaged"),
        "kept_five_fold": test(kept, "5 folds", design=replace(design, folds=5)),
        "kept_ten_fold": test(kept, "10 folds", design=replace(design, folds=10)),
    }


def _shuffled(predictors: Floats, labels: Labels, design: Design, shuffles: int) -> Results:
    null = shuffled_aucs(predictors, labels, design, shuffles)
    return {
        "auc": float(np.mean(null)),
        "auc_interval": interval(np.array(null)),
        "aucs": null,
        "repeats": design.repeats,
    }


def _cohort(runs: Runs, predictors: int) -> Results:
    controls, patients = np.bincount(runs.labels).tolist()
    return {
        "source": runs.source,
        "from_audio": runs.from_audio,
        "patients": patients,
        "controls": controls,
        "runs": runs.count,
        "predictors": predictors,
        "notes": runs.notes,
    }


def _t_tests(runs: Runs) -> dict[str, list[float]]:
    """Return each measure's two-tailed p-value in each run."""
    p_values = ttest_ind(runs.values[runs.labels == 1], runs.values[runs.labels == 0]).pvalue
    return dict(zip(COLUMNS, p_values.T.tolist(), strict=True))
