"""Works out, from a card and its validations, what stands behind a model's scores."""

from typing import Any

from laughline.data.scores import Cutoff, CutoffScope, ModelEvidence
from laughline.models.card import Card


def evidence_of(card: Card) -> ModelEvidence:
    """Return a model's evidence. Figures from a test on other people stand in place of the card's own."""
    test = card.latest_test
    figures = test.evaluation if test else card.evaluation
    cutoffs = _cutoffs(card, figures)
    tested_scope = test.scope if test and test.scope else card.scope
    has_scopes = any(scope is not None for scope in cutoffs)
    evaluation = cutoffs[tested_scope].evaluation if tested_scope in cutoffs else figures
    if any(setting.startswith("far") for setting in card.setting_offsets or ()):
        evaluation = evaluation | {"scores_across_rooms": True}
    return ModelEvidence(
        id=card.id,
        kind=card.kind,
        name=card.name,
        labels=card.labels,
        threshold=cutoffs[card.scope].threshold,
        evaluation=evaluation,
        warnings=card.warnings,
        standing=card.standing,
        cutoff_scope=list(cutoffs.values()) if has_scopes else None,
    )


def _cutoffs(card: Card, figures: dict[str, Any]) -> dict[CutoffScope | None, Cutoff]:
    """Return each scope's latest threshold, with the latest figures that were measured at it."""
    cutoffs = {card.scope: Cutoff(card.scope, card.threshold, card.evaluation)}
    for validation in card.validations:
        if validation.labels != "real":
            continue
        scope = validation.scope or card.scope
        if validation.threshold is not None:
            cutoffs[scope] = Cutoff(scope, validation.threshold, _with_auc(validation.evaluation, figures))
        elif scope in cutoffs and (validation is card.latest_test or validation.where == "site"):
            cutoffs[scope] = Cutoff(scope, cutoffs[scope].threshold, validation.evaluation)
    return cutoffs


def _with_auc(measured: dict[str, Any], figures: dict[str, Any]) -> dict[str, Any]:
    """Add the model's AUC to figures from healthy people alone. Unlike the rest, it holds at any cut-off."""
    if "auc" in measured:
        return measured
    renamed = {("cutoff_people" if key == "people" else key): value for key, value in measured.items()}
    return renamed | {key: value for key, value in figures.items() if key.startswith(("auc", "people"))}
