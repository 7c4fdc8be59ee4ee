"""Switches a device to a model, and brings what it has stored in line."""

from collections.abc import Callable
from pathlib import Path

from laughline.data.scores import ModelEvidence
from laughline.device.store.combination import add_combined_scores
from laughline.device.store.database import open_store, transaction
from laughline.device.store.tables import put, stored_like
from laughline.models.card import Kind
from laughline.models.install import install, uninstall
from laughline.models.model import Model
from laughline.models.registry import current_evidence, evidence_in_use


def switch_model(directory: Path, state_dir: Path, verify: Callable[[Model], object]) -> Model:
    model = install(directory, state_dir, verify)
    with open_store(state_dir, create=False) as connection, transaction(connection):
        add_combined_scores(connection, state_dir)
    restate_evidence(model.evidence, state_dir)
    return model


def remove_model(kind: Kind, state_dir: Path) -> bool:
    """Go back to the shipped model, and to its evidence. Return whether another was installed."""
    if not uninstall(kind, state_dir):
        return False
    if evidence := evidence_in_use(kind, state_dir):
        restate_evidence(evidence, state_dir)
    return True


def restate_evidence(evidence: ModelEvidence, state_dir: Path) -> None:
    """Store a model's latest cut-offs and validations, which hold for its stored scores too."""
    with open_store(state_dir, create=False) as connection, transaction(connection):
        if stored_like(connection, evidence):
            put(connection, current_evidence(evidence, state_dir))


def known_evidence(model: Model, state_dir: Path) -> ModelEvidence | None:
    """Return what the device holds under a model's id, in its store or as shipped."""
    with open_store(state_dir, create=False) as connection:
        known = [*stored_like(connection, model.evidence), evidence_in_use(model.card.kind, None)]
    return next((each for each in known if each and each.id == model.id), None)
