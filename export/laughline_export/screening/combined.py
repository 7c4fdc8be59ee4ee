"""Learns how to weigh one person's scores from several kinds of sound, and tests whether that helps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from laughline.data.errors import InputError
from laughline.data.sounds import SOUND_KINDS
from laughline.models.model import Model
from laughline.screening.inputs import CombinedSettings
from laughline_export.bundle import to_onnx
from laughline_export.data import Floats, Labels
from laughline_export.data.cohort import MIN_PEOPLE, Cohort
from laughline_export.data.combinations import common_people
from laughline_export.evaluation.assessment import Figures, HeldOut, assess
from laughline_export.evaluation.bootstrap import auc_gain, with_intervals
from laughline_export.evaluation.learners import logistic, standardised
from laughline_export.evaluation.threshold import sensitivity_first
from laughline_export.screening.fitting import Calibration, cross_validate, outer_folds
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.predictions import predictions
from laughline_export.screening.train import screening_card, train_model, write_classifier

_METHOD = (
    "A logistic regression on a person's mean score for each kind of sound. It learnt from held-out "
    "scores, and the evaluation repeats every model's fitting inside each fold."
)


class Combiner(NamedTuple):
    classifier: Any
    threshold: float
    rows: Floats  # each person's held-out score for each part


def train_combined(parts: Sequence[Cohort], plan: TrainingPlan, directory: Path) -> Model:
    """Write the model, and inside its folder the model of each part, which learns from all who have that."""
    cohort = common_people(parts)
    evaluation, held_out, combiner = assess_combination(parts, plan)
    models = [train_model(part, replace(plan, name=None), directory / part.inputs.kind) for part in parts]
    speech_scope = next((part.scope for part in parts if part.scope), None)
    settings = CombinedSettings({model.card.kind: model.id for model in models}, speech_scope)
    inputs = replace(cohort.inputs, features=settings.features)
    unproven = [] if evaluation["beats_both"] else ["Combining was not shown to beat each score alone."]
    plan = replace(plan, caveats=(*unproven, *(caveat for model in models for caveat in model.card.caveats)))
    card = screening_card(replace(cohort, inputs=inputs), plan, evaluation, _METHOD, combiner.threshold)
    graph = to_onnx(combiner.classifier, combiner.rows)
    return write_classifier(directory, card, graph, predictions(cohort, [held_out]))


def assess_combination(parts: Sequence[Cohort], plan: TrainingPlan) -> tuple[Figures, HeldOut, Combiner]:
    """Return the combination's figures, each part's AUC on the same people, and what combining gains."""
    cohort = common_people(parts)
    labels, names, kinds = cohort.labels, cohort.names, [part.inputs.kind for part in parts]
    if np.bincount(labels, minlength=2).min() < MIN_PEOPLE:
        too_few = f"too few people have every kind of sound; {MIN_PEOPLE} of each label are needed."
        raise InputError(" ".join([f"{cohort.source}: {too_few}", *cohort.notes]))
    parts = [part.of_people(names) for part in parts]  # with the same people, they get the same folds
    tested = [cross_validate(part, plan.for_cohort(part)) for part in parts]
    alone = np.array([part.means(each.held_out.scores) for part, each in zip(parts, tested, strict=True)])
    combined, thresholds = np.empty((2, len(names)))
    for number, (train, test) in enumerate(outer_folds(cohort, plan.seed)):
        classifier, thresholds[test], _ = _fit([each.folds[number] for each in tested], labels[train], plan)
        combined[test] = classifier.predict_proba(alone.T[test])[:, 1]
    held_out = HeldOut(combined, thresholds)
    found = assess(cohort, [held_out], plan.seed)
    found.update(notes=cohort.notes, parts=kinds)
    for kind, scores in zip(kinds, alone, strict=True):
        found[kind] = with_intervals(labels, scores, names) | auc_gain(labels, combined, scores)
    gained = all(found[kind]["gain_interval"][0] > 0 for kind in kinds)
    found["beats_both"] = gained and found["auc_interval"][0] > 0.5
    against = " and ".join(f"{found[kind]['auc']:.2f} for {SOUND_KINDS[kind].plural} alone" for kind in kinds)
    found["summary"] = (
        f"On {len(names)} people held out in turn, the combination's AUC was {found['auc']:.2f}, against "
        f"{against}. It was {'' if found['beats_both'] else 'not '}shown to beat each."
    )
    return found, held_out, _fit([each.whole for each in tested], labels, plan)


def _fit(parts: Sequence[Calibration], labels: Labels, plan: TrainingPlan) -> Combiner:
    rows = np.column_stack([part.means for part in parts])
    classifier = standardised(logistic(class_weight="balanced")).fit(rows, labels)
    # Held-out scores with no signal fall below chance, and a negative weight would turn that into a result.
    classifier[-1].coef_ = np.maximum(classifier[-1].coef_, 0)
    threshold = sensitivity_first(labels, classifier.predict_proba(rows)[:, 1], plan.sensitivity)
    return Combiner(classifier, threshold, rows)
