"""Trains a screening model for any kind of sound, and writes it with its card."""

from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from laughline.data.errors import InputError
from laughline.models.card import MODEL_FILE, Card, Training
from laughline.models.model import Model
from laughline_export.bundle import describe, write_model
from laughline_export.data.cohort import MIN_PEOPLE, Cohort
from laughline_export.evaluation.assessment import Figures, assess, caveats, summary
from laughline_export.evaluation.by_setting import describe_settings, scored_settings
from laughline_export.evaluation.permutation import against_chance, fewer_trees
from laughline_export.parallel import workers
from laughline_export.screening.ensemble import LEARNERS, Ensemble
from laughline_export.screening.fitting import CrossValidation, cross_validate, domain_of, weighted_rows
from laughline_export.screening.graph import export
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.predictions import PREDICTIONS_FILE, predictions, write_rows

_FEW_VALUES = 20_000  # all the regressions on these take less time than a worker takes to import scikit-learn
_FINGERPRINTS_EACH = 10
_UNSTATED_TERMS = "Not stated; ask whoever trained it."
_PREVALENCE_CAVEAT = "The score assumes that half of those tested are patients; it is not a person's risk."


def train_model(cohort: Cohort, plan: TrainingPlan, directory: Path) -> Model:
    plan = plan.for_cohort(cohort)
    if np.bincount(cohort.person_labels, minlength=2).min() < MIN_PEOPLE:
        raise InputError(f"{cohort.source}: too few people; training needs {MIN_PEOPLE} of each label")
    repeats, evaluation = _evaluate(cohort, plan)
    held_out, calibration = [each.held_out for each in repeats], repeats[0].whole
    rows, labels, weights = weighted_rows(cohort)
    graph = export(Ensemble(plan).fit(rows, labels, weights), calibration.platt, rows)
    card = screening_card(cohort, plan, evaluation, _method(cohort, plan), calibration.threshold)
    card = structs.replace(card, domain=domain_of(cohort, rows, calibration.limit))
    if cohort.settings.size:
        card = _with_settings(card, cohort, calibration.offsets)
    return write_classifier(directory, card, graph, predictions(cohort, held_out))


def _with_settings(card: Card, cohort: Cohort, offsets: dict[str, float]) -> Card:
    """Return a laugh model's card with the settings in which it scores, and a sentence on each."""
    figures = card.evaluation.get("settings", {})
    scored = scored_settings(cohort, figures)
    said = f"{card.evaluation['summary']} {describe_settings(figures, scored)}"
    return structs.replace(
        card,
        evaluation=card.evaluation | {"summary": said},
        setting_offsets={setting: offsets[setting] for setting in scored},
    )


def _evaluate(cohort: Cohort, plan: TrainingPlan) -> tuple[list[CrossValidation], Figures]:
    """Return each repeat of the cross-validation, and their figures with a permutation test."""
    quickest = next(name for name in LEARNERS if name in plan.learners)
    light = replace(plan, learners=(quickest,), trees=fewer_trees(plan.trees))
    is_quick = plan.learners == ("logistic",) and cohort.versions.size < _FEW_VALUES
    with workers(1) if is_quick else nullcontext():
        repeats = [cross_validate(cohort, plan, repeat) for repeat in range(plan.repeats)]
        test = against_chance(
            cohort, partial(Ensemble, light), plan.permutations, plan.seed, exact_null=False
        )
    evaluation = assess(cohort, [each.held_out for each in repeats], plan.seed)
    evaluation |= {
        "folds": len(repeats[0].folds),
        "target_sensitivity": plan.sensitivity,
        "permutation": {"p_value": test["p_value"], "shuffles": len(test["null"]), "passed": test["passed"]},
        "summary": summary(evaluation),
    }
    return repeats, evaluation


def write_classifier(directory: Path, card: Card, graph: bytes, people: list[dict[str, Any]]) -> Model:
    known_input = np.array(card.domain.centre) if card.domain else np.full(len(card.inputs), 0.5)
    card = structs.replace(card, graphs={MODEL_FILE: describe(graph, known_input)})
    model = write_model(directory, card, {MODEL_FILE: graph})
    write_rows(directory / PREDICTIONS_FILE, people)
    return model


def screening_card(
    cohort: Cohort, plan: TrainingPlan, evaluation: Figures, method: str, threshold: float
) -> Card:
    inputs, data = cohort.inputs, " ".join([f"{cohort.description}.", *cohort.notes])
    return Card(
        kind=inputs.kind,
        name=plan.name or f"{inputs.kind.replace('_', ' ').capitalize()} model from {cohort.source}",
        labels=cohort.origin,
        features=inputs.features,
        inputs=inputs.names,
        threshold=round(threshold, 4),
        scope=cohort.scope,
        training=Training(
            data, list(plan.credits), plan.terms or _UNSTATED_TERMS, method, _fingerprints(cohort)
        ),
        evaluation=evaluation,
        caveats=list(dict.fromkeys([*caveats(evaluation), *plan.caveats, _PREVALENCE_CAVEAT])),
    )


def _fingerprints(cohort: Cohort) -> list[str]:
    """Return the hashes of a few of each person's recordings, since one is enough to know them again."""
    by_person = defaultdict(list)
    for person, _ in cohort.rows:
        by_person[person.subject].append(person.fingerprint)
    return sorted({each for own in by_person.values() for each in own[:_FINGERPRINTS_EACH]} - {""})


def _method(cohort: Cohort, plan: TrainingPlan) -> str:
    *others, last = (LEARNERS[name] for name in plan.learners)
    learners = f"the mean of {', '.join(others)} and {last}" if others else last
    copies = cohort.versions.shape[1] - 1
    augmented = f", each {cohort.inputs.noun} with {copies} augmented copies" if copies else ""
    return (
        f"Platt scaling of {learners}, on {len(cohort.inputs.names)} inputs{augmented}. Age is not an input. "
        f"The scaling, the threshold (for {plan.sensitivity:.0%} sensitivity) and the domain come from "
        "held-out scores, and the evaluation sets them again without each fold's people."
    )
